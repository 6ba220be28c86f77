"""Decisions and local edits across new taxonomy versions, changes of the label scheme and later imports."""

import lzma
from dataclasses import replace
from pathlib import Path

import pytest
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    capture_state,
    get_keys,
    get_row,
    get_suggested_ids,
    list_ids,
    list_rows,
    load_taxonomy,
    make_record,
    make_stories,
)

from pressmark.export.options import ExportOptions
from pressmark.project import Project, editing, exporting, filing, importing, learning, revising
from pressmark.taxonomy import Category, Taxonomy

OUTLINE = "1 Transport\n2 Gardening\n3 Cooking\n"
RENUMBERED_OUTLINE = "1 Art\n2 Transport\n3 Gardening\n4 Cooking\n"
TABLE = "id,label,parent\ntr,Transport,\nga,Gardening,\nco,Cooking,\nfo,Food,\n"


def load_text(project, text):
    path = project.path.with_name("subjects.txt")
    path.write_text(text)
    revision = revising.read_revision(project, path)
    revising.apply_revision(project, revision)
    return revision


def add_records(project, *label_lists):
    records = (
        make_record(str(number), text=f"text {number}", labels=labels) for number, labels in enumerate(label_lists, 1)
    )
    add_documents(project, *records)


def list_paths(project):
    return [
        sorted(project.taxonomy.format_path(label.category.id) for label in row.labels) for row in list_rows(project)
    ]


def switch_scheme_and_back(project, scheme="(none)"):
    revising.set_scheme(project, scheme)
    revising.set_scheme(project, "subject")


def test_decisions_follow_names_in_a_renumbered_outline(project):
    load_text(project, OUTLINE)
    add_records(project, [], ["Cooking"])
    filing.file_documents(project, get_keys(project, "1"), "1")
    filing.reject_suggestions(project, get_keys(project, "1"), "2")
    editing.edit_category(project, "1", label="Travel", synonyms=["boats"])
    before = capture_state(project)
    revision = load_text(project, RENUMBERED_OUTLINE)
    assert (revision.format_lines()[0], revision.loses_decisions) == ("4 categories: 1 added, 3 renumbered.", False)
    assert list_paths(project) == [["Travel"], ["Cooking"]]
    assert [category.label for category in get_row(project, "1").rejected] == ["Gardening"]
    assert (project.taxonomy["1"].synonyms, project.taxonomy["2"].synonyms) == ((), ("boats",))
    project.undo()
    assert capture_state(project) == before


@pytest.mark.parametrize(
    ("old", "category_id", "new", "expected"),
    [
        (OUTLINE, "1", "1 Travel\n2 Gardening\n3 Cooking\n", ["Travel"]),
        (OUTLINE, "1", "1 Travel\n2 Gardening\n3 Art\n4 Cooking\n", ["Travel"]),
        (OUTLINE, "1", "1 Art\n2 Transport and travel\n3 Gardening\n4 Cooking\n", ["Transport and travel"]),
        (OUTLINE, "1", "1 Art\n2 Music\n3 Gardening\n4 Cooking\n", []),
        (OUTLINE, "2", "1 Transport\n2 Cooking\n", []),
        (
            "1 Sea\n1.1 General\n2 Air\n2.1 General\n",
            "1.1",
            "1 Air\n1.1 General\n2 Sea\n2.1 General\n",
            ["Sea > General"],
        ),
        ("1 Sea\n1.1 General\n2 Air\n2.1 General\n", "1.1", "1 Air\n1.1 General\n", []),
        ("1 Sea\n1.1 Ports\n2 Air\n", "1", "1 Art\n2 Water\n2.1 Ports\n3 Air\n", ["Water"]),
        ("1 Sea\n1.1 Ports\n2 Air\n", "1.1", "1 Art\n2 Sea\n2.1 Harbours\n3 Air\n", ["Sea > Harbours"]),
        ("id,label\nc1,Sea\nc2,Air\n", "c1", "id,label\nc1,Air\nc2,Sea\n", ["Air"]),
    ],
)
def test_concept_identity(project, old, category_id, new, expected):
    load_text(project, old)
    add_records(project, [])
    filing.file_documents(project, get_keys(project, "1"), category_id)
    assert (load_text(project, new).loses_decisions, list_paths(project)) == (not expected, [expected])


def test_numbers_in_stored_records_keep_their_meaning(project):
    load_text(project, OUTLINE)
    add_records(project, ["1", "2"], ["3"])
    load_text(project, RENUMBERED_OUTLINE)
    load_text(project, "1 Music\n2 Art\n3 Transport\n4 Cooking\n")
    switch_scheme_and_back(project)
    assert list_paths(project) == [["Transport"], ["Cooking"]]
    add_records(project, ["1", "2"], ["3", "4"], ["1"])
    assert list_paths(project) == [["Transport"], ["Cooking", "Transport"], ["Music"]]


def test_renumbering_does_not_shift_suggestions(project):
    load_text(project, "1 Grain\n2 Oil\n3 Ship\n")
    add_documents(project, *make_stories(3, 1))
    learning.refresh(project)
    load_text(project, "1 Oil\n2 Ship\n3 Grain\n")
    assert get_suggested_ids(project, "new-grain-0") == []
    project.undo()
    assert get_suggested_ids(project, "new-grain-0")[0] == "1"


