"""Runs OCR in the background whenever the project has pending pages."""

from PySide6.QtCore import QObject, QTimer, Signal

from pressmark.project import Change, scanning
from pressmark.readers import Problem
from pressmark.utils.gc_control import collect_young_objects
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.session.task_runner import Task
from pressmark_app.gui.widgets import message_boxes

COLLECTION_INTERVAL_MS = 30_000


class ScanningController(QObject):
    scanning_failed = Signal(str)

    def __init__(self, session: ProjectSession, actions: ActionRegistry) -> None:
        super().__init__(session)
        self._session, self._actions = session, actions
        self.task: Task | None = None
        self._is_suspended = False  # after Cancel or a failure, until the next import or the action
        self._needs_rerun = False  # documents changed during the task
        self._reported_problems: set[Problem] = set()  # each rerun finds them again
        # The task runner disables garbage collection while a task runs, and this one can take hours.
        self._collection_timer = QTimer(self, interval=COLLECTION_INTERVAL_MS)
        self._collection_timer.timeout.connect(self._collect_garbage)
        actions.read_scans.triggered.connect(self._resume_on_request)
        session.project_changed.connect(self._apply_project_change)
        session.model_loaded.connect(self._start_task)
        actions.read_scans.setEnabled(False)

    def resume_scanning(self) -> None:
        self._is_suspended = False
        self._start_task()

    def _resume_on_request(self) -> None:
        self._is_suspended = False
        self._reported_problems.clear()
        self._start_task(is_user_request=True)

    def _apply_project_change(self, change: Change) -> None:
        if change.collection_changed and change.name != scanning.CHANGE_NAME:
            self._needs_rerun = True
            self._start_task()

    def _start_task(self, *, is_user_request: bool = False) -> None:
        if self.task:
            return
        self._needs_rerun, project, task_runner = False, self._session.project, self._session.task_runner
        if not self._update_action():
            return
        if self._is_suspended or not (is_user_request or scanning.is_ocr_available()):
            self.task = task_runner.start_task(
                lambda _: scanning.reuse_recognized_text(project), owner=self, on_finished=self._finish_task
            )
            return
        self.task = task_runner.start_task(
            lambda progress: scanning.recognize_scans(project, progress),
            self._report_problems,
            title=self.tr("Reading scans"),
            owner=self,
            on_error=self.scanning_failed.emit,
            on_finished=self._finish_task,
        )
        self._actions.read_scans.setEnabled(False)
        self._collection_timer.start()

    def _finish_task(self) -> None:
        assert self.task
        self._is_suspended |= bool(self.task.is_cancelled or self.task.error)
        self.task = None
        self._collection_timer.stop()
        if self._needs_rerun:
            self._start_task()
        else:
            self._update_action()

    def _update_action(self) -> bool:
        """Enable the action if there are pending pages that can be saved, and return whether there are."""
        has_pending_pages = not self._session.project.read_only and bool(
            scanning.count_pending_pages(self._session.project)
        )
        self._actions.read_scans.setEnabled(has_pending_pages)
        return has_pending_pages

    def _report_problems(self, problems: list[Problem]) -> None:
        if problems := [problem for problem in problems if problem not in self._reported_problems]:
            self._reported_problems.update(problems)
            template = message_boxes.format_count(
                len({problem.path for problem in problems}),
                self.tr("{count} scan could not be read."),
                self.tr("{count} scans could not be read. The first:"),
            )
            self.scanning_failed.emit(f"{template} {problems[0]}")

    def _collect_garbage(self) -> None:
        if self._session.task_runner.visible_tasks == [self.task]:
            collect_young_objects()
