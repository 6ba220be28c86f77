"""The thumbnail view of the document list. It shares the table's model and selection."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractItemView, QFrame, QStyleOptionViewItem

from pressmark.project.browsing import DocumentRow
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import chips, display_text
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.views.documents.table import DocumentTable
from pressmark_app.gui.views.documents.thumbnail_cache import ThumbnailCache
from pressmark_app.gui.widgets import page_images, theme
from pressmark_app.gui.widgets.bar_delegate import ModelIndex

_MIN_CELL_WIDTH, _IMAGE_HEIGHT, _PADDING, _ICON_SIZE = 160, 130, 7, 16
_TITLE_COLUMN, _CATEGORIES_COLUMN = COLUMNS.index("title"), COLUMNS.index("categories")
_Cursor = QAbstractItemView.CursorAction


class ThumbnailGrid(QAbstractItemView):
    """Computes cell positions arithmetically, because QListView calls the model for every row when it lays them out."""

    def __init__(self, session: ProjectSession, table: DocumentTable) -> None:
        super().__init__()
        self._table, self._model = table, table.document_model
        self.cache = ThumbnailCache(session.task_runner, self)
        self.setModel(self._model)
        self.setSelectionModel(table.selectionModel())
        self.setAccessibleName(self.tr("Thumbnails of the documents"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setDragDropMode(self.DragDropMode.DragOnly)  # dropped files propagate to the window
        self.setAutoScroll(False)  # else restoring the selection after a refresh would scroll
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.cache.thumbnails_loaded.connect(self._request_repaint)
        session.project_changed.connect(self._request_repaint)
        for signal in (self._model.modelReset, self._model.rowsInserted, self._model.rowsRemoved):
            signal.connect(self.updateGeometries)
        table.scrolled_to_row.connect(self._scroll_to_row)

    def get_visible_rows(self) -> range:
        column_count, height, top = self._get_column_count(), self._get_cell_size().height(), self.verticalOffset()
        end = ((top + self.viewport().height()) // height + 1) * column_count
        return range(top // height * column_count, min(end, len(self._model.document_keys)))

    def visualRect(self, index: ModelIndex) -> QRect:
        return self._get_cell_rect(index.row()) if index.isValid() else QRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        return self._model.index(self._get_row_at(point), _TITLE_COLUMN)

    def scrollTo(
        self, index: ModelIndex, hint: QAbstractItemView.ScrollHint = QAbstractItemView.ScrollHint.EnsureVisible
    ) -> None:
        if index.isValid():
            self._scroll_to_row(index.row())

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        column_count, row_count = self._get_column_count(), len(self._model.document_keys)
        page_size = column_count * max(self.viewport().height() // self._get_cell_size().height(), 1)
        steps = {
            _Cursor.MoveLeft: -1,
            _Cursor.MoveRight: 1,
            _Cursor.MoveUp: -column_count,
            _Cursor.MoveDown: column_count,
            _Cursor.MovePageUp: -page_size,
            _Cursor.MovePageDown: page_size,
            _Cursor.MoveHome: -row_count,
            _Cursor.MoveEnd: row_count,
        }
        row = max(0, min(self.currentIndex().row() + steps.get(action, 0), row_count - 1))
        self._scroll_to_row(row)
        return self._model.index(row, _TITLE_COLUMN)

    def setSelection(self, rect: QRect, flags: QItemSelectionModel.SelectionFlag) -> None:
        """Select all rows from the cell at the start of `rect` to the cell at its end."""
        first, last = sorted(map(self._get_row_at, (rect.topLeft(), rect.bottomRight())))
        first, last, selection = max(first, 0), min(last, len(self._model.document_keys) - 1), QItemSelection()
        if first <= last:
            selection.select(self._model.index(first, 0), self._model.index(last, len(COLUMNS) - 1))
        self.selectionModel().select(selection, flags)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def isIndexHidden(self, index: ModelIndex) -> bool:
        return False

    def selectedIndexes(self) -> list[QModelIndex]:
        return self._table.selectedIndexes()

    def startDrag(self, actions: Qt.DropAction) -> None:
        self._table.startDrag(actions)

    def keyboardSearch(self, search: str) -> None:
        """Disable type-ahead search, as in the table."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._table.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def updateGeometries(self) -> None:
        line_count, height = -(-len(self._model.document_keys) // self._get_column_count()), self.viewport().height()
        scroll_bar, cell_height = self.verticalScrollBar(), self._get_cell_size().height()
        scroll_bar.setRange(0, max(line_count * cell_height - height, 0))
        scroll_bar.setSingleStep(cell_height // 4)
        scroll_bar.setPageStep(height)
        self._request_repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = {index: row for index in self.get_visible_rows() if (row := self._model.get_row(index))}
        with QPainter(self.viewport()) as painter:
            for row_index, row in rows.items():
                painter.save()
                self._draw_cell(painter, row_index, row)
                painter.restore()
        max_side = round(_MIN_CELL_WIDTH * self.devicePixelRatioF())
        self.cache.request_thumbnails([row.source for row in rows.values()], max_side)

    def _draw_cell(self, painter: QPainter, row_index: int, row: DocumentRow) -> None:
        palette, metrics, cell = self.palette(), self.fontMetrics(), self._get_cell_rect(row_index)
        if self.selectionModel().isSelected(self._model.index(row_index, _TITLE_COLUMN)):
            painter.fillRect(cell.adjusted(2, 2, -2, -2), palette.highlight())
        painter.setOpacity(0.45 if self._model.is_filtered_out[row_index] else 1)
        content, title = cell.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING), display_text.format_title(row)
        image_rect = QRect(content.topLeft(), QSize(content.width(), _IMAGE_HEIGHT))
        if (image := self.cache.get_thumbnail(row.source)) is not None:
            page_images.draw_fitted_image(painter, image, image_rect)
        else:
            painter.fillRect(image_rect, palette.window())
            painter.setPen(palette.placeholderText().color())
            painter.drawText(
                image_rect.adjusted(6, 6, -6, -6), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, title[:120]
            )
        line = QRect(content.left(), image_rect.bottom() + 4, content.width(), metrics.height())
        icon = theme.get_icon(display_text.describe_review_status(row)[0])
        icon.paint(painter, QRect(line.topLeft(), QSize(_ICON_SIZE, line.height())))
        title_rect = line.adjusted(_ICON_SIZE + 3, 0, 0, 0)
        painter.setPen(palette.text().color())
        painter.drawText(title_rect, 0, metrics.elidedText(title, Qt.TextElideMode.ElideRight, title_rect.width()))
        option = QStyleOptionViewItem()
        option.initFrom(self)
        option.rect = QRect(line.left() - 2, line.bottom() + 1, line.width() + 4, metrics.height() + 10)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chips.draw_chips(painter, option, self._model.index(row_index, _CATEGORIES_COLUMN).data(chips.CHIPS_ROLE))

    def _get_column_count(self) -> int:
        return max(self.viewport().width() // _MIN_CELL_WIDTH, 1)

    def _get_cell_size(self) -> QSize:
        height = _IMAGE_HEIGHT + 2 * self.fontMetrics().height() + 2 * _PADDING + 12
        return QSize(max(self.viewport().width() // self._get_column_count(), 1), height)

    def _get_cell_rect(self, row: int) -> QRect:
        size, (line, column) = self._get_cell_size(), divmod(row, self._get_column_count())
        return QRect(QPoint(column * size.width(), line * size.height() - self.verticalOffset()), size)

    def _get_row_at(self, point: QPoint) -> int:
        """Return the index of the cell at `point`, which may be outside the model's rows."""
        size, column_count = self._get_cell_size(), self._get_column_count()
        column = max(0, min(point.x() // size.width(), column_count - 1))
        return (point.y() + self.verticalOffset()) // size.height() * column_count + column

    def _scroll_to_row(self, row: int) -> None:
        rect = self._get_cell_rect(row)
        distance = min(rect.top(), max(rect.bottom() + 1 - self.viewport().height(), 0))
        self.verticalScrollBar().setValue(self.verticalOffset() + distance)

    def _request_repaint(self) -> None:
        self.viewport().update()
