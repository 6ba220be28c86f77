"""Append-only store of category versions."""

import itertools
import json
import threading
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from pressmark.numeric.array_types import IntArray
from pressmark.project.storage.codecs import decode_local_data, encode_local_data, encode_stored_category
from pressmark.project.storage.database import Database, encode_json
from pressmark.project.storage.scheme_names import FIRST_SCHEME_KEY
from pressmark.project.storage.search_keys import normalize_words
from pressmark.project.types.int_map import IntMap
from pressmark.project.types.local_data import NO_LOCAL_DATA, UNTRACKED, LocalData
from pressmark.stored_keys import decode_category
from pressmark.taxonomy import Category

INSERT_BATCH_SIZE = 2000


class CategoryState(IntEnum):
    """Only an active category is in the taxonomy. The integer values are stored in the project file."""

    ACTIVE = 0
    MERGED = 1  # a tombstone, which redirects record labels to the category's successor
    DELETED = 2  # a tombstone, which keeps imports and new taxonomy versions from adding the category again
    INACTIVE = 3  # absent from the current label scheme or taxonomy version; it returns with its local data


_STATES = tuple(CategoryState)


class CategoryVersion(NamedTuple):
    """One immutable version of a category. `category` includes the edits in `local`."""

    category: Category
    rank: int  # position in the taxonomy's order
    state: CategoryState = CategoryState.ACTIVE
    local: LocalData = NO_LOCAL_DATA

    @property
    def is_merged(self) -> bool:
        return self.state is CategoryState.MERGED

    @property
    def original(self) -> Category:
        """The category without local edits."""
        return self.local.original or self.category

    def edit_category(self, category: Category) -> CategoryVersion:
        """Return the version for `category`, with its differences from this one recorded as local edits."""
        if category == self.category:
            return self
        return self._replace(category=category, local=self.local.record_edit(self.category, category))

    def replace_original(self, original: Category) -> CategoryVersion:
        """Return the version that has this one's local edits applied to `original`."""
        local = replace(self.local, original=None)
        if local == NO_LOCAL_DATA:
            return self._replace(category=original, local=NO_LOCAL_DATA)
        return self._replace(category=local.apply_edits(original), local=replace(local, original=original))

    def replace_parents(self, parent_ids: tuple[str, ...]) -> CategoryVersion:
        """Return the version with `parent_ids`, without recording an edit."""
        if parent_ids == self.category.parents:
            return self
        return self._replace_category(replace(self.category, parents=parent_ids))

    def make_tombstone(self, successor_id: str) -> CategoryVersion:
        """Return the version for this category merged into `successor_id`."""
        tombstone = replace(self.category, parents=(), deprecated=True, successor=successor_id)
        return self._replace_category(tombstone)._replace(state=CategoryState.MERGED)

    def _replace_category(self, category: Category) -> CategoryVersion:
        local = self.local if self.local.is_added else replace(self.local, original=self.original)
        return self._replace(category=category, local=local)


class CategoryTable:
    """The rows of the categories table, by scheme key. Version keys are unique across the schemes."""

    def __init__(self, database: Database) -> None:
        self.database, self.lock = database, threading.Lock()
        self.key_counter = itertools.count(database.get_next_key("categories"))
        self._rows: dict[int, list[tuple[int, int, CategoryVersion]]] = {}
        for version_keys, entries in database.iterate_entries("categories"):
            for version_key, (category_key, rank, state, encoded, *trailing) in zip(version_keys, entries, strict=True):
                local, scheme_key = (
                    (decode_local_data(trailing[0]), trailing[1]) if trailing else (UNTRACKED, FIRST_SCHEME_KEY)
                )
                version = CategoryVersion(decode_category(encoded), rank, _STATES[state], local)
                self._rows.setdefault(scheme_key, []).append((version_key, category_key, version))

    def pop_rows(self, scheme_key: int) -> list[tuple[int, int, CategoryVersion]]:
        """Return the (version key, category key, version) rows that were read for a scheme, and release them."""
        return self._rows.pop(scheme_key, [])

    def delete_unused(self, used_version_keys: IntArray) -> None:
        with self.database.begin_transaction() as connection:
            query = "DELETE FROM categories WHERE number NOT IN (SELECT value FROM json_each(?))"
            connection.execute(query, [json.dumps(used_version_keys.tolist())])


class CategoryStore:
    """Holds one scheme's versions in memory. Each category id has a permanent integer key; each edit adds a version."""

    def __init__(self, table: CategoryTable, scheme_key: int) -> None:
        self.table, self.scheme_key = table, scheme_key
        self._versions: dict[int, CategoryVersion] = {}
        self._search_names: dict[int, str] = {}
        self.keys_by_id: dict[str, int] = {}
        self.ids_by_key: dict[int, str] = {}
        for version_key, category_key, version in table.pop_rows(scheme_key):
            self._versions[version_key] = version
            self.keys_by_id[version.category.id], self.ids_by_key[category_key] = category_key, version.category.id

    def __getitem__(self, version_key: int) -> CategoryVersion:
        return self._versions[version_key]

    def add_versions(self, versions: Sequence[CategoryVersion]) -> IntMap:
        """Store `versions` and return the patch, from category key to version key, that would make them current."""
        category_keys: list[int] = []
        version_keys: list[int] = []
        for batch in itertools.batched(versions, INSERT_BATCH_SIZE, strict=False):
            rows = []
            with self.table.lock:
                for version in batch:
                    version_key, category = next(self.table.key_counter), version.category
                    category_key = self.keys_by_id.setdefault(category.id, version_key)
                    self.ids_by_key[category_key], self._versions[version_key] = category.id, version
                    encoded = encode_stored_category(category), encode_local_data(version.local), self.scheme_key
                    rows.append((version_key, encode_json([category_key, version.rank, version.state, *encoded])))
                    category_keys.append(category_key)
                    version_keys.append(version_key)
            with self.table.database.begin_transaction() as connection:
                placeholders = ",".join(["(?, ?)"] * len(rows))
                connection.execute(
                    f"INSERT INTO categories VALUES {placeholders}", [cell for row in rows for cell in row]
                )
        return IntMap.from_arrays(category_keys, version_keys)

    def get_search_names(self, version_key: int) -> str:
        """Return the normalized label, notation and synonyms of a version, each enclosed in line feeds."""
        if version_key not in self._search_names:
            category = self[version_key].category
            names = (category.label, category.notation, *category.synonyms)
            self._search_names[version_key] = "\n" + "\n".join(map(normalize_words, names)) + "\n"
        return self._search_names[version_key]
