import io
import json
import zipfile

import pytest

from pressmark.errors import PressmarkError
from pressmark.readers.loader import read_documents
from pressmark.readers.taxonomies.loader import looks_like_taxonomy

DSPACE = """<node id="s" label="Ships"><isComposedBy><node id="f" label="Ferries"><hasNote>Short trips</hasNote></node>
<node id="t" label="Tugs"/></isComposedBy></node>"""
ZTHES = """<Zthes><term><termId>1</termId><termName>Ships</termName><termType>PT</termType>
<relation><relationType>NT</relationType><termId>3</termId><termName>Tugs</termName></relation></term>
<term><termId>2</termId><termName>Ferries</termName><termType>PT</termType>
<relation><relationType>BT</relationType><termId>1</termId><termName>Ships</termName></relation>
<relation><relationType>RT</relationType><termId>3</termId><termName>Tugs</termName></relation></term>
<term><termId>4</termId><termName>Ferryboats</termName><termType>ND</termType>
<relation><relationType>USE</relationType><termId>2</termId><termName>Ferries</termName></relation></term></Zthes>"""
MULTITES = """<THESAURUS><CONCEPT><DESCRIPTOR>Ships</DESCRIPTOR><NT>Tugs</NT><TNR>1</TNR></CONCEPT>
<CONCEPT><DESCRIPTOR>Ferries</DESCRIPTOR><BT>Ships</BT><TNR>2</TNR></CONCEPT>
<CONCEPT><NON-DESCRIPTOR>Ferryboats</NON-DESCRIPTOR><USE>Ferries</USE><TNR>4</TNR></CONCEPT></THESAURUS>"""
RELATION_ROWS = "Term,Relation,Target\nShips,NT,Tugs\nFerries,BT,Ships\n,RT,Tugs\nFerryboats,USE,Ferries\n"
RELATION_ID_ROWS = "1;Ships;;;\n2;Ferries;BT;1;Ships\n2;Ferries;UF;4;Ferryboats\n3;Tugs;BT;1;Ships\n"
GERMAN_THESAURUS = "Ships\n  UB Tugs\n     Ferries\nFerries\n  OB Ships\n  BF Ferryboats\n"
OBO = """format-version: 1.2
[Term]\nid: V:1\nname: Ships
[Term]\nid: V:2\nname: Ferries\nis_a: V:1 ! Ships\nsynonym: "Ferryboats" EXACT []\nsynonym: "Boats" BROAD []
[Term]\nid: V:3\nname: Tugs\nis_a: V:1
[Typedef]\nid: part_of\nname: part of
"""
EPRINTS = "# id:name:parents:depositable\ns:Ships:ROOT:0\nf:Ferries:s:1\nt:Tugs:s:1\n"
JSON_TREE = json.dumps({"name": "Ships", "children": [{"name": "Ferries"}, {"name": "Tugs", "children": []}]})
JSON_LIST = json.dumps(
    [
        {"id": 1, "label": "Ships", "parent": None},
        {"id": 2, "label": "Ferries", "parent": 1},
        {"id": 3, "label": "Tugs", "parent": 1},
    ]
)
EXPECTED_PATHS = ["Ships", "Ships > Ferries", "Ships > Tugs"]


