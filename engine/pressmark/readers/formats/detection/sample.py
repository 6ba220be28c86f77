"""The view of a file that format predicates inspect."""

import re
from functools import cached_property
from itertools import islice

from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.sources.archives import open_zip, open_zip_member
from pressmark.readers.sources.encoding import read_utf8_head
from pressmark.readers.sources.source import Source

ZIP_SIGNATURE = b"PK\x03\x04"
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
SAMPLE_BYTE_COUNT = 1 << 15
# A line of delimited cells of at most five words: a cheap filter that spares most prose the table parser.
_HEADER_ROW = re.compile(rb"^(?: ?(?:[^\s,;|]++ ?){0,5}+[,;|])++ ?(?:[^\s,;|]++ ?){0,5}+\r?$", re.M)
_CELL_DELIMITERS = re.compile("[,;|]")


class FileSample:
    """The beginning of a file. Each derived value is computed on first use and shared by all predicates."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.suffix = source.suffix

    @cached_property
    def utf8(self) -> bytes:
        """The first SAMPLE_BYTE_COUNT bytes, transcoded to UTF-8. The raw bytes are in `source.head`."""
        return read_utf8_head(self.source, SAMPLE_BYTE_COUNT)

    @cached_property
    def text(self) -> str:
        return self.utf8.decode("utf-8", "replace")

    @cached_property
    def zip_member_names(self) -> list[str]:
        """The member names of a ZIP file; empty for other files. Raises ReadError if the ZIP file is corrupt."""
        if not self.source.head.startswith(ZIP_SIGNATURE):
            return []
        with open_zip(self.source) as archive:
            return archive.namelist()

    @cached_property
    def zip_mime_type(self) -> bytes:
        """The content of the `mimetype` member, as in OpenDocument and EPUB; empty if there is none."""
        if "mimetype" not in self.zip_member_names:
            return b""
        with open_zip(self.source) as archive:
            return open_zip_member(self.source, archive, "mimetype").head

    @cached_property
    def may_be_table(self) -> bool:
        """Whether the suffix, a tab or a possible header row suggests delimited text."""
        head = self.utf8[:5000]
        if self.suffix in TABLE_SUFFIXES or b"\t" in head:
            return True
        return bool(_HEADER_ROW.search(head)) and _has_header_row(self.text)


def _has_header_row(text: str) -> bool:
    """Return whether one of the first lines has known column names. Short cells alone also occur in prose."""
    from pressmark.readers.parsers.tables import MAX_HEADER_ROW, normalize_column_name
    from pressmark.readers.profiles.table_columns import is_tag_header
    from pressmark.readers.taxonomies.columns import is_taxonomy_column

    def is_header_cell(cell: str) -> bool:
        return bool(infer_role_from_name(cell.strip(' "'))) or is_taxonomy_column(normalize_column_name(cell))

    lines = (_CELL_DELIMITERS.split(line) for line in text.splitlines() if line.strip(" ,;|"))
    for line_index, cells in enumerate(islice(lines, 2 * MAX_HEADER_ROW)):
        short_cells = [cell for cell in cells if len(cell.split()) <= 5]
        if not line_index and is_tag_header([cell.strip(' "') for cell in cells]):
            return True
        min_match_count = 2 if line_index else 1
        if len(short_cells) >= min_match_count and sum(map(is_header_cell, short_cells)) >= min_match_count:
            return True
    return text.lstrip().startswith("<")  # an Annif vocabulary has no header
