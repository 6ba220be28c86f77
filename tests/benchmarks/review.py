"""Compares simulated active learning with random sampling, and measures the bias of the held-out metrics.

python -m tests.benchmarks.review               pool: the training splits; writes docs/images/learning-curve.svg
python -m tests.benchmarks.review --pool 3000   pool and test set from the training splits, for model selection
"""

import argparse
from collections import defaultdict

import numpy as np
from tests.benchmarks.corpora import REPOSITORY_ROOT, read_corpus
from tests.benchmarks.learning_curve import render_svg

from pressmark.audit.order import review_order
from pressmark.evaluation.comparison import ScoredSample, compare_methods
from pressmark.features.dataset import LabelEncoder
from pressmark.progress import NO_PROGRESS
from pressmark.settings import Choice
from pressmark.training.trainer import train

REVIEW_BATCH_SIZE = 20
REVIEW_CHECKPOINTS = (0, 40, 100, 200, 300, 400)
RANDOM_CHECKPOINTS = (*REVIEW_CHECKPOINTS, 500, 600)
MEASURES = ("p_at_1", "micro_f1", "macro_f1")
PRECISIONS = (0.7, 0.8, 0.9, 0.95)
PLOT_PATH = REPOSITORY_ROOT / "docs" / "images" / "learning-curve.svg"


def get_documents(examples):
    return [example.document for example in examples]


def build_label_matrix(model, examples):
    return LabelEncoder(model.taxonomy, 0).encode_labels(example.categories for example in examples)


def get_blend_metrics(evaluation):
    return [evaluation.methods["blend"].measures[name] for name in MEASURES]


def evaluate_model(model, examples, scores=None):
    scores = scores or model.score(get_documents(examples), keep=24)
    deciders = {name: model.get_decider(Choice(method=name)) for name in ("blend", *model.components)}
    sample = ScoredSample(
        scores,
        build_label_matrix(model, examples),
        deciders,
        model.components,
        model.context.category_sizes,
        model.error_model,
    )
    return get_blend_metrics(compare_methods([sample], NO_PROGRESS))


def evaluate_precision_thresholds(model, unlabelled, scores):
    """Return, for each of PRECISIONS, the labels assigned per document at its threshold and their actual precision."""
    is_correct = scores.pairs.take_values(build_label_matrix(model, unlabelled)) > 0
    probabilities = model.get_decider(Choice()).method.predict_probabilities(scores)
    masks = [probabilities >= (model.cut_for_precision(precision) or np.inf) for precision in PRECISIONS]
    return [(mask.sum() / len(unlabelled), is_correct[mask].mean() if mask.any() else np.nan) for mask in masks]


def simulate_review(taxonomy, pool, test, results):
    """Run one simulation and append its metrics to `results`, keyed by (kind, example count)."""
    for count in RANDOM_CHECKPOINTS:
        model = train(pool[:count], taxonomy)
        results["random", count].append(
            evaluate_model(model.facing(model.score(get_documents(pool[count:][:2000]), keep=24)), test)
        )
    labelled, unlabelled = [], pool
    while len(labelled) <= REVIEW_CHECKPOINTS[-1]:
        model, count = train(labelled, taxonomy, unsorted=get_documents(unlabelled[:2000]), picked=True), len(labelled)
        scores = model.score(get_documents(unlabelled), keep=24)
        if count in REVIEW_CHECKPOINTS:
            results["review", count].append(evaluate_model(model.facing(scores), test))
        if count in REVIEW_CHECKPOINTS[2:]:
            results["rest of the pool", count].append(evaluate_model(model.facing(scores), unlabelled, scores))
            for kind, estimator in (("unweighted", model), ("weighted", model.facing(scores))):
                results[f"quality, {kind}", count].append(get_blend_metrics(estimator.quality()))
                results[f"thresholds, {kind}", count].append(
                    evaluate_precision_thresholds(estimator, unlabelled, scores)
                )
        order = review_order(get_documents(unlabelled), scores, model.settings, get_documents(labelled))
        selected = order[:REVIEW_BATCH_SIZE].tolist()
        labelled = labelled + [unlabelled[index] for index in selected]
        unlabelled = [example for index, example in enumerate(unlabelled) if index not in selected]


def interpolate_example_count(curve, target):
    """Return the example count at which the linearly interpolated `curve` first reaches `target`."""
    return (
        round(np.interp(target, np.maximum.accumulate(curve), REVIEW_CHECKPOINTS))
        if max(curve) >= target
        else "over 400"
    )


def print_report(name, results):
    print(f"\n{name}: {', '.join(MEASURES)}")
    for (kind, count), runs in sorted(results.items()):
        if not kind.startswith("thresholds"):
            print(f"  {kind:20} {count:4}  {np.mean(runs, axis=0).round(3)}")
            continue
        for precision, (label_rates, precisions) in zip(PRECISIONS, np.transpose(runs, (1, 2, 0)), strict=True):
            cells = f"{label_rates.mean():.2f} labels per document, precision {precisions.round(3)}"
            print(f"  {kind:20} {count:4}  at {precision}: {cells}")
    for index, measure in enumerate(MEASURES):
        curve = compute_mean_curve(results, "review", index)
        target = compute_mean_curve(results, "random", index)[RANDOM_CHECKPOINTS[-1]]
        print(f"  {measure}: {RANDOM_CHECKPOINTS[-1]} random examples give {target:.3f}; the review needs", end=" ")
        print(interpolate_example_count(list(curve.values()), target))


def compute_mean_curve(results, kind, measure_index=0):
    return {
        count: np.mean(runs, axis=0)[measure_index]
        for (run_kind, count), runs in sorted(results.items())
        if run_kind == kind
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=int, help="this many training records; 2,000 others are the test")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    curves = {}
    for name in ("reuters", "gutenberg"):
        corpus, results = read_corpus(name), defaultdict(list)
        for seed in range(options.seeds):
            pool = [corpus.examples[index] for index in np.random.default_rng(seed).permutation(len(corpus.examples))]
            test = pool[options.pool :][:2000] if options.pool else read_corpus(name, "test").examples
            simulate_review(corpus.taxonomy, pool[: options.pool], test, results)
        print_report(name, results)
        curves[name] = compute_mean_curve(results, "review"), compute_mean_curve(results, "random")
    if not options.pool:
        PLOT_PATH.parent.mkdir(exist_ok=True)
        PLOT_PATH.write_text(render_svg(curves), encoding="utf-8")


if __name__ == "__main__":
    main()
