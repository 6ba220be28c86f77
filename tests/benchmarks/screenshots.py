"""Generate the documentation's screenshots from the sample collection.

python -m tests.benchmarks.screenshots
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication
from tests.benchmarks.growth_window import run_event_loop_until

from pressmark_app.gui import launch
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.widgets import user_settings

IMAGE_DIRECTORY = Path(__file__).resolve().parents[2] / "docs" / "images"


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as temporary_directory:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, temporary_directory)
        window = launch.open_window()
        user_settings.set_value("projects", temporary_directory)
        window.resize(1366, 740)

        def wait_until_idle():
            run_event_loop_until(
                lambda: (
                    window.project_view
                    and not window.task_runner.is_busy
                    and not window.project_view.training_controller.timer.isActive()
                )
            )
            QApplication.processEvents()

        window.open_sample()
        wait_until_idle()
        project_view = window.project_view
        project_view.document_pane.banner.hide()
        project_view.document_pane.table.header.setSortIndicator(COLUMNS.index("date"), Qt.SortOrder.AscendingOrder)
        for _ in range(3):
            window.action_registry.accept.trigger()
        wait_until_idle()
        explanation_tree = project_view.inspector_pane.explanation_pane.tree
        explanation_tree.topLevelItem(0).setExpanded(True)
        wait_until_idle()
        window.grab().save(str(IMAGE_DIRECTORY / "window.png"))
        explanation_tree.topLevelItem(0).child(1).setExpanded(True)
        project_view.inspector_pane.splitter.setSizes([190, 470])
        wait_until_idle()
        project_view.inspector_pane.grab().save(str(IMAGE_DIRECTORY / "why.png"))
        window.close()


if __name__ == "__main__":
    main()
