from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tests.support.dialog_driver import get_column
from tests.support.window_driver import LEFT_BUTTON, NO_MODIFIER

from pressmark.documents import Origin
from pressmark.project import automatic, browsing, learning
from pressmark.project.types.statuses import ReviewStatus
from pressmark_app.gui.controllers import passed_over
from pressmark_app.gui.dialogs.auto_sort import AutoSortDialog
from pressmark_app.gui.dialogs.settings import SettingsDialog
from pressmark_app.gui.session import actions
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.views.inspector.document_preview import DocumentPreview
from pressmark_app.gui.views.inspector.explanation_tree import SchemeHeading
from pressmark_app.gui.views.inspector.suggestion_delegate import RowStatus


def get_assigned_labels(driver, row):
    return {suggestion.category.label for suggestion in driver.get_row(row).suggestions if suggestion.assigned}


def find_child(item, text):
    return next(item.child(row) for row in range(item.childCount()) if item.child(row).text(0) == text)


@pytest.mark.parametrize(
    ("key", "review", "takes_suggestion"),
    [
        ("A", ReviewStatus.DONE, True),
        ("Return", ReviewStatus.DONE, True),
        ("L", ReviewStatus.DEFERRED, False),
        ("X", ReviewStatus.NO_CATEGORY, False),
    ],
)
def test_a_review_key_advances_the_selection_and_keeps_the_row(project_driver, key, review, takes_suggestion):
    before, suggested = project_driver.listed_keys, get_assigned_labels(project_driver, 0)
    project_driver.select_rows(0)
    project_driver.press_keys(key)
    assert project_driver.get_row(0).review_status == review
    assert project_driver.get_labels(0) == (suggested if takes_suggestion else set())
    assert project_driver.listed_keys == before and project_driver.table.get_selected_keys().tolist() == [before[1]]
    project_driver.press_keys("F5")
    assert sorted(project_driver.listed_keys) == sorted(
        before[1:]
    ) and project_driver.table.get_selected_keys().tolist() == [before[1]]


def test_undo_returns_to_the_document_and_redo_decides_it_again(project_driver):
    project_driver.press_keys("A", "N", "N", "P")
    assert project_driver.table.get_selected_rows().tolist() == [2]
    project_driver.press_keys("Ctrl+Z")
    assert not project_driver.get_labels(0) and project_driver.table.get_selected_rows().tolist() == [0]
    project_driver.press_keys("Ctrl+Shift+Z")
    assert project_driver.get_labels(0)


def test_a_rejected_suggestion_keeps_its_row_and_can_be_restored(project_driver):
    suggested, first = get_assigned_labels(project_driver, 0), project_driver.explanation_tree.rows[0].category
    project_driver.press_keys("R")
    project_driver.wait_until_idle()
    assert {category.label for category in project_driver.get_row(0).rejected} == suggested
    assert (project_driver.explanation_tree.rows[0].category, project_driver.explanation_tree.rows[0].status) == (
        first,
        RowStatus.REJECTED,
    )
    project_driver.click_explanation_item(project_driver.explanation_tree.topLevelItem(0), "cross")
    assert first not in project_driver.get_row(0).rejected


def test_done_keeps_only_the_categories_checked_by_mouse_or_digit(project_driver):
    order = [suggestion_row.category.label for suggestion_row in project_driver.explanation_tree.rows]
    project_driver.click_explanation_item(project_driver.explanation_tree.topLevelItem(2), "box")
    project_driver.press_keys("2", "1", "1")
    assert [suggestion_row.category.label for suggestion_row in project_driver.explanation_tree.rows][:3] == order[:3]
    project_driver.press_keys("D")
    assert (
        project_driver.get_labels(0) == set(order[1:3]) and project_driver.get_row(0).review_status == ReviewStatus.DONE
    )


