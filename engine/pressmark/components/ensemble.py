"""The ensemble: all component classifiers, fitted to one dataset and queried together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from pressmark.components.base import CategorySamples, Component, Query, TrainingSet
from pressmark.components.candidate_generator import (
    CANDIDATE_NEIGHBOUR_COUNT,
    MAX_EXHAUSTIVE_CATEGORIES,
    PREDICTION_LIMITS,
    TRAINING_LIMITS,
    CandidateGenerator,
)
from pressmark.components.knn import compute_word_association
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.features.dataset import Dataset
from pressmark.features.feature_selection import select_words
from pressmark.features.neighbour_index import NeighbourIndex
from pressmark.features.vectorizer import DocumentVectors
from pressmark.method_catalog import COMPONENTS
from pressmark.numeric.array_types import BoolArray, FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.parallel import split_row_ranges
from pressmark.numeric.sparse import (
    CsrMatrix,
    as_unsigned,
    binarize_matrix,
    filter_entries,
    get_row_indices,
    stack_rows,
    transpose_csr,
)
from pressmark.progress import Progress
from pressmark.settings import Settings

SCORING_BATCH_SIZE = 2000  # documents
_CANDIDATE_BATCH_SIZE = 20_000


@dataclass(frozen=True)
class Ensemble:
    components: Mapping[str, Component]
    neighbour_index: NeighbourIndex
    candidate_generator: CandidateGenerator
    word_mask: BoolArray | None  # (words,): the result of feature selection, if any
    neighbour_count: int
    category_priors: FloatArray  # (categories,): the expected fraction of documents

    def make_query(self, vectors: DocumentVectors, progress: Progress) -> Query:
        """Return the components' input for `vectors`: the nearest examples and the candidate pairs."""
        if self.word_mask is not None:
            vectors = vectors.restrict_words(self.word_mask)
        neighbours = self.neighbour_index.find_nearest(
            vectors.words, self.neighbour_count, progress.make_subrange(0, 0.7)
        )
        if self.candidate_generator.is_needed:
            candidates = self.candidate_generator.generate_candidates(
                vectors, neighbours, PREDICTION_LIMITS, progress.make_subrange(0.7, 0.9)
            )
            for component in self.components.values():
                if (extra := component.generate_candidates(vectors, progress.make_subrange(0.9, 1))) is not None:
                    candidates = binarize_matrix(candidates) + binarize_matrix(
                        filter_entries(extra, self.candidate_generator.suggestible_mask[extra.indices])
                    )
            pairs = CandidatePairs.from_matrix(candidates)
        else:
            pairs = self.candidate_generator.make_all_pairs(vectors)
        return Query(vectors, pairs, neighbours)

    def compute_meta_features(self, query: Query, progress: Progress) -> FloatArray:
        """Return a (meta-features, pairs) array, with rows in the order of `get_meta_feature_names`."""
        meta_features = np.empty((len(get_meta_feature_names(list(self.components))), len(query.pairs)), np.float32)
        rows = iter(meta_features)
        for part, component in zip(
            progress.split_range([1] * len(self.components)), self.components.values(), strict=True
        ):
            for values in component.compute_meta_features(query, part):
                next(rows)[:] = values
        meta_features[-2], meta_features[-1] = 1, np.log(self.category_priors)[query.pairs.categories]
        return meta_features


def get_meta_feature_names(components: Sequence[str]) -> list[tuple[str, str]]:
    """Return (component id, feature name) for each meta-feature of `components`, then the two "base" features."""
    names = [(name, feature) for name in components for feature in COMPONENT_CLASSES[name].META_FEATURES]
    return [*names, ("base", "constant"), ("base", "frequency")]


def prepare_training(dataset: Dataset, settings: Settings, progress: Progress) -> tuple[TrainingSet, Ensemble]:
    """Return the components' training set and an ensemble without components."""
    vectors, labels, word_mask = dataset.vectors, dataset.labels, None
    if settings.max_words and len(vectors):
        word_mask = select_words(
            vectors.words, labels, settings.selection, settings.max_words, progress.make_subrange(0, 0.1)
        )
        vectors = vectors.restrict_words(word_mask)
    members = transpose_csr(labels)
    association = compute_word_association(members, vectors.words)
    neighbour_index = NeighbourIndex(vectors.words)
    candidate_generator = CandidateGenerator(labels, association, dataset.names, dataset.suggestible_mask)
    hard_negatives = _find_hard_negatives(vectors, neighbour_index, candidate_generator, progress.make_subrange(0.1, 1))
    samples = _make_category_samples(dataset, members, hard_negatives)
    training_set = TrainingSet(
        vectors, labels, samples, candidate_generator.is_needed, association, dataset.names, dataset.parents, settings
    )
    return training_set, Ensemble(
        {},
        neighbour_index,
        candidate_generator,
        word_mask,
        max(settings.knn_k, CANDIDATE_NEIGHBOUR_COUNT),
        _estimate_category_priors(dataset),
    )


