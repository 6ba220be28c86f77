"""Keeps the records that are still to be catalogued in the review, although they have labels."""

from collections.abc import Sequence

import numpy as np

from pressmark.label_matching.completeness import has_only_names, is_mostly_topical
from pressmark.numeric.array_types import IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import IntMap, get_document_keys
from pressmark.project.types.statuses import LabelStatus, ReviewStatus

_SAMPLE_SIZE = 200  # examples


def has_topical_examples(snapshot: ProjectSnapshot) -> bool:
    """Return whether most examples of `snapshot` have topical headings, judged by a sample."""
    keys = snapshot.documents.keys[snapshot.derived.example_hashes[snapshot.documents.keys] != 0]
    documents, schemes = snapshot.read_documents(keys[:: len(keys) // _SAMPLE_SIZE + 1]), snapshot.config.scheme_names
    return is_mostly_topical([has_only_names(document, schemes) for document in documents])


def send_to_review(transaction: Transaction, document_keys: IntArray, label_statuses: IntMap) -> None:
    """Open the review of the sorted `document_keys`, except those that a person has decided about."""
    statuses = label_statuses.select_documents(document_keys)
    is_confirmed = np.isin(document_keys, get_document_keys(statuses.keys[statuses.values == LabelStatus.CONFIRMED]))
    fits_no_category = transaction.snapshot.review_statuses.get(document_keys) == ReviewStatus.NO_CATEGORY
    transaction.set_review_statuses(document_keys[~is_confirmed & ~fits_no_category], ReviewStatus.OPEN)


def complete_returned_records(transaction: Transaction, label_statuses: IntMap, incomplete_keys: Sequence[int]) -> None:
    """Complete the review of the untouched documents that have come back with further labels in `label_statuses`."""
    snapshot = transaction.snapshot
    patch = label_statuses.diff_from(snapshot.label_statuses)
    keys = snapshot.filter_existing(get_document_keys(patch.keys[patch.values == LabelStatus.IMPORTED]))
    statuses = snapshot.label_statuses.select_documents(keys)
    is_touched = np.isin(keys, get_document_keys(statuses.keys[statuses.values != LabelStatus.IMPORTED]))
    is_open = snapshot.review_statuses.get(keys) == ReviewStatus.OPEN
    transaction.set_review_statuses(keys[is_open & ~is_touched & ~np.isin(keys, incomplete_keys)], ReviewStatus.DONE)
