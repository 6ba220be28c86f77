"""The suggestions that automatic sorting may file, and the transaction step that files them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.progress import Progress
from pressmark.project.state.model_annotations import get_unlabelled_keys, sample_document_keys
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.types.int_map import as_ints, get_run_starts
from pressmark.project.types.statuses import LabelStatus, ReviewStatus
from pressmark.project.types.suggestion_table import SuggestedPairs, SuggestionKind


@dataclass(frozen=True, eq=False)
class AutomaticCandidates:
    """The open suggestions from probability 0.5 up of the documents that nobody has decided about or passed over."""

    document_keys: IntArray  # the eligible documents, with or without such a suggestion
    suggestions: SuggestedPairs
    is_universal: BoolArray  # per suggestion: nearly every example has its category
    content_hashes: IntArray  # per suggestion: of the text that was scored
    pending_count: int  # unlabelled documents with an open review
    passed_over_count: int  # of those; these and the next are not eligible
    out_of_distribution_count: int

    @classmethod
    def from_snapshot(cls, snapshot: ProjectSnapshot, progress: Progress) -> Self:
        from pressmark.decision.precision import MIN_THRESHOLD, find_universal_categories

        pending_keys, stored_model = snapshot.pending_keys, snapshot.active_model
        unseen_keys = document_keys = pending_keys[snapshot.passed_over.get(pending_keys) == 0]
        universal_keys = as_ints()
        if stored_model:
            cache, model = snapshot.query_cache, stored_model.model
            if cache.out_of_distribution_keys is None:
                cache.out_of_distribution_keys = _find_out_of_distribution_keys(snapshot, stored_model, progress)
            document_keys = unseen_keys[~np.isin(unseen_keys, cache.out_of_distribution_keys)]
            indices = np.flatnonzero(find_universal_categories(model.held_out.labels)).tolist()
            keys_by_id = snapshot.taxonomy_index.store.keys_by_id
            universal_keys = as_ints([keys_by_id.get(model.taxonomy.categories[index].id, 0) for index in indices])
        suggestions = snapshot.get_open_suggestions(document_keys, min_probability=MIN_THRESHOLD)
        is_undecided = snapshot.label_statuses.get(suggestions.pair_keys) == LabelStatus.NONE  # not a removed label
        suggestions = suggestions.select_rows(is_undecided & (suggestions.kinds != SuggestionKind.BROADER))
        if snapshot.config.is_single_label:
            suggestions = suggestions.select_rows(get_run_starts(suggestions.document_keys))
        return cls(
            document_keys,
            suggestions,
            np.isin(suggestions.category_keys, universal_keys),
            snapshot.derived.content_hashes[suggestions.document_keys],
            pending_count=len(pending_keys),
            passed_over_count=len(pending_keys) - len(unseen_keys),
            out_of_distribution_count=len(unseen_keys) - len(document_keys),
        )

    def select_suggestions(self, snapshot: ProjectSnapshot, threshold: float | None) -> SuggestedPairs:
        """Return the suggestions to file at `threshold` that are still open in `snapshot`; none if it is None."""
        from pressmark.decision.precision import select_confident_labels

        suggestions, document_keys = self.suggestions, self.suggestions.document_keys
        is_confident = select_confident_labels(
            document_keys, suggestions.probabilities, self.is_universal, threshold or np.inf
        )
        statuses = snapshot.label_statuses.get(suggestions.pair_keys)
        is_open = (
            (statuses == LabelStatus.NONE)
            & ~np.isin(document_keys, document_keys[statuses == LabelStatus.REJECTED])
            & (snapshot.documents.get(document_keys) != 0)
            & (snapshot.derived.content_hashes[document_keys] == self.content_hashes)
            & (snapshot.derived.review_statuses[document_keys] == ReviewStatus.OPEN)
            & np.isin(suggestions.category_keys, np.flatnonzero(snapshot.taxonomy_index.is_suggestible))
        )
        return suggestions.select_rows(is_confident & is_open)


def file_suggestions(transaction: Transaction, suggestions: SuggestedPairs) -> None:
    """Give `suggestions` the status ACCEPTED, and take their documents out of the review."""
    starts = np.flatnonzero(get_run_starts(suggestions.document_keys))
    document_keys = suggestions.document_keys[starts]
    lowest_probabilities: FloatArray = np.minimum.reduceat(suggestions.probabilities, starts)
    transaction.set_label_statuses(suggestions.pair_keys, LabelStatus.ACCEPTED)
    transaction.set_review_statuses(document_keys, ReviewStatus.AUTOMATIC)
    transaction.set_filing_probabilities(document_keys, lowest_probabilities)


def _find_out_of_distribution_keys(
    snapshot: ProjectSnapshot, stored_model: StoredModel, progress: Progress
) -> IntArray:
    """Return the keys of the unlabelled documents that are unlike the training examples."""
    from pressmark.decision.out_of_distribution import MAX_REFERENCE_EXAMPLES, detect_out_of_distribution

    # Active learning covers the whole collection and prefers outliers, so the test would mislead.
    if snapshot.is_mostly_confirmed:
        return as_ints()
    example_keys = snapshot.filter_existing(stored_model.annotations.example_keys)
    example_keys = sample_document_keys(snapshot, example_keys, MAX_REFERENCE_EXAMPLES)
    unlabelled_keys = get_unlabelled_keys(snapshot)
    documents = snapshot.read_documents(np.append(example_keys, unlabelled_keys), progress.make_subrange(0, 0.3))
    examples, unlabelled = documents[: len(example_keys)], documents[len(example_keys) :]
    settings = stored_model.model.settings
    return unlabelled_keys[detect_out_of_distribution(examples, unlabelled, settings, progress.make_subrange(0.3, 1))]
