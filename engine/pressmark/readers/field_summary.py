"""Summarizes the record elements and fields of a markup or JSON file, for editing its profile."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.formats.json_guesses import JSON_RECORD_NAME, summarize_json_fields
from pressmark.readers.formats.json_records import iter_json_records
from pressmark.readers.formats.profile_detection import detect_profile, sample_records
from pressmark.readers.formats.spreadsheets import is_json
from pressmark.readers.parsers import xml_stream
from pressmark.readers.profiles.field_samples import FieldSummary
from pressmark.readers.profiles.inference import count_record_candidates, infer_record_name, summarize_fields
from pressmark.readers.profiles.json_fields import JsonFlattener
from pressmark.readers.sources.source import CHUNK_SIZE, ReadError, Source
from pressmark.readers.sources.walker import open_first_source

_MAX_SUMMARIZED_RECORDS = 2000


@dataclass(frozen=True)
class MarkupSummary:
    """The structure of an XML, SGML or JSON file."""

    format: str  # name of the matching built-in profile, or ""
    record_candidates: tuple[tuple[str, int], ...]  # (local name, count in the head of the file)
    record: str
    fields: tuple[FieldSummary, ...]  # paths under `record`, with inferred roles

    @property
    def is_inferred(self) -> bool:
        return not self.format

    @property
    def roles(self) -> dict[str, str]:
        """The inferred role by path, in the form that `make_profile` accepts."""
        return {field.path: field.role for field in self.fields if field.role}


def summarize_markup(path: Path | str, record: str = "", progress: Progress = NO_PROGRESS) -> MarkupSummary:
    """Return a summary of the `record` elements in the file `path`; the name is detected if `record` is empty.

    Raises PressmarkError if the file is not XML, SGML or JSON.
    """
    with open_first_source(path, progress) as source:
        if is_json(FileSample(source)) and not xml_stream.is_markup(source):
            return _summarize_json(source)
        head = xml_stream.parse_head(source, CHUNK_SIZE) if xml_stream.is_markup(source) else None
        if head is None or not len(head):
            raise ReadError("is not XML or SGML, so it has no elements to choose from")
        detected = detect_profile(head)
        record = record.lower() or (detected[1] if detected else infer_record_name(head))
        fields = summarize_fields(islice(sample_records(source, record), _MAX_SUMMARIZED_RECORDS))
        return MarkupSummary(
            detected[0].name if detected else "", tuple(count_record_candidates(head).items()), record, tuple(fields)
        )


def _summarize_json(source: Source) -> MarkupSummary:
    flattener, records = JsonFlattener(), islice(iter_json_records(ReadContext(source)), _MAX_SUMMARIZED_RECORDS)
    fields = summarize_json_fields(flattener.flatten_record(record, all_keys=True) for _, record in records)
    return MarkupSummary("", (), JSON_RECORD_NAME, tuple(fields))
