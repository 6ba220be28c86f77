"""Logistic regression with a Gaussian prior and non-negativity constraints, and Platt calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress

_MAX_ITERATIONS = 30
_CALIBRATION_BIN_COUNT = 400


def sigmoid(log_odds: FloatArray) -> FloatArray:
    """Return the probabilities for `log_odds`. On float32 batches this is faster than scipy.special.expit."""
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-60, 60))))


def logit(probabilities: FloatArray, margin: float = 1e-6) -> FloatArray:
    """Return the log-odds of `probabilities`; `margin` keeps them finite at 0 and 1."""
    return np.asarray(np.log((probabilities + margin) / (1 - probabilities.clip(max=1) + margin)))


@dataclass(frozen=True)
class DesignBlock:
    """Observations whose non-zero features are limited to `weight_indices`."""

    design: FloatArray  # (len(weight_indices), observations)
    weight_indices: IntArray
    targets: FloatArray
    sample_weights: FloatArray


def fit_logistic(
    blocks: Sequence[DesignBlock],
    prior: FloatArray,
    penalty: FloatArray,
    is_bounded: BoolArray,
    progress: Progress = NO_PROGRESS,
) -> FloatArray:
    """Return the w that minimizes the log loss plus ½ (w − prior)ᵀ penalty (w − prior), with w[is_bounded] ≥ 0.

    Uses Newton's method with a backtracking line search.
    """

    def compute_loss(weights: FloatArray) -> tuple[float, list[FloatArray]]:
        log_odds: list[FloatArray] = [
            weights[block.weight_indices].astype(np.float32) @ block.design for block in blocks
        ]
        total = (weights - prior) @ penalty @ (weights - prior) / 2
        for block, z in zip(blocks, log_odds, strict=True):
            losses = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - block.targets * z
            total += (block.sample_weights * losses).sum(dtype=np.float64)
        return float(total), log_odds

    weights = prior.astype(np.float64)
    loss_value, log_odds = compute_loss(weights)
    for iteration in range(_MAX_ITERATIONS):
        progress.report(1 - 0.8**iteration)
        gradient, hessian = penalty @ (weights - prior), penalty.astype(np.float64)
        for block, z in zip(blocks, log_odds, strict=True):
            probabilities = sigmoid(z)
            gradient[block.weight_indices] += block.design @ (block.sample_weights * (probabilities - block.targets))
            scaled = block.design * np.sqrt(block.sample_weights * (probabilities * (1 - probabilities) + 1e-7))
            hessian[np.ix_(block.weight_indices, block.weight_indices)] += scaled @ scaled.T
        # Damping proportional to the diagonal compensates for float32 rounding errors.
        hessian += np.diag(1e-5 * hessian.diagonal())
        direction = _solve_bounded_quadratic(hessian, hessian @ weights - gradient, weights, is_bounded) - weights
        for step_size in 0.5 ** np.arange(16):
            new_loss, new_log_odds = compute_loss(weights + step_size * direction)
            if new_loss <= loss_value:
                break
        else:
            break
        improvement = loss_value - new_loss
        loss_value = new_loss
        log_odds = new_log_odds
        weights = weights + step_size * direction
        if improvement < 1e-4 * loss_value:
            break
    return weights


def _solve_bounded_quadratic(
    hessian: FloatArray, target: FloatArray, start: FloatArray, is_bounded: BoolArray
) -> FloatArray:
    """Return the w that minimizes ½ wᵀ hessian w − targetᵀw with w[is_bounded] ≥ 0, by an active-set method.

    scipy.optimize.lsq_linear cannot start from the active set of `start`, and its import adds 0.1 s to training.
    """
    active_set = is_bounded & (start <= 0)
    for _ in range(30):
        weights = np.zeros_like(start)
        weights[~active_set] = np.linalg.solve(hessian[np.ix_(~active_set, ~active_set)], target[~active_set])
        next_active_set = np.where(active_set, hessian @ weights > target, is_bounded & (weights < 0))
        if (next_active_set == active_set).all():
            break
        active_set = next_active_set
    return np.where(is_bounded, np.maximum(weights, 0), weights)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a linear map from a score to log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, scores: FloatArray) -> FloatArray:
        return self.slope * scores + self.intercept

    def fit(self, scores: FloatArray, targets: BoolArray, sample_weights: FloatArray | None = None) -> Calibration:
        """Return the calibration fitted on binned `scores` and `targets`, with this one as the prior."""
        if not targets.any():
            return self
        low, span = float(scores.min()), max(float(np.ptp(scores)), 1e-6)
        bins = ((scores - low) * (_CALIBRATION_BIN_COUNT / span)).astype(np.intp)
        totals = np.bincount(bins, sample_weights).astype(np.float64)
        is_nonempty = totals > 0
        positive_rates = (
            np.bincount(bins[targets], None if sample_weights is None else sample_weights[targets], len(totals))[
                is_nonempty
            ]
            / totals[is_nonempty]
        )
        centres = (
            np.bincount(bins, scores if sample_weights is None else scores * sample_weights)[is_nonempty]
            / totals[is_nonempty]
        )
        block = DesignBlock(
            np.stack([centres, np.ones_like(centres)]), np.arange(2), positive_rates, totals[is_nonempty]
        )
        prior = np.array([self.slope, self.intercept])
        penalty = np.diag([4 / max(self.slope, 0.1) ** 2, 0.25])
        slope, intercept = fit_logistic([block], prior, penalty, np.array([True, False]))
        # A zero slope would discard the component's ranking.
        return Calibration(max(float(slope), 1e-3), float(intercept))
