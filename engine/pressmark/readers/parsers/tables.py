"""Parses delimited text into rows of strings, tolerating title rows and malformed quoting."""

import csv
import re
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.sources.source import ReadError
from pressmark.utils.cell_escaping import unescape_formula
from pressmark.utils.normalization import normalize_newlines

DELIMITERS = "\t,;|"
MAX_HEADER_ROW = 20  # rows above the header are treated as titles
SAMPLE_ROW_COUNT = 1000  # for inferring the roles of columns
TOTAL_ROW_KEYS = ("total", "totals", "grandtotal", "sum")  # the first cell of a total row, normalized
_SAMPLE_LINES = 100
_PROGRESS_INTERVAL = 5000
DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)  # Excel's optional first line
_TABLE_RULE = re.compile(r"(?=.*---)[\s|:+-]+")  # under the header of a Markdown or SQL client table
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # keeps a spreadsheet from reading an ISBN as a number
_REPEATED_VALUE_SEPARATOR = re.compile(r'(?<=[^"])"([;|~])"(?=[^"])')  # as in Sierra's "a";"b"

csv.field_size_limit(2**31 - 1)  # a cell may contain a whole book; the limit is a C long, 32 bits on Windows

type ColumnPredicate = Callable[[str], bool]  # receives a name normalized by normalize_column_name
type NumberedRow = tuple[int, list[str]]  # line number, cells


class MergedCell(NamedTuple):
    first_line: int
    last_line: int  # inclusive
    column: int  # index of the leftmost column


@dataclass(frozen=True)
class Table:
    """The non-empty rows with stripped cells; `lines[i]` is the line number at which `rows[i]` starts."""

    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ""
    sheet: str = ""
    header: tuple[str, ...] = ()
    header_line: int = 0  # the line number of the last header row; 0 if the file has no header
    has_space_after_delimiter: bool = False  # a space follows every delimiter, as in prose
    remaining_rows: Iterable[NumberedRow] = ()  # of a streamed table, after `rows`; can be consumed only once

    def split_header(self, is_known_column: ColumnPredicate) -> Table | None:
        """Return the table below the row with the most known column names, or None if no row has any."""
        count, index = _find_header_row(self.rows, is_known_column)
        return self.split_at_row(index, self.rows[index]) if count else None

    def split_at_row(self, index: int, header: Sequence[str]) -> Table:
        """Return the table below `rows[index]` with this `header`; shorter rows are padded to its width."""
        width = len(header)
        rows = [row if len(row) >= width else row + [""] * (width - len(row)) for row in self.rows[index + 1 :]]
        return replace(
            self, rows=rows, lines=self.lines[index + 1 :], header=tuple(header), header_line=self.lines[index]
        )

    def iter_rows(self) -> Iterator[NumberedRow]:
        """Yield `rows` and `remaining_rows`, padded to the width of `header`."""
        yield from zip(self.lines, self.rows, strict=True)
        for line, row in self.remaining_rows:
            yield line, row + [""] * (len(self.header) - len(row))


def build_sheet(name: str, rows: Iterable[NumberedRow], merged_cells: Iterable[MergedCell]) -> Table:
    """Return the table of the non-empty `rows`, with the value of a merged cell in each row that it spans."""
    table = Table([], [], sheet=name)
    for line, row in rows:
        if any(row):
            table.rows.append(row)
            table.lines.append(line)
    for first_line, last_line, column in merged_cells:
        start, stop = bisect_left(table.lines, first_line), bisect_right(table.lines, last_line)
        if start < stop and table.lines[start] == first_line and column < len(table.rows[start]):
            for row in table.rows[start + 1 : stop]:
                row += [""] * (column + 1 - len(row))
                row[column] = table.rows[start][column]
    return table


def normalize_column_name(name: str) -> str:
    """Return `name` case-folded, without spaces or punctuation."""
    return "".join(filter(str.isalnum, name[:100].casefold()))


def parse_table(
    text: str, delimiter: str = "", is_known_column: ColumnPredicate | None = None, progress: Progress = NO_PROGRESS
) -> Table:
    """Return all rows of the delimited `text`. The other parameters and the errors are those of `stream_table`."""
    lines = normalize_newlines(text.removeprefix("\ufeff")).split("\n")
    table = stream_table(lines, delimiter, is_known_column)
    progress.report(0)
    for count, (line, row) in enumerate(table.remaining_rows):
        if not count % _PROGRESS_INTERVAL:
            progress.report(line / len(lines))
        table.rows.append(row)
        table.lines.append(line)
    return replace(table, remaining_rows=())


