"""Item delegate that draws categories as chips: filled if filed, dashed if suggested, dotted for a fallback."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from pressmark_app.gui.widgets.bar_delegate import BarDelegate, ModelIndex

CHIPS_ROLE = Qt.ItemDataRole.UserRole + 1  # a ChipGroup for each scheme

_PADDING, _SPACING, MIN_CHIP_WIDTH = 6, 4, 48
_FILL_COLOR = QColor(128, 140, 150, 52)


class ChipGroup(NamedTuple):
    """The category names of one document in one scheme."""

    filed: list[str]
    suggested: list[str]
    is_fallback: bool
    stretch: int  # its share of the cell's width


class ChipDelegate(BarDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        option.state &= ~QStyle.StateFlag.State_HasFocus  # selection is by row, so no cell gets a focus frame
        super().paint(painter, option, index)
        if chips := index.data(CHIPS_ROLE):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_chips(painter, option, chips)
            painter.restore()


def draw_chips(painter: QPainter, option: QStyleOptionViewItem, groups: Sequence[ChipGroup]) -> None:
    """Draw `groups` side by side in `option.rect`. Their widths do not depend on the names, so that rows align."""
    rect = QRectF(option.rect)
    stretch_unit = rect.width() / sum(group.stretch for group in groups)
    for group in groups:
        rect.setWidth(group.stretch * stretch_unit)
        _draw_group(painter, option, rect, group)
        rect.moveLeft(rect.right())


def _draw_group(painter: QPainter, option: QStyleOptionViewItem, rect: QRectF, group: ChipGroup) -> None:
    """Draw as many chips as fit into `rect`, followed by "+N" for the remaining ones."""
    filed, suggested, is_fallback, _ = group
    metrics, palette, names = option.fontMetrics, option.palette, [*filed, *suggested]
    free_rect = rect.adjusted(2.5, 2.5, -2.5, -2.5)
    text_color = (palette.placeholderText() if is_fallback else palette.link()).color()
    outline_color = QColor(text_color)
    outline_color.setAlpha(70 if is_fallback else 120)
    outline_pen = QPen(outline_color, 1, Qt.PenStyle.DotLine if is_fallback else Qt.PenStyle.DashLine)
    for index, name in enumerate(names):
        remaining_count = len(names) - index - 1
        available_width = free_rect.width() - (
            metrics.horizontalAdvance(f"+{remaining_count}") + _SPACING if remaining_count else 0
        )
        full_width = metrics.horizontalAdvance(name) + 2 * _PADDING + 1
        if index and available_width < min(full_width, MIN_CHIP_WIDTH):
            painter.setPen(palette.placeholderText().color())
            painter.drawText(free_rect, Qt.AlignmentFlag.AlignVCenter, f"+{remaining_count + 1}")
            return
        chip_rect = QRectF(free_rect.left(), free_rect.top(), min(full_width, available_width), free_rect.height())
        is_filed = index < len(filed)
        painter.setPen(QPen(Qt.PenStyle.NoPen) if is_filed else outline_pen)
        painter.setBrush(_FILL_COLOR if is_filed else Qt.GlobalColor.transparent)
        painter.drawRoundedRect(chip_rect, 4, 4)
        painter.setPen(palette.text().color() if is_filed else text_color)
        elided_name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(chip_rect.width()) - 2 * _PADDING)
        painter.drawText(
            chip_rect.adjusted(_PADDING, 0, 0, 0),
            Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine,
            elided_name,
        )
        free_rect.setLeft(chip_rect.right() + _SPACING)
