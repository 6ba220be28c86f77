"""Contract tests for every method: each meta-model and each single component."""

import numpy as np
import pytest
from tests.support import synthetic_data

from pressmark import Choice, Model, train
from pressmark.method_catalog import COMPONENTS, META_MODELS
from pressmark.model.serialization import deserialize, serialize

DEFAULT_COMPONENTS = [name for name in COMPONENTS if name != "meaning"]


@pytest.fixture(scope="module", params=[(6, 240), (300, 1500)], ids=["all pairs", "candidate generation"])
def scored_model(request):
    category_count, example_count = request.param
    training_set, test_set = (
        synthetic_data.make_examples(size, category_count, seed, words_per_label=3)
        for size, seed in ((example_count, 0), (200, 1))
    )
    model = train(training_set, synthetic_data.make_taxonomy(category_count), synthetic_data.ENGLISH)
    return model, test_set, model.score(synthetic_data.get_documents(test_set))


@pytest.fixture(params=[*META_MODELS, *DEFAULT_COMPONENTS])
def choice(request):
    return Choice(request.param, weights={"svm": 3, "knn": 1} if request.param == "hand" else {})


def test_default_training_fits_every_method(scored_model):
    assert scored_model[0].methods == (*META_MODELS, *DEFAULT_COMPONENTS)


def test_suggestions_are_sorted_and_accurate(scored_model, choice):
    model, test_set, scores = scored_model
    suggestions = model.decide(scores, choice)
    for row in range(len(test_set)):
        probabilities = [suggestion.probability for suggestion in suggestions[row][:20]]
        assert probabilities == sorted(probabilities, reverse=True)
    baseline = max(1 / (len(model.taxonomy) - 2), 0.05)
    assert synthetic_data.compute_top1_accuracy(suggestions, test_set) > (
        0.75 if choice.method in META_MODELS else 2 * baseline
    )


def test_probabilities_sum_to_approximately_the_label_count(scored_model, choice):
    model, test_set, scores = scored_model
    label_count = sum(len(example.categories) for example in test_set)
    assert model.decide(scores, choice).probabilities.sum() == pytest.approx(
        label_count, rel=0.2 if choice.method == "blend" else 0.5
    )


def test_contributions_sum_to_the_score(scored_model, choice):
    model, test_set, _ = scored_model
    method, document = model.get_decider(choice).method, test_set[3].document
    scores = model.score([document])
    raw_scores = (
        method.predict_log_odds(scores)
        if choice.method == "blend"
        else method.combination.compute_score(scores.components, scores.pairs.categories)
    )
    expected = dict(zip(scores.pairs.categories.tolist(), raw_scores.tolist(), strict=True))
    explanations = model.explain(document, choice, top=5)
    for explanation, suggestion in zip(explanations, model.suggest([document], choice, top=5)[0], strict=False):
        assert (explanation.category, explanation.probability) == (suggestion.category, suggestion.probability)
        total = sum(part.contribution for part in explanation.parts)
        assert total == pytest.approx(explanation.score)
        assert total == pytest.approx(expected[model.taxonomy.index[explanation.category.id]], abs=1e-4)
        weights = [part.weight for part in explanation.parts if part.weight is not None]
        assert min(weights) >= 0
        assert sum(weights) == pytest.approx(1)
    part_names = {part.name for part in explanations[0].parts}
    assert part_names >= set(DEFAULT_COMPONENTS) if choice.method in META_MODELS else part_names == {choice.method}


def test_explain_batch_matches_explain(scored_model, choice):
    model, test_set, _ = scored_model
    single = model.explain(test_set[1].document, choice, top=1)[0]
    bulk = list(
        model.explain_batch(synthetic_data.get_documents(test_set[:3]), [[], [single.category.id], ["unknown"]], choice)
    )
    assert [list(explanations) for explanations in bulk] == [[], [single.category.id], []]
    assert bulk[1][single.category.id].score == pytest.approx(single.score, abs=1e-4)


def test_category_weights_sum_to_one(scored_model, choice):
    weights = scored_model[0].compute_category_weights(choice)
    assert weights.shape == (len(DEFAULT_COMPONENTS), len(scored_model[0].taxonomy))
    np.testing.assert_allclose(weights.sum(axis=0), 1, rtol=1e-5)


def test_serialization_round_trip_preserves_predictions(scored_model):
    model, test_set, scores = scored_model
    restored = deserialize(serialize(model), Model)
    restored_scores = restored.score(synthetic_data.get_documents(test_set))
    for method in model.methods:
        expected = model.decide(scores, Choice(method))
        actual = restored.decide(restored_scores, Choice(method))
        np.testing.assert_array_equal(actual.probabilities, expected.probabilities)
        np.testing.assert_array_equal(actual.assigned, expected.assigned)
