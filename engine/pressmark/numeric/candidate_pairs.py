"""The (document, category) pairs that the components score."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log

import numpy as np
from scipy.sparse import csr_array

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.jit import jit_kernel
from pressmark.numeric.sparse import (
    CsrMatrix,
    argsort_top_k,
    as_unsigned,
    filter_indptr,
    get_row_indices,
    lengths_to_indptr,
    make_csr,
    multiply_sampled,
    take_entries,
)
from pressmark.progress import NO_PROGRESS, Progress


@dataclass(frozen=True)
class CandidatePairs:
    """The CSR sparsity pattern of a (documents, categories) matrix.

    Document i owns the pairs `indptr[i]:indptr[i + 1]`. A per-pair array is aligned with `categories`.
    """

    indptr: IntArray
    categories: IntArray
    category_count: int

    @classmethod
    def from_matrix(cls, matrix: CsrMatrix) -> CandidatePairs:
        """Return one pair for each stored entry of `matrix`."""
        return cls(matrix.indptr, matrix.indices, matrix.shape[1])

    @classmethod
    def from_masks(cls, document_mask: BoolArray, category_mask: BoolArray) -> CandidatePairs:
        """Return the Cartesian product of the documents and categories that the masks select."""
        category_indices = np.flatnonzero(category_mask).astype(np.int32)
        return cls(
            lengths_to_indptr(document_mask * len(category_indices)),
            np.tile(category_indices, int(document_mask.sum())),
            len(category_mask),
        )

    @classmethod
    def from_parts(cls, parts: list[CandidatePairs]) -> CandidatePairs:
        """Return the pairs of the documents of all `parts`, in order."""
        indptr = lengths_to_indptr(np.concatenate([np.diff(part.indptr) for part in parts]))
        return cls(indptr, np.concatenate([part.categories for part in parts]), parts[0].category_count)

    def __len__(self) -> int:
        return len(self.categories)

    @property
    def document_count(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def documents(self) -> IntArray:
        """The document index of each pair."""
        return get_row_indices(self.indptr)

    @cached_property
    def by_category(self) -> tuple[IntArray, IntArray, IntArray]:
        """The CSC form: the index pointer over categories, the document indices and the pair indices."""
        shape = (self.document_count, self.category_count)
        csc = csr_array((np.arange(len(self), dtype=np.int32), self.categories, self.indptr), shape).tocsc()
        return csc.indptr, csc.indices, csc.data

    def select_top_k_by_category(self, scores: FloatArray, counts: IntArray) -> IntArray:
        """Return the indices of the `counts[c]` highest-scoring pairs of each category c, by category and then rank."""
        indptr, _, positions = self.by_category
        return positions[argsort_top_k(indptr, scores[positions], counts)[1]]

    def to_matrix(self, values: FloatArray) -> CsrMatrix:
        """Return the per-pair `values` as a (documents, categories) matrix."""
        return make_csr(self.indptr, self.categories, values, self.category_count)

    def filter_pairs(self, mask: BoolArray) -> CandidatePairs:
        return CandidatePairs(filter_indptr(self.indptr, mask), self.categories[mask], self.category_count)

    def take_values(self, matrix: CsrMatrix) -> FloatArray:
        """Return `matrix[document, category]` for each pair."""
        return take_entries(matrix, self.indptr, self.categories)

    def compute_dot_products(
        self, document_vectors: CsrMatrix, category_vectors: CsrMatrix, progress: Progress = NO_PROGRESS
    ) -> FloatArray:
        """Return `document_vectors[document] @ category_vectors[category]` for each pair."""
        # Densify the operand with the longer rows once per row, and iterate over the shorter rows per pair.
        if category_vectors.nnz * self.document_count <= document_vectors.nnz * self.category_count:
            return multiply_sampled(document_vectors, category_vectors, self.indptr, self.categories, progress)
        indptr, documents, positions = self.by_category
        values = np.empty(len(self), np.float32)
        values[positions] = multiply_sampled(category_vectors, document_vectors, indptr, documents, progress)
        return values

    def compute_margins(self, scores: FloatArray, floor: float, *, soft: bool = False) -> FloatArray:
        """Return each pair's score minus the maximum of its document's other scores.

        If `soft`, log-sum-exp replaces the maximum. `floor` is an extra competing score in every document.
        """
        out = np.empty(len(self), np.float32)
        _margins_kernel(as_unsigned(self.indptr), np.ascontiguousarray(scores, np.float32), float(floor), soft, out)
        return out


@jit_kernel
def _margins_kernel(indptr: IntArray, scores: FloatArray, floor: float, soft: bool, out: FloatArray) -> None:
    for row in range(len(indptr) - 1):
        row_scores, margins = scores[indptr[row] : indptr[row + 1]], out[indptr[row] : indptr[row + 1]]
        if not len(row_scores):
            continue
        argmax = 0
        for pair in range(len(row_scores)):
            argmax = pair if row_scores[pair] > row_scores[argmax] else argmax
        # Excluding the maximum from the sum avoids cancellation when it dominates the other scores.
        runner_up = floor
        for pair in range(len(row_scores)):
            runner_up = row_scores[pair] if pair != argmax and row_scores[pair] > runner_up else runner_up
        if soft:
            total = exp(floor - runner_up)
            for pair in range(len(row_scores)):
                if pair != argmax and row_scores[pair] > runner_up - 20:
                    total += exp(row_scores[pair] - runner_up)
            runner_up += log(total)
        maximum = max(runner_up, row_scores[argmax])
        normalizer = maximum + log(exp(row_scores[argmax] - maximum) + exp(runner_up - maximum)) if soft else maximum
        for pair in range(len(row_scores)):
            deficit = row_scores[pair] - normalizer
            if pair == argmax:
                margins[pair] = row_scores[pair] - runner_up
            elif soft and deficit > -10:  # below -10 the correction is negligible
                margins[pair] = deficit - log(1 - exp(deficit))
            else:
                margins[pair] = deficit
