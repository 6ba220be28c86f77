"""Exports a project's documents with their labels and suggestions, and previews an export."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched, chain
from pathlib import Path

import numpy as np

from pressmark.documents import NOTE_FILE_SUFFIX, Document
from pressmark.errors import PressmarkError
from pressmark.export.csv_writer import write_csv
from pressmark.export.directory_writer import ExportedFile, write_directory_tree
from pressmark.export.options import (
    RECORD_FORMATS,
    SUGGESTED,
    ExportOptions,
    require_file_output,
    require_matching_suffix,
)
from pressmark.export.record_output import write_records
from pressmark.export.xlsx_writer import write_xlsx
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import browsing, learning
from pressmark.project.export_table import ExportTable
from pressmark.project.learning import ModelStatus
from pressmark.project.project import Project
from pressmark.project.record_exporting import get_read_options, iterate_updates
from pressmark.project.types.int_map import as_ints
from pressmark.readers import read_source_records
from pressmark.suggestions import Explanation
from pressmark.utils.plurals import format_count
from pressmark.utils.validation import to_path


@dataclass(frozen=True)
class ExportResult:
    """The counts of a finished export."""

    document_count: int
    row_count: int  # for the "folders" format, the number of files
    missing_source_count: int = 0  # documents saved as plain text because their source was unreadable
    details: tuple[str, ...] = ()  # lines on the labels that were written into records, and on omitted documents

    def format_lines(self) -> list[str]:
        """Return a summary for the user."""
        lines = [f"Exported {format_count(self.document_count, 'document')}."]
        if self.missing_source_count:
            lines.append(
                f"The source of {self.missing_source_count:,} is gone or changed, so their text was saved instead."
            )
        return [*lines, *self.details]


@dataclass(frozen=True)
class PreviewRow:
    document_key: int
    cells: tuple[str, ...]
    explanations: tuple[Explanation, ...]  # one for each of the row's categories that the model can explain


@dataclass(frozen=True)
class ExportPreview:
    """The first rows of an export. `document_count` and `row_count` are those of the complete export."""

    header: tuple[str, ...]
    rows: tuple[PreviewRow, ...]
    document_count: int
    row_count: int


def export_documents(
    project: Project,
    output: Path | str,
    options: ExportOptions,
    document_keys: IntArray | None = None,
    progress: Progress = NO_PROGRESS,
) -> ExportResult:
    """Write the documents to `output` in `options.format` and return the counts.

    `document_keys` selects and orders the documents; None exports all. `output` is a file, a directory for
    DIRECTORY_FORMATS, or "-" for CSV on standard output. Changes made during the export are not included.
    An export of several schemes first calls `refresh_models`.
    Raises PressmarkError if `output` is the project or one of its sources, if it cannot be written, or if
    `options.components` is set and there is no model.
    """
    path = to_path(output, "output")
    progress = progress.make_subrange(0, 1, "Exporting")
    require_file_output(options.format, output)
    project.require_safe_output(path)
    require_matching_suffix(options.format, path)
    # The caller maintains the model of the scheme that it works in, but not those of the others.
    schemes = _get_exported_schemes(project, options) if _needs_models(project, options) else []
    if len(schemes) > 1 and {ModelStatus.UNTRAINED, ModelStatus.STALE} & set(map(learning.get_status, schemes)):
        refresh_models(project, options, progress.make_subrange(0, 0.8))
        progress = progress.make_subrange(0.8, 1)
    if options.format in RECORD_FORMATS:
        update_progress, write_progress = progress.split_range([1, 3 if options.format == "records" else 0])
        updates = iterate_updates(project, options, document_keys, update_progress)
        report = write_records(updates, options.format, path, get_read_options(project), write_progress)
        return ExportResult(report.record_count, report.record_count, details=tuple(report.format_lines()))
    table = ExportTable(project, document_keys, options)
    if options.format == "folders":
        return _export_directories(project, table, path, progress)
    models = [selection.snapshot.active_model for selection in table.selections]
    if options.components and not any(model and model.try_load() for model in models):
        raise PressmarkError("The components' columns need a model. Train first, or leave them out.")
    header, table_items = table.formatter.header, table.iterate_items(table.document_keys, options.components, progress)
    rows = (row for item in table_items for row in item.row_builder.build_rows(item.document))
    if options.format == "xlsx":
        write_xlsx(header, rows, table.row_count, path)
    else:
        write_csv(table.formatter.format_csv_rows(chain([header], rows)), output, options.delimiter)
    return ExportResult(len(table.document_keys), table.row_count)


def refresh_models(project: Project, options: ExportOptions, progress: Progress = NO_PROGRESS) -> None:
    """Bring the models of the exported schemes up to date, if `options` needs them and the project is writable.

    Raises PressmarkError if they are needed and no scheme has documents and categories.
    """
    if _needs_models(project, options):
        schemes = _get_exported_schemes(project, options)
        schemes = [scheme for scheme in schemes if learning.get_status(scheme) is not ModelStatus.EMPTY] or schemes
        for scheme, scheme_progress in zip(schemes, progress.split_range([1] * len(schemes)), strict=True):
            learning.refresh(scheme, scheme_progress)


def select_documents(project: Project, options: ExportOptions, view: browsing.View) -> IntArray:
    """Return the keys of the documents that `view` selects in any exported scheme.

    `view.category` may be any name of a category. Raises PressmarkError if no exported scheme has it.
    """
    schemes, key_lists, errors = _get_exported_schemes(project, options), [], []
    for scheme in schemes:
        try:
            category_id = browsing.resolve_category_name(scheme, view.category) if view.category else None
        except PressmarkError as error:
            errors.append(error)
        else:
            key_lists.append(browsing.listed(scheme, replace(view, category=category_id)))
    if not key_lists:
        raise errors[0]
    document_keys = np.concatenate(key_lists)
    return as_ints(document_keys[np.sort(np.unique(document_keys, return_index=True)[1])])


def preview_export(
    project: Project, options: ExportOptions, document_keys: IntArray | None = None, limit: int = 30
) -> ExportPreview:
    """Return the header and the rows that `export_documents` would write for the first `limit` documents."""
    table, rows = ExportTable(project, document_keys, options), []
    preview_keys = table.document_keys[:limit]
    explained_items = list(table.iterate_items(preview_keys, True, NO_PROGRESS))
    # Explaining adds probabilities to labels, which the export contains only if `options.components` is set.
    exported_items = explained_items if options.components else table.iterate_items(preview_keys, False, NO_PROGRESS)
    for (document_key, document, row_builder), exported_item in zip(explained_items, exported_items, strict=True):
        for index, cells in enumerate(row_builder.build_rows(exported_item.document)):
            entries = document.entries if options.row_per == "document" else document.entries[index : index + 1]
            explanations = tuple(entry.explanation for entry in entries if entry.explanation)
            rows.append(PreviewRow(document_key, tuple(map(row_builder.format_cell, cells)), explanations))
    return ExportPreview(table.formatter.header, tuple(rows), len(table.document_keys), table.row_count)


def _get_exported_schemes(project: Project, options: ExportOptions) -> list[Project]:
    return project.schemes if options.all_schemes else [project]


def _needs_models(project: Project, options: ExportOptions) -> bool:
    return (SUGGESTED in options.labels or options.components) and not project.read_only


def _export_directories(
    project: Project, table: ExportTable, output_directory: Path, progress: Progress
) -> ExportResult:
    """Copy each document's source record into one directory per category, or its text if the source is unreadable."""
    snapshot, document_keys = table.snapshot, table.document_keys
    records = list(snapshot.records.read_records(snapshot.documents.get(document_keys), progress.make_subrange(0, 0.1)))
    documents = [record.imported_document for record in records]  # the sources know nothing of OCR and edits
    displayed = {id(record.imported_document): record.document for record in records}
    notes = {id(record.imported_document): record.edits.note for record in records}
    items = table.iterate_items(document_keys, False, progress.make_subrange(0.1, 0.1))
    category_lists = batched(
        ([entry.category_id for entry in item.document.entries] for item in items), len(table.selections), strict=True
    )
    categories_by_document = dict(zip(map(id, documents), category_lists, strict=True))
    missing_documents: list[Document] = []

    def iterate_originals() -> Iterator[tuple[Document, tuple[str, bytes]]]:
        missing_documents[:] = documents
        for options in get_read_options(project):
            remaining_documents, missing_documents[:] = missing_documents[:], []
            for document, original in read_source_records(
                remaining_documents, options, Progress(cancelled=progress.cancelled)
            ):
                if isinstance(original, PressmarkError):
                    missing_documents.append(document)
                else:
                    yield document, original
        yield from ((document, (".txt", _encode_as_text(displayed[id(document)]))) for document in missing_documents)

    def iterate_copies() -> Iterator[ExportedFile]:
        for index, (document, (suffix, content)) in enumerate(iterate_originals()):
            progress.report(0.1 + 0.9 * index / len(documents))
            yield ExportedFile(
                _get_copy_name(displayed[id(document)]),
                suffix,
                content,
                categories_by_document[id(document)],
                _collect_sidecars(document, notes[id(document)]),
            )

    schemes = [(item.snapshot.config.display_name, item.snapshot.taxonomy_index.taxonomy) for item in table.selections]
    file_count = write_directory_tree(iterate_copies(), schemes, output_directory)
    return ExportResult(len(document_keys), file_count, len(missing_documents))


def _collect_sidecars(document: Document, note: str) -> list[tuple[str, bytes]]:
    """Return the user's `note` and the XMP sidecar of an image, as `ExportedFile.sidecars`."""
    from pressmark.readers.xmp_sidecars import find_sidecar_path  # lazy, to keep start-up fast

    sidecars = [(NOTE_FILE_SUFFIX, f"{note}\n".encode(errors="replace"))] if note else []
    if document.scan and (path := find_sidecar_path(document.source)):
        sidecars.append((".xmp", Path(path).read_bytes()))
    return sidecars


def _get_copy_name(document: Document) -> str:
    source = Path(document.source)
    return source.stem if document.id == document.source else document.title or document.id


def _encode_as_text(document: Document) -> bytes:
    parts = (document.title, *document.details.values(), document.text)
    return "\n\n".join(filter(None, parts)).encode(errors="replace") + b"\n"
