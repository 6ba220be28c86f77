"""Tombstones keep removed documents from being imported again. They hold only hashes, never a title or text."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from pressmark.documents import Document
from pressmark.numeric.array_types import IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage.record_store import compute_content_hash, hash_texts
from pressmark.project.types.int_map import IntMap, as_ints, get_document_keys, make_pair_keys, sort_unique
from pressmark.project.types.training_hashes import mix_bits
from pressmark.readers.versions.identity import DocumentIdentity
from pressmark.readers.versions.similarity import (
    MAX_COMPARED_TITLE_LENGTH,
    find_numbers,
    get_main_text,
    is_generic_reference,
    normalize_title,
)

MAX_SIMHASH_DISTANCE = 16  # of 64 bits; unrelated titles differ in about 30
MAX_SIMHASH_CANDIDATES = 50  # more tombstones with one name are the records of one file without ids


class Tombstone(NamedTuple):
    """The hashes of one document; 0 for an empty value. The field order is part of the file format."""

    content: int
    name: int  # of the record id, or else of the directory's and the file's name
    file_name: int  # only without a record id
    source: int
    title: int
    title_numbers: int
    title_simhash: int
    text: int  # for a scan, of the digest of its file


def build_tombstones(snapshot: ProjectSnapshot, document_keys: IntArray) -> IntMap:
    """Return the patch that adds tombstones for `document_keys` to `snapshot.tombstones`."""
    records = snapshot.records.read_records(snapshot.documents.get(document_keys))
    values = as_ints([_make_tombstone(record.imported_document) for record in records])
    return IntMap(_make_field_keys(document_keys), values.ravel())


class TombstoneIndex:
    """Finds the tombstones of incoming records. Each method returns the former document keys of all that match."""

    def __init__(self, tombstones: IntMap) -> None:
        document_keys = sort_unique(get_document_keys(tombstones.keys))
        rows = tombstones.get(_make_field_keys(document_keys)).reshape(-1, len(Tombstone._fields))
        self._tombstones = dict(zip(document_keys.tolist(), map(Tombstone._make, rows.tolist()), strict=True))
        self._by_content = self._group_keys(lambda tombstone: tombstone.content)
        self._by_name_and_content = self._group_keys(lambda tombstone: (tombstone.name, tombstone.content))
        self._by_name = self._group_keys(lambda tombstone: tombstone.name)
        self._by_name_and_title = self._group_keys(lambda tombstone: (tombstone.name, tombstone.title))
        self._by_file_and_title = self._group_keys(lambda tombstone: (tombstone.file_name, tombstone.title))

    def __len__(self) -> int:
        return len(self._tombstones)

    def find_unchanged(self, identity: DocumentIdentity) -> list[int]:
        """Match the same content under the same id or path."""
        if identity.content_hash not in self._by_content:
            return []
        return self._by_name_and_content.get((_hash_name(identity), identity.content_hash), [])

    def find_same_content(self, identity: DocumentIdentity) -> list[int]:
        return self._by_content.get(identity.content_hash, [])

    def find_exported(self, identity: DocumentIdentity) -> list[int]:
        """Match a row of an export, which has only the id or path and the title."""
        title_hash = _hash_text(normalize_title(identity.title))
        if identity.record_id:
            return self._by_name_and_title.get((_hash_name(identity), title_hash), [])
        return self._by_file_and_title.get((_hash_text(identity.get_path_suffix(1)), title_hash), [])

    def find_edited(self, identity: DocumentIdentity, document: Document) -> list[int]:
        """Match the same id or path with a similar title or the same text."""
        keys = self._by_name.get(_hash_name(identity))
        if not keys:
            return []
        new = _make_tombstone(document)
        is_generic = is_generic_reference(identity.record_id, normalize_title(document.title))
        if len(keys) > MAX_SIMHASH_CANDIDATES or not (identity.record_id or identity.id == identity.source):
            keys = self._by_name_and_title.get((new.name, new.title), [])

        def is_match(old: Tombstone) -> bool:
            if new.text and old.text == new.text:
                return True
            if not (old.title and new.title) or (is_generic and old.source != new.source and old.text and new.text):
                return False
            distance = ((old.title_simhash ^ new.title_simhash) % 2**64).bit_count()
            return old.title_numbers == new.title_numbers and distance <= MAX_SIMHASH_DISTANCE

        return [key for key in keys if is_match(self._tombstones[key])]

    def _group_keys(self, get_group: Callable[[Tombstone], Hashable]) -> dict[Hashable, list[int]]:
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for key, tombstone in self._tombstones.items():
            groups[get_group(tombstone)].append(key)
        return groups


def _make_field_keys(document_keys: IntArray) -> IntArray:
    return make_pair_keys(document_keys[:, np.newaxis], np.arange(len(Tombstone._fields))).ravel()


def _make_tombstone(document: Document) -> Tombstone:
    identity = DocumentIdentity(document.id, document.title, document.source, compute_content_hash(document))
    title = normalize_title(document.title)
    return Tombstone(
        content=identity.content_hash,
        name=_hash_name(identity),
        file_name=0 if identity.record_id else _hash_text(identity.get_path_suffix(1)),
        source=_hash_text(document.source),
        title=_hash_text(title),
        title_numbers=_hash_text(" ".join(find_numbers(title))),
        title_simhash=_compute_simhash(title[:MAX_COMPARED_TITLE_LENGTH]),
        text=_hash_text(document.scan.digest if document.scan else get_main_text(document)),
    )


def _hash_name(identity: DocumentIdentity) -> int:
    return _hash_text(identity.record_id or identity.get_path_suffix(2))


def _hash_text(text: str) -> int:
    return hash_texts(text) if text else 0


def _compute_simhash(text: str) -> int:
    """Return the 64-bit SimHash of the character trigrams of `text`."""
    code_points = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    hashes = mix_bits(mix_bits(code_points[:-2] << 42 | code_points[1:-1] << 21 | code_points[2:]))
    bit_counts = np.unpackbits(hashes.astype("<i8").view(np.uint8)).reshape(-1, 64).sum(axis=0)
    return int.from_bytes(np.packbits(2 * bit_counts > len(hashes)).tobytes(), signed=True)
