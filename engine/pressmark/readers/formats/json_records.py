"""Converts the records of a JSON or JSON Lines file to tables."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice

from pressmark.documents import LEARNED_FIELDS
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.json_guesses import (
    MAX_SUMMARIZED_RECORDS,
    report_private_values,
    review_inferred_roles,
)
from pressmark.readers.parsers.tables import SAMPLE_ROW_COUNT, Table
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.profiles.json_fields import JsonFlattener, JsonObject, find_records, is_column_key
from pressmark.readers.sources.source import ReadError
from pressmark.readers.sources.text_blocks import iter_text_blocks, split_lines
from pressmark.readers.sources.text_spool import TextSpool

_SINGLE_LINE_OBJECT = re.compile(r"^\{.*\}[ \t]*$", re.M)
_TWO_OBJECT_LINES = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")  # never the start of a single JSON value
MAX_SINGLE_TABLE_KEY_COUNT = 200
RECORD_BATCH_SIZE = 50


def parse_json_tables(context: ReadContext, max_records: int | None) -> list[Table]:
    """Return the first `max_records` records (all if None) as tables whose columns are the keys with a known role.

    With more than MAX_SINGLE_TABLE_KEY_COUNT such keys a single table would be mostly empty, so there is one table per
    RECORD_BATCH_SIZE records. Raises ReadError if no key holds a title or text.
    """
    flattener, spool = JsonFlattener(), TextSpool()
    rows = [
        (line, spool.store_texts(flattener.flatten_record(record, all_keys=index < MAX_SUMMARIZED_RECORDS)))
        for index, (line, record) in enumerate(islice(iter_json_records(context), max_records))
    ]
    review_inferred_roles(context, [dict(row.items()) for _, row in rows[:MAX_SUMMARIZED_RECORDS]])
    report_private_values(context, flattener)
    key_counts = Counter(key for _, row in rows for key in row)
    key_counts = Counter({key: count for key, count in key_counts.items() if is_column_key(key)})
    keys_by_frequency = [key for key, _ in key_counts.most_common()]
    text_key = next((key for key in keys_by_frequency if infer_role_from_name(key) in LEARNED_FIELDS), None)
    if text_key is None:
        raise ReadError("JSON without records that have a title or a text")
    key_indices = {key: index for index, key in enumerate(key_counts)}
    batch_size = len(rows) if len(key_counts) <= MAX_SINGLE_TABLE_KEY_COUNT else RECORD_BATCH_SIZE
    tables = []
    for start in range(0, len(rows), batch_size):
        context.source.report_progress()
        batch = rows[start : start + batch_size]
        header = sorted(
            {text_key, *(key for _, row in batch for key in row if key in key_indices)}, key=key_indices.__getitem__
        )
        tables.append(_build_table(header, batch))
    return tables


def _build_table(header: list[str], records: list[tuple[int, Mapping[str, str]]]) -> Table:
    """Return the table of the (line number, record) pairs; rows after the sample are built on demand."""

    def build_row(record: Mapping[str, str]) -> list[str]:
        values = dict(record.items())
        return [values.get(key, "") for key in header]

    rows = ((line, build_row(record)) for line, record in records)
    sample = [(0, header), *islice(rows, SAMPLE_ROW_COUNT)]
    return Table([row for _, row in sample], [line for line, _ in sample], remaining_rows=rows)


def iter_json_records(context: ReadContext) -> Iterator[tuple[int, JsonObject]]:
    """Yield (line number, record) for each record of the file; the line number is 0 unless it is JSON Lines."""
    for line, item in _iter_items(context):
        context.source.report_progress()
        if isinstance(item, dict):
            yield line, item


def _iter_items(context: ReadContext) -> Iterator[tuple[int, object]]:
    """Yield (line number, value) per record; the line number is 0 unless the file is JSON Lines, which is streamed.

    Floats are kept as strings, because 33.10 and 33.1 are different class numbers.
    """

    def check_cancellation(item: object) -> object:
        """Calling back into Python for each object also lets other threads acquire the GIL."""
        context.source.report_progress()
        return item

    blocks = iter_text_blocks(context.source, context.report_repair)
    text = next(blocks, "")
    if not _TWO_OBJECT_LINES.match(text):
        text = "".join([text, *blocks])
        try:
            content = json.loads(text, object_hook=check_cancellation, parse_float=str)
            yield from ((0, item) for item in find_records(content))
            return
        except RecursionError as error:
            raise ReadError("JSON nested past the limit of about 1,000 levels") from error
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" and (text.lstrip().startswith("[") or not _is_json_lines(text)):
                raise ReadError(f"broken JSON ({error.msg})", error.lineno) from error
    decoder = json.JSONDecoder(parse_float=str)
    for line_number, line in enumerate(split_lines(chain([text], blocks)), 1):
        try:
            yield line_number, decoder.decode(line) if line.strip() else None
        except ValueError, RecursionError:
            context.report_skip("broken JSON", line_number)


def _is_json_lines(text: str) -> bool:
    """Return whether `text` is JSON Lines, judged by the lines after the first, which may be invalid."""
    return "},\n" not in text and bool(_SINGLE_LINE_OBJECT.search(text, text.find("\n") + 1 or len(text)))
