"""The contract of every component, with exhaustive scoring and with candidate generation."""

import random
from dataclasses import replace

import numpy as np
import pytest
from tests.support import synthetic_data

from pressmark import Cancelled, Progress
from pressmark.components.registry import COMPONENT_CLASSES, select_components
from pressmark.method_catalog import COMPONENTS, OPT_IN_SETTINGS
from pressmark.model.serialization import deserialize, serialize
from pressmark.numeric.sparse import argsort_top_k, sum_columns
from pressmark.progress import NO_PROGRESS
from pressmark.settings import OPTIONS, Settings


def add_random_embeddings(training_set, query):
    """Return both inputs with random projections of the words as embeddings; the encoder is tested separately."""
    projection = np.random.default_rng(0).normal(size=(training_set.vectors.words.shape[1], 256))

    def project_words(words):
        vectors = words @ projection
        return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)).astype(np.float16)

    training_vectors, query_vectors = (
        replace(vectors_to_project, embeddings=project_words(vectors_to_project.words))
        for vectors_to_project in (training_set.vectors, query.vectors)
    )
    names = replace(training_set.names, embeddings=project_words(training_set.names.descriptions))
    return replace(training_set, vectors=training_vectors, names=names), replace(query, vectors=query_vectors)


def make_problem(category_count, example_count, query_count=60, shuffle_seed=0):
    examples = synthetic_data.make_examples(example_count, category_count)
    random.Random(shuffle_seed).shuffle(examples)
    training_set, query, targets = synthetic_data.make_component_inputs(
        examples,
        synthetic_data.make_taxonomy(category_count),
        synthetic_data.make_examples(query_count, category_count, 1),
    )
    return *add_random_embeddings(training_set, query), targets


@pytest.fixture(scope="module", params=[(6, 180), (300, 1500)], ids=["all pairs", "candidates"])
def problem_size(request):
    return request.param


@pytest.fixture(scope="module")
def problem(problem_size):
    result = make_problem(*problem_size)
    assert result[0].uses_candidates == (problem_size[0] > 250)
    return result


@pytest.fixture(params=COMPONENT_CLASSES)
def component_class(request):
    return COMPONENT_CLASSES[request.param]


def test_every_component_has_a_description_and_a_grid_of_existing_settings():
    assert list(COMPONENT_CLASSES) == list(COMPONENTS)
    assert all(
        setting in OPTIONS
        for component_class in COMPONENT_CLASSES.values()
        for setting in component_class.PARAMETER_GRID
    )


def test_default_selection_skips_opt_in_and_inapplicable_components():
    flat, hierarchical = (synthetic_data.make_taxonomy(6, parent_count) for parent_count in (0, 2))
    assert COMPONENTS.keys() - select_components(Settings(), flat) == {"hnb", *OPT_IN_SETTINGS}
    assert COMPONENTS.keys() - select_components(Settings(), hierarchical) == OPT_IN_SETTINGS.keys()
    assert select_components(Settings(components=("hnb", "svm")), flat) == ["svm", "hnb"]


@pytest.mark.parametrize(("name", "setting"), OPT_IN_SETTINGS.items())
def test_an_opt_in_component_is_enabled_by_its_setting_or_by_listing_it(name, setting):
    taxonomy = synthetic_data.make_taxonomy()
    assert select_components(Settings(components=("svm",), **{setting: True}), taxonomy) == ["svm", name]
    assert select_components(Settings(components=(name,)), taxonomy) == [name]


def test_meta_features_are_finite_with_one_value_per_pair(component_class, problem):
    training_set, query, _ = problem
    meta_features = component_class.fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)
    assert component_class.META_FEATURES[0] == "score"
    assert np.shape(meta_features) == (len(component_class.META_FEATURES), len(query.pairs))
    assert np.isfinite(np.array(meta_features, np.float16)).all()


def test_score_ranks_the_true_category_first(component_class, problem):
    training_set, query, targets = problem
    scores = component_class.fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)[0]
    # Under half of the documents contain their category's name, and Laplace smoothing dominates with five examples.
    is_weak = component_class is COMPONENT_CLASSES["terms"] or (
        training_set.uses_candidates and component_class in (COMPONENT_CLASSES["nb"], COMPONENT_CLASSES["hnb"])
    )
    assert targets[argsort_top_k(query.pairs.indptr, scores, 1)[1]].mean() > (0.4 if is_weak else 0.8)


def test_every_meta_feature_is_higher_for_true_categories(component_class, problem):
    training_set, query, targets = problem
    for name, values in zip(
        component_class.META_FEATURES,
        component_class.fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS),
        strict=True,
    ):
        assert values[targets].mean() >= values[~targets].mean() - 1e-6, name


def test_scores_are_invariant_to_example_order(component_class, problem, problem_size):
    training_set, query, _ = problem
    other_training_set, other_query, _ = make_problem(*problem_size, shuffle_seed=1)
    first, second = component_class.fit(training_set, NO_PROGRESS), component_class.fit(other_training_set, NO_PROGRESS)
    expected = synthetic_data.to_dense(query, first.compute_meta_features(query, NO_PROGRESS)[0])
    np.testing.assert_allclose(
        synthetic_data.to_dense(other_query, second.compute_meta_features(other_query, NO_PROGRESS)[0]),
        expected,
        atol=2e-3,
    )


def test_serialization_round_trip_preserves_meta_features(component_class, problem):
    training_set, query, _ = problem
    fitted = component_class.fit(training_set, NO_PROGRESS)
    np.testing.assert_array_equal(
        deserialize(serialize(fitted), component_class).compute_meta_features(query, NO_PROGRESS),
        fitted.compute_meta_features(query, NO_PROGRESS),
    )


def test_evidence_supports_a_true_category(component_class, problem_size):
    training_set, query, targets = make_problem(*problem_size, query_count=1)
    category = int(query.pairs.categories[targets][0])
    if component_class is COMPONENT_CLASSES["terms"]:
        category = int(
            query.pairs.categories[
                component_class.fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)[0].argmax()
            ]
        )
    evidence = component_class.fit(training_set, NO_PROGRESS).get_evidence(query, category)
    if evidence.terms is None:
        assert sum_columns(training_set.labels[evidence.examples.indices])[category] == evidence.examples.nnz > 0
    else:
        assert len(evidence.terms) in (query.vectors.words.nnz, query.vectors.stack_terms().nnz)
        assert evidence.terms.max() > 0


@pytest.mark.parametrize("example_count", [0, 1, 2])
def test_meta_features_are_finite_with_at_most_two_examples(component_class, example_count):
    training_set, query, _ = make_problem(6, example_count)
    assert np.isfinite(component_class.fit(training_set, NO_PROGRESS).compute_meta_features(query, NO_PROGRESS)).all()


def test_fit_can_be_cancelled(component_class):
    with pytest.raises(Cancelled):
        component_class.fit(make_problem(6, 30)[0], Progress(cancelled=lambda: True))
