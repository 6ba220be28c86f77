"""The column names that exports reserve, and unique names for the other columns of a spreadsheet."""

import re
from collections.abc import Callable, Iterable

_EXPORT_COLUMN = re.compile(
    r"(?:id|title|source|categoryid|path|notation|origin|scheme)s?|categor(?:y|ies)|(?:broader)?probabilit(?:y|ies)"
    r"|assigned|broader(?:id)?|author|date|shelfmark|isbn"
)
_MEASURE_COLUMN = re.compile(r"[a-z_]+_(?:score|weight|contribution)")


def is_export_column(name: str) -> bool:
    """Return whether an export uses the column `name`, regardless of case and punctuation."""
    key = "".join(filter(str.isalnum, name.casefold()))
    return bool(_EXPORT_COLUMN.fullmatch(key) or _MEASURE_COLUMN.fullmatch(name))


def make_unique_names(names: Iterable[str], is_reserved: Callable[[str], bool]) -> list[str]:
    """Return `names`, with a suffix such as " (2)" on each that `is_reserved` or that repeats an earlier one."""
    unique_names: dict[str, None] = {}
    last_numbers: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in unique_names or is_reserved(candidate):
            last_numbers[name] = last_numbers.get(name, 1) + 1
            candidate = f"{name} ({last_numbers[name]})"
        unique_names[candidate] = None
    return list(unique_names)
