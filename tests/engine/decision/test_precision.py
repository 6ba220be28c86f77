from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from tests.engine.decision.test_thresholds import fit_and_assign, make_held_out_scores

from pressmark import Choice
from pressmark.decision.label_shift import compute_label_shift_weights
from pressmark.decision.precision import find_precision_threshold, find_universal_categories

RNG = np.random.default_rng(0)
PROBABILITIES = RNG.random((20_000, 1)) ** 0.5
TARGETS = RNG.random((20_000, 1)) < PROBABILITIES


def test_low_precision_assigns_nothing_below_one_half():
    is_assigned, _ = fit_and_assign(Choice(min_precision=0.3), PROBABILITIES, TARGETS)
    assert (is_assigned == (PROBABILITIES >= 0.5)).all()


def test_universal_label_does_not_hide_errors_and_is_never_assigned_alone():
    probabilities = np.hstack([PROBABILITIES, np.full_like(PROBABILITIES, 0.999)])
    is_assigned, _ = fit_and_assign(
        Choice(min_precision=0.9), probabilities, np.hstack([TARGETS, np.ones_like(TARGETS)])
    )
    assert TARGETS[is_assigned[:, 0]].mean() >= 0.9
    assert (is_assigned[:, 1] == is_assigned[:, 0]).all()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[1, 1, 0], [1, 0, 1]] * 9 + [[0, 1, 0]], [True, False, False]),
        ([[1, 0, 0]] * 19 + [[0, 1, 0]], [False, False, False]),
        ([[1, 0, 0]] * 5, [False, False, False]),
    ],
    ids=["beside others", "majority class", "only category"],
)
def test_universal_categories(rows, expected):
    assert find_universal_categories(csr_array(np.array(rows, np.float32))).tolist() == expected


def make_two_class_scores(first_fraction, seed):
    """Scores that are calibrated if nine documents in ten belong to the first of two categories."""
    rng = np.random.default_rng(seed)
    is_first = rng.random(10_000) < first_fraction
    log_odds = np.log(9) + 2 * rng.normal(np.where(is_first, 1, -1))
    log_odds = np.stack([log_odds, -log_odds], axis=1).astype(np.float32)
    held_out, probabilities = make_held_out_scores(1 / (1 + np.exp(-log_odds)), np.stack([is_first, ~is_first], axis=1))
    return replace(held_out, scores=replace(held_out.scores, blend=log_odds.ravel())), probabilities


def test_label_shift_weights_restore_the_precision():
    (source, source_probabilities), (target, probabilities) = (
        make_two_class_scores(0.9, 0),
        make_two_class_scores(0.3, 1),
    )
    weighted = replace(source, importance_weights=compute_label_shift_weights(source, target.scores))
    uncorrected, corrected = (
        target.targets[probabilities >= find_precision_threshold(0.9, held_out, source_probabilities)].mean()
        for held_out in (source, weighted)
    )
    assert uncorrected < 0.7 and corrected > 0.88


def test_same_mix_gets_no_label_shift_weights():
    assert (
        compute_label_shift_weights(make_two_class_scores(0.9, 0)[0], make_two_class_scores(0.9, 1)[0].scores) is None
    )
