"""Turns a score table into ranked suggestions, using one method and one threshold rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.decision.parent_fallback import ParentFallback
from pressmark.decision.precision import MIN_THRESHOLD
from pressmark.decision.thresholds import PrecisionRule, ThresholdRule, fit_threshold_rule
from pressmark.meta.fitted_methods import FittedMethod
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import Calibration, sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import argsort_top_k
from pressmark.settings import Choice
from pressmark.suggestions import Suggestions

_MIN_RETAINED_PROBABILITY = 0.002


@dataclass(frozen=True)
class Decider:
    """Applies `method` and the threshold rule of `choice`, which is fitted on `held_out` on first use."""

    method: FittedMethod
    choice: Choice
    held_out: HeldOutScores
    category_sizes: IntArray  # example count per category
    example_count: int
    parent_fallback: ParentFallback

    @cached_property
    def held_out_probabilities(self) -> FloatArray:
        return self.method.predict_probabilities(self.held_out.scores)

    @cached_property
    def rule(self) -> ThresholdRule | PrecisionRule:
        probabilities = self.held_out_probabilities
        if self.choice.single_label:
            probabilities = probabilities * _select_best_pairs(self.held_out.scores.pairs, probabilities)
        return fit_threshold_rule(self.choice, self.held_out, probabilities, self.category_sizes, self.example_count)

    def _select_assigned(self, pairs: CandidatePairs, probabilities: FloatArray) -> BoolArray:
        if not self.choice.single_label:
            return self.rule.select_pairs(pairs, probabilities)
        is_eligible = _select_best_pairs(pairs, probabilities)
        if self.parent_fallback.taxonomy.is_hierarchical and self.choice.threshold == Choice().threshold:
            is_eligible &= probabilities >= MIN_THRESHOLD  # a less probable class gives way to its ancestors
        return self.rule.select_pairs(pairs, probabilities * is_eligible) & is_eligible

    @cached_property
    def _parent_calibration(self) -> Calibration:
        assigned = self._select_assigned(self.held_out.scores.pairs, self.held_out_probabilities)
        return self.parent_fallback.fit_calibration(self.held_out, self.held_out_probabilities, assigned)

    def select_retained_pairs(self, scores: ScoreTable, top: int) -> BoolArray:
        """Return a mask of the pairs of one batch that `decide` may list or assign once all batches are joined."""
        log_odds = self.method.predict_log_odds(scores)
        probabilities = sigmoid(log_odds)
        keep_mask = (probabilities > _MIN_RETAINED_PROBABILITY) | self.rule.select_pairs(scores.pairs, probabilities)
        keep_mask[argsort_top_k(scores.pairs.indptr, log_odds, top)[1]] = True
        return keep_mask

    def predict(self, scores: ScoreTable) -> tuple[FloatArray, FloatArray, BoolArray, IntArray, FloatArray]:
        """Return (log-odds, probabilities, assignment mask) per pair, then (parent, its probability) per document.

        The parent is the index of the fallback category, or -1.
        """
        pairs, log_odds = scores.pairs, self.method.predict_log_odds(scores)
        probabilities = sigmoid(log_odds)
        assigned = self._select_assigned(pairs, probabilities)
        fallback: tuple[IntArray, FloatArray] = np.full(len(scores), -1, np.int32), np.zeros(len(scores), np.float32)
        if self.parent_fallback.taxonomy.is_hierarchical:
            fallback = self.parent_fallback.find_confident_parents(
                pairs, probabilities, assigned, self._parent_calibration
            )
        return log_odds, probabilities, assigned, *fallback

    def decide(self, scores: ScoreTable, top: int | None) -> Suggestions:
        """Return each document's ranked categories: all candidates, or its `top` best and all assigned ones."""
        pairs = scores.pairs
        log_odds, probabilities, assigned, parents, parent_probabilities = self.predict(scores)
        if top is not None:
            keep_mask = assigned.copy()
            keep_mask[argsort_top_k(pairs.indptr, log_odds, top)[1]] = True
            pairs = pairs.filter_pairs(keep_mask)
            log_odds, probabilities, assigned = log_odds[keep_mask], probabilities[keep_mask], assigned[keep_mask]
        indptr, order = argsort_top_k(pairs.indptr, log_odds, pairs.category_count)
        entries = pairs.categories[order], probabilities[order], assigned[order]
        notice = self.rule.notice if isinstance(self.rule, PrecisionRule) else ""
        return Suggestions(self.parent_fallback.taxonomy, indptr, *entries, parents, parent_probabilities, notice)


def _select_best_pairs(pairs: CandidatePairs, probabilities: FloatArray) -> BoolArray:
    is_best = np.zeros(len(pairs), bool)
    is_best[argsort_top_k(pairs.indptr, probabilities, 1)[1]] = True
    return is_best
