"""Replicates the two papers' experiments and rewrites docs/papers.md.

python -m tests.benchmarks.papers
"""

import time
from dataclasses import replace

from tests.benchmarks.corpora import REPOSITORY_ROOT, read_corpus

from pressmark import Choice, Settings, evaluate, train
from pressmark.evaluation.comparison import compare_methods
from pressmark.evaluation.summary import describe_mudof_accuracy
from pressmark.features.dataset import LabelEncoder
from pressmark.progress import NO_PROGRESS

# Lai (2001), chapter 8: the break-even point, micro-averaged, macro-averaged, and over the ten largest categories.
THESIS = {
    "rocchio": (0.776, 0.578, 0.752),
    "wh": (0.820, 0.649, 0.838),
    "knn": (0.802, 0.607, 0.780),
    "svm": (0.841, 0.640, 0.825),
    "gisr": (0.830, 0.625, 0.818),
    "gisw": (0.845, 0.655, 0.857),
    "lc1": (0.860, 0.647, 0.858),
    "lc2": (0.861, 0.649, 0.862),
    "lc3": (0.858, 0.644, 0.859),
    "mudof": (0.847, 0.659, 0.857),
    "mudof2": (0.863, 0.653, 0.861),
}
THESIS_IDEAL = {"ideal": (0.868, 0.692, 0.863)}
THESIS_OHSUMED = {
    "rocchio": (0.504, 0.442, 0.488),
    "wh": (0.552, 0.484, 0.551),
    "knn": (0.534, 0.466, 0.505),
    "svm": (0.539, 0.485, 0.497),
    "gisr": (0.575, 0.496, 0.542),
    "gisw": (0.583, 0.483, 0.566),
    "lc1": (0.591, 0.510, 0.576),
    "lc2": (0.582, 0.501, 0.574),
    "lc3": (0.591, 0.511, 0.574),
    "mudof": (0.561, 0.501, 0.542),
    "ideal": (0.607, 0.560, 0.585),
}
THESIS_COMPONENTS = tuple(THESIS)[:6]
BEP = ("micro_bep", "macro_bep", "top10_bep")
F1 = ("micro_precision", "micro_recall", "micro_f1", "macro_f1")
F1_TITLES = ("Micro precision", "Micro recall", "Micro-F1", "Macro-F1")
MIN_TIME_RATIO = 1.25  # a smaller ratio of run times is within the measurement noise
# The second paper gives no extra weight to a text's opening.
UNWEIGHTED_SETTINGS = Settings(language="en", opening_weight=1)


def format_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def format_findings(*claims):
    return format_table(
        ["The paper's claim", "Replication"],
        [[text, f"{'Holds' if holds else '**Does not hold**'}: {detail}"] for text, holds, detail in claims],
    )


def replicate_thesis(name, published, tuning):
    training_set, test_set = (read_corpus(name, part, keep_unlabelled=True) for part in ("train", "test"))
    evaluation = evaluate(
        training_set.examples,
        training_set.taxonomy,
        test_set.examples,
        Settings(components=THESIS_COMPONENTS, tuning=tuning),
    )
    results = {method: [metrics.measures[key] for key in BEP] for method, metrics in evaluation.methods.items()}
    rows = [
        [
            f"`{method}`",
            *(value for pair in zip(results[method], published.get(method, "–––"), strict=True) for value in pair),
        ]
        for method in (*THESIS, "vote", "borg", "ideal", "blend")
    ]
    micro = {method: values[0] for method, values in results.items()}
    best, worst_sum = max(THESIS_COMPONENTS, key=micro.get), min(("lc1", "lc2", "lc3"), key=micro.get)
    beaten = [component for component in THESIS_COMPONENTS if micro["mudof"] > micro[component]]
    return "\n\n".join(
        [
            format_table(["Method", "Micro", "Thesis", "Macro", "Thesis", "Top ten", "Thesis"], rows),
            format_findings(
                (
                    "Each linear combination beats every component",
                    micro[worst_sum] > micro[best],
                    f"`{worst_sum}` has {micro[worst_sum]:.3f}, `{best}` {micro[best]:.3f}",
                ),
                ("MUDOF beats most components", len(beaten) > 3, f"it beats {len(beaten)} of 6"),
                (
                    "MUDOF2 is at least as good as LC2 (on Reuters)",
                    round(micro["mudof2"], 3) >= round(micro["lc2"], 3),
                    f"{micro['mudof2']:.3f} against {micro['lc2']:.3f}",
                ),
                ("GIS-W is the best component", best == "gisw", f"the best is `{best}`"),
            ),
            describe_mudof_accuracy(evaluation),
        ]
    )


