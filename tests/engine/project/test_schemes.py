from dataclasses import replace

import pytest
from tests.support.project_helpers import add_documents, capture_state, get_keys, get_labels, get_row, list_ids

from pressmark import Document, PressmarkError
from pressmark.audit import duplicates
from pressmark.project import (
    Project,
    auditing,
    browsing,
    editing,
    explaining,
    filing,
    importing,
    learning,
    mending,
    schemes,
)
from pressmark.project.importing import ImportRequest, SchemeRequest
from pressmark.project.learning import ModelStatus

TOPICS = {
    "Canals": ("TC744", "locks barges towpath"),
    "Roses": ("SB411", "blooms pruning garden"),
    "Chess": ("GV1445", "gambit pawns endgame"),
}


def make_record(record_id, heading, *, scheme_names=("LCSH", "LCC"), text=None):
    number, words = TOPICS[heading]
    labels = {name: value for name, value in {"LCSH": (heading,), "LCC": (number,)}.items() if name in scheme_names}
    return Document(record_id, f"Study {record_id}", {"body": text or words}, labels, "a.mrc", default_scheme="LCSH")


RECORDS = [
    *(
        make_record(f"{heading}-{index}", heading, text="a report" if index % 2 else None)
        for heading in TOPICS
        for index in range(30)
    ),
    make_record("bare", "Roses", scheme_names=()),
    make_record("vague", "Chess", scheme_names=(), text="a report"),
    make_record("indexed", "Canals", scheme_names=("LCSH",)),
]


@pytest.fixture
def classes(project):
    add_documents(project, *RECORDS)
    return schemes.add_scheme(project, "lcc")


def capture_schemes(project):
    return {scheme.scheme_name: capture_state(scheme) for scheme in project.schemes}


def get_best(scheme, record_id):
    suggestion = get_row(scheme, record_id).suggestions[0]
    return suggestion.category.id, suggestion.probability


def test_each_scheme_has_its_own_labels_model_and_settings(project, classes):
    learning.update_settings(classes, replace(classes.settings, title_weight=1))
    for scheme in project.schemes:
        learning.refresh(scheme)
    assert [scheme.scheme_name for scheme in project.schemes] == ["LCSH", "LCC"]
    assert (get_labels(project, "Roses-0"), get_labels(classes, "Roses-0")) == (
        {"Roses": "imported"},
        {"SB411": "imported"},
    )
    assert (get_best(project, "bare")[0], get_best(classes, "bare")[0]) == ("Roses", "SB411")
    assert (project.settings.title_weight, classes.settings.title_weight) == (3, 1)
    before = capture_schemes(project)
    project.close()
    with Project(project.path) as reopened:
        assert capture_schemes(reopened) == before
        assert [learning.get_status(scheme) for scheme in reopened.schemes] == [ModelStatus.CURRENT] * 2


def test_a_record_stays_in_the_review_until_each_scheme_is_done(project, classes):
    assert (
        set(list_ids(project, list="review")) == set(list_ids(classes, list="review")) == {"bare", "vague", "indexed"}
    )
    for scheme, category_id in ((project, "Roses"), (classes, "SB411")):
        assert browsing.get_list_counts(project)["review"] == 3
        filing.file_documents(scheme, get_keys(project, "bare"), category_id)
        filing.complete_review(scheme, get_keys(project, "bare"))
    assert set(list_ids(project, list="review")) == {"vague", "indexed"}


def test_an_action_in_all_schemes_is_one_undo_step(project, classes):
    for scheme in project.schemes:
        learning.refresh(scheme)
    before, changes = capture_schemes(project), []
    project.listen(changes.append)
    schemes.run_in_all_schemes(project, "Accept", lambda scheme: filing.accept(scheme, get_keys(project, "bare")))
    assert (get_labels(project, "bare"), get_labels(classes, "bare")) == (
        {"Roses": "confirmed"},
        {"SB411": "confirmed"},
    )
    assert [change.document_keys.tolist() for change in changes] == [list(get_keys(project, "bare"))]
    classes.undo()
    assert capture_schemes(project) == before


