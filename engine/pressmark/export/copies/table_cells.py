"""Computes the new values of the label cells of a table, in the notation that each column uses."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pressmark.documents import Document
from pressmark.export.copies.patch import URI_SCHEME_SUFFIX, Patch, UnwritableError, UpdatesByIndex, select_changes
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import AddedLabel, LabelUpdate
from pressmark.readers.formats.observer import LabelColumn, ReadObserver
from pressmark.readers.parsers.label_cells import (
    LABEL_SEPARATOR,
    URI_LIST,
    is_comma_separated,
    split_labels,
    split_trailing_uri,
)
from pressmark.readers.parsers.tables import NumberedRow, Table
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME
from pressmark.readers.profiles.table_columns import get_scheme_name
from pressmark.utils.normalization import normalize_whitespace

type Cells = dict[int, dict[int, str]]  # line number -> column index -> value
# Receives a sheet, a row and a column; raises UnwritableError if that cell must not change.
type CellGuard = Callable[[Sheet, NumberedRow, int], None]

_SPACED_SEPARATOR = re.compile(rf" ?(?:\|\||{LABEL_SEPARATOR.pattern}) ?")
_LIST_LITERAL = re.compile(r"""\[\s*u?["'].*\]""", re.S)


@dataclass
class Sheet:
    """One table of a file, and the changes to its cells."""

    table: Table
    columns: list[LabelColumn]
    rows: list[NumberedRow] = field(default_factory=list)  # of all its records
    cells: Cells = field(default_factory=dict)
    has_new_columns: bool = False
    _notations: dict[int, _Notation] = field(default_factory=dict)

    def get_notation(self, column: LabelColumn) -> _Notation:
        if column.column not in self._notations:
            cells = [row[column.column] for _, row in self.rows if column.column < len(row) and row[column.column]]
            is_dspace = any(name.startswith("dc.") for name in self.table.header)
            self._notations[column.column] = _Notation(column, cells, "||" if is_dspace else "; ")
        return self._notations[column.column]

    def resolve_scheme(self, scheme: str) -> str:
        """Return the scheme of the columns that take the labels of `scheme`, or `scheme` if it needs a new column."""
        names = list(dict.fromkeys(column.scheme for column in self.columns))
        matches = [name for name in names if name.lower().rstrip("s") == scheme.lower().rstrip("s")]
        if scheme in names:
            return scheme
        if not matches and scheme == UNNAMED_SCHEME:  # the labels of an unnamed taxonomy
            matches = [name for name in names if name.lower().startswith("categor")]
        return next(iter(matches), scheme)

    def add_column(self, scheme: str) -> LabelColumn:
        """Append a column for `scheme`. Raises UnwritableError if the table has no header."""
        if not self.table.header_line:
            raise UnwritableError(f"the table has no column for the scheme {scheme}, and no header")
        widths = [len(self.table.header), *(len(row) for _, row in self.rows), *(c.column + 1 for c in self.columns)]
        name = scheme
        if infer_role_from_name(name) != "labels" or get_scheme_name(name) != scheme or "dc.title" in self.table.header:
            name = "dc.subject" if scheme == UNNAMED_SCHEME else f"dc.subject.{scheme}"
        self.columns.append(column := LabelColumn(max(widths), scheme, is_comma_separated(scheme, [])))
        self.cells.setdefault(self.table.header_line, {})[column.column] = name
        self.has_new_columns = True
        return column


class _Notation:
    """The way in which the `cells` of a column list several labels."""

    def __init__(self, column: LabelColumn, cells: list[str], default_separator: str) -> None:
        self._column = column
        self._is_uri_list = bool(cells) and all(cell.startswith("<") and URI_LIST.fullmatch(cell) for cell in cells)
        self._is_list_literal = any(map(_LIST_LITERAL.fullmatch, cells))
        self._holds_uris = bool(cells) and all(cell.startswith(("<", "http")) for cell in cells)
        self._has_trailing_uris = any(split_trailing_uri(cell)[1] for cell in cells)
        counts = Counter(match[0] for cell in cells if (match := _SPACED_SEPARATOR.search(cell)) and "&" not in cell)
        uses_commas = column.split_at_commas and not counts and any("," in cell for cell in cells)
        self._separator = ", " if uses_commas else max(counts, key=counts.__getitem__, default=default_separator)

    def split_cell(self, cell: str) -> list[str]:
        return [label.strip() for label in split_labels(cell, self._column.split_at_commas) if label.strip()]

    def format_label(self, label: AddedLabel) -> str:
        if self._holds_uris and label.uri:
            return label.uri
        return f"{label.text} [{label.uri}]" if self._has_trailing_uris and label.uri else label.text

    def join_labels(self, labels: list[str]) -> str:
        if self._is_uri_list:
            return " ".join(f"<{label}>" for label in labels)
        if self._is_list_literal:
            return json.dumps(labels, ensure_ascii=False)
        cell = self._separator.join(labels)
        if self.split_cell(cell) == labels:
            return cell
        # A label contains a separator. Unlike another separator, a list leaves the column's other cells as they read.
        is_plain = self._separator != ", " and len(labels) == 1 and not LABEL_SEPARATOR.search(cell)
        return cell + ";" if is_plain else json.dumps(labels, ensure_ascii=False)


class _RowCollector(ReadObserver):
    def __init__(self) -> None:
        self.sheets: dict[str, Sheet] = {}
        self.records: dict[tuple[str, object], list[NumberedRow]] = {}  # by sheet name and key, in document order

    def observe_rows(
        self, document: Document, key: object, table: Table, columns: Sequence[LabelColumn], rows: Sequence[NumberedRow]
    ) -> None:
        if table.sheet not in self.sheets:
            self.sheets[table.sheet] = Sheet(table, list(columns))
        self.sheets[table.sheet].rows += rows
        self.records.setdefault((table.sheet, key), []).extend(rows)


def compute_cells(file: SourceFile, updates: UpdatesByIndex, check_cell: CellGuard) -> tuple[list[Sheet], Patch]:
    """Return the sheets of `file` with the cell values that apply `updates`, and a patch without content."""
    collector, patch = _RowCollector(), Patch()
    documents = list(file.read_documents(file.content, collector))
    if len(documents) != len(collector.records):
        raise UnwritableError("one of its sheets is a Pressmark export")
    for index, (document, ((name, _), rows)) in enumerate(zip(documents, collector.records.items(), strict=True)):
        for update in updates.get(index, ()):
            try:
                if changes := _edit_record(collector.sheets[name], rows, document, update, check_cell):
                    patch.add_update(index, changes)
            except UnwritableError as error:
                patch.add_problem(index, str(error))
    return list(collector.sheets.values()), patch


def _edit_record(
    sheet: Sheet, rows: list[NumberedRow], document: Document, update: LabelUpdate, check_cell: CellGuard
) -> LabelUpdate | None:
    scheme = sheet.resolve_scheme(update.encoding.name)
    if not (changes := select_changes(document, update, scheme)):
        return None
    scheme = scheme.removesuffix(URI_SCHEME_SUFFIX)
    columns = [column for column in sheet.columns if column.scheme == scheme] or [sheet.add_column(scheme)]
    old_labels = {
        (line, column): sheet.get_notation(column).split_cell(
            sheet.cells.get(line, {}).get(column.column, "".join(row[column.column : column.column + 1]))
        )
        for line, row in rows
        for column in columns
    }
    labels = {
        key: [
            text
            for text in texts
            if set(map(normalize_whitespace, split_trailing_uri(text))).isdisjoint(changes.removed)
        ]
        for key, texts in old_labels.items()
    }
    for label in changes.added:
        # Numbered columns, such as "Subject 2", are filled first.
        first_row_keys = list(labels)[: len(columns)]
        key = next((key for key in first_row_keys if not labels[key]), first_row_keys[-1])
        labels[key].append(sheet.get_notation(key[1]).format_label(label))
    changed_keys = [key for key in labels if labels[key] != old_labels[key]]
    for line, column in changed_keys:
        check_cell(sheet, (line, dict(rows)[line]), column.column)
    for line, column in changed_keys:
        sheet.cells.setdefault(line, {})[column.column] = sheet.get_notation(column).join_labels(labels[line, column])
    return changes
