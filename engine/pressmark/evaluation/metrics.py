"""Multi-label metrics: precision, recall, F1, break-even points and ranking metrics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.decision.precision import count_by_threshold
from pressmark.evaluation.results import CategoryMetrics, MethodMetrics, PrecisionRecallCurve
from pressmark.meta.held_out_scores import compute_break_even_points
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import (
    CsrMatrix,
    argsort_top_k,
    binarize_matrix,
    filter_entries,
    get_row_indices,
    lengths_to_indptr,
    make_csr,
    sum_columns,
)

_TOP_CATEGORY_COUNT = 10  # for top10_bep
_CURVE_POINT_COUNT = 200


@dataclass(frozen=True)
class GroundTruth:
    """The true labels of some documents, and their scored candidate pairs."""

    pairs: CandidatePairs
    labels: CsrMatrix  # (documents, categories)
    category_sizes: IntArray  # training example count per category
    ancestor_matrix: CsrMatrix  # (categories, categories): each category and its ancestors

    @cached_property
    def targets(self) -> BoolArray:
        return self.pairs.take_values(self.labels) > 0

    @cached_property
    def positive_counts(self) -> IntArray:
        return sum_columns(self.labels).astype(np.int32)

    @cached_property
    def present_categories(self) -> IntArray:
        """The indices of the categories with at least one positive; macro averages are over these."""
        return np.flatnonzero(self.positive_counts)

    def compute_break_even(self, scores: FloatArray) -> FloatArray:
        """Return each category's R-precision, given one score per pair."""
        return compute_break_even_points(
            self.pairs,
            self.pairs.select_top_k_by_category(scores, self.positive_counts),
            self.targets,
            self.positive_counts,
        )

    def compute_metrics(
        self, log_odds: FloatArray, probabilities: FloatArray, assigned: BoolArray, fallback_parents: IntArray
    ) -> MethodMetrics:
        """Return one method's metrics. `fallback_parents` has one entry per document, the other arrays one per pair."""
        pairs, present = self.pairs, self.present_categories
        positive_counts = self.positive_counts[present]
        predicted_counts, true_positives = (
            np.bincount(pairs.categories[mask], minlength=pairs.category_count)
            for mask in (assigned, assigned & self.targets)
        )
        bep = self.compute_break_even(log_odds)[present]
        by_category = CategoryMetrics(
            *_compute_precision_recall_f1(true_positives[present], predicted_counts[present], positive_counts),
            bep,
            predicted_counts[present],
        )
        precision, recall, f1 = map(
            float,
            _compute_precision_recall_f1(
                *(np.asarray(counts.sum()) for counts in (true_positives, predicted_counts, positive_counts))
            ),
        )
        by_size = np.argsort(-self.category_sizes[present], kind="stable")
        predictions = filter_entries(pairs.to_matrix(np.ones(len(pairs), np.float32)), assigned)
        parents = make_csr(
            lengths_to_indptr(fallback_parents >= 0),
            fallback_parents[fallback_parents >= 0],
            np.ones((fallback_parents >= 0).sum()),
            pairs.category_count,
        )
        measures = {
            "micro_bep": bep @ positive_counts / positive_counts.sum(),
            "macro_bep": bep.mean(),
            "top10_bep": bep[by_size[:_TOP_CATEGORY_COUNT]].mean(),
            "other_bep": bep[by_size[_TOP_CATEGORY_COUNT:]].mean() if len(bep) > _TOP_CATEGORY_COUNT else 0,
            "micro_precision": precision,
            "micro_recall": recall,
            "micro_f1": f1,
            "macro_precision": by_category.precision.mean(),
            "macro_recall": by_category.recall.mean(),
            "macro_f1": by_category.f1.mean(),
            **self._compute_ranking_metrics(log_odds),
            "hierarchical_f1": self._compute_hierarchical_f1(predictions),
            "hierarchical_f1_with_broader": self._compute_hierarchical_f1(predictions + parents),
        }
        curve = PrecisionRecallCurve(*self._compute_curve(probabilities), precision, recall)
        return MethodMetrics({name: float(value) for name, value in measures.items()}, by_category, curve)

    def _compute_ranking_metrics(self, log_odds: FloatArray) -> dict[str, float]:
        """Return P@1, P@3, P@5 and nDCG@5, averaged over the documents that have a label."""
        indptr, top_pairs = argsort_top_k(self.pairs.indptr, log_odds, 5)
        documents, hits = get_row_indices(indptr), self.targets[top_pairs]
        ranks = np.arange(len(top_pairs)) - indptr[documents]
        label_counts = np.diff(self.labels.indptr)
        gains = 1 / np.log2(np.arange(5) + 2)
        document_count = np.count_nonzero(label_counts)
        ideal_dcg = gains.cumsum()[label_counts[documents[hits]].clip(max=5) - 1]
        at_k = {f"p_at_{k}": (hits & (ranks < k)).sum() / (k * document_count) for k in (1, 3, 5)}
        return at_k | {"ndcg_at_5": (gains[ranks[hits]] / ideal_dcg).sum() / document_count}

    def _compute_hierarchical_f1(self, predictions: CsrMatrix) -> float:
        predicted = binarize_matrix(predictions @ self.ancestor_matrix)
        expected = binarize_matrix(self.labels @ self.ancestor_matrix)
        return 2 * predicted.multiply(expected).nnz / (predicted.nnz + expected.nnz)

    def _compute_curve(self, probabilities: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the thresholds, precisions and recalls of up to _CURVE_POINT_COUNT points, evenly spaced in recall."""
        is_included = probabilities > 0.005
        thresholds, predicted_counts, true_positives = count_by_threshold(
            probabilities[is_included], self.targets[is_included], np.ones(is_included.sum())
        )
        point_indices = np.unique(
            np.searchsorted(true_positives, np.linspace(0, true_positives.max(initial=0), _CURVE_POINT_COUNT))
        )[: len(thresholds)]
        return (
            thresholds[point_indices],
            (true_positives / predicted_counts)[point_indices],
            true_positives[point_indices] / self.labels.nnz,
        )


def _compute_precision_recall_f1(
    true_positives: IntArray, predicted_counts: IntArray, positive_counts: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    return (
        true_positives / np.maximum(predicted_counts, 1),
        true_positives / positive_counts,
        2 * true_positives / (predicted_counts + positive_counts),
    )
