"""Evaluates all methods on the same documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.decision.decider import Decider
from pressmark.evaluation.metrics import GroundTruth
from pressmark.evaluation.results import Evaluation, MethodMetrics
from pressmark.meta.mudof import CHARACTERISTICS, ErrorModel
from pressmark.numeric.array_types import IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, stack_rows
from pressmark.progress import Progress


@dataclass(frozen=True)
class ScoredSample:
    """One model's scores and the true labels for documents outside its training set."""

    scores: ScoreTable
    labels: CsrMatrix
    deciders: Mapping[str, Decider]
    components: Sequence[str]
    category_sizes: IntArray  # training example count per category
    error_model: ErrorModel


def compare_methods(samples: Sequence[ScoredSample], progress: Progress) -> Evaluation:
    """Return the metrics of every method, pooled over `samples` (one per cross-validation fold, or a test set).

    The added method "ideal" is an oracle: it uses each category's best component by break-even point.
    """
    first = samples[0]
    parent_fallback, components = first.deciders["blend"].parent_fallback, first.components
    pairs = CandidatePairs.from_parts([sample.scores.pairs for sample in samples])
    category_sizes = np.rint(np.mean([sample.category_sizes for sample in samples], axis=0)).astype(np.int32)
    ground_truth = GroundTruth(
        pairs, stack_rows([sample.labels for sample in samples]), category_sizes, parent_fallback.ancestor_matrix
    )
    methods: dict[str, MethodMetrics] = {}
    ideal_log_odds, ideal_assigned = np.zeros(len(pairs), np.float32), np.zeros(len(pairs), bool)
    best_bep = np.full(pairs.category_count, -1.0)
    for index, name in enumerate(first.deciders):
        progress.report(index / len(first.deciders), "Comparing the methods")
        predictions = [sample.deciders[name].predict(sample.scores) for sample in samples]
        log_odds, probabilities, assigned, parents, _ = map(np.concatenate, zip(*predictions, strict=True))
        methods[name] = ground_truth.compute_metrics(log_odds, probabilities, assigned, parents)
        if name in components:
            bep = np.zeros(pairs.category_count)
            bep[ground_truth.present_categories] = methods[name].categories.bep
            is_better = (bep > best_bep)[pairs.categories]
            ideal_log_odds[is_better], ideal_assigned[is_better] = log_odds[is_better], assigned[is_better]
            best_bep = np.maximum(best_bep, bep)
    methods["ideal"] = ground_truth.compute_metrics(
        ideal_log_odds, sigmoid(ideal_log_odds), ideal_assigned, np.full(pairs.document_count, -1)
    )

    by_component = np.array([methods[name].categories.bep for name in components])
    mudof_choices = np.array(
        [sample.error_model.predicted_errors.argmin(axis=0)[ground_truth.present_categories] for sample in samples]
    )
    picked_best = np.take_along_axis(by_component, mudof_choices, axis=0) >= by_component.max(axis=0)
    coefficients = np.mean([sample.error_model.coefficients for sample in samples], axis=0).tolist()
    return Evaluation(
        pairs.document_count,
        tuple(parent_fallback.taxonomy.categories[category] for category in ground_truth.present_categories),
        category_sizes[ground_truth.present_categories],
        ground_truth.positive_counts[ground_truth.present_categories],
        methods,
        {
            name: dict(zip(("Intercept", *CHARACTERISTICS), row, strict=True))
            for name, row in zip(components, coefficients, strict=True)
        },
        float(picked_best.mean()),
    )
