"""Fits all meta-models on the held-out scores, so that switching between them needs no retraining."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.errors import PressmarkError
from pressmark.meta.combinations import (
    Borg,
    CategoryWeights,
    Combination,
    FixedWeights,
    RankWeights,
    SingleComponent,
    Vote,
    normalize_columns,
    one_hot_argmax,
)
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.meta.mudof import ErrorModel
from pressmark.numeric.array_types import BoolArray, FloatArray
from pressmark.numeric.logistic import Calibration, sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.progress import Progress
from pressmark.settings import Choice

_PAIR_BATCH_SIZE = 16_384  # keeps the intermediate arrays in the CPU cache


@dataclass(frozen=True)
class FittedMethod:
    """A combination and its calibration. If `combination` is None, the method is the blend."""

    combination: Combination | None
    held_out_count: int
    calibration: Calibration = Calibration()

    @classmethod
    def fit(cls, combination: Combination, held_out: HeldOutScores) -> FittedMethod:
        """Return `combination` with a calibration fitted on `held_out`."""
        decision_values = combination.compute_decision_values(
            held_out.scores.components, held_out.scores.pairs.categories
        )
        prior = Calibration(1, -4) if isinstance(combination, Borg) else Calibration()
        return cls(
            combination,
            len(held_out.example_indices),
            prior.fit(decision_values, held_out.targets, held_out.sample_weights),
        )

    def predict_log_odds(self, scores: ScoreTable) -> FloatArray:
        """Return each pair's log-odds.

        The odds are softly capped at 4 + 2 × `held_out_count`, since few examples cannot justify extreme ones.
        """
        log_odds = np.empty(len(scores.pairs), np.float32)
        for start in range(0, len(log_odds), _PAIR_BATCH_SIZE):
            batch = slice(start, start + _PAIR_BATCH_SIZE)
            raw = scores.blend[batch]
            if self.combination is not None:
                raw = self.calibration(
                    self.combination.compute_decision_values(
                        scores.components[:, batch], scores.pairs.categories[batch]
                    )
                )
            excess = raw - log(4 + 2 * self.held_out_count)
            log_odds[batch] = raw - np.maximum(excess, 0) - np.log1p(np.exp(-np.abs(excess)))
        return log_odds

    def predict_probabilities(self, scores: ScoreTable) -> FloatArray:
        return sigmoid(self.predict_log_odds(scores))


def fit_methods(
    components: Sequence[str],
    held_out: HeldOutScores,
    break_even: FloatArray,
    error_model: ErrorModel,
    has_examples: BoolArray,
    progress: Progress,
) -> dict[str, FittedMethod]:
    """Return every meta-model and every single component as a fitted method, by name.

    `break_even` has shape (components, categories); `has_examples` is a mask of the categories.
    """
    component_count, scores = len(components), held_out.scores.components
    equal_weights = np.ones(component_count, np.float32)
    # In a category without examples, only the components that need none get a weight.
    is_applicable = (
        has_examples | np.array([not COMPONENT_CLASSES[name].NEEDS_EXAMPLES for name in components])[:, None]
    )
    weights = held_out.sample_weights / max(float(held_out.sample_weights.sum()), 1)
    means = scores @ weights if len(weights) else -4 * equal_weights
    deviations = np.sqrt((scores - means[:, None]) ** 2 @ weights) if len(weights) else equal_weights
    combinations: dict[str, Combination] = {
        "lc1": FixedWeights(equal_weights),
        "lc2": CategoryWeights(normalize_columns(np.where(has_examples, break_even, is_applicable))),
        "lc3": RankWeights(),
        "vote": Vote(equal_weights),
        "borg": Borg(equal_weights, means, np.maximum(deviations, 1e-3)),
        "mudof": CategoryWeights(one_hot_argmax((1 - error_model.predicted_errors) * is_applicable)),
        "mudof2": CategoryWeights(normalize_columns((1 - error_model.predicted_errors) * is_applicable)),
    }
    methods = {"blend": FittedMethod(None, len(held_out.example_indices))}
    for index, (name, combination) in enumerate(combinations.items()):
        progress.report(index / len(combinations))
        methods[name] = FittedMethod.fit(combination, held_out)
    return methods | {
        name: FittedMethod(SingleComponent(row), len(held_out.example_indices))
        for name, row in zip(components, np.eye(component_count, dtype=np.float32), strict=True)
    }


def resolve_method(
    choice: Choice, methods: Mapping[str, FittedMethod], components: Sequence[str], held_out: HeldOutScores
) -> FittedMethod:
    """Return the method that `choice` selects. Raises PressmarkError if its components were not trained."""
    if choice.method == "hand":
        weights = np.array([choice.weights.get(name, 0 if choice.weights else 1) for name in components], np.float32)
        if not weights.any():
            raise PressmarkError(
                f"None of the components with a weight was trained; these were: {', '.join(components)}."
            )
        return FittedMethod.fit(FixedWeights(weights), held_out)
    if choice.method not in methods:
        raise PressmarkError(f"The component {choice.method} was not trained; these were: {', '.join(components)}.")
    return methods[choice.method]
