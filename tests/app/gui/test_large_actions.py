"""In a large project, actions run in the background and must give the same results as synchronous ones."""

import threading
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from pressmark.errors import PressmarkError
from pressmark.project import Project, browsing, editing, filing
from pressmark_app.gui.session import project_session


@pytest.fixture
def large_driver(project_driver, monkeypatch):
    monkeypatch.setattr(project_session, "MAX_SYNCHRONOUS_PROJECT_SIZE", 0)
    monkeypatch.setattr(project_session, "MAX_SYNCHRONOUS_DOCUMENTS", 1)
    return project_driver


@pytest.fixture
def unblock_action(large_driver, monkeypatch):
    """Blocks the "Later" action until the yielded function is called."""
    released, later = threading.Event(), filing.defer_review
    monkeypatch.setattr(filing, "defer_review", lambda *args: released.wait(60) and later(*args))
    yield released.set
    released.set()


def test_actions_are_queued_behind_a_slow_action(large_driver, unblock_action):
    large_driver.press_keys("A")
    large_driver.select_rows(1, 3)
    large_driver.press_keys("L", "Ctrl+Z")
    large_driver.select_rows(5)
    large_driver.press_keys("X")
    assert (large_driver.list_counts["later"], large_driver.project.undo_name) == (0, "Accept")
    assert large_driver.project_view.cursor().shape() == Qt.CursorShape.BusyCursor
    unblock_action()
    large_driver.wait_until_idle()
    assert [large_driver.get_row(row).review_status.name for row in (0, 1, 3, 5)] == [
        "DONE",
        "OPEN",
        "OPEN",
        "NO_CATEGORY",
    ]
    assert large_driver.project_view.cursor().shape() == Qt.CursorShape.ArrowCursor


def test_a_selection_made_during_an_action_is_preserved(large_driver, unblock_action):
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L")
    large_driver.select_rows(6)
    unblock_action()
    large_driver.wait_until_idle()
    assert (large_driver.list_counts["later"], large_driver.table.get_selected_rows().tolist()) == (2, [6])


def test_closing_the_window_completes_queued_actions(large_driver, unblock_action, project_file):
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L")
    large_driver.select_rows(2, 4)
    large_driver.press_keys("L")
    threading.Timer(0.1, unblock_action).start()
    large_driver.window.close()
    with Project(project_file) as project:
        assert browsing.get_list_counts(project)["later"] == 5


def test_a_category_is_created_and_deleted_and_a_duplicate_is_rejected(large_driver):
    large_driver.press_keys("F")
    large_driver.submit_text("Zithers")
    large_driver.wait_until_idle()
    assert large_driver.get_labels(0) == {"Zithers"}
    large_driver.press_keys("Ctrl+Shift+N")
    large_driver.submit_text("zithers")
    box = large_driver.wait_for_dialog(QMessageBox)
    assert "already a category" in box.text()
    box.close()
    large_driver.open_category("Zithers")
    large_driver.window.action_registry.delete_category.trigger()
    large_driver.click_button(large_driver.wait_for_dialog(QMessageBox), "Delete")
    large_driver.wait_until_idle()
    assert (
        "Zithers" not in large_driver.project.taxonomy
        and large_driver.project_view.document_pane.title_label.text() == "All documents"
    )


def get_review_statuses(driver, count):
    return [driver.get_row(row).review_status.name for row in range(count)]


def test_buffered_keys_apply_to_consecutive_documents(large_driver, unblock_action):
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L")
    threading.Timer(0.1, unblock_action).start()
    large_driver.press_keys("X", "N", "D")
    large_driver.wait_until_idle()
    assert get_review_statuses(large_driver, 6) == ["DEFERRED", "DEFERRED", "NO_CATEGORY", "OPEN", "DONE", "OPEN"]


