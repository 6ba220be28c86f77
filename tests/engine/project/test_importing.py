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
    make_stories,
)

from pressmark.documents import Document
from pressmark.errors import Cancelled, PressmarkError
from pressmark.export.options import ExportOptions
from pressmark.progress import Progress
from pressmark.project import Project, browsing, editing, exporting, filing, importing, revising
from pressmark.readers import ReadOptions
from pressmark.taxonomy import Category, Taxonomy

LETTER = "The cargo has arrived at the port of Hull."


def make_record_without_id(title, position, source="/archive/list.xml", text="some words"):
    return make_record(f"{source}#{position + 1}", title, text, source=source, position=position)


def make_label_row(document_id, *categories, source="/archive/labels.csv"):
    return Document(document_id, labels={"category": categories}, source=source, default_scheme="category")


def get_labels_by_title(project):
    return {row.title: [label.category.id for label in row.labels] for row in list_rows(project)}


def test_reimport_is_idempotent(project):
    add_documents(project, *make_stories(2, 1))
    filing.defer_review(project, get_keys(project, "new-oil-0"))
    result = add_documents(project, *make_stories(2, 1))
    assert (result.added_count, result.updated_count, result.unchanged_count) == (0, 0, 9)
    assert project.undo_name == "Later"


def test_changed_record_is_updated_and_keeps_decisions(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("m01", "Old", "first", ["grain", "oil"]))
    filing.remove_label(project, [1], "oil")
    filing.file_documents(project, [1], "goods")
    before = capture_state(project)
    assert add_documents(project, make_record("m01", "Old: revised", "second", ["oil", "ship"])).updated_count == 1
    assert get_labels(project, "m01") == {"goods": "confirmed", "ship": "imported"}
    assert (list_ids(project, search="second"), list_ids(project, search="first")) == (["m01"], [])
    project.undo()
    assert (capture_state(project), list_ids(project, search="first")) == (before, ["m01"])


def test_an_inserted_record_shifts_no_decision(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record_without_id("A", 0), make_record_without_id("B", 1))
    filing.file_documents(project, [1], "grain")
    filing.file_documents(project, [2], "oil")
    add_documents(
        project,
        make_record_without_id("New", 0),
        make_record_without_id("A", 1),
        make_record_without_id("B", 2, text="corrected"),
    )
    assert get_labels_by_title(project) == {"A": ["grain"], "B": ["oil"], "New": []}


