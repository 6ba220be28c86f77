"""Plain-language summaries of an evaluation, and the display names and descriptions of its metrics."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt

import numpy as np

from pressmark.evaluation.results import Evaluation
from pressmark.method_catalog import DESCRIPTIONS, IDEAL, MethodDescription

_MICRO_AVERAGE_NOTE = "Every label counts alike, so large categories weigh most."
_MACRO_AVERAGE_NOTE = "Every category counts alike, however small."

MEASURES = {
    "micro_f1": MethodDescription("F1", f"Precision and recall in one figure. {_MICRO_AVERAGE_NOTE}"),
    "micro_precision": MethodDescription("Precision", "Of the categories proposed, the share that are right."),
    "micro_recall": MethodDescription(
        "Recall", "Of the categories that documents should have, the share that are proposed."
    ),
    "p_at_1": MethodDescription("First right", "How often a document's first suggestion is right (P@1)."),
    "macro_f1": MethodDescription("Macro F1", f"The average of the categories' F1. {_MACRO_AVERAGE_NOTE}"),
    "micro_bep": MethodDescription(
        "Break-even", f"Precision where just as many are proposed as should be. {_MICRO_AVERAGE_NOTE}"
    ),
    "macro_bep": MethodDescription(
        "Macro break-even", f"The average of the categories' break-even points. {_MACRO_AVERAGE_NOTE}"
    ),
    "top10_bep": MethodDescription("Top ten break-even", "The average break-even point of the ten largest categories."),
    "other_bep": MethodDescription(
        "Others' break-even", "The average break-even point of all but the ten largest categories."
    ),
    "macro_precision": MethodDescription(
        "Macro precision", f"The average of the categories' precision. {_MACRO_AVERAGE_NOTE}"
    ),
    "macro_recall": MethodDescription("Macro recall", f"The average of the categories' recall. {_MACRO_AVERAGE_NOTE}"),
    "p_at_3": MethodDescription("P@3", "Of each document's first three suggestions, the share that are right."),
    "p_at_5": MethodDescription("P@5", "Of each document's first five suggestions, the share that are right."),
    "ndcg_at_5": MethodDescription("nDCG@5", "How near the top of the first five suggestions the right ones stand."),
    "hierarchical_f1": MethodDescription(
        "Hierarchical F1", "F1 that gives part marks for a category in the right branch."
    ),
    "hierarchical_f1_with_broader": MethodDescription(
        "With broader", "Hierarchical F1 if a sure broader category is taken wherever nothing else is proposed."
    ),
}
MAIN_MEASURES = tuple(MEASURES)[:7]

CATEGORY_MEASURES = {
    "examples": MethodDescription("Examples", "The sorted documents that it was learned from."),
    "positives": MethodDescription(
        "Tested", "The sorted documents that it was measured on. With few, its figures are rough."
    ),
    "precision": MethodDescription(
        "Precision", "Of the documents proposed for it, the share that belong there; 0 if none is proposed."
    ),
    "recall": MethodDescription("Recall", "Of the documents that belong there, the share that are proposed for it."),
    "f1": MethodDescription("F1", "Precision and recall in one figure."),
    "bep": MethodDescription(
        "Break-even", "Precision where just as many documents are proposed for it as belong there."
    ),
}

CHARACTERISTICS = {
    "Intercept": MethodDescription("Starting point", "The component's error in an average category, as log-odds."),
    "PosTr": MethodDescription("Training examples", "How many of the category's documents were learned from (PosTr)."),
    "PosTu": MethodDescription(
        "Tuning examples", "How many of the category's documents were held back for tuning (PosTu)."
    ),
    "AvgDocLen": MethodDescription("Document length", "How many different words its documents have (AvgDocLen)."),
    "AvgTermVal": MethodDescription("Mean word weight", "The mean weight of a word in its documents (AvgTermVal)."),
    "AvgMaxTermVal": MethodDescription(
        "Strongest word", "The weight of each document's strongest word (AvgMaxTermVal)."
    ),
    "AvgMinTermVal": MethodDescription("Weakest word", "The weight of each document's weakest word (AvgMinTermVal)."),
    "AvgTermThre": MethodDescription(
        "Strong words", "How many words of a document are above a fixed weight (AvgTermThre)."
    ),
    "AvgTopInfoGain": MethodDescription(
        "Telling words", "How well its best words tell it from others (AvgTopInfoGain)."
    ),
}

_RATINGS = (  # (minimum micro-F1, minimum P@1, text)
    (0.85, 0.85, "The suggestions are very good."),
    (0.7, 0.7, "The suggestions are good."),
    (0.45, 0.45, "The suggestions are useful, but need checking."),
    (0.0, 0.45, "The first suggestion is often right, but much is missed."),
    (0.0, 0.0, "The suggestions are only a rough guide so far."),
)
_SMALL_CATEGORY_SIZE = 10
_MAX_UNREPORTED_ERROR_MARGIN = 0.03
_LOW_F1 = 0.6
_MAX_NAMED_CATEGORIES = 3


@dataclass(frozen=True)
class EvaluationSummary:
    rating: str
    findings: Mapping[str, str]  # by metric name
    advice: tuple[str, ...]
    basis: str

    def format_lines(self) -> list[str]:
        return [self.rating, *self.findings.values(), *self.advice, self.basis]


def summarize_evaluation(evaluation: Evaluation, method: str = "blend") -> EvaluationSummary:
    """Return a summary of the metrics of `method` for readers without a machine-learning background."""
    measures = evaluation.methods[method].measures
    f1, p_at_1 = measures["micro_f1"], measures["p_at_1"]
    rating = next(text for min_f1, min_p_at_1, text in _RATINGS if f1 >= min_f1 and p_at_1 >= min_p_at_1)
    population = "documents"
    if evaluation.pseudo_negative_count:
        rating = "Many documents are unlike every category that has examples. Sort some of those next."
        population = "documents that belong in a category with examples"
    findings = {"p_at_1": f"The first suggestion is right for {_format_percentage(p_at_1)} of every 100 {population}."}
    if recall := measures["micro_recall"]:
        precision = measures["micro_precision"]
        findings["micro_precision"] = f"Of every 100 categories proposed, {_format_percentage(precision)} are right."
        findings["micro_recall"] = (
            f"Of every 100 categories that documents should have, {_format_percentage(recall)} are found."
        )
    else:
        findings["micro_recall"] = "No right category is sure enough to be proposed. Sort more, or lower the threshold."
    advice = (*_describe_small_categories(evaluation, method), *_describe_weak_categories(evaluation, method))
    return EvaluationSummary(
        rating, findings, (*advice, *_describe_better_method(evaluation, method)), _describe_test_set(evaluation)
    )


def find_best_method(evaluation: Evaluation, measure: str = "micro_f1") -> str:
    """Return the name of the method with the highest `measure`, excluding the oracle. The first wins a tie."""
    selectable = (name for name in evaluation.methods if name not in IDEAL)
    return max(selectable, key=lambda name: evaluation.methods[name].measures[measure])


def describe_mudof_accuracy(evaluation: Evaluation) -> str:
    return f"MUDOF picked the best component, or one as good, in {evaluation.mudof_picked_best:.0%} of the categories."


def _describe_small_categories(evaluation: Evaluation, method: str) -> Iterator[str]:
    is_small = evaluation.category_sizes < _SMALL_CATEGORY_SIZE
    count, recall = int(is_small.sum()), evaluation.methods[method].categories.recall
    if not count:
        return
    subject = "1 category has" if count == 1 else f"{count:,} categories have"
    fact = f"{subject} fewer than {_SMALL_CATEGORY_SIZE} sorted documents"
    if is_small.all():
        yield f"{fact}. Every document that you sort helps."
        return
    small_recall, other_recall = (
        np.average(recall[mask], weights=evaluation.positive_counts[mask]) for mask in (is_small, ~is_small)
    )
    if small_recall < other_recall - 0.1:
        comparison = f"There {small_recall:.0%} are found, against {other_recall:.0%} elsewhere"
        yield f"{fact}. {comparison}: more examples would help."


def _describe_weak_categories(evaluation: Evaluation, method: str) -> Iterator[str]:
    f1 = evaluation.methods[method].categories.f1
    weak = np.flatnonzero((evaluation.positive_counts >= _SMALL_CATEGORY_SIZE) & (f1 < _LOW_F1))
    error_counts = (1 - f1[weak]) * evaluation.positive_counts[weak]
    costliest = weak[np.argsort(-error_counts, kind="stable")[:_MAX_NAMED_CATEGORIES]]
    if len(costliest) and evaluation.methods[method].measures["micro_f1"] >= _LOW_F1:  # otherwise a low F1 is typical
        *leading_names, last = (f"“{evaluation.categories[index].label}”" for index in costliest.tolist())
        names = f"{', '.join(leading_names)} and {last}" if leading_names else last
        yield f"Check with extra care in {names}, where mistakes are common."


def _describe_better_method(evaluation: Evaluation, method: str) -> Iterator[str]:
    best = find_best_method(evaluation)
    current_f1, best_f1 = (evaluation.methods[name].measures["micro_f1"] for name in (method, best))
    # A difference within the sampling error does not justify a recommendation.
    if best_f1 - current_f1 > max(_compute_error_margin(evaluation), 0.01):
        title = DESCRIPTIONS[best].title
        yield f"The method “{title}” does better here: its F1 is {best_f1:.0%}, against {current_f1:.0%}."


def _describe_test_set(evaluation: Evaluation) -> str:
    count = len(evaluation.categories)
    noun = "category" if count == 1 else "categories"
    basis = (
        f"Measured on {evaluation.document_count:,} sorted documents in {count:,} {noun}, "
        "each judged by a model that had not learned from it."
    )
    if evaluation.pseudo_negative_count:
        basis += f" Beside them, {evaluation.pseudo_negative_count:,} unsorted ones were taken to belong elsewhere."
    elif evaluation.effective_sample_size:
        basis += (
            " They are weighted to be as easy or as hard as the documents that you have not sorted yourself."
            " Where they come from the review, the figures still tend to be too low, by up to 10 points."
        )
    margin = _compute_error_margin(evaluation)
    if margin > _MAX_UNREPORTED_ERROR_MARGIN:
        basis += f" With so few, figures may be off by {_format_percentage(margin)} points."
    return basis


def _compute_error_margin(evaluation: Evaluation) -> float:
    """Return two standard errors of a proportion at p = 0.5, where they are largest."""
    return 1 / sqrt(evaluation.effective_sample_size or evaluation.document_count)


def _format_percentage(fraction: float) -> str:
    return f"{100 * fraction:.0f}"
