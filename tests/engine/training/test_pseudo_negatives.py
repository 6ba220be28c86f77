from dataclasses import replace

import numpy as np
import pytest
from tests.support.synthetic_data import ENGLISH, get_documents, make_examples, make_taxonomy

from pressmark import Category, Choice, Document, Example, Taxonomy, train
from pressmark.audit.mistakes import find_mistakes

CATEGORY_COUNT = 12
TAXONOMY = make_taxonomy(CATEGORY_COUNT)
UNSORTED = make_examples(600, CATEGORY_COUNT, seed=1, second_label_probability=0)


def make_partial_training_set(nonempty_count, category_size=30, seed=0):
    return [
        example
        for example in make_examples(category_size * CATEGORY_COUNT, CATEGORY_COUNT, seed, second_label_probability=0)
        if int(example.categories[0][1:]) < nonempty_count
    ]


def train_model(training_set, unsorted=UNSORTED, picked=True, settings=ENGLISH):
    return train(training_set, TAXONOMY, settings, unsorted=get_documents(unsorted), picked=picked)


def get_assignments_and_targets(category, model):
    suggestions = model.suggest(get_documents(UNSORTED))
    is_assigned = [
        any(suggestion.assigned and suggestion.category.id == category for suggestion in row) for row in suggestions
    ]
    return np.array(is_assigned), np.array([category in example.categories for example in UNSORTED])


@pytest.fixture(scope="module")
def model():
    return train_model(make_partial_training_set(2))


@pytest.mark.parametrize(("count", "picked"), [(1, False), (1, True), (3, True)])
def test_first_categories_have_high_precision_and_recall(count, picked):
    is_assigned, is_positive = get_assignments_and_targets(
        "c0", train_model(make_partial_training_set(count), picked=picked)
    )
    assert is_assigned[is_positive].mean() > 0.9
    assert is_positive[is_assigned].mean() > 0.9


def test_single_category_is_always_assigned_without_unlabelled_documents():
    is_assigned, _ = get_assignments_and_targets("c0", train_model(make_partial_training_set(1), unsorted=[]))
    assert is_assigned.mean() > 0.9


def test_the_empty_categories_are_still_suggested_by_their_names(model):
    named = [example for example in UNSORTED if TAXONOMY[example.categories[0]].label in example.document.text.split()]
    zero_shot_examples = [example for example in named if example.categories[0] not in ("c0", "c1")]
    first = [row[0].category.id for row in model.suggest(get_documents(zero_shot_examples))]
    assert np.mean([best in example.categories for best, example in zip(first, zero_shot_examples, strict=True)]) > 0.8


@pytest.mark.parametrize(
    "arguments",
    [
        {
            "training_set": make_examples(8, CATEGORY_COUNT, second_label_probability=0),
            "unsorted": make_examples(600, 8, seed=1),
        },
        {"training_set": make_partial_training_set(CATEGORY_COUNT, 5)},
        {"training_set": make_partial_training_set(2), "picked": False},
        {"training_set": make_partial_training_set(2), "unsorted": UNSORTED[:40]},
        {"training_set": make_partial_training_set(2), "unsorted": make_partial_training_set(2, 100, seed=1)},
        {"training_set": make_partial_training_set(2, 8), "unsorted": make_partial_training_set(2, 100, seed=1)},
        {
            "training_set": make_partial_training_set(2),
            "unsorted": [Example(Document("", example.document.title), ()) for example in UNSORTED],
        },
        {"training_set": make_partial_training_set(2), "settings": replace(ENGLISH, tuning=20)},
    ],
    ids=[
        "a sample",
        "all filled",
        "imported",
        "few unsorted",
        "covered",
        "covered by few",
        "titles only",
        "own tuning part",
    ],
)
def test_representative_training_set_gets_no_pseudo_negatives(arguments):
    assert not train_model(**arguments).held_out.is_pseudo_negative.any()


def test_explicit_negatives_replace_pseudo_negatives():
    negatives = [
        example
        for example in make_examples(900, CATEGORY_COUNT, seed=2, second_label_probability=0)
        if example.categories != ("c0",)
    ]
    model = train_model(make_partial_training_set(1) + [replace(example, categories=()) for example in negatives])
    assert not model.held_out.is_pseudo_negative.any()
    assert model.cut_for_precision(0.7)


def test_min_precision_assigns_nothing_with_pseudo_negatives(model):
    suggestions = model.suggest(get_documents(UNSORTED), Choice(min_precision=0.6))
    assert not suggestions.assigned.any()
    assert "Nothing is assigned" in suggestions.notice


def test_pseudo_negatives_are_not_reported_as_examples(model):
    quality = model.quality()
    assert (len(model.example_titles), quality.document_count) == (60, 60)
    assert quality.pseudo_negative_count > 60
    assert all(mistake.example >= 0 for mistake in find_mistakes(model))
    explained = (explanation for document in get_documents(UNSORTED[:12]) for explanation in model.explain(document))
    neighbours = [
        neighbour.example_index
        for explanation in explained
        for part in explanation.parts
        for neighbour in part.neighbours
    ]
    assert neighbours and min(neighbours) >= 0


def test_pseudo_negatives_disable_importance_weighting(model):
    assert model.facing(model.score(get_documents(UNSORTED))).held_out.importance_weights is None


def test_the_order_of_the_unsorted_documents_does_not_matter(model):
    other = train_model(make_partial_training_set(2), UNSORTED[::-1])
    inputs = get_documents(UNSORTED[:20])
    np.testing.assert_allclose(other.score(inputs).blend, model.score(inputs).blend, atol=1e-3)


@pytest.mark.parametrize("categories", [("c0",), ("c0", "c1")])
@pytest.mark.parametrize(("example_count", "unsorted_count"), [(1, 69), (1, 12), (3, 40)])
def test_few_examples_with_the_same_labels_do_not_claim_every_document(categories, example_count, unsorted_count):
    examples = [replace(example, categories=categories) for example in make_partial_training_set(1)[:example_count]]
    taxonomy = Taxonomy(tuple(Category(category_id, category_id) for category_id in categories))
    other_documents = get_documents(UNSORTED[:unsorted_count])
    suggestions = train(examples, taxonomy, ENGLISH, unsorted=other_documents).suggest(other_documents)
    assert sum(any(suggestion.assigned for suggestion in row) for row in suggestions) <= unsorted_count / 5
