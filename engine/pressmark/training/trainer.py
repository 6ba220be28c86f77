"""Training: cross-validate the components, fit the meta-models, then refit the components on all examples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pressmark.components.ensemble import Ensemble, fit_ensemble
from pressmark.components.registry import COMPONENT_CLASSES, select_components
from pressmark.documents import Document, Example
from pressmark.embeddings.embedder import Embedder, EmbeddingStore
from pressmark.errors import PressmarkError
from pressmark.features.boilerplate import find_boilerplate
from pressmark.features.dataset import PSEUDO_NEGATIVE_POSITION, Dataset, LabelEncoder, build_dataset
from pressmark.languages import detect_corpus_language, detect_language, normalise_code
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fitted_methods import fit_methods
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.held_out_scores import build_held_out_scores
from pressmark.meta.mudof import fit_error_model
from pressmark.meta.stacker import Stacker
from pressmark.model.model import Model
from pressmark.numeric.array_types import BoolArray
from pressmark.numeric.parallel import map_parallel_tasks
from pressmark.numeric.score_table import ScoreTable
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Settings
from pressmark.taxonomy import Taxonomy
from pressmark.training.cross_validation import make_fold_masks, run_fold, run_folds
from pressmark.training.evidence_dropout import apply_evidence_dropout
from pressmark.training.parameter_search import search_parameters
from pressmark.training.pseudo_negatives import select_pseudo_negatives
from pressmark.utils.validation import require_type, to_tuple

_MAX_PARALLEL_FOLD_EXAMPLES = 2000  # above this, a single fold already uses all cores


def train(
    examples: Sequence[Example],
    taxonomy: Taxonomy,
    settings: Settings = Settings(),
    progress: Progress = NO_PROGRESS,
    store: EmbeddingStore | None = None,
    unsorted: Sequence[Document] = (),
    picked: bool = False,
) -> Model:
    """Return a model that classifies documents into `taxonomy`. Without `examples`, it uses category names only.

    `store` caches embeddings. `unsorted` documents adapt the label embeddings and may supply pseudo-negatives.
    Set `picked` if a person selected the examples from the same collection as `unsorted`, which enables
    positive-unlabelled learning when several categories have examples.
    Raises PressmarkError if the taxonomy has no suggestible category or lacks an example's category, or if
    there are no labels and all selected components need examples.
    """
    examples, unsorted = to_tuple(examples, Example, "examples"), to_tuple(unsorted, Document, "unsorted")
    require_type(taxonomy, Taxonomy, "taxonomy")
    require_type(settings, Settings, "settings")
    label_encoder = LabelEncoder(taxonomy, settings.depth)
    if not any(category.is_suggestible for category in label_encoder.taxonomy):
        raise PressmarkError("There is nothing to sort into: give a taxonomy, or some documents that have labels.")
    examples = apply_evidence_dropout(examples, unsorted)
    settings = resolve_language(settings, examples, taxonomy, unsorted)
    embedder = Embedder.from_settings(settings, store) if settings.meaning else None
    vectorize_fraction = 0.6 if embedder else 0.1
    vectorize_progress = progress.make_subrange(0, vectorize_fraction, "Reading words")
    vectorizer, dataset = build_dataset(examples, label_encoder, settings, vectorize_progress, embedder, unsorted)
    pseudo_negatives = [] if settings.tuning else select_pseudo_negatives(examples, dataset, unsorted, picked, settings)
    if pseudo_negatives:
        augmented_examples = [*examples, *(Example(document, ()) for document in pseudo_negatives)]
        vectorizer, dataset = build_dataset(
            augmented_examples, label_encoder, settings, vectorize_progress.make_subrange(1, 1), embedder, unsorted
        )
        dataset = replace(
            dataset, positions=np.where(dataset.positions < len(examples), dataset.positions, PSEUDO_NEGATIVE_POSITION)
        )
    components = _select_components(settings, label_encoder.taxonomy, dataset)
    fold_masks = make_fold_masks(dataset, settings.tuning) if dataset.labels.nnz else []
    fit_progress = progress.make_subrange(vectorize_fraction, 1)
    stage_weights = [4 * settings.search, len(fold_masks), 0.5, 1]
    search_progress, fold_progress, stacking_progress, refit_progress = fit_progress.split_range(stage_weights)
    if settings.search and fold_masks:
        settings = search_parameters(
            dataset, fold_masks[0], components, settings, search_progress.make_subrange(0, 1, "Searching parameters")
        )
    folds, ensemble = _run_cross_validation(dataset, fold_masks, components, settings, fold_progress)

    stacking_progress = stacking_progress.make_subrange(0, 1, "Combining the components")
    context = LabelContext(dataset.labels, dataset.parents, dataset.category_sizes)
    with threadpool_limits(1):  # BLAS threading only adds overhead on matrices this small
        stacker = Stacker.fit(folds, components, context, stacking_progress.make_subrange(0, 0.6))
    fold_scores = [stacker.compute_scores(fold.meta_features, fold.pairs, fold.context) for fold in folds]
    pooled_scores = ScoreTable.from_parts(
        [ScoreTable.make_empty(len(components), len(label_encoder.taxonomy)), *fold_scores]
    )
    held_out, break_even = build_held_out_scores(
        folds, pooled_scores, dataset, stacking_progress.make_subrange(0.7, 0.9)
    )
    error_model = fit_error_model(
        [fold.training_characteristics for fold in folds],
        [fold.validation_characteristics for fold in folds],
        break_even,
    )
    methods = fit_methods(
        components,
        held_out,
        break_even,
        error_model,
        context.category_sizes > 0,
        stacking_progress.make_subrange(0.9, 1),
    )
    del folds, fold_scores, pooled_scores

    ensemble = ensemble or fit_ensemble(
        dataset, components, settings, refit_progress.make_subrange(0, 1, "Training on all examples")
    )
    progress.report(1, "Trained")
    titles = tuple(example.document.title for example in examples)
    return Model(
        label_encoder.taxonomy,
        settings,
        vectorizer,
        embedder,
        ensemble,
        context,
        stacker,
        methods,
        error_model,
        held_out,
        dataset.positions,
        titles,
        boilerplate=np.array(
            sorted(find_boilerplate([*(example.document for example in examples), *unsorted])), np.int64
        ),
    )


def refit_components(
    model: Model, examples: Sequence[Example], taxonomy: Taxonomy, progress: Progress, unsorted: Sequence[Document]
) -> Model | None:
    """Return `model` with its components refitted on slightly changed `examples`, without cross-validation.

    The meta-models and held-out scores are reused, and still refer to the previous examples. Return None if they
    are invalid: the model has pseudo-negatives, or the embedder or the set of non-empty categories has changed.
    """
    settings, embedder = model.settings, model.embedder
    examples = apply_evidence_dropout(examples, unsorted)
    has_embedder_changed = embedder and Embedder.from_settings(settings, embedder.store) != embedder
    if model.held_out.is_pseudo_negative.any() or has_embedder_changed:
        return None
    vectorize_progress, label_encoder = (
        progress.make_subrange(0, 0.2, "Reading words"),
        LabelEncoder(taxonomy, settings.depth),
    )
    vectorizer, dataset = build_dataset(examples, label_encoder, settings, vectorize_progress, embedder, unsorted)
    if not np.array_equal(dataset.category_sizes > 0, model.context.category_sizes > 0):
        return None
    return replace(
        model.with_importance_weights(None),
        vectorizer=vectorizer,
        ensemble=fit_ensemble(
            dataset, model.components, settings, progress.make_subrange(0.2, 1, "Training on all examples")
        ),
        context=LabelContext(dataset.labels, dataset.parents, dataset.category_sizes),
        example_indices=dataset.positions,
        example_titles=tuple(example.document.title for example in examples),
    )


def _run_cross_validation(
    dataset: Dataset, fold_masks: Sequence[BoolArray], components: Sequence[str], settings: Settings, progress: Progress
) -> tuple[list[FoldResult], Ensemble | None]:
    """Return the fold results, and the ensemble fitted on all examples if it was computed too.

    On a small dataset, the folds and that final fit run in parallel.
    """
    if len(dataset.groups) > _MAX_PARALLEL_FOLD_EXAMPLES or not fold_masks:
        return run_folds(dataset, fold_masks, components, settings, progress), None

    def run_task(validation_mask: BoolArray | None, task_progress: Progress) -> Any:
        if validation_mask is None:
            return fit_ensemble(dataset, components, settings, task_progress)
        return run_fold(dataset, validation_mask, components, settings, task_progress)

    ensemble, *folds = map_parallel_tasks(
        run_task, [None, *fold_masks], progress.make_subrange(0, 1, "Trying the components")
    )
    return folds, ensemble


def resolve_language(
    settings: Settings, examples: Sequence[Example], taxonomy: Taxonomy, unsorted: Sequence[Document] = ()
) -> Settings:
    """Return `settings` with a language: the configured one, else that of the documents, else the taxonomy's."""
    language = (
        normalise_code(settings.language)
        or detect_corpus_language([example.document for example in examples] or unsorted)
        or detect_language(f"{category.label} {category.scope_note}" for category in taxonomy)
    )
    return replace(settings, language=language)


def _select_components(settings: Settings, taxonomy: Taxonomy, dataset: Dataset) -> list[str]:
    """Return the names of the components to train, in registry order."""
    selected = select_components(settings, taxonomy)
    if not dataset.labels.nnz and all(COMPONENT_CLASSES[name].NEEDS_EXAMPLES for name in selected):
        raise PressmarkError("No document is sorted yet, and the chosen components need examples: add terms.")
    return selected
