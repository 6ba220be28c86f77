"""Shared code of the linear components: weight storage, scoring and parallel one-vs-rest training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from pressmark.components.base import CategorySamples, Component, Evidence, Query
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.jit import jit_inline
from pressmark.numeric.parallel import map_parallel, split_rows_by_cost
from pressmark.numeric.sparse import (
    CsrArrays,
    CsrMatrix,
    allocate_csr_arrays,
    finalize_csr,
    get_csr_arrays,
    stack_rows,
    sum_row_range,
)
from pressmark.progress import Progress

# Weights below this fraction of a category's largest are pruned, so that thousands of categories fit in memory.
# The key is `prune_strongly`.
_PRUNING_RATIOS = {False: 0.003, True: 0.08}


@dataclass(frozen=True)
class LinearWeights:
    """Sparse plus low-rank weights: those of category i are `sparse[i] + scales[i] @ shared`."""

    sparse: CsrMatrix  # (categories, terms)
    bias: FloatArray
    scales: FloatArray  # (categories, rank)
    shared: FloatArray  # (rank, terms)

    def score(self, terms: CsrMatrix, pairs: CandidatePairs, progress: Progress) -> FloatArray:
        """Return the decision value of each pair, given the (documents, terms) matrix `terms`."""
        scores = pairs.compute_dot_products(terms, self.sparse, progress) + self.bias[pairs.categories]
        for scale, vector in zip(self.scales.T, self.shared, strict=True):
            scores += scale[pairs.categories] * (terms @ vector)[pairs.documents]
        return scores

    def compute_contributions(self, terms: CsrMatrix, category: int) -> FloatArray:
        """Return value × weight for each stored entry of `terms`, which has one row."""
        sparse_weights = sum_row_range(self.sparse, category, category + 1, terms.indices)
        result: FloatArray = terms.data * (sparse_weights + self.scales[category] @ self.shared[:, terms.indices])
        return result


@dataclass(frozen=True)
class LinearComponent(Component):
    weights: LinearWeights

    META_FEATURES: ClassVar[tuple[str, ...]] = ("score", "behind")
    BASELINE_SCORE: ClassVar[float] = 0  # the typical score of an unrelated category

    def get_features(self, vectors: DocumentVectors) -> CsrMatrix:
        return vectors.words

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        scores = self.weights.score(self.get_features(query.vectors), query.pairs, progress)
        return [scores, np.minimum(query.pairs.compute_margins(scores, self.BASELINE_SCORE), 0)]

    def get_evidence(self, query: Query, category: int) -> Evidence:
        return Evidence(terms=self.weights.compute_contributions(self.get_features(query.vectors), category))


class KernelWorkspace(NamedTuple):
    """The inputs, scratch buffer and outputs of a kernel that fits a range of categories."""

    terms: CsrArrays
    samples: CategorySamples  # of that range
    weights: FloatArray  # dense scratch vector; all 0 between categories
    pruning_ratio: float
    out: CsrArrays
    bias: FloatArray


def fit_one_vs_rest(
    fit_categories: Callable[[KernelWorkspace, int], None],
    terms: CsrMatrix,
    samples: CategorySamples,
    pass_count: float,
    prune_strongly: bool,
    progress: Progress,
) -> LinearWeights:
    """Return the weights from running `fit_categories(workspace, max_sample_count)` on category ranges in parallel.

    `pass_count` estimates the passes over the samples, and only affects the size of the ranges.
    """
    term_count = terms.shape[1]
    max_row_length = int(np.diff(terms.indptr).max(initial=0))

    def fit_range(row_range: tuple[int, int]) -> tuple[CsrMatrix, FloatArray]:
        range_samples = samples._replace(indptr=samples.indptr[row_range[0] : row_range[1] + 1])
        sizes = np.diff(range_samples.indptr).astype(np.int64)
        out = allocate_csr_arrays(len(sizes), int(np.minimum(sizes * max_row_length, term_count).sum()) + 1)
        bias = np.zeros(len(sizes), np.float32)
        workspace = KernelWorkspace(
            get_csr_arrays(terms),
            range_samples,
            np.zeros(term_count, np.float32),
            _PRUNING_RATIOS[prune_strongly],
            out,
            bias,
        )
        fit_categories(workspace, int(sizes.max(initial=0)))
        return finalize_csr(out, term_count), bias

    cost = pass_count * (1 + terms.nnz / max(terms.shape[0], 1))
    matrices, biases = zip(*map_parallel(fit_range, split_rows_by_cost(samples.indptr, cost), progress), strict=True)
    bias = np.concatenate(biases)
    return LinearWeights(
        stack_rows(matrices), bias, np.empty((len(bias), 0), np.float32), np.empty((0, term_count), np.float32)
    )


@jit_inline
def store_weights(workspace: KernelWorkspace, category: int, examples: IntArray) -> None:
    """Move `category`'s weights to `workspace.out` and prune them. Only columns of `examples` may be non-zero."""
    terms, weights, out = workspace.terms, workspace.weights, workspace.out
    start = end = np.int64(out.indptr[category])
    if len(examples) * len(terms.indices) > len(weights) * len(terms.indptr):
        for term in range(len(weights)):
            end = _move_weight(weights, np.uint32(term), out, end)
    else:
        for example in examples:
            for entry in range(terms.indptr[example], terms.indptr[example + 1]):
                end = _move_weight(weights, terms.indices[entry], out, end)
    largest = 0.0
    for entry in range(start, end):
        largest = max(largest, abs(out.data[entry]))
    kept_end = start
    for entry in range(start, end):
        out.indices[kept_end], out.data[kept_end] = out.indices[entry], out.data[entry]
        kept_end += abs(out.data[entry]) >= workspace.pruning_ratio * largest
    out.indptr[category + 1] = kept_end


@jit_inline
def _move_weight(weights: FloatArray, term: np.uint32, out: CsrArrays, size: np.int64) -> np.int64:
    """Append a weight if it is non-zero, and return the new size. Branchless, so `out` needs one spare entry."""
    out.indices[size], out.data[size] = term, weights[term]
    weights[term] = 0
    return size + np.int64(out.data[size] != 0)


@jit_inline
def get_category_samples(samples: CategorySamples, category: int) -> tuple[IntArray, IntArray]:
    """Return `category`'s example indices and their 0/1 targets."""
    start, end = samples.indptr[category], samples.indptr[category + 1]
    return samples.examples[start:end], samples.is_positive[start:end].view(np.uint8)
