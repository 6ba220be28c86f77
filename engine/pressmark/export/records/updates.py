"""The format-neutral description of the label changes that a writer applies to a source record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pressmark.documents import Document
from pressmark.known_schemes import KNOWN_SCHEMES
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name
from pressmark.readers.sources.source import SourceRecord
from pressmark.readers.taxonomies.marc_headings import decode_heading
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.label_normalization import is_uri

type Subfields = tuple[tuple[str, str], ...]  # (code, value)

# Schemes of the built-in MARC profile that have a field of their own but are no published vocabulary.
_MARC_FIELDS = {"keywords": ("653", "  "), "local": ("690", "  "), "SuDoc": ("086", "0 ")}
_UNNAMED_CLASSIFICATION = "classification"
_SOURCE_CODE = re.compile(r"[a-z][a-z0-9/.-]*")
# Names of local schemes that look like source codes: directory names, and the usual columns of tables.
_GENERIC_NAME = re.compile(r"classification|folder|categor(?:y|ies)|(?:subject|label|topic|tag|group|place|name)s?")
_VOCABULARY_SAMPLE_SIZE = 20


@dataclass(frozen=True, slots=True)
class SchemeEncoding:
    """How records mark the labels of one scheme."""

    name: str  # the key in `Document.labels` under which the readers return these labels
    marc_tag: str
    indicators: str
    source_code: str  # MARC $2, the MODS authority or the EAD source; "" if the scheme has none
    is_classification: bool = False
    is_explicit: bool = False  # the user set it, so every new label is written in it


@dataclass(frozen=True, slots=True)
class HeadingCoding:
    """The MARC 21 field of a label, without subfields that belong to one record, such as $6 and $8."""

    tag: str
    indicators: str
    subfields: Subfields


@dataclass(frozen=True, slots=True)
class AddedLabel:
    text: str  # the class number, or the heading with "--" before each subdivision
    category: Category
    coding: HeadingCoding
    uri: str = ""
    is_confirmed: bool = True  # False for an automatic label or a suggestion
    probability: float | None = None  # of an unconfirmed label, if the model has scored the document
    is_range: bool = False  # `category` is a range of class numbers, and `text` is the class that encloses it


@dataclass(frozen=True, slots=True)
class LabelUpdate:
    """The changes to the labels of one record in one scheme. A replaced label is both removed and added.

    `removed` and `confirmed` hold values of `document.labels[encoding.name]`, which are spelled as the reader
    returns them. No label in `added` is in the record yet.
    """

    encoding: SchemeEncoding
    added: tuple[AddedLabel, ...] = ()
    removed: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()  # marked as automatic in the record, and since confirmed by a person


@dataclass(frozen=True, slots=True)
class RecordUpdate:
    """A document with its source record and its label updates; `updates` is empty if nothing changes."""

    document: Document
    source_record: SourceRecord | None  # the record as a standalone file; None if it is not available
    updates: tuple[LabelUpdate, ...] = ()
    is_source_missing: bool = False  # its format has source records, but neither the project nor its file has this one


def merge_record_updates(schemes: Iterable[Iterable[RecordUpdate]]) -> Iterator[RecordUpdate]:
    """Yield each document's updates in all `schemes`, each of which yields the same documents in the same order."""
    for first, *other_items in zip(*schemes, strict=True):
        other_updates = tuple(update for item in other_items for update in item.updates)
        yield replace(first, updates=first.updates + other_updates) if other_updates else first


def infer_vocabulary(taxonomy: Taxonomy) -> str:
    """Return the scheme that the first categories' authority records or URIs belong to; "" if they do not tell."""
    for category in taxonomy.categories[:_VOCABULARY_SAMPLE_SIZE]:
        if (heading := decode_heading(category.marc_heading)) and heading.source_code:
            return normalize_scheme_name(heading.source_code)
        if is_uri(category.id) and (name := normalize_scheme_name(category.id)) in KNOWN_SCHEMES:
            return name
    return ""


def get_scheme_encoding(scheme: str, source_code: str = "", is_classification: bool = False) -> SchemeEncoding:
    """Return the encoding of the record scheme `scheme`, or of the vocabulary `source_code` if that is given.

    `is_classification` applies only to a scheme that is not known.
    """
    name = normalize_scheme_name(source_code) if source_code else scheme or UNNAMED_SCHEME
    if known := KNOWN_SCHEMES.get(name):
        return SchemeEncoding(name, known.marc_tag, known.indicators, known.source_code, known.is_classification)
    if name in _MARC_FIELDS and not source_code:
        return SchemeEncoding(name, *_MARC_FIELDS[name], "", name == "SuDoc")
    is_published = normalize_scheme_name(name.lower()) != name.lower()  # only those have a canonical spelling
    is_code = is_published or (_SOURCE_CODE.fullmatch(name) and not _GENERIC_NAME.fullmatch(name))
    code = source_code or (name.lower() if is_code else "")
    if is_classification or name == _UNNAMED_CLASSIFICATION:
        return SchemeEncoding(name, "084", "  ", code, True)
    return SchemeEncoding(name, "650", " 7" if code else " 4", code)
