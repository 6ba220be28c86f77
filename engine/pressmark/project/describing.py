"""Corrects a document's title and adds a note. Both outlast later imports of its source."""

from typing import NamedTuple

from pressmark.errors import PressmarkError
from pressmark.project.project import Change, Project
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.record import NO_EDITS, Edits, Record
from pressmark.utils.normalization import normalize_newlines, normalize_paragraphs, normalize_whitespace


class Description(NamedTuple):
    title: str
    note: str
    source_title: str  # the title without the user's correction


def get_description(project: Project, document_key: int) -> Description:
    """Raises PressmarkError if `document_key` is not in the project."""
    record = _read_record(project.snapshot, document_key)
    return Description(record.document.title, record.edits.note, _get_source_title(record))


def set_description(project: Project, document_key: int, title: str, note: str) -> Change | None:
    """Set the document's `title` and `note` as one undo step. An empty `title` restores that of the source.

    Raises PressmarkError if `document_key` is not in the project.
    """
    title, note = normalize_whitespace(title), normalize_paragraphs(normalize_newlines(note))

    def apply_changes(transaction: Transaction) -> None:
        record = _read_record(transaction.snapshot, document_key)
        edits = Edits("" if title == _get_source_title(record) else title, note)
        if edits != record.edits:
            record_keys = transaction.snapshot.records.add_records([record.apply_additions(None, edits)])
            transaction.set_records([document_key], record_keys)

    return project.run_transaction("Edit title and note", apply_changes)


def _read_record(snapshot: ProjectSnapshot, document_key: int) -> Record:
    if not len(document_keys := snapshot.filter_existing([document_key])):
        raise PressmarkError(f"The project has no document with the key {document_key}.")
    return next(snapshot.records.read_records(snapshot.documents.get(document_keys)))


def _get_source_title(record: Record) -> str:
    return record.apply_additions(None, NO_EDITS).document.title
