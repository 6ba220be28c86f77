import pytest

from pressmark.errors import PressmarkError
from pressmark.readers.loader import read_documents
from pressmark.readers.taxonomies.loader import looks_like_taxonomy

PREFIXES = """@prefix : <http://a.example/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix mads: <http://www.loc.gov/mads/rdf/v1#> . @prefix gnd: <https://d-nb.info/standards/elementset/gnd#> .
@prefix gvp: <http://vocab.getty.edu/ontology#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
"""
MADS = """:ships a mads:Topic, mads:Authority; mads:authoritativeLabel "Ships"@en;
    mads:hasCloseExternalAuthority <http://b.example/1>; mads:hasNarrowerAuthority :tugs .
<http://b.example/1> a mads:Authority; mads:authoritativeLabel "Navires"@fr .
:tugs a mads:Authority; mads:authoritativeLabel "Tugboats"@en .
:ferries a mads:Topic, mads:Authority; mads:authoritativeLabel "Ferries"@en; mads:hasBroaderAuthority :ships;
    mads:hasVariant [a mads:Topic, mads:Variant; mads:variantLabel "Ferryboats"@en];
    mads:componentList ([a mads:Topic, mads:Authority; mads:authoritativeLabel "History"@en]) .
"""
GND = """:ships gnd:gndIdentifier "1-1"; gnd:preferredNameForTheSubjectHeading "Ships" .
:ferries gnd:gndIdentifier "2-2"; gnd:preferredNameForTheSubjectHeading "Ferries"; gnd:broaderTermGeneric :ships;
    gnd:variantNameForTheSubjectHeading "Ferryboats" .
"""
GETTY = """:ships a gvp:GuideTerm; xl:prefLabel [xl:literalForm "Ships"@en] .
:ferries a gvp:Concept; xl:prefLabel [xl:literalForm "Ferries"@en]; xl:altLabel [gvp:term "Ferryboats"@en];
    gvp:broaderPreferred :ships .
"""
OWL = """:ships a owl:Class; skos:prefLabel "Ships"; rdfs:subClassOf owl:Thing .
:ferries a owl:Class; skos:prefLabel "Ferries"; skos:altLabel "Ferryboats"; rdfs:subClassOf :ships .
:carries a owl:ObjectProperty; skos:prefLabel "carries" .
"""
OBO = """:ships a owl:Class; rdfs:label "Ships" .
:ferries a owl:Class; rdfs:label "Ferries"; skos:prefLabel "Ferries"; obo:hasExactSynonym "Ferryboats";
    rdfs:subClassOf :ships, [a owl:Restriction; owl:onProperty :carries] .
"""


@pytest.mark.parametrize("statements", [MADS, GND, GETTY, OWL, OBO], ids=["mads", "gnd", "getty", "owl", "obo"])
def test_rdf_vocabularies_yield_same_taxonomy(load_taxonomy, write_taxonomy_file, list_paths, statements):
    result = load_taxonomy(PREFIXES + statements)
    assert (list_paths(result), result.warnings) == (["Ships", "Ships > Ferries"], [])
    assert result.taxonomy["http://a.example/ferries"].synonyms == ("Ferryboats",)
    path = write_taxonomy_file(PREFIXES + statements)
    assert looks_like_taxonomy(path)
    with pytest.raises(PressmarkError, match="load it as the taxonomy"):
        read_documents([path])


def test_gnd_number_is_alias_in_marc_form(load_taxonomy):
    assert "(DE-588)2-2" in load_taxonomy(PREFIXES + GND).taxonomy["http://a.example/ferries"].aliases


def test_deprecated_mads_heading_has_label_and_successor(load_taxonomy):
    statements = ':old a mads:DeprecatedAuthority; mads:variantLabel "Vessels"@en; mads:useInstead :ships .'
    category = load_taxonomy(PREFIXES + MADS + statements).taxonomy["http://a.example/old"]
    assert (category.label, category.deprecated, category.successor) == ("Vessels", True, "http://a.example/ships")


def test_mapping_target_is_category_only_in_same_namespace(load_skos, list_paths):
    result = load_skos(""":ships a skos:Concept; skos:prefLabel "Ships"; skos:closeMatch :boats, <http://b.example/1> .
        :boats a skos:Concept; skos:prefLabel "Boats" . <http://b.example/1> a skos:Concept; skos:prefLabel "Navires" .
    """)
    assert list_paths(result) == ["Boats", "Ships"]


def test_classes_that_type_concepts_are_not_categories(load_skos, list_paths):
    result = load_skos(""":Term a owl:Class; rdfs:subClassOf skos:Concept . :Place a owl:Class .
        :ships a :Term; skos:prefLabel "Ships" .""")
    assert list_paths(result) == ["Ships"]
