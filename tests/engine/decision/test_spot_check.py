import numpy as np
import pytest
from scipy.special import expit, logit

from pressmark.decision.spot_check import MIN_ANSWER_COUNT, SequentialCheck

PROBABILITIES = 1 - np.random.default_rng(0).beta(0.6, 1.5, 3000) / 2


def run_check(targets, seed=0, probabilities=PROBABILITIES):
    check = SequentialCheck(probabilities, 0.9, 100, seed)
    while (index := check.choose_next()) is not None:
        assert index not in check.answers
        check.answers[index] = bool(targets[index])
    return check


@pytest.mark.parametrize("overconfidence", [0, 1])
def test_precision_holds_and_interval_covers_it(overconfidence):
    precisions, coverage = [], []
    for seed in range(12):
        targets = np.random.default_rng(100 + seed).random(3000) < expit(logit(PROBABILITIES) - overconfidence)
        estimate = run_check(targets, seed).estimate_precision()
        is_selected = estimate.threshold <= PROBABILITIES
        assert is_selected.sum() > 300
        precisions.append(targets[is_selected].mean())
        coverage.append(estimate.lower_bound <= precisions[-1] <= estimate.upper_bound)
    assert sorted(precisions)[1] >= 0.88
    assert np.mean(coverage) >= 0.6


def test_clear_success_stops_early_and_selects_nearly_all():
    check = run_check(np.ones(3000, bool))
    assert len(check.answers) < 50
    assert np.mean(check.estimate_precision().threshold <= PROBABILITIES) > 0.85


def test_clear_failure_stops_early_and_selects_nothing():
    checks = [run_check(np.arange(3000) % 3 == 0, seed) for seed in range(5)]
    assert {(len(check.answers), check.estimate_precision()) for check in checks} == {(MIN_ANSWER_COUNT, None)}


@pytest.mark.parametrize("count", [0, 1, 5])
def test_small_population_is_judged_completely(count):
    check = run_check(np.ones(count, bool), probabilities=np.ones(count))
    assert (len(check.answers), check.estimate_precision()) == (count, None)
