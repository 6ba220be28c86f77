"""Widrow-Hoff (least mean squares): one epoch of w ← w − 2η(w·x − y)x."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import TrainingSet
from pressmark.components.linear import (
    KernelWorkspace,
    LinearComponent,
    fit_one_vs_rest,
    get_category_samples,
    store_weights,
)
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.jit import jit_inline, jit_kernel
from pressmark.numeric.sparse import CsrArrays, add_row, dot_row
from pressmark.progress import Progress


@dataclass(frozen=True)
class WidrowHoff(LinearComponent):
    PARAMETER_GRID: ClassVar = {"wh_eta": (0.03125, 0.0625, 0.125, 0.25, 0.5)}
    RELATIVE_COST: ClassVar[float] = 2

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        def fit_categories(workspace: KernelWorkspace, max_sample_count: int) -> None:
            _widrow_hoff_kernel(workspace, float(training_set.settings.wh_eta))

        return cls(
            fit_one_vs_rest(
                fit_categories,
                training_set.vectors.words,
                training_set.samples,
                2,
                training_set.uses_candidates,
                progress,
            )
        )


@jit_inline
def apply_widrow_hoff_update(
    terms: CsrArrays, example: int, target: int, eta: float, weights: FloatArray
) -> np.float32:
    """Update `weights` in place for one `example`, and return the coefficient with which its row was added."""
    step = np.float32(2 * eta * (target - dot_row(terms, example, weights)))
    if step != 0:
        add_row(terms, example, step, weights)
    return step


@jit_kernel
def _widrow_hoff_kernel(workspace: KernelWorkspace, eta: float) -> None:
    for category in range(len(workspace.bias)):
        examples, is_positive = get_category_samples(workspace.samples, category)
        for index in range(len(examples)):
            apply_widrow_hoff_update(workspace.terms, examples[index], is_positive[index], eta, workspace.weights)
        store_weights(workspace, category, examples)