def stream_table(lines: Iterable[str], delimiter: str = "", is_known_column: ColumnPredicate | None = None) -> Table:
    """Return a table with a sample of the `lines` (without line endings) in `rows`, and the rest in `remaining_rows`.

    If `delimiter` is empty it is detected, preferring one that yields names accepted by `is_known_column`.
    Raises ReadError for an unclosed quotation mark, possibly while `remaining_rows` is consumed.
    """
    terminated_lines = (line + "\n" for line in lines)
    first_lines = list(islice(terminated_lines, _SAMPLE_LINES))
    if first_lines and (declared := DECLARED_DELIMITER.match(first_lines[0])):
        delimiter, first_lines[0] = declared[1], "\n"
    delimiter = delimiter or max(
        DELIMITERS, key=lambda candidate: _score_delimiter(first_lines, candidate, is_known_column)
    )
    rows = _iter_rows(chain(first_lines, terminated_lines), delimiter)
    first_rows = list(islice(rows, MAX_HEADER_ROW + SAMPLE_ROW_COUNT))
    sample = "".join(first_lines)
    return Table(
        [row for _, row in first_rows],
        [line for line, _ in first_rows],
        delimiter,
        has_space_after_delimiter=sample.count(delimiter) == sample.count(delimiter + " "),
        remaining_rows=rows,
    )


def _iter_rows(lines: Iterator[str], delimiter: str) -> Iterator[NumberedRow]:
    """Yield the non-empty rows. After a row with invalid quoting, parsing resumes at that row's second line."""
    row_lines: list[str] = []
    unread_lines: deque[str] = deque()

    def read_line() -> str:
        row_lines.append(line := unread_lines.popleft() if unread_lines else next(lines, ""))
        return line

    line_number, width = 1, 0
    while True:
        reader = csv.reader(iter(read_line, ""), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if delimiter == "\t" and '"' in row_lines[0] and _has_literal_quotes(row_lines, cells, width):
                    raise csv.Error
                if any(row := clean_cells(cells)) and not (delimiter == "|" and _TABLE_RULE.fullmatch(row_lines[0])):
                    yield line_number, row
                    width = len(row)
                line_number += len(row_lines)
                row_lines.clear()
            return
        except csv.Error:
            if any(row := clean_cells(_split_malformed_row(row_lines[0], delimiter, line_number))):
                yield line_number, row
            unread_lines.extendleft(filter(None, reversed(row_lines[1:])))
            line_number += 1
            row_lines.clear()


def clean_cells(cells: list[str]) -> list[str]:
    row = list(map(str.strip, cells))
    for column, cell in enumerate(row):
        if cell and cell[0] in "'=":
            row[column] = formula[1] if (formula := _TEXT_FORMULA.fullmatch(cell)) else unescape_formula(cell)
    return row


def _has_literal_quotes(lines: list[str], cells: list[str], width: int) -> bool:
    """Return whether a quoted TSV cell has swallowed tabs, although most of its `lines` have `width` cells as is."""
    if not any("\t" in cell for cell in cells) or (len(lines) == 1 and len(cells) == width):
        return False
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    return widths.count(width or widths[0]) > len(widths) / 2


def _split_malformed_row(line: str, delimiter: str, line_number: int) -> list[str]:
    joined_line = _REPEATED_VALUE_SEPARATOR.sub(lambda match: match[0] if match[1] == delimiter else "; ", line)
    if delimiter == "\t" and joined_line == line:  # most TSV writers do not quote
        return line.split(delimiter)
    cells = next(csv.reader([joined_line], delimiter=delimiter, skipinitialspace=True))
    if cells[-1].endswith("\n"):
        raise ReadError("a quotation mark is opened and never closed", line_number)
    return cells


def _score_delimiter(lines: list[str], delimiter: str, is_known_column: ColumnPredicate | None) -> tuple[int, int]:
    """Return (known column count, row width consistency) for `lines` split at `delimiter`; higher is better."""
    if not any(delimiter in line for line in lines):
        return 0, 0
    rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    known_column_count = (
        _find_header_row([row for row in rows if len(row) > 1], is_known_column)[0] if is_known_column else 0
    )
    return known_column_count, widths.total() + max(widths.values(), default=0)


def _find_header_row(rows: Sequence[list[str]], is_known_column: ColumnPredicate) -> tuple[int, int]:
    """Return (known column count, row index) of the best header among the first MAX_HEADER_ROW rows."""
    counts = [
        sum(is_known_column(normalize_column_name(cell)) for cell in row if cell)
        for row in islice(rows, MAX_HEADER_ROW)
    ]
    max_count = max(counts, default=0)
    return max_count, counts.index(max_count) if max_count else 0
