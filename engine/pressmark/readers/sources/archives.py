"""In-memory unpacking of gzip, bzip2, xz, zip and tar files, subject to `limits`."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import IO, TYPE_CHECKING

from pressmark.readers.sources import limits
from pressmark.readers.sources.source import (
    CHUNK_SIZE,
    ReadError,
    Source,
    make_decompression_limit_error,
    stream_chunks,
    translate_io_errors,
)

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

HIDDEN_FILE_REASON = "a hidden or system file"
_SYSTEM_FILE_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}
_COMPRESSION_MODULES = {b"\x1f\x8b": "gzip", b"BZh91AY&SY": "bz2", b"\xfd7zXZ\x00": "lzma"}
_ZIP_ENCRYPTED_FLAG = 1  # bit 0 of ZipInfo.flag_bits
_ZIP_UTF8_FLAG = 1 << 11
_ENCRYPTED_REASON = "protected by a password"

type SkipCallback = Callable[[str, str], None]  # path, reason


def unpack_source(source: Source, on_skip: SkipCallback, depth: int) -> Iterator[Source]:
    """Yield `source` with its head loaded or, if it is an archive, its members recursively.

    `depth` is the current archive nesting level. Read errors are passed to `on_skip`, not raised.
    """
    try:
        source = _load_head(source)
        members = _list_members(source, on_skip)
        if members is None:
            if not source.head:
                raise ReadError("the file is empty")
            yield source
        elif depth == limits.MAX_ARCHIVE_DEPTH:
            raise ReadError(f"archives within archives, past the limit of {limits.MAX_ARCHIVE_DEPTH} levels")
        else:
            for member in members:
                yield from unpack_source(member, on_skip, depth + 1)
    except ReadError as error:
        on_skip(source.path, error.reason)


@contextmanager
def open_zip(source: Source) -> Iterator[ZipFile]:
    """Open `source` as a zip file; raise ReadError if it is corrupt or exceeds `source.max_uncompressed_bytes`."""
    import zipfile

    with translate_io_errors(), source.opener() as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise ReadError("a damaged or incomplete zip file") from error
        if sum(member.file_size for member in archive.infolist()) > source.max_uncompressed_bytes:
            raise make_decompression_limit_error()
        yield archive


def open_zip_member(source: Source, archive: ZipFile, name: str) -> Source:
    """Return the member `name` with its head loaded, without unpacking it further. Raises ReadError if encrypted."""
    if archive.getinfo(name).flag_bits & _ZIP_ENCRYPTED_FLAG:
        raise ReadError(_ENCRYPTED_REASON)
    return _load_head(replace(source, opener=lambda: archive.open(name)))


def is_hidden(name: str) -> bool:
    """Return whether `name` is that of a dot file, an Office lock file or an operating system's metadata."""
    return (name.startswith((".", "~$")) and name not in (".", "..")) or name.lower() in _SYSTEM_FILE_NAMES


def _list_members(source: Source, on_skip: SkipCallback) -> Iterable[Source] | None:
    """Return the members of an archive or compressed file, or None for other files, including office documents."""
    for signature, module_name in _COMPRESSION_MODULES.items():
        # The fourth byte of a bzip2 file is its block size.
        if source.head.startswith(signature[:3]) and source.head[4:].startswith(signature[4:]):
            return [replace(source, opener=_make_decompressing_opener(source, module_name))]
    if source.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with open_zip(source) as archive:
            names = archive.namelist()
        is_office_file = "[Content_Types].xml" in names or "mimetype" in names
        return None if is_office_file else _iter_zip_members(source, on_skip)
    return _iter_tar_members(source, on_skip) if source.head[257:263] in (b"ustar\x00", b"ustar ") else None


def _make_decompressing_opener(source: Source, module_name: str) -> Callable[[], IO[bytes]]:
    def open_decompressed() -> IO[bytes]:
        compressed_stream = source.opener()
        stream: IO[bytes] = import_module(module_name).open(compressed_stream)
        close = stream.close

        def close_both() -> None:
            close()
            compressed_stream.close()

        stream.close = close_both  # type: ignore[method-assign]
        return stream

    return open_decompressed


def _iter_zip_members(source: Source, on_skip: SkipCallback) -> Iterator[Source]:
    with open_zip(source) as archive:
        members = sorted((info for info in archive.infolist() if not info.is_dir()), key=lambda info: info.filename)
        if not members:
            raise ReadError("the archive is empty")
        total_size = sum(info.file_size for info in members) or 1
        for info in members:
            name = _decode_member_name(info)
            if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
                on_skip(f"{source.path}/{name}", _ENCRYPTED_REASON)
            else:
                max_member_bytes = source.max_uncompressed_bytes * info.file_size // total_size
                yield from _make_member_sources(source, name, partial(archive.open, info), max_member_bytes, on_skip)


def _decode_member_name(info: ZipInfo) -> str:
    """Return the name of `info`. macOS and Info-ZIP write UTF-8 without its flag, which zipfile reads as CP437."""
    if not info.flag_bits & _ZIP_UTF8_FLAG:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _iter_tar_members(source: Source, on_skip: SkipCallback) -> Iterator[Source]:
    import tarfile

    with translate_io_errors(), source.opener() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for info in archive:
            if info.offset_data + info.size > source.max_uncompressed_bytes:
                raise make_decompression_limit_error()
            if info.size > limits.MAX_IN_MEMORY_BYTES:
                raise ReadError(
                    f"holds a file past the limit of {limits.format_size(limits.MAX_IN_MEMORY_BYTES)}; unpack it"
                )
            if info.isfile() and (member_stream := archive.extractfile(info)):
                # Seeking backwards in a compressed stream is slow, so the member is buffered in memory.
                data = b"".join(stream_chunks(replace(source, opener=lambda: member_stream)))
                max_member_bytes = min(source.max_uncompressed_bytes, len(data) * limits.MAX_COMPRESSION_RATIO)
                yield from _make_member_sources(source, info.name, partial(io.BytesIO, data), max_member_bytes, on_skip)


def _make_member_sources(
    archive: Source, name: str, opener: Callable[[], IO[bytes]], max_uncompressed_bytes: int, on_skip: SkipCallback
) -> list[Source]:
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    path = "/".join([archive.path, *parts])
    if any(map(is_hidden, parts)):
        on_skip(path, HIDDEN_FILE_REASON)
        return []
    return [
        Source(
            path,
            opener,
            archive.report_progress,
            max_uncompressed_bytes,
            (*archive.directories, *parts[:-1]),
            is_explicit=False,
        )
    ]


def _load_head(source: Source) -> Source:
    head = b""
    try:
        for chunk in stream_chunks(source):
            head += chunk
            if len(head) >= CHUNK_SIZE:
                break
    except ReadError:
        if not head:
            raise
        # Padding makes fits_in_head false, so the reader streams the partial content and then gets the error.
        head = head.ljust(CHUNK_SIZE)
    return replace(source, head=head[:CHUNK_SIZE])
