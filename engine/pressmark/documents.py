"""Documents and labelled training examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from pressmark.utils.unchecked_constructor import make_unchecked_constructor
from pressmark.utils.validation import convert_string_tuples, make_type_error, require_choice, require_type

TEXT_FIELDS = ("abstract", "body", "notes")
LEARNED_FIELDS = ("title", *TEXT_FIELDS)
NOTE_DETAIL = "Note"  # the extra detail that repeats the user's note, which also ends the field "notes"
NOTE_FILE_SUFFIX = ".note.txt"  # appended to the name of an exported copy, for the file that holds the note
DETAIL_FIELDS = ("author", "date", "shelfmark", "isbn")
UNQUALIFIED_SCHEME = "category"  # of the labels in an export without a scheme column
DESCRIPTIVE_EVIDENCE = ("author", "series", "publisher")


class Origin(StrEnum):
    """The provenance of a label. ACCEPTED labels were assigned automatically and are never used for training."""

    IMPORTED = "imported"
    CONFIRMED = "confirmed"
    ACCEPTED = "accepted"


def qualify_label(scheme: str, label: str) -> str:
    """Return the key in `Document.origins` for a `label` that an earlier scheme of the document has too."""
    return f"{scheme}\x1f{label}"


@dataclass(frozen=True, slots=True)
class Scan:
    """The pages of an image file, or of a PDF file in which some pages have no text layer."""

    digest: str  # SHA-256 of the file
    page_texts: tuple[str, ...]
    pending_pages: tuple[int, ...]  # indices of the pages that OCR has not read yet
    has_own_title: bool  # else the title is the first line of the pages
    pixel_digest: str = ""  # of an image's encoded pixels, which stay the same when its caption is edited


class RecordContainer(Protocol):
    def read_record(self, key: int) -> tuple[str, bytes]: ...


@dataclass(frozen=True, slots=True)
class SourceReference:
    """The location of a document's compressed source record."""

    container: RecordContainer
    key: int
    checksum: int  # of the record's content
    label_hash: int  # of the labels in the record itself; a document may have others from tables or directories

    def read_record(self) -> tuple[str, bytes]:
        """Return the record as a standalone file: suffix, content."""
        return self.container.read_record(self.key)


@dataclass(frozen=True, slots=True)
class Document:
    """One record. Only `title`, `fields` and `evidence` are used as features.

    Construction raises PressmarkError for an unknown key of `fields` or a value of the wrong type.
    """

    id: str
    title: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)  # keys from TEXT_FIELDS
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # scheme -> labels as the record has them
    source: str = ""  # the file's path
    position: int = 0  # index among the records of that file
    details: Mapping[str, str] = field(default_factory=dict)  # keys from DETAIL_FIELDS, then a table's other columns
    default_scheme: str = ""  # the label scheme that the file format prefers
    origins: Mapping[str, Origin] | None = None  # label -> origin, if the file records it, as exports do
    label_identifiers: Mapping[str, tuple[str, ...]] | None = None  # label -> authority identifiers, such as MARC $0
    scan: Scan | None = None
    # Kind -> values. A kind is one of DESCRIPTIVE_EVIDENCE, or a label scheme other than the one being predicted.
    evidence: Mapping[str, tuple[str, ...]] | None = None
    name_only_schemes: tuple[str, ...] = ()  # in which it has name or place headings, but no topical one
    has_provenance: bool = False  # `origins` come from a catalogue record's own fields, such as MARC 883
    timestamp: int = field(default=0, compare=False)  # of the record's last change, as YYYYMMDDhhmmss; 0 if unknown
    container_id: str = ""  # the id of the record that this is a component of
    # `qualify_label(scheme, label)` -> the path or name that an export gives beside a label that is an outline number
    label_captions: Mapping[str, str] | None = None
    source_reference: SourceReference | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # The inline tests keep the readers fast; the calls run only for unusual values.
        if not (type(self.id) is type(self.title) is type(self.source) is str):
            for name in ("id", "title", "source"):
                require_type(getattr(self, name), str, f"Document.{name}")
        if not (type(self.fields) is dict and type(self.labels) is dict and type(self.details) is dict):
            for name in ("fields", "labels", "details"):
                require_type(getattr(self, name), Mapping, f"Document.{name}")
        for name, text in self.fields.items():
            if name not in TEXT_FIELDS or type(text) is not str:
                require_choice(name, TEXT_FIELDS, "Document.fields")
                require_type(text, str, f"Document.fields[{name!r}]")
        for name, text in self.details.items():
            if type(text) is not str:
                require_type(text, str, f"Document.details[{name!r}]")
        for scheme, labels in self.labels.items():
            if type(labels) not in (tuple, list):
                raise make_type_error(f"Document.labels[{scheme!r}]", "a list or tuple of str", labels)

    def get_text(self, name: str) -> str:
        """Return the text of the field `name`, which is "title" or one of TEXT_FIELDS; empty if it is missing."""
        return self.title if name == "title" else self.fields.get(name, "")

    @property
    def extra_details(self) -> dict[str, str]:
        """The details that are not in DETAIL_FIELDS, by column name. They are no part of the content hash."""
        return {name: value for name, value in self.details.items() if name not in DETAIL_FIELDS}

    @property
    def is_export_row(self) -> bool:
        """Whether the document was read from a table that Pressmark exported."""
        return self.origins is not None and not self.has_provenance

    @property
    def text(self) -> str:
        """All text but the title."""
        return "\n\n".join(self.fields.values())


make_unchecked_document = make_unchecked_constructor(Document)  # for readers, whose values need no validation


def merge_label_captions(*documents: Document) -> dict[str, str] | None:
    """Return the `label_captions` of all `documents`; a later document takes precedence."""
    return {key: text for document in documents for key, text in (document.label_captions or {}).items()} or None


@dataclass(frozen=True, slots=True)
class Example:
    """A document with the ids of its `categories`. It is a negative for all other categories except `undecided`.

    An example with `rejected` but no `categories` is a negative only for the rejected categories.
    """

    document: Document
    categories: tuple[str, ...]
    rejected: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_type(self.document, Document, "Example.document")
        if not (type(self.categories) is type(self.rejected) is type(self.undecided) is tuple):
            convert_string_tuples(self, "categories", "rejected", "undecided")
