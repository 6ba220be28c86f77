"""Import preview: a sample of the input files and their first documents."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.registry import read_file
from pressmark.readers.loader import add_directory_label
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.readers.parsers import xml_stream
from pressmark.readers.profiles.profile import load_builtin_profiles
from pressmark.readers.sources.report import Report
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.sources.walker import get_container_path, open_first_source, walk_sources

_MAX_SCANNED_FILES = 200
_SCAN_TIMEOUT_SECONDS = 1.0  # applies once at least one file has been found
_MAX_PREVIEW_RECORDS = 100
_MAX_PREVIEW_FILES = 30


@dataclass(frozen=True)
class ScannedFile:
    path: str
    directories: tuple[str, ...]  # between the input directory and the file
    accepts_profile: bool  # markup or plain JSON
    format: str  # empty if the profile was inferred or the file is unreadable
    guess_warnings: tuple[str, ...] = ()  # reasons to doubt the inferred profile
    is_scan_incomplete: bool = False  # the scan stopped at this file, so there may be more

    @property
    def name(self) -> str:
        return "/".join((*self.directories, Path(self.path).name))


def scan_files(paths: Iterable[Path | str], progress: Progress = NO_PROGRESS) -> list[ScannedFile]:
    """Return up to _MAX_SCANNED_FILES files under `paths`, with those that need an inferred profile first.

    Raises PressmarkError if no file is readable.
    """
    entries, reasons = [], ["no files were found"]

    def record_skip_reason(path: str, reason: str) -> None:
        reasons.append(f"{Path(path).name}: {reason}")

    start_time = time.monotonic()
    for source in walk_sources([Path(path).absolute() for path in paths], record_skip_reason, progress):
        context, is_markup, is_readable = ReadContext(source, max_documents=1), False, False
        try:
            is_markup = xml_stream.is_markup(source)
            is_readable = any(islice(read_file(context), 1))
        except ReadError as error:
            record_skip_reason(source.path, error.reason)
        # Markup for which inference fails may still be readable with a custom profile.
        accepts_profile = is_markup or context.format == "JSON"
        if is_readable or (accepts_profile and source.suffix != ".dtd"):
            format_name = context.format if is_readable and not context.is_profile_inferred else ""
            sort_key = (not is_readable, not context.guess_warnings, not context.is_profile_inferred, not is_markup)
            warnings = tuple(context.guess_warnings)
            entries.append(
                (sort_key, ScannedFile(source.path, source.directories, accepts_profile, format_name, warnings))
            )
        if len(entries) == _MAX_SCANNED_FILES or (entries and time.monotonic() - start_time > _SCAN_TIMEOUT_SECONDS):
            entries[-1] = entries[-1][0], replace(entries[-1][1], is_scan_incomplete=True)
            break
    if not entries:
        raise PressmarkError(f"There is nothing to read: {reasons[-1]}.")
    return [file for _, file in sorted(entries, key=lambda entry: entry[0])]


def may_contain_finding_aids(files: Iterable[ScannedFile]) -> bool:
    """Return whether `files` include an EAD finding aid, bare or in a wrapper, or are only a part of the input."""
    return any(file.is_scan_incomplete or _is_finding_aid(file.format) for file in files)


def has_reading_choices(report: Report) -> bool:
    """Return whether the user should see the options before importing: for a guessed format or a finding aid."""
    return any(file.is_inferred or _is_finding_aid(file.format) for file in report.files)


def _is_finding_aid(format_name: str) -> bool:
    return format_name.partition(" in ")[0] == load_builtin_profiles()["ead"].name


def may_contain_marc(files: Iterable[ScannedFile]) -> bool:
    """Return whether `files` include MARC records in any serialization or wrapper, or are only a part of the input."""
    return any(file.is_scan_incomplete or "MARC" in file.format for file in files)


def preview_files(
    files: Sequence[ScannedFile], options: ReadOptions, progress: Progress = NO_PROGRESS
) -> list[Document]:
    """Return up to _MAX_PREVIEW_RECORDS documents from `files[0]` and the following files of the same format.

    Raises PressmarkError for errors in `files[0]`; errors in the other files are ignored.
    """

    def apply_directory_labels(file_documents: list[Document], file: ScannedFile) -> list[Document]:
        return (
            [add_directory_label(document, file.directories) for document in file_documents]
            if options.directories_as_labels
            else file_documents
        )

    profile_options = replace(options, directories_as_labels=False)
    documents = apply_directory_labels(
        preview_file(files[0].path, profile_options, _MAX_PREVIEW_RECORDS, progress), files[0]
    )
    same_format_files = (file for file in files[1:] if file.format == files[0].format)
    pending_files = {file.path: file for file in islice(same_format_files, _MAX_PREVIEW_FILES)}
    # Traverse once for all files, since opening a large archive is slow.
    sources = walk_sources(dict.fromkeys(map(get_container_path, pending_files)), lambda path, reason: None, progress)
    while pending_files and len(documents) < _MAX_PREVIEW_RECORDS and (source := next(sources, None)):
        if file := pending_files.pop(source.path, None):
            with suppress(ReadError):
                documents += apply_directory_labels(
                    _read_first_documents(source, profile_options, _MAX_PREVIEW_RECORDS), file
                )
    return documents[:_MAX_PREVIEW_RECORDS]


def preview_file(
    path: Path | str, options: ReadOptions = DEFAULT_READ_OPTIONS, count: int = 20, progress: Progress = NO_PROGRESS
) -> list[Document]:
    """Return the first `count` documents of `path`, which may be an archive member. Raises PressmarkError."""
    with open_first_source(path, progress) as source:
        return _read_first_documents(source, options, count)


def _read_first_documents(source: Source, options: ReadOptions, count: int) -> list[Document]:
    """Return the first `count` documents of `source`. Raises ReadError, also if `options.profile` matches no text."""
    context = ReadContext(source, options, max_documents=count)
    documents = list(islice(read_file(context), count))
    if options.profile and id(options.profile) not in context.mappers:
        raise ReadError(f"no <{options.profile.record[0]}> has a title or text where the profile looks")
    return (
        [add_directory_label(document, source.directories) for document in documents]
        if options.directories_as_labels
        else documents
    )


def summarize_schemes(documents: Iterable[Document]) -> dict[str, list[str]]:
    """Return the labels of `documents` by scheme; schemes and labels are in descending order of frequency."""
    label_counts: dict[str, Counter[str]] = {}
    for document in documents:
        for scheme, labels in document.labels.items():
            label_counts.setdefault(scheme, Counter()).update(labels)
    ranked_schemes = sorted(label_counts, key=lambda scheme: -label_counts[scheme].total())
    return {
        scheme: [label for label, _ in label_counts[scheme].most_common()]
        for scheme in ranked_schemes
        if label_counts[scheme]
    }
