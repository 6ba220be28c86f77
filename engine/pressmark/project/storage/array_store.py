"""Stores bundles of named arrays as chunked `.npy` data, so that saving a large model does not block other writes."""

import io
import math
import uuid
import zlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.storage.database import CorruptProjectError, Database

type NamedArrays = Mapping[str, np.ndarray[Any, Any]]

CHUNK_BYTES = 1 << 20
MIN_COMPRESSED_BUNDLE_BYTES = 32 << 20  # smaller models are saved often, so latency matters more than size


def save_bundle(database: Database, arrays: NamedArrays, progress: Progress = NO_PROGRESS) -> str:
    """Store `arrays` and return the generated name of the bundle."""
    bundle = uuid.uuid4().hex
    total_bytes = sum(array.nbytes for array in arrays.values()) + 1
    pending_rows: list[tuple[str, str, int, bytes, int]] = []
    written_bytes = 0

    def flush_rows() -> None:
        progress.report(min(written_bytes / total_bytes, 1))
        with database.begin_transaction() as connection:
            connection.executemany("INSERT INTO arrays VALUES (?, ?, ?, ?, ?)", pending_rows)
        pending_rows.clear()

    for name, array in arrays.items():
        for chunk_index, chunk in enumerate(
            _split_into_chunks(array, compress=total_bytes > MIN_COMPRESSED_BUNDLE_BYTES)
        ):
            pending_rows.append((bundle, name, chunk_index, chunk, zlib.crc32(chunk)))
            written_bytes += min(array.nbytes - (chunk_index - 1) * CHUNK_BYTES, CHUNK_BYTES) if chunk_index else 0
            if sum(len(row[3]) for row in pending_rows) >= CHUNK_BYTES:
                flush_rows()
    flush_rows()
    return bundle


def load_bundle(database: Database, bundle: str) -> dict[str, np.ndarray[Any, Any]]:
    """Return the arrays of `bundle` by name. Raises CorruptProjectError if it is missing or fails a check."""
    rowids_by_name: dict[str, list[int]] = {}
    for rowid, name in database.fetch_rows("SELECT rowid, name FROM arrays WHERE bundle = ? ORDER BY part", bundle):
        rowids_by_name.setdefault(name, []).append(rowid)
    if not rowids_by_name:
        raise CorruptProjectError(database.path)
    return {name: _read_array(database, rowids) for name, rowids in rowids_by_name.items()}


def delete_unused_bundles(database: Database, used_bundles: Collection[str], progress: Progress = NO_PROGRESS) -> None:
    """Delete every bundle that is not in `used_bundles`, in short transactions."""
    query = "DELETE FROM arrays WHERE rowid IN (SELECT rowid FROM arrays WHERE bundle = ? LIMIT 8)"
    for bundle in {name for (name,) in database.fetch_rows("SELECT DISTINCT bundle FROM arrays")} - set(used_bundles):
        deleted_count = 1
        while deleted_count:
            progress.report(0)
            with database.begin_transaction() as connection:
                deleted_count = connection.execute(query, [bundle]).rowcount


def _split_into_chunks(array: np.ndarray[Any, Any], compress: bool) -> Iterator[bytes]:
    """Yield the `.npy` header, then the data in chunks; copying a large array at once would hold the GIL."""
    array, header = np.asarray(array, order="C"), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    yield header.getvalue()
    data = _view_as_bytes(array)
    for start in range(0, len(data), CHUNK_BYTES):
        chunk = data[start : start + CHUNK_BYTES]
        yield _compress_chunk(chunk, array.itemsize) if compress else chunk.tobytes()


def _compress_chunk(chunk: np.ndarray[Any, Any], item_size: int) -> bytes:
    """Byte-shuffle and run-length encode `chunk`; the high bytes of adjacent numbers are usually equal.

    Returns the raw bytes if that saves nothing: the reader recognises a compressed chunk by its shorter length.
    """
    compressor = zlib.compressobj(1, strategy=zlib.Z_RLE)
    compressed = compressor.compress(chunk.reshape(-1, item_size).T.tobytes()) + compressor.flush()
    return compressed if len(compressed) < len(chunk) else chunk.tobytes()


def _read_array(database: Database, rowids: list[int]) -> np.ndarray[Any, Any]:
    chunks = (_read_chunk(database, rowid) for rowid in rowids)
    try:
        header = io.BytesIO(next(chunks))
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        if math.prod(shape) * dtype.itemsize > len(rowids) * CHUNK_BYTES:
            raise CorruptProjectError(database.path)
        array = np.empty(shape, dtype)
        unfilled = _view_as_bytes(array)
        for chunk in chunks:
            target, unfilled = unfilled[:CHUNK_BYTES], unfilled[CHUNK_BYTES:]
            if len(chunk) == len(target):
                target[:] = np.frombuffer(chunk, np.uint8)
            else:
                planes = np.frombuffer(zlib.decompressobj().decompress(chunk, CHUNK_BYTES), np.uint8)
                for byte_index, plane in enumerate(planes.reshape(dtype.itemsize, len(target) // dtype.itemsize)):
                    target[byte_index :: dtype.itemsize] = plane
    except (ValueError, TypeError, zlib.error) as error:
        raise CorruptProjectError(database.path) from error
    if len(unfilled):
        raise CorruptProjectError(database.path)
    return array


def _read_chunk(database: Database, rowid: int) -> bytes:
    for chunk, crc in database.fetch_rows("SELECT npy, crc FROM arrays WHERE rowid = ?", rowid):
        if isinstance(chunk, bytes) and zlib.crc32(chunk) == crc:
            return chunk
    raise CorruptProjectError(database.path)


def _view_as_bytes(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Return a flat uint8 view. Raises TypeError for object arrays, so those can be neither saved nor loaded."""
    return array.reshape(-1).view(np.uint8)