@pytest.mark.parametrize(
    "content",
    [
        *(
            DSPACE,
            ZTHES,
            MULTITES,
            RELATION_ROWS,
            RELATION_ID_ROWS,
            GERMAN_THESAURUS,
            OBO,
            EPRINTS,
            JSON_TREE,
            JSON_LIST,
        ),
        "Term,Related term,Type\nFerries,Ships,BT.\nTugs,Ships,bt\n",
        "Target,Relation,Term\nShips,BT,Ferries\nShips,BT,Tugs\n",
        "Ships\n. Ferries\n. Tugs\n",
        "Subjects of the port library\n\nShips\n  Ferries\n  Tugs\n",
        "Port library\n============\nShips\n  Ferries\n  Tugs\n",
        "Port library\n1 Ships\n1.1 Ferries\n1.2 Tugs\n",
        "Ships\n  623.1 Ferries\n  623.2 Tugs\n",
        "SubjectCode,SubjectName,SubjectParent\nS,Ships,\nSF,Ferries,S\nST,Tugs,S\n",
        "id,category,lib,parent\n1,PORT,Ships,\n2,PORT,Ferries,1\n3,PORT,Tugs,1\n",
    ],
    ids=range(19),
)
def test_formats_yield_same_hierarchy(load_taxonomy, list_paths, content):
    result = load_taxonomy(content)
    assert list_paths(result) == EXPECTED_PATHS
    if "Ferryboats" in content:
        assert [category.synonyms for category in result.taxonomy if category.synonyms] == [("Ferryboats",)]
    assert any("title" in warning for warning in result.warnings) == ("library" in content)


def test_notations_that_resemble_relation_codes_stay_notations(load_taxonomy, list_paths):
    content = "code,label,note\nTA,Engineering,a\nTE,Roads,b\nTG,Bridges,c\nTS,Manufactures,d\n"
    assert list_paths(load_taxonomy(content)) == ["Bridges", "Engineering", "Manufactures", "Roads"]


def test_first_category_before_blank_line_is_not_a_title(load_taxonomy, list_paths):
    assert list_paths(load_taxonomy("Art\n\nRoads\nShips\n")) == ["Art", "Roads", "Ships"]


def test_docx_headings_and_list_levels_give_hierarchy(load_taxonomy, list_paths):
    paragraphs = [
        ('<w:pStyle w:val="Title"/>', "Port library"),
        ('<w:pStyle w:val="Heading1"/>', "Ships"),
        ('<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>', "Ferries"),
        ('<w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr>', "Car ferries"),
    ]
    body = "".join(f"<w:p><w:pPr>{style}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>" for style, text in paragraphs)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>')
    assert list_paths(load_taxonomy(buffer.getvalue())) == ["Ships", "Ships > Ferries", "Ships > Ferries > Car ferries"]


@pytest.mark.parametrize("content", [DSPACE, ZTHES, MULTITES, EPRINTS, OBO], ids=range(5))
def test_vocabulary_is_not_read_as_documents(write_taxonomy_file, content):
    with pytest.raises(PressmarkError, match="load it as the taxonomy"):
        read_documents([write_taxonomy_file(content)])


@pytest.mark.parametrize(
    "content",
    [
        "<records><record><title>Top Lock</title><subject>Canals</subject></record></records>",
        "<records><record><title>Top Lock</title><creator><name>A. Smith</name></creator></record></records>",
        '[{"id": 1, "title": "Top Lock", "subject": "Canals"}]',
        '[{"name": "Top Lock", "abstract": "A history."}]',
    ],
)
def test_records_are_not_loaded_as_terms(load_taxonomy, content):
    with pytest.raises(PressmarkError, match=r"not a taxonomy|no categories"):
        load_taxonomy(content)


@pytest.mark.parametrize(
    ("name", "content", "document_count"),
    [
        ("a.csv", "id,title,abstract,subject\n" + "1,Locks,On locks.,L1;L2;L3;L4;L5;L6\n2,Weirs,On weirs.,L1\n", 2),
        ("a.csv", "title;keywords\nLocks;name,parent,level\nWeirs;water\n", 2),
        ("a.tsv", "title\ttext\nOn SKOS\t<rdf:RDF x> http://www.w3.org/2004/02/skos/core# :prefLabel :broader\n", 1),
        ("a.txt", "Family life: Children, Parents, Teachers\n", 1),
        ("a.txt", "Family life: Boys, Parents, Teachers\nA lecture, given twice, in the hall\n", 1),
    ],
    ids=range(5),
)
def test_cell_content_never_makes_records_a_taxonomy(tmp_path, name, content, document_count):
    (path := tmp_path / name).write_text(content)
    assert len(read_documents([path]).documents) == document_count
    assert not looks_like_taxonomy(path)
