"""Builds categories from SKOS and SKOS-XL concepts; `rdf_normalization` converts other vocabularies to SKOS."""

from collections.abc import Iterator

from pressmark.progress import Progress
from pressmark.readers.parsers.rdf_graph import (
    DC,
    DCTERMS,
    OWL,
    RDF,
    RDFS,
    SKOS,
    SKOSXL,
    Graph,
    Literal,
    Properties,
    Value,
    read_graph,
)
from pressmark.readers.sources.source import Source
from pressmark.readers.taxonomies.builder import PROGRESS_INTERVAL, deduplicate_names, summarize_names
from pressmark.readers.taxonomies.label_selector import LabelSelector, TaggedText, build_text_statements, normalize_name
from pressmark.readers.taxonomies.marc_headings import get_mads_heading
from pressmark.readers.taxonomies.rdf_normalization import NORMALIZED_PREDICATES, normalize_graph
from pressmark.readers.taxonomies.statements import (
    HIDDEN_LABEL,
    NOTATION,
    NOTE_PREDICATES,
    SAME_AS,
    SCHEME,
    SCHEME_TITLE,
    Statement,
    encode_statements,
)
from pressmark.readers.taxonomies.text_source import read_taxonomy_text
from pressmark.taxonomy import Category
from pressmark.utils.unchecked_constructor import make_unchecked_constructor

# Namespace of the terms that exported taxonomies need and SKOS lacks.
PRESSMARK_NAMESPACE = "urn:pressmark:"
PRESSMARK_ID_PREFIX = PRESSMARK_NAMESPACE + "id:"

_TYPE = RDF + "type"
_PREFERRED_LABELS = (SKOS + "prefLabel", SKOSXL + "prefLabel")
_FALLBACK_LABELS = (RDFS + "label", DCTERMS + "title", DC + "title")
_ALTERNATIVE_LABELS = (SKOS + "altLabel", SKOSXL + "altLabel")
_HIDDEN_LABELS = (SKOS + "hiddenLabel", SKOSXL + "hiddenLabel")
# These three map a predicate's IRI to its name in `Category.statements`.
_NOTES = {SKOS + name: name for name in NOTE_PREDICATES} | {DCTERMS + "description": "note", RDFS + "comment": "note"}
_OTHER_NOTES = {SKOS + name: name for name in ("example", "historyNote", "editorialNote", "changeNote")}
_RELATIONS = {OWL + SAME_AS: SAME_AS} | {
    SKOS + name: name for name in ("related", "exactMatch", "closeMatch", "broadMatch", "narrowMatch", "relatedMatch")
}
_LITERAL_FORMS = (SKOSXL + "literalForm", RDF + "value")
_BROADER = (SKOS + "broader",)
_NARROWER = (SKOS + "narrower",)
_BROADER_TRANSITIVE = SKOS + "broaderTransitive"
_SUCCESSORS = (DCTERMS + "isReplacedBy",)
_EQUIVALENTS = (OWL + "sameAs", SKOS + "exactMatch")
_NON_CONCEPT_TYPES = {
    SKOS + "ConceptScheme",
    SKOS + "Collection",
    SKOS + "OrderedCollection",
    SKOSXL + "Label",
    OWL + "Ontology",
}
_SUBCLASS, _DEPRECATED, _NOTATION = RDFS + "subClassOf", OWL + "deprecated", SKOS + "notation"
_NEVER_SUGGEST = PRESSMARK_NAMESPACE + "neverSuggest"
_IN_SCHEME = (SKOS + "inScheme", SKOS + "topConceptOf")
_PREDICATES = (
    *(
        _TYPE,
        _SUBCLASS,
        _DEPRECATED,
        _NOTATION,
        SKOS + "hasTopConcept",
        SKOS + "member",
        _NEVER_SUGGEST,
    ),
    *(*_PREFERRED_LABELS, *_FALLBACK_LABELS, *_ALTERNATIVE_LABELS, *_HIDDEN_LABELS, *_NOTES, *_LITERAL_FORMS),
    *(*_BROADER, *_NARROWER, *_SUCCESSORS, *_EQUIVALENTS, *_IN_SCHEME, _BROADER_TRANSITIVE),
    *(*_OTHER_NOTES, *_RELATIONS),
)

