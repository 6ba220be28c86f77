"""Stacking: maps the components' meta-features to calibrated component scores and the blend's score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pressmark.components.ensemble import get_meta_feature_names
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.meta.blend import Blend, fit_blend
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.prior_weights import get_prior_calibration
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import Calibration
from pressmark.numeric.score_table import NO_EXAMPLES_LOG_ODDS, ScoreTable
from pressmark.progress import Progress


@dataclass(frozen=True)
class Stacker:
    """A Platt calibration for each component, and the blend."""

    calibrations: Mapping[str, Calibration]  # by component
    blend: Blend

    @classmethod
    def fit(cls, folds: list[FoldResult], components: list[str], context: LabelContext, progress: Progress) -> Stacker:
        """Return a stacker fitted on the out-of-fold predictions in `folds`; without folds, the prior weights."""
        calibrations = {name: get_prior_calibration(name) for name in components}
        for name, row in _get_score_row_indices(components).items() if folds else ():
            progress.report(0)
            usable_masks = [
                (fold.sample_weights > 0) & ((fold.category_sizes > 0) | (not COMPONENT_CLASSES[name].NEEDS_EXAMPLES))
                for fold in folds
            ]
            scores = np.concatenate(
                [fold.meta_features[row][mask] for fold, mask in zip(folds, usable_masks, strict=True)],
                dtype=np.float32,
            )
            targets = np.concatenate([fold.targets[mask] for fold, mask in zip(folds, usable_masks, strict=True)])
            calibrations[name] = calibrations[name].fit(scores, targets)
        return cls(calibrations, fit_blend(folds, components, context, progress.make_subrange(0.2, 1)))

    def compute_scores(self, meta_features: FloatArray, pairs: CandidatePairs, context: LabelContext) -> ScoreTable:
        """Return the log-odds of `pairs` by each component and the blend. `meta_features` is (features, pairs)."""
        pairs_without_examples = np.flatnonzero(context.category_sizes[pairs.categories] == 0)
        table = np.empty((len(self.calibrations), len(pairs)), np.float32)
        for component_log_odds, (name, row) in zip(
            table, _get_score_row_indices(list(self.calibrations)).items(), strict=True
        ):
            component_log_odds[:] = self.calibrations[name](meta_features[row].astype(np.float32))
            if COMPONENT_CLASSES[name].NEEDS_EXAMPLES:
                component_log_odds[pairs_without_examples] = NO_EXAMPLES_LOG_ODDS
        return ScoreTable(pairs, table, self.blend.predict_log_odds(meta_features, pairs, context))


def _get_score_row_indices(components: list[str]) -> dict[str, int]:
    """Return, by component name, the row of its raw score in the meta-feature matrix."""
    names = get_meta_feature_names(components)
    return {name: names.index((name, "score")) for name in components}
