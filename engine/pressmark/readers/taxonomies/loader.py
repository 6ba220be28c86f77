"""Reads a taxonomy from a file, whose format is detected from its content, or from a directory tree."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.sources.archives import is_hidden
from pressmark.readers.sources.source import ReadError, add_path_to_errors
from pressmark.readers.sources.walker import open_file
from pressmark.readers.taxonomies.builder import TaxonomyReadResult, build_taxonomy
from pressmark.readers.taxonomies.category_paths import read_directory_categories
from pressmark.readers.taxonomies.detection import TaxonomySample, looks_like_running_text
from pressmark.readers.taxonomies.registry import detect_taxonomy_format
from pressmark.readers.taxonomies.table_files import read_typed_list
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.gc_control import pause_gc
from pressmark.utils.validation import to_path

MAX_EXAMINED_FILE_COUNT = 100  # per suffix; more files of one kind are documents, and examining them would be slow
_PROSE_SUFFIXES = (".txt", ".md", ".text", "")
_TAXONOMY_NAME = re.compile(
    r"taxonom|thesaur|vocab|subjects|categories|classes|topics|headings|scheme|systematik", re.I
)


def read_taxonomy(path: Path | str, language: str = "", progress: Progress = NO_PROGRESS) -> TaxonomyReadResult:
    """Return the taxonomy in the file or directory `path`, with warnings about what was repaired or omitted.

    If the file has labels in several languages, those in `language` are used and the others become aliases.
    Raises PressmarkError, naming the file and line, if it is unreadable or not a taxonomy.
    """
    to_path(path)
    progress = progress.make_subrange(0, 1, "Reading the taxonomy")
    warnings: list[str] = []
    with add_path_to_errors(path), pause_gc():
        if Path(path).is_dir():
            categories: Iterable[Category] = read_directory_categories(Path(path), warnings, progress)
            if not categories:
                raise ReadError("has no subfolders to serve as categories")
        else:
            source = open_file(path, progress.make_subrange(0, 0.3))
            read_categories = detect_taxonomy_format(source).read
            categories = read_categories(source, language, warnings, progress.make_subrange(0.3, 0.9))
        result = build_taxonomy(categories, warnings, progress.make_subrange(0.9, 1))
    progress.report(1)
    return result


def parse_typed_list(text: str) -> Taxonomy:
    """Return the taxonomy in typed or pasted `text`. Raises PressmarkError, naming the line, if it is not a list."""
    with add_path_to_errors("The list"):
        return build_taxonomy(read_typed_list(text), [], NO_PROGRESS).taxonomy


def looks_like_taxonomy(path: Path | str, accept_lists: bool = True) -> bool:
    """Return whether `path` is unambiguously a taxonomy or, if `accept_lists`, a list or table of short labels.

    False for directories, pipes and unreadable files.
    """
    try:
        if not Path(path).is_file():
            return False
        source = open_file(path)
        taxonomy_format, sample = detect_taxonomy_format(source), TaxonomySample(source)
        return taxonomy_format.confirms(sample) or (accept_lists and taxonomy_format.suggests(sample))
    except ReadError, OSError:
        return False


def find_taxonomy_path(
    paths: Sequence[Path], accept_lists: bool = True, search_directories: bool = False
) -> Path | None:
    """Return the taxonomy among `paths` that were chosen together, or None if there is none or more than one.

    An unambiguous taxonomy takes precedence. A plain list could be one of the documents, so it counts only if
    `accept_lists`, and if no other path has its suffix or its name suggests a taxonomy. If `search_directories` and
    `paths` have no taxonomy, the files directly inside directories count too: a list only if its name suggests one.
    """
    path = _select_taxonomy_path(paths, accept_lists, 1)
    if path or not search_directories:
        return path
    return _select_taxonomy_path([file for path in paths for file in _list_files(path)], accept_lists, 0)


def _list_files(directory: Path) -> list[Path]:
    try:
        with os.scandir(directory) as entries:
            return sorted(Path(entry.path) for entry in entries if not is_hidden(entry.name) and entry.is_file())
    except OSError:  # not a directory, or unreadable, which the document reader reports
        return []


def _select_taxonomy_path(paths: Sequence[Path], accept_lists: bool, max_list_suffix_count: int) -> Path | None:
    suffix_counts = Counter(path.suffix.lower() for path in paths if not path.is_dir())

    def iter_candidates(max_suffix_count: int) -> Iterator[Path]:
        for path in paths:
            if suffix_counts[path.suffix.lower()] <= max_suffix_count or _TAXONOMY_NAME.search(path.stem):
                yield path

    matches = (path for path in iter_candidates(MAX_EXAMINED_FILE_COUNT) if looks_like_taxonomy(path, False))
    candidates = list(islice(matches, 2))
    if not candidates and accept_lists:
        candidates = list(islice(filter(_is_category_list, iter_candidates(max_list_suffix_count)), 2))
    return candidates[0] if len(candidates) == 1 else None


def _is_category_list(path: Path) -> bool:
    """Return whether `path` is a list of labels, and not verse or a letter, whose lines are short too."""
    if not looks_like_taxonomy(path):
        return False
    if path.suffix.lower() not in _PROSE_SUFFIXES or _TAXONOMY_NAME.search(path.stem):
        return True
    return not looks_like_running_text(TaxonomySample(open_file(path)).text)
