"""Filters the audit's findings to those that the user's later decisions have not resolved."""

import numpy as np

from pressmark.numeric.array_types import IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.audit_results import (
    CLUSTER_SENTINEL,
    DUPLICATE_SENTINEL,
    AuditResults,
    MistakeTable,
    SetTable,
)
from pressmark.project.types.int_map import make_pair_keys
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_training_label


def get_review_queue(snapshot: ProjectSnapshot) -> IntArray:
    """Return the keys of the open documents in the model's review order, followed by those that it has not ranked."""
    is_open = np.zeros(len(snapshot.derived.review_statuses), dtype=bool)
    is_open[snapshot.documents.keys] = snapshot.derived.review_statuses[snapshot.documents.keys] == ReviewStatus.OPEN
    order = snapshot.active_model.annotations.review_order if snapshot.active_model else snapshot.documents.keys
    order = order[order < len(is_open)]
    order = order[is_open[order]]
    is_open[order] = False
    return np.concatenate([order, np.flatnonzero(is_open)])


def get_mistakes(snapshot: ProjectSnapshot) -> MistakeTable:
    """Return the unresolved label issues, strongest first.

    For documents that the current model checked, its result overrides that of an earlier `auditing.check_all`.
    """
    if not snapshot.active_model:
        return MistakeTable()
    annotations = snapshot.active_model.annotations
    _, full_check = snapshot.findings.results.get_full_check(snapshot.config.numbering)
    full_check = full_check.select_rows(~np.isin(full_check.document_keys, annotations.checked_keys))
    mistakes = annotations.mistakes.append_rows(full_check)
    mistakes = mistakes.select_rows(snapshot.documents.get(mistakes.document_keys) != 0)

    suspect_statuses = snapshot.label_statuses.get(make_pair_keys(mistakes.document_keys, mistakes.suspect_keys))
    proposed_statuses = snapshot.label_statuses.get(make_pair_keys(mistakes.document_keys, mistakes.proposed_keys))
    is_suggestible = np.isin(mistakes.proposed_keys, np.flatnonzero(snapshot.taxonomy_index.is_suggestible))
    is_active = (mistakes.suspect_keys == 0) | is_training_label(suspect_statuses)
    is_active &= (mistakes.proposed_keys == 0) | (is_suggestible & (proposed_statuses == LabelStatus.NONE))
    if snapshot.config.is_single_label:  # a label is never missing beside another
        is_active &= mistakes.suspect_keys != 0
    is_active &= snapshot.derived.content_hashes[mistakes.document_keys] == mistakes.content_hashes
    is_active &= snapshot.dismissed.get(get_dismissal_keys(mistakes)) == 0
    return mistakes.select_rows(np.flatnonzero(is_active)[np.argsort(-mistakes.strengths[is_active], kind="stable")])


def get_dismissal_keys(mistakes: MistakeTable) -> IntArray:
    """Return the pair key that dismisses each row: that of the suspect label, if any, else of the proposed one.

    A dismissed label therefore stays dismissed when a later model proposes a different replacement.
    """
    return make_pair_keys(
        mistakes.document_keys, np.where(mistakes.suspect_keys != 0, mistakes.suspect_keys, mistakes.proposed_keys)
    )


def get_duplicates(snapshot: ProjectSnapshot) -> SetTable:
    """Return the duplicate sets with an undismissed member; a dismissed set reappears when it gains a member."""
    duplicates = snapshot.findings.results.duplicates
    duplicates = duplicates.select_rows(snapshot.documents.get(duplicates.document_keys) != 0)
    is_undismissed = snapshot.dismissed.get(make_pair_keys(duplicates.document_keys, DUPLICATE_SENTINEL)) == 0
    return duplicates.select_rows(
        (duplicates.set_sizes > 1) & (np.bincount(duplicates.set_indices, is_undismissed)[duplicates.set_indices] > 0)
    )


def get_clusters(snapshot: ProjectSnapshot, results: AuditResults) -> SetTable:
    """Return the clusters of `results`, restricted to clusterable documents, that have at least two members."""
    members = results.clusters.select_rows(np.isin(results.clusters.document_keys, get_clusterable_keys(snapshot)))
    return members.select_rows(members.set_sizes > 1)


def get_clusterable_keys(snapshot: ProjectSnapshot) -> IntArray:
    """Return the keys of the unlabelled documents that were not dismissed from a cluster."""
    document_keys: IntArray = snapshot.documents.keys[snapshot.derived.label_counts[snapshot.documents.keys] == 0]
    dismissed = snapshot.dismissed.keys[snapshot.dismissed.keys & CLUSTER_SENTINEL == CLUSTER_SENTINEL]
    return (
        document_keys[~np.isin(make_pair_keys(document_keys, CLUSTER_SENTINEL), dismissed)]
        if len(dismissed)
        else document_keys
    )
