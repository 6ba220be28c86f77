import csv

import pymarc
import pytest

from pressmark.errors import PressmarkError
from pressmark.readers.sources.walker import open_file
from pressmark.readers.taxonomies.loader import find_taxonomy_path, looks_like_taxonomy, read_taxonomy
from pressmark.readers.taxonomies.registry import is_taxonomy
from pressmark_resources import SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY

EXPECTED_PATHS = ["Roads", "Roads > Ferries", "Ships", "Ships > Ferries"]
DESCRIPTORS = [("D1", "Roads", ["J01"]), ("D2", "Ships", ["J02"]), ("D3", "Ferries", ["J01.100.200", "J02.300"])]
MESH_TREES = "".join(f"{name};{number}\n" for _, name, numbers in DESCRIPTORS for number in numbers)
MESH_ASCII = "".join(
    f"*NEWRECORD\nMH = {name}\nENTRY = Old {name}|T047|NON\n" + "".join(f"MN = {n}\n" for n in numbers) + f"UI = {ui}\n"
    for ui, name, numbers in DESCRIPTORS
)
MESH_XML = "".join(
    f"""<DescriptorRecord><DescriptorUI>{ui}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>
    <SeeRelatedList><DescriptorReferredTo><DescriptorUI>D9</DescriptorUI></DescriptorReferredTo></SeeRelatedList>
    <TreeNumberList>{"".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)}</TreeNumberList>
    <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>About {name}.
    </ScopeNote><TermList><Term IsPermutedTermYN="N"><String>Old {name}</String></Term>
    <Term IsPermutedTermYN="Y"><String>{name}, Old</String></Term></TermList></Concept></ConceptList>
    </DescriptorRecord>"""
    for ui, name, numbers in DESCRIPTORS
).join(['<?xml version="1.0"?><DescriptorRecordSet>', "</DescriptorRecordSet>"])
RCV1 = """parent: None    child: Root    child-description: No Description
parent: R       child: F       child-description: Ferries
parent: S       child: F       child-description: Ferries
parent: Root    child: R       child-description: Roads
parent: Root    child: S       child-description: Ships
"""
ODP = """<RDF xmlns:r="http://www.w3.org/TR/RDF/" xmlns:d="http://purl.org/dc/elements/1.0/" xmlns="http://dmoz.org/rdf/">
<Topic r:id=""><catid>1</catid></Topic><Topic r:id="Top"><narrow r:resource="Top/Ships"/></Topic>
<Topic r:id="Top/Ships"><d:Description>&lt;b&gt;All&lt;/b&gt; vessels</d:Description>
<narrow2 r:resource="Top/Ships/Car_Ferries"/><symbolic r:resource="Tolls:Top/Roads/Tolls"/></Topic></RDF>"""


def make_marc_record(status_and_type, control_number, *fields):
    """Return a MARC record. Each of `fields` is (tag, *subfields); a subfield's first character is its code."""
    record = pymarc.Record(leader=f"00000{status_and_type}  a2200000n  4500", force_utf8=True)
    record.add_field(pymarc.Field("001", data=control_number))
    for tag, *subfields in fields:
        record.add_field(pymarc.Field(tag, [" ", " "], [pymarc.Subfield(text[0], text[1:]) for text in subfields]))
    return record


AUTHORITIES = [
    make_marc_record("nz", "sh 1", ("150", "aRoads"), ("550", "wh", "aFerries"), ("550", "aShips")),
    make_marc_record("nz", "sh 2", ("150", "aShips"), ("450", "wnne", "aVessels", "xDesign"), ("680", "iNot boats.")),
    make_marc_record("nz", "sh 3", ("150", "aFerries"), ("550", "wg", "aShips.")),
]


UNIMARC_AUTHORITIES = [
    make_marc_record("nx", "1", ("100", "a20200101afrey50"), ("250", "aRoads"), ("550", "5h", "33", "aFerries")),
    make_marc_record("nx", "2", ("250", "aShips")),
    make_marc_record("nx", "3", ("250", "aFerries"), ("550", "5g", "32", "aShips")),
    make_marc_record("ny", "4", ("250", "aVessels")),
]


def serialize_marcxml(records):
    return (
        b"<collection>"
        + b"".join(pymarc.record_to_xml(record, namespace=True) for record in records)
        + b"</collection>"
    )


