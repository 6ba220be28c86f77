"""Character encoding detection and decoding, for whole files and for streams."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import ReadError, Source

DEFAULT_LEGACY_ENCODING = "cp1252"
# The encodings of library exports. Rarer ones would cause false detections in short files.
_CANDIDATE_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 iso8859-2 iso8859-5 iso8859-7 iso8859-15
    koi8-r koi8-u cp437 cp850 cp852 cp866 mac-roman
    cp932 cp949 gb18030 big5hkscs euc_jis_2004 iso2022_jp_2 iso2022_jp_2004 iso2022_jp_ext""".split()  # noqa: SIM905
_CONFIDENCE_MARGIN = 0.012  # by which a candidate must exceed the preferred encoding
_MAX_SAMPLE_BYTES = 1 << 20
_MAX_ACCIDENTAL_UTF8_BYTES = 11  # legacy text with more non-ASCII bytes is practically never valid UTF-8
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
_SEGMENT_BOUNDARY = re.compile(rb"([\r\n<])")  # these bytes occur in no multi-byte character
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_DECLARATION = re.compile(
    rb"""(?is)\s*<(?:\?xml[^>]{0,200}?encoding|(?:!doctype\s+html|html|head|meta)\b.{0,4096}?charset)"""
    rb"""\s*=\s*["']?([\w.:-]+)"""
)
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\x00": "utf-16-le",
    b"\x00<": "utf-16-be",
}
# Files commonly declare a standard encoding but use characters from a superset of it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "euc_kr": "cp949",
}


class DecodedText(NamedTuple):
    text: str
    encoding: str  # of the bytes that are not UTF-8; "utf-8" if there are none
    first_invalid_line: int | None = None  # one-based; None unless decoded segment by segment
    is_mixed: bool = False  # partly UTF-8 and partly `encoding`

    @property
    def repair_reason(self) -> str:
        return f"text that is not UTF-8 was read as {self.encoding}"


def decode_bytes(data: bytes, preferred_encoding: str = DEFAULT_LEGACY_ENCODING) -> DecodedText:
    """Return the text of `data`, without a byte order mark. Raises ReadError if `data` starts with binary content.

    Merged or edited files mix UTF-8 with a legacy encoding, so each segment (a line, or the text from one tag to the
    next) is decoded separately. `preferred_encoding` is used for stray bytes and if detection is inconclusive.
    """
    head = data[:4096]
    # UTF-16, UTF-32 and ISO-2022 can be valid UTF-8, and cannot be split into segments.
    if head.startswith(tuple(_WIDE_ENCODINGS)) or b"\0" in head or b"\x1b$" in data:
        encoding = get_declared_encoding(head) or detect_encoding(data)
        if encoding.startswith(("utf-16", "utf-32", "iso2022")):
            return DecodedText(data.decode(encoding, "replace").removeprefix("\ufeff"), encoding)
        if not encoding and not is_utf8(data):
            raise ReadError("not text")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return DecodedText(data.decode(), "utf-8")
    except UnicodeDecodeError as error:
        first_invalid_line = len(data[: error.start + 1].splitlines())

    segments = _SEGMENT_BOUNDARY.split(data)
    is_mixed = is_mostly_utf8 = _is_mostly_utf8(data)
    legacy_segments = dict.fromkeys(
        segment
        for segment in segments
        if not (segment.isascii() or is_utf8(segment) or (is_mostly_utf8 and _is_mostly_utf8(segment)))
    )
    encoding = get_declared_encoding(head)
    if legacy_segments and not encoding:
        encoding = detect_encoding(b"\n".join(legacy_segments), preferred_encoding)
    encoding = encoding or preferred_encoding

    texts = []
    for segment in segments:
        if segment.isascii():
            texts.append(segment.decode())
        elif segment in legacy_segments or not (is_mostly_utf8 or _is_mojibake(segment, encoding)):
            texts.append(segment.decode(encoding, "replace"))
        else:
            is_mixed = True
            texts.append(_decode_with_stray_bytes(segment, encoding))
    return DecodedText("".join(texts), encoding, first_invalid_line, is_mixed)


def decode_text(data: bytes, on_repair: ProblemCallback | None = None) -> str:
    """Return the text of a whole file, as `decode_bytes` does; mixed encodings are reported to `on_repair`."""
    decoded = decode_bytes(data)
    if decoded.is_mixed and on_repair:
        on_repair(decoded.repair_reason, decoded.first_invalid_line)
    return decoded.text


