"""Retrains the models of all schemes in the background after changes, and on request."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from pressmark.project import Change, Project, all_schemes, learning
from pressmark.project.learning import ModelStatus
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.session.task_runner import Task
from pressmark_app.gui.widgets import message_boxes, user_settings

MIN_DELAY_SECONDS, MAX_DELAY_SECONDS = 1.5, 60.0


class TrainingController(QObject):
    training_finished = Signal(bool)  # True if user-requested or the first training, False for an automatic refresh
    training_failed = Signal(str)
    status_changed = Signal(str, str)  # text, tooltip

    def __init__(self, session: ProjectSession, actions: ActionRegistry) -> None:
        super().__init__(session)
        self._session, self._actions = session, actions
        self.task: Task | None = None
        self._is_suspended = False  # after Cancel or an error, until the next Train action or import
        self._is_importing = False
        self.timer = QTimer(self, singleShot=True)
        self._delay_seconds = MIN_DELAY_SECONDS
        actions.auto_train.setChecked(user_settings.get_value("keep learning", True))
        actions.auto_train.triggered.connect(self._toggle_auto_train)
        actions.train.triggered.connect(self._retrain_model)
        self.timer.timeout.connect(self._refresh_model)
        session.project_changed.connect(self._reschedule_after_change)
        session.model_loaded.connect(lambda: self.schedule_training(self._delay_seconds))

    @property
    def _project(self) -> Project:
        return self._session.project

    def set_importing(self, is_importing: bool) -> None:
        """Discard and postpone training while an import runs, because its result would already be stale."""
        self._is_importing, self._is_suspended = is_importing, False
        if is_importing and self.task:
            self.task.discard()
            self.task = None
        self.schedule_training(0)

    def schedule_training(self, delay_seconds: float) -> None:
        """Start the timer if the model needs automatic training, else stop it; update the Train action and status.

        A running timer is restarted only if `delay_seconds` is 0.
        """
        status = all_schemes.get_model_status(self._project)
        is_needed = status in (ModelStatus.UNTRAINED, ModelStatus.STALE) and not self._project.read_only
        is_enabled = self._actions.auto_train.isChecked() and not (self._is_suspended or self._is_importing)
        if any(map(learning.has_unscored_documents, self._project.schemes)):
            delay_seconds = 0  # the table is showing rows without suggestions
        # Do not restart a running timer: continuous edits would postpone training indefinitely.
        if is_needed and is_enabled and not self.task and not (self.timer.isActive() and delay_seconds):
            self.timer.start(int(1000 * delay_seconds))
        elif not (is_needed and is_enabled):
            self.timer.stop()
        self._actions.train.setEnabled(not (self._project.read_only or self.task or self._is_importing))
        self.status_changed.emit(*self._describe_status(status, is_enabled))

    def _describe_status(self, status: ModelStatus, is_enabled: bool) -> tuple[str, str]:
        """Return the text and the tooltip for the status bar."""
        if self._project.read_only:
            return self.tr("Read-only"), self.tr("Use File ▸ Save as to get a copy that you can change.")
        if status is ModelStatus.EMPTY or self.task or self._is_importing:
            return "", ""
        if status is ModelStatus.CURRENT:
            return self.tr("Suggestions are up to date"), self.tr("Pressmark has learned from all that you decided.")
        if is_enabled:
            return self.tr("Will learn from your changes shortly"), ""
        return self.tr("Press Train for fresh suggestions"), self.tr("Pressmark has not learned all that you decided.")

    def _reschedule_after_change(self, change: Change) -> None:
        self.schedule_training(0 if change.settings_changed else self._delay_seconds)

    def _toggle_auto_train(self) -> None:
        user_settings.set_value("keep learning", self._actions.auto_train.isChecked())
        self._is_suspended = False
        self.schedule_training(0)

    def _retrain_model(self) -> None:
        self._is_suspended = False
        self._start_training(is_user_request=True)

    def _refresh_model(self) -> None:
        self._start_training(is_user_request=False)

    def _show_error(self, message: str) -> None:
        message_boxes.show_warning(self._session.widget, message)

    def _start_training(self, *, is_user_request: bool) -> None:
        status, start_time = all_schemes.get_model_status(self._project), time.monotonic()
        is_foreground = is_user_request or status is ModelStatus.UNTRAINED

        def finish_training() -> None:
            self._is_suspended = bool(self.task and (self.task.is_cancelled or self.task.error))
            self.task = None
            # Pause for as long as the training took, to limit the CPU load of large collections.
            self._delay_seconds = min(max(time.monotonic() - start_time, MIN_DELAY_SECONDS), MAX_DELAY_SECONDS)
            self.schedule_training(self._delay_seconds)

        self.task = self._session.task_runner.start_task(
            lambda progress: all_schemes.refresh_models(self._project, progress, retrain=is_user_request),
            lambda _: self.training_finished.emit(is_foreground),
            title=self.tr("Training") if is_foreground else self.tr("Learning from your changes"),
            key="training",
            owner=self,
            on_error=self._show_error if is_user_request else self.training_failed.emit,
            on_finished=finish_training,
        )
        self.timer.stop()
        self.schedule_training(self._delay_seconds)
