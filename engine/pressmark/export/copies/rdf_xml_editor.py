"""Applies label updates to the resources of an RDF/XML tree."""

import re
from collections.abc import Iterator, Sequence

from pressmark.export.copies.element_editor import bind_namespaces
from pressmark.export.copies.markup_text import OFFSET_ATTRIBUTE, MarkupText, NewElement
from pressmark.export.copies.patch import UnwritableError
from pressmark.export.copies.rdf_labels import DCAM, LabelStatement, build_statement, find_proxies, remove_labels
from pressmark.export.records.updates import LabelUpdate
from pressmark.readers.formats.rdf import read_labels
from pressmark.readers.parsers.element_text import Element, get_local_name
from pressmark.readers.parsers.rdf_graph import PREFIXES, RDF, SCHEMA, Graph, Literal
from pressmark.readers.parsers.rdf_xml import convert_tag_to_iri, parse_property_values

# The parser reads this attribute as a property, which leads from a resource to its elements.
_OFFSET_NAMESPACE, _OFFSET_NAME = "urn:pressmark:", "offset"
_PREFIX_BY_NAMESPACE = {uri: prefix for prefix, uri in (PREFIXES | {"dcam": DCAM, "schema": SCHEMA}).items()}


class RdfXmlEditor:
    def __init__(self, markup: MarkupText) -> None:
        self._markup = markup
        self._elements: dict[str, Element] = {}  # by offset
        self._is_graph_complete = False
        self._proxy_cache: tuple[Graph, dict[str, list[str]]] = {}, {}

    def mark_nodes(self, root: Element) -> None:
        """Prepare `root` before its statements are read."""
        if self._is_graph_complete:  # `root` belongs to the next record of a wrapper such as OAI-PMH
            self._elements, self._is_graph_complete = {}, False
        for element in root.iter():
            offset = element.get(OFFSET_ATTRIBUTE)
            if offset and (len(element) or f"{{{RDF}}}about" in element.attrib):
                element.set(f"{{{_OFFSET_NAMESPACE}}}{_OFFSET_NAME}", offset)
                self._elements[offset] = element

    def finish_graph(self) -> None:
        self._is_graph_complete = True

    def edit_resource(self, graph: Graph, resource: str, updates: Sequence[LabelUpdate]) -> None:
        """Apply `updates` to `resource`. Raises UnwritableError if it has no element."""
        if self._proxy_cache[0] is not graph:
            self._proxy_cache = graph, find_proxies(graph)
        nodes = [
            self._elements[offset.text]
            for subject in (resource, *self._proxy_cache[1].get(resource, ()))
            for offset in graph[subject].get(_OFFSET_NAMESPACE + _OFFSET_NAME, ())
            if isinstance(offset, Literal)
        ]
        if not nodes:
            raise UnwritableError("it has no element of its own")
        node = max(nodes, key=len)
        appended = []
        for update in updates:
            for label in update.added:
                statement = build_statement(graph, resource, update.encoding, label)
                element = _build_element(statement, node)
                siblings = [child for child in node if convert_tag_to_iri(child.tag) == statement.predicate]
                if siblings:
                    self._markup.insert_after(siblings[-1], [element])
                else:
                    appended.append(element)
        if appended:
            self._markup.append_children(node, appended)
        if any(update.removed for update in updates):
            for node in nodes:
                self._remove_labels(graph, node, updates)

    def _remove_labels(self, graph: Graph, node: Element, updates: Sequence[LabelUpdate]) -> None:
        for name, text in node.items():
            if (remainder := remove_labels(graph, convert_tag_to_iri(name), Literal(text, ""), updates)) != (text, ""):
                self._markup.set_attribute(
                    node, get_local_name(name), remainder.text if isinstance(remainder, Literal) else ""
                )
        for child in node:
            predicate = convert_tag_to_iri(child.tag)
            for element in _iterate_members(child) if read_labels({}, predicate, [Literal("x", "")]) else ():
                for value in parse_property_values(element, graph, element.base or "", "")[:1]:
                    if (remainder := remove_labels(graph, predicate, value, updates)) is None:
                        self._markup.delete_element(element)
                    elif remainder != value and isinstance(remainder, Literal):
                        self._markup.replace_text(element, remainder.text)


def _iterate_members(element: Element) -> Iterator[Element]:
    """Yield the members of the container in the property `element`, or else `element`."""
    if len(element) == 1 and get_local_name(element[0].tag) in ("bag", "seq", "alt"):
        yield from element[0]
    else:
        yield element


def _build_element(statement: LabelStatement, parent: Element) -> NewElement:
    prefixes = {uri: prefix for prefix, uri in parent.nsmap.items() if prefix}
    declarations: dict[str, str] = {}

    def qualify_name(iri: str) -> str:
        name = re.split("[/#]", iri)[-1]
        namespace = iri.removesuffix(name)
        prefix = prefixes.get(namespace) or _PREFIX_BY_NAMESPACE.get(namespace, "ns")
        declarations[f"xmlns:{prefix}"] = namespace
        return f"{prefix}:{name}"

    element = NewElement(qualify_name(statement.predicate))
    if statement.uri:
        element.attributes[qualify_name(RDF + "resource")] = statement.uri
    elif statement.is_node:
        children = [NewElement(qualify_name(RDF + "value"), text=statement.text)]
        if statement.scheme_uri:
            attributes = {qualify_name(RDF + "resource"): statement.scheme_uri}
            children.insert(0, NewElement(qualify_name(DCAM + "memberOf"), attributes))
        element.children.append(NewElement(qualify_name(RDF + "Description"), children=children))
    else:
        element.text = statement.text
    element.attributes = declarations | element.attributes
    bind_namespaces(element, parent, parent)
    return element
