"""Keeps the review statuses that the user set in one label scheme while another one is selected."""

import zlib

import numpy as np

from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import IntMap, get_category_keys, get_document_keys, make_pair_keys
from pressmark.project.types.statuses import ReviewStatus, is_label


def exchange_review_statuses(transaction: Transaction, label_statuses: IntMap) -> None:
    """Save the review statuses of the snapshot's scheme, and restore those of the scheme in `transaction.config`.

    Only statuses that do not follow from the labels are saved. `label_statuses` are those after `transaction`.
    """
    snapshot = transaction.snapshot
    old_hash, new_hash = (zlib.crc32(config.active_scheme.encode()) for config in (snapshot.config, transaction.config))
    keys = snapshot.documents.keys
    statuses = snapshot.review_statuses.get(keys)
    is_saved = np.where(
        snapshot.derived.label_counts[keys] > 0,
        statuses == ReviewStatus.OPEN,
        np.isin(statuses, [ReviewStatus.NO_CATEGORY, ReviewStatus.DONE]),
    )
    patch = IntMap(make_pair_keys(keys[is_saved], old_hash), statuses[is_saved] + 1)
    saved = snapshot.saved_reviews.apply_patch(patch)
    saved = saved.select_entries(get_category_keys(saved.keys) == new_hash)
    transaction.patch_saved_reviews(patch)
    transaction.patch_saved_reviews(IntMap.from_arrays(saved.keys, 0))

    keys, statuses = get_document_keys(saved.keys), saved.values - 1
    has_label = np.isin(keys, get_document_keys(label_statuses.keys[is_label(label_statuses.values)]))
    is_valid = (snapshot.documents.get(keys) != 0) & (snapshot.review_statuses.get(keys) != ReviewStatus.DEFERRED)
    is_valid &= has_label == (statuses == ReviewStatus.OPEN)
    transaction.set_review_statuses(keys[is_valid], statuses[is_valid])
