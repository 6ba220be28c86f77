import pytest

from pressmark.errors import PressmarkError

EXPECTED_PATHS = ["Roads", "Roads > Ferries", "Ships", "Ships > Ferries"]
CONCEPTS = "".join(f':{name[0]} a skos:Concept; skos:prefLabel "{name}" .\n' for name in ("Ferries", "Roads", "Ships"))
RDF_XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY a "http://a.example/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="&a;R"><skos:prefLabel>Roads</skos:prefLabel></skos:Concept>
<skos:Concept rdf:about="&a;S" skos:prefLabel="Ships"><skos:narrower>
  <skos:Concept rdf:about="&a;F"><skos:prefLabel>Ferries</skos:prefLabel><skos:broader rdf:resource="&a;R"/>
</skos:Concept></skos:narrower></skos:Concept>
</rdf:RDF>"""
JSKOS = """[{"uri": "http://a.example/R", "prefLabel": {"en": "Roads"}},
{"uri": "http://a.example/S", "prefLabel": {"en": "Ships"}, "narrower": [{"uri": "http://a.example/F"}]},
{"uri": "http://a.example/F", "prefLabel": {"en": "Ferries"}, "broader": [{"uri": "http://a.example/R"}]}]"""


@pytest.mark.parametrize(
    "links",
    [
        ":F skos:broader :R, :S .",
        ":R skos:narrower :F . :S skos:narrower :F .",
        ":F skos:broaderTransitive :R, :S .",
        ":F skos:broader :R, :undefined . :R skos:narrower :F . :S skos:narrower :F, :missing .",
        ":F skos:broader :R, :S . :R skos:broader :all . :all a skos:ConceptScheme; skos:prefLabel 'All' .",
    ],
)
def test_broader_and_narrower_yield_same_hierarchy(load_skos, list_paths, links):
    result = load_skos(CONCEPTS + links)
    assert (list_paths(result), len(result.taxonomy)) == (EXPECTED_PATHS, 3)
    assert bool(result.warnings) == ("undefined" in links)


@pytest.mark.parametrize(
    "content",
    [RDF_XML, "\n\n" + RDF_XML, RDF_XML.encode("utf-16"), RDF_XML.replace("xmlns:skos", "xmlns:other"), JSKOS],
    ids=range(5),
)
def test_rdf_xml_and_jskos_yield_same_hierarchy(load_taxonomy, list_paths, content):
    assert list_paths(load_taxonomy(content)) == EXPECTED_PATHS


def test_large_rdf_xml_keeps_all_nested_concepts(load_taxonomy):
    head, _, remainder = RDF_XML.partition("<skos:Concept")
    body = "<skos:Concept" + remainder.removesuffix("</rdf:RDF>")
    taxonomy = load_taxonomy(
        head + "".join(body.replace("&a;", f"&a;{n}") for n in range(2000)) + "</rdf:RDF>"
    ).taxonomy
    assert (len(taxonomy), sum(len(category.parents) for category in taxonomy)) == (6000, 4000)


def test_nonconforming_rdf_xml_is_read(load_taxonomy, list_paths):
    assert (
        list_paths(load_taxonomy(RDF_XML.replace(">Roads<", ">Ro<b>a</b>ds<").replace("rdf:about", "about")))
        == EXPECTED_PATHS
    )


def test_blank_node_concepts_get_deterministic_ids(load_skos):
    text = '[] a skos:Concept; skos:prefLabel "Locks"; skos:broader [a skos:Concept; skos:prefLabel "Canals"] .'
    assert load_skos(text).taxonomy == load_skos(text).taxonomy


def test_untyped_concepts_and_owl_classes_become_categories(load_skos, list_paths):
    untyped = CONCEPTS.replace("a skos:Concept;", "") + ":F skos:broader :R, :S; skos:inScheme :all ."
    assert list_paths(load_skos(untyped + ":all skos:prefLabel 'All' .")) == EXPECTED_PATHS
    classes = CONCEPTS.replace("skos:Concept", "owl:Class").replace("skos:prefLabel", "rdfs:label")
    assert list_paths(load_skos(classes + ":F rdfs:subClassOf :R, :S, [a owl:Class] .")) == EXPECTED_PATHS


MULTILINGUAL_CONCEPTS = """
:1 a skos:Concept; skos:prefLabel "kanavat"@fi, "plain", "Canals"@en-GB .
:2 a skos:Concept; skos:prefLabel "sulut"@fi, "untagged" .
:3 a skos:Concept; skos:prefLabel "Wehre"@de .
:4 a skos:Concept; skos:altLabel "Towpaths"@en .
:5 a skos:Concept; skos:prefLabel " " .
:6 a skos:Concept; xl:prefLabel [xl:literalForm "Barges"@en], [xl:literalForm "proomut"@fi] .
"""


@pytest.mark.parametrize(
    ("language", "expected_labels"),
    [
        ("en", ["Canals", "untagged", "Wehre", "Towpaths", "http://a.example/5", "Barges"]),
        ("fi-FI", ["kanavat", "sulut", "Wehre", "Towpaths", "http://a.example/5", "proomut"]),
    ],
)
def test_label_falls_back_through_languages_to_id(load_skos, language, expected_labels):
    assert [category.label for category in load_skos(MULTILINGUAL_CONCEPTS, language).taxonomy] == expected_labels


def test_labels_in_other_languages_become_aliases(load_skos):
    text = """:1 a skos:Concept; skos:prefLabel "Poison"@en, "Gift"@de; skos:altLabel "Toxins"@en, "Toxin"@de;
        skos:hiddenLabel "Posion"@en; skos:notation "615.9"; skos:definition "Def"@en;
        skos:scopeNote "Notiz"@de, [<http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "Note"@en] ."""
    result = load_skos(text, "sv")
    (category,) = result.taxonomy
    assert (category.label, category.synonyms, category.aliases) == ("Poison", ("Toxins",), ("Gift", "Toxin", "Posion"))
    assert (category.notation, category.scope_note) == ("615.9", "Note")
    assert result.warnings == ["The taxonomy has no labels in Swedish, so those in English are used."]


def test_deprecated_concepts_are_unsuggestible_and_have_successor(load_skos):
    ferries, roads, ships = load_skos(
        CONCEPTS + ":F owl:deprecated true; dct:isReplacedBy :S . :R owl:deprecated true; dct:isReplacedBy :F, :S ."
        ":S owl:deprecated false . :gone rdfs:label 'Boats'; owl:deprecated true; dct:isReplacedBy :S ."
    ).taxonomy
    assert (ferries.is_suggestible, ferries.successor) == (False, ships.id)
    assert (roads.is_suggestible, roads.successor) == (False, "")
    assert (ships.is_suggestible, ships.aliases) == (True, ("http://a.example/gone", "Boats"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('@prefix s: <http://a.example/> .\ns:a s:b "one" .\ns:a s:b "two" s:c .\n', "subjects, line 3: "),
        (RDF_XML.replace("Roads</skos:prefLabel>", "Roads"), "subjects, line 4: "),
        (RDF_XML[: RDF_XML.index("</skos:Concept></skos:narrower>")], r"subjects, line \d: the file is cut off"),
        (RDF_XML.replace("&a;R", "&b;R"), r"subjects, line 4: the entity &b;"),
        (JSKOS.replace('"Ships"}', '"Ships"'), r"subjects, line \d: "),
        ('<http://a.example/1> <http://purl.org/dc/terms/title> "A book" .', "holds no categories"),
        ("@prefx : <http://a.example/> .\n:a a skos:Concept .", "subjects, line 1: "),
        ('// exported\n{"@id": "http://a.example/1"}', "subjects, line 1: "),
        ("<html><body><p>Not found</p></body></html>", "not a taxonomy"),
    ],
    ids=range(9),
)
def test_syntax_error_reports_file_and_line(load_taxonomy, content, message):
    with pytest.raises(PressmarkError, match=message):
        load_taxonomy(content)
