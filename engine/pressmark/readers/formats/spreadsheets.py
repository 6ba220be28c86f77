"""Detects and reads the formats that hold tables: delimited text, workbooks, HTML, JSON and Annif's corpus files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pressmark.documents import Document
from pressmark.readers.formats.context import (
    ANNIF_SUBJECTS_FORMAT,
    SUGGESTIONS_FORMAT,
    TAXONOMY_SKIP_REASON,
    ReadContext,
)
from pressmark.readers.formats.detection.sample import TABLE_SUFFIXES, FileSample
from pressmark.readers.formats.json_records import parse_json_tables
from pressmark.readers.formats.pressmark_export import SORT_OUTPUT_HEADER
from pressmark.readers.formats.table_records import is_annif_corpus, read_tables
from pressmark.readers.parsers.element_text import Element, extract_text
from pressmark.readers.parsers.label_cells import URI
from pressmark.readers.parsers.tables import (
    MAX_HEADER_ROW,
    SAMPLE_ROW_COUNT,
    normalize_column_name,
    parse_table,
    stream_table,
)
from pressmark.readers.parsers.workbooks import detect_workbook_format, read_workbook
from pressmark.readers.parsers.xml_tables import parse_html_table
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME
from pressmark.readers.profiles.table_columns import (
    infer_column_roles,
    is_known_column,
    is_tag_header,
    split_record_header,
)
from pressmark.readers.sources.encoding import decode_text, read_utf8_head
from pressmark.readers.sources.source import ReadError
from pressmark.readers.sources.text_blocks import iter_text_blocks, split_lines
from pressmark.readers.taxonomies.detection import has_taxonomy_columns
from pressmark.readers.taxonomies.registry import PLAIN_TEXT, detect_taxonomy_format, is_taxonomy

_ANNIF_SUBJECTS = re.compile(rb"(?:<\w+:[^<>\s]+>(?:\t[^\t\n]*){0,2}\s*(?:\n|\Z))++")
_JSON_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"')
_ANNIF_ROW = re.compile(rb"\t<\w+:[^<>\s]+>[ \r]*(?:<|$)|^<\w+:[^<>\s]+>\t", re.M)


def is_annif_subjects(sample: FileSample) -> bool:
    if sample.suffix == ".tsv" and sample.source.fits_in_head:
        return bool(_ANNIF_SUBJECTS.fullmatch(sample.utf8))
    return sample.suffix == ".key"


def is_json(sample: FileSample) -> bool:
    return bool(_JSON_START.match(sample.utf8)) or sample.suffix in (".json", ".jsonl", ".ndjson")


def is_taxonomy_text(sample: FileSample) -> bool:
    """Return whether a line-based file is unambiguously a taxonomy. Plain text is parsed only if it may be a table."""
    source = sample.source
    return (sample.may_be_table or detect_taxonomy_format(source) is not PLAIN_TEXT) and is_taxonomy(source)


def is_delimited(sample: FileSample) -> bool:
    return sample.suffix in TABLE_SUFFIXES or (sample.may_be_table and _looks_like_table(sample.text))


def _looks_like_table(head: str) -> bool:
    """Return whether `head` starts with uniform rows under known column names, or is an Annif corpus."""
    sample = "\n".join(head[:20_000].splitlines()[:50])
    try:
        table = parse_table(sample, is_known_column=is_known_column)
    except ReadError:
        try:  # the sample ends inside a quoted cell
            table = parse_table(sample + '"', is_known_column=is_known_column)
        except ReadError:
            return False
    if table.rows and is_tag_header(table.rows[0]):
        return True
    table_with_header = table.split_header(is_known_column)
    if table_with_header is None:
        return is_annif_corpus(table)
    known_columns = [name for name in table_with_header.header if len(name) < 40 and infer_role_from_name(name)]
    rows = table.rows[len(table.rows) - len(table_with_header.rows) :]
    full_row_count = sum(len(row) == len(table_with_header.header) for row in rows)
    return is_annif_corpus(table) or (
        len(known_columns) >= max(2, len(table_with_header.header) / 3)
        and full_row_count >= max(1, 0.8 * len(rows) - 1)
    )


def read_delimited(context: ReadContext) -> Iterator[Document]:
    if not context.source.is_explicit and SORT_OUTPUT_HEADER.match(context.source.head):
        context.format = SUGGESTIONS_FORMAT
        raise ReadError("suggestions that Pressmark wrote, not documents")
    # Annif's files are unquoted and their texts contain commas, so force the tab delimiter.
    delimiter = "\t" if _ANNIF_ROW.search(read_utf8_head(context.source, 100_000)) else ""
    lines = split_lines(iter_text_blocks(context.source, context.report_repair))
    table = stream_table(lines, delimiter, is_known_column)
    table = replace(table, remaining_rows=islice(table.remaining_rows, context.max_documents))
    context.format = "TSV" if table.delimiter == "\t" else "CSV"
    return read_tables(context, [table])


def read_spreadsheet(context: ReadContext) -> Iterator[Document]:
    """Return the documents of all visible sheets of an xlsx, xls or ODS workbook."""
    data = context.source.read()
    context.format = detect_workbook_format(data)
    tables = read_workbook(data, context.progress, _get_row_limit(context))
    if any(map(has_taxonomy_columns, tables)):
        raise ReadError(TAXONOMY_SKIP_REASON)
    return read_tables(context, tables)


def read_html_tables(context: ReadContext, page: Element) -> Iterator[Document] | None:
    """Return the records in the tables of `page`, or None unless tables of records hold most of its text."""
    tables, table_text_length = [], 0
    for element in page.iter("table"):
        if element.find(".//table") is not None:  # a table for layout
            continue
        table = parse_html_table(element)
        if (body := split_record_header(table)) is None or not body.rows:
            continue
        roles = infer_column_roles(body)
        # A list of names with descriptions is common in ordinary pages.
        known_keys = [key for key in map(normalize_column_name, body.header) if is_known_column(key) and key != "name"]
        if len(known_keys) > 1 and ("title" in roles or {"labels", "abstract"} <= set(roles)):
            tables.append(table)
            table_text_length += sum(len("".join(cell.split())) for row in table.rows for cell in row)
    if not tables or 2 * table_text_length < len("".join(extract_text(page, omit=("nav", "footer")).split())):
        return None
    context.format = "table in HTML"
    return read_tables(context, tables)


def _get_row_limit(context: ReadContext) -> int | None:
    """Return the number of rows that a preview must parse, including the sample for column inference; else None."""
    return None if context.max_documents is None else MAX_HEADER_ROW + SAMPLE_ROW_COUNT + context.max_documents


def read_json(context: ReadContext) -> Iterator[Document]:
    """Return the documents of a JSON object, a JSON array or JSON Lines; keys are treated as columns."""
    context.format = "JSON"
    return read_tables(context, parse_json_tables(context, _get_row_limit(context)))


def read_annif_subjects(context: ReadContext) -> Iterator[Document]:
    """Yield one document whose labels, one per line, belong to the text file with the same stem."""
    context.format = ANNIF_SUBJECTS_FORMAT
    lines = [
        line.partition("\t")[0].strip()
        for line in decode_text(context.source.read(), context.report_repair).splitlines()
    ]
    labels = [uri[1] if (uri := URI.fullmatch(line)) else line for line in lines]
    yield context.build_document(0, {"id": [context.source.path]}, {UNNAMED_SCHEME: labels})
