"""Times each component, method, explanation and evaluation, in milliseconds, on synthetic collections.

python -m tests.benchmarks.growth_learning [PART...] [SHAPE...] [--keep DIRECTORY]

By default all parts run on 300, 3,000 and 30,000 examples in 100 categories, with twice as many unlabelled documents.
Each other shape scales one further dimension.
"""

import tempfile
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tests.benchmarks import growth
from tests.benchmarks.growth import Shape

from pressmark import Choice, Settings, Taxonomy, evaluate, match_labels, read_documents, read_taxonomy, train
from pressmark.audit.duplicates import find_duplicates
from pressmark.audit.groups import find_groups
from pressmark.audit.mistakes import find_all_mistakes, find_mistakes
from pressmark.audit.order import review_order
from pressmark.components.registry import COMPONENT_CLASSES

SHAPES = {
    "small": Shape(900, 100, 300),
    "usual": Shape(9_000, 100, 3_000),
    "tenfold": Shape(90_000, 100, 30_000),
    "thousand": Shape(9_000, 1_000, 3_000),
    "myriad": Shape(9_000, 10_000, 3_000),
    "long": Shape(900, 100, 300, words_per_document=8_000),
    "labels": Shape(9_000, 1_000, 3_000, labels_per_example=20),
    "deep": Shape(9_000, 1_000, 3_000, children_per_category=1, root_count=20, parents_per_category=2),
}
SETTINGS = Settings(language="en")
RESULTS = growth.ResultTable()


@dataclass
class Workload:
    taxonomy: Taxonomy
    examples: list
    unsorted: list

    def train_model(self, **settings):
        return train(self.examples, self.taxonomy, replace(SETTINGS, **settings))

    @cached_property
    def model(self):
        return time_call("train", self.train_model)

    @cached_property
    def scores(self):
        model = self.model
        return time_call("score", lambda: model.score(self.unsorted, keep=24))


def time_call(feature, action):
    start = time.perf_counter()
    result = action()
    RESULTS.record_timing(feature, [time.perf_counter() - start])
    return result


def benchmark_methods(workload):
    model, scores = workload.model, workload.scores
    for name in model.methods:
        time_call(f"decide by {name}", lambda name=name: model.decide(scores, Choice(name), 12))
    for rule in ("scut:global", "scut:category", "rcut:3", "pcut"):
        time_call(f"decide with {rule}", lambda rule=rule: model.decide(scores, Choice(threshold=rule), 12))
    time_call("decide for a precision", lambda: model.facing(scores).decide(scores, Choice(min_precision=0.9), 12))


def benchmark_explanation(workload):
    model, suggestions = workload.model, workload.model.decide(workload.scores, top=3)
    listed = [[suggestion.category.id for suggestion in suggestions[row]] for row in range(len(workload.unsorted))]
    time_call("explain ten documents", lambda: [model.explain(document) for document in workload.unsorted[:10]])
    time_call("breakdowns of all", lambda: sum(map(len, model.explain_batch(workload.unsorted, listed))))
    time_call("weights by category", lambda: model.compute_category_weights(Choice("lc3")))


def benchmark_evaluation(workload):
    third = len(workload.examples) // 3
    time_call("quality", workload.model.quality)
    time_call(
        "evaluate on a test set",
        lambda: evaluate(workload.examples[third:], workload.taxonomy, workload.examples[:third], SETTINGS),
    )
    time_call("cross-validate", lambda: evaluate(workload.examples, workload.taxonomy, settings=SETTINGS))


def benchmark_audit(workload):
    model, scores, labelled = workload.model, workload.scores, [example.document for example in workload.examples]
    time_call("order the review", lambda: review_order(workload.unsorted, scores, SETTINGS, labelled))
    time_call("possible mistakes", lambda: find_mistakes(model))
    time_call("check all labels", lambda: find_all_mistakes(model, workload.examples, workload.taxonomy))
    time_call("duplicates", lambda: find_duplicates(workload.unsorted))
    time_call("groups", lambda: find_groups(workload.unsorted, SETTINGS))


def benchmark_components(workload):
    for name in (name for name in COMPONENT_CLASSES if name != "meaning"):
        time_call(
            f"{name} alone", lambda name=name: workload.train_model(components=(name,)).suggest(workload.unsorted)
        )


def benchmark_options(workload):
    for selection in ("df", "ig", "chi2", "mi", "ts"):
        time_call(
            f"train on words by {selection}", lambda by=selection: workload.train_model(max_words=5000, selection=by)
        )
    time_call("train on the top level", lambda: workload.train_model(depth=1))
    time_call("train with a search", lambda: workload.train_model(search=True))


def load_workload(directory, shape):
    collection = growth.Collection(directory)
    if not collection.extra_records.exists():
        growth.write_files(collection, shape)
    documents = read_documents([collection.records]).documents
    labelling = match_labels(documents, read_taxonomy(collection.taxonomy).taxonomy)
    return Workload(
        labelling.taxonomy, labelling.examples(documents), [document for document in documents if not document.labels]
    )


def main():
    parts = {
        part.__name__.removeprefix("benchmark_"): part
        for part in (
            benchmark_methods,
            benchmark_explanation,
            benchmark_evaluation,
            benchmark_audit,
            benchmark_components,
            benchmark_options,
        )
    }
    arguments = growth.parse_arguments(__doc__, parts, SHAPES)
    for name in arguments.shapes:
        with tempfile.TemporaryDirectory() as scratch:
            RESULTS.shape = name
            workload = load_workload((arguments.keep or Path(scratch)) / f"learning-{name}", SHAPES[name])
        train(workload.examples[:20], workload.taxonomy, SETTINGS).suggest(workload.unsorted[:20])  # loads the kernels
        for part in arguments.parts:
            parts[part](workload)
    RESULTS.print_table("ms", arguments.shapes)


if __name__ == "__main__":
    main()
