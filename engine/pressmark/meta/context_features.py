"""Features of a pair from the document's other candidates: competition, label co-occurrence and the hierarchy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import sigmoid
from pressmark.numeric.sparse import (
    CsrMatrix,
    filter_entries,
    get_row_indices,
    keep_top_k,
    make_indicator_matrix,
    reduce_rows,
    replace_data,
    sum_columns,
    transpose_csr,
)

_MIN_ACTIVE_PROBABILITY = 0.02  # lower probabilities do not affect other categories' features
_MAX_COOCCURRING_CATEGORIES = 100

# The names are keys in stored models and prior weights. In order: the margin, two transforms of the competitors'
# probability mass, two of the co-occurrence score, and the missing co-occurrence.
CONTEXT_FEATURES = tuple(
    ("context", name) for name in ("lead", "unopposed", "few_rivals", "companions", "log_companions", "escorted")
)
HIERARCHY_FEATURES = tuple(("hierarchy", name) for name in ("parent", "siblings", "family", "children"))


@dataclass(frozen=True)
class LabelContext:
    """The label statistics of a training set, from which the context features are computed."""

    labels: CsrMatrix  # (examples, categories)
    parents: IntArray
    category_sizes: IntArray  # example count per category

    @property
    def feature_names(self) -> tuple[tuple[str, str], ...]:
        return CONTEXT_FEATURES + (HIERARCHY_FEATURES if (self.parents >= 0).any() else ())

    @cached_property
    def _cooccurrence_matrix(self) -> CsrMatrix:
        """Entry (i, j) is the smoothed conditional probability of label j given label i."""
        counts = transpose_csr(self.labels) @ self.labels
        counts = filter_entries(counts, counts.indices != get_row_indices(counts.indptr))
        conditional_probabilities = counts.data / (sum_columns(self.labels)[get_row_indices(counts.indptr)] + 2)
        return keep_top_k(replace_data(counts, conditional_probabilities), _MAX_COOCCURRING_CATEGORIES)

    @cached_property
    def _parent_matrix(self) -> CsrMatrix:
        return make_indicator_matrix(
            [[parent] if parent >= 0 else [] for parent in self.parents.tolist()], len(self.parents)
        )

    def compute_features(self, pairs: CandidatePairs, log_odds: FloatArray) -> list[FloatArray]:
        """Return one array per entry of `feature_names`, with one value per pair, from the pairs' `log_odds`."""
        probabilities = sigmoid(log_odds)
        active_scores = filter_entries(pairs.to_matrix(probabilities), probabilities > _MIN_ACTIVE_PROBABILITY)
        margin = pairs.compute_margins(log_odds, -5, soft=True)
        competitor_mass = np.maximum(
            reduce_rows(np.add, pairs.indptr, probabilities)[pairs.documents] - probabilities, 0
        )
        cooccurrence = pairs.take_values(active_scores @ self._cooccurrence_matrix)
        # Minus the expected number of co-occurring labels that are not predicted for this document.
        missing_cooccurrence = (
            pairs.compute_dot_products(active_scores, self._cooccurrence_matrix)
            - self._cooccurrence_matrix.sum(axis=1)[pairs.categories]
        )
        features = [
            margin,
            -np.log(0.1 + competitor_mass),
            -np.sqrt(competitor_mass),
            cooccurrence,
            np.log(0.01 + cooccurrence),
            missing_cooccurrence.clip(-2),
        ]
        if len(self.feature_names) > len(features):
            child_mass = active_scores @ self._parent_matrix
            parent = pairs.compute_dot_products(active_scores, self._parent_matrix)
            siblings = np.maximum(
                pairs.compute_dot_products(child_mass, self._parent_matrix)
                - probabilities * (probabilities > _MIN_ACTIVE_PROBABILITY),
                0,
            )
            relative_mass = np.where(
                self.parents[pairs.categories] >= 0, parent + siblings, pairs.take_values(child_mass)
            )
            features += [
                np.sqrt(parent),
                np.sqrt(siblings),
                np.log(0.05 + relative_mass),
                np.sqrt(pairs.take_values(child_mass)),
            ]
        return features
