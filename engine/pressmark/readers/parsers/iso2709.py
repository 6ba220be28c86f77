"""Parses binary MARC 21 and UNIMARC (ISO 2709) records into MARCXML elements."""

import re
import string
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache, partial

from lxml import etree

from pressmark.readers.parsers.element_text import Element
from pressmark.readers.parsers.marc_charsets import (
    NOT_ISO5426,
    NOT_MARC8,
    REPLACEMENT_CHARACTER,
    decode_iso5426,
    decode_marc8,
)
from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import detect_encoding, is_utf8
from pressmark.readers.sources.source import ReadError, Source
from pressmark.utils.normalization import replace_invalid_characters

_END_OF_RECORD, _END_OF_FIELD, _SUBFIELD_DELIMITER = b"\x1d", b"\x1e", b"\x1f"
_LEADER_LENGTH = 24
_DIRECTORY_ENTRY = re.compile(r"([0-9A-Za-z]{3})([0-9]{4})([0-9]{5})")
_PADDING = b"\r\n\x00\x1a\xef\xbb\xbf"
_ASCII = bytes(range(128))
_XML_SAFE_ASCII = bytes(range(31, 127)).translate(None, b"&<>{")  # needs neither decoding nor XML escaping
_SUBFIELD_START_TAGS = {code: f'<subfield code="{code}">' for code in string.ascii_letters + string.digits}
_UNIMARC_TITLE_ENTRY = re.compile(rb"(?s)\s*.{24}(?:\w{12})*?200\d{9}")
_DOUBLE_UTF8 = re.compile(rb"\xc3[\x82-\x85\x90\x91]\xc2[\x80-\xbf]")  # UTF-8 that was converted again, as Latin-1
_CHARACTER_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{4});")  # MARC-8's escape for other Unicode characters


def split_records(source: Source) -> Iterator[bytes]:
    """Yield the records of `source`, split at record terminators; the last may be truncated.

    The length in the leader is ignored: it is often wrong, which would misalign all subsequent records.
    Raises ReadError if a record exceeds MAX_MARC_RECORD_BYTES.
    """
    remainder = b""
    for chunk in source.iter_chunks():
        *records, remainder = (remainder + chunk).split(_END_OF_RECORD)
        yield from (record.lstrip(_PADDING) + _END_OF_RECORD for record in records if record.strip(_PADDING))
        if len(remainder) > limits.MAX_MARC_RECORD_BYTES:
            raise ReadError(
                f"a MARC record is larger than the limit of {limits.format_size(limits.MAX_MARC_RECORD_BYTES)}"
            )
    if remainder.strip(_PADDING + b" "):
        yield remainder


def is_unimarc(data: bytes) -> bool:
    """Return whether the directory of the first record in `data` lists UNIMARC's title field."""
    return bool(_UNIMARC_TITLE_ENTRY.match(data))


def detect_code_page(source: Source) -> str:
    """Return the legacy code page of `source`, such as "cp1251", or "" if it is in MARC-8, ISO 5426 or UTF-8."""
    legacy = b"".join(record for record in source.head.split(_END_OF_RECORD)[:-1] if not is_utf8(record))
    invalid_byte = NOT_ISO5426 if is_unimarc(legacy) else NOT_MARC8
    if b"\x1b" in legacy or 10 * len(invalid_byte.findall(legacy)) <= len(legacy.translate(None, _ASCII)):
        return ""
    return detect_encoding(b" ".join(part[1:] for part in re.split(rb"[\x1e\x1f]", legacy) if not part.isascii()))


def parse_marc_record(
    data: bytes,
    code_page: str = "",
    tags: Container[str] | None = None,
    on_repair: Callable[[str], None] = lambda reason: None,
) -> Element:
    """Return the record `data` as a MARCXML element, restricted to the fields in `tags` unless that is None.

    A record that is not UTF-8 is decoded with `code_page` or, if that is empty, as MARC-8 (UNIMARC: ISO 5426).
    Raises ValueError. Its message, like the argument of `on_repair`, completes the sentence "record 3 ...".
    """
    leader, fields = data[:_LEADER_LENGTH].decode("ascii", "replace"), split_fields(data, tags)
    if is_unicode_record(data):
        if data.isascii() or not _DOUBLE_UTF8.search(data):
            return build_record_element(leader, fields, bytes.decode)
        import ftfy

        on_repair("was encoded as UTF-8 twice")
        return build_record_element(leader, fields, lambda content: ftfy.fix_encoding(content.decode()))
    decode: Callable[[bytes], str] = decode_iso5426 if is_unimarc(data) else decode_marc8
    if code_page:
        decode = partial(bytes.decode, encoding=code_page, errors="replace")
    element = build_record_element(leader, fields, decode)
    if REPLACEMENT_CHARACTER in etree.tostring(element, encoding="unicode", method="text"):
        on_repair(f"has bytes that its character set does not define; read as {REPLACEMENT_CHARACTER}")
    return element


