"""Near-duplicate detection by MinHash and locality-sensitive hashing over word bigrams (Broder, 1997)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from pressmark.documents import Document
from pressmark.features.term_counts import hash_stems
from pressmark.features.tokenizer import tokenize_texts
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.jit import jit_kernel
from pressmark.numeric.parallel import map_parallel, split_row_ranges
from pressmark.numeric.sparse import get_row_entries, get_row_indices, reduce_rows
from pressmark.progress import NO_PROGRESS, Progress

_MIN_JACCARD_SIMILARITY = 0.75  # between the sets of word bigrams
_MIN_SCAN_TEXT_LENGTH = 200  # characters; a scan with less recognized text is a picture
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghjkmnpqrt")
_HASH_COUNT = 128
_BAND_SIZE = 4  # hashes per LSH band; four 16-bit hashes form one 64-bit key
_CHARACTER_BATCH_SIZE = 1_000_000
_COMPARISON_BATCH_SIZE = 50_000
_HASH_MULTIPLIERS = np.random.default_rng(0).integers(1 << 32, size=_HASH_COUNT, dtype=np.uint32) | np.uint32(1)
_MIX_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)


@dataclass(frozen=True)
class DuplicateSet:
    documents: tuple[int, ...]  # indices; each is a duplicate of the first
    similarities: tuple[float, ...]  # to the first document; 1 only for identical word sequences


def find_duplicates(documents: Sequence[Document], progress: Progress = NO_PROGRESS) -> list[DuplicateSet]:
    """Return the sets of identical or nearly identical `documents`, largest first.

    Compares title, text and author, ignoring case and punctuation. Documents without words are skipped.
    """
    if not documents:
        return []
    sizes = np.cumsum(
        [0, *(100 + len(document.title) + sum(map(len, document.fields.values())) for document in documents)]
    )
    sketches = map_parallel(
        lambda row_range: _compute_signatures(documents[slice(*row_range)]),
        split_row_ranges(sizes, _CHARACTER_BATCH_SIZE),
        progress.make_subrange(0, 0.8),
    )
    digests, signatures = (np.concatenate(column) for column in zip(*sketches, strict=True))
    _, first_indices, text_indices = np.unique(digests, return_index=True, return_inverse=True)
    signatures = signatures[first_indices]
    representatives = _find_representatives(signatures, progress.make_subrange(0.8, 1))
    unique_indices = np.arange(len(representatives))
    similarities = np.where(
        representatives == unique_indices,
        1,
        _estimate_jaccard(signatures, unique_indices, representatives).clip(max=0.99),
    )[text_indices]
    representatives = representatives[text_indices]
    members = np.flatnonzero((np.bincount(representatives, digests != 0)[representatives] > 1) & (digests != 0))
    members = members[np.lexsort((-similarities[members], representatives[members]))]
    sets = np.split(members, np.flatnonzero(np.diff(representatives[members])) + 1) if len(members) else []
    duplicate_sets = [DuplicateSet(tuple(indices.tolist()), tuple(similarities[indices].tolist())) for indices in sets]
    return sorted(duplicate_sets, key=lambda duplicate_set: (-len(duplicate_set.documents), duplicate_set.documents[0]))


def _compute_signatures(documents: Sequence[Document]) -> tuple[IntArray, IntArray]:
    """Return each document's digest (0 if it has no words) and the (documents, _HASH_COUNT) MinHash signatures."""
    # The author distinguishes books with the same title. Its word keys are summed, so name order is ignored.
    texts = list(map(_get_compared_text, documents))
    words = tokenize_texts([*texts, *(document.details.get("author", "") for document in documents)])
    keys = _mix_bits(hash_stems(words.surface_forms)[0])[words.ids]
    indptr, end = words.indptr[: len(texts) + 1], words.indptr[len(texts)]
    authors = reduce_rows(np.add, words.indptr[len(texts) :] - end, keys[end:])
    rows = get_row_indices(indptr)
    word_offsets = (np.arange(end) - indptr[rows]).astype(np.uint64)
    digests = reduce_rows(np.add, indptr, _mix_bits(keys[:end] + word_offsets))
    # The first word has no predecessor and forms a bigram with the author.
    shingles = _mix_bits(
        np.where(word_offsets == 0, authors[rows], np.roll(keys[:end], 1)) * _MIX_MULTIPLIER + keys[:end]
    )
    minima = np.full((len(texts), _HASH_COUNT), 0xFFFFFFFF, np.uint32)
    _update_min_hashes(indptr.astype(np.int32), shingles.astype(np.uint32), _HASH_MULTIPLIERS, minima)
    return (digests + authors) * (digests != 0), minima.astype(np.uint16)


