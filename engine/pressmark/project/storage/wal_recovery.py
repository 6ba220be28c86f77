"""Decides whether a write-ahead log (WAL) left by a crash belongs to the project file beside it.

SQLite replays any WAL that it finds, which corrupts a backup that was copied over the project. So each transaction
stores a random commit id with the previous one, and a WAL is replayed only if it contains the file's commit id.
"""

import re
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from pressmark.project.storage.file_lock import get_sidecar_path

# The marker locates the row in the raw bytes of a page; SQLite cannot read a partly checkpointed file without its WAL.
_MARKER = b"\0PRMK commit ids\0"
_COMMIT_IDS = re.compile(re.escape(_MARKER) + b"(.{16})(.{16})", re.DOTALL)
COMMIT_ID_SCHEMA = (
    "CREATE TABLE last_commit (marker BLOB NOT NULL, previous_id BLOB NOT NULL, id BLOB NOT NULL)",
    f"INSERT INTO last_commit VALUES (x'{_MARKER.hex()}', randomblob(16), randomblob(16))",
)
RENEW_COMMIT_ID = "UPDATE last_commit SET previous_id = id, id = randomblob(16)"

_WAL_HEADER = struct.Struct(">8xI4x8s8x")  # page size, salt
_FRAME_HEADER = struct.Struct(">I4x8s8x")  # page number, salt


def delete_stale_wal(path: Path) -> None:
    """Delete the WAL beside `path` unless it continues that file. The caller must have exclusive access."""
    wal_path = get_sidecar_path(path, "wal")
    if wal_path.exists() and wal_path.stat().st_size and not _is_continuation(wal_path, path):
        wal_path.unlink()


def make_database_uri(path: Path, parameters: str) -> str:
    """Return the SQLite URI of the absolute `path`; SQLite expects the host of a UNC path in the path part."""
    uri_path = path.as_uri().removeprefix("file://")
    return f"file://{uri_path if uri_path.startswith('/') else f'//{uri_path}'}?{parameters}"


def _is_continuation(wal_path: Path, path: Path) -> bool:
    wal_ids: set[bytes] = set()
    file_ids = None
    with path.open("rb") as stream:
        for page_number, page in _read_frames(wal_path):
            if match := _COMMIT_IDS.search(page):
                wal_ids.update(match.groups())
                stream.seek((page_number - 1) * len(page))
                file_ids = _COMMIT_IDS.search(stream.read(len(page)))
    if file_ids:
        return file_ids[2] in wal_ids
    # Format 1 has no commit ids. It checkpointed every action, so only an interrupted checkpoint needs the WAL.
    return not _is_intact(path)


def _read_frames(wal_path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield (page number, page) for the complete frames of the WAL's current generation."""
    with wal_path.open("rb") as stream:
        if len(header := stream.read(_WAL_HEADER.size)) < _WAL_HEADER.size:
            return
        page_size, salt = _WAL_HEADER.unpack(header)
        frame_size = _FRAME_HEADER.size + min(page_size, 1 << 16)
        while len(frame := stream.read(frame_size)) == frame_size:
            page_number, frame_salt = _FRAME_HEADER.unpack_from(frame)
            if frame_salt != salt or not page_number:
                return
            yield page_number, frame[_FRAME_HEADER.size :]


def _is_intact(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(make_database_uri(path, "immutable=1"), uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            return connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False
