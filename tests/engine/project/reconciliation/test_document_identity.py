"""Decisions stay with their documents when records are renumbered, edited, moved, deleted or removed."""

import csv
import shutil
from dataclasses import replace

import pytest
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    get_row,
    list_ids,
    list_rows,
    load_taxonomy,
    make_record,
)
from tests.support.sample_files import make_dublin_core, make_marc_record

from pressmark.documents import Scan
from pressmark.errors import PressmarkError
from pressmark.export.options import ExportOptions
from pressmark.progress import Progress
from pressmark.project import NO_SCHEME, Project, editing, exporting, filing, importing, revising
from pressmark.project.importing import ImportRequest
from pressmark.taxonomy import Category, Taxonomy

TEXTS = {
    "Tankers": "Crude oil is carried from the terminal by large vessels.",
    "Wheat": "The harvest was stored in silos until prices rose in spring.",
    "Chess": "Openings and endgames are studied by tournament players.",
}
EXPECTED_LABELS = [("Chess", []), ("Tankers", ["oil"]), ("Wheat", ["grain"])]


@pytest.fixture(autouse=True)
def taxonomy(project):
    load_taxonomy(project, TAXONOMY)


def write_csv(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


def write_table(directory, titles, suffix=""):
    rows = [(number, title, TEXTS[title] + suffix) for number, title in enumerate(titles, 1)]
    return write_csv(directory / "export/records.csv", ("id", "title", "abstract"), *rows)


def write_text_files(directory, titles, suffix=""):
    (directory / "scans").mkdir(parents=True, exist_ok=True)
    for number, title in enumerate(titles, 1):
        (directory / f"scans/{number}.txt").write_text(f"{title}\n\n{TEXTS[title]}{suffix}\n")
    return directory / "scans"


def write_harvest(path, records):
    """Write `records`, which maps a number to (title, subject), or to None for a deletion."""
    elements = []
    for number, record in records.items():
        identifier = f"<identifier>oai:example.org:{number}</identifier>"
        if record:
            metadata = make_dublin_core(f"<dc:title>{record[0]}</dc:title><dc:subject>{record[1]}</dc:subject>")
            elements.append(f"<record><header>{identifier}</header><metadata>{metadata}</metadata></record>")
        else:
            elements.append(f'<record><header status="deleted">{identifier}</header></record>')
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"<OAI-PMH><ListRecords>{''.join(elements)}</ListRecords></OAI-PMH>")
    return path


def write_marc(path, title, *fields, status="n"):
    data = make_marc_record(("245", "00", f"$a{title}"), *fields).as_marc()
    path.write_bytes(data[:5] + status.encode() + data[6:])
    return path


def import_path(project, path, **options):
    return importing.import_paths(project, [path], **options)


def import_and_file(project, path):
    import_path(project, path)
    for row in list_rows(project):
        for category_id in dict(EXPECTED_LABELS)[row.title]:
            filing.file_documents(project, [row.document_key], category_id)


def list_labels(project):
    return sorted((row.title, [label.category.id for label in row.labels]) for row in list_rows(project))


@pytest.mark.parametrize("write_source", [write_table, write_text_files])
@pytest.mark.parametrize("suffix", ["", " Revised."])
@pytest.mark.parametrize("titles", [["Chess", "Tankers", "Wheat"], ["Chess"]], ids=["renumbered", "overwritten"])
@pytest.mark.parametrize("directory", ["first", "second"])
def test_reimport_moves_no_label(project, tmp_path, write_source, suffix, titles, directory):
    import_and_file(project, write_source(tmp_path / "first", ["Tankers", "Wheat"]))
    shutil.rmtree(tmp_path / "first")
    assert import_path(project, write_source(tmp_path / directory, titles, suffix)).added_count == 1
    assert list_labels(project) == EXPECTED_LABELS


