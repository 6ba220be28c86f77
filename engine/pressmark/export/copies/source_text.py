"""Decodes a text file reversibly, and replaces ranges of it."""

import codecs
import re
from typing import NamedTuple

from pressmark.export.copies.patch import UnwritableError
from pressmark.readers.sources.encoding import decode_bytes, get_declared_encoding

_ENCODING_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NEWLINE = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int  # equal to `start` for an insertion
    text: str = ""


class SourceText:
    """The text of a file, with its byte order mark; invalid bytes are held as surrogates.

    Raises UnwritableError if encoding the text would not give `data` again.
    """

    def __init__(self, data: bytes) -> None:
        marked = (encoding for mark, encoding in _ENCODING_BY_MARK.items() if data.startswith(mark))
        self.encoding = next(marked, "") or get_declared_encoding(data[: 1 << 18]) or _detect_encoding(data)
        try:
            self.text = data.decode(self.encoding, "surrogateescape")
            is_reversible = self.encode_text(self.text) == data
        except UnicodeError:
            is_reversible = False
        if not is_reversible:
            raise UnwritableError(f"it is not valid {self.encoding} text")
        self.newline = match[0] if (match := _NEWLINE.search(self.text)) else "\n"

    def encode_text(self, text: str) -> bytes:
        """Return `text` in the file's encoding. Raises UnicodeEncodeError if that lacks one of its characters."""
        return text.encode(self.encoding, "surrogateescape")


def apply_edits(text: str, edits: list[Edit]) -> str:
    """Return `text` with `edits` applied. Of overlapping ranges the union is replaced; insertions keep their order."""
    parts, offset = list[str](), 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.end > offset or edit.start >= offset:
            parts += text[offset : edit.start], edit.text
            offset = edit.end
    return "".join([*parts, text[offset:]])


def _detect_encoding(data: bytes) -> str:
    decoded = decode_bytes(data)
    return "utf-8" if decoded.is_mixed else decoded.encoding
