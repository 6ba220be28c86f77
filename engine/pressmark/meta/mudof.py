"""MUDOF: predicts each component's error in a category from the category's characteristics (Lai, 2001, ch. 5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.features.feature_selection import iterate_association_scores
from pressmark.numeric.array_types import BoolArray, FloatArray
from pressmark.numeric.logistic import logit, sigmoid
from pressmark.numeric.sparse import (
    CsrMatrix,
    invert_nonzero,
    keep_top_k,
    reduce_rows,
    stack_rows,
    sum_rows,
    transpose_csr,
)
from pressmark.progress import Progress

CHARACTERISTICS = (
    *("PosTr", "PosTu", "AvgDocLen", "AvgTermVal", "AvgMaxTermVal", "AvgMinTermVal"),
    *("AvgTermThre", "AvgTopInfoGain"),
)
_TERM_THRESHOLD = 0.15
_TOP_TERM_COUNT = 20
_MAX_INFORMATION_GAIN_DOCUMENTS = 20_000
_RIDGE_ALPHA = 3.0
_ERROR_MARGIN = 0.05


def compute_characteristics(words: CsrMatrix, labels: CsrMatrix, progress: Progress) -> FloatArray:
    """Return a (categories, 7) array: each category's positive count, then the six averages of CHARACTERISTICS.

    `words` is the (documents, terms) weight matrix and `labels` the (documents, categories) label matrix.
    """
    indptr, values = words.indptr, words.data
    term_counts = np.diff(indptr)
    by_document = [
        term_counts,
        sum_rows(words) * invert_nonzero(term_counts),
        reduce_rows(np.maximum, indptr, values),
        reduce_rows(np.minimum, indptr, values),
        reduce_rows(np.add, indptr, (values > _TERM_THRESHOLD).astype(np.float32)),
    ]
    members = transpose_csr(labels)
    positive_counts = sum_rows(members)
    sample = words[:_MAX_INFORMATION_GAIN_DOCUMENTS], transpose_csr(labels[:_MAX_INFORMATION_GAIN_DOCUMENTS])
    gains = stack_rows(
        [keep_top_k(table, _TOP_TERM_COUNT) for table in iterate_association_scores(*sample, "ig", progress)]
    )
    averages = members @ np.stack(by_document, axis=1, dtype=np.float32) * invert_nonzero(positive_counts)[:, None]
    return np.column_stack([positive_counts, averages, sum_rows(gains) / _TOP_TERM_COUNT])


@dataclass(frozen=True)
class ErrorModel:
    """One ridge regression per component, from standardized characteristics to the log-odds of its error."""

    coefficients: FloatArray  # (components, 1 + characteristics); the intercept is first
    predicted_errors: FloatArray  # (components, categories)


def fit_error_model(
    training_characteristics: Sequence[FloatArray],
    validation_characteristics: Sequence[FloatArray],
    break_even: FloatArray,
) -> ErrorModel:
    """Return the error model fitted on each fold's characteristics, with 1 − `break_even` as the error.

    `break_even` has shape (components, categories). Without usable data, all predicted errors are 0.5.
    The ridge solution is in closed form, because importing scikit-learn would add 0.6 s to every training.
    """
    fallback = ErrorModel(np.zeros((len(break_even), 1 + len(CHARACTERISTICS))), np.full_like(break_even, 0.5))
    if not training_characteristics:
        return fallback
    training_means = _average_over_folds(training_characteristics)
    validation_means = _average_over_folds(validation_characteristics)
    has_validation_positives: BoolArray = validation_means[:, 0] > 0
    log_positive_counts = np.log1p(np.column_stack([training_means[:, 0], validation_means[:, 0]]))
    fit_features = np.column_stack([log_positive_counts, training_means[:, 1:]])
    predict_features = np.column_stack(
        [log_positive_counts, np.where(has_validation_positives[:, None], validation_means, training_means)[:, 1:]]
    )
    usable = has_validation_positives & (training_means[:, 0] > 0)
    if not usable.any():
        return fallback
    mean, deviation = fit_features[usable].mean(axis=0), fit_features[usable].std(axis=0)
    scale = invert_nonzero(deviation * (deviation > 1e-6))
    design = (fit_features[usable] - mean) * scale
    response = logit(1 - break_even[:, usable].T, _ERROR_MARGIN)
    intercepts = response.mean(axis=0)
    slopes = np.linalg.solve(design.T @ design + _RIDGE_ALPHA * np.eye(len(CHARACTERISTICS)), design.T @ response)
    # Clipping to the fitted range prevents extrapolation.
    inputs = ((predict_features - mean) * scale).clip(design.min(axis=0), design.max(axis=0))
    predicted = sigmoid(intercepts + inputs @ slopes).T
    return ErrorModel(np.column_stack([intercepts, slopes.T]), predicted.astype(np.float32))


def _average_over_folds(folds: Sequence[FloatArray]) -> FloatArray:
    """Return the mean over `folds`; the six averages skip folds in which the category has no positives."""
    stack = np.stack(folds)
    mean: FloatArray = stack.sum(axis=0) * invert_nonzero((stack[:, :, :1] > 0).sum(axis=0))
    mean[:, 0] = stack[:, :, 0].mean(axis=0)
    return mean