def serialize_marc21(records):
    return b"".join(record.as_marc() for record in records)


@pytest.mark.parametrize(
    "content",
    [
        MESH_TREES,
        MESH_ASCII,
        MESH_XML,
        RCV1,
        serialize_marcxml(AUTHORITIES),
        serialize_marc21(AUTHORITIES),
        "\n".join(map(str, AUTHORITIES)),
        serialize_marcxml(UNIMARC_AUTHORITIES),
        serialize_marc21(UNIMARC_AUTHORITIES),
    ],
    ids=range(9),
)
def test_published_formats_yield_same_hierarchy(load_taxonomy, write_taxonomy_file, list_paths, content):
    result = load_taxonomy(content)
    assert (list_paths(result), len(result.taxonomy)) == (EXPECTED_PATHS, 3)
    assert is_taxonomy(open_file(write_taxonomy_file(content)))


def test_mesh_descriptor_keeps_entry_terms_and_tree_numbers(load_taxonomy):
    ferries = load_taxonomy(MESH_XML).taxonomy["D3"]
    assert (ferries.synonyms, ferries.scope_note) == (("Old Ferries",), "About Ferries.")
    assert (ferries.notation, ferries.aliases) == ("J01.100.200", ("J02.300", "Ferries, Old"))


@pytest.mark.parametrize("serialize", [serialize_marcxml, serialize_marc21])
def test_deleted_heading_gets_successor_from_see_from_reference(load_taxonomy, serialize):
    taxonomy = load_taxonomy(
        serialize([*AUTHORITIES, make_marc_record("xz", "sh 4", ("150", "aVessels", "xDesign"))])
    ).taxonomy
    assert (taxonomy["sh2"].synonyms, taxonomy["sh2"].scope_note) == (("Vessels--Design",), "Not boats.")
    assert (taxonomy["sh4"].deprecated, taxonomy["sh4"].successor) == (True, "sh2")


def test_marc_classification_records_yield_hierarchy(load_taxonomy, list_paths):
    records = [
        make_marc_record("nw", "1", ("153", "a380", "jTransport")),
        make_marc_record("nw", "2", ("153", "a386", "e380", "jCanals")),
    ]
    assert list_paths(load_taxonomy(serialize_marcxml(records))) == ["Transport", "Transport > Canals"]


def test_classification_parent_is_last_hierarchy_number_or_span(load_taxonomy):
    records = [
        make_marc_record("nw", "1", ("153", "a380", "c389", "e300", "jCommerce")),
        make_marc_record("nw", "2", ("153", "a386", "e300", "e380", "f389", "jCanals")),
        make_marc_record("nw", "3", ("153", "a386.4", "e380", "f389", "e386", "jLocks")),
    ]
    taxonomy = load_taxonomy(serialize_marcxml(records)).taxonomy
    assert (taxonomy["386"].parents, taxonomy["386.4"].parents) == (("380-389",), ("386",))


def test_subdivision_record_does_not_compete_with_heading(load_taxonomy):
    records = [make_marc_record("nz", "1", ("150", "aHistory")), make_marc_record("nz", "2", ("180", "xHistory"))]
    result = load_taxonomy(serialize_marcxml(records))
    assert [category.id for category in result.taxonomy] == ["1"]
    assert result.warnings == ["Subdivision records (18X) were left out: History."]


def test_qualified_heading_has_display_forms_as_aliases(load_taxonomy):
    result = load_taxonomy(serialize_marcxml([make_marc_record("nz", "1", ("150", "aGolf", "gSport"))]))
    assert (result.taxonomy["1"].label, result.taxonomy["1"].aliases) == (
        "Golf Sport",
        ("Golf <Sport>", "Golf (Sport)"),
    )


def test_odp_structure_yields_hierarchy_and_scope_notes(load_taxonomy, list_paths):
    result = load_taxonomy(ODP)
    assert list_paths(result) == ["Ships", "Ships > Car Ferries"]
    assert result.taxonomy["Top/Ships"].scope_note == "All vessels"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RCV1 + "parent: R child F\n", "line 6: expected parent:"),
        (MESH_TREES * 2 + "Tunnels\n", "line 9: expected a heading"),
        (MESH_XML[:-200], "cut off"),
        (serialize_marc21(AUTHORITIES)[:-20], "record 3 is cut off"),
        (serialize_marc21([make_marc_record("na", "1", ("245", "aA book"))]), "not a taxonomy"),
    ],
    ids=range(5),
)
def test_corrupt_file_is_rejected(load_taxonomy, content, message):
    with pytest.raises(PressmarkError, match=message):
        load_taxonomy(content)


