"""Flat and hierarchical multinomial Naive Bayes with Laplace smoothing."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import Component, Evidence, Query, TrainingSet
from pressmark.components.linear import LinearComponent, LinearWeights
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    make_indicator_matrix,
    replace_data,
    sum_columns,
    sum_rows,
    transpose_csr,
)
from pressmark.progress import Progress
from pressmark.taxonomy import Taxonomy

_MIN_LOG_PROBABILITY = -1e6


def fit_log_likelihoods(members: CsrMatrix, counts: CsrMatrix) -> LinearWeights:
    """Return weights for log prior + log likelihood, minus the class-independent background log likelihood."""
    sums, word_totals = members @ counts, sum_columns(counts)
    sizes, is_seen = np.diff(members.indptr), (word_totals > 0).astype(np.float32)
    prior = np.where(sizes, np.log(np.maximum(sizes, 1)), 2 * _MIN_LOG_PROBABILITY)
    scales = np.stack(
        [-np.log(np.maximum(sum_rows(sums) + is_seen.sum(), 1)), -np.ones(len(sizes), np.float32)], axis=1
    )
    background = np.log(np.maximum(word_totals, 1e-9) / max(word_totals.sum(), 1e-9)) * is_seen
    return LinearWeights(
        replace_data(sums, np.log1p(sums.data)), prior.astype(np.float32), scales, np.stack([is_seen, background])
    )


def _temper_log_odds(log_odds: FloatArray, query: Query) -> list[FloatArray]:
    """Return compressed log-odds: the independence assumption makes them overconfident for long documents."""
    length = np.sqrt(1 + sum_rows(query.vectors.counts))[query.pairs.documents]
    bounded = log_odds.clip(-5000, 5000)
    return [np.arcsinh(bounded), np.arcsinh(bounded / length)]


@dataclass(frozen=True)
class NaiveBayes(LinearComponent):
    META_FEATURES: ClassVar = ("score", "by_length")

    def get_features(self, vectors: DocumentVectors) -> CsrMatrix:
        return vectors.counts

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        progress.report(0)
        return cls(fit_log_likelihoods(training_set.members, training_set.vectors.counts))

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        joint = self.weights.score(query.vectors.counts, query.pairs, progress)
        return _temper_log_odds(query.pairs.compute_margins(joint, _MIN_LOG_PROBABILITY, soft=True), query)


@dataclass(frozen=True)
class HierarchicalNaiveBayes(Component):
    """One classifier per parent, over its children and itself. A category's probability is the product on its path.

    A reconstruction from Calvo, Lee and Li's description.
    """

    weights: LinearWeights  # one row per (parent, child) edge, sorted by parent; inner nodes have a self-edge
    edge_parents: IntArray  # (edges,): the parent's index, or -1 for the root
    paths: CsrMatrix  # (categories, edges), stored from the category upwards

    META_FEATURES: ClassVar = NaiveBayes.META_FEATURES

    @classmethod
    def is_applicable(cls, taxonomy: Taxonomy) -> bool:
        return taxonomy.is_hierarchical  # on a flat taxonomy it equals NaiveBayes

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        parents = training_set.parents.tolist()
        inner_nodes = set(parents) - {-1}
        edges = sorted(
            [(parent, child) for child, parent in enumerate(parents)] + [(node, node) for node in inner_nodes]
        )
        edge_indices = {edge: index for index, edge in enumerate(edges)}

        def get_path_edges(category: int) -> list[int]:
            steps = [edge_indices[category, category]] if category in inner_nodes else []
            while category >= 0:
                steps.append(edge_indices[parents[category], category])
                category = parents[category]
            return steps

        paths = make_indicator_matrix([get_path_edges(category) for category in range(len(parents))], len(edges))
        progress.report(0.3)
        members = binarize_matrix(transpose_csr(training_set.labels @ paths))
        edge_parents = np.array([parent for parent, _ in edges], np.int32)
        return cls(fit_log_likelihoods(members, training_set.vectors.counts), edge_parents, paths)

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        """Return the tempered log-odds. Each softmax includes only the edges that lead to a candidate."""
        reached = query.pairs.to_matrix(np.ones(len(query.pairs), np.float32)) @ self.paths
        edges = CandidatePairs.from_matrix(reached.tocsc().tocsr())
        joint = self.weights.score(query.vectors.counts, edges, progress)
        group_ids = edges.documents.astype(np.int64) * (edges.category_count + 1) + self.edge_parents[edges.categories]
        group_indptr = np.append(np.flatnonzero(np.diff(group_ids, prepend=-2)), len(edges))
        log_odds = CandidatePairs(group_indptr, edges.categories, edges.category_count).compute_margins(
            joint, _MIN_LOG_PROBABILITY, soft=True
        )
        # In float32, log probabilities near 0 preserve odds up to about e^80.
        log_p = np.minimum(
            query.pairs.compute_dot_products(edges.to_matrix(-np.logaddexp(0, -log_odds)), self.paths), -1e-35
        )
        return _temper_log_odds(log_p - np.log(-np.expm1(log_p)), query)

    def get_evidence(self, query: Query, category: int) -> Evidence:
        last_edge = self.paths.indices[self.paths.indptr[category]]
        return Evidence(terms=self.weights.compute_contributions(query.vectors.counts, last_edge))
