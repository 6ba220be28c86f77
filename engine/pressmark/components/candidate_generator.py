"""Candidate generation: selects the categories to score for each document when the taxonomy is large."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.features.category_names import CategoryNames
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import BoolArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    filter_entries,
    keep_top_k,
    multiply_top_k,
    replace_data,
    transpose_csr,
)
from pressmark.progress import Progress

MAX_EXHAUSTIVE_CATEGORIES = 250  # with at most this many suggestible categories, all pairs are scored
CANDIDATE_NEIGHBOUR_COUNT = 50
_MAX_POSTINGS_PER_WORD = 200


@dataclass(frozen=True)
class CandidateLimits:
    """The maximum number of candidates per document from each source."""

    neighbours: int
    association: int
    names: int
    char_ngrams: int


PREDICTION_LIMITS = CandidateLimits(60, 40, 40, 40)
TRAINING_LIMITS = CandidateLimits(25, 10, 10, 0)


@dataclass(frozen=True)
class CandidateGenerator:
    labels: CsrMatrix  # (examples, categories)
    association: CsrMatrix  # (categories, words)
    names: CategoryNames
    suggestible_mask: BoolArray  # (categories,)

    @property
    def is_needed(self) -> bool:
        return bool(self.suggestible_mask.sum() > MAX_EXHAUSTIVE_CATEGORIES)

    @cached_property
    def _postings(self) -> CsrMatrix:
        return keep_top_k(transpose_csr(self.association), _MAX_POSTINGS_PER_WORD)

    def make_all_pairs(self, vectors: DocumentVectors) -> CandidatePairs:
        """Return the pairs of all suggestible categories with every document that has a known word or an embedding."""
        has_features = (np.diff(vectors.words.indptr) > 0) | vectors.embeddings.any(axis=1)
        return CandidatePairs.from_masks(has_features, self.suggestible_mask)

    def generate_candidates(
        self, vectors: DocumentVectors, neighbours: CsrMatrix, limits: CandidateLimits, progress: Progress
    ) -> CsrMatrix:
        """Return a (documents, categories) matrix with an entry for each candidate.

        The sources are the labels of `neighbours`, word-category association, and matches of category names.
        """
        votes = replace_data(neighbours, neighbours.data**2)
        sources = [
            multiply_top_k(votes, self.labels, limits.neighbours, progress.make_subrange(0, 0.3)),
            multiply_top_k(vectors.words, self._postings, limits.association, progress.make_subrange(0.3, 0.6)),
            self.names.match_words(vectors.words, limits.names, progress.make_subrange(0.6, 0.8)),
        ]
        if limits.char_ngrams:
            sources.append(self.names.match_char_ngrams(vectors, limits.char_ngrams, progress.make_subrange(0.8, 1)))
        candidates = sum(map(binarize_matrix, sources[1:]), binarize_matrix(sources[0]))
        return filter_entries(candidates, self.suggestible_mask[candidates.indices])