@pytest.mark.parametrize(
    ("old", "new", "expected_count"),
    [
        (("Lock gtes", ""), ("Lock gates", ""), 1),
        (("Lock gates", ""), ("LOCK GATES : a history of their construction", ""), 1),
        (("Draft", TEXTS["Wheat"]), ("Storage of cereals", TEXTS["Wheat"] + " Revised."), 1),
        (("Storage of cereals", TEXTS["Wheat"]), ("Storage of cereals", TEXTS["Chess"]), 1),
        (("图书馆的历史与发展", ""), ("图书馆的历史与发展研究", ""), 1),
        (("Annual report 2019", ""), ("Annual report 2020", ""), 2),
        (("History of France", ""), ("History of Greece", ""), 2),
        (("Report on the canal", TEXTS["Wheat"]), ("Report on the canon", TEXTS["Chess"]), 2),
        (("Minutes", TEXTS["Wheat"]), ("Minutes", TEXTS["Chess"]), 2),
    ],
)
def test_known_id_in_another_file_matches_only_the_same_record(project, old, new, expected_count):
    add_documents(project, make_record("1", *old, source="/a.xml"))
    add_documents(project, make_record("1", *new, source="/b.xml"))
    assert len(list_ids(project)) == expected_count


@pytest.mark.parametrize("returned_fields", [(), (("520", "  ", "$aOn silos."),)], ids=["brief", "full"])
def test_returning_marc_record_updates_every_scheme(project, tmp_path, returned_fields):
    import_path(project, write_marc(tmp_path / "out.mrc", "Wheat farming", ("520", "  ", "$aOn silos.")))
    filing.file_documents(project, get_keys(project, "r1"), "ship")
    labels = ("650", " 0", "$aGrain."), ("082", "04", "$a33.1")
    result = import_path(
        project, write_marc(tmp_path / "in.mrc", "Wheat farming :$ba guide", *labels, *returned_fields)
    )
    assert (result.updated_count, result.labelled_count, list_ids(project, search="silos")) == (1, 0, ["r1"])
    assert get_labels(project, "r1") == {"grain": "imported", "ship": "confirmed"}
    revising.set_scheme(project, "DDC")
    assert get_labels(project, "r1") == {"oil": "imported", "ship": "confirmed"}


@pytest.mark.parametrize("imports", [["1.xml", "2.xml"], ["."], ["1.xml", "."], ["1.xml", "2.xml", "."]])
def test_later_harvest_updates_and_withdraws(project, tmp_path, imports):
    write_harvest(tmp_path / "oai/1.xml", {1: ("Lock gtes", "Oil"), 2: ("Thesis", "Grain")})
    write_harvest(tmp_path / "oai/2.xml", {1: ("Lock gates", "Shipping"), 2: None})
    for name in imports:
        import_path(project, tmp_path / "oai" / name)
    assert list_labels(project) == [("Lock gates", ["ship"])]
    snapshot = project.snapshot
    assert import_path(project, tmp_path / "oai").unchanged_count == 1
    assert project.snapshot is snapshot


@pytest.mark.parametrize("is_republished", [False, True])
def test_withdrawn_document_returns_with_its_decisions(project, tmp_path, is_republished):
    records = {1: ("Thesis", "Grain")}
    [key] = import_path(project, write_harvest(tmp_path / "1.xml", records)).document_keys
    filing.file_documents(project, [key], "oil")
    filing.reject_suggestions(project, [key], "goods")
    filing.defer_review(project, [key])
    assert import_path(project, write_harvest(tmp_path / "2.xml", {1: None})).withdrawn_keys.tolist() == [key]
    assert import_path(project, tmp_path / "1.xml").withdrawn_keys.tolist() == [key]
    assert (list_ids(project), project.snapshot.has_training_labels) == ([], False)
    editing.merge_category(project, "oil", "ship")
    project.close()
    with Project(project.path) as reopened:
        if is_republished:
            import_path(reopened, write_harvest(tmp_path / "3.xml", records))
        else:
            importing.restore_withdrawn_documents(reopened)
        row = get_row(reopened, "oai:example.org:1")
        assert get_labels(reopened, row.id) == {"grain": "imported", "ship": "confirmed"}
        assert ([category.id for category in row.rejected], row.review_status.name) == (["goods"], "DEFERRED")
        assert not len(reopened.snapshot.withdrawals)


