"""Importance weights for label shift: unlabelled documents with another mix of categories than the examples.

The mix is estimated from the distribution of each document's best category, by expectation maximization over the
held-out confusion matrix. Weighting each example by its categories' ratios then makes it stand for that mix.
"""

import numpy as np
from scipy.sparse import csr_array, hstack

from pressmark.decision.importance_weights import is_significant_difference
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import argsort_top_k

_MIN_DOCUMENT_COUNT = 50
_ITERATION_COUNT = 10  # stopping early regularizes the estimate
_PRIOR_EXAMPLE_COUNT = 3  # shrinks the ratios of small categories towards 1


def compute_label_shift_weights(held_out: HeldOutScores, target_scores: ScoreTable) -> FloatArray | None:
    """Return one weight per held-out document, with mean 1, which includes its present importance weight.

    Returns None if the best categories of `target_scores` do not differ significantly from the held-out ones.
    """
    if min(len(held_out.scores), len(target_scores)) < _MIN_DOCUMENT_COUNT:
        return None
    weights = np.ones(len(held_out.scores)) if held_out.importance_weights is None else held_out.importance_weights
    bin_count, predictions = held_out.labels.shape[1] + 1, _find_best_categories(held_out.scores)
    source_counts = np.bincount(predictions, weights, bin_count)
    target_counts = np.bincount(_find_best_categories(target_scores), minlength=bin_count)
    if not is_significant_difference(source_counts, target_counts):
        return None
    # Documents x categories, with rows that sum to 1; the last column stands for "no category".
    label_counts = np.diff(held_out.labels.indptr)[:, None]
    memberships = csr_array(hstack([held_out.labels / np.maximum(label_counts, 1), csr_array(label_counts == 0)]))
    category_sizes, scaled_counts = weights @ memberships, target_counts * weights.sum() / target_counts.sum()
    ratios = np.ones(bin_count)
    for _ in range(_ITERATION_COUNT):
        expected_counts = np.bincount(predictions, weights * (memberships @ ratios), bin_count)
        corrections = scaled_counts[predictions] / np.maximum(expected_counts[predictions], 1e-9)
        estimated_sizes = ratios * ((weights * corrections) @ memberships)
        ratios = (estimated_sizes + _PRIOR_EXAMPLE_COUNT) / (category_sizes + _PRIOR_EXAMPLE_COUNT)
    shifted_weights: FloatArray = weights * (memberships @ ratios)
    return shifted_weights / float(shifted_weights.mean())


def _find_best_categories(scores: ScoreTable) -> IntArray:
    """Return each document's best category by the blend; the number of categories for one without candidates."""
    categories = np.full(len(scores), scores.pairs.category_count)
    _, pair_indices = argsort_top_k(scores.pairs.indptr, scores.blend, 1)
    categories[scores.pairs.documents[pair_indices]] = scores.pairs.categories[pair_indices]
    return categories
