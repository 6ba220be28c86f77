import zipfile

import openpyxl
import pytest
from lxml import etree

from pressmark.errors import PressmarkError
from pressmark.export import xlsx_writer
from pressmark.export.xlsx_writer import MAX_CELL_LENGTH, MAX_ROW_COUNT, write_xlsx
from pressmark.readers import read_documents


def test_text_and_numbers_round_trip(tmp_path):
    header = [f"column {number}" for number in range(30)]
    texts = [" a  b ", "<b>&amp;</b>]]>", "one\ntwo\tthree", "004", "𝄞 café"]
    rows = [[*texts, *[""] * 23, number / 8, 0.0] for number in range(1200)]
    write_xlsx(header, rows, len(rows), tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["Documents"]
    assert [["" if cell is None else cell for cell in row] for row in sheet.values] == [header, *rows]
    assert sheet.freeze_panes == "A2"


def test_oversized_title_is_truncated_and_oversized_labels_raise(tmp_path):
    path, long_text = tmp_path / "a.xlsx", "x" * (MAX_CELL_LENGTH + 1)
    write_xlsx(["title"], [[long_text]], 1, path)
    with pytest.raises(PressmarkError, match="one under categories has 32,768"):
        write_xlsx(["categories"], [[long_text]], 1, path)
    assert openpyxl.load_workbook(path).active["A2"].value == long_text[2:] + "…"
    assert list(tmp_path.iterdir()) == [path]


def read_raw_cells(path):
    with zipfile.ZipFile(path) as book:
        sheet = etree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    return ["".join(cell.itertext()) for cell in sheet.iter("{*}c")][1:]


def test_literal_escape_sequences_round_trip(tmp_path):
    path, titles = tmp_path / "a.xlsx", ["Fish_x0020_nets", "_x000D_x005f_", "scan_x12_", "one\r\ntwo"]
    write_xlsx(["title"], [[title] for title in titles], len(titles), path)
    assert read_raw_cells(path) == ["Fish_x005F_x0020_nets", "_x005F_x000D_x005F_x005f_", "scan_x12_", "one\ntwo"]
    assert [document.title for document in read_documents([path]).documents] == [*titles[:3], "one two"]


def test_cell_length_is_measured_in_utf16_code_units(tmp_path):
    path = tmp_path / "a.xlsx"
    write_xlsx(["title"], [["a" + "𠮷" * 20_000]], 1, path)
    assert read_raw_cells(path) == ["a" + "𠮷" * 16_382 + "…"]
    with pytest.raises(PressmarkError, match="has 40,000"):
        write_xlsx(["categories"], [["𠮷" * 20_000]], 1, path)


def test_output_never_uses_zip64(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    write_xlsx(list("abcd"), [], MAX_ROW_COUNT, path)
    with zipfile.ZipFile(path) as book:
        assert {part.extract_version for part in book.infolist()} == {20}
    monkeypatch.setattr(xlsx_writer, "MAX_SHEET_BYTES", 10_000)
    with pytest.raises(PressmarkError, match="Save it as CSV"):
        write_xlsx(["title"], [["Nets"]] * 1000, 1000, path)
    assert read_raw_cells(path) == ["b", "c", "d"]
