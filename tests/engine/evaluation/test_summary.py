from dataclasses import replace

import numpy as np
import pytest

from pressmark.evaluation.results import CategoryMetrics, Evaluation, MethodMetrics
from pressmark.evaluation.summary import CHARACTERISTICS, find_best_method, summarize_evaluation
from pressmark.meta import mudof
from pressmark.taxonomy import Category


def make_metrics(f1=0.9, p_at_1=0.93, precision=0.88, recall=0.92, by_category=(0.9, 0.9)):
    measures = {"micro_f1": f1, "p_at_1": p_at_1, "micro_precision": precision, "micro_recall": recall}
    return MethodMetrics(measures, CategoryMetrics(*[np.array(by_category)] * 5), None)


def make_evaluation(document_count=10_000, sizes=(50, 50), **methods):
    categories = (Category("a", "Maps"), Category("b", "Music"))
    return Evaluation(
        document_count, categories, np.array(sizes), np.array(sizes), {"blend": make_metrics()} | methods, {}, 0.5
    )


def test_summary_of_high_metrics_has_no_advice():
    assert summarize_evaluation(make_evaluation()).format_lines() == [
        "The suggestions are very good.",
        "The first suggestion is right for 93 of every 100 documents.",
        "Of every 100 categories proposed, 88 are right.",
        "Of every 100 categories that documents should have, 92 are found.",
        "Measured on 10,000 sorted documents in 2 categories, each judged by a model that had not learned from it.",
    ]


@pytest.mark.parametrize(
    ("f1", "p_at_1", "expected"),
    [(0.75, 0.9, "are good"), (0.5, 0.6, "need checking"), (0.2, 0.6, "missed"), (0.2, 0.2, "rough")],
)
def test_rating_depends_on_f1_and_p_at_1(f1, p_at_1, expected):
    assert expected in summarize_evaluation(make_evaluation(blend=make_metrics(f1, p_at_1))).rating


def test_pseudo_negatives_override_the_rating():
    lines = summarize_evaluation(replace(make_evaluation(document_count=40), pseudo_negative_count=200)).format_lines()
    assert lines[0].startswith("Many documents are unlike every category")
    assert lines[1].endswith("documents that belong in a category with examples.")
    assert "200 unsorted ones were taken to belong elsewhere" in lines[-1]


def test_precision_is_omitted_at_zero_recall():
    assert "micro_precision" not in summarize_evaluation(make_evaluation(blend=make_metrics(0, 0.4, 0, 0))).findings


def test_advice_reports_small_and_weak_categories():
    [small] = summarize_evaluation(make_evaluation(sizes=(50, 3), blend=make_metrics(by_category=(0.9, 0.3)))).advice
    assert small.startswith("1 category has fewer than 10 sorted documents. There 30% are found, against 90%")
    [weak] = summarize_evaluation(make_evaluation(blend=make_metrics(by_category=(0.9, 0.3)))).advice
    assert "“Music”" in weak
    assert "Maps" not in weak


def test_recommendation_needs_a_significant_gain_and_excludes_ideal():
    methods = {"svm": make_metrics(0.95), "ideal": make_metrics(0.99)}
    assert find_best_method(make_evaluation(**methods)) == "svm"
    assert "“SVM” does better" in summarize_evaluation(make_evaluation(**methods)).advice[0]
    small_sample_summary = summarize_evaluation(make_evaluation(100, **methods))
    assert not small_sample_summary.advice
    assert small_sample_summary.basis.endswith("off by 10 points.")


def test_every_mudof_characteristic_has_a_description():
    assert list(CHARACTERISTICS) == ["Intercept", *mudof.CHARACTERISTICS]
