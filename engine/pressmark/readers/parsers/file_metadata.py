"""Titles and keywords of formats that hold one document per file."""

import re
from collections.abc import Iterable

MAX_TITLE_LENGTH = 200
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)untitled|no title|microsoft word\b|document ?\d*$|.*\.(?:docx?|pdf|odt|dvi|tex|indd)$"
)


def select_title(titles: Iterable[str]) -> str:
    """Return the first of `titles` that is neither blank nor a program's placeholder, or ""."""
    return next((title for title in map(str.strip, titles) if title and not _PLACEHOLDER_TITLE.match(title)), "")


def derive_title(text: str) -> str:
    """Return the first line of `text`, truncated if it exceeds MAX_TITLE_LENGTH."""
    line = text[: 2 * MAX_TITLE_LENGTH].partition("\n")[0].strip("# \t")
    return line if len(line) <= MAX_TITLE_LENGTH else line[: MAX_TITLE_LENGTH // 2].rsplit(" ", 1)[0] + "…"


def split_keywords(text: str) -> list[str]:
    """Split `text` at semicolons, or at commas if it has none."""
    return re.split(";" if ";" in text else ",", text)
