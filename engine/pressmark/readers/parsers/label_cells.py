"""Splits table cells that hold several labels."""

import ast
import re
import warnings
from collections.abc import Sequence

from pressmark.readers.parsers.html import unescape_label

URI = re.compile(r"<([^<>\s]+)>")
URI_LIST = re.compile(r"(?:<[^<>\s]+>\s*)+|(?:https?://[^\s;|^]++\s*)+")
_URI_SEPARATOR = re.compile(r",?\s+|,(?=https?://)")
# Besides the common ones: Hyrax (|~|), Omeka (^^) and FileMaker (vertical tab, group separator).
LABEL_SEPARATOR = re.compile(r"\|~\||\^\^|[;|\n\x0b\x1d]")
_COMMA_OUTSIDE_PARENTHESES = re.compile(r",(?![^(),]{0,100}(?:,[^(),]{0,100}){0,3}\))")
_TRAILING_URI = re.compile(r"\s[\[(<](https?://[^\s<>]+)[\])>]\s*$")
_LIST_LITERAL = re.compile(r"""\[\s*(?:u?["']|\]$)""")
_QUOTED_ITEM = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_NUMBER_LIST = re.compile(r"\[[\d.]+(?:,\s*[\d.]+)+\]")
_LIST_COLUMN_NAME = re.compile(r"(?i)keyword|tags|terms|shelves")
MIN_RECURRING_LABEL_COUNT = 3


def is_comma_separated(column_name: str, cells: Sequence[str]) -> bool:
    """Return whether commas separate the labels in the sample `cells`, unlike the comma in `Art, Modern`.

    They do in a column without another separator, if it is named like a list or if the parts recur as first parts.
    """
    if column_name.lower() in ("keywords", "tags"):
        return True
    if any(map(LABEL_SEPARATOR.search, cells)):
        return False
    if _LIST_COLUMN_NAME.search(column_name):
        return True
    lists = [[part.strip() for part in cell.split(",")] for cell in set(cells)]
    later_parts = {part for parts in lists for part in parts[1:]}
    recurring_count = len(later_parts & {parts[0] for parts in lists})
    return recurring_count >= max(MIN_RECURRING_LABEL_COUNT, 0.6 * len(later_parts))


def split_labels(cell: str, split_at_commas: bool) -> list[str]:
    """Return the labels in `cell`. `split_at_commas` applies only if `cell` has no other separator."""
    if cell.startswith(("<", "http")) and URI_LIST.fullmatch(cell):
        return URI.findall(cell) or _URI_SEPARATOR.split(cell)
    if cell.startswith("[") and (items := _parse_list_literal(cell)) is not None:
        return items
    if "&" in cell:  # unescape first: the semicolon of &amp; is not a separator
        cell = unescape_label(cell, "\n")
    labels = LABEL_SEPARATOR.split(cell)
    return _COMMA_OUTSIDE_PARENTHESES.split(cell) if split_at_commas and len(labels) == 1 else labels


def split_trailing_uri(label: str) -> tuple[str, str]:
    """Return (name, URI) for a `label` such as `Canals [http://example.org/1]`, else (`label`, "")."""
    match = _TRAILING_URI.search(label)
    return (label[: match.start()], match[1]) if match else (label, "")


def _parse_list_literal(cell: str) -> list[str] | None:
    """Return the items of a list in Python, JSON or NumPy notation, or None if `cell` is not one."""
    if _NUMBER_LIST.fullmatch(cell):
        return cell[1:-1].split(",")
    if not _LIST_LITERAL.match(cell) or not cell.endswith("]") or _QUOTED_ITEM.sub("", cell).strip("[], \nu"):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # unknown escape sequences
            items = [ast.literal_eval(item.replace("\\/", "/")) for item in _QUOTED_ITEM.findall(cell)]
    except SyntaxError, ValueError:
        return None
    return [item.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for item in items]
