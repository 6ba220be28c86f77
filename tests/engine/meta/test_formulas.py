"""Checks the meta-models against closed-form results and against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, Ridge

from pressmark.meta.combinations import (
    Borg,
    CategoryWeights,
    FixedWeights,
    RankWeights,
    Vote,
    normalize_columns,
    one_hot_argmax,
)
from pressmark.meta.mudof import compute_characteristics, fit_error_model
from pressmark.numeric.logistic import Calibration, DesignBlock, fit_logistic
from pressmark.numeric.sparse import make_indicator_matrix, replace_data
from pressmark.progress import NO_PROGRESS

FIRST_CATEGORY = np.array([0])


def make_log_odds_column(*probabilities):
    return logit(np.array(probabilities))[:, None]


def test_vote_score_is_the_fraction_of_positive_components():
    assert Vote(np.ones(5)).compute_score(
        make_log_odds_column(0.9, 0.51, 0.6, 0.49, 0.01), FIRST_CATEGORY
    ) == pytest.approx(0.6)


def test_vote_count_outranks_confidence():
    three, two = make_log_odds_column(0.51, 0.51, 0.51, 0.01, 0.01), make_log_odds_column(0.99, 0.99, 0.49, 0.49, 0.49)
    assert Vote(np.ones(5)).compute_decision_values(three, FIRST_CATEGORY) > Vote(np.ones(5)).compute_decision_values(
        two, FIRST_CATEGORY
    )


def test_linear_combinations_match_their_formulas():
    scores = make_log_odds_column(0.2, 0.8, 0.5)
    assert FixedWeights(np.ones(3)).compute_score(scores, FIRST_CATEGORY) == pytest.approx(0.5)
    assert FixedWeights(np.array([3.0, 1, 0])).compute_score(scores, FIRST_CATEGORY) == pytest.approx(0.35)
    assert RankWeights().compute_score(scores, FIRST_CATEGORY) == pytest.approx((3 * 0.8 + 2 * 0.5 + 0.2) / 6)
    break_even = np.array([[0.9, 0], [0.6, 0], [0.5, 0]])
    assert CategoryWeights(normalize_columns(break_even)).compute_score(scores, FIRST_CATEGORY) == pytest.approx(
        (0.18 + 0.48 + 0.25) / 2
    )
    assert CategoryWeights(normalize_columns(break_even)).compute_score(scores, FIRST_CATEGORY + 1) == pytest.approx(
        0.5
    )
    assert CategoryWeights(one_hot_argmax(break_even)).compute_score(scores, FIRST_CATEGORY) == pytest.approx(0.2)


def test_borg_averages_standardized_scores():
    borg = Borg(np.ones(2), means=np.array([1.0, -4]), deviations=np.array([2.0, 1]))
    assert borg.compute_score(np.array([[5.0], [-3]]), FIRST_CATEGORY) == pytest.approx((2 + 1) / 2)


@pytest.fixture
def observations():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(4, 600)).astype(np.float32)
    targets = rng.random(600) < expit(np.array([2, -1, 0.5, 0]) @ design)
    return DesignBlock(design, np.arange(4), targets.astype(np.float32), rng.integers(1, 4, 600).astype(np.float32))


def test_fit_logistic_matches_scikit_learn(observations):
    actual = fit_logistic([observations], np.zeros(4), 2 * np.eye(4), np.zeros(4, bool))
    reference = LogisticRegression(alpha=2, fit_intercept=False, tol=1e-9)
    reference.fit(observations.design.T, observations.targets, observations.sample_weights)
    np.testing.assert_allclose(actual, reference.coef_[0], atol=2e-3)


def test_bounded_fit_matches_scipy(observations):
    def compute_loss(weights):
        z = weights @ observations.design
        return (
            observations.sample_weights @ (np.logaddexp(0, z) - observations.targets * z) + ((weights - 1) ** 2).sum()
        )

    actual = fit_logistic([observations], np.ones(4), 2 * np.eye(4), np.ones(4, bool))
    assert actual[1] == 0
    np.testing.assert_allclose(actual, minimize(compute_loss, np.ones(4), bounds=[(0, None)] * 4).x, atol=2e-3)


def test_calibration_recovers_slope_and_intercept():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=50_000).astype(np.float32)
    fitted = Calibration().fit(scores, rng.random(len(scores)) < expit(3 * scores - 2))
    assert (fitted.slope, fitted.intercept) == pytest.approx((3, -2), abs=0.1)


def test_characteristics_match_their_definitions():
    words = replace_data(make_indicator_matrix([[0, 1], [0, 1, 2], [2]], 3), np.array([0.6, 0.8, 0.1, 0.2, 0.9, 1]))
    actual = compute_characteristics(words, make_indicator_matrix([[0], [0], []], 2), NO_PROGRESS)
    entropy = -(np.log(1 / 3) + 2 * np.log(2 / 3)) / 3
    gains = 2 * entropy + entropy - 2 / 3 * np.log(2)
    np.testing.assert_allclose(actual, [[2, 2.5, 0.55, 0.85, 0.35, 2, gains / 20], [0] * 7], atol=1e-6)


def test_error_model_matches_ridge_and_selects_by_category_size():
    rng = np.random.default_rng(0)
    characteristics = np.column_stack([np.arange(1, 41) * 5, rng.random((40, 6))])
    break_even = np.array([np.linspace(0.3, 0.9, 40), np.full(40, 0.6)])
    model = fit_error_model([characteristics], [characteristics], break_even)
    design = np.column_stack([np.log1p(characteristics[:, 0])] * 2 + [characteristics[:, 1:]])
    reference = Ridge(alpha=3).fit(
        (design - design.mean(0)) / design.std(0), np.log((1.05 - break_even) / (break_even + 0.05)).T
    )
    np.testing.assert_allclose(model.coefficients, np.column_stack([reference.intercept_, reference.coef_]), atol=1e-5)
    assert model.predicted_errors.argmin(axis=0)[[0, 3, -4, -1]].tolist() == [1, 1, 0, 0]
