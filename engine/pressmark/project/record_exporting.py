"""Writes a project's labels back into its documents' source records, and previews the result."""

from collections.abc import Iterator
from dataclasses import dataclass

from pressmark.export.options import ExportOptions
from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.record_preview import RecordPreview, preview_record
from pressmark.export.records.updates import RecordUpdate, merge_record_updates
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.project import Project
from pressmark.project.reconciliation.record_updates import iterate_record_updates
from pressmark.project.storage import import_history
from pressmark.project.types.int_map import to_document_keys
from pressmark.readers import ReadOptions

_DEFAULT_OPTIONS = ExportOptions()


@dataclass(frozen=True)
class RecordsPreview:
    """The first records of an export. `document_count` is that of the complete export."""

    records: tuple[RecordPreview, ...]
    document_count: int


def iterate_updates(
    project: Project,
    options: ExportOptions,
    document_keys: IntArray | None = None,
    progress: Progress = NO_PROGRESS,
) -> Iterator[RecordUpdate]:
    """Return the source record and label updates of each document in `document_keys`; None selects all.

    They cover all schemes if `options.all_schemes`, and else only that of `project`.
    """
    snapshots = project.snapshots
    exported = snapshots.values() if options.all_schemes else [project.snapshot]
    silent_progress = Progress(cancelled=progress.cancelled)  # the schemes advance together, so only the first reports
    return merge_record_updates(
        iterate_record_updates(snapshot, snapshots, options, document_keys, silent_progress if index else progress)
        for index, snapshot in enumerate(exported)
    )


def get_read_options(project: Project) -> list[ReadOptions]:
    """Return the options with which the files of `project` may have been read, most specific first."""
    profiles = reversed(import_history.get_profiles(project.database))
    return [*map(ReadOptions, profiles), ReadOptions(), ReadOptions(ead_components=True)]


def preview_records(
    project: Project,
    options: ExportOptions = _DEFAULT_OPTIONS,
    document_keys: IntArray | None = None,
    limit: int = 30,
    progress: Progress = NO_PROGRESS,
) -> RecordsPreview:
    """Return the records of the first `limit` of `document_keys`, with the changes that an export would make."""
    from pressmark.export.copies.copy_preview import preview_copy  # lazy, to keep start-up fast

    documents = project.snapshot.documents
    document_keys = documents.keys if document_keys is None else to_document_keys(document_keys)
    document_keys, reader = document_keys[documents.get(document_keys) != 0], MarcLabelReader()
    items = iterate_updates(project, options, document_keys[:limit], progress)
    read_options = get_read_options(project)
    records = (preview_copy(item, read_options, progress) or preview_record(item, reader) for item in items)
    return RecordsPreview(tuple(records), len(document_keys))
