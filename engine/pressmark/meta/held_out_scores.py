"""The out-of-fold scores that a model stores, for calibration, threshold tuning and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.features.dataset import PSEUDO_NEGATIVE_POSITION, Dataset
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.spline_logistic import draw_poisson_sample
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, sum_columns
from pressmark.progress import Progress

_TOP_K_BY_BLEND = 12
_TOP_K_BY_COMPONENT = 5
_NEGATIVE_SAMPLING_RATE = 0.04


@dataclass(frozen=True)
class HeldOutScores:
    """Out-of-fold scores of all positive pairs, all pairs that a method ranks high, and a sample of the others."""

    scores: ScoreTable
    targets: BoolArray
    sample_weights: FloatArray  # per pair: inverse of its sampling probability
    labels: CsrMatrix  # (documents, categories), including labels outside the candidate pairs
    example_indices: IntArray  # per document: its index in the training examples
    importance_weights: FloatArray | None = None  # per document; see decision.importance_weights

    @property
    def is_pseudo_negative(self) -> BoolArray:
        return np.asarray(self.example_indices == PSEUDO_NEGATIVE_POSITION)

    @property
    def positive_counts(self) -> FloatArray:
        return sum_columns(self.labels)

    @property
    def weighted_positive_counts(self) -> FloatArray:
        return self.positive_counts if self.importance_weights is None else self.importance_weights @ self.labels

    @property
    def pair_importance_weights(self) -> FloatArray | np.float32:
        return (
            np.float32(1) if self.importance_weights is None else self.importance_weights[self.scores.pairs.documents]
        )


def build_held_out_scores(
    folds: Sequence[FoldResult], scores: ScoreTable, dataset: Dataset, progress: Progress
) -> tuple[HeldOutScores, FloatArray]:
    """Return the subsampled `scores` and the break-even points, of shape (components, categories).

    `scores` is the concatenation of the score tables of `folds`. Pairs with an unknown target are dropped.
    """
    rows = np.concatenate([np.empty(0, np.intp), *(fold.rows for fold in folds)])
    is_known = np.concatenate([np.empty(0, bool), *(fold.sample_weights > 0 for fold in folds)])
    targets = np.concatenate([np.empty(0, bool), *(fold.targets for fold in folds)])[is_known]
    scores, labels = scores if is_known.all() else scores.filter_pairs(is_known), dataset.labels[rows]
    positive_counts = sum_columns(labels).astype(np.int32)
    keep_mask = targets | scores.make_top_k_mask(_TOP_K_BY_BLEND, component_k=_TOP_K_BY_COMPONENT)
    break_even = []
    for index, log_odds in enumerate((*scores.components, scores.blend)):
        progress.report(index / (len(scores.components) + 1))
        top_pair_indices = scores.pairs.select_top_k_by_category(log_odds, positive_counts)
        keep_mask[top_pair_indices] = True
        break_even.append(compute_break_even_points(scores.pairs, top_pair_indices, targets, positive_counts))
    sampled_indices, sample_weights = draw_poisson_sample(np.where(keep_mask, 1, _NEGATIVE_SAMPLING_RATE))
    keep_mask[sampled_indices] = True
    held_out = HeldOutScores(
        scores.filter_pairs(keep_mask), targets[keep_mask], sample_weights, labels, dataset.positions[rows]
    )
    return held_out, np.array(break_even[:-1])


def compute_break_even_points(
    pairs: CandidatePairs, top_pair_indices: IntArray, targets: BoolArray, positive_counts: IntArray | FloatArray
) -> FloatArray:
    """Return each category's R-precision, where R is its entry in `positive_counts`.

    `top_pair_indices` holds the indices in `pairs` of each category's R highest-scoring pairs.
    """
    true_positives = np.bincount(
        pairs.categories[top_pair_indices[targets[top_pair_indices]]], minlength=pairs.category_count
    )
    return (true_positives / np.maximum(positive_counts, 1)).astype(np.float32)
