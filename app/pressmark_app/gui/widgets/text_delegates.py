"""Item delegates that draw right-aligned secondary text."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from pressmark_app.gui.widgets.bar_delegate import ModelIndex, draw_cell

COUNTS_ROLE = Qt.ItemDataRole.UserRole + 1  # (grey count, accent-coloured count), as strings
SECONDARY_TEXT_ROLE = Qt.ItemDataRole.UserRole + 2


class CountDelegate(QStyledItemDelegate):
    """Draws the COUNTS_ROLE data at the right of a row, and elides the item's text to make room."""

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, option.fontMetrics.height() + 9)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        cell_option = QStyleOptionViewItem(option)
        self.initStyleOption(cell_option, index)
        metrics, rect = cell_option.fontMetrics, cell_option.rect.adjusted(0, 0, -8, 0)
        count, accent_count = index.data(COUNTS_ROLE)
        accent_count = f" {accent_count}" if accent_count else ""
        text_width = (
            rect.width() - metrics.horizontalAdvance(count + accent_count) - (12 if cell_option.icon.isNull() else 36)
        )
        cell_option.text = metrics.elidedText(cell_option.text, Qt.TextElideMode.ElideRight, text_width)
        draw_cell(painter, cell_option)
        painter.save()
        for text, role in ((accent_count, QPalette.ColorRole.Link), (count, QPalette.ColorRole.PlaceholderText)):
            painter.setPen(cell_option.palette.color(role))
            painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
            rect.setRight(rect.right() - metrics.horizontalAdvance(text))
        painter.restore()


class SecondaryTextDelegate(QStyledItemDelegate):
    """Draws the SECONDARY_TEXT_ROLE data at the right of a row, elided to the width that the item's text leaves."""

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        cell_option = QStyleOptionViewItem(option)
        self.initStyleOption(cell_option, index)
        draw_cell(painter, cell_option)
        rect = cell_option.rect.adjusted(cell_option.fontMetrics.horizontalAdvance(cell_option.text) + 40, 0, -6, 0)
        secondary_text = cell_option.fontMetrics.elidedText(
            index.data(SECONDARY_TEXT_ROLE) or "", Qt.TextElideMode.ElideRight, rect.width()
        )
        painter.save()
        painter.setPen(cell_option.palette.color(QPalette.ColorRole.PlaceholderText))
        painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, secondary_text)
        painter.restore()
