"""Parsers for thesauri that state relations with codes such as BT and NT: printed, or one relation per table row."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pressmark.readers.parsers.tables import MAX_HEADER_ROW, Table
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.terms import (
    RELATION_CODE_SETS,
    ROLE_BY_RELATION_CODE,
    Term,
    build_term_categories,
    make_term,
)
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import normalize_integer

_RELATION = re.compile(r"([A-Z]{1,3})(\d?)(?::\s*|\s+)(\S.*)")
_IDENTIFIER = re.compile(r"\S*\d\S*")
_TARGET_HEADER = re.compile(r"2$|target|related|object", re.IGNORECASE)
_MAX_RELATION_COLUMN_INDEX = 5
_SAMPLE_ROW_COUNT = 200


def parse_printed_thesaurus(entries: Sequence[tuple[int, str]]) -> list[Category] | None:
    """Return the preferred terms of the (indent, line) `entries`, or None if they are not a thesaurus.

    An indented line without a code continues the last relation.
    """
    matches = [_RELATION.fullmatch(line) for _, line in entries]
    codes = [match[1] for match in matches if match]
    roles = max(RELATION_CODE_SETS, key=lambda code_set: sum(code in code_set for code in codes))
    min_indent = min((indent for indent, _ in entries), default=0)
    relations = [
        (indent, match[1]) for (indent, _), match in zip(entries, matches, strict=True) if match and match[1] in roles
    ]
    # A stray NT or SN may be an abbreviation or a class, and so may any code in a list of other codes.
    relation_roles = {roles[code] for _, code in relations} - {"note"}
    is_indented = all(indent > min_indent for indent, _ in relations)
    if len(relations) < max(3, len(entries) / 5, len(codes) / 2) or len(relation_roles) < 2 - is_indented:
        return None
    terms: list[Term] = []
    role = ""
    for (indent, line), match in zip(entries, matches, strict=True):
        if match and match[1] in roles:
            role, line = "ignored" if match[2].strip("1") else roles[match[1]], match[3]  # BT2 is a grandparent
        elif indent == min_indent:
            terms.append(make_term(label=line))
            role = "ignored"
        if terms:
            terms[-1][role].append(line)
    return build_term_categories(terms)


def parse_relation_table(table: Table) -> list[Category] | None:
    """Return the terms of a table of (term, relation code, related term) rows, or None if it is not one.

    Either term may have an id column as well.
    """
    if (position := _find_relation_column(table.rows[:_SAMPLE_ROW_COUNT])) is None:
        return None
    start, relation_index = position
    width = max(map(len, table.rows))
    rows = [row + [""] * (width - len(row)) for row in table.rows[start:]]
    sample = [row for row in rows if row[relation_index]][:_SAMPLE_ROW_COUNT]
    subject_columns = _find_term_columns(sample, range(relation_index))
    target_columns = _find_term_columns(sample, range(relation_index + 1, width))
    if not (subject_columns and target_columns):  # both terms are on one side of the relation column
        subject_columns = subject_columns or target_columns
        other_indices = sorted(set(range(width)) - {relation_index, *subject_columns.values()})
        if not (target_columns := _find_term_columns(sample, other_indices)):
            return None
    header = table.rows[start - 1] if start else []
    subject_is_target, target_is_target = (
        any(_TARGET_HEADER.search(header[index]) for index in columns.values() if index < len(header))
        for columns in (subject_columns, target_columns)
    )
    if subject_is_target and not target_is_target:
        subject_columns, target_columns = target_columns, subject_columns
    terms: list[Term] = []
    for row in rows:
        subject, target = (
            {role: normalize_integer(normalize_name(row[index])) for role, index in columns.items()}
            for columns in (subject_columns, target_columns)
        )
        if any(subject.values()):  # otherwise the row continues the previous term
            terms.append(make_term(**subject))
        role = ROLE_BY_RELATION_CODE.get(_normalize_code(row[relation_index]), "ignored")
        if terms and any(target.values()):
            is_reference = role in ("parent", "narrower", "use")
            target_id = target.get("id", "") if is_reference and "id" in subject_columns else ""
            terms[-1][role].append(target_id or target.get("label") or target["id"])
            if target_id and target.get("label"):
                terms.insert(-1, make_term(**target))
    return build_term_categories(terms)


def _normalize_code(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell[:10]).upper().rstrip(".:")


def _find_relation_column(rows: list[list[str]]) -> tuple[int, int] | None:
    """Return (index of the first data row, index of the column of relation codes), or None."""
    for column in range(min(max(map(len, rows), default=0), _MAX_RELATION_COLUMN_INDEX + 1)):
        cells = [
            (index, _normalize_code(row[column])) for index, row in enumerate(rows) if len(row) > column and row[column]
        ]
        has_header = bool(cells) and cells[0][1] not in ROLE_BY_RELATION_CODE and cells[0][0] < MAX_HEADER_ROW
        roles = [ROLE_BY_RELATION_CODE.get(cell) for _, cell in cells[has_header:]]
        is_unique_key = not column and len({cell for _, cell in cells}) == len(rows)  # notations such as TE, TG, TS
        if (
            not is_unique_key
            and len(roles) > 1
            and roles.count(None) <= len(roles) / 5
            and {"parent", "narrower"}.intersection(roles)
        ):
            return cells[0][0] + 1 if has_header else 0, column
    return None


def _find_term_columns(rows: list[list[str]], indices: Iterable[int]) -> dict[str, int]:
    """Return the first id column and the first label column among `indices`, by role."""
    columns: dict[str, int] = {}
    for index in indices:
        if cells := [row[index] for row in rows if row[index]]:
            columns.setdefault("id" if all(map(_IDENTIFIER.fullmatch, cells)) else "label", index)
    return columns
