"""The per-document uncertainty measure of active learning and importance weighting."""

import numpy as np

from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.logistic import sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import reduce_rows


def compute_uncertainty(scores: ScoreTable) -> FloatArray:
    """Return, per document, 1 − its top probability, plus the largest min(p, 1 − p) of its other categories."""
    indptr, probabilities = scores.pairs.indptr, sigmoid(scores.blend)
    top_probabilities = reduce_rows(np.maximum, indptr, probabilities)
    ambiguities = np.minimum(probabilities, 1 - probabilities) * (
        probabilities < top_probabilities[scores.pairs.documents]
    )
    return np.maximum(1 - top_probabilities + reduce_rows(np.maximum, indptr, ambiguities), 1e-4)
