import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from tests.support.synthetic_data import ENGLISH, make_examples, make_taxonomy

from pressmark import Choice, PressmarkError, evaluate
from pressmark.evaluation.metrics import GroundTruth
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import filter_entries, make_indicator_matrix


def compute_metrics(targets, scores, ancestors=None, scored=None, fallback_parents=None):
    all_pairs = CandidatePairs.from_masks(np.ones(len(targets), bool), np.ones(targets.shape[1], bool))
    labels = filter_entries(all_pairs.to_matrix(np.ones(len(all_pairs))), targets.ravel())
    keep_mask = np.ones(len(all_pairs), bool) if scored is None else scored.ravel()
    ancestors = make_indicator_matrix(
        ancestors or [[category] for category in range(targets.shape[1])], targets.shape[1]
    )
    flat = scores.astype(np.float32).ravel()[keep_mask]
    ground_truth = GroundTruth(all_pairs.filter_pairs(keep_mask), labels, targets.sum(axis=0), ancestors)
    return ground_truth.compute_metrics(
        flat, flat, flat > 0.6, np.full(len(targets), -1) if fallback_parents is None else np.array(fallback_parents)
    )


def test_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    targets = rng.random((300, 14)) < np.linspace(0.5, 0.05, 14)
    targets[:, 0] |= ~targets.any(axis=1)
    scores = 0.3 * targets + 0.7 * rng.random(targets.shape)
    result = compute_metrics(targets, scores)
    for average in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(targets, scores > 0.6, average=average)[:3]
        assert [result.measures[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
            expected
        )
    np.testing.assert_allclose(result.categories.f1, metrics.f1_score(targets, scores > 0.6, average=None))
    assert result.measures["ndcg_at_5"] == pytest.approx(metrics.ndcg_score(targets, scores, k=5))
    assert result.measures["p_at_3"] == pytest.approx(np.take_along_axis(targets, np.argsort(-scores)[:, :3], 1).mean())
    largest = np.argsort(-targets.sum(axis=0), kind="stable")
    assert result.measures["top10_bep"] == pytest.approx(result.categories.bep[largest[:10]].mean())
    assert result.measures["other_bep"] == pytest.approx(result.categories.bep[largest[10:]].mean())
    for threshold, precision, recall in zip(
        result.curve.thresholds[::40], result.curve.precision[::40], result.curve.recall[::40], strict=True
    ):
        predicted = scores.astype(np.float32) >= threshold
        assert (precision, recall) == pytest.approx((targets[predicted].mean(), predicted[targets].mean()))


def test_break_even_points_match_their_definition():
    targets = np.array([[1, 0], [1, 0], [0, 1], [1, 0]], bool)
    result = compute_metrics(targets, np.array([[0.9, 0.8], [0.7, 0.1], [0.8, 0.7], [0.1, 0.1]]))
    assert result.categories.bep.tolist() == pytest.approx([2 / 3, 0])
    assert (result.measures["micro_bep"], result.measures["macro_bep"]) == pytest.approx((2 / 4, 1 / 3))


def test_label_outside_the_candidates_is_a_false_negative():
    targets = np.array([[1, 1], [1, 0]], bool)
    result = compute_metrics(targets, targets * 0.9, scored=np.array([[1, 0], [1, 1]], bool))
    assert (result.measures["micro_precision"], result.measures["micro_recall"]) == pytest.approx((1, 2 / 3))


def test_hierarchical_f1_gives_partial_credit_for_a_sibling_or_parent():
    targets = np.array([[0, 1, 0], [0, 1, 0]], bool)
    result = compute_metrics(
        targets, np.array([[0, 0, 0.9], [0, 0.4, 0.4]]), [[0], [1, 0], [2, 0]], fallback_parents=[-1, 0]
    ).measures
    assert (result["micro_f1"], result["hierarchical_f1"], result["hierarchical_f1_with_broader"]) == pytest.approx(
        (0, 2 / 6, 4 / 7)
    )


def test_an_evaluation_has_every_method_and_ideal_bounds_the_components():
    result = evaluate(
        make_examples(150, words_per_label=1),
        make_taxonomy(),
        make_examples(90, seed=1, words_per_label=1),
        ENGLISH,
        Choice(threshold="rcut:1"),
    )
    components = list(result.mudof_coefficients)
    assert {"blend", "lc1", "lc2", "lc3", "vote", "borg", "mudof", "mudof2", "ideal", *components} == set(
        result.methods
    )
    best = np.max([result.methods[name].categories.bep for name in components], axis=0)
    np.testing.assert_array_equal(result.methods["ideal"].categories.bep, best)
    assert result.mudof_picked_best == np.mean(result.methods["mudof"].categories.bep >= best)
    assert (result.document_count, len(result.categories), len(result.mudof_coefficients["svm"])) == (90, 6, 9)


def test_cross_validation_does_not_leak_random_labels():
    rng = random.Random(0)
    noise = [replace(example, categories=(f"c{rng.randrange(6)}",)) for example in make_examples(100)] * 2
    result = evaluate(noise, make_taxonomy(), settings=replace(ENGLISH, max_words=50, selection="chi2"))
    assert result.document_count == 200
    assert result.methods["blend"].measures["p_at_1"] < 0.33


@pytest.mark.parametrize(("training_set", "test"), [(make_examples(1), None), ([], None), (make_examples(9), [])])
def test_empty_test_set_raises(training_set, test):
    with pytest.raises(PressmarkError, match="nothing to measure"):
        evaluate(training_set, make_taxonomy(), test)
