"""Writes rows as an xlsx workbook. Strings are inline text cells, never formulas.

The sheet is streamed as XML, because the libraries take several times as long.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from string import ascii_uppercase

from pressmark.documents import DETAIL_FIELDS
from pressmark.errors import PressmarkError
from pressmark.export.row_builder import Cell
from pressmark.utils.atomic_write import open_atomic
from pressmark.utils.normalization import normalize_newlines, replace_invalid_characters

MAX_ROW_COUNT = 1_048_575  # below the header
MAX_CELL_LENGTH = 32_767  # in UTF-16 code units
_ROW_BATCH_SIZE = 500
MAX_SHEET_BYTES = 2_000_000_000  # a larger member needs ZIP64, which some spreadsheet programs reject
_ESCAPE_START = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel shows _x0020_ as a space
_COLUMN_WIDTHS = {"title": 50, "source": 30, "category": 28, "categories": 40, "path": 40, "paths": 40, "author": 24}
_COLUMN_LETTERS = ["".join(letters) for length in (1, 2, 3) for letters in product(ascii_uppercase, repeat=length)]

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN_NAMESPACE = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DEFAULT_STYLE = 'numFmtId="0" fontId="0" fillId="0" borderId="0"'
_SHEET_PATH = "worksheets/sheet1.xml"
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_CONTENT_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/{_SHEET_PATH}" ContentType="{_CONTENT_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_CONTENT_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/worksheet" Target="{_SHEET_PATH}"/>'
    f'<Relationship Id="rId2" Type="{_RELATIONS}/styles" Target="styles.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN_NAMESPACE} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Documents" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/styles.xml": f'<styleSheet {_MAIN_NAMESPACE}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    "<fills>"
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
    f'<cellStyleXfs><xf {_DEFAULT_STYLE}/></cellStyleXfs><cellXfs><xf {_DEFAULT_STYLE} xfId="0"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]], row_count: int, path: Path) -> None:
    """Write `header` and the `row_count` `rows` to `path`. Raises PressmarkError if they exceed a limit of xlsx."""
    if row_count > MAX_ROW_COUNT:
        raise PressmarkError(
            f"A workbook holds {MAX_ROW_COUNT:,} rows, and this export has {row_count:,}. Save it as CSV."
        )
    with open_atomic(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as book:
        for name, content in _PARTS.items():
            book.writestr(name, _DECLARATION + content)
        with book.open(f"xl/{_SHEET_PATH}", "w") as sheet:
            lines, size = _iterate_sheet_xml(header, rows, row_count), 0
            while chunk := "".join(islice(lines, _ROW_BATCH_SIZE)).encode():
                if (size := size + len(chunk)) > MAX_SHEET_BYTES:
                    raise PressmarkError("A workbook holds 2 GB before packing, and this has more. Save it as CSV.")
                sheet.write(chunk)


def _iterate_sheet_xml(header: Sequence[str], rows: Iterable[Sequence[Cell]], row_count: int) -> Iterator[str]:
    widths = "".join(
        f'<col min="{number}" max="{number}" customWidth="1" '
        f'width="{_COLUMN_WIDTHS.get(name, max(len(name) + 2, 14))}"/>'
        for number, name in enumerate(header, 1)
    )
    last_cell = f"{_COLUMN_LETTERS[len(header) - 1]}{row_count + 1}"
    yield (
        f'{_DECLARATION}<worksheet {_MAIN_NAMESPACE}><dimension ref="A1:{last_cell}"/><sheetViews>'
        '<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )
    for number, row in enumerate(chain([header], rows), 1):
        line = str(number)
        cells = [
            f'<c r="{letter}{line}" t="inlineStr"><is><t xml:space="preserve">{_encode_cell(cell, name)}</t></is></c>'
            if isinstance(cell, str)
            else f'<c r="{letter}{line}"><v>{cell:.4f}</v></c>'
            for letter, name, cell in zip(_COLUMN_LETTERS, header, row, strict=False)
            if cell != ""
        ]
        yield f'<row r="{line}">{"".join(cells)}</row>'
    yield "</sheetData></worksheet>"


def _encode_cell(text: str, column: str) -> str:
    if not text.isprintable():
        text = normalize_newlines(replace_invalid_characters(text))
    if 2 * len(text) > MAX_CELL_LENGTH:
        text = _truncate_cell(text, column)
    return escape_cell_text(text)


def escape_cell_text(text: str) -> str:
    """Return `text`, which has only valid XML characters, as the content of an inline string."""
    if "_x" in text:
        text = _ESCAPE_START.sub("_x005F_", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _truncate_cell(text: str, column: str) -> str:
    data = text.encode("utf-16-le")
    if (length := len(data) // 2) <= MAX_CELL_LENGTH:
        return text
    if column not in ("title", *DETAIL_FIELDS):  # truncating a list of labels would lose labels
        raise PressmarkError(
            f"A workbook's cell holds {MAX_CELL_LENGTH:,} characters, and one under {column} has {length:,}. "
            "Save it as CSV, or with one row for each label."
        )
    return data[: 2 * (MAX_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"
