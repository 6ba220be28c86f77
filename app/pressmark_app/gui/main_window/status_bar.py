"""The status bar: a temporary message, the progress of the newest task, and the model's status."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import basic, message_boxes

MESSAGE_TIMEOUT_MS = 8000
PROGRESS_MAXIMUM = 1000


class StatusBar(QStatusBar):
    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._task_runner = task_runner
        self.message_label, self.stage_label = basic.ElidedLabel(), basic.ElidedLabel()
        self.model_status_label = message_boxes.create_label(muted=True, wrap=False)
        self.progress_bar = basic.with_accessible_name(
            QProgressBar(maximum=PROGRESS_MAXIMUM, textVisible=False), self.tr("Progress")
        )
        self.progress_bar.setFixedWidth(170)
        self.cancel_button = basic.with_accessible_name(QToolButton(), self.tr("Cancel the running job"))
        self.cancel_button.setText(self.tr("Cancel"))
        self.cancel_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.cancel_button.clicked.connect(self._cancel_task)
        row = QWidget()
        row.setLayout(
            basic.create_hbox(
                self.message_label,
                None,
                self.model_status_label,
                self.stage_label,
                self.progress_bar,
                self.cancel_button,
                margins=(8, 0, 6, 0),
            )
        )
        # A fixed height keeps the panes from moving when the Cancel button appears.
        row.setFixedHeight(self.cancel_button.sizeHint().height())
        self.addPermanentWidget(row, 1)
        self._message_timer = QTimer(self, singleShot=True, interval=MESSAGE_TIMEOUT_MS)
        self._message_timer.timeout.connect(self.message_label.clear)
        task_runner.tasks_changed.connect(self._show_task_progress)
        self._show_task_progress()

    def show_message(self, text: str) -> None:
        """Show `text` for MESSAGE_TIMEOUT_MS."""
        self.message_label.setText(text)
        self._message_timer.start()

    def show_model_status(self, text: str, hint: str = "") -> None:
        """Show `text`, with `hint` as its tooltip, whenever no task is visible."""
        self.model_status_label.setText(text)
        self.model_status_label.setToolTip(message_boxes.format_tooltip(hint))

    def _show_task_progress(self) -> None:
        tasks = self._task_runner.visible_tasks
        for widget in (self.stage_label, self.progress_bar, self.cancel_button):
            widget.setVisible(bool(tasks))
        self.model_status_label.setVisible(not tasks)
        if tasks:
            task = tasks[-1]
            stage = self.tr("stopping") if task.is_cancelled else task.stage
            text = f"{task.title}: {stage}" if stage and stage != task.title else task.title
            more_tasks_text = self.tr(" (and {count} more)").format(count=len(tasks) - 1) * (len(tasks) > 1)
            self.stage_label.setText(f"{text}…{more_tasks_text}")
            self.progress_bar.setValue(int(task.fraction * PROGRESS_MAXIMUM))
            self.cancel_button.setEnabled(not task.is_cancelled)

    def _cancel_task(self) -> None:
        for task in self._task_runner.visible_tasks[-1:]:
            task.cancel()
        self._show_task_progress()
