"""Runs the audit for duplicates, clusters and label errors, and looks up its findings by document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import learning, revising
from pressmark.project.browsing import AUDIT_LISTS
from pressmark.project.project import Change, Project
from pressmark.project.state import active_findings, model_annotations
from pressmark.project.state.scheme_evidence import SchemeEvidence
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.audit_results import AuditResults, SetTable
from pressmark.project.types.int_map import as_ints, sort_unique
from pressmark.project.types.statuses import ReviewStatus
from pressmark.taxonomy import Category
from pressmark.utils.validation import require_choice

AUDIT_CHANGE_NAME = "Audit"  # `Change.name` when the findings are updated
MAX_CLUSTERED_DOCUMENTS = 5000  # larger collections are sampled

MAX_CONTRAST_DOCUMENTS = 2000  # the background sample that a cluster must differ from
LOW_CONFIDENCE_THRESHOLD = 0.4  # a document whose best probability is lower may need a new category
MAX_LOW_CONFIDENCE_FRACTION = 1 / 3  # of the collection; a model with few examples is never confident
RECLUSTER_FRACTION = 0.25  # of the documents must change first, so that clusters are stable during review


@dataclass(frozen=True)
class LabelIssue:
    """A suspected label error: a label to remove, one to add, or both, with their out-of-fold probabilities."""

    suspect: Category | None
    proposed: Category | None
    suspect_probability: float
    proposed_probability: float


@dataclass(frozen=True)
class DuplicateSet:
    """A set of identical or near-identical documents."""

    index: int  # of this set among all duplicate sets
    documents: IntArray
    is_identical: bool  # every member has similarity 1


@dataclass(frozen=True)
class Cluster:
    """A cluster of unlabelled documents, with its keywords."""

    index: int
    documents: IntArray  # document keys, most typical first
    words: tuple[str, ...]

    @property
    def name(self) -> str:
        """A suggested category name, made from the first three keywords."""
        name = ", ".join(self.words[:3])
        return name[:1].upper() + name[1:]


Finding = LabelIssue | DuplicateSet | Cluster


def refresh(project: Project, progress: Progress = NO_PROGRESS) -> None:
    """Update the clusters, and the duplicates of all schemes, if stale. Training updates the label issues."""
    snapshot = project.snapshot
    if selection := _select_documents_to_cluster(snapshot, snapshot.findings.results):
        _update_clusters(project, snapshot, *selection, progress.make_subrange(0, 0.2, "Looking for groups"))
        _notify_findings_changed(project)
    if not all(_has_current_duplicates(other, snapshot) for other in project.snapshots.values()):
        _update_duplicates(project, snapshot, progress.make_subrange(0.2, 1, "Looking for duplicates"))
        _notify_findings_changed(project)


def count_unchecked_examples(project: Project) -> int:
    """Return the number of labelled training examples that have not been checked for label errors."""
    snapshot = project.snapshot
    if not snapshot.active_model:
        return 0
    annotations = snapshot.active_model.annotations
    example_keys = snapshot.filter_existing(annotations.example_keys)
    example_keys = example_keys[snapshot.derived.label_counts[example_keys] > 0]
    fully_checked_keys, _ = snapshot.findings.results.get_full_check(snapshot.config.numbering)
    checked_keys = np.append(annotations.checked_keys, fully_checked_keys)
    return int(np.isin(example_keys, checked_keys, invert=True).sum())


def check_all(project: Project, progress: Progress = NO_PROGRESS) -> None:
    """Check every example for label errors; training checks only those that it holds out.

    Takes as long as several trainings. Raises PressmarkError if there is no model after `learning.refresh`.
    """
    from pressmark.audit.mistakes import find_all_mistakes

    learning.refresh(project, progress.make_subrange(0, 0.1))
    snapshot = project.snapshot
    if not snapshot.active_model:
        raise PressmarkError("There are no labels to check.")
    document_keys, examples = learning.build_examples(
        snapshot, progress.make_subrange(0.1, 0.13, "Reading the examples")
    )
    evidence_schemes = snapshot.active_model.summary.evidence_schemes
    examples = SchemeEvidence(snapshot, project.snapshots).add_to_examples(document_keys, examples, evidence_schemes)
    check_progress = progress.make_subrange(0.13, 1, "Checking the labels")
    mistakes = find_all_mistakes(
        snapshot.active_model.model, examples, snapshot.taxonomy_index.taxonomy, check_progress
    )
    snapshot.findings.update_results(
        numbering=snapshot.config.numbering,
        checked_keys=document_keys,
        mistakes=model_annotations.build_mistake_table(snapshot, mistakes, document_keys),
    )
    _notify_findings_changed(project)


def is_initial_clustering(project: Project) -> bool:
    """Return whether the clusters cover the whole collection, rather than the documents that fit no category."""
    snapshot = project.snapshot
    return snapshot.findings.results.is_initial_clustering or not len(snapshot.taxonomy_index.category_keys)


def is_clustering_sampled(project: Project) -> bool:
    """Return whether clustering used a sample of MAX_CLUSTERED_DOCUMENTS documents."""
    return len(project.snapshot.findings.results.clustered_keys) >= MAX_CLUSTERED_DOCUMENTS


def subjects(project: Project) -> list[Cluster]:
    """Return the clusters that still have at least two unlabelled, undismissed documents."""
    results = project.snapshot.findings.results
    members = active_findings.get_clusters(project.snapshot, results)
    return [
        Cluster(index, members.document_keys[members.set_indices == index], tuple(results.cluster_keywords[index]))
        for index in sort_unique(members.set_indices).tolist()
    ]


def findings(project: Project, name: str) -> Callable[[int], Finding | None]:
    """Return a function that maps a document key to its finding, or to None, in the current snapshot.

    `name` is one of `browsing.AUDIT_LISTS`: "mistakes" (LabelIssue), "duplicates" (DuplicateSet) or "groups" (Cluster).
    """
    require_choice(name, AUDIT_LISTS, "name")
    snapshot = project.snapshot
    if name == "groups":
        return {
            document_key: cluster for cluster in subjects(project) for document_key in cluster.documents.tolist()
        }.get
    if name == "duplicates":
        duplicates = active_findings.get_duplicates(snapshot)
        set_indices = np.full(len(snapshot.derived.review_statuses), -1)
        set_indices[duplicates.document_keys] = duplicates.set_indices

        def get_duplicate_set(document_key: int) -> DuplicateSet | None:
            if document_key >= len(set_indices) or (set_index := int(set_indices[document_key])) < 0:
                return None
            member_slice = slice(*np.searchsorted(duplicates.set_indices, [set_index, set_index + 1]))
            return DuplicateSet(
                set_index,
                duplicates.document_keys[member_slice],
                bool((duplicates.similarities[member_slice] == 1).all()),
            )

        return get_duplicate_set
    mistakes = active_findings.get_mistakes(snapshot)

    def get_label_issue(document_key: int) -> LabelIssue | None:
        for row in np.flatnonzero(mistakes.document_keys == document_key).tolist():
            suspect, proposed = (
                snapshot.taxonomy_index.get_category(category_key) if category_key else None
                for category_key in (mistakes.suspect_keys[row], mistakes.proposed_keys[row])
            )
            return LabelIssue(
                suspect,
                proposed,
                float(mistakes.suspect_probabilities[row]),
                float(mistakes.proposed_probabilities[row]),
            )
        return None

    return get_label_issue


def _notify_findings_changed(project: Project) -> None:
    project.notify_listeners(
        Change(
            AUDIT_CHANGE_NAME,
            as_ints(),
            collection_changed=False,
            taxonomy_changed=False,
            suggestions_changed=False,
            settings_changed=False,
        )
    )


def _select_documents_to_cluster(snapshot: ProjectSnapshot, results: AuditResults) -> tuple[IntArray, bool] | None:
    """Return (document keys, is initial clustering), or None if the clusters in `results` are still valid."""
    document_keys = active_findings.get_clusterable_keys(snapshot)
    derived = snapshot.derived
    category_count = len(snapshot.taxonomy_index.category_keys)
    if category_count:
        # Keep the initial clusters while the user converts them to categories one by one.
        remaining_count = (
            len(sort_unique(active_findings.get_clusters(snapshot, results).set_indices))
            if results.is_initial_clustering
            else 0
        )
        if remaining_count and category_count <= len(results.cluster_keywords) - remaining_count:
            return None
        if not snapshot.active_model or derived.is_unscored[document_keys].any():
            return (as_ints(), False) if results.is_initial_clustering else None
        confidences = derived.best_probabilities[document_keys]
        max_count = int(MAX_LOW_CONFIDENCE_FRACTION * len(snapshot.documents))
        least_confident = np.argsort(confidences, kind="stable")[:max_count]
        low_confidence_keys = document_keys[least_confident[confidences[least_confident] < LOW_CONFIDENCE_THRESHOLD]]
        no_category_keys = document_keys[derived.review_statuses[document_keys] == ReviewStatus.NO_CATEGORY]
        document_keys = sort_unique(np.append(low_confidence_keys, no_category_keys))

    # Sample by a multiplicative hash of the keys, so that the sample is stable as documents change.
    key_hashes = document_keys * 0x9E3779B1 & 0xFFFFFFFF
    document_keys = np.sort(document_keys[np.argsort(key_hashes)[:MAX_CLUSTERED_DOCUMENTS]])
    if not len(document_keys) and not len(results.clustered_keys):
        return None
    is_initial = category_count == 0
    changed_count = len(np.setxor1d(document_keys, results.clustered_keys, assume_unique=True))
    if results.is_initial_clustering == is_initial and changed_count <= RECLUSTER_FRACTION * len(document_keys):
        return None
    return document_keys, is_initial


def _update_clusters(
    project: Project, snapshot: ProjectSnapshot, document_keys: IntArray, is_initial: bool, progress: Progress
) -> None:
    from pressmark.audit.groups import find_groups

    settings = replace(snapshot.config.settings, language=revising.get_language(project))
    contrast_keys = (
        as_ints() if is_initial or not len(document_keys) else np.setdiff1d(snapshot.documents.keys, document_keys)
    )
    contrast_documents = snapshot.read_documents(
        contrast_keys[:: len(contrast_keys) // MAX_CONTRAST_DOCUMENTS + 1], progress.make_subrange(0, 0.1)
    )
    clusters = find_groups(
        snapshot.read_documents(document_keys, progress.make_subrange(0.1, 0.2)),
        settings,
        progress.make_subrange(0.2, 1),
        contrast_documents,
    )
    members = _build_set_table(document_keys, [cluster.documents for cluster in clusters])
    snapshot.findings.update_results(
        clustered_keys=document_keys,
        clusters=members,
        cluster_keywords=[list(cluster.words) for cluster in clusters],
        is_initial_clustering=is_initial,
    )


def _has_current_duplicates(scheme: ProjectSnapshot, snapshot: ProjectSnapshot) -> bool:
    """Return whether the duplicate search of `scheme` covered all documents of `snapshot`."""
    return bool(np.isin(snapshot.documents.values, scheme.findings.results.compared_record_keys).all())


def _update_duplicates(project: Project, snapshot: ProjectSnapshot, progress: Progress) -> None:
    """Give every scheme the duplicates of `snapshot`, searching for them only if no scheme has them."""
    if current := [other for other in project.snapshots.values() if _has_current_duplicates(other, snapshot)]:
        record_keys, duplicates = (
            current[0].findings.results.compared_record_keys,
            current[0].findings.results.duplicates,
        )
    else:
        record_keys, duplicates = snapshot.documents.values, _find_duplicate_sets(snapshot, progress)
    for other in project.snapshots.values():
        other.findings.update_results(compared_record_keys=record_keys, duplicates=duplicates)


def _find_duplicate_sets(snapshot: ProjectSnapshot, progress: Progress) -> SetTable:
    from pressmark.audit.duplicates import find_duplicates

    document_keys = snapshot.documents.keys
    duplicate_sets = find_duplicates(
        snapshot.read_documents(document_keys, progress.make_subrange(0, 0.4)), progress.make_subrange(0.4, 1)
    )
    sets = _build_set_table(document_keys, [duplicate_set.documents for duplicate_set in duplicate_sets])
    similarities = np.array([value for duplicate_set in duplicate_sets for value in duplicate_set.similarities])
    return replace(sets, similarities=similarities.round(2))


def _build_set_table(document_keys: IntArray, member_indices: Sequence[Sequence[int]]) -> SetTable:
    """Return a table with one set per element of `member_indices`, which index into `document_keys`."""
    set_indices = np.repeat(np.arange(len(member_indices)), as_ints([len(indices) for indices in member_indices]))
    return SetTable(
        document_keys[as_ints([index for indices in member_indices for index in indices])],
        set_indices,
        np.zeros(len(set_indices)),
    )
