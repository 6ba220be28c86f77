"""Writes the suggestions of `pressmark sort`, in one scheme or several, as a table or into the records."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from pressmark.documents import Document, Example
from pressmark.export.csv_writer import write_csv
from pressmark.export.records.updates import SchemeEncoding, merge_record_updates
from pressmark.export.row_builder import build_sort_rows
from pressmark.label_matching.resolution import Labelling
from pressmark.progress import Progress
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.suggestions import Suggestions


@dataclass(frozen=True)
class SchemeResult:
    """The `suggestions` of one scheme for the `documents` that lack it, which are at `indices` in the input."""

    scheme_name: str  # "" if no scheme was added
    labelling: Labelling
    is_scheme_requested: bool
    encoding: SchemeEncoding | None
    examples: list[Example]
    documents: list[Document]
    indices: list[int]
    suggestions: Suggestions


def write_results(
    results: Sequence[SchemeResult],
    format_name: str,
    output: Path | str,
    top: int | None,
    progress: Progress,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> list[str]:
    """Write each document once, in input order, with its suggestions in all `results`; return the report lines."""

    def get_progress(result: SchemeResult) -> Progress:  # the schemes advance together, so only the first reports
        return progress if result is results[0] else Progress(cancelled=progress.cancelled)

    if format_name == "csv":
        tables = [
            build_sort_rows(item.documents, item.suggestions, top, get_progress(item), item.scheme_name)
            for item in results
        ]
        groups = _group_by_document(results, [document_rows for _, document_rows in tables])
        write_csv(chain([tables[0][0]], (row for group in groups for rows in group for row in rows)), output)
        return []
    from pressmark.export.record_output import write_records  # lazy, to keep start-up fast
    from pressmark.export.records.suggestion_updates import iterate_suggestion_updates

    scheme_updates = [
        iterate_suggestion_updates(
            item.documents,
            item.suggestions,
            item.examples,
            item.labelling,
            item.is_scheme_requested,
            top,
            get_progress(item),
            item.encoding,
        )
        for item in results
    ]
    updates = chain.from_iterable(
        merge_record_updates([update] for update in group) for group in _group_by_document(results, scheme_updates)
    )
    silent_progress = Progress(cancelled=progress.cancelled)
    return write_records(updates, format_name, Path(output), [read_options], silent_progress).format_lines()


def _group_by_document[Item](results: Sequence[SchemeResult], items: Sequence[Iterable[Item]]) -> Iterator[list[Item]]:
    """Yield the items of each document, in input order. `items` has one for each document of each of `results`."""
    streams = [zip(result.indices, stream, strict=True) for result, stream in zip(results, items, strict=True)]
    for _, group in groupby(heapq.merge(*streams, key=itemgetter(0)), key=itemgetter(0)):
        yield [item for _, item in group]
