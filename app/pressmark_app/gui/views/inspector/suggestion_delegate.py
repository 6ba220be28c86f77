"""The top-level rows of the explanation tree: a category with a check box, a probability and a reject button."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QAbstractItemModel, QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from pressmark.suggestions import Explanation
from pressmark.taxonomy import Category
from pressmark_app.gui.widgets import theme
from pressmark_app.gui.widgets.bar_delegate import BAR_ROLE, BarDelegate, ModelIndex, draw_bar, draw_cell

SUGGESTION_ROLE = Qt.ItemDataRole.UserRole + 2
NUMBER_ROLE = Qt.ItemDataRole.UserRole + 3  # the text of the number key before the name; None omits that column

_CHECK_BOX_WIDTH, _BUTTON_WIDTH = 24, 26  # pixels


class RowStatus(Enum):
    FILED = auto()
    PARTLY_FILED = auto()  # only some of the selected documents have the label
    SUGGESTED = auto()
    BELOW_THRESHOLD = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class SuggestionRow:
    """The display data of one category for the selected documents."""

    scheme_key: int
    category: Category
    parent_path: str
    status: RowStatus
    caption: str
    probability: float | None = None
    explanation: Explanation | None = None

    @property
    def key(self) -> tuple[int, str]:
        return self.scheme_key, self.category.id


class SuggestionDelegate(BarDelegate):
    """Paints the items that have SUGGESTION_ROLE data, and handles clicks on their check box and reject button."""

    check_box_clicked = Signal(object)  # SuggestionRow
    reject_clicked = Signal(object)

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        line_height = option.fontMetrics.height()
        if index.parent().isValid():
            return QSize(0, line_height + 6)
        return QSize(
            0, 2 * line_height + 11 if index.sibling(index.row(), 0).data(SUGGESTION_ROLE) else line_height + 8
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        option.state &= ~QStyle.StateFlag.State_HasFocus
        row: SuggestionRow | None = index.data(SUGGESTION_ROLE)
        if row is None:
            super().paint(painter, option, index)
            return
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        name, cell.text = cell.text, ""
        cell.features &= ~QStyleOptionViewItem.ViewItemFeature.HasCheckIndicator
        draw_cell(painter, cell)
        content_rect = cell.rect.adjusted(_CHECK_BOX_WIDTH, 5, -_BUTTON_WIDTH, -5)
        if (number_text := index.data(NUMBER_ROLE)) is not None:
            painter.save()
            painter.setPen(cell.palette.placeholderText().color())
            painter.drawText(content_rect, Qt.AlignmentFlag.AlignVCenter, number_text)
            painter.restore()
            content_rect.adjust(2 * cell.fontMetrics.horizontalAdvance("0"), 0, 0, 0)
        first_line = QRect(content_rect.left(), content_rect.top(), content_rect.width(), cell.fontMetrics.height())
        second_line = first_line.translated(0, first_line.height() + 1)
        if bar := index.data(BAR_ROLE):
            bar_width = 13 * cell.fontMetrics.horizontalAdvance("0")
            bar_rect = QRect(first_line.right() - bar_width, first_line.top(), bar_width, first_line.height())
            draw_bar(painter, cell, bar_rect if row.caption else bar_rect.translated(0, bar_rect.height() // 2), bar)
            first_line.setRight(bar_rect.left())
            if not row.caption:
                second_line.setRight(bar_rect.left())
        painter.save()
        self._draw_texts(painter, cell, row, name, first_line, second_line)
        painter.restore()
        self._draw_controls(painter, cell, row)

    def _draw_texts(
        self,
        painter: QPainter,
        cell: QStyleOptionViewItem,
        row: SuggestionRow,
        name: str,
        first_line: QRect,
        second_line: QRect,
    ) -> None:
        get_color, is_suggested = cell.palette.color, row.status is RowStatus.SUGGESTED
        painter.setFont(theme.scale_font(cell.font, 0.92))
        painter.setPen(get_color(QPalette.ColorRole.Link if is_suggested else QPalette.ColorRole.PlaceholderText))
        caption_offset = second_line.height() // 2 if row.probability is None else 0
        painter.drawText(second_line.adjusted(0, -caption_offset, -6, 0), Qt.AlignmentFlag.AlignRight, row.caption)
        if caption_offset:
            first_line.setRight(first_line.right() - painter.fontMetrics().horizontalAdvance(row.caption) - 14)
        available_width = second_line.width() - painter.fontMetrics().horizontalAdvance(row.caption) - 14
        painter.setPen(get_color(QPalette.ColorRole.PlaceholderText))
        painter.drawText(
            second_line, painter.fontMetrics().elidedText(row.parent_path, Qt.TextElideMode.ElideLeft, available_width)
        )
        font = theme.scale_font(cell.font, bold=is_suggested)
        font.setStrikeOut(row.status is RowStatus.REJECTED)
        painter.setFont(font)
        if not font.strikeOut():
            painter.setPen(get_color(QPalette.ColorRole.Text))
        if not row.parent_path:
            first_line.setWidth(min(first_line.width(), available_width))
            first_line = first_line.translated(0, first_line.height() // 2)
        painter.drawText(
            first_line, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, first_line.width())
        )

    def _draw_controls(self, painter: QPainter, cell: QStyleOptionViewItem, row: SuggestionRow) -> None:
        check_box_icon = {RowStatus.FILED: "box-on", RowStatus.PARTLY_FILED: "box-partly"}.get(row.status, "box-off")
        button_icon = "undo" if row.status is RowStatus.REJECTED else "close"
        for icon, left in (
            (check_box_icon, cell.rect.left() + 2),
            (button_icon, cell.rect.right() - _BUTTON_WIDTH + 5),
        ):
            theme.get_icon(icon).paint(painter, QRect(left, cell.rect.center().y() - 7, 16, 16))

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: ModelIndex
    ) -> bool:
        row: SuggestionRow | None = index.sibling(index.row(), 0).data(SUGGESTION_ROLE)
        if row is None or not isinstance(event, QMouseEvent) or event.button() != Qt.MouseButton.LeftButton:
            return False
        x = event.position().x()
        is_on_check_box = 0 <= x - option.rect.left() < _CHECK_BOX_WIDTH
        is_on_button = x > option.rect.right() - _BUTTON_WIDTH
        if event.type() == QEvent.Type.MouseButtonPress and (is_on_check_box or is_on_button):
            (self.check_box_clicked if is_on_check_box else self.reject_clicked).emit(row)
        return is_on_check_box or is_on_button
