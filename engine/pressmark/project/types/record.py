"""One stored version of a document: what was imported, and what OCR and the user have added to it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from pressmark.documents import NOTE_DETAIL, Document, Scan
from pressmark.readers.scans.page_texts import apply_scan


class Edits(NamedTuple):
    """The user's changes to a document's description; "" means no change."""

    title: str = ""
    note: str = ""


NO_EDITS = Edits()


@dataclass(frozen=True, slots=True)
class Record:
    document: Document  # with the recognized text and the edits
    label_rows: tuple[Document, ...] = ()  # rows of label tables that refer to this document
    original: Document | None = None  # as imported; None if that equals `document`
    edits: Edits = NO_EDITS

    @property
    def imported_document(self) -> Document:
        """The document as its source has it. Imports compare this, so neither OCR nor an edit changes its identity."""
        return self.original or self.document

    def apply_additions(self, scan: Scan | None, edits: Edits) -> Record:
        """Return this record with `edits` and, if it has more recognized pages of the same file, with `scan`."""
        document = imported = self.imported_document
        if imported.scan:
            scans = [item for item in (self.document.scan, scan) if item and item.digest == imported.scan.digest]
            if (best_scan := min(scans, key=lambda item: len(item.pending_pages))) != imported.scan:
                document = apply_scan(document, best_scan)
        if edits.title:
            document = replace(document, title=edits.title)
        if edits.note:
            fields = dict(document.fields)
            fields["notes"] = "\n\n".join(filter(None, (fields.pop("notes", ""), edits.note)))
            document = replace(document, fields=fields, details={**document.details, NOTE_DETAIL: edits.note})
        return Record(document, self.label_rows, None if document is imported else imported, edits)


class RecordSummary(NamedTuple):
    """What is kept in memory of a record with a scan or edits. The field order is part of the file format."""

    imported_title: str
    imported_content_hash: int
    digest: str  # "" without a scan
    pending_page_count: int
