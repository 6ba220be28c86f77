"""The document table: range-based selection, which scales to large lists, and drag and drop."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from pressmark.numeric.array_types import IntArray
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.documents.chips import ChipDelegate
from pressmark_app.gui.views.documents.header import DocumentHeader
from pressmark_app.gui.views.documents.model import COLUMNS, DocumentModel
from pressmark_app.gui.widgets import drag_and_drop, message_boxes

_SelectionFlag = QItemSelectionModel.SelectionFlag
MAX_SELECTION_RANGES = 1000  # Qt iterates over all ranges for each cell that it paints


class DocumentTable(QTableView):
    selection_changed = Signal()
    enter_pressed = Signal()
    scrolled_to_row = Signal(int)
    categories_dropped = Signal(object, object, bool)  # document keys, category ids, is_move
    files_dropped = Signal(object)

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session, self._drop_row = session, -1
        self.selection_revision = 0  # incremented when the user selects rows or opens a list
        self._revision_at_operation, self._is_programmatic_selection = 0, False
        session.pending_operations_changed.connect(self._record_selection_revision)
        self.document_model = DocumentModel(session.project, self)
        self.setModel(self.document_model)
        self.header = DocumentHeader(self)
        self.setAccessibleName(self.tr("Documents"))
        self.setItemDelegate(ChipDelegate(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setDragDropMode(self.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)

    def wait_for_selection(self) -> bool:
        """Wait for pending operations unless the user has selected other rows since the last one was queued.

        Call this before handling a shortcut: an operation may still move the selection, and a key typed ahead applies
        to the resulting selection. Returns False if an operation failed; the caller must then ignore the shortcut.
        """
        return self.selection_revision != self._revision_at_operation or self._session.wait_for_pending_operations()

    def _record_selection_revision(self) -> None:
        self._revision_at_operation = self.selection_revision

    def get_selected_rows(self) -> IntArray:
        is_selected = np.zeros(len(self.document_model.document_keys), dtype=bool)
        for selection_range in self.selectionModel().selection():  # type: ignore[attr-defined]
            is_selected[selection_range.top() : selection_range.bottom() + 1] = True
        return np.flatnonzero(is_selected)

    def get_selected_keys(self) -> IntArray:
        return self.document_model.document_keys[self.get_selected_rows()]

    def get_current_row(self) -> int | None:
        """Return the current row if it is selected, else the first selected row, else None."""
        rows, current = self.get_selected_rows(), self.currentIndex().row()
        return current if current in rows else int(rows[0]) if len(rows) else None

    def go_to_row(self, row: int) -> None:
        """Select only `row` and scroll to it."""
        self.select_rows(np.array([row]), row)
        self.scroll_to_row(row)

    def scroll_to_row(self, row: int) -> None:
        """Make `row` visible without changing the horizontal scroll position."""
        horizontal_position = self.horizontalScrollBar().value()
        self.scrollTo(self.document_model.index(row, 1))
        self.horizontalScrollBar().setValue(horizontal_position)
        self.scrolled_to_row.emit(row)

    def select_rows(self, rows: IntArray, current_row: int) -> None:
        """Select `rows`, which must be sorted and non-empty, and make `current_row` current.

        If `rows` form more than MAX_SELECTION_RANGES contiguous ranges, only `current_row` is selected.
        """
        gap_indices = np.flatnonzero(np.diff(rows) != 1)
        row_ranges = zip(
            rows[np.append(0, gap_indices + 1)].tolist(), rows[np.append(gap_indices, -1)].tolist(), strict=True
        )
        selection = QItemSelection()
        for top, bottom in row_ranges if len(gap_indices) < MAX_SELECTION_RANGES else [(current_row, current_row)]:
            selection.select(self.document_model.index(top, 0), self.document_model.index(bottom, len(COLUMNS) - 1))
        self.setAutoScroll(False)
        self._is_programmatic_selection = True
        self.selectionModel().setCurrentIndex(self.document_model.index(current_row, 1), _SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, _SelectionFlag.ClearAndSelect)
        self._is_programmatic_selection = False
        self.setAutoScroll(True)

    def selectedIndexes(self) -> list[QModelIndex]:
        """Return at most the current index: Qt only tests for something to drag, and 100,000 rows would take 1 s."""
        return [self.currentIndex()] if self.selectionModel().isSelected(self.currentIndex()) else []

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.selection_revision += not self._is_programmatic_selection
        self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self.enter_pressed.emit()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):  # without Ctrl, Qt moves only within the row
            modifiers = event.modifiers() | Qt.KeyboardModifier.ControlModifier
            super().keyPressEvent(QKeyEvent(event.type(), event.key(), modifiers))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Disable type-ahead search: letters are shortcuts here, and an unbound one must not move the selection."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.header.fit_columns()

    def startDrag(self, actions: Qt.DropAction) -> None:
        document_keys, row = self.get_selected_keys(), self.document_model.get_row(self.currentIndex().row())
        caption = (
            display_text.format_title(row)
            if row and len(document_keys) == 1
            else message_boxes.format_document_count(len(document_keys))
        )
        drag_and_drop.start_drag(self, drag_and_drop.DocumentPayload(document_keys), caption)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if isinstance(drag_and_drop.get_payload(event), drag_and_drop.CategoryPayload | drag_and_drop.FilePayload):
            drag_and_drop.accept_event(event)
        else:
            event.ignore()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        payload, row = drag_and_drop.get_payload(event), self.rowAt(event.position().toPoint().y())
        if isinstance(payload, drag_and_drop.FilePayload):
            drag_and_drop.accept_event(event)
        elif isinstance(payload, drag_and_drop.CategoryPayload) and row >= 0:
            hint = self.tr("Give this category to {documents}. Hold Shift to replace the others.")
            self._set_drop_row(
                row, hint.format(documents=message_boxes.format_document_count(len(self._get_drop_target_keys(row))))
            )
            drag_and_drop.accept_event(event, is_move=drag_and_drop.is_move_requested(event))
        else:
            self._set_drop_row(-1)
            event.ignore()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._set_drop_row(-1)

    def dropEvent(self, event: QDropEvent) -> None:
        payload, row = drag_and_drop.get_payload(event), self.rowAt(event.position().toPoint().y())
        self._set_drop_row(-1)
        if isinstance(payload, drag_and_drop.FilePayload):
            drag_and_drop.accept_event(event)
            QTimer.singleShot(0, self, lambda: self.files_dropped.emit(payload.paths))
        elif isinstance(payload, drag_and_drop.CategoryPayload) and row >= 0:
            drag_and_drop.accept_event(event)
            document_keys, is_move = self._get_drop_target_keys(row), drag_and_drop.is_move_requested(event)
            QTimer.singleShot(0, self, lambda: self.categories_dropped.emit(document_keys, payload.ids, is_move))

    def _get_drop_target_keys(self, row: int) -> IntArray:
        """Return the keys of all selected documents if `row` is selected, else the key of `row` alone."""
        return (
            self.get_selected_keys()
            if row in self.get_selected_rows()
            else self.document_model.document_keys[row : row + 1]
        )

    def _set_drop_row(self, row: int, hint: str = "") -> None:
        self._drop_row = row
        self._session.status_message_posted.emit(hint)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (row := self._drop_row) >= 0:
            rect = QRectF(0, self.rowViewportPosition(row), self.viewport().width(), self.rowHeight(row))
            drag_and_drop.draw_drop_indicator(self.viewport(), rect)
