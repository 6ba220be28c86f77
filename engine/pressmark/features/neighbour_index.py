"""Approximate nearest-neighbour search on an inverted index. Truncated posting lists bound the time per query."""

from dataclasses import dataclass
from functools import cached_property

from pressmark.numeric.sparse import (
    CsrMatrix,
    filter_entries,
    get_row_indices,
    keep_top_k,
    multiply_sampled,
    multiply_top_k,
    replace_data,
    transpose_csr,
)
from pressmark.progress import Progress

_MAX_POSTINGS_PER_WORD = 1000


@dataclass(frozen=True)
class NeighbourIndex:
    words: CsrMatrix

    @cached_property
    def _postings(self) -> CsrMatrix:
        """(words, documents): for each word, the documents in which it has the highest weight."""
        return keep_top_k(transpose_csr(self.words), _MAX_POSTINGS_PER_WORD)

    def find_nearest(self, words: CsrMatrix, count: int, progress: Progress) -> CsrMatrix:
        """Return a (queries, documents) matrix of the `count` highest cosine similarities, in descending order."""
        if self._postings.nnz == self.words.nnz:
            return multiply_top_k(words, self._postings, count, progress)
        approximate = multiply_top_k(words, self._postings, 2 * count, progress.make_subrange(0, 0.8))
        exact = multiply_sampled(
            words, self.words, approximate.indptr, approximate.indices, progress.make_subrange(0.8, 1)
        )
        return keep_top_k(replace_data(approximate, exact), count)

    def find_nearest_excluding_self(self, rows: slice, count: int, progress: Progress) -> CsrMatrix:
        """Like `find_nearest` for the indexed documents `rows`, excluding each document from its own neighbours."""
        neighbours = self.find_nearest(self.words[rows], count + 1, progress)
        return filter_entries(neighbours, neighbours.indices != get_row_indices(neighbours.indptr) + (rows.start or 0))
