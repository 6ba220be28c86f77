import threading
import time

import pytest
from PySide6.QtWidgets import QDialog, QMessageBox

from pressmark.errors import PressmarkError
from pressmark.project import Project, browsing, importing, learning
from pressmark_resources import SAMPLE_DOCUMENTS


def run_until_cancelled(progress):
    while True:
        progress.report(0.5, "Working")
        time.sleep(0.005)


@pytest.fixture
def block_function(monkeypatch):
    """A function of (module, name) that patches `module.name` to block until it is cancelled."""

    def patch_function(module, name):
        def blocking_stub(*args, **_):
            run_until_cancelled(
                next(argument for argument in args if hasattr(argument, "report") and callable(argument.report))
            )

        monkeypatch.setattr(module, name, blocking_stub)

    return patch_function


def test_a_task_runs_on_a_worker_and_delivers_on_the_main_thread(task_runner, wait_for_tasks):
    threads = []
    task_runner.start_task(
        lambda _: threading.current_thread(), lambda worker: threads.extend([worker, threading.current_thread()])
    )
    wait_for_tasks()
    assert threads[0] is not threads[1] is threading.main_thread()


def test_only_the_latest_task_with_a_key_runs_and_delivers(task_runner, wait_for_tasks):
    executed, delivered = [], []
    task_runner.start_task(run_until_cancelled, delivered.append, key="k")
    for index in range(3):
        task_runner.start_task(lambda _, index=index: executed.append(index) or index, delivered.append, key="k")
    wait_for_tasks()
    assert executed == delivered == [2]


def test_closing_a_dialog_cancels_its_task(task_runner, wait_for_tasks):
    dialog, delivered = QDialog(), []
    task_runner.start_task(run_until_cancelled, owner=dialog, on_finished=lambda: delivered.append(1))
    dialog.reject()
    wait_for_tasks()
    assert not delivered


def test_pressmark_error_shows_plain_text_and_other_errors_propagate(project_driver, wait_for_message_box, qtbot):
    def raise_pressmark_error(_):
        raise PressmarkError("<b>No</b>")

    project_driver.window.task_runner.start_task(raise_pressmark_error)
    assert (wait_for_message_box().text(), wait_for_message_box().textFormat().name) == ("<b>No</b>", "PlainText")
    with qtbot.captureExceptions() as caught:
        project_driver.window.task_runner.start_task(lambda _: 1 / 0)
        project_driver.wait_until_idle()
    assert [error_type for error_type, *_ in caught] == [ZeroDivisionError]


def test_training_shows_its_progress_and_once_cancelled_does_not_start_again(project_driver, block_function):
    block_function(learning, "refresh")
    status = project_driver.window.status_bar
    project_driver.press_keys("A")
    project_driver.window.action_registry.auto_train.trigger()
    project_driver.wait_until(lambda: "Working" in status.stage_label.text())
    assert status.progress_bar.value() == status.progress_bar.maximum() / 2
    project_driver.press_keys("A")
    assert project_driver.list_counts["review"] == 49
    project_driver.click(status.cancel_button)
    project_driver.wait_until_idle()
    assert not status.cancel_button.isVisible() and "Press Train" in status.model_status_label.text()


def test_train_learns_the_corrections(project_driver):
    project_driver.press_keys("A", "Ctrl+T")
    project_driver.wait_until_idle()
    assert project_driver.project.snapshot.active_model.summary.example_count == 154


def test_closing_during_training_asks_nothing_and_loses_nothing(project_driver, block_function, project_file):
    block_function(learning, "refresh")
    project_driver.press_keys("A", "Ctrl+T", "A")
    assert project_driver.window.close() and not project_driver.window.task_runner.is_busy
    with Project(project_file) as project:
        assert browsing.get_list_counts(project)["review"] == 49


@pytest.mark.parametrize("action", ["import", "save_backup", "save_as"])
def test_closing_during_a_foreground_task_asks_for_confirmation(
    project_driver, block_function, project_file, tmp_path, action
):
    project_driver.press_keys("A")
    if action == "import":
        block_function(importing, "apply_import")
        project_driver.drop_payload(project_driver.window, [SAMPLE_DOCUMENTS])
    else:
        block_function(Project, "save_copy")
        getattr(project_driver.window.action_registry, action).trigger()
        project_driver.select_path(tmp_path / "copy")
    project_driver.wait_until(lambda: "Working" in project_driver.window.status_bar.stage_label.text())
    assert not project_driver.window.close()
    project_driver.click_button(project_driver.wait_for_dialog(QMessageBox), "Stop it")
    project_driver.wait_until(lambda: not project_driver.window.isVisible())
    with Project(project_file) as project:
        assert browsing.get_list_counts(project)["review"] == 50


def test_closing_while_a_project_opens_releases_its_lock(driver, project_file):
    driver.window.open_project(project_file)
    assert driver.window.close()
    with Project(project_file) as project:
        assert browsing.get_list_counts(project)["all"] == 204
