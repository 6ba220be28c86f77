"""Taxonomies as spreadsheet programs and data tools write them."""

import pytest

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.label_matching.resolution import match_labels

EXPECTED_PATHS = ["Farming", "Transport", "Transport > Canals", "Transport > Roads"]
ROWS = "1,Transport,\n2,Canals,1.0\n3,Roads,1.0\n4,Farming,\n"
VARIANTS = {
    "parents with a point": "id,label,parent\n" + ROWS,
    "the same without a header": ROWS,
    "parents with a decimal comma": "id;label;parent\n1;Transport;0,0\n2;Canals;1,0\n3;Roads;1,0\n4;Farming;0,0\n",
    "the lower level first": "Subcategory,Category\nCanals,Transport\nRoads,Transport\n,Farming\n",
    "levels without labels": "level,label\n1,Transport\n2,Canals\n1,\n2,Roads\n1,Farming\n2,\n2,\n1,\n",
    "no level at the top": "level,label\n,Transport\n1,Canals\n1,Roads\n,Farming\n",
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_spreadsheet_variants_yield_same_hierarchy(content, load_taxonomy, list_paths):
    assert list_paths(load_taxonomy(content)) == EXPECTED_PATHS


def test_float_formatted_id_is_distinct_from_integer_id(load_taxonomy):
    assert load_taxonomy("id,label,parent\n1,A,\n1.0,B,\n2,C,1.0\n").taxonomy["2"].parents == ("1.0",)


def test_float_formatted_successor_resolves_to_integer_id(load_taxonomy):
    assert load_taxonomy("id,label,successor\n1,A,\n2,B,1.0\n").taxonomy["2"].successor == "1"


def test_missing_level_is_rejected_with_line_number(load_taxonomy):
    with pytest.raises(PressmarkError, match="line 4: the level must be a number, not empty"):
        load_taxonomy("level,label\n1,Transport\n2,Canals\n,Roads\n1,Farming\n")


def test_undefined_parents_are_unicode_normalized(load_taxonomy, list_paths):
    assert list_paths(load_taxonomy("label,parent\nA,Café\nB,Cafe\u0301\n")) == ["Café", "Café > A", "Café > B"]


@pytest.mark.parametrize("preamble", ["sep=,\n", "Our shelves\n\n", 'Our shelves\n""\n'])
def test_preamble_of_single_column_is_skipped(load_taxonomy, list_paths, preamble):
    assert list_paths(load_taxonomy(preamble + "Category\nCanals\nRoads\n")) == ["Canals", "Roads"]


def test_label_in_double_spaced_list_is_not_header(load_taxonomy, list_paths):
    assert list_paths(load_taxonomy("Verb\n\nSubject\n\nObject\n\nTense\n")) == ["Object", "Subject", "Tense", "Verb"]


def test_skos_in_markdown_code_fence_is_read(load_taxonomy, list_paths):
    turtle = '@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n<urn:a> a skos:Concept; skos:prefLabel "A" .'
    assert list_paths(load_taxonomy(f"```turtle\n{turtle}\n```\n")) == ["A"]


@pytest.mark.parametrize("label", ["2.0", "Food & drink"])
def test_labels_match_despite_float_format_or_html_entity(load_taxonomy, label):
    taxonomy = load_taxonomy("id,label\n1,Transport\n2,Food &amp; drink\n3,Roads\n").taxonomy
    labelling = match_labels([Document("a", "Tea", {}, {"subject": (label,)})], taxonomy, "subject")
    assert (labelling.categories, labelling.report.broadened) == ([("2",)], {})
