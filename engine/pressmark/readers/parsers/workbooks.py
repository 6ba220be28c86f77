"""Parses xlsx, xls and ODS workbooks into tables."""

import io
import re
import struct
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.parsers.number_formats import format_cell
from pressmark.readers.parsers.tables import MergedCell, Table, build_sheet
from pressmark.readers.sources.source import CHUNK_SIZE, ReadError

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# xlsx escapes for control characters, and for the underscore of literal text that resembles an escape.
_XLSX_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]+(\d+)["']""")
_TRANSITIONAL_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"http://purl.oclc.org/ooxml/officeDocument/": b"http://schemas.openxmlformats.org/officeDocument/2006/",
}
_CORRUPT_FILE_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, LookupError, ValueError, TypeError, SyntaxError)

type _WorkbookParser = Callable[[bytes, Progress, int | None], Iterator[Table]]


def detect_workbook_format(data: bytes) -> str:
    """Return "xlsx", "xls" or "ODS" for the content `data` of a workbook, else ""."""

    def has_stream(*names: str) -> bool:
        """Directory entries of an OLE file are 128 bytes long and start with their name."""
        patterns = (re.escape(f"{name}\0".encode("utf-16-le")) for name in names)
        return any(match.start() % 128 == 0 for pattern in patterns for match in re.finditer(pattern, data))

    if data.startswith(OLE_SIGNATURE):
        is_embedded = has_stream("WordDocument", "PowerPoint Document")
        return "xls" if has_stream("Workbook", "Book") and not is_embedded else ""
    if not data.startswith(ZIP_SIGNATURE):
        return ""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return "xlsx"
            with archive.open("mimetype") as stream:
                return "ODS" if b"opendocument.spreadsheet" in stream.read(100) else ""
    except (*_CORRUPT_FILE_ERRORS, RuntimeError):
        return "xlsx" if b"xl/workbook.xml" in data else ""


def read_workbook(data: bytes, progress: Progress = NO_PROGRESS, max_rows: int | None = None) -> list[Table]:
    """Return one table per visible, non-empty sheet of the workbook `data`, with at most `max_rows` rows each.

    Error cells are empty. Raises ReadError if the workbook is corrupt or encrypted.
    """
    parsers: dict[str, _WorkbookParser] = {"xls": _parse_xls, "ODS": _parse_ods}
    parse_sheets = parsers.get(detect_workbook_format(data), _parse_xlsx)
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about unused styles and extensions
            return [table for table in parse_sheets(data, progress, max_rows) if table.rows]
    except (*_CORRUPT_FILE_ERRORS, OSError) as error:
        raise ReadError("the workbook is damaged") from error


def _parse_xlsx(data: bytes, progress: Progress, max_rows: int | None) -> Iterator[Table]:
    import openpyxl

    def format_xlsx_cell(cell: Any) -> str:
        if (value := cell.value) is None or cell.data_type == "e":
            return ""
        if isinstance(value, str):
            return _XLSX_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value).strip()
        return format_cell(value, cell.number_format)

    def iter_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        expected_row_count = sheet.max_row or 1
        sheet.reset_dimensions()  # many writers store incorrect dimensions
        for line, cells in enumerate(islice(sheet.iter_rows(), max_rows), 1):
            progress.report(min(line / expected_row_count, 1))
            yield line, list(map(format_xlsx_cell, cells))

    workbook = openpyxl.load_workbook(_convert_strict_xlsx(data), read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            with sheet._get_source() as stream:  # type: ignore[attr-defined]
                merged_cells = find_merged_cells(stream)
            yield build_sheet(sheet.title, iter_rows(sheet), merged_cells)


def _convert_strict_xlsx(data: bytes) -> IO[bytes]:
    """Return `data` with the namespaces of Strict OOXML replaced by the transitional ones that openpyxl requires."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        workbook_part = archive.read("xl/workbook.xml")
        if not any(namespace in workbook_part for namespace in _TRANSITIONAL_NAMESPACES):
            return io.BytesIO(data)
        with zipfile.ZipFile(converted := io.BytesIO(), "w") as converted_archive:
            for name in archive.namelist():
                content = archive.read(name)
                for strict, transitional in _TRANSITIONAL_NAMESPACES.items():
                    content = content.replace(strict, transitional)
                converted_archive.writestr(name, content)
    return converted


def find_merged_cells(sheet_xml: IO[bytes]) -> set[MergedCell]:
    """Return the merged ranges of a worksheet, which openpyxl omits in read-only mode."""
    from openpyxl.utils import column_index_from_string

    merged_cells, overlap = set(), b""
    while chunk := sheet_xml.read(CHUNK_SIZE):
        if b"mergeCell" in (chunk := overlap + chunk):
            for column, first_line, last_line in _MERGED_RANGE.findall(chunk):
                column_index = column_index_from_string(column.decode()) - 1
                merged_cells.add(MergedCell(int(first_line), int(last_line), column_index))
        overlap = chunk[-100:]
    return merged_cells


def _parse_xls(data: bytes, progress: Progress, max_rows: int | None) -> Iterator[Table]:
    import xlrd

    def format_xls_cell(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = workbook.format_map.get(workbook.xf_list[cell.xf_index].format_key)
            return format_cell(cell.value, number_format and number_format.format_str)
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:  # serial numbers end in the year 9999
            timestamp = xlrd.xldate_as_datetime(cell.value, workbook.datemode)
            return format_cell(timestamp if cell.value >= 1 else timestamp.time())
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return format_cell(bool(cell.value))
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else format_cell(cell.value)

    def iter_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        for index, cells in enumerate(islice(sheet.get_rows(), max_rows)):
            progress.report(index / sheet.nrows)
            yield index + 1, list(map(format_xls_cell, cells))

    try:
        workbook = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, AttributeError) as error:
        raise ReadError("the workbook is damaged or protected by a password") from error
    for sheet in workbook.sheets():
        if not sheet.visibility:
            merged_cells = [MergedCell(start + 1, stop, column) for start, stop, column, _ in sheet.merged_cells]
            yield build_sheet(sheet.name, iter_rows(sheet), merged_cells)


def _parse_ods(data: bytes, progress: Progress, max_rows: int | None) -> Iterator[Table]:
    from lxml import etree

    from pressmark.readers.parsers.xml_tables import ODS_TAGS, parse_ods_sheets

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        manifest_name = "META-INF/manifest.xml"
        if manifest_name in archive.namelist() and b"encryption-data" in archive.read(manifest_name):
            raise ReadError("the workbook is protected by a password")
        size = archive.getinfo("content.xml").file_size
        with archive.open("content.xml") as stream:
            events = etree.iterparse(stream, tag=ODS_TAGS, resolve_entities=False, no_network=True)
            elements = (element for _, element in events)
            yield from parse_ods_sheets(elements, lambda: progress.report(stream.tell() / size), max_rows)
