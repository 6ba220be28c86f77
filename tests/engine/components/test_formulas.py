"""Compares each component with scikit-learn or with a dense reference implementation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from tests.support import synthetic_data

from pressmark import Category, Document, Example, Taxonomy
from pressmark.components import embedding, linear
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.components.svm import BIAS_PRIOR_VARIANCE, fit_svm
from pressmark.progress import NO_PROGRESS


@pytest.fixture(autouse=True)
def disable_pruning(monkeypatch):
    monkeypatch.setitem(linear._PRUNING_RATIOS, False, 0.0)


def make_problem(parent_count=0, **settings):
    training_examples, query_examples = (
        synthetic_data.make_examples(count, seed=seed, words_per_label=2, second_label_probability=0)
        for count, seed in ((120, 0), (30, 1))
    )
    training_set, query, _ = synthetic_data.make_component_inputs(
        training_examples,
        synthetic_data.make_taxonomy(6, parent_count),
        query_examples,
        replace(synthetic_data.ENGLISH, **settings),
    )
    return training_set, query, training_set.vectors.words.toarray(), training_set.labels.toarray() > 0


def compute_scores(name, training_set, query):
    return synthetic_data.to_dense(
        query, COMPONENT_CLASSES[name].fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)[0]
    )


def normalize_vector(vector):
    return vector / np.linalg.norm(vector)


def test_the_svm_agrees_with_linear_svc():
    training_set, query, words, labels = make_problem(svm_c=1.0)
    actual = fit_svm(training_set.vectors.words, training_set, NO_PROGRESS).score(
        query.vectors.words, query.pairs, NO_PROGRESS
    )
    for category in range(6):
        # The objectives differ only in the bias: fit_svm has a prior at -1, LinearSVC's is almost unregularized.
        reference = LinearSVC(C=1, intercept_scaling=10, tol=1e-6, max_iter=100_000).fit(words, labels[:, category])
        expected = reference.decision_function(query.vectors.words.toarray())
        assert np.corrcoef(synthetic_data.to_dense(query, actual)[:, category], expected)[0, 1] > 0.995
        np.testing.assert_allclose(synthetic_data.to_dense(query, actual)[:, category], expected, atol=0.12)


def test_the_svm_reaches_the_minimum_of_its_objective():
    training_set, _, words, labels = make_problem(svm_c=1.0)
    weights = fit_svm(training_set.vectors.words, training_set, NO_PROGRESS)
    for w, bias, is_positive in zip(weights.sparse.toarray(), weights.bias, labels.T, strict=True):

        def compute_objective(point, sign=2.0 * is_positive - 1):
            w, shift = point[:-1], point[-1]
            hinge = np.maximum(0, 1 - sign * (words @ w + shift - 1))
            gradient = np.append(w - 2 * (sign * hinge) @ words, shift / BIAS_PRIOR_VARIANCE - 2 * sign @ hinge)
            return (w @ w + shift**2 / BIAS_PRIOR_VARIANCE) / 2 + hinge @ hinge, gradient

        minimum = minimize(compute_objective, np.zeros(len(w) + 1), jac=True, method="L-BFGS-B").fun
        assert compute_objective(np.append(w, bias + 1))[0] == pytest.approx(minimum, rel=0.005)


@pytest.mark.parametrize("eta", [0, 0.5, 1])
def test_rocchio_is_the_cosine_with_the_difference_of_means(eta):
    training_set, query, words, labels = make_problem(rocchio_eta=eta)
    prototypes = np.array([normalize_vector(words[mask].mean(0) - eta * words[~mask].mean(0)) for mask in labels.T])
    np.testing.assert_allclose(
        compute_scores("rocchio", training_set, query), query.vectors.words @ prototypes.T, atol=1e-5
    )


def test_widrow_hoff_matches_the_delta_rule():
    training_set, query, words, labels = make_problem(wh_eta=0.25)
    weights = np.zeros((6, words.shape[1]))
    for x, y in zip(words, labels, strict=True):
        weights -= 2 * 0.25 * np.outer(weights @ x - y, x)
    np.testing.assert_allclose(compute_scores("wh", training_set, query), query.vectors.words @ weights.T, atol=1e-5)


def test_knn_is_the_share_of_squared_similarity():
    training_set, query, words, labels = make_problem(knn_k=7)
    similarity = query.vectors.words @ words.T
    votes = np.where(similarity >= np.sort(similarity)[:, [-7]], similarity**2, 0)
    np.testing.assert_allclose(
        compute_scores("knn", training_set, query) ** 2, votes @ labels / votes.sum(1)[:, None], atol=1e-5
    )


def fit_reference_gis(words, is_positive, k, generalize):
    pool, total = list(range(len(words))), np.zeros(words.shape[1])

    def find_neighbours(prototype):
        neighbours = sorted(pool, key=lambda index: -np.float32(words[index] @ prototype))[:k]
        return neighbours, sum(k - rank for rank, index in enumerate(neighbours) if is_positive[index])

    while seeds := [index for index in pool if is_positive[index]]:
        best, neighbours, power = words[seeds[0]], find_neighbours(words[seeds[0]])[0], -1
        for _ in range(5):
            generalized = generalize(best, neighbours)
            if find_neighbours(generalized)[1] <= power:
                break
            best, (neighbours, power) = generalized, find_neighbours(generalized)
        total += is_positive[neighbours].sum() / is_positive.sum() * normalize_vector(best)
        pool = [index for index in pool if index not in neighbours and index != seeds[0]]
    return total


@pytest.mark.parametrize("name", ["gisr", "gisw"])
def test_gis_matches_the_reference_implementation(name):
    training_set, query, words, labels = make_problem(gis_k=12)
    expected = []
    for is_positive in labels.T:

        def generalize_by_rocchio(prototype, neighbours, is_positive=is_positive):
            positives, negatives = (
                [index for index in neighbours if is_positive[index] == target] for target in (True, False)
            )
            return words[positives].sum(0) / max(len(positives), 1) - words[negatives].sum(0) / max(len(negatives), 1)

        def generalize_by_widrow_hoff(prototype, neighbours, is_positive=is_positive):
            for index in reversed(neighbours):
                prototype = prototype - 2 * 0.25 * (prototype @ words[index] - is_positive[index]) * words[index]
            return prototype

        expected.append(
            fit_reference_gis(
                words, is_positive, 12, generalize_by_rocchio if name == "gisr" else generalize_by_widrow_hoff
            )
        )
    np.testing.assert_allclose(
        compute_scores(name, training_set, query), query.vectors.words @ np.transpose(expected), atol=1e-4
    )


def compute_posterior(name, training_set, query):
    return expit(np.sinh(compute_scores(name, training_set, query)))


def predict_with_multinomial_nb(training_set, query, rows, classes):
    counts = training_set.vectors.counts.toarray()
    seen = counts.any(axis=0)
    return MultinomialNB().fit(counts[rows][:, seen], classes).predict_proba(query.vectors.counts.toarray()[:, seen])


def test_naive_bayes_agrees_with_multinomial_nb():
    training_set, query, _, labels = make_problem()
    expected = predict_with_multinomial_nb(training_set, query, slice(None), labels.argmax(axis=1))
    np.testing.assert_allclose(compute_posterior("nb", training_set, query), expected, atol=1e-4)


def test_hierarchical_naive_bayes_is_the_product_along_the_path():
    training_set, query, _, labels = make_problem(parent_count=2)
    leaves = labels.argmax(axis=1)
    top, expected = predict_with_multinomial_nb(training_set, query, slice(None), leaves % 2), np.zeros((30, 6))
    for parent in range(2):
        below = leaves % 2 == parent
        expected[:, parent::2] = top[:, [parent]] * predict_with_multinomial_nb(
            training_set, query, below, leaves[below]
        )
    np.testing.assert_allclose(compute_posterior("hnb", training_set, query)[:, :6], expected, atol=1e-4)


@pytest.mark.parametrize(("landmarks", "tolerance"), [(3000, 1e-4), (90, 0.1)])
def test_embedding_regression_agrees_with_kernel_ridge(monkeypatch, landmarks, tolerance):
    monkeypatch.setattr(embedding, "_MAX_LANDMARKS", landmarks)
    training_set, _, _, labels = make_problem()
    vectors = np.apply_along_axis(
        normalize_vector, 1, np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32)
    )
    actual = embedding._compute_rbf_kernel(vectors, vectors[:landmarks]) @ embedding._fit_kernel_ridge(
        vectors, training_set.labels, NO_PROGRESS
    )
    expected = KernelRidge(alpha=0.7, kernel="rbf", gamma=1.25).fit(vectors, labels.astype(float)).predict(vectors)
    np.testing.assert_allclose(actual, expected, atol=tolerance)


def compute_name_match_features(categories, text):
    taxonomy = Taxonomy(tuple(Category(item, item) if isinstance(item, str) else item for item in categories))
    training_set, query, _ = synthetic_data.make_component_inputs(
        [], taxonomy, [Example(Document("", "", {"body": text}), ())]
    )
    meta_features = COMPONENT_CLASSES["terms"].fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)
    return {
        name: synthetic_data.to_dense(query, item)[0]
        for name, item in zip(COMPONENT_CLASSES["terms"].META_FEATURES, meta_features, strict=True)
    }


def test_name_match_finds_full_names_synonyms_and_unqualified_names():
    names = [
        "C++",
        "C#",
        "coal mining",
        "coal trade",
        Category("r", "Railways", synonyms=("trains",)),
        "Mercury (planet)",
    ]
    features = compute_name_match_features(names, "Mining for coal, by train, on Mercury; written in C++.")
    assert features["whole"].tolist() == [1, 0, 1, 0, 1, 1]
    assert features["share"][3] == pytest.approx(np.log(7 / 2) / np.log(7 / 2 * 7))  # two of the six names have "coal"


def test_name_match_finds_a_name_inside_a_compound():
    features = compute_name_match_features(["kirjasto", "sairaala", "ja"], "kaupunginkirjastossa ja")
    assert features["pieces"][0] > 0.6 > features["pieces"][1] == features["whole"][0] == 0
