"""Drives the window with xdotool on a private Xvfb server, because QTest can neither drag nor queue input events."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from pressmark.project import Project, browsing
from pressmark.project.types.statuses import ReviewStatus

WINDOW_SCRIPT = """
import json, sys
from pathlib import Path
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication
from pressmark_app.gui import launch
from pressmark_app.gui.system.display import require_display
from pressmark_app.gui.widgets import user_settings
from tests.support.window_driver import WindowDriver

require_display()
window = launch.open_window()
user_settings.set_value("keep learning", False)
window.open_project(Path(sys.argv[1]))
while window.task_runner.is_busy:
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
driver = WindowDriver(window, None)
points = [driver.table.viewport().mapToGlobal(driver.get_row_center(row)) for row in (1, 3)]
points.append(driver.tree.viewport().mapToGlobal(driver.get_category_center("Quarrying")))
window.activateWindow()
print(json.dumps([driver.listed_keys[1:4], *(point.toTuple() for point in points)]), flush=True)
window.project_view.session.project_changed.connect(
    lambda change: change.name == "Pass over" or QTimer.singleShot(500, window.close)
)
window.action_registry.file_documents.triggered.connect(
    lambda: QTimer.singleShot(200, lambda: print("picking", flush=True))
)
sys.exit(QApplication.exec())
"""


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("dragging with a real pointer needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@pytest.fixture
def environment(display, tmp_path):
    return os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)}


@pytest.fixture
def xdotool(environment):
    def run_xdotool(steps):
        subprocess.run(["xdotool", *steps.split()], env=environment, check=True)
        time.sleep(0.15)

    return run_xdotool


@pytest.fixture
def launch_window(environment, project_file, pytestconfig):
    """A context manager that runs the window in a subprocess, which exits after the first change."""

    @contextmanager
    def run_window():
        command = [sys.executable, "-c", WINDOW_SCRIPT, project_file]
        with subprocess.Popen(command, env=environment, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as process:
            try:
                yield process
                assert process.wait(timeout=30) == 0
            finally:
                process.kill()

    return run_window


def test_documents_dragged_with_the_mouse_are_filed(launch_window, xdotool, project_file):
    with launch_window() as process:
        document_keys, (row_x, first_y), (_, last_y), (target_x, target_y) = json.loads(process.stdout.readline())
        xdotool(f"mousemove {row_x} {first_y} click 1")
        xdotool(f"mousemove {row_x} {last_y} keydown shift click 1 keyup shift")
        xdotool(f"mousemove {row_x} {first_y} mousedown 1")
        for step in (
            f"{row_x - 20} {first_y}",
            f"{row_x - 60} {first_y}",
            f"{target_x + 9} {target_y}",
            f"{target_x} {target_y}",
        ):
            xdotool(f"mousemove {step}")
        xdotool("sleep 0.3 mouseup 1")
    with Project(project_file) as project:
        filed = [
            [label.category.label for label in browsing.get_row(project, document_key).labels]
            for document_key in document_keys
        ]
        assert filed == [["Quarrying"]] * 3
        assert browsing.get_list_counts(project)["sorted"] == 153 + 3


def test_a_key_queued_after_choosing_a_category_is_not_lost(launch_window, xdotool, project_file):
    with launch_window() as process:
        document_keys, (row_x, first_y), *_ = json.loads(process.stdout.readline())
        xdotool(f"mousemove {row_x} {first_y} click 1 sleep 0.3 key f")
        assert select.select([process.stdout], [], [], 30)[0]
        process.send_signal(signal.SIGSTOP)
        xdotool("key q u a r r y Return d")
        process.send_signal(signal.SIGCONT)
    with Project(project_file) as project:
        row = browsing.get_row(project, document_keys[0])
        assert ([label.category.label for label in row.labels], row.review_status) == (["Quarrying"], ReviewStatus.DONE)
