"""Atomic file writes: write to a temporary file, then rename it, so that a failure preserves the existing file."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pressmark.errors import Cancelled, PressmarkError

_DISK_FULL = "the disk is full"
_ACCESS_DENIED = "it is read-only, in a read-only folder, or open in another program"
_REASONS = {
    errno.ENOSPC: _DISK_FULL,
    errno.EDQUOT: _DISK_FULL,
    errno.EACCES: _ACCESS_DENIED,
    errno.EPERM: _ACCESS_DENIED,
    errno.EROFS: "the disk is read-only",
    errno.ENOENT: "its folder does not exist",
    errno.EISDIR: "that is a folder",
}


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary stream whose content replaces `path` if the block exits without an exception.

    Raises PressmarkError if the file cannot be written.
    """
    with translate_write_errors(path):
        if path.is_char_device() or path.is_fifo():  # renaming would replace the device itself
            with path.open("wb") as stream:
                yield stream
        else:
            with replace_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
                yield stream


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Like `open_atomic`, but yield the path of an empty temporary file, to be closed before the block exits."""
    with translate_write_errors(path):
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise OSError(errno.EISDIR, "")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "")
        temporary_path = make_temporary_path(target)
        temporary_path.touch(exist_ok=False)
        try:
            yield temporary_path
            with temporary_path.open("rb+") as stream:
                os.fsync(stream.fileno())
            with suppress(OSError):  # there may be no earlier file, and some file systems have no permissions
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


def make_temporary_path(path: Path) -> Path:
    """Return a random hidden sibling of `path`."""
    return path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}.part")


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Convert an OSError other than BrokenPipeError into a PressmarkError that names `path` and the cause."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = _REASONS.get(error.errno or 0) or error.strerror or str(error)
        raise PressmarkError(f"Could not save {path}: {reason}.") from error


def check_not_source(path: Path, sources: Iterable[str | Path]) -> None:
    """Raise PressmarkError if `path` is the same file as one of `sources`, or as the archive that contains one."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in an unreadable directory
        return
    target_stat = path.stat()
    for source in set(sources):
        source_stat = _stat_nearest_existing(Path(source))
        if source_stat and os.path.samestat(target_stat, source_stat):
            raise PressmarkError(f"Not saved: {path} is the project or a file that was read. Choose another name.")


def _stat_nearest_existing(source: Path) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        try:
            return source.stat()
        except FileNotFoundError, NotADirectoryError:
            return _stat_nearest_existing(source.parent) if source.parent != source else None
    return None


def check_destination(path: Path, sources: Iterable[str | Path]) -> None:
    """Raise PressmarkError if `path` is one of `sources` or is not writable. Call it before a long computation."""
    check_not_source(path, sources)
    if not (path.is_char_device() or path.is_fifo()):
        with suppress(Cancelled), replace_atomically(path):
            raise Cancelled
