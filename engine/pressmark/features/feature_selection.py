"""Feature selection (Yang and Pedersen, 1997)."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from pressmark.features.neighbour_index import NeighbourIndex
from pressmark.numeric.array_types import BoolArray, FloatArray
from pressmark.numeric.parallel import CPU_COUNT, map_parallel, split_row_ranges
from pressmark.numeric.sparse import CsrMatrix, binarize_matrix, replace_data, sum_columns, sum_rows, transpose_csr
from pressmark.progress import Progress

_RELATED_DOCUMENT_COUNT = 10  # the number of nearest neighbours that count as related for term strength
_MAX_TERM_STRENGTH_DOCUMENTS = 20_000
_ENTRY_BATCH_SIZE = 300_000


def select_words(words: CsrMatrix, labels: CsrMatrix, measure: str, count: int, progress: Progress) -> BoolArray:
    """Return a mask of the `count` words that rank highest by `measure`: df, ts, ig, chi2 or mi."""
    selected = np.zeros(words.shape[1], bool)
    selected[np.argsort(-score_words(words, labels, measure, progress), kind="stable")[:count]] = True
    return selected


def score_words(words: CsrMatrix, labels: CsrMatrix, measure: str, progress: Progress) -> FloatArray:
    """Return each word's `measure`. For ig, chi2 and mi this is the maximum over categories."""
    frequency = sum_columns(binarize_matrix(words))
    if measure == "df":
        return frequency
    if measure == "ts":
        return _compute_term_strength(words, progress)
    return compute_max_association(words, transpose_csr(labels), measure, progress)


def compute_max_association(terms: CsrMatrix, members: CsrMatrix, measure: str, progress: Progress) -> FloatArray:
    """Return each term's maximum ig, chi2 or mi over the categories, clipped below at 0.

    `terms` is (documents, terms) and `members` is (categories, documents).
    """
    maxima = np.zeros(terms.shape[1], np.float32)
    for matrix in iterate_association_scores(terms, members, measure, progress):
        np.maximum.at(maxima, matrix.indices, matrix.data)
    return maxima


def iterate_association_scores(
    terms: CsrMatrix, members: CsrMatrix, measure: str, progress: Progress
) -> Iterator[CsrMatrix]:
    """Yield consecutive row blocks of the (categories, terms) matrix of ig, chi2 or mi, for terms that co-occur."""
    present, document_count = binarize_matrix(terms), terms.shape[0]
    frequency = sum_columns(present).astype(np.float64)

    def score_categories(row_range: tuple[int, int]) -> CsrMatrix:
        matrix = members[slice(*row_range)] @ present
        category_sizes = np.repeat(
            np.diff(members.indptr)[slice(*row_range)].astype(np.float64), np.diff(matrix.indptr)
        )
        return replace_data(
            matrix,
            _compute_association(
                measure, matrix.data.astype(np.float64), frequency[matrix.indices], category_sizes, document_count
            ),
        )

    row_ranges = split_row_ranges(members.indptr, _ENTRY_BATCH_SIZE * document_count / max(terms.nnz, 1) + 1)
    groups = list(batched(row_ranges, 4 * CPU_COUNT, strict=False))
    for group, part in zip(groups, progress.split_range([1] * len(groups)), strict=True):
        yield from map_parallel(score_categories, group, part)


def _compute_association(
    measure: str, joint_count: FloatArray, term_count: FloatArray, category_size: FloatArray, document_count: int
) -> FloatArray:
    """Return `measure` for 2×2 contingency tables, given as document counts."""
    if measure == "mi":
        return np.log(joint_count * document_count / (term_count * category_size))
    without_term, outside_category = document_count - term_count, document_count - category_size
    if measure == "chi2":
        numerator = document_count * (joint_count * document_count - term_count * category_size) ** 2
        return numerator / np.maximum(term_count * category_size * without_term * outside_category, 1)
    from scipy.special import xlogy  # default training does not need scipy.special, which is slow to import

    only_term, only_category = term_count - joint_count, category_size - joint_count
    cells = sum(xlogy(n, n) for n in (joint_count, only_term, only_category, without_term - only_category))
    marginals = sum(xlogy(n, n) for n in (term_count, without_term, category_size, outside_category))
    return np.asarray((cells - marginals) / max(document_count, 1) + np.log(max(document_count, 1)))


def _compute_term_strength(words: CsrMatrix, progress: Progress) -> FloatArray:
    """Return the smoothed probability that a word of a document also occurs in a related document."""
    sample = words[:_MAX_TERM_STRENGTH_DOCUMENTS]
    related = binarize_matrix(
        NeighbourIndex(sample).find_nearest_excluding_self(slice(None), _RELATED_DOCUMENT_COUNT, progress)
    )
    present = binarize_matrix(sample)
    shared = sum_columns(present.multiply(related @ present).tocsr())
    strength: FloatArray = shared / (sum_rows(related) @ present + _RELATED_DOCUMENT_COUNT)
    return strength
