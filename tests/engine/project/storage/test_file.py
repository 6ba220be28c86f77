import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tests.support.project_helpers import (
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    get_suggested_ids,
    list_ids,
    make_record,
    make_stories,
)

from pressmark.embeddings import embedder
from pressmark.errors import Cancelled, PressmarkError
from pressmark.progress import Progress
from pressmark.project import Project, browsing, explaining, filing, learning
from pressmark.project.storage import array_store, record_store
from pressmark.project.storage.database import FORMAT_VERSION
from pressmark.settings import Choice, Settings

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open file vanish")


def execute_sql(path, *statements):
    with closing(sqlite3.connect(path)) as connection, connection:
        for statement in statements:
            connection.execute(statement)


def run_python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=False)


def assert_rejected_and_unmodified(path, message):
    before, sibling_paths = path.read_bytes(), set(path.parent.iterdir())
    with pytest.raises(PressmarkError, match=message):
        Project(path)
    assert (path.read_bytes(), set(path.parent.iterdir())) == (before, sibling_paths)


def test_closed_project_is_one_file_and_reopens_unchanged(trained_project):
    filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))
    filing.reject_suggestions(trained_project, get_keys(trained_project, "new-oil-1"), "oil")
    learning.update_settings(
        trained_project, Settings(components=("svm", "knn"), title_weight=2.0), Choice("lc1", "rcut:2")
    )
    before = capture_state(trained_project)
    trained_project.close()
    assert list(trained_project.path.parent.iterdir()) == [trained_project.path]
    with Project(trained_project.path) as reopened:
        assert capture_state(reopened) == before
        assert reopened.undo_name is None


def test_reopening_shows_suggestions_without_loading_the_engine(trained_project):
    learning.update_settings(trained_project, choice=Choice("svm"))
    trained_project.close()
    code = """
import sys, pathlib
from pressmark.project import Project, browsing
with Project(pathlib.Path(sys.argv[1])) as project:
    first = browsing.listed(project, browsing.View("review"))[0]
    print(browsing.get_row(project, first).suggestions[0].category.id, "numba" in sys.modules)
"""
    assert run_python(code, trained_project.path).stdout.split() == ["grain", "False"]


def test_read_operations_do_not_modify_file(trained_project):
    before = trained_project.path.read_bytes()
    explaining.explain_document(trained_project, get_keys(trained_project, "new-oil-0")[0])
    trained_project.close()
    assert trained_project.path.read_bytes() == before


def test_any_file_name_works(tmp_path):
    with Project.create(tmp_path / "50% #1 & café.pressmark") as project:
        add_documents(project, make_record("a", source="/archive/caf\udce9.xml"))
    with Project(project.path) as reopened:
        assert browsing.read_document(reopened, 1).source == "/archive/caf\udce9.xml"


def test_creating_does_not_overwrite(trained_project):
    with pytest.raises(PressmarkError, match="exists already"):
        Project.create(trained_project.path)
    with pytest.raises(PressmarkError, match="open in another"):
        Project.create(trained_project.path, overwrite=True)


@pytest.mark.parametrize("content", [b"", b"id,title\n1,A\n"])
def test_non_sqlite_file_is_rejected(tmp_path, content):
    (path := tmp_path / "other.pressmark").write_bytes(content)
    assert_rejected_and_unmodified(path, "not a Pressmark project")


def test_foreign_database_is_rejected(tmp_path):
    execute_sql(path := tmp_path / "other.pressmark", "PRAGMA journal_mode = WAL", "CREATE TABLE records (x)")
    assert_rejected_and_unmodified(path, "not a Pressmark project")


def test_newer_format_is_rejected(trained_project):
    trained_project.close()
    execute_sql(trained_project.path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert_rejected_and_unmodified(trained_project.path, "newer version")


@pytest.mark.parametrize("size_fraction", [0.02, 0.5, 0.9999])
def test_truncated_project_is_rejected(trained_project, size_fraction):
    trained_project.close()
    os.truncate(trained_project.path, int(trained_project.path.stat().st_size * size_fraction))
    assert_rejected_and_unmodified(trained_project.path, "damaged or incomplete")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE changes SET cells = zeroblob(40)",
        "UPDATE records SET entry = x'7b' WHERE number = 3",
        "DELETE FROM records WHERE number = 3",
        "DELETE FROM categories WHERE number = 1",
    ],
)
def test_corrupt_rows_are_rejected(trained_project, statement):
    trained_project.close()
    execute_sql(trained_project.path, statement)
    assert_rejected_and_unmodified(trained_project.path, "damaged or incomplete")


@pytest.mark.parametrize("name", ["outline", "slots"])
def test_corrupt_model_only_requires_retraining(trained_project, name):
    trained_project.close()
    execute_sql(trained_project.path, f"UPDATE arrays SET npy = zeroblob(200) WHERE name = '{name}'")
    with Project(trained_project.path) as reopened:
        learning.warm_caches(reopened)
        assert get_labels(reopened, "oil-0") == {"oil": "imported"}
        assert learning.get_status(reopened) is not learning.ModelStatus.CURRENT
        learning.refresh(reopened)
        assert explaining.explain_document(reopened, get_keys(reopened, "new-oil-0")[0]).categories[0].explanation


