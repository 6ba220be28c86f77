"""Writes documents' MARC 21 records, with their label updates, into one file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.export.records.marc_editor import EditedRecord, apply_updates
from pressmark.export.records.marc_formats import FORMATS_BY_NAME, UnwritableRecordError
from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.marc_record import MarcRecord, get_conforming_bytes, parse_marc_source
from pressmark.export.records.updates import LabelUpdate, RecordUpdate
from pressmark.utils.atomic_write import open_atomic
from pressmark.utils.plurals import format_count

MAX_LISTED_DOCUMENTS = 100  # for each reason
_MAX_TITLE_LENGTH = 60
_NOT_MARC = "not a MARC 21 record"
_MISSING_SOURCE = "the project has no copy of the record, and its file is gone or changed; import the file again"
_UNDEFINED_BYTES = "bytes that MARC-8 does not define were written as U+FFFD"
_CLASS_RANGE = "the class is a range of the outline, so the class that encloses it was written; complete the number"
_UNFOUND_LABEL = "a removed label is still in the record, in a field that was not recognized"


class NoRecordError(PressmarkError):
    """Every record was left out, for `reason`."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass
class MarcReport:
    """The result of `write_marc`. Both mappings are from a reason to the names of the documents."""

    record_count: int = 0
    added_count: int = 0
    removed_count: int = 0
    omitted: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_changes(self, document: Document, updates: Iterable[LabelUpdate], edited: EditedRecord) -> None:
        """Add the label counts and warnings of `edited`, the record of `document` with `updates`."""
        self.added_count += edited.added_count
        self.removed_count += edited.removed_count
        if edited.record.has_undefined_bytes:
            self.warnings[_UNDEFINED_BYTES].append(format_document_name(document))
        if any(label.is_range for update in updates for label in update.added):
            self.warnings[_CLASS_RANGE].append(format_document_name(document))
        if edited.unfound_labels:
            self.warnings[_UNFOUND_LABEL].append(format_document_name(document))

    def format_lines(self) -> list[str]:
        """Return the label counts, then a heading for each problem with its documents indented below it."""
        counts = f"{format_count(self.added_count, 'label')} added, {self.removed_count:,} removed."
        return [counts, *format_problems("Left out", self.omitted), *format_problems("Check", self.warnings)]


def write_marc(items: Iterable[RecordUpdate], format_name: str, path: Path) -> MarcReport:
    """Write the records of `items` to `path` in `format_name`, one of MARC_FORMATS, and return the report.

    Raises PressmarkError, leaving an existing file intact, if `path` cannot be written or every record is left out.
    """
    marc_format, reader, report = FORMATS_BY_NAME[format_name], MarcLabelReader(), MarcReport()
    with open_atomic(path) as stream:
        stream.write(marc_format.header)
        for item in items:
            if format_name == "marc" and not item.updates and (data := get_conforming_bytes(item.source_record)):
                stream.write(data)
                report.record_count += 1
                continue
            try:
                edited = apply_updates(require_marc_record(item), item.updates, reader)
                stream.write(marc_format.serialize_record(edited.record))
            except UnwritableRecordError as error:
                report.omitted[str(error)].append(format_document_name(item.document))
                continue
            report.record_count += 1
            report.add_changes(item.document, item.updates, edited)
        if report.omitted and not report.record_count:
            lines = format_problems("Left out", report.omitted, limit=3)
            raise NoRecordError("\n".join(["No record could be written.", *lines]), "; ".join(report.omitted))
        stream.write(marc_format.footer)
    return report


def require_marc_record(item: RecordUpdate) -> MarcRecord:
    """Return the MARC 21 record of `item`. Raises UnwritableRecordError if it has none."""
    if record := item.source_record and parse_marc_source(item.source_record):
        return record
    raise UnwritableRecordError(_MISSING_SOURCE if item.is_source_missing else _NOT_MARC)


def format_document_name(document: Document) -> str:
    return f"{document.id} ({document.title[:_MAX_TITLE_LENGTH]})" if document.title else document.id


def format_problems(
    verb: str, names_by_reason: dict[str, list[str]], limit: int = MAX_LISTED_DOCUMENTS, noun: str = "document"
) -> list[str]:
    lines = []
    for reason, names in names_by_reason.items():
        lines += [f"{verb} {format_count(len(names), noun)}: {reason}.", *(f"  {name}" for name in names[:limit])]
        if len(names) > limit:
            lines.append(f"  and {len(names) - limit:,} more")
    return lines
