"""Rocchio: the centroid of a category's examples minus η times the centroid of all other examples."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import TrainingSet
from pressmark.components.linear import LinearComponent, LinearWeights
from pressmark.numeric.sparse import CsrMatrix, compute_row_norms, invert_nonzero, scale_rows, sum_columns
from pressmark.progress import Progress


@dataclass(frozen=True)
class Rocchio(LinearComponent):
    PARAMETER_GRID: ClassVar = {"rocchio_eta": (0, 0.25, 0.5, 0.75, 1)}

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        return cls(compute_prototypes(training_set, training_set.settings.rocchio_eta, progress))


def compute_prototypes(training_set: TrainingSet, eta: float, progress: Progress) -> LinearWeights:
    """Return the Rocchio prototypes with unit L2 norm, so that a score is a cosine similarity."""
    sums, total = training_set.compute_once(_sum_category_vectors, progress), sum_columns(training_set.vectors.words)
    negative_weights = (
        eta
        * invert_nonzero(len(training_set.vectors) - training_set.category_sizes)
        * (training_set.category_sizes > 0)
    )
    sparse = scale_rows(sums, invert_nonzero(training_set.category_sizes) + negative_weights)
    squared_norms = (
        compute_row_norms(sparse) ** 2 - 2 * negative_weights * (sparse @ total) + negative_weights**2 * (total @ total)
    )
    scale = invert_nonzero(np.sqrt(np.where(squared_norms > 1e-6, squared_norms, 0)))
    return LinearWeights(
        scale_rows(sparse, scale), np.zeros_like(scale), (-negative_weights * scale)[:, None], total[None]
    )


def _sum_category_vectors(training_set: TrainingSet, progress: Progress) -> CsrMatrix:
    progress.report(0)
    return training_set.members @ training_set.vectors.words
