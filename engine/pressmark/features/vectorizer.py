"""TF-IDF vectorization of documents over words, bigrams and character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import hstack

from pressmark.documents import Document
from pressmark.features.record_evidence import EVIDENCE_WEIGHTS, get_evidence_texts
from pressmark.features.term_counts import BatchCounts, TermSequence, count_terms, extract_terms
from pressmark.features.tokenizer import factorize_keys
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.jit import jit_kernel
from pressmark.numeric.parallel import CPU_COUNT, map_parallel, split_row_ranges
from pressmark.numeric.sparse import (
    CsrArrays,
    CsrMatrix,
    allocate_csr_arrays,
    compute_row_norms,
    filter_entries,
    finalize_csr,
    get_csr_arrays,
    invert_nonzero,
    replace_data,
    scale_rows,
    stack_rows,
)
from pressmark.progress import Progress
from pressmark.settings import Settings

_BIGRAM_NORM = 0.9  # relative to the word vector, which has norm 1
_CHAR_NGRAM_NORM = 0.7
_MAX_TERMS_PER_KIND = 1_000_000  # rarer terms would only cost memory
# In a larger corpus, character n-grams add time but no accuracy; only those of category names are kept.
_MAX_ENTRIES_FOR_CHAR_NGRAMS = 1_000_000
_MAX_VOCABULARY_CHARACTERS = 130_000_000
_CHARACTER_BATCH_SIZE = 1_000_000


@dataclass(frozen=True)
class DocumentVectors:
    """The features of documents, one row each. `words`, `counts` and `first_positions` share a sparsity pattern."""

    words: CsrMatrix  # unit L2 norm, including out-of-vocabulary words
    counts: CsrMatrix
    first_positions: CsrMatrix  # 1-based position of the word's first occurrence
    bigrams: CsrMatrix
    char_ngrams: CsrMatrix
    embeddings: FloatArray  # (documents, dimensions); 0 dimensions unless sentence embeddings are enabled

    def __len__(self) -> int:
        return self.words.shape[0]

    def take_rows(self, rows: IntArray) -> DocumentVectors:
        words = self.words[rows]
        counts, first_positions = (
            replace_data(words, matrix[rows].data) for matrix in (self.counts, self.first_positions)
        )
        return DocumentVectors(
            words, counts, first_positions, self.bigrams[rows], self.char_ngrams[rows], self.embeddings[rows]
        )

    def restrict_words(self, word_mask: BoolArray) -> DocumentVectors:
        """Return the vectors of only the words in `word_mask`, renormalized, without bigrams or character n-grams."""
        mask = word_mask[self.words.indices]
        words = filter_entries(self.words, mask)
        bigrams, char_ngrams = (
            filter_entries(matrix, np.zeros(matrix.nnz, bool)) for matrix in (self.bigrams, self.char_ngrams)
        )
        words = scale_rows(words, invert_nonzero(compute_row_norms(words)))
        return DocumentVectors(
            words,
            filter_entries(self.counts, mask),
            filter_entries(self.first_positions, mask),
            bigrams,
            char_ngrams,
            self.embeddings,
        )

    @property
    def term_matrices(self) -> tuple[CsrMatrix, CsrMatrix, CsrMatrix]:
        return self.words, self.bigrams, self.char_ngrams

    def stack_terms(self) -> CsrMatrix:
        """Return a new matrix with the columns of `words`, `bigrams` and `char_ngrams`."""
        return hstack(self.term_matrices, format="csr")


@dataclass(frozen=True)
class TermIndex:
    """Maps the hashes of one kind of term to columns, in descending frequency for cache locality."""

    keys: IntArray  # sorted
    columns: IntArray  # aligned with `keys`
    idf: FloatArray  # per column
    unknown_idf: float

    def find_columns(self, keys: IntArray) -> IntArray:
        """Return each key's column, or -1 for an unknown key."""
        columns = np.full(len(keys), -1, np.int32)
        if len(self.keys):
            order = np.argsort(keys)
            indices = np.searchsorted(self.keys, keys[order]).clip(max=len(self.keys) - 1)
            columns[order] = np.where(self.keys[indices] == keys[order], self.columns[indices], -1)
        return columns


