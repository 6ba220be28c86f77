"""Selects the writer for a format that puts the labels into the documents' records."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pressmark.export.records.marc_writer import MarcReport, write_marc
from pressmark.export.records.updates import RecordUpdate
from pressmark.progress import Progress
from pressmark.readers.options import ReadOptions


def write_records(
    items: Iterable[RecordUpdate], format_name: str, path: Path, read_options: Sequence[ReadOptions], progress: Progress
) -> MarcReport:
    """Write `items` to `path` in `format_name`, one of RECORD_FORMATS. See `write_marc` and `write_copies`."""
    if format_name != "records":
        return write_marc(items, format_name, path)
    from pressmark.export.copies.copy_writer import write_copies

    return write_copies(items, path, read_options, progress)
