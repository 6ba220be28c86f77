"""Importance weights that correct the held-out examples for covariate shift.

Active learning selects difficult examples, so unweighted metrics underestimate the accuracy on the other documents.
The examples are post-stratified by uncertainty: each stratum is weighted by its share of the target documents.
"""

import numpy as np

from pressmark.decision.uncertainty import compute_uncertainty
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.score_table import ScoreTable

_STRATUM_COUNT = 10
_MIN_STRATUM_SIZE = 8  # held-out examples
_MIN_TARGET_DOCUMENTS = 50
_SIGNIFICANCE_Z_SCORE = 3  # standard deviations of the χ² statistic
_TARGET_RESAMPLE_SIZE = 20_000


def compute_importance_weights(source_scores: ScoreTable, target_scores: ScoreTable) -> FloatArray | None:
    """Return one weight per document of `source_scores`, with mean 1, to match the distribution of `target_scores`.

    Return None if there are too few documents or a χ² test finds no significant shift.
    """
    source, target = -compute_uncertainty(source_scores), -compute_uncertainty(target_scores)
    if len(target) < _MIN_TARGET_DOCUMENTS:
        return None
    edges: list[float] = []
    for edge in np.unique(np.quantile(target, np.arange(_STRATUM_COUNT - 1, 0, -1) / _STRATUM_COUNT))[::-1].tolist():
        stratum_size = np.count_nonzero((source >= edge) & (source < min(edges, default=np.inf)))
        if min(stratum_size, np.count_nonzero(source < edge)) >= _MIN_STRATUM_SIZE:
            edges.insert(0, edge)
    if not edges:
        return None
    strata = np.digitize(source, edges)
    source_counts, target_counts = (
        np.bincount(indices, minlength=len(edges) + 1) for indices in (strata, np.digitize(target, edges))
    )
    if not is_significant_difference(source_counts, target_counts):
        return None
    weights: FloatArray = ((target_counts + 1) / source_counts)[strata]
    return weights / float(weights.mean())


def is_significant_difference(source_counts: FloatArray | IntArray, target_counts: FloatArray | IntArray) -> bool:
    """Return whether a χ² test of homogeneity tells two histograms over the same bins apart."""
    is_used = source_counts + target_counts > 0
    source, target = source_counts[is_used], target_counts[is_used]
    differences = (source / source.sum() - target / target.sum()) ** 2 / (source + target)
    chi_square, degrees_of_freedom = differences.sum() * source.sum() * target.sum(), len(source) - 1
    return bool(chi_square > degrees_of_freedom + _SIGNIFICANCE_Z_SCORE * (2 * degrees_of_freedom) ** 0.5)


def resample_by_weight(weights: FloatArray) -> IntArray:
    """Return indices in which each document occurs at least once, and about in proportion to its weight."""
    scale = min(max(_TARGET_RESAMPLE_SIZE // len(weights), 2), 10)
    counts = np.diff(np.rint(scale * weights.cumsum()), prepend=0).astype(np.intp)
    return np.repeat(np.arange(len(weights)), counts.clip(min=1))


def compute_effective_sample_size(weights: FloatArray) -> int:
    """Return Kish's effective sample size, (Σw)² / Σw², rounded to an integer."""
    return round(float(weights.sum() ** 2 / (weights @ weights)))
