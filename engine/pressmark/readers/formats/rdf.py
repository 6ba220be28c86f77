"""Reader for documents described in RDF, in any syntax, with Dublin Core or schema.org properties."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from pressmark.documents import Document
from pressmark.readers.formats.context import TAXONOMY_SKIP_REASON, ReadContext
from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.formats.rdf_recovery import read_statements
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, get_local_name
from pressmark.readers.parsers.html import strip_html
from pressmark.readers.parsers.rdf_graph import (
    DC,
    DCTERMS,
    RDF,
    SKOS,
    Graph,
    Literal,
    Properties,
    Value,
    detect_rdf_syntax,
    merge_graph,
)
from pressmark.readers.parsers.rdf_xml import add_statements
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name
from pressmark.readers.sources.source import ReadError, SourceRecord
from pressmark.readers.sources.text_spool import TextSpool
from pressmark.readers.taxonomies.registry import is_taxonomy

_FORMAT_NAMES = {"turtle": "Turtle or N-Triples", "nquads": "N-Quads", "jsonld": "JSON-LD"}
_ZOTERO = "http://www.zotero.org/namespaces/export#"
_DESCRIPTIVE_NAMESPACE = re.compile(
    r"https?://(?:purl\.org/(?:dc/|ontology/bibo/|net/biblio|rss/)|(?:www\.)?schema\.org/|www\.gutenberg\.org/"
    r"|www\.w3\.org/ns/dcat|prismstandard\.org/|id\.loc\.gov/ontologies/bibframe/shelfMark)"
)
_PROPERTY_ROLES = {
    name: role
    for role, names in {
        "title": "title headline name friendlytitle",
        "abstract": "abstract description marc520",
        "body": "articlebody text reviewbody transcript content",
        "notes": "alternative alternativeheadline alternatename tableofcontents",
        "author": "creator author authors authorlist",
        "date": "date issued created datepublished datecreated",
        "isbn": "isbn isbn10 isbn13",
        "shelfmark": "shelfmark",
        "identifier": "identifier",
        "labels": "subject about keywords keyword genre articlesection theme category bookshelf",
    }.items()
    for name in names.split()
}
_NAME_PROPERTIES = ("preflabel", "value", "name", "label", "authoritativelabel", "title", "termcode")
_ALL_NAME_PROPERTIES = frozenset((*_NAME_PROPERTIES, "surname", "familyname", "givenname"))
_NON_DOCUMENT_TYPES = frozenset(
    """concept conceptscheme label ontology class property objectproperty datatypeproperty annotationproperty person
    agent corporation place timespan country language definedterm definedtermset
    categorycode webresource aggregation europeanaaggregation attachment journal periodical series memo file website
    breadcrumblist listitem itemlist offer brand distribution datadownload license channel""".split()  # noqa: SIM905
)
# The object of one of these properties is a document only if it has its own author or labels.
_ENTITY_PROPERTIES = frozenset(
    """creator author contributor editor publisher provider subject about keywords genre theme type format language
    license rights spatial temporal image logo thumbnail funder sponsor copyrightholder""".split()  # noqa: SIM905
)
_CONTAINER_PROPERTIES = frozenset(("ispartof", "presentedat", "inseries", "publication", "includedindatacatalog"))
_MEMBER_PROPERTY = re.compile(
    r"haspart|ispartof|item|itemlistelement|datafeedelement|dataset|mainentity|blogposts?|results?|member|first|_\d+"
)


def is_rdf(sample: FileSample) -> bool:
    """Return whether the file is RDF in a syntax other than RDF/XML, which the markup reader detects."""
    return detect_rdf_syntax(sample.text) in _FORMAT_NAMES


def read_rdf(context: ReadContext) -> Iterator[Document]:
    """Return the documents of a file for which `is_rdf` is true."""
    syntax = detect_rdf_syntax(FileSample(context.source).text) or "turtle"
    context.format = _FORMAT_NAMES[syntax]
    return _iter_documents(context, read_statements(context, syntax))


def read_rdf_xml(context: ReadContext, head: Element, is_complete: bool) -> Iterator[Document]:
    """Return the documents of an RDF/XML file. `head` is its parsed beginning, or all of it if `is_complete`."""
    context.format = "RDF/XML"
    is_single_node = get_local_name(head[0].tag) != "rdf" or not len(head[0])
    name_counts = Counter(get_local_name(element.tag) for element in (head if is_single_node else head[0]))
    graph: Graph = {}
    node_name = name_counts.most_common(1)[0][0]
    for tree in (
        [head]
        if is_complete
        else xml_stream.iter_rdf_trees(context.source, node_name, context.report_repair, context.report_skip)
    ):
        for root in tree:
            if context.observer:
                context.observer.observe_rdf_root(root)
            add_statements(root, graph)
    return _iter_documents(context, graph)


def read_wrapped_rdf(context: ReadContext, root: Element, position: int, wrapper_id: str) -> Document | None:
    """Return the best document in the RDF/XML payload `root` (labelled first, then longest), or None."""
    graph: Graph = {}
    if context.observer:
        context.observer.observe_rdf_root(root)
    add_statements(root, graph)
    resources = _find_document_resources(context, graph)
    documents = [_build_document(context, graph, resource, position) for resource in resources]
    best = max(documents, key=lambda document: (bool(document.labels), len(document.text)), default=None)
    if best is None:
        return None
    document = replace(best, id=wrapper_id or best.id)
    if context.observer:
        context.observer.observe_resource(document, graph, resources[documents.index(best)])
    return document


def _iter_documents(context: ReadContext, graph: Graph) -> Iterator[Document]:
    resources = _find_document_resources(context, graph)
    # A thesaurus and its releases have titles too, but they are few and have no subjects.
    concept_count = sum(
        not {"concept", "class"}.isdisjoint(_get_types(properties)) or SKOS + "prefLabel" in properties
        for properties in graph.values()
    )
    if concept_count > 10 * len(resources) and not any(
        "providedcho" in _get_types(graph[resource]) or "labels" in map(_get_role, graph[resource])
        for resource in resources
    ):
        raise ReadError(TAXONOMY_SKIP_REASON)
    if not resources and is_taxonomy(context.source):
        raise ReadError(TAXONOMY_SKIP_REASON)
    if not resources and not context.problems:
        raise ReadError("RDF in which nothing has a Dublin Core or schema.org title or description")
    _add_collection_labels(graph)
    spool = TextSpool()
    for position, resource in enumerate(resources):
        context.source.report_progress()
        document = _build_document(context, graph, resource, position)
        if (fields := spool.store_texts(document.fields)) is not document.fields:
            document = replace(document, fields=fields)
        if context.observer:
            context.observer.observe_resource(document, graph, resource)
        if context.on_record:
            context.on_record(document, partial(_serialize_resource, graph, resource))
        yield document


def _add_collection_labels(graph: Graph) -> None:
    """Add the title of each Zotero collection to its members as a label."""
    for properties in graph.values():
        if _ZOTERO + "Collection" in properties.get(RDF + "type", ()):
            for member in properties.get(DCTERMS + "hasPart", ()):
                if isinstance(member, str) and member in graph:
                    graph[member].setdefault(_ZOTERO + "collection", []).extend(properties.get(DC + "title", ()))


@lru_cache(maxsize=4096)
def _get_local_name(iri: str) -> str:
    return re.split("[/#:]", iri)[-1].lower()


@lru_cache(maxsize=4096)
def _get_role(predicate: str) -> str:
    if predicate == _ZOTERO + "collection":
        return "labels"
    return _PROPERTY_ROLES.get(_get_local_name(predicate), "") if _DESCRIPTIVE_NAMESPACE.match(predicate) else ""


def _get_types(properties: Properties) -> set[str]:
    return {_get_local_name(type_iri) for type_iri in properties.get(RDF + "type", ()) if isinstance(type_iri, str)}


def _find_document_resources(context: ReadContext, graph: Graph) -> list[str]:
    """Return the ids of the resources in `graph` that are documents."""
    entities: set[Value] = set()
    containers: set[Value] = set()
    linked: set[Value] = set()
    proxies: set[str] = set()
    for index, (resource, properties) in enumerate(list(graph.items())):
        if index % 4096 == 0:
            context.source.report_progress()
        for predicate, values in list(properties.items()):
            name = _get_local_name(predicate)
            linked.update(value for value in values if isinstance(value, str))
            if name in _ENTITY_PROPERTIES:
                entities.update(values)
            elif name in _CONTAINER_PROPERTIES:
                containers.update(values)
            elif name == "proxyfor" and isinstance(values[0], str) and values[0] != resource:
                # Europeana attaches an object's metadata to its proxies.
                merge_graph(graph, {values[0]: {p: list(v) for p, v in properties.items() if _get_role(p)}})
                proxies.add(resource)
    resources = []
    for resource, properties in graph.items():
        roles = set(map(_get_role, properties))
        has_text = bool(roles & {"abstract", "body"})
        if not (has_text or "title" in roles) or (resource in entities and not roles & {"labels", "author"}):
            continue
        types = _get_types(properties)
        is_collection = "collection" in types and not has_text
        if types & _NON_DOCUMENT_TYPES or is_collection or resource in proxies or SKOS + "prefLabel" in properties:
            continue
        # Exclude stubs: a container with only a name, or a link target with only a description.
        is_stub = "labels" not in roles and (
            (resource in containers and not has_text) or (resource in linked and "title" not in roles and not types)
        )
        if not is_stub:
            resources.append(resource)
    return _drop_dependent_resources(graph, resources)


def _drop_dependent_resources(graph: Graph, resources: list[str]) -> list[str]:
    """Return `resources` without organizations and parts of another document, such as its reviews or web page."""
    resources = [resource for resource in resources if not _is_organization(graph[resource])]
    dependents: set[str] = set()
    for resource in resources:
        for predicate, values in list(graph[resource].items()):
            name = _get_local_name(predicate)
            for value in () if _MEMBER_PROPERTY.fullmatch(name) else values:
                if isinstance(value, Literal) or value == resource or value not in graph:
                    continue
                is_page = name == "mainentityofpage"
                if (is_page or value.startswith("_:")) and "labels" not in map(_get_role, graph[value]):
                    dependents.add(value)
                    if is_page and "abstract" not in map(_get_role, graph[resource]):
                        graph[resource] |= {
                            p: objects for p, objects in graph[value].items() if _get_role(p) == "abstract"
                        }
    return [resource for resource in resources if resource not in dependents]


def _is_organization(properties: Properties) -> bool:
    return any(type_name.endswith(("organization", "university")) for type_name in _get_types(properties))


def _build_document(context: ReadContext, graph: Graph, resource: str, position: int) -> Document:
    values: dict[str, list[str]] = {"id": [] if resource.startswith("_:") else [resource]}
    labels: dict[str, list[str]] = {}
    for predicate, objects in graph[resource].items():
        role = _get_role(predicate)
        for value in _flatten_containers(objects, graph) if role else ():
            text = _get_text(value, graph)
            if role == "labels":
                _add_label(labels, _get_local_name(predicate), value, text, graph)
            elif role == "identifier" and text.upper().startswith(("ISBN", "URN:ISBN:")):
                values.setdefault("isbn", []).append(re.sub(r"(?i)^(?:urn:)?isbn[: ]*", "", text))
            elif role == "identifier":
                values["id"].append(text or str(value))
            else:  # Project Gutenberg's titles contain MARC's subtitle delimiter
                values.setdefault(role, []).append(strip_html(text).replace(" : $b ", " : "))
    return context.build_document(position, values, labels, (UNNAMED_SCHEME, "LCC", "about", "LCSH", "*"))


def read_labels(graph: Graph, predicate: str, values: list[Value]) -> dict[str, list[str]]:
    """Return the unnormalized labels, by scheme, that statements with `predicate` and the objects `values` assign."""
    labels: dict[str, list[str]] = {}
    for value in _flatten_containers(values, graph) if _get_role(predicate) == "labels" else ():
        _add_label(labels, _get_local_name(predicate), value, _get_text(value, graph), graph)
    return labels


def _add_label(labels: dict[str, list[str]], name: str, value: Value, text: str, graph: Graph) -> None:
    scheme = "keywords" if name == "keyword" else name
    if isinstance(value, Literal):
        terms = [text] if "://" in text else re.split("[,;]" if name == "keywords" else ";", text)
        labels.setdefault(scheme, []).extend(terms)
        return
    for predicate, objects in graph.get(value, {}).items():
        scheme_iri = objects[0]
        if isinstance(scheme_iri, str) and (
            _get_local_name(predicate) == "memberof" or scheme_iri.startswith("http://purl.org/dc/terms/")
        ):
            scheme = normalize_scheme_name(scheme_iri)
    is_blank = value.startswith("_:")
    labels.setdefault(scheme, []).append(text or ("" if is_blank else value))
    if text and not is_blank:
        # A taxonomy may identify the subject by either name or URI.
        labels.setdefault(f"{scheme} URI", []).append(value)


def _flatten_containers(values: list[Value], graph: Graph) -> Iterator[Value]:
    """Yield `values`, replacing rdf:Bag, rdf:Seq and RDF lists by their members."""
    stack, seen = values[::-1], set()
    while stack:
        value = stack.pop()
        properties = graph.get(value, {}) if isinstance(value, str) else {}
        children = [
            member
            for predicate, members in properties.items()
            if predicate.startswith((RDF + "_", RDF + "li", RDF + "first", RDF + "rest"))
            for member in members
        ]
        if not children and value != RDF + "nil":
            yield value
        elif value not in seen:
            seen.add(value)
            stack += children[::-1]


def _get_text(value: Value, graph: Graph) -> str:
    """Return the text of a literal, or the name of a resource."""
    if isinstance(value, Literal):
        return value.text
    names: dict[str, str] = {}
    for predicate, values in graph.get(value, {}).items():
        if _get_local_name(predicate) in _ALL_NAME_PROPERTIES and (
            literals := [item for item in values if isinstance(item, Literal)]
        ):
            names[_get_local_name(predicate)] = min(literals, key=lambda item: item.language[:2] not in ("", "en")).text
    name_parts = (names.get("surname") or names.get("familyname"), names.get("givenname"))
    return next((names[name] for name in _NAME_PROPERTIES if name in names), ", ".join(filter(None, name_parts)))


def _serialize_resource(graph: Graph, resource: str) -> SourceRecord:
    """Serialize `resource` as N-Triples, with the blank nodes and entities that it references."""

    def format_term(value: Value) -> str:
        if isinstance(value, Literal):
            return json.dumps(value.text, ensure_ascii=False) + (f"@{value.language}" if value.language else "")
        return value if value.startswith("_:") else f"<{value}>"

    lines, resources, seen = [], [resource], {resource}
    for subject in resources:
        is_shared = subject != resource and not subject.startswith("_:")
        for predicate, values in graph.get(subject, {}).items():
            # Skip backlinks: an author or subject may list all of its documents.
            for value in () if is_shared and len(values) > 1 and values[0] in graph else values:
                lines.append(f"{format_term(subject)} <{predicate}> {format_term(value)} .\n")
                is_included = isinstance(value, str) and (
                    value.startswith("_:") or _get_local_name(predicate) in _ENTITY_PROPERTIES
                )
                if is_included and value not in seen:
                    seen.add(str(value))
                    resources.append(str(value))
    return ".nt", "".join(lines).encode()
