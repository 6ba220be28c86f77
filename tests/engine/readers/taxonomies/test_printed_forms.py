"""Taxonomies in the layouts that publishers print or export."""

import json

import pytest

from pressmark.documents import Document
from pressmark.label_matching.resolution import match_labels

EXPECTED_PATHS = ["Farming", "Transport", "Transport > Canals", "Transport > Roads"]
CODED_ROWS = "1,Transport,11,Canals\n1,Transport,12,Roads\n2,Farming,,\n"
NAMES = {"a": "Transport", "b": "Canals", "c": "Roads", "d": "Farming"}
VARIANTS = {
    "enumerated": "I. Transport\n  A. Canals\n  B. Roads\nII. Farming\n",
    "dashed": "H -- Transport\n\tHA Canals\n\tHB Roads\nS -- Farming\n",
    "thesaurus": "Canals\n  BT Transport\n  RT Roads\nFarming\nTransport\n  NT Canals\n     Roads\nWays\n  USE Roads\n",
    "named codes": "Division Code,Division,Group Code,Group\n" + CODED_ROWS,
    "numbered codes": "level_1_id,level_1_name,level_2_id,level_2_name\n" + CODED_ROWS,
    "fields": "Field,Subfield\nTransport,Canals\nTransport,Roads\nFarming,\n",
    "a concept a line": "\n".join(
        json.dumps({"uri": f"urn:{key}", "prefLabel": {"en": name}, "broader": [{"uri": "urn:a"}] * (key in "bc")})
        for key, name in NAMES.items()
    ),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_publisher_variants_yield_same_hierarchy(content, load_taxonomy, list_paths):
    assert list_paths(load_taxonomy(content)) == EXPECTED_PATHS


def test_broader_uri_in_literal_is_resolved(load_skos, list_paths):
    concepts = ':a a skos:Concept; skos:prefLabel "A" . :b a skos:Concept; skos:prefLabel "B"; '
    assert list_paths(load_skos(concepts + 'skos:broader "http://a.example/a" .')) == ["A", "A > B"]


def test_thesaurus_yields_synonyms_and_scope_notes(load_taxonomy):
    (canals,) = load_taxonomy(
        "Canals\n  SN Dug for boats\n     and not for drains\n  UF Cuts\nWays\n  USE Canals\n"
    ).taxonomy
    assert (canals.synonyms, canals.scope_note) == (("Cuts", "Ways"), "Dug for boats and not for drains")


def test_level_codes_become_ids_only_if_unique(load_taxonomy):
    taxonomy = load_taxonomy(VARIANTS["numbered codes"]).taxonomy
    assert {category.id: category.notation for category in taxonomy} == {code: code for code in ("1", "11", "12", "2")}
    with_repeated_codes = load_taxonomy(
        "Class No,Class,Subclass No,Subclass\n1,Transport,1,Canals\n2,Farming,1,Grain\n"
    ).taxonomy
    assert {category.id for category in with_repeated_codes} == {"Transport", "Canals", "Farming", "Grain"}


def test_class_can_share_notation_with_first_child(load_taxonomy):
    taxonomy = load_taxonomy("300 Society\n  300 Sociology\n  330 Economics\n500 Science\n  510 Mathematics\n").taxonomy
    documents = [Document("", labels={"DDC": (number,)}, default_scheme="DDC") for number in ("301", "330.9", "590")]
    matched_paths = [
        taxonomy.format_path(category_id) for (category_id,) in match_labels(documents, taxonomy).categories
    ]
    assert matched_paths == ["Society > Sociology", "Society > Economics", "Science"]
