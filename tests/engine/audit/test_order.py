from dataclasses import replace

import numpy as np
import pytest
from tests.support.synthetic_data import ENGLISH, get_documents, make_examples, make_taxonomy

from pressmark import Document, train
from pressmark.audit.order import review_order
from pressmark.decision.uncertainty import compute_uncertainty
from pressmark.features.similarity import TfidfSample
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import logit
from pressmark.numeric.score_table import ScoreTable


def make_score_table(probabilities):
    table = np.array(probabilities, np.float32)
    pairs = CandidatePairs.from_masks(np.ones(len(table), bool), np.ones(table.shape[1], bool))
    return ScoreTable(pairs, np.empty((0, len(pairs)), np.float32), logit(table.ravel()))


def test_uncertainty_is_high_only_for_competing_categories():
    both_confident, competing, one_confident = compute_uncertainty(
        make_score_table([[0.99, 0.98], [0.5, 0.45], [0.99, 0.01]])
    )
    assert (both_confident, competing, one_confident) == pytest.approx((0.03, 0.95, 0.02), abs=1e-3)


def test_categories_without_examples_rank_first():
    model = train(make_examples(60, category_count=4), make_taxonomy(), ENGLISH)
    pool = make_examples(120, seed=1, second_label_probability=0)
    order = review_order(get_documents(pool), model.score(get_documents(pool)), ENGLISH)
    assert {pool[index].categories for index in order[:6]} == {("c4",), ("c5",)}


def test_uniform_scores_give_a_diverse_first_batch():
    pool = sorted(
        make_examples(120, second_label_probability=0, words_per_label=12), key=lambda example: example.categories
    )
    order = review_order(get_documents(pool), make_score_table([[0.1, 0.1]] * 120), ENGLISH)
    assert len({pool[index].categories for index in order[:6]}) == 6


def test_categories_with_examples_rank_later():
    pool = make_examples(120, second_label_probability=0, words_per_label=12)
    labelled = get_documents(
        [
            example
            for example in make_examples(240, seed=1, second_label_probability=0, words_per_label=12)
            if example.categories < ("c3",)
        ]
    )
    order = review_order(get_documents(pool), make_score_table([[0.1, 0.1]] * 120), ENGLISH, labelled)
    assert {pool[index].categories for index in order[:3]} == {("c3",), ("c4",), ("c5",)}


def test_order_matches_a_naive_gaussian_process():
    pool, labelled = get_documents(make_examples(60, seed=2)), get_documents(make_examples(15))
    scores = make_score_table(np.random.default_rng(0).random((60, 3)))
    vectors = TfidfSample.from_documents(pool + labelled, ENGLISH).vectors.toarray()
    weights = compute_uncertainty(scores) ** 2
    cosines, observed = (vectors @ vectors.T).astype(float), list(range(60, 75))
    for _ in range(15):
        observed_kernel = cosines[np.ix_(observed, observed)] + 0.1 * np.eye(len(observed))
        posterior = cosines[:60, :60] - cosines[:60, observed] @ np.linalg.solve(
            observed_kernel, cosines[observed, :60]
        )
        reductions = (posterior**2 * (1 - 0.99 * np.eye(60))) @ weights / (posterior.diagonal() + 0.1)
        observed.append(np.where(np.isin(np.arange(60), observed), 0, weights * reductions).argmax())
    assert review_order(pool, scores, ENGLISH, labelled)[:15].tolist() == observed[15:]


def test_duplicates_and_empty_documents_rank_late():
    pool = get_documents(make_examples(40))
    pool = [Document("empty"), *(replace(pool[0], id=str(copy_index)) for copy_index in range(10)), *pool[1:]]
    order = review_order(pool, make_score_table([[0.1, 0.1]] * len(pool)), ENGLISH).tolist()
    assert sum(index <= 10 for index in order[:19]) == 1
    assert order[-1] == 0


def test_order_includes_random_confident_documents():
    is_confident = np.arange(400) >= 120
    order = review_order(
        get_documents(make_examples(400)),
        make_score_table(np.where(is_confident[:, None], [0.99, 0], [0.4, 0.3])),
        ENGLISH,
    )
    assert 1 <= is_confident[order[:100]].sum() <= 5


@pytest.mark.parametrize("count", [0, 1, 2, 20, 21, 2600])
def test_every_document_is_listed_once(count):
    scores = make_score_table(np.random.default_rng(0).random((count, 2)))
    assert sorted(review_order(get_documents(make_examples(count)), scores, ENGLISH)) == list(range(count))
