"""Records the user's decisions about documents: labels and review statuses.

`documents` is a sequence or array of document keys; removed documents are ignored. Each action is one undo step and
returns its `Change`, or None if nothing changed. An unknown key or category id raises PressmarkError.
"""

import numpy as np
from numpy.typing import ArrayLike

from pressmark.numeric.array_types import IntArray
from pressmark.project.project import Change, Project
from pressmark.project.reconciliation.tombstones import build_tombstones
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import get_category_keys, get_document_keys, make_pair_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_label, is_training_label

_MIN_BULK_REVIEW_SIZE = 10


def file_documents(project: Project, documents: ArrayLike, category_id: str) -> Change | None:
    """Add `category_id` to the documents as a confirmed label. This also accepts a single suggestion.

    In a single-label scheme, it replaces their labels.
    """

    def apply_changes(transaction: Transaction) -> None:
        selected_keys = transaction.snapshot.select_documents(documents)
        category_key = transaction.snapshot.taxonomy_index.get_key(category_id)
        confirm_labels(transaction, make_pair_keys(selected_keys, category_key))

    return project.run_transaction("File", apply_changes)


def move_documents(
    project: Project, documents: ArrayLike, category_id: str, old_category_id: str | None = None
) -> Change | None:
    """Replace the documents' labels with `category_id`: all of them, or those in the branch of `old_category_id`."""

    def apply_changes(transaction: Transaction) -> None:
        taxonomy_index = transaction.snapshot.taxonomy_index
        selected_keys = transaction.snapshot.select_documents(documents)
        category_key, label_pairs = taxonomy_index.get_key(category_id), _get_label_pairs(transaction, selected_keys)
        is_removed = get_category_keys(label_pairs) != category_key
        if old_category_id is not None:
            branch_mask = taxonomy_index.get_branch_mask(taxonomy_index.get_key(old_category_id))
            is_removed &= branch_mask[get_category_keys(label_pairs)]
        transaction.set_label_statuses(label_pairs[is_removed], LabelStatus.REMOVED)
        confirm_labels(transaction, make_pair_keys(selected_keys, category_key))

    return project.run_transaction("Move", apply_changes)


def accept(project: Project, documents: ArrayLike) -> Change | None:
    """Confirm the proposed suggestions and automatic labels, and complete the review of the labelled documents.

    A fallback suggestion is confirmed only if there is one document: in a bulk action, the user has not seen each.
    """

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        selected_keys = snapshot.select_documents(documents)
        proposed_pairs = snapshot.derived.get_proposed_pairs(selected_keys, include_fallbacks=len(selected_keys) == 1)
        pair_keys = np.append(_get_label_pairs(transaction, selected_keys), proposed_pairs)
        confirm_labels(transaction, pair_keys)
        transaction.set_review_statuses(sort_unique(get_document_keys(pair_keys)), ReviewStatus.DONE)
        transaction.set_passed_over(_find_omitted_keys(snapshot, sort_unique(get_document_keys(proposed_pairs))))

    return project.run_transaction("Accept", apply_changes)


def pass_over(project: Project, documents: ArrayLike) -> Change | None:
    """Record that the user saw the documents' suggestions and left them, so automatic sorting never files them.

    They stay in the review. This applies to every scheme, and is no undo step.
    """

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        selected_keys = snapshot.select_documents(documents)
        has_suggestion = snapshot.derived.best_category_keys[selected_keys] != 0
        transaction.set_passed_over(selected_keys[has_suggestion])

    return project.run_transaction("Pass over", apply_changes, is_undoable=False, in_all_schemes=True)


def reject_suggestions(project: Project, documents: ArrayLike, category_id: str | None = None) -> Change | None:
    """Reject `category_id`, or else all proposed suggestions and automatic labels.

    A rejected category is a negative example and is not suggested for the document again.
    """

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        selected_keys = snapshot.select_documents(documents)
        if category_id is None:
            statuses = snapshot.label_statuses.select_documents(selected_keys)
            proposed_pairs = snapshot.derived.get_proposed_pairs(selected_keys, include_fallbacks=True)
            pair_keys = np.append(statuses.keys[statuses.values == LabelStatus.ACCEPTED], proposed_pairs)
        else:
            pair_keys = make_pair_keys(selected_keys, snapshot.taxonomy_index.get_key(category_id))
        transaction.set_label_statuses(pair_keys, LabelStatus.REJECTED)

    return project.run_transaction("Reject", apply_changes)


