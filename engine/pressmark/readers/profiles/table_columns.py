"""Finds the header of a table of records, which may span several rows, and infers the role of each column."""

import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from pressmark.documents import DETAIL_FIELDS, LEARNED_FIELDS
from pressmark.readers.parsers.tables import MAX_HEADER_ROW, Table, normalize_column_name
from pressmark.readers.profiles.field_roles import IGNORED, infer_role_from_name
from pressmark.readers.profiles.subject_headings import normalize_scheme_name
from pressmark.utils.normalization import normalize_whitespace

EXPORT_COLUMNS = frozenset(("assigned", "origin", "origins", "probability", "probabilities"))
MIN_PROSE_WORD_COUNT = 8  # an unknown column with this mean word count is treated as text
MAX_EXTRA_HEADER_ROW_COUNT = 4
_COMPOUND_COLUMN_KEY = re.compile(r"[a-z]{2,12}(?:title|abstract|description|subjects?|category|keywords)")
_COMPOUND_ID_KEY = re.compile(r"(?:bib|biblio|book|object|record|work)(?:id|no|nr|num|number)")
# The number of a container or a part does not identify the record.
_CONTAINER_KEY = re.compile(r"box|container|drawer|folder|reel|page|vol|issue|part|extent|eadid")
# A column that describes another column, such as "Subject 1 source", "Description level" or "Dates label".
_QUALIFIER_KEY = re.compile(
    r".(?:type|source|authority|vocabulary|scheme|count|positions?|level|relator|role|certainty|recordid)\d*$"
    r"|^dates?label"
)
_MARC_COLUMN = re.compile(r"(\d{3})(?:[\d_# \\]{0,3}?[$|_ ]?([a-z\d]))?")
_NAME_BY_MARC_FIELD = {  # a tag without a subfield code counts as subfield a
    "001a": "id",
    "020a": "isbn",
    "050a": "LCC",
    "080a": "UDC",
    "082a": "DDC",
    "245a": "title",
    "245b": "subtitle",
    "520a": "abstract",
    "650a": "subject",
    "653a": "keywords",
    "655a": "genre",
    **dict.fromkeys(("100a", "110a", "700a"), "author"),
    **dict.fromkeys(("260c", "264c"), "date"),
    **dict.fromkeys(("500a", "505a"), "notes"),
}
_NAME_BY_WEB_OF_SCIENCE_TAG = {
    "UT": "id",
    "TI": "title",
    "AB": "abstract",
    "AU": "author",
    "PY": "year",
    "BN": "isbn",
    "DE": "keywords",
    "ID": "Keywords Plus",
    "WC": "WoS Categories",
    "SC": "Subject Areas",
    "SO": "Source",
    "C1": "Addresses",
    "CR": "Citations",
}


def is_known_column(key: str) -> bool:
    """Return whether `key`, a name normalized by `normalize_column_name`, is evidence of a header row."""
    return (
        infer_role_from_name(key) not in ("", IGNORED)
        or key in EXPORT_COLUMNS
        or bool(_COMPOUND_COLUMN_KEY.fullmatch(key))
    )


def is_tag_header(row: Sequence[str]) -> bool:
    """Return whether `row` names its columns by MARC tags (`245$a`) or by Web of Science tags (`TI`)."""
    return _translate_tags(row) is not None


def _translate_tags(row: Sequence[str]) -> list[str] | None:
    """Return `row` with field names in place of its tags, or None if it is not a header of tags."""
    if "TI" in row and len(_NAME_BY_WEB_OF_SCIENCE_TAG.keys() & row) > 2:
        return [_NAME_BY_WEB_OF_SCIENCE_TAG.get(tag, tag) for tag in row]
    fields = [match[1] + (match[2] or "a") if (match := _MARC_COLUMN.fullmatch(cell)) else "" for cell in row]
    if "245a" in fields and len(_NAME_BY_MARC_FIELD.keys() & fields) > 1 and fields.count("") <= len(row) / 2:
        return [_NAME_BY_MARC_FIELD.get(field, cell) for field, cell in zip(fields, row, strict=True)]
    return None


