"""Writes label updates into a CSV or TSV file; all other cells keep their bytes."""

import re
from functools import cache

from pressmark.export.copies.patch import Patch, UnwritableError, UpdatesByIndex
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.copies.source_text import Edit, SourceText, apply_edits
from pressmark.export.copies.table_cells import Sheet, compute_cells
from pressmark.readers.parsers.tables import NumberedRow
from pressmark.utils.cell_escaping import escape_formula

_NEWLINE = re.compile(r"\r\n?|\n")


def patch_delimited(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied. It becomes UTF-8 if its encoding lacks a character of a new label."""
    source = SourceText(file.content)
    text = source.text
    line_starts = [0, int(text.startswith("\ufeff")), *(match.end() for match in _NEWLINE.finditer(text)), len(text)]

    def find_cells(sheet: Sheet, line: int) -> list[tuple[int, int]]:
        """Return the range of each cell in the row that starts at `line`."""
        spans, offset, delimiter = [], line_starts[line], sheet.table.delimiter
        while cell := _compile_cell_pattern(delimiter).match(text, offset):
            spans.append(cell.span())
            if text[cell.end() : cell.end() + 1] != delimiter:
                break
            offset = cell.end() + 1
        return spans

    def check_cell(sheet: Sheet, row: NumberedRow, column: int) -> None:
        line, cells = row
        # The reader pads short rows, and guesses the cells of a row with unbalanced quotation marks.
        filled = [bool(text[start:end].strip(' "\t')) for start, end in find_cells(sheet, line)]
        if any(cell and not (index < len(filled) and filled[index]) for index, cell in enumerate(cells)):
            raise UnwritableError(f"the quotation marks in line {line} are not balanced")

    sheets, patch = compute_cells(file, updates, check_cell)
    edits = []
    for sheet in sheets:
        delimiter = sheet.table.delimiter
        width = max(column.column for column in sheet.columns) + 1 if sheet.has_new_columns else 0
        for line in {*sheet.cells, *(line for line, _ in sheet.rows if width)}:
            spans, values = find_cells(sheet, line), sheet.cells.get(line, {})
            for column, value in values.items():
                if column < len(spans):
                    start, end = spans[column]
                    edits.append(Edit(start, end, _format_cell(value, delimiter, text[start:end].startswith('"'))))
            new_columns = range(len(spans), max(width, max(values, default=-1) + 1))
            cells = (delimiter + _format_cell(values.get(column, ""), delimiter, False) for column in new_columns)
            edits.append(Edit(spans[-1][1], spans[-1][1], "".join(cells)))
    content = apply_edits(text, edits)
    # Spreadsheet programs read a file without a byte order mark in a legacy encoding.
    needs_mark = text.isascii() and not content.isascii() and file.format == "CSV" and source.encoding == "utf-8"
    try:
        patch.content = source.encode_text("\ufeff" * needs_mark + content)
    except UnicodeEncodeError:
        patch.content = content.encode("utf-8-sig", "surrogateescape")
    return patch


@cache
def _compile_cell_pattern(delimiter: str) -> re.Pattern[str]:
    escaped = re.escape(delimiter)
    return re.compile(rf' *"(?:[^"]++|"")*+"(?=[{escaped}\r\n]|\Z)|[^{escaped}\r\n]*')


def _format_cell(value: str, delimiter: str, is_quoted: bool) -> str:
    value = escape_formula(value)
    needs_quotes = is_quoted or re.search(rf'[{re.escape(delimiter)}"\r\n]', value)
    return '"' + value.replace('"', '""') + '"' if needs_quotes else value
