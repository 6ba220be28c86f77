"""The callbacks through which a writer learns where in a file a reader found each document."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pressmark.documents import Document
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.profile import Profile

if TYPE_CHECKING:
    from pressmark.readers.parsers.rdf_graph import Graph
    from pressmark.readers.parsers.tables import NumberedRow, Table


class LabelColumn(NamedTuple):
    column: int
    scheme: str
    split_at_commas: bool


class ReadObserver:
    """Each method is called before the reader yields a document with the id of `document`; the last call counts."""

    def observe_element(self, document: Document, record: Element, profile: Profile) -> None:
        """Receive the element that `profile` mapped to `document`."""

    def observe_rdf_root(self, root: Element) -> None:
        """Receive an RDF/XML element before its statements are read."""

    def observe_resource(self, document: Document, graph: Graph, resource: str) -> None:
        """Receive the resource that `document` describes."""

    def observe_rows(
        self, document: Document, key: object, table: Table, columns: Sequence[LabelColumn], rows: Sequence[NumberedRow]
    ) -> None:
        """Receive consecutive rows of one record. The records of a table with an equal `key` are merged."""
