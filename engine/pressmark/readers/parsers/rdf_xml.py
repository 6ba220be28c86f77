"""Lenient RDF/XML parser. Catalogue exports often violate the grammar, and a strict parser rejects the whole file."""

from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes, get_local_name, resolve_uri
from pressmark.readers.parsers.rdf_graph import RDF, Graph, Literal, Properties, Value

_XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_SYNTAX_ATTRIBUTES = frozenset(("about", "id", "nodeid", "resource", "parsetype", "datatype", "schemalocation"))


def add_statements(root: Element, graph: Graph) -> None:
    """Add the triples under `root`, which is rdf:RDF or a single node element, to `graph`."""
    for node in root if get_local_name(root.tag) == "rdf" else [root]:
        _parse_node(node, graph, root.get(_XML_NAMESPACE + "base", ""), root.get(_XML_NAMESPACE + "lang", ""))


def _parse_node(element: Element, graph: Graph, base: str, language: str) -> str:
    attribute_values = get_attributes(element)
    base, language = element.get(_XML_NAMESPACE + "base", base), attribute_values.get("lang", language)
    if "about" in attribute_values or "id" in attribute_values:
        resource = resolve_uri(
            base, attribute_values["about"] if "about" in attribute_values else "#" + attribute_values["id"]
        )
    else:
        resource = _make_blank_node_id(graph, attribute_values)
    properties = graph.setdefault(resource, {})
    if get_local_name(element.tag) != "description":
        properties.setdefault(RDF + "type", []).append(convert_tag_to_iri(element.tag))
    _add_properties(element, properties, graph, base, language)
    return resource


def _add_properties(element: Element, properties: Properties, graph: Graph, base: str, language: str) -> None:
    for key, text in element.items():
        if _is_property(key):
            properties.setdefault(convert_tag_to_iri(key), []).append(Literal(text, language.lower()))
    for child in element:
        properties.setdefault(convert_tag_to_iri(child.tag), []).extend(
            parse_property_values(child, graph, base, language)
        )


def parse_property_values(element: Element, graph: Graph, base: str, language: str) -> list[Value]:
    attribute_values = get_attributes(element)
    language, parse_type = attribute_values.get("lang", language), attribute_values.get("parsetype", "")
    text = element.text or ""
    if "resource" in attribute_values:
        resource = resolve_uri(base, attribute_values["resource"])
        if text.strip():
            graph.setdefault(resource, {}).setdefault(RDF + "value", []).append(Literal(text, language.lower()))
        return [resource]
    is_empty = not text.strip() and not len(element)
    if parse_type == "Resource" or (
        is_empty and ("nodeid" in attribute_values or any(map(_is_property, element.attrib)))
    ):
        resource = _make_blank_node_id(graph, attribute_values)
        _add_properties(element, graph.setdefault(resource, {}), graph, base, language)
        return [resource]
    if len(element) and parse_type != "Literal" and not text.strip():
        return [_parse_node(child, graph, base, language) for child in element]
    return [Literal(extract_text(element) if len(element) else text, language.lower())]


def _is_property(attribute: str) -> bool:
    return (
        attribute.startswith("{")
        and not attribute.startswith(_XML_NAMESPACE)
        and get_local_name(attribute) not in _SYNTAX_ATTRIBUTES
    )


def _make_blank_node_id(graph: Graph, attribute_values: dict[str, str]) -> str:
    return f"_:n{attribute_values['nodeid']}" if "nodeid" in attribute_values else f"_:b{len(graph)}"


def convert_tag_to_iri(tag: object) -> str:
    return str(tag).lstrip("{").replace("}", "", 1)
