"""Assignment at a minimum precision, for `Choice.min_precision` and for a project's automatic sorting."""

import numpy as np

from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.sparse import CsrMatrix, sum_columns

MIN_THRESHOLD = 0.5  # a label that is probably wrong is never assigned, even if the overall precision allows it
_MIN_UNIVERSAL_FRACTION = 0.8  # of the labelled examples
_CONFIDENCE_Z_SCORE = 2.33  # one-sided 99%; strict because every threshold is tested (multiple comparisons)


def select_confident_labels(
    documents: IntArray, probabilities: FloatArray, is_universal: BoolArray, threshold: float
) -> BoolArray:
    """Return a mask of the pairs to assign at `threshold`, which is raised to MIN_THRESHOLD if it is lower.

    The arrays have one entry per (document, category) pair. A universal category is assigned only beside another
    one, since alone it would mark a document as sorted and say nothing about it.
    """
    is_confident: BoolArray = probabilities >= max(threshold, MIN_THRESHOLD)
    return is_confident & (~is_universal | np.isin(documents, documents[is_confident & ~is_universal]))


def find_universal_categories(labels: CsrMatrix) -> BoolArray:
    """Return a mask of the categories that nearly every example has, mostly beside a less frequent one.

    `labels` has the shape (examples, categories). Such a category is almost always correct, so counting it would
    hide the errors in the others.
    """
    labelled_count = np.count_nonzero(np.diff(labels.indptr))
    is_frequent: BoolArray = sum_columns(labels) >= max(_MIN_UNIVERSAL_FRACTION * labelled_count, 1)
    has_infrequent_label = labels @ (~is_frequent).astype(np.float32) > 0
    return is_frequent & (2 * (has_infrequent_label.astype(np.float32) @ labels) >= sum_columns(labels))


def find_precision_threshold(precision: float, held_out: HeldOutScores, probabilities: FloatArray) -> float | None:
    """Return the lowest threshold whose Wilson lower bound on the held-out precision is at least `precision`.

    The result is at least MIN_THRESHOLD, and universal categories do not count. Returns None if there is no such
    threshold or `held_out` has pseudo-negatives.
    """
    if held_out.is_pseudo_negative.any():  # unverified, and selected for being easy negatives
        return None
    is_counted = ~find_universal_categories(held_out.labels)[held_out.scores.pairs.categories]
    is_counted &= held_out.pair_importance_weights > 0
    weights = np.broadcast_to(held_out.pair_importance_weights, len(is_counted))[is_counted]
    probabilities, targets = probabilities[is_counted], held_out.targets[is_counted]
    sample_weights = held_out.sample_weights[is_counted]
    thresholds, predicted_counts, true_positives = count_by_threshold(
        probabilities, targets * weights, sample_weights * weights
    )
    if held_out.importance_weights is not None:
        # Unequal weights reduce the effective sample size (Kish), most where false positives have the largest weights.
        _, squared_weights, true_squared_weights = count_by_threshold(
            probabilities, targets * weights**2, sample_weights * weights**2
        )
        design_effect = np.maximum(
            squared_weights / predicted_counts,
            (squared_weights - true_squared_weights) / np.maximum(predicted_counts - true_positives, 1e-3),
        )
        true_positives = np.minimum(true_positives, predicted_counts) / design_effect
        predicted_counts = predicted_counts / design_effect
    passing_thresholds = thresholds[_compute_wilson_lower_bound(true_positives, predicted_counts) >= precision]
    return max(float(passing_thresholds[-1]), MIN_THRESHOLD) if len(passing_thresholds) else None


def _compute_wilson_lower_bound(successes: FloatArray, trials: FloatArray) -> FloatArray:
    z = _CONFIDENCE_Z_SCORE
    half_width = z * np.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return np.asarray((successes + z * z / 2 - half_width) / (trials + z * z))


def count_by_threshold(
    probabilities: FloatArray, targets: BoolArray | FloatArray, sample_weights: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the distinct `probabilities` in descending order, and the weighted counts at or above each.

    The two counts are the cumulative sums of `sample_weights` (predictions) and `targets` (true positives).
    """
    order = np.argsort(-probabilities)
    descending = probabilities[order]
    last_indices = np.flatnonzero(np.diff(descending, append=-1))
    return (
        descending[last_indices],
        sample_weights[order].cumsum(dtype=np.float64)[last_indices],
        targets[order].cumsum(dtype=np.float64)[last_indices],
    )
