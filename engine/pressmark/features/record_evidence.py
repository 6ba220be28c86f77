"""Turns `Document.evidence` (authors, series, publisher, labels in other schemes) into terms for the vectorizer.

Each value becomes one opaque token, so that an author matches only the same author. A heading or series also
contributes its words, and a class number the classes above it.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache

from pressmark.documents import DESCRIPTIVE_EVIDENCE, Document
from pressmark.known_schemes import get_class_lineage, is_classification

# Of the three texts of `get_evidence_texts`, relative to a word of the body.
EVIDENCE_WEIGHTS = (1.0, 3.0, 2.0)
_NAME_KINDS = ("author", "publisher")  # their words say nothing about the subject
_LCC_CLASS = re.compile(r"([A-Z]{1,3})(\d{1,4})")
_SEPARATOR = ". "  # punctuation ends a phrase, so no bigram spans two values


def get_evidence_texts(document: Document) -> tuple[str, str, str]:
    """Return the descriptive tokens, the tokens of the other schemes' labels, and the words of headings and series."""
    if not document.evidence:
        return "", "", ""
    descriptive_tokens: list[str] = []
    label_tokens: list[str] = []
    label_words = []
    for kind, value in _iterate_values(document):
        (descriptive_tokens if kind in DESCRIPTIVE_EVIDENCE else label_tokens).append(_make_token(kind, value))
        if kind not in _NAME_KINDS and not is_classification(kind):
            label_words.append(value.replace("--", _SEPARATOR))
    return _SEPARATOR.join(descriptive_tokens), _SEPARATOR.join(label_tokens), _SEPARATOR.join(label_words)


def describe_evidence_tokens(document: Document) -> dict[str, str]:
    """Return the display text, such as "author: Varga, Imre", of each opaque token of `document`."""
    return {_make_token(kind, value): f"{kind}: {value}" for kind, value in _iterate_values(document)}


def _iterate_values(document: Document) -> Iterator[tuple[str, str]]:
    for kind, values in (document.evidence or {}).items():
        if is_classification(kind):
            values = tuple(dict.fromkeys(code for value in values for code in _expand_class_number(value)))
        yield from ((kind, value) for value in values)


def _expand_class_number(number: str) -> list[str]:
    """Return the classes that contain `number`, and for LCC also its ranges of ten and of a hundred numbers."""
    codes = get_class_lineage(number) or [number]
    if match := _LCC_CLASS.fullmatch(codes[-1]):
        for width in (10, 100):
            start = int(match[2]) // width * width
            codes.append(f"{match[1]}{start} to {start + width - 1}")
    return codes


@lru_cache(maxsize=1 << 16)
def _make_token(kind: str, value: str) -> str:
    """Return a hash that the tokenizer keeps whole and no stemmer changes. Case and punctuation do not affect it."""
    normalized = "".join(filter(str.isalnum, value.casefold()))
    return hashlib.blake2b(f"{kind}\0{normalized}".encode(errors="surrogatepass"), digest_size=6).hexdigest() + "0"
