"""Decides whether two records with the same id or path describe the same thing."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePath

from pressmark.documents import Document
from pressmark.utils.text_folding import fold_text

MAX_CANDIDATES = 8  # comparisons per record and rule, which keeps matching linear
MIN_TITLE_SIMILARITY = 0.85
MIN_SAME_TEXT_OVERLAP = 0.6
MIN_MINOR_EDIT_OVERLAP = 0.85
MIN_RELATED_TEXT_OVERLAP = 0.2
MIN_TEXT_WORDS = 5  # a shorter text does not identify a record
MAX_GENERIC_TITLE_WORDS = 2  # as in "Minutes" or "Annual report"
MAX_COMPARED_TITLE_LENGTH = 300
MAX_COMPARED_TEXT_LENGTH = 20_000

_NUMBER = re.compile(r"\d+|\b[ivx]+\b")
_ROW_NUMBER = re.compile(r"[1-9]\d{0,4}|0")
_OUTLINE_NUMBER = re.compile(r"/\d+(\.\d+)*$")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_SUBTITLE_SEPARATOR = re.compile(r"[:;=/(\[]|\. | [-\u2013\u2014] ")


class RecordComparer:
    """Compares records, discounting the titles and texts that several of one import's `documents` share."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._title_counts = Counter(title for _, title in {(document.id, document.title) for document in documents})
        text_hashes = {(document.id, hash(get_main_text(document))) for document in documents}
        self._text_counts = Counter(text_hash for _, text_hash in text_hashes)

    def is_same_record(self, old: Document, new: Document, record_id: str) -> bool:
        return is_same_record(
            old,
            new,
            record_id,
            is_title_repeated=self._title_counts[new.title] > 1,
            is_text_repeated=self._text_counts[hash(get_main_text(new))] > 1,
        )


def normalize_title(title: str) -> str:
    """Return the words of `title`, without case, accents and punctuation."""
    return " ".join(_split_words(title))


def get_main_text(document: Document) -> str:
    """Return the abstract and body. Notes are excluded, because unrelated records share standard notes."""
    return f"{document.get_text('abstract')} {document.get_text('body')}".strip()


def find_numbers(normalized_title: str) -> list[str]:
    """Return the years and volume numbers, which distinguish the parts of a series."""
    return _NUMBER.findall(normalized_title)


def is_generic_reference(record_id: str, normalized_title: str) -> bool:
    """Return whether unrelated files are likely to use both `record_id` and `normalized_title`."""
    is_generic_id = not record_id or _ROW_NUMBER.fullmatch(record_id) is not None
    return is_generic_id and normalized_title.count(" ") < MAX_GENERIC_TITLE_WORDS


def is_same_record(
    old: Document, new: Document, record_id: str, *, is_title_repeated: bool = False, is_text_repeated: bool = False
) -> bool:
    """Return whether `old` and `new`, which share `record_id` or else a path, describe the same thing.

    They do if their titles are similar or their texts mostly equal. `is_title_repeated` and `is_text_repeated` say that
    other incoming records have the title or the text of `new`, which then does not identify it.
    """
    if old.scan and new.scan and old.scan.pixel_digest == new.scan.pixel_digest != "":
        return True
    if old.scan and new.scan and PurePath(old.source).name != PurePath(new.source).name:
        return False  # different pictures often share a caption
    if new.container_id and _OUTLINE_NUMBER.search(record_id):
        record_id = ""  # a component's outline number is only its position
    old_title, new_title = normalize_title(old.title), normalize_title(new.title)
    old_text, new_text = get_main_text(old), get_main_text(new)
    if not (old_title and new_title):
        old_text, new_text = f"{old.title} {old.text}", f"{new.title} {new.text}"
        return compute_text_overlap(old_text, new_text) >= MIN_SAME_TEXT_OVERLAP
    if old_title == new_title or _is_similar_title(old.title, new.title):
        is_generic = is_generic_reference(record_id, min(old_title, new_title, key=len))
        # A title is weak evidence if it is common, or if it differs and the id may be a row number.
        is_weak = (is_generic and old.source != new.source) or (
            is_generic_reference(record_id, "") and (is_title_repeated or old_title != new_title)
        )
        if not is_weak:
            return True
        if not (_has_different_authors(old, new) or _has_different_years(old, new)) and (
            not (old_text and new_text) or compute_text_overlap(old_text, new_text) >= MIN_RELATED_TEXT_OVERLAP
        ):
            return True
    return not is_text_repeated and _has_same_text(old, new, MIN_SAME_TEXT_OVERLAP)


def is_minor_edit(old: Document, new: Document) -> bool:
    """Return whether the texts are nearly equal. Reports written from one template differ in their numbers or dates."""
    return (
        not (old.scan and new.scan)
        and old.details.get("date") == new.details.get("date")
        and _has_same_text(old, new, MIN_MINOR_EDIT_OVERLAP)
        and find_numbers(get_main_text(old)) == find_numbers(get_main_text(new))
    )


def _has_same_text(old: Document, new: Document, min_overlap: float) -> bool:
    """Return whether the main texts overlap by `min_overlap`, and are long enough to identify a record."""
    old_text, new_text = get_main_text(old), get_main_text(new)
    return (
        len(_split_words(min(old_text, new_text, key=len)[:1000])) >= MIN_TEXT_WORDS
        and compute_text_overlap(old_text, new_text) >= min_overlap
    )


def compute_text_overlap(first: str, second: str) -> float:
    """Return the Dice coefficient of the texts' sets of word bigrams."""
    left, right = (set(pairwise(["", *_split_words(text[:MAX_COMPARED_TEXT_LENGTH])])) for text in (first, second))
    return 2 * len(left & right) / (len(left) + len(right) or 1)


def _is_similar_title(first: str, second: str) -> bool:
    """Return whether the titles differ only by typing errors, a few added words or a subtitle."""
    shorter, longer = sorted((first, second), key=len)
    short_title, long_title = normalize_title(shorter), normalize_title(longer)
    short_numbers, long_numbers = find_numbers(short_title), find_numbers(long_title)
    if short_numbers and long_numbers and short_numbers != long_numbers[: len(short_numbers)]:
        return False
    has_subtitle = normalize_title(_SUBTITLE_SEPARATOR.split(longer, maxsplit=1)[0]) == short_title
    is_extended = f" {short_title} " in f" {long_title} " and (
        2 * len(short_title) >= len(long_title) or short_title.count(" ") >= MAX_GENERIC_TITLE_WORDS
    )
    if has_subtitle or is_extended:
        return True
    matcher = SequenceMatcher(
        None, short_title[:MAX_COMPARED_TITLE_LENGTH], long_title[:MAX_COMPARED_TITLE_LENGTH], autojunk=False
    )
    return matcher.quick_ratio() >= MIN_TITLE_SIMILARITY and matcher.ratio() >= MIN_TITLE_SIMILARITY


def _has_different_authors(old: Document, new: Document) -> bool:
    old_names, new_names = (
        {word for word in _split_words(document.details.get("author", "")) if len(word) > 1} for document in (old, new)
    )
    return bool(old_names and new_names) and old_names.isdisjoint(new_names)


def _has_different_years(old: Document, new: Document) -> bool:
    old_years, new_years = (set(_YEAR.findall(document.details.get("date", ""))) for document in (old, new))
    return bool(old_years and new_years) and old_years.isdisjoint(new_years)


def _split_words(text: str) -> list[str]:
    return fold_text(text).split()
