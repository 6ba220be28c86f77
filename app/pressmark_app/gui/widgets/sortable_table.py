"""A read-only table that sorts, filters and copies tens of thousands of rows without blocking the event loop."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QTableView

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.utils.cell_escaping import escape_formula
from pressmark_app.gui.widgets.bar_delegate import BAR_ROLE, NEGATIVE_COLOR, Bar, BarDelegate, ModelIndex
from pressmark_app.gui.widgets.basic import with_accessible_name
from pressmark_app.gui.widgets.message_boxes import format_tooltip

Role = Qt.ItemDataRole
_ROOT = QModelIndex()
MAX_SHADE_ALPHA = 0.65  # keeps the text readable
MAX_TOOLTIP_LENGTH = 600


@dataclass(frozen=True)
class Column:
    """The values of one table column (a sequence of strings or a numeric array) and their presentation."""

    title: str
    values: Sequence[str] | IntArray | FloatArray
    help: str = ""
    formatter: Callable[[Any], str] = "{:,}".format  # applies to numeric values
    has_bars: bool = False  # draws the values, which must be in [0, 1], as bars
    shade_scale: float = 0  # the value that gets the strongest background colour; 0 disables shading
    best_value: float | None = None  # cells that format like this value are emphasised
    stretch: float = 1  # stretch factor of a text column; 0 fits it to its contents (few distinct values only)
    max_chars: int = 40  # maximum width in characters if `stretch` is 0
    is_muted: bool = False
    is_centered: bool = False
    get_tooltip: Callable[[int], str] | None = None  # maps a row index to its tooltip; the default is the cell text

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def get_text(self, row: int) -> str:
        value = self.values[row]
        return " ".join(value.split()) if isinstance(value, str) else self.formatter(value)

    def is_best(self, row: int) -> bool:
        return self.best_value is not None and self.get_text(row) == self.formatter(self.best_value)

    @cached_property
    def casefolded_values(self) -> list[str]:
        return [str(value).casefold() for value in self.values]

    def argsort(self, descending: bool) -> IntArray:
        """Return the row indices in stable sorted order; strings compare case-insensitively."""
        if isinstance(self.values, np.ndarray):
            return np.argsort(-self.values if descending else self.values, kind="stable")
        return np.array(
            sorted(range(len(self.values)), key=self.casefolded_values.__getitem__, reverse=descending), np.intp
        )


class _ColumnTableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = ()
        # indices into the columns' values, filtered and in display order
        self.visible_rows: IntArray = np.zeros(0, np.intp)

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.visible_rows)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.DisplayRole:
            return _wrap_title(column.title) if column.is_numeric else column.title
        if role == Role.TextAlignmentRole:  # the sort indicator would cover a right-aligned title
            return Qt.AlignmentFlag.AlignCenter if column.is_numeric else _get_alignment(column)
        return format_tooltip(column.help) if role == Role.ToolTipRole else None

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> object:
        column, row = self.columns[index.column()], int(self.visible_rows[index.row()])
        if role == Role.DisplayRole:
            return "" if column.has_bars else column.get_text(row)
        if role == Role.AccessibleTextRole:
            return column.get_text(row)
        if role == Role.TextAlignmentRole:
            return _get_alignment(column)
        if role == Role.ToolTipRole:
            text = (
                column.get_tooltip(row)
                if column.get_tooltip
                else column.help
                if column.is_numeric
                else column.get_text(row)
            )
            return format_tooltip(text[:MAX_TOOLTIP_LENGTH])
        if role == BAR_ROLE and column.has_bars:
            return Bar(
                float(column.values[row]),
                column.get_text(row),
                is_muted=column.best_value is not None and not column.is_best(row),
            )
        if role == Role.BackgroundRole and column.shade_scale:
            return _get_shade_color(float(column.values[row]) / column.shade_scale)
        if role == Role.ForegroundRole and column.is_muted:
            return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == Role.FontRole and not column.has_bars and column.is_best(row):
            bold = QFont()
            bold.setBold(True)
            return bold
        return None


class SortableTable(QTableView):
    """Row indices in methods and signals refer to `Column.values`, independent of sorting and filtering."""

    row_activated = Signal(int)
    row_selected = Signal(int)

    def __init__(self, accessible_name: str, sortable: bool = True) -> None:
        super().__init__()
        self._model, self._filter_text = _ColumnTableModel(self), ""
        self._row_keys: Sequence[str] = ()
        self._search_prefix, self._last_search_time = "", 0.0
        self.setModel(self._model)
        self.setAccessibleName(accessible_name)
        self.setItemDelegate(BarDelegate(self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSectionsClickable(sortable)
        header.setSortIndicatorShown(sortable)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._reset_rows_and_scroll)
        self.activated.connect(lambda index: self.row_activated.emit(int(self._model.visible_rows[index.row()])))
        self.selectionModel().currentRowChanged.connect(self._emit_row_selected)

    def set_columns(self, columns: Sequence[Column], row_keys: Sequence[str] = ()) -> None:
        """Replace the data, preserving the sort column, the filter and the scroll position.

        If `row_keys` identifies each row, the selection is preserved too, even if the row's index changes.
        """
        row, scroll_position = self.get_current_row(), self.verticalScrollBar().value()
        selected_key = self._row_keys[row] if row is not None and self._row_keys else None
        self._row_keys = row_keys
        self._preserve_sort_column(columns)
        self._reset_rows(
            columns, row_keys.index(selected_key) if selected_key is not None and selected_key in row_keys else None
        )
        self._resize_columns()
        self.verticalScrollBar().setValue(scroll_position)

    def create_filter_edit(self, placeholder: str) -> QLineEdit:
        """Return a line edit that filters the table to the rows that contain all of its words."""
        filter_edit = with_accessible_name(QLineEdit(placeholderText=placeholder, clearButtonEnabled=True), placeholder)
        filter_edit.textChanged.connect(self._set_filter_text)
        return filter_edit

    def get_current_row(self) -> int | None:
        index = self.currentIndex()
        return int(self._model.visible_rows[index.row()]) if index.isValid() else None

    def set_current_row(self, row: int | None) -> None:
        """Select `row` without emitting `row_selected`; do nothing if it is None or filtered out."""
        for view_row in np.flatnonzero(self._model.visible_rows == row).tolist():
            self.blockSignals(True)
            self.setCurrentIndex(self._model.index(view_row, 0))
            self.blockSignals(False)

    def format_as_tsv(self, rows: Sequence[int] | None = None) -> str:
        """Return `rows` as tab-separated text for spreadsheets; if `rows` is None, the header and all rows."""
        columns = self._model.columns
        lines = [[column.title for column in columns]] if rows is None else []
        for row in range(_count_rows(columns)) if rows is None else rows:
            lines.append(
                [
                    column.get_text(row) if column.is_numeric else escape_formula(column.get_text(row))
                    for column in columns
                ]
            )
        return "".join("\t".join(cells) + "\n" for cells in lines)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            row = self.get_current_row()
            QApplication.clipboard().setText(self.format_as_tsv(None if row is None else [row]))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Search the cached first column, because Qt's implementation calls `data()` for every row."""
        is_continuation = (time.monotonic() - self._last_search_time) * 1000 < QApplication.keyboardInputInterval()
        self._search_prefix = self._search_prefix * is_continuation + search.casefold()
        self._last_search_time = time.monotonic()
        if self._model.columns:
            names, rows = self._model.columns[0].casefolded_values, self._model.visible_rows.tolist()
            start = max(self.currentIndex().row() + (not is_continuation), 0)
            match = next(
                (row for row in rows[start:] + rows[:start] if names[row].startswith(self._search_prefix)), None
            )
            if match is not None:
                self.setCurrentIndex(self._model.index(rows.index(match), 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._filter_text.strip() and not len(self._model.visible_rows):
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                note = self.tr("Nothing matches what you typed.")
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, note)

    def _preserve_sort_column(self, columns: Sequence[Column]) -> None:
        """Move the sort indicator to the entry of `columns` with the same title, or clear it."""
        header, titles = self.horizontalHeader(), [column.title for column in columns]
        if 0 <= (section := header.sortIndicatorSection()) < len(self._model.columns):
            title = self._model.columns[section].title
            header.setSortIndicator(titles.index(title) if title in titles else -1, header.sortIndicatorOrder())

    def _emit_row_selected(self) -> None:
        if (row := self.get_current_row()) is not None:
            self.row_selected.emit(row)

    def _set_filter_text(self, text: str) -> None:
        self._filter_text = text
        self._reset_rows_and_scroll()

    def _reset_rows_and_scroll(self) -> None:
        self._reset_rows(self._model.columns, self.get_current_row())
        self.scrollToTop()

    def _reset_rows(self, columns: Sequence[Column], selected_row: int | None) -> None:
        """Reset the model to the sorted and filtered rows of `columns`, and select `selected_row`."""
        header, row_count = self.horizontalHeader(), _count_rows(columns)
        rows: IntArray = np.arange(row_count)
        if 0 <= header.sortIndicatorSection() < len(columns):
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows = columns[header.sortIndicatorSection()].argsort(descending)
        for word in self._filter_text.casefold().split():
            is_match = np.zeros(row_count, bool)
            for column in columns:
                if not column.is_numeric:
                    is_match |= np.array([word in text for text in column.casefolded_values], bool)
            rows = rows[is_match[rows]]
        self._model.beginResetModel()
        self._model.columns, self._model.visible_rows = columns, rows
        self._model.endResetModel()
        self.set_current_row(selected_row)

    def _resize_columns(self) -> None:
        """Give numeric and fitted columns a fixed width, and divide the remaining width by `Column.stretch`."""
        columns, metrics = self._model.columns, self.fontMetrics()
        digit_width, fixed_widths = metrics.horizontalAdvance("0"), {}
        for index, column in enumerate(columns):
            if column.is_numeric:
                title_width = max(map(metrics.horizontalAdvance, _wrap_title(column.title).splitlines()))
                header_width = title_width + (2 if column.is_centered else 4) * digit_width
                fixed_widths[index] = max(
                    header_width, (20 if column.has_bars else 7 if column.is_centered else 9) * digit_width
                )
            elif not column.stretch:
                text_width = max((metrics.horizontalAdvance(text[:100]) for text in set(column.values)), default=0)
                fixed_widths[index] = (
                    max(min(text_width, column.max_chars * digit_width), metrics.horizontalAdvance(column.title))
                    + 2 * digit_width
                )
        total_stretch = sum(column.stretch for index, column in enumerate(columns) if index not in fixed_widths)
        free_width = max(self.viewport().width() - sum(fixed_widths.values()), 26 * digit_width)
        for index, column in enumerate(columns):
            self.setColumnWidth(index, fixed_widths.get(index) or int(free_width * column.stretch / total_stretch))


def _count_rows(columns: Sequence[Column]) -> int:
    return len(columns[0].values) if columns else 0


def _get_alignment(column: Column) -> Qt.AlignmentFlag:
    if column.is_centered:
        return Qt.AlignmentFlag.AlignCenter
    return (
        Qt.AlignmentFlag.AlignRight if column.is_numeric else Qt.AlignmentFlag.AlignLeft
    ) | Qt.AlignmentFlag.AlignVCenter


def _get_shade_color(strength: float) -> QColor:
    color = QColor(NEGATIVE_COLOR if strength < 0 else QApplication.palette().color(QPalette.ColorRole.Accent))
    color.setAlphaF(MAX_SHADE_ALPHA * min(abs(strength), 1))
    return color


def _wrap_title(title: str) -> str:
    """Return `title` with a line break at the space nearest to its middle, unless it is short."""
    space_indices = [index for index, character in enumerate(title) if character == " "]
    if not space_indices or len(title) < 11:
        return title
    middle = min(space_indices, key=lambda index: abs(2 * index - len(title)))
    return f"{title[:middle]}\n{title[middle + 1 :]}"
