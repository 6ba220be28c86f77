"""The category tree view: selection, and drag and drop."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRectF,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QMouseEvent,
    QPaintEvent,
)
from PySide6.QtWidgets import QFrame, QTreeView

from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.taxonomy.model import TaxonomyModel
from pressmark_app.gui.widgets import drag_and_drop, message_boxes
from pressmark_app.gui.widgets.text_delegates import CountDelegate


class TaxonomyTree(QTreeView):
    category_selected = Signal(str)
    selection_changed = Signal()
    documents_dropped = Signal(object, str, bool)  # document keys, category id, is_move
    files_dropped = Signal(object, object)  # paths, category id or None
    categories_dropped = Signal(object, object)  # CategoryPayload, new parent id or None

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self.taxonomy_model = TaxonomyModel(session.project, self)
        self._drop_target = QPersistentModelIndex()
        self._is_signal_suppressed = False
        self._paths_before_press: list[tuple[str, ...]] = []
        self.setModel(self.taxonomy_model)
        self.setAccessibleName(self.tr("Categories"))
        self.setItemDelegate(CountDelegate(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setDragDropMode(self.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)
        self.setAutoExpandDelay(600)
        self._load_timer = QTimer(self, singleShot=True, interval=0)
        self._load_timer.timeout.connect(self._load_visible_branches)

    def get_selected_ids(self) -> list[str]:
        """Return the ids of the selected categories, without duplicates."""
        return list(dict.fromkeys(id_path[-1] for id_path in self.get_selected_paths()))

    def get_selected_paths(self) -> list[tuple[str, ...]]:
        return [self.taxonomy_model.get_id_path(index) for index in self.selectedIndexes()]

    def select_paths(self, id_paths: Sequence[Sequence[str]]) -> None:
        """Select the rows at `id_paths` without emitting `category_selected`."""
        self._is_signal_suppressed, selection_model = True, self.selectionModel()
        indexes = [index for index in map(self.taxonomy_model.find_index, id_paths) if index.isValid()]
        item_selection = QItemSelection()
        for index in indexes:
            item_selection.select(index, index)
        if indexes:
            selection_model.setCurrentIndex(indexes[-1], QItemSelectionModel.SelectionFlag.NoUpdate)
        selection_model.select(item_selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_signal_suppressed = False

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.selection_changed.emit()
        self._emit_category_selected()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # Delay `category_selected` until the release: the press may start a drag onto a document of the current list.
        self._paths_before_press, self._is_signal_suppressed = self.get_selected_paths(), True
        super().mousePressEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            self._finish_click(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._is_signal_suppressed:
            self._finish_click(event)

    def _finish_click(self, event: QMouseEvent) -> None:
        self._is_signal_suppressed = False
        point = event.position().toPoint()
        if self.visualRect(self.indexAt(point)).contains(point):  # excludes the expand arrow
            self._emit_category_selected()
        elif not self.selectedIndexes():
            self.select_paths(self._paths_before_press)

    def _emit_category_selected(self) -> None:
        if not self._is_signal_suppressed and len(category_ids := self.get_selected_ids()) == 1:
            self.category_selected.emit(category_ids[0])

    def startDrag(self, actions: Qt.DropAction) -> None:
        category_ids, taxonomy = self.get_selected_ids(), self.taxonomy_model.taxonomy
        caption = ", ".join(taxonomy[category_id].label for category_id in category_ids[:5])
        parent_id = self.taxonomy_model.get_category_id(self.currentIndex().parent())
        drag_and_drop.start_drag(self, drag_and_drop.CategoryPayload(category_ids, parent_id), caption)
        self.select_paths(self._paths_before_press)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if drag_and_drop.get_payload(event):
            self.setState(self.State.DraggingState)
            drag_and_drop.accept_event(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # auto-scrolls near the edges and auto-expands the hovered branch
        index, payload = self.indexAt(event.position().toPoint()), drag_and_drop.get_payload(event)
        is_move = drag_and_drop.is_move_requested(event)
        hint = self._describe_drop(payload, self.taxonomy_model.get_category_id(index), is_move)
        self._set_drop_target(index if hint else QModelIndex())
        self._session.status_message_posted.emit(hint)
        if hint:
            drag_and_drop.accept_event(event, is_move=is_move or isinstance(payload, drag_and_drop.CategoryPayload))
        else:
            event.ignore()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._set_drop_target(QModelIndex())
        self._session.status_message_posted.emit("")

    def dropEvent(self, event: QDropEvent) -> None:
        payload, is_move = drag_and_drop.get_payload(event), drag_and_drop.is_move_requested(event)
        target_id = self.taxonomy_model.get_category_id(self.indexAt(event.position().toPoint()))
        self.dragLeaveEvent(QDragLeaveEvent())
        if self._describe_drop(payload, target_id, is_move):
            drag_and_drop.accept_event(event)
            # Deferred, because the drag source blocks until dropEvent returns and a message box would freeze it.
            QTimer.singleShot(0, self, lambda: self._emit_drop_signal(payload, target_id, is_move))

    def _emit_drop_signal(self, payload: object, target_id: str | None, is_move: bool) -> None:
        if isinstance(payload, drag_and_drop.DocumentPayload):
            self.documents_dropped.emit(payload.document_keys, target_id, is_move)
        elif isinstance(payload, drag_and_drop.FilePayload):
            self.files_dropped.emit(payload.paths, target_id)
        else:
            self.categories_dropped.emit(payload, target_id)

    def _describe_drop(self, payload: object, target_id: str | None, is_move: bool) -> str:
        """Return a status message that describes dropping `payload` on `target_id`, or "" if that is not allowed."""
        hint = ""
        if isinstance(payload, drag_and_drop.FilePayload):
            hint = (
                self.tr("Add these files, and file them under “{name}”.") if target_id else self.tr("Add these files.")
            )
        elif isinstance(payload, drag_and_drop.CategoryPayload) and target_id not in payload.ids:
            hint = self.tr("Move below “{name}”.") if target_id else self.tr("Move to the top level.")
        elif isinstance(payload, drag_and_drop.DocumentPayload) and target_id:
            hint = self.tr("Move {documents} to “{name}”.")
            if not is_move:
                hint = self.tr("File {documents} under “{name}”. Hold Shift to move instead of adding.")
            hint = hint.replace("{documents}", message_boxes.format_document_count(len(payload.document_keys)))
        return hint.format(name=self.taxonomy_model.taxonomy[target_id].label if target_id else "")

    def _set_drop_target(self, index: QModelIndex) -> None:
        self._drop_target = QPersistentModelIndex(index)
        self.viewport().update()

    def _load_visible_branches(self) -> None:
        """Load the next batch of each branch whose last loaded row is visible."""
        index, visible_indexes = self.indexAt(QPoint(0, 0)), []
        while index.isValid() and self.visualRect(index).top() < self.viewport().height():
            visible_indexes.append(index)
            index = self.indexBelow(index)
        for index in visible_indexes:
            self.taxonomy_model.load_next_batch(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._load_timer.start()
        if self._drop_target.isValid():
            drag_and_drop.draw_drop_indicator(self.viewport(), QRectF(self.visualRect(self._drop_target)))
