"""Parses every MARC serialization other than XML into MARCXML elements, the one representation of a MARC record."""

import json
import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from pressmark.readers.parsers import iso2709
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.parsers.marc_charsets import expand_mnemonics
from pressmark.readers.sources.encoding import decode_text, read_utf8_head
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import ReadError, Source
from pressmark.utils.normalization import normalize_newlines

SIGNATURE_BYTE_COUNT = 4096
_LEADER_TAGS = ("LDR", "000")
_BLANK_SUBSTITUTES = str.maketrans("\\^#_", "    ")  # in leaders and indicators
_JSON_SEPARATOR = re.compile(r"[\s,\[\]]*")
_JSON_RECORD_START = re.compile(r'\{\s*"(?:leader|fields)"')


class RawRecord(NamedTuple):
    """One record of a file."""

    data: bytes  # the record as a standalone file in the same serialization
    # Takes the tags to keep (None for all). Raises ValueError with a message that completes "record 3 ...".
    parse: Callable[[Container[str] | None], Element]
    code_page: str = ""  # of a binary file that is in neither UTF-8 nor a MARC character set


class Serialization(NamedTuple):
    name: str
    suffix: str
    signature: re.Pattern[bytes]  # matches the start of a file
    iter_records: Callable[[Source, ProblemCallback], Iterator[RawRecord]]  # the callback receives repairs


class _LineSyntax(NamedTuple):
    """A serialization with one field per line. Any other line continues the preceding field."""

    field_start: re.Pattern[str]  # group 1 captures the tag; the indicators or control data follow the match
    subfield_start: re.Pattern[str]  # up to the subfield code
    split_records: Callable[[str], Iterator[str]]
    has_mnemonics: bool = False

    def iter_records(self, source: Source, on_repair: ProblemCallback) -> Iterator[RawRecord]:
        text = normalize_newlines(decode_text(source.read(), on_repair)).replace("\ufeff", "")
        for record in self.split_records(text):
            source.report_progress()
            if record.strip():
                yield RawRecord((record.lstrip().rstrip("\n") + "\n\n").encode(), partial(self._parse_record, record))

    def _parse_record(self, record: str, tags: Container[str] | None) -> Element:
        leader, lines = self.split_fields(record)
        fields = []
        for tag, line in lines:
            if tags is None or tag in tags:
                content = line.replace("\n", " ")
                if tag >= "010":
                    content = self.subfield_start.sub("\x1f", content)
                elif self.has_mnemonics:
                    content = content.replace("\\", " ")
                fields.append((tag, content.encode()))
        decode = _decode_mnemonics if self.has_mnemonics else bytes.decode
        return iso2709.build_record_element(leader, fields, decode)

    def split_fields(self, record: str) -> tuple[str, list[tuple[str, str]]]:
        """Return the leader of `record`, and (tag, text after the tag) for each field. Raises ValueError."""
        preamble, *tokens = self.field_start.split(record)
        if not tokens:
            raise ValueError("has no fields")
        leader, fields = preamble.strip("\n") if preamble.strip()[:5].isdigit() else "", []
        for tag, content in zip(tokens[::2], tokens[1::2], strict=True):
            if tag in _LEADER_TAGS:
                leader = content.strip("\n").translate(_BLANK_SUBSTITUTES)
            else:
                fields.append((tag, content.rstrip("\n")))
        return leader, fields


def detect_serialization(source: Source) -> Serialization | None:
    """Return the MARC serialization of `source`; None for MARCXML and for other formats."""
    if ISO_2709.signature.match(source.head):
        return ISO_2709
    head = read_utf8_head(source, SIGNATURE_BYTE_COUNT).lstrip()
    return next((serialization for serialization in _TEXT_SERIALIZATIONS if serialization.signature.match(head)), None)


def _iter_binary_records(source: Source, on_repair: ProblemCallback) -> Iterator[RawRecord]:
    if code_page := iso2709.detect_code_page(source):
        on_repair(f"neither MARC-8 nor UTF-8; read as {code_page}", None)

    def report_repair(record_number: int, reason: str) -> None:
        on_repair(f"record {record_number} {reason}", None)

    for record_number, data in enumerate(iso2709.split_records(source), 1):
        on_record_repair = partial(report_repair, record_number)
        yield RawRecord(
            data, partial(iso2709.parse_marc_record, data, code_page, on_repair=on_record_repair), code_page
        )


def _decode_mnemonics(data: bytes) -> str:
    return expand_mnemonics(data.decode())


def _split_at(boundary: str) -> Callable[[str], Iterator[str]]:
    """Return a function that splits a text at the matches of the regular expression `boundary`."""
    pattern = re.compile(boundary)
    return lambda text: iter(pattern.split(text))