@pytest.mark.parametrize(("title", "expected_ids"), [("Wheat farming", []), ("Chess problems", ["r1"])])
def test_marc_deletion_withdraws_only_the_same_record(project, tmp_path, title, expected_ids):
    import_path(project, write_marc(tmp_path / "all.mrc", "Wheat farming"))
    import_path(project, write_marc(tmp_path / "deleted.mrc", title, status="d"))
    assert list_ids(project) == expected_ids


@pytest.mark.parametrize("titles", [["Tankers", "Wheat", "Chess"], ["Chess", "Tankers", "Wheat"]])
@pytest.mark.parametrize("order", [["texts", "export"], ["both"]])
@pytest.mark.parametrize("write_source", [write_table, write_text_files])
def test_export_from_another_path_labels_the_documents(project, tmp_path, titles, order, write_source):
    with Project.create(tmp_path / "other.pressmark") as other:
        load_taxonomy(other, TAXONOMY)
        import_and_file(other, write_source(tmp_path / "theirs", ["Tankers", "Wheat", "Chess"]))
        exporting.export_documents(other, tmp_path / "export.csv", ExportOptions())
    paths = {"texts": [write_source(tmp_path / "mine", titles)], "export": [tmp_path / "export.csv"]}
    paths["both"] = paths["texts"] + paths["export"]
    for name in order:
        importing.import_paths(project, paths[name])
    assert list_labels(project) == EXPECTED_LABELS


@pytest.mark.parametrize("is_imported_with_texts", [False, True])
def test_export_from_before_a_renumbering_follows_the_names(tmp_path, is_imported_with_texts):
    def load_outline(project, *labels):
        load_taxonomy(project, Taxonomy([Category(str(number), label) for number, label in enumerate(labels, 1)]))

    paths = [write_text_files(tmp_path, ["Tankers"]), tmp_path / "export.csv"]
    with Project.create(tmp_path / "theirs.pressmark") as project:
        load_outline(project, "Oil", "Grain", "Ships")
        import_path(project, paths[0])
        for category_id in ("1", "3"):
            filing.file_documents(project, [1], category_id)
        exporting.export_documents(project, paths[1], ExportOptions())
    with Project.create(tmp_path / "mine.pressmark") as project:
        load_outline(project, "Games", "Ships", "Oil", "Grain")
        for batch in [paths] if is_imported_with_texts else [paths[:1], paths[1:]]:
            importing.import_paths(project, batch)
        for _ in range(2):
            labels = sorted((label.category.label, label.origin.value) for label in list_rows(project)[0].labels)
            assert labels == [("Oil", "confirmed"), ("Ships", "confirmed")]
            load_outline(project, "Grain", "Games", "Ships", "Oil")


def test_files_complete_the_documents_of_an_earlier_export(project, tmp_path):
    header = ("id", "title", "source", "category_id", "origin")
    row = ("C:\\Data\\scans\\1.txt", "Wheat", "C:\\Data\\scans\\1.txt", "grain", "confirmed")
    import_path(project, write_csv(tmp_path / "export.csv", header, row))
    import_path(project, write_text_files(tmp_path, ["Wheat"]))
    assert (list_labels(project), len(list_ids(project, search="silos"))) == ([("Wheat", ["grain"])], 1)


@pytest.mark.parametrize("write_source", [write_table, write_text_files])
def test_removed_document_stays_removed_until_restored(project, tmp_path, write_source):
    import_and_file(project, write_source(tmp_path, ["Tankers", "Wheat"]))
    exporting.export_documents(project, tmp_path / "export.csv", ExportOptions())
    filing.remove_documents(project, [1])
    project.close()
    assert b"tanker" not in project.path.read_bytes().lower()
    with Project(project.path) as reopened:
        assert import_path(reopened, tmp_path / "export.csv").added_count == 0
        for titles, suffix in ((["Wheat", "Tankers"], ""), (["Tankers", "Wheat"], " Revised.")):
            result = import_path(reopened, source := write_source(tmp_path, titles, suffix))
            assert (result.added_count, result.removed_count) == (0, 1)
        assert import_path(reopened, source, restore_removed=True).added_count == 1
        assert list_labels(reopened) == [("Tankers", []), ("Wheat", ["grain"])]
        assert not len(reopened.snapshot.tombstones)


