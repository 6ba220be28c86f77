"""Tests of the format-neutral label updates of a project."""

import pytest
from tests.support.project_helpers import TAXONOMY, add_documents, get_keys, load_taxonomy, make_record

from pressmark.export.options import ExportOptions
from pressmark.export.records.updates import get_scheme_encoding
from pressmark.project import editing, filing
from pressmark.project.reconciliation.record_updates import iterate_record_updates


def list_changes(project, **options):
    """Return document id -> (added texts, removed labels) for the documents that change."""
    return {
        item.document.id: ([label.text for label in update.added], list(update.removed))
        for item in iterate_record_updates(project.snapshot, project.snapshots, ExportOptions(**options))
        for update in item.updates
    }


@pytest.fixture
def labelled_project(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(
        project,
        make_record("a", "First", labels=["Cereals", "Oil", "Unknown"]),
        make_record("b", "Second", labels=["Shipping"]),
        make_record("c", "Third"),
    )
    return project


def test_imported_labels_need_no_update(labelled_project):
    assert list_changes(labelled_project) == {}


def test_filed_labels_are_added_and_removed_ones_are_named_as_in_the_record(labelled_project):
    filing.file_documents(labelled_project, get_keys(labelled_project, "a", "c"), "ship")
    filing.remove_label(labelled_project, get_keys(labelled_project, "a"), "grain")
    assert list_changes(labelled_project) == {"a": (["Shipping"], ["Cereals"]), "c": (["Shipping"], [])}


def test_labels_of_merged_renamed_and_deleted_categories_follow(labelled_project):
    editing.merge_category(labelled_project, "ship", "oil")
    assert list_changes(labelled_project) == {"b": (["Oil"], ["Shipping"])}
    editing.edit_category(labelled_project, "oil", label="Petroleum")
    editing.delete_categories(labelled_project, ["grain"])
    assert list_changes(labelled_project) == {
        "a": (["Petroleum"], ["Cereals", "Oil"]),
        "b": (["Petroleum"], ["Shipping"]),
    }


def test_renamed_category_of_a_derived_path_keeps_its_path(project):
    add_documents(project, make_record("a", "First", labels=["Arts > Music"]))
    editing.edit_category(project, "Arts > Music", label="Song")
    assert list_changes(project) == {"a": (["Arts > Song"], ["Arts > Music"])}


def test_suggestions_are_unconfirmed_and_have_a_probability(trained_project):
    updates = iterate_record_updates(
        trained_project.snapshot, trained_project.snapshots, ExportOptions(labels=("suggested",))
    )
    labels = [label for item in updates for update in item.updates for label in update.added]
    assert labels
    assert all(not label.is_confirmed and 0 < label.probability <= 1 for label in labels)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("LCSH",), ("LCSH", "650", " 0", "lcsh")),
        (("subject",), ("subject", "650", " 4", "")),
        (("subject", "stw"), ("stw", "650", " 7", "stw")),
        (("subject", "fast"), ("FAST", "650", " 7", "fast")),
        (("rvk", "", True), ("rvk", "084", "  ", "rvk")),
    ],
)
def test_scheme_encoding(arguments, expected):
    encoding = get_scheme_encoding(*arguments)
    assert (encoding.name, encoding.marc_tag, encoding.indicators, encoding.source_code) == expected
