"""Serializes MARC 21 records as ISO 2709, MARCXML or MarcEdit's mnemonic text, always in UTF-8."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from pressmark.export.records.marc_record import FIRST_DATA_TAG, SUBFIELD_DELIMITER, Field, MarcRecord
from pressmark.utils.normalization import replace_invalid_characters

MAX_RECORD_BYTES = 99_999
MAX_FIELD_BYTES = 9_999
_DEFAULT_LEADER = "00000nam a2200000   4500"
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]")
_XML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_MNEMONIC_ESCAPES = {"$": "{dollar}", "{": "{lcub}", "}": "{rcub}", "\r": " ", "\n": " "}
_MNEMONIC_SPECIAL = re.compile(r"[${}\r\n]")
_NEEDS_XML_ESCAPE = re.compile(rb"[&<>\x00-\x1e]|\xef\xbf[\xbe\xbf]")


class UnwritableRecordError(ValueError):
    """A format cannot hold a record. The message is the reason."""


class MarcFormat(NamedTuple):
    header: bytes
    serialize_record: Callable[[MarcRecord], bytes]  # raises UnwritableRecordError
    footer: bytes


def build_leader(record: MarcRecord) -> str:
    """Return the leader with the coding and lengths of `record` in ISO 2709; a length past the limit is 00000."""
    leader = _NOT_PRINTABLE_ASCII.sub(" ", record.leader[:24]) + _DEFAULT_LEADER[len(record.leader) :]
    base_address = 25 + 12 * len(record.fields)
    length = base_address + sum([len(content) for _, content in record.fields]) + len(record.fields) + 1
    length, base_address = (value if value <= MAX_RECORD_BYTES else 0 for value in (length, base_address))
    return f"{length:05}{leader[5:9]}a22{base_address:05}{leader[17:20]}45{leader[22:]}"


def format_mnemonic_field(field: Field) -> str:
    """Return the line of `field` after its tag, such as `\\0$aLibraries.`"""
    tag, content = field
    if _MNEMONIC_SPECIAL.search(text := content.decode()):
        text = _MNEMONIC_SPECIAL.sub(lambda match: _MNEMONIC_ESCAPES[match[0]], text)
    if tag < FIRST_DATA_TAG:
        return text.replace("\\", "{bsol}").replace(" ", "\\")  # only here does a backslash stand for a blank
    return (text[:2].replace(" ", "\\") + text[2:]).replace(SUBFIELD_DELIMITER, "$")


def _serialize_binary(record: MarcRecord) -> bytes:
    leader, entries, offset = build_leader(record), list[str](), 0
    if leader.startswith("00000"):
        raise UnwritableRecordError(f"longer than the {MAX_RECORD_BYTES:,} bytes of binary MARC; use MARCXML")
    for tag, content in record.fields:
        if (length := len(content) + 1) > MAX_FIELD_BYTES:
            raise UnwritableRecordError(
                f"a field is longer than the {MAX_FIELD_BYTES:,} bytes of binary MARC; use MARCXML"
            )
        entries += _format_entry_start(tag, length), str(offset).zfill(5)
        offset += length
    head = (leader + "".join(entries)).encode()
    return b"\x1e".join([head, *[content for _, content in record.fields], b"\x1d"])


def _serialize_mnemonic(record: MarcRecord) -> bytes:
    lines = [f"=LDR  {build_leader(record)}"]
    for field in record.fields:
        lines.append(f"={_require_tag(field[0])}  {record.mnemonic_lines.get(field) or format_mnemonic_field(field)}")
    return "\r\n".join([*lines, "\r\n"]).encode()


def _serialize_xml(record: MarcRecord) -> bytes:
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in record.attributes.items())
    lines = [f"<record{attributes}>", f"  <leader>{_escape_xml(build_leader(record))}</leader>"]
    line_indices = []  # of the first line of each field
    for tag, content in record.fields:
        line_indices.append(len(lines))
        head, *subfields = content.decode().split(SUBFIELD_DELIMITER)
        if tag < FIRST_DATA_TAG or not (subfields or tag.isdecimal()):
            lines.append(f"  <controlfield tag={_quote_value(tag)}>{_escape_xml(content.decode())}</controlfield>")
            continue
        if head[2:].strip():  # MARCXML has no place for text before the first subfield code
            subfields.insert(0, f"a{head[2:]}")
        lines.append(_format_start_tag(tag, head[:2]))
        needs_escape = _NEEDS_XML_ESCAPE.search(content)
        for text in filter(None, subfields):
            value = _escape_xml(text[1:]) if needs_escape else text[1:]
            lines.append(f"    <subfield code={_quote_value(text[0])}>{value}</subfield>")
        lines.append("  </datafield>")
    if record.comments:
        _insert_comments(record, lines, [*line_indices, len(lines)])
    return "\n".join([*lines, "</record>\n"]).encode()


def _insert_comments(record: MarcRecord, lines: list[str], line_indices: list[int]) -> None:
    """Insert `record.comments` into `lines`. Those of a changed or removed field precede its successor."""
    opcodes = SequenceMatcher(None, record.source_fields, record.fields, autojunk=False).get_opcodes()
    insertions = []
    for markup, field_index, subfield_index in record.comments:
        line_index, indentation = 1 if field_index < 0 else len(lines), "  "
        for operation, old_start, old_end, new_start, _ in opcodes:
            if old_start <= field_index < old_end:
                index = new_start + (field_index - old_start if operation == "equal" else 0)
                line_index = line_indices[index]
                if operation == "equal" and subfield_index is not None:
                    line_index, indentation = min(line_index + 1 + subfield_index, line_indices[index + 1] - 1), "    "
        insertions.append((line_index, indentation + markup))
    insertions.sort(key=lambda insertion: insertion[0])
    for line_index, line in reversed(insertions):
        lines.insert(line_index, line)


def _escape_xml(text: str) -> str:
    return replace_invalid_characters(text).translate(_XML_ESCAPES)


@lru_cache(maxsize=1024)
def _quote_value(value: str) -> str:
    return quoteattr(replace_invalid_characters(value))


@lru_cache(maxsize=4096)
def _format_start_tag(tag: str, indicators: str) -> str:
    first, second = map(_quote_value, indicators.ljust(2))
    return f"  <datafield tag={_quote_value(tag)} ind1={first} ind2={second}>"


@lru_cache(maxsize=16_384)
def _format_entry_start(tag: str, length: int) -> str:
    return f"{_require_tag(tag)}{length:04}"


@lru_cache(maxsize=2048)
def _require_tag(tag: str) -> str:
    if not (len(tag) == 3 and tag.isascii() and tag.isalnum()):
        raise UnwritableRecordError("a field's tag is not three letters or digits; use MARCXML")
    return tag


_XML_HEADER = b'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="http://www.loc.gov/MARC21/slim">\n'
FORMATS_BY_NAME = {
    "marc": MarcFormat(b"", _serialize_binary, b""),
    "marcxml": MarcFormat(_XML_HEADER, _serialize_xml, b"</collection>\n"),
    "mrk": MarcFormat(b"", _serialize_mnemonic, b""),
}
