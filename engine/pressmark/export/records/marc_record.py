"""A MARC 21 record as a list of UTF-8 fields, parsed from a source record in any serialization."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from pressmark.export.records.updates import Subfields
from pressmark.readers.parsers import iso2709
from pressmark.readers.parsers.element_text import Element, get_local_name
from pressmark.readers.parsers.marc_charsets import REPLACEMENT_CHARACTER, decode_marc8, expand_mnemonics
from pressmark.readers.parsers.marc_serializations import MNEMONIC_SYNTAX, TEXT_SERIALIZATIONS_BY_SUFFIX
from pressmark.readers.sources.source import Source, SourceRecord
from pressmark.utils.normalization import replace_invalid_characters

type Field = tuple[str, bytes]  # tag, and content as in ISO 2709 without the terminator

SUBFIELD_DELIMITER = "\x1f"
FIRST_DATA_TAG = "010"
_UNIMARC_TITLE_TAG = "200"
# A UTF-8 leader and a directory without UNIMARC's title field; the last two groups are of its last entry.
_CONFORMING_HEAD = re.compile(rb"(\d{5})[ -~]{4}a22(\d{5})[ -~]{3}4500(?:(?!200)\d{3}(\d{4})(\d{5}))+\x1e")


class XmlComment(NamedTuple):
    """A comment or processing instruction in a MARCXML record."""

    markup: str
    field_index: int  # of the enclosing or else the following field in the source; -1 before the leader
    subfield_index: int | None = None  # of the following subfield, if a data field encloses it


@dataclass(slots=True)
class MarcRecord:
    leader: str
    fields: list[Field]
    has_undefined_bytes: bool = False  # MARC-8 codes that became REPLACEMENT_CHARACTER
    mnemonic_lines: dict[Field, str] = field(default_factory=dict)  # the fields as a .mrk source spells them
    attributes: dict[str, str] = field(default_factory=dict)  # of a MARCXML source's record element
    comments: tuple[XmlComment, ...] = ()
    source_fields: tuple[Field, ...] = ()  # the fields before editing, if there are `comments`


def parse_marc_source(source_record: SourceRecord) -> MarcRecord | None:
    """Return the MARC 21 record in `source_record`; None if it is in another format, such as MODS or UNIMARC."""
    suffix, content = source_record
    record = None
    if suffix == ".mrc":
        record = _parse_binary_record(content)
    elif suffix == ".mrk":
        record = _parse_mnemonic_record(content.decode())
    elif serialization := TEXT_SERIALIZATIONS_BY_SUFFIX.get(suffix):
        raw_record = next(serialization.iter_records(Source.from_bytes(content), lambda reason, line: None))
        record = convert_element(raw_record.parse(None))
    elif suffix == ".xml" and b"datafield" in content and (element := _find_record_element(content)) is not None:
        record = convert_element(element)
    return None if record is None or any(tag == _UNIMARC_TITLE_TAG for tag, _ in record.fields) else record


def get_conforming_bytes(source_record: SourceRecord | None) -> bytes | None:
    """Return the bytes of a binary MARC 21 record that needs no conversion: it is UTF-8 and its lengths agree."""
    if not source_record or source_record[0] != ".mrc" or not (match := _CONFORMING_HEAD.match(source_record[1])):
        return None
    data = source_record[1]
    length, base_address, last_length, last_offset = map(int, match.groups())
    is_consistent = length == len(data) == base_address + last_offset + last_length + 1 and base_address == match.end()
    return data if is_consistent and iso2709.is_unicode_record(data) else None


def split_subfields(content: bytes) -> tuple[str, Subfields]:
    """Return the two indicators and the subfields of a data field's `content`."""
    indicators, *subfields = content.decode().split(SUBFIELD_DELIMITER)
    return indicators[:2].ljust(2), tuple((text[:1], text[1:]) for text in subfields)


def join_subfields(indicators: str, subfields: Iterable[tuple[str, str]]) -> bytes:
    texts = (code + replace_invalid_characters(value) for code, value in subfields)
    return SUBFIELD_DELIMITER.join([indicators, *texts]).encode()


