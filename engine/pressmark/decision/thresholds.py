"""Thresholding rules SCut, RCut and PCut (Yang, 2001), tuned on held-out scores."""

from dataclasses import dataclass, replace

import numpy as np

from pressmark.decision.precision import (
    count_by_threshold,
    find_precision_threshold,
    find_universal_categories,
    select_confident_labels,
)
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import argsort_top_k
from pressmark.settings import Choice

DEFAULT_THRESHOLD = 0.4
_MIN_POSITIVES = 30  # with fewer held-out labels, no threshold is tuned
_MIN_CATEGORY_POSITIVES = 10  # for a per-category threshold
_THRESHOLD_GRID = np.linspace(0.01, 0.99, 99)
_THRESHOLD_REDUCTIONS = (0, 0.2, 0.4, 0.6)  # relative reduction for a category without examples
_HALF_REDUCTION_SIZE = 30  # the example count at which the reduction is halved
_MACRO_F1_WEIGHT = 0.2
_PCUT_MULTIPLIERS = np.linspace(0.1, 2, 39)


@dataclass(frozen=True)
class PrecisionRule:
    """Assigns the pairs from one `threshold` up, for a minimum precision."""

    threshold: float
    is_universal: BoolArray  # per category
    notice: str = ""

    def select_pairs(self, pairs: CandidatePairs, probabilities: FloatArray) -> BoolArray:
        """Return a mask of the `pairs` that the rule assigns, given one probability per pair."""
        return select_confident_labels(
            pairs.documents, probabilities, self.is_universal[pairs.categories], self.threshold
        )


@dataclass(frozen=True)
class ThresholdRule:
    """A fitted rule. Exactly one of `thresholds` (SCut), `top_k` (RCut) and `proportions` (PCut) is set."""

    thresholds: FloatArray | None = None  # per category
    top_k: int = 0
    proportions: FloatArray | None = None  # per category: fraction of the documents to assign to it

    def select_pairs(self, pairs: CandidatePairs, probabilities: FloatArray) -> BoolArray:
        """Return a mask of the `pairs` that the rule assigns, given one probability per pair."""
        if self.thresholds is not None:
            return probabilities >= self.thresholds[pairs.categories]
        assigned = np.zeros(len(pairs), bool)
        if self.proportions is None:
            assigned[argsort_top_k(pairs.indptr, probabilities, self.top_k)[1]] = True
        else:
            quotas = np.rint(self.proportions * pairs.document_count).astype(np.int32)
            assigned[pairs.select_top_k_by_category(probabilities, quotas)] = True
        return assigned


def fit_threshold_rule(
    choice: Choice, held_out: HeldOutScores, probabilities: FloatArray, category_sizes: IntArray, example_count: int
) -> ThresholdRule | PrecisionRule:
    """Return the rule that `choice` names, fitted on `held_out`.

    `probabilities` has one entry per held-out pair. `category_sizes` counts each category's examples among
    the `example_count` training examples. If `choice.min_precision` is unreachable, the rule assigns nothing.
    """
    category_count, frequencies = len(category_sizes), category_sizes / max(example_count, 1)
    if choice.min_precision is not None:
        threshold = find_precision_threshold(choice.min_precision, held_out, probabilities)
        precision_text = f"{choice.min_precision:g}"
        notice = f"Nothing is assigned: the examples do not show that any cut reaches a precision of {precision_text}."
        return PrecisionRule(
            threshold or np.inf, find_universal_categories(held_out.labels), "" if threshold else notice
        )
    rule_name, _, argument = choice.threshold.partition(":")
    if rule_name == "rcut":
        return ThresholdRule(top_k=int(argument))
    if rule_name == "pcut":
        return ThresholdRule(proportions=frequencies * _tune_pcut_multiplier(held_out, probabilities, frequencies))
    if argument not in ("", "global", "category"):
        return ThresholdRule(np.full(category_count, float(argument)))
    reduction_sizes = None if argument else category_sizes
    thresholds = _tune_shared_threshold(held_out, probabilities, reduction_sizes)
    if held_out.importance_weights is not None:
        # Weights may only raise a threshold: documents that score lower than the examples may have no label.
        unweighted = replace(held_out, importance_weights=None)
        thresholds = np.maximum(thresholds, _tune_shared_threshold(unweighted, probabilities, reduction_sizes))
    if argument == "category":
        for category, threshold in _tune_category_thresholds(held_out, probabilities).items():
            thresholds[category] = threshold
    return ThresholdRule(thresholds)


