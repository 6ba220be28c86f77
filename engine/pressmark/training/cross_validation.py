"""Cross-validation: fold masks and out-of-fold meta-features."""

from collections.abc import Iterator, Sequence

import numpy as np

from pressmark.components.ensemble import SCORING_BATCH_SIZE, fit_ensemble
from pressmark.errors import PressmarkError
from pressmark.features.dataset import PSEUDO_NEGATIVE_POSITION, Dataset
from pressmark.features.vectorizer import DocumentVectors
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.mudof import compute_characteristics
from pressmark.numeric.array_types import BoolArray, FloatArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.progress import Progress
from pressmark.settings import Settings

FOLD_COUNT = 5
_MAX_MASKED_LEAVES = 5
_MIN_MEAN_EXAMPLE_COUNT = 20  # per non-empty category
_SMALL_CATEGORY_SIZE = 10
_TARGET_HELD_OUT_COUNT = 10_000
_MAX_FLOAT32_PAIRS = 100_000  # larger folds use float16: the memory saved outweighs the conversion time


def make_fold_masks(dataset: Dataset, holdout_count: int) -> list[BoolArray]:
    """Return one validation mask per fold; duplicate documents share a fold.

    A large dataset gets only enough folds to hold out about _TARGET_HELD_OUT_COUNT examples.
    If `holdout_count` > 0, return a single mask that selects the last `holdout_count` examples.
    Raises PressmarkError if that leaves no training example.
    """
    example_count, is_fully_labelled = len(dataset.groups), ~dataset.partial_mask
    if holdout_count:
        validation_mask = np.isin(dataset.groups, dataset.groups[dataset.positions >= example_count - holdout_count])
        if validation_mask.all():
            raise PressmarkError(
                f"Tuning on the last {holdout_count} of {example_count} examples leaves none to train on."
            )
        return [validation_mask & is_fully_labelled]
    partition_count = max(FOLD_COUNT, round(example_count / _TARGET_HELD_OUT_COUNT))
    fold_count = min(FOLD_COUNT, max(1, _TARGET_HELD_OUT_COUNT * partition_count // max(example_count, 1)))
    masks = [(dataset.groups % partition_count == fold) & is_fully_labelled for fold in range(fold_count)]
    return [validation_mask for validation_mask in masks if validation_mask.any() and not validation_mask.all()]


def run_folds(
    dataset: Dataset, fold_masks: Sequence[BoolArray], components: Sequence[str], settings: Settings, progress: Progress
) -> list[FoldResult]:
    """Return the result of `run_fold` for each of `fold_masks`, computed sequentially."""
    steps = enumerate(zip(fold_masks, progress.split_range([1] * len(fold_masks)), strict=True), 1)
    return [
        run_fold(
            dataset,
            validation_mask,
            components,
            settings,
            fold_progress.make_subrange(0, 1, f"Fold {fold_number} of {len(fold_masks)}"),
        )
        for fold_number, (validation_mask, fold_progress) in steps
    ]


def run_fold(
    dataset: Dataset, validation_mask: BoolArray, components: Sequence[str], settings: Settings, progress: Progress
) -> FoldResult:
    """Fit `components` on the rows outside `validation_mask` and return their predictions for the rows inside it."""
    rows = np.flatnonzero(validation_mask)
    training_fold, validation_fold = dataset.take_rows(np.flatnonzero(~validation_mask)), dataset.take_rows(rows)
    scoring_progress = progress.make_subrange(0, 0.96)
    batches = _fit_and_score_batches(training_fold, validation_fold.vectors, components, settings, scoring_progress)
    batch_pairs, meta_features = zip(*batches, strict=True)
    pairs = CandidatePairs.from_parts(list(batch_pairs))
    # A category's size in the training fold is negatively correlated with its validation positives, which would bias
    # the blend towards low probabilities. Large categories therefore use their size in the whole dataset.
    category_sizes = np.where(
        training_fold.category_sizes < _SMALL_CATEGORY_SIZE, training_fold.category_sizes, dataset.category_sizes
    )
    is_masked = _find_masked_categories(dataset, training_fold)[pairs.categories]
    is_known = (pairs.take_values(validation_fold.undecided) == 0) & ~is_masked
    return FoldResult(
        rows,
        pairs,
        np.concatenate(meta_features, axis=1),
        pairs.take_values(validation_fold.labels) > 0,
        is_known.astype(np.float32),
        LabelContext(training_fold.labels, dataset.parents, category_sizes),
        compute_characteristics(training_fold.vectors.words, training_fold.labels, progress.make_subrange(0.96, 0.99)),
        compute_characteristics(validation_fold.vectors.words, validation_fold.labels, progress.make_subrange(0.99, 1)),
    )


def _find_masked_categories(dataset: Dataset, training_fold: Dataset) -> BoolArray:
    """Return a mask of the categories to exclude from the meta-model's loss.

    If `dataset` has pseudo-negatives, these are all categories without examples in `training_fold`.
    Otherwise they are the empty leaves, if there are at most _MAX_MASKED_LEAVES and the non-empty
    categories average at least _MIN_MEAN_EXAMPLE_COUNT examples.
    """
    if (dataset.positions == PSEUDO_NEGATIVE_POSITION).any():
        return np.asarray(training_fold.category_sizes == 0)
    empty_leaves = dataset.empty_leaf_mask
    has_enough_examples = dataset.labels.nnz >= _MIN_MEAN_EXAMPLE_COUNT * np.count_nonzero(dataset.category_sizes)
    if has_enough_examples and empty_leaves.sum() <= _MAX_MASKED_LEAVES:
        return empty_leaves
    return np.zeros_like(empty_leaves)


def _fit_and_score_batches(
    training_fold: Dataset, vectors: DocumentVectors, components: Sequence[str], settings: Settings, progress: Progress
) -> Iterator[tuple[CandidatePairs, FloatArray]]:
    """Fit an ensemble on `training_fold`; yield the candidate pairs and meta-features of each batch of `vectors`."""
    ensemble = fit_ensemble(training_fold, components, settings, progress.make_subrange(0, 0.7))
    batches = np.array_split(np.arange(len(vectors)), len(vectors) // SCORING_BATCH_SIZE + 1)
    batch_progresses = progress.make_subrange(0.7, 1).split_range([1] * len(batches))
    for rows, batch_progress in zip(batches, batch_progresses, strict=True):
        query = ensemble.make_query(vectors.take_rows(rows), batch_progress.make_subrange(0, 0.3))
        meta_features = ensemble.compute_meta_features(query, batch_progress.make_subrange(0.3, 1))
        is_small = len(batches) == 1 and len(query.pairs) <= _MAX_FLOAT32_PAIRS
        yield query.pairs, meta_features if is_small else meta_features.astype(np.float16)
