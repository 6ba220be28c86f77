"""The statuses of labels and reviews. Their integer values are stored in the project file."""

from enum import IntEnum

import numpy as np

from pressmark.documents import Origin
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.project.types.int_map import IntMap, get_category_keys, get_document_keys, make_pair_keys


class LabelStatus(IntEnum):
    """The status of a (document, category) pair. ACCEPTED is an automatic label, which is not used for training."""

    NONE = 0
    IMPORTED = 1
    CONFIRMED = 2
    ACCEPTED = 3
    REJECTED = 4
    REMOVED = 5  # removed by the user; a later import must not restore it
    WITHDRAWN_CONFIRMED = 6  # these two hold the decisions about a withdrawn document
    WITHDRAWN_REJECTED = 7


class ReviewStatus(IntEnum):
    """The stage of a document in the review workflow."""

    OPEN = 0
    DEFERRED = 1
    DONE = 2
    NO_CATEGORY = 3
    AUTOMATIC = 4  # labelled without review by the user


STATUS_BY_ORIGIN = {
    Origin.IMPORTED: LabelStatus.IMPORTED,
    Origin.CONFIRMED: LabelStatus.CONFIRMED,
    Origin.ACCEPTED: LabelStatus.ACCEPTED,
}
ORIGIN_BY_STATUS = {int(label_status): origin for origin, label_status in STATUS_BY_ORIGIN.items()}
_PRECEDENCE = np.argsort(
    [
        LabelStatus.NONE,
        LabelStatus.REMOVED,
        LabelStatus.WITHDRAWN_REJECTED,
        LabelStatus.WITHDRAWN_CONFIRMED,
        LabelStatus.ACCEPTED,
        LabelStatus.REJECTED,
        LabelStatus.IMPORTED,
        LabelStatus.CONFIRMED,
    ]
)


def is_label(label_statuses: IntArray) -> BoolArray:
    return (label_statuses >= LabelStatus.IMPORTED) & (label_statuses <= LabelStatus.ACCEPTED)


def is_training_label(label_statuses: IntArray) -> BoolArray:
    return (label_statuses >= LabelStatus.IMPORTED) & (label_statuses <= LabelStatus.CONFIRMED)


def is_in_review(review_statuses: IntArray) -> BoolArray:
    return review_statuses <= ReviewStatus.DEFERRED


def remap_labels(label_statuses: IntMap, successor_keys: IntMap) -> IntMap:
    """Return `label_statuses` with each category key in `successor_keys` replaced by its successor.

    Collisions are resolved by _PRECEDENCE, in which a confirmed or imported label outranks a rejection.
    """
    successor_keys = successor_keys.select_entries(successor_keys.keys != successor_keys.values)
    new_category_keys = successor_keys.get(get_category_keys(label_statuses.keys))
    is_affected = (new_category_keys != 0) | np.isin(get_category_keys(label_statuses.keys), successor_keys.values)
    pair_keys = np.where(
        new_category_keys != 0,
        make_pair_keys(get_document_keys(label_statuses.keys), new_category_keys),
        label_statuses.keys,
    )[is_affected]
    order = np.argsort(_PRECEDENCE[label_statuses.values[is_affected]], kind="stable")
    return label_statuses.select_entries(~is_affected).apply_patch(
        IntMap.from_arrays(pair_keys[order], label_statuses.values[is_affected][order])
    )
