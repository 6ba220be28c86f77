"""Writes label updates into a Turtle, TriG, N-Triples or N-Quads file."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from pressmark.documents import Document
from pressmark.export.copies.patch import Patch, UnwritableError, UpdatesByIndex, select_changes
from pressmark.export.copies.rdf_labels import DCAM, LabelStatement, build_statement, find_proxies, remove_labels
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import LabelUpdate
from pressmark.readers.formats.observer import ReadObserver
from pressmark.readers.parsers.rdf_graph import BASE_IRI, RDF, Graph, Literal, Value
from pressmark.readers.sources.encoding import decode_text, is_utf8

_LEADING_COMMENTS = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*")
_TURTLE_SYNTAX = re.compile(r"(?im)^\s*@?(?:prefix|base)\s|[;\[{]\s*$")


class ResourceCollector(ReadObserver):
    """Collects the graph of a file and the resource of each document."""

    def __init__(self) -> None:
        self.graph: Graph = {}
        self.resources: list[str] = []

    def observe_resource(self, document: Document, graph: Graph, resource: str) -> None:
        self.graph = graph
        self.resources.append(resource)


def patch_rdf(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied. Raises UnwritableError if it has a syntax error.

    New statements are appended. If one is removed, or is about a blank node, the file is serialized again with its
    prefixes and its leading comments.
    """
    text, is_quads = decode_text(file.content), file.format == "N-Quads"
    try:
        parser = ox.parse(
            text, ox.RdfFormat.N_QUADS if is_quads else ox.RdfFormat.TRIG, base_iri=BASE_IRI, lenient=True
        )
        quads = list(parser)
    except SyntaxError as error:
        raise UnwritableError(f"it has a syntax error in line {error.lineno}") from error
    # Blank nodes get new ids in each parse, so the documents are read from a version in which all have a label.
    collector = ResourceCollector()
    documents = list(file.read_documents(_serialize_quads(quads, ox.RdfFormat.N_QUADS), collector))
    editor, patch = _QuadEditor(quads, collector.graph), Patch()
    for index, (document, resource) in enumerate(zip(documents, collector.resources, strict=True)):
        changes = [select_changes(document, update, update.encoding.name) for update in updates.get(index, ())]
        if any(changes):
            patch.applied[index] = list(filter(None, changes))
            editor.edit_resource(resource, patch.applied[index])
    has_named_graphs = any(not isinstance(quad.graph_name, ox.DefaultGraph) for quad in quads)
    if not (editor.added or editor.replaced):
        patch.content = file.content
    elif not (editor.replaced or editor.has_blank_subjects) and is_utf8(file.content) and not has_named_graphs:
        newline = b"\r\n" if b"\r\n" in file.content else b"\n"
        statements = _serialize_quads([quad for added in editor.added.values() for quad in added], ox.RdfFormat.N_QUADS)
        patch.content = file.content + newline * (not file.content.endswith(b"\n")) + statements.replace(b"\n", newline)
    else:
        is_turtle = not is_quads and (has_named_graphs or _TURTLE_SYNTAX.search(text))
        content = _serialize_quads(
            list(editor.iterate_quads()), ox.RdfFormat.TRIG if is_turtle else ox.RdfFormat.N_QUADS, parser.prefixes
        )
        comments = _LEADING_COMMENTS.match(text)
        patch.content = (comments[0] if comments else "").encode() + content
    return patch


class _QuadEditor:
    def __init__(self, quads: list[ox.Quad], graph: Graph) -> None:
        self._quads, self._graph, self._proxies = quads, graph, find_proxies(graph)
        self._indices: dict[Value, list[int]] = defaultdict(list)  # of the quads, by subject
        for index, quad in enumerate(quads):
            self._indices[_convert_term(quad.subject)].append(index)
        self.added: dict[int, list[ox.Quad]] = defaultdict(list)  # by the index of the quad that they follow
        self.replaced: dict[int, ox.Quad | None] = {}
        self.has_blank_subjects = False

    def edit_resource(self, resource: str, updates: list[LabelUpdate]) -> None:
        index_lists = [self._indices[subject] for subject in (resource, *self._proxies.get(resource, ()))]
        last_index = max(index_lists, key=len)[-1]
        last_quad = self._quads[last_index]
        for update in updates:
            for label in update.added:
                statement = build_statement(self._graph, resource, update.encoding, label)
                self.added[last_index] += _build_quads(statement, last_quad)
                self.has_blank_subjects |= isinstance(last_quad.subject, ox.BlankNode)
        if any(update.removed for update in updates):
            for index in (index for indices in index_lists for index in indices):
                self._remove_labels(index, self._quads[index].predicate.value, updates)

    def iterate_quads(self) -> Iterator[ox.Quad]:
        """Yield the edited quads, without the descriptions of the blank nodes that only removed statements name."""
        kept_objects = {quad.object for index, quad in enumerate(self._quads) if index not in self.replaced}
        orphans = {self._quads[index].object for index in self.replaced} - kept_objects
        for index, original in enumerate(self._quads):
            quad = self.replaced.get(index, original)
            if quad is not None and not (isinstance(quad.subject, ox.BlankNode) and quad.subject in orphans):
                yield quad
            yield from self.added.get(index, ())

    def _remove_labels(self, index: int, predicate: str, updates: list[LabelUpdate]) -> None:
        quad = self._quads[index]
        value = _convert_term(quad.object)
        members = [
            member
            for member in (self._indices.get(value, ()) if isinstance(quad.object, ox.BlankNode) else ())
            if self._quads[member].predicate.value.startswith(RDF + "_") and self._quads[member].object != quad.object
        ]
        for member in members or [index]:
            quad = self._quads[member]
            value = _convert_term(quad.object)
            if (remainder := remove_labels(self._graph, predicate, value, updates)) is None:
                self.replaced[member] = None
            elif remainder != value and isinstance(remainder, Literal):
                literal = ox.Literal(remainder.text, language=remainder.language or None)
                self.replaced[member] = ox.Quad(quad.subject, quad.predicate, literal, quad.graph_name)


def _convert_term(term: Any) -> Value:
    if isinstance(term, ox.Literal):
        return Literal(term.value, term.language or "")
    return term.value.removeprefix(BASE_IRI) if isinstance(term, ox.NamedNode) else str(term)


def _build_quads(statement: LabelStatement, model: ox.Quad) -> list[ox.Quad]:
    """Return the quads of `statement`, with the subject and the graph of `model`."""
    predicate, literal, graph_name = ox.NamedNode(statement.predicate), ox.Literal(statement.text), model.graph_name
    if not statement.is_node:
        return [
            ox.Quad(model.subject, predicate, ox.NamedNode(statement.uri) if statement.uri else literal, graph_name)
        ]
    node = ox.BlankNode("label" + hashlib.sha256(f"{model.subject}{statement}".encode()).hexdigest()[:16])
    quads = [ox.Quad(model.subject, predicate, node, graph_name)]
    if statement.scheme_uri:
        quads.append(ox.Quad(node, ox.NamedNode(DCAM + "memberOf"), ox.NamedNode(statement.scheme_uri), graph_name))
    return [*quads, ox.Quad(node, ox.NamedNode(RDF + "value"), literal, graph_name)]


def _serialize_quads(quads: list[ox.Quad], syntax: ox.RdfFormat, prefixes: dict[str, str] | None = None) -> bytes:
    """Return `quads` in `syntax`; the IRIs that were relative are relative again."""
    content = ox.serialize(quads, format=syntax, prefixes=prefixes) or b""
    return content.replace(f"<{BASE_IRI}".encode(), b"<")
