"""Rewrites the graph of a MADS/RDF, GND, Getty or OWL vocabulary as SKOS, and removes other vocabularies' concepts."""

import re
from collections.abc import Iterator

from pressmark.readers.parsers.rdf_graph import OWL, RDF, RDFS, SKOS, SKOSXL, Graph, Literal, Properties
from pressmark.readers.taxonomies.marc_headings import MADS_PREDICATES, add_mads_headings
from pressmark.readers.taxonomies.rdf_equivalents import (
    CONCEPT_CLASSES,
    EQUIVALENT_PROPERTIES,
    GND_IDENTIFIER,
    MADS,
)

_TYPE, _SUBCLASS = RDF + "type", RDFS + "subClassOf"
_CONCEPT, _BROADER, _NARROWER = SKOS + "Concept", SKOS + "broader", SKOS + "narrower"
_PREFERRED_LABEL = SKOS + "prefLabel"
_MAPPINGS = tuple(f"{SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related"))
_MEMBERSHIPS = frozenset((SKOS + "inScheme", SKOS + "topConceptOf", _BROADER, _NARROWER))
_CLASS_TYPES = frozenset((OWL + "Class", RDFS + "Class"))
_GROUP_TYPES = frozenset((SKOS + "Collection", SKOS + "OrderedCollection", SKOS + "ConceptScheme"))
_SCHEMA_TYPES = frozenset(
    (
        RDF + "Property",
        *(OWL + name for name in ("Ontology", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")),
    )
)
_BUILT_IN_NAMESPACES = (OWL, RDF, RDFS, SKOS)
_GND_ISIL = "(DE-588)"  # qualifies a GND number in MARC subfield 0
_NAMESPACE = re.compile(r".*[/#:](?=.)|")

# Maps each predicate that `normalize_graph` needs to the predicate under which it must be stored.
NORMALIZED_PREDICATES = {iri: iri for iri in (*_MAPPINGS, *MADS_PREDICATES)} | EQUIVALENT_PROPERTIES


def rename_predicates(graph: Graph) -> None:
    """Replace the predicates of `graph` by their SKOS equivalents in place, for parsers that cannot do so."""
    for properties in graph.values():
        for predicate in [predicate for predicate in properties if predicate in EQUIVALENT_PROPERTIES]:
            values = properties.pop(predicate)
            properties.setdefault(EQUIVALENT_PROPERTIES[predicate], []).extend(values)


def normalize_graph(graph: Graph) -> None:
    """Type the concepts of `graph` as skos:Concept in place. Its predicates must already be those of SKOS."""
    add_mads_headings(graph)
    for resource in _find_references(graph):
        del graph[resource]
    has_typed_concepts = False
    classes = {}
    for resource, properties in graph.items():
        types = properties.get(_TYPE, ())
        if _CONCEPT not in types and _is_concept_equivalent(properties):
            types = properties[_TYPE] = [*types, _CONCEPT]
            if _PREFERRED_LABEL not in properties and SKOSXL + "literalForm" in properties:  # a deprecated heading
                properties[_PREFERRED_LABEL] = properties[SKOSXL + "literalForm"]
        if GND_IDENTIFIER in properties:
            numbers = [value.text for value in properties[GND_IDENTIFIER] if isinstance(value, Literal)]
            properties.setdefault(SKOS + "hiddenLabel", []).extend(
                Literal(prefix + number, "") for number in numbers for prefix in ("", _GND_ISIL)
            )
        if _CONCEPT in types:
            has_typed_concepts = True
            if _SUBCLASS in properties:  # both a concept and a class
                _add_superclasses_as_broader(properties)
        elif (_SUBCLASS in properties or not _CLASS_TYPES.isdisjoint(types)) and _is_named_class(resource):
            classes[resource] = properties
    if classes and not has_typed_concepts and _are_classes_concepts(graph, classes):
        for properties in classes.values():
            properties.setdefault(_TYPE, []).append(_CONCEPT)
            _add_superclasses_as_broader(properties)


def _is_concept_equivalent(properties: Properties) -> bool:
    types = properties.get(_TYPE, ())
    is_gnd_entity = GND_IDENTIFIER in properties and _PREFERRED_LABEL in properties
    return (is_gnd_entity or not CONCEPT_CLASSES.isdisjoint(types)) and _GROUP_TYPES.isdisjoint(types)


def _is_named_class(value: object) -> bool:
    return isinstance(value, str) and not value.startswith(("_:", *_BUILT_IN_NAMESPACES))


def _add_superclasses_as_broader(properties: Properties) -> None:
    properties.setdefault(_BROADER, []).extend(filter(_is_named_class, properties.pop(_SUBCLASS, ())))


def _are_classes_concepts(graph: Graph, classes: Graph) -> bool:
    """Return whether `classes` are the vocabulary, as opposed to the types of its SKOS-labelled instances."""
    instance_count = sum(
        resource not in classes
        and _SCHEMA_TYPES.isdisjoint(properties.get(_TYPE, ()))
        and _GROUP_TYPES.isdisjoint(properties.get(_TYPE, ()))
        and not properties.keys().isdisjoint((_PREFERRED_LABEL, SKOSXL + "prefLabel", _BROADER, _NARROWER))
        for resource, properties in graph.items()
    )
    has_concept_subclass = any(_CONCEPT in properties.get(_SUBCLASS, ()) for properties in classes.values())
    return not instance_count or (instance_count < len(classes) and not has_concept_subclass)


def _iter_links(graph: Graph, predicates: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield (subject, object) for the statements with one of `predicates` whose object is described in `graph`."""
    predicate_set = frozenset(predicates)
    for resource, properties in graph.items():
        if not predicate_set.isdisjoint(properties):
            for predicate in predicates:
                for target in properties.get(predicate, ()):
                    if isinstance(target, str) and target in graph:
                        yield resource, target


def _find_references(graph: Graph) -> set[str]:
    """Return the resources that `graph` labels only in order to refer to them.

    These are mapping targets in another namespace, the anonymous components of a MADS heading, and narrower or
    related MADS authorities without a record. Each has no scheme, no hierarchy and no narrower concept.
    """
    references = {
        target
        for resource, target in _iter_links(graph, _MAPPINGS)
        if _NAMESPACE.findall(resource)[0] != _NAMESPACE.findall(target)[0]
        and graph[target].keys().isdisjoint(_MAPPINGS)
    }
    authority = MADS + "Authority"
    authorities = {resource for resource, properties in graph.items() if authority in properties.get(_TYPE, ())}
    if any(not resource.startswith("_:") for resource in authorities):
        references.update(resource for resource in authorities if resource.startswith("_:"))
        references.update(  # a record also states the kind of its heading, such as madsrdf:Topic
            target
            for resource, target in _iter_links(graph, (_NARROWER, SKOS + "related"))
            if set(graph[target].get(_TYPE, ())) == {authority} != set(graph[resource].get(_TYPE, ()))
        )
    if references := {resource for resource in references if _MEMBERSHIPS.isdisjoint(graph[resource])}:
        references -= {target for _, target in _iter_links(graph, (_BROADER, SKOS + "hasTopConcept"))}
        references -= {target for _, target in _iter_links(graph, (_NARROWER,)) if target not in authorities}
    return references
