"""Parses RDF/XML, Turtle, TriG, N-Triples, N-Quads and JSON-LD into a subject -> predicate -> values mapping."""

import json
import re
from collections.abc import Mapping
from sys import intern
from typing import Any, NamedTuple

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.sources.source import ReadError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
SCHEMA = "http://schema.org/"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "skosxl": SKOSXL, "dc": DC, "dcterms": DCTERMS}

# Relative IRIs are resolved against this base, which is then stripped: ids are independent of the file's path.
BASE_IRI = "pressmark://file/"
_PROGRESS_INTERVAL = 4096
_READ_SIZE = 1 << 16
_COMMENTS = r"(?:\s|#[^\r\n]*+)*+"
_NODE = r"(?:<[^<>\s]*>|_:\S+)"
_TURTLE = re.compile(
    rf"{_COMMENTS}(?:@prefix\s|@base\s|(?i:prefix)\s+[\w.-]*:\s*<|(?i:base)\s*<|{_NODE}\s+a\s+<|<\w+:[^<>\s]*>\s*\{{)"
)
_STATEMENT = re.compile(rf'{_COMMENTS}{_NODE}\s*<\w+:[^<>\s]*>\s*(?:{_NODE}|"(?:[^"\\]|\\.)*+"[^\s<]*(?:<\S*>)?|\S)')
_GRAPH_NAME = re.compile(rf"[ \t]*{_NODE}[ \t]*\.")
_REMOTE_CONTEXT = re.compile(rb'"@context"\s*:\s*["\[]|"@import"')
_JSON_LINES_BOUNDARY = re.compile(rb"\}[ \t\r\n]*\n\{")
_NON_WHITESPACE = re.compile(r"\S")
_NESTING_LIMIT_REASON = "the JSON is nested deeper than the limit of about 1,000 levels"
_VALUE_KEYS = ("@value", "@language")
_ERROR_LOCATION_PREFIX = re.compile(r"^Parser error (?:at|between) [^:]*: ")


class Literal(NamedTuple):
    text: str
    language: str  # lower-case language tag, or ""


type Value = str | Literal  # str is an IRI, or a blank node id starting with "_:"
type Properties = dict[str, list[Value]]
type Graph = dict[str, Properties]


class GraphSyntaxError(ReadError):
    """An RDF syntax error; `graph` contains the statements parsed before it."""

    def __init__(self, reason: str, line: int | None, graph: Graph, column: int | None = None) -> None:
        super().__init__(reason, line)
        self.graph, self.column = graph, column


def detect_rdf_syntax(head: str) -> str | None:
    """Return "rdfxml", "turtle", "nquads" or "jsonld" for a file that starts with `head`; None if it is not RDF."""
    head = head.lstrip("\ufeff \t\r\n")
    if head.startswith(("{", "[")) and re.search(r'"@(?:context|id|graph|type)"\s*:', head):
        return "jsonld"
    if _TURTLE.match(head):
        return "turtle"
    if statement := _STATEMENT.match(head):
        line_matches = (_STATEMENT.match(line) for line in head.splitlines()[:200])
        has_graph_name = any(
            match and _GRAPH_NAME.match(match.string, match.end()) for match in [statement, *line_matches]
        )
        return "nquads" if has_graph_name else "turtle"  # N-Triples is a subset of Turtle
    return "rdfxml" if head.startswith("<") and RDF in head else None


def read_graph(
    content: str | bytes,
    syntax: str,
    progress: Progress = NO_PROGRESS,
    predicates: Mapping[str, str] | None = None,
    vocabulary: str = SCHEMA,
    resume_from: tuple[bytes, int] = (b"", 0),
) -> Graph:
    """Return the statements of `content` in file order, restricted to the keys of `predicates` unless that is None.

    `predicates` maps each predicate to the one under which its values are stored.
    Bytes must be UTF-8, and XML well-formed. A remote JSON-LD context is never fetched: its terms are resolved
    against `vocabulary`. `resume_from` is (directives to parse first, byte offset in `content` to continue at).
    Raises GraphSyntaxError.
    """
    import pyoxigraph as ox

    data = (content.encode("utf-8", "replace") if isinstance(content, str) else content).removeprefix(b"\xef\xbb\xbf")
    if syntax == "jsonld" and (
        _REMOTE_CONTEXT.search(data) or b'"@context"' not in data or _JSON_LINES_BOUNDARY.search(data)
    ):
        data = _inline_context(data, vocabulary)
    formats = ox.RdfFormat
    format_by_syntax = {
        "rdfxml": formats.RDF_XML,
        "turtle": formats.TRIG,
        "nquads": formats.N_QUADS,
        "jsonld": formats.JSON_LD,
    }
    reader = _ChunkedReader(data, *resume_from)
    graph: Graph = {}
    literal_type, blank_node_type, named_node_type = ox.Literal, ox.BlankNode, ox.NamedNode
    selected_predicates = {named_node_type(iri): stored_iri for iri, stored_iri in (predicates or {}).items()}
    make_tuple = tuple.__new__  # a NamedTuple's own constructor is a Python function
    last_subject: object = None
    properties: Properties = {}
    try:
        quads = ox.parse(reader, format_by_syntax[syntax], base_iri=BASE_IRI, lenient=True)  # type: ignore[arg-type]
        for count, quad in enumerate(quads):
            if not count % _PROGRESS_INTERVAL:
                progress.report(reader.position / (len(data) or 1))
            predicate = intern(quad.predicate.value) if predicates is None else selected_predicates.get(quad.predicate)
            if predicate is None:
                continue
            subject, node = quad.subject, quad.object
            value: Value
            if type(node) is literal_type:
                value = make_tuple(Literal, (node.value, node.language or ""))
            elif type(node) is named_node_type:
                value = node.value.removeprefix(BASE_IRI)
            elif type(node) is blank_node_type:
                value = str(node)
            else:  # an RDF-star triple term
                continue
            if subject != last_subject:
                name = subject.value.removeprefix(BASE_IRI) if type(subject) is named_node_type else str(subject)
                properties, last_subject = graph.setdefault(name, {}), subject
            if values := properties.get(predicate):
                values.append(value)
            else:
                properties[predicate] = [value]
    except SyntaxError as error:
        reason = " ".join(_ERROR_LOCATION_PREFIX.sub("", error.msg).split())[:200]
        raise GraphSyntaxError(reason, error.lineno, graph, error.offset) from error
    return graph


