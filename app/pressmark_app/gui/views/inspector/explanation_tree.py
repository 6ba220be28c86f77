"""The tree of a document's labels and suggestions; each row expands to its score breakdown."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QTreeWidgetItem

from pressmark_app.gui.session import menus
from pressmark_app.gui.views.inspector.number_keys import RowKey, assign_numbers
from pressmark_app.gui.views.inspector.suggestion_delegate import (
    NUMBER_ROLE,
    SUGGESTION_ROLE,
    RowStatus,
    SuggestionDelegate,
    SuggestionRow,
)
from pressmark_app.gui.views.taxonomy.model import format_display_name
from pressmark_app.gui.widgets import message_boxes, theme
from pressmark_app.gui.widgets.bar_delegate import format_percent
from pressmark_app.gui.widgets.breakdown_tree import NODE_ROLE, BreakdownTree, Node

type ItemPath = tuple[int | str, ...]

MAX_NOTATION_LENGTH = 8  # a longer notation would leave too little width for the name


class SchemeHeading(NamedTuple):
    text: str
    tooltip: str


class ExplanationTree(BreakdownTree):
    evidence_changed = Signal(object)
    check_box_clicked = Signal(object)  # SuggestionRow
    reject_clicked = Signal(object)
    category_requested = Signal(int, str)  # scheme key, category id

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[SuggestionRow] = []
        self.row_items: list[QTreeWidgetItem] = []  # aligned with `rows`
        self.example_keys_by_scheme: Mapping[int, Mapping[int, int]] = {}
        self._numbers: dict[RowKey, int] = {}
        self._should_expand_first_row = False  # remembers the first row's expansion across documents
        self._is_populating = False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        delegate = SuggestionDelegate(self)
        self.setItemDelegate(delegate)
        # Queued, because the slots rebuild the row whose event Qt is still handling.
        delegate.check_box_clicked.connect(self.check_box_clicked, Qt.ConnectionType.QueuedConnection)
        delegate.reject_clicked.connect(self.reject_clicked, Qt.ConnectionType.QueuedConnection)
        self.itemSelectionChanged.connect(self._emit_evidence_changed)
        self.itemExpanded.connect(self._track_expansion)
        self.itemCollapsed.connect(self._track_expansion)
        self.customContextMenuRequested.connect(self._show_context_menu)

    def show_rows(
        self, rows: Sequence[SuggestionRow], headings: Mapping[int, SchemeHeading], *, is_same_selection: bool
    ) -> None:
        """Display `rows`, grouped under `headings` (by scheme key) if there are several.

        If `is_same_selection`, preserve order, expansion and selection, so no row moves mid-click. A scheme's order is
        reset only for a new SUGGESTED row: Accept would confirm it, and at the end it could be overlooked.
        """
        previous_indices = {row.key: index for index, row in enumerate(self.rows) if is_same_selection}
        reset_keys = {
            row.scheme_key for row in rows if row.status is RowStatus.SUGGESTED and row.key not in previous_indices
        }
        previous_indices = {key: index for key, index in previous_indices.items() if key[0] not in reset_keys}
        previously_filed_keys = {row.key for row in self.rows if row.status is RowStatus.FILED}
        items = self._get_items_by_path() if is_same_selection else {}
        expanded_paths = [path for path, item in items.items() if item.isExpanded()]
        selected_paths = [path for path, item in items.items() if item.isSelected()]
        scroll_position = self.verticalScrollBar().value() if previous_indices else 0
        self._is_populating = True
        end_index = len(self.rows)
        self.rows = sorted(rows, key=lambda row: (row.scheme_key, previous_indices.get(row.key, end_index)))
        # With one scheme the numbers are not displayed, so they must be the positions.
        kept_numbers = {key: n for key, n in self._numbers.items() if key in previous_indices and len(headings) > 1}
        self._numbers = assign_numbers([row.key for row in self.rows], list(headings), kept_numbers)
        self._add_items(headings)
        if self._should_expand_first_row and self.rows:
            expanded_paths.insert(0, self.rows[0].key)
        for path in expanded_paths:
            if (item := self._get_items_by_path().get(path)) and item.data(0, NODE_ROLE) != Node():
                item.setExpanded(True)
        self.setAutoScroll(False)
        for item in filter(None, map(self._get_items_by_path().get, selected_paths)):
            self.setCurrentItem(item)
        self.setAutoScroll(True)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scroll_position)
        for row, item in zip(self.rows, self.row_items, strict=True) if previous_indices else ():
            if row.status is RowStatus.FILED and row.key not in previously_filed_keys:
                self.scrollToItem(item)
        self._is_populating = False
        self._emit_evidence_changed()

    def find_numbered_row(self, number: int) -> SuggestionRow | None:
        return next((row for row in self.rows if self._numbers.get(row.key) == number), None)

    def get_example_keys(self, item: QTreeWidgetItem) -> Mapping[int, int]:
        while parent := item.parent():
            item = parent
        return self.example_keys_by_scheme.get(item.data(0, SUGGESTION_ROLE).scheme_key, {})

    def _add_items(self, headings: Mapping[int, SchemeHeading]) -> None:
        self.row_items = []
        self.clear()
        is_grouped = len(headings) > 1
        for scheme_key, heading in headings.items():
            if is_grouped:
                self._add_heading(heading)
            self.row_items += [self._add_row(row, is_grouped) for row in self.rows if row.scheme_key == scheme_key]
        self.span_category_rows()

    def _add_heading(self, heading: SchemeHeading) -> None:
        item = QTreeWidgetItem(self, [heading.text])
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(0, theme.scale_font(self.font(), bold=True))
        item.setForeground(0, self.palette().text())
        item.setBackground(0, self.palette().window())
        item.setToolTip(0, message_boxes.format_tooltip(heading.tooltip))

    def _add_row(self, row: SuggestionRow, shows_number: bool) -> QTreeWidgetItem:
        name, number = format_display_name(row.category, MAX_NOTATION_LENGTH), self._numbers.get(row.key)
        item = self.add_category(name, row.probability, row.explanation)
        probability_text = "" if row.probability is None else format_percent(row.probability)
        accessible_parts = (row.category.label, row.parent_path, probability_text, row.caption)
        shortcut_hint = self.tr("Tick it (or press {key}) to file here; the cross rejects it.") if number else ""
        item.setData(0, SUGGESTION_ROLE, row)
        item.setData(0, NUMBER_ROLE, str(number or "") if shows_number else None)
        item.setData(0, Qt.ItemDataRole.AccessibleTextRole, ", ".join(filter(None, accessible_parts)))
        item.setToolTip(
            0,
            message_boxes.format_tooltip(
                *accessible_parts[:2], row.category.scope_note, shortcut_hint.format(key=number)
            ),
        )
        return item

    def _get_items_by_path(self) -> dict[ItemPath, QTreeWidgetItem]:
        """Return the rows' items in breadth-first order, keyed by the row's key followed by the descendants' texts."""
        items: list[tuple[ItemPath, QTreeWidgetItem]] = [
            (row.key, item) for row, item in zip(self.rows, self.row_items, strict=True)
        ]
        for path, parent in items:
            for item in filter(None, map(parent.child, range(parent.childCount()))):
                items.append(((*path, item.text(0)), item))
        return dict(items)

    def _track_expansion(self, item: QTreeWidgetItem) -> None:
        if not self._is_populating:
            if item is next(iter(self.row_items), None):
                self._should_expand_first_row = item.isExpanded()
            if item.isExpanded():
                self.setCurrentItem(item)

    def _emit_evidence_changed(self) -> None:
        if not self._is_populating:
            item = next(iter(self.selectedItems() or self.row_items), None)
            node: Node | None = item.data(0, NODE_ROLE) if item else None
            self.evidence_changed.emit(node.words if node else ())

    def _get_current_row(self) -> SuggestionRow | None:
        return item.data(0, SUGGESTION_ROLE) if (item := self.currentItem()) else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self._get_current_row()
        if row and event.key() == Qt.Key.Key_Space:
            self.check_box_clicked.emit(row)
        elif row and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.reject_clicked.emit(row)
        else:
            super().keyPressEvent(event)

    def _show_context_menu(self, point: QPoint) -> None:
        if not (row := self._get_current_row()):
            return
        is_filed, is_rejected = row.status is RowStatus.FILED, row.status is RowStatus.REJECTED
        menu = menus.create_context_menu(self, ())
        menu.addAction(
            self.tr("Take out") if is_filed else self.tr("File here"), lambda: self.check_box_clicked.emit(row)
        )
        menu.addAction(
            self.tr("Allow again") if is_rejected else self.tr("Reject"), lambda: self.reject_clicked.emit(row)
        )
        menu.addAction(self.tr("Show this category's documents"), lambda: self.category_requested.emit(*row.key))
        menu.popup(self.viewport().mapToGlobal(point))
