import threading
import time
import zipfile
from pathlib import Path

import pytest
from PySide6.QtGui import QDesktopServices
from tests.support.scan_files import make_fake_scan
from tests.support.window_driver import SHIFT_MODIFIER

from pressmark.project import Project, scanning
from pressmark.readers.scans import ocr
from pressmark_app.gui.dialogs.description import DescriptionDialog


@pytest.fixture
def add_scans(project_driver, write_file, fake_ocr):
    """A function that drops a scan of three pages on the window, without waiting."""
    return lambda: project_driver.drop_payload(project_driver.window, [write_file("a.tif", make_fake_scan(200, 3))])


def select_last_document(driver):
    driver.wait_until_idle()
    driver.open_list("all")
    driver.table.go_to_row(len(driver.listed_keys) - 1)
    driver.wait_until_idle()


@pytest.fixture
def opened_paths(monkeypatch):
    paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: paths.append(Path(url.toLocalFile())) or True)
    monkeypatch.setattr("pressmark_app.gui.controllers.document_actions.sys.platform", "linux")
    return paths


def test_ocr_runs_while_the_user_works_and_can_be_cancelled_and_resumed(project_driver, add_scans, monkeypatch):
    driver, started, released, recognize_text = project_driver, threading.Event(), threading.Event(), ocr.recognize_text

    def recognize_slowly(page, progress):
        started.set()
        assert released.wait(60)
        return recognize_text(page, progress)

    monkeypatch.setattr(ocr, "recognize_text", recognize_slowly)
    add_scans()
    driver.wait_until(lambda: started.is_set() and "3 pages left" in driver.window.status_bar.stage_label.text())
    driver.press_keys("L")
    listed_keys = driver.listed_keys
    driver.click(driver.window.status_bar.cancel_button)
    released.set()
    driver.wait_until_idle()
    assert (scanning.count_pending_pages(driver.project), driver.list_counts["later"]) == (2, 1)
    driver.window.action_registry.read_scans.trigger()
    driver.wait_until_idle()
    assert (scanning.count_pending_pages(driver.project), driver.listed_keys) == (0, listed_keys)
    driver.press_keys("Ctrl+Z")
    assert driver.list_counts["later"] == 0


def test_closing_the_project_during_ocr_keeps_the_pages_read(project_driver, add_scans, fake_ocr, monkeypatch):
    recognize_text, path, is_blocked = ocr.recognize_text, project_driver.project.path, threading.Event()

    def block_after_first_page(page, progress):
        while fake_ocr:
            is_blocked.set()
            progress.report(0)
            time.sleep(0.01)
        return recognize_text(page, progress)

    monkeypatch.setattr(ocr, "recognize_text", block_after_first_page)
    add_scans()
    project_driver.wait_until(is_blocked.is_set)
    assert project_driver.window.close()
    with Project(path) as project:
        assert scanning.count_pending_pages(project) == 2


def test_the_preview_turns_pages_and_explains_a_missing_file(project_driver, add_scans, tmp_path):
    add_scans()
    select_last_document(project_driver)
    preview = project_driver.project_view.inspector_pane.page_preview
    project_driver.click(preview.next_button)
    project_driver.wait_until_idle()
    assert preview.page_label.text() == "Page 2 of 3"
    assert preview.canvas.image.pixelColor(5, 5).getRgb() == (200, 1, 0, 255)
    project_driver.click(preview.canvas)
    enlarged = project_driver.wait_for_dialog().findChild(type(preview))
    project_driver.wait_until(lambda: enlarged.page_label.text() == "Page 2 of 3")
    assert enlarged.canvas.height() > 2 * preview.canvas.height()
    enlarged.window().reject()
    (tmp_path / "a.tif").unlink()
    project_driver.click(preview.next_button)
    project_driver.wait_until_idle()
    assert "moved or deleted" in preview.canvas.message
    project_driver.table.go_to_row(0)
    assert not preview.isVisible()


def test_thumbnails_share_the_selection_and_the_keys(project_driver, add_scans, tmp_path):
    driver, grid = project_driver, project_driver.project_view.document_pane.thumbnail_grid
    add_scans()
    select_last_document(driver)
    driver.press_keys("Ctrl+3")
    driver.wait_until(lambda: grid.cache.get_thumbnail(str(tmp_path / "a.tif")))
    driver.press_keys("Home", "Right")
    assert (grid.hasFocus(), driver.table.get_selected_rows().tolist()) == (True, [1])
    driver.click(grid.viewport(), grid.visualRect(grid.model().index(5, 1)).center(), SHIFT_MODIFIER)
    assert driver.table.get_selected_rows().tolist() == [1, 2, 3, 4, 5]
    driver.press_keys("X")
    assert [driver.get_labels(row) for row in range(1, 6)] == [set()] * 5
    driver.press_keys("Ctrl+3")
    assert driver.table.isVisible() and driver.table.hasFocus() and not grid.isVisible()


def test_the_title_and_note_are_edited_as_plain_text(project_driver):
    project_driver.press_keys("E")
    dialog = project_driver.wait_for_dialog(DescriptionDialog)
    dialog.note_edit.setPlainText("<b>Torn</b>")
    project_driver.submit_text("A better title")
    project_driver.wait_until_idle()
    text = project_driver.project_view.inspector_pane.preview.toPlainText()
    assert text.startswith("A better title") and text.count("<b>Torn</b>") == 1
    assert project_driver.table.document_model.get_row(0).title == "A better title"


def test_a_record_opens_its_file_and_its_directory(project_driver, opened_paths):
    for key in ("O", "Shift+O"):
        project_driver.press_keys(key)
        project_driver.wait_until_idle()
    source = Path(project_driver.get_row(0).source)
    assert opened_paths == [source, source.parent]


def test_an_archive_member_opens_as_a_copy(project_driver, opened_paths, tmp_path):
    with zipfile.ZipFile(tmp_path / "box.zip", "w") as archive:
        archive.writestr("letters/first.txt", "Dear Sir")
    project_driver.drop_payload(project_driver.window, [tmp_path / "box.zip"])
    select_last_document(project_driver)
    project_driver.press_keys("O")
    project_driver.wait_until_idle()
    assert [(path.name, path.read_text()) for path in opened_paths] == [("first.txt", "Dear Sir")]


def test_a_program_is_not_opened(project_driver, opened_paths, write_file, wait_for_message_box):
    project_driver.drop_payload(project_driver.window, [write_file("notes.bat", "Some notes on the pier")])
    select_last_document(project_driver)
    project_driver.press_keys("O")
    assert "as a program" in wait_for_message_box().text()
    assert opened_paths == []
