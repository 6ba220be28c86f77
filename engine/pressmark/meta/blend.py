"""The blend: two stacked logistic regressions, over the components' meta-features and then the label context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pressmark.components.ensemble import get_meta_feature_names
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.meta.combinations import normalize_columns
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.spline_logistic import Observations, Regularization, SplineLogistic
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import sigmoid
from pressmark.progress import Progress

_EVIDENCE_REGULARIZATION = Regularization(30, 100)
_CONTEXT_REGULARIZATION = Regularization(6, 60)
_OFFSET_L2_PENALTY = 5


@dataclass(frozen=True)
class Blend:
    evidence_layer: SplineLogistic
    context_layer: SplineLogistic
    offsets: FloatArray  # per-category intercepts

    def predict_log_odds(self, meta_features: FloatArray, pairs: CandidatePairs, context: LabelContext) -> FloatArray:
        """Return the log-odds of each of `pairs`. `meta_features` has shape (features, pairs)."""
        category_sizes = context.category_sizes[pairs.categories]
        context_features = _build_context_features(
            self.evidence_layer.predict_log_odds(meta_features, category_sizes), pairs, context
        )
        return self.context_layer.predict_log_odds(context_features, category_sizes) + self.offsets[pairs.categories]

    def compute_component_weights(self, category_sizes: IntArray) -> FloatArray:
        """Return each component's standardized weight, with shape (components, sizes); each column sums to 1."""
        weights = self.evidence_layer.interpolate_weights(category_sizes) * self.evidence_layer.scales[:, None]
        groups = np.array([group for group, _ in self.evidence_layer.feature_names])
        return normalize_columns(
            np.array([weights[groups == group].sum(axis=0) for group in COMPONENT_CLASSES if group in groups])
        )

    def compute_contributions(
        self, meta_features: FloatArray, pairs: CandidatePairs, context: LabelContext, pair_indices: IntArray
    ) -> dict[str, FloatArray]:
        """Return, by feature group, the additive contributions to the log-odds of the pairs at `pair_indices`.

        The entry "base" is the log-odds of an average negative pair; the others are relative to it.
        """
        category_sizes = context.category_sizes[pairs.categories]
        context_features = _build_context_features(
            self.evidence_layer.predict_log_odds(meta_features, category_sizes), pairs, context
        )[:, pair_indices]
        evidence_weights = self.evidence_layer.interpolate_weights(category_sizes[pair_indices])
        context_weights = self.context_layer.interpolate_weights(category_sizes[pair_indices])
        # The context layer is piecewise linear in the evidence layer's output, so each evidence feature's
        # contribution is scaled by the secant slope between the baseline and that output.
        baseline = np.stack(_split_into_segments(self.evidence_layer.baselines @ evidence_weights))
        segment_count = len(baseline)
        slopes, deltas = context_weights[:segment_count], context_features[:segment_count] - baseline
        secant_slope = np.divide(
            (slopes * deltas).sum(0), deltas.sum(0), out=slopes[0].copy(), where=deltas.sum(0) != 0
        )
        context_base = self.context_layer.baselines[segment_count:] @ context_weights[segment_count:]
        base = (slopes * baseline).sum(0) + context_base
        contributions: dict[str, FloatArray] = {"base": base + self.offsets[pairs.categories[pair_indices]]}
        for layer, weights, values in (
            (self.evidence_layer, evidence_weights * secant_slope, meta_features[:, pair_indices]),
            (self.context_layer, context_weights, context_features),
        ):
            for (group, _), contribution in zip(
                layer.feature_names, weights * (values - layer.baselines[:, None]), strict=True
            ):
                if group != "evidence":
                    contributions[group] = contributions.get(group, 0) + contribution
        return contributions


def fit_blend(
    folds: Sequence[FoldResult], components: Sequence[str], context: LabelContext, progress: Progress
) -> Blend:
    """Return the blend fitted on `folds`, regularized towards the prior weights."""
    evidence_layer, context_layer = (
        SplineLogistic.from_prior(names, components)
        for names in (get_meta_feature_names(components), get_context_feature_names(context))
    )
    evidence_layer, context_layer, context_observations = fit_layers(folds, evidence_layer, context_layer, progress)
    # One Newton step fits the per-category intercepts.
    residual_sums, hessian = np.zeros((2, len(context.parents)))
    for fold, observations in zip(folds, context_observations, strict=True):
        probabilities = sigmoid(context_layer.predict_log_odds(observations.features, observations.category_sizes))
        residual_sums += np.bincount(
            fold.pairs.categories, fold.sample_weights * (fold.targets - probabilities), len(residual_sums)
        )
        hessian += np.bincount(
            fold.pairs.categories, fold.sample_weights * probabilities * (1 - probabilities), len(residual_sums)
        )
    return Blend(evidence_layer, context_layer, (residual_sums / (hessian + _OFFSET_L2_PENALTY)).astype(np.float32))


def fit_layers(
    folds: Sequence[FoldResult], evidence_layer: SplineLogistic, context_layer: SplineLogistic, progress: Progress
) -> tuple[SplineLogistic, SplineLogistic, list[Observations]]:
    """Return both layers, each fitted with the given one as its prior, and the context layer's training data."""
    needs_examples = np.array(
        [
            group in COMPONENT_CLASSES and COMPONENT_CLASSES[group].NEEDS_EXAMPLES
            for group, _ in evidence_layer.feature_names
        ]
    )
    evidence_observations = [
        Observations(fold.meta_features, fold.category_sizes, fold.targets, fold.sample_weights) for fold in folds
    ]
    evidence_layer = evidence_layer.fit(
        evidence_observations, needs_examples, _EVIDENCE_REGULARIZATION, progress.make_subrange(0, 0.6)
    )
    context_observations = []
    for fold, observations in zip(folds, evidence_observations, strict=True):
        progress.report(0.6)
        log_odds = evidence_layer.predict_log_odds(fold.meta_features, fold.category_sizes)
        context_features = _build_context_features(log_odds, fold.pairs, fold.context)
        context_observations.append(replace(observations, features=context_features.astype(np.float16)))
    needs_examples = np.zeros(len(context_layer.feature_names), bool)
    context_layer = context_layer.fit(
        context_observations, needs_examples, _CONTEXT_REGULARIZATION, progress.make_subrange(0.7, 1)
    )
    return evidence_layer, context_layer, context_observations


def get_context_feature_names(context: LabelContext) -> list[tuple[str, str]]:
    """Return the (group, name) of each input feature of the context layer."""
    return [*(("evidence", name) for name in ("low", "middle", "high")), ("base", "offset"), *context.feature_names]


def _build_context_features(log_odds: FloatArray, pairs: CandidatePairs, context: LabelContext) -> FloatArray:
    return np.stack(
        [*_split_into_segments(log_odds), np.ones_like(log_odds), *context.compute_features(pairs, log_odds)],
        dtype=np.float32,
    )


def _split_into_segments(log_odds: FloatArray) -> list[FloatArray]:
    """Return three linear spline terms that sum to `log_odds`, with breakpoints at -2 and 0."""
    return [np.minimum(log_odds + 2, 0), log_odds.clip(-2, 0), np.maximum(log_odds, 0)]