def test_importing_and_removing_documents_reach_every_scheme(project, classes):
    before = capture_schemes(project)
    add_documents(project, make_record("bare", "Roses"), make_record("new", "Chess"))
    assert (get_labels(classes, "bare"), get_labels(classes, "new")) == ({"SB411": "imported"}, {"GV1445": "imported"})
    filing.remove_documents(classes, get_keys(project, "new"))
    assert browsing.get_category_counts(project, "Chess") == browsing.get_category_counts(classes, "GV1445") == (30, 0)
    project.undo()
    project.undo()
    assert capture_schemes(project) == before


def test_a_confirmed_heading_improves_the_class_suggestion_at_the_next_refresh(project, classes):
    learning.refresh(classes)
    before = get_best(classes, "vague")
    filing.file_documents(project, get_keys(project, "vague"), "Chess")
    assert (learning.get_status(classes), get_best(classes, "vague")) == (ModelStatus.STALE, before)
    learning.refresh(classes)
    category_id, probability = get_best(classes, "vague")
    assert before[1] < 0.6 and category_id == "GV1445" and probability > 0.8
    assert learning.get_status(classes) is ModelStatus.CURRENT
    explanation = explaining.explain_document(classes, get_keys(project, "vague")[0]).categories[0].explanation
    assert explanation.probability == pytest.approx(probability, abs=0.01)
    assert "LCSH: Chess" in {word.text for part in explanation.parts for word in part.words}


def test_the_same_category_id_in_two_schemes_is_two_categories(project, classes):
    editing.add_category(classes, "Roses")
    editing.edit_category(classes, "Roses", label="Other roses")
    project.close()
    with Project(project.path) as reopened:
        assert [scheme.taxonomy["Roses"].label for scheme in reopened.schemes] == ["Roses", "Other roses"]


def test_adding_and_removing_a_scheme_can_be_undone(project, classes):
    before = capture_schemes(project)
    assert schemes.remove_scheme(classes).schemes_changed
    with pytest.raises(PressmarkError, match="no longer"):
        filing.defer_review(classes, [1])
    with pytest.raises(PressmarkError, match="at least one"):
        schemes.remove_scheme(project)
    for _ in range(3):
        project.undo()
    assert (len(project.schemes), list_ids(project)) == (1, [])
    project.redo()
    project.redo()
    assert capture_schemes(project) == before


@pytest.mark.parametrize("removed_name", ["LCSH", "LCC"])
def test_a_removed_scheme_leaves_the_file_and_the_other_stays_whole(project, classes, removed_name):
    for scheme in project.schemes:
        learning.refresh(scheme)
    editing.add_category(schemes.get_scheme(project, removed_name), "Zymurgy")
    schemes.remove_scheme(schemes.get_scheme(project, removed_name))
    before = capture_schemes(project)
    project.close()
    assert b"Zymurgy" not in project.path.read_bytes()
    with Project(project.path) as reopened:
        assert capture_schemes(reopened) == before
        assert "Zymurgy" not in schemes.add_scheme(reopened, removed_name).taxonomy


@pytest.mark.parametrize(
    ("name", "message"), [("LCSH", "already"), ("Lcc", "already"), ("LCX", "records have: LCC, LCSH")]
)
def test_a_duplicate_or_unknown_scheme_is_refused(project, classes, name, message):
    with pytest.raises(PressmarkError, match=message):
        schemes.add_scheme(project, name)


def test_import_adds_a_scheme_with_its_taxonomy_as_one_step(project, write_file):
    records = write_file("a.csv", "id,title,subject,class\n1,Lock gates,Canals,tc\n2,Tea roses,Roses,sb\n")
    taxonomy = write_file("classes.csv", "id,label\ntc,Hydraulic engineering\nsb,Plant culture\n")
    request = ImportRequest([records], scheme="subject", added_schemes=[SchemeRequest("class", taxonomy)])
    importing.apply_import(project, importing.plan_import(project, request))
    classes = schemes.get_scheme(project, "class")
    assert (get_labels(project, "2"), get_labels(classes, "2")) == ({"Roses": "imported"}, {"sb": "imported"})
    assert classes.taxonomy["sb"].label == "Plant culture"
    project.undo()
    assert (len(project.schemes), project.undo_name) == (1, None)


