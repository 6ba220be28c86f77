"""EAD finding aids: components as documents, and internal text."""

import pytest
from tests.support.sample_files import make_oai_response

from pressmark.errors import PressmarkError
from pressmark.readers import ReadOptions, read_source_records

EAD_2002 = """<ead xmlns="urn:isbn:1-931666-22-9"><eadheader audience="internal"><eadid>hb</eadid></eadheader>
<archdesc><did><unittitle>Harbour board papers</unittitle></did>
<scopecontent><p>Minutes <persname audience="internal">SECRET</persname> and ledgers.</p></scopecontent>
<controlaccess><subject>Harbours</subject></controlaccess><dsc>
<c01 level="series"><did><unittitle>Works</unittitle><container type="box" id="b1">1</container></did>
  <c02 id="ref7"><did><unittitle>Dredging</unittitle><container type="folder">2</container></did>
    <scopecontent><head>Scope</head><p>Silt reports.</p></scopecontent>
    <odd audience="INTERNAL"><p audience="internal">SECRET</p></odd>
    <controlaccess><subject>Dredges</subject></controlaccess>
    <c03><did><unitdate>1901</unitdate></did></c03></c02>
  <c02 audience="internal"><did><unittitle>SECRET</unittitle></did><c03><did><unittitle>SECRET</unittitle></did></c03>
  </c02>
  <c02><did><unittitle>Piers</unittitle><container type="box">4</container><container type="folder">1</container>
  </did></c02></c01>
<c01><did><unittitle>Tolls</unittitle><container type="folder" parent="b1">9</container></did></c01>
<c01><did><unittitle>Seal</unittitle><unitid>HB/3</unitid></did></c01></dsc></archdesc></ead>"""
EAD3 = (
    EAD_2002.replace("urn:isbn:1-931666-22-9", "http://ead3.archivists.org/schema/")
    .replace("eadheader", "control")
    .replace("eadid", "recordid")
    .replace(" type=", " localtype=")
    .replace("c01", "c")
    .replace("c02", "c")
    .replace("c03", "c")
)


@pytest.mark.parametrize(("content", "prefix"), [(EAD_2002, "hb"), (EAD3, "hb"), (make_oai_response(EAD3), "r1")])
def test_components_have_series_context_shelfmarks_and_their_own_labels(content, prefix, read_content):
    documents = read_content(content, ead_components=True).documents
    assert [(document.id, document.title, document.details["shelfmark"]) for document in documents] == [
        (f"{prefix}/1", "Works", "Box 1"),
        (f"{prefix}/ref7", "Dredging", "Box 1, Folder 2"),
        (f"{prefix}/1.1.1", "1901", "Box 1, Folder 2"),
        (f"{prefix}/1.3", "Piers", "Box 4, Folder 1"),
        (f"{prefix}/2", "Tolls", "Box 1, Folder 9"),
        (f"{prefix}/3", "Seal", "HB/3"),
    ]
    assert documents[1].fields == {"abstract": "Silt reports.", "notes": "Harbour board papers > Works"}
    assert [document.labels for document in documents] == [{}, {"subject": ("Dredges",)}, {}, {}, {}, {}]
    assert [document.position for document in documents] == list(range(6))


@pytest.mark.parametrize("ead_components", [False, True])
@pytest.mark.parametrize("content", [EAD_2002, EAD3, EAD_2002.replace("audience", "AUDIENCE")])
def test_internal_text_is_omitted_and_reported(content, ead_components, read_content):
    result = read_content(content, ead_components=ead_components)
    assert "SECRET" not in repr(result.documents)
    assert result.documents[0].id.startswith("hb")
    assert ead_components or "Minutes and ledgers." in result.documents[0].text
    assert [problem.reason for problem in result.report.problems] == ['the text of 4 elements with audience="internal"']


def test_internal_finding_aid_is_not_a_document(read_content):
    with pytest.raises(PressmarkError, match='audience="internal"'):
        read_content(EAD3.replace("<ead ", '<ead audience="internal" '))


def test_finding_aid_without_components_remains_one_document(read_content):
    content = "<ead><archdesc><did><unittitle>Ledger</unittitle></did></archdesc></ead>"
    assert [document.title for document in read_content(content, ead_components=True).documents] == ["Ledger"]


def test_source_record_is_the_component_without_internal_text(read_content):
    document = read_content(EAD_2002, ead_components=True).documents[1]
    ((_, (suffix, content)),) = read_source_records([document], ReadOptions(ead_components=True))
    assert b"SECRET" not in content
    assert read_content(content, f"copy{suffix}").documents[0].title == "Dredging"
