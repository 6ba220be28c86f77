"""Tree widget that decomposes a probability: category, then components, then words and similar documents."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem, QWidget

from pressmark.method_catalog import DESCRIPTIONS
from pressmark.suggestions import Contribution, Explanation
from pressmark_app.gui.widgets.bar_delegate import BAR_ROLE, Bar, BarDelegate, format_percent, format_signed
from pressmark_app.gui.widgets.message_boxes import format_tooltip

NODE_ROLE = Qt.ItemDataRole.UserRole + 1


MIN_CONTRIBUTION_FRACTION = 0.3  # of the largest contribution


class Column(IntEnum):
    NAME = 0
    SCORE = 1
    WEIGHT = 2
    CONTRIBUTION = 3


@dataclass(frozen=True)
class Node:
    """The NODE_ROLE data of a row."""

    explanation: Explanation | None = None
    contribution: Contribution | None = None
    words: tuple[str, ...] = ()
    document_key: int | None = None


class BreakdownTree(QTreeWidget):
    """Shows explanations. Child rows are created lazily, when their parent is first expanded."""

    document_activated = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(self.tr("Reasons"))
        self.setColumnCount(len(Column))
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setAllColumnsShowFocus(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_PaddedBarDelegate(self))
        header, digit_width = self.header(), self.fontMetrics().horizontalAdvance("0")
        header.setStretchLastSection(False)
        header.setSectionResizeMode(Column.NAME, QHeaderView.ResizeMode.Stretch)
        for column, digit_count in ((Column.SCORE, 6), (Column.WEIGHT, 9), (Column.CONTRIBUTION, 13)):
            header.resizeSection(column, digit_count * digit_width + 6)
        self.itemExpanded.connect(self._populate_children)
        self.itemActivated.connect(self._emit_document_activated)

    def show_explanations(self, explanations: list[Explanation]) -> None:
        self.clear()
        for explanation in explanations:
            self.add_category(explanation.category.label, explanation.probability, explanation)
        self.span_category_rows()

    def span_category_rows(self) -> None:
        """Make the top-level rows span all columns.

        Call it once, after adding all rows: Qt lays out every row again if one was added since the last span.
        """
        for row in range(self.topLevelItemCount()):
            self.setFirstColumnSpanned(row, QModelIndex(), True)

    def add_category(self, name: str, probability: float | None, explanation: Explanation | None) -> QTreeWidgetItem:
        """Append and return a top-level row, which is expandable if `explanation` is given."""
        item = QTreeWidgetItem(self, [name])
        item.setData(Column.NAME, NODE_ROLE, Node(explanation, words=_get_supporting_words(explanation)))
        if probability is not None:
            item.setData(Column.NAME, BAR_ROLE, Bar(probability, format_percent(probability)))
        if explanation:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item

    def get_example_keys(self, item: QTreeWidgetItem) -> Mapping[int, int]:
        """Return example index -> document key for the model whose evidence `item` shows; subclasses provide it."""
        return {}

    def _populate_children(self, item: QTreeWidgetItem) -> None:
        node: Node | None = item.data(Column.NAME, NODE_ROLE)
        if node and not item.childCount():
            if node.explanation:
                self._add_contribution_rows(item, node.explanation)
            elif node.contribution:
                self._add_evidence_rows(item, node.contribution)

    def _add_contribution_rows(self, parent: QTreeWidgetItem, explanation: Explanation) -> None:
        self._add_header_row(parent)
        # In a large taxonomy the intercept ("base") far exceeds the other contributions, so its bar is clipped and does
        # not set the scale.
        magnitudes = [abs(component.contribution) for component in explanation.parts if component.name != "base"]
        max_contribution = max(magnitudes, default=0) or 1
        is_two_sided = any(component.contribution < 0 for component in explanation.parts)
        max_weight = max((component.weight or 0 for component in explanation.parts), default=0) or 1
        for component in explanation.parts:
            description = DESCRIPTIONS[component.name]
            item = QTreeWidgetItem(
                parent, [description.title, "" if component.score is None else format_percent(component.score)]
            )
            item.setToolTip(Column.NAME, format_tooltip(description.title, description.summary))
            item.setTextAlignment(Column.SCORE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            words = tuple(word.text for word in component.words)
            item.setData(Column.NAME, NODE_ROLE, Node(contribution=component, words=words))
            if component.weight is not None:
                weight_bar = Bar(component.weight / max_weight, f"{component.weight:.2f}", is_muted=True)
                _set_bar(item, Column.WEIGHT, weight_bar)
            bar = Bar(component.contribution / max_contribution, format_signed(component.contribution), is_two_sided)
            _set_bar(item, Column.CONTRIBUTION, bar)
            if component.words or component.neighbours:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)

    def _add_header_row(self, parent: QTreeWidgetItem) -> None:
        tooltips_by_title = {
            self.tr("Evidence"): self.tr("Each method looks at the document in its own way."),
            self.tr("Score"): self.tr("How sure this method alone is."),
            self.tr("Weight"): self.tr("Its share of the say for this category."),
            self.tr("Contribution"): self.tr("How far it speaks for (+) or against (−) the category."),
        }
        item = QTreeWidgetItem(parent, list(tooltips_by_title))
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        for column, tooltip_text in enumerate(tooltips_by_title.values()):
            item.setToolTip(column, format_tooltip(tooltip_text))
            item.setForeground(column, self.palette().placeholderText())
            if column:
                item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _add_evidence_rows(self, parent: QTreeWidgetItem, component: Contribution) -> None:
        max_contribution = max((word.contribution for word in component.words), default=1)
        for word in component.words:
            item = QTreeWidgetItem(parent, [self.tr("“{word}”").format(word=word.text)])
            item.setData(Column.NAME, NODE_ROLE, Node(words=(word.text,)))
            item.setToolTip(Column.CONTRIBUTION, format_tooltip(self.tr("What the word adds to this method's score.")))
            bar = Bar(word.contribution / max_contribution, format_signed(word.contribution), is_muted=True)
            _set_bar(item, Column.CONTRIBUTION, bar)
        for neighbour in component.neighbours:
            title = neighbour.title or self.tr("(no title)")
            document_key = self.get_example_keys(parent).get(neighbour.example_index)
            similarity_text = self.tr("{share} alike").format(share=format_percent(neighbour.similarity))
            item = QTreeWidgetItem(parent, [title])
            item.setFirstColumnSpanned(True)
            item.setData(Column.NAME, NODE_ROLE, Node(document_key=document_key))
            item.setData(
                Column.NAME, BAR_ROLE, Bar(neighbour.similarity, format_percent(neighbour.similarity), is_muted=True)
            )
            hint = "" if document_key is None else self.tr("Double-click to read this similar document.")
            item.setToolTip(Column.NAME, format_tooltip(title, similarity_text, hint))
            if document_key is not None:
                item.setForeground(Column.NAME, self.palette().brush(QPalette.ColorRole.Link))

    def _emit_document_activated(self, item: QTreeWidgetItem) -> None:
        node: Node | None = item.data(Column.NAME, NODE_ROLE)
        if node and node.document_key is not None:
            self.document_activated.emit(node.document_key)


class _PaddedBarDelegate(BarDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, option.fontMetrics.height() + 6)


def _set_bar(item: QTreeWidgetItem, column: Column, bar: Bar) -> None:
    item.setData(column, BAR_ROLE, bar)
    item.setData(column, Qt.ItemDataRole.AccessibleTextRole, bar.text)


def _get_supporting_words(explanation: Explanation | None) -> tuple[str, ...]:
    """Return the words of the components whose contribution is at least MIN_CONTRIBUTION_FRACTION of the largest."""
    components = [component for component in explanation.parts if component.words] if explanation else []
    max_contribution = max((component.contribution for component in components), default=0)
    threshold = min(max_contribution, max_contribution * MIN_CONTRIBUTION_FRACTION)
    top_components = [component for component in components if component.contribution >= threshold]
    return tuple(dict.fromkeys(word.text for component in top_components for word in component.words))
