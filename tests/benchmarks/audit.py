"""Measures the accuracy and run time of label-error detection, duplicate detection and clustering.

python -m tests.benchmarks.audit [mistakes] [duplicates] [groups] [gaps] [unfinished] [unfamiliar] [refresh] [large]
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tests.benchmarks.corpora import read_corpus

from pressmark.audit.duplicates import find_duplicates
from pressmark.audit.mistakes import find_mistakes
from pressmark.audit.order import review_order
from pressmark.project import Project, auditing, browsing, filing, importing, learning, revising
from pressmark.settings import Choice
from pressmark.taxonomy import Taxonomy
from pressmark.training.trainer import train


def time_call(name, action, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start)
    print(f"{name:46}{statistics.median(seconds) * 1000:9.0f} ms", flush=True)
    return result


def shuffle_examples(examples, seed=0):
    return [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]


@contextmanager
def create_project(taxonomy, labelled, unsorted):
    with tempfile.TemporaryDirectory() as directory, Project.create(Path(directory) / "audit.pressmark") as project:
        if taxonomy:
            revising.apply_revision(project, revising.compare_taxonomy(project, taxonomy))
        unlabelled = [replace(example.document, labels={}) for example in unsorted]
        importing.import_documents(project, [*(example.document for example in labelled), *unlabelled])
        yield project


def benchmark_mistakes():
    """Corrupt 5% of the labels: replace them uniformly, replace them by label frequency, or delete them."""
    corpus = read_corpus("reuters")
    assignments = [(index, label) for index, example in enumerate(corpus.examples) for label in example.categories]
    noise_types = {
        "any": [category.id for category in corpus.taxonomy],
        "as frequent": [label for _, label in assignments],
        "nothing": [],
    }
    for noise_type, replacements in noise_types.items():
        rng, examples, corrupted = np.random.default_rng(0), list(corpus.examples), set()
        for index, label in shuffle_examples(assignments)[: len(assignments) // 20]:
            remaining_ids = [category_id for category_id in examples[index].categories if category_id != label]
            candidate_ids = [
                category_id
                for category_id in replacements
                if category_id not in corpus.examples[index].categories + tuple(remaining_ids)
            ]
            new = [candidate_ids[rng.integers(len(candidate_ids))]] if candidate_ids else []
            if remaining_ids or new:
                examples[index] = replace(examples[index], categories=(*remaining_ids, *new))
                corrupted.add((index, new[0] if new else label))
        mistakes = find_mistakes(train(examples, corpus.taxonomy))
        hits = [
            (mistake.example, mistake.doubted if replacements else mistake.proposed) in corrupted
            for mistake in mistakes
        ]
        print(f"swapped for {noise_type}: {sum(hits[:100])} of the first 100 listed;", end=" ")
        print(f"{sum(hits)} of {len(corrupted)} are among all {len(mistakes)}")


def benchmark_duplicates():
    """Add edited copies of 1,000 of 20,000 summaries, and count the detected ones at each word edit rate."""
    documents, rng = [example.document for example in read_corpus("gutenberg").examples], np.random.default_rng(0)
    for edit_rate in (0, 0.02, 0.05, 0.1, 0.2):
        copies = []
        for document in documents[:1000]:
            words = [
                f"x{index}" if rng.random() < edit_rate else word for index, word in enumerate(document.text.split())
            ]
            copies.append(replace(document, fields={"abstract": " ".join(words)}))
        sets = [sorted(duplicate_set.documents) for duplicate_set in find_duplicates(documents + copies)]
        detected_count = sum(indices[-1] - len(documents) in indices for indices in sets)
        false_count = len(sets) - detected_count
        print(f"word edit rate {edit_rate:.0%}: {detected_count} of 1,000 detected, {false_count} other sets")


def describe_clusters(project, examples):
    """Yield each cluster's keywords, size, majority category and that category's document count."""
    categories = {example.document.id: example.categories for example in examples}
    for cluster in auditing.subjects(project):
        ids = (browsing.get_row(project, document_key).id for document_key in cluster.documents.tolist())
        [(category, count)] = Counter(label for document_id in ids for label in categories[document_id]).most_common(1)
        yield cluster.words, len(cluster.documents), category, count


def benchmark_groups():
    for name in ("reuters", "gutenberg", "odp"):
        examples = shuffle_examples(read_corpus(name).examples)[:4000]
        with create_project(None, [], examples) as project:
            auditing.refresh(project)
            _, sizes, _, counts = zip(*describe_clusters(project, examples), strict=True)
        majority_count = Counter(label for example in examples for label in example.categories).most_common(1)[0][1]
        print(f"{name}: {len(sizes)} starting groups hold {sum(sizes) / len(examples):.0%};", end=" ")
        print(
            f"{sum(counts) / sum(sizes):.0%} are of their group's main category ({majority_count / 4000:.0%} ungrouped)"
        )


def benchmark_gaps():
    """Remove five medium-sized categories from the taxonomy, and count those that clustering recovers."""
    for name in ("reuters", "gutenberg"):
        corpus = read_corpus(name)
        examples = shuffle_examples(corpus.examples, 1)[:6000]
        ranked = Counter(label for example in examples for label in example.categories).most_common()
        removed_ids = {label for label, _ in ranked[5:20:3]}
        remaining = (category for category in corpus.taxonomy if category.id not in removed_ids)
        taxonomy = Taxonomy(
            tuple(replace(category, parents=tuple(set(category.parents) - removed_ids)) for category in remaining)
        )
        labelled = [example for example in examples[:2000] if not removed_ids & set(example.categories)]
        with create_project(taxonomy, labelled, examples[2000:]) as project:
            learning.refresh(project)
            auditing.refresh(project)
            clusters = list(describe_clusters(project, examples))
        hits = [cluster for cluster in clusters if cluster[2] in removed_ids]
        recovered_count = len({cluster[2] for cluster in hits})
        print(f"{name}: {recovered_count} of {sorted(removed_ids)} dominate {len(hits)} of {len(clusters)} clusters")
        for words, size, category, count in hits:
            print(f"  {category}, {count} of {size}: {' '.join(words)}")


def benchmark_pseudo_negatives():
    """Train with 30 examples in each of a few medium-sized categories and none elsewhere. Uses training splits only."""
    print("Without | with pseudo-negatives: P@1; mean top probability; precision by default, and at min_precision=0.9")
    for name in ("reuters", "ohsumed23", "odp", "gutenberg"):
        corpus = read_corpus(name)
        examples = shuffle_examples(corpus.examples, 2)
        test_set, pool = examples[:1500], examples[1500:]
        ranked = [
            label for label, _ in Counter(label for example in pool for label in example.categories).most_common()
        ]
        for nonempty_count in (1, 3, 8):
            nonempty_ids = ranked[2:][:nonempty_count]
            members = ([example for example in pool if label in example.categories][:30] for label in nonempty_ids)
            filed = {
                example.document.id: example for category_examples in members for example in category_examples
            }.values()
            training_set = [
                replace(example, categories=tuple(set(example.categories) & set(nonempty_ids))) for example in filed
            ]
            results = [
                _evaluate_partial_training(training_set, corpus.taxonomy, test_set, picked) for picked in (False, True)
            ]
            print(f"{name:10}{nonempty_count:2} filled: {results[0]}  |  {results[1]}", flush=True)


def _evaluate_partial_training(training_set, taxonomy, test_set, picked):
    documents = [example.document for example in test_set]
    model = train(training_set, taxonomy, unsorted=documents if picked else (), picked=picked)
    top_suggestions = [
        (row[0], example) for row, example in zip(model.suggest(documents), test_set, strict=True) if row
    ]
    cells = [
        f"{np.mean([best.category.id in example.categories for best, example in top_suggestions]):.2f}",
        f"{np.mean([best.probability for best, _ in top_suggestions]):.2f}",
    ]
    cells += [
        _format_precision(model.suggest(documents, choice), test_set)
        for choice in (Choice(), Choice(min_precision=0.9))
    ]
    return "; ".join(cells)


def _format_precision(suggestions, examples):
    rows = zip(suggestions, examples, strict=True)
    hits = [
        suggestion.category.id in example.categories
        for row, example in rows
        for suggestion in row
        if suggestion.assigned
    ]
    return f"{np.mean(hits):.2f} of {len(hits):4}" if hits else f"{'none':12}"


def benchmark_out_of_distribution():
    """Measure min_precision=0.9 when some unlabelled documents belong to no category. Uses training splits only."""
    corpus = read_corpus("reuters", keep_unlabelled=True)
    labelled, unlabelled = (
        shuffle_examples([example for example in corpus.examples if bool(example.categories) == has_labels])
        for has_labels in (1, 0)
    )
    books = read_corpus("gutenberg")
    sample = shuffle_examples(books.examples)[:9000]
    removed_ids = {
        label for label, _ in Counter(label for example in sample for label in example.categories).most_common()[1::4]
    }
    remaining = [replace(example, categories=tuple(set(example.categories) - removed_ids)) for example in sample]
    cases = (
        ("reuters", corpus, labelled[:5000], labelled[5000:]),
        ("reuters", corpus, labelled[:5000], labelled[5000:] + unlabelled[:650]),
        ("reuters", corpus, labelled[:7000], labelled[7000:] + unlabelled),
        (
            "gutenberg",
            books,
            [example for example in sample[:6000] if not removed_ids & set(example.categories)],
            remaining[6000:],
        ),
    )
    for name, source, training_set, test_set in cases:
        model, documents = train(training_set, source.taxonomy), [example.document for example in test_set]
        results = (
            model.suggest(documents, Choice(min_precision=0.9), examples=reference) for reference in ((), training_set)
        )
        plain, guarded = (_format_precision(suggestions, test_set) for suggestions in results)
        outlier_rate = np.mean([not example.categories for example in test_set])
        print(f"{name}, {outlier_rate:.0%} fit no category: {plain}; with out-of-distribution detection, {guarded}")


def benchmark_refresh():
    for name in ("reuters", "gutenberg"):
        corpus = read_corpus(name)
        examples = shuffle_examples(corpus.examples)
        with create_project(corpus.taxonomy, examples[:1000], examples[1000:6000]) as project:
            learning.refresh(project)

            def file_and_refresh(project=project, category=examples[0].categories[0]):
                filing.file_documents(project, browsing.listed(project, browsing.View("review"))[:1], category)
                learning.refresh(project)

            time_call(f"{name}: a refresh, 1,000 + 5,000", file_and_refresh, 5)
            time_call(f"{name}: the same with a new tuning", partial(learning.refresh, project, retrain=True), 5)


def benchmark_large_collection():
    corpus = read_corpus("finna")
    documents = [example.document for example in corpus.examples]
    model = train(corpus.examples[:300], corpus.taxonomy)
    scores = model.score(documents[:10_000], keep=24).take_rows(np.arange(len(documents)) % 10_000)
    time_call("the order of 100,000 documents", lambda: review_order(documents, scores, model.settings))
    summaries = [example.document for example in read_corpus("gutenberg").examples]
    time_call("duplicates among 20,000 summaries", lambda: find_duplicates(summaries))
    with create_project(None, [], corpus.examples) as project:
        time_call("duplicates and groups, 100,000 titles", lambda: auditing.refresh(project))
        time_call("the same with nothing to do", lambda: auditing.refresh(project))
        print(time_call("the counts of the lists", lambda: browsing.get_list_counts(project), 5))


if __name__ == "__main__":
    benchmarks = {
        "mistakes": benchmark_mistakes,
        "duplicates": benchmark_duplicates,
        "groups": benchmark_groups,
        "gaps": benchmark_gaps,
        "unfinished": benchmark_pseudo_negatives,
        "unfamiliar": benchmark_out_of_distribution,
        "refresh": benchmark_refresh,
        "large": benchmark_large_collection,
    }
    for benchmark_name in sys.argv[1:] or benchmarks:
        benchmarks[benchmark_name]()