def test_type_ahead_finds_by_label_notation_and_synonym_for_a_selection(project_driver):
    with_synonym = project_driver.project.taxonomy[project_driver.get_category_id("Railways")]
    project_driver.select_rows(0, 2)
    for text in ("quarr", "2.2", with_synonym.synonyms[0]):
        project_driver.press_keys("F")
        project_driver.submit_text(text)
    assert [project_driver.get_labels(row) for row in range(4)] == [{"Quarrying", "Canals", "Railways"}] * 3 + [set()]
    project_driver.press_keys("U")
    project_driver.submit_text("canal")
    assert project_driver.get_labels(2) == {"Quarrying", "Railways"}
    project_driver.press_keys("M")
    project_driver.submit_text("<b>Bells</b> & co")
    assert project_driver.get_labels(1) == {"<b>Bells</b> & co"}


def test_bulk_accept_skips_fallback_suggestions(project_driver):
    project_driver.select_rows(8, 10)
    project_driver.press_keys("R")  # leaves only suggestions below the threshold
    fallback_rows = [row for row in range(51) if project_driver.get_row(row).has_fallback_suggestion]
    assert {8, 9, 10} <= set(fallback_rows)
    project_driver.press_keys("Ctrl+A")
    assert (
        f"leaves out {len(fallback_rows)} "
        in project_driver.project_view.inspector_pane.explanation_pane.note_label.text()
    )
    project_driver.press_keys("A")
    assert project_driver.status_message.startswith(
        f"Accepted {51 - len(fallback_rows)} documents. {len(fallback_rows)} stay in the review"
    )
    assert [row for row in range(51) if not project_driver.get_labels(row)] == fallback_rows
    assert not any(
        browsing.get_category_counts(project_driver.project, category.id)[1]
        for category in project_driver.project.taxonomy
    )
    project_driver.press_keys("A")
    assert (
        project_driver.list_counts["review"] == len(fallback_rows) and "one at a time" in project_driver.status_message
    )
    project_driver.select_rows(fallback_rows[0])
    project_driver.press_keys("A")
    assert project_driver.get_labels(fallback_rows[0])


def test_the_export_preview_follows_a_training_that_ends_while_it_is_open(project_driver):
    project_driver.press_keys("A", "Ctrl+E")
    project_driver.wait_until_idle()
    preview = project_driver.wait_for_dialog().preview
    project_driver.wait_for_dialog().options_form.label_kind_boxes["confirmed"].setChecked(False)
    project_driver.wait_for_dialog().options_form.label_kind_boxes["suggested"].setChecked(True)
    project_driver.wait_until_idle()
    before = get_column(preview.table, "probability")
    project_driver.window.action_registry.train.trigger()
    project_driver.wait_until_idle()
    assert get_column(preview.table, "probability") != before


def test_letters_typed_into_the_search_field_decide_nothing(project_driver):
    project_driver.press_keys("Ctrl+F", "A", "L", "D", "1")
    assert (
        project_driver.project_view.document_pane.search_field.text().lower() == "ald1"
        and project_driver.project.undo_name is None
    )


def test_automatic_retraining_preserves_rows_and_selection(project_driver):
    project_driver.select_rows(3)
    project_driver.press_keys("F")
    project_driver.submit_text("Sport")
    project_driver.select_rows(5, 7)
    visible_keys, selected = project_driver.listed_keys[:20], project_driver.table.get_selected_keys().tolist()
    assert learning.get_status(project_driver.project) is learning.ModelStatus.STALE
    project_driver.window.action_registry.auto_train.trigger()
    project_driver.wait_until_idle()
    assert learning.get_status(project_driver.project) is learning.ModelStatus.CURRENT
    assert (project_driver.listed_keys[:20], project_driver.table.get_selected_keys().tolist()) == (
        visible_keys,
        selected,
    )
    project_driver.press_keys("A")
    assert project_driver.project_view.training_controller.timer.isActive()