def test_missing_project_error_names_path(tmp_path):
    with pytest.raises(PressmarkError, match=r"Could not open .*absent"):
        Project(tmp_path / "absent.pressmark")
    assert not list(tmp_path.iterdir())


def test_a_project_cannot_be_opened_twice(trained_project):
    with pytest.raises(PressmarkError, match="open in another"):
        Project(trained_project.path)
    trained_project.path.read_bytes()  # as a file dialog might; on POSIX this releases SQLite's own lock
    code = "import sys, pathlib, pressmark.project as p; p.Project(pathlib.Path(sys.argv[1]))"
    assert "open in another" in run_python(code, trained_project.path).stderr
    assert filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))


def test_database_is_locked_against_other_processes(trained_project):
    code = "import sys, sqlite3; sqlite3.connect(sys.argv[1], timeout=0).execute('DELETE FROM changes')"
    assert "database is locked" in run_python(code, trained_project.path).stderr


def test_full_disk_rolls_back_action(trained_project):
    before = capture_state(trained_project)
    trained_project.database.fetch_rows("PRAGMA max_page_count = 1")
    with pytest.raises(PressmarkError, match="disk is full"):
        add_documents(
            trained_project, *(make_record(f"extra-{index}", text=f"word{index} " * 500) for index in range(200))
        )
    with pytest.raises(PressmarkError, match="disk is full"):
        learning.refresh(trained_project, retrain=True)
    assert capture_state(trained_project) == before
    trained_project.database.fetch_rows("PRAGMA max_page_count = 1000000")
    filing.file_documents(trained_project, get_keys(trained_project, "new-oil-0"), "oil")
    after = capture_state(trained_project)
    trained_project.close()
    with Project(trained_project.path) as reopened:
        assert capture_state(reopened) == after


def test_an_undo_that_cannot_be_saved_stays_available(trained_project):
    filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))
    trained_project.database.fetch_rows("PRAGMA query_only = ON")
    with pytest.raises(PressmarkError, match="read-only"):
        trained_project.undo()
    assert (trained_project.undo_name, list_ids(trained_project, list="later")) == ("Later", ["new-oil-0"])


def test_project_in_read_only_directory_can_be_read_and_copied(trained_project, tmp_path, monkeypatch):
    trained_project.close()
    with monkeypatch.context() as patch:  # file permissions do not apply to root
        patch.setattr(os, "access", lambda path, mode: False)
        read_only_project = Project(trained_project.path)
    with read_only_project:
        assert get_suggested_ids(read_only_project, "new-oil-0")[0] == "oil"
        with pytest.raises(PressmarkError, match="read-only"):
            filing.defer_review(read_only_project, get_keys(read_only_project, "new-oil-0"))
        assert list(tmp_path.iterdir()) == [trained_project.path]
        read_only_project.save_copy(tmp_path / "copy.pressmark")
    with Project(tmp_path / "copy.pressmark") as copy:
        assert filing.defer_review(copy, get_keys(copy, "new-oil-0"))


def test_permission_error_falls_back_to_read_only(trained_project, monkeypatch):
    def open_read_only(path, mode="r", *args):
        if mode != "rb":
            raise PermissionError(13, "Permission denied")
        return original_open(path, mode, *args)

    trained_project.close()
    original_open = Path.open
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_read_only)
        read_only_project = Project(trained_project.path)
    with read_only_project:
        assert read_only_project.read_only and get_suggested_ids(read_only_project, "new-oil-0")[0] == "oil"


@posix_only
def test_save_copy_works_after_directory_is_deleted(tmp_path):
    (directory := tmp_path / "stick").mkdir()
    with Project.create(directory / "library.pressmark") as project:
        add_documents(project, *make_stories(2, 1))
        shutil.rmtree(directory)
        with pytest.raises(PressmarkError, match="moved or deleted"):
            filing.defer_review(project, get_keys(project, "new-oil-0"))
        project.save_copy(tmp_path / "rescued.pressmark")
        with Project(tmp_path / "rescued.pressmark") as copy:
            assert capture_state(copy) == capture_state(project)


def test_actions_succeed_during_backup(trained_project, tmp_path):
    selected_keys = get_keys(trained_project, "new-oil-0")
    trained_project.save_copy(
        tmp_path / "copy.pressmark",
        Progress(lambda stage, fraction: filing.defer_review(trained_project, selected_keys)),
    )
    assert list_ids(trained_project, list="later") == ["new-oil-0"]
    with Project(tmp_path / "copy.pressmark") as copy:
        assert list_ids(copy) == list_ids(trained_project)
        assert get_suggested_ids(copy, "new-oil-1") == get_suggested_ids(trained_project, "new-oil-1")


