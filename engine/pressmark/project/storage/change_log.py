"""Stores the maps as an append-only log of patches, so that the cost of a commit is proportional to its size."""

import io
import sqlite3
import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from pressmark.numeric.array_types import IntArray
from pressmark.project.storage.codecs import MAP_FIELDS
from pressmark.project.storage.database import CorruptProjectError, Database
from pressmark.project.storage.scheme_names import FIRST_SCHEME_KEY, qualify_name, split_name
from pressmark.project.types.int_map import IntMap
from pressmark.project.types.project_maps import SHARED_MAP_NAMES, ProjectMaps

type EncodedPatches = list[tuple[str, bytes, int]]


def encode_patches(patches_by_scheme: Mapping[int, ProjectMaps]) -> EncodedPatches:
    """Return one (map name, compressed delta-encoded entries, CRC) row per non-empty patch."""
    rows = []
    for name, patch in _iterate_stored_maps(patches_by_scheme):
        stream = io.BytesIO()
        np.save(stream, np.stack([np.diff(patch.keys, prepend=0), patch.values]), allow_pickle=False)
        blob = zlib.compress(stream.getbuffer(), 1)
        rows.append((name, blob, zlib.crc32(blob, zlib.crc32(name.encode()))))
    return rows


def append_patches(connection: sqlite3.Connection, encoded_rows: EncodedPatches) -> None:
    connection.executemany("INSERT INTO changes (map, cells, crc) VALUES (?, ?, ?)", encoded_rows)


def delete_scheme_maps(connection: sqlite3.Connection, scheme_key: int) -> None:
    """Delete the rows of a scheme's own maps; the shared ones stay."""
    names = {key for name, key in MAP_FIELDS.keys_by_field.items() if name not in SHARED_MAP_NAMES}
    connection.executemany("DELETE FROM changes WHERE map = ?", [[qualify_name(name, scheme_key)] for name in names])


def load_scheme_maps(database: Database) -> dict[int, ProjectMaps]:
    """Replay the log and return the maps by scheme key; only the first scheme has the shared ones.

    Raises CorruptProjectError if a row fails its CRC check.
    """
    maps: dict[int, dict[str, IntMap]] = {FIRST_SCHEME_KEY: {}}
    for qualified_name, patch in _merge_log(database).items():
        name, scheme_key = split_name(qualified_name)
        maps.setdefault(scheme_key, {})[name] = IntMap().apply_patch(patch)
    return {scheme_key: MAP_FIELDS.decode(scheme_maps) for scheme_key, scheme_maps in maps.items()}


def load_removed_document_keys(database: Database) -> IntArray:
    """Return the keys of the documents that were removed since the log was last compacted."""
    patch = _merge_log(database).get(MAP_FIELDS.keys_by_field["documents"], IntMap())
    return patch.select_entries(patch.values == 0).keys


def _merge_log(database: Database) -> dict[str, IntMap]:
    """Return the net patch of each map, by its stored name."""
    patches: dict[str, list[IntMap]] = {}
    for name, blob, crc in database.fetch_rows("SELECT map, cells, crc FROM changes ORDER BY number"):
        if (
            not (isinstance(name, str) and isinstance(blob, bytes))
            or zlib.crc32(blob, zlib.crc32(name.encode())) != crc
        ):
            raise CorruptProjectError(database.path)
        key_deltas, values = np.load(io.BytesIO(zlib.decompress(blob)), allow_pickle=False)
        patches.setdefault(name, [IntMap()]).append(IntMap(np.cumsum(key_deltas), values))
    return {name: IntMap.merge_all(*history) for name, history in patches.items()}


def _iterate_stored_maps(maps_by_scheme: Mapping[int, ProjectMaps]) -> Iterator[tuple[str, IntMap]]:
    for scheme_key, maps in maps_by_scheme.items():
        stored_maps = maps if scheme_key == FIRST_SCHEME_KEY else maps.with_shared_maps(ProjectMaps())
        for name, int_map in MAP_FIELDS.encode(stored_maps).items():
            if len(int_map):
                yield qualify_name(name, scheme_key), int_map


def compact_log(database: Database, maps_by_scheme: Mapping[int, ProjectMaps]) -> None:
    """Replace the log with one row for each non-empty map in `maps_by_scheme`."""
    encoded_rows = encode_patches(maps_by_scheme)
    with database.begin_transaction() as connection:
        connection.execute("DELETE FROM changes")
        append_patches(connection, encoded_rows)
