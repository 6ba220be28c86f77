"""Withdraws the documents that their source has deleted, keeping their records and the user's decisions.

A withdrawn document is not in `snapshot.documents`. Its decisions stay in `label_statuses` under statuses that are not
labels, so they follow their categories through merges and new taxonomy versions.
"""

import numpy as np

from pressmark.numeric.array_types import IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import IntMap, get_document_keys, make_pair_keys
from pressmark.project.types.project_maps import WithdrawalField
from pressmark.project.types.statuses import LabelStatus, ReviewStatus

_WITHDRAWN_STATUSES = {
    LabelStatus.CONFIRMED: LabelStatus.WITHDRAWN_CONFIRMED,
    LabelStatus.REJECTED: LabelStatus.WITHDRAWN_REJECTED,
    LabelStatus.REMOVED: LabelStatus.REMOVED,
}
_TO_WITHDRAWN = IntMap.from_arrays(list(_WITHDRAWN_STATUSES), list(_WITHDRAWN_STATUSES.values()))
_FROM_WITHDRAWN = IntMap.from_arrays(_TO_WITHDRAWN.values, _TO_WITHDRAWN.keys)


def withdraw_documents(transaction: Transaction, source_hashes: IntMap) -> None:
    """Withdraw the documents in `source_hashes`, which maps each key to the hash of the deletion's source path."""
    snapshot, document_keys = transaction.snapshot, source_hashes.keys
    review_statuses = snapshot.review_statuses.get(document_keys)
    values = {
        WithdrawalField.RECORD_KEY: snapshot.documents.get(document_keys),
        WithdrawalField.REVIEW_STATUS: np.where(review_statuses == ReviewStatus.AUTOMATIC, 0, review_statuses),
        WithdrawalField.SOURCE_HASH: source_hashes.values,
    }
    for field, column in values.items():
        transaction.patch_withdrawals(IntMap.from_arrays(make_pair_keys(document_keys, field), column))
    transaction.remove_documents(document_keys)
    statuses = snapshot.label_statuses.select_documents(document_keys)
    transaction.set_label_statuses(statuses.keys, _TO_WITHDRAWN.get(statuses.values))


def adapt_statuses(snapshot: ProjectSnapshot, label_statuses: IntMap) -> IntMap:
    """Return `label_statuses`, saved earlier, as they apply to documents that may since be withdrawn or removed."""
    document_keys, reinstated = get_document_keys(label_statuses.keys), _FROM_WITHDRAWN.get(label_statuses.values)
    values = np.where(reinstated != 0, reinstated, label_statuses.values)
    withdrawn_values = _TO_WITHDRAWN.get(values) * (snapshot.withdrawn_documents.get(document_keys) != 0)
    values = np.where(snapshot.documents.get(document_keys) != 0, values, withdrawn_values)
    return IntMap(label_statuses.keys, values).select_entries(values != 0)


def reinstate_documents(transaction: Transaction, document_keys: IntArray) -> IntMap:
    """Return the withdrawn `document_keys`, which must be sorted, to the project with their review statuses.

    Returns all label statuses with the documents' decisions restored, to be passed to `label_sync.apply_matches`.
    """
    snapshot = transaction.snapshot
    transaction.set_records(document_keys, snapshot.withdrawn_documents.get(document_keys))
    transaction.set_review_statuses(
        document_keys, snapshot.withdrawals.get(make_pair_keys(document_keys, WithdrawalField.REVIEW_STATUS))
    )
    transaction.patch_withdrawals(IntMap.from_arrays(snapshot.withdrawals.select_documents(document_keys).keys, 0))
    statuses = snapshot.label_statuses.select_documents(document_keys)
    return snapshot.label_statuses.apply_patch(IntMap(statuses.keys, _FROM_WITHDRAWN.get(statuses.values)))
