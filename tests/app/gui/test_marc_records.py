"""Tests of the Record tab and of the MARC formats in the export dialog."""

import numpy as np
import pytest
from PySide6.QtWidgets import QWidget
from tests.support.dialog_driver import click_button, select_combo_item, submit_file_dialog
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import get_keys

from pressmark.project import Project, filing, importing
from pressmark_app.gui.dialogs.export import ExportDialog


@pytest.fixture
def project_file(tmp_path):
    records = make_book(0, "500 __$a<b>Note</b>", "650 _0$aDogs."), make_book(1, "651 _0$aPeru.")
    (tmp_path / "note.txt").write_text("A plain text about cats.")
    with Project.create(tmp_path / "catalogue.pressmark") as project:
        importing.import_paths(project, [write_records(tmp_path / "source.mrc", *records), tmp_path / "note.txt"])
        filing.move_documents(project, get_keys(project, "b0"), "Peru")
    return project.path


def test_dialog_previews_and_writes_marc(qtbot, project, task_runner, wait_for_tasks, wait_for_message_box, tmp_path):
    parent, no_keys = QWidget(), np.zeros(0, int)
    qtbot.addWidget(parent)
    dialog = ExportDialog(project, task_runner, no_keys, no_keys, parent)
    dialog.open()
    select_combo_item(dialog.options_form.format_box, "marc")
    wait_for_tasks()
    text = dialog.records_preview.record_view.toPlainText()
    assert "<b>Note</b>\n- 650 _0 $a Dogs.\n+ 651 _0 $a Peru." in text
    assert "Not a MARC 21 record" in text
    click_button(dialog.export_button)
    submit_file_dialog(dialog, tmp_path / "output")
    wait_for_tasks()
    assert read_records(tmp_path / "output.mrc")[0][-1] == "651 _0$aPeru."
    assert "note.txt" in wait_for_message_box().text()


def test_record_tab_follows_the_selection_and_the_labels(qtbot, project_driver, tmp_path):
    view = project_driver.window.project_view
    project, tabs = view.inspector_pane._session.project, view.inspector_pane.tabs
    record_key, file_key = get_keys(project, "b0", str(tmp_path / "note.txt"))
    view.document_pane.reveal_document(file_key)
    qtbot.waitUntil(tabs.tabBar().isHidden)
    view.document_pane.reveal_document(record_key)
    qtbot.waitUntil(lambda: not tabs.tabBar().isHidden())
    tabs.setCurrentWidget(tabs.record_view)
    qtbot.waitUntil(lambda: "+ 651 _0 $a Peru." in tabs.record_view.toPlainText())
    filing.file_documents(project, [record_key], "Dogs")
    qtbot.waitUntil(lambda: "  650 _0 $a Dogs." in tabs.record_view.toPlainText())


def test_dialog_writes_updated_copies(qtbot, project, task_runner, wait_for_tasks, wait_for_message_box, tmp_path):
    parent, no_keys = QWidget(), np.zeros(0, int)
    qtbot.addWidget(parent)
    (tmp_path / "mods.xml").write_text(
        "<mods><titleInfo><title>Lima</title></titleInfo><identifier>m</identifier></mods>"
    )
    importing.import_paths(project, [tmp_path / "mods.xml"])
    filing.move_documents(project, get_keys(project, "m"), "Peru")
    dialog = ExportDialog(project, task_runner, no_keys, no_keys, parent)
    dialog.open()
    select_combo_item(dialog.options_form.format_box, "records")
    wait_for_tasks()
    assert "+     <geographic>Peru</geographic>" in dialog.records_preview.record_view.toPlainText()
    click_button(dialog.export_button)
    submit_file_dialog(dialog, tmp_path)
    wait_for_tasks()
    assert "2 files written" in wait_for_message_box().text()
    assert "<geographic>Peru" in (tmp_path / "catalogue, sorted" / "mods.xml").read_text()