def test_moved_directory_creates_no_duplicates(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(
        project,
        make_record_without_id("A", 0, "/old/box/a.xml"),
        make_record("7", "B", source="/old/box/b.xml"),
        category_id="oil",
    )
    add_documents(
        project,
        make_record_without_id("A", 0, "/new/box/a.xml"),
        make_record("7", "B (corrected)", source="/new/box/b.xml"),
    )
    assert get_labels_by_title(project) == {"A": ["oil"], "B (corrected)": ["oil"]}
    assert {row.source for row in list_rows(project)} == {"/new/box/a.xml", "/new/box/b.xml"}


def test_rewritten_single_document_file_keeps_identity(project):
    add_documents(project, make_record_without_id("Draft", 0, "/archive/letter.txt", LETTER))
    assert (
        add_documents(
            project, make_record_without_id("Final", 0, "/archive/letter.txt", f"{LETTER} Yours")
        ).updated_count
        == 1
    )


@pytest.mark.parametrize("is_single_import", [True, False])
def test_two_files_that_use_one_id_give_two_documents(project, tmp_path, is_single_import):
    documents = []
    for name, text in (("a", "The board approved the budget."), ("b", "Choir practice moves to Fridays.")):
        (source := tmp_path / name / "export.xml").parent.mkdir()
        source.touch()
        documents.append(make_record("1", "Minutes", text, source=str(source)))
    for batch in [documents] if is_single_import else [documents[:1], documents[1:]]:
        add_documents(project, *batch)
    assert add_documents(project, *reversed(documents)).unchanged_count == len(list_ids(project)) == 2


def test_identical_records_in_one_file_are_not_merged(project):
    duplicates = [make_record_without_id("Annual report", position) for position in range(3)]
    add_documents(project, *duplicates)
    assert add_documents(project, *duplicates).unchanged_count == len(list_ids(project)) == 3


def test_taxonomy_is_derived_from_labels_until_one_is_loaded(project):
    add_documents(
        project, make_record("1", labels=["Food > Cereals"]), make_record("2", labels=["Shipping"]), make_record("3")
    )
    assert sorted(map(project.taxonomy.format_path, project.taxonomy.index)) == ["Food", "Food > Cereals", "Shipping"]
    filing.file_documents(project, get_keys(project, "3"), "Shipping")
    load_taxonomy(
        project, Taxonomy((Category("f", "Food"), Category("c", "Cereals", ("f",)), Category("s", "Shipping")))
    )
    assert [get_labels(project, name) for name in "123"] == [{"c": "imported"}, {"s": "imported"}, {"s": "confirmed"}]
    report = add_documents(project, make_record("4", labels=["Mining"])).label_reports[0]
    assert (len(project.taxonomy), report.unmatched) == (3, {"Mining": 1})


def test_loading_taxonomy_selects_matching_scheme(project):
    schemes = {"subject": ("Trade",), "class": ("33.10",)}
    add_documents(project, *(replace(make_record(str(n), f"Title {n}"), labels=schemes) for n in range(3)))
    assert revising.get_active_scheme(project) == "subject"
    load_taxonomy(project, TAXONOMY)
    assert (revising.get_active_scheme(project), get_labels(project, "0")) == ("class", {"grain": "imported"})


def test_later_import_keeps_scheme(project):
    add_documents(project, make_record("1", labels=["Grain"]))
    add_documents(project, replace(make_record("2", "Andes"), labels={"place": ("Peru",)}))
    assert (list(project.taxonomy.index), list_ids(project, list="unsorted")) == (["Grain"], ["2"])


def test_choosing_another_scheme_replaces_imported_labels_only(project):
    add_documents(
        project, replace(make_record("1"), labels={"subject": ("Grain", "Oil"), "place": ("Peru",)}), make_record("2")
    )
    added_id = editing.add_category(project, "Maps")
    filing.file_documents(project, get_keys(project, "2"), "Oil")
    assert revising.count_schemes(project) == {"subject": 1, "place": 1}
    revising.set_scheme(project, "PLA")
    assert (get_labels(project, "1"), get_labels(project, "2")) == ({"Peru": "imported"}, {"Oil": "confirmed"})
    assert set(project.taxonomy.index) == {"Oil", "Peru", added_id}
    with pytest.raises(PressmarkError, match="have: place, subject"):
        revising.set_scheme(project, "people")


@pytest.mark.parametrize("loaded", [True, False])
def test_new_records_follow_a_merge_and_a_renaming(project, loaded):
    if loaded:
        load_taxonomy(
            project, Taxonomy(tuple(Category(name.lower() + "-id", name) for name in ("Corn", "Maize", "Oil")))
        )
    add_documents(project, make_record("1", labels=["Corn", "Maize", "Oil"]))
    corn, maize, oil = project.taxonomy.index
    editing.merge_category(project, corn, maize)
    editing.edit_category(project, oil, label="Petroleum")
    add_documents(project, make_record("2", labels=[corn, "Oil"]))
    assert set(get_labels(project, "2")) == set(project.taxonomy.index) == {maize, oil}


def test_importing_onto_a_category_files_in_the_same_step(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("1"))
    add_documents(project, make_record("1"), make_record("2"), category_id="ship")
    assert get_labels(project, "1") == get_labels(project, "2") == {"ship": "confirmed"}
    project.undo()
    assert (list_ids(project), get_labels(project, "1")) == (["1"], {})


def test_a_table_of_ids_labels_loaded_documents(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("1"), make_record_without_id("Scan", 0, "/archive/scan.pdf"))
    add_documents(
        project, make_record("2", "A", source="/archive/a.xml"), make_record("2", "B", source="/archive/b.xml")
    )
    result = add_documents(project, *(make_label_row(name, "Grain") for name in ("1", "scan.pdf", "2", "99")))
    assert (result.labelled_count, result.added_count, result.ambiguous_ids, result.unknown_ids) == (
        2,
        0,
        ("2",),
        ("99",),
    )
    assert list_ids(project, category="grain") == ["1", "/archive/scan.pdf#1"]
    assert "1" not in list_ids(project, list="review")

    add_documents(project, make_record("1", text="some words more"))
    assert get_labels(project, "1") == {"grain": "imported"}
    add_documents(project, make_label_row("1", "Oil"))
    assert get_labels(project, "1") == {"oil": "imported"}


def test_label_table_and_documents_import_together(project):
    add_documents(project, make_label_row("1", "Grain"), make_record("1", "Harvest"))
    assert get_labels_by_title(project) == {"Harvest": ["Grain"]}


def test_label_table_without_known_ids_raises(project):
    with pytest.raises(PressmarkError, match="no id names one document of the project: 99"):
        add_documents(project, make_label_row("99", "Grain"))


@pytest.mark.parametrize("cancel_fraction", [0.0, 0.4, 0.94])
def test_cancelled_import_rolls_back(project, cancel_fraction):
    fractions = [0.0]
    progress = Progress(
        lambda stage, fraction: fractions.append(fraction), lambda: fractions[-1] >= cancel_fraction * 0.9
    )
    with pytest.raises(Cancelled):
        add_documents(project, *make_stories(400, 0), progress=progress)
    assert (list_ids(project), len(project.taxonomy), project.undo_name) == ([], 0, None)
    project.close()
    with Project(project.path) as reopened:
        assert len(reopened.snapshot.records) == 0


def test_edits_during_import_are_preserved(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("old"), make_record("unwanted", text="other"))
    actions = [
        lambda: filing.file_documents(project, get_keys(project, "old"), "ship"),
        lambda: editing.delete_categories(project, ["oil"]),
        lambda: filing.remove_documents(project, get_keys(project, "unwanted")),
    ]
    progress = Progress(lambda stage, fraction: fraction > 0.9 and actions and actions.pop()())
    add_documents(
        project,
        make_record("new", "New", labels=["oil", "grain"]),
        make_record("old", text="some words more"),
        progress=progress,
    )
    assert not actions
    assert {name: get_labels(project, name) for name in list_ids(project)} == {
        "old": {"ship": "confirmed"},
        "new": {"grain": "imported"},
    }


def test_files_are_read_once_and_not_needed_again(project, tmp_path):
    (source := tmp_path / "records.csv").write_text("id,title,text,subject\n1,Müller,Café prices,Trade\n", "utf-8")
    result = importing.import_paths(project, [tmp_path])
    assert result.format_lines()[0] == "1 document added."
    source.unlink()
    project.close()
    with Project(project.path) as reopened:
        assert browsing.read_document(reopened, get_row(reopened, "1").document_key).text == "Café prices"
        assert get_labels(reopened, "1") == {"Trade": "imported"}


def test_directory_labels_persist_after_reimport_without_option(project, tmp_path):
    (tmp_path / "letters/Trade").mkdir(parents=True)
    (letter := tmp_path / "letters/Trade/first.txt").write_text("The cargo has arrived.")
    importing.import_paths(project, [tmp_path / "letters"], ReadOptions(directories_as_labels=True))
    assert importing.import_paths(project, [tmp_path / "letters"]).unchanged_count == 1
    letter.write_text("The cargo has arrived late.")
    assert importing.import_paths(project, [letter]).updated_count == 1
    assert list(get_labels_by_title(project).values()) == [["Trade"]]


def test_a_table_of_ids_may_have_a_column_of_notes(project, tmp_path):
    add_documents(project, make_record("1", "Harvest"))
    (tmp_path / "labels.csv").write_text("id,category,notes\n1,Grain,checked in May\n")
    importing.import_paths(project, [tmp_path / "labels.csv"])
    assert get_labels_by_title(project) == {"Harvest": ["Grain"]}


@pytest.mark.parametrize("name", ["Mu\u0308ller.txt", "two  spaces.txt"])
def test_a_table_or_an_export_finds_a_file_however_its_name_is_encoded(project, tmp_path, name):
    (letter := tmp_path / name).write_text("Cargo\n\nThe cargo has arrived.")
    (table := tmp_path / "labels.csv").write_text(f"id,category\n{name},Trade\n", "utf-8")
    importing.import_paths(project, [letter])
    importing.import_paths(project, [table])
    assert get_labels_by_title(project) == {"Cargo": ["Trade"]}
    exporting.export_documents(project, tmp_path / "export.csv", ExportOptions())
    result = importing.import_paths(project, [tmp_path / "export.csv"])
    assert (result.added_count, result.labelled_count) == (0, 1)


def test_a_small_import_does_not_decide_the_language_of_a_large_project(project):
    add_documents(
        project, *(make_record(str(index), "The price of the grain is rising in all of them") for index in range(1500))
    )
    incoming = [
        make_record(f"n{index}", "Le prix du blé et de la farine est en hausse dans les ports") for index in range(600)
    ]
    assert (revising.get_language(project, incoming), revising.get_language(project, incoming * 10)) == ("en", "fr")