def _parse_binary_record(data: bytes) -> MarcRecord:
    record = MarcRecord(data[:24].decode("ascii", "replace"), iso2709.split_fields(data, None))
    is_unicode = iso2709.is_unicode_record(data)
    if not is_unicode or (data[9:10] != b"a" and b"&#x" in data):
        decode = bytes.decode if is_unicode else decode_marc8
        for index, (tag, content) in enumerate(record.fields):
            head, *subfields = content.split(b"\x1f")
            # The subfield code is no part of the text: a diacritic or an escape sequence must not apply to it.
            texts = [decode(head), *(part[:1].decode("ascii", "replace") + decode(part[1:]) for part in subfields)]
            text = SUBFIELD_DELIMITER.join(map(iso2709.expand_character_references, texts))
            record.has_undefined_bytes |= not is_unicode and REPLACEMENT_CHARACTER in text
            record.fields[index] = tag, text.encode()
    return record


def _parse_mnemonic_record(text: str) -> MarcRecord:
    leader, lines = MNEMONIC_SYNTAX.split_fields(text)
    record = MarcRecord(leader, [])
    for tag, line in lines:
        content = line.replace("\n", " ")
        if tag < FIRST_DATA_TAG:
            content = content.replace("\\", " ")
        else:
            indicators, separator, subfields = content.partition("$")
            if len(indicators) <= 2:
                indicators = "".join(item if item.isalnum() else " " for item in indicators).ljust(2)
            content = (indicators + separator + subfields).replace("$", SUBFIELD_DELIMITER)
        expanded = expand_mnemonics(content)
        record.fields.append((tag, expanded.encode()))
        if expanded == content or expanded.isascii():  # else the line has MARC-8 mnemonics, which become UTF-8
            record.mnemonic_lines[record.fields[-1]] = line.replace("\n", " ")
    return record


def _find_record_element(content: bytes) -> Element | None:
    """Return the MARCXML record in `content`, which may be a wrapper such as an OAI-PMH or SRU record."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        return None
    for data_field in root.iter("{*}datafield"):
        return data_field.getparent()
    escaped_payloads = (text.strip() for text in map(str, root.itertext()) if "datafield" in text)
    return next((_find_record_element(text.encode()) for text in escaped_payloads if text.startswith("<")), None)


def convert_element(element: Element) -> MarcRecord:
    attributes = {name: value for name in ("type", "id") if (value := element.get(name))}
    record = MarcRecord("", [], attributes=attributes)
    for child in element.iterchildren("*"):
        name = get_local_name(child.tag)
        if name == "leader":
            record.leader = _get_text(child).strip("\r\n\t")
        elif name == "controlfield":
            record.fields.append((child.get("tag", ""), _get_text(child).encode()))
        elif name == "datafield":
            texts = [(child.get("ind1") or " ")[0] + (child.get("ind2") or " ")[0]]
            for subfield in child.iterchildren("*"):
                texts.append((subfield.get("code") or " ") + _get_text(subfield))
            record.fields.append((child.get("tag", ""), SUBFIELD_DELIMITER.join(texts).encode()))
    if nodes := list(element.iter(etree.Comment, etree.PI)):
        record.comments = tuple(_locate_comment(node, element) for node in nodes)
        record.source_fields = tuple(record.fields)
    return record


def _get_text(element: Element) -> str:
    return str(element.xpath("string()")) if len(element) else element.text or ""


def _locate_comment(node: Element, record: Element) -> XmlComment:
    markup, path = etree.tostring(node, encoding="unicode", with_tail=False), [node, *node.iterancestors()]
    *descendants, child = path[: path.index(record)]
    if next(child.itersiblings("{*}leader"), None) is not None:
        return XmlComment(markup, -1)
    field_index = len(list(child.itersiblings("{*}controlfield", "{*}datafield", preceding=True)))
    if descendants and get_local_name(child.tag) == "datafield":
        return XmlComment(markup, field_index, len(list(descendants[-1].itersiblings("*", preceding=True))))
    return XmlComment(markup, field_index)
