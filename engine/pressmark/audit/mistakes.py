"""Detects wrong, spurious and missing labels from out-of-fold probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.decision.parent_fallback import ParentFallback
from pressmark.documents import Example
from pressmark.errors import PressmarkError
from pressmark.features.dataset import PSEUDO_NEGATIVE_POSITION, LabelEncoder, build_dataset
from pressmark.model.model import Model
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, argsort_top_k, filter_entries, reduce_rows
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.taxonomy import Taxonomy
from pressmark.training.cross_validation import FOLD_COUNT, run_fold
from pressmark.training.evidence_dropout import apply_evidence_dropout

_MAX_REPLACED_PROBABILITY = 0.04  # a label below this probability is replaced
_MIN_REPLACEMENT_PROBABILITY = 0.5  # by a category at or above this one
_MAX_SPURIOUS_PROBABILITY = 0.003  # a label below this is removed if the example has a confident one
_MIN_MISSING_PROBABILITY = 0.85
_RELIABLE_CATEGORY_SIZE = 20  # a smaller category's replacement must reach _MIN_MISSING_PROBABILITY


@dataclass(frozen=True)
class Mistake:
    """A suspected label error: a category id to remove (`doubted`), one to add (`proposed`), or both."""

    example: int  # index in the training examples
    doubted: str | None
    proposed: str | None
    doubted_probability: float
    proposed_probability: float

    @property
    def severity(self) -> float:
        """The sort key: a ratio of the two probabilities, smoothed so that near-zero values do not dominate."""
        return (self.proposed_probability + 0.1) / ((self.doubted_probability if self.doubted else 0.1) + 0.01)


def find_mistakes(model: Model) -> list[Mistake]:
    """Return the suspected errors among the model's held-out examples: at most one each, most severe first."""
    held_out = model.held_out
    return _sort_by_severity(_detect_mistakes(model, held_out.scores, held_out.labels, held_out.example_indices))


def find_all_mistakes(
    model: Model, examples: Sequence[Example], taxonomy: Taxonomy, progress: Progress = NO_PROGRESS
) -> list[Mistake]:
    """Return the suspected errors among all of the model's `examples`, by running every cross-validation fold.

    Raises PressmarkError if `taxonomy` has other categories than the model.
    """
    label_encoder = LabelEncoder(taxonomy, model.settings.depth)
    vectorize_progress, *fold_progresses = progress.split_range([0.5, *[1] * FOLD_COUNT])
    if label_encoder.taxonomy.index != model.taxonomy.index:
        raise PressmarkError("The taxonomy has changed since training. Train, and check the labels again.")
    _, dataset = build_dataset(
        apply_evidence_dropout(examples, ()), label_encoder, model.settings, vectorize_progress, model.embedder
    )
    mistakes = []
    for fold_index, fold_progress in enumerate(fold_progresses):
        validation_mask = (dataset.groups % FOLD_COUNT == fold_index) & ~dataset.partial_mask
        if validation_mask.any() and not validation_mask.all():
            fold = run_fold(dataset, validation_mask, model.components, model.settings, fold_progress)
            scores = model.stacker.compute_scores(fold.meta_features, fold.pairs, fold.context)
            scores = scores.filter_pairs(fold.sample_weights > 0)
            mistakes += _detect_mistakes(model, scores, dataset.labels[fold.rows], dataset.positions[fold.rows])
    return _sort_by_severity(mistakes)


def _sort_by_severity(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: (-mistake.severity, mistake.example))


def _detect_mistakes(model: Model, scores: ScoreTable, labels: CsrMatrix, example_indices: IntArray) -> list[Mistake]:
    taxonomy, labelled_pairs, pairs = model.taxonomy, CandidatePairs.from_matrix(labels), scores.pairs
    probabilities = sigmoid(scores.blend)
    table = pairs.to_matrix(probabilities)
    label_probabilities = labelled_pairs.take_values(table)
    # A category that is not suggestible has no score, which is no evidence against its labels.
    is_scored = np.array([category.is_suggestible for category in taxonomy], bool)[labelled_pairs.categories]
    weakest_labels, weakest_probabilities = _find_row_maxima(
        labelled_pairs.filter_pairs(is_scored), -label_probabilities[is_scored]
    )
    # A label implies its ancestors, so they are never proposed.
    ancestor_matrix = ParentFallback(taxonomy).ancestor_matrix
    table = filter_entries(table, probabilities >= _MIN_REPLACEMENT_PROBABILITY)
    likely_pairs = CandidatePairs.from_matrix(table)
    is_new = likely_pairs.take_values(labels @ ancestor_matrix) == 0
    best_alternatives, alternative_probabilities = _find_row_maxima(
        likely_pairs.filter_pairs(is_new), table.data[is_new]
    )

    weakest_probabilities = -weakest_probabilities
    is_reliable = model.context.category_sizes[weakest_labels] >= _RELIABLE_CATEGORY_SIZE
    is_replaced = (
        (weakest_labels >= 0)
        & (weakest_probabilities < _MAX_REPLACED_PROBABILITY)
        & (alternative_probabilities >= np.where(is_reliable, _MIN_REPLACEMENT_PROBABILITY, _MIN_MISSING_PROBABILITY))
    )
    has_confident_label = (
        reduce_rows(np.maximum, labelled_pairs.indptr, label_probabilities) >= _MIN_MISSING_PROBABILITY
    )
    is_spurious = (
        (weakest_labels >= 0) & is_reliable & has_confident_label & (weakest_probabilities < _MAX_SPURIOUS_PROBABILITY)
    )
    # If the example has a confident label, a low score in a small category more likely means underfitting.
    is_replaced &= np.logical_or(is_reliable, ~has_confident_label)
    should_remove = is_replaced | is_spurious
    should_add = is_replaced | (alternative_probabilities >= _MIN_MISSING_PROBABILITY)
    return [
        Mistake(
            int(example_indices[row]),
            taxonomy.categories[weakest_labels[row]].id if should_remove[row] else None,
            taxonomy.categories[best_alternatives[row]].id if should_add[row] else None,
            float(weakest_probabilities[row] * should_remove[row]),
            float(alternative_probabilities[row] * should_add[row]),
        )
        for row in np.flatnonzero((should_remove | should_add) & (example_indices != PSEUDO_NEGATIVE_POSITION)).tolist()
    ]


def _find_row_maxima(pairs: CandidatePairs, values: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return, per document, the category with the largest of `values` (or -1), and that value."""
    _, best = argsort_top_k(pairs.indptr, values, 1)
    categories, maxima = np.full(pairs.document_count, -1), np.zeros(pairs.document_count, np.float32)
    categories[pairs.documents[best]], maxima[pairs.documents[best]] = pairs.categories[best], values[best]
    return categories, maxima
