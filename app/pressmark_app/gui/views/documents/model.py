"""Table model of a document list."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtWidgets import QApplication

from pressmark.known_schemes import is_classification
from pressmark.numeric.array_types import IntArray
from pressmark.project import Project, all_schemes, auditing, browsing, schemes
from pressmark.project.auditing import Finding, LabelIssue
from pressmark.project.browsing import DocumentRow
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.documents.chips import CHIPS_ROLE, ChipGroup
from pressmark_app.gui.views.documents.finding_text import format_summary
from pressmark_app.gui.views.taxonomy.model import format_class_number, format_display_name
from pressmark_app.gui.widgets import message_boxes, theme
from pressmark_app.gui.widgets.bar_delegate import BAR_ROLE, Bar, ModelIndex, format_percent

COLUMNS = (
    "review",
    "title",
    "categories",
    "finding",
    "probability",
    "date",
    "shelfmark",
    "author",
    "isbn",
    "id",
    "source",
)

_Role = Qt.ItemDataRole
# Plain integers, because comparisons with Qt enums would dominate the time spent in `data`.
_DISPLAY, _DECORATION, _TOOLTIP = _Role.DisplayRole.value, _Role.DecorationRole.value, _Role.ToolTipRole.value
_FOREGROUND, _ACCESSIBLE_TEXT, _BAR = _Role.ForegroundRole.value, _Role.AccessibleTextRole.value, int(BAR_ROLE)
_CHIPS, _BACKGROUND = int(CHIPS_ROLE), _Role.BackgroundRole.value
_SUPPORTED_ROLES = frozenset(
    (_DISPLAY, _DECORATION, _TOOLTIP, _FOREGROUND, _ACCESSIBLE_TEXT, _BAR, _CHIPS, _BACKGROUND)
)
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_ROOT_INDEX = QModelIndex()
MAX_CACHED_ROWS = 2000


class DocumentModel(QAbstractTableModel):
    """Rows are stable until they are replaced: a document that leaves the list is only flagged as filtered out."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self.document_keys: IntArray = np.zeros(0, dtype=np.int64)
        self.is_filtered_out = np.zeros(0, dtype=bool)  # per row: the document has left this list
        self._row_cache: dict[int, dict[int, DocumentRow]] = {}  # by row index, then by scheme key
        self._list_name = ""
        self._finding_lookups: list[Callable[[int], Finding | None]] = []  # [current, at the last reset]

    def set_scheme(self, project: Project) -> None:
        """Show the probabilities and findings of the scheme of `project`, and keep the rows."""
        self._project = project
        self._row_cache.clear()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(COLUMNS) - 1)
        if self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, len(COLUMNS) - 1))

    def reset_documents(self, document_keys: IntArray, list_name: str = "") -> None:
        """Replace all rows with `document_keys`; `list_name` selects the findings to show."""
        self.beginResetModel()
        self._list_name = list_name
        self._finding_lookups = (
            [auditing.findings(self._project, list_name)] * 2 if list_name in browsing.AUDIT_LISTS else []
        )
        self._set_document_keys(document_keys)
        self.endResetModel()

    def replace_rows_from(self, first_row: int, new_keys: IntArray) -> None:
        """Keep the rows before `first_row`, and replace the rest with the `new_keys` that are not among those."""
        kept_keys = self.document_keys[:first_row]
        document_keys = np.concatenate([kept_keys, new_keys[~np.isin(new_keys, kept_keys)]])
        old_count, new_count = len(self.document_keys), len(document_keys)
        if new_count > old_count:
            self.beginInsertRows(_ROOT_INDEX, old_count, new_count - 1)
        elif new_count < old_count:
            self.beginRemoveRows(_ROOT_INDEX, new_count, old_count - 1)
        self._set_document_keys(document_keys)
        if new_count > old_count:
            self.endInsertRows()
        elif new_count < old_count:
            self.endRemoveRows()

    def update_membership(self, member_keys: IntArray, changed_keys: IntArray | None) -> None:
        """Flag the rows that are not in `member_keys` as filtered out, and emit `dataChanged` for affected rows.

        `changed_keys` are the modified documents; None means that any document may have changed.
        """
        was_filtered_out, self.is_filtered_out = self.is_filtered_out, ~np.isin(self.document_keys, member_keys)
        if self._finding_lookups:
            self._finding_lookups[0] = auditing.findings(self._project, self._list_name)
        if changed_keys is None or self._finding_lookups:
            changed_rows = np.arange(len(self.document_keys))
        else:
            changed_rows = np.flatnonzero(
                np.isin(self.document_keys, changed_keys) | (was_filtered_out != self.is_filtered_out)
            )
        if len(changed_rows):
            first, last = int(changed_rows[0]), int(changed_rows[-1])
            self._row_cache = {
                row_index: row for row_index, row in self._row_cache.items() if not first <= row_index <= last
            }
            self.dataChanged.emit(self.index(first, 0), self.index(last, len(COLUMNS) - 1))

    def _set_document_keys(self, document_keys: IntArray) -> None:
        self.document_keys, self.is_filtered_out = document_keys, np.zeros(len(document_keys), dtype=bool)
        self._row_cache.clear()

    def get_row(self, row_index: int) -> DocumentRow | None:
        return self._get_scheme_rows(row_index).get(self._project.scheme_key)

    def _get_scheme_rows(self, row_index: int) -> dict[int, DocumentRow]:
        if row_index not in self._row_cache:
            if len(self._row_cache) > MAX_CACHED_ROWS:
                self._row_cache.clear()
            self._row_cache[row_index] = all_schemes.get_rows(self._project, int(self.document_keys[row_index]))
        return self._row_cache[row_index]

    def get_finding(self, row_index: int) -> Finding | None:
        """Return the current audit finding for the row, or None if it has none or this is not an audit list."""
        return self._finding_lookups[0](int(self.document_keys[row_index])) if self._finding_lookups else None

    def _get_displayed_finding(self, row_index: int) -> Finding | None:
        """Return the current finding or, once that is resolved, the finding from when the list was loaded."""
        if not self._finding_lookups:
            return None
        return self.get_finding(row_index) or self._finding_lookups[1](int(self.document_keys[row_index]))

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.document_keys)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ACCESSIBLE_TEXT, _TOOLTIP) or orientation != Qt.Orientation.Horizontal:
            return None
        if role == _TOOLTIP:
            return message_boxes.format_tooltip(self.tr("Click to sort; right-click to choose columns."))
        title = display_text.get_column_title(COLUMNS[section])
        if COLUMNS[section] == "categories" and len(self._project.snapshots) > 1:
            return " · ".join(scheme.scheme_name for scheme in self._project.schemes)
        if COLUMNS[section] == "probability":
            return schemes.qualify_title(self._project, title)
        return "" if role == _DISPLAY and not section else title

    def data(self, index: ModelIndex, role: int = _DISPLAY) -> Any:
        if role not in _SUPPORTED_ROLES or not (row := self.get_row(index.row())):
            return None
        column = COLUMNS[index.column()]
        if role == _BACKGROUND:  # alternate the colour per duplicate set or cluster, not per row
            finding, palette = self._get_displayed_finding(index.row()), QApplication.palette
            if not finding or isinstance(finding, LabelIssue):
                return None
            return palette().window() if finding.index % 2 else palette().base()
        if column == "finding" and role in (_DISPLAY, _ACCESSIBLE_TEXT, _TOOLTIP):
            text = format_summary(finding) if (finding := self._get_displayed_finding(index.row())) else ""
            return message_boxes.format_tooltip(text) if role == _TOOLTIP else text
        if role == _DISPLAY:
            return None if column in ("review", "categories", "probability") else _format_cell(row, column)
        if role == _CHIPS:
            return self._build_chip_groups(index.row()) if column == "categories" else None
        if role == _DECORATION:
            return theme.get_icon(display_text.describe_review_status(row)[0]) if column == "review" else None
        if role == _BAR:
            if column != "probability" or not (probabilities := _get_probabilities(row)):
                return None
            return Bar(probabilities[0], format_percent(probabilities[0]), is_muted=row.has_fallback_suggestion)
        if role == _FOREGROUND:
            if self.is_filtered_out[index.row()] or (column == "title" and not row.title):
                return QApplication.palette().placeholderText()
            return None
        if column == "categories":
            text = display_text.format_scheme_categories(self._project, self._get_scheme_rows(index.row()))
        else:
            text = _format_cell(row, column)
        return text if role == _ACCESSIBLE_TEXT else message_boxes.format_tooltip(text)

    def _build_chip_groups(self, row_index: int) -> list[ChipGroup]:
        rows, groups = self._get_scheme_rows(row_index), []
        for scheme_key, row in rows.items():
            # Beside other schemes, a class is shown by its number alone.
            is_class = is_classification(self._project.select_scheme(scheme_key).scheme_name)
            is_compact = len(rows) > 1 and is_class
            format_class = format_class_number if is_compact else format_display_name
            filed_names, suggested_names = (
                [format_class(item.category) if is_class else item.category.label for item in items]
                for items in (row.labels, display_text.get_assigned_suggestions(row))
            )
            groups.append(ChipGroup(filed_names, suggested_names, row.has_fallback_suggestion, 1 if is_compact else 2))
        return groups


def _get_probabilities(row: DocumentRow) -> list[float]:
    if row.filing_probability:
        return [row.filing_probability]
    return [suggestion.probability for suggestion in display_text.get_assigned_suggestions(row)]


def _format_cell(row: DocumentRow, column: str) -> str:
    match column:
        case "review":
            return display_text.describe_review_status(row)[1]
        case "title":
            return display_text.format_title(row)
        case "probability":
            return "; ".join(map(format_percent, _get_probabilities(row)))
        case "id" | "source":
            return row.id if column == "id" else row.source
    return row.details.get(column, "")
