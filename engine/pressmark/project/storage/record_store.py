"""Append-only store of document texts, with full-text search and sort ranks. A changed document gets a new record."""

import hashlib
import itertools
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pressmark.documents import DETAIL_FIELDS, Document
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.storage import codecs
from pressmark.project.storage.database import CorruptProjectError, Database, encode_json
from pressmark.project.storage.search_keys import build_fts_query, make_date_sort_key, make_sort_key
from pressmark.project.storage.source_store import SourceStore, pack_source_records
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.record import Record, RecordSummary
from pressmark.utils.text_folding import fold_text

TEXT_COLUMNS = ("id", "title", "source", *DETAIL_FIELDS)

_TUPLE_COLUMNS = (*TEXT_COLUMNS, "extra_detail_names")
_HASH_COLUMNS = ("content_hash", "record_hash")
_UNRANKED = -2
RECORD_BATCH_SIZE = 400
MAX_WRITE_BATCH_CHARACTERS = 80_000
MAX_READ_BATCH_BYTES = 2_000_000
_FROM_SELECTED_TEXTS = "FROM texts WHERE number IN (SELECT value FROM json_each(?))"


class RecordHeader(NamedTuple):
    """The fields of a record that are kept in memory. The field order is part of the file format."""

    id: str
    title: str
    source: str
    author: str
    date: str
    shelfmark: str
    isbn: str
    content_hash: int  # of the title, text and details
    record_hash: int  # of the imported content, id, source, position, labels and extra details
    extra_detail_names: str = ""  # separated by LF; the values are stored with the text


class RecordStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.sources = SourceStore(database)
        self._lock = threading.Lock()
        # The values of _TUPLE_COLUMNS, then the sort keys of TEXT_COLUMNS, separated by NUL to save memory.
        # Plain tuples, unlike named tuples, are untracked by the garbage collector.
        self._headers: dict[int, tuple[Any, ...]] = {}
        self._hashes = np.zeros((0, len(_HASH_COLUMNS)), dtype=np.int64)  # by record key; a sixth of the size of ints
        self.summaries: dict[int, RecordSummary] = {}  # only of records with a scan or edits
        self._ranks: dict[str, IntArray] = {}
        for record_keys, entries in database.iterate_entries("records"):
            self._cache_entries(record_keys, entries)
        self._key_counter = itertools.count(max(max(self._headers, default=0) + 1, database.get_next_key("records")))

    def __getitem__(self, record_key: int) -> RecordHeader:
        *texts, extra_detail_names, _ = self._headers[record_key]
        return RecordHeader._make([*texts, *self._hashes[record_key].tolist(), extra_detail_names])

    def __contains__(self, record_key: int) -> bool:
        return record_key in self._headers

    def __len__(self) -> int:
        return len(self._headers)

    def get_column(self, name: str, record_keys: IntArray) -> list[Any]:
        """Return the RecordHeader field `name` for each of `record_keys`. Raises KeyError for an unknown key."""
        if name in _HASH_COLUMNS:
            if unknown_keys := [key for key in record_keys.tolist() if key not in self._headers]:
                raise KeyError(unknown_keys[0])
            return list(self._hashes[record_keys, _HASH_COLUMNS.index(name)].tolist())
        index = _TUPLE_COLUMNS.index(name)
        return [self._headers[record_key][index] for record_key in record_keys.tolist()]

    def get_extra_detail_names(self, record_keys: IntArray) -> list[str]:
        """Return the names in `Document.extra_details` of all `record_keys`, in order of first occurrence."""
        name_lists = dict.fromkeys(self.get_column("extra_detail_names", record_keys))
        return list(dict.fromkeys(name for names in name_lists if names for name in names.split("\n")))

    def add_records(self, records: Sequence[Record], progress: Progress = NO_PROGRESS) -> list[int]:
        """Store `records` and return their new keys. They join the project when a transaction refers to them."""
        added_keys: list[int] = []
        for batch in _split_write_batches(records):
            progress.report(len(added_keys) / len(records))
            entries = [_build_entry(record) for record in batch]
            encoded_entries = [encode_json(entry) for entry in entries]
            texts = [encode_json(codecs.encode_record(record)) for record in batch]
            search_texts = [_build_search_text(record.document) for record in batch]
            with self._lock:
                record_keys = [next(self._key_counter) for _ in batch]
            source_rows = pack_source_records(record_keys, (record.document for record in batch))
            with self._database.begin_transaction() as connection:
                connection.executemany("INSERT INTO sources VALUES (?, ?)", source_rows)
                for table, values in (
                    ("records", encoded_entries),
                    ("texts", texts),
                    ("words (rowid, text)", search_texts),
                ):
                    # One statement, because `executemany` would reacquire the GIL for each row.
                    rows = ",".join(["(?, ?)"] * len(record_keys))
                    cells = [cell for row in zip(record_keys, values, strict=True) for cell in row]
                    connection.execute(f"INSERT INTO {table} VALUES {rows}", cells)
            with self._lock:
                self._cache_entries(record_keys, entries)
            added_keys += record_keys
        return added_keys

    def read_records(self, record_keys: IntArray, progress: Progress = NO_PROGRESS) -> Iterator[Record]:
        """Yield the records in the order of `record_keys`. Raises CorruptProjectError if one cannot be decoded."""
        read_count = 0
        for batch_keys in self._split_read_batches(record_keys):
            progress.report(read_count / len(record_keys))
            read_count += len(batch_keys)
            rows = self._database.fetch_rows(f"SELECT number, content {_FROM_SELECTED_TEXTS}", json.dumps(batch_keys))
            decoded = dict(
                zip((record_key for record_key, _ in rows), self._database.decode_json_rows(rows), strict=True)
            )
            try:
                # Decoding modifies its input, so a key that is repeated is decoded once.
                by_key = {key: codecs.decode_record(value, self.sources, key) for key, value in decoded.items()}
                records = [by_key[key] for key in batch_keys]
            except (LookupError, TypeError, ValueError) as error:
                raise CorruptProjectError(self._database.path) from error
            yield from records

    def _split_read_batches(self, record_keys: IntArray) -> Iterator[list[int]]:
        """Yield batches of about MAX_READ_BATCH_BYTES at most, because reading a batch blocks other threads."""
        for start in range(0, len(record_keys), RECORD_BATCH_SIZE):
            batch_keys = record_keys[start : start + RECORD_BATCH_SIZE]
            if len(batch_keys) == 1:
                yield batch_keys.tolist()
                continue
            [(byte_count,)] = self._database.fetch_rows(
                f"SELECT total(length(content)) {_FROM_SELECTED_TEXTS}", json.dumps(batch_keys.tolist())
            )
            split_count = min(int(byte_count) // MAX_READ_BATCH_BYTES + 1, len(batch_keys))
            yield from (keys.tolist() for keys in np.array_split(batch_keys, split_count))

    def search_text(self, query: str, record_keys: IntArray) -> BoolArray:
        """Return a mask of the `record_keys` that match all words of `query`; pure punctuation is matched in titles."""
        expression = build_fts_query(query)
        if not expression:
            literal = query.strip()
            return np.array([literal in title for title in self.get_column("title", record_keys)], dtype=bool)
        [(matching_keys,)] = self._database.fetch_rows(
            "SELECT group_concat(rowid) FROM words WHERE words MATCH ?", expression
        )
        return np.isin(record_keys, np.fromstring(matching_keys or "", dtype=np.int64, sep=","))

    def get_sort_ranks(self, column: str, record_keys: IntArray) -> IntArray:
        """Return each record's sort rank in `column`: equal for equal values, and -1 for an empty value."""
        ranks = self._ranks.get(column, as_ints())
        if len(record_keys) and (record_keys.max() >= len(ranks) or (ranks[record_keys] == _UNRANKED).any()):
            with self._lock:
                all_keys, rows = as_ints(list(self._headers)), list(self._headers.values())
            index = TEXT_COLUMNS.index(column)
            # In batches, because a bytes object for each record would take more memory than the array.
            sort_keys = np.concatenate(
                [
                    np.array([row[-1].split(b"\0")[index] for row in batch], dtype=np.bytes_)
                    for batch in itertools.batched(rows, 10_000, strict=False)
                ]
            )
            order = np.argsort(sort_keys, kind="stable")
            sort_keys.sort(kind="stable")  # in place, unlike indexing with `order`
            ranks = np.full(all_keys.max(initial=0) + 1, _UNRANKED, dtype=np.int32)
            is_new_value = np.append(True, sort_keys[1:] != sort_keys[:-1])
            ranks[all_keys[order]] = np.where(sort_keys == b"", -1, np.cumsum(is_new_value))
            self._ranks[column] = ranks
        return as_ints(ranks[record_keys])

    def precompute_sort_ranks(self, record_keys: IntArray, progress: Progress) -> None:
        for index, column in enumerate(TEXT_COLUMNS):
            progress.report(index / len(TEXT_COLUMNS))
            self.get_sort_ranks(column, record_keys)

    def delete_unused(self, used_keys: IntArray) -> None:
        """Delete all records except `used_keys`, including their terms in the full-text index."""
        unused_keys = as_ints(sorted(self._headers.keys() - set(used_keys.tolist())))
        if not len(unused_keys):
            return
        should_rebuild = len(unused_keys) > len(used_keys)  # deleting from the index costs as much as inserting
        affected_keys = np.sort(used_keys) if should_rebuild else unused_keys
        search_rows = list(
            zip(
                affected_keys.tolist(),
                (_build_search_text(record.document) for record in self.read_records(affected_keys)),
                strict=True,
            )
        )
        with self._database.begin_transaction() as connection:
            if should_rebuild:
                connection.execute("INSERT INTO words (words) VALUES ('delete-all')")
                connection.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", search_rows)
            else:
                connection.executemany("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", search_rows)
                # Deleted terms stay in the index until its segments are merged.
                connection.execute("INSERT INTO words (words) VALUES ('optimize')")
            self.sources.delete_records(connection, unused_keys)
            for table in ("records", "texts"):
                query = f"DELETE FROM {table} WHERE number IN (SELECT value FROM json_each(?))"
                connection.execute(query, [json.dumps(unused_keys.tolist())])

    def _cache_entries(self, record_keys: list[int], entries: list[Any]) -> None:
        if (max_key := max(record_keys, default=0)) >= len(self._hashes):
            self._hashes = np.pad(self._hashes, ((0, max_key * 5 // 4 + 1 - len(self._hashes)), (0, 0)))
        if entries:
            text_count = len(TEXT_COLUMNS)
            self._hashes[record_keys] = [entry[0][text_count : text_count + len(_HASH_COLUMNS)] for entry in entries]
        for record_key, (header, sort_keys, *summary) in zip(record_keys, entries, strict=True):
            if summary:
                self.summaries[record_key] = RecordSummary(*summary)
            header = RecordHeader(*header)  # format 1 has no `extra_detail_names`
            detail_names = sys.intern(header.extra_detail_names)
            self._headers[record_key] = (*header[: len(TEXT_COLUMNS)], detail_names, "\0".join(sort_keys).encode())


def compute_content_hash(document: Document) -> int:
    details = (document.details.get(name, "") for name in DETAIL_FIELDS)
    digests = [document.scan.digest] if document.scan else []  # distinguishes images with the same text, or none
    return hash_texts(document.title, *document.fields.values(), *details, *digests)


def compute_record_hash(document: Document, content_hash: int) -> int:
    origins = sorted((label, str(origin)) for label, origin in (document.origins or {}).items())
    labels = sorted(document.labels.items()) + sorted((document.label_identifiers or {}).items())
    labels += sorted((document.evidence or {}).items())
    identity = repr((content_hash, document.id, document.source, document.position, labels, origins))
    identity += str(get_source_checksum(document) or "")
    return hash_texts(identity, *itertools.chain(*document.extra_details.items()))


def get_source_checksum(document: Document) -> int | None:
    return document.source_reference.checksum if document.source_reference else None


def hash_texts(*texts: str) -> int:
    joined = "\0".join(texts).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(joined, digest_size=8).digest(), signed=True)


def _build_entry(record: Record) -> tuple[object, ...]:
    """Return the header and the sort keys, followed by the fields of the RecordSummary if the record has one."""
    document, imported = record.document, record.imported_document
    details = [document.details.get(name, "") for name in DETAIL_FIELDS]
    content_hash = compute_content_hash(document)
    imported_hash = compute_content_hash(imported) if record.original else content_hash
    header = RecordHeader._make(
        [
            document.id,
            document.title,
            document.source,
            *details,
            content_hash,
            compute_record_hash(imported, imported_hash),
            "\n".join(document.extra_details),
        ]
    )
    texts = zip(TEXT_COLUMNS, (document.id[-100:], document.title, _get_file_name(document), *details), strict=True)
    sort_keys = [make_date_sort_key(text) if column == "date" else make_sort_key(text) for column, text in texts]
    if not (record.original or document.scan):
        return header, sort_keys
    digest, pending_pages = (document.scan.digest, document.scan.pending_pages) if document.scan else ("", ())
    return header, sort_keys, *RecordSummary(imported.title, imported_hash, digest, len(pending_pages))


def _get_file_name(document: Document) -> str:
    return os.path.basename(document.source)  # noqa: PTH119 - ten times as fast


def _build_search_text(document: Document) -> str:
    return fold_text(
        " ".join([document.title, document.text, *document.details.values(), document.id, _get_file_name(document)])
    )


def _split_write_batches(records: Sequence[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    character_count = 0
    for record in records:
        batch.append(record)
        character_count += len(record.document.title) + sum(map(len, record.document.fields.values()))
        if character_count >= MAX_WRITE_BATCH_CHARACTERS or len(batch) == RECORD_BATCH_SIZE:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
