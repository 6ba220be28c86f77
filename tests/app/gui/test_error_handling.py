"""The window reports file system and network failures, and loses no data."""

import os
import shutil
import sqlite3
import sys
import threading
from contextlib import closing

import pytest
from PySide6.QtWidgets import QMessageBox
from tests.support.dialog_driver import get_visible_text

from pressmark.errors import PressmarkError
from pressmark.project import Project, browsing, learning
from pressmark_app.gui.dialogs.settings import embedding_group


def count_unreviewed(path):
    with Project(path) as project:
        return browsing.get_list_counts(project)["review"]


def dismiss_message_box(driver):
    box = driver.wait_for_dialog(QMessageBox)
    text = box.text()
    box.close()
    return text


def test_a_full_disk_is_reported_and_later_writes_succeed(project_driver, tmp_path, project_file):
    (letter := tmp_path / "letter.txt").write_text(" ".join(f"word{index}" for index in range(200_000)))
    project_driver.press_keys("A")
    project_driver.project.database.fetch_rows("PRAGMA max_page_count = 1")
    project_driver.drop_payload(project_driver.window, [letter])
    assert "disk is full" in dismiss_message_box(project_driver)
    project_driver.project.database.fetch_rows("PRAGMA max_page_count = 1000000")
    project_driver.wait_until_idle()
    project_driver.press_keys("A")
    project_driver.window.close()
    assert count_unreviewed(project_file) == 49


def test_a_read_only_project_shows_a_banner_and_offers_a_copy(driver, project_file, tmp_path, monkeypatch):
    before = project_file.read_bytes()
    with monkeypatch.context() as patch:  # file permissions do not apply to root
        patch.setattr(os, "access", lambda path, mode: False)
        driver.window.open_project(project_file)
        driver.wait_until_idle()
    driver.press_keys("A")
    assert (
        "read-only" in get_visible_text(driver.project_view.document_pane.banner) and driver.list_counts["review"] == 51
    )
    driver.click_button(driver.project_view.document_pane.banner, "Save as…")
    driver.select_path(tmp_path / "copy")
    driver.wait_until_idle()
    driver.press_keys("A")
    assert driver.list_counts["review"] == 50 and project_file.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_save_as_recovers_a_project_whose_directory_was_deleted(driver, project_file, tmp_path):
    (removable_directory := tmp_path / "stick").mkdir()
    driver.window.open_project(shutil.copyfile(project_file, removable_directory / project_file.name))
    driver.wait_until_idle()
    driver.press_keys("A")
    driver.wait_until_idle()
    shutil.rmtree(removable_directory)
    driver.press_keys("A")
    assert "moved or deleted" in dismiss_message_box(driver)
    driver.window.action_registry.save_as.trigger()
    driver.select_path(tmp_path / "rescued")
    driver.wait_until_idle()
    driver.window.close()
    assert count_unreviewed(tmp_path / "rescued.pressmark") == 50


def test_a_locked_project_opens_only_after_it_is_released(driver, project_file):
    with Project(project_file):
        driver.window.open_project(project_file)
        assert "another window" in dismiss_message_box(driver) and not driver.project_view
    driver.window.open_project(project_file)
    driver.wait_until_idle()
    assert driver.list_counts["review"] == 51


def test_edits_made_during_training_are_preserved(project_driver, monkeypatch):
    training_finished, edits_finished, train = threading.Event(), threading.Event(), learning._train_and_score

    def train_slowly(*args):
        trained = train(*args)
        training_finished.set()
        edits_finished.wait(30)
        return trained

    monkeypatch.setattr(learning, "_train_and_score", train_slowly)
    project_driver.press_keys("Ctrl+T")
    project_driver.wait_until(training_finished.is_set)
    document_key = project_driver.listed_keys[0]
    project_driver.press_keys("F")
    project_driver.submit_text("Sport")
    project_driver.open_category("Sport")
    project_driver.tree.setFocus()
    project_driver.press_keys("F2")
    project_driver.submit_text("Games")
    edits_finished.set()
    project_driver.wait_until_idle()
    assert [label.category.label for label in browsing.get_row(project_driver.project, document_key).labels] == [
        "Games"
    ]
    assert "Press Train" in project_driver.window.status_bar.model_status_label.text()


def test_a_corrupt_model_is_retrained_automatically(driver, project_file):
    with closing(sqlite3.connect(project_file)) as connection, connection:
        connection.execute("UPDATE arrays SET npy = zeroblob(200) WHERE name = 'outline'")
    driver.window.open_project(project_file)
    driver.wait_until_idle()
    driver.wait_until(lambda: learning.get_status(driver.project) is learning.ModelStatus.CURRENT)
    assert driver.project.snapshot.active_model.try_load()


def test_a_blocked_download_does_not_prevent_closing(project_driver, project_file, monkeypatch):
    started, released, finished = threading.Event(), threading.Event(), threading.Event()

    def raise_model_missing():
        raise PressmarkError("The model is not here yet.")

    def block_download(progress):
        started.set()
        released.wait(20)
        finished.set()

    monkeypatch.setattr(embedding_group, "find_model", raise_model_missing)
    monkeypatch.setattr(embedding_group, "download_model", block_download)
    project_driver.press_keys("A")
    project_driver.window.action_registry.edit_settings.trigger()
    project_driver.wait_for_dialog().embedding_group.download_button.click()
    project_driver.wait_until(started.is_set)
    project_driver.window.close()
    assert not finished.is_set() and not project_driver.window.task_runner.is_busy
    assert count_unreviewed(project_file) == 50
    released.set()
