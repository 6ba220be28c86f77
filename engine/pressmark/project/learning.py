"""Trains the project's model on the user's decisions and scores the documents in the review."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pressmark.documents import Document, Example
from pressmark.embeddings.model_files import find_model
from pressmark.errors import Cancelled, PressmarkError
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import category_counts
from pressmark.project.explaining import explain_document
from pressmark.project.project import Change, Project
from pressmark.project.reconciliation import label_sync
from pressmark.project.reconciliation.label_language import update_label_language
from pressmark.project.state import model_annotations
from pressmark.project.state.scheme_evidence import SchemeEvidence
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage import array_store
from pressmark.project.storage.embedding_cache import SqliteEmbeddingCache
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.types.int_map import as_ints, find_indices, get_category_keys, make_pair_keys, sort_unique
from pressmark.project.types.model_metadata import MIN_STORED_RANK_COUNT, ModelAnnotations, ModelSummary
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_training_label
from pressmark.settings import Choice, Settings
from pressmark.taxonomy import Taxonomy

if TYPE_CHECKING:
    from pressmark.evaluation.results import Evaluation
    from pressmark.model.model import Model
    from pressmark.numeric.score_table import ScoreTable

MIN_UNDECIDED_PROBABILITY = 0.1  # the user may still accept such a suggestion, so it is not a negative

# The previous cross-validation is reused if there are this many examples, and no more than these have changed.
MIN_EXAMPLES_TO_REUSE_TUNING = 500
MAX_CHANGED_FRACTION = 0.02
MAX_CHANGED_COUNT = 100


class ModelStatus(StrEnum):
    EMPTY = "empty"  # no documents or no categories yet
    UNTRAINED = "untrained"
    STALE = "stale"  # there are suggestions, but `refresh` has work to do
    CURRENT = "current"


@dataclass(frozen=True)
class QualityReport:
    """The evaluation of a trained model, and the component weights of one of its methods."""

    model_id: str  # see `get_model_id`
    taxonomy: Taxonomy  # as it was at training time
    choice: Choice  # restricted to the model's methods and components
    evaluation: Evaluation
    active_method: str  # the key of `evaluation.methods` that corresponds to `choice`
    method: str  # the method that `weights` describes
    weights: dict[str, FloatArray]  # by component; one weight per category of `taxonomy`
    example_counts: IntArray  # one per category of `taxonomy`


def has_unscored_documents(project: Project) -> bool:
    """Return whether the review contains documents that the model has not scored, for example after an undo."""
    return bool(project.snapshot.derived.is_unscored.any())


def get_status(project: Project) -> ModelStatus:
    """Return whether the project can be trained, and whether its model and suggestions are up to date."""
    snapshot = project.snapshot
    if not (len(snapshot.documents) and len(snapshot.taxonomy_index.category_keys)):
        return ModelStatus.EMPTY
    if not snapshot.active_model:
        return ModelStatus.UNTRAINED
    has_enough_ranks = snapshot.active_model.summary.stored_rank_count >= _get_rank_count(snapshot.config.choice)
    is_current = _is_model_current(snapshot) and has_enough_ranks and not has_unscored_documents(project)
    is_current = (
        is_current and not _has_new_evidence_scheme(project) and not len(_find_outdated_rows(project, snapshot))
    )
    return ModelStatus.CURRENT if is_current else ModelStatus.STALE


def refresh(project: Project, progress: Progress = NO_PROGRESS, retrain: bool = False) -> None:
    """Train the model if it is stale or `retrain` is set, then score the documents in the review.

    Training uses the snapshot at its start. Changes made meanwhile are kept, and leave the status STALE.
    Raises PressmarkError if the project has no documents or categories, or needs training and is read-only.
    """
    while not project.training_lock.acquire(timeout=0.1):
        progress.report(0)
    try:
        if get_status(project) is ModelStatus.EMPTY:
            raise PressmarkError("Training needs documents, and a taxonomy or documents with labels.")
        if retrain or get_status(project) is not ModelStatus.CURRENT:
            project.database.require_writable()
            stored_model = _train_and_score(project, project.snapshot, retrain, progress.make_subrange(0, 0.95))
            stored_model.get_suggestion_table(project.choice)
            progress.report(0.97, "Saving the model")
            project.activate_model(stored_model)
            with suppress(Cancelled):  # the new model is active; closing the project deletes the remaining bundles
                array_store.delete_unused_bundles(
                    project.database,
                    [
                        name
                        for scheme in project.store.snapshots.values()
                        if scheme.stored_model
                        for name in scheme.stored_model.bundles.names
                    ],
                    progress.make_subrange(1, 1, "Saving the model"),
                )
    finally:
        project.training_lock.release()


def warm_caches(project: Project, progress: Progress = NO_PROGRESS) -> None:
    """Load the model and fill the caches that the first explanation, sort and type-ahead need."""
    snapshot = project.snapshot
    category_counts.warm_category_order(project)
    snapshot.records.precompute_sort_ranks(snapshot.documents.values, progress.make_subrange(0.1, 0.4))
    if snapshot.active_model and snapshot.active_model.try_load():
        progress.report(0.8)
        for document_key in snapshot.documents.keys[:1].tolist():
            explain_document(project, document_key)


def build_examples(snapshot: ProjectSnapshot, progress: Progress = NO_PROGRESS) -> tuple[IntArray, list[Example]]:
    """Return (document keys, examples) for the training set, aligned by index."""
    derived = snapshot.derived
    document_keys = snapshot.documents.keys[derived.example_hashes[snapshot.documents.keys] != 0]
    label_statuses = snapshot.label_statuses.select_documents(document_keys)
    candidates = snapshot.get_open_suggestions(document_keys)
    candidates = candidates.select_rows(
        (candidates.probabilities >= MIN_UNDECIDED_PROBABILITY) | snapshot.get_proposed_mask(candidates)
    )
    undecided_pairs = sort_unique(
        np.concatenate([label_statuses.keys[label_statuses.values == LabelStatus.ACCEPTED], candidates.pair_keys])
    )
    columns = (
        _group_ids_by_document(snapshot, document_keys, pair_keys)
        for pair_keys in (
            label_statuses.keys[is_training_label(label_statuses.values)],
            label_statuses.keys[label_statuses.values == LabelStatus.REJECTED],
            undecided_pairs,
        )
    )
    fits_no_category = (derived.review_statuses[document_keys] == ReviewStatus.NO_CATEGORY).tolist()
    records = list(snapshot.records.read_records(snapshot.documents.get(document_keys), progress))
    examples = [
        Example(record.document, ()) if is_negative else Example(record.document, *category_ids)
        for record, is_negative, *category_ids in zip(records, fits_no_category, *columns, strict=True)
    ]
    ambiguities = label_sync.find_ambiguous_categories(dict(enumerate(records)), snapshot, progress.make_subrange(1, 1))
    for index, ambiguous_ids in ambiguities.items():
        if not fits_no_category[index]:
            example = examples[index]
            known_ids = {*example.categories, *example.rejected, *example.undecided}
            examples[index] = replace(example, undecided=(*example.undecided, *sorted(set(ambiguous_ids) - known_ids)))
    return document_keys, examples


def update_settings(project: Project, settings: Settings | None = None, choice: Choice | None = None) -> Change | None:
    """Set `settings`, `choice` or both, as one undo step.

    New settings make the model stale. A new choice applies immediately, using the stored scores.
    """

    if settings and settings.meaning:
        find_model(settings.meaning_model)  # fails here if the encoder is missing, rather than at every training

    def apply_changes(transaction: Transaction) -> None:
        old = transaction.config
        transaction.config = replace(old, settings=settings or old.settings, choice=choice or old.choice)
        if transaction.config.settings.language != old.settings.language:
            update_label_language(transaction)

    return project.run_transaction("Change settings" if settings else "Change method", apply_changes)


def get_methods(project: Project) -> list[str]:
    """Return the ids of the methods that the active model supports."""
    return model.summary.methods if (model := project.snapshot.active_model) else []


def evaluate_model(project: Project, progress: Progress = NO_PROGRESS) -> Evaluation | None:
    """Return the active model's evaluation, or None if there is no model or it has too few examples."""
    stored_model = project.snapshot.active_model
    return stored_model.model.quality(stored_model.restrict_choice(project.choice), progress) if stored_model else None


