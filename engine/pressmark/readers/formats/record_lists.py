"""Detects lists of records in formats without a reader. Read as prose, such a file would hold its labels as text."""

import re
from collections import Counter
from collections.abc import Iterator

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.sources.source import ReadError

_SIGNATURES = {
    "PICA records": r"(?:(?:SET: |Eingabe: ).*\s+)*(?:[\x1e\x1d]*0\d\d[A-Z@](?:/\d\d)? [$ƒ\x1f].*\s*){2}|"
    r"0\d\d[A-Z@] \x1f",
    "MAB2 records": r"(?:### )?\d{5}[a-z]M2\.0",
    "records in Scopus's plain text": r"Scopus\s+EXPORT DATE:",
    "Adlib tagged records": r"(?:\S\S .*+\s++)+\*\*\s+\S\S ",
    "records in a fixed-width table": r"(?:.*\n){0,4}?(?=.*(?i:\b(?:title|titel|titre)\b)).*\n"
    r" *[-=]{3,}(?:[ +]+[-=]{2,})+\s",
    "vCard records": r"(?i:BEGIN:VCARD)\s",
    "iCalendar records": r"(?i:BEGIN:VCALENDAR)\s",
    "GEDCOM records": r"0 HEAD\s+1 ",
    "WARC records": r"WARC/\d\.\d+\s",
    "records in an SQL dump": r"-- (?:\s*--\s*)?(?:MySQL|MariaDB|PostgreSQL database|phpMyAdmin SQL) [dD]ump"
    r"|(?:--.*\s+)*+(?:CREATE TABLE|INSERT INTO) [^(\n]+\(",
}
_SIGNATURE = re.compile("|".join(f"(?P<format{index}>{pattern})" for index, pattern in enumerate(_SIGNATURES.values())))
# A field name, as in "Title: x", "- title: x", "title = x", "TI x", "245 10 x", "%T x" or "!v245!x".
_FIELD_NAME = re.compile(
    r"(?m)^[ \t]*+(?:- )?(?:(?P<word>[^\W\d][\w.()/-]{0,30}+(?: [\w()/-]{1,20}+){0,2}+)[ \t]*+[:=\t]"
    r"|(?P<tag>%[A-Z]|[=.#<]?\d{3,4}|[A-Z][A-Z0-9]|!v\d+)[\s!.>:-])"
)
_BARE_FIELD_NAME = re.compile(r"(?m)^[A-Z][A-Za-z]++(?=\s)")  # as in Inmagic's "Title x", or alone on its line
_DESCRIPTIVE_ROLES = ("id", "title", "author", "abstract", "labels", "date", "shelfmark", "isbn")
# Title fields of citation formats, MARC 21, UNIMARC, MAB2 and PICA3.
_TITLE_TAGS = frozenset(("ti", "t1", "t", "245", "200", "331", "4000"))
_AMBIGUOUS_TITLE_NAMES = frozenset(("name", "head", "heading", "caption"))  # also common in minutes and transcripts
_SAMPLE_LENGTH = 16_000
_MIN_FIELD_LINE_RATIO = 0.25


def is_record_list(sample: FileSample) -> bool:
    return bool(_describe_record_list(sample.text))


def reject_record_list(context: ReadContext) -> Iterator[Document]:
    """Raise ReadError with the name of the format, for a file for which `is_record_list` is true."""
    require_prose(FileSample(context.source).text)
    return iter(())


def require_prose(text: str) -> None:
    """Raise ReadError with the name of the format if `text` is plainly a list of records."""
    if description := _describe_record_list(text):
        raise ReadError(f"{description}, which Pressmark does not read; export them as MARC, RIS or CSV")


def _describe_record_list(text: str) -> str:
    """Return a phrase such as "PICA records", or "" if the file is not plainly a list of records."""
    head = text[:_SAMPLE_LENGTH].lstrip()
    if signature := _SIGNATURE.match(head):
        return list(_SIGNATURES)[int(str(signature.lastgroup).removeprefix("format"))]
    return _describe_fields([word or tag for word, tag in _FIELD_NAME.findall(head)], head) or _describe_bare_fields(
        head
    )


def _describe_bare_fields(head: str) -> str:
    """Describe records whose field names have no delimiter. Prose may start with any word, so more is required."""
    names = _BARE_FIELD_NAME.findall(head)
    if names.count("Title") + names.count("TITLE") < 2:
        return ""
    names = [name for name in names if infer_role_from_name(name) in _DESCRIPTIVE_ROLES]
    return _describe_fields(names, head) if len({name for name in names if names.count(name) > 1}) > 2 else ""


def _describe_fields(names: list[str], head: str) -> str:
    if len(names) < 4:
        return ""
    repeated_counts = {name: count for name, count in Counter(names).items() if count > 1}
    title_name = next(filter(_is_title_name, repeated_counts), "")
    line_count = sum(1 for line in head.splitlines() if line.strip())
    if title_name and len(repeated_counts) > 1 and sum(repeated_counts.values()) >= _MIN_FIELD_LINE_RATIO * line_count:
        return f"tagged records with the fields {', '.join(list(repeated_counts)[:5])}"
    return ""


def _is_title_name(name: str) -> bool:
    key = name.lower().lstrip("%=.#<").removeprefix("!v")
    return key in _TITLE_TAGS or (key not in _AMBIGUOUS_TITLE_NAMES and infer_role_from_name(name) == "title")
