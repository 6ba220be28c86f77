"""Writes label updates into an xlsx workbook. Only the changed rows of its sheets differ from the source."""

import io
import posixpath
import re
import zipfile

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from pressmark.export.copies.patch import Patch, UnwritableError, UpdatesByIndex
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.copies.source_text import Edit, SourceText, apply_edits
from pressmark.export.copies.table_cells import Cells, Sheet, compute_cells
from pressmark.export.xlsx_writer import MAX_CELL_LENGTH, escape_cell_text
from pressmark.readers.parsers.element_text import get_attributes
from pressmark.readers.parsers.tables import NumberedRow
from pressmark.readers.parsers.workbooks import find_merged_cells
from pressmark.utils.normalization import replace_invalid_characters

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.S)
_REFERENCE = re.compile(r"""\sr=["']([A-Z]*)(\d+)""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_FORMULA = re.compile(r"<(?:\w+:)?f\b")
_LAST_COLUMN = re.compile(r"""<(?:\w+:)?dimension\s+ref=["'][A-Z]+\d+:([A-Z]+)""")


def patch_workbook(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied. Cells with a formula, and cells merged across rows, are not changed."""
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        part_names, parts = _find_sheet_parts(archive), dict[str, _SheetPart]()

        def get_part(sheet: Sheet) -> _SheetPart:
            if (name := part_names[sheet.table.sheet]) not in parts:
                parts[name] = _SheetPart(archive.read(name))
            return parts[name]

        def check_cell(sheet: Sheet, row: NumberedRow, column: int) -> None:
            get_part(sheet).check_cell(row[0], column)

        sheets, patch = compute_cells(file, updates, check_cell)
        contents = {
            part_names[sheet.table.sheet]: get_part(sheet).write_cells(sheet.cells, sheet.table.header_line)
            for sheet in sheets
            if sheet.cells
        }
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as output:
            for member in archive.infolist():
                content = contents.get(member.filename) or archive.read(member)
                output.writestr(member, content)
    patch.content = buffer.getvalue() if contents else file.content
    return patch


def _find_sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the name of each sheet's member in `archive`, by sheet name."""

    def read_attributes(member: str, tag: str) -> list[dict[str, str]]:
        root = etree.fromstring(archive.read(member), etree.XMLParser(resolve_entities=False))
        return list(map(get_attributes, root.iter(f"{{*}}{tag}")))

    targets = {item["id"]: item["target"] for item in read_attributes("xl/_rels/workbook.xml.rels", "Relationship")}
    return {
        sheet["name"]: posixpath.normpath(posixpath.join("/xl", targets[sheet["id"]])).lstrip("/")
        for sheet in read_attributes("xl/workbook.xml", "sheet")
        if sheet.get("id") in targets
    }


class _SheetPart:
    def __init__(self, data: bytes) -> None:
        self._source = SourceText(data)
        self._rows: dict[int, re.Match[str]] = {}
        line = 0
        for row in _ROW.finditer(self._source.text):
            line = int(reference[2]) if (reference := _REFERENCE.search(row[2])) else line + 1
            self._rows[line] = row
        self._merged_cells = {
            (merged_line, cell.column)
            for cell in find_merged_cells(io.BytesIO(data))
            if cell.last_line > cell.first_line
            for merged_line in range(cell.first_line, min(cell.last_line, line) + 1)
        }

    def check_cell(self, line: int, column: int) -> None:
        name = f"{get_column_letter(column + 1)}{line}"
        if (line, column) in self._merged_cells:
            raise UnwritableError(f"the cell {name} is merged across rows")
        if (cell := self._find_cells(line).get(column)) and _FORMULA.search(cell[3] or ""):
            raise UnwritableError(f"the cell {name} has a formula")

    def write_cells(self, cells: Cells, header_line: int) -> bytes:
        text, edits = self._source.text, []
        for line, values in cells.items():
            row, old_cells = self._rows[line], self._find_cells(line)
            if spans := _SPANS.search(text, *row.span(2)):  # an optional hint, which a new cell makes wrong
                edits.append(Edit(*spans.span()))
            for column, value in sorted(values.items()):
                previous = old_cells.get(max((index for index in old_cells if index <= column), default=-1))
                # A new header cell looks like its neighbour.
                is_styled = column in old_cells or line == header_line
                style = _STYLE.search(previous[2]) if previous and is_styled else None
                markup = _format_cell(
                    row[1], f"{get_column_letter(column + 1)}{line}", style[0] if style else "", value
                )
                end = previous.end() if previous else row.start(3)
                edits.append(Edit(old_cells[column].start() if column in old_cells else end, end, markup))
        width = max(column for values in cells.values() for column in values) + 1
        if (dimension := _LAST_COLUMN.search(text)) and column_index_from_string(dimension[1]) < width:
            edits.append(Edit(*dimension.span(1), get_column_letter(width)))
        return self._source.encode_text(apply_edits(text, edits))

    def _find_cells(self, line: int) -> dict[int, re.Match[str]]:
        cells, column = {}, -1
        for cell in _CELL.finditer(self._source.text, *self._rows[line].span()):
            column = column_index_from_string(match[1]) - 1 if (match := _REFERENCE.search(cell[2])) else column + 1
            cells[column] = cell
        return cells


def _format_cell(prefix: str, reference: str, style: str, value: str) -> str:
    """Return a cell that holds `value` as an inline string, which is never evaluated."""
    if len(value.encode("utf-16-le", "surrogatepass")) // 2 > MAX_CELL_LENGTH:
        raise UnwritableError(f"the labels in the cell {reference} exceed {MAX_CELL_LENGTH:,} characters")
    if not value:
        return f'<{prefix}c r="{reference}"{style}/>'
    text = escape_cell_text(replace_invalid_characters(value.replace("\x0b", "\n")))
    content = f"<{prefix}is><{prefix}t>{text}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{reference}"{style} t="inlineStr">{content}</{prefix}c>'
