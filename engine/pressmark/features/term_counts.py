"""Term counting. A term is a stem, a bigram of stems, or a character n-gram of a stem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.features.stemming import stem_words
from pressmark.features.tokenizer import (
    FNV_OFFSET_BASIS,
    Tokens,
    factorize_keys,
    to_code_points,
    tokenize_texts,
    update_hash,
)
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.jit import jit_kernel
from pressmark.numeric.sparse import (
    CsrArrays,
    CsrMatrix,
    allocate_csr_arrays,
    filter_indptr,
    finalize_csr,
    get_row_indices,
    lengths_to_indptr,
    make_csr,
)
from pressmark.settings import Settings

CHAR_NGRAM_LENGTH = 4  # including the boundary markers "<" and ">"
_OPENING_HALF_LIFE = 8  # the number of terms after which the extra `opening_weight` has halved


@dataclass(frozen=True)
class TermCounts:
    """A document-term count matrix. Terms are identified by 64-bit hashes; their strings are not stored."""

    keys: IntArray  # the hash of each column's term
    counts: CsrMatrix  # weighted by field
    first_positions: IntArray  # aligned with `counts.data`: position of the term's first occurrence in the document


@dataclass(frozen=True)
class BatchCounts:
    """The counts of all three kinds of term in a batch of documents."""

    words: TermCounts
    bigrams: TermCounts
    char_ngram_keys: IntArray
    char_ngrams: CsrMatrix  # (words, n-grams); per-document n-gram counts would take several times the memory

    def get_document_frequencies(self, kind: str) -> tuple[IntArray, IntArray | FloatArray]:
        """Return the keys and document frequencies of the terms of `kind`: "words", "bigrams" or "char_ngrams".

        The frequency of a character n-gram is the sum over the words that contain it.
        """
        term_counts = self.bigrams if kind == "bigrams" else self.words
        frequencies = np.bincount(term_counts.counts.indices, minlength=len(term_counts.keys))
        return (
            (self.char_ngram_keys, frequencies @ self.char_ngrams)
            if kind == "char_ngrams"
            else (term_counts.keys, frequencies)
        )


@dataclass(frozen=True)
class TermSequence:
    """The stems of a batch of documents in text order, without stop words."""

    tokens: Tokens
    stems: list[str]  # distinct
    token_positions: IntArray  # indices in `tokens.ids`
    ids: IntArray  # indices in `stems`
    weights: FloatArray
    indptr: IntArray  # document i owns `indptr[i]:indptr[i + 1]`


def extract_terms(fields: Sequence[str], weights: Sequence[float], settings: Settings) -> TermSequence:
    """Tokenize and stem `fields`, which holds `len(weights)` consecutive texts per document.

    A term's weight is its field's weight times a boost that decays with its position in the field.
    """
    tokens = tokenize_texts(fields)
    stem_ids: dict[str, int] = {"": -1}
    stems = stem_words(tokens.surface_forms, settings)
    ids = np.array([stem_ids.setdefault(stem, len(stem_ids) - 1) for stem in stems], np.int32)[tokens.ids]
    mask = ids >= 0
    indptr = filter_indptr(tokens.indptr, mask)
    term_weights = np.repeat(np.resize(np.array(weights, np.float32), len(fields)), np.diff(indptr))
    position = np.arange(len(term_weights), dtype=np.int32) - np.repeat(indptr[:-1], np.diff(indptr))
    term_weights *= 1 + (settings.opening_weight - 1) * _OPENING_HALF_LIFE / (
        _OPENING_HALF_LIFE + position.astype(np.float32)
    )
    return TermSequence(
        tokens, list(stem_ids)[1:], np.flatnonzero(mask), ids[mask], term_weights, indptr[:: len(weights)].copy()
    )


def count_terms(terms: TermSequence) -> BatchCounts:
    keys, char_ngram_keys, char_ngrams = hash_stems(terms.stems)
    stems = _make_term_counts(keys, terms.ids, terms.weights, terms.indptr)
    second_positions, bigram_keys = find_bigrams(terms, keys)
    ids, first_positions = factorize_keys(bigram_keys)
    bigrams = _make_term_counts(
        bigram_keys[first_positions],
        ids,
        terms.weights[second_positions],
        np.searchsorted(second_positions, terms.indptr),
    )
    return BatchCounts(stems, bigrams, char_ngram_keys, char_ngrams)


def find_bigrams(terms: TermSequence, keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return the position of each bigram's second term and the bigram's key, given the stems' `keys`."""
    phrases = terms.tokens.phrase_ids[terms.token_positions]
    second_positions = np.flatnonzero(phrases[1:] == phrases[:-1]) + 1
    first_keys, second_keys = keys[terms.ids[second_positions - 1]], keys[terms.ids[second_positions]]
    return second_positions, first_keys * np.uint64(0xD6E8FEB86659FD93) + second_keys


