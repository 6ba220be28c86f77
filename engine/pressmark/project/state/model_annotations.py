"""Computes a model's annotations: the review order, suspected label errors and importance weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pressmark.documents import Document
from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.audit_results import MistakeTable
from pressmark.project.types.int_map import as_ints, get_category_keys
from pressmark.project.types.model_metadata import ModelAnnotations
from pressmark.project.types.statuses import ReviewStatus

if TYPE_CHECKING:
    from pressmark.audit.mistakes import Mistake
    from pressmark.model.model import Model
    from pressmark.numeric.score_table import ScoreTable

UNLABELLED_SAMPLE_SIZE = 2000  # documents


def annotate_examples(snapshot: ProjectSnapshot, model: Model, example_keys: IntArray) -> ModelAnnotations:
    """Return the annotations of `model`, which was trained and cross-validated on `example_keys` of `snapshot`."""
    from pressmark.audit.mistakes import find_mistakes

    example_hashes = snapshot.derived.example_hashes[example_keys]
    return ModelAnnotations(
        example_keys=example_keys,
        example_hashes=example_hashes,
        tuned_hashes=example_hashes,
        checked_keys=example_keys[model.held_out.example_indices[~model.held_out.is_pseudo_negative]],
        mistakes=build_mistake_table(snapshot, find_mistakes(model), example_keys),
    )


def annotate_review(
    snapshot: ProjectSnapshot,
    model: Model,
    annotations: ModelAnnotations,
    documents: Sequence[Document],
    scores: ScoreTable,
    read_model_inputs: Callable[[IntArray], list[Document]],
    progress: Progress,
) -> ModelAnnotations:
    """Return `annotations` with the review order and the importance weights for the review of `snapshot`.

    `documents` and `scores` have one row for each distinct content hash in the review, in ascending order of hash.
    `read_model_inputs` returns further documents, by key, with their evidence.
    """
    from pressmark.audit.order import get_example_sample_slice, review_order
    from pressmark.numeric.score_table import ScoreTable

    content_hashes = snapshot.derived.content_hashes
    key_by_hash = snapshot.key_by_content
    example_keys = annotations.example_keys[np.isin(annotations.example_keys, snapshot.documents.keys)]
    example_documents = snapshot.read_documents(example_keys[get_example_sample_slice(len(example_keys))])
    order = review_order(documents, scores, model.settings, example_documents, progress.make_subrange(0, 0.5))

    sample_keys = sample_unlabelled_keys(snapshot)
    is_scored = key_by_hash.get(content_hashes[sample_keys]) != 0
    known_scores = scores.take_rows(np.searchsorted(key_by_hash.keys, content_hashes[sample_keys[is_scored]]))
    new_scores = model.score(read_model_inputs(sample_keys[~is_scored]), progress.make_subrange(0.5, 1), keep=1)
    weighted_model = model.facing(ScoreTable.from_parts([known_scores, new_scores]))
    return replace(
        annotations,
        content_hashes=key_by_hash.keys,
        review_order=key_by_hash.values[order],
        importance_weights=weighted_model.held_out.importance_weights,
    )


def get_unlabelled_keys(snapshot: ProjectSnapshot) -> IntArray:
    """Return the keys of the documents that are in the review without a label, or were sorted automatically.

    Excluding the latter would bias the sample towards hard documents after each automatic sort.
    """
    derived, document_keys = snapshot.derived, snapshot.documents.keys
    is_automatic = derived.review_statuses[document_keys] == ReviewStatus.AUTOMATIC
    is_pending = np.isin(document_keys, snapshot.reviewable_keys) & (derived.label_counts[document_keys] == 0)
    return np.extract(is_automatic | is_pending, document_keys)


def sample_unlabelled_keys(snapshot: ProjectSnapshot) -> IntArray:
    """Return a stable sample of at most UNLABELLED_SAMPLE_SIZE keys from `get_unlabelled_keys`."""
    return sample_document_keys(snapshot, get_unlabelled_keys(snapshot), UNLABELLED_SAMPLE_SIZE)


def sample_document_keys(snapshot: ProjectSnapshot, document_keys: IntArray, sample_size: int) -> IntArray:
    """Return the `sample_size` keys with the lowest content hashes, a sample that is stable as documents change."""
    return np.take(document_keys, np.argsort(snapshot.derived.content_hashes[document_keys])[:sample_size])


def build_mistake_table(snapshot: ProjectSnapshot, mistakes: Sequence[Mistake], example_keys: IntArray) -> MistakeTable:
    """Convert `mistakes` from indices into `example_keys` and category ids to document and category keys."""
    document_keys = example_keys[[mistake.example for mistake in mistakes]]
    keys_by_id = snapshot.taxonomy_index.store.keys_by_id
    suspect_keys = as_ints([keys_by_id[mistake.doubted] if mistake.doubted else 0 for mistake in mistakes])
    if snapshot.config.settings.depth:  # with a depth limit, the model suspects an ancestor of the actual label
        for index in np.flatnonzero(suspect_keys).tolist():
            label_keys = get_category_keys(snapshot.labels.select_documents(document_keys[index : index + 1]).keys)
            branch_mask = snapshot.taxonomy_index.get_branch_mask(suspect_keys[index])
            suspect_keys[index] = label_keys[branch_mask[label_keys].argmax()]
    return MistakeTable(
        document_keys,
        snapshot.derived.content_hashes[document_keys],
        suspect_keys,
        as_ints([keys_by_id[mistake.proposed] if mistake.proposed else 0 for mistake in mistakes]),
        np.array([mistake.doubted_probability for mistake in mistakes]),
        np.array([mistake.proposed_probability for mistake in mistakes]),
        np.array([mistake.severity for mistake in mistakes]),
    )
