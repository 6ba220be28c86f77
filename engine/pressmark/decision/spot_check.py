"""Sets a probability threshold from a person's judgements of a random sample of the suggestions.

The chance that a suggestion is correct is modelled as sigmoid(intercept + slope * logit(probability)). The posterior of
the two parameters is kept on a grid, and gives the distribution of the precision above each threshold.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit, ndtr, softmax

from pressmark.numeric.array_types import FloatArray

MIN_ANSWER_COUNT = 20
CONFIDENCE = 0.9  # the posterior probability with which the selected suggestions must reach the precision
_STOPPING_CONFIDENCE = 0.995  # stricter, because a test after every answer would often stop on a lucky run
_OPTIMISTIC_CONFIDENCE = 0.5  # questions are drawn from the suggestions that reach it with this probability
_HOPELESS_CONFIDENCE = 0.1  # if no threshold reaches this, further answers are unlikely to help
_SUFFICIENT_FRACTION = 0.9  # of the optimistic selection; further answers could add little
_MIN_POOL_SIZE = 200
_MAX_LOG_ODDS = 6.0
_INTERCEPT_SCALE, _SLOPE_SCALE, _DEGREES_OF_FREEDOM = 1.0, 0.3, 4  # of Student's t priors around calibration
_MAX_THRESHOLD_COUNT = 100
_INTERCEPTS, _SLOPES = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(-6, 4, 51), np.linspace(0, 2, 11)))
_SQUARED_DISTANCES = ((_INTERCEPTS / _INTERCEPT_SCALE) ** 2 + ((_SLOPES - 1) / _SLOPE_SCALE) ** 2).ravel()
_LOG_PRIOR = -(_DEGREES_OF_FREEDOM / 2 + 1) * np.log1p(_SQUARED_DISTANCES / _DEGREES_OF_FREEDOM)


@dataclass(frozen=True)
class PrecisionEstimate:
    """The precision of the suggestions from `threshold` up: the posterior mean, and a central 80% interval."""

    threshold: float
    precision: float
    lower_bound: float
    upper_bound: float


class SequentialCheck:
    """Chooses the suggestions to judge, one at a time, and decides when the answers suffice.

    `probabilities` has one entry for each suggestion that could be selected; `answers` maps an index into it to
    whether that suggestion is correct. `precision` is the requested precision, and `seed` fixes the random sample.
    """

    def __init__(
        self, probabilities: FloatArray, precision: float, max_answer_count: int, seed: int | None = None
    ) -> None:
        self.answers: dict[int, bool] = {}
        self._probabilities, self._max_answer_count = probabilities, max_answer_count
        self._order = np.argsort(-probabilities, kind="stable")
        self._priorities = np.random.default_rng(seed).random(len(probabilities))
        self._log_odds = logit(probabilities.astype(np.float64)).clip(max=_MAX_LOG_ODDS)
        # Candidate thresholds, as the number of suggestions that each selects. Equal probabilities stay together.
        descending = probabilities[self._order]
        ranks = np.linspace(
            min(len(descending), MIN_ANSWER_COUNT) - 1,
            len(descending) - 1,
            min(len(descending), _MAX_THRESHOLD_COUNT),
            dtype=int,
        )
        self._counts = np.unique(np.searchsorted(-descending, -descending[ranks], "right"))
        bin_sizes = np.diff(self._counts, prepend=0)
        bin_log_odds = np.diff(self._log_odds[self._order].cumsum()[self._counts - 1], prepend=0) / bin_sizes
        # These three have the shape (grid points, thresholds).
        self._precisions = (expit(_INTERCEPTS + _SLOPES * bin_log_odds) * bin_sizes).cumsum(axis=1) / self._counts
        self._standard_errors = np.sqrt(self._precisions * (1 - self._precisions) / self._counts) + 1e-6
        self._success_probabilities = ndtr((self._precisions - precision) / self._standard_errors)

    def choose_next(self) -> int | None:
        """Return the index of the next suggestion to judge, or None if the answers suffice."""
        confidences = self._compute_posterior() @ self._success_probabilities
        optimistic_count = self._count_selected(confidences, _OPTIMISTIC_CONFIDENCE)
        is_clear = not self._count_selected(confidences, _HOPELESS_CONFIDENCE) or (
            self._count_selected(confidences, _STOPPING_CONFIDENCE) >= max(_SUFFICIENT_FRACTION * optimistic_count, 1)
        )
        if len(self.answers) >= (MIN_ANSWER_COUNT if is_clear else self._max_answer_count):
            return None
        pool = self._order[: max(optimistic_count, _MIN_POOL_SIZE)]
        pool = pool[~np.isin(pool, list(self.answers))]
        return int(pool[self._priorities[pool].argmin()]) if len(pool) else None

    def estimate_precision(self) -> PrecisionEstimate | None:
        """Return the estimate at the lowest threshold that reaches the precision with CONFIDENCE.

        Returns None if no threshold does, or with fewer than MIN_ANSWER_COUNT answers.
        """
        posterior = self._compute_posterior()
        passing_columns = np.flatnonzero(posterior @ self._success_probabilities >= CONFIDENCE)
        if not len(passing_columns) or len(self.answers) < MIN_ANSWER_COUNT:
            return None
        column, levels = passing_columns[-1], np.linspace(0, 1, 201)
        precisions = self._precisions[:, column]
        cumulative = posterior @ ndtr((levels - precisions[:, None]) / self._standard_errors[:, column, None])
        bounds = np.interp([1 - CONFIDENCE, CONFIDENCE], cumulative, levels)
        threshold = self._probabilities[self._order[self._counts[column] - 1]]
        return PrecisionEstimate(float(threshold), float(posterior @ precisions), *bounds.tolist())

    def _compute_posterior(self) -> FloatArray:
        signs = np.where(list(self.answers.values()), 1, -1)
        log_odds = _INTERCEPTS + _SLOPES * self._log_odds[list(self.answers)]
        return np.asarray(softmax(_LOG_PRIOR + log_expit(signs * log_odds).sum(axis=1)))

    def _count_selected(self, confidences: FloatArray, min_confidence: float) -> int:
        return int(self._counts[confidences >= min_confidence].max(initial=0))