_make_category = make_unchecked_constructor(Category)


def read_skos(
    source: Source, language: str, warnings: list[str], progress: Progress, syntax: str
) -> Iterator[Category]:
    """Return the categories of a file in the RDF `syntax` "turtle", "nquads" or "jsonld"."""
    graph = read_skos_graph(read_taxonomy_text(source, warnings), syntax, progress.make_subrange(0, 0.7))
    return build_skos_categories(graph, language, warnings, progress.make_subrange(0.7, 1))


def read_skos_graph(content: str | bytes, syntax: str, progress: Progress) -> Graph:
    """Parse `content` in RDF `syntax`, keeping only the predicates that `build_skos_categories` uses."""
    return read_graph(content, syntax, progress, {iri: iri for iri in _PREDICATES} | NORMALIZED_PREDICATES, SKOS)


def build_skos_categories(graph: Graph, language: str, warnings: list[str], progress: Progress) -> Iterator[Category]:
    """Yield a category per concept in `graph`, labelled in `language`; dropped links add to `warnings`."""
    normalize_graph(graph)
    concepts = _find_concepts(graph)
    parents = _find_parents(graph, concepts, warnings)
    ids = {concept: _make_category_id(concept, position) for position, concept in enumerate(concepts, 1)}
    former_names = _collect_former_names(graph, concepts)
    preferred = {
        concept: _get_names(graph, graph[concept], _PREFERRED_LABELS)
        or _get_names(graph, graph[concept], _FALLBACK_LABELS)
        for concept in concepts
    }
    selector = LabelSelector(language, (tag for texts in preferred.values() for _, tag in texts), warnings)
    schemes = [scheme for scheme in _find_instances(graph, {SKOS + SCHEME}) if not scheme.startswith("_:")]
    relations = _RELATIONS | dict.fromkeys(_IN_SCHEME if len(schemes) > 1 else (), "inScheme")
    for index, concept in enumerate(concepts):
        if not index % (PROGRESS_INTERVAL // 4):
            progress.report(index / len(concepts))
        properties = graph.get(concept, {})
        notations = [text for text, _ in _get_names(graph, properties, (_NOTATION,))]
        alternatives = _get_names(graph, properties, _ALTERNATIVE_LABELS)
        names = selector.select_labels(ids[concept], preferred[concept], alternatives)
        hidden = _get_names(graph, properties, _HIDDEN_LABELS)
        notes = _get_notes(graph, properties, _NOTES)
        statements = [
            *build_text_statements(preferred[concept], alternatives, notes),
            *_get_notes(graph, properties, _OTHER_NOTES),
            *[(HIDDEN_LABEL, text, tag) for text, tag in hidden if tag],
            *[(NOTATION, notation, "") for notation in notations[1:]],
            *[
                (relations[predicate], ids.get(target, target), None)
                for predicate, targets in properties.items()
                if predicate in relations
                for target in targets
                if type(target) is str and (target in ids or not target.startswith("_:"))
            ],
            *(() if index else _describe_scheme(graph, schemes)),
        ]
        successors = [successor for successor in _get_resources(properties, _SUCCESSORS) if successor in concepts]
        yield _make_category(
            ids[concept],
            names.label,
            tuple([ids[parent] for parent in parents[concept]]),
            names.synonyms,
            notations[0] if notations else "",
            selector.select_text([(note.value, note.language or "") for note in notes]) if notes else "",
            _is_deprecated(properties),
            ids[successors[0]] if len(set(successors)) == 1 else "",  # a split concept has no unique successor
            _is_true(properties, _NEVER_SUGGEST),
            deduplicate_names(
                (
                    *names.aliases,
                    *[text for text, _ in hidden],
                    *notations[1:],
                    *_get_resources(properties, _EQUIVALENTS),
                    *former_names.get(concept, ()),
                )
            ),
            names.language,
            encode_statements(statements),
            get_mads_heading(properties),
        )


def _get_notes(graph: Graph, properties: Properties, names_by_predicate: dict[str, str]) -> list[Statement]:
    return [
        Statement(name, *literal)
        for predicate, name in names_by_predicate.items()
        if predicate in properties
        for literal in _get_literals(graph, properties, (predicate,))
    ]


def _describe_scheme(graph: Graph, schemes: list[str]) -> list[Statement]:
    """Return the IRI and titles of the only concept scheme; no statements if `schemes` has another size."""
    if len(schemes) != 1 or (scheme := schemes[0]).startswith(PRESSMARK_NAMESPACE):
        return []
    titles = _get_literals(graph, graph[scheme], _PREFERRED_LABELS) or _get_literals(
        graph, graph[scheme], _FALLBACK_LABELS
    )
    return [Statement(SCHEME, scheme, None), *(Statement(SCHEME_TITLE, *title) for title in titles)]


def _make_category_id(concept: str, position: int) -> str:
    if concept.startswith("_:"):  # blank node ids differ between parses
        return f"_:concept{position}"
    if concept.startswith(PRESSMARK_ID_PREFIX):
        from urllib.parse import unquote

        return unquote(concept.removeprefix(PRESSMARK_ID_PREFIX))
    return concept


def _get_resources(properties: Properties, predicates: tuple[str, ...]) -> list[str]:
    return [value for name in predicates if name in properties for value in properties[name] if isinstance(value, str)]


def _get_literals(graph: Graph, properties: Properties, predicates: tuple[str, ...]) -> list[Literal]:
    """Return the non-blank literals of `predicates`, including those wrapped in a resource, as in SKOS-XL."""
    literals = []
    for predicate in predicates:
        if predicate in properties:
            for value in properties[predicate]:
                if isinstance(value, str):
                    forms = [literal for form in _LITERAL_FORMS for literal in graph.get(value, {}).get(form, ())]
                    literals += [literal for literal in forms if isinstance(literal, Literal) and literal.text.strip()]
                elif value.text.strip():
                    literals.append(value)
    return literals


def _get_names(graph: Graph, properties: Properties, predicates: tuple[str, ...]) -> list[TaggedText]:
    if properties.keys().isdisjoint(predicates):
        return []
    return [
        (normalize_name(literal.text), literal.language) for literal in _get_literals(graph, properties, predicates)
    ]


def _is_true(properties: Properties, predicate: str) -> bool:
    return predicate in properties and any(
        value[0].strip().lower() in ("true", "1") for value in properties[predicate] if value
    )


def _is_deprecated(properties: Properties) -> bool:
    if _DEPRECATED in properties:
        return _is_true(properties, _DEPRECATED)
    has_successor = not properties.keys().isdisjoint(_SUCCESSORS)
    return has_successor or "Deprecated" in " ".join(_get_resources(properties, (_TYPE,)))


def _find_instances(graph: Graph, types: set[str]) -> dict[str, None]:
    return {resource: None for resource, properties in graph.items() if not types.isdisjoint(properties.get(_TYPE, ()))}


def _collect_objects(graph: Graph, predicates: tuple[str, ...]) -> set[Value]:
    objects: set[Value] = set()
    for predicate in predicates:
        objects.update(*[properties[predicate] for properties in graph.values() if predicate in properties])
    return objects


def _find_concepts(graph: Graph) -> dict[str, None]:
    """Return the concepts as an ordered set: typed ones, and untyped resources that SKOS properties imply."""
    concept_types = {SKOS + "Concept"}
    subclasses = {resource: properties[_SUBCLASS] for resource, properties in graph.items() if _SUBCLASS in properties}
    while new_types := {
        subclass
        for subclass, superclasses in subclasses.items()
        if subclass not in concept_types and not concept_types.isdisjoint(superclasses)
    }:
        concept_types |= new_types
    typed = _find_instances(graph, {SKOS + "Concept"})
    # Publishers remove skos:Concept from withdrawn resources but keep their own subclass of it.
    typed |= {
        resource: None
        for resource in _find_instances(graph, concept_types)
        if resource not in typed and not _is_deprecated(graph[resource])
    }
    schemes = _collect_objects(graph, _IN_SCHEME)
    linked = _collect_objects(graph, (*_BROADER, *_NARROWER, SKOS + "hasTopConcept"))

    def is_implicit_concept(resource: str, properties: Properties) -> bool:
        if (
            not _NON_CONCEPT_TYPES.isdisjoint(properties.get(_TYPE, ()))
            or resource in schemes
            or SKOS + "hasTopConcept" in properties
        ):
            return False
        has_label = not properties.keys().isdisjoint(_PREFERRED_LABELS)
        is_in_hierarchy = resource in linked or not properties.keys().isdisjoint((*_BROADER, *_NARROWER))
        if typed:  # an extract may mention omitted concepts without a type
            return has_label and is_in_hierarchy and _TYPE not in properties
        return (has_label or is_in_hierarchy) and SKOS + "member" not in properties

    return {
        resource: None
        for resource, properties in graph.items()
        if resource in typed or is_implicit_concept(resource, properties)
    }


def _find_parents(graph: Graph, concepts: dict[str, None], warnings: list[str]) -> dict[str, dict[str, None]]:
    """Return each concept's parents as an ordered set, from broader and inverted narrower links."""

    def get_related(concept: str, predicates: tuple[str, ...]) -> list[str]:
        """Return the objects of `predicates`, accepting a concept's URI written as a literal."""
        return [
            value if isinstance(value, str) else value.text
            for predicate in predicates
            for value in graph[concept].get(predicate, ())
            if isinstance(value, str) or value.text in concepts
        ]

    parents = {concept: dict.fromkeys(get_related(concept, _BROADER)) for concept in concepts}
    for concept in concepts:
        for child in get_related(concept, _NARROWER):
            if child in parents:
                parents[child][concept] = None
    if not any(parents.values()):  # some exports have only broaderTransitive: take its transitive reduction
        ancestors_by_concept = {concept: _get_resources(graph[concept], (_BROADER_TRANSITIVE,)) for concept in concepts}
        for concept, ancestors in ancestors_by_concept.items():
            indirect_ancestors = {other for ancestor in ancestors for other in ancestors_by_concept.get(ancestor, ())}
            parents[concept] = dict.fromkeys(ancestor for ancestor in ancestors if ancestor not in indirect_ancestors)
    non_concepts = [
        parent for concept_parents in parents.values() for parent in concept_parents if parent not in concepts
    ]
    if undefined := [parent for parent in non_concepts if parent not in graph]:
        warnings.append(
            f"Links to broader concepts that the file does not define were left out: {summarize_names(undefined)}."
        )
    if non_concepts:
        return {
            child: {parent: None for parent in concept_parents if parent in concepts}
            for child, concept_parents in parents.items()
        }
    return parents


def _collect_former_names(graph: Graph, concepts: dict[str, None]) -> dict[str, list[str]]:
    """Map each concept to the URIs and labels of the withdrawn non-concept resources that it replaces."""
    former_names: dict[str, list[str]] = {}
    for resource, properties in graph.items():
        if resource not in concepts:
            seen, current = set(), resource
            while current not in concepts and current not in seen:
                seen.add(current)
                successors = _get_resources(graph.get(current, {}), _SUCCESSORS)
                current = successors[0] if len(successors) == 1 else current
            if current in concepts:
                names = _get_literals(graph, properties, (*_PREFERRED_LABELS, *_FALLBACK_LABELS))
                former_names.setdefault(current, []).extend([resource, *(normalize_name(text) for text, _ in names)])
    return former_names
