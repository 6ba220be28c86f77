"""Clusters documents by latent semantic analysis and k-means, to propose new categories with keywords."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from pressmark.documents import Document
from pressmark.features.boilerplate import find_boilerplate, remove_boilerplate
from pressmark.features.similarity import TfidfSample
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    compute_row_norms,
    filter_entries,
    invert_nonzero,
    scale_rows,
    sum_columns,
)
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Settings

_MAX_FIELD_LENGTH = 3000  # characters, before boilerplate is removed
_MAX_CLUSTERS = 40
_MAX_DIMENSIONS = 80
_SVD_ITERATIONS = 4
_KMEANS_RESTARTS = 4
_KMEANS_ITERATIONS = 20
_MIN_MERGE_COSINE = 0.35  # between two cluster centroids
_CENTROID_DISCOUNT = 0.8  # fraction of the corpus centroid's direction that is removed from cluster centroids
_MIN_CLUSTER_SIZE = 3
_KEYWORD_COUNT = 6
# Cohesion ratio: a member's mean cosine with the other members, divided by its mean cosine with all documents.
_MIN_COHESION_RATIO, _MIN_GAP_COHESION_RATIO = 1.2, 1.8
_SUFFICIENT_COSINE = 0.12  # a mean cosine that suffices at any ratio, as in a single-subject collection


@dataclass(frozen=True)
class DocumentCluster:
    words: tuple[str, ...]  # keywords, highest score first
    documents: tuple[int, ...]  # indices, by descending mean cosine with the other members


def find_groups(
    documents: Sequence[Document], settings: Settings, progress: Progress = NO_PROGRESS, others: Sequence[Document] = ()
) -> list[DocumentCluster]:
    """Return disjoint clusters of `documents`, by descending total cohesion. Outliers belong to no cluster.

    `others` is a sample of documents that existing categories cover; a cluster must be distinct from them.
    Boilerplate is ignored.
    """
    progress.report(0)
    collection = [*documents, *others]
    boilerplate = find_boilerplate(collection)
    sample = TfidfSample.from_documents(
        [remove_boilerplate(document, boilerplate, _MAX_FIELD_LENGTH) for document in collection], settings
    )
    vectors = sample.vectors
    is_word = np.array([not stem.isdecimal() and (len(stem) > 1 or not stem.isascii()) for stem in sample.terms.stems])
    if vectors.nnz:
        is_feature = is_word & (sum_columns(binarize_matrix(vectors)) > 1)
        vectors = filter_entries(vectors, is_feature[vectors.indices])
    rows = np.flatnonzero(np.diff(vectors.indptr)[: len(documents)])
    if len(rows) < _MIN_CLUSTER_SIZE:
        return []
    vectors = scale_rows(vectors, invert_nonzero(compute_row_norms(vectors)))
    corpus_cosines = _compute_mean_cosines(vectors)[rows]
    document_frequencies = sum_columns(binarize_matrix(vectors)) / vectors.shape[0]
    corpus_centroid, vectors = _normalize_rows(sum_columns(vectors)[None]), vectors[rows]
    cluster_count = min(max(round(len(rows) ** 0.5 * (1 if others else 0.7)), 2), _MAX_CLUSTERS)
    progress.report(0.3)
    points = _project_lsa(vectors, min(_MAX_DIMENSIONS, 3 * cluster_count))
    assignments = _run_k_means(points, cluster_count, progress.make_subrange(0.5, 1))
    clusters = _merge_similar_clusters(vectors, assignments, corpus_centroid)
    scored_clusters = []
    min_ratio = _MIN_GAP_COHESION_RATIO if others else _MIN_COHESION_RATIO
    for members in clusters:
        cohesion = _compute_mean_cosines(vectors[members])
        min_cohesion = np.minimum(min_ratio * corpus_cosines[members], _SUFFICIENT_COSINE).clip(0.3 * cohesion.max())
        order = np.argsort(-cohesion, kind="stable")
        order = order[(cohesion > min_cohesion)[order]]
        if len(order) >= _MIN_CLUSTER_SIZE:
            stems = _select_keyword_stems(vectors[members[order]], document_frequencies)
            cluster = DocumentCluster(tuple(map(sample.get_surface_form, stems)), tuple(rows[members[order]].tolist()))
            scored_clusters.append((cohesion[order].sum(), cluster))
    return [cluster for _, cluster in sorted(scored_clusters, key=lambda entry: -entry[0]) if cluster.words]


def _project_lsa(vectors: CsrMatrix, dimensions: int) -> FloatArray:
    """Return unit-length LSA vectors, by randomized SVD. K-means is more stable on these than on TF-IDF vectors."""
    left_vectors, singular_values, _ = randomized_svd(
        vectors,
        min(dimensions, *vectors.shape),
        n_oversamples=0,
        n_iter=_SVD_ITERATIONS,
        transpose=False,
        random_state=0,
    )
    return _normalize_rows(left_vectors * singular_values)


def _normalize_rows(rows: FloatArray) -> FloatArray:
    return rows * invert_nonzero(np.linalg.norm(rows, axis=1, keepdims=True))


def _run_k_means(points: FloatArray, cluster_count: int, progress: Progress) -> IntArray:
    """Return each point's nearest centroid by cosine, from the k-means restart with the largest sum of cosines."""
    runs: list[FloatArray] = []
    # A single thread makes the sums reproducible. KMeans warns if duplicates leave fewer points than clusters.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for seed in range(_KMEANS_RESTARTS):
            progress.report(seed / _KMEANS_RESTARTS)
            k_means = KMeans(cluster_count, n_init=1, max_iter=_KMEANS_ITERATIONS, random_state=seed).fit(points)
            runs.append(points @ _normalize_rows(k_means.cluster_centers_).T)
    return np.asarray(max(runs, key=lambda cosines: float(cosines.max(axis=1).sum())).argmax(axis=1))


def _merge_similar_clusters(vectors: CsrMatrix, clusters: IntArray, corpus_centroid: FloatArray) -> list[IntArray]:
    """Return each cluster's row indices, after merging clusters whose centroids reach _MIN_MERGE_COSINE."""
    members: list[IntArray] = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    sums = np.array([sum_columns(vectors[indices]) for indices in members])
    while True:
        # Large clusters all resemble the corpus centroid, so its direction is discounted.
        centroids = _normalize_rows(sums - _CENTROID_DISCOUNT * (sums @ corpus_centroid.T) * corpus_centroid)
        cosines = np.triu(centroids @ centroids.T, 1)
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[first, second] < _MIN_MERGE_COSINE:
            return members
        members[first] = np.concatenate([members[first], members.pop(second)])
        sums[first] += sums[second]
        sums = np.delete(sums, second, axis=0)


def _compute_mean_cosines(vectors: CsrMatrix) -> FloatArray:
    """Return each row's mean cosine with the other rows of the unit-length `vectors`."""
    return (vectors @ sum_columns(vectors) - 1) / max(vectors.shape[0] - 1, 1)


def _select_keyword_stems(members: CsrMatrix, document_frequencies: FloatArray) -> list[int]:
    """Return the stems with the highest weight in `members` that are more frequent there than in the corpus."""
    member_counts = sum_columns(binarize_matrix(members))
    member_frequencies = member_counts / members.shape[0]
    scores = (
        sum_columns(members)
        * (member_counts > 1)
        * (1.05 - document_frequencies / np.maximum(member_frequencies, 1e-9)).clip(min=0)
    )
    top_stems = np.argsort(-scores, kind="stable")[:_KEYWORD_COUNT]
    return [int(stem) for stem in top_stems if scores[stem] > 0]
