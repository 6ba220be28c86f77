"""Search and sort keys: text without case, accents and punctuation."""

import re

from pressmark.utils.text_folding import fold_text

_NUMBER = re.compile(r"(?<![0-9])(?<![0-9]\.)[0-9]+")
_QUERY_PART = re.compile(r'["“„]([^"“”]*)["“”]|(\S+)')
MAX_SORT_KEY_LENGTH = 100
_YEAR = re.compile(r"(?<![0-9])[0-9]{4}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PART = re.compile(rf"[0-9]{{1,2}}|\b(?:{'|'.join(_MONTHS)})")


def normalize_words(text: str) -> str:
    """Return `fold_text(text)` with collapsed whitespace."""
    return " ".join(fold_text(text).split())


def build_fts_query(query: str) -> str:
    """Return an FTS5 query in which words match as prefixes and quoted phrases exactly. Operators are plain words."""
    phrases = []
    for quoted, unquoted in _QUERY_PART.findall(query):
        if phrase := normalize_words(quoted or unquoted):
            phrases.append(f'"{phrase}"' if quoted else f'"{phrase}" *')
    return " ".join(phrases)


def make_sort_key(text: str) -> str:
    """Return a natural sort key: `vol. 2` sorts before `vol. 10`, and `330.15` before `330.9`."""
    if not text:
        return ""
    prefixed = _NUMBER.sub(_prefix_digit_count, text[:MAX_SORT_KEY_LENGTH])
    return normalize_words(prefixed) or " "


def make_date_sort_key(text: str) -> str:
    """Return a chronological key for dates like `26-FEB-1987`, `March 3, 1987`, `4.3.1987`, `1987-03-05`, `[c1988]`."""
    if not (year := _YEAR.search(text)):
        return make_sort_key(text)
    before, after = (_DATE_PART.findall(part.lower()) for part in (text[: year.start()], text[year.end() :]))
    parts = sorted(before[::-1] or after, key=str.isdigit)[:2]  # the month, then the day
    numbers = [int(part) if part.isdigit() else _MONTHS.index(part) + 1 for part in parts]
    return year[0] + "".join(f"{number:02}" for number in numbers)


def _prefix_digit_count(match: re.Match[str]) -> str:
    digits = match[0].lstrip("0")
    return f"{len(digits):02}{digits}"
