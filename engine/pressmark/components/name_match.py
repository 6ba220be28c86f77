"""Lexical matching of category names in the document. It needs no training examples."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pressmark.components.base import Component, Evidence, Query, TrainingSet
from pressmark.features.category_names import CategoryNames
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    compute_row_maxima,
    get_row_entries,
    replace_data,
    sum_columns,
    sum_row_range,
)
from pressmark.progress import Progress

_FULL_MATCH_COVERAGE = 0.999
_MAX_MATCHES = 200  # per document
_MAX_EXAMPLES = 200_000  # enough to estimate the precision of a match


@dataclass(frozen=True)
class NameMatch(Component):
    names: CategoryNames
    precision: FloatArray  # (categories,): smoothed precision of a full name match on the training set
    recall: FloatArray  # (categories,): smoothed recall of the same

    META_FEATURES: ClassVar = (
        *("score", "share", "whole", "repeats", "early", "specific", "precision", "missing", "phrase"),
        *("pieces", "most_pieces", "piece_weight", "description", "description_behind"),
    )
    NEEDS_EXAMPLES: ClassVar[bool] = False

    @classmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        words, labels = training_set.vectors.words[:_MAX_EXAMPLES], training_set.labels[:_MAX_EXAMPLES]
        coverage = training_set.names.match_words(words, _MAX_MATCHES, progress, min_coverage=_FULL_MATCH_COVERAGE)
        coverage.sum_duplicates()
        matches = binarize_matrix(coverage)
        true_positives = sum_columns(matches.multiply(labels).tocsr())
        match_counts = sum_columns(matches)
        prior_precision = (true_positives.sum() + 1) / (match_counts.sum() + 4)
        return cls(
            training_set.names,
            (true_positives + 2 * prior_precision) / (match_counts + 2),
            true_positives / (sum_columns(labels) + 2),
        )

    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        vectors, pairs, names = query.vectors, query.pairs, self.names
        indptr, rows = get_row_entries(names.indptr, pairs.categories)
        name_pairs = CandidatePairs(indptr[pairs.indptr], rows, names.words.shape[0])

        def match_terms(
            terms: CsrMatrix, values: FloatArray | None = None, name_terms: CsrMatrix = names.words
        ) -> FloatArray:
            return name_pairs.compute_dot_products(
                binarize_matrix(terms) if values is None else replace_data(terms, values),
                name_terms,
                progress.make_subrange(0, 0),
            )

        def take_best_name(values: FloatArray) -> FloatArray:
            return values if len(values) == len(pairs) else compute_row_maxima(indptr, values)

        coverage = match_terms(vectors.words)
        ngram_coverage = match_terms(vectors.char_ngrams, name_terms=names.char_ngrams)
        is_full_match = (coverage > _FULL_MATCH_COVERAGE).astype(np.float32)
        has_full_match = take_best_name(is_full_match)
        description = np.sqrt(pairs.compute_dot_products(vectors.words, names.descriptions))
        return [
            take_best_name(coverage * np.sqrt(match_terms(vectors.words, vectors.words.data))),
            take_best_name(coverage),
            has_full_match,
            take_best_name(is_full_match * match_terms(vectors.words, np.log1p(vectors.counts.data))),
            take_best_name(is_full_match * match_terms(vectors.words, vectors.first_positions.data**-0.3)),
            take_best_name(is_full_match * names.specificity[rows]),
            has_full_match * np.log(self.precision / 0.02).clip(min=-2)[pairs.categories],
            (has_full_match - 1) * self.recall[pairs.categories],
            take_best_name(match_terms(vectors.bigrams, name_terms=names.bigrams)),
            take_best_name(ngram_coverage),
            take_best_name(ngram_coverage**4),
            take_best_name(
                ngram_coverage * np.sqrt(match_terms(vectors.char_ngrams, vectors.char_ngrams.data, names.char_ngrams))
            ),
            description,
            np.minimum(pairs.compute_margins(description, 0), 0),
        ]

    def get_evidence(self, query: Query, category: int) -> Evidence:
        names, vectors = self.names, query.vectors
        matrices = (
            (names.words, vectors.words),
            (names.bigrams, vectors.bigrams),
            (names.char_ngrams, vectors.char_ngrams),
        )
        start_row, end_row = names.indptr[category : category + 2]
        weights = [
            sum_row_range(name_terms, start_row, end_row, document_terms.indices)
            for name_terms, document_terms in matrices
        ]
        weights[0] += sum_row_range(names.descriptions, category, category + 1, vectors.words.indices) / 4
        return Evidence(terms=np.concatenate(weights) * vectors.stack_terms().data)
