"""Traversal of directories and archives."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.sources import limits
from pressmark.readers.sources.archives import HIDDEN_FILE_REASON, SkipCallback, is_hidden, unpack_source
from pressmark.readers.sources.source import ReadError, Source, add_path_to_errors, describe_os_error

_OPEN_COST_BYTES = 4096  # for progress: opening a file takes about as long as reading this many bytes
_PROJECT_SUFFIXES = (".pressmark", ".pressmark-wal", ".pressmark-shm", ".pressmark-lock")


def open_file(path: Path | str, progress: Progress = NO_PROGRESS) -> Source:
    """Return the unpacked content of `path`. Raises ReadError unless it contains exactly one readable file."""

    def raise_unless_hidden(skipped_path: str, reason: str) -> None:
        if reason != HIDDEN_FILE_REASON:
            raise ReadError(reason)

    sources = walk_sources([path], raise_unless_hidden, progress)
    source = next(sources, None)
    if source is None:
        raise ReadError("holds no file")
    if source.path != str(path):
        # Buffer the member: advancing the iterator closes its archive.
        source = Source.from_bytes(source.read(), source.path)
    if next(sources, None):
        raise ReadError("holds more than one file; unpack it and choose one")
    return source


@contextmanager
def open_first_source(path: Path | str, progress: Progress) -> Iterator[Source]:
    """Open the file or archive member `path`, or the first file in it. A ReadError is re-raised with the path."""
    absolute_path, reasons = os.path.abspath(path), ["holds no file"]  # noqa: PTH100
    sources = walk_sources(
        [get_container_path(absolute_path)], lambda skipped, reason: reasons.append(reason), progress
    )
    with add_path_to_errors(path):
        source = next((candidate for candidate in sources if Path(candidate.path).is_relative_to(absolute_path)), None)
        if source is None:
            raise ReadError(reasons[-1])
        yield source


def get_container_path(path: str) -> Path:
    """Return the archive on disk that contains the member `path`, or `path` itself if it is not a member."""
    return next((file for file in Path(path).parents if file.is_file()), Path(path))


def walk_sources(
    paths: Iterable[Path | str], on_skip: SkipCallback, progress: Progress = NO_PROGRESS
) -> Iterator[Source]:
    """Yield each file in or under `paths` once, unpacked and in name order; report skipped files to `on_skip`.

    A source is only valid until the iterator advances.
    """
    files = list(_iter_files(paths, on_skip, progress))
    total_bytes = sum(size + _OPEN_COST_BYTES for _, size, _ in files)
    completed_bytes = 0
    for path, size, directories in files:
        tracker = _ProgressTracker(progress, completed_bytes, size, total_bytes)
        completed_bytes += size + _OPEN_COST_BYTES
        if size > limits.MAX_FILE_BYTES:
            on_skip(path, f"larger than the limit of {limits.format_size(limits.MAX_FILE_BYTES)}")
            continue
        max_uncompressed_bytes = min(
            limits.MAX_FILE_BYTES, max(limits.MIN_UNCOMPRESSED_LIMIT_BYTES, size * limits.MAX_COMPRESSION_RATIO)
        )
        initial_signature = _get_stat_signature(path)
        source = Source(
            path,
            tracker.make_opener(path),
            tracker.report_progress,
            max_uncompressed_bytes,
            directories=directories or (),
            is_explicit=directories is None,
        )
        yield from unpack_source(source, on_skip, depth=0)
        if _get_stat_signature(path) != initial_signature:
            on_skip(path, "changed while it was being read, so part of it may be missing; add it again")


def _get_stat_signature(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _iter_files(
    paths: Iterable[Path | str], on_skip: SkipCallback, progress: Progress
) -> Iterator[tuple[str, int, tuple[str, ...] | None]]:
    """Yield (path, size, subdirectory names) per file; the names are None for an explicitly named file."""
    seen: dict[object, str] = {}
    stack: list[tuple[str, tuple[str, ...] | None]] = [(str(path), None) for path in paths]
    stack.reverse()
    while stack:
        progress.report(0.0)
        path, directories = stack.pop()
        name = os.path.basename(path)  # noqa: PTH119 (pathlib would double the cost of a small file)
        if directories is not None and is_hidden(name):
            on_skip(path, HIDDEN_FILE_REASON)
            continue
        if name.lower().endswith(_PROJECT_SUFFIXES):
            # Never open it: closing any descriptor releases the POSIX locks that this process holds on it.
            on_skip(path, "a Pressmark project, not documents")
            continue
        try:
            status = os.stat(path)  # noqa: PTH116
            # Some network file systems report st_ino == 0.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                if seen[identity] != path:
                    on_skip(path, f"the same as {seen[identity]}")
                continue
            seen[identity] = path
            if stat.S_ISDIR(status.st_mode):
                child_directories = () if directories is None else (*directories, name)
                with os.scandir(path) as entries:
                    child_paths = sorted((entry.path for entry in entries), reverse=True)
                stack += [(child_path, child_directories) for child_path in child_paths]
            elif stat.S_ISREG(status.st_mode):
                yield path, status.st_size, directories
            else:
                on_skip(path, "not an ordinary file")
        except OSError as error:
            on_skip(path, describe_os_error(error))


class _ProgressTracker:
    """Converts the read offset in one file to the progress fraction of the whole traversal."""

    def __init__(self, progress: Progress, completed_bytes: int, file_size: int, total_bytes: int) -> None:
        self._progress = progress
        self._completed_bytes = completed_bytes
        self._file_size = file_size
        self._total_bytes = total_bytes
        self._stream: IO[bytes] | None = None
        self._max_offset = 0

    def make_opener(self, path: str) -> Callable[[], IO[bytes]]:
        def open_tracked() -> IO[bytes]:
            self._stream = open(path, "rb")  # noqa: PTH123, SIM115
            return self._stream

        return open_tracked

    def report_progress(self) -> None:
        if self._stream and not self._stream.closed:
            self._max_offset = max(self._max_offset, min(self._stream.tell(), self._file_size))
        self._progress.report((self._completed_bytes + self._max_offset) / self._total_bytes)
