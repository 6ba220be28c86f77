"""Suggests a parent category for a document whose probability is spread over that parent's descendants."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import Calibration, sigmoid
from pressmark.numeric.sparse import (
    CsrMatrix,
    argsort_top_k,
    filter_entries,
    make_indicator_matrix,
    reduce_rows,
    scale_rows,
)
from pressmark.taxonomy import Taxonomy

MIN_PARENT_PROBABILITY = 0.7
_MIN_SUBTREE_PROBABILITY = 0.25
_MIN_LABEL_PROBABILITY = 0.01
_MIN_SHARED_PROBABILITY = 0.002  # lower, because a single label's probability is spread over many rare classes
_SHARE_SMOOTHING = 0.03


@dataclass(frozen=True)
class ParentFallback:
    taxonomy: Taxonomy
    single_label: bool = False  # the categories exclude each other, so a subtree's share of the probability counts

    @cached_property
    def ancestor_matrix(self) -> CsrMatrix:
        """Binary (categories, categories) matrix: row i selects category i and its ancestors."""
        index = self.taxonomy.index
        rows = [
            [index[ancestor_id] for ancestor_id in (category.id, *self.taxonomy.get_ancestors(category.id))]
            for category in self.taxonomy
        ]
        return make_indicator_matrix(rows, len(index))

    @cached_property
    def _is_eligible_parent(self) -> BoolArray:
        return np.array(
            [category.is_suggestible and bool(self.taxonomy.get_children(category.id)) for category in self.taxonomy]
        )

    def _find_candidate_parents(
        self, pairs: CandidatePairs, probabilities: FloatArray, assigned: BoolArray
    ) -> tuple[CandidatePairs, FloatArray]:
        """Return (document, parent) pairs for unassigned documents, and a score for each parent's subtree.

        The score is the log of its probability sum or, with `single_label`, the logit of its share of the document's.
        """
        is_unassigned = np.bincount(pairs.documents[assigned], minlength=pairs.document_count) == 0
        min_probability = _MIN_SHARED_PROBABILITY if self.single_label else _MIN_LABEL_PROBABILITY
        is_included = is_unassigned[pairs.documents] & (probabilities > min_probability)
        matrix = filter_entries(pairs.to_matrix(probabilities), is_included)
        if self.single_label:
            matrix = scale_rows(matrix, 1 / (reduce_rows(np.add, matrix.indptr, matrix.data) + _SHARE_SMOOTHING))
        subtree_sums = matrix @ self.ancestor_matrix
        is_candidate = self._is_eligible_parent[subtree_sums.indices] & (subtree_sums.data > _MIN_SUBTREE_PROBABILITY)
        subtree_sums = filter_entries(subtree_sums, is_candidate)
        sums = subtree_sums.data
        return CandidatePairs.from_matrix(subtree_sums), np.log(sums / (1 - sums) if self.single_label else sums)

    def fit_calibration(self, held_out: HeldOutScores, probabilities: FloatArray, assigned: BoolArray) -> Calibration:
        """Return the calibration from a subtree's score to the log-odds that it contains a label."""
        parents, scores = self._find_candidate_parents(held_out.scores.pairs, probabilities, assigned)
        prior = Calibration(1, 0) if self.single_label else Calibration(2, 1)
        return prior.fit(scores, parents.take_values(held_out.labels @ self.ancestor_matrix) > 0)

    def find_confident_parents(
        self, pairs: CandidatePairs, probabilities: FloatArray, assigned: BoolArray, calibration: Calibration
    ) -> tuple[IntArray, FloatArray]:
        """Return, per document, the deepest parent that reaches MIN_PARENT_PROBABILITY (or -1) and its probability.

        The probability is that the document has a label in the parent's subtree.
        """
        parents, scores = self._find_candidate_parents(pairs, probabilities, assigned)
        candidate_probabilities = sigmoid(calibration(scores))
        is_confident = candidate_probabilities >= MIN_PARENT_PROBABILITY
        parents, candidate_probabilities = parents.filter_pairs(is_confident), candidate_probabilities[is_confident]
        depths = np.diff(self.ancestor_matrix.indptr)[parents.categories]
        _, deepest = argsort_top_k(parents.indptr, depths + candidate_probabilities, 1)
        parent_indices = np.full(pairs.document_count, -1, np.int32)
        parent_probabilities = np.zeros(pairs.document_count, np.float32)
        parent_indices[parents.documents[deepest]] = parents.categories[deepest]
        parent_probabilities[parents.documents[deepest]] = candidate_probabilities[deepest]
        return parent_indices, parent_probabilities
