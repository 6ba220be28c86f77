"""Classification on sentence embeddings: label similarity, prototypes, kNN and kernel ridge regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.linalg import cholesky, solve, solve_triangular

from pressmark.components.base import Component, Evidence, Query, TrainingSet
from pressmark.components.knn import compute_vote_shares, filter_neighbours_by_category
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import CsrMatrix, argsort_top_k, invert_nonzero, make_csr, replace_data, stack_rows
from pressmark.progress import NO_PROGRESS, Progress

_NEIGHBOUR_COUNT = 30
_CANDIDATE_COUNT = 30
_KERNEL_SCALE, _RIDGE_ALPHA = 2.5, 0.7
# These limits avoid quadratic time. The examples are in pseudo-random order, so a prefix is a sample.
_MAX_SEARCHED_EXAMPLES = 100_000
_MAX_LANDMARKS = 3000
_MAX_REGRESSION_EXAMPLES = 40_000
_PRODUCT_BATCH_SIZE = 8_000_000


@dataclass(frozen=True)
class EmbeddingClassifier(Component):
    label_embeddings: FloatArray  # (categories, dimensions)
    prototypes: FloatArray  # (categories, dimensions): normalized sum of the centred examples and the label embedding
    centroid: FloatArray  # of all examples
    example_embeddings: FloatArray
    labels: CsrMatrix  # of `example_embeddings`
    dual_coefficients: FloatArray  # (landmarks, categories): the first examples; no landmarks with candidate generation

    META_FEATURES: ClassVar = (
        *("score", "name", "name_behind", "name_lead", "prototype", "prototype_behind"),
        *("neighbours", "log_neighbours", "regression", "regression_behind"),
    )
    NEEDS_EXAMPLES: ClassVar[bool] = False
    RELATIVE_COST: ClassVar[float] = 4

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        progress.report(0)
        vectors, label_embeddings = (
            training_set.vectors.embeddings.astype(np.float32),
            training_set.names.embeddings.astype(np.float32),
        )
        # Shrunk towards 0, because with few examples centring would remove their shared signal.
        centroid = vectors.sum(axis=0) / (len(vectors) + 10)
        sums = training_set.members @ vectors - training_set.category_sizes[:, None].astype(np.float32) * centroid
        prototypes = sums + label_embeddings
        prototypes *= invert_nonzero(np.linalg.norm(prototypes, axis=1))[:, None]
        dual_coefficients = np.empty((0, len(label_embeddings)), np.float32)
        if len(vectors) and not training_set.uses_candidates:
            dual_coefficients = _fit_kernel_ridge(
                vectors[:_MAX_REGRESSION_EXAMPLES], training_set.labels[:_MAX_REGRESSION_EXAMPLES], progress
            )
        searched = slice(_MAX_SEARCHED_EXAMPLES)
        examples = training_set.vectors.embeddings[searched].copy()
        return cls(
            training_set.names.embeddings,
            prototypes,
            centroid,
            examples,
            training_set.labels[searched],
            dual_coefficients,
        )

    @cached_property
    def _float32_embeddings(self) -> tuple[FloatArray, FloatArray]:
        return self.label_embeddings.astype(np.float32), self.example_embeddings.astype(np.float32)

    def generate_candidates(self, vectors: DocumentVectors, progress: Progress) -> CsrMatrix:
        return _find_nearest(
            vectors.embeddings.astype(np.float32), self.prototypes, _CANDIDATE_COUNT, progress, self.centroid
        )

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        vectors, pairs, (label_embeddings, examples) = (
            query.vectors.embeddings.astype(np.float32),
            query.pairs,
            self._float32_embeddings,
        )
        label_similarity = _compute_pair_products(vectors, label_embeddings, pairs, progress.make_subrange(0, 0.1))
        prototype_similarity = _compute_pair_products(
            vectors - self.centroid, self.prototypes, pairs, progress.make_subrange(0.1, 0.2)
        )
        neighbours = _find_nearest(vectors, examples, _NEIGHBOUR_COUNT, progress.make_subrange(0.2, 0.8))
        vote_share = compute_vote_shares(replace_data(neighbours, np.exp(neighbours.data - 1)), self.labels, pairs, 15)
        kernel = _compute_rbf_kernel(vectors, examples[: len(self.dual_coefficients)])
        regression = _compute_pair_products(kernel, self.dual_coefficients.T, pairs, progress.make_subrange(0.8, 1))
        return [
            prototype_similarity + regression,
            label_similarity,
            np.minimum(pairs.compute_margins(label_similarity, 0), 0),
            pairs.compute_margins(20 * label_similarity, 0, soft=True) / 20,
            prototype_similarity,
            np.minimum(pairs.compute_margins(prototype_similarity, 0), 0),
            np.sqrt(vote_share),
            np.log(0.01 + vote_share),
            np.sqrt(np.maximum(regression, 0) + 0.01),
            np.minimum(pairs.compute_margins(regression, 0), 0),
        ]

    def get_evidence(self, query: Query, category: int) -> Evidence:
        neighbours = _find_nearest(
            query.vectors.embeddings.astype(np.float32), self._float32_embeddings[1], _NEIGHBOUR_COUNT, NO_PROGRESS
        )
        return Evidence(examples=filter_neighbours_by_category(neighbours, self.labels, category))


def _compute_rbf_kernel(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return exp(_KERNEL_SCALE * (left @ right.T - 1)), the RBF kernel for vectors of unit norm."""
    values = left @ right.T
    values -= 1
    values *= _KERNEL_SCALE
    return np.exp(values, out=values)


