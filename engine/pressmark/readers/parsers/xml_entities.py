"""Character-level repair of XML and SGML: invalid UTF-8, forbidden characters and entity references."""

import re
import unicodedata
from functools import cache

from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import DEFAULT_LEGACY_ENCODING, decode_bytes, is_utf8
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import LimitExceededError

_CONTROLS_TO_SPACES = bytes(byte if byte >= 32 or byte in b"\t\n\r" else 32 for byte in range(256))
_CONTROL_REFERENCE = re.compile(rb"&#(?:[0-8]|1[124-9]|2[0-9]|3[01]);")
_REFERENCE = re.compile(
    rb"&(?!(?:lt|amp|gt|quot|apos);)(?:(#[0-9]{1,9}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z_][\w.-]*\w|\w)(;)?)?"
)
_OTHER_REFERENCE = re.compile(r"&(?!(?:lt|amp|gt|quot|apos);)(?:(#[0-9]{1,9}|#x[0-9a-fA-F]{1,8});)?")
_CDATA_OR_COMMENT = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))", re.S)
_ENTITY_DECLARATION = re.compile(rb"""<!ENTITY\s+([\w.-]+)\s+(?:(CDATA|SDATA)\s+)?(?:"([^"]*)"|'([^']*)')""", re.I)
_TRUNCATED_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")
_C1_REFERENCE = re.compile(rb"&(#0{0,6}1[2-5][0-9]|#[xX]0{0,6}[89][0-9a-fA-F]);")
# As in browsers, a reference to a C1 control character means the Windows-1252 character with that code.
_C1_CHARACTERS = {code: text for code in range(0x80, 0xA0) if (text := bytes([code]).decode("cp1252", "ignore"))}
_MARC_NON_SORT_MARKERS = (0x88, 0x89, 0x98, 0x9C)
_MAX_REPORTED_ENTITIES = 5
_GREEK_ENTITY_PREFIXES = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"


class CharacterRepairer:
    """Repairs the characters in successive chunks of one file, expanding the entities declared in `prolog`."""

    def __init__(self, prolog: bytes, is_xml: bool, on_repair: ProblemCallback) -> None:
        self._declared_entities = {
            match[1]: (match[3] or match[4] or b"", (match[2] or b"").upper())
            for match in reversed(list(_ENTITY_DECLARATION.finditer(prolog)))
        }
        self._is_xml = is_xml
        self._on_repair = on_repair
        self._entity_cache: dict[bytes, bytes] = {}
        self._reported_reasons: set[str] = set()
        self._legacy_encoding = ""  # of the last chunk that was not UTF-8
        self._expansion_bytes = 0
        self._c1_characters = {
            code: text for code, text in _C1_CHARACTERS.items() if not (is_xml and code in _MARC_NON_SORT_MARKERS)
        }

    def has_c1_references(self, data: bytes) -> bool:
        """Return whether `data` has references that an XML parser accepts but `repair_chunk` maps to Windows-1252."""
        return b"#" in data and any(
            _parse_code_point(match[1].decode()) in self._c1_characters for match in _C1_REFERENCE.finditer(data)
        )

    def repair_chunk(self, data: bytes, line: int) -> bytes:
        """Return `data` as UTF-8 that an XML parser accepts, with the same line breaks; `line` is its first line.

        Raises LimitExceededError if entity expansion exceeds the depth or size limit.
        """
        self._expansion_bytes = 0
        original, data = data, data.translate(_CONTROLS_TO_SPACES)
        if self._is_xml and (data != original or _CONTROL_REFERENCE.search(data)):
            self._report_once("control characters were read as spaces", None)
        if not data.isascii():
            data = self._transcode_to_utf8(data, line).replace(b"\xef\xbf\xbe", b" ").replace(b"\xef\xbf\xbf", b" ")
        if not _CDATA_OR_COMMENT.search(data):
            return self._resolve_references(data, line, 0)
        parts = _CDATA_OR_COMMENT.split(data)
        for index, part in enumerate(parts):
            if index % 2 == 0:
                parts[index] = self._resolve_references(part, line, 0)
            line += part.count(b"\n")
        return b"".join(parts)

    def _transcode_to_utf8(self, data: bytes, line: int) -> bytes:
        """Return `data` as valid UTF-8. The first invalid line of an XML file is reported."""
        # A truncated file may end inside a character.
        if b"<" in data and (truncated := _TRUNCATED_CHARACTER.search(data[-3:])):
            data = data.removesuffix(truncated[0])
        if is_utf8(data):
            return data
        decoded = decode_bytes(data, self._legacy_encoding or DEFAULT_LEGACY_ENCODING)
        if self._is_xml and not self._legacy_encoding:
            self._on_repair(decoded.repair_reason, line + (decoded.first_invalid_line or 1) - 1)
        self._legacy_encoding = decoded.encoding
        return decoded.text.encode()

    def _resolve_references(self, data: bytes, line: int, depth: int) -> bytes:
        data = _CONTROL_REFERENCE.sub(b" ", data)

        def replace_reference(match: re.Match[bytes]) -> bytes:
            name, semicolon = match.groups()
            # SGML may omit the semicolon, but `&copy=2` is a URL query parameter.
            is_reference = semicolon or (
                name and data[match.end() : match.end() + 1] != b"=" and self._is_semicolon_optional(name)
            )
            text = self._expand_entity(name, line, depth) if is_reference else None
            if text is None:
                if len(self._reported_reasons) <= _MAX_REPORTED_ENTITIES and (semicolon or self._is_xml):
                    reason = (
                        _describe_undefined_entity(match[0].decode(), len(self._reported_reasons))
                        if semicolon
                        else "a bare & was read as text"
                    )
                    if reason not in self._reported_reasons:
                        self._report_once(reason, line + data.count(b"\n", 0, match.start()))
                return b"&amp;" + match[0][1:]
            self._expansion_bytes += max(0, len(text) - 10 * len(match[0]))
            if self._expansion_bytes > limits.MAX_ENTITY_EXPANSION_BYTES:
                raise LimitExceededError(
                    f"entities expand past the limit of {limits.format_size(limits.MAX_ENTITY_EXPANSION_BYTES)}", line
                )
            return text

        return _REFERENCE.sub(replace_reference, data)

    def _report_once(self, reason: str, line: int | None) -> None:
        if reason not in self._reported_reasons:
            self._reported_reasons.add(reason)
            self._on_repair(reason, line)

    def _is_semicolon_optional(self, name: bytes) -> bool:
        return name.startswith(b"#") or name in self._declared_entities or name.decode() in _load_standard_entities()

    def _expand_entity(self, name: bytes, line: int, depth: int) -> bytes | None:
        """Return the replacement text of the entity `name`, or None if it is undefined."""
        if name in self._entity_cache:
            return self._entity_cache[name]
        value, kind = self._declared_entities.get(name, (None, b""))
        if name.startswith(b"#"):
            code_point = _parse_code_point(name.decode())
            text = _encode_as_references(self._c1_characters.get(code_point) or _to_xml_character(code_point))
        elif kind in (b"", b"CDATA") and value is not None:
            if depth == limits.MAX_ENTITY_DEPTH:
                raise LimitExceededError(
                    f"entities within entities, past the limit of {limits.MAX_ENTITY_DEPTH} levels", line
                )
            value = self._transcode_to_utf8(value.translate(_CONTROLS_TO_SPACES), line).replace(b"\n", b" ")
            text = _encode_as_references(value.decode()) if kind else self._resolve_references(value, line, depth + 1)
        elif standard := _load_standard_entities().get(name.decode() + ";"):
            text = _encode_as_references(standard)
        elif value is not None:
            text = _encode_as_references(self._transcode_to_utf8(value.translate(_CONTROLS_TO_SPACES), line).decode())
        else:
            return None
        self._entity_cache[name] = text
        return text


