"""Checks that a project file of each format, saved by the release that introduced it, opens without loss.

`python -m tests.engine.project.storage.test_saved_formats` writes the fixture of a new format. Others never change.
"""

import lzma
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    get_keys,
    get_labels,
    get_row,
    get_suggested_ids,
    list_ids,
    load_taxonomy,
    make_stories,
)

from pressmark.project import Project, auditing, browsing, editing, explaining, filing, learning
from pressmark.project.learning import ModelStatus
from pressmark.project.storage.database import FORMAT_VERSION
from pressmark.settings import Choice, Settings

SAVED_DIRECTORY = Path(__file__).with_name("saved")
UNRELEASED_FORMAT = 2  # has no fixture yet, so the tests build its project
DOCUMENTS = make_stories(labelled_count=12, unlabelled_count=6)
DUPLICATE = replace(DOCUMENTS[0], id="copy", labels={})


def populate_project(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, *DOCUMENTS, DUPLICATE)
    editing.edit_category(project, "ship", label="Sjöfart")
    filing.file_documents(project, get_keys(project, "new-oil-0"), "oil")
    filing.reject_suggestions(project, get_keys(project, "new-oil-1"), "ship")
    filing.defer_review(project, get_keys(project, "new-oil-2"))
    filing.mark_no_category(project, get_keys(project, "new-ship-0"))
    filing.remove_documents(project, get_keys(project, "new-ship-1"))
    learning.update_settings(project, Settings(title_weight=2.0), Choice(threshold="scut:global"))
    learning.refresh(project)
    auditing.refresh(project)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def saved_project(request, tmp_path):
    path = tmp_path / "saved.pressmark"
    if request.param == UNRELEASED_FORMAT:
        with Project.create(path) as created:
            populate_project(created)
    else:
        path.write_bytes(lzma.decompress((SAVED_DIRECTORY / f"format-{request.param}.xz").read_bytes()))
    with Project(path) as opened:
        yield opened


def test_documents_taxonomy_and_settings_are_restored(saved_project):
    expected = [document for document in (*DOCUMENTS, DUPLICATE) if document.id != "new-ship-1"]
    actual = (
        browsing.read_document(saved_project, key)
        for key in get_keys(saved_project, *(document.id for document in expected))
    )
    assert [(document.title, document.text) for document in actual] == [
        (document.title, document.text) for document in expected
    ]
    assert len(list_ids(saved_project)) == len(expected)
    *unchanged, ship = TAXONOMY
    assert list(saved_project.taxonomy) == [*unchanged, replace(ship, label="Sjöfart", aliases=("Shipping",))]
    assert (saved_project.settings.title_weight, saved_project.choice.threshold) == (2.0, "scut:global")
    assert "grain-0" in list_ids(saved_project, search=DOCUMENTS[0].title)


def test_decisions_and_findings_are_restored(saved_project):
    assert (get_labels(saved_project, "grain-3"), get_labels(saved_project, "new-oil-0")) == (
        {"grain": "imported"},
        {"oil": "confirmed"},
    )
    assert [category.id for category in get_row(saved_project, "new-oil-1").rejected] == ["ship"]
    assert [get_row(saved_project, name).review_status.name for name in ("new-oil-2", "new-ship-0")] == [
        "DEFERRED",
        "NO_CATEGORY",
    ]
    assert sorted(list_ids(saved_project, list="duplicates")) == ["copy", "grain-0"]


@pytest.mark.parametrize("topic", ["grain", "oil", "ship"])
def test_model_reproduces_saved_probabilities(saved_project, topic):
    assert learning.get_status(saved_project) is ModelStatus.CURRENT
    row = get_row(saved_project, f"new-{topic}-5")
    [reason] = explaining.explain_document(saved_project, row.document_key, top=1).categories
    assert reason.category.id == row.suggestions[0].category.id == topic
    assert reason.explanation.probability == pytest.approx(row.suggestions[0].probability, abs=0.002)
    assert learning.evaluate_model(saved_project).document_count == 38


def test_project_can_be_edited_and_retrained(saved_project):
    filing.accept(saved_project, get_keys(saved_project, "new-grain-0"))
    learning.refresh(saved_project)
    assert get_labels(saved_project, "new-grain-0") == {"grain": "confirmed"}
    assert get_suggested_ids(saved_project, "new-ship-5")[0] == "ship"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        with Project.create(Path(directory, "new.pressmark")) as created:
            populate_project(created)
        with (SAVED_DIRECTORY / f"format-{FORMAT_VERSION}.xz").open("xb") as stream:
            stream.write(lzma.compress(created.path.read_bytes()))
