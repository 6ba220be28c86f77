"""Parsers for tables in markup: OpenDocument, Excel 2003 SpreadsheetML, FileMaker FMPXMLRESULT and HTML."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from datetime import datetime

from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes, get_local_name
from pressmark.readers.parsers.number_formats import format_cell, format_displayed_number
from pressmark.readers.parsers.tables import MergedCell, Table, build_sheet
from pressmark.readers.sources.source import LimitExceededError

_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_CALC_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
ODS_TAGS = (_STYLE + "table-properties", _TABLE + "table-row", _TABLE + "table")
MAX_COLUMN_COUNT = 16_384
MAX_ROW_COUNT = 1 << 20
MAX_REPEATED_CELL_COUNT = 10_000_000


def is_xml_table(root: Element) -> bool:
    return root.tag == _EXCEL + "Workbook" or get_local_name(root.tag) == "fmpxmlresult" or _is_flat_ods(root)


def _is_flat_ods(root: Element) -> bool:
    return "opendocument.spreadsheet" in root.get(_OFFICE + "mimetype", "")


def parse_xml_tables(root: Element) -> list[Table]:
    """Return one Table per non-empty worksheet under `root`, for which `is_xml_table` is true."""
    if _is_flat_ods(root):
        from lxml import etree

        tables = parse_ods_sheets([element for _, element in etree.iterwalk(root, tag=ODS_TAGS)])
    else:
        tables = map(_parse_positional_sheet, root.findall(_EXCEL + "Worksheet") or [root])
    return [table for table in tables if table.rows]


def _parse_count(text: str | None, default: int = 1, maximum: int = MAX_COLUMN_COUNT) -> int:
    """Return the positive integer in the attribute value `text`, at most `maximum`; `default` if there is none."""
    return min(int(text[:9]), maximum) or default if text and text.isdecimal() else default


def _parse_positional_sheet(sheet: Element) -> Table:
    """Excel omits empty rows and cells and gives the next an `Index`. FileMaker repeats a field as several values."""
    rows, merged_cells, line = [(0, [field.get("NAME", "") for field in sheet.iter("{*}FIELD")])], [], 0
    for row in sheet.iter("{*}Row", "{*}ROW"):
        line = max(line + 1, _parse_count(get_attributes(row).get("index"), maximum=MAX_ROW_COUNT))
        cells: list[str] = []
        for cell in row:
            attributes = get_attributes(cell)
            cells += [""] * (_parse_count(attributes.get("index")) - 1 - len(cells))
            if row_count := _parse_count(attributes.get("mergedown"), 0):
                merged_cells.append(MergedCell(line, line + row_count, len(cells)))
            values = ("".join(map(str, value.itertext())) for value in cell if get_local_name(value.tag) == "data")
            cells.append("\n".join(values).strip())
            cells += [""] * min(_parse_count(attributes.get("mergeacross"), 0), MAX_COLUMN_COUNT - len(cells))
        rows.append((line, cells))
    return build_sheet(get_attributes(sheet).get("name", ""), rows, merged_cells)


def parse_ods_sheets(
    elements: Iterable[Element], report_progress: Callable[[], None] = lambda: None, max_rows: int | None = None
) -> Iterator[Table]:
    """Yield the visible sheets, given the `elements` with ODS_TAGS in the order of their end tags. Clears the rows."""
    hidden_styles: set[str | None] = set()
    rows: list[tuple[int, list[str]]] = []
    merged_cells: list[MergedCell] = []
    line, repeated_cell_count = 1, 0
    for element in elements:
        report_progress()
        if element.tag == _TABLE + "table-row":
            cells = _parse_ods_row(element, line, merged_cells) if max_rows is None or len(rows) < max_rows else []
            repeat_count = _parse_count(element.get(_TABLE + "number-rows-repeated"), maximum=MAX_ROW_COUNT)
            repeated_cell_count += (repeat_count - 1) * len(cells)
            if repeated_cell_count > MAX_REPEATED_CELL_COUNT:
                raise LimitExceededError(f"repeats more than the limit of {MAX_REPEATED_CELL_COUNT:,} cells")
            if cells:
                rows += [(line + offset, cells.copy()) for offset in range(repeat_count)]
            line += repeat_count
            element.clear()
        elif element.tag == _TABLE + "table":
            if element.get(_TABLE + "style-name") not in hidden_styles:
                yield build_sheet(element.get(_TABLE + "name", ""), rows, merged_cells)
            rows, merged_cells, line = [], [], 1
        elif element.get(_TABLE + "display") == "false":
            hidden_styles.update(style.get(_STYLE + "name") for style in element.iterancestors(_STYLE + "style"))


def _parse_ods_row(row: Element, line: int, merged_cells: list[MergedCell]) -> list[str]:
    """Return the cells of `row` up to the last non-empty one, and append its merged cells to `merged_cells`."""
    cells: list[str] = []
    column = 0
    for cell in row:
        repeat_count = _parse_count(cell.get(_TABLE + "number-columns-repeated"))
        if column < MAX_COLUMN_COUNT and cell.tag == _TABLE + "table-cell" and (text := _format_ods_cell(cell)):
            cells += [""] * (column - len(cells)) + [text] * repeat_count
            if (row_count := _parse_count(cell.get(_TABLE + "number-rows-spanned"))) > 1:
                merged_cells.append(MergedCell(line, line + row_count - 1, column))
        column += repeat_count
    return cells


def _format_ods_cell(cell: Element) -> str:
    if cell.get(_CALC_VALUE_TYPE) == "error":
        return ""
    for space in cell.iter(_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
        space.text = "\n" if space.tag == _TEXT + "line-break" else " "
    text = "\n".join("".join(map(str, paragraph.itertext())) for paragraph in cell.iterchildren(_TEXT + "p")).strip()
    try:
        if date := cell.get(_OFFICE + "date-value"):
            return format_cell(datetime.fromisoformat(date))
        if number := cell.get(_OFFICE + "value"):
            return format_displayed_number(float(number), text)
    except ValueError:
        pass
    return text


def parse_html_table(table: Element) -> Table:
    """Return the cells of the HTML `table`, with a line break for each <br>, paragraph and list item."""
    rows, merged_cells = [], []
    last_line_by_column: dict[int, int] = {}  # of the cells that span several rows
    for line, row in enumerate(table.iter("tr"), 1):
        cells: list[str] = []
        for cell in row.iterchildren("td", "th"):
            while last_line_by_column.get(len(cells), 0) >= line:
                cells.append("")
            column_count = max(1, min(_parse_count(cell.get("colspan")), MAX_COLUMN_COUNT - len(cells)))
            if (last_line := line + _parse_count(cell.get("rowspan")) - 1) > line:
                merged_cells.append(MergedCell(line, last_line, len(cells)))
                last_line_by_column |= dict.fromkeys(range(len(cells), len(cells) + column_count), last_line)
            cells += [_format_html_cell(cell), *[""] * (column_count - 1)]
        rows.append((line, cells))
    return build_sheet("", rows, merged_cells)


def _format_html_cell(cell: Element) -> str:
    cell = deepcopy(cell) if len(cell) else cell
    separator = "\u2029"  # a line break in the HTML source is only a space
    for block in cell.iter("br", "p", "li", "div"):
        block.text = separator + (block.text or "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in extract_text(cell).split(separator))))
