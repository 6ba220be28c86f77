"""Builds the rows of the explanation tree for one scheme."""

from collections.abc import Set
from dataclasses import replace

from PySide6.QtCore import QCoreApplication

from pressmark.documents import Origin
from pressmark.project import Project
from pressmark.project.browsing import DocumentRow
from pressmark.project.category_counts import CategoryCount
from pressmark.project.explaining import DocumentExplanation
from pressmark.taxonomy import Category
from pressmark_app.gui.views.inspector.suggestion_delegate import RowStatus, SuggestionRow
from pressmark_app.gui.views.taxonomy.category_picker import format_ancestor_path

MIN_SUGGESTION_COUNT = 3
MIN_PROBABILITY = 0.01  # of the suggestions after the first MIN_SUGGESTION_COUNT


def build_document_rows(
    scheme: Project, document_row: DocumentRow, explanation: DocumentExplanation, pinned_ids: Set[str], limit: int
) -> list[SuggestionRow]:
    """Return the rows of one document: labels, then up to `limit` suggestions, then rejected categories.

    Proposed suggestions and those for the categories in `pinned_ids` are included regardless of rank and probability.
    """

    def should_show(rank: int, probability: float) -> bool:
        return rank < limit and (rank < MIN_SUGGESTION_COUNT or probability >= MIN_PROBABILITY)

    explanations = {explained.category.id: explained for explained in explanation.categories}
    origin_captions = {
        Origin.IMPORTED: QCoreApplication.translate("Suggestions", "from the record"),
        Origin.CONFIRMED: QCoreApplication.translate("Suggestions", "confirmed"),
        Origin.ACCEPTED: QCoreApplication.translate("Suggestions", "filed automatically"),
    }
    rows = {
        label.category.id: _build_row(scheme, label.category, RowStatus.FILED, origin_captions[label.origin])
        for label in document_row.labels
    }
    for rank, suggestion in enumerate(document_row.suggestions):
        explained = explanations.get(suggestion.category.id)
        if suggestion.assigned or suggestion.category.id in pinned_ids or should_show(rank, suggestion.probability):
            caption = ""
            if explained and explained.is_broader:
                caption = QCoreApplication.translate("Suggestions", "somewhere in this branch")
            elif suggestion.assigned and document_row.has_fallback_suggestion:
                caption = QCoreApplication.translate("Suggestions", "best guess")
            elif suggestion.assigned:
                caption = QCoreApplication.translate("Suggestions", "suggested")
            status = RowStatus.SUGGESTED if suggestion.assigned else RowStatus.BELOW_THRESHOLD
            rows[suggestion.category.id] = _build_row(
                scheme, suggestion.category, status, caption, suggestion.probability
            )
    rejected_caption = QCoreApplication.translate("Suggestions", "rejected")
    rejected_rows = {
        category.id: _build_row(scheme, category, RowStatus.REJECTED, rejected_caption)
        for category in document_row.rejected
    }
    for category_id, explained in explanations.items():
        is_visible = category_id in rows or category_id in pinned_ids
        is_visible = is_visible or should_show(len(rows), explained.probability or 0)
        if is_visible and category_id in scheme.taxonomy and category_id not in rejected_rows:
            row = rows.get(category_id) or _build_row(scheme, explained.category, RowStatus.BELOW_THRESHOLD, "")
            probability = explained.probability if row.probability is None else row.probability
            rows[category_id] = replace(row, probability=probability, explanation=explained.explanation)
    return [*rows.values(), *rejected_rows.values()]


def build_aggregate_row(scheme: Project, category_counts: CategoryCount, document_count: int) -> SuggestionRow:
    """Return the row of one category for a selection of `document_count` documents."""
    counts = {
        QCoreApplication.translate("Suggestions", "{count:,} filed"): category_counts.filed_count,
        QCoreApplication.translate("Suggestions", "{count:,} suggested"): category_counts.proposed_count,
    }
    status = RowStatus.PARTLY_FILED if category_counts.filed_count else RowStatus.SUGGESTED
    caption = ", ".join(text.format(count=count) for text, count in counts.items() if count)
    is_filed = category_counts.filed_count == document_count
    return _build_row(scheme, category_counts.category, RowStatus.FILED if is_filed else status, caption)


def _build_row(
    scheme: Project, category: Category, status: RowStatus, caption: str, probability: float | None = None
) -> SuggestionRow:
    parent_path = format_ancestor_path(scheme.taxonomy, category.id)
    return SuggestionRow(scheme.scheme_key, category, parent_path, status, caption, probability)
