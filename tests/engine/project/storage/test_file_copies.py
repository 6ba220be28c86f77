"""Copies of a project file: restored backups, sync clients, read-only readers and removed documents."""

import os
import shutil
from pathlib import Path

import pytest
from tests.support.project_helpers import add_documents, capture_state, get_keys, list_ids, make_record, make_stories

from pressmark.project import Project, auditing, editing, explaining, filing, learning
from pressmark.project.storage import database, wal_recovery

PAGE_SIZE = 16384


def make_records(word, count):
    return [make_record(f"{word}-{index}", f"Title {index}", f"{word} number{index} " * 100) for index in range(count)]


def capture_interrupted_commit(project, monkeypatch):
    """Defer a document and return (file before the checkpoint, WAL, file after it), as a crash could leave them."""
    contents = []

    def capture_and_checkpoint(connection):
        contents[:] = project.path.read_bytes(), Path(f"{project.path}-wal").read_bytes()
        checkpoint_wal(connection)

    checkpoint_wal = database._checkpoint_wal
    with monkeypatch.context() as patch:
        patch.setattr(database, "_checkpoint_wal", capture_and_checkpoint)
        filing.defer_review(project, get_keys(project, "new-oil-0"))
    return *contents, project.path.read_bytes()


def open_with_wal(directory, content, wal_content):
    (path := directory / "crashed.pressmark").write_bytes(content)
    Path(f"{path}-wal").write_bytes(wal_content)
    return Project(path)


@pytest.mark.parametrize("import_count", [0, 300])
@pytest.mark.parametrize("save_backup", [Project.save_copy, lambda project, path: shutil.copy(project.path, path)])
def test_backup_beside_stale_wal_opens_as_backup(trained_project, tmp_path, monkeypatch, import_count, save_backup):
    save_backup(trained_project, backup_path := tmp_path / "backup.pressmark")
    expected = capture_state(trained_project)
    filing.file_documents(trained_project, get_keys(trained_project, "new-oil-1"), "ship")
    add_documents(trained_project, *make_records("canal", import_count))
    _, wal_content, _ = capture_interrupted_commit(trained_project, monkeypatch)
    with open_with_wal(tmp_path, backup_path.read_bytes(), wal_content) as restored:
        assert capture_state(restored) == expected
    assert restored.path.read_bytes() == backup_path.read_bytes()


def test_interrupted_checkpoint_is_completed_from_wal(trained_project, tmp_path, monkeypatch):
    before, wal_content, after = capture_interrupted_commit(trained_project, monkeypatch)
    page_numbers = [number for number, _ in wal_recovery._read_frames(write_file(tmp_path / "wal", wal_content))]
    assert len(page_numbers) > 1
    for offset in (0, *(number * PAGE_SIZE for number in page_numbers)):
        with open_with_wal(tmp_path, after[:offset] + before[offset:], wal_content) as recovered:
            assert list_ids(recovered, list="later") == ["new-oil-0"]


def write_file(path, content):
    path.write_bytes(content)
    return path


def test_copy_between_actions_holds_every_action(trained_project, tmp_path):
    for run_action in (
        lambda: filing.accept(trained_project, get_keys(trained_project, "new-oil-0")),
        lambda: add_documents(trained_project, *make_records("canal", 20)),
        lambda: editing.add_category(trained_project, "Canals"),
        trained_project.undo,
    ):
        run_action()
        with Project(shutil.copy(trained_project.path, tmp_path / "synced.pressmark")) as copy:
            assert capture_state(copy) == capture_state(trained_project)


def test_commits_use_full_fsync(project):
    assert project.database.fetch_rows("PRAGMA fullfsync") == [(1,)]


@pytest.mark.parametrize("is_writer_open_first", [False, True])
def test_read_only_reader_survives_writer(project, monkeypatch, is_writer_open_first):
    add_documents(project, *make_records("canal", 100))
    expected = capture_state(project)
    if not is_writer_open_first:
        project.close()
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: False)
        reader = Project(project.path)
    with reader:
        with project if is_writer_open_first else Project(project.path) as writer:
            filing.remove_documents(writer, writer.snapshot.documents.keys)
            add_documents(writer, *make_records("harbour", 100))
        assert capture_state(reader) == expected
        assert [len(list_ids(reader, search=word)) for word in ("canal", "harbour")] == [100, 0]
        assert len(reader.snapshot.read_documents(reader.snapshot.documents.keys)) == 100


def assert_erased_by_removal(project, document_ids, word):
    assert word in project.path.read_bytes().lower()
    filing.remove_documents(project, get_keys(project, *document_ids))
    project.save_copy(backup_path := project.path.with_name("backup.pressmark"))
    project.close()
    assert [word in path.read_bytes().lower() for path in (project.path, backup_path)] == [False, False]


def test_removed_example_title_leaves_model(trained_project):
    add_documents(trained_project, make_record("private", "Complaint against Zyxwv", "crude barrel", ["oil"]))
    learning.refresh(trained_project)
    assert_erased_by_removal(trained_project, ["private"], b"zyxwv")
    with Project(trained_project.path) as reopened:
        [reason] = explaining.explain_document(reopened, get_keys(reopened, "new-oil-0")[0], top=1).categories
        assert reason.category.id == "oil" and reason.explanation
        assert sum(not title for title in reopened.snapshot.active_model.model.example_titles) == 1


def test_removed_title_leaves_cluster_keywords(project):
    private = [make_record(f"private-{index}", f"Zyxwv {index}", "zyxwv complaint tribunal") for index in range(15)]
    add_documents(project, *make_stories(0, 15), *private)
    auditing.refresh(project)
    assert "zyxwv" in str(project.snapshot.findings.results.cluster_keywords).lower()
    assert_erased_by_removal(project, [document.id for document in private], b"zyxwv")
    with Project(project.path) as reopened:
        clusters = auditing.subjects(reopened)
        assert clusters and all(cluster.words for cluster in clusters)


def test_closing_releases_free_pages(trained_project):
    learning.refresh(trained_project, retrain=True)
    assert trained_project.database.fetch_rows("PRAGMA freelist_count") > [(1,)]
    trained_project.close()
    with Project(trained_project.path) as reopened:
        assert reopened.database.fetch_rows("PRAGMA freelist_count") == [(0,)]