def test_a_component_highlights_its_words_and_a_neighbour_opens(project_driver):
    best, preview = project_driver.explanation_tree.topLevelItem(0), project_driver.project_view.inspector_pane.preview
    project_driver.click_explanation_item(best, "arrow")
    project_driver.click_explanation_item(svm := find_child(best, "SVM"), "arrow")
    words = {svm.child(row).text(0).strip("“”") for row in range(svm.childCount())}
    highlighted = {QTextCursor(selection.cursor).selectedText().lower() for selection in preview.extraSelections()}
    assert highlighted and highlighted <= words

    project_driver.click_explanation_item(neighbours := find_child(best, "Neighbours"), "arrow")
    similar = neighbours.child(neighbours.childCount() - 1)
    project_driver.explanation_tree.scrollToItem(similar)
    point, title = project_driver.explanation_tree.visualItemRect(similar).center(), similar.text(0)
    project_driver.click(project_driver.explanation_tree.viewport(), point)
    QTest.mouseDClick(project_driver.explanation_tree.viewport(), LEFT_BUTTON, NO_MODIFIER, point)
    dialog = project_driver.wait_for_dialog()
    assert dialog.findChild(DocumentPreview).toPlainText().startswith(title)
    project_driver.click_button(dialog, "Show in the list")
    assert browsing.get_row(project_driver.project, project_driver.table.get_selected_keys()[0]).title == title


def test_the_drop_down_switches_the_method_without_training(project_driver):
    box, model = (
        project_driver.project_view.inspector_pane.explanation_pane.method_box,
        project_driver.project.snapshot.active_model,
    )
    for _ in range(box.findData("svm")):
        QTest.keyClick(box, Qt.Key.Key_Down)
        project_driver.wait_until_idle()
    project_driver.wait_until_idle()
    assert project_driver.project.choice.method == "svm" and project_driver.project.snapshot.active_model is model
    assert [part.name for part in project_driver.explanation_tree.rows[0].explanation.parts] == ["svm"]
    project_driver.press_keys("Ctrl+Z")
    assert box.currentData() == project_driver.project.choice.method != "svm"


def test_automatic_labels_are_distinguished_and_can_be_undone(project_driver):
    project_driver.open_list("all")
    project_driver.select_rows(10)
    project_driver.press_keys("Ctrl+2", "Ctrl+Shift+T")
    dialog = project_driver.wait_for_dialog(AutoSortDialog)
    dialog.precision_box.setValue(70)
    project_driver.wait_until(dialog.primary_button.isEnabled)
    project_driver.wait_until_idle()
    project_driver.click(dialog.primary_button)
    project_driver.wait_until(lambda: dialog.spot_check)
    while dialog.spot_check.question:
        project_driver.click(dialog.question_page.yes_button)
    project_driver.click(dialog.primary_button)
    project_driver.wait_until_idle()
    assert (
        project_driver.project_view.document_pane.banner.isVisible()
        and project_driver.table.get_selected_rows().tolist() == [0]
    )
    project_driver.click_button(project_driver.project_view.document_pane.banner, "Show")
    assert not project_driver.table.isColumnHidden(COLUMNS.index("probability"))
    assert 0.5 <= project_driver.get_row(0).filing_probability <= project_driver.get_row(1).filing_probability
    assert len(project_driver.listed_keys) == project_driver.list_counts["automatic"] > 0
    assert {label.origin for label in project_driver.get_row(0).labels} == {Origin.ACCEPTED}
    assert project_driver.explanation_tree.rows[0].caption == "filed automatically"
    project_driver.press_keys("Ctrl+Z")
    assert project_driver.list_counts["automatic"] == 0


def test_moving_on_from_a_read_document_passes_it_over(project_driver, monkeypatch):
    def count_passed_over():
        return automatic.preview_sorting(project_driver.project, 0.8).passed_over_count

    monkeypatch.setattr(passed_over, "MIN_DWELL_MS", 10**6)
    project_driver.open_list("review")
    project_driver.select_rows(0)
    project_driver.press_keys("Down", "Down")
    assert count_passed_over() == 0
    project_driver.press_keys("N")
    assert count_passed_over() == 1
    monkeypatch.setattr(passed_over, "MIN_DWELL_MS", 0)
    project_driver.qtbot.wait(5)
    project_driver.press_keys("Down")
    assert (count_passed_over(), project_driver.project.undo_name) == (2, None)