def hash_stems(stems: list[str]) -> tuple[IntArray, IntArray, CsrMatrix]:
    """Return the keys of `stems`, the keys of their distinct character n-grams, and a (stems, n-grams) matrix."""
    sizes = np.fromiter(map(len, stems), np.int32, len(stems)) + 2
    code_points = to_code_points("".join([f"<{stem}>" for stem in stems]))
    begins = lengths_to_indptr(sizes)
    ngram_indptr = lengths_to_indptr(np.maximum(sizes - CHAR_NGRAM_LENGTH + 1, 1))
    stem_indices = get_row_indices(ngram_indptr)
    ngram_begins: IntArray = np.asarray(
        begins[stem_indices] + np.arange(len(stem_indices)) - ngram_indptr[stem_indices], np.int32
    )
    char_ngram_keys = _hash_spans(
        code_points, ngram_begins, np.minimum(ngram_begins + CHAR_NGRAM_LENGTH, begins[stem_indices + 1])
    )
    ids, first_positions = factorize_keys(char_ngram_keys)
    char_ngrams = make_csr(ngram_indptr, ids, np.ones(len(ids), np.float32), len(first_positions))
    return _hash_spans(code_points, begins[:-1], begins[1:]), char_ngram_keys[first_positions], char_ngrams


@jit_kernel
def _hash_spans_kernel(code_points: IntArray, begins: IntArray, ends: IntArray, keys: IntArray) -> None:
    for span in range(len(keys)):
        key = FNV_OFFSET_BASIS
        for index in range(begins[span], ends[span]):
            key = update_hash(key, code_points[index])
        keys[span] = key


def _hash_spans(code_points: IntArray, begins: IntArray, ends: IntArray) -> IntArray:
    keys = np.empty(len(begins), np.uint64)
    _hash_spans_kernel(code_points, begins, ends, keys)
    return keys


@jit_kernel
def _count_terms_kernel(
    ids: IntArray,
    weights: FloatArray,
    indptr: IntArray,
    term_entries: IntArray,
    out: CsrArrays,
    first_positions: IntArray,
) -> None:
    size = 0
    for document in range(len(indptr) - 1):
        for index in range(indptr[document], indptr[document + 1]):
            term = ids[index]
            if term_entries[term] <= out.indptr[document]:
                out.indices[size], out.data[size], first_positions[size] = term, 0, index - indptr[document]
                size += 1
                term_entries[term] = size
            out.data[term_entries[term] - 1] += weights[index]
        out.indptr[document + 1] = size


def _make_term_counts(keys: IntArray, ids: IntArray, weights: FloatArray, indptr: IntArray) -> TermCounts:
    out, first_positions = allocate_csr_arrays(len(indptr) - 1, len(ids)), np.empty(len(ids), np.int32)
    _count_terms_kernel(ids, weights, indptr.astype(np.int32), np.zeros(len(keys), np.uint32), out, first_positions)
    return TermCounts(keys, finalize_csr(out, len(keys)), first_positions[: out.indptr[-1]].copy())
