"""Hashes of the training inputs. They are stored with a model, so changing one needs a migration."""

import hashlib
import json

import numpy as np

from pressmark.numeric.array_types import IntArray
from pressmark.project.types.int_map import IntMap, get_category_keys, get_document_keys, make_pair_keys
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_in_review, is_training_label
from pressmark.settings import Settings
from pressmark.stored_keys import SETTINGS_FIELDS


def hash_examples(
    document_keys: IntArray, label_statuses: IntMap, review_statuses: IntArray, content_hashes: IntArray
) -> IntArray:
    """Return the hash of each of the sorted `document_keys` as a training example, or 0 if it is not one.

    It covers the positive and rejected categories, the content, the key and the review status. `label_statuses` has
    only entries of `document_keys`; the two arrays are aligned with `document_keys`.
    """
    hashes = (review_statuses == ReviewStatus.NO_CATEGORY).astype(np.int64)
    is_positive = is_training_label(label_statuses.values)
    is_informative = is_positive | (label_statuses.values == LabelStatus.REJECTED)
    label_codes = make_pair_keys(get_category_keys(label_statuses.keys), is_positive)[is_informative]
    rows = np.searchsorted(document_keys, get_document_keys(label_statuses.keys[is_informative]))
    np.add.at(hashes, rows, mix_bits(label_codes))
    # Until a person decides something, a document in the review is no example: its imported labels may be incomplete.
    is_decided = np.isin(label_statuses.values, [LabelStatus.CONFIRMED, LabelStatus.REJECTED])
    hashes[
        is_in_review(review_statuses) & ~np.isin(document_keys, get_document_keys(label_statuses.keys[is_decided]))
    ] = 0
    review_codes = make_pair_keys(document_keys, review_statuses == ReviewStatus.DONE)
    return np.where(hashes != 0, mix_bits(hashes ^ content_hashes ^ review_codes), 0)


def hash_training_inputs(example_hashes: IntArray, category_version_keys: IntArray, settings: Settings) -> int:
    """Return the training fingerprint. Settings at their defaults are omitted, so adding one makes no model stale."""
    defaults = SETTINGS_FIELDS.encode(Settings())
    changed = {
        key: float(value) if type(value) is int else value  # 2 and 2.0 are the same setting
        for key, value in SETTINGS_FIELDS.encode(settings).items()
        if value != defaults[key]
    }
    parts = [int(example_hashes.sum()), int(mix_bits(category_version_keys).sum()), changed]
    return hash_text(json.dumps(parts, sort_keys=True))


def hash_text(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def mix_bits(values: IntArray) -> IntArray:
    """Hash each value, so that sums over different sets of values are unlikely to collide."""
    for _ in range(2):
        values = (values ^ (values >> 31)) * np.int64(0x5851F42D4C957F2D) + 1
    return values