def test_review_keys_are_disabled_on_the_quality_tab_and_settings_open(project_driver):
    project_driver.press_keys("Ctrl+2", "A")
    assert project_driver.project_view.quality_tab.isVisible() and project_driver.project.undo_name is None
    project_driver.project_view.quality_tab.category_activated.emit(project_driver.get_category_id("Canals"))
    assert project_driver.table.isVisible() and project_driver.project_view.document_pane.title_label.text() == "Canals"
    project_driver.press_keys("Ctrl+,")
    assert project_driver.wait_for_dialog(SettingsDialog)


def test_titles_are_copied(project_driver):
    project_driver.select_rows(0, 1)
    project_driver.press_keys("Ctrl+C")
    assert QApplication.clipboard().text().splitlines() == [
        project_driver.get_row(0).title,
        project_driver.get_row(1).title,
    ]


def test_documents_that_return_to_review_get_suggestions_without_delay(project_driver):
    project_driver.press_keys("A")
    project_driver.window.action_registry.auto_train.trigger()
    project_driver.wait_until_idle()
    project_driver.window.action_registry.undo.trigger()
    assert (
        not project_driver.get_row(0).suggestions
        and project_driver.project_view.training_controller.timer.interval() == 0
    )
    project_driver.wait_until_idle()
    assert project_driver.get_row(0).suggestions


def test_on_a_mac_the_key_labelled_delete_removes_documents_but_not_while_typing(monkeypatch, request):
    monkeypatch.setattr(actions, "sys", SimpleNamespace(platform="darwin"))
    driver = request.getfixturevalue("project_driver")
    before = driver.list_counts["all"]
    driver.press_keys("Ctrl+F")
    driver.type_text(driver.project_view.document_pane.search_field, "q")
    driver.press_keys("Backspace")
    assert driver.project_view.document_pane.search_field.text() == ""
    driver.select_rows(0)
    driver.press_keys("Backspace")
    driver.click_button(driver.wait_for_dialog(), "Remove")
    assert driver.list_counts["all"] == before - 1


def test_a_new_suggestion_is_listed_before_existing_rows(project_driver):
    shown = list(project_driver.explanation_tree.rows)
    new_category = next(
        item
        for item in project_driver.project.taxonomy
        if item not in [suggestion_row.category for suggestion_row in shown]
    )
    new_rows = [
        replace(shown[0], category=new_category),
        *(replace(item, status=RowStatus.BELOW_THRESHOLD) for item in shown),
    ]
    project_driver.explanation_tree.show_rows(
        new_rows, {project_driver.project.scheme_key: SchemeHeading("", "")}, is_same_selection=True
    )
    assert project_driver.explanation_tree.rows == new_rows


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_category_filed_by_typing_scrolls_into_view_with_its_notation(project_driver, is_listed):
    explanation_tree = project_driver.explanation_tree
    # the expanded evidence fills the pane
    project_driver.click_explanation_item(explanation_tree.topLevelItem(0), "arrow")
    shown = [suggestion_row.category for suggestion_row in explanation_tree.rows]
    target = (
        shown[-1]
        if is_listed
        else next(category for category in project_driver.project.taxonomy if category not in shown)
    )
    project_driver.press_keys("F")
    project_driver.submit_text(target.label)
    project_driver.wait_until_idle()
    item = explanation_tree.topLevelItem(
        [suggestion_row.category for suggestion_row in explanation_tree.rows].index(target)
    )
    assert item.text(0) == f"{target.notation}  {target.label}"
    assert explanation_tree.viewport().rect().contains(explanation_tree.visualItemRect(item).center())


def test_undo_hides_the_banner(project_driver):
    project_driver.press_keys("A")
    project_driver.project_view.document_pane.banner.show_message(
        "Sorted automatically and not yet checked: 1 document."
    )
    project_driver.press_keys("Ctrl+Z")
    assert not project_driver.project_view.document_pane.banner.isVisible()