def test_local_edits_are_applied_to_a_new_version_after_reopening(project):
    load_text(project, TABLE + "ju,Junk,\n")
    add_records(project, ["Transport", "Junk"], ["Gardening", "Cooking"], ["Cooking"])
    filing.remove_label(project, get_keys(project, "2"), "co")
    editing.merge_category(project, "co", "fo")
    editing.edit_category(project, "tr", synonyms=["boats"], scope_note="Local note")
    editing.move_categories(project, ["ga"], "fo")
    editing.delete_categories(project, ["ju"])
    filing.file_documents(project, get_keys(project, "1"), editing.add_category(project, "Canals", "tr"))
    before, expected = project.taxonomy, list_paths(project)
    project.close()
    with Project(project.path) as reopened:
        revision = load_text(reopened, TABLE + "ju,Junk,\nba,Baking,co\n")
        assert revision.format_lines()[0] == "5 categories: 1 added."
        assert (list_paths(reopened), reopened.taxonomy["ba"].parents) == (expected, ("fo",))
        assert [reopened.taxonomy[category.id] for category in before] == list(before)


def test_local_move_that_would_form_a_cycle_is_dropped(project):
    load_text(project, TABLE)
    editing.move_categories(project, ["co"], "fo")
    load_text(project, TABLE.replace("Food,", "Food,co"))
    assert project.taxonomy.format_path("fo") == "Cooking > Food"


def test_added_category_gives_up_a_number_that_the_file_uses(project):
    load_text(project, OUTLINE)
    add_records(project, [])
    filing.file_documents(project, get_keys(project, "1"), editing.add_category(project, "Chess", notation="4"))
    load_text(project, OUTLINE + "4 Music\n")
    assert (list_paths(project), project.taxonomy["4"].label) == ([["Chess"]], "Music")


def test_source_of_a_merge_takes_over_from_a_dropped_target(project):
    load_text(project, TABLE)
    add_records(project, ["Cooking"], ["Food"])
    editing.merge_category(project, "co", "fo")
    load_text(project, TABLE.replace("fo,Food,\n", ""))
    assert list_paths(project) == [["Cooking"], ["Cooking"]]


def test_former_name_keeps_matching(project):
    load_text(project, TABLE)
    add_records(project, ["Transport"])
    load_text(project, TABLE.replace("Transport", "Travel"))
    load_text(project, TABLE.replace("Transport", "Mobility"))
    switch_scheme_and_back(project)
    assert list_paths(project) == [["Mobility"]]
    add_records(project, ["Transport", "Food"], ["Travel"])
    assert list_paths(project) == [["Food", "Mobility"], ["Mobility"]]


def test_decisions_return_with_their_category(project):
    load_text(project, TABLE)
    add_records(project, [], ["Food"])
    filing.file_documents(project, get_keys(project, "1"), "fo")
    filing.remove_label(project, get_keys(project, "2"), "fo")
    load_text(project, TABLE.replace("fo,Food,\n", ""))
    assert list_paths(project) == [[], []]
    load_text(project, TABLE)
    assert list_paths(project) == [["Food"], []]


@pytest.mark.parametrize("scheme", ["class", "(none)"])
def test_scheme_round_trip_keeps_decisions_and_edits(project, scheme):
    subjects = {"1": ("Transport", "Ships"), "2": ("Gardening", "Cooking", "Junk"), "3": ("Cooking",)}
    records = [make_record(key, text=f"text {key}") for key in subjects]
    add_documents(
        project,
        *(replace(record, labels={"subject": subjects[record.id], "class": (f"38{record.id}",)}) for record in records),
    )
    filing.remove_label(project, get_keys(project, "2"), "Cooking")
    filing.reject_suggestions(project, get_keys(project, "1"), "Gardening")
    editing.edit_category(project, "Transport", label="Travel", synonyms=["boats"])
    editing.move_categories(project, ["Cooking"], "Gardening")
    editing.merge_category(project, "Ships", "Transport")
    editing.delete_categories(project, ["Junk"])
    before = capture_state(project)
    revising.set_scheme(project, scheme)
    assert list(project.taxonomy.index) == (["381", "382", "383"] if scheme == "class" else [])
    project.close()
    with Project(project.path) as reopened:
        revising.set_scheme(reopened, "subject")
        assert capture_state(reopened) == before


def test_deleted_category_does_not_return_on_import(project, tmp_path):
    add_records(project, ["Gardening", "Junk"])
    editing.delete_categories(project, ["Junk"])
    exporting.export_documents(project, tmp_path / "export.csv", ExportOptions())
    importing.import_paths(project, [tmp_path / "export.csv"])
    add_records(project, ["Gardening", "Junk", "Art"], ["junk"])
    assert (list_paths(project), len(project.taxonomy)) == ([["Art", "Gardening"], []], 2)
    editing.add_category(project, "Junk")
    add_documents(project, make_record("3", labels=["Junk"]))
    assert list_paths(project)[2] == ["Junk"]


def test_label_of_a_deleted_class_does_not_move_to_a_broader_one(project):
    load_text(project, OUTLINE + "3.1 Baking\n")
    editing.delete_categories(project, ["3.1"])
    add_records(project, ["3.1"])
    assert list_paths(project) == [[]]


def test_edits_in_a_format_1_project_are_applied_to_a_new_version(tmp_path):
    path = tmp_path / "saved.pressmark"
    path.write_bytes(lzma.decompress((Path(__file__).parents[1] / "storage/saved/format-1.xz").read_bytes()))
    with Project(path) as project:
        expected = list_paths(project), list_ids(project, list="review")
        load_taxonomy(project, Taxonomy((Category("art", "Art"), *TAXONOMY)))
        assert project.taxonomy["ship"].label == "Sjöfart"
        assert (list_paths(project), list_ids(project, list="review")) == expected
