"""The byte source that readers consume, and the errors that reading raises."""

import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pressmark.errors import PressmarkError
from pressmark.readers.sources import limits

CHUNK_SIZE = 1 << 18
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")

type SourceRecord = tuple[str, bytes]  # a record as a standalone file: suffix, content


class ReadError(PressmarkError):
    """A file, or its remainder, cannot be read. `reason` does not include the path."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


class LimitExceededError(ReadError):
    """A resource limit was exceeded; readers must also discard the data that they have buffered."""


@contextmanager
def add_path_to_errors(path: Path | str) -> Iterator[None]:
    """Re-raise a ReadError as a PressmarkError whose message starts with `path` and the line number."""
    try:
        yield
    except ReadError as error:
        raise PressmarkError(f"{path}{f', line {error.line}' if error.line else ''}: {error.reason}") from error


@dataclass(frozen=True, slots=True)
class Source:
    """The content of a file or of an archive member; it can be read repeatedly."""

    path: str  # for a member: archive path + "/" + member name
    opener: Callable[[], IO[bytes]]
    report_progress: Callable[[], None] = lambda: None  # may raise Cancelled
    max_uncompressed_bytes: int = limits.MAX_FILE_BYTES
    directories: tuple[str, ...] = ()  # between the input directory and the file
    is_explicit: bool = True  # named by the user, not found in a directory or archive
    head: bytes = b""  # the first CHUNK_SIZE bytes

    @classmethod
    def from_bytes(cls, data: bytes, path: str = "") -> Source:
        return cls(path, lambda: io.BytesIO(data), head=data[:CHUNK_SIZE])

    @property
    def name(self) -> str:
        """The file name without a compression suffix."""
        name = os.path.basename(self.path)  # noqa: PTH119 (pathlib would take a fifth of the time of a small file)
        return name.rpartition(".")[0] if name.lower().endswith(_COMPRESSION_SUFFIXES) else name

    @property
    def suffix(self) -> str:
        stem, _, extension = self.name.rpartition(".")
        return f".{extension.lower()}" if stem and extension else ""

    @property
    def fits_in_head(self) -> bool:
        """Whether `head` is the entire content."""
        return len(self.head) < CHUNK_SIZE

    def iter_chunks(self) -> Iterator[bytes]:
        """Yield the content in chunks of up to CHUNK_SIZE bytes. Raises ReadError if it is truncated or corrupt."""
        if self.fits_in_head:
            yield self.head
        else:
            yield from stream_chunks(self)

    def read(self, limit: int = limits.MAX_IN_MEMORY_BYTES) -> bytes:
        """Return the entire content. Raises ReadError if it exceeds `limit` bytes."""
        buffer = io.BytesIO()
        for chunk in self.iter_chunks():
            if buffer.tell() + len(chunk) > limit:
                raise ReadError(f"larger than the limit of {limits.format_size(limit)} for this kind of file")
            buffer.write(chunk)
        return buffer.getvalue()


def stream_chunks(source: Source) -> Iterator[bytes]:
    """Yield chunks from `source.opener`, ignoring `source.head`. Raises ReadError or LimitExceededError."""
    size = 0
    with translate_io_errors(), source.opener() as stream:
        # Unlike read, read1 does not discard the data that precedes an error.
        while chunk := stream.read1(CHUNK_SIZE):  # type: ignore[attr-defined]
            size += len(chunk)
            if size > source.max_uncompressed_bytes:
                raise make_decompression_limit_error()
            source.report_progress()
            yield chunk


def make_decompression_limit_error() -> ReadError:
    return LimitExceededError(
        f"unpacks to more than the limit ({limits.MAX_COMPRESSION_RATIO} times its size, "
        f"and {limits.format_size(limits.MAX_FILE_BYTES)} at most)"
    )


@contextmanager
def translate_io_errors() -> Iterator[None]:
    """Re-raise operating system and decompression errors as ReadError."""
    try:
        yield
    except EOFError as error:
        raise ReadError("the packed file is cut off") from error
    except OSError as error:
        raise ReadError(describe_os_error(error)) from error
    except (zlib.error, NotImplementedError, ValueError) as error:
        raise ReadError(f"cannot be unpacked ({error})") from error
    except Exception as error:
        # Compare module names to avoid importing every archive library.
        if type(error).__module__ not in ("zipfile", "tarfile", "_lzma"):
            raise
        raise ReadError(f"cannot be unpacked ({error})") from error


def describe_os_error(error: OSError) -> str:
    return error.strerror.lower() if error.strerror else f"cannot be unpacked ({error})"
