"""Fixtures for the GUI tests."""

import shutil

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMessageBox
from tests.support.window_driver import WindowDriver

from pressmark.project import Project, importing, learning, revising, scheme_options
from pressmark_app.gui.main_window.window import MainWindow
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import user_settings
from pressmark_resources import SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY


@pytest.fixture(scope="session")
def trained_sample_path(tmp_path_factory):
    """Path of a project with the sample collection and an up-to-date model. Tests modify only copies."""
    path = tmp_path_factory.mktemp("sample") / "Sample.pressmark"
    with Project.create(path) as project:
        revising.apply_revision(project, revising.read_revision(project, SAMPLE_TAXONOMY))
        importing.import_paths(project, [SAMPLE_DOCUMENTS])
        scheme_options.set_locked(project, False)  # as the window opens the sample
        learning.refresh(project)
    return path


@pytest.fixture
def project_file(trained_sample_path, tmp_path):
    return shutil.copyfile(trained_sample_path, tmp_path / trained_sample_path.name)


@pytest.fixture
def task_runner(qapp):
    task_runner = TaskRunner()
    yield task_runner
    task_runner.shut_down()


@pytest.fixture
def project(project_file, task_runner):
    with Project(project_file) as project:
        yield project
        task_runner.shut_down()


@pytest.fixture
def wait_for_tasks(qtbot, task_runner):
    """A function that waits until every task's result has been delivered."""
    return lambda: qtbot.waitUntil(lambda: not task_runner.is_busy, timeout=120_000)


@pytest.fixture
def wait_for_message_box(qtbot):
    """A function that waits for a visible message box and returns it."""

    def find_visible_boxes():
        return [box for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox) and box.isVisible()]

    def wait_for_box():
        qtbot.waitUntil(lambda: bool(find_visible_boxes()), timeout=30_000)
        return find_visible_boxes()[-1]

    yield wait_for_box
    for box in find_visible_boxes():
        box.close()


@pytest.fixture(autouse=True)
def isolated_user_settings(qapp, tmp_path):
    """Redirect QSettings and the projects directory to `tmp_path`, away from the real user's settings."""
    qapp.setOrganizationName("Pressmark")
    qapp.setApplicationName("Pressmark")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    user_settings.set_value("projects", str(tmp_path / "projects"))


@pytest.fixture
def driver(qtbot, isolated_user_settings):
    """A WindowDriver for a main window that shows the start page."""
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    driver = WindowDriver(window, qtbot)
    yield driver
    window.task_runner.discard_all()
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def project_driver(driver, project_file):
    """A WindowDriver with the trained sample open at its first document to review, and automatic training off."""
    user_settings.set_value("keep learning", False)
    driver.window.open_project(project_file)
    driver.wait_until_idle()
    return driver
