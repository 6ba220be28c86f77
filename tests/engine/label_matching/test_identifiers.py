"""Matching by authority identifier (MARC $0, MODS valueURI) before the heading's text."""

import pytest
from tests.support.sample_files import make_marc_record

from pressmark.documents import Document
from pressmark.label_matching.resolution import match_labels
from pressmark.readers import read_documents
from pressmark.taxonomy import Category, Taxonomy

PLANET, METAL = "http://example.org/t/1", "http://example.org/t/2"
TAXONOMY = Taxonomy(
    (
        Category(PLANET, "Mercury"),
        Category(METAL, "Mercury"),
        Category("https://d-nb.info/gnd/4000001-3", "Häfen"),
        Category("http://id.worldcat.org/fast/1000001", "Boats"),
        Category("sh85000001", "Canals"),
        Category("sh85000002", "Canals--History"),
        Category("a1", "Bank", aliases=("(DE-588)900001-1",)),
        Category("12", "T\u0361Sars"),
        Category("old", "Waterways", deprecated=True, successor="sh85000001"),
    )
)


@pytest.mark.parametrize(
    ("label", "identifiers", "expected"),
    [
        ("Mercury", ["https://example.org/t/2"], [METAL]),
        ("Mercury", [f"(uri){PLANET}", METAL], [PLANET, METAL]),
        ("Canals", [PLANET], [PLANET]),
        ("Ports", ["(DE-101)040000011", "(DE-588)4000001-3"], ["https://d-nb.info/gnd/4000001-3"]),
        ("Ships", ["(OCoLC)fst01000001"], ["http://id.worldcat.org/fast/1000001"]),
        ("Cuts", ["(DLC)sh 85000001"], ["sh85000001"]),
        ("Cuts", ["http://id.loc.gov/authorities/subjects/sh85000001"], ["sh85000001"]),
        ("Bench", ["(DE-588)900001-1"], ["a1"]),
        ("Cuts", ["old"], ["sh85000001"]),
        ("Canals--History", ["sh85000001"], ["sh85000002"]),
        ("Canals", ["(Local)12"], ["sh85000001"]),
        ("Canals", ["http://example.org/other/1000001"], ["sh85000001"]),
        ("T\ufe20S\ufe21ars", [], ["12"]),
    ],
)
def test_identifier_takes_precedence_over_text(label, identifiers, expected):
    document = Document("r1", labels={"s": (label,)}, default_scheme="s", label_identifiers={label: tuple(identifiers)})
    labelling = match_labels([document], TAXONOMY)
    assert list(labelling.categories[0]) == list(labelling.get_origins(document)) == expected


@pytest.mark.parametrize(
    "content",
    [
        make_marc_record(("245", "00", "$aTea"), ("650", " 7", f"$aMercury.$0{METAL}$2local")).as_marc(),
        f"<mods><titleInfo><title>Tea</title></titleInfo>"
        f'<subject><topic valueURI="{METAL}">Mercury</topic></subject></mods>',
    ],
    ids=["MARC", "MODS"],
)
def test_identifiers_are_read_but_do_not_name_derived_categories(content, write_file):
    documents = read_documents([write_file("a", content)]).documents
    assert match_labels(documents, TAXONOMY).categories == [(METAL,)]
    assert match_labels(documents, None).categories == [("Mercury",)]