def test_a_key_directly_after_undo_applies_to_the_restored_document(large_driver, monkeypatch):
    undo = Project.undo
    monkeypatch.setattr(Project, "undo", lambda project: time.sleep(0.1) or undo(project))
    large_driver.press_keys("D", "Ctrl+Z", "X")
    large_driver.wait_until_idle()
    assert get_review_statuses(large_driver, 2) == ["NO_CATEGORY", "OPEN"]


def test_undo_and_redo_are_queued_behind_a_pending_action(large_driver, unblock_action):
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Z")
    unblock_action()
    large_driver.wait_until_idle()
    assert (large_driver.list_counts["later"], large_driver.project.redo_name) == (0, "Later")
    assert large_driver.table.get_selected_rows().tolist() == [0, 1]
    assert not large_driver.window.action_registry.undo.isEnabled()


def test_a_queued_undo_preserves_a_later_selection(large_driver, unblock_action):
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L", "Ctrl+Z")
    large_driver.select_rows(6)
    unblock_action()
    large_driver.wait_until_idle()
    assert large_driver.table.get_selected_rows().tolist() == [6]


def test_undoing_a_removal_immediately_selects_the_restored_documents(large_driver):
    count = len(large_driver.listed_keys)
    large_driver.press_keys("Ctrl+A", "Delete")
    box = large_driver.wait_for_dialog(QMessageBox)
    next(button for button in box.buttons() if button.text() == "Remove").click()
    large_driver.window.action_registry.undo.trigger()
    for thread in [job.thread for job in large_driver.window.task_runner._tasks if job.thread]:
        thread.join()  # both tasks finish before the first result is delivered
    large_driver.wait_until_idle()
    assert len(large_driver.table.get_selected_keys()) == count


def test_a_bulk_action_shows_a_status_message(large_driver):
    count = len(large_driver.listed_keys)
    large_driver.press_keys("Ctrl+A", "L")
    large_driver.wait_until_idle()
    assert large_driver.status_message.startswith(f"Put {count} documents aside")


def test_closing_immediately_keeps_the_filing_under_a_new_category(large_driver, project_file, monkeypatch):
    add, document_key = editing.add_category, large_driver.listed_keys[0]
    monkeypatch.setattr(editing, "add_category", lambda *args: time.sleep(0.1) or add(*args))
    large_driver.press_keys("F")
    large_driver.submit_text("Zithers")
    large_driver.window.close()
    with Project(project_file) as project:
        assert [label.category.label for label in browsing.get_row(project, document_key).labels] == ["Zithers"]


@pytest.mark.parametrize("command", ["quit", "close_project"])
def test_closing_is_aborted_when_a_pending_action_fails(large_driver, monkeypatch, command):
    def fail_slowly(*_):
        time.sleep(0.1)
        raise PressmarkError("The disk is full.")

    monkeypatch.setattr(filing, "defer_review", fail_slowly)
    large_driver.select_rows(0, 1)
    large_driver.press_keys("L")
    getattr(large_driver.window.action_registry, command).trigger()
    assert large_driver.window.isVisible() and large_driver.project_view
    box = large_driver.wait_for_dialog(QMessageBox)
    assert "disk is full" in box.text()
    box.close()


def test_each_category_edit_shows_a_status_message(large_driver):
    commands = large_driver.window.action_registry
    for name in ("Lutes", "Zithers"):
        large_driver.press_keys("Ctrl+Shift+N")
        large_driver.submit_text(name)
        large_driver.wait_until_idle()
    for command, text, expected_message in (
        (commands.rename_category, "Harps", "Renamed “Zithers” to “Harps”."),
        (commands.never_suggest, "", "“Harps” will not be suggested."),
        (commands.merge_category, "Lutes", "Merged “Harps” into “Lutes”."),
    ):
        command.trigger()
        if text:
            large_driver.submit_text(text)
        large_driver.wait_until_idle()
        assert large_driver.status_message == expected_message
    commands.delete_category.trigger()
    large_driver.click_button(large_driver.wait_for_dialog(QMessageBox), "Delete")
    large_driver.wait_until_idle()
    assert large_driver.status_message == "Deleted “Lutes”."
