import json
import lzma
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from tests.support.project_helpers import add_documents, capture_state, get_keys, make_record

from pressmark import PressmarkError, Settings
from pressmark.project import Project, browsing, filing, learning
from pressmark.project.storage import migrations
from pressmark.project.storage.database import FORMAT_VERSION
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.training_hashes import hash_training_inputs
from pressmark.stored_keys import SETTINGS_FIELDS

FORMAT_1_CONTENT = lzma.decompress((Path(__file__).with_name("saved") / "format-1.xz").read_bytes())


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "library.pressmark").write_bytes(FORMAT_1_CONTENT)
    return path


def list_backups(path):
    return sorted(path.parent.glob("*.bak"))


def test_migration_saves_identical_backup_once(path):
    for _ in range(2):
        with Project(path) as project:
            assert project.database.fetch_rows("PRAGMA user_version") == [(FORMAT_VERSION,)]
    [backup_path] = list_backups(path)
    assert (backup_path.name, backup_path.read_bytes()) == ("library.pressmark.format-1.bak", FORMAT_1_CONTENT)


def test_migration_does_not_overwrite_different_backup(path):
    Path(f"{path}.format-1.bak").write_bytes(b"earlier")
    Project(path).close()
    assert {backup_path.read_bytes() for backup_path in list_backups(path)} == {b"earlier", FORMAT_1_CONTENT}


def test_failed_migration_leaves_file_unchanged(path, monkeypatch):
    def raise_error(_database):
        raise PressmarkError("the disk is full")

    monkeypatch.setitem(migrations._STEPS_BY_VERSION, 1, (*migrations._STEPS_BY_VERSION[1], raise_error))
    with pytest.raises(PressmarkError, match="disk is full"):
        Project(path)
    assert path.read_bytes() == FORMAT_1_CONTENT


def test_read_only_format_1_project_opens_with_current_model(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: False)
        reader = Project(path)
    with reader:
        assert reader.read_only and learning.get_status(reader) is learning.ModelStatus.CURRENT
        state = capture_state(reader)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], FORMAT_1_CONTENT)
    with Project(path) as project:
        assert capture_state(project) == state


def test_stale_format_1_model_stays_stale(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        [(encoded,)] = connection.execute("SELECT value FROM facts WHERE name = 'preferences'")
        preferences = json.loads(encoded)
        preferences["settings"]["svm_c"] = 2.0
        connection.execute("UPDATE facts SET value = ? WHERE name = 'preferences'", [json.dumps(preferences).encode()])
    with Project(path) as project:
        assert learning.get_status(project) is learning.ModelStatus.STALE


def test_unknown_field_of_format_1_document_becomes_body(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        [(content,)] = connection.execute("SELECT content FROM texts WHERE number = 1")
        connection.execute("UPDATE texts SET content = ? WHERE number = 1", [content.replace(b'"body"', b'"text"')])
    with Project(path) as project:
        assert browsing.read_document(project, 1).fields == json.loads(content)[0]["fields"]


def test_backup_is_deleted_only_when_one_of_its_documents_is_removed(path):
    with Project(path) as project:
        add_documents(project, make_record("later"))
        filing.remove_documents(project, get_keys(project, "later"))
        filing.remove_documents(project, get_keys(project, "oil-0"))
        project.save_copy(path.with_name("copy.pressmark"))
        project.undo()
    assert list_backups(path)
    with Project(path) as project:
        filing.remove_documents(project, get_keys(project, "oil-0"))
    assert not list_backups(path)


def test_fingerprint_depends_only_on_settings_that_differ_from_defaults(monkeypatch):
    def hash_settings(**values):
        return hash_training_inputs(as_ints([1]), as_ints([2]), Settings(**values))

    expected = hash_settings(title_weight=2.0)
    assert hash_settings(title_weight=2) == expected != hash_settings()
    monkeypatch.delitem(SETTINGS_FIELDS.keys_by_field, "gis_k")  # as in a release that lacks this setting
    assert hash_settings(title_weight=2.0) == expected