def _get_compared_text(document: Document) -> str:
    """Return the title and text or, for a picture, its file digest: different pictures often share a caption."""
    if document.scan and len(document.get_text("body")) < _MIN_SCAN_TEXT_LENGTH:
        return " ".join(
            document.scan.digest.translate(_DIGITS_TO_LETTERS)[start : start + 8] for start in range(0, 64, 8)
        )
    return f"{document.title}\n{document.text}"


def _mix_bits(keys: IntArray) -> IntArray:
    keys = (keys ^ keys >> np.uint64(31)) * _MIX_MULTIPLIER
    return keys ^ keys >> np.uint64(29)


@jit_kernel
def _update_min_hashes(indptr: IntArray, shingles: IntArray, multipliers: IntArray, minima: IntArray) -> None:
    for row in range(len(indptr) - 1):
        row_minima = minima[row]
        for shingle in shingles[indptr[row] : indptr[row + 1]]:
            for index in range(len(multipliers)):
                value = np.uint32(shingle * multipliers[index])
                row_minima[index] = value if value < row_minima[index] else row_minima[index]


def _estimate_jaccard(signatures: IntArray, left: IntArray, right: IntArray) -> FloatArray:
    similarities = np.empty(len(left))
    for start in range(0, len(left), _COMPARISON_BATCH_SIZE):
        batch = slice(start, start + _COMPARISON_BATCH_SIZE)
        similarities[batch] = (
            np.count_nonzero(signatures[left[batch]] == signatures[right[batch]], axis=1) / _HASH_COUNT
        )
    return similarities


def _find_representatives(signatures: IntArray, progress: Progress) -> IntArray:
    """Return, for each signature, the index of its set's representative; its own index if it has no duplicate."""
    text_count, edge_arrays = len(signatures), []
    for band, keys in enumerate(signatures.view(np.uint64).T):
        progress.report(band * _BAND_SIZE / _HASH_COUNT)
        # Comparing only adjacent entries keeps the cost linear in the size of a bucket.
        order = np.argsort(keys)
        collisions = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        edges = np.stack([order[collisions], order[collisions + 1]])
        edge_arrays.append(edges[:, _estimate_jaccard(signatures, *edges) >= _MIN_JACCARD_SIMILARITY])
    edges = np.concatenate([*edge_arrays, *(band_edges[::-1] for band_edges in edge_arrays)], axis=1)
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), (text_count, text_count)).tocsr()
    degrees = np.diff(graph.indptr)
    # Similarity is not transitive, so a set contains only texts that are similar to its highest-degree node.
    representatives, is_unassigned = np.arange(text_count), degrees > 0
    for iteration, representative in enumerate(np.argsort(-degrees, kind="stable")[: is_unassigned.sum()].tolist()):
        if not iteration % 1000:
            progress.report(1)
        frontier = np.array([representative] * int(is_unassigned[representative]))
        while len(frontier):
            representatives[frontier], is_unassigned[frontier] = representative, False
            neighbours = np.unique(graph.indices[get_row_entries(graph.indptr, frontier)[1]])
            neighbours = neighbours[is_unassigned[neighbours]]
            similarities = _estimate_jaccard(signatures, neighbours, np.full(len(neighbours), representative))
            frontier = neighbours[similarities >= _MIN_JACCARD_SIMILARITY]
    return representatives
