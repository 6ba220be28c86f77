"""The base class of all dialogs."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from pressmark.progress import Progress
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets.forms import ErrorLabel


class BaseDialog(QDialog):
    """A dialog with a `body` layout, an `error_label` and a `footer` that holds the `button_box`."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = QVBoxLayout()
        self.error_label = ErrorLabel()
        self.button_box = QDialogButtonBox()
        self.button_box.rejected.connect(self.reject)
        self.footer = QHBoxLayout()
        self.footer.addWidget(self.button_box)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 16, 16, 12)
        layout.setSpacing(10)
        layout.addLayout(self.body, 1)
        layout.addWidget(self.error_label)
        layout.addLayout(self.footer)

    def add_primary_button(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        """Add a default button that calls `on_click`, and a Cancel button; return the default button."""
        button = QPushButton(text)
        button.setObjectName("primary")
        self.button_box.addButton(button, QDialogButtonBox.ButtonRole.AcceptRole)
        button.setDefault(True)
        self.button_box.accepted.connect(on_click)
        cancel_button = self.button_box.addButton(QDialogButtonBox.StandardButton.Cancel)
        cancel_button.setMinimumHeight(button.sizeHint().height())
        return button

    def resize_to_text(self, char_count: int, line_count: int) -> None:
        """Resize to `char_count` digit widths by `line_count` line heights, limited to the available screen size."""
        metrics = self.fontMetrics()
        requested_size = QSize(char_count * metrics.horizontalAdvance("0"), line_count * metrics.height())
        self.resize(requested_size.boundedTo(self.screen().availableSize() - QSize(40, 70)))

    def run_and_accept(self, task_runner: TaskRunner, function: Callable[[Progress], object]) -> None:
        """Run `function` in the background, then accept the dialog; on a PressmarkError, stay open and show it."""
        self.button_box.setEnabled(False)
        task_runner.start_task(
            function,
            lambda _: self.accept(),
            owner=self,
            on_error=self.error_label.set_message,
            on_finished=lambda: self.button_box.setEnabled(True),
        )