def _describe_undefined_entity(reference: str, reported_count: int) -> str:
    subject = "further entities are" if reported_count == _MAX_REPORTED_ENTITIES else f"the entity {reference} is"
    return f"{subject} not defined in the file, and kept as written"


def sanitize_references(text: str) -> str:
    """Return `text` with every & escaped that does not start a valid XML reference.

    A malformed comment can hide such an & from `CharacterRepairer.repair_chunk`.
    """

    def replace_reference(match: re.Match[str]) -> str:
        if not match[1]:
            return "&amp;"
        return f"&#{ord(_to_xml_character(_parse_code_point(match[1])))};"

    return _OTHER_REFERENCE.sub(replace_reference, text)


def _parse_code_point(reference: str) -> int:
    return int(reference[2:], 16) if reference[1] in "xX" else int(reference[1:])


def _to_xml_character(code_point: int) -> str:
    if code_point < 32:
        return chr(code_point) if code_point in (9, 10, 13) else " "
    is_forbidden = 0xD800 <= code_point < 0xE000 or code_point in (0xFFFE, 0xFFFF) or code_point > 0x10FFFF
    return "\ufffd" if is_forbidden else chr(code_point)


def _encode_as_references(text: str) -> bytes:
    return b"".join(b"&#%d;" % ord(character) for character in text)


@cache
def _load_standard_entities() -> dict[str, str]:
    """Return the HTML entities (a superset of most ISO 8879 sets), ISO 8879's Greek letters and two TREC entities."""
    from html.entities import html5

    entities = {**html5, "hyph;": "-", "blank;": " "}
    for offset, name in enumerate(_GREEK_ENTITY_PREFIXES.split()):
        letter = chr(ord("α") + offset)
        entities[f"{name}gr;"], entities[f"{name.upper()}gr;"] = letter, letter.upper()
        if len(accented := unicodedata.normalize("NFC", letter + "\u0301")) == 1:
            entities[f"{name}acgr;"], entities[f"{name.upper()}acgr;"] = accented, accented.upper()
    return entities