def split_record_header(table: Table) -> Table | None:
    """Return `table` with a header combined from all its header rows, or None if no row has a known column name."""
    scores: list[tuple[bool, int]] = []
    for index, row in enumerate(table.rows[:MAX_HEADER_ROW]):
        if not any(count > 1 for _, count in scores) and (names := _translate_tags(row)):
            return table.split_at_row(index, names)
        # A row of group names repeats them, and has no title column.
        keys = set(filter(is_known_column, map(normalize_column_name, row)))
        scores.append(("title" in keys and len(keys) > 1, len(keys)))
    if not any(count for _, count in scores):
        return None
    index = scores.index(max(scores))
    header = table.rows[index]
    body = table.split_at_row(index, header)
    if index and _is_subheader(table.rows[index - 1], header):
        header = _combine_names(table.rows[index - 1], header)
    elif len(body.rows) > 1 and _is_subheader(header, body.rows[0]) and _names_columns(body):
        index, header = index + 1, _combine_names(header, body.rows[0])
    # Import templates name each column several times: a field code, a caption, a description.
    following_rows = table.rows[index + 1 : index + 2 + MAX_EXTRA_HEADER_ROW_COUNT]
    synonym_rows = list(takewhile(lambda row: _has_same_roles(header, row), following_rows))
    if len(synonym_rows) < len(following_rows):
        for row in synonym_rows:
            pairs = zip_longest(header, row, fillvalue="")
            header = [old if _infer_role(old) and not _infer_role(new) else new or old for old, new in pairs]
        index += len(synonym_rows)
    return table.split_at_row(index, header)


def _is_subheader(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Return whether `lower` names the parts of a group in `upper`, and leaves the title or the id to `upper`."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    has_shared_column = any(_infer_role(top) in ("id", "title") and bottom in ("", top) for top, bottom in pairs)
    return has_shared_column and sum(map(bool, upper)) > 1 and any(bottom and not top for top, bottom in pairs[1:])


def _names_columns(body: Table) -> bool:
    """Return whether the first row of `body` has no title and no value that recurs in its column, unlike a record."""
    first_row, *rows = body.rows[:200]
    return not any(
        cell and cell != name and (_infer_role(name) in ("id", "title") or any(row[column] == cell for row in rows))
        for column, (name, cell) in enumerate(zip(body.header, first_row, strict=False))
    )


def _combine_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    names, group = [], ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        group = top or (group if bottom else "")
        if bottom in ("", group) or (_infer_role(group) not in ("", IGNORED) and not _infer_role(bottom)):
            names.append(group)
        else:
            names.append(bottom if _infer_role(bottom) else f"{group} {bottom}".strip())
    return names


def _has_same_roles(header: Sequence[str], row: Sequence[str]) -> bool:
    """Return whether most cells of `row` under the known names of `header` are column names with the same role."""
    roles = [(_infer_role(name), cell) for name, cell in zip(header, row, strict=False)]
    if any(role in ("id", "title") and cell[-1:].isdigit() for role, cell in roles):  # "Title 1" is a record
        return False
    matches = [_infer_role(cell) == role for role, cell in roles if role not in ("", IGNORED)]
    return sum(matches) >= max(2, len(matches) / 2)


def _infer_role(name: str) -> str:
    role, key = infer_role_from_name(name), normalize_column_name(name)
    is_unrelated = _CONTAINER_KEY.match(key) if role == "id" else role and _QUALIFIER_KEY.search(key)
    return IGNORED if is_unrelated else role


def infer_column_roles(table: Table) -> list[str]:
    """Return the role of each column of `table`: "id", "labels", a learned or detail field, or "" for any other."""
    keys = list(map(normalize_column_name, table.header))
    roles = list(map(_infer_role, table.header))
    has_title = any(role == "title" and key != "name" for role, key in zip(roles, keys, strict=True))
    for column, role in enumerate(roles):
        cells = [row[column] for row in table.rows[:200] if row[column]]
        is_prose = sum(len(cell.split()) for cell in cells) >= MIN_PROSE_WORD_COUNT * (len(cells) or 1)
        if role == "id" and is_prose:  # bibliographic references, not ids
            roles[column] = ""
        elif not role and is_prose and len(set(cells)) > len(cells) / 2:
            roles[column] = "body"
        elif keys[column] == "name" and has_title:
            roles[column] = ""
        elif "id" not in roles and (keys[column] in ("path", "filepath") or _COMPOUND_ID_KEY.fullmatch(keys[column])):
            roles[column] = "id"
    return [role if role in ("id", "labels", *LEARNED_FIELDS, *DETAIL_FIELDS) else "" for role in roles]


def get_scheme_name(column_name: str) -> str:
    """Return the scheme of a label column: `Subject 1` and `Subject 2` share one; `dc.subject.lcsh[en]` is LCSH."""
    pattern = r"(?i)^(?:dc|dcterms)[.:](?:subject\.)?|\[.*|[ _]*\d+$|[ _]\(?\d+\)?(?=[ _]|$)|_uris$"
    return normalize_scheme_name(re.sub(pattern, "", normalize_whitespace(column_name)))