def get_model_id(project: Project) -> str | None:
    """Return an opaque id of the active model, which changes with each training, or None if there is no model."""
    stored_model = project.snapshot.active_model
    return stored_model.bundles.model if stored_model else None


def build_quality_report(
    project: Project,
    choice: Choice,
    method: str | None = None,
    previous: QualityReport | None = None,
    progress: Progress = NO_PROGRESS,
) -> QualityReport | None:
    """Return the active model's report under `choice`, or None without a model or with too few examples.

    The weights are those of `method`, or of the active method if `method` is None or was not evaluated.
    The evaluation in `previous` is reused if it is of the same model and differs at most in the choice's method.
    """
    if not (stored_model := project.snapshot.active_model):
        return None
    model_id, model = stored_model.bundles.model, stored_model.model
    choice = stored_model.restrict_choice(choice)
    evaluation: Evaluation | None
    if previous and previous.model_id == model_id and replace(previous.choice, method=choice.method) == choice:
        evaluation = previous.evaluation
    elif not (evaluation := model.quality(choice, progress)):
        return None
    # "hand" is not evaluated until it has weights; with equal weights it is the same as "lc1".
    active_method = choice.method if choice.method in evaluation.methods else "lc1"
    if method is None or method not in evaluation.methods:
        method = active_method
    weight_matrix = model.compute_category_weights(replace(choice, method=method))
    weights = dict(zip(stored_model.summary.components, weight_matrix, strict=True))
    example_counts = np.asarray(model.context.category_sizes).astype(int)
    return QualityReport(model_id, model.taxonomy, choice, evaluation, active_method, method, weights, example_counts)