def merge_graph(graph: Graph, other: Graph) -> None:
    """Add the statements of `other` to `graph` in place; the two may then share mutable values."""
    for resource, properties in other.items():
        if (existing := graph.setdefault(resource, properties)) is not properties:
            for predicate, values in properties.items():
                existing.setdefault(predicate, []).extend(values)


class _ChunkedReader:
    """File-like view of `prefix` + `data[position:]`; short reads let other threads acquire the GIL."""

    def __init__(self, data: bytes, prefix: bytes, position: int) -> None:
        self.data = data
        self.prefix = prefix
        self.position = position

    def read(self, size: int) -> bytes:
        if self.prefix:
            chunk, self.prefix = self.prefix[:size], self.prefix[size:]
            return chunk
        chunk = self.data[self.position : self.position + min(size, _READ_SIZE)]
        self.position += len(chunk)
        return chunk


def parse_json_values(text: str, decoder: json.JSONDecoder) -> Any:
    """Return the single JSON value in `text`, or a list of several, as in JSON Lines. Raises GraphSyntaxError."""
    values, offset = [], 0
    try:
        while start := _NON_WHITESPACE.search(text, offset):
            value, offset = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise GraphSyntaxError(error.msg, error.lineno, {}) from error
    except RecursionError as error:
        raise GraphSyntaxError(_NESTING_LIMIT_REASON, None, {}) from error
    return values[0] if len(values) == 1 else values


def _serialize_json(value: object) -> str:
    """Return `value` as JSON, serialized node by node: one json.dumps call would hold the GIL throughout."""
    if isinstance(value, list):
        return f"[{','.join(map(_serialize_json, value))}]"
    if isinstance(value, dict) and any(
        type(inner) is list and len(inner) > _PROGRESS_INTERVAL for inner in value.values()
    ):
        return "{" + ",".join(f"{json.dumps(key)}:{_serialize_json(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def _inline_context(data: bytes, vocabulary: str) -> bytes:
    """Return the JSON-LD `data` with remote or missing contexts replaced by an inline context for `vocabulary`."""
    local_context: dict[str, Any] = {
        "@vocab": vocabulary,
        "id": "@id",
        "type": "@type",
        "dct": DCTERMS,
        "schema": SCHEMA,
    }
    local_context |= PREFIXES
    if vocabulary == SKOS:  # the terms of JSKOS
        local_context |= {
            name: {"@container": "@language"} for name in ("prefLabel", "altLabel", "scopeNote", "definition")
        }
        local_context |= {name: {"@type": "@id"} for name in ("broader", "narrower")} | {"uri": "@id"}

    def rewrite_node(node: dict[str, Any]) -> dict[str, Any]:
        node.pop("@import", None)
        if "@value" in node:  # drop the keys that only a remote context defines, as in Omeka S
            return {key: node[key] for key in _VALUE_KEYS if key in node}
        if "@context" in node:
            parts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
            node["@context"] = [local_context if isinstance(part, str) else part for part in parts]
        return node

    try:
        content = parse_json_values(data.decode("utf-8", "replace"), json.JSONDecoder(object_hook=rewrite_node))
        if b'"@context"' not in data:
            graph = content.get("@graph", content) if isinstance(content, dict) else content
            content = {"@context": local_context, "@graph": graph}
        return _serialize_json(content).encode()
    except RecursionError as error:
        raise GraphSyntaxError(_NESTING_LIMIT_REASON, None, {}) from error