def test_scan_is_matched_by_its_digest_and_keeps_its_text(project):
    def make_scan(path, digest, text=""):
        scan = Scan(digest, (text,), () if text else (0,), False)
        return replace(make_record(path, text=text, source=path), scan=scan)

    add_documents(project, make_scan("/scans/1.png", "a", TEXTS["Wheat"]), category_id="grain")
    add_documents(project, make_scan("/scans/1.png", "b"), make_scan("/scans/2.png", "a"))
    assert list_ids(project, category="grain") == list_ids(project, search="silos") == ["/scans/2.png"]


def test_removed_duplicate_does_not_replace_the_retained_one(project):
    first, second = (make_record(name, "Wheat", TEXTS["Wheat"]) for name in "12")
    add_documents(project, first, second)
    filing.remove_documents(project, get_keys(project, "2"))
    assert add_documents(project, second).removed_count == add_documents(project, second, first).removed_count == 1
    assert list_ids(project) == ["1"]


def test_tombstone_matches_a_corrected_title_but_not_a_reused_id(project):
    add_documents(project, make_record("1", "A histroy of the inland waterways of France", ""))
    filing.remove_documents(project, [1])
    assert add_documents(project, make_record("1", "A history of the inland waterways of France", "")).removed_count
    assert add_documents(project, make_record("1", "Chess", TEXTS["Chess"])).added_count == 1


@pytest.mark.parametrize("scheme", ["subject", NO_SCHEME])
def test_unselected_scheme_is_never_imported(project, tmp_path, scheme):
    add_documents(project, replace(make_record("1"), labels={"subject": ("Grain",), "keywords": ("Oil",)}))
    add_documents(project, make_record("2", "Wheat", TEXTS["Wheat"]))
    revising.set_scheme(project, scheme)
    add_documents(project, replace(make_record("3", "Other"), labels={"keywords": ("Oil",)}, default_scheme="keywords"))
    import_path(project, write_csv(tmp_path / "labels.csv", ("id", "keywords"), ("2", "Oil")))
    assert list_ids(project, category="oil") == []
    import_path(project, write_csv(tmp_path / "more.csv", ("id", "category"), ("2", "Shipping")))
    assert get_labels(project, "2") == {"ship": "imported"}


@pytest.fixture
def full_request(tmp_path):
    records = write_csv(tmp_path / "r.csv", ("id", "title", "subject", "keywords"), ("1", "Locks", "Roads", "Canals"))
    taxonomy = write_csv(tmp_path / "t.csv", ("id", "label", "parent"), ("c", "Canals", ""), ("ship", "Shipping", ""))
    return ImportRequest([records], taxonomy, scheme="keywords", language="de")


def test_import_is_one_change_and_one_undo_step(project, full_request):
    before, changes = capture_state(project), []
    project.listen(changes.append)
    plan = importing.plan_import(project, full_request)
    assert (capture_state(project), changes) == (before, [])
    importing.apply_import(project, plan)
    assert (get_labels(project, "1"), project.settings.language, len(changes)) == ({"c": "imported"}, "de", 1)
    project.undo()
    assert capture_state(project) == before


def test_failed_import_changes_nothing(project, full_request):
    snapshot = project.snapshot
    with pytest.raises(PressmarkError, match="absent"):
        importing.apply_import(project, importing.plan_import(project, replace(full_request, category_id="absent")))
    assert project.snapshot is snapshot


def test_concurrent_decision_is_kept_and_records_are_stored_once(project, full_request):
    add_documents(project, make_record("old"))
    actions = [lambda: filing.file_documents(project, get_keys(project, "old"), "ship")]
    progress = Progress(lambda stage, fraction: fraction > 0.9 and actions and actions.pop()())
    importing.apply_import(project, importing.plan_import(project, full_request), progress)
    assert (get_labels(project, "old"), get_labels(project, "1")) == ({"ship": "confirmed"}, {"c": "imported"})
    assert len(project.snapshot.records) == 2
