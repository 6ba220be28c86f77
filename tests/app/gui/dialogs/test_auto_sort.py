import pytest
from PySide6.QtCore import Qt
from tests.support.dialog_driver import click_button, get_visible_text, replace_text

from pressmark.project import automatic, browsing, filing, learning
from pressmark_app.gui.dialogs.auto_sort import AutoSortDialog


@pytest.fixture
def open_auto_sort(project, task_runner, parent_widget, open_dialog):
    return lambda: open_dialog(AutoSortDialog(project, task_runner, parent_widget))


@pytest.fixture
def start_check(open_auto_sort, wait_for_tasks, qtbot):
    def start_at(precision):
        dialog = open_auto_sort()
        replace_text(dialog.precision_box, precision)
        wait_for_tasks()
        click_button(dialog.primary_button)
        wait_for_tasks()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        return dialog

    return start_at


def answer_all(qtbot, dialog, key):
    for _ in range(automatic.MAX_QUESTION_COUNT):
        qtbot.keyClick(dialog, key)
    assert not dialog.spot_check.question


def test_forecast_follows_the_precision(open_auto_sort, project, wait_for_tasks, qtbot):
    dialog = open_auto_sort()
    qtbot.keyClick(dialog.slider, Qt.Key.Key_PageDown)
    assert not dialog.primary_button.isEnabled()  # until the count is that of the new precision
    wait_for_tasks()
    assert dialog.precision_box.value() == 85
    assert f"about {automatic.preview_sorting(project, 0.85).document_count} of" in dialog.forecast_label.text()


def test_filed_count_matches_the_result_page(start_check, project, wait_for_tasks, qtbot):
    dialog = start_check("80")
    assert not dialog.primary_button.isEnabled()
    assert dialog.spot_check.question.document.title in get_visible_text(dialog)
    answer_all(qtbot, dialog, Qt.Key.Key_Y)
    assert "interval" in dialog.details_label.text()
    previewed_count = int(dialog.result_label.text().split()[0])
    click_button(dialog.primary_button)
    wait_for_tasks()
    assert browsing.get_list_counts(project)["automatic"] == previewed_count > 0
    assert dialog.outcomes == ["accepted"]


def test_wrong_suggestions_file_nothing_and_stay_rejected(start_check, project, qtbot):
    dialog = start_check("90")
    question = dialog.spot_check.question
    answer_all(qtbot, dialog, Qt.Key.Key_N)
    assert dialog.result_label.text() == "Nothing can be filed at 90%"
    assert not dialog.primary_button.isEnabled()
    assert browsing.get_row(project, question.document_key).rejected == (question.category,)


def test_backspace_asks_the_last_question_again(start_check, project, qtbot):
    dialog = start_check("90")
    question = dialog.spot_check.question
    qtbot.keyClick(dialog, Qt.Key.Key_Y)
    assert dialog.question_page.count_label.text().startswith("Question 2 ")
    qtbot.keyClick(dialog, Qt.Key.Key_Backspace)
    assert dialog.spot_check.question == question
    assert browsing.get_row(project, question.document_key).labels == ()


def test_empty_review_queue_disables_sorting(open_auto_sort, project):
    filing.defer_review(project, browsing.listed(project, browsing.View("review")))
    dialog = open_auto_sort()
    assert dialog.forecast_label.text().startswith("No document is waiting")
    assert not dialog.primary_button.isEnabled()


def test_stale_model_is_retrained_so_undone_labels_are_not_reassigned(start_check, project, wait_for_tasks, qtbot):
    document_keys = browsing.listed(project, browsing.View("review"))[:3]
    wrong_category_id = browsing.resolve_category_name(project, "Sport")
    filing.file_documents(project, document_keys, wrong_category_id)
    learning.refresh(project)
    project.undo()
    dialog = start_check("80")
    answer_all(qtbot, dialog, Qt.Key.Key_Y)
    previewed_count = int(dialog.result_label.text().split()[0])
    click_button(dialog.primary_button)
    wait_for_tasks()
    assert browsing.get_list_counts(project)["automatic"] == previewed_count
    assert wrong_category_id not in {
        label.category.id for document_key in document_keys for label in browsing.get_row(project, document_key).labels
    }