def _get_rank_count(choice: Choice) -> int:
    """Return how many of each document's best categories need stored scores; `rcut:K` assigns K at any probability."""
    rule, _, value = choice.threshold.partition(":")
    return max(MIN_STORED_RANK_COUNT, int(value) if rule == "rcut" else 0)


def _has_new_evidence_scheme(project: Project) -> bool:
    """Return whether documents in the review now have labels in a scheme that the model was not trained with."""
    stored_model = project.snapshot.active_model
    schemes = SchemeEvidence(project.snapshot, project.snapshots).select_project_schemes()
    return stored_model is not None and not schemes.issubset(stored_model.summary.evidence_schemes)


def _find_outdated_rows(project: Project, snapshot: ProjectSnapshot) -> IntArray:
    """Return the rows of the stored scores whose documents have had their labels changed in another scheme."""
    stored_model = snapshot.active_model
    if not (stored_model and len(stored_model.annotations.evidence_hashes)):
        return as_ints()
    annotations, key_by_content = stored_model.annotations, snapshot.key_by_content
    hashes = SchemeEvidence(snapshot, project.snapshots).hash_labels(
        key_by_content.values, stored_model.summary.evidence_schemes
    )
    rows = find_indices(annotations.content_hashes, key_by_content.keys)
    return np.extract((rows >= 0) & (annotations.evidence_hashes[rows] != hashes), rows)


def _is_model_current(snapshot: ProjectSnapshot) -> bool:
    return (
        snapshot.active_model is not None
        and not snapshot.active_model.is_corrupt
        and snapshot.active_model.summary.training_fingerprint == snapshot.training_fingerprint
    )


def _train_and_score(project: Project, snapshot: ProjectSnapshot, retrain: bool, progress: Progress) -> StoredModel:
    """Train on `snapshot` unless its model is current, score the review, and save both without activating them."""
    retrain = retrain or _has_new_evidence_scheme(project)
    previous = snapshot.active_model if _is_model_current(snapshot) and not retrain else None
    if previous and previous.try_load():
        model, summary, annotations = previous.model, previous.summary, previous.annotations
        training_fraction = 0.0
    else:
        previous, training_fraction = None, 0.7
        document_keys, examples = build_examples(snapshot, progress.make_subrange(0, 0.05, "Reading the examples"))
        fit_progress = progress.make_subrange(0.05, training_fraction)
        evidence, sample_keys = (
            SchemeEvidence(snapshot, project.snapshots),
            model_annotations.sample_unlabelled_keys(snapshot),
        )
        unsorted = snapshot.read_documents(sample_keys)
        evidence_schemes = evidence.select_schemes(unsorted)
        unsorted = evidence.add_evidence(sample_keys, unsorted, evidence_schemes)
        examples = evidence.add_to_examples(document_keys, examples, evidence_schemes)
        retrain = retrain or bool(
            snapshot.active_model and evidence_schemes != list(snapshot.active_model.summary.evidence_schemes)
        )
        model, annotations = _fit_model(project, snapshot, document_keys, examples, unsorted, retrain, fit_progress)
        summary = ModelSummary(
            training_fingerprint=snapshot.training_fingerprint,
            has_examples=snapshot.has_training_labels,
            example_count=len(examples),
            methods=list(model.methods),
            components=list(model.components),
            numbering=snapshot.config.numbering,
            evidence_schemes=evidence_schemes,
        )
    progress = progress.make_subrange(training_fraction, 1, "Suggesting")
    latest = project.snapshot  # includes documents that entered the review during training
    key_by_hash, evidence = latest.key_by_content, SchemeEvidence(latest, project.snapshots)
    outdated_rows = _find_outdated_rows(project, latest)
    read_model_inputs = partial(evidence.read_documents, schemes=summary.evidence_schemes)
    documents = read_model_inputs(key_by_hash.values, progress=progress.make_subrange(0, 0.1))
    evidence_hashes = (
        evidence.hash_labels(key_by_hash.values, summary.evidence_schemes) if summary.evidence_schemes else as_ints()
    )
    choice = summary.restrict_choice(latest.config.choice)
    reusable = previous if summary.stored_rank_count >= _get_rank_count(choice) else None
    summary = replace(summary, stored_rank_count=_get_rank_count(choice))
    scores = _score_documents(
        model, reusable, outdated_rows, choice, key_by_hash.keys, documents, progress.make_subrange(0.1, 0.65)
    )
    annotations = model_annotations.annotate_review(
        latest,
        model,
        replace(annotations, evidence_hashes=evidence_hashes),
        documents,
        scores,
        read_model_inputs,
        progress.make_subrange(0.65, 0.7),
    )
    save_progress = progress.make_subrange(0.7, 1, "Saving the model")
    return StoredModel.save_new(
        project.database, snapshot.taxonomy_index.store, summary, previous or model, scores, annotations, save_progress
    )


