from dataclasses import replace

import numpy as np
import pytest

from pressmark import Choice, PressmarkError
from pressmark.decision.precision import find_precision_threshold
from pressmark.decision.thresholds import DEFAULT_THRESHOLD, fit_threshold_rule
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import filter_entries


def make_held_out_scores(probabilities, targets):
    pairs = CandidatePairs.from_masks(np.ones(len(targets), bool), np.ones(targets.shape[1], bool))
    ones = np.ones(len(pairs), np.float32)
    scores = ScoreTable(pairs, ones[None], ones)
    held_out = HeldOutScores(
        scores, targets.ravel(), ones, filter_entries(pairs.to_matrix(ones), targets.ravel()), np.arange(len(targets))
    )
    return held_out, probabilities.astype(np.float32).ravel()


def fit_and_assign(choice, probabilities, targets):
    held_out, flat = make_held_out_scores(probabilities, targets)
    rule = fit_threshold_rule(choice, held_out, flat, targets.sum(axis=0), len(targets))
    return rule.select_pairs(held_out.scores.pairs, flat).reshape(targets.shape), rule


@pytest.fixture
def separable_data():
    """Probabilities and targets of three categories, each separable at a different threshold."""
    targets = np.arange(400)[:, None] % np.array([2, 4, 30]) == 0
    noise = np.random.default_rng(0).random(targets.shape) * 0.1
    return np.where(targets, [0.8, 0.6, 0.25], [0.4, 0.1, 0.0]) + noise, targets


def test_global_threshold_maximizes_f1(separable_data):
    is_assigned, rule = fit_and_assign(Choice(threshold="scut:global"), *separable_data)
    assert len(set(rule.thresholds)) == 1
    assert 0.5 <= rule.thresholds[0] <= 0.6
    assert (is_assigned == separable_data[1] & [True, True, False]).all()


@pytest.mark.parametrize("threshold", ["scut:category", "pcut"])
def test_per_category_rules_separate_every_category(separable_data, threshold):
    assert (fit_and_assign(Choice(threshold=threshold), *separable_data)[0] == separable_data[1]).all()


def test_default_threshold_is_reduced_for_small_categories(separable_data):
    is_assigned, rule = fit_and_assign(Choice(), *separable_data)
    assert rule.thresholds[2] < rule.thresholds[1] < rule.thresholds[0]
    assert is_assigned[:, 2].any()
    assert not (is_assigned & ~separable_data[1])[:, 1:].any()


def test_importance_weights_only_raise_the_threshold():
    rng = np.random.default_rng(0)
    easy = np.arange(20_000) < 2000
    probabilities = np.where(easy, 0.99, 0.6 * rng.random(20_000) ** 3)[:, None]
    held_out, flat = make_held_out_scores(probabilities, rng.random((20_000, 1)) < probabilities)

    def fit_threshold(weights):
        return fit_threshold_rule(
            Choice(), replace(held_out, importance_weights=weights), flat, held_out.positive_counts, 20_000
        ).thresholds[0]

    assert fit_threshold(np.where(easy, 20.0, 1)) > fit_threshold(None) + 0.1
    assert fit_threshold(np.where(easy, 0.05, 1)) == fit_threshold(None)


def test_fixed_threshold_and_top_k(separable_data):
    assert (fit_and_assign(Choice(threshold="scut:0.3"), *separable_data)[0] == (separable_data[0] >= 0.3)).all()
    assert (
        fit_and_assign(Choice(threshold="rcut:2"), *separable_data)[0]
        == (separable_data[0] > separable_data[0].min(axis=1)[:, None])
    ).all()


def test_few_examples_keep_the_default_threshold(separable_data):
    assert set(
        fit_and_assign(Choice(threshold="scut:category"), separable_data[0][:8], separable_data[1][:8])[1].thresholds
    ) == {DEFAULT_THRESHOLD}


def test_precision_threshold_has_a_confidence_margin():
    rng = np.random.default_rng(0)
    probabilities = rng.random((20_000, 1))
    threshold = find_precision_threshold(
        0.9, *make_held_out_scores(probabilities, rng.random((20_000, 1)) < probabilities)
    )
    assert 0.8 < threshold < 0.84  # the true precision is 0.9 at threshold 0.8


def test_unreachable_precision_assigns_nothing_and_sets_a_notice():
    is_assigned, rule = fit_and_assign(Choice(min_precision=0.95), np.full((10, 1), 0.99), np.ones((10, 1), bool))
    assert not is_assigned.any()
    assert "0.95" in rule.notice


@pytest.mark.parametrize(
    "threshold", ["", "scut:", "scut:2", "scut:-1", "scut:nan", "rcut", "rcut:0", "rcut:1.5", "pcut:1"]
)
def test_invalid_rule_raises(threshold):
    with pytest.raises(PressmarkError, match="Threshold must be"):
        Choice(threshold=threshold)
