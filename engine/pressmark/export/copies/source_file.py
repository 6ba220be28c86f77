"""A source file in memory, with the documents that it holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pressmark.documents import Document
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.formats.context import LABEL_TABLE_FORMAT, ReadContext
from pressmark.readers.formats.observer import LabelColumn, ReadObserver
from pressmark.readers.formats.registry import read_file
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.parsers.rdf_graph import Graph
from pressmark.readers.parsers.tables import NumberedRow, Table
from pressmark.readers.profiles.profile import Profile
from pressmark.readers.sources.source import Source, SourceRecord


class SourceFile(ReadObserver):
    """Reads `content` as the file `path`. Raises ReadError if it cannot be read to its end.

    `structure` tells what the documents were read from: "markup", "graph", "table", or "" for anything else.
    `source_records` has the record of each document if `options.keep_source_records` is set.
    """

    def __init__(
        self, path: str, content: bytes, options: ReadOptions = DEFAULT_READ_OPTIONS, progress: Progress = NO_PROGRESS
    ) -> None:
        self.path, self.content, self.options, self.progress = path, content, options, progress
        self.structure = self._table_format = ""
        self.source_records: dict[int, SourceRecord] = {}  # by the position of the document
        context = self.make_context(content, self)
        context.on_record = self._keep_record if options.keep_source_records else None
        self.documents = list(read_file(context))
        self.format, self.is_profile_inferred = context.format, context.is_profile_inferred
        if self.format == LABEL_TABLE_FORMAT:  # this name does not tell the file format
            self.format = self._table_format or self.format
        self.problems = context.get_problems()

    def read_documents(self, content: bytes, observer: ReadObserver | None = None) -> Iterator[Document]:
        """Return the documents of another version of the file."""
        return read_file(self.make_context(content, observer))

    def make_context(self, content: bytes, observer: ReadObserver | None) -> ReadContext:
        source = replace(Source.from_bytes(content, self.path), report_progress=lambda: self.progress.report(0))
        return ReadContext(source, self.options, observer=observer)

    def _keep_record(self, document: Document, serialize: Callable[[], SourceRecord]) -> None:
        self.source_records[document.position] = serialize()

    def observe_element(self, document: Document, record: Element, profile: Profile) -> None:
        if not profile.read_only:
            self.structure = "markup"

    def observe_rdf_root(self, root: Element) -> None:
        self.structure = "markup"

    def observe_resource(self, document: Document, graph: Graph, resource: str) -> None:
        self.structure = self.structure or "graph"

    def observe_rows(
        self, document: Document, key: object, table: Table, columns: Sequence[LabelColumn], rows: Sequence[NumberedRow]
    ) -> None:
        self.structure = "table"
        self._table_format = "CSV" if table.delimiter else "xlsx" if self.path.lower().endswith(".xlsx") else ""
