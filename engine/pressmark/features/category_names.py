"""Term vectors of the categories' labels, synonyms and scope notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pressmark.features.vectorizer import DocumentVectors, TermIndex
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.sparse import (
    CsrMatrix,
    binarize_matrix,
    compute_row_norms,
    get_row_indices,
    invert_nonzero,
    keep_top_k,
    lengths_to_indptr,
    make_csr,
    multiply_top_k,
    replace_data,
    scale_rows,
    sum_columns,
    sum_rows,
    transpose_csr,
)
from pressmark.progress import Progress
from pressmark.taxonomy import Category, Taxonomy

_MAX_POSTINGS_PER_TERM = 1000


def get_name_texts(taxonomy: Taxonomy) -> list[str]:
    """Return the names of all categories, followed by one scope note per category."""
    return [name for category in taxonomy for name in _get_names(category)] + [
        category.scope_note for category in taxonomy
    ]


def _get_names(category: Category) -> list[str]:
    """Return the distinct names. A label such as "Mercury (planet)" also counts without its qualifier."""
    unqualified = category.label.partition(" (")[0] if category.label.endswith(")") else category.label
    return list(dict.fromkeys([category.label, unqualified, *category.synonyms]))


def _apply_category_idf(names: CsrMatrix, membership: CsrMatrix) -> CsrMatrix:
    """Return `names` weighted by inverse category frequency, which discounts terms such as "diseases" in MeSH."""
    category_frequencies = sum_columns(binarize_matrix(membership @ names))[names.indices]
    return replace_data(names, names.data * np.log((membership.shape[0] + 1) / category_frequencies))


@dataclass(frozen=True)
class CategoryNames:
    """Category i owns the name rows `indptr[i]:indptr[i + 1]`. Each row of a term matrix has unit L1 norm."""

    indptr: IntArray
    words: CsrMatrix
    bigrams: CsrMatrix
    char_ngrams: CsrMatrix
    specificity: FloatArray  # (names,): square root of the summed IDF of the name's words over the maximum IDF
    embeddings: FloatArray  # (categories, dimensions)
    descriptions: CsrMatrix  # (categories, words), unit L2 norm: the words of the names and the scope note

    @classmethod
    def from_taxonomy(
        cls, taxonomy: Taxonomy, vectors: DocumentVectors, word_index: TermIndex, embeddings: FloatArray
    ) -> CategoryNames:
        """Build the matrices from `vectors`, which has one row per text of `get_name_texts(taxonomy)`."""
        indptr = lengths_to_indptr(np.array([len(_get_names(category)) for category in taxonomy], np.int32))
        name_count = int(indptr[-1])
        membership = make_csr(indptr, np.arange(name_count), np.ones(name_count), name_count)
        matrices = [_apply_category_idf(matrix[:name_count], membership) for matrix in vectors.term_matrices]
        words, bigrams, char_ngrams = (scale_rows(matrix, invert_nonzero(sum_rows(matrix))) for matrix in matrices)
        name_words = membership @ matrices[0]
        descriptions = (
            scale_rows(name_words, invert_nonzero(compute_row_norms(name_words))) + vectors.words[name_count:]
        )
        specificity = np.sqrt(binarize_matrix(words) @ word_index.idf / np.float32(word_index.unknown_idf))
        return cls(
            indptr,
            words,
            bigrams,
            char_ngrams,
            specificity,
            embeddings,
            scale_rows(descriptions, invert_nonzero(compute_row_norms(descriptions))),
        )

    @cached_property
    def _postings(self) -> list[CsrMatrix]:
        return [keep_top_k(transpose_csr(matrix), _MAX_POSTINGS_PER_TERM) for matrix in (self.words, self.char_ngrams)]

    def match_words(self, words: CsrMatrix, count: int, progress: Progress, min_coverage: float = 0.0) -> CsrMatrix:
        """Return a (documents, categories) matrix with the `count` names whose words each document covers best.

        An entry is the covered fraction of the name's weight, at least `min_coverage`.
        """
        return self._map_to_categories(
            multiply_top_k(binarize_matrix(words), self._postings[0], count, progress, min_coverage)
        )

    def match_char_ngrams(self, vectors: DocumentVectors, count: int, progress: Progress) -> CsrMatrix:
        """Like `match_words`, by character n-grams, which match inside compounds and forms that the stemmer misses."""
        dampened = replace_data(vectors.char_ngrams, vectors.char_ngrams.data**0.25)
        return self._map_to_categories(multiply_top_k(dampened, self._postings[1], count, progress))

    def _map_to_categories(self, matches: CsrMatrix) -> CsrMatrix:
        """Map name columns to category columns. A category with several matching names has duplicate entries."""
        return make_csr(
            matches.indptr, get_row_indices(self.indptr)[matches.indices], matches.data, len(self.indptr) - 1
        )
