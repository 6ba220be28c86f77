"""Converts the rows of a table to documents. A record may span several rows."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pressmark.documents import (
    DETAIL_FIELDS,
    LEARNED_FIELDS,
    TEXT_FIELDS,
    Document,
    Origin,
    merge_label_captions,
    qualify_label,
)
from pressmark.readers.formats.context import EXPORT_FORMAT, LABEL_TABLE_FORMAT, TAXONOMY_SKIP_REASON, ReadContext
from pressmark.readers.formats.observer import LabelColumn
from pressmark.readers.formats.pressmark_export import is_pressmark_export, read_export_rows
from pressmark.readers.parsers.html import strip_cell_html
from pressmark.readers.parsers.label_cells import URI_LIST, is_comma_separated, split_labels, split_trailing_uri
from pressmark.readers.parsers.tables import SAMPLE_ROW_COUNT, TOTAL_ROW_KEYS, Table, normalize_column_name
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.profiles.table_columns import (
    MIN_PROSE_WORD_COUNT,
    get_scheme_name,
    infer_column_roles,
    is_known_column,
    split_record_header,
)
from pressmark.readers.sources import limits
from pressmark.readers.sources.byte_spool import ByteSpool
from pressmark.readers.sources.source import ReadError, SourceRecord
from pressmark.readers.sources.text_spool import TextSpool
from pressmark.utils.cell_escaping import escape_formula
from pressmark.utils.column_names import make_unique_names
from pressmark.utils.normalization import normalize_whitespace

type _Row = Sequence[str]
type _Record = tuple[object, Document, Sequence[_Row]]  # records with an equal first item are merged

MAX_SHARED_LABEL_SET_COUNT = 100_000  # in a large file, documents with equal labels share one mapping
# The values that a spreadsheet program writes to CSV for a formula that failed.
_ERROR_VALUES = frozenset(("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"))


def read_tables(context: ReadContext, tables: Iterable[Table]) -> Iterator[Document]:
    """Yield the documents of `tables`. An unreadable sheet among several is skipped; otherwise raises ReadError."""
    is_single_table = isinstance(tables, Sequence) and len(tables) == 1
    has_several_columns = isinstance(tables, Sequence) and any(map(_has_several_columns, tables))
    position, is_empty = 0, True
    for table in filter(lambda table: table.rows, tables):
        is_empty = False
        try:
            if table.sheet and has_several_columns and _is_commentary(table):
                raise ReadError("notes on the workbook, not a table of records")
            header, records = _read_table(context, table, position)
        except ReadError as error:
            if is_single_table or not table.sheet:
                raise
            context.report_skip(f"sheet {table.sheet}: {error.reason}")
            continue
        for document, rows in _merge_records(context, records):
            if context.on_record:
                context.on_record(document, partial(_serialize_rows, header, rows))
            position = document.position + 1
            yield document
    if is_empty:
        raise ReadError("an empty table")


def _has_several_columns(table: Table) -> bool:
    return any(sum(map(bool, row)) > 1 for row in table.rows)


def _is_commentary(table: Table) -> bool:
    """Return whether `table` is a single column that does not start with the name of a title or text column."""
    first_key = normalize_column_name("".join(table.rows[0]))
    return not _has_several_columns(table) and infer_role_from_name(first_key) not in ("title", "abstract", "body")


def is_annif_corpus(table: Table) -> bool:
    """Return whether `table` is an Annif corpus: no header, and rows of text and subject URIs."""
    subjects = [row[1] for row in table.rows[:100] if len(row) > 1 and row[1]]
    return bool(subjects) and all(map(URI_LIST.fullmatch, subjects))


def _read_table(context: ReadContext, table: Table, position: int) -> tuple[_Row, Iterator[_Record]]:
    """Return the header and the records of `table`, numbering documents from `position`."""
    body: Table | None
    if is_annif_corpus(table):
        context.format = "Annif TSV"
        remaining_rows = ((line, row[:2]) for line, row in table.remaining_rows)
        rows = [[*row, ""][:2] for row in table.rows]
        body = replace(table, rows=rows, remaining_rows=remaining_rows, header=("text", "subject"))
    else:
        body = split_record_header(table) or table.split_header(
            lambda key: key == normalize_column_name(max(table.rows[0], key=len))
        )
    if body is None or not body.rows or not _is_header(body.header):
        raise ReadError("a table without a header that names its title or text column, or without rows")
    keys = [normalize_column_name(name) for name in body.header]
    if is_pressmark_export(body.rows[:SAMPLE_ROW_COUNT], keys):
        context.format = EXPORT_FORMAT
        return body.header, (
            ((_get_merge_key(document), source), document, [row])
            for document, (source, *row) in read_export_rows(context, body, keys, position)
        )
    roles = infer_column_roles(body)
    if not set(roles) & set(LEARNED_FIELDS):
        if not {"id", "labels"} <= set(roles):
            raise ReadError("a table with no column named title, abstract, description or text")
        labels = [row[roles.index("labels")] for row in body.rows]
        if keys[roles.index("labels")] == "label" and len(set(labels)) == len(labels) > 3:
            raise ReadError(f"{TAXONOMY_SKIP_REASON} (to label documents with it, name its column category)")
        context.format = LABEL_TABLE_FORMAT
    return body.header, _RowMapper(context, body, roles).iter_records(position)


def _is_header(row: _Row) -> bool:
    """Return whether `row` has no prose or several known column names (survey headers contain long questions)."""
    return (
        all(len(cell.split()) < MIN_PROSE_WORD_COUNT for cell in row)
        or sum(is_known_column(normalize_column_name(cell)) for cell in row) > 1
    )


class _RowMapper:
    """Groups the rows of `table` into records and maps their cells to documents, by the `roles` of the columns."""

    def __init__(self, context: ReadContext, table: Table, roles: list[str]) -> None:
        self._context, self._table = context, table
        header = table.header

        def find_columns(*selected_roles: str) -> list[int]:
            return [column for column, role in enumerate(roles) if role in selected_roles]

        # Exact column names take precedence: "id" over "url", "title" over "original title". Among other id columns,
        # one with few distinct values comes last.
        id_counts = {column: len({row[column] for row in table.rows} - {""}) for column in find_columns("id")}
        weak_id_columns = {column for column, count in id_counts.items() if count < 0.9 * max(id_counts.values())}
        self._value_columns = sorted(
            ((column, roles[column]) for column in find_columns("id", *LEARNED_FIELDS, *DETAIL_FIELDS)),
            key=lambda pair: (normalize_column_name(header[pair[0]]) != pair[1], pair[0] in weak_id_columns),
        )
        self._label_columns = []
        for column in find_columns("labels"):
            scheme, sample = get_scheme_name(header[column]), [row[column] for row in table.rows[:SAMPLE_ROW_COUNT]]
            self._label_columns.append(LabelColumn(column, scheme, is_comma_separated(scheme, sample)))
        schemes = [scheme for _, scheme, _ in self._label_columns]
        self._default_schemes = sorted(schemes, key=lambda scheme: scheme.lower() in ("keywords", "tags"))[:1]
        self._id_columns, self._title_columns = find_columns("id"), find_columns("title")
        self._text_columns, self._extra_columns = find_columns(*TEXT_FIELDS), find_columns("")
        self._unlabelled_columns = [column for column, role in enumerate(roles) if role != "labels"]
        names = (normalize_whitespace(name) or f"Column {column + 1}" for column, name in enumerate(header))
        self._names = make_unique_names(names, DETAIL_FIELDS.__contains__)

    def iter_records(self, position: int) -> Iterator[_Record]:
        """Yield the records; each has `position` plus the index of its first row as its position."""
        header, rows, lines = list(self._table.header), list[list[str]](), list[int]()
        for row_position, (line, row) in enumerate(self._table.iter_rows(), position):
            if row_position % 256 == 0:
                self._context.source.report_progress()
            if row == header:  # repeated on each page of a report, or in concatenated files
                continue
            if self._is_total_row(row):
                self._context.report_skip("a row of totals", line)
                continue
            if any(row[len(header) :]):
                self._context.report_repair("a row has more cells than the header; those were left out", line)
            if not _ERROR_VALUES.isdisjoint(row):
                self._context.report_repair("a cell with a formula error was read as empty", line)
                row = ["" if cell in _ERROR_VALUES else cell for cell in row]
            elif rows and self._continues_record(rows[0], row):
                rows.append(row)
                lines.append(line)
                continue
            if rows:
                yield self._build_record(position, rows, lines)
            position, rows, lines = row_position, [row], [line]
        if rows:
            yield self._build_record(position, rows, lines)

    def _is_total_row(self, row: _Row) -> bool:
        """Return whether `row` has a word such as "Total" followed by numbers, and no label. A book may be "Sum"."""
        name = next(filter(None, row), "")
        if name[:12].lower().replace(" ", "").rstrip(":") not in TOTAL_ROW_KEYS:
            return False
        numbers = [cell for cell in row if cell][1:]
        has_label = any(row[column] for column, _, _ in self._label_columns)
        return bool(numbers) and not has_label and not any(map(str.isalpha, "".join(numbers)))

    def _continues_record(self, first_row: _Row, row: _Row) -> bool:
        """Return whether `row` holds further values of the record that starts with `first_row`."""
        ids = [column for column in self._id_columns if row[column]]
        for column in ids:
            if row[column] != first_row[column]:
                return False
        has_text = any(row[column] for column in self._text_columns)
        if any(row[column] for column in self._title_columns) or (has_text and not self._title_columns):
            # One row per label. Without an id, an equal title alone does not identify a record.
            is_repeated = has_text and all(row[column] == first_row[column] for column in self._unlabelled_columns)
            return is_repeated and not ids and row != first_row
        if has_text:
            return all(any(first_row[c] for c in columns) for columns in (self._id_columns, self._title_columns))
        # A row that fills the record's first column with something other than its id is an untitled record.
        return bool(ids) or not next((row[column] for column in self._unlabelled_columns if first_row[column]), "")

    def _build_record(self, position: int, rows: list[list[str]], lines: list[int]) -> _Record:
        values: dict[str, list[str]] = {}
        labels: dict[str, list[str]] = {}
        extra_values: dict[int, list[str]] = {}
        for row in rows:
            for column, role in self._value_columns:
                if not (cell := row[column]):
                    continue
                if role not in values:
                    values[role] = [strip_cell_html(cell) if role in TEXT_FIELDS else cell]
                elif role in LEARNED_FIELDS or role == "author":
                    values[role].append(strip_cell_html(cell) if role in TEXT_FIELDS else cell)
                elif cell != values[role][0]:  # a document has one id, date, shelfmark and ISBN
                    extra_values.setdefault(column, []).append(cell)
            for column, scheme, split_at_commas in self._label_columns:
                names = split_labels(row[column], split_at_commas)
                if "://" in row[column]:  # a taxonomy may identify the subject by either name or URI
                    pairs = list(map(split_trailing_uri, names))
                    names = [name for name, _ in pairs]
                    labels.setdefault(scheme, [])
                    labels.setdefault(f"{scheme} URI", []).extend(uri for _, uri in pairs)
                labels.setdefault(scheme, []).extend(names)
            for column in self._extra_columns:
                if row[column]:
                    extra_values.setdefault(column, []).append(row[column])
        extra_details = {
            self._names[column]: normalize_whitespace(cells[0] if len(cells) == 1 else "; ".join(dict.fromkeys(cells)))
            for column, cells in sorted(extra_values.items())
        }
        document = self._context.build_document(position, values, labels, self._default_schemes, extra_details)
        key = _get_merge_key(document)
        if observer := self._context.observer:
            observer.observe_rows(document, key, self._table, self._label_columns, list(zip(lines, rows, strict=True)))
        return key, document, rows


def _get_merge_key(document: Document) -> object:
    return document.id, document.title, hash(tuple(document.fields.values()))


def _merge_records(context: ReadContext, records: Iterator[_Record]) -> Iterator[tuple[Document, Sequence[_Row]]]:
    """Yield the documents with their rows (only if `context.on_record` is set), merging records with equal keys."""
    documents: dict[object, Document] = {}
    duplicates: dict[object, list[Document]] = {}
    row_offsets: dict[object, int] = {}  # in row_spool
    duplicate_rows: dict[object, list[_Row]] = {}
    spool, row_spool = TextSpool(), ByteSpool(2 * limits.MB)
    shared_labels: dict[object, Mapping[str, tuple[str, ...]]] = {}
    for key, document, rows in records:
        fields, details = spool.store_texts(document.fields), document.details and spool.store_texts(document.details)
        if spool.is_active:
            if len(shared_labels) > MAX_SHARED_LABEL_SET_COUNT:
                shared_labels.clear()
            labels = shared_labels.setdefault(tuple(document.labels.items()), document.labels)
            document = replace(document, fields=fields, labels=labels, details=details)
        if key in documents:
            duplicates.setdefault(key, [documents[key]]).append(document)
            if context.on_record:
                duplicate_rows.setdefault(key, []).extend(rows)
        else:
            documents[key] = document
            if context.on_record:
                row_offsets[key] = row_spool.append_bytes(json.dumps(list(map(list, rows))).encode())
    for key, group in duplicates.items():
        documents[key] = _merge_documents(group)
    for key, document in documents.items():
        first_rows = json.loads(row_spool.read_bytes(row_offsets[key])) if context.on_record else ()
        yield document, [*first_rows, *duplicate_rows.get(key, ())]


def _merge_documents(documents: list[Document]) -> Document:
    """Return the first of `documents` with the labels and the extra details of all."""
    labels: dict[str, dict[str, None]] = {}
    extra_details: dict[str, dict[str, None]] = {}
    origins: dict[str, Origin] = {}
    for document in documents:
        for scheme, scheme_labels in document.labels.items():
            for label, origin in (document.origins or {}).items():
                key = qualify_label(scheme, label)
                is_shared = key in origins or (label in origins and label not in labels.get(scheme, ()))
                origins[key if is_shared else label] = origin
            labels.setdefault(scheme, {}).update(dict.fromkeys(scheme_labels))
        for name, value in document.extra_details.items():
            extra_details.setdefault(name, {})[value] = None
    first = documents[0]
    details = {name: "; ".join(values) for name, values in extra_details.items()}
    return replace(
        first,
        labels={scheme: tuple(scheme_labels) for scheme, scheme_labels in labels.items()},
        details={**first.details, **details},
        origins=None if first.origins is None else origins,
        label_captions=merge_label_captions(*documents),
    )


def _serialize_rows(header: _Row, rows: Sequence[_Row]) -> SourceRecord:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(escape_formula, row) for row in (header, *rows))
    return ".csv", buffer.getvalue().encode("utf-8-sig")
