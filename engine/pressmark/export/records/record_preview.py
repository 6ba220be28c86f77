"""Formats a source record as lines of text, with the changes that an export would make marked."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from pressmark.export.records.marc_editor import apply_updates
from pressmark.export.records.marc_formats import build_leader
from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.marc_record import FIRST_DATA_TAG, Field, MarcRecord, parse_marc_source, split_subfields
from pressmark.export.records.updates import RecordUpdate

MAX_LINE_COUNT = 2000
MAX_LINE_LENGTH = 5000


class LineChange(Enum):
    NONE = " "
    ADDED = "+"
    REMOVED = "-"


class RecordLine(NamedTuple):
    text: str
    change: LineChange = LineChange.NONE


@dataclass(frozen=True)
class RecordPreview:
    title: str
    lines: tuple[RecordLine, ...]  # empty if the document has no source record
    is_marc: bool = False
    is_source_missing: bool = False
    is_writable: bool = False  # labels can be written into a copy of this record, although it is not MARC


def preview_record(item: RecordUpdate, reader: MarcLabelReader) -> RecordPreview:
    """Return the record of `item`. A MARC record has its changed fields in place; any other lists its changes first."""
    title = item.document.title or item.document.id
    if not item.source_record:
        return RecordPreview(title, (), False, item.is_source_missing)
    if record := parse_marc_source(item.source_record):
        lines = _compare_records(record, apply_updates(record, item.updates, reader).record)
    else:
        lines = []
        for update in item.updates:
            lines += [RecordLine(f"{update.encoding.name}: {label}", LineChange.REMOVED) for label in update.removed]
            lines += [RecordLine(f"{update.encoding.name}: {label.text}", LineChange.ADDED) for label in update.added]
        text = item.source_record[1].decode("utf-8-sig", "replace")
        lines += [RecordLine(line) for line in text.splitlines()[: MAX_LINE_COUNT + 1] if line.strip()]
    return RecordPreview(title, truncate_lines(lines), record is not None)


def _compare_records(old: MarcRecord, new: MarcRecord) -> list[RecordLine]:
    lines = [RecordLine(f"LDR    {build_leader(new)}")]
    # An edit never reorders fields, so the two lists can be merged in one pass.
    removed_counts, added_counts = Counter(old.fields), Counter(new.fields)
    removed_counts, added_counts = removed_counts - added_counts, added_counts - removed_counts
    old_index = 0
    for item in (*new.fields, None):
        while old_index < len(old.fields) and old.fields[old_index] != item and removed_counts[old.fields[old_index]]:
            removed_counts[old.fields[old_index]] -= 1
            lines.append(RecordLine(_format_field(old.fields[old_index]), LineChange.REMOVED))
            old_index += 1
        if item:
            is_added = added_counts[item] > 0
            added_counts[item] -= is_added
            old_index += not is_added
            lines.append(RecordLine(_format_field(item), LineChange.ADDED if is_added else LineChange.NONE))
    return lines


def _format_field(item: Field) -> str:
    tag, content = item
    indicators, subfields = split_subfields(content)
    if tag < FIRST_DATA_TAG or not subfields:
        return f"{tag}    {content.decode()}"
    return f"{tag} {indicators.replace(' ', '_')} {' '.join(f'${code} {value}' for code, value in subfields)}"


def truncate_lines(lines: list[RecordLine]) -> tuple[RecordLine, ...]:
    if len(lines) > MAX_LINE_COUNT:
        lines = [*lines[:MAX_LINE_COUNT], RecordLine("…")]
    return tuple(
        line._replace(text=f"{line.text[:MAX_LINE_LENGTH]}…") if len(line.text) > MAX_LINE_LENGTH else line
        for line in lines
    )