@pytest.mark.parametrize(
    ("content", "is_likely", "is_certain"),
    [
        ("id,label,parent\n1,Canals,\n", True, True),
        ("<http://a.example/1>\tCanals\n<http://a.example/2>\tLocks\n", True, True),
        (ODP, True, True),
        ("id,label\n1,Canals\n2,Locks\n", True, False),
        ("Transport\n  Canals\n  Railways\n", True, False),
        ("id,name,subject\n1,Top Lock,Canals\n2,A barge,Ships\n", False, False),
        ("id,name,description\n1,Top Lock,A photograph\n2,A barge,A drawing\n", False, False),
        ("Box,Item name,Year\n1,Top Lock,1901\n2,A barge,1902\n", False, False),
        ("id,category\n1,Canals\n2,Locks\n", False, False),
        ("id,label\n1,Canals\n2,Canals\n3,Locks\n", False, False),
        ("id,title,label,parent\n1,Top Lock,Canals,\n", False, False),
        (
            "Frozen canal\t<http://a.example/1>\nTop Lock\t<http://a.example/2>\nA barge\t<http://a.example/1>\n",
            False,
            False,
        ),
        ("Dear Sir,\nThe canal has been frozen for five weeks now.\nYours truly\n", False, False),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), False, False),
    ],
    ids=range(14),
)
def test_detection_distinguishes_taxonomies_from_documents(write_taxonomy_file, content, is_likely, is_certain):
    assert (
        looks_like_taxonomy(write_taxonomy_file(content)),
        is_taxonomy(open_file(write_taxonomy_file(content))),
    ) == (is_likely, is_certain)


@pytest.mark.parametrize(
    ("names", "expected_name"),
    [
        (["records.csv", "tree.csv", "poem.txt"], "tree.csv"),
        (["records.csv", "poem.txt"], "poem.txt"),
        (["letter.txt", "poem.txt"], None),
        (["letter.txt", "poem.txt", "subjects.txt"], "subjects.txt"),
        (["records.csv", "tree.json"], "tree.json"),
        (["records.csv", "tree.csv", "tree.xml"], None),
        (["letter.txt", "titles.csv"], None),
    ],
)
def test_taxonomy_is_found_among_chosen_files(tmp_path, names, expected_name):
    contents = {
        "records.csv": "id,title,subject\n1,Top Lock,Canals\n",
        "titles.csv": "title\nTop Lock\nFrozen canal\nA barge\n",
        "tree.csv": "id,label,parent\n1,Canals,\n",
        "tree.json": '{"name": "Ships", "children": [{"name": "Tugs"}]}',
        "tree.xml": MESH_XML,
        "letter.txt": "Dear Sir,\nThe canal has been frozen for five weeks now.\n",
    }
    for name in names:
        (tmp_path / name).write_text(contents.get(name, "Ice\nStill water\nA barge\n"))
    assert find_taxonomy_path([tmp_path / name for name in names]) == (expected_name and tmp_path / expected_name)


def test_only_sample_taxonomy_is_detected_among_sample_files():
    files = [SAMPLE_TAXONOMY, SAMPLE_DOCUMENTS, *SAMPLE_DOCUMENTS.iterdir(), SAMPLE_DOCUMENTS / "missing"]
    assert list(filter(looks_like_taxonomy, files)) == [SAMPLE_TAXONOMY]


def test_public_files_match_expected_counts_labels_and_hierarchy(shared_directory):
    with (shared_directory / "formats" / "expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        path = shared_directory / "formats" / row["file"]
        assert looks_like_taxonomy(path) == (row["kind"] == "taxonomy"), path
        if row["kind"] == "taxonomy":
            taxonomy = read_taxonomy(path).taxonomy
            assert row["count"] in ("", str(len(taxonomy))), path
            assert any(row["contains"] in category.label for category in taxonomy), path
            assert taxonomy.is_hierarchical or not row["linked"], path