def remove_label(project: Project, documents: ArrayLike, category_id: str | None = None) -> Change | None:
    """Remove the label or rejection of `category_id`, or else all labels. The model may suggest them again."""

    def apply_changes(transaction: Transaction) -> None:
        selected_keys = transaction.snapshot.select_documents(documents)
        if category_id is None:
            transaction.set_label_statuses(_get_label_pairs(transaction, selected_keys), LabelStatus.REMOVED)
        else:
            pair_keys = make_pair_keys(selected_keys, transaction.snapshot.taxonomy_index.get_key(category_id))
            transaction.set_label_statuses(
                pair_keys[transaction.snapshot.label_statuses.get(pair_keys) != LabelStatus.NONE], LabelStatus.REMOVED
            )

    return project.run_transaction("Remove label", apply_changes)


def defer_review(project: Project, documents: ArrayLike) -> Change | None:
    """Move the documents from the review queue to the "later" list."""

    def apply_changes(transaction: Transaction) -> None:
        transaction.set_review_statuses(transaction.snapshot.select_documents(documents), ReviewStatus.DEFERRED)

    return project.run_transaction("Later", apply_changes)


def reopen_review(project: Project, documents: ArrayLike) -> Change | None:
    """Return the documents to the review queue."""

    def apply_changes(transaction: Transaction) -> None:
        transaction.set_review_statuses(transaction.snapshot.select_documents(documents), ReviewStatus.OPEN)

    return project.run_transaction("Review again", apply_changes)


def complete_review(project: Project, documents: ArrayLike) -> Change | None:
    """Take the documents out of the review with their current labels. Unaccepted suggestions count as negatives."""

    def apply_changes(transaction: Transaction) -> None:
        selected_keys = transaction.snapshot.select_documents(documents)
        transaction.set_review_statuses(
            selected_keys[transaction.snapshot.review_statuses.get(selected_keys) != ReviewStatus.NO_CATEGORY],
            ReviewStatus.DONE,
        )

    return project.run_transaction("Done", apply_changes)


def mark_no_category(project: Project, documents: ArrayLike) -> Change | None:
    """Remove the documents' labels and make them negative examples for every category."""

    def apply_changes(transaction: Transaction) -> None:
        selected_keys = transaction.snapshot.select_documents(documents)
        transaction.set_label_statuses(_get_label_pairs(transaction, selected_keys), LabelStatus.REMOVED)
        transaction.set_review_statuses(selected_keys, ReviewStatus.NO_CATEGORY)

    return project.run_transaction("Fits no category", apply_changes)


def remove_documents(project: Project, documents: ArrayLike) -> Change | None:
    """Remove the documents from the project, and keep later imports from adding them. Source files are not changed."""

    def apply_changes(transaction: Transaction) -> None:
        selected_keys = transaction.snapshot.select_documents(documents)
        transaction.remove_documents(selected_keys)
        if transaction.snapshot.scheme_key == project.scheme_key:
            transaction.patch_tombstones(build_tombstones(transaction.snapshot, selected_keys))

    return project.run_transaction("Remove documents", apply_changes, in_all_schemes=True)


def confirm_labels(transaction: Transaction, pair_keys: IntArray, *, keep_others: bool = False) -> None:
    """Set `pair_keys` to CONFIRMED, except those that are training labels already.

    In a single-label scheme, the documents lose their other labels, unless `keep_others` is set.
    """
    if transaction.config.is_single_label and not keep_others:
        label_pairs = _get_label_pairs(transaction, sort_unique(get_document_keys(pair_keys)))
        transaction.set_label_statuses(label_pairs[~np.isin(label_pairs, pair_keys)], LabelStatus.REMOVED)
    transaction.set_label_statuses(
        pair_keys[~is_training_label(transaction.snapshot.label_statuses.get(pair_keys))], LabelStatus.CONFIRMED
    )


def _find_omitted_keys(snapshot: ProjectSnapshot, accepted_keys: IntArray) -> IntArray:
    """Return the documents that a bulk review of the most probable suggestions has evidently left out.

    These are the pending documents with the same best categories as `accepted_keys` and at least their lowest
    probability, provided that most such documents were accepted.
    """
    if len(accepted_keys) < _MIN_BULK_REVIEW_SIZE:
        return accepted_keys[:0]
    categories, probabilities = snapshot.derived.best_category_keys, snapshot.derived.best_probabilities
    other_keys = np.setdiff1d(snapshot.pending_keys, accepted_keys, assume_unique=True)
    is_comparable = np.isin(categories[other_keys], categories[accepted_keys])
    omitted_keys: IntArray = other_keys[
        is_comparable & (probabilities[other_keys] >= probabilities[accepted_keys].min())
    ]
    is_new = snapshot.passed_over.get(omitted_keys) == 0
    return omitted_keys if np.count_nonzero(is_new) <= len(accepted_keys) else omitted_keys[:0]


def _get_label_pairs(transaction: Transaction, document_keys: IntArray) -> IntArray:
    label_statuses = transaction.snapshot.label_statuses.select_documents(document_keys)
    return label_statuses.keys[is_label(label_statuses.values)]
