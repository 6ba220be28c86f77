"""The project's SQLite file: schema, format checks and a connection that is shared between threads."""

import json
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pressmark.errors import PressmarkError
from pressmark.progress import Progress
from pressmark.project.storage import wal_recovery
from pressmark.project.storage.file_lock import FileLock, get_sidecar_path, make_in_use_error
from pressmark.project.storage.private_copy import make_private_copy
from pressmark.utils.atomic_write import replace_atomically, translate_write_errors

SUFFIX = ".pressmark"
APPLICATION_ID = int.from_bytes(b"PRMK")
FORMAT_VERSION = 2

SOURCES_SCHEMA = "CREATE TABLE sources (number INTEGER PRIMARY KEY, content BLOB NOT NULL)"
_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
BEGIN;
CREATE TABLE records (number INTEGER PRIMARY KEY AUTOINCREMENT, entry BLOB NOT NULL);
CREATE TABLE texts (number INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, prefix = '1 2', tokenize = 'ascii');
CREATE TABLE categories (number INTEGER PRIMARY KEY AUTOINCREMENT, entry BLOB NOT NULL);
CREATE TABLE changes (number INTEGER PRIMARY KEY, map TEXT NOT NULL, cells BLOB NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE arrays (bundle TEXT, name TEXT, part INTEGER, npy BLOB NOT NULL, crc INTEGER NOT NULL);
CREATE INDEX arrays_by_bundle ON arrays (bundle);
CREATE TABLE meanings (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
{SOURCES_SCHEMA};
{"; ".join(wal_recovery.COMMIT_ID_SCHEMA)};
COMMIT;
PRAGMA journal_mode = WAL;
"""
_CONNECTION_PRAGMAS = """
PRAGMA locking_mode = EXCLUSIVE;  -- avoids shared memory, which network file systems do not support
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;  -- on macOS, a plain fsync leaves the data in the drive's cache
PRAGMA trusted_schema = OFF;
PRAGMA secure_delete = FAST;
PRAGMA cache_size = -20000;
"""
BACKUP_BATCH_PAGES = 128
READ_BATCH_SIZE = 1000


class CorruptProjectError(PressmarkError):
    """The project file failed an integrity check."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged or incomplete. Open a backup copy instead.")


class Database:
    """One SQLite connection behind a mutex.

    Callers hold it briefly: they write large data in batches, then commit a small record that refers to it.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._connection_lock = threading.Lock()
        self._fairness_lock = threading.Lock()
        self._is_migrating = False
        with ExitStack() as resources:
            try:
                self.read_only = not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK))
                self._file_stat = self.path.stat()
                if not self.read_only:
                    try:
                        resources.callback(FileLock(self.path).release_lock)
                    except PermissionError:  # on Windows, `os.access` reports every directory as writable
                        self.read_only = True
                _check_format(self.path)
                opened_path = self.path
                if self.read_only:
                    temporary_directory = Path(
                        resources.enter_context(tempfile.TemporaryDirectory(prefix="pressmark-"))
                    )
                    opened_path = make_private_copy(self.path, temporary_directory)
                wal_recovery.delete_stale_wal(opened_path)
            except OSError as error:
                raise PressmarkError(f"Could not open {path}: {error.strerror}.") from error
            with self._translate_errors():
                uri = wal_recovery.make_database_uri(opened_path, "mode=rw")
                connection = sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
                self._connection = resources.enter_context(closing(connection))
                connection.executescript(_CONNECTION_PRAGMAS)
                if self.read_only:
                    connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
                    # POSIX keeps an unlinked file while it is open, so a crash leaves no copy of the texts behind.
                    shutil.rmtree(temporary_directory, ignore_errors=True)
            self._resources = resources.pop_all()
        self.closed = False

    def close(self) -> None:
        with self._connection_lock:
            self.closed = True
            self._resources.close()

    @contextmanager
    def lock_connection(self) -> Iterator[sqlite3.Connection]:
        """Hold the connection for a `with` block, and translate SQLite errors to PressmarkError."""
        self._acquire_connection_lock()
        try:
            if self.closed:
                raise PressmarkError("The project has been closed.")
            with self._translate_errors():
                yield self._connection
        finally:
            self._connection_lock.release()

    @contextmanager
    def begin_transaction(self) -> Iterator[sqlite3.Connection]:
        """Run a `with` block as one write transaction, which is durable when the block ends."""
        with self.lock_connection() as connection:
            if self._is_migrating:
                yield connection
                return
            self.require_writable()
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                connection.execute(wal_recovery.RENEW_COMMIT_ID)
                yield connection
            _checkpoint_wal(connection)

    @contextmanager
    def begin_migration(self) -> Iterator[None]:
        """Commit all transactions of a `with` block as one, which sets FORMAT_VERSION. No other thread may use this."""
        with self._translate_errors():
            self._connection.execute("BEGIN IMMEDIATE")
            self._is_migrating = True
            try:
                with self._connection:
                    yield
                    self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            finally:
                self._is_migrating = False
            _checkpoint_wal(self._connection)

    def require_writable(self) -> None:
        """Raise PressmarkError if the file is read-only, or was moved or deleted after it was opened."""
        if self.read_only:
            raise PressmarkError(f"{self.path} is read-only. Save a backup copy and work in that.")
        with suppress(OSError):  # writing to a deleted file would succeed, and be lost
            if os.path.samestat(self._file_stat, self.path.stat()):
                return
        raise PressmarkError(f"{self.path} has been moved or deleted. Save a backup copy to keep your work.")

    def fetch_rows(self, query: str, *parameters: object) -> list[Any]:
        with self.lock_connection() as connection:
            return connection.execute(query, parameters).fetchall()

    def get_metadata(self, name: str) -> Any:
        """Return the decoded value of `name` in the key-value table `facts`, or None."""
        rows = self.fetch_rows("SELECT value FROM facts WHERE name = ?", name)
        return self.decode_json(rows[0][0]) if rows else None

    def decode_json(self, text: bytes) -> Any:
        try:
            return json.loads(text)
        except (ValueError, TypeError) as error:
            raise CorruptProjectError(self.path) from error

    def iterate_entries(self, table: str) -> Iterator[tuple[list[int], list[Any]]]:
        """Yield (keys, decoded entries) of `table` in batches of READ_BATCH_SIZE rows."""
        last_key = 0
        query = f"SELECT number, entry FROM {table} WHERE number > ? ORDER BY number LIMIT {READ_BATCH_SIZE}"
        while rows := self.fetch_rows(query, last_key):
            yield [key for key, _ in rows], self.decode_json_rows(rows)
            last_key = rows[-1][0]

    def get_next_key(self, table: str) -> int:
        """Return a key greater than any that `table` has ever used."""
        return 1 + sum(
            last_key for (last_key,) in self.fetch_rows("SELECT seq FROM sqlite_sequence WHERE name = ?", table)
        )

    def decode_json_rows(self, rows: list[tuple[int, bytes]]) -> Any:
        """Decode the JSON values of (key, value) rows in one parser call, and return them as a list."""
        return self.decode_json(b"[%b]" % b",".join([content for _, content in rows]))

    def rebuild_file(self) -> None:
        """Rewrite every page, which erases the copies of deleted rows that SQLite leaves in unused parts of pages."""
        with self.lock_connection() as connection:
            self.require_writable()
            connection.execute("VACUUM")
            _checkpoint_wal(connection)

    def vacuum_free_pages(self) -> None:
        """Truncate free pages from the file."""
        with self.begin_transaction() as connection:
            connection.execute("PRAGMA incremental_vacuum").fetchall()

    def copy_to(self, temporary_path: Path, progress: Progress) -> None:
        """Copy the database with SQLite's online backup, which includes what other threads write between its steps."""

        def yield_connection(_status: int, remaining: int, total: int) -> None:
            self._connection_lock.release()
            try:
                progress.report(1 - remaining / max(total, 1))
            finally:
                self._acquire_connection_lock()

        with self.lock_connection() as connection, closing(sqlite3.connect(temporary_path)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            copy.execute("PRAGMA synchronous = OFF")
            connection.backup(copy, pages=BACKUP_BATCH_PAGES, progress=yield_connection)
            if self.read_only:  # the private copy has no WAL
                copy.execute("PRAGMA journal_mode = WAL")

    def _acquire_connection_lock(self) -> None:
        # Prevents starvation: a batch writer cannot reacquire _connection_lock before a blocked thread.
        with self._fairness_lock:
            self._connection_lock.acquire()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise _translate_sqlite_error(error, self.path) from error


def create_database(path: Path) -> None:
    """Atomically create an empty project file at `path`, replacing any existing file."""
    with replace_database_file(path) as temporary_path:
        try:
            with closing(sqlite3.connect(temporary_path)) as connection:
                connection.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise _translate_sqlite_error(error, path) from error


@contextmanager
def replace_database_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that atomically replaces `path`. Raises PressmarkError if a project is open there."""
    target = Path(os.path.realpath(path))
    with translate_write_errors(path), ExitStack() as locks:
        locks.callback(FileLock(target).release_lock)
        with replace_atomically(path) as temporary_path:
            yield temporary_path
            # SQLite would replay a stale WAL into the new file.
            get_sidecar_path(target, "wal").unlink(missing_ok=True)


def set_metadata(connection: sqlite3.Connection, name: str, value: object) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, encode_json(value)))


def encode_json(value: object) -> bytes:
    # File names can contain lone surrogates; json.loads decodes them unchanged.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def is_project(path: Path) -> bool:
    """Return whether `path` has the suffix of a project file."""
    return path.suffix.lower() == SUFFIX


def _checkpoint_wal(connection: sqlite3.Connection) -> None:
    """Move the committed pages into the project file and empty the WAL, so that a copy of that one file is complete."""
    with suppress(sqlite3.OperationalError):  # on a full disk the commit stays durable in the WAL
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _check_format(path: Path) -> None:
    """Validate the file header without SQLite, which may write to a database on opening it."""
    with path.open("rb") as stream:
        header = stream.read(100)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise PressmarkError(f"{path} is not a Pressmark project.")
    if int.from_bytes(header[60:64]) > FORMAT_VERSION:
        raise PressmarkError(f"{path} was saved by a newer version of Pressmark. Update Pressmark to open it.")
    page_size, page_count = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    if path.stat().st_size < page_size * page_count and not get_sidecar_path(path, "wal").exists():
        raise CorruptProjectError(path)


def _translate_sqlite_error(error: sqlite3.Error, path: Path) -> PressmarkError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return make_in_use_error(path)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return CorruptProjectError(path)
    if code == sqlite3.SQLITE_FULL:
        return PressmarkError("Could not save: the disk is full. Everything done before is safe.")
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
        return PressmarkError(f"Could not read or save {path}: the disk is full, read-only or disconnected.")
    return PressmarkError(f"Could not use {path}: {error}.")