def test_cancelled_backup_preserves_existing_file(trained_project, tmp_path):
    (existing_path := tmp_path / "copy.pressmark").write_text("earlier")
    with pytest.raises(Cancelled):
        trained_project.save_copy(existing_path, Progress(cancelled=lambda: True))
    with pytest.raises(PressmarkError, match="Choose another name"):
        trained_project.save_copy(trained_project.path)
    trained_project.close()
    assert existing_path.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {existing_path, trained_project.path}


@pytest.mark.parametrize("removed", [["private"], ["private", "other"]])
def test_removed_documents_leave_no_text_in_the_file_or_its_backup(project, tmp_path, removed):
    add_documents(
        project,
        make_record("kept", text="harmless"),
        make_record("private", "Zyxwv", "qwertzuiop " * 2000),
        make_record("other"),
    )
    filing.remove_documents(project, get_keys(project, *removed))
    project.save_copy(tmp_path / "copy.pressmark")
    project.close()
    for path in (project.path, tmp_path / "copy.pressmark"):
        content = path.read_bytes().lower()
        assert b"harmless" in content
        assert b"qwertzuiop" not in content
        assert b"zyxwv" not in content
        with Project(path) as reopened:
            assert list_ids(reopened, search="harm") == ["kept"]


@pytest.mark.parametrize("min_compressed_bytes", [0, 1 << 30])
def test_arrays_round_trip_with_and_without_compression(project, monkeypatch, min_compressed_bytes):
    monkeypatch.setattr(array_store, "MIN_COMPRESSED_BUNDLE_BYTES", min_compressed_bytes)
    rng = np.random.default_rng(0)
    arrays = {
        "regular": np.arange(300_001),
        "random": rng.integers(0, 256, 1 << 20, np.uint8),
        "table": rng.random((3, 100_000), np.float32).T,
        "tiny": np.array([True]),
        "empty": np.zeros((0, 4), np.float16),
    }
    loaded = array_store.load_bundle(project.database, array_store.save_bundle(project.database, arrays))
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
    [(stored_bytes,)] = project.database.fetch_rows("SELECT sum(length(npy)) FROM arrays WHERE name = 'regular'")
    assert (stored_bytes < arrays["regular"].nbytes / 2) == (not min_compressed_bytes)


def test_long_texts_are_read_in_batches_in_requested_order(project, monkeypatch):
    monkeypatch.setattr(record_store, "MAX_READ_BATCH_BYTES", 1000)
    add_documents(project, *(make_record(str(index), text="word " * 100 * index) for index in range(6)))
    stored_records = project.snapshot.records.read_records(project.snapshot.documents.values[::-1])
    assert [stored.document.id for stored in stored_records] == list("543210")


def test_close_deletes_only_embeddings_of_removed_documents(trained_project, monkeypatch):
    encoded = []

    def encode(text):
        encoded.append(text)
        return np.array([len(text) % 7, text.count("a"), 1], np.float16) / 8

    for module in (embedder, learning):
        monkeypatch.setattr(module, "find_model", lambda directory: None)
    monkeypatch.setattr(
        embedder, "load_encoder", lambda _: SimpleNamespace(model_digest="", dimensions=3, encode=encode)
    )
    learning.update_settings(trained_project, replace(trained_project.settings, meaning=True))
    learning.refresh(trained_project)
    [(stored_count,)] = trained_project.database.fetch_rows("SELECT count(*) FROM meanings")
    filing.remove_documents(trained_project, get_keys(trained_project, "oil-0", "new-oil-0"))
    trained_project.close()
    encoded.clear()
    with Project(trained_project.path) as reopened:
        assert reopened.database.fetch_rows("SELECT count(*) FROM meanings") == [(stored_count - 2,)]
        learning.refresh(reopened)
    assert encoded == []


@posix_only
def test_file_moved_while_open_contains_last_action(trained_project, tmp_path):
    filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))
    moved = trained_project.path.rename(tmp_path / "moved.pressmark")
    trained_project.close()
    with Project(moved) as reopened:
        assert list_ids(reopened, list="later") == ["new-oil-0"]


def test_concurrent_actions_are_all_committed(trained_project):
    document_keys = browsing.listed(trained_project, browsing.View()).tolist()
    with ThreadPoolExecutor(4) as executor:
        futures = [executor.submit(learning.refresh, trained_project, retrain=True)]
        futures += [
            executor.submit(add_documents, trained_project, make_record(f"extra-{n}", title, labels=["oil"]))
            for n, title in enumerate(["Barrels", "Pipelines", "Refineries", "Tankers", "Wells"])
        ]
        futures += [executor.submit(filing.file_documents, trained_project, [key], "ship") for key in document_keys]
    assert [future.exception() for future in futures] == [None] * len(futures)
    assert [browsing.get_category_counts(trained_project, name)[0] for name in ("ship", "oil")] == [
        len(document_keys),
        30,
    ]
    before = capture_state(trained_project)
    trained_project.database.close()
    with Project(trained_project.path) as reopened:
        assert capture_state(reopened) == before
