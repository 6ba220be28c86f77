import pytest
from PySide6.QtCore import Qt
from tests.support.dialog_driver import click_button, replace_text

from pressmark.project import editing
from pressmark_app.gui.dialogs.category import CategoryDialog


@pytest.fixture
def category_id(project):
    return editing.add_category(project, "Maps")


def test_all_fields_are_saved_as_one_undo_step(
    project, task_runner, wait_for_tasks, category_id, parent_widget, open_dialog, qtbot
):
    original = project.taxonomy[category_id]
    dialog = open_dialog(CategoryDialog(project, task_runner, category_id, parent_widget))
    qtbot.keyClicks(dialog.name_edit, "<b>Maps</b> & plans")
    replace_text(dialog.notation_edit, "004")
    for synonym in ("Charts", "", "Atlases"):
        qtbot.keyClicks(dialog.synonyms_edit, synonym)
        qtbot.keyClick(dialog.synonyms_edit, Qt.Key.Key_Return)
    qtbot.keyClicks(dialog.scope_note_edit, "Not globes.")
    click_button(dialog.never_suggest_box)
    qtbot.keyClick(dialog.notation_edit, Qt.Key.Key_Return)
    wait_for_tasks()
    saved = project.taxonomy[category_id]
    assert (saved.label, saved.notation, saved.synonyms) == ("<b>Maps</b> & plans", "004", ("Charts", "Atlases"))
    assert (saved.scope_note, saved.never_suggest) == ("Not globes.", True)
    project.undo()
    assert project.taxonomy[category_id] == original


@pytest.mark.parametrize(("name", "expected_message"), [(" ", "needs a name"), ("transport", "already a category")])
def test_invalid_name_shows_error_and_keeps_dialog_open(
    project, task_runner, wait_for_tasks, category_id, parent_widget, open_dialog, name, expected_message
):
    dialog = open_dialog(CategoryDialog(project, task_runner, category_id, parent_widget))
    replace_text(dialog.name_edit, name)
    click_button(dialog.save_button)
    wait_for_tasks()
    assert expected_message in dialog.error_label.text()
    assert (dialog.outcomes, project.taxonomy[category_id].label) == ([], "Maps")
