import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt

from pressmark.readers.parsers.number_formats import format_cell, format_displayed_number
from pressmark.readers.parsers.workbooks import read_workbook
from pressmark.readers.sources.source import ReadError

ROWS = [["title", "subject", "ddc", "date"], ["Nets", "Sea", 4.6, date(1970, 1, 2)], ["Oars", None, "#N/A", None]]


def make_zip(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def make_xlsx():
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.active["C2"].number_format = "000.0##"
    workbook.active.merge_cells("B2:B3")
    workbook.create_sheet("Read me").append(["Notes for cataloguers"])
    workbook["Read me"].append(["Enter one book in each row and leave the columns in this order"])
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def make_strict_xlsx():
    def convert_namespaces(content):
        return content.replace(
            b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
        ).replace(b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/")

    with zipfile.ZipFile(io.BytesIO(make_xlsx())) as archive:
        return make_zip({name: convert_namespaces(archive.read(name)) for name in archive.namelist()})


def make_xls():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Books")
    for column, name in enumerate(ROWS[0]):
        sheet.write(0, column, name)
    sheet.write(1, 0, "Nets")
    sheet.write(2, 0, "Oars")
    sheet.write_merge(1, 2, 1, 1, "Sea")
    sheet.write(1, 2, 4.6, xlwt.easyxf(num_format_str="000.0##"))
    sheet.write(1, 3, date(1970, 1, 2), xlwt.easyxf(num_format_str="DD/MM/YY"))
    sheet.row(2).set_cell_error(2, "#REF!")
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def make_flat_ods():
    def make_cell(text, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        "".join(map(make_cell, ROWS[0])) + '<table:table-cell table:number-columns-repeated="16000"/>',
        make_cell("Nets")
        + make_cell("Sea", 'table:number-rows-spanned="2"')
        + make_cell("004,6", 'office:value="4.6"')
        + make_cell("02/01/70", 'office:date-value="1970-01-02"'),
        make_cell("Oars") + "<table:covered-table-cell/>" + make_cell("#N/A"),
    ]
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    names = ("office", "style", "table", "text")
    namespaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    return (
        f'<?xml version="1.0"?><office:document {namespaces} office:mimetype="{ODS_MIME_TYPE}">'
        '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
        f'<table:table table:name="Books">{sheet}<table:table-row table:number-rows-repeated="1048000"/></table:table>'
        f'<table:table table:name="Old" table:style-name="hidden">{sheet}</table:table></office:document>'
    ).encode()


ODS_MIME_TYPE = "application/vnd.oasis.opendocument.spreadsheet"


def make_ods():
    return make_zip({"mimetype": ODS_MIME_TYPE, "content.xml": make_flat_ods()})


@pytest.mark.parametrize("make_file", [make_xlsx, make_strict_xlsx, make_xls, make_ods, make_flat_ods])
def test_merged_error_number_and_date_cells(read_content, make_file):
    documents = read_content(make_file(), "inventory").documents
    assert [(document.title, document.labels, document.details) for document in documents] == [
        ("Nets", {"subject": ("Sea",), "DDC": ("004.6",)}, {"date": "1970-01-02"}),
        ("Oars", {"subject": ("Sea",)}, {}),
    ]


@pytest.mark.parametrize("make_file", [make_xls, make_ods])
def test_truncated_workbook_is_reported_as_damaged(make_file):
    data = make_file()
    with pytest.raises(ReadError, match="damaged"):
        read_workbook(data[: len(data) // 2])


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (5.133, "000.###", "005.133"),
        (5, "000.###", "005"),
        (823.914, "0.00", "823.914"),
        (7, '"MS "000', "MS 007"),
        (140449132, r"0\-00\-000000\-0", "0-14-044913-2"),
        (4, "[Red]000_);(000)", "004"),
        (1234.5, "#,##0.00", "1234.5"),
        (0.5, "0%", "0.5"),
        (4, "@", "4"),
    ],
)
def test_number_format_adds_zeros_and_never_rounds(value, number_format, expected):
    assert format_cell(value, number_format) == expected


@pytest.mark.parametrize(
    ("value", "displayed", "expected"),
    [(33.1, "33,10", "33.10"), (1234, "1,234", "1234"), (386.4, "386", "386.4"), (7, "MS 007", "MS 007")],
)
def test_displayed_number_keeps_zeros_and_all_digits(value, displayed, expected):
    assert format_displayed_number(value, displayed) == expected
