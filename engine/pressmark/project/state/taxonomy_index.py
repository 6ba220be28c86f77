"""The taxonomy of one snapshot, indexed by category key for vectorized hierarchy queries."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.project.storage.category_store import CategoryState, CategoryStore, CategoryVersion
from pressmark.project.types.int_map import (
    IntMap,
    as_ints,
    expand_ranges,
    get_category_keys,
    get_document_keys,
    make_pair_keys,
    resize_array,
    sort_unique,
)
from pressmark.project.types.local_data import NO_LOCAL_DATA, UNTRACKED
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.label_normalization import normalize_label
from pressmark.utils.validation import require_type

PAIR_BATCH_SIZE = 200_000


class TaxonomyIndex:
    """An immutable taxonomy with arrays indexed by category key.

    `version_map` maps category keys to version keys in `store`. Unchanged data is copied from `previous`, if given.
    """

    def __init__(
        self, category_store: CategoryStore, version_map: IntMap, previous: TaxonomyIndex | None = None
    ) -> None:
        self.store, self.version_map = category_store, version_map
        self.size = int(version_map.keys.max(initial=0)) + 1
        patch = version_map.diff_from(previous.version_map) if previous else version_map
        upserts = patch.select_entries(patch.values != 0)
        new_versions = [category_store[version_key] for version_key in upserts.values.tolist()]

        def update_column(old_column: Any, values: list[Any], dtype: type) -> Any:
            new_column = resize_array(old_column if previous else np.zeros(0, dtype), self.size)
            new_column[patch.keys[patch.keys < self.size]] = 0
            new_column[upserts.keys] = np.fromiter(values, dtype, len(values))
            return new_column

        self._ranks: IntArray = update_column(
            previous and previous._ranks, [version.rank for version in new_versions], int
        )
        self._is_hidden: BoolArray = update_column(
            previous and previous._is_hidden, [bool(version.state) for version in new_versions], bool
        )
        has_local_data = [
            version.local is not NO_LOCAL_DATA and version.local is not UNTRACKED for version in new_versions
        ]
        self._has_local_data: BoolArray = update_column(previous and previous._has_local_data, has_local_data, bool)
        self._categories: Any = update_column(
            previous and previous._categories, [version.category for version in new_versions], object
        )
        suggestible = [version.category.is_suggestible and not version.state for version in new_versions]
        self.is_suggestible: BoolArray = update_column(previous and previous.is_suggestible, suggestible, bool)
        active = version_map.select_entries(~self._is_hidden[version_map.keys])
        active = active.select_entries(np.argsort(self._ranks[active.keys], kind="stable"))
        self.category_keys, self.version_keys = active.keys, active.values  # in the taxonomy's order
        self.next_rank = int(self._ranks.max()) + 1
        self.taxonomy = Taxonomy.from_validated(tuple(self._categories[self.category_keys].tolist()))

        # Sorted pair keys, (category, parent) and (category, ancestor). The category occupies the document half.
        self._parent_pairs: IntArray = previous._parent_pairs if previous else as_ints()
        self._ancestor_pairs: IntArray = previous._ancestor_pairs if previous else as_ints()
        keys_by_id = category_store.keys_by_id
        edges = [
            (keys_by_id[version.category.id], keys_by_id[parent])
            for version in new_versions
            if not version.state
            for parent in version.category.parents
        ]
        self._replace_parents(patch.keys, make_pair_keys(*as_ints(edges).reshape(-1, 2).T))

    def apply_patch(self, patch: IntMap) -> TaxonomyIndex:
        """Return the index with `patch`, from category key to version key, applied; `self` if it is empty."""
        return TaxonomyIndex(self.store, self.version_map.apply_patch(patch), self) if len(patch) else self

    def _replace_parents(self, category_keys: IntArray, parent_pairs: IntArray) -> None:
        """Replace the parents of `category_keys` with `parent_pairs` and update the transitive closure."""
        parent_pairs = sort_unique(
            np.append(self._parent_pairs[~np.isin(get_document_keys(self._parent_pairs), category_keys)], parent_pairs)
        )
        if len(moved_keys := self._find_moved_keys(parent_pairs)):
            levels = [parent_pairs[np.isin(get_document_keys(parent_pairs), moved_keys)]]
            while len(levels[-1]) and len(levels) <= len(self.category_keys):
                levels.append(sort_unique(_join_pairs(levels[-1], parent_pairs)))
            unchanged_pairs = self._ancestor_pairs[~np.isin(get_document_keys(self._ancestor_pairs), moved_keys)]
            self._parent_pairs = parent_pairs
            self._ancestor_pairs = sort_unique(np.concatenate([unchanged_pairs, *levels]))

    def _find_moved_keys(self, parent_pairs: IntArray) -> IntArray:
        """Return the keys of the categories whose parents differ in `parent_pairs`, and of their descendants."""
        changed_pairs = np.setxor1d(self._parent_pairs, parent_pairs, assume_unique=True)
        if not len(changed_pairs):
            return as_ints()
        category_keys = sort_unique(get_document_keys(changed_pairs))
        return sort_unique(np.append(category_keys, self._get_descendant_keys(category_keys)))

    def _get_descendant_keys(self, category_keys: IntArray) -> IntArray:
        return get_document_keys(self._ancestor_pairs[np.isin(get_category_keys(self._ancestor_pairs), category_keys)])

    def get_key(self, category_id: str) -> int:
        """Return the category's key. Raises PressmarkError if `category_id` is not in the taxonomy."""
        require_type(category_id, str, "category_id")
        if category_id not in self.taxonomy:
            raise PressmarkError(f"The taxonomy has no category {category_id!r}.")
        return self.store.keys_by_id[category_id]

    def get_keys(self, category_ids: Iterable[str]) -> IntArray:
        index, keys_by_id = self.taxonomy.index, self.store.keys_by_id
        return as_ints(
            [
                keys_by_id[category_id] if category_id in index else self.get_key(category_id)
                for category_id in category_ids
            ]
        )

    def get_version(self, category_id: str) -> CategoryVersion:
        self.get_key(category_id)  # raises for an unknown id
        return self.store[int(self.version_keys[self.taxonomy.index[category_id]])]

    def get_all_versions(self) -> dict[str, CategoryVersion]:
        """Return a new dictionary of the versions in all states, by category id."""
        return self._get_versions(self.version_map.values)

    def get_local_versions(self) -> dict[str, CategoryVersion]:
        """Return the versions that have local data or are not active, by category id."""
        return self._get_versions(self.version_map.get(np.flatnonzero(self._has_local_data | self._is_hidden)))

    def _get_versions(self, version_keys: IntArray) -> dict[str, CategoryVersion]:
        return {version.category.id: version for version in map(self.store.__getitem__, version_keys.tolist())}

    @cached_property
    def tombstones(self) -> dict[str, CategoryVersion]:
        """The merged and deleted categories, by id."""
        states = (CategoryState.MERGED, CategoryState.DELETED)
        return {key: version for key, version in self.get_local_versions().items() if version.state in states}

    @cached_property
    def successor_ids(self) -> dict[str, str]:
        """Maps the id of a tombstone to the active category that its record labels resolve to, if there is one.

        A deleted category has a successor only if the user has given its name to another category.
        """
        ids_by_local_name = {
            normalize_label(name): category_id
            for category_id, (category, _, state, local) in self.get_local_versions().items()
            if not state
            for name in (*local.added_synonyms, *[category.label] * (local.is_added or "label" in local.overrides))
        }
        resolved_ids = {}
        for category_id in self.tombstones:
            successor_id, seen = category_id, set()
            while (version := self.tombstones.get(successor_id)) and successor_id not in seen:
                seen.add(successor_id)
                name = normalize_label(version.category.label)
                successor_id = version.category.successor if version.is_merged else ids_by_local_name.get(name, "")
            if successor_id in self.taxonomy:
                resolved_ids[category_id] = successor_id
        return resolved_ids

    @cached_property
    def matching_taxonomy(self) -> Taxonomy:
        """The taxonomy with its tombstones as deprecated categories, so that their labels match no broader one."""
        tombstones = [
            replace(version.category, parents=(), deprecated=True, successor=self.successor_ids.get(category_id, ""))
            for category_id, version in self.tombstones.items()
        ]
        return Taxonomy.from_validated((*self.taxonomy, *tombstones)) if tombstones else self.taxonomy

    @cached_property
    def pinned_ids(self) -> dict[str, dict[int, str]]:
        """Record label -> fingerprint -> category id, or "" for an inactive category. See pinned_labels.py."""
        pins: dict[str, dict[int, str]] = {}
        for category_id, version in self.get_local_versions().items():
            target_id = "" if version.state is CategoryState.INACTIVE else category_id
            for label, fingerprints in version.local.pinned_labels.items():
                pins.setdefault(label, {}).update(dict.fromkeys(fingerprints, target_id))
        return pins

    @cached_property
    def is_multilingual(self) -> bool:
        from pressmark.readers.taxonomies.statements import has_label_statements

        return any(map(has_label_statements, self.taxonomy))

    def get_category(self, category_key: int) -> Category:
        return self.taxonomy[self.store.ids_by_key[category_key]]

    def find_changed_keys(self, other: TaxonomyIndex) -> tuple[IntArray, IntArray]:
        """Return the category keys whose ancestors differ in `other`, and those whose `is_suggestible` differs."""
        size = max(self.size, other.size)
        is_toggled = resize_array(self.is_suggestible, size) != resize_array(other.is_suggestible, size)
        return self._find_moved_keys(other._parent_pairs), np.flatnonzero(is_toggled)

    def count_branch_documents(self, pair_keys: IntArray) -> IntArray:
        """Return, by category key, the number of distinct documents that `pair_keys` put in the category's branch."""
        if not len(self._parent_pairs):
            return np.bincount(get_category_keys(pair_keys), minlength=self.size)
        counts, pair_keys = np.zeros(self.size, dtype=np.int64), sort_unique(pair_keys)
        # Batches bound the memory: in a deep taxonomy, a category can have hundreds of ancestors.
        batch_size = max(PAIR_BATCH_SIZE * len(self.category_keys) // len(self._ancestor_pairs), 1)
        batch_starts = make_pair_keys(get_document_keys(pair_keys[batch_size::batch_size]), 0)
        for batch in np.split(pair_keys, np.searchsorted(pair_keys, batch_starts)):
            branch_pairs = sort_unique(np.append(batch, self.get_ancestor_pairs(batch)))
            counts += np.bincount(get_category_keys(branch_pairs), minlength=self.size)
        return counts

    def get_ancestor_pairs(self, pair_keys: IntArray) -> IntArray:
        """Return a (document, ancestor) pair key for every ancestor of each (document, category) in `pair_keys`."""
        return _join_pairs(pair_keys, self._ancestor_pairs)

    def get_branch_mask(self, category_key: int) -> BoolArray:
        """Return a mask, by category key, of the category and its descendants."""
        mask = np.zeros(self.size, dtype=bool)
        mask[category_key] = True
        mask[self._get_descendant_keys(as_ints([category_key]))] = True
        return mask

    @cached_property
    def search_names(self) -> list[str]:
        """`CategoryStore.get_search_names` of each category, in the taxonomy's order."""
        return list(map(self.store.get_search_names, self.version_keys.tolist()))

    @cached_property
    def alphabetical_ranks(self) -> IntArray:
        """By category key, the rank in the alphabetical order of the labels; -1 for unused keys."""
        names, ranks = self.search_names, np.full(self.size, -1)
        ranks[self.category_keys[as_ints(sorted(range(len(names)), key=names.__getitem__))]] = np.arange(len(names))
        return ranks


def get_unique_id(base_id: str, *used_ids: Container[str]) -> str:
    """Return `base_id`, with a suffix such as " (2)" if any of `used_ids` contains it."""
    category_id, suffix = base_id, 1
    while any(category_id in ids for ids in used_ids):
        suffix += 1
        category_id = f"{base_id} ({suffix})"
    return category_id


def resolve_parents(parent_ids: Iterable[str], get_version: Callable[[str], CategoryVersion | None]) -> tuple[str, ...]:
    """Return the active `parent_ids`, with a merged one replaced by its successor and any other by its parents."""
    queue, active_ids = list(dict.fromkeys(parent_ids)), []
    for parent_id in queue:
        if (version := get_version(parent_id)) and version.state:
            replacements = (version.category.successor,) if version.is_merged else version.category.parents
            queue += [replacement for replacement in replacements if replacement not in queue]
        elif version:
            active_ids.append(parent_id)
    return tuple(active_ids)


def _join_pairs(left_pairs: IntArray, right_pairs: IntArray) -> IntArray:
    """Return (a, c) for each (a, b) in `left_pairs` and (b, c) in `right_pairs`, which must be sorted."""
    join_keys = get_category_keys(left_pairs)
    indptr = np.searchsorted(right_pairs, make_pair_keys(np.arange(join_keys.max(initial=0) + 2), 0))
    right_indices, left_indices = expand_ranges(indptr[join_keys], indptr[join_keys + 1])
    return make_pair_keys(get_document_keys(left_pairs)[left_indices], get_category_keys(right_pairs[right_indices]))
