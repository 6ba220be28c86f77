"""Positive-unlabelled learning: selects unlabelled documents as pseudo-negatives.

If categories are filled one at a time, the training set implies that every document belongs to one of the first few.
Unlabelled documents that are dissimilar to all of those are added as negatives to correct the class priors.
"""

from collections.abc import Sequence

import numpy as np

from pressmark.documents import Document, Example
from pressmark.features.dataset import Dataset
from pressmark.features.similarity import TfidfSample, compute_contrast_scores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.sparse import CsrMatrix, transpose_csr
from pressmark.settings import Settings

_MAX_NONEMPTY_CATEGORIES = 50  # with more, the other categories supply enough negatives
_MIN_EMPTY_LEAF_FRACTION = 0.2
_MIN_UNLABELLED, _MAX_UNLABELLED = 50, 1000
_MIN_ESTIMATION_SIZE, _RELIABLE_CATEGORY_SIZE, _MAX_SAMPLED_POSITIVES = 3, 30, 50
_MAX_LENGTH_RATIO = 3  # of median term counts; titles and abstracts are dissimilar on any subject
_TOP_POSITIVE_FRACTION = 0.3
_MIN_PRIOR = 0.05  # if no leaf is empty
_MAX_UNRELIABLE_PRIOR = 0.18  # for a category below _RELIABLE_CATEGORY_SIZE
_MAX_TOTAL_PRIOR = 0.6  # the priors of a random sample of examples sum to about 1
_MIN_AUC = 0.6  # for separating examples from unlabelled documents; 0.5 is chance
_MAX_UNINFORMATIVE_COUNT, _UNLABELLED_PER_EXAMPLE = 5, 8
_UNINFORMATIVE_PRIOR = 0.1  # assumed, since so few examples cannot estimate it
_EXCLUSION_FACTOR = 1.5  # this multiple of a category's prior is excluded from the negatives


