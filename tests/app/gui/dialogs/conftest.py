import pytest
from PySide6.QtWidgets import QWidget
from tests.support.project_fixtures import trained_project, trained_project_path

__all__ = ["trained_project", "trained_project_path"]


@pytest.fixture
def parent_widget(qtbot):
    """A visible top-level widget to use as a dialog's parent."""
    widget = QWidget()
    qtbot.addWidget(widget)
    widget.show()
    return widget


@pytest.fixture
def open_dialog(wait_for_tasks):
    """A function that opens a dialog, waits for its tasks, and records its result signals in `dialog.outcomes`."""

    def open_and_wait(dialog):
        dialog.outcomes = outcomes = []
        dialog.accepted.connect(lambda: outcomes.append("accepted"))
        dialog.rejected.connect(lambda: outcomes.append("rejected"))
        dialog.open()
        wait_for_tasks()
        return dialog

    return open_and_wait
