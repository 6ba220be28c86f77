"""Logistic regression whose weights are linear splines in the logarithm of the category's example count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.meta.prior_weights import load_prior_weights
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.logistic import DesignBlock, fit_logistic, sigmoid
from pressmark.progress import Progress

KNOTS = (0, 1, 6, 50, 1000)  # example counts
_MIN_OBSERVATIONS = 20_000
_NEGATIVES_PER_POSITIVE = 4
_MIN_EVIDENCE_WEIGHT = 0.15
_PAIR_BATCH_SIZE = 8192


@dataclass(frozen=True)
class Observations:
    """Training data for `SplineLogistic`, with one entry per pair."""

    features: FloatArray  # (features, pairs)
    category_sizes: IntArray  # example count of the pair's category
    targets: BoolArray
    sample_weights: FloatArray  # 0 where the target is unknown


@dataclass(frozen=True)
class Regularization:
    """L2 penalties on the standardized weights."""

    prior: float  # on the deviation from the prior weights
    smoothness: float  # on the difference between the deviations at adjacent knots


@dataclass(frozen=True)
class SplineLogistic:
    """A varying-coefficient logistic regression. Weights are non-negative, except in the group "base"."""

    feature_names: tuple[tuple[str, str], ...]  # (group, name) per feature
    weights: FloatArray  # (knots, features)
    baselines: FloatArray  # each feature's mean over the negative pairs
    scales: FloatArray

    @classmethod
    def from_prior(cls, names: Sequence[tuple[str, str]], components: Sequence[str]) -> SplineLogistic:
        """Return the layer with the prior weights of the features in `names`, or 0 for those without a prior."""
        fallback_row = [0] * len(KNOTS) + [0, 1]
        table = np.array(
            [load_prior_weights(tuple(components)).get(".".join(name), fallback_row) for name in names], np.float32
        ).T
        return cls(tuple(names), table[:-2], table[-2], table[-1])

    def predict_log_odds(self, features: FloatArray, category_sizes: IntArray) -> FloatArray:
        """Return the log-odds of each pair. `features` is (features, pairs); `category_sizes` is (pairs,)."""
        log_odds = np.empty(len(category_sizes), np.float32)
        for start in range(0, len(category_sizes), _PAIR_BATCH_SIZE):
            batch = slice(start, start + _PAIR_BATCH_SIZE)
            knot_log_odds = self.weights @ features[:, batch].astype(np.float32, copy=False)
            lower_knots, upper_fraction = _locate_knots(category_sizes[batch])
            flat_indices = lower_knots * len(lower_knots) + np.arange(len(lower_knots))
            lower, upper = knot_log_odds.take(flat_indices), knot_log_odds.take(flat_indices + len(lower_knots))
            log_odds[batch] = (1 - upper_fraction) * lower + upper_fraction * upper
        return log_odds

    def interpolate_weights(self, category_sizes: IntArray) -> FloatArray:
        """Return the weights at each of `category_sizes`, with shape (features, sizes)."""
        lower_knots, upper_fraction = _locate_knots(category_sizes)
        return (1 - upper_fraction) * self.weights[lower_knots].T + upper_fraction * self.weights[lower_knots + 1].T

    def fit(
        self,
        folds: Sequence[Observations],
        needs_examples: BoolArray,
        regularization: Regularization,
        progress: Progress,
    ) -> SplineLogistic:
        """Return a layer fitted on `folds`, with this layer's weights as the prior.

        Features in the mask `needs_examples` get weight 0 for categories without examples.
        """
        if not any(fold.targets.any() for fold in folds):
            return self
        sample = self._subsample_negatives(folds)
        negative_weights = sample.sample_weights * ~sample.targets
        baselines = sample.features @ negative_weights / max(float(negative_weights.sum()), 1e-9)
        scales = np.maximum(sample.features.std(axis=1), 0.1)
        groups = np.array([group for group, _ in self.feature_names])
        is_unbounded = groups == "base"
        lower_knots, upper_fraction = _locate_knots(sample.category_sizes)
        blocks = []
        for knot in range(len(KNOTS) - 1):
            indices = np.flatnonzero(lower_knots == knot)
            features, upper = sample.features[:, indices], upper_fraction[indices]
            design = np.concatenate([features * (1 - upper), features * upper])
            if knot == 0:
                design[: len(needs_examples)][needs_examples] = 0
            weight_indices = np.arange(len(design)) + knot * len(self.feature_names)
            blocks.append(
                DesignBlock(
                    design, weight_indices, sample.targets[indices].astype(np.float32), sample.sample_weights[indices]
                )
            )
        # Different features are informative for a category without examples, so knot 0 has no smoothness penalty.
        differences = np.diff(np.eye(len(KNOTS)), axis=0)[1:]
        knot_penalty = (
            regularization.prior * np.eye(len(KNOTS)) + regularization.smoothness * differences.T @ differences
        )
        penalty = np.kron(knot_penalty, np.diag(np.where(is_unbounded, np.maximum(scales, 0.3), scales) ** 2))
        weights = fit_logistic(blocks, self.weights.ravel(), penalty, np.tile(~is_unbounded, len(KNOTS)), progress)
        by_knot = weights.reshape(self.weights.shape).astype(np.float32)
        by_knot[0, needs_examples] = 0
        # A zero weight on the previous layer's output would discard its ranking.
        by_knot[:, groups == "evidence"] = by_knot[:, groups == "evidence"].clip(min=_MIN_EVIDENCE_WEIGHT)
        return SplineLogistic(self.feature_names, by_knot, baselines, scales)

    def _subsample_negatives(self, folds: Sequence[Observations]) -> Observations:
        """Return all positives and an importance sample of the negatives that favours high predicted probabilities."""
        probabilities = [sigmoid(self.predict_log_odds(fold.features, fold.category_sizes)) for fold in folds]
        sample_size = max(_MIN_OBSERVATIONS, _NEGATIVES_PER_POSITIVE * sum(int(fold.targets.sum()) for fold in folds))
        priorities = [
            np.sqrt(fold_probabilities) * fold.sample_weights
            for fold_probabilities, fold in zip(probabilities, folds, strict=True)
        ]
        rate = sample_size / max(sum(float(fold_priorities.sum()) for fold_priorities in priorities), 1e-9)
        min_probability = 0.1 * sample_size / sum(map(len, priorities))
        samples = []
        for fold, fold_priorities in zip(folds, priorities, strict=True):
            indices, sample_weights = draw_poisson_sample(
                np.where(fold.targets, 1, rate * fold_priorities + min_probability) * (fold.sample_weights > 0)
            )
            samples.append(
                (
                    fold.features[:, indices].astype(np.float32),
                    fold.category_sizes[indices],
                    fold.targets[indices],
                    sample_weights * fold.sample_weights[indices],
                )
            )
        return Observations(*(np.concatenate(column, axis=-1) for column in zip(*samples, strict=True)))


def draw_poisson_sample(probabilities: FloatArray) -> tuple[IntArray, FloatArray]:
    """Include index i with `probabilities[i]` (fixed seed); return the indices and inverse-probability weights."""
    indices = np.flatnonzero(np.random.default_rng(0).random(len(probabilities), np.float32) < probabilities)
    return indices, (1 / np.minimum(probabilities[indices], 1)).astype(np.float32)


_KNOT_POSITIONS = np.interp(np.log1p(np.arange(KNOTS[-1] + 1)), np.log1p(KNOTS), np.arange(len(KNOTS)))
_LOWER_KNOTS = np.minimum(_KNOT_POSITIONS.astype(np.intp), len(KNOTS) - 2)
_UPPER_FRACTIONS = (_KNOT_POSITIONS - _LOWER_KNOTS).astype(np.float32)


def _locate_knots(category_sizes: IntArray) -> tuple[IntArray, FloatArray]:
    """Return, for each of `category_sizes`, the index of the lower knot and the upper knot's interpolation weight."""
    return _LOWER_KNOTS.take(category_sizes, mode="clip"), _UPPER_FRACTIONS.take(category_sizes, mode="clip")
