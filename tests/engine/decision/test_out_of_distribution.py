from dataclasses import replace

import pytest
from tests.support.synthetic_data import ENGLISH, get_category_words, get_documents, make_examples, make_taxonomy

from pressmark import Choice, Document, Example, train
from pressmark.decision import out_of_distribution
from pressmark.decision.out_of_distribution import detect_out_of_distribution

# The examples are last in their file, so all other documents count as skipped.
TRAINING_SET = [
    replace(example, document=replace(example.document, position=1))
    for example in make_examples(400, second_label_probability=0)
]
IN_DISTRIBUTION = make_examples(200, seed=1, second_label_probability=0)
# Each has a category's keywords, plus terms that occur in no example.
OUTLIERS = [
    Example(Document(f"notice-{index}", example.document.title, {"body": f"{example.document.text} {pattern}"}), ())
    for index, example in enumerate(make_examples(80, seed=2, second_label_probability=0))
    for pattern in [" ".join(get_category_words(20) + get_category_words(21))]
]


@pytest.mark.parametrize("seed", range(1, 4))
def test_sample_of_the_training_distribution_has_no_outliers(seed):
    assert not detect_out_of_distribution(
        get_documents(TRAINING_SET), get_documents(make_examples(300, seed=seed, second_label_probability=0)), ENGLISH
    ).any()


@pytest.mark.parametrize("batch_size", [10_000, 100])
def test_outliers_are_detected(monkeypatch, batch_size):
    monkeypatch.setattr(out_of_distribution, "_DOCUMENT_BATCH_SIZE", batch_size)
    is_outlier = detect_out_of_distribution(
        get_documents(TRAINING_SET), get_documents(IN_DISTRIBUTION + OUTLIERS), ENGLISH
    )
    assert is_outlier[len(IN_DISTRIBUTION) :].all()
    assert is_outlier[: len(IN_DISTRIBUTION)].mean() < 0.15


def test_outliers_are_in_distribution_once_in_the_training_set():
    assert not detect_out_of_distribution(
        get_documents(TRAINING_SET + OUTLIERS[:50]), get_documents(IN_DISTRIBUTION + OUTLIERS[50:]), ENGLISH
    ).any()


@pytest.mark.parametrize("location", [{"source": "new.xml"}, {"position": 2}])
def test_records_after_the_last_example_are_not_tested(location):
    new_documents = [replace(document, **location) for document in get_documents(IN_DISTRIBUTION + OUTLIERS)]
    assert not detect_out_of_distribution(get_documents(TRAINING_SET), new_documents, ENGLISH).any()


def test_small_samples_have_no_outliers():
    assert not detect_out_of_distribution(get_documents(TRAINING_SET), get_documents(OUTLIERS[:20]), ENGLISH).any()
    assert not detect_out_of_distribution([], get_documents(OUTLIERS), ENGLISH).any()


def test_outliers_are_unassigned_only_with_min_precision():
    model = train(TRAINING_SET, make_taxonomy(), ENGLISH)
    inputs = get_documents(IN_DISTRIBUTION + OUTLIERS)
    choice = Choice(min_precision=0.9)

    def count_assigned_outliers(suggestions):
        return sum(suggestions[row][0].assigned for row in range(len(IN_DISTRIBUTION), len(inputs)))

    assert count_assigned_outliers(model.suggest(inputs, choice)) > 60
    assert (
        count_assigned_outliers(model.suggest(inputs, replace(choice, min_precision=None), examples=TRAINING_SET)) > 60
    )
    suggestions = model.suggest(inputs, choice, examples=TRAINING_SET)
    assert count_assigned_outliers(suggestions) == 0
    assert suggestions.assigned.sum() > 160
    assert "lack their kind" in suggestions.format_report(inputs)[0]
    assert not model.suggest(get_documents(OUTLIERS), choice, examples=TRAINING_SET).assigned.any()
