"""Counts the categories of a document selection, and sorts categories by name or size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pressmark.project.project import Project
from pressmark.project.types.int_map import get_category_keys, get_document_keys, sort_unique
from pressmark.project.types.statuses import is_in_review, is_label
from pressmark.taxonomy import Category


@dataclass(frozen=True)
class CategoryCount:
    """The numbers of selected documents that are labelled with a category or proposed for it, without descendants."""

    category: Category
    filed_count: int
    proposed_count: int


def count_categories(project: Project, documents: ArrayLike, limit: int | None = None) -> list[CategoryCount]:
    """Return up to `limit` categories that `documents` are labelled with or proposed for, most frequent first."""
    snapshot = project.snapshot
    selected_keys = snapshot.filter_existing(documents)
    label_statuses = snapshot.label_statuses.select_documents(selected_keys)
    filed_counts, proposed_counts = (
        np.bincount(get_category_keys(pair_keys), minlength=snapshot.taxonomy_index.size)
        for pair_keys in (
            label_statuses.keys[is_label(label_statuses.values)],
            snapshot.derived.get_proposed_pairs(selected_keys, include_fallbacks=len(selected_keys) == 1),
        )
    )
    category_keys = np.flatnonzero(filed_counts + proposed_counts)
    category_keys = category_keys[np.argsort(-(filed_counts + proposed_counts)[category_keys], kind="stable")][:limit]
    return [
        CategoryCount(
            snapshot.taxonomy_index.get_category(category_key),
            int(filed_counts[category_key]),
            int(proposed_counts[category_key]),
        )
        for category_key in category_keys.tolist()
    ]


def count_low_confidence(project: Project, documents: ArrayLike) -> int:
    """Return how many of `documents` are, in any scheme, in the review without a label or a confident suggestion."""
    uncertain_keys = []
    for snapshot in project.snapshots.values():
        derived, selected_keys = snapshot.derived, snapshot.filter_existing(documents)
        pending_keys = selected_keys[
            is_in_review(derived.review_statuses[selected_keys]) & (derived.label_counts[selected_keys] == 0)
        ]
        confident_pairs = derived.get_proposed_pairs(pending_keys, include_fallbacks=False)
        uncertain_keys.append(pending_keys[~np.isin(pending_keys, get_document_keys(confident_pairs))])
    return len(sort_unique(np.concatenate(uncertain_keys)))


def sort_categories(project: Project, category_ids: Sequence[str], order: str) -> Sequence[str]:
    """Sort `category_ids` by "name" or by descending "size" of the branch; any other `order` leaves them as they are.

    The size counts labelled and suggested documents.
    """
    if order not in ("name", "size"):
        return category_ids
    snapshot = project.snapshot
    category_keys = snapshot.taxonomy_index.get_keys(category_ids)
    sizes = (snapshot.derived.filed_counts + snapshot.derived.suggested_counts)[category_keys] * (order == "size")
    return [
        category_ids[index]
        for index in np.lexsort((snapshot.taxonomy_index.alphabetical_ranks[category_keys], -sizes)).tolist()
    ]


def warm_category_order(project: Project) -> None:
    """Fill the caches for listing categories in order, which is slow for a large new taxonomy."""
    taxonomy = project.taxonomy
    for category_id in sort_categories(project, taxonomy.roots[:1], "name"):
        taxonomy.get_children(category_id)
