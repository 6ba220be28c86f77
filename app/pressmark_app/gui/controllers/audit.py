"""Recomputes each scheme's duplicates and clusters in the background after changes."""

from PySide6.QtCore import QObject, Signal

from pressmark.project import Change, all_schemes
from pressmark_app.gui.session.project_session import ProjectSession


class AuditController(QObject):
    busy_changed = Signal()

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self._session = session
        self.is_busy = self._is_rerun_pending = False
        session.project_changed.connect(self._refresh_after_change)
        self._start_audit()

    def _refresh_after_change(self, change: Change) -> None:
        if change.collection_changed or change.suggestions_changed or change.schemes_changed:
            self._start_audit()

    def _start_audit(self) -> None:
        """Start an audit, or schedule a rerun if one is running; restarting on each edit could starve a long one."""
        self._is_rerun_pending = self.is_busy
        if not self.is_busy:
            self.is_busy, session = True, self._session
            session.task_runner.start_task(
                lambda progress: all_schemes.refresh_audits(session.project, progress),
                owner=self,
                on_error=session.status_message_posted.emit,
                on_finished=self._finish_audit,
            )
            self.busy_changed.emit()

    def _finish_audit(self) -> None:
        self.is_busy = False
        if self._is_rerun_pending:
            self._start_audit()
        self.busy_changed.emit()
