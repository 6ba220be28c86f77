"""Item delegate that draws a numeric value as a horizontal bar."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

BAR_ROLE = Qt.ItemDataRole.UserRole  # item data role of a cell's Bar
NEGATIVE_COLOR = QColor("#d9663f")

BAR_HEIGHT = 6
PADDING = 5
BAR_WIDTH_DIGITS = 11

type ModelIndex = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Bar:
    """The bar of one cell, and the text drawn at its right."""

    length: float  # in [0, 1], or in [-1, 1] if is_two_sided
    text: str
    is_two_sided: bool = False
    is_muted: bool = False  # grey instead of the accent colour


def format_percent(fraction: float) -> str:
    """Return `fraction` as a percentage from "<1%" to "99%"; an estimate is never shown as 0% or 100%."""
    return "<1%" if fraction < 0.005 else f"{min(fraction, 0.99):.0%}"


def format_signed(value: float) -> str:
    """Return `value` with two decimals and a sign, or "0.00" if it rounds to zero."""
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0.00"


class BarDelegate(QStyledItemDelegate):
    """Draws the BAR_ROLE data of a cell to the right of its text, or across the cell if it has no text."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        bar: Bar | None = index.data(BAR_ROLE)
        if bar is None:
            super().paint(painter, option, index)
            return
        cell_option = QStyleOptionViewItem(option)
        self.initStyleOption(cell_option, index)
        bar_rect = QRect(cell_option.rect)
        if cell_option.text:
            bar_rect.setLeft(bar_rect.right() - BAR_WIDTH_DIGITS * cell_option.fontMetrics.horizontalAdvance("0"))
            text_width = bar_rect.left() - cell_option.rect.left() - PADDING
            cell_option.text = cell_option.fontMetrics.elidedText(
                cell_option.text, Qt.TextElideMode.ElideRight, text_width
            )
        draw_cell(painter, cell_option)
        draw_bar(painter, cell_option, bar_rect, bar)


def draw_cell(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """Draw the background, icon and text of an item in the application's style."""
    QApplication.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget)


def draw_bar(painter: QPainter, option: QStyleOptionViewItem, rect: QRect, bar: Bar) -> None:
    """Draw `bar` and its right-aligned text inside `rect`."""
    palette, rect = option.palette, rect.adjusted(PADDING, 0, -PADDING, 0)
    # Reserve the width of the widest possible text, so that the bars of a column align.
    widest_text = "99%" if bar.text.endswith("%") else "+0.00" if bar.is_two_sided else "0.00"
    text_width = max(map(option.fontMetrics.horizontalAdvance, (widest_text, bar.text)))
    track = QRectF(rect.left(), rect.center().y() - BAR_HEIGHT / 2 + 1, rect.width() - text_width - PADDING, BAR_HEIGHT)
    start, scale = (track.center().x(), track.width() / 2) if bar.is_two_sided else (track.left(), track.width())
    filled_rect = QRectF(start, track.top(), scale * max(-1.0, min(1.0, bar.length)), BAR_HEIGHT).normalized()
    track_color = QColor(palette.color(QPalette.ColorRole.Text))
    track_color.setAlpha(24)
    fill_color = palette.color(QPalette.ColorRole.PlaceholderText if bar.is_muted else QPalette.ColorRole.Accent)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for shape, brush in ((track, track_color), (filled_rect, NEGATIVE_COLOR if bar.length < 0 else fill_color)):
        painter.setBrush(brush)
        painter.drawRoundedRect(shape, 2, 2)
    is_selected = option.state & QStyle.StateFlag.State_Selected
    painter.setPen(palette.color(QPalette.ColorRole.HighlightedText if is_selected else QPalette.ColorRole.Text))
    painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, bar.text)
    painter.restore()
