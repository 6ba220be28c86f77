"""Resolves the audit's findings.

Each function is one undo step and returns its `Change`, or None if nothing changed.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pressmark.numeric.array_types import IntArray
from pressmark.project import editing
from pressmark.project.browsing import AUDIT_LISTS
from pressmark.project.filing import confirm_labels
from pressmark.project.project import Change, Project
from pressmark.project.state import active_findings, vocabulary_lock
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage.category_store import CategoryVersion
from pressmark.project.types.audit_results import CLUSTER_SENTINEL, DUPLICATE_SENTINEL
from pressmark.project.types.int_map import (
    as_ints,
    expand_ranges,
    get_category_keys,
    get_document_keys,
    make_pair_keys,
    sort_unique,
)
from pressmark.project.types.local_data import ADDED_BY_USER
from pressmark.project.types.statuses import LabelStatus, ReviewStatus
from pressmark.taxonomy import Category
from pressmark.utils.validation import require_choice

EXAMPLES_PER_CLUSTER = 10  # the most typical documents of a cluster become training examples


def correct(project: Project, documents: ArrayLike) -> Change | None:
    """Remove the suspect labels of `documents` (document keys) and confirm the proposed ones."""
    documents = project.snapshot.select_documents(documents)

    def apply_changes(transaction: Transaction) -> None:
        mistakes = active_findings.get_mistakes(transaction.snapshot)
        mistakes = mistakes.select_rows(np.isin(mistakes.document_keys, documents))
        suspect_pairs = make_pair_keys(mistakes.document_keys, mistakes.suspect_keys)
        proposed_pairs = make_pair_keys(mistakes.document_keys, mistakes.proposed_keys)
        transaction.set_label_statuses(suspect_pairs[mistakes.suspect_keys != 0], LabelStatus.REMOVED)
        confirm_labels(transaction, proposed_pairs[mistakes.proposed_keys != 0], keep_others=True)

    return project.run_transaction("Correct", apply_changes)


def dismiss(project: Project, name: str, documents: ArrayLike) -> Change | None:
    """Hide the findings of `documents` in `name`, one of `browsing.AUDIT_LISTS`, until `bring_back` is called.

    Duplicate sets and clusters are dismissed with all their members, and duplicate sets in all schemes.
    """
    require_choice(name, AUDIT_LISTS, "name")
    documents = project.snapshot.select_documents(documents)

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        if name == "mistakes":
            mistakes = active_findings.get_mistakes(snapshot)
            pair_keys = active_findings.get_dismissal_keys(mistakes)[np.isin(mistakes.document_keys, documents)]
        elif name == "duplicates":
            duplicates = active_findings.get_duplicates(project.snapshot).select_sets_containing(documents)
            pair_keys = make_pair_keys(duplicates.document_keys, DUPLICATE_SENTINEL)
        else:
            clusters = active_findings.get_clusters(snapshot, snapshot.findings.results)
            pair_keys = make_pair_keys(clusters.select_sets_containing(documents).document_keys, CLUSTER_SENTINEL)
        transaction.set_dismissed(pair_keys)

    return project.run_transaction("Dismiss", apply_changes, in_all_schemes=name == "duplicates")


def bring_back(project: Project) -> Change | None:
    """Restore all dismissed findings of this scheme; its duplicate sets come back in all schemes."""

    def apply_changes(transaction: Transaction) -> None:
        pair_keys = project.snapshot.dismissed.keys
        if transaction.snapshot.scheme_key != project.scheme_key:
            pair_keys = pair_keys[get_category_keys(pair_keys) == DUPLICATE_SENTINEL]
        transaction.set_dismissed(pair_keys, False)

    return project.run_transaction("Bring back findings", apply_changes, in_all_schemes=True)


def file_alike(project: Project, documents: ArrayLike) -> Change | None:
    """Give all duplicates of `documents` exactly their labels, complete their review and dismiss the sets.

    If the selected members of a set have no label, use those of its other members, or else the proposed suggestions.
    The sets stay listed in other schemes, whose labels may still differ.
    """
    documents = project.snapshot.select_documents(documents)

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        duplicates = active_findings.get_duplicates(snapshot).select_sets_containing(documents)
        member_keys = sort_unique(duplicates.document_keys)
        selected_keys = sort_unique(duplicates.document_keys[np.isin(duplicates.document_keys, documents)])
        set_by_document = np.zeros(len(snapshot.derived.review_statuses), dtype=np.int64)
        set_by_document[duplicates.document_keys] = duplicates.set_indices
        set_labels = as_ints()  # packed (set index, category key) pairs
        proposed_pairs = snapshot.derived.get_proposed_pairs(
            selected_keys, include_fallbacks=len(sort_unique(duplicates.set_indices)) == 1
        )
        for source_pairs in (
            snapshot.labels.select_documents(selected_keys).keys,
            snapshot.labels.select_documents(member_keys).keys,
            proposed_pairs,
        ):
            new_set_labels = make_pair_keys(
                set_by_document[get_document_keys(source_pairs)], get_category_keys(source_pairs)
            )
            has_labels = np.isin(get_document_keys(new_set_labels), get_document_keys(set_labels))
            set_labels = sort_unique(np.append(set_labels, new_set_labels[~has_labels]))
        indices, label_indices = expand_ranges(
            *(np.searchsorted(duplicates.set_indices, get_document_keys(set_labels) + offset) for offset in (0, 1))
        )
        pair_keys = make_pair_keys(duplicates.document_keys[indices], get_category_keys(set_labels)[label_indices])
        filed_keys = sort_unique(get_document_keys(pair_keys))
        old_pairs = snapshot.labels.select_documents(filed_keys).keys
        transaction.set_label_statuses(old_pairs[~np.isin(old_pairs, pair_keys)], LabelStatus.REMOVED)
        confirm_labels(transaction, pair_keys)
        transaction.set_review_statuses(filed_keys, ReviewStatus.DONE)
        transaction.set_dismissed(make_pair_keys(filed_keys, DUPLICATE_SENTINEL))

    return project.run_transaction("File duplicates alike", apply_changes)


def make_categories(project: Project, groups: Sequence[tuple[str, IntArray]]) -> Change | None:
    """File each (name, document keys) of `groups` in the category with that label, creating it if necessary.

    The keys are ordered most typical first. The first EXAMPLES_PER_CLUSTER become confirmed examples; the others get
    automatic labels, which are not used for training. Raises PressmarkError for a blank name, and for a new
    one if the vocabulary is locked.
    """
    groups = [
        (editing.normalize_category_name(name), project.snapshot.select_documents(documents))
        for name, documents in groups
    ]

    def apply_changes(transaction: Transaction) -> None:
        snapshot, taxonomy_index = transaction.snapshot, transaction.snapshot.taxonomy_index
        ids = {
            existing.label.casefold(): existing.id
            for existing in reversed(taxonomy_index.taxonomy.categories)
            if existing.is_suggestible
        }
        new_versions: list[CategoryVersion] = []
        for name, _ in groups:
            if name.casefold() not in ids:
                vocabulary_lock.require_unlocked(snapshot, name)
                category = Category(editing.make_unique_id(snapshot, name, ids.values()), name)
                ids[name.casefold()] = category.id
                new_versions.append(
                    CategoryVersion(category, taxonomy_index.next_rank + len(new_versions), local=ADDED_BY_USER)
                )
        transaction.write_categories(new_versions)
        for name, documents in groups:
            document_keys = documents[snapshot.documents.get(documents) != 0]
            pair_keys = make_pair_keys(document_keys, taxonomy_index.store.keys_by_id[ids[name.casefold()]])
            confirm_labels(transaction, pair_keys[:EXAMPLES_PER_CLUSTER])
            transaction.set_review_statuses(document_keys[:EXAMPLES_PER_CLUSTER], ReviewStatus.DONE)
            is_unlabelled = snapshot.derived.label_counts[document_keys] == 0
            remaining_pairs = pair_keys[EXAMPLES_PER_CLUSTER:][is_unlabelled[EXAMPLES_PER_CLUSTER:]]
            remaining_pairs = remaining_pairs[snapshot.label_statuses.get(remaining_pairs) != LabelStatus.REJECTED]
            transaction.set_label_statuses(remaining_pairs, LabelStatus.ACCEPTED)
            transaction.set_review_statuses(get_document_keys(remaining_pairs), ReviewStatus.AUTOMATIC)

    return project.run_transaction("Make categories", apply_changes)
