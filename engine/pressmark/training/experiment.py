"""Trains and evaluates on a test set or by cross-validation."""

from collections.abc import Sequence

import numpy as np

from pressmark.documents import Example
from pressmark.embeddings.embedder import InMemoryEmbeddingStore
from pressmark.errors import PressmarkError
from pressmark.evaluation.comparison import ScoredSample, compare_methods
from pressmark.evaluation.results import Evaluation
from pressmark.features.dataset import LabelEncoder, build_dataset
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Choice, Settings
from pressmark.taxonomy import Taxonomy
from pressmark.training.cross_validation import make_fold_masks
from pressmark.training.trainer import resolve_language, train
from pressmark.utils.validation import require_type, to_tuple


def evaluate(
    examples: Sequence[Example],
    taxonomy: Taxonomy,
    test: Sequence[Example] | None = None,
    settings: Settings = Settings(),
    choice: Choice = Choice(),
    progress: Progress = NO_PROGRESS,
) -> Evaluation:
    """Return the metrics of every method under the threshold rule of `choice`.

    Trains on `examples` and evaluates on `test`; if `test` is None, uses nested cross-validation. No evaluated
    document is used for training or tuning. Raises PressmarkError if no evaluated document has a label.
    """
    examples = to_tuple(examples, Example, "examples")
    test = None if test is None else to_tuple(test, Example, "test")
    require_type(taxonomy, Taxonomy, "taxonomy")
    require_type(settings, Settings, "settings")
    label_encoder = LabelEncoder(taxonomy, settings.depth)
    splits = (
        [(examples, test)]
        if test is not None
        else _make_splits(examples, label_encoder, settings, progress.make_subrange(0, 0.02))
    )
    if not any(example.categories for _, test_set in splits for example in test_set):
        raise PressmarkError("There is nothing to measure: too few documents have a label from the taxonomy.")
    samples: list[ScoredSample] = []
    store = InMemoryEmbeddingStore()
    for (training_set, test_set), split_progress in zip(
        splits, progress.make_subrange(0.02, 0.9).split_range([1] * len(splits)), strict=True
    ):
        model = train(training_set, taxonomy, settings, split_progress.make_subrange(0, 0.85), store)
        scores = model.score([example.document for example in test_set], split_progress.make_subrange(0.85, 1))
        samples.append(
            model.make_test_sample(
                scores, label_encoder.encode_labels(example.categories for example in test_set), choice
            )
        )
    return compare_methods(samples, progress.make_subrange(0.9, 1))


def _make_splits(
    examples: Sequence[Example], label_encoder: LabelEncoder, settings: Settings, progress: Progress
) -> list[tuple[Sequence[Example], Sequence[Example]]]:
    """Return a (training set, test set) tuple for each cross-validation fold."""
    _, dataset = build_dataset(
        examples, label_encoder, resolve_language(settings, examples, label_encoder.taxonomy), progress
    )
    return [
        (
            [examples[index] for index in np.sort(dataset.positions[~validation_mask])],
            [examples[index] for index in dataset.positions[validation_mask]],
        )
        for validation_mask in make_fold_masks(dataset, 0)
    ]
