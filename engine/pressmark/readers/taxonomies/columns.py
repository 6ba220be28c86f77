"""Detects the role of each column of a taxonomy table, from its header or else from its content."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from pressmark.readers.parsers.tables import Table, normalize_column_name
from pressmark.readers.taxonomies.builder import MAX_DEPTH
from pressmark.utils.label_normalization import normalize_integer

_ENTITY = "(?:concept|category|cat|subject|term|class|topic|descriptor|node|tag|unique|newscode)?"
_ROLE_PATTERNS = {
    "id": rf"{_ENTITY}(?:id|identifier|uri|iri|url|key|ui)|kennung|tunnus|identifiant",
    "notation": rf"{_ENTITY}(?:notation|code|number|no|nr|classmark|mark)|ddc|dewey|udc|lcc|classificationnumber|koodi"
    "|codevalue|authori[sz]edvalue",
    "parent": rf"(?:parent|broader)(?:s|{_ENTITY}(?:s|ids?|uris?|codes?|notation|label|name|key)?)|bt|idparent|isa"
    rf"|(?:code|{_ENTITY})(?:parent|broader)(?:id|code)?|subclassof|oberbegriff|yläkäsite|termegénérique",
    "narrower": rf"(?:narrower|child|children){_ENTITY}(?:s|ids?|uris?)?|nt",
    "level": "level|depth|lvl|indent|hierarchylevel|ebene|niveau|taso",
    "path": rf"(?:full)?{_ENTITY}path|hierarchy|breadcrumbs?|pfad",
    "alias": "alias(?:es)?|hiddenlabels?",
    "deprecated": "(?:is)?deprecated|obsolete|retired(?:date)?",
    "successor": "successor|(?:is)?replacedby|useinstead",
    "never": "neversuggest",
    # Roles that can have one column per language.
    "label": rf"(?:pref|preferred|display|{_ENTITY})(?:label|name|term|heading|caption)s?"
    "|bezeichnung|benennung|begriff|libellé|nom|nombre|nimi|namn|naam|nome|termi?",
    "synonym": "synonyms?|synonymes?|alt(?:ernat(?:e|ive))?(?:label|name|term)s?|uf|usedfor|usefor|entryterms?"
    "|variants?|nonpreferredterms?",
    "note": "scopenotes?|scope|sn|definition|(?:code)?notes?|comments?",
    # Fallbacks for the label column.
    "topic": "title|category|categories|subjects?|topics?|class|concept|descriptor|keywords?|kategorie",
    "description": "(?:code)?description|desc|beschreibung",
    # Wildcard fallbacks for headers such as "2022 NAICS Code".
    "other_parent": "(?:parent|broader).+",
    "other_notation": ".+code",
    "other_label": ".+(?:title|name|label)",
}
_MULTILINGUAL_ROLES = ("label", "synonym", "note", "topic", "description")
_ROLE = re.compile(
    "(?:skos|dct?|dcterms|owl|rdfs)?(?:" + "|".join(f"(?P<{r}>{p})" for r, p in _ROLE_PATTERNS.items()) + ")"
)
_LANGUAGE_TAGGED = re.compile(r"(.+?)[\s_@.(\[:-]+([a-z]{2,3}(?:[-_][a-z]{2,4})?)[)\]]?", re.IGNORECASE)
_NUMBERED_LEVEL = re.compile(
    rf"(?:{_ENTITY}(?:level|lvl|tier|l|ebene|niveau)|category|cat)(\d\d?)(?:name|label|term|newscode)?"
)
_NAMED_LEVEL = re.compile(
    r"(main|top|(?:sub)*)(?:category|class|topic|subject|heading|theme|group|section|field|domain|discipline|sector|genre|series)"
)
_CODE_SUFFIXES = ("code", "id", "no", "number", "notation")
_RANK_NAMES = ("domain", "mainclass", "division", "section", "group")
_CODE = re.compile(r"<?\w+:\S+|(?=\S*\d)\S{1,40}|[A-Z]{1,6}")

NULL_PARENT_VALUES = frozenset(("0", "-1", "-", "null", "none", "root", "na", "n/a", "nan", "\\n"))
DOCUMENT_COLUMNS = frozenset(("abstract", "author", "body", "fulltext"))


@dataclass
class ColumnLayout:
    """The role of each column of a taxonomy table."""

    roles: dict[str, list[tuple[int, str]]] = field(default_factory=dict)  # role -> [(index, language tag)]
    levels: list[int] = field(default_factory=list)  # column indices, if each hierarchy level has a column
    level_codes: dict[int, int] = field(default_factory=dict)  # level column -> its code column

    def get_index(self, role: str) -> int | None:
        """Return the index of the first column with `role`, or None."""
        return self.roles[role][0][0] if role in self.roles else None


@lru_cache(maxsize=4096)
def is_taxonomy_column(key: str) -> bool:
    """Return whether the normalized header `key` names a taxonomy column, including by prefix or suffix."""
    return bool(get_column_role(key)) or is_exact_taxonomy_column(key)


def is_exact_taxonomy_column(key: str) -> bool:
    """Return whether `key` names a taxonomy column without relying on the `other_*` wildcard patterns."""
    if (
        get_column_role(key).partition("_")[0] not in ("", "other")
        or _NUMBERED_LEVEL.fullmatch(key)
        or _NAMED_LEVEL.fullmatch(key)
    ):
        return True
    # Normalization removed the separator before a language tag: "label_en" became "labelen".
    return any(
        re.fullmatch(_ROLE_PATTERNS["label"], key[:-tag_length])
        for tag_length in (2, 4)
        if key.startswith(("label", "preflabel"))
    )


def parse_header(header: Sequence[str]) -> ColumnLayout:
    columns = ColumnLayout()
    keys = [normalize_column_name(name) for name in header]
    numbered_levels = {
        int(match[1]): index for index, key in enumerate(keys) if (match := _NUMBERED_LEVEL.fullmatch(key))
    }
    named_levels = [index for index, key in enumerate(keys) if _NAMED_LEVEL.fullmatch(key) or key in _RANK_NAMES]
    if len(numbered_levels) > 1:
        columns.levels = [index for _, index in sorted(numbered_levels.items())]
    elif len(named_levels) > 1 and any(keys[index].startswith(("sub", "division")) for index in named_levels):
        is_reversed = _get_level_rank(keys[named_levels[0]]) > 0
        columns.levels = (
            sorted(named_levels, key=lambda index: _get_level_rank(keys[index])) if is_reversed else named_levels
        )
    for level in columns.levels:
        stem = re.sub("(?:name|label|term)$", "", keys[level])
        if codes := [keys.index(stem + suffix) for suffix in _CODE_SUFFIXES if stem + suffix in keys]:
            columns.level_codes[level] = codes[0]
    for index, (name, key) in enumerate(zip(header, keys, strict=True)):
        role, tag = get_column_role(key), ""
        if (
            not role
            and (tagged := _LANGUAGE_TAGGED.fullmatch(name))
            and get_column_role(normalize_column_name(tagged[1])) in _MULTILINGUAL_ROLES
        ):
            role, tag = get_column_role(normalize_column_name(tagged[1])), tagged[2].lower()
        if role and index not in (*columns.levels, *columns.level_codes.values()):
            columns.roles.setdefault(role, []).append((index, tag))
    roles = columns.roles
    for role in ("parent", "notation"):
        if (fallback_columns := roles.pop(f"other_{role}", None)) and not columns.levels:
            roles.setdefault(role, fallback_columns)
    for fallback_role in ("topic", "other_label", "description"):
        if "label" not in roles and fallback_role in roles and not (columns.levels or "path" in roles):
            roles["label"] = (
                roles.pop(fallback_role)[:1] if not roles[fallback_role][0][1] else roles.pop(fallback_role)
            )
    if "label" in roles:
        roles.pop("other_label", None)
    if "description" in roles:
        roles.setdefault("note", []).extend(roles["description"])
    return columns


def _get_level_rank(key: str) -> int:
    """Return the depth that `key` implies: -1 for a main category, 1 for a subcategory, 2 for a subsubcategory."""
    prefix = match[1] if (match := _NAMED_LEVEL.fullmatch(key)) else ""
    return -1 if prefix in ("main", "top") else prefix.count("sub")


def get_column_role(key: str) -> str:
    """Return the role of the normalized header `key`, or "" if it has none."""
    match = _ROLE.fullmatch(key)
    return match.lastgroup or "" if match else ""


def detect_columns(table: Table) -> tuple[Table, ColumnLayout] | None:
    """Return the data rows of `table` and their column layout, or None if it is a plain list or outline."""
    widths = [max(index for index, cell in enumerate(row) if cell) + 1 for row in table.rows[:1000]]
    if table_with_header := table.split_header(is_taxonomy_column):
        columns = parse_header(table_with_header.header)
        title_row_count = len(table.rows) - len(table_with_header.rows) - 1
        known_column_count = sum(map(len, columns.roles.values())) + len(columns.levels)
        is_first_wide_row = title_row_count == next((index for index, width in enumerate(widths) if width > 1), None)
        if known_column_count > 1 or (
            is_first_wide_row and sum(width > 1 for width in widths) > len(widths) / 2 and not title_row_count
        ):
            _replace_constant_label_column(table_with_header, columns)
            if not (columns.levels or {"label", "path"} & columns.roles.keys()):
                assigned_indices = {index for role_columns in columns.roles.values() for index, _ in role_columns}
                if unassigned_indices := [
                    index
                    for index, name in enumerate(table_with_header.header)
                    if name and index not in assigned_indices
                ]:
                    columns.roles["label"] = [(unassigned_indices[0], "")]
            if columns.levels or {"label", "path", "id", "notation"} & columns.roles.keys():
                return table_with_header, columns
    start = next((index for index, width in enumerate(widths[:20]) if width > 1), None)
    if start is None:
        return None
    width = min(max(map(len, table.rows)), MAX_DEPTH)
    rows = [row[:width] + [""] * (width - len(row)) for row in table.rows]
    if inferred := _infer_columns(rows, start, table):
        id_index = inferred.get_index("id") or 0
        has_codes = all(_CODE.fullmatch(row[id_index]) for row in rows[start + 1 : start + 50])
        start += has_codes and not _CODE.fullmatch(rows[start][id_index])  # skip an unrecognized header
        start *= "id" in inferred.roles  # without ids, a single-cell row is a category, not a title
        return replace(table, rows=rows[start:], lines=table.lines[start:]), inferred
    first_cells = [row[0] for row in rows if row[1]]
    is_indented = table.delimiter != "\t" and sum(not cell for cell in first_cells) > len(first_cells) / 2
    has_repeated_roots = (
        len(set(first_cells)) <= len(first_cells) / 2 and len(first_cells) > len(rows) / 2 and all(first_cells)
    )
    has_uniform_width = len({len(row) for row in table.rows}) == 1
    if is_indented or (has_repeated_roots and has_uniform_width and not table.has_space_after_delimiter):
        return replace(table, rows=rows), ColumnLayout(levels=list(range(width)))
    return None


def _replace_constant_label_column(body: Table, columns: ColumnLayout) -> None:
    """If the label column has the same value in all rows, it names the list: use another text column instead."""
    label_index, rows = columns.get_index("label"), body.rows
    if label_index is None or len(rows) < 2 or not rows[0][label_index]:
        return
    if all(row[label_index] == rows[0][label_index] for row in rows):
        for index, name in enumerate(body.header):
            cells = {row[index] for row in rows[:1000]}
            role = get_column_role(normalize_column_name(name))
            is_text = len(cells) > 1 and all(cells) and not all(map(_CODE.fullmatch, cells))
            if is_text and role in ("", "label", "topic", "other_label", "description"):
                columns.roles["label"] = [(index, "")]
                return


def _infer_columns(rows: list[list[str]], start: int, table: Table) -> ColumnLayout | None:
    """Infer the layout of a table without a header, or return None.

    Recognizes `id, label[, parent or notation]` (Annif has the notation), `label, parent` and `label, id`.
    """
    first_cells = {row[0] for row in rows}
    sample = rows[start : start + 5000]

    def is_mostly(index: int, predicate: Callable[[str], object]) -> bool:
        """Return whether 80% of the non-empty cells satisfy `predicate`; the first may be a header and is exempt."""
        matches = [bool(predicate(row[index])) for row in sample if index < len(row) and row[index]]
        return any(matches) and sum(matches[1:]) >= 0.8 * len(matches[1:])

    if sum(not row[0] for row in sample) > len(sample) / 20 or len(first_cells) <= len(rows) / 2:
        return None
    has_second_column = sum(bool(row[1]) for row in sample) >= 0.9 * len(sample)
    id_and_label = {"id": [(0, "")], "label": [(1, "")]}
    if has_second_column and is_mostly(
        2, lambda cell: cell in first_cells or normalize_integer(cell) in first_cells or cell in ("0", "-1")
    ):
        return ColumnLayout(id_and_label | {"parent": [(2, "")]})
    if has_second_column and is_mostly(0, str.isdecimal if table.has_space_after_delimiter else _CODE.fullmatch):
        return ColumnLayout(id_and_label | {"notation": [(2, "")]} if is_mostly(2, _CODE.fullmatch) else id_and_label)
    if table.has_space_after_delimiter:
        return None
    if is_mostly(1, first_cells.__contains__) and not all(row[0] == row[1] for row in sample):
        return ColumnLayout({"label": [(0, "")], "parent": [(1, "")]})
    if has_second_column and is_mostly(1, _CODE.fullmatch):
        return ColumnLayout({"label": [(0, "")], "id": [(1, "")]})
    return ColumnLayout(id_and_label) if has_second_column and table.delimiter == "\t" else None