def detect_encoding(data: bytes, preferred_encoding: str = DEFAULT_LEGACY_ENCODING) -> str:
    """Return the codec name that chardet detects for `data`, or "" if it is binary.

    `preferred_encoding` wins if its confidence is within _CONFIDENCE_MARGIN of the best.
    """
    import chardet

    candidates = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=_MAX_SAMPLE_BYTES,
        include_encodings=_CANDIDATE_ENCODINGS,
        compat_names=False,
    )
    min_confidence = candidates[0]["confidence"] - _CONFIDENCE_MARGIN
    encodings = [candidate["encoding"] for candidate in candidates if candidate["confidence"] >= min_confidence]
    return preferred_encoding if preferred_encoding in encodings else encodings[0] or ""


def iter_utf8_chunks(source: Source) -> Iterator[bytes]:
    """Yield the content of `source`, transcoded to UTF-8 according to its byte order mark or declaration.

    Without either, the bytes are passed through and may be invalid UTF-8. If the head has no LF, CR becomes LF.
    """
    encoding = get_declared_encoding(source.head)
    decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
    has_cr_line_endings = b"\n" not in source.head
    for index, chunk in enumerate(source.iter_chunks()):
        if decoder:
            chunk = decoder.decode(chunk).encode()
        elif index == 0:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        yield chunk.replace(b"\r", b"\n") if has_cr_line_endings else chunk


def read_utf8_head(source: Source, size: int) -> bytes:
    """Return the first `size` bytes of `source`, transcoded by `iter_utf8_chunks`; `size` must be < CHUNK_SIZE."""
    return next(iter_utf8_chunks(Source.from_bytes(source.head[:size])))


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def get_declared_encoding(head: bytes) -> str:
    """Return the codec that a byte order mark or an XML or HTML declaration names; "" if none, UTF-8 or incorrect."""
    for signature, encoding in _WIDE_ENCODINGS.items():
        if head.startswith(signature):
            return encoding
    if not (declaration := _DECLARATION.match(head)):
        return ""
    try:
        encoding = codecs.lookup(declaration[1].decode()).name
        # The declaration was matched as ASCII, so it is incorrect if it names UTF-16 or EBCDIC.
        if encoding.startswith(("utf", "ascii")) or b"<".decode(encoding, "replace") != "<":
            return ""
    except LookupError, UnicodeError:
        return ""
    encoding = _SUPERSETS.get(encoding, encoding)
    # Editors convert a file to UTF-8 without updating its declaration. The last character may be truncated.
    complete_head = head.rpartition(b"<")[0]
    is_converted = not complete_head.isascii() and is_utf8(complete_head) and _is_mojibake(complete_head, encoding)
    return "" if is_converted else encoding


def _is_mostly_utf8(data: bytes) -> bool:
    """Return whether a third of the non-ASCII runs or 90% of the non-ASCII bytes in a sample of `data` are UTF-8."""
    start = match.start() if (match := _NON_ASCII_RUN.search(data)) else 0
    sample = data[start : start + _MAX_SAMPLE_BYTES]
    runs = _NON_ASCII_RUN.findall(sample)
    invalid_byte_count = len(sample) - len(sample.decode(errors="ignore").encode())
    return 3 * sum(map(is_utf8, runs)) >= len(runs) or 10 * invalid_byte_count <= sum(map(len, runs))


def _is_mojibake(data: bytes, encoding: str) -> bool:
    """Return whether decoding `data` as `encoding` gives mojibake, that is, `data` is not valid UTF-8 by accident."""
    if sum(map(len, _NON_ASCII_RUN.findall(data))) > _MAX_ACCIDENTAL_UTF8_BYTES:
        return True
    import ftfy

    return ftfy.fix_encoding(data.decode(encoding, "replace")) == data.decode()


def _decode_with_stray_bytes(data: bytes, encoding: str) -> str:
    """Return `data` decoded as UTF-8, with each invalid byte decoded as `encoding`."""
    text = data.decode(errors="surrogateescape")
    return _ESCAPED_BYTE.sub(lambda match: match[0].encode(errors="surrogateescape").decode(encoding, "replace"), text)