def replicate_title_weights():
    training_set, test_set = (read_corpus("reuters", part) for part in ("train", "test"))
    rows = []
    for weight in (0, 1, 3, 7, 17):
        evaluation = evaluate(
            training_set.examples,
            training_set.taxonomy,
            test_set.examples,
            replace(UNWEIGHTED_SETTINGS, title_weight=weight),
        )
        rows.append(
            [weight, *(evaluation.methods[method].measures[key] for method in ("nb", "blend") for key in F1[2:])]
        )
    best = max(rows, key=lambda row: row[1])[0]
    header = ["Title weight", "`nb` micro-F1", "`nb` macro-F1", "`blend` micro-F1", "`blend` macro-F1"]
    return f"{format_table(header, rows)}\n\n" + format_findings(
        (
            "Weighting the title helps Naive Bayes",
            rows[2][1] > rows[1][1],
            f"{rows[2][1]:.3f} at 3, {rows[1][1]:.3f} at 1",
        ),
        ("The optimal weight is about 3", best == 3, f"for `nb` it is {best}"),
    )


def replicate_naive_bayes():
    training_set, test_set = (read_corpus("gutenberg", part) for part in ("train", "test"))
    labels = LabelEncoder(training_set.taxonomy, 0).encode_labels(example.categories for example in test_set.examples)
    rows = []
    for name in ("nb", "hnb"):
        settings = replace(UNWEIGHTED_SETTINGS, components=(name,))
        train(training_set.examples[:50], training_set.taxonomy, settings)  # loads the kernels
        started = time.perf_counter()
        model = train(training_set.examples, training_set.taxonomy, settings)
        trained = time.perf_counter()
        scores = model.score([example.document for example in test_set.examples])
        times = f"{trained - started:.2f} s", f"{time.perf_counter() - trained:.2f} s"

        def compute_f1_metrics(threshold, model=model, scores=scores, name=name):
            sample = model.make_test_sample(scores, labels, Choice(threshold=threshold))
            return [compare_methods([sample], NO_PROGRESS).methods[name].measures[key] for key in F1]

        rows.append([f"`{name}`", *compute_f1_metrics("scut:category"), *times])
    threshold_rows = [
        [f"`{rule}`", *compute_f1_metrics(rule)]
        for rule in ("scut:global", "scut:category", *(f"rcut:{k}" for k in range(1, 6)))
    ]
    flat, hierarchical = rows
    scut, rcut = max(threshold_rows[:2], key=lambda row: row[3]), max(threshold_rows[2:], key=lambda row: row[3])
    return "\n\n".join(
        [
            format_table(["With `scut:category`", *F1_TITLES, "Training, with cross-validation", "Prediction"], rows),
            format_table(["`hnb` with", *F1_TITLES], threshold_rows),
            format_findings(
                (
                    "The hierarchy raises macro-F1 (0.402 to 0.422)",
                    hierarchical[4] > flat[4],
                    f"{flat[4]:.3f} to {hierarchical[4]:.3f}",
                ),
                (
                    "It lowers micro-F1 (0.808 to 0.788)",
                    hierarchical[3] < flat[3],
                    f"{flat[3]:.3f} to {hierarchical[3]:.3f}",
                ),
                (
                    "It trains more slowly (9 s to 558 s)",
                    parse_seconds(hierarchical[5]) > MIN_TIME_RATIO * parse_seconds(flat[5]),
                    f"{flat[5]} to {hierarchical[5]}",
                ),
                (
                    "It predicts faster (106 s to 43 s)",
                    MIN_TIME_RATIO * parse_seconds(hierarchical[6]) < parse_seconds(flat[6]),
                    f"{flat[6]} to {hierarchical[6]}; we score every branch, not only the most probable",
                ),
                ("RCut is best with k = 1", rcut[0] == "`rcut:1`", f"the best is {rcut[0]}"),
                (
                    "SCut is well ahead of RCut in micro-F1 (0.788 against 0.703)",
                    scut[3] > rcut[3] + 0.02,
                    f"{scut[3]:.3f} against {rcut[3]:.3f}",
                ),
            ),
        ]
    )


def parse_seconds(cell):
    return float(cell.removesuffix(" s"))


def main():
    page = f"""# Replication of the two papers

`python -m tests.benchmarks.papers` writes this page. [Figures](figures.md) names the corpora and the hardware, and
[Methods](methods.md) says where our components differ from the papers'.

## Lai, *New Learning Strategies for Automatic Text Categorization* (2001)

Precision-recall break-even points, with the six components at their default hyperparameters. The thesis does not
specify its interpolation, which matters in very small categories, so the macro averages are only roughly comparable.
Its claims are tested on the micro average.

### Reuters-21578

The ModApte split, 90 categories. As in the thesis, the last 3,603 of the 9,603 training stories are held out
to fit the meta-models.

{replicate_thesis("reuters", THESIS | THESIS_IDEAL, 3603)}

### OHSUMED

The thesis used 119 heart-disease headings, which we lack. Ours are the 23 disease classes of `ohsumed23`, with
the meta-models fitted by cross-validation, so only the ranking of the methods is comparable.

{replicate_thesis("ohsumed23", THESIS_OHSUMED, 0)}

## Calvo, Lee and Li, *Managing Content with Automatic Document Classification*

The paper used RCV1 and a branch of the Open Directory, which we lack. These runs have `--opening-weight 1`.

### Title weight, on Reuters-21578

{replicate_title_weights()}

### Flat against hierarchical Naive Bayes, and SCut against RCut, on `gutenberg`

{replicate_naive_bayes()}
"""
    (REPOSITORY_ROOT / "docs" / "papers.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
