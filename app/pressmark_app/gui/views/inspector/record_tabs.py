"""The inspector's tabs: a document's text, and its source record with the changes that an export would make."""

import numpy as np
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

from pressmark.documents import Document
from pressmark.project import record_exporting
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.widgets.record_view import RecordView


class RecordTabs(QTabWidget):
    """Shows only `text_page`, without a tab bar, for a document that is a whole file."""

    def __init__(self, session: ProjectSession, text_page: QWidget) -> None:
        super().__init__(documentMode=True)
        self._session = session
        self._document_key: int | None = None
        self._prefers_record = False
        self.record_view = RecordView(self.tr("Source record"))
        self.record_view.setFrameShape(QFrame.Shape.NoFrame)
        self.tabBar().setAccessibleName(self.tr("View of the document"))
        self.addTab(text_page, self.tr("Text"))
        self.addTab(self.record_view, self.tr("Record"))
        self.currentChanged.connect(self._change_tab)

    def show_document(self, document_key: int, document: Document | None) -> None:
        """Select the tab that the user last chose for a record, and load the record if it is visible."""
        has_record = bool(document and (document.source_reference or document.id != document.source))
        if document_key != self._document_key:
            self.record_view.clear()
        self._document_key = None  # selecting a tab here is no choice of the user
        self.tabBar().setVisible(has_record)
        self.setCurrentIndex(int(has_record and self._prefers_record))
        self._document_key = document_key
        self._load_record()

    def _change_tab(self) -> None:
        if self._document_key is not None:
            self._prefers_record = self.currentWidget() is self.record_view
            self._load_record()

    def _load_record(self) -> None:
        if self.currentWidget() is not self.record_view:
            return
        project, document_keys = self._session.project, np.array([self._document_key])
        self._session.task_runner.start_task(
            lambda progress: record_exporting.preview_records(project, document_keys=document_keys, progress=progress),
            self._show_preview,
            key=(id(self), "record"),
            owner=self,
            on_error=self.record_view.setPlainText,
        )

    def _show_preview(self, preview: record_exporting.RecordsPreview) -> None:
        scroll_position = self.record_view.verticalScrollBar().value()
        self.record_view.show_records(preview.records)
        self.record_view.verticalScrollBar().setValue(scroll_position)
