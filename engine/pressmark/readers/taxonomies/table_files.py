"""Taxonomy readers for delimited text and xlsx, which fall back to the outline parser if no columns are detected."""

import re
from collections.abc import Iterable

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.parsers.tables import Table, parse_table
from pressmark.readers.parsers.workbooks import read_workbook
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.taxonomies.columns import detect_columns, is_taxonomy_column
from pressmark.readers.taxonomies.line_formats import parse_mesh_tree_table
from pressmark.readers.taxonomies.outlines import parse_outline, parse_typed_outline
from pressmark.readers.taxonomies.tabular import parse_category_table
from pressmark.readers.taxonomies.text_source import read_taxonomy_text
from pressmark.readers.taxonomies.thesaurus import parse_relation_table
from pressmark.readers.taxonomies.total_rows import drop_total_row
from pressmark.taxonomy import Category
from pressmark.utils.normalization import normalize_newlines

_LIST_MARKER = re.compile(r"^\s*(?:[^\w\s]|o|[\d.]+[.)]|\w{1,4}[.)])\t")  # as word processors copy it


def read_table_or_outline(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
    """Return the categories of a text file. Raises ReadError for invalid quoting in a table, but not in a list."""
    text = read_taxonomy_text(source, warnings)
    try:
        table = parse_table(text, is_known_column=is_taxonomy_column, progress=progress.make_subrange(0, 0.4))
    except ReadError as error:
        valid_text = "\n".join(_split_lines(text)[: (error.line or 1) - 1])
        if detect_columns(parse_table(valid_text, is_known_column=is_taxonomy_column)):
            raise
        table = Table([], [])  # in a list, a quotation mark is part of a label
    return read_table_categories(table, language, warnings, progress.make_subrange(0.4, 1)) or parse_outline(
        _split_lines(text), warnings
    )


def read_typed_list(text: str) -> Iterable[Category]:
    """Return the categories of typed or pasted `text`. Only tabs between cells, as from a spreadsheet, make a table."""
    lines = _split_lines(text)
    if any("\t" in _LIST_MARKER.sub("", line).strip() for line in lines) and (
        categories := read_table_categories(parse_table(text, "\t"), "", [], NO_PROGRESS)
    ):
        return categories
    return parse_typed_outline(lines)


def read_xlsx(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
    """Return the categories of the first sheet with a known header, else of the sheet with the most rows."""
    sheets = read_workbook(source.read(), progress.make_subrange(0, 0.8))
    if not sheets:
        return ()
    sheet = next(filter(_has_known_header, sheets), max(sheets, key=lambda table: len(table.rows)))
    if len(sheets) > 1:
        warnings.append(f"Of the workbook's {len(sheets)} sheets, only {sheet.sheet} was read.")
    categories = read_table_categories(sheet, language, warnings, progress.make_subrange(0.8, 1))
    return categories or parse_outline([" ".join(row) for row in sheet.rows], warnings)


def _has_known_header(table: Table) -> bool:
    detected = detect_columns(table)
    return bool(detected and detected[0].header)


def read_table_categories(
    table: Table, language: str, warnings: list[str], progress: Progress
) -> Iterable[Category] | None:
    """Return the categories of `table`, or None if it is a plain list or outline."""
    table = drop_total_row(table, warnings)
    if thesaurus := parse_relation_table(table):
        return thesaurus
    detected = detect_columns(table)
    if not (detected and detected[0].header) and (mesh_tree := parse_mesh_tree_table(table)):
        return mesh_tree
    return parse_category_table(*detected, language, warnings, progress) if detected else None


def _split_lines(text: str) -> list[str]:
    return normalize_newlines(text).split("\n")
