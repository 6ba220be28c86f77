"""A source's notice that it has deleted a record."""

from dataclasses import dataclass

from pressmark.documents import Document


@dataclass(frozen=True, slots=True)
class Deletion:
    """An OAI-PMH or MARC record that is marked as deleted."""

    record: Document
    document_index: int  # the number of documents that precede it in the input
