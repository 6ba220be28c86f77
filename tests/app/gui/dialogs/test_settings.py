from dataclasses import replace

import pytest
from PySide6.QtCore import QLocale, Qt
from tests.support.dialog_driver import click_button, replace_text, select_combo_item, select_tab, submit_file_dialog

from pressmark.errors import PressmarkError
from pressmark.project import learning
from pressmark.settings import OPTIONS, Choice, Settings
from pressmark_app.gui.dialogs.settings import SettingsDialog, embedding_group


@pytest.fixture
def open_settings_dialog(project, task_runner, parent_widget, open_dialog):
    return lambda: open_dialog(SettingsDialog(project, task_runner, parent_widget))


def test_every_option_has_an_editor(open_settings_dialog):
    dialog = open_settings_dialog()
    assert set(dialog.editors) == set(OPTIONS)
    assert all(dialog.tabs.isAncestorOf(editor) for editor in dialog.editors.values())


def test_changes_on_all_tabs_are_saved_as_one_undo_step(open_settings_dialog, project, wait_for_tasks):
    dialog = open_settings_dialog()
    select_combo_item(dialog.editors["language"], "fi")
    replace_text(dialog.editors["depth"], "2")
    click_button(dialog.choice_editors.rule_buttons["rcut"])
    replace_text(dialog.choice_editors.rank_count_box, "3")
    select_tab(dialog.tabs, "Methods")
    select_combo_item(dialog.choice_editors.method_box, "mudof2")
    for name, box in dialog.editors["components"].boxes.items():
        if name not in ("svm", "knn"):
            click_button(box)
    select_tab(dialog.tabs, "Text")
    click_button(dialog.editors["stop_words"])
    select_tab(dialog.tabs, "Advanced")
    replace_text(dialog.editors["wh_eta"], "0.0625")
    click_button(dialog.save_button)
    wait_for_tasks()
    assert project.settings == Settings("fi", depth=2, components=("svm", "knn"), stop_words=False, wh_eta=0.0625)
    assert project.choice == Choice("mudof2", "rcut:3")
    project.undo()
    assert (project.settings, project.choice) == (Settings(), Choice())


@pytest.mark.parametrize(
    "choice",
    [
        Choice("svm", "scut:0.375"),
        Choice("hand", "pcut", weights={"svm": 2.5, "knn": 1}),
        Choice("hand", "scut:global"),
        Choice(threshold="rcut:2", min_precision=0.975),
        Choice(threshold="scut:category", weights={"svm": 3}),
    ],
)
def test_saving_unchanged_settings_keeps_snapshot(open_settings_dialog, project, wait_for_tasks, choice):
    custom_settings = Settings(
        language="tlh", svm_c=0.001, max_words=5000, components=("svm", "terms"), title_weight=17
    )
    learning.update_settings(project, custom_settings, choice)
    previous_snapshot = project.snapshot
    click_button(open_settings_dialog().save_button)
    wait_for_tasks()
    assert project.snapshot is previous_snapshot


def test_changing_choice_does_not_make_model_stale(open_settings_dialog, project, wait_for_tasks):
    dialog = open_settings_dialog()
    click_button(dialog.choice_editors.rule_buttons["precision"])
    replace_text(dialog.choice_editors.precision_box, "90")
    select_tab(dialog.tabs, "Methods")
    assert not dialog.choice_editors.weight_group.isVisible()
    select_combo_item(dialog.choice_editors.method_box, "hand")
    assert dialog.choice_editors.weight_group.isVisible()
    replace_text(dialog.choice_editors.weight_boxes["svm"], "4")
    replace_text(dialog.choice_editors.weight_boxes["nb"], "0")
    click_button(dialog.save_button)
    wait_for_tasks()
    choice = project.choice
    assert (choice.min_precision, choice.weights["svm"], choice.weights["knn"]) == (0.9, 4, 1)
    assert not choice.weights.get("nb")
    assert learning.get_status(project) is learning.ModelStatus.CURRENT


@pytest.mark.parametrize("locale_name", ["en_GB", "de_DE"])
@pytest.mark.parametrize("text", ["2.5", "2,5"])
def test_point_and_comma_are_accepted_as_decimal_separator(
    open_settings_dialog, project, wait_for_tasks, locale_name, text
):
    dialog = open_settings_dialog()
    dialog.setLocale(QLocale(locale_name))
    replace_text(dialog.editors["svm_c"], text)
    click_button(dialog.save_button)
    wait_for_tasks()
    assert project.settings.svm_c == 2.5


def test_restored_defaults_apply_only_after_saving(open_settings_dialog, project, wait_for_tasks, qtbot):
    custom_settings = replace(Settings(), stemmer="none", knn_k=7, components=("svm",))
    learning.update_settings(project, custom_settings, Choice("lc1", "pcut"))
    dialog = open_settings_dialog()
    click_button(dialog.restore_button)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert project.settings == custom_settings
    dialog = open_settings_dialog()
    click_button(dialog.restore_button)
    click_button(dialog.save_button)
    wait_for_tasks()
    assert (project.settings, project.choice) == (Settings(), Choice())


def test_invalid_settings_show_error_and_keep_dialog_open(open_settings_dialog, project):
    dialog = open_settings_dialog()
    select_tab(dialog.tabs, "Methods")
    for box in dialog.editors["components"].boxes.values():
        click_button(box)
    click_button(dialog.save_button)
    assert dialog.error_label.text() == "Tick at least one component."
    click_button(dialog.restore_button)
    select_combo_item(dialog.choice_editors.method_box, "hand")
    for box in dialog.choice_editors.weight_boxes.values():
        replace_text(box, "0")
    click_button(dialog.save_button)
    assert "at least one above 0" in dialog.error_label.text()
    assert (dialog.outcomes, project.settings, project.choice) == ([], Settings(), Choice())


def test_browse_action_sets_embedding_model_directory(open_settings_dialog, tmp_path):
    dialog = open_settings_dialog()
    dialog.embedding_group.browse_action.trigger()
    submit_file_dialog(dialog, tmp_path)
    assert dialog.editors["meaning_model"].text() == str(tmp_path)


def test_embedding_model_is_downloaded_only_on_click(open_settings_dialog, wait_for_tasks, qtbot, monkeypatch):
    outcomes = [PressmarkError("No connection."), None]

    def raise_model_missing(directory=""):
        raise PressmarkError("The model is not here yet.")

    def fake_download(progress):
        if outcome := outcomes.pop(0):
            raise outcome

    monkeypatch.setattr(embedding_group, "find_model", raise_model_missing)
    monkeypatch.setattr(learning, "find_model", raise_model_missing)
    monkeypatch.setattr(embedding_group, "download_model", fake_download)
    dialog = open_settings_dialog()
    dialog.editors["meaning"].setChecked(True)
    qtbot.mouseClick(dialog.save_button, Qt.MouseButton.LeftButton)
    wait_for_tasks()
    assert (dialog.error_label.text(), len(outcomes)) == ("The model is not here yet.", 2)
    dialog.editors["meaning"].setChecked(False)
    for expected in ("No connection.", "is on this computer"):
        qtbot.mouseClick(dialog.embedding_group.download_button, Qt.MouseButton.LeftButton)
        wait_for_tasks()
        assert expected in dialog.embedding_group.status_label.text()
    assert not dialog.embedding_group.download_button.isEnabled()
    assert dialog.editors["meaning"].isChecked() and not dialog.error_label.text()
