"""Reversible escaping of exported cells: formula injection and multi-valued cells."""

import re
from collections.abc import Iterable

SEPARATOR = " | "

# Text that already looks escaped is escaped again, so that the round trip is lossless.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_VALUE = re.compile(r"(?:^|\|)((?:\\.|[^|])*)", re.DOTALL)
_ESCAPED = re.compile(r"\\([\\|])")


def escape_formula(text: str) -> str:
    """Return `text`, prefixed with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """Return the inverse of `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def join_values(values: Iterable[str]) -> str:
    """Return `values` joined by SEPARATOR, with each "|" and backslash in a value escaped by a backslash."""
    return SEPARATOR.join(value.replace("\\", "\\\\").replace("|", "\\|") for value in values)


def split_values(cell: str) -> list[str]:
    """Return the inverse of `join_values`. Empty values are kept, so that parallel columns stay aligned."""
    return [_ESCAPED.sub(r"\1", value.strip()) for value in _VALUE.findall(" " + cell)] if cell else []