def is_unicode_record(data: bytes) -> bool:
    # The leader's coding flag is often wrong; MARC-8 with diacritics is never valid UTF-8.
    return is_utf8(data) and (b"\x1b" not in data or data[9:10] == b"a")


def expand_character_references(text: str) -> str:
    """Return `text` with the characters of references such as `&#x2019;`; a forbidden character becomes a space."""
    return _CHARACTER_REFERENCE.sub(lambda match: replace_invalid_characters(chr(int(match[1], 16))), text)


def build_record_element(leader: str, fields: Iterable[tuple[str, bytes]], decode: Callable[[bytes], str]) -> Element:
    """Return a MARCXML record. `fields` holds (alphanumeric tag, content as in ISO 2709, without the terminator)."""
    # Parsing one string is much faster than making each element.
    fragments = [f"<record><leader>{_escape_xml(leader)}</leader>"]
    for tag, content in fields:
        if tag < "010":
            fragments.append(f'<controlfield tag="{tag}">{_escape_xml(decode(content))}</controlfield>')
            continue
        indicators, _, subfields = content.partition(_SUBFIELD_DELIMITER)
        fragments.append(_format_datafield_tag(tag, indicators[:2]))
        if subfields.translate(None, _XML_SAFE_ASCII):
            fragments += [
                f"{_SUBFIELD_START_TAGS[code]}{_escape_xml(decode(subfield[1:]))}</subfield>"
                for subfield in subfields.split(_SUBFIELD_DELIMITER)
                if subfield and (code := chr(subfield[0])) in _SUBFIELD_START_TAGS
            ]
        else:
            for text in subfields.decode().split("\x1f"):
                if (code := text[:1]) in _SUBFIELD_START_TAGS:
                    fragments += (_SUBFIELD_START_TAGS[code], text[1:], "</subfield>")
        fragments.append("</datafield>")
    return etree.fromstring("".join([*fragments, "</record>"]))


@lru_cache(maxsize=4096)
def _format_datafield_tag(tag: str, indicators: bytes) -> str:
    first, second = (
        indicator if indicator.isalnum() else " " for indicator in indicators.decode("ascii", "replace").ljust(2)
    )
    return f'<datafield tag="{tag}" ind1="{first}" ind2="{second}">'


def _escape_xml(text: str) -> str:
    if "&" in text:
        text = expand_character_references(text).replace("&", "&amp;")
    return replace_invalid_characters(text).replace("<", "&lt;").replace(">", "&gt;")


def split_fields(data: bytes, tags: Container[str] | None) -> list[tuple[str, bytes]]:
    """Return (tag, content) for the fields of the record `data` that are in `tags`, or all. Raises ValueError."""
    if not data.endswith(_END_OF_RECORD):
        raise ValueError("is cut off")
    directory, _, body = data[_LEADER_LENGTH:-1].partition(_END_OF_FIELD)
    entries = _DIRECTORY_ENTRY.findall(directory.decode("latin-1"))
    contents = body.removesuffix(_END_OF_FIELD).split(_END_OF_FIELD)
    if not entries or len(entries) * 12 != len(directory):
        raise ValueError("has a damaged directory")
    if len(contents) == len(entries):
        # Splitting at field terminators tolerates offsets counted in characters instead of bytes.
        offsets = [offset for _, _, offset in entries]
        if offsets != sorted(offsets):
            order = sorted(range(len(entries)), key=offsets.__getitem__)
            contents = [content for _, content in sorted(zip(order, contents, strict=True))]
    else:
        contents = [body[int(offset) : int(offset) + int(size)] for _, size, offset in entries]
        if not all(content.endswith(_END_OF_FIELD) for content in contents):
            raise ValueError("has fields that do not fit its directory")
        contents = [content[:-1] for content in contents]
    fields = zip(entries, contents, strict=True)
    return [(tag, content) for (tag, _, _), content in fields if tags is None or tag in tags]