def _fit_kernel_ridge(vectors: FloatArray, labels: CsrMatrix, progress: Progress) -> FloatArray:
    """Return the dual coefficients, with the Nyström approximation for more than _MAX_LANDMARKS examples.

    scikit-learn's `Nystroem` would take one uninterruptible SVD of the landmark kernel, far slower than Cholesky.
    """
    landmarks = vectors[:_MAX_LANDMARKS]
    landmark_kernel, identity = _compute_rbf_kernel(landmarks, landmarks), np.eye(len(landmarks), dtype=np.float32)
    if len(vectors) == len(landmarks):
        return np.asarray(
            solve(landmark_kernel + _RIDGE_ALPHA * identity, labels.toarray(), assume_a="pos"), np.float32
        )
    cholesky_factor = cholesky(landmark_kernel + 0.01 * identity, lower=True)
    gram, moments = _RIDGE_ALPHA * identity, np.zeros((len(landmarks), labels.shape[1]), np.float32)
    for rows in _iterate_batches(len(vectors), len(landmarks), progress):
        features = solve_triangular(
            cholesky_factor, _compute_rbf_kernel(vectors[rows], landmarks).T, lower=True, check_finite=False
        )
        gram += features @ features.T
        moments += (labels[rows].T @ features.T).T
    return np.asarray(solve_triangular(cholesky_factor.T, solve(gram, moments, assume_a="pos")), np.float32)


def _iterate_batches(row_count: int, column_count: int, progress: Progress) -> Iterator[slice]:
    """Yield row slices of about _PRODUCT_BATCH_SIZE cells each, reporting progress before each."""
    step = max(_PRODUCT_BATCH_SIZE // max(column_count, 1), 1)
    for start in range(0, max(row_count, 1), step):
        progress.report(start / max(row_count, 1))
        yield slice(start, min(start + step, row_count))


def _compute_pair_products(
    left: FloatArray, right: FloatArray, pairs: CandidatePairs, progress: Progress
) -> FloatArray:
    values = np.empty(len(pairs), np.float32)
    for rows in _iterate_batches(len(left), len(right), progress):
        pair_slice = slice(pairs.indptr[rows.start], pairs.indptr[rows.stop])
        values[pair_slice] = (left[rows] @ right.T)[
            pairs.documents[pair_slice] - rows.start, pairs.categories[pair_slice]
        ]
    return values


def _find_nearest(
    vectors: FloatArray, references: FloatArray, count: int, progress: Progress, centroid: FloatArray | float = 0
) -> CsrMatrix:
    """Return a (vectors, references) matrix of the `count` largest dot products per row; none for a zero vector."""
    parts = []
    for rows in _iterate_batches(len(vectors), len(references), progress):
        products = (vectors[rows] - centroid) @ references.T
        indptr, top_indices = argsort_top_k(
            np.arange(len(products) + 1) * len(references),
            products.ravel(),
            np.where(vectors[rows].any(axis=1), count, 0),
        )
        parts.append(
            make_csr(indptr, top_indices % max(len(references), 1), products.ravel()[top_indices], len(references))
        )
    return stack_rows(parts)
