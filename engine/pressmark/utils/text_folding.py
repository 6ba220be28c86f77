"""Folds text for comparison: without case, accents and punctuation."""

import re
import unicodedata

_ASCII_EQUIVALENTS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "\xad": ""}
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a word may begin at any character.
_UNSPACED_SCRIPT = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)


class _FoldingTable(dict[int, str]):
    """A lazily populated table for `str.translate`."""

    def __missing__(self, code: int) -> str:
        unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = "".join(map(_fold_character, unicodedata.normalize("NFC", unaccented)))
        return self[code]


def _fold_character(character: str) -> str:
    unicode_category = unicodedata.category(character)
    # Keep `C++` and `C#` distinct from `C`: the FTS5 tokenizer drops these symbols, but not their fullwidth forms.
    if character in "+#$%&":
        return f" {chr(ord(character) + 0xFEE0)} "
    if _UNSPACED_SCRIPT.match(character) or unicode_category == "Sc":
        return f" {character} "
    return _ASCII_EQUIVALENTS.get(character, character if unicode_category[0] in "LNM" else " ")


_FOLDING_TABLE = _FoldingTable()


def fold_text(text: str) -> str:
    """Return `text` case-folded and unaccented, with spaces for punctuation and around unspaced scripts' characters."""
    return unicodedata.normalize("NFC", text).translate(_FOLDING_TABLE)
