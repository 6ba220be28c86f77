"""Shows the lines that writing the labels would change in a record that is not MARC."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lxml import etree

from pressmark.errors import Cancelled, PressmarkError
from pressmark.export.copies.file_update import update_file
from pressmark.export.copies.stored_records import group_records, read_stored_records
from pressmark.export.records.marc_record import parse_marc_source
from pressmark.export.records.record_preview import LineChange, RecordLine, RecordPreview, truncate_lines
from pressmark.export.records.updates import RecordUpdate
from pressmark.progress import Progress
from pressmark.readers.options import ReadOptions


def preview_copy(item: RecordUpdate, read_options: Sequence[ReadOptions], progress: Progress) -> RecordPreview | None:
    """Return the record of `item` with its changes marked; None if it is MARC, or if labels cannot be written."""
    if not item.source_record or not group_records([item]) or parse_marc_source(item.source_record):
        return None
    try:
        file, matches = read_stored_records([item], read_options, Progress(cancelled=progress.cancelled))
        patch = update_file(file, dict.fromkeys(matches, item.updates))
    except Cancelled:
        raise
    except PressmarkError:
        return None
    lines = [RecordLine(f"Not written: {reason}") for reasons in patch.problems.values() for reason in reasons]
    lines += _compare_lines(*(_split_lines(content, file.path) for content in (file.content, patch.content)))
    return RecordPreview(item.document.title or item.document.id, truncate_lines(lines), is_writable=True)


def _split_lines(content: bytes, path: str) -> list[str]:
    """Return the non-empty lines of `content`. XML is indented anew, since a record may be all on one line."""
    if path.endswith(".xml"):
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))
        etree.indent(root)
        content = etree.tostring(root, encoding="utf-8")
    return [line for line in content.decode("utf-8-sig", "replace").splitlines() if line.strip()]


def _compare_lines(old_lines: list[str], new_lines: list[str]) -> Iterator[RecordLine]:
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if operation == "equal":
            yield from map(RecordLine, old_lines[old_start:old_end])
        else:
            yield from (RecordLine(line, LineChange.REMOVED) for line in old_lines[old_start:old_end])
            yield from (RecordLine(line, LineChange.ADDED) for line in new_lines[new_start:new_end])