def test_a_deletion_withdraws_the_document_from_every_scheme_with_its_decisions(project, write_file):
    def write_harvest(name, status):
        metadata = "" if status else "<metadata><dc><title>Lock gates</title><subject>Canals</subject></dc></metadata>"
        header = f"<header{status}><identifier>oai:x:1</identifier></header>"
        return write_file(name, f"<OAI-PMH><ListRecords><record>{header}{metadata}</record></ListRecords></OAI-PMH>")

    importing.import_paths(project, [write_harvest("first.xml", "")])
    local = schemes.add_scheme(project, "Shelves", is_local=True)
    editing.add_category(local, "Basement")
    filing.file_documents(local, [1], "Basement")
    importing.import_paths(project, [write_harvest("second.xml", ' status="deleted"')])
    assert (list_ids(local), browsing.get_category_counts(local, "Basement")) == ([], (0, 0))
    importing.restore_withdrawn_documents(project)
    assert get_labels(local, "oai:x:1") == {"Basement": "confirmed"}


@pytest.mark.parametrize(
    ("name", "expected"), [("lcc", "LCC"), ("sh", "LCSH"), ("lc", None), ("DDC", None), ("", None)]
)
def test_a_scheme_is_found_by_part_of_its_name(project, classes, name, expected):
    scheme = schemes.find_scheme(project, name)
    assert (scheme and scheme.scheme_name) == expected


def test_records_with_only_a_class_number_add_nothing_to_the_headings(project, classes):
    add_documents(project, replace(make_record("classed", "Roses", scheme_names=("LCC",)), default_scheme="LCC"))
    assert (get_labels(project, "classed"), get_labels(classes, "classed")) == ({}, {"SB411": "imported"})
    assert project.scheme_name == "LCSH"


def test_a_scheme_that_was_removed_before_a_crash_leaves_the_file_at_the_next_close(project, classes):
    editing.add_category(classes, "Zymurgy")
    schemes.remove_scheme(classes)
    project.database.close()
    Project(project.path).close()
    assert b"Zymurgy" not in project.path.read_bytes()


def test_duplicates_are_found_once_and_dismissed_in_all_schemes(project, monkeypatch):
    calls, find_duplicates = [], duplicates.find_duplicates
    monkeypatch.setattr(duplicates, "find_duplicates", lambda *args: calls.append(args) or find_duplicates(*args))
    texts = {"Canals": "the locks and barges of the northern canals " * 5, "Roses": "pruning old garden roses " * 9}
    copies = [
        replace(make_record(f"{heading}-{index}", heading, text=text), title=heading)
        for heading, text in texts.items()
        for index in range(2)
    ]
    add_documents(project, *copies)
    auditing.refresh(project)
    mending.dismiss(project, "duplicates", get_keys(project, "Roses-0"))
    classes = schemes.add_scheme(project, "LCC")
    auditing.refresh(classes)
    assert (list_ids(classes, list="duplicates"), len(calls)) == (["Canals-0", "Canals-1"], 1)
    mending.dismiss(classes, "duplicates", get_keys(project, "Canals-0"))
    assert list_ids(project, list="duplicates") == []
    mending.bring_back(project)
    add_documents(project, replace(copies[0], id="Canals-2", fields={"body": f"{texts['Canals']} again"}))
    for scheme in project.schemes:
        auditing.refresh(scheme)
    assert [len(list_ids(scheme, list="duplicates")) for scheme in project.schemes] == [5, 5]
    assert len(calls) == 2


def test_an_added_scheme_takes_its_labels_out_of_an_automatic_selection(project):
    novel = Document("novel", "A novel", {"body": "a story"}, {"genre": ("Fiction",)}, "a.mrc", default_scheme="genre")
    add_documents(project, *RECORDS[:2], novel)
    assert (project.scheme_name, get_labels(project, "novel")) == ("LCSH", {"Fiction": "imported"})
    importing.apply_import(
        project, importing.plan_import(project, ImportRequest(added_schemes=[SchemeRequest("genre")]))
    )
    assert [get_labels(scheme, "novel") for scheme in project.schemes] == [{}, {"Fiction": "imported"}]
    assert [category.id for category in project.taxonomy] == ["Canals"]
    assert get_labels(project, "Canals-0") == {"Canals": "imported"}
