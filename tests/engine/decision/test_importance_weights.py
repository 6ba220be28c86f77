from dataclasses import replace

import numpy as np
import pytest
from tests.engine.audit.test_order import make_score_table
from tests.support.synthetic_data import ENGLISH, compute_top1_accuracy, get_documents, make_examples, make_taxonomy

from pressmark import Choice, train
from pressmark.decision.importance_weights import compute_importance_weights
from pressmark.evaluation.summary import summarize_evaluation


def make_mixed_examples(easy_count, hard_count, seed):
    """Return `easy_count` examples with their category's keywords and `hard_count` examples without any."""
    hard_examples = [
        replace(example, categories=(f"c{index // 6 % 6}",))
        for index, example in enumerate(make_examples(hard_count, seed=seed + 100, words_per_label=0))
    ]
    return make_examples(easy_count, seed=seed, second_label_probability=0) + hard_examples


def test_a_random_sample_is_left_unweighted():
    held_out, unsorted = (make_score_table(np.random.default_rng(seed).random((500, 1))) for seed in (0, 1))
    assert compute_importance_weights(held_out, unsorted) is None


def test_too_few_documents_give_no_weights():
    low, high = (make_score_table(np.linspace(*span, 200)[:, None]) for span in ((0.1, 0.6), (0.5, 0.9)))
    assert compute_importance_weights(low, high) is not None
    assert compute_importance_weights(low.take_rows(range(10)), high) is None
    assert compute_importance_weights(low, high.take_rows(range(10))) is None


@pytest.mark.parametrize(("training_counts", "target_counts"), [((100, 200), (540, 60)), ((250, 50), (200, 400))])
def test_weighted_metrics_match_the_target_distribution(training_counts, target_counts):
    model = train(make_mixed_examples(*training_counts, 0), make_taxonomy(), ENGLISH)
    unsorted = make_mixed_examples(*target_counts, 1)
    scores = model.score(get_documents(unsorted))
    actual_p_at_1, quality = compute_top1_accuracy(model.decide(scores), unsorted), model.facing(scores).quality()
    assert abs(model.quality().methods["blend"].measures["p_at_1"] - actual_p_at_1) > 0.25
    assert quality.methods["blend"].measures["p_at_1"] == pytest.approx(actual_p_at_1, abs=0.1)
    assert quality.document_count == quality.positive_counts.sum() == 300 > quality.effective_sample_size
    assert "weighted" in summarize_evaluation(quality).basis


def test_min_precision_holds_under_covariate_shift():
    model, unsorted = train(make_mixed_examples(250, 60, 0), make_taxonomy(), ENGLISH), make_mixed_examples(100, 500, 1)

    def compute_precision(suggestions):
        assignments = [
            (suggestion, example)
            for row, example in enumerate(unsorted)
            for suggestion in suggestions[row]
            if suggestion.assigned
        ]
        return np.mean([suggestion.category.id in example.categories for suggestion, example in assignments])

    choice = Choice(min_precision=0.8)
    assert compute_precision(model.decide(model.score(get_documents(unsorted)), choice)) < 0.7
    assert compute_precision(model.suggest(get_documents(unsorted), choice)) >= 0.8
