"""Stores the records' source records in compressed blocks, each under the first record key that it holds."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from pressmark.documents import Document, SourceReference
from pressmark.numeric.array_types import IntArray
from pressmark.project.storage.database import CorruptProjectError, Database
from pressmark.readers.sources.record_blocks import iterate_blocks, pack_block, unpack_block
from pressmark.readers.sources.source import SourceRecord

_MAX_CACHED_BLOCKS = 8  # random reads must not evict the block of a sequential scan


class SourceStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        # Record key -> what reading its file again gave, for records that were stored without a source record.
        self.recovered: dict[int, SourceReference | None] = {}
        self._blocks: list[dict[int, SourceRecord]] = []  # most recently used first; replaced, never modified

    def read_record(self, key: int) -> SourceRecord:
        """Return the source record of the record `key`. Raises CorruptProjectError if it is not stored intact."""
        blocks = self._blocks
        if blocks and key in blocks[0]:
            return blocks[0][key]
        if (block := next((block for block in blocks if key in block), None)) is None:
            query = "SELECT content FROM sources WHERE number <= ? ORDER BY number DESC LIMIT 1"
            rows = self.database.fetch_rows(query, key)
            block = self._unpack_block(rows[0][0]) if rows else {}
        if key not in block:
            raise CorruptProjectError(self.database.path)
        self._blocks = [block, *(other for other in blocks[: _MAX_CACHED_BLOCKS - 1] if other is not block)]
        return block[key]

    def delete_records(self, connection: Connection, record_keys: IntArray) -> None:
        """Rewrite the blocks that hold `record_keys` without them, in the transaction of `connection`."""
        self._blocks = []
        numbers = [number for (number,) in connection.execute("SELECT number FROM sources ORDER BY number")]
        deleted_keys = set(record_keys.tolist())
        for index in sorted({bisect_right(numbers, key) - 1 for key in deleted_keys} - {-1}):
            [(content,)] = connection.execute("SELECT content FROM sources WHERE number = ?", [numbers[index]])
            records = self._unpack_block(content)
            remaining = {key: record for key, record in records.items() if key not in deleted_keys}
            if not remaining:
                connection.execute("DELETE FROM sources WHERE number = ?", [numbers[index]])
            elif len(remaining) < len(records):
                query = "UPDATE sources SET content = ? WHERE number = ?"
                connection.execute(query, [pack_block(remaining), numbers[index]])

    def _unpack_block(self, content: bytes) -> dict[int, SourceRecord]:
        try:
            return unpack_block(content)
        except (TypeError, ValueError) as error:
            raise CorruptProjectError(self.database.path) from error


def pack_source_records(record_keys: Sequence[int], documents: Iterable[Document]) -> list[tuple[int, bytes]]:
    """Return the rows that store the source records of `documents` under `record_keys`, which must be consecutive."""
    references = zip(record_keys, (document.source_reference for document in documents), strict=True)
    return list(iterate_blocks((key, reference.read_record()) for key, reference in references if reference))