def _split_mnemonic_records(text: str) -> Iterator[str]:
    """Split `text` before each leader or, if the records have no leaders, at blank lines."""
    has_leader = text.lstrip()[1:4] in _LEADER_TAGS
    return _split_at(r"\n(?==(?:LDR|000)\s)" if has_leader else r"\n[ \t]*\n")(text)


def _split_by_system_number(text: str) -> Iterator[str]:
    lines = filter(None, text.split("\n"))
    return ("\n".join(record_lines) for _, record_lines in groupby(lines, key=lambda line: line[:9]))


def _iter_json_records(source: Source, on_repair: ProblemCallback) -> Iterator[RawRecord]:
    """Yield the records of a JSON array, or of consecutive objects. Parsing resumes after an invalid record."""
    text, decoder, offset = decode_text(source.read(), on_repair), json.JSONDecoder(strict=False), 0
    while (separator := _JSON_SEPARATOR.match(text, offset)) and (start := separator.end()) < len(text):
        source.report_progress()
        try:
            record, offset = decoder.raw_decode(text, start)
        except RecursionError as error:
            raise ReadError("JSON nested past the limit of about 1,000 levels") from error
        except ValueError:
            next_record = _JSON_RECORD_START.search(text, start + 1)
            record, offset = None, next_record.start() if next_record else len(text)
        yield RawRecord(text[start:offset].encode(), partial(_parse_json_record, record))


def _parse_json_record(record: Any, tags: Container[str] | None) -> Element:
    def format_content(content: Any) -> str:
        if isinstance(content, str):
            return content
        subfields = (f"\x1f{code}{value}" for subfield in content["subfields"] for code, value in subfield.items())
        return "".join((content.get("ind1") or " ", content.get("ind2") or " ", *subfields))

    try:
        fields = [
            (tag, format_content(content).encode(errors="replace"))
            for field in record["fields"]
            for tag, content in field.items()
            if (tags is None or tag in tags) and tag.isalnum()
        ]
        return iso2709.build_record_element(record.get("leader") or "", fields, bytes.decode)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("is not valid MARC-in-JSON") from error


ISO_2709 = Serialization(
    "MARC 21",
    ".mrc",
    re.compile(
        rb"(?s)(?:\xef\xbb\xbf)?[\r\n]*[\d ]{5}[a-z ][a-z].{3}[2 ]{2}[\d ]{5}.{7}(?:[0-9A-Za-z]{3}\d{9})+\x1e",
    ),
    _iter_binary_records,
)
MNEMONIC_SYNTAX = _LineSyntax(
    re.compile(r"(?m)^=([0-9A-Za-z]{3})(?:[ \xa0]{1,2}|\t)"),
    re.compile(r"\$"),
    _split_mnemonic_records,
    has_mnemonics=True,
)
_TEXT_SERIALIZATIONS = (
    Serialization(
        "mnemonic MARC",
        ".mrk",
        re.compile(rb"=(?:LDR|\d{3})[ \t\xc2].*\s+=\w{3}[ \t\xc2]"),
        MNEMONIC_SYNTAX.iter_records,
    ),
    Serialization(
        "Aleph sequential MARC",
        ".seq",
        re.compile(rb"(?:\d{9} \w{3}.. L .*\s+){2}"),
        _LineSyntax(
            re.compile(r"(?m)^\d{9} ([0-9A-Za-z]{3})(?:(?:(?<=LDR)|(?<=00\d)).. L )?"),
            re.compile(r"(?: L )?\$\$"),
            _split_by_system_number,
        ).iter_records,
    ),
    Serialization(
        "Symphony flat MARC",
        ".flat",
        re.compile(rb"\*\*\* DOCUMENT BOUNDARY \*\*\*\s+FORM=\w+\s+\.0\d\d\. "),
        _LineSyntax(
            re.compile(r"(?m)^\.(\d{3})\. (?:(?<=00\d\. )\|a)?"),
            re.compile(r"\|"),
            _split_at(r"\n(?=\*\*\* DOCUMENT BOUNDARY)"),
        ).iter_records,
    ),
    Serialization(
        "line-format MARC",  # as yaz-marcdump writes it
        ".txt",
        re.compile(rb"\d{5}[a-z ][a-z].{3}22\d{5}.{3,7}\s+\d{3} "),
        _LineSyntax(
            re.compile(r"(?m)^([0-9A-Za-z]{3}) "),
            re.compile(r" \$(?=[0-9A-Za-z] )"),
            _split_at(r"\n(?=\d{5}[a-z ][a-z].{3}22)"),
        ).iter_records,
    ),
    Serialization(
        "MARC-in-JSON",
        ".json",
        re.compile(rb'[\s\[]*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"fields"\s*:\s*\[\s*\{\s*"\d{3}"\s*:'),
        _iter_json_records,
    ),
)
TEXT_SERIALIZATIONS_BY_SUFFIX = {serialization.suffix: serialization for serialization in _TEXT_SERIALIZATIONS}
