"""Immutable sparse integer maps and packed pair keys. The maps hold all undoable state except the configuration."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.utils.validation import make_type_error

CATEGORY_KEY_BITS = 32


def as_ints(values: ArrayLike = ()) -> IntArray:
    return np.asarray(values, dtype=np.int64)


def to_document_keys(values: ArrayLike) -> IntArray:
    """Return `values` as a one-dimensional array. Raises PressmarkError for non-integers, such as record ids."""
    keys = np.asarray(list(values) if isinstance(values, Set | Iterator) else values)
    if keys.size and (keys.dtype.kind not in "iu" or keys.ndim > 1):
        raise make_type_error("documents", "integer document keys, as browsing.listed returns", values)
    return as_ints(keys).reshape(-1)


def sort_unique(values: ArrayLike) -> IntArray:
    """Return the sorted unique values. Several times faster than `np.unique`, which hashes."""
    sorted_values = np.sort(as_ints(values), kind="stable")
    return sorted_values[_get_run_ends(sorted_values)]


def make_pair_keys(document_keys: ArrayLike, category_keys: ArrayLike) -> IntArray:
    """Pack document keys (high 32 bits) and category keys (low 32 bits), so that pair keys sort by document."""
    return as_ints(document_keys) << CATEGORY_KEY_BITS | as_ints(category_keys)


def get_document_keys(pair_keys: IntArray) -> IntArray:
    return pair_keys >> CATEGORY_KEY_BITS


def get_category_keys(pair_keys: IntArray) -> IntArray:
    return pair_keys & ((1 << CATEGORY_KEY_BITS) - 1)


def expand_ranges(starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
    """Return the concatenation of all `range(start, end)`, and for each element the index of its range."""
    lengths = ends - starts
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(range_indices)) + (ends - np.cumsum(lengths))[range_indices], range_indices


def find_indices(sorted_values: IntArray, queries: IntArray) -> IntArray:
    """Return the index of each of `queries` in `sorted_values`, or -1 if it is absent."""
    if not len(sorted_values):
        return np.full(queries.shape, -1)
    indices = np.minimum(np.searchsorted(sorted_values, queries), len(sorted_values) - 1)
    return np.where(sorted_values[indices] == queries, indices, -1)


def resize_array(array: np.ndarray[Any, Any], size: int) -> np.ndarray[Any, Any]:
    """Return a copy of `array`, truncated or zero-padded to `size`."""
    return np.concatenate([array[:size], np.zeros(max(size - len(array), 0), dtype=array.dtype)])


def get_run_starts(sorted_values: IntArray) -> BoolArray:
    """Return a mask of the first element of each run of equal values."""
    return np.roll(_get_run_ends(sorted_values), 1)


def _get_run_ends(sorted_values: IntArray) -> BoolArray:
    ends = np.ones(len(sorted_values), dtype=bool)
    ends[:-1] = sorted_values[1:] != sorted_values[:-1]
    return ends


@dataclass(frozen=True, eq=False)
class IntMap:
    """An immutable map between int64 values. An absent key has the value 0; in a patch, 0 deletes the key."""

    keys: IntArray = field(default_factory=as_ints)  # sorted
    values: IntArray = field(default_factory=as_ints)

    @staticmethod
    def from_arrays(keys: ArrayLike, values: ArrayLike) -> IntMap:
        """Build a map from unsorted `keys`; `values` is broadcast. For a repeated key, the last value wins."""
        keys = as_ints(keys)
        order = np.argsort(keys, kind="stable")
        order = order[_get_run_ends(keys[order])]
        return IntMap(keys[order], np.broadcast_to(as_ints(values), keys.shape)[order])

    @staticmethod
    def merge_all(*maps: IntMap) -> IntMap:
        """Return the union of `maps`, keeping zero values. For a repeated key, the last map wins."""
        maps = tuple(filter(len, maps))
        if len(maps) < 2:  # sharing the arrays saves several copies of a large import's labels
            return maps[0] if maps else IntMap()
        return IntMap.from_arrays(
            *(
                np.concatenate(arrays)
                for arrays in zip(*((int_map.keys, int_map.values) for int_map in maps), strict=True)
            )
        )

    def __len__(self) -> int:
        return len(self.keys)

    def get(self, keys: ArrayLike) -> IntArray:
        indices = find_indices(self.keys, as_ints(keys))
        return np.where(indices < 0, 0, self.values[indices]) if len(self) else np.zeros_like(indices)

    def select_entries(self, selector: np.ndarray[Any, Any]) -> IntMap:
        """Return the entries that `selector`, a mask or an index array, selects."""
        if selector.dtype == bool and selector.all():
            return self
        return IntMap(self.keys[selector], self.values[selector])

    def select_documents(self, document_keys: ArrayLike) -> IntMap:
        """Return the entries of a map of pair keys that belong to `document_keys`, which must be sorted."""
        bounds = (np.searchsorted(self.keys, make_pair_keys(as_ints(document_keys) + offset, 0)) for offset in (0, 1))
        return self.select_entries(expand_ranges(*bounds)[0])

    def apply_patch(self, patch: IntMap) -> IntMap:
        """Return the map with the entries of `patch` set and zero values dropped; `self` if `patch` is empty."""
        if not len(patch):
            return self
        if len(patch) > len(self) // 8:
            result = IntMap.merge_all(self, patch)
        else:  # inserting is several times faster than sorting
            indices, is_new = np.searchsorted(self.keys, patch.keys), find_indices(self.keys, patch.keys) < 0
            keys = np.insert(self.keys, indices[is_new], patch.keys[is_new])
            result = IntMap(keys, np.insert(self.values, indices[is_new], 0))
            result.values[np.searchsorted(keys, patch.keys)] = patch.values
        return result if result.values.all() else result.select_entries(result.values != 0)

    def diff_from(self, base: IntMap) -> IntMap:
        """Return the patch that transforms `base` into this map."""
        if base is self:
            return IntMap()
        removed_keys = base.keys[self.get(base.keys) == 0]
        return IntMap.merge_all(
            IntMap.from_arrays(removed_keys, 0), self.select_entries(base.get(self.keys) != self.values)
        )
