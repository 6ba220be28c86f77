"""Moves the long literals of a large graph to a temporary file. A resource's statements may be anywhere in its file."""

from functools import cached_property
from typing import Any

from pressmark.readers.parsers.rdf_graph import Graph, Literal
from pressmark.readers.sources import text_spool
from pressmark.readers.sources.byte_spool import ByteSpool

MIN_SPOOLED_LENGTH = 200  # characters


class LiteralSpool:
    """Keeps the first `text_spool.MAX_IN_MEMORY_CHARACTERS` of long literals in memory."""

    def __init__(self) -> None:
        self._character_count = 0

    @cached_property
    def _byte_spool(self) -> ByteSpool:
        return ByteSpool(max_memory_bytes=1)

    def store_literals(self, graph: Graph) -> None:
        """Replace the long literals of `graph` by ones that read their text on access."""
        for values in (values for properties in graph.values() for values in properties.values()):
            for index, value in enumerate(values):
                if isinstance(value, Literal) and len(value.text) >= MIN_SPOOLED_LENGTH:
                    self._character_count += len(value.text)
                    if self._character_count > text_spool.MAX_IN_MEMORY_CHARACTERS:
                        offset = self._byte_spool.append_bytes(value.text.encode())
                        values[index] = tuple.__new__(_SpooledLiteral, (offset, value.language, self._byte_spool))


class _SpooledLiteral(Literal):
    """The tuple (offset, language, ByteSpool)."""

    __slots__ = ()

    @property
    def text(self) -> str:
        offset, _, spool = tuple[Any, ...](self)
        return str(spool.read_bytes(offset), "utf-8")
