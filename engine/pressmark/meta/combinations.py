"""Linear combinations of component scores: S = Σ w·s, with weights that sum to 1 (Lai, 2001, ch. 4)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.logistic import logit, sigmoid


class Combination(ABC):
    """`log_odds` are the calibrated scores, of shape (components, pairs); `categories` has one index per pair."""

    @abstractmethod
    def compute_weights(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        """Return the weights w, of shape (components, pairs)."""

    def transform_scores(self, log_odds: FloatArray) -> FloatArray:
        """Return the scores s, of shape (components, pairs); by default, probabilities."""
        return sigmoid(log_odds)

    def compute_score(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        """Return S for each pair."""
        score: FloatArray = np.einsum(
            "cp,cp->p", self.compute_weights(log_odds, categories), self.transform_scores(log_odds)
        )
        return score

    def compute_decision_values(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        """Return S for each pair on a log-odds scale, as the input of the calibration."""
        return logit(self.compute_score(log_odds, categories))


@dataclass(frozen=True)
class FixedWeights(Combination):
    """The same weights for all pairs: LC1 and user-defined weights."""

    weights: FloatArray

    def compute_weights(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        return np.broadcast_to(normalize_columns(self.weights[:, None]), log_odds.shape)


@dataclass(frozen=True)
class SingleComponent(FixedWeights):
    """One-hot weights: the score of a single component."""

    def compute_decision_values(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        return np.asarray(log_odds[self.weights.argmax()])


@dataclass(frozen=True)
class CategoryWeights(Combination):
    """Weights that depend on the category: LC2, MUDOF and MUDOF2."""

    weights: FloatArray  # (components, categories); each column sums to 1

    def compute_weights(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        return self.weights.take(categories, axis=1)


@dataclass(frozen=True)
class RankWeights(Combination):
    """LC3: weights proportional to n, n − 1, …, 1, in descending order of the components' scores."""

    def compute_weights(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        ranks = np.ones(log_odds.shape, np.float32)
        for later in range(len(log_odds)):
            for earlier in range(later):
                is_higher = log_odds[later] > log_odds[earlier]
                ranks[later] += is_higher
                ranks[earlier] += ~is_higher
        return ranks / (len(ranks) * (len(ranks) + 1) / 2)


@dataclass(frozen=True)
class Vote(FixedWeights):
    """The fraction of components whose probability exceeds 0.5."""

    def transform_scores(self, log_odds: FloatArray) -> FloatArray:
        return (log_odds > 0).astype(np.float32)

    def compute_decision_values(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        """Return the vote on a log-odds scale; the components' mean probability breaks ties."""
        votes = self.compute_score(log_odds, categories)
        return logit(votes + sigmoid(log_odds).mean(axis=0) / len(log_odds) / 2 * (1 - votes), 0.002)


@dataclass(frozen=True)
class Borg(FixedWeights):
    """The mean of the components' standardized scores."""

    means: FloatArray
    deviations: FloatArray

    def transform_scores(self, log_odds: FloatArray) -> FloatArray:
        return (log_odds - self.means[:, None]) / self.deviations[:, None]

    def compute_decision_values(self, log_odds: FloatArray, categories: IntArray) -> FloatArray:
        return self.compute_score(log_odds, categories)


def normalize_columns(values: FloatArray) -> FloatArray:
    """Return `values` with each column scaled to sum to 1; an all-zero column becomes uniform."""
    values = np.where(values.any(axis=0), values, 1).astype(np.float32)
    return np.asarray(values / values.sum(axis=0))


def one_hot_argmax(values: FloatArray) -> FloatArray:
    """Return a matrix with 1 at each column's maximum of `values` and 0 elsewhere."""
    return np.asarray(np.arange(len(values))[:, None] == values.argmax(axis=0), np.float32)
