"""Generalized instance sets (GIS): several prototypes per category, each generalized from an example's neighbours.

A reconstruction of Lam and Ho's method (1998) from its description in Lai's thesis.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import CategorySamples, TrainingSet
from pressmark.components.linear import (
    KernelWorkspace,
    LinearComponent,
    LinearWeights,
    fit_one_vs_rest,
    get_category_samples,
    store_weights,
)
from pressmark.components.rocchio import compute_prototypes
from pressmark.components.widrow_hoff import apply_widrow_hoff_update
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.jit import jit_inline, jit_kernel
from pressmark.numeric.parallel import map_parallel, split_rows_by_cost
from pressmark.numeric.sparse import (
    add_row,
    argsort_top_k,
    as_unsigned,
    clear_row,
    dot_row,
    get_row_indices,
    lengths_to_indptr,
    multiply_sampled,
    select_top_k,
)
from pressmark.progress import NO_PROGRESS, Progress

_MAX_GENERALIZATION_STEPS = 5
_MAX_POSITIVES = 3000  # training time is quadratic in the sample count


@dataclass(frozen=True)
class GisRocchio(LinearComponent):
    PARAMETER_GRID: ClassVar = {"gisr_eta": (0.25, 0.5, 1), "gis_k": (100, 200, 400, 800)}
    RELATIVE_COST: ClassVar[float] = 2

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        return cls(_fit_gis(training_set, False, training_set.settings.gisr_eta, progress))


@dataclass(frozen=True)
class GisWidrowHoff(LinearComponent):
    PARAMETER_GRID: ClassVar = {"gisw_eta": (0.0625, 0.125, 0.25, 0.5)}

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        return cls(_fit_gis(training_set, True, training_set.settings.gisw_eta, progress))


def _fit_gis(training_set: TrainingSet, use_widrow_hoff: bool, eta: float, progress: Progress) -> LinearWeights:
    def fit_categories(workspace: KernelWorkspace, max_sample_count: int) -> None:
        index_buffers = np.empty((3, max_sample_count), np.uint32)
        value_buffers = np.empty((4, max_sample_count), np.float32)
        _gis_kernel(
            workspace, int(training_set.settings.gis_k), float(eta), use_widrow_hoff, index_buffers, value_buffers
        )

    samples = training_set.compute_once(_select_hard_samples, progress.make_subrange(0, 0.3))
    return fit_one_vs_rest(
        fit_categories,
        training_set.vectors.words,
        samples,
        30,
        training_set.uses_candidates,
        progress.make_subrange(0.3, 1),
    )


def _select_hard_samples(training_set: TrainingSet, progress: Progress) -> CategorySamples:
    """Return up to _MAX_POSITIVES positives per category, and twice as many plus 500 negatives by Rocchio score."""
    samples, words = training_set.samples, training_set.vectors.words
    weights = compute_prototypes(training_set, 1, NO_PROGRESS)
    shared_scores = words @ weights.shared[0]
    positive_counts = np.minimum(training_set.category_sizes, _MAX_POSITIVES)

    def select_samples(row_range: tuple[int, int]) -> tuple[IntArray, IntArray]:
        start_row, end_row = row_range
        entries = slice(samples.indptr[start_row], samples.indptr[end_row])
        indptr = samples.indptr[start_row : end_row + 1] - samples.indptr[start_row]
        examples = samples.examples[entries]
        row_indices = get_row_indices(indptr)
        scores = multiply_sampled(weights.sparse[start_row:end_row], words, indptr, examples)
        scores += weights.scales[start_row + row_indices, 0] * shared_scores[examples]
        positive_indices = np.flatnonzero(samples.is_positive[entries])
        rank = (
            np.arange(len(positive_indices)) - np.searchsorted(positive_indices, indptr)[row_indices[positive_indices]]
        )
        # Scores are cosines, so 2 always selects a sample and -2 ranks it last.
        scores[positive_indices] = np.where(rank < _MAX_POSITIVES, 2, -2)
        top_indptr, top_indices = argsort_top_k(indptr, scores, 3 * positive_counts[start_row:end_row] + 500)
        return np.diff(top_indptr), np.sort(top_indices) + entries.start

    row_ranges = split_rows_by_cost(samples.indptr, 20 + words.nnz / max(words.shape[0], 1))
    sizes, selected = map(np.concatenate, zip(*map_parallel(select_samples, row_ranges, progress), strict=True))
    return CategorySamples(
        as_unsigned(lengths_to_indptr(sizes)), samples.examples[selected], samples.is_positive[selected]
    )


@jit_kernel
def _gis_kernel(
    workspace: KernelWorkspace,
    k: int,
    eta: float,
    use_widrow_hoff: bool,
    index_buffers: IntArray,
    value_buffers: FloatArray,
) -> None:
    """Fit GIS. A prototype is stored in dual form, one coefficient per sample, and expanded only for dot products."""
    terms, weights = workspace.terms, workspace.weights
    remaining, neighbours, best_neighbours = index_buffers[0], index_buffers[1], index_buffers[2]
    prototype, best_prototype = value_buffers[0], value_buffers[1]
    coefficients, similarity = value_buffers[2], value_buffers[3]
    for category in range(len(workspace.bias)):
        examples, is_positive = get_category_samples(workspace.samples, category)
        remaining_count, positive_count = len(examples), 0
        for sample in range(remaining_count):
            remaining[sample], coefficients[sample] = sample, 0
            positive_count += is_positive[sample]
        while True:
            seed = 0
            while seed < remaining_count and not is_positive[remaining[seed]]:
                seed += 1
            if seed == remaining_count:
                break
            remaining_positives = 0
            for index in range(remaining_count):
                prototype[index] = index == seed
                remaining_positives += is_positive[remaining[index]]
            add_row(terms, examples[remaining[seed]], np.float32(1), weights)
            best_power, best_hits, best_squared_norm, neighbour_count = -1, 0, 0.0, 0
            for step in range(_MAX_GENERALIZATION_STEPS + 1):
                squared_norm = 0.0
                for index in range(remaining_count):
                    similarity[index] = dot_row(terms, examples[remaining[index]], weights)
                    squared_norm += prototype[index] * similarity[index]
                neighbour_count = select_top_k(similarity[:remaining_count], k, neighbours)
                # Representative power: the sum of k - rank over the positives among the k nearest samples.
                power = hits = 0
                for rank in range(neighbour_count):
                    hits += is_positive[remaining[neighbours[rank]]]
                    power += (k - rank) * is_positive[remaining[neighbours[rank]]]
                if step:
                    if power <= best_power:
                        break
                    best_power, best_hits, best_squared_norm = power, hits, squared_norm
                    for index in range(remaining_count):
                        best_prototype[index], best_neighbours[index] = prototype[index], neighbours[index]
                # Stop when all remaining positives rank first, which is the maximum representative power.
                if step == _MAX_GENERALIZATION_STEPS or (
                    step and hits == remaining_positives and 2 * power == hits * (2 * k - hits + 1)
                ):
                    break
                if not use_widrow_hoff:
                    _clear_prototype(workspace, examples, remaining[:remaining_count], prototype)
                for rank in range(neighbour_count - 1, -1, -1):
                    example, target = examples[remaining[neighbours[rank]]], is_positive[remaining[neighbours[rank]]]
                    if use_widrow_hoff:
                        prototype[neighbours[rank]] += apply_widrow_hoff_update(terms, example, target, eta, weights)
                    else:
                        prototype[neighbours[rank]] = 1 / hits if target else -eta / (neighbour_count - hits)
                        add_row(terms, example, prototype[neighbours[rank]], weights)
            _clear_prototype(workspace, examples, remaining[:remaining_count], prototype)
            prototype_weight = best_hits / positive_count / best_squared_norm**0.5 if best_squared_norm > 1e-9 else 0.0
            for index in range(remaining_count):
                coefficients[remaining[index]] += prototype_weight * best_prototype[index]
                similarity[index] = index != seed  # reused as the mask of samples that stay for the next prototype
            for rank in range(neighbour_count):
                similarity[best_neighbours[rank]] = 0
            kept_count = 0
            for index in range(remaining_count):
                remaining[kept_count] = remaining[index]
                kept_count += similarity[index] > 0
            remaining_count = kept_count
        for sample in range(len(examples)):
            add_row(terms, examples[sample], coefficients[sample], weights)
        store_weights(workspace, category, examples)


@jit_inline
def _clear_prototype(
    workspace: KernelWorkspace, examples: IntArray, remaining: IntArray, prototype: FloatArray
) -> None:
    # For a small vocabulary, zeroing the dense vector is faster than zeroing each sample's columns.
    is_vocabulary_small = len(workspace.weights) * len(workspace.terms.indptr) < 8 * len(remaining) * len(
        workspace.terms.indices
    )
    for term in range(len(workspace.weights) if is_vocabulary_small else 0):
        workspace.weights[term] = 0
    for index in range(len(remaining)):
        if prototype[index] != 0 and not is_vocabulary_small:
            clear_row(workspace.terms, examples[remaining[index]], workspace.weights)
        prototype[index] = 0
