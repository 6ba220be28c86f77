"""The result types of an evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.taxonomy import Category


@dataclass(frozen=True)
class CategoryMetrics:
    """Each array has one value per entry of `Evaluation.categories`."""

    precision: FloatArray
    recall: FloatArray
    f1: FloatArray
    bep: FloatArray
    proposed: IntArray  # predicted document count; where it is 0, precision is undefined and reported as 0


@dataclass(frozen=True)
class PrecisionRecallCurve:
    """Precision and recall at descending thresholds, and the operating point of the selected rule."""

    thresholds: FloatArray
    precision: FloatArray
    recall: FloatArray
    operating_precision: float
    operating_recall: float


@dataclass(frozen=True)
class MethodMetrics:
    # micro_ and macro_ precision, recall, f1 and bep; top10_bep, other_bep; p_at_1, p_at_3, p_at_5; ndcg_at_5;
    # hierarchical_f1
    measures: Mapping[str, float]
    categories: CategoryMetrics
    curve: PrecisionRecallCurve


@dataclass(frozen=True)
class Evaluation:
    document_count: int
    categories: tuple[Category, ...]  # those with at least one positive in the test set
    category_sizes: IntArray  # training example count per category
    positive_counts: IntArray  # test document count per category
    methods: Mapping[str, MethodMetrics]
    mudof_coefficients: Mapping[str, Mapping[str, float]]  # component -> characteristic -> coefficient
    mudof_picked_best: float  # fraction of the categories in which MUDOF selected the best component
    effective_sample_size: int | None = None  # set if the documents are importance-weighted
    pseudo_negative_count: int = 0  # evaluated in addition to document_count
