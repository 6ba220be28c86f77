from dataclasses import replace

import pytest
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    list_ids,
    load_taxonomy,
    make_record,
)

from pressmark.errors import PressmarkError
from pressmark.project import browsing, editing, filing, revising
from pressmark.taxonomy import Category, Taxonomy


@pytest.fixture
def filed_project(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("1", labels=["Grain"]), make_record("2", labels=["Oil"]), make_record("3"))
    filing.file_documents(project, get_keys(project, "3"), "ship")
    return project


def get_parents(project):
    return {category.id: category.parents for category in project.taxonomy}


def test_new_category_never_reuses_an_id(filed_project):
    first = editing.add_category(filed_project, "  Maps  ", "goods")
    second = editing.add_category(filed_project, "Maps", "ship")
    assert (filed_project.taxonomy.format_path(first), filed_project.taxonomy.format_path(second)) == (
        "Goods > Maps",
        "Shipping > Maps",
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda project: editing.add_category(project, " "), "needs a name"),
        (lambda project: editing.add_category(project, "grain", "goods"), "already a category"),
        (lambda project: editing.edit_category(project, "oil", label="Grain"), "already a category"),
        (lambda project: editing.move_categories(project, ["goods"], "oil"), "below itself"),
        (lambda project: editing.move_categories(project, ["ship", "oil"], "oil"), "below itself"),
        (lambda project: editing.merge_category(project, "oil", "oil"), "into itself"),
        (lambda project: editing.delete_categories(project, ["absent"]), "no category 'absent'"),
    ],
)
def test_invalid_edit_is_rejected(filed_project, edit, message):
    before = capture_state(filed_project)
    with pytest.raises(PressmarkError, match=message):
        edit(filed_project)
    assert capture_state(filed_project) == before


def test_editing_preserves_position_and_labels(filed_project):
    change = editing.edit_category(
        filed_project, "grain", label="Corn", synonyms=["Maize", " ", "Maize"], never_suggest=True
    )
    edited = filed_project.taxonomy.categories[1]
    assert (edited.label, edited.synonyms, edited.is_suggestible, edited.notation) == (
        "Corn",
        ("Maize",),
        False,
        "33.10",
    )
    assert (change.taxonomy_changed, change.collection_changed, list_ids(filed_project, category="grain")) == (
        True,
        False,
        ["1"],
    )


def test_a_category_with_two_parents_counts_once_and_moves_out_of_one(project):
    top, left, right = Category("top", "Top"), Category("l", "Left", ("top",)), Category("r", "Right", ("top",))
    load_taxonomy(project, Taxonomy((top, left, right, Category("both", "Both", ("l", "r")), Category("x", "Other"))))
    add_documents(project, make_record("1", labels=["both", "l"]))
    assert [browsing.get_category_counts(project, name)[0] for name in ("top", "l", "r", "x")] == [1, 1, 1, 0]
    editing.move_categories(project, ["both"], "x", old_parent_id="r")
    assert [browsing.get_category_counts(project, name)[0] for name in ("top", "l", "r", "x")] == [1, 1, 0, 1]
    editing.delete_categories(project, ["top"], recursive=True)
    assert get_parents(project) == {"both": ("x",), "x": ()}


def test_merge_transfers_labels_children_and_names(filed_project):
    filing.file_documents(filed_project, get_keys(filed_project, "1"), "goods")
    filing.reject_suggestions(filed_project, get_keys(filed_project, "3"), "goods")
    editing.merge_category(filed_project, "goods", "ship")
    assert get_parents(filed_project) == {"grain": ("ship",), "oil": ("ship",), "ship": ()}
    assert (get_labels(filed_project, "1")["ship"], get_labels(filed_project, "3")) == (
        "confirmed",
        {"ship": "confirmed"},
    )
    assert filed_project.taxonomy["ship"].synonyms == ("Goods",)


def test_merging_into_a_subcategory_makes_no_cycle(filed_project):
    editing.merge_category(filed_project, "goods", "oil")
    assert get_parents(filed_project) == {"grain": ("oil",), "oil": (), "ship": ()}


def test_documents_of_a_deleted_category_return_to_the_review(filed_project):
    assert (
        editing.count_affected_labels(filed_project, ["goods"]),
        editing.count_affected_labels(filed_project, ["goods"], True),
    ) == (0, 2)
    editing.delete_categories(filed_project, ["goods"], recursive=True)
    assert (list_ids(filed_project, list="unsorted"), list_ids(filed_project, list="review")) == (
        ["1", "2"],
        ["1", "2", "3"],
    )


def test_a_new_version_is_previewed_and_labels_follow_their_ids(filed_project):
    editing.edit_category(filed_project, "goods", never_suggest=True)
    before = capture_state(filed_project)
    newer = (Category("grain", "Bread crops"), Category("gas", "Gas"), *TAXONOMY.categories[::2])
    revision = revising.compare_taxonomy(filed_project, Taxonomy(newer))
    assert revision.format_lines() == [
        "4 categories: 1 added, 1 removed, 1 renamed, 1 moved.",
        "Left without a category: 1 label, of Shipping (1).",
        "Local edits are kept for 1 category.",
    ]
    assert capture_state(filed_project) == before
    revising.apply_revision(filed_project, revision)
    assert [get_labels(filed_project, name) for name in "123"] == [{"grain": "imported"}, {"oil": "imported"}, {}]
    assert list(filed_project.taxonomy.index) == ["grain", "gas", "goods", "oil"]
    assert filed_project.taxonomy["goods"].never_suggest
    filed_project.undo()
    assert capture_state(filed_project) == before


def test_labels_of_a_deprecated_category_move_to_its_successor(filed_project):
    deprecated = replace(TAXONOMY["ship"], deprecated=True, successor="sea")
    revision = revising.compare_taxonomy(
        filed_project, Taxonomy((*TAXONOMY.categories[:3], deprecated, Category("sea", "Seafaring")))
    )
    assert ([(old.id, new.id) for old, new in revision.redirected], revision.orphaned) == ([("ship", "sea")], ())
    revising.apply_revision(filed_project, revision)
    assert get_labels(filed_project, "3") == {"sea": "confirmed"}


def test_a_finer_version_narrows_imported_class_numbers(project):
    economics = Category("330", "Economics", notation="330")
    load_taxonomy(project, Taxonomy((economics,)))
    add_documents(project, make_record("1", labels=["330.973"]))
    assert get_labels(project, "1") == {"330": "imported"}
    load_taxonomy(project, Taxonomy((economics, Category("330.9", "Conditions", ("330",), notation="330.9"))))
    assert get_labels(project, "1") == {"330.9": "imported"}


def test_a_removed_label_does_not_return_with_a_new_version(filed_project):
    filing.remove_label(filed_project, get_keys(filed_project, "1"), "grain")
    load_taxonomy(filed_project, Taxonomy(TAXONOMY.categories[::-1]))
    assert get_labels(filed_project, "1") == {}


def test_a_saved_taxonomy_loads_again_without_a_change(filed_project, tmp_path):
    revising.save_taxonomy(filed_project, tmp_path / "subjects.csv")
    revision = revising.read_revision(filed_project, tmp_path / "subjects.csv")
    assert revision.format_lines() == ["4 categories."]
