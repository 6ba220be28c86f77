"""Writes a directory with an updated copy of each source file that can hold labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from pressmark.errors import PressmarkError
from pressmark.export.copies.file_update import get_writer, update_file
from pressmark.export.copies.marcxml_writer import patch_marcxml
from pressmark.export.copies.patch import UnwritableError
from pressmark.export.copies.record_matching import match_documents, read_matching_file
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.copies.stored_records import group_records, read_stored_records
from pressmark.export.directory_writer import PathAllocator, open_output_directory
from pressmark.export.options import MARC_SUFFIXES
from pressmark.export.records.marc_record import parse_marc_source
from pressmark.export.records.marc_writer import (
    MarcReport,
    NoRecordError,
    format_document_name,
    format_problems,
    write_marc,
)
from pressmark.export.records.updates import RecordUpdate
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.formats.context import TABLE_FORMATS
from pressmark.readers.options import OcrMode, ReadOptions
from pressmark.readers.sources.report import ProblemKind
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.sources.walker import get_container_path, walk_sources
from pressmark.utils.plurals import format_count

_NO_LABELS = "its format cannot hold labels, or Pressmark does not write it"
_MISSING_FILE = "the source is gone or changed, and the project has no copy of it"
_MISSING_RECORD = "its file has changed and no longer holds it"
_REBUILT = "the source is gone or changed, so the copy has only the exported records, as the project keeps them"
_CONVERTED = "its table was written as CSV"
_INCOMPLETE = "the copy lacks the deleted and unreadable MARC records of the source"


@dataclass
class CopyReport(MarcReport):
    """The result of `write_copies`. The mappings are from a reason to the names of files or documents."""

    file_count: int = 0
    omitted_files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    file_warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unwritten: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def format_lines(self) -> list[str]:
        counts, *marc_lines = super().format_lines()
        return [
            f"{format_count(self.file_count, 'file')} written, {counts}",
            *format_problems("Left out", self.omitted_files, noun="file"),
            *format_problems("Check", self.file_warnings, noun="file"),
            *format_problems("Labels not written for", self.unwritten),
            *marc_lines,
        ]


def write_copies(
    items: Iterable[RecordUpdate],
    output_directory: Path,
    read_options: Sequence[ReadOptions],
    progress: Progress = NO_PROGRESS,
) -> CopyReport:
    """Write a copy of the source file of each of `items`, with their updates, and return the report.

    `read_options` lists the options with which the files may have been read. Raises PressmarkError, leaving no output,
    if `output_directory` is not new or empty or cannot be written, or if every file is left out.
    """
    with open_output_directory(output_directory) as directory:
        items_by_path: dict[str, list[RecordUpdate]] = defaultdict(list)
        for item in items:
            items_by_path[item.document.source].append(item)
        writer = _CopyWriter(directory, list(items_by_path), read_options, Progress(cancelled=progress.cancelled))
        for index, (path, source) in enumerate(writer.iterate_sources(items_by_path)):
            progress.report(index / len(items_by_path))
            writer.write_file(path, source, items_by_path[path])
        if not writer.report.file_count and items_by_path:
            lines = format_problems("Left out", writer.report.omitted_files, limit=3, noun="file")
            raise PressmarkError("\n".join(["No file could be written.", *lines]))
    return writer.report


class _CopyWriter:
    def __init__(self, root: Path, paths: list[str], read_options: Sequence[ReadOptions], progress: Progress) -> None:
        self._read_options = [replace(item, ocr=OcrMode.OFF, keep_source_records=False) for item in read_options]
        self._progress, self._allocator, self.report = progress, PathAllocator(), CopyReport()
        self._directories: dict[tuple[str, ...], Path] = {(): root}
        levels = zip(*{_split_path(path)[:-1] for path in paths}, strict=False)
        self._common_length = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))

    def iterate_sources(self, items_by_path: dict[str, list[RecordUpdate]]) -> Iterator[tuple[str, Source | None]]:
        """Yield each path with its content; None if that is unavailable or has no records. Archives are opened once."""
        paths_by_container: dict[Path, dict[str, None]] = defaultdict(dict)
        for path, items in items_by_path.items():
            if any(item.source_record or item.is_source_missing for item in items):
                paths_by_container[get_container_path(path)][path] = None
            else:
                yield path, None
        for container, pending in paths_by_container.items():
            for source in walk_sources([container], lambda path, reason: None, self._progress):
                if source.path in pending:
                    del pending[source.path]
                    yield source.path, source
            yield from ((path, None) for path in pending)

    def write_file(self, path: str, source: Source | None, items: list[RecordUpdate]) -> None:
        """Write the copy of the file `path`, or add the reason why there is none to the report."""
        is_marc = any(item.source_record and parse_marc_source(item.source_record) for item in items[:10])
        try:
            file, matches = self._read_source(source, items, is_marc) if source else (None, {})
            if is_marc:
                self._write_marc(path, file if matches else None, matches, items)
            elif file and matches and get_writer(file):
                self._write_copy(path, "", file, matches, items)
            elif file and matches and file.format not in TABLE_FORMATS:
                raise UnwritableError(_NO_LABELS)
            else:
                self._write_stored_records(path, items)
                self.report.file_warnings[_CONVERTED if matches else _REBUILT].append(path)
        except (UnwritableError, ReadError) as error:
            self.report.omitted_files[str(error)].append(path)

    def _read_source(
        self, source: Source, items: list[RecordUpdate], is_marc: bool
    ) -> tuple[SourceFile | None, dict[int, int]]:
        """Return the file, and the indices of `items` by those of its documents; no file if it is unreadable."""
        documents = [item.document for item in items]
        candidates = [ReadOptions(keep_source_records=True)] if is_marc else self._read_options

        def match_file(file: SourceFile) -> dict[int, int]:
            return match_documents(documents, file.documents)

        try:
            return read_matching_file(source.path, source.read(), candidates, match_file, documents, self._progress)
        except ReadError:
            return None, {}

    def _write_copy(
        self, path: str, suffix: str, file: SourceFile, matches: dict[int, int], items: list[RecordUpdate]
    ) -> None:
        patch = update_file(file, {file_index: items[index].updates for file_index, index in matches.items()})
        with self._allocate_path(path, suffix).open("xb") as stream:
            stream.write(patch.content)
        report, changes = self.report, [change for changes in patch.applied.values() for change in changes]
        report.file_count += 1
        report.record_count += len(matches)
        report.added_count += sum(len(change.added) for change in changes)
        report.removed_count += sum(len(change.removed) for change in changes)
        for file_index, reasons in patch.problems.items():
            for reason in dict.fromkeys(reasons):
                report.unwritten[reason].append(format_document_name(items[matches[file_index]].document))
        self._report_unmatched(items, matches)

    def _write_stored_records(self, path: str, items: list[RecordUpdate]) -> None:
        if not (groups := group_records(items)):
            raise UnwritableError(_MISSING_FILE if any(item.is_source_missing for item in items) else _NO_LABELS)
        for group in groups:
            file, matches = read_stored_records(group, self._read_options, self._progress)
            if not get_writer(file):
                raise UnwritableError(_NO_LABELS)
            self._write_copy(path, Path(file.path).suffix, file, matches, group)
        for item in items:
            if not item.source_record:
                self.report.omitted[_MISSING_FILE].append(format_document_name(item.document))

    def _write_marc(
        self, path: str, file: SourceFile | None, matches: dict[int, int], items: list[RecordUpdate]
    ) -> None:
        records = sorted(items, key=lambda item: item.document.position)
        if file:
            records = [
                RecordUpdate(
                    document,
                    file.source_records.get(document.position),
                    items[matches[index]].updates if index in matches else (),
                )
                for index, document in enumerate(file.documents)
            ]
        suffixes = (Path(path).suffix.lower(), *(item.source_record[0] for item in items[:1] if item.source_record))
        names = (name for suffix in suffixes for name, known in MARC_SUFFIXES.items() if known == suffix)
        format_name = next(names, "marcxml")
        output_path = self._allocate_path(path, MARC_SUFFIXES[format_name])
        patched = _patch_marc_file(file, records) if file and format_name == "marcxml" else None
        try:
            marc_report = patched[1] if patched else write_marc(records, format_name, output_path)
        except NoRecordError as error:
            raise UnwritableError(error.reason) from error
        if patched:
            output_path.write_bytes(patched[0])
        report = self.report
        report.file_count += 1
        report.record_count += min(marc_report.record_count, len(matches) if file else len(items))
        report.added_count += marc_report.added_count
        report.removed_count += marc_report.removed_count
        for merged, added in ((report.omitted, marc_report.omitted), (report.warnings, marc_report.warnings)):
            for reason, document_names in added.items():
                merged[reason] += document_names
        if file:
            self._report_unmatched(items, matches)
        if not file or (not patched and any(problem.kind is ProblemKind.SKIPPED for problem in file.problems)):
            report.file_warnings[_INCOMPLETE if file else _REBUILT].append(path)

    def _report_unmatched(self, items: list[RecordUpdate], matches: dict[int, int]) -> None:
        for index in sorted(set(range(len(items))) - set(matches.values())):
            if items[index].updates:
                self.report.unwritten[_MISSING_RECORD].append(format_document_name(items[index].document))

    def _allocate_path(self, source_path: str, suffix: str) -> Path:
        """Return the path of a copy, with `suffix` if that is given. Directories below the common one are kept."""
        parts = _split_path(source_path)[self._common_length :]
        for end in range(1, len(parts)):
            if parts[:end] not in self._directories:
                directory = self._allocator.allocate_path(self._directories[parts[: end - 1]], parts[end - 1])
                directory.mkdir()
                self._directories[parts[:end]] = directory
        name = Path(Source.from_bytes(b"", parts[-1]).name)
        return self._allocator.allocate_path(self._directories[parts[:-1]], name.stem, suffix or name.suffix)


def _patch_marc_file(file: SourceFile, records: Sequence[RecordUpdate]) -> tuple[bytes, MarcReport] | None:
    """Return the result of `patch_marcxml`, or None if `records`, one for each document, must be serialized anew."""
    if not all(record.source_record and record.source_record[0] == ".xml" for record in records):
        return None
    try:
        return patch_marcxml(file, {index: record.updates for index, record in enumerate(records)})
    except UnwritableError, ReadError:
        return None


def _split_path(path: str) -> tuple[str, ...]:
    """Return the segments of `path`, which may come from another operating system."""
    return tuple(filter(None, path.replace("\\", "/").split("/"))) or ("records",)
