"""A linear support vector machine with squared hinge loss, by dual coordinate descent (Hsieh et al., 2008)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import Query, TrainingSet
from pressmark.components.linear import (
    KernelWorkspace,
    LinearComponent,
    LinearWeights,
    fit_one_vs_rest,
    get_category_samples,
    store_weights,
)
from pressmark.features.feature_selection import compute_max_association
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.jit import jit_kernel
from pressmark.numeric.sparse import (
    CsrMatrix,
    add_row,
    binarize_matrix,
    compute_row_norms,
    dot_row,
    invert_nonzero,
    reduce_rows,
    sum_columns,
)
from pressmark.progress import Progress

_MAX_EPOCHS = 12
_UNSHRINK_EPOCH = 3  # the epoch in which examples removed by shrinking rejoin the active set
_TOLERANCE = 0.03
_MIN_STEP = 0.01  # updates that change the example's own gradient by less are skipped
_CHI2_BOOST = 7
_IDF_DAMPING_EXPONENT = 0.3
_DOCUMENT_BATCH_SIZE = 10_000
# A prior holds the bias near -1, so that scores are comparable between categories with different negative samples.
BIAS_PRIOR_VARIANCE = 0.1


@dataclass(frozen=True)
class Svm(LinearComponent):
    chi2_weights: FloatArray  # (terms,)

    META_FEATURES: ClassVar = ("score", "behind", "ahead", "inside")
    PARAMETER_GRID: ClassVar = {"svm_c": (0.25, 0.5, 1, 2, 4)}
    RELATIVE_COST: ClassVar[float] = 8
    BASELINE_SCORE: ClassVar[float] = -1

    def get_features(self, vectors: DocumentVectors) -> CsrMatrix:
        return _apply_chi2_weights(vectors, self.chi2_weights)

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        vectors = training_set.vectors
        chi2_weights = np.concatenate(
            [
                _compute_chi2_weights(terms, training_set.members, progress.make_subrange(0, 0.1))
                for terms in vectors.term_matrices
            ]
        )
        return cls(
            fit_svm(_apply_chi2_weights(vectors, chi2_weights), training_set, progress.make_subrange(0.1, 1)),
            chi2_weights,
        )

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        scores = self.weights.score(self.get_features(query.vectors), query.pairs, progress)
        margins = query.pairs.compute_margins(scores, self.BASELINE_SCORE)
        return [scores, np.minimum(margins, 0), np.maximum(margins, 0), np.minimum(scores, -0.5)]


def _compute_chi2_weights(terms: CsrMatrix, members: CsrMatrix, progress: Progress) -> FloatArray:
    """Return a factor per term that increases with its maximum χ² and partly cancels its IDF."""
    max_chi2 = compute_max_association(terms, members, "chi2", progress) / max(terms.shape[0], 1)
    idf = 1 + np.log((terms.shape[0] + 1) / np.maximum(sum_columns(binarize_matrix(terms)), 1))
    return np.asarray((1 + _CHI2_BOOST * np.sqrt(max_chi2)) / idf**_IDF_DAMPING_EXPONENT, np.float32)


def _apply_chi2_weights(vectors: DocumentVectors, chi2_weights: FloatArray) -> CsrMatrix:
    """Return `vectors.stack_terms()` scaled by `chi2_weights`, with each row's L2 norm preserved."""
    terms = vectors.stack_terms()
    for start in range(0, len(vectors), _DOCUMENT_BATCH_SIZE):
        indptr = terms.indptr[start : start + _DOCUMENT_BATCH_SIZE + 1]
        values, indptr = terms.data[indptr[0] : indptr[-1]], indptr - indptr[0]
        squared_norms = reduce_rows(np.add, indptr, values**2)
        values *= chi2_weights[terms.indices[terms.indptr[start] :][: len(values)]]
        values *= np.repeat(
            np.sqrt(squared_norms * invert_nonzero(reduce_rows(np.add, indptr, values**2))), np.diff(indptr)
        )
    return terms


def fit_svm(terms: CsrMatrix, training_set: TrainingSet, progress: Progress) -> LinearWeights:
    """Return the w and b that minimize ½‖w‖² + (b + 1)² / (2 · BIAS_PRIOR_VARIANCE) + C Σ max(0, 1 − y(w·x + b))²."""
    diagonal = 0.5 / training_set.settings.svm_c
    hessian_diagonal = (compute_row_norms(terms) ** 2 + BIAS_PRIOR_VARIANCE + diagonal).astype(np.float32)

    def fit_categories(workspace: KernelWorkspace, max_sample_count: int) -> None:
        _svm_kernel(
            workspace,
            hessian_diagonal,
            diagonal,
            np.empty(max_sample_count, np.float32),
            np.empty(max_sample_count, np.uint32),
        )

    return fit_one_vs_rest(fit_categories, terms, training_set.samples, 5, training_set.uses_candidates, progress)


@jit_kernel
def _svm_kernel(
    workspace: KernelWorkspace, hessian_diagonal: FloatArray, diagonal: float, duals: FloatArray, active: IntArray
) -> None:
    for category in range(len(workspace.bias)):
        examples, is_positive = get_category_samples(workspace.samples, category)
        bias, active_count, random_state = -1.0, 0, np.uint64(1)
        for index in range(len(examples)):
            duals[index] = 0
        for epoch in range(_MAX_EPOCHS):
            if epoch == 0 or epoch == _UNSHRINK_EPOCH:
                active_count = len(examples)
                for index in range(active_count):
                    active[index] = index
            else:
                # Fisher-Yates shuffle with a fixed-seed linear congruential generator, for reproducible results.
                for index in range(active_count - 1, 0, -1):
                    random_state = random_state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                    swap_index = (random_state >> np.uint64(32)) * np.uint64(index + 1) >> np.uint64(32)
                    active[index], active[swap_index] = active[swap_index], active[index]
            kept_count, max_violation = 0, 0.0
            for index in active[:active_count]:
                example, sign = examples[index], 2.0 * is_positive[index] - 1
                gradient = (
                    sign * (dot_row(workspace.terms, example, workspace.weights) + bias) - 1 + diagonal * duals[index]
                )
                step = max(-gradient / hessian_diagonal[example], -duals[index])
                if abs(step) * hessian_diagonal[example] > _MIN_STEP:
                    max_violation = max(max_violation, abs(step) * hessian_diagonal[example])
                    duals[index] += step
                    add_row(workspace.terms, example, np.float32(sign * step), workspace.weights)
                    bias += BIAS_PRIOR_VARIANCE * sign * step
                # Shrinking: an example outside the margin leaves the active set.
                active[kept_count] = index
                kept_count += duals[index] > 0
            active_count = kept_count
            if max_violation < _TOLERANCE and epoch >= _UNSHRINK_EPOCH:
                break
        workspace.bias[category] = bias
        store_weights(workspace, category, examples)
