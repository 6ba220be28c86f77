"""Writes documents into a directory tree with one directory per category."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pressmark.errors import PressmarkError
from pressmark.taxonomy import Taxonomy
from pressmark.utils.atomic_write import make_temporary_path, translate_write_errors

UNSORTED_DIRECTORY = "Unsorted"

_FORBIDDEN_CHARACTERS = re.compile('[<>:"/\\\\|?*\x00-\x1f\x7f\ud800-\udfff]')
_RESERVED_NAMES = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)")
MAX_NAME_LENGTH = 60  # characters; at four bytes each, below the 255-byte limit of file systems
_IGNORED_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}


class ExportedFile(NamedTuple):
    """A file to write into the directory of each of its `categories`: a list of ids for each scheme."""

    name: str
    suffix: str
    content: bytes
    categories: Sequence[Sequence[str]]
    sidecars: Sequence[tuple[str, bytes]] = ()  # (suffix to append to the file's whole name, content)


def write_directory_tree(
    files: Iterable[ExportedFile], schemes: Sequence[tuple[str, Taxonomy]], output_directory: Path
) -> int:
    """Write `files` below `output_directory` and return the number of files written.

    `schemes` holds the name and taxonomy of each scheme. If there are several, each gets a directory of that name.
    Raises the errors of `open_output_directory`.
    """
    with open_output_directory(output_directory) as temporary_directory:
        return _write_files(temporary_directory, files, schemes)


def require_empty_directory(path: Path) -> None:
    """Raise PressmarkError if `path` exists and is not an empty directory."""
    with translate_write_errors(path):
        if path.exists() and not (path.is_dir() and all(entry.name in _IGNORED_FILES for entry in path.iterdir())):
            raise PressmarkError(f"{path} is not an empty folder. Choose a new or empty one for the copies.")


@contextmanager
def open_output_directory(output_directory: Path) -> Iterator[Path]:
    """Yield a temporary directory whose content is moved to `output_directory` if the block succeeds.

    Raises PressmarkError if `output_directory` exists and is not empty, or cannot be written. A failure leaves no
    partial output.
    """
    require_empty_directory(output_directory)
    with translate_write_errors(output_directory):
        is_new = not output_directory.exists()
        output_directory = (
            Path(to_extended_length_path(os.path.realpath(output_directory)))
            if sys.platform == "win32"
            else output_directory
        )
        temporary_directory = make_temporary_path(output_directory if is_new else output_directory / "copies")
        temporary_directory.mkdir()
        try:
            yield temporary_directory
            if is_new:
                temporary_directory.rename(output_directory)
            else:
                for entry in list(temporary_directory.iterdir()):
                    entry.rename(output_directory / entry.name)
        finally:
            shutil.rmtree(temporary_directory, ignore_errors=True)


def to_extended_length_path(path: str) -> str:
    """Return the absolute Windows `path` with the extended-length prefix.

    A few levels of categories exceed the limit of 260 characters that applies without it.
    """
    if path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path


def sanitize_filename(text: str) -> str:
    """Return `text` as a file name that is valid on Windows, macOS and Linux, is not hidden and has no separator."""
    name = _FORBIDDEN_CHARACTERS.sub("_", unicodedata.normalize("NFC", " ".join(text.split())))[:MAX_NAME_LENGTH].strip(
        ". "
    )
    return f"_{name}" if not name or _RESERVED_NAMES.match(name) else name


class PathAllocator:
    """Allocates paths that are unique even on a case-insensitive file system."""

    def __init__(self) -> None:
        self._name_counts: dict[tuple[Path, str], int] = {}

    def allocate_path(self, directory: Path, name: str, suffix: str = "") -> Path:
        suffix = _FORBIDDEN_CHARACTERS.sub("_", suffix)[:12].rstrip(". ")
        return self.allocate_unique_path(directory, sanitize_filename(name), suffix)

    def allocate_unique_path(self, directory: Path, stem: str, suffix: str) -> Path:
        """Like `allocate_path`, for a `stem` that is already a valid file name."""
        unique_stem = stem
        base_key = (directory, f"{stem}{suffix}".casefold())
        while (key := (directory, f"{unique_stem}{suffix}".casefold())) in self._name_counts:
            self._name_counts[base_key] += 1
            unique_stem = f"{stem} ({self._name_counts[base_key]})"
        self._name_counts[key] = 1
        return directory / f"{unique_stem}{suffix}"


class _SchemeDirectories:
    """The directories of one scheme's categories below `root`."""

    def __init__(self, root: Path, taxonomy: Taxonomy, allocator: PathAllocator) -> None:
        self._root, self._taxonomy, self._allocator = root, taxonomy, allocator
        self._unsorted_directory = allocator.allocate_path(root, UNSORTED_DIRECTORY)
        self._directories: dict[str, Path] = {}

    def get_directories(self, category_ids: Sequence[str]) -> list[Path]:
        return list(map(self._get_directory, category_ids)) or [self._unsorted_directory]

    def _get_directory(self, category_id: str) -> Path:
        directory = self._root
        for node_id in self._taxonomy.get_id_path(category_id):
            if node_id not in self._directories:
                self._directories[node_id] = self._allocator.allocate_path(directory, self._taxonomy[node_id].label)
            directory = self._directories[node_id]
        return directory


def _write_files(root: Path, files: Iterable[ExportedFile], schemes: Sequence[tuple[str, Taxonomy]]) -> int:
    allocator, file_count = PathAllocator(), 0
    trees = [
        _SchemeDirectories(allocator.allocate_path(root, name) if len(schemes) > 1 else root, taxonomy, allocator)
        for name, taxonomy in schemes
    ]
    for file in files:
        for directory in chain.from_iterable(
            map(_SchemeDirectories.get_directories, trees, file.categories, strict=True)
        ):
            directory.mkdir(parents=True, exist_ok=True)
            path = allocator.allocate_path(directory, file.name, file.suffix)
            sidecars = [
                (allocator.allocate_unique_path(directory, path.name, end), data) for end, data in file.sidecars
            ]
            for output_path, content in ((path, file.content), *sidecars):
                with output_path.open("xb") as stream:
                    stream.write(content)
            file_count += 1
    return file_count
