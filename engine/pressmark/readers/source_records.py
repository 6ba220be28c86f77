"""Retrieves documents' records in their source format, for export to directories."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.readers.sources.source import ReadError, Source, SourceRecord
from pressmark.readers.sources.walker import get_container_path, walk_sources


def read_source_records(
    documents: Sequence[Document], options: ReadOptions = DEFAULT_READ_OPTIONS, progress: Progress = NO_PROGRESS
) -> Iterator[tuple[Document, SourceRecord | PressmarkError]]:
    """Yield (document, source record) pairs grouped by file; an error replaces a record that cannot be retrieved.

    A source record is the whole file, or one record if the file has several. Each file is traversed once.
    `options` must be those with which `documents` were read.
    """
    by_file: dict[Path, dict[str, list[Document]]] = {}
    containers: dict[str, Path] = {}
    for document in documents:
        if document.source not in containers:
            containers[document.source] = get_container_path(document.source)
        by_file.setdefault(containers[document.source], {}).setdefault(document.source, []).append(document)
    for index, (file, pending) in enumerate(by_file.items()):
        file_progress = progress.make_subrange(index / len(by_file), (index + 1) / len(by_file))
        for source in walk_sources([file], lambda path, reason: None, file_progress):
            if source.path in pending:
                yield from _extract_records(source, pending.pop(source.path), options)
        for path, missing in pending.items():
            yield from ((document, PressmarkError(f"{path} is gone or cannot be read")) for document in missing)


def _extract_records(
    source: Source, documents: list[Document], options: ReadOptions
) -> Iterator[tuple[Document, SourceRecord | PressmarkError]]:
    from pressmark.readers.formats.context import ReadContext
    from pressmark.readers.formats.registry import read_file

    def get_key(document: Document) -> tuple[str, str]:
        """Return a key that is independent of the position, since records may have been added to the file."""
        has_explicit_id = not document.id.startswith(document.source)
        return (document.id, document.title) if has_explicit_id else (document.title, document.text)

    requested_keys = set(map(get_key, documents))
    records_by_key: dict[tuple[str, str], dict[int, SourceRecord]] = {}

    def collect_record(document: Document, serialize: Callable[[], SourceRecord]) -> None:
        if get_key(document) in requested_keys:
            records_by_key.setdefault(get_key(document), {})[document.position] = serialize()

    reason = "has changed, and no longer holds"
    try:
        is_single_document = all(document.id == source.path for document in documents)
        context = ReadContext(source, options, collect_record)
        if is_single_document or (sum(1 for _ in read_file(context)) == 1 and records_by_key and not context.problems):
            whole_file = (source.suffix, source.read())
            records_by_key = {
                key: {0: whole_file} for key in (requested_keys if is_single_document else records_by_key)
            }
    except ReadError as error:
        reason = f"cannot be read ({error.reason}) as far as"
    for document in documents:
        if candidates := records_by_key.get(get_key(document)):
            yield document, candidates.get(document.position) or next(iter(candidates.values()))
        else:
            yield document, PressmarkError(f"{source.path} {reason} the record {document.id}")