@dataclass(frozen=True)
class Vectorizer:
    """A fitted TF-IDF vectorizer; see `fit_vectorizer`."""

    settings: Settings
    words: TermIndex
    bigrams: TermIndex
    char_ngrams: TermIndex

    def transform(self, documents: Sequence[Document], progress: Progress) -> DocumentVectors:
        """Return the vectors of `documents`. Counting and weighting are done per batch to limit peak memory."""
        return _concatenate_batches(
            map_parallel(
                lambda batch: self._transform_batch(_count_batch(batch, self.settings)),
                _split_batches(documents),
                progress,
            )
        )

    def transform_counts(self, batches: Sequence[BatchCounts], progress: Progress) -> DocumentVectors:
        return _concatenate_batches(map_parallel(self._transform_batch, batches, progress))

    def _transform_batch(self, batch_counts: BatchCounts) -> _Batch:
        counts, columns = batch_counts.words.counts, self.words.find_columns(batch_counts.words.keys)
        is_known = columns[counts.indices] >= 0
        return (
            self._weight_terms(counts, columns, self.words, 1.0),
            self._weight_terms(
                batch_counts.bigrams.counts,
                self.bigrams.find_columns(batch_counts.bigrams.keys),
                self.bigrams,
                _BIGRAM_NORM,
            ),
            self._weight_terms(
                counts @ batch_counts.char_ngrams,
                self.char_ngrams.find_columns(batch_counts.char_ngram_keys),
                self.char_ngrams,
                _CHAR_NGRAM_NORM,
            ),
            counts.data[is_known],
            (batch_counts.words.first_positions[is_known] + 1).astype(np.float32),
        )

    def _weight_terms(self, counts: CsrMatrix, columns: IntArray, term_index: TermIndex, norm: float) -> CsrMatrix:
        idf = np.full(len(columns), term_index.unknown_idf, np.float32)
        idf[columns >= 0] = term_index.idf[columns[columns >= 0]]
        if self.settings.weighting != "tfidf":
            idf[:] = 1
        # Sublinear tf: 1 + log(tf), and linear below 1, which a fractional field weight can produce.
        values = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
        if self.settings.weighting == "binary":
            values[:] = 1
        out = allocate_csr_arrays(counts.shape[0], counts.nnz)
        _normalize_kernel(get_csr_arrays(replace_data(counts, values)), columns, idf, norm, out)
        return finalize_csr(out, len(term_index.keys))


# The words, bigrams and character n-grams of a batch, then the data of `counts` and `first_positions`.
type _Batch = tuple[CsrMatrix, CsrMatrix, CsrMatrix, FloatArray, FloatArray]


def _concatenate_batches(batches: Sequence[_Batch]) -> DocumentVectors:
    words, bigrams, char_ngrams, counts, first_positions = zip(*batches, strict=True)
    all_words = stack_rows(words)
    all_counts, all_first_positions = (
        replace_data(all_words, np.concatenate(values)) for values in (counts, first_positions)
    )
    return DocumentVectors(
        all_words,
        all_counts,
        all_first_positions,
        stack_rows(bigrams),
        stack_rows(char_ngrams),
        np.empty((all_words.shape[0], 0), np.float32),
    )


@jit_kernel
def _normalize_kernel(counts: CsrArrays, columns: IntArray, idf: FloatArray, norm: float, out: CsrArrays) -> None:
    """Write rows scaled to `norm`. Unknown terms count towards it, so new and held-out documents scale alike."""
    size = 0
    for row in range(len(counts.indptr) - 1):
        squared_norm = 0.0
        for entry in range(counts.indptr[row], counts.indptr[row + 1]):
            term = counts.indices[entry]
            value = counts.data[entry] * idf[term]
            squared_norm += value * value
            out.indices[size], out.data[size] = columns[term], value
            size += columns[term] >= 0
        for entry in range(out.indptr[row], size):
            out.data[entry] *= norm / squared_norm**0.5
        out.indptr[row + 1] = size


def extract_document_terms(documents: Sequence[Document], settings: Settings) -> TermSequence:
    weights = {name: weight for name, weight in settings.field_weights.items() if weight}
    if not any(document.evidence for document in documents):
        fields = [document.get_text(name) for document in documents for name in weights]
        return extract_terms(fields, list(weights.values()), settings)
    fields = [
        text for document in documents for text in (*map(document.get_text, weights), *get_evidence_texts(document))
    ]
    return extract_terms(fields, [*weights.values(), *EVIDENCE_WEIGHTS], settings)


