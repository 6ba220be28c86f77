"""Loads files, directories and archives into one list of documents."""

import io
import os
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.readers.sources.archives import HIDDEN_FILE_REASON
from pressmark.readers.sources.report import FileSummary, Problem, ProblemKind, Report
from pressmark.readers.sources.source import ReadError, SourceRecord
from pressmark.readers.sources.walker import walk_sources
from pressmark.readers.versions.deletion import Deletion
from pressmark.taxonomy import PATH_SEPARATOR
from pressmark.utils.gc_control import pause_gc
from pressmark.utils.plurals import format_count
from pressmark.utils.validation import to_paths

if TYPE_CHECKING:
    from pressmark.readers.profiles.record_mapper import RecordMapper
    from pressmark.readers.sidecar_files import LoadedFile

DIRECTORY_SCHEME = "folder"


@dataclass(frozen=True)
class ReadResult:
    documents: list[Document]
    report: Report
    deletions: tuple[Deletion, ...] = ()


def read_documents(
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    progress: Progress = NO_PROGRESS,
    *,
    accept_deletions: bool = False,
    taxonomy_path: Path | None = None,
) -> ReadResult:
    """Return the documents in and under `paths`, in order, with a report of what was skipped or repaired.

    Raises PressmarkError if no document can be read, or if `options.profile` matches no file. With `accept_deletions`,
    an input that has only deletions is not an error. The file `taxonomy_path` is not read if it is inside a directory.
    """
    from pressmark.readers.formats.context import PLAIN_TEXT_FORMAT, SUGGESTIONS_FORMAT, ReadContext
    from pressmark.readers.formats.registry import read_file
    from pressmark.readers.sidecar_files import (
        LoadedFile,
        attach_labels,
        exclude_documentation_files,
        exclude_note_files,
        exclude_package_files,
        is_word_list,
    )
    from pressmark.readers.sources.encoding import read_utf8_head
    from pressmark.readers.xmp_sidecars import add_sidecar_paths, attach_sidecars

    progress = progress.make_subrange(0, 1, "Reading")
    # Symbolic links are not resolved, so that paths stay as the user specified them.
    absolute_paths = [os.path.abspath(path) for path in to_paths(paths)]  # noqa: PTH100
    taxonomy_paths = [os.path.abspath(taxonomy_path)] if taxonomy_path else []  # noqa: PTH100
    problems: list[Problem] = []
    files: list[LoadedFile] = []
    mappers: dict[object, RecordMapper] = {}

    def report_skipped(path: str, reason: str) -> None:
        problems.append(Problem(path, None, ProblemKind.SKIPPED, reason))

    def keep_record(document: Document, serialize: Callable[[], SourceRecord]) -> None:
        record_buffer.attach_record(document, serialize())

    on_record = None
    if options.keep_source_records:
        from pressmark.readers.sources.record_blocks import RecordBuffer

        record_buffer, on_record = RecordBuffer(), keep_record
    with pause_gc():
        for source in walk_sources(add_sidecar_paths(absolute_paths), report_skipped, progress):
            if source.path in taxonomy_paths and not source.is_explicit:
                continue
            file = LoadedFile(ReadContext(source, options, on_record, mappers), [])
            try:
                file.documents.extend(read_file(file.context))
                if file.documents and (scan := file.documents[0].scan) and scan.pending_pages:
                    from pressmark.readers.formats.images import recognize_document

                    file.documents[0] = recognize_document(file.context, file.documents[0])
                if not file.documents and not file.context.problems:
                    file.context.report_skip("holds no records")
            except ReadError as error:
                file.context.report_skip(
                    f"the rest of the file: {error.reason}" if file.documents else error.reason, error.line
                )
            file.is_word_list = file.context.format == PLAIN_TEXT_FORMAT and is_word_list(read_utf8_head(source, 8192))
            file.context.source = replace(source, head=b"", opener=io.BytesIO)  # release the content
            files.append(file)
        exclude_package_files(files)
        exclude_documentation_files(files)
        exclude_note_files(files)
        attach_sidecars(files)
        attach_labels(files)
        for file in files if options.directories_as_labels else ():
            for index, document in enumerate(file.documents):
                if index % 4096 == 0:
                    progress.report(1.0)
                file.documents[index] = add_directory_label(document, file.context.source.directories)
        documents = [document for file in files for document in file.documents]
    problems += [problem for file in files for problem in file.context.get_problems()]
    problems.sort(key=lambda problem: problem.path)
    deletions = tuple(_iterate_deletions(files))
    if not documents and not (accept_deletions and deletions):
        raise PressmarkError(_describe_empty_result(absolute_paths, problems))
    if options.profile and id(options.profile) not in mappers:
        raise PressmarkError(
            f"the profile {options.profile.name} finds no text in any <{options.profile.record[0]}> here"
        )
    summaries = [
        FileSummary(
            file.context.source.path,
            file.context.format,
            len(file.documents),
            file.context.is_profile_inferred,
            tuple(file.context.guess_warnings),
        )
        for file in files
        if file.documents
    ]
    auxiliary_paths = [
        file.context.source.path for file in files if not file.documents and file.context.format != SUGGESTIONS_FORMAT
    ]
    progress.report(1.0)
    return ReadResult(documents, Report(tuple(summaries), tuple(problems), tuple(auxiliary_paths)), deletions)


def add_directory_label(document: Document, directories: tuple[str, ...]) -> Document:
    """Return `document` with the path of `directories` as its label in DIRECTORY_SCHEME; no label if it is empty."""
    path = unicodedata.normalize("NFC", PATH_SEPARATOR.join(directories))
    labels = {**document.labels, DIRECTORY_SCHEME: (path,)} if path else document.labels
    return replace(document, labels=labels, default_scheme=DIRECTORY_SCHEME)


def _iterate_deletions(files: list[LoadedFile]) -> Iterator[Deletion]:
    document_count = 0
    for file in files:
        for record in file.context.deleted_records:
            index = bisect_left(file.documents, record.position, key=lambda document: document.position)
            yield Deletion(record, document_count + index)
        document_count += len(file.documents)


def _describe_empty_result(paths: list[str], problems: list[Problem]) -> str:
    skipped = [problem for problem in problems if problem.kind is ProblemKind.SKIPPED]
    if not skipped:
        return "nothing to read: no files were found" + (f" in {', '.join(paths)}" if paths else "")
    first_problem = next((problem for problem in skipped if problem.reason != HIDDEN_FILE_REASON), skipped[0])
    other_count = len({problem.path for problem in skipped}) - 1
    return f"nothing could be read: {first_problem}" + (
        f" (and {format_count(other_count, 'more file')} skipped)" if other_count else ""
    )
