"""k-nearest neighbours with similarity-weighted votes."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import Component, Evidence, Query, TrainingSet
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    filter_entries,
    invert_nonzero,
    keep_top_k,
    replace_data,
    scale_rows,
    sum_rows,
)
from pressmark.progress import Progress


@dataclass(frozen=True)
class Knn(Component):
    labels: CsrMatrix
    association: CsrMatrix
    k: int

    META_FEATURES: ClassVar = ("score", "log", "sharp", "closest", "association", "association_behind")
    PARAMETER_GRID: ClassVar = {"knn_k": (30, 50, 100, 200, 400, 800)}
    RELATIVE_COST: ClassVar[float] = 0.1

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        progress.report(0)
        return cls(training_set.labels, training_set.association, int(training_set.settings.knn_k))

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        progress.report(0)
        neighbours, pairs = keep_top_k(query.neighbours, self.k), query.pairs
        vote_share, sharp_vote_share = (compute_vote_shares(neighbours, self.labels, pairs, power) for power in (2, 6))
        closest = pairs.take_values(replace_data(neighbours, neighbours.data**8) @ self.labels) ** 0.125
        # Each word votes for the categories of the examples that contain it.
        association = np.log(0.003 + pairs.compute_dot_products(query.vectors.words, self.association, progress))
        negative_margin = np.minimum(pairs.compute_margins(association, np.log(0.003)), 0)
        return [np.sqrt(vote_share), np.log(0.01 + vote_share), sharp_vote_share, closest, association, negative_margin]

    def get_evidence(self, query: Query, category: int) -> Evidence:
        return Evidence(
            examples=filter_neighbours_by_category(keep_top_k(query.neighbours, self.k), self.labels, category)
        )


def compute_vote_shares(neighbours: CsrMatrix, labels: CsrMatrix, pairs: CandidatePairs, power: float) -> FloatArray:
    """Return each pair's fraction of its document's votes, where a neighbour's vote is its similarity ** `power`."""
    votes = replace_data(neighbours, neighbours.data**power)
    return pairs.take_values(scale_rows(votes, invert_nonzero(sum_rows(votes) + 1e-20)) @ labels)


def filter_neighbours_by_category(neighbours: CsrMatrix, labels: CsrMatrix, category: int) -> CsrMatrix:
    """Return the entries of `neighbours` whose example has the label `category`."""
    return filter_entries(neighbours, labels[neighbours.indices] @ (np.arange(labels.shape[1]) == category) > 0)


def compute_word_association(members: CsrMatrix, words: CsrMatrix) -> CsrMatrix:
    """Return the (categories, words) matrix of the smoothed P(category | word), squared."""
    cooccurrence = members @ binarize_matrix(words)
    frequency = np.bincount(words.indices, minlength=words.shape[1]).astype(np.float32)
    return replace_data(cooccurrence, (cooccurrence.data / (frequency[cooccurrence.indices] + 2)) ** 2)
