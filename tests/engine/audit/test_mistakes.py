from dataclasses import replace

import pytest
from tests.support.synthetic_data import ENGLISH, make_examples, make_taxonomy

from pressmark import PressmarkError, Taxonomy, train
from pressmark.audit.mistakes import find_all_mistakes, find_mistakes

CLEAN_EXAMPLES = make_examples(600, words_per_label=8, second_label_probability=0.3)
SINGLE_LABEL_INDICES = [index for index, example in enumerate(CLEAN_EXAMPLES) if example.categories == ("c0",)]
TWO_LABEL_INDEX = next(index for index, example in enumerate(CLEAN_EXAMPLES) if example.categories == ("c1", "c2"))


def relabel_examples(changes):
    return [
        replace(example, categories=changes.get(index, example.categories))
        for index, example in enumerate(CLEAN_EXAMPLES)
    ]


def to_tuples(mistakes):
    return [(mistake.example, mistake.doubted, mistake.proposed) for mistake in mistakes]


def test_clean_or_empty_training_set_has_no_mistakes():
    assert find_mistakes(train(CLEAN_EXAMPLES, make_taxonomy(), ENGLISH)) == []
    assert find_mistakes(train([], make_taxonomy(), ENGLISH)) == []


def test_swapped_spurious_and_missing_labels_are_distinguished():
    training_set = relabel_examples(
        {SINGLE_LABEL_INDICES[0]: ("c3",), SINGLE_LABEL_INDICES[1]: ("c0", "c4"), TWO_LABEL_INDEX: ("c1",)}
    )
    mistakes = to_tuples(find_mistakes(train(training_set, make_taxonomy(), ENGLISH)))
    assert mistakes[0] == (SINGLE_LABEL_INDICES[0], "c3", "c0")
    assert set(mistakes[1:]) == {(SINGLE_LABEL_INDICES[1], "c4", None), (TWO_LABEL_INDEX, None, "c2")}


def test_never_suggest_labels_are_not_reported():
    retired = Taxonomy(tuple(replace(category, never_suggest=category.id == "c1") for category in make_taxonomy()))
    assert find_mistakes(train(CLEAN_EXAMPLES, retired, ENGLISH)) == []


def test_find_all_mistakes_checks_examples_outside_the_holdout():
    training_set = relabel_examples({SINGLE_LABEL_INDICES[0]: ("c3",)})
    model = train(training_set, make_taxonomy(), replace(ENGLISH, tuning=200))
    assert find_mistakes(model) == []
    assert to_tuples(find_all_mistakes(model, training_set, make_taxonomy())) == [(SINGLE_LABEL_INDICES[0], "c3", "c0")]
    with pytest.raises(PressmarkError, match="taxonomy has changed"):
        find_all_mistakes(model, training_set, make_taxonomy(7))
