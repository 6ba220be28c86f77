"""Normalization of white space, line ends, control characters and code fences."""

import re
import unicodedata

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MAX_SPLIT_LENGTH = 1 << 18
_PRINTABLE_ASCII = bytes(range(32, 127))
_MIN_LONG_TEXT_LENGTH = 160
_CODE_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")


def replace_invalid_characters(text: str) -> str:
    """Return `text` with a space in place of each character that XML forbids."""
    return text if text.isprintable() else _INVALID_XML_CHARACTER.sub(" ", text)


def normalize_whitespace(text: str) -> str:
    """Return `text` in NFC, stripped, with each run of whitespace or control characters replaced by one space."""
    if "  " in text or not (text.isprintable() if len(text) < _MIN_LONG_TEXT_LENGTH else _is_long_text_printable(text)):
        # Recurse on halves: the word list of a long text needs ten times the text's memory.
        if len(text) > _MAX_SPLIT_LENGTH and (middle := text.find(" ", len(text) // 2, -_MAX_SPLIT_LENGTH // 4)) > 0:
            return f"{normalize_whitespace(text[:middle])} {normalize_whitespace(text[middle:])}".strip()
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(replace_invalid_characters(text).split())
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text.strip())


def _is_long_text_printable(text: str) -> bool:
    """Return `text.isprintable()`, with a Unicode table lookup only for the characters that are not printable ASCII."""
    if not text.isascii() and not text[:16].isascii():  # probably not in Latin script: little would be filtered out
        return text.isprintable()
    remainder = text.encode("utf-8", "surrogatepass").translate(None, _PRINTABLE_ASCII)
    return not remainder or remainder.decode("utf-8", "surrogatepass").isprintable()


def normalize_paragraphs(text: str) -> str:
    """Return `text` with each paragraph normalized to one line, and one empty line between paragraphs."""
    if "\n" not in text:
        return normalize_whitespace(text)
    return "\n\n".join(filter(None, map(normalize_whitespace, _PARAGRAPH_BREAK.split(text))))


def normalize_newlines(text: str) -> str:
    """Return `text` with CRLF and CR replaced by LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def strip_code_fence(text: str) -> str:
    """Return `text` without Markdown code fences; line numbers are preserved."""
    return _CODE_FENCE.sub("", text) if "```" in text[:1000] else text
