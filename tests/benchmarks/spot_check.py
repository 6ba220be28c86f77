"""Measures the precision and coverage of automatic sorting in a project, with a simulated user for the spot check.

python -m tests.benchmarks.spot_check [--seeds N] [CORPUS...]

The examples come from a corpus's training split and the backlog from its test split.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tests.benchmarks.corpora import read_corpus

from pressmark.project import Project, automatic, browsing, filing, importing, learning, revising

PRECISION, TOLERATED_PRECISION, MIN_FILED_COUNT = 0.9, 0.88, 100
EXAMPLE_COUNT, FEW_EXAMPLE_COUNT, MAX_BACKLOG_SIZE, REVIEW_COUNT = 1500, 200, 3000, 500
SCENARIOS = ("fair sample", "200 examples", "skewed examples", "missing categories", "partial review")


class RunResult(NamedTuple):
    filed_count: int
    precision: float  # of the automatic labels, without those that the user judged
    coverage: float  # labels filed, and confirmed by the answers, over those that the best threshold selects
    answer_count: int


read_cached_corpus = cache(read_corpus)


def draw_examples(examples, scenario, rng):
    examples = rng.sample(examples, len(examples))
    category_ids = sorted({category_id for example in examples for category_id in example.categories})
    if scenario == "skewed examples":
        weights = {category_id: 10 ** rng.uniform(-1.5, 0) for category_id in category_ids}
        examples.sort(key=lambda example: rng.expovariate(weights[example.categories[0]]))
    if scenario == "missing categories":
        missing_ids = set(rng.sample(category_ids, len(category_ids) // 5))
        examples = [example for example in examples if missing_ids.isdisjoint(example.categories)]
    return examples[: FEW_EXAMPLE_COUNT if scenario == "200 examples" else EXAMPLE_COUNT]


def list_rows(project, view, limit=None):
    return [browsing.get_row(project, key) for key in browsing.listed(project, view)[:limit].tolist()]


def accept_correct_suggestions(project, targets):
    """Review the most probable suggestions, and leave the wrong ones without any action."""
    rows = list_rows(project, browsing.View("review", column="probability", descending=True), REVIEW_COUNT)
    correct_keys = [
        row.document_key
        for row in rows
        if all(suggestion.category.id in targets[row.id] for suggestion in row.suggestions if suggestion.assigned)
    ]
    filing.accept(project, correct_keys)
    learning.refresh(project)


def count_best_selection(project, targets):
    """Return how many labels the lowest threshold from 0.5 up selects whose true precision reaches PRECISION."""
    outcomes = sorted(
        (-suggestion.probability, suggestion.category.id in targets[row.id])
        for row in list_rows(project, browsing.View("review"))
        for suggestion in row.suggestions
        if suggestion.probability >= 0.5
    )
    counts = np.arange(1, len(outcomes) + 1)
    return int(counts[np.cumsum([is_correct for _, is_correct in outcomes]) / counts >= PRECISION].max(initial=0))


def simulate_run(corpus_name, scenario, seed):
    rng, training = random.Random(seed), read_cached_corpus(corpus_name)
    backlog = read_cached_corpus(corpus_name, "test").examples
    backlog = rng.sample(backlog, min(len(backlog), MAX_BACKLOG_SIZE))
    targets = {example.document.id: example.categories for example in backlog}
    documents = [example.document for example in draw_examples(training.examples, scenario, rng)]
    documents += [replace(example.document, labels={}) for example in backlog]
    with tempfile.TemporaryDirectory() as directory, Project.create(Path(directory, "run.pressmark")) as project:
        revising.apply_revision(project, revising.compare_taxonomy(project, training.taxonomy, "taxonomy.csv"))
        importing.import_documents(project, documents)
        learning.refresh(project)
        if scenario == "partial review":
            accept_correct_suggestions(project, targets)
        best_count, spot_check = count_best_selection(project, targets), automatic.SpotCheck(project, PRECISION, seed)
        while question := spot_check.question:
            spot_check.answer_question(question.category.id in targets[question.document.id])
        spot_check.file_documents()
        outcomes = [
            label.category.id in targets[row.id]
            for row in list_rows(project, browsing.View("automatic"))
            for label in row.labels
            if label.origin == "accepted"
        ]
    coverage = (len(outcomes) + sum(spot_check.answers)) / best_count if best_count else 1
    return RunResult(
        len(outcomes), np.mean(outcomes or [1]), coverage if outcomes else not best_count, len(spot_check.answers)
    )


def format_row(name, results):
    large = [result for result in results if result.filed_count >= MIN_FILED_COUNT]
    failure_count = sum(result.precision < TOLERATED_PRECISION for result in large)
    precision = np.median([result.precision for result in large] or [np.nan])
    _, _, coverage, answer_count = np.median(np.array(results, float), axis=0)
    return f"| {name} | {failure_count} of {len(large)} | {precision:.3f} | {coverage:.0%} | {answer_count:.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["reuters", "ohsumed23", "odp", "gutenberg"])
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    results = {run: simulate_run(*run) for run in product(arguments.corpora, SCENARIOS, range(arguments.seeds))}
    print("| Runs | Under 0.88, of those that file 100 | Precision | Of the best threshold's labels | Answers |")
    for name in (*SCENARIOS, *arguments.corpora):
        print(format_row(name, [result for run, result in results.items() if name in run]))
    print(format_row("all", list(results.values())))


if __name__ == "__main__":
    main()
