"""Prints the tables of docs/figures.md that come from end-to-end runs of `pressmark sort`.

python -m tests.benchmarks.figures TABLE...    from: annif left_out honesty few meaning hierarchy first_run
"""

import json
import os
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.corpora import CORPUS_NAMES, import_compare_script, read_corpus

from pressmark import Choice, Taxonomy, evaluate, train
from pressmark.decision.parent_fallback import ParentFallback
from pressmark.evaluation.metrics import GroundTruth
from pressmark.features.dataset import LabelEncoder
from pressmark.method_catalog import COMPONENTS

ENGLISH_CORPORA = CORPUS_NAMES[:4]


def print_row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.3f}".removeprefix("0") if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def run_system(name, *options, examples=None, system="pressmark"):
    return import_compare_script().measure(import_compare_script().read_corpus(name, examples), system, list(options))


def run_plain_svm(name):
    corpus = import_compare_script().read_corpus(name, None)
    training_set, test_set = corpus.train.records, corpus.test.records
    with tempfile.TemporaryDirectory() as directory:
        source, target = Path(directory, "in.json"), Path(directory, "out.json")
        texts, unsorted = ([record.text for record in part] for part in (training_set, test_set))
        source.write_text(json.dumps([texts, [sorted(record.labels) for record in training_set], unsorted]))
        cost = import_compare_script().run([[sys.executable, "-m", "tests.benchmarks.plain_svm", source, target]])
        predictions = dict(zip((record.id for record in test_set), json.loads(target.read_text()), strict=True))
    return import_compare_script().score(predictions, test_set) | cost


def print_annif_table():
    for name in CORPUS_NAMES:
        results = {"Pressmark": run_system(name), "Annif Parabel": run_system(name, system="parabel")}
        if name != "finna":  # one LinearSVC for each of its 21,000 categories would not fit in memory
            results["scikit-learn"] = run_plain_svm(name)
        for system, result in results.items():
            metrics = (result[key] for key in ("P@1", "nDCG@5", "F1@5", "microF1", "macroF1"))
            print_row(name, system, *metrics, f"{result['seconds']:.1f}", round(result["MB"]))


def print_ablation_table():
    default_components = [name for name in COMPONENTS if name != "meaning"]
    baselines = {name: run_system(name) for name in CORPUS_NAMES}
    for missing in default_components:
        cells = []
        for name in CORPUS_NAMES:
            applicable = [component for component in default_components if component != "hnb" or name == "gutenberg"]
            result = missing in applicable and run_system(name, "--components", ",".join(set(applicable) - {missing}))
            changes = (
                f"{1000 * (result[key] - baselines[name][key]):+.0f}" for key in ("nDCG@5", "microF1", "macroF1")
            )
            cells.append(" / ".join(changes) if result else "")
        print_row(f"`{missing}`", *cells)


def print_calibration_table():
    for name in CORPUS_NAMES:
        for examples in (100, 300, None):
            cells = [run_system(name, examples=examples)["ECE"]]
            for precision in ("0.9", "0.95"):
                result = run_system(name, "--min-precision", precision, examples=examples)
                labels = sum(len(record.labels) for record in import_compare_script().read_corpus(name, 0).test.records)
                assigned_count = round(result["recall"] * labels / (result["precision"] or 1))
                cells.append(
                    f"{result['precision']:.3f} of {assigned_count:,}, recall {result['recall']:.2f}"
                    if assigned_count
                    else "none"
                )
            print_row(name, examples or "all", *cells)


def print_few_shot_table():
    for examples, *options in ((300,), (300, "--meaning"), (0,), (0, "--meaning")):
        print_row(
            examples,
            *options or [""],
            *(run_system(name, *options, examples=examples)["P@1"] for name in ENGLISH_CORPORA),
        )


def print_embedding_table():
    for name in (*ENGLISH_CORPORA[:3], "finna"):
        result = run_system(name, "--meaning")
        print_row(
            name,
            *(result[key] for key in ("P@1", "nDCG@5", "microF1", "macroF1")),
            f"{result['seconds']:.0f}",
            round(result["MB"]),
        )


def print_hierarchy_table():
    training_set, test_set = (read_corpus("gutenberg", part) for part in ("train", "test"))
    result = evaluate(training_set.examples, training_set.taxonomy, test_set.examples).methods["blend"].measures
    print_row(
        "with the hierarchy", *(result[key] for key in ("micro_f1", "hierarchical_f1", "hierarchical_f1_with_broader"))
    )
    flat = Taxonomy(tuple(replace(category, parents=()) for category in training_set.taxonomy))
    model = train(training_set.examples, flat)
    predictions = model.get_decider(Choice()).predict(
        scores := model.score([example.document for example in test_set.examples])
    )
    labels = LabelEncoder(flat, 0).encode_labels(example.categories for example in test_set.examples)
    result = (
        GroundTruth(
            scores.pairs, labels, model.context.category_sizes, ParentFallback(training_set.taxonomy).ancestor_matrix
        )
        .compute_metrics(*predictions[:4])
        .measures
    )
    print_row("trained as if flat", result["micro_f1"], result["hierarchical_f1"], "")


def print_first_run_table():
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        print_row(*(f"{run_system('reuters')['seconds']:.1f}" for _ in ("cold", "warm")))
        del os.environ["NUMBA_CACHE_DIR"]


if __name__ == "__main__":
    os.environ.setdefault("PRESSMARK", shlex.join([sys.executable, "-m", "pressmark_app"]))
    tables = {
        "annif": print_annif_table,
        "left_out": print_ablation_table,
        "honesty": print_calibration_table,
        "few": print_few_shot_table,
        "meaning": print_embedding_table,
        "hierarchy": print_hierarchy_table,
        "first_run": print_first_run_table,
    }
    for table_name in sys.argv[1:]:
        print(f"\n{table_name}")
        tables[table_name]()