def select_pseudo_negatives(
    examples: Sequence[Example], dataset: Dataset, unsorted: Sequence[Document], picked: bool, settings: Settings
) -> list[Document]:
    """Return as many of `unsorted` as make the class priors of `examples` representative of the collection.

    Return [] if they may be representative already. Unless the examples were `picked` from the same collection,
    they may differ from `unsorted` in style only, so they get pseudo-negatives only if one category has examples.
    """
    nonempty, empty_leaf_count = np.flatnonzero(dataset.category_sizes), np.count_nonzero(dataset.empty_leaf_mask)
    category_sizes, category_count = dataset.category_sizes[nonempty], len(nonempty) + empty_leaf_count
    is_incomplete = (
        picked
        and empty_leaf_count >= _MIN_EMPTY_LEAF_FRACTION * category_count
        and 1 < len(nonempty) <= _MAX_NONEMPTY_CATEGORIES
    )
    has_labels = np.diff(dataset.labels.indptr) > 0
    labelled_count = np.count_nonzero(has_labels)
    # A few examples with the same labels show nothing that tells those categories from the rest of the collection.
    is_uninformative = 0 < labelled_count <= _MAX_UNINFORMATIVE_COUNT and category_sizes.min() == labelled_count
    min_unlabelled_count = _UNLABELLED_PER_EXAMPLE * labelled_count if is_uninformative else _MIN_UNLABELLED
    if not (is_incomplete or is_uninformative or len(nonempty) == 1) or len(unsorted) < min_unlabelled_count:
        return []
    # Sorting by text makes the sample independent of the input order.
    stride = -(-len(unsorted) // _MAX_UNLABELLED)
    sample = sorted(unsorted, key=lambda document: (document.title, document.text))[::stride]
    members = transpose_csr(dataset.labels)
    rows = [
        members.indices[members.indptr[category] : members.indptr[category + 1]][:_MAX_SAMPLED_POSITIVES]
        for category in nonempty
    ]
    used_rows = np.unique(np.concatenate(rows))
    vectors = TfidfSample.from_documents(
        [*(examples[index].document for index in dataset.positions[used_rows]), *sample], settings
    ).vectors
    labelled_vectors, unlabelled_vectors = vectors[: len(used_rows)], vectors[len(used_rows) :]
    shorter, longer = sorted(
        float(np.median(np.diff(matrix.indptr))) for matrix in (labelled_vectors, unlabelled_vectors)
    )
    if longer > _MAX_LENGTH_RATIO * shorter and not is_uninformative:
        return []

    if is_uninformative:
        similarities = compute_contrast_scores(unlabelled_vectors, labelled_vectors, unlabelled_vectors)
        total_prior = _UNINFORMATIVE_PRIOR
        is_excluded = similarities > np.quantile(similarities, 1 - _EXCLUSION_FACTOR * total_prior)
    elif estimate := _estimate_total_prior(
        labelled_vectors,
        unlabelled_vectors,
        [np.searchsorted(used_rows, positive_rows) for positive_rows in rows],
        category_sizes,
        1 / category_count if empty_leaf_count else _MIN_PRIOR,
    ):
        total_prior, is_excluded = estimate
    else:
        return []
    explicit_negative_count = np.count_nonzero(~has_labels & ~dataset.partial_mask)
    negative_count = round(labelled_count * (1 - total_prior) / total_prior) - explicit_negative_count
    candidates = np.random.default_rng(0).permutation(
        np.flatnonzero(~is_excluded & (np.diff(unlabelled_vectors.indptr) > 0))
    )
    return [sample[index] for index in candidates[: max(negative_count, 0)]]


def _estimate_total_prior(
    labelled_vectors: CsrMatrix,
    unlabelled_vectors: CsrMatrix,
    rows: list[IntArray],
    category_sizes: IntArray,
    min_prior: float,
) -> tuple[float, BoolArray] | None:
    """Return the fraction of the unlabelled documents that belongs to the categories, and a mask of the likely ones.

    `rows` lists each category's rows in `labelled_vectors`. Returns None if the examples may be a random sample.
    """
    is_excluded, total_prior = np.zeros(unlabelled_vectors.shape[0], bool), 0.0
    max_labelled_scores, max_unlabelled_scores = (
        np.full(labelled_vectors.shape[0], -np.inf),
        np.full(len(is_excluded), -np.inf),
    )
    for size, positive_rows in zip(category_sizes.tolist(), rows, strict=True):
        labelled_scores, unlabelled_scores, prior = _estimate_class_prior(
            labelled_vectors, positive_rows, unlabelled_vectors
        )
        # Positives found by one search query underestimate the prior, so the uniform prior is a lower bound.
        prior = max(_cap_prior(prior, size, category_sizes), min_prior)
        if (total_prior := total_prior + prior) > _MAX_TOTAL_PRIOR:
            return None
        is_excluded |= unlabelled_scores > np.quantile(unlabelled_scores, 1 - _EXCLUSION_FACTOR * prior)
        max_labelled_scores = np.maximum(max_labelled_scores, labelled_scores)
        max_unlabelled_scores = np.maximum(max_unlabelled_scores, unlabelled_scores)
    if np.mean(max_labelled_scores[:, None] > max_unlabelled_scores) < _MIN_AUC:
        return None
    return total_prior, is_excluded


def _estimate_class_prior(
    labelled: CsrMatrix, positive_rows: IntArray, unlabelled: CsrMatrix
) -> tuple[FloatArray, FloatArray, float]:
    """Return a category's similarity scores for `labelled` and `unlabelled`, and its prior among `unlabelled`.

    The estimate assumes that only positives score as high as the top _TOP_POSITIVE_FRACTION of `positive_rows`.
    """
    positives = labelled[positive_rows]
    labelled_scores, positive_scores, unlabelled_scores = (
        compute_contrast_scores(vectors, positives, unlabelled) for vectors in (labelled, positives, unlabelled)
    )
    labelled_scores[positive_rows] = positive_scores
    cutoff = np.quantile(positive_scores, 1 - _TOP_POSITIVE_FRACTION)
    return labelled_scores, unlabelled_scores, float(np.mean(unlabelled_scores >= cutoff)) / _TOP_POSITIVE_FRACTION


def _cap_prior(prior: float, size: int, category_sizes: IntArray) -> float:
    """Return `prior`, capped by the category's label frequency if its `size` is too small for a reliable estimate."""
    label_fraction = size / int(category_sizes.sum())
    if size >= _RELIABLE_CATEGORY_SIZE:
        return prior
    # A singleton category indicates a random sample, to which _MAX_UNRELIABLE_PRIOR does not apply.
    return min(
        label_fraction if size < _MIN_ESTIMATION_SIZE else prior,
        2 * label_fraction,
        1 if category_sizes.min() == 1 else _MAX_UNRELIABLE_PRIOR,
    )
