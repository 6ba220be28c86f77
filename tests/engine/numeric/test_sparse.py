import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import logsumexp

from pressmark.features import neighbour_index
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import argsort_top_k, lengths_to_indptr, multiply_top_k
from pressmark.progress import NO_PROGRESS

ragged_rows = st.lists(st.lists(st.integers(-40, 40), max_size=12), max_size=5)


def flatten_rows(lists):
    return lengths_to_indptr(np.array([len(row) for row in lists], np.int32)), np.array(sum(lists, []), np.float32)  # noqa: RUF017


def make_random_matrix(seed, shape, density=0.3):
    generator = np.random.default_rng(seed)
    return csr_array((generator.random(shape) * (generator.random(shape) < density)).astype(np.float32))


@given(ragged_rows, st.integers(0, 14))
def test_argsort_top_k_matches_a_stable_sort(lists, count):
    indptr, values = flatten_rows(lists)
    expected = [
        indptr[row_index] + index
        for row_index, row in enumerate(lists)
        for index in np.argsort(-np.array(row), kind="stable")[:count]
    ]
    assert argsort_top_k(indptr, values, count)[1].tolist() == expected


@given(ragged_rows, st.booleans())
def test_margins_are_relative_to_the_other_scores_of_the_document(lists, soft):
    indptr, values = flatten_rows(lists)
    aggregate = logsumexp if soft else max
    expected = [
        score - aggregate([-3, *row[:index], *row[index + 1 :]]) for row in lists for index, score in enumerate(row)
    ]
    np.testing.assert_allclose(
        CandidatePairs(indptr, np.zeros(len(values), np.int32), 1).compute_margins(values, -3, soft=soft),
        expected,
        atol=1e-4,
    )


@given(st.integers(0, 1000), st.integers(1, 12))
def test_multiply_top_k_matches_the_dense_product(seed, count):
    left, right = make_random_matrix(seed, (7, 9)), make_random_matrix(seed + 1, (9, 10))
    product = (left @ right).toarray()
    expected = np.where(product >= np.sort(product)[:, [-min(count, 10)]], product, 0)
    np.testing.assert_allclose(multiply_top_k(left, right, count, NO_PROGRESS).toarray(), expected, atol=1e-6)


@given(st.integers(0, 1000), st.sampled_from([0.1, 0.9]))
def test_pair_dot_products_match_the_dense_product(seed, density):
    documents, categories = make_random_matrix(seed, (7, 9)), make_random_matrix(seed + 1, (5, 9), density)
    pairs = CandidatePairs.from_matrix(make_random_matrix(seed + 2, (7, 5), 0.5))
    expected = (documents @ categories.T).toarray()[pairs.documents, pairs.categories]
    np.testing.assert_allclose(pairs.compute_dot_products(documents, categories), expected, atol=1e-6)


@given(st.integers(0, 1000))
def test_take_values_matches_dense_indexing(seed):
    matrix, pairs = make_random_matrix(seed, (7, 5)), CandidatePairs.from_matrix(make_random_matrix(seed + 1, (7, 5)))
    np.testing.assert_array_equal(pairs.take_values(matrix), matrix.toarray()[pairs.documents, pairs.categories])


def test_neighbours_from_truncated_postings_have_exact_similarities(monkeypatch):
    monkeypatch.setattr(neighbour_index, "_MAX_POSTINGS_PER_WORD", 8)
    words = make_random_matrix(0, (60, 30))
    similarities = (
        neighbour_index.NeighbourIndex(words).find_nearest_excluding_self(slice(10, 60), 3, NO_PROGRESS).toarray()
    )
    assert (np.count_nonzero(similarities, axis=1) >= 3).all()
    assert not similarities.diagonal(10).any()
    np.testing.assert_allclose(
        similarities[similarities > 0], (words[10:] @ words.T).toarray()[similarities > 0], rtol=1e-5
    )