def _accumulate_characters(documents: Sequence[Document]) -> IntArray:
    """Return cumulative character counts, with a fixed overhead of 100 per document."""
    return np.cumsum(
        [0, *(100 + len(document.title) + sum(map(len, document.fields.values())) for document in documents)]
    )


def _split_batches(documents: Sequence[Document]) -> list[Sequence[Document]]:
    offsets = _accumulate_characters(documents)
    return [
        documents[slice(*row_range)]
        for row_range in split_row_ranges(
            offsets, min(max(offsets[-1] / CPU_COUNT + 1, _CHARACTER_BATCH_SIZE / 10), _CHARACTER_BATCH_SIZE)
        )
    ]


def _count_batch(documents: Sequence[Document], settings: Settings) -> BatchCounts:
    return count_terms(extract_document_terms(documents, settings))


def fit_vectorizer(
    documents: Sequence[Document], name_counts: BatchCounts, settings: Settings, progress: Progress
) -> tuple[Vectorizer, DocumentVectors]:
    """Return a vectorizer fitted to `documents` and `name_counts`, and the vectors of `documents`.

    Above _MAX_VOCABULARY_CHARACTERS, the vocabulary is fitted to an evenly spaced sample.
    """
    step = int(_accumulate_characters(documents)[-1]) // _MAX_VOCABULARY_CHARACTERS + 1
    count_progress, fit_progress, transform_progress = progress.split_range([6, 1, 3 if step == 1 else 9 * step])
    batches = map_parallel(
        lambda batch: _count_batch(batch, settings), _split_batches(documents[::step]), count_progress
    )
    vectorizer = _learn_vocabulary(batches, name_counts, settings, fit_progress)
    if step == 1:
        return vectorizer, vectorizer.transform_counts(batches, transform_progress)
    del batches
    return vectorizer, vectorizer.transform(documents, transform_progress)


def count_name_terms(names: Sequence[str], settings: Settings) -> BatchCounts:
    """Return the term counts of category `names`, without position weighting."""
    return count_terms(extract_terms(names, [1.0], replace(settings, opening_weight=1)))


def _learn_vocabulary(
    batches: Sequence[BatchCounts], name_counts: BatchCounts, settings: Settings, progress: Progress
) -> Vectorizer:
    """Index all terms of category names, all words, and the bigrams and n-grams with document frequency >= 2."""
    document_count = sum(batch.words.counts.shape[0] for batch in batches)
    is_small = sum(batch.words.counts.nnz for batch in batches) <= _MAX_ENTRIES_FOR_CHAR_NGRAMS
    min_frequencies = {"words": 1, "bigrams": 2, "char_ngrams": 2 if is_small else np.inf}

    def compute_idf(frequency: FloatArray | IntArray) -> FloatArray:
        return np.asarray(1 + np.log((document_count + 1) / frequency.clip(1, document_count + 1)), np.float32)

    def build_term_index(kind: str) -> TermIndex:
        all_keys, batch_frequencies = zip(
            *(batch.get_document_frequencies(kind) for batch in (*batches, name_counts)), strict=True
        )
        keys, document_frequencies = np.concatenate(all_keys), np.concatenate(batch_frequencies[:-1])
        ids, first_positions = factorize_keys(keys)
        frequency = np.bincount(ids[: len(document_frequencies)], document_frequencies, len(first_positions))
        mask = frequency >= min_frequencies[kind]
        if mask.sum() > _MAX_TERMS_PER_KIND:
            mask = frequency > np.partition(frequency, -_MAX_TERMS_PER_KIND)[-_MAX_TERMS_PER_KIND]
        mask[ids[len(document_frequencies) :]] = True
        keys, frequency = keys[first_positions[mask]], frequency[mask]
        by_key = np.argsort(keys)
        keys, frequency = keys[by_key], frequency[by_key]
        by_frequency = np.argsort(-frequency, kind="stable")
        columns = np.empty(len(keys), np.int32)
        columns[by_frequency] = np.arange(len(keys))
        return TermIndex(keys, columns, compute_idf(frequency[by_frequency]), float(compute_idf(np.ones(1))[0]))

    return Vectorizer(settings, *map_parallel(build_term_index, list(min_frequencies), progress))