def fit_ensemble(dataset: Dataset, components: Sequence[str], settings: Settings, progress: Progress) -> Ensemble:
    """Return an ensemble of the `components`, given by id, fitted to `dataset`."""
    preparation_cost = 6 if dataset.suggestible_mask.sum() > MAX_EXHAUSTIVE_CATEGORIES else 0.5
    preparation_progress, *parts = progress.split_range(
        [preparation_cost, *(COMPONENT_CLASSES[name].RELATIVE_COST for name in components)]
    )
    training_set, ensemble = prepare_training(dataset, settings, preparation_progress)
    fitted = {
        name: COMPONENT_CLASSES[name].fit(
            training_set, part.make_subrange(0, 1, f"{progress.stage}: {COMPONENTS[name].title}")
        )
        for name, part in zip(components, parts, strict=True)
    }
    return replace(ensemble, components=fitted)


def _estimate_category_priors(dataset: Dataset) -> FloatArray:
    """Return smoothed category frequencies. An empty leaf may be new rather than rare, so it gets the uniform prior."""
    category_count = dataset.suggestible_mask.sum()
    shares = (dataset.category_sizes + 0.5) / (len(dataset.groups) + 0.5 * category_count)
    priors: FloatArray = np.where(dataset.empty_leaf_mask, 1 / category_count, shares).astype(np.float32)
    return priors


def _find_hard_negatives(
    vectors: DocumentVectors,
    neighbour_index: NeighbourIndex,
    candidate_generator: CandidateGenerator,
    progress: Progress,
) -> CsrMatrix | None:
    """Return each example's candidates as an (examples, categories) matrix, or None if all pairs are scored."""
    if not candidate_generator.is_needed or not len(vectors):
        return None
    candidates = []
    batches = split_row_ranges(np.arange(len(vectors) + 1), _CANDIDATE_BATCH_SIZE)
    for row_range, part in zip(batches, progress.split_range([1] * len(batches)), strict=True):
        neighbours = neighbour_index.find_nearest_excluding_self(
            slice(*row_range), CANDIDATE_NEIGHBOUR_COUNT // 2, part.make_subrange(0, 0.6)
        )
        candidates.append(
            candidate_generator.generate_candidates(
                vectors.take_rows(np.arange(*row_range)), neighbours, TRAINING_LIMITS, part.make_subrange(0.6, 1)
            )
        )
    return stack_rows(candidates)


def _make_category_samples(dataset: Dataset, members: CsrMatrix, hard_negatives: CsrMatrix | None) -> CategorySamples:
    """Return each category's positives and negatives: its rejected examples and its `hard_negatives` (all if None)."""
    has_examples = (np.diff(members.indptr) > 0) & dataset.suggestible_mask
    if hard_negatives is None:
        negatives = CandidatePairs.from_masks(has_examples, ~dataset.partial_mask)
    else:
        mask = has_examples[hard_negatives.indices] & ~dataset.partial_mask[get_row_indices(hard_negatives.indptr)]
        negatives = CandidatePairs.from_matrix(transpose_csr(filter_entries(hard_negatives, mask)))
    # int8, because there can be 200 million pairs: 2 for a positive, 1 for a negative.
    known = (2 * members + transpose_csr(dataset.rejected)).astype(np.int8)
    samples = csr_array((np.ones(len(negatives), np.int8), negatives.categories, negatives.indptr), members.shape)
    if dataset.undecided.nnz:
        samples = samples - samples.multiply(transpose_csr(dataset.undecided).astype(np.int8))
    samples = samples.maximum(known)
    samples.sort_indices()
    return CategorySamples(as_unsigned(samples.indptr), as_unsigned(samples.indices), samples.data >= 2)
