"""Reader for the tables that `export` and `sort` write. Suggested categories are never imported as labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from pressmark.documents import DETAIL_FIELDS, UNQUALIFIED_SCHEME, Document, Origin, qualify_label
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.parsers.tables import Table
from pressmark.utils.cell_escaping import split_values
from pressmark.utils.column_names import is_export_column
from pressmark.utils.normalization import normalize_whitespace
from pressmark.utils.outline_numbers import is_outline_number

SORT_OUTPUT_HEADER = re.compile(
    rb"\xef\xbb\xbfid,title,source,category_id,category,path,probability,assigned,broader_id,"
)
_LABEL_COLUMN_KEYS = (
    ("categoryid", "categoryids"),
    ("path", "paths"),
    ("notation", "notations"),
    ("category", "categories"),
)


def is_pressmark_export(rows: Sequence[list[str]], keys: list[str]) -> bool:
    """Return whether a table with column `keys` was written by Pressmark.

    The values in `rows` are inspected too, because a user may have deleted the identifying columns.
    """

    def get_column_values(*names: str) -> set[str]:
        columns = [column for column, key in enumerate(keys) if key in names]
        return {value.lower() for row in rows for column in columns for value in split_values(row[column])}

    if not any(key in names for names in _LABEL_COLUMN_KEYS for key in keys):
        return False
    has_export_columns = bool({"probability", "probabilities"} & set(keys)) and "source" in keys
    is_sort_output = "assigned" in keys and bool({"probability", "categoryid"} & set(keys))
    return has_export_columns or is_sort_output or bool(get_column_values("origin", "origins") & {"suggested", *Origin})


def read_export_rows(
    context: ReadContext, table: Table, keys: list[str], position: int
) -> Iterator[tuple[Document, Sequence[str]]]:
    """Yield a (document, [source, *cells]) pair per row of `table`, numbering documents from `position`.

    Only a category with a valid Origin becomes a label; the other categories are suggestions and are ignored.
    A label is in the scheme that its row names.
    """
    is_plural = "origins" in keys
    label_keys = [names[is_plural] for names in _LABEL_COLUMN_KEYS if names[is_plural] in keys]
    split_cell = split_values if is_plural else lambda cell: [cell]
    extra_columns = {column: name for column, name in enumerate(table.header) if name and not is_export_column(name)}
    for row_index, (line, row) in enumerate(table.iter_rows()):
        if row_index % 256 == 0:
            context.source.report_progress()
        cells = dict(zip(keys, row, strict=False))
        origins, captions = {}, {}
        column_values = (split_cell(cells.get(key, "")) for key in ("origins" if is_plural else "origin", *label_keys))
        for origin, *names in zip_longest(*column_values, fillvalue=""):
            label, *other_names = [*filter(None, map(normalize_whitespace, names))] or [""]
            if label and origin.lower() in tuple(Origin):
                origins[label] = Origin(origin.lower())
                if other_names and is_outline_number(label):
                    captions[label] = other_names[0]
        if not any(cells.get(key) for key in ("title", "source", *label_keys)):
            context.report_skip("a row that names no document", line)
            continue
        values = {key: [cells[key]] for key in ("id", "title", *DETAIL_FIELDS) if key in cells}
        scheme = normalize_whitespace(cells.get("scheme", "")) or UNQUALIFIED_SCHEME
        document = context.build_document(position + row_index, values, {scheme: origins}, [scheme])
        extra_details = {
            name: normalize_whitespace(row[column]) for column, name in extra_columns.items() if row[column]
        }
        label_captions = {qualify_label(scheme, label): caption for label, caption in captions.items()} or None
        yield (
            replace(
                document, details={**document.details, **extra_details}, origins=origins, label_captions=label_captions
            ),
            [cells.get("source", ""), *row],
        )
