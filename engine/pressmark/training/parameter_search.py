"""Coordinate-wise grid search over the components' hyperparameters on one validation fold, as in Lai (2001)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pressmark.components.ensemble import prepare_training
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.features.dataset import Dataset
from pressmark.method_catalog import COMPONENTS
from pressmark.numeric.array_types import BoolArray
from pressmark.numeric.sparse import sum_columns
from pressmark.progress import Progress
from pressmark.settings import Settings


def search_parameters(
    dataset: Dataset, validation_mask: BoolArray, components: Sequence[str], settings: Settings, progress: Progress
) -> Settings:
    """Return `settings` with the hyperparameters that maximize each component's micro-averaged break-even point.

    The metric is computed on the rows of `validation_mask`. A tie keeps the value in `settings`.
    """
    validation_fold = dataset.take_rows(np.flatnonzero(validation_mask))
    max_k_settings = (
        replace(settings, knn_k=int(max(COMPONENT_CLASSES["knn"].PARAMETER_GRID["knn_k"])))
        if "knn" in components
        else settings
    )
    training, ensemble = prepare_training(
        dataset.take_rows(np.flatnonzero(~validation_mask)), max_k_settings, progress.make_subrange(0, 0.1)
    )
    query = ensemble.make_query(validation_fold.vectors, progress.make_subrange(0.1, 0.2))
    targets = query.pairs.take_values(validation_fold.labels) > 0
    positive_counts = sum_columns(validation_fold.labels).astype(np.int32)
    grids = [(name, *grid) for name in components for grid in COMPONENT_CLASSES[name].PARAMETER_GRID.items()]
    for (name, setting, values), grid_progress in zip(
        grids, progress.make_subrange(0.2, 1).split_range([1] * len(grids)), strict=True
    ):
        changes: list[dict[str, Any]] = [
            {setting: value} for value in dict.fromkeys([getattr(settings, setting), *values])
        ]
        trials = [replace(settings, **change) for change in changes]
        hit_counts = []
        for trial, trial_progress in zip(trials, grid_progress.split_range([1] * len(trials)), strict=True):
            trial_progress = trial_progress.make_subrange(0, 1, f"Searching parameters: {COMPONENTS[name].title}")
            component = COMPONENT_CLASSES[name].fit(
                replace(training, settings=trial), trial_progress.make_subrange(0, 0.8)
            )
            scores = component.compute_meta_features(query, trial_progress.make_subrange(0.8, 1))[0]
            hit_counts.append(targets[query.pairs.select_top_k_by_category(scores, positive_counts)].sum())
        settings = trials[int(np.argmax(hit_counts))]
    return settings
