"""The SKOS equivalents of properties and classes in other RDF vocabularies. To support another one, add its terms."""

from pressmark.readers.parsers.rdf_graph import DCTERMS, SKOS, SKOSXL

MADS = "http://www.loc.gov/mads/rdf/v1#"
GND_NAMESPACES = ("https://d-nb.info/standards/elementset/gnd#", "http://d-nb.info/standards/elementset/gnd#")
GETTY = "http://vocab.getty.edu/ontology#"
_OBO = "http://purl.obolibrary.org/obo/"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_ISO_THESAURUS = "http://purl.org/iso25964/skos-thes#"
_SCHEMA_NAMESPACES = ("http://schema.org/", "https://schema.org/")

_GND_ENTITIES = (
    "SubjectHeading",
    "PlaceOrGeographicName",
    "Person",
    "Family",
    "CorporateBody",
    "ConferenceOrEvent",
    "Work",
)
_RELATION_KINDS = ("Generic", "Partitive", "Instantial")


def _make_iris(namespaces: str | tuple[str, ...], *names: str) -> list[str]:
    """Return the IRI of each of `names` in each of `namespaces`."""
    return [
        namespace + name
        for namespace in ([namespaces] if isinstance(namespaces, str) else namespaces)
        for name in names
    ]


def _add_suffixes(stem: str, *suffixes: str) -> list[str]:
    return [stem + suffix for suffix in suffixes]


GND_IDENTIFIER = GND_NAMESPACES[0] + "gndIdentifier"

_PROPERTIES_BY_EQUIVALENT = {
    SKOS + "prefLabel": (
        MADS + "authoritativeLabel",
        *_make_iris(GND_NAMESPACES, "preferredName", *_add_suffixes("preferredNameForThe", *_GND_ENTITIES)),
    ),
    SKOS + "altLabel": (
        MADS + "hasVariant",
        *_make_iris(GND_NAMESPACES, "variantName", *_add_suffixes("variantNameForThe", *_GND_ENTITIES)),
        _OBO_IN_OWL + "hasExactSynonym",
        _OBO + "IAO_0000118",
    ),
    SKOS + "hiddenLabel": (
        *_make_iris(MADS, "hiddenLabel", "hasHiddenVariant"),
        *_make_iris(_OBO_IN_OWL, "hasRelatedSynonym", "hasNarrowSynonym", "hasAlternativeId"),
    ),
    SKOSXL + "literalForm": (*_make_iris(MADS, "variantLabel", "deprecatedLabel"), GETTY + "term"),
    SKOS + "notation": (MADS + "code", _OBO_IN_OWL + "id"),
    SKOS + "scopeNote": (MADS + "scopeNote",),
    SKOS + "definition": (MADS + "definitionNote", *_make_iris(GND_NAMESPACES, "definition"), _OBO + "IAO_0000115"),
    SKOS + "note": (MADS + "note",),
    SKOS + "broader": (
        MADS + "hasBroaderAuthority",
        *_make_iris(GND_NAMESPACES, *_add_suffixes("broaderTerm", "", "General", *_RELATION_KINDS)),
        *_make_iris(GETTY, *_add_suffixes("broader", "", "Preferred", "NonPreferred", *_RELATION_KINDS)),
        *_make_iris(_ISO_THESAURUS, *_add_suffixes("broader", *_RELATION_KINDS)),
    ),
    SKOS + "narrower": (
        MADS + "hasNarrowerAuthority",
        *_make_iris(GND_NAMESPACES, *_add_suffixes("narrowerTerm", "General", *_RELATION_KINDS)),
        GETTY + "narrower",
        *_make_iris(_ISO_THESAURUS, *_add_suffixes("narrower", *_RELATION_KINDS)),
    ),
    SKOS + "related": (
        *_make_iris(MADS, "hasReciprocalAuthority", "hasRelatedAuthority"),
        *_make_iris(GND_NAMESPACES, "relatedTerm"),
    ),
    SKOS + "inScheme": (MADS + "isMemberOfMADSScheme",),
    SKOS + "topConceptOf": (MADS + "isTopMemberOfMADSScheme",),
    SKOS + "hasTopConcept": (MADS + "hasTopMemberOfMADSScheme",),
    SKOS + "exactMatch": (MADS + "hasExactExternalAuthority",),
    SKOS + "closeMatch": (MADS + "hasCloseExternalAuthority",),
    SKOS + "broadMatch": (MADS + "hasBroaderExternalAuthority",),
    SKOS + "narrowMatch": (MADS + "hasNarrowerExternalAuthority",),
    SKOS + "relatedMatch": (MADS + "hasReciprocalExternalAuthority",),
    DCTERMS + "isReplacedBy": (
        MADS + "useInstead",
        _OBO + "IAO_0100001",
        *_make_iris(_SCHEMA_NAMESPACES, "supersededBy"),
    ),
    GND_IDENTIFIER: _make_iris(GND_NAMESPACES, "gndIdentifier"),
}

EQUIVALENT_PROPERTIES = {iri: equivalent for equivalent, iris in _PROPERTIES_BY_EQUIVALENT.items() for iri in iris}

# Classes whose instances are concepts. GND entities are recognized by GND_IDENTIFIER or their preferred name.
CONCEPT_CLASSES = frozenset(
    (
        *_make_iris(MADS, "Authority", "DeprecatedAuthority"),
        *_make_iris(GETTY, "Concept", "GuideTerm", "Hierarchy", "Facet", "AdminPlaceConcept", "PhysPlaceConcept"),
    )
)
