"""Lazily loaded item model of the taxonomy. A category with several parents has one row under each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from pressmark.known_schemes import get_class_lineage
from pressmark.project import Project, browsing, category_counts
from pressmark.taxonomy import Category
from pressmark_app.gui.widgets import message_boxes
from pressmark_app.gui.widgets.bar_delegate import ModelIndex
from pressmark_app.gui.widgets.text_delegates import COUNTS_ROLE

ROW_BATCH_SIZE = 200  # QTreeView queries every loaded row, and a thesaurus can have 30,000 siblings

_Role = Qt.ItemDataRole
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_ROOT_INDEX = QModelIndex()
# An LCC number or range, or a Dewey number with decimals; a plain number may be just a row number.
_CLASS_MARK_PATTERN = re.compile(r"[A-Z]{1,3}(\d{1,4}(\.\d+)?(-\(?\d{1,4}(\.\d+)?\)?)?)?|\d{3}\.\d+")


@dataclass(eq=False, slots=True)
class _Node:
    """One row of the tree, used as the internal pointer of its model index."""

    id: str
    parent: _Node | None
    row: int
    child_ids: Sequence[str] | None = None  # all children in display order; None until first accessed
    children_by_id: dict[str, _Node] = field(default_factory=dict)  # the loaded children
    children: list[_Node] = field(default_factory=list)  # the loaded children, by row

    def load_children(self, count: int) -> None:
        """Create child nodes until there are `count`, or all of `child_ids` are loaded."""
        for row, category_id in enumerate((self.child_ids or ())[len(self.children) : count], len(self.children)):
            self.children.append(self.children_by_id.setdefault(category_id, _Node(category_id, self, row)))


def format_display_name(category: Category, max_code_length: int = 100) -> str:
    """Return the category's label, prefixed with its notation or with an id that looks like a class mark.

    The prefix is omitted if the label already starts with it, or if it is no class mark and exceeds `max_code_length`.
    """
    code = category.notation or category.id * bool(_CLASS_MARK_PATTERN.fullmatch(category.id))
    label_starts_with_code = re.match(rf"{re.escape(code)}(?!\w)", category.label, re.IGNORECASE)
    is_short = 0 < len(code) <= max_code_length or _CLASS_MARK_PATTERN.fullmatch(code)
    return f"{code}  {category.label}" if is_short and not label_starts_with_code else category.label


def format_class_number(category: Category) -> str:
    """Return the number of a category of a class scheme, or its label if it has none."""
    is_number = _CLASS_MARK_PATTERN.fullmatch(category.id) or get_class_lineage(category.id)
    return category.notation or (category.id if is_number else category.label)


class TaxonomyModel(QAbstractItemModel):
    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self.taxonomy = project.taxonomy
        self._order = ""
        self._root = _Node("", None, 0, ())
        self._loaded_row_counts: dict[str, int] = {}  # by category id, for branches loaded beyond their first batch

    @property
    def root_ids(self) -> Sequence[str]:
        return self._root.child_ids or ()

    def set_scheme(self, project: Project) -> None:
        """Show the taxonomy of `project` from the next `reload_rows`."""
        self._project = project

    def reload_rows(self, matching_ids: Sequence[str] | None, order: str, *, keep_loaded_rows: bool = False) -> None:
        """Reset the model, with `matching_ids` as the top-level rows or, if None, the roots sorted by `order`.

        If `keep_loaded_rows` is true, each branch loads as many rows as it had before.
        """
        taxonomy, self._order = self._project.taxonomy, order
        root_ids = (
            category_counts.sort_categories(self._project, taxonomy.roots, order)
            if matching_ids is None
            else matching_ids
        )
        self.beginResetModel()
        previous_root = self._root  # keep the nodes alive: indexes point to them until the reset ends
        self.taxonomy, self._root = taxonomy, _Node("", None, 0, root_ids)
        self._loaded_row_counts = self._loaded_row_counts if keep_loaded_rows else {}
        self._root.load_children(self._loaded_row_counts.get("", ROW_BATCH_SIZE))
        self.endResetModel()
        del previous_root

    def load_next_batch(self, index: QModelIndex) -> None:
        """Load up to ROW_BATCH_SIZE more siblings if `index` is the last loaded row of its branch.

        Qt calls `fetchMore` only at the bottom of the view, not at the end of a nested branch.
        """
        node: _Node = index.internalPointer().parent
        loaded_count = len(node.children)
        new_count = min(len(node.children) + ROW_BATCH_SIZE, len(node.child_ids or ()))
        if index.row() == loaded_count - 1 and new_count > loaded_count:
            self.beginInsertRows(index.parent(), loaded_count, new_count - 1)
            node.load_children(new_count)
            self._loaded_row_counts[node.id] = new_count
            self.endInsertRows()

    def get_category_id(self, index: ModelIndex) -> str | None:
        return index.internalPointer().id if index.isValid() else None

    def get_id_path(self, index: ModelIndex) -> tuple[str, ...]:
        """Return the category ids from the top level down to `index`; they identify the row across model resets."""
        return (*self.get_id_path(index.parent()), index.internalPointer().id) if index.isValid() else ()

    def find_index(self, id_path: Sequence[str]) -> QModelIndex:
        """Return the index for `id_path`, or an invalid index if that row does not exist or is not loaded."""
        index = _ROOT_INDEX
        for category_id in id_path:
            if not (node := self._load_node(index).children_by_id.get(category_id)):
                return _ROOT_INDEX
            index = self.createIndex(node.row, 0, node)
        return index

    def index(self, row: int, column: int, parent: ModelIndex = _ROOT_INDEX) -> QModelIndex:
        children = self._load_node(parent).children
        return self.createIndex(row, column, children[row]) if 0 <= row < len(children) and not column else _ROOT_INDEX

    def parent(self, index: ModelIndex = _ROOT_INDEX) -> QModelIndex:  # type: ignore[override]
        parent_node = index.internalPointer().parent if index.isValid() else None
        return self.createIndex(parent_node.row, 0, parent_node) if parent_node and parent_node.parent else _ROOT_INDEX

    def hasChildren(self, parent: ModelIndex = _ROOT_INDEX) -> bool:
        return bool(self.taxonomy.get_children(parent.internalPointer().id) if parent.isValid() else self.root_ids)

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return len(self._load_node(parent).children)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 1

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        category = self.taxonomy[index.internalPointer().id]
        if role == _Role.DisplayRole:
            return format_display_name(category)
        if role == COUNTS_ROLE:
            filed_count, suggested_count = browsing.get_category_counts(self._project, category.id)
            return f"{filed_count:,}" if filed_count else "", f"+{suggested_count:,}" if suggested_count else ""
        if role == _Role.ToolTipRole:
            return message_boxes.format_tooltip(*self._describe_category(category))
        if role == _Role.AccessibleDescriptionRole:
            return "\n".join(filter(None, self._describe_category(category)))
        if role == _Role.FontRole and not category.is_suggestible:
            font = QFont()
            font.setItalic(True)
            font.setStrikeOut(category.deprecated)
            return font
        if role == _Role.ForegroundRole and not category.is_suggestible:
            return QApplication.palette().placeholderText()
        return None

    def _describe_category(self, category: Category) -> list[str]:
        filed_count, suggested_count = browsing.get_category_counts(self._project, category.id)
        return [
            self.taxonomy.format_path(category.id),
            self.tr("{filed:,} filed, {suggested:,} more suggested").format(
                filed=filed_count, suggested=suggested_count
            ),
            self.tr("Also called: {names}").format(names=", ".join(category.synonyms[:12])) * bool(category.synonyms),
            category.scope_note,
            self.tr("No longer in use.") * category.deprecated,
            self.tr("Never suggested.") * category.never_suggest,
        ]

    def _load_node(self, index: ModelIndex) -> _Node:
        """Return the node of `index`, loading its first batch of children on first access."""
        node: _Node = index.internalPointer() if index.isValid() else self._root
        if node.child_ids is None:
            node.child_ids = self.taxonomy.get_children(node.id)
            # If the taxonomy has been replaced, a model reset is pending and sorting is skipped.
            if len(node.child_ids) > 1 and self.taxonomy is self._project.taxonomy:
                node.child_ids = category_counts.sort_categories(self._project, node.child_ids, self._order)
            node.load_children(self._loaded_row_counts.get(node.id, ROW_BATCH_SIZE))
        return node
