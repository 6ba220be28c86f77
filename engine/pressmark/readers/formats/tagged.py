"""Reader for line-tagged records: MEDLINE, RIS, EndNote, RefWorks, Web of Science, Ovid and OHSUMED."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.profiles.subject_headings import extract_mesh_descriptor
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import SourceRecord
from pressmark.utils.normalization import normalize_newlines

_SPACE, _DASH = "[ \xa0]", "[-–—]"  # with the variants that web pages and word processors substitute
_ANY_RIS_SEPARATOR = rf"[^\S\n]*{_DASH}"
_LABEL_SEPARATOR = re.compile(r"\n(?! )|;")
_ISBN = re.compile(r"\b(?:97[89]-?)?(?:\d-?){9}[\dXx]\b")
_QUALIFIERS = re.compile(r" \[[*a-z][a-z*&, ]+\]\s*$")  # as in the Cochrane Library's "Conduct Disorder [*psychology]"


@dataclass(frozen=True)
class TaggedDialect:
    """The syntax and field mapping of one tagged format."""

    name: str
    suffix: str
    signature: re.Pattern[str]  # identifies a file of this dialect
    record_start: re.Pattern[str]
    field_start: re.Pattern[str]  # group 1 captures the tag
    roles: Mapping[str, str]  # tag -> role, in order of precedence
    schemes: Mapping[str, str]
    has_heading_lists: bool = False  # a field holds semicolon-separated headings and ends with a full stop
    has_heading_lines: bool = False  # a field holds one heading per line
    has_author_lines: bool = False  # an author field holds one name per line


def _make_ris_dialect(separator: str) -> TaggedDialect:
    return TaggedDialect(
        "RIS",
        ".ris",
        re.compile(rf"^TY{separator}[^\S\n]*\w+\s*\n[A-Z][A-Z0-9]{separator}", re.M),
        re.compile(rf"^TY{_ANY_RIS_SEPARATOR}", re.M),
        re.compile(rf"^(TY|ER(?=[^\S\n]*{_DASH}\s*$)|[A-Z][A-Z0-9](?={separator})){_ANY_RIS_SEPARATOR}", re.M),
        {"ID": "id", "AN": "id", "DO": "id", "TI": "title", "T1": "title", "AB": "abstract", "N2": "abstract"}
        | {"SN": "isbn", "AU": "author", "A1": "author", "PY": "date", "Y1": "date", "CN": "shelfmark"},
        {"KW": "keywords"},
    )


DIALECTS = {
    "medline": TaggedDialect(
        "tagged MEDLINE",
        ".nbib",
        re.compile(rf"^PMID{_DASH}{_SPACE}*\d+\s*\n[A-Z][A-Z \xa0]{{3}}{_DASH}{_SPACE}", re.M),
        re.compile(rf"^PMID{_DASH}{_SPACE}", re.M),
        re.compile(rf"^([A-Z][A-Z0-9 \xa0]{{3}}){_DASH}{_SPACE}?", re.M),
        {"PMID": "id", "TI": "title", "BTI": "title", "TT": "title", "AB": "abstract", "OAB": "abstract"}
        | {"AU": "author", "DP": "date", "ISBN": "isbn"},
        {"MH": "MeSH", "OT": "keywords"},
    ),
    "ovid": TaggedDialect(
        "tagged Ovid",
        ".ovd",
        re.compile(r"^<\d+\.? ?>\s*\n[A-Z][A-Z0-9] {1,2}- ", re.M),
        re.compile(r"^<\d+\.? ?>\s*$", re.M),
        re.compile(r"^([A-Z][A-Z0-9]) {1,2}- ", re.M),
        {"UI": "id", "AN": "id", "TI": "title", "AB": "abstract", "AU": "author", "YR": "date", "IB": "isbn"},
        {"MH": "MeSH", "SH": "subject", "KW": "keywords"},
        has_heading_lines=True,
    ),
    "ris": _make_ris_dialect(2 * _SPACE + _DASH),
    # A separate dialect, since in standard RIS an abstract's line may start with "UK - ".
    "ris with other spacing": _make_ris_dialect(rf"(?:[^\S\n]+{_DASH}|{_DASH}(?!\S))"),
    "endnote": TaggedDialect(
        "tagged EndNote",
        ".enw",
        re.compile(r"^%0\s+\w.*\s*\n%\S\s", re.M),
        re.compile(r"^%0\s", re.M),
        re.compile(r"^%(\S)(?:[^\S\n]|$)", re.M),
        {"M": "id", "R": "id", "T": "title", "Q": "title", "X": "abstract", "A": "author", "D": "date"}
        | {"L": "shelfmark", "@": "isbn"},
        {"K": "keywords"},
    ),
    "refworks": TaggedDialect(
        "tagged RefWorks",
        ".txt",
        re.compile(r"^RT [A-Z].*\s*\n(?:[A-Z][A-Z0-9] .*\s*\n)*?(?:T1|A1) ", re.M),
        re.compile(r"^RT [A-Z][a-z]", re.M),
        re.compile(r"^([A-Z][A-Z0-9])(?: |$)", re.M),
        {"ID": "id", "DO": "id", "T1": "title", "AB": "abstract", "A1": "author", "YR": "date"}
        | {"CN": "shelfmark", "SN": "isbn"},
        {"K1": "keywords"},
    ),
    "web of science": TaggedDialect(
        "tagged Web of Science",
        ".ciw",
        re.compile(r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ", re.M),
        re.compile(r"^PT [A-Z]\s*$", re.M),
        re.compile(r"^([A-Z][A-Z0-9])(?: |$)", re.M),
        {"UT": "id", "DI": "id", "TI": "title", "AB": "abstract", "AU": "author", "PY": "date", "BN": "isbn"},
        {"DE": "keywords", "ID": "Keywords Plus", "WC": "Web of Science categories", "SC": "research areas"},
        has_author_lines=True,
    ),
    "ohsumed": TaggedDialect(
        "OHSUMED",
        ".txt",
        re.compile(r"^\.I +\d+\s*\n\.[A-Z]\s", re.M),
        re.compile(r"^\.I +\d", re.M),
        re.compile(r"^\.([A-Z])(?: +|$)", re.M),
        {"U": "id", "I": "id", "T": "title", "W": "abstract", "A": "author"},
        {"M": "MeSH"},
        has_heading_lists=True,
    ),
}


def is_tagged(sample: FileSample) -> bool:
    return any(_find_dialects(sample))


def _find_dialects(sample: FileSample) -> Iterator[TaggedDialect]:
    head = sample.text[:1000]
    return (dialect for dialect in DIALECTS.values() if dialect.signature.search(head))


def read_tagged(context: ReadContext) -> Iterator[Document]:
    """Yield the documents of a file for which `is_tagged` is true."""
    dialect = next(_find_dialects(FileSample(context.source)))
    context.format = dialect.name
    text = normalize_newlines(decode_text(context.source.read(), context.report_repair))
    text = text.replace("\ufeff", "")  # concatenated exports have a byte order mark each
    for position, record in enumerate(_split_records(text, dialect.record_start)):
        context.source.report_progress()
        _, *tokens = dialect.field_start.split(record)
        values_by_tag: dict[str, list[str]] = {}
        for tag, value in zip(tokens[::2], tokens[1::2], strict=True):
            values_by_tag.setdefault(tag.strip(), []).append(value)
        values: dict[str, list[str]] = {}
        for tag, role in dialect.roles.items():
            if tag in values_by_tag:
                values.setdefault(role, []).extend(values_by_tag[tag])
        if "isbn" in values:
            values["isbn"] = _ISBN.findall(" ".join(values["isbn"]))  # the same tag may hold an ISSN
        if dialect.has_author_lines and "author" in values:
            values["author"] = [name for value in values["author"] for name in value.split("\n")]
        labels = {
            scheme: _parse_labels(values_by_tag.get(tag, []), scheme, dialect)
            for tag, scheme in dialect.schemes.items()
        }
        document = context.build_document(position, values, labels, list(dialect.schemes.values())[:1])
        if context.on_record:
            context.on_record(document, partial(_serialize_record, dialect, record))
        yield document


def _split_records(text: str, record_start: re.Pattern[str]) -> Iterator[str]:
    offset = None
    for match in record_start.finditer(text):
        if offset is not None:
            yield text[offset : match.start()]
        offset = match.start()
    if offset is not None:
        yield text[offset:]


def _parse_labels(values: list[str], scheme: str, dialect: TaggedDialect) -> list[str]:
    if dialect.has_heading_lists:
        values = [label for value in values for label in value.strip().removesuffix(".").split(";")]
    if dialect.has_heading_lines:
        values = [line for value in values for line in value.split("\n")]
    if scheme == "MeSH":
        return [extract_mesh_descriptor(value.strip()) for value in values]
    # An unindented line is another keyword; an indented one continues the preceding line.
    labels = _LABEL_SEPARATOR.split(";".join(values))
    return [(_QUALIFIERS.sub("", label) if "[" in label else label).strip().lstrip("*") for label in labels]


def _serialize_record(dialect: TaggedDialect, record: str) -> SourceRecord:
    return dialect.suffix, record.encode()
