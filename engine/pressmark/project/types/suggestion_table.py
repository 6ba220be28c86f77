"""A model's suggestions in stored form, by content hash and category key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.project.types.int_map import as_ints, expand_ranges, find_indices, get_run_starts, make_pair_keys
from pressmark.suggestions import Suggestions

SUGGESTIONS_PER_DOCUMENT = 12  # further assigned suggestions are stored too


class SuggestionKind(IntEnum):
    POSSIBLE = 0
    ASSIGNED = 1
    BROADER = 2  # a parent fallback: the branch is confident, but none of its children is


@dataclass(frozen=True, eq=False)
class SuggestedPairs:
    """Suggested (document, category) pairs. Each document's pairs are contiguous, best first."""

    document_keys: IntArray
    category_keys: IntArray
    probabilities: FloatArray
    kinds: IntArray

    @property
    def pair_keys(self) -> IntArray:
        return make_pair_keys(self.document_keys, self.category_keys)

    def select_rows(self, mask: BoolArray) -> SuggestedPairs:
        return SuggestedPairs(
            self.document_keys[mask], self.category_keys[mask], self.probabilities[mask], self.kinds[mask]
        )

    def compute_ranks(self) -> IntArray:
        """Return each pair's zero-based rank within its document."""
        indices = np.arange(len(self.document_keys))
        return indices - np.maximum.accumulate(np.where(get_run_starts(self.document_keys), indices, 0))


@dataclass(frozen=True, eq=False)
class SuggestionTable:
    """Suggestions in CSR layout: row i belongs to `content_hashes[i]` and has the entries `indptr[i]:indptr[i + 1]`."""

    content_hashes: IntArray = field(default_factory=as_ints)  # sorted
    indptr: IntArray = field(default_factory=lambda: as_ints([0]))
    category_keys: IntArray = field(default_factory=as_ints)
    probabilities: FloatArray = field(default_factory=lambda: np.zeros(0))
    kinds: IntArray = field(default_factory=as_ints)
    notice: str = ""

    @staticmethod
    def from_suggestions(
        suggestions: Suggestions, content_hashes: IntArray, keys_by_id: Mapping[str, int]
    ) -> SuggestionTable:
        """Convert `suggestions`, which has one row for each of `content_hashes`. A parent fallback leads its row."""
        _, rows = expand_ranges(suggestions.indptr[:-1], suggestions.indptr[1:])
        is_regular = suggestions.categories != suggestions.broader[rows]
        broader_rows = np.flatnonzero(suggestions.broader >= 0)
        rows = np.concatenate([broader_rows, rows[is_regular]])
        order = np.argsort(rows, kind="stable")
        category_indices = np.concatenate([suggestions.broader[broader_rows], suggestions.categories[is_regular]])
        probabilities = np.concatenate(
            [suggestions.broader_probabilities[broader_rows], suggestions.probabilities[is_regular]]
        )
        kinds = np.concatenate([np.full(len(broader_rows), SuggestionKind.BROADER), suggestions.assigned[is_regular]])
        key_by_index = np.array([keys_by_id.get(category.id, 0) for category in suggestions.taxonomy], dtype=np.int32)
        return SuggestionTable(
            content_hashes,
            np.searchsorted(rows[order], np.arange(len(content_hashes) + 1)),
            key_by_index[category_indices[order]],
            probabilities[order].astype(np.float32),
            kinds[order].astype(np.int8),
            suggestions.notice,
        )

    def has_rows(self, content_hashes: IntArray) -> BoolArray:
        """Return a mask of the `content_hashes` that have been scored."""
        return find_indices(self.content_hashes, content_hashes) >= 0

    def find_hashes_suggesting(self, category_keys: IntArray) -> IntArray:
        """Return the content hashes that have one of `category_keys` among their suggestions."""
        return self.content_hashes[
            np.searchsorted(self.indptr, np.flatnonzero(np.isin(self.category_keys, category_keys)), "right") - 1
        ]

    def get_pairs(self, document_keys: IntArray, content_hashes: IntArray, min_probability: float) -> SuggestedPairs:
        """Return the suggestions of at least `min_probability` for `document_keys`, which have `content_hashes`."""
        rows = find_indices(self.content_hashes, content_hashes)
        document_keys, rows = document_keys[rows >= 0], rows[rows >= 0]
        indices, row_indices = expand_ranges(self.indptr[rows], self.indptr[rows + 1])
        if min_probability:
            is_likely = self.probabilities[indices] >= min_probability
            indices, row_indices = indices[is_likely], row_indices[is_likely]
        return SuggestedPairs(
            document_keys[row_indices], self.category_keys[indices], self.probabilities[indices], self.kinds[indices]
        )


EMPTY_SUGGESTION_TABLE = SuggestionTable()
