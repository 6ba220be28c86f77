"""Formats an evaluation as text tables or as JSON data."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pressmark.evaluation.results import Evaluation
from pressmark.evaluation.summary import CATEGORY_MEASURES, describe_mudof_accuracy, summarize_evaluation

_TABLE_COLUMNS = (
    ("micro_f1", "micro_precision", "micro_recall", "macro_f1", "macro_precision", "macro_recall"),
    ("micro_bep", "macro_bep", "top10_bep", "other_bep", "p_at_1", "p_at_3", "p_at_5", "ndcg_at_5"),
)
_MAX_CATEGORY_ROWS = 250


def build_json_report(evaluation: Evaluation) -> dict[str, Any]:
    """Return `evaluation` as the JSON-serializable dictionary that `pressmark evaluate` writes."""
    by_method = {name: asdict(metrics.categories) for name, metrics in evaluation.methods.items()}
    categories = {
        category.id: {
            "label": category.label,
            "examples": int(evaluation.category_sizes[row]),
            "positives": int(evaluation.positive_counts[row]),
            "methods": {
                name: {
                    measure: round(float(values[row]), 5)
                    for measure, values in metrics.items()
                    if measure in CATEGORY_MEASURES
                }
                for name, metrics in by_method.items()
            },
        }
        for row, category in enumerate(evaluation.categories)
    }
    return {
        "documents": evaluation.document_count,
        "methods": {name: dict(metrics.measures) for name, metrics in evaluation.methods.items()},
        "categories": categories,
        "mudof": {"coefficients": evaluation.mudof_coefficients, "picked_best": evaluation.mudof_picked_best},
    }


def format_text_report(evaluation: Evaluation, method: str) -> Iterator[str]:
    """Yield the report's lines: per-category metrics of `method`, all methods, MUDOF's coefficients and a summary."""
    category_metrics = asdict(evaluation.methods[method].categories)
    by_size = (-evaluation.category_sizes).argsort(kind="stable")
    rows = [
        [
            " ".join(evaluation.categories[row].label.split())[:40],
            evaluation.category_sizes[row],
            evaluation.positive_counts[row],
        ]
        + [float(values[row]) for values in category_metrics.values()]
        for row in by_size[:_MAX_CATEGORY_ROWS]
    ]
    yield from _format_table([f"category (by {method})", "examples", "tested", *category_metrics], rows)
    if len(by_size) > _MAX_CATEGORY_ROWS:
        yield f"These are the largest {_MAX_CATEGORY_ROWS} of {len(by_size):,} categories; the JSON has all.\n"
    measures = evaluation.methods[method].measures
    hierarchy_columns = (
        ("hierarchical_f1", "hierarchical_f1_with_broader")
        if measures["hierarchical_f1"] != measures["micro_f1"]
        else ()
    )
    for names in filter(None, (*_TABLE_COLUMNS, hierarchy_columns)):
        rows = [
            [name, *(metrics.measures[measure] for measure in names)] for name, metrics in evaluation.methods.items()
        ]
        yield from _format_table(["method", *names], rows)
    coefficients = evaluation.mudof_coefficients
    rows = [
        [name, *(by_characteristic[name] for by_characteristic in coefficients.values())]
        for name in next(iter(coefficients.values()))
    ]
    yield from _format_table(["MUDOF coefficient", *coefficients], rows)
    yield describe_mudof_accuracy(evaluation) + "\n"
    yield from summarize_evaluation(evaluation, method).format_lines()


def _format_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    cells = [header, *([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)]
    name_width, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *values in cells:
        yield "  ".join([name.ljust(name_width), *map(str.rjust, values, widths, strict=False)])
    yield ""