def _tune_shared_threshold(
    held_out: HeldOutScores, probabilities: FloatArray, category_sizes: IntArray | None
) -> FloatArray:
    """Return per-category thresholds derived from the one threshold that maximizes micro-F1.

    Given `category_sizes`, the objective includes macro-F1 and the threshold is reduced for small categories,
    whose probabilities rarely reach a global threshold.
    """
    categories = held_out.scores.pairs.categories
    positive_counts = held_out.weighted_positive_counts
    weights = held_out.pair_importance_weights
    if not held_out.targets.any() or held_out.labels.nnz < _MIN_POSITIVES:
        return np.full(len(positive_counts), DEFAULT_THRESHOLD)
    present_categories = np.flatnonzero(positive_counts)
    weighted_counts = (held_out.sample_weights * weights, held_out.targets * weights)
    # One histogram row per category with positives; all other categories share the last row.
    histogram_rows = np.where(positive_counts > 0, np.cumsum(positive_counts > 0) - 1, len(present_categories))
    row_offsets = histogram_rows[categories] * (len(_THRESHOLD_GRID) + 1)
    trials = []
    for reduction in (0,) if category_sizes is None else _THRESHOLD_REDUCTIONS:
        factors = (
            np.ones(len(positive_counts))
            if category_sizes is None
            else 1 - reduction / (1 + category_sizes / _HALF_REDUCTION_SIZE)
        )
        bin_indices = row_offsets + np.searchsorted(_THRESHOLD_GRID, probabilities / factors[categories], side="right")
        predicted_counts, true_positives = (
            _count_above_grid(bin_indices, counts, len(present_categories) + 1) for counts in weighted_counts
        )
        objective = 2 * true_positives.sum(axis=0) / (predicted_counts.sum(axis=0) + positive_counts.sum())
        if category_sizes is not None:
            f1_scores = 2 * true_positives[:-1] / (predicted_counts[:-1] + positive_counts[present_categories, None])
            objective += _MACRO_F1_WEIGHT * f1_scores.mean(axis=0)
        # The centre of a smoothed maximum generalizes better than the raw maximum.
        smoothed = np.convolve(np.pad(objective, 5, "edge"), np.ones(11), "valid")
        best_indices = np.flatnonzero(smoothed >= smoothed.max() - 1e-9)
        trials.append((smoothed.max(), _THRESHOLD_GRID[best_indices[len(best_indices) // 2]] * factors))
    return np.asarray(max(trials, key=lambda trial: trial[0])[1])


def _count_above_grid(bin_indices: IntArray, weights: FloatArray | BoolArray, row_count: int) -> FloatArray:
    """Return the sum of `weights` at or above each grid threshold, with shape (row_count, thresholds)."""
    histogram = np.bincount(bin_indices, weights, row_count * (len(_THRESHOLD_GRID) + 1)).reshape(row_count, -1)
    return histogram[:, ::-1].cumsum(axis=1)[:, -2::-1]


def _tune_category_thresholds(held_out: HeldOutScores, probabilities: FloatArray) -> dict[int, float]:
    """Return the F1-maximizing threshold of each category with at least _MIN_CATEGORY_POSITIVES positives."""
    indptr, _, pair_order = held_out.scores.pairs.by_category
    positive_counts, thresholds = held_out.positive_counts, {}
    for category in np.flatnonzero(positive_counts >= _MIN_CATEGORY_POSITIVES).tolist():
        pair_indices = pair_order[indptr[category] : indptr[category + 1]]
        levels, predicted_counts, true_positives = count_by_threshold(
            probabilities[pair_indices], held_out.targets[pair_indices], held_out.sample_weights[pair_indices]
        )
        if true_positives.any():
            best_index = int(np.argmax(true_positives / (predicted_counts + positive_counts[category])))
            thresholds[category] = float(levels[best_index : best_index + 2].mean())
    return thresholds


def _tune_pcut_multiplier(held_out: HeldOutScores, probabilities: FloatArray, frequencies: FloatArray) -> float:
    """Return the factor on the category `frequencies` that maximizes the micro-F1 of PCut."""
    if held_out.labels.nnz < _MIN_POSITIVES:
        return 1.0
    pairs = held_out.scores.pairs
    expected_counts = frequencies * pairs.document_count
    ranked = pairs.select_top_k_by_category(
        probabilities, np.rint(expected_counts * _PCUT_MULTIPLIERS[-1]).astype(np.int32)
    )
    categories = pairs.categories[ranked]
    ranks = np.arange(len(ranked)) - np.searchsorted(categories, categories)

    def compute_half_f1(multiplier: float) -> float:
        is_assigned = ranks < np.rint(expected_counts * multiplier)[categories]
        return float(held_out.targets[ranked[is_assigned]].sum() / (is_assigned.sum() + held_out.labels.nnz))

    return float(max(_PCUT_MULTIPLIERS, key=compute_half_f1))
