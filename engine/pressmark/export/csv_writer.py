"""Writes rows as a CSV file that Excel and LibreOffice open correctly."""

import codecs
import csv
import io
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import batched
from pathlib import Path

from pressmark.utils.atomic_write import open_atomic, translate_write_errors

STANDARD_OUTPUT = "-"
ROW_BATCH_SIZE = 2000


def write_csv(rows: Iterable[Sequence[object]], output: Path | str, delimiter: str = ",") -> None:
    """Write `rows` to `output` atomically, as UTF-8 with a byte order mark; "-" is standard output.

    The caller must apply `escape_formula` to text cells. Raises PressmarkError if the file cannot be written.
    """
    is_stdout = str(output) == STANDARD_OUTPUT
    with (
        translate_write_errors(Path(output)),
        nullcontext(sys.stdout.buffer) if is_stdout else open_atomic(Path(output)) as stream,
    ):
        stream.write(codecs.BOM_UTF8)
        for batch in batched(rows, ROW_BATCH_SIZE, strict=False):
            text = io.StringIO()
            csv.writer(text, delimiter=delimiter).writerows(batch)
            stream.write(text.getvalue().encode(errors="replace"))  # file names may contain lone surrogates
        stream.flush()
