"""Records the documents whose suggestions the user saw and left, so that automatic sorting skips them."""

from PySide6.QtCore import QElapsedTimer, QObject

from pressmark.project import filing
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents.pane import DocumentPane

MIN_DWELL_MS = 1000  # a shorter selection is scrolling, not reading


class PassedOverTracker(QObject):
    """Reports a single selected document when the user moves on from it, by Next or after MIN_DWELL_MS."""

    def __init__(self, session: ProjectSession, actions: ActionRegistry, pane: DocumentPane) -> None:
        super().__init__(pane)
        self._session, self._table = session, pane.table
        self._shown_key: int | None = None
        self._dwell_timer = QElapsedTimer()
        pane.table.selection_changed.connect(self._track_selection)
        actions.next_document.triggered.connect(self._report_shown_document)

    def _track_selection(self) -> None:
        selected_keys = self._table.get_selected_keys()
        selected_key = int(selected_keys[0]) if len(selected_keys) == 1 else None
        if selected_key == self._shown_key:
            return
        # Extending the selection, or opening another list, is no judgement of the document.
        is_moving_on = selected_key is not None and self._table.hasFocus()
        if is_moving_on and self._dwell_timer.isValid() and self._dwell_timer.hasExpired(MIN_DWELL_MS):
            self._report_shown_document()
        self._shown_key = selected_key
        self._dwell_timer.start()

    def _report_shown_document(self) -> None:
        if self._shown_key is not None and not self._session.project.read_only:
            document_keys = [self._shown_key]
            self._session.run_operation(
                lambda project: filing.pass_over(project, document_keys), document_keys=document_keys
            )
