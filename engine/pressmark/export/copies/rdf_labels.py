"""Decides which RDF statement assigns a new label, and which statements assign a removed one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pressmark.export.copies.patch import URI_SCHEME_SUFFIX
from pressmark.export.records.updates import AddedLabel, LabelUpdate, SchemeEncoding
from pressmark.readers.formats.rdf import read_labels
from pressmark.readers.parsers.rdf_graph import DC, DCTERMS, SCHEMA, Graph, Literal, Value
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name
from pressmark.utils.normalization import normalize_whitespace

DCAM = "http://purl.org/dc/dcam/"
_DCMI_SCHEMES = frozenset(("LCSH", "LCC", "DDC", "UDC", "MESH", "NLM", "TGN"))
_DEFAULT_PREDICATES = {
    "about": SCHEMA + "about",
    "keywords": SCHEMA + "keywords",
    "genre": SCHEMA + "genre",
    "articlesection": SCHEMA + "articleSection",
    "category": SCHEMA + "category",
    "theme": "http://www.w3.org/ns/dcat#theme",
    "bookshelf": "http://www.gutenberg.org/2009/pgterms/bookshelf",
}


class LabelStatement(NamedTuple):
    """The object is the resource `uri`; or a blank node with `text` as its value, if `is_node`; or the literal."""

    predicate: str
    text: str
    uri: str = ""
    is_node: bool = False
    scheme_uri: str = ""  # of the vocabulary that the blank node is a member of


def build_statement(graph: Graph, resource: str, encoding: SchemeEncoding, label: AddedLabel) -> LabelStatement:
    """Return the statement that gives `resource` the `label` in the scheme of `encoding`."""
    scheme = encoding.name.removesuffix(URI_SCHEME_SUFFIX)
    is_property = scheme == UNNAMED_SCHEME or scheme in _DEFAULT_PREDICATES
    predicate = _select_predicate(graph[resource], scheme if is_property else UNNAMED_SCHEME)
    is_linkable = label.uri == label.category.id and not re.search(r'[\s<>"{}|^`\\]', label.uri)
    if is_linkable and (is_property or scheme in read_labels(graph, predicate, [label.uri])):
        return LabelStatement(predicate, label.text, label.uri)
    if not is_property:
        return LabelStatement(predicate, label.text, is_node=True, scheme_uri=_get_scheme_uri(scheme, encoding))
    is_split = read_labels(graph, predicate, [Literal(label.text, "")]) != {scheme: [label.text]}
    return LabelStatement(predicate, label.text, is_node=is_split)


def remove_labels(graph: Graph, predicate: str, value: Value, updates: Iterable[LabelUpdate]) -> Value | None:
    """Return `value`, an object of `predicate`, without the labels that `updates` remove; None if none is left."""
    labels = read_labels(graph, predicate, [value])
    for update in updates:
        texts = labels.get(update.encoding.name, [])
        remainder = [text for text in texts if normalize_whitespace(text) not in update.removed]
        if len(remainder) == len(texts):
            continue
        if not isinstance(value, Literal) or not "".join(remainder).strip():
            return None
        value = Literal((";" if ";" in value.text else ",").join(remainder).strip(), value.language)
    return value


def find_proxies(graph: Graph) -> dict[str, list[str]]:
    """Return, by resource, the Europeana proxies that hold its metadata."""
    proxies: dict[str, list[str]] = {}
    for resource, properties in graph.items():
        for predicate, values in properties.items():
            if predicate.endswith("proxyFor") and isinstance(values[0], str) and values[0] != resource:
                proxies.setdefault(values[0], []).append(resource)
    return proxies


def _select_predicate(predicates: Iterable[str], name: str) -> str:
    """Return the predicate called `name` among `predicates`, or else the usual one in their vocabulary."""
    predicates = list(predicates)
    for predicate in predicates:
        if name in read_labels({}, predicate, [Literal("x", "")]):
            return predicate
    if name == UNNAMED_SCHEME:
        return (DC if DC + "title" in predicates else DCTERMS) + name
    predicate = _DEFAULT_PREDICATES[name]
    uses_https = any(other.startswith("https://schema.org/") for other in predicates)
    return predicate.replace(SCHEMA, "https://schema.org/") if uses_https else predicate


def _get_scheme_uri(scheme: str, encoding: SchemeEncoding) -> str:
    if scheme.upper() in _DCMI_SCHEMES:
        return DCTERMS + scheme.upper()
    code = encoding.source_code if normalize_scheme_name(encoding.source_code) == scheme else scheme
    kind = "class" if encoding.is_classification else "subject"
    return f"http://id.loc.gov/vocabulary/{kind}Schemes/{re.sub(r'[^\w.:-]', '_', code)}"
