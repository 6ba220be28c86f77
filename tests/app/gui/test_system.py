"""Start-up errors, the exception hook, desktop integration, persisted settings and accessibility."""

import configparser
import ctypes
import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QAbstractItemView, QApplication, QComboBox, QHeaderView, QLineEdit, QMenu, QTextEdit

from pressmark.errors import PressmarkError
from pressmark_app.gui.main_window.help_menu import GuideBrowser, get_guide_path
from pressmark_app.gui.main_window.window import MainWindow
from pressmark_app.gui.system import desktop_entry, display, exception_hook
from pressmark_app.gui.widgets import theme

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@linux_only
def test_a_missing_display_exits_with_a_message():
    environment = {name: value for name, value in os.environ.items() if not re.search("DISPLAY|QT_QPA", name)}
    result = subprocess.run([sys.executable, "-m", "pressmark_app"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1 and "no display" in result.stderr and "Traceback" not in result.stderr


@linux_only
def test_a_missing_system_library_is_named_with_the_packages(monkeypatch):
    def raise_missing_library(_):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file: No such file or directory")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(ctypes, "CDLL", raise_missing_library)
    with pytest.raises(PressmarkError, match=r"libxcb-cursor\.so\.0.*apt install.*libxcb-cursor0"):
        display.require_display()


def test_an_unexpected_error_is_logged_and_shown_once(project_driver, wait_for_message_box, monkeypatch, tmp_path):
    monkeypatch.setattr(exception_hook, "get_log_path", lambda: tmp_path / "logs" / "pressmark.log")
    for _ in range(2):
        with pytest.raises(KeyError) as caught:
            {}["missing"]
        exception_hook.report_exception(KeyError, caught.value, caught.tb)
    box = wait_for_message_box()
    assert "saved" in box.text() and str(exception_hook.get_log_path()) in box.text()
    assert exception_hook.get_log_path().read_text().count("KeyError: 'missing'") == 2
    box.close()
    assert not QApplication.activeModalWidget()


@pytest.mark.skipif(sys.platform == "win32", reason="a desktop file holds POSIX paths")
def test_the_desktop_file_starts_this_python_without_a_terminal(tmp_path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(desktop_entry.create_desktop_file(tmp_path / "applications", Path("/my books/100%/python")))
    entry = parser["Desktop Entry"]
    assert shlex.split(entry["Exec"])[0] == str(Path("/my books/100%%/python"))
    assert entry["Terminal"] == "false" and Path(entry["Icon"]).is_file()


def test_the_macos_bundle_has_its_script_and_icon(tmp_path):
    contents = desktop_entry.create_macos_bundle(tmp_path, Path("/my books/python")) / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    script = contents / "MacOS" / info["CFBundleExecutable"]
    assert os.access(script, os.X_OK) and shlex.quote(str(Path("/my books/python"))) in script.read_text()
    assert QImage(contents / "Resources" / info["CFBundleIconFile"]).width() == 256


def test_the_windows_shortcut_points_at_the_python_without_a_console(tmp_path, monkeypatch):
    captured_environment = {}
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda command, env, **_: captured_environment.update(env) or subprocess.CompletedProcess(command, 0),
    )
    desktop_entry.create_windows_shortcut(tmp_path, tmp_path / "python.exe", tmp_path)
    assert (
        Path(captured_environment["LINK_TARGET"]) == tmp_path / "pythonw.exe"
        and QImage(captured_environment["LINK_ICON"]).width() == 256
    )


def test_the_layout_and_the_dark_palette_are_persisted(project_driver, project_file, qtbot):
    project_driver.project_view.splitter.moveSplitter(330, 1)
    project_driver.window.action_registry.color_schemes["dark"].trigger()
    try:
        assert project_driver.table.palette().base().color().lightness() < 60
        project_driver.window.close()
        qtbot.addWidget(second_window := MainWindow())
        second_window.show()
        second_window.resize(1366, 768)
        second_window.open_project(project_file)
        project_driver.wait_until(lambda: not second_window.task_runner.is_busy)
        assert second_window.project_view.splitter.sizes()[0] == pytest.approx(330, abs=2)
        assert second_window.action_registry.color_schemes["dark"].isChecked()
    finally:
        theme.apply_color_scheme("light")


def test_every_view_and_field_has_a_name_for_screen_readers(project_driver):
    widget_types = (QAbstractItemView, QLineEdit, QComboBox, QTextEdit)
    visible_widgets = [
        widget
        for widget_type in widget_types
        for widget in project_driver.window.findChildren(widget_type)
        if widget.isVisible()
    ]
    assert len(visible_widgets) > 6
    assert [
        widget for widget in visible_widgets if not widget.accessibleName() and not isinstance(widget, QHeaderView)
    ] == []


def test_no_two_commands_share_a_key_or_a_letter_within_a_menu(driver):
    keys = [key.toString() for action in driver.window.actions() for key in action.shortcuts() if not key.isEmpty()]
    assert len(keys) == len(set(keys))
    for menu in driver.window.menu_bar.findChildren(QMenu):
        letters = [letter.lower() for action in menu.actions() for letter in re.findall(r"&(\w)", action.text())]
        assert len(letters) == len(set(letters)), menu.title()


def test_the_guide_opens_with_its_pictures_and_lists_every_letter_key(driver):
    driver.press_keys("F1")
    guide, source = driver.window.findChild(GuideBrowser), get_guide_path().read_text("utf-8")
    images = re.findall(r"!\[.*?\]\((.*?)\)", source)
    assert guide.isVisible() and images and all((get_guide_path().parent / name).is_file() for name in images)
    keys = {action.shortcut().toString() for action in driver.window.action_registry.findChildren(QAction)}
    assert [key for key in keys if len(key) == 1 and key.isalpha() and f"`{key}`" not in source] == []
