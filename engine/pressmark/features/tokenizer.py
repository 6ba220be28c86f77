"""A Unicode tokenizer, compiled with numba."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.numeric.jit import jit_inline, jit_kernel

# Character classes. Punctuation ends a phrase; a suffix symbol can end a word, as in C++ and C#.
_UNCLASSIFIED, _SPACE, _PUNCTUATION, _SUFFIX_SYMBOL, _LETTER, _UNSPACED_LETTER = range(6)
_CHARACTER_CLASSES = np.zeros(0x110000, np.uint8)
# In scripts without spaces, each character is a token, and bigrams approximate the words.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "YI ", "IDEOGRAPHIC")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060\ufeff"))
FNV_OFFSET_BASIS = np.uint64(0xCBF29CE484222325)


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, in order. Text i owns `indptr[i]:indptr[i + 1]`."""

    surface_forms: list[str]  # distinct, in lower case
    ids: IntArray  # indices in `surface_forms`
    phrase_ids: IntArray  # equal for tokens that no punctuation separates
    indptr: IntArray


def to_code_points(text: str) -> IntArray:
    return np.frombuffer(bytearray(text, "utf-32-le", "replace"), np.uint32)


def tokenize_texts(texts: Sequence[str]) -> Tokens:
    folded = [text.lower() if text.isascii() else _fold_case(text) for text in texts]
    joined = "\0".join([*folded, ""])
    code_points = to_code_points(joined)
    _classify_characters(code_points)
    bounds = np.empty((3, len(code_points)), np.int32)
    keys = np.empty(len(code_points), np.uint64)
    count = _tokenize_kernel(code_points, _CHARACTER_CLASSES, bounds, keys)
    begins, ends, phrase_ids = bounds[:, :count]
    ids, first_positions = factorize_keys(keys[:count])
    surface_forms = [
        joined[begin:end]
        for begin, end in zip(begins[first_positions].tolist(), ends[first_positions].tolist(), strict=True)
    ]
    indptr = np.searchsorted(begins, np.cumsum([0, *(len(text) + 1 for text in folded)]))
    return Tokens(surface_forms, ids, phrase_ids.copy(), indptr)


def join_words(words: Sequence[str]) -> str:
    """Return `words` joined by spaces, or concatenated if they are all in scripts without spaces."""
    return ("" if all(_CHARACTER_CLASSES[ord(word[0])] == _UNSPACED_LETTER for word in words) else " ").join(words)


def _fold_case(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).replace("İ", "i").lower()
    return folded.translate(_INVISIBLE) if any(chr(code) in folded for code in _INVISIBLE) else folded


def _classify_characters(code_points: IntArray) -> None:
    """Classify new `code_points` lazily; classifying all of Unicode would take 0.25 s."""
    is_unclassified: BoolArray = _CHARACTER_CLASSES[code_points] == _UNCLASSIFIED
    for code in np.flatnonzero(np.bincount(code_points[is_unclassified])).tolist():
        character = chr(code)
        if unicodedata.category(character)[0] in "LMN":
            _CHARACTER_CLASSES[code] = (
                _UNSPACED_LETTER if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else _LETTER
            )
        elif character in "+#":
            _CHARACTER_CLASSES[code] = _SUFFIX_SYMBOL
        else:
            _CHARACTER_CLASSES[code] = _SPACE if character.isspace() or character in "-‐'’/&" else _PUNCTUATION


@jit_inline
def update_hash(key: np.uint64, code_point: np.uint32) -> np.uint64:
    """Return one FNV-1a step. Collisions of the 64-bit hash are ignored."""
    return (key ^ np.uint64(code_point)) * np.uint64(0x100000001B3)


@jit_kernel
def _tokenize_kernel(code_points: IntArray, character_classes: IntArray, bounds: IntArray, keys: IntArray) -> int:
    """Write each token's start, end and phrase id to `bounds`, and return the token count.

    The last code point must be punctuation, which serves as a sentinel.
    """
    count = phrase = index = 0
    while index < len(code_points):
        begin, character_class = index, character_classes[code_points[index]]
        key = update_hash(FNV_OFFSET_BASIS, code_points[index])
        index += 1
        if character_class < _LETTER:
            phrase += character_class == _PUNCTUATION
            continue
        while character_class == _LETTER and character_classes[code_points[index]] == _LETTER:
            key = update_hash(key, code_points[index])
            index += 1
        end = index
        while character_classes[code_points[end]] == _SUFFIX_SYMBOL:
            end += 1
        has_suffix = character_classes[code_points[end]] < _LETTER or end - index > 1
        while has_suffix and index < end:
            key = update_hash(key, code_points[index])
            index += 1
        bounds[0, count], bounds[1, count], bounds[2, count], keys[count] = begin, index, phrase, key
        count += 1
    return count


@jit_kernel
def _factorize_kernel(keys: IntArray, slots: IntArray, ids: IntArray, first_positions: IntArray) -> int:
    count, mask = 0, np.uint64(len(slots) - 1)
    for index in range(len(keys)):
        slot = (keys[index] * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32) & mask
        while slots[slot] and keys[first_positions[slots[slot] - 1]] != keys[index]:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            first_positions[count] = index
            count += 1
            slots[slot] = count
        ids[index] = slots[slot] - 1
    return count


def factorize_keys(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return each key's id, numbered by first appearance, and each id's first position in `keys`."""
    ids, first_positions = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    count = _factorize_kernel(keys, np.zeros(1 << (len(keys) * 3 // 2).bit_length(), np.int32), ids, first_positions)
    return ids, first_positions[:count].copy()
