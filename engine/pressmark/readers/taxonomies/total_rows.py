"""Detects a spreadsheet's final total row, which is not a category."""

from dataclasses import replace

from pressmark.readers.parsers.tables import TOTAL_ROW_KEYS, Table, normalize_column_name
from pressmark.readers.taxonomies.columns import detect_columns

MAX_DIGIT_COUNT = 18


def drop_total_row(table: Table, warnings: list[str]) -> Table:
    """Return `table` without a final total row, appending to `warnings` if one is dropped.

    A total row is labelled as one, has no id, and each of its numbers is the row count or the column's sum.
    """
    cells = [(index, cell) for row in table.rows[-1:] for index, cell in enumerate(row) if cell]
    if len(cells) < 2 or normalize_column_name(cells[0][1]) not in TOTAL_ROW_KEYS:
        return table
    trimmed_table = replace(table, rows=table.rows[:-1], lines=table.lines[:-1])
    if not (detected := detect_columns(trimmed_table)):
        return table
    rows, key_indices = detected[0].rows, (detected[1].get_index("id"), detected[1].get_index("notation"))
    for index, cell in cells[1:]:
        column_sum = sum(_parse_count(row[index]) for row in rows if index < len(row))
        if index in key_indices or not _parse_count(cell) or _parse_count(cell) not in (len(rows), column_sum):
            return table
    warnings.append(f"The total at line {table.lines[-1]} was left out.")
    return trimmed_table


def _parse_count(cell: str) -> int:
    return int(cell) if cell.isdecimal() and len(cell) <= MAX_DIGIT_COUNT else 0
