"""Visibility and widths of the document table's columns."""

from statistics import median

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from pressmark.documents import DETAIL_FIELDS
from pressmark.project import Project, browsing
from pressmark.project.browsing import View
from pressmark_app.gui.session import menus
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.widgets import user_settings

_ICON_WIDTH = 26
# column -> (minimum width in digits, stretch factor)
_COLUMN_WIDTHS = {
    "title": (28, 5),
    "categories": (20, 3),
    "finding": (21, 4),
    "probability": (10, 0),
    "date": (11, 0),
    "author": (12, 1),
    "isbn": (16, 0),
}
_DEFAULT_COLUMN_WIDTH = (10, 0)
_EXTRA_SCHEME_WIDTH_DIGITS = 11  # of the categories column, for each scheme after the first
MAX_TITLE_WIDTH_DIGITS, TITLE_SAMPLE_SIZE = 39, 20
_HIDDEN_BY_DEFAULT = ("id", "source")


class DocumentHeader(QHeaderView):
    """Distributes the table's width among the columns that the user has not resized."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table, self._detail_fields, self._is_resizing = table, set[str](), False
        self._title_width, self._is_audit_list, self._has_suggestions = 0, False, True
        self._scheme_count = 1
        table.setHorizontalHeader(self)
        # With the table's selection model, each repaint after Select All would query every row.
        self.setSelectionModel(QItemSelectionModel(table.model(), self))
        self.setSectionsClickable(True)
        self.setSortIndicatorShown(True)
        self.setSortIndicatorClearable(True)
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setMinimumSectionSize(_ICON_WIDTH)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_column_menu)
        self.sectionResized.connect(self._save_column_width)

    def adapt_to_project(self, project: Project) -> None:
        """Show the detail columns that `project` has values for, reserving the median title width for the title."""
        self._detail_fields = set(browsing.get_detail_fields(project))
        document_keys = browsing.listed(project, View())
        rows = (
            browsing.get_row(project, document_key)
            for document_key in document_keys[:: len(document_keys) // TITLE_SAMPLE_SIZE + 1].tolist()
        )
        self._title_width = int(median([self.fontMetrics().horizontalAdvance(row.title) for row in rows if row] or [0]))
        self.set_scheme_count(len(project.snapshots))

    def set_scheme_count(self, scheme_count: int) -> None:
        self._scheme_count = scheme_count
        self.fit_columns()

    def set_list_mode(self, *, is_audit_list: bool, has_suggestions: bool) -> None:
        """Show the finding column in an audit list; elsewhere show the probability column if `has_suggestions`."""
        if (is_audit_list, has_suggestions) != (self._is_audit_list, self._has_suggestions):
            self._is_audit_list, self._has_suggestions = is_audit_list, has_suggestions
            self.fit_columns()

    def reset_layout(self) -> None:
        user_settings.remove_value("columns")
        self.fit_columns()

    def fit_columns(self) -> None:
        """Give each visible column its minimum width, and distribute the remaining width by stretch factor."""
        self._is_resizing, digit_width = True, self.fontMetrics().horizontalAdvance("0")
        visible_columns = [column for column in COLUMNS[1:] if self._is_column_visible(column)]
        user_widths = {column: user_settings.get_value(f"columns/{column}/width", 0) for column in visible_columns}
        min_widths = {
            column: user_widths[column] or _COLUMN_WIDTHS.get(column, _DEFAULT_COLUMN_WIDTH)[0] * digit_width
            for column in visible_columns
        }
        if user_widths.get("categories") == 0:
            min_widths["categories"] += (self._scheme_count - 1) * _EXTRA_SCHEME_WIDTH_DIGITS * digit_width
        if not user_widths["title"] and not self._is_audit_list and self._scheme_count == 1:
            min_widths["title"] = max(min_widths["title"], min(self._title_width, MAX_TITLE_WIDTH_DIGITS * digit_width))
        stretch_factors = {
            column: 0 if user_widths[column] else _COLUMN_WIDTHS.get(column, _DEFAULT_COLUMN_WIDTH)[1]
            for column in visible_columns
        }
        available_width = self._table.viewport().width() - _ICON_WIDTH
        # Detail columns that do not fit overflow to the right, and take no width from the visible columns.
        while (
            len(stretch_factors) > 1
            and sum(min_widths[column] for column in stretch_factors) > available_width
            and list(stretch_factors)[-1] not in COLUMNS[:5]
        ):
            stretch_factors.popitem()
        extra_width = max(0, available_width - sum(min_widths[column] for column in stretch_factors))
        stretch_unit = extra_width / (sum(stretch_factors.values()) or 1)
        self.resizeSection(0, _ICON_WIDTH)
        for section, column in enumerate(COLUMNS[1:], 1):
            self.setSectionHidden(section, column not in visible_columns)
            if column in visible_columns:
                self.resizeSection(section, min_widths[column] + int(stretch_unit * stretch_factors.get(column, 0)))
        self._is_resizing = False

    def _is_column_visible(self, column: str) -> bool:
        if column == "finding" or (column == "probability" and self._is_audit_list):
            return column == "finding" and self._is_audit_list
        has_values = (
            self._has_suggestions
            if column == "probability"
            else column not in DETAIL_FIELDS or column in self._detail_fields
        )
        return has_values and user_settings.get_value(f"columns/{column}/shown", column not in _HIDDEN_BY_DEFAULT)

    def _save_column_width(self, section: int, old_width: int, width: int) -> None:
        if not self._is_resizing and width and QApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            user_settings.set_value(f"columns/{COLUMNS[section]}/width", width)

    def _show_column_menu(self, point: QPoint) -> None:
        menu = menus.create_context_menu(self, ())
        for column in (column for column in COLUMNS[2:] if column != "finding"):
            action = menu.addAction(display_text.get_column_title(column))
            action.setCheckable(True)
            action.setChecked(self._is_column_visible(column))
            action.setEnabled(column not in DETAIL_FIELDS or column in self._detail_fields)
            action.toggled.connect(lambda is_visible, column=column: self._set_column_visible(column, is_visible))
        menu.popup(self.mapToGlobal(point))

    def _set_column_visible(self, column: str, is_visible: bool) -> None:
        user_settings.set_value(f"columns/{column}/shown", is_visible)
        self.fit_columns()
