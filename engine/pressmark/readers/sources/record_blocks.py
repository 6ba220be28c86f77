"""Compresses source records in blocks: neighbouring records share most of their markup."""

import json
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from compression import zstd

from pressmark.documents import Document, SourceReference
from pressmark.readers.sources import limits
from pressmark.readers.sources.byte_spool import ByteSpool
from pressmark.readers.sources.source import SourceRecord

BLOCK_BYTES = 32_000  # before compression; reading one record decompresses its whole block
_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
_UNKEPT_SUFFIXES = (".eml",)  # messages cannot hold labels, and their attachments are large


def pack_block(records: Mapping[int, SourceRecord]) -> bytes:
    """Return `records`, which are keyed by arbitrary integers, as one compressed block."""
    directory = json.dumps([(key, suffix, len(content)) for key, (suffix, content) in records.items()])
    return zstd.compress(
        b"".join([directory.encode(), b"\n", *(content for _, content in records.values())]), options=_OPTIONS
    )


def unpack_block(block: bytes) -> dict[int, SourceRecord]:
    """Return the records of `block` by key. Raises ValueError if it is corrupt."""
    try:
        data = zstd.decompress(block)
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from error
    offset, records = data.index(b"\n") + 1, {}
    for key, suffix, length in json.loads(data[:offset]):
        records[key] = suffix, data[offset : offset + length]
        offset += length
    return records


def iterate_blocks(records: Iterable[tuple[int, SourceRecord]]) -> Iterator[tuple[int, bytes]]:
    """Yield (first key, compressed block) for consecutive groups of the (key, record) pairs in `records`."""
    pending: dict[int, SourceRecord] = {}
    byte_count = 0
    for key, record in records:
        pending[key] = record
        byte_count += len(record[1])
        if byte_count >= BLOCK_BYTES:
            yield next(iter(pending)), pack_block(pending)
            pending, byte_count = {}, 0
    if pending:
        yield next(iter(pending)), pack_block(pending)


def hash_labels(document: Document) -> int:
    return zlib.crc32(ascii(document.labels).encode())


class RecordBuffer:
    """Holds the source records of one import, compressed; past 2 MB, in a temporary file."""

    def __init__(self) -> None:
        self._spool = ByteSpool(2 * limits.MB)
        self._block_offsets: list[int] = []
        self._block_indices = array("i")  # by record key
        self._pending: dict[int, SourceRecord] = {}
        self._pending_bytes = 0
        self._last_block: dict[int, SourceRecord] = {}

    def attach_record(self, document: Document, record: SourceRecord) -> None:
        """Add `record`, and set it as the `source_reference` of `document`, which its reader has not yet returned."""
        if record[0] in _UNKEPT_SUFFIXES:
            return
        key = len(self._block_indices)
        self._block_indices.append(len(self._block_offsets))
        self._pending[key] = record
        self._pending_bytes += len(record[1])
        if self._pending_bytes >= BLOCK_BYTES:
            self._block_offsets.append(self._spool.append_bytes(pack_block(self._pending)))
            self._pending, self._pending_bytes = {}, 0
        reference = SourceReference(self, key, zlib.crc32(record[1]), hash_labels(document))
        object.__setattr__(document, "source_reference", reference)

    def read_record(self, key: int) -> SourceRecord:
        if key in self._pending:
            return self._pending[key]
        if key not in (block := self._last_block):
            offset = self._block_offsets[self._block_indices[key]]
            block = self._last_block = unpack_block(self._spool.read_bytes(offset))
        return block[key]
