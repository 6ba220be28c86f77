"""Detects boilerplate: the stock notes, letterheads and footers that recur across a collection."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import pairwise

from pressmark.documents import Document

_SAMPLE_SIZE = 2000  # documents
_EDGE_LENGTH = 800  # characters at each end of a field, where boilerplate is counted
_MIN_DOCUMENT_COUNT = 5
_MIN_DOCUMENT_FRACTION = 0.005
_MIN_TITLE_FRACTION = 0.2  # a title is boilerplate only if it is this frequent, as a letterhead's first line is
_MIN_SEGMENT_LENGTH = 10  # characters
_MIN_BIGRAM_COVERAGE = 0.7  # so that a rare variant of a stock note is recognized too
_SEGMENT_END = re.compile(r"(\n|(?<=[\w)\]]{3}[.!?]) |(?<=[。！？]))")
_WORD = re.compile(r"[^\W\d_]+")
_PAGINATION = re.compile(r"\([^()\d]{0,20}\d[^()]{0,40}\)")  # as in (p. 201-207)


def find_boilerplate(documents: Sequence[Document]) -> frozenset[int]:
    """Return the hashes of the word bigrams of the lines and sentences that many of `documents` have, digits aside."""
    sample = {
        (document.title, *map(_get_edges, document.fields.values()))  # copies of one document count once
        for document in documents[:: len(documents) // _SAMPLE_SIZE + 1]
    }
    title_counts = Counter(_get_words(title) for title, *_ in sample)
    counts = Counter(
        words for _, *texts in sample for words in set(map(_get_words, _SEGMENT_END.split("\n".join(texts))[::2]))
    )
    min_count = max(_MIN_DOCUMENT_COUNT, _MIN_DOCUMENT_FRACTION * len(sample))
    min_title_count = max(_MIN_DOCUMENT_COUNT, _MIN_TITLE_FRACTION * len(sample))
    segments = [words for words, count in counts.items() if count >= min_count]
    segments += [words for words, count in title_counts.items() if count >= min_title_count]
    return frozenset(
        key for words in segments if len(" ".join(words)) >= _MIN_SEGMENT_LENGTH for key in _hash_bigrams(words)
    )


def remove_boilerplate(document: Document, boilerplate: Set[int], max_length: int | None = None) -> Document:
    """Return `document` without the lines and sentences that `boilerplate`, from `find_boilerplate`, covers.

    Each field is first cut to `max_length` characters.
    """
    if not boilerplate:
        return document

    def filter_text(text: str, min_coverage: float) -> str:
        parts = _SEGMENT_END.split(text[:max_length])
        for index in range(0, len(parts), 2):
            keys = _hash_bigrams(_get_words(parts[index]))
            if sum(key in boilerplate for key in keys) >= min_coverage * len(keys):
                parts[index] = ""
        return "".join(parts)

    fields = {name: filter_text(text, _MIN_BIGRAM_COVERAGE) for name, text in document.fields.items()}
    return replace(document, title=filter_text(document.title, 1), fields=fields)


def _get_edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE_LENGTH else f"{text[:_EDGE_LENGTH]}\n{text[-_EDGE_LENGTH:]}"


def _get_words(segment: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_PAGINATION.sub(" ", segment).casefold()))


def _hash_bigrams(words: Sequence[str]) -> list[int]:
    """Return a hash for each pair of adjacent `words`; the start and the end of the segment count as words."""
    return [zlib.crc32(f"{first} {second}".encode()) for first, second in pairwise(("", *words, ""))]
