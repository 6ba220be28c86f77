import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pressmark.readers.parsers.tables import parse_table
from pressmark.readers.parsers.workbooks import detect_workbook_format, read_workbook
from pressmark.readers.sources.source import ReadError
from pressmark.utils.cell_escaping import escape_formula

is_known_column = {"id", "label"}.__contains__


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_finds_delimiter_and_header_below_a_title(delimiter, newline):
    lines = ["Subjects, as of May; revised", "", "ID~Label", '004~"a, b; c|d"', "~", "2"]
    table = parse_table(newline.join(lines).replace("~", delimiter), is_known_column=is_known_column).split_header(
        is_known_column
    )
    assert (table.header, table.rows, table.lines) == (("ID", "Label"), [["004", "a, b; c|d"], ["2", ""]], [4, 6])


def test_uses_delimiter_from_excel_sep_line():
    assert parse_table("sep=;\na,b;c\n").rows == [["a,b", "c"]]


def test_unclosed_quote_in_tsv_is_literal():
    assert parse_table('"Odd start\tx\nnext\ty\n').rows == [['"Odd start', "x"], ["next", "y"]]


def test_unclosed_quote_error_has_line_number():
    with pytest.raises(ReadError) as raised:
        parse_table('id,label\n1,"two\nlines"\n2,"open\n3,next\n')
    assert raised.value.line == 4


def test_split_header_returns_none_without_known_column():
    assert parse_table("a,b\n1,2").split_header(is_known_column) is None


CELLS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\0"), min_size=1).map(str.strip)


@given(st.lists(st.lists(CELLS.filter(bool), min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t|"))
def test_csv_round_trips(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [["id", "label"], *([escape_formula(cell) for cell in row] for row in rows)]
    )
    assert parse_table(text.getvalue(), is_known_column=is_known_column).rows[1:] == rows


def test_workbook_cells_use_their_number_format():
    workbook = openpyxl.Workbook()
    workbook.active.append([4, 33.1, 33.1, 9780000000002, "NA", None, 7.0])
    workbook.active["A1"].number_format, workbook.active["B1"].number_format = "000", "0.00"
    workbook.create_sheet("Hidden").append(["secret"])
    workbook["Hidden"].sheet_state = "hidden"
    workbook.save(stream := io.BytesIO())
    assert detect_workbook_format(stream.getvalue()) == "xlsx"
    (table,) = read_workbook(stream.getvalue())
    assert table.rows == [["004", "33.10", "33.1", "9780000000002", "NA", "", "7"]]
    with pytest.raises(ReadError, match="damaged"):
        read_workbook(stream.getvalue()[:-200])