def _fit_model(
    project: Project,
    snapshot: ProjectSnapshot,
    document_keys: IntArray,
    examples: list[Example],
    unsorted: list[Document],
    retrain: bool,
    progress: Progress,
) -> tuple[Model, ModelAnnotations]:
    """Return a model trained on `examples`, with its annotations.

    Cross-validation takes most of the training time. If few examples changed, only the components are refitted,
    and the previous tuning and label issues are reused.
    """
    from pressmark.training.trainer import refit_components, train

    taxonomy = snapshot.taxonomy_index.taxonomy
    example_hashes = snapshot.derived.example_hashes[document_keys]
    previous = None if retrain else snapshot.active_model
    if (
        previous
        and _is_setup_unchanged(snapshot, previous)
        and _has_few_changes(previous.annotations.tuned_hashes, example_hashes)
        and previous.try_load(include_scores=False)
        and (model := refit_components(previous.model, examples, taxonomy, progress, unsorted))
    ):
        unchanged_keys = document_keys[np.isin(example_hashes, previous.annotations.tuned_hashes)]
        return model, replace(
            previous.annotations,
            example_keys=document_keys,
            example_hashes=example_hashes,
            checked_keys=np.intersect1d(previous.annotations.checked_keys, unchanged_keys),
        )
    store = SqliteEmbeddingCache(project.database)
    model = train(examples, taxonomy, snapshot.config.settings, progress, store, unsorted, snapshot.is_mostly_confirmed)
    return model, model_annotations.annotate_examples(snapshot, model, document_keys)


def _is_setup_unchanged(snapshot: ProjectSnapshot, previous: StoredModel) -> bool:
    """Return whether `snapshot` has the taxonomy and settings that `previous` was trained with."""
    return snapshot.compute_fingerprint(previous.annotations.example_hashes) == previous.summary.training_fingerprint


def _has_few_changes(tuned_hashes: IntArray, example_hashes: IntArray) -> bool:
    """Return whether the examples are close enough to those of the last cross-validation to reuse it."""
    if len(example_hashes) < MIN_EXAMPLES_TO_REUSE_TUNING:
        return False
    changed_count = len(np.setxor1d(tuned_hashes, example_hashes))
    return changed_count <= min(MAX_CHANGED_FRACTION * len(example_hashes), MAX_CHANGED_COUNT)


def _score_documents(
    model: Model,
    previous: StoredModel | None,
    outdated_rows: IntArray,
    choice: Choice,
    content_hashes: IntArray,
    documents: list[Document],
    progress: Progress,
) -> ScoreTable:
    """Return one row of scores per document.

    `previous`, if given, has scores of the same model, which are reused except for `outdated_rows`.
    """
    from pressmark.numeric.score_table import ScoreTable

    if not previous:
        return model.score(documents, progress, _get_rank_count(choice), choice)
    rows = find_indices(previous.annotations.content_hashes, content_hashes)
    unscored_indices = np.flatnonzero((rows < 0) | np.isin(rows, outdated_rows))
    rows[unscored_indices] = len(previous.annotations.content_hashes) + np.arange(len(unscored_indices))
    new_scores = model.score(
        [documents[index] for index in unscored_indices], progress, _get_rank_count(choice), choice
    )
    return ScoreTable.from_parts([previous.scores, new_scores]).take_rows(rows)


def _group_ids_by_document(
    snapshot: ProjectSnapshot, document_keys: IntArray, pair_keys: IntArray
) -> list[tuple[str, ...]]:
    """Return the category ids in `pair_keys` for each of `document_keys`. Both must be sorted."""
    ids_by_key = snapshot.taxonomy_index.store.ids_by_key
    ids = tuple([ids_by_key[category_key] for category_key in get_category_keys(pair_keys).tolist()])
    bounds = [*np.searchsorted(pair_keys, make_pair_keys(document_keys, 0)).tolist(), len(pair_keys)]
    return [ids[start:end] for start, end in pairwise(bounds)]
