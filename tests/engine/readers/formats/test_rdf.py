import json

import pytest
from tests.support.sample_files import DC, RDF

from pressmark.readers import read_source_records
from pressmark.readers.sources import limits

PREFIXES = """@prefix dc: <http://purl.org/dc/elements/1.1/> . @prefix ore: <http://www.openarchives.org/ore/terms/> .
@prefix edm: <http://www.europeana.eu/schemas/edm/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def test_zotero_items_are_documents_but_not_their_journals_attachments_or_collections(read_content):
    content = f"""<rdf:RDF {RDF} {DC} xmlns:z="http://www.zotero.org/namespaces/export#" xmlns:bib="http://purl.org/net/biblio#">
    <bib:BookSection rdf:about="#item_1"><dc:title>Nets</dc:title><dcterms:abstract>On mending.</dcterms:abstract>
      <dcterms:isPartOf><bib:Book><dc:title>Essays</dc:title></bib:Book></dcterms:isPartOf>
      <bib:authors><rdf:Seq><rdf:li><foaf:Person><foaf:surname>Weir</foaf:surname><foaf:givenName>Ada</foaf:givenName>
      </foaf:Person></rdf:li></rdf:Seq></bib:authors><dc:identifier>ISBN 0-00-1</dc:identifier>
      <dc:subject>Fishing</dc:subject><dc:subject><z:AutomaticTag><rdf:value>Rope</rdf:value></z:AutomaticTag></dc:subject>
      <dc:subject><dcterms:LCC><rdf:value>SH344</rdf:value></dcterms:LCC></dc:subject></bib:BookSection>
    <z:Attachment rdf:about="#item_2"><dc:title>Full text</dc:title></z:Attachment>
    <z:Collection rdf:about="#c"><dc:title>Harbour</dc:title><dcterms:hasPart rdf:resource="#item_1"/></z:Collection>
    </rdf:RDF>"""
    (document,) = read_content(content).documents
    assert (document.title, document.text, document.default_scheme) == ("Nets", "On mending.", "subject")
    assert document.labels == {"subject": ("Fishing", "Rope"), "LCC": ("SH344",), "collection": ("Harbour",)}
    assert document.details == {"author": "Weir, Ada", "isbn": "0-00-1"}


def test_europeana_proxies_merge_into_one_document(read_content):
    concepts = "".join(f'<c{number}> a skos:Concept ; skos:prefLabel "C{number}" .\n' for number in range(30))
    content = """<o> a edm:ProvidedCHO . <p1> ore:proxyFor <o> ; dc:title "Nets" ; dc:creator "Weir" .
    <p2> ore:proxyFor <o> ; dc:subject <c1>, <http://example.org/c> . <w> a edm:WebResource ; dc:description "Scan" ."""
    (document,) = read_content(PREFIXES + content + concepts, "a.ttl").documents
    assert (document.id, document.title) == ("o", "Nets")
    assert document.labels == {"subject": ("C1", "http://example.org/c"), "subject URI": ("c1",)}


def test_statements_after_a_syntax_error_are_read(read_content):
    result = read_content(
        PREFIXES + '<a> dc:title "A" .\n<b> dc:title oops "B" .\n<c> dc:title "C" .\n<d> ! .\n', "a.ttl"
    )
    assert [document.title for document in result.documents] == ["A", "C"]
    assert [problem.line for problem in result.report.problems] == [4, 6]


def test_rdf_xml_may_use_attributes_bags_and_references_across_a_large_file(read_content):
    record = """ <rdf:Description rdf:about="r{0}" dc:title="T{0}">
  <dc:subject><rdf:Bag><rdf:li rdf:nodeID="n{0}"/><rdf:li rdf:parseType="Resource"><rdf:value>B</rdf:value></rdf:li>
  </rdf:Bag></dc:subject><dc:creator><rdf:Description><foaf:name>W{0}</foaf:name></rdf:Description></dc:creator>
 </rdf:Description>\n"""
    node = '<rdf:Description rdf:nodeID="n{0}"><rdf:value>S{0}</rdf:value></rdf:Description>'
    content = "".join(template.format(number) for template in (record, node) for number in range(2000))
    result = read_content(f"<rdf:RDF {RDF} {DC}>{content}</rdf:RDF>")
    assert [
        (document.title, document.labels["subject"], document.details["author"]) for document in result.documents
    ] == [(f"T{number}", (f"S{number}", "B"), f"W{number}") for number in range(2000)]
    assert not result.report.problems


@pytest.mark.parametrize("layout", ["<r{}> {} .\n", ":r{} {} .\n", "<r{}> {} .\n\n# Next\n", "  <r{}> {} .\r\n"])
def test_any_number_of_syntax_errors_loses_only_their_statements(read_content, layout):
    statements = [layout.format(n, f'dc:title {"oops " * (n % 2)}"Café {n}"') for n in range(300)]
    header = PREFIXES + "@prefix : <http://example.org/> .\n"
    result = read_content(header + "".join(statements), "a.ttl")
    assert [document.title for document in result.documents] == [f"Café {n}" for n in range(0, 300, 2)]
    *listed, overflow = result.report.problems
    assert [problem.line for problem in listed] == [4 + n * layout.count("\n") for n in range(1, 200, 2)]
    assert overflow.reason == "50 more places"


def test_redeclared_prefix_applies_after_syntax_error(read_content):
    parts = (f'@prefix p: <urn:{name}:> .\np:x ! .\np:{n} dc:title "T" .\n' for n, name in enumerate("aba"))
    result = read_content(PREFIXES + "".join(parts), "a.ttl")
    assert [document.id for document in result.documents] == ["urn:a:0", "urn:b:1", "urn:a:2"]


def test_source_record_includes_author_but_not_other_works(read_content):
    books = "".join(f'<r{n}> dc:title "T{n}" ; dc:creator <a> . <a> edm:made <r{n}> .\n' for n in range(3))
    documents = read_content(PREFIXES + books + '<a> skos:prefLabel "Weir"@en, "Wehr"@de .', "a.ttl").documents
    ((_, (suffix, content)),) = read_source_records(documents[:1])
    (copy,) = read_content(content, "copy" + suffix).documents
    assert (copy.title, copy.details) == ("T0", {"author": "Weir"})
    assert b"<r1>" not in content


@pytest.mark.parametrize("count", [3, 5000])
def test_a_json_ld_graph_of_any_size_is_read_with_a_remote_context(read_content, count):
    graph = [{"@id": f"r{n}", "name": f'"Café" {n}', "keywords": ["A", "B"]} for n in range(count)]
    documents = read_content(json.dumps({"@context": "https://schema.org", "@graph": graph}), "a.jsonld").documents
    assert [(document.title, document.labels) for document in documents] == [
        (node["name"], {"keywords": ("A", "B")}) for node in graph
    ]


def test_rdf_xml_grouped_by_node_type_does_not_exceed_record_limit(read_content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 300_000)
    node = '<dc:{0} rdf:about="{0}{1}"><dc:title>{2}</dc:title></dc:{0}>\n'
    nodes = [node.format(kind, n, "word " * 200) for kind, count in (("A", 300), ("B", 900)) for n in range(count)]
    result = read_content(f"<rdf:RDF {RDF} {DC}>{''.join(nodes)}</rdf:RDF>")
    assert (len(result.documents), result.report.problems) == (1200, ())


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("undotted_index", range(4))
def test_missing_statement_terminator_is_repaired(read_content, undotted_index, newline):
    lines = ["@prefix dc: <http://purl.org/dc/terms/>", *(f'<{name}> dc:title "{name}"' for name in "ABC")]
    result = read_content(newline.join(line + " ." * (n != undotted_index) for n, line in enumerate(lines)), "a.ttl")
    assert [document.title for document in result.documents] == ["A", "B", "C"]
    assert [(problem.kind, problem.line) for problem in result.report.problems] == [("repaired", undotted_index + 1)]


@pytest.mark.parametrize(
    "header",
    [
        "@prefix dc: <http://purl.org/dc/terms/> . # Dublin Core",
        "prefix dc: <http://purl.org/dc/terms/>",
        "@prefix dc: <http://purl.org/dc/terms/> .\n@prefix oops <urn:x> .",
    ],
)
def test_error_recovery_tolerates_comments_and_errors_in_prefixes(read_content, header):
    result = read_content(header + '\n<a> dc:title "A" .\n<b> dc:title ! . # to do\n<c> dc:title "C" .\n', "a.ttl")
    assert [document.title for document in result.documents] == ["A", "C"]


def test_marc_subfield_code_is_removed_from_title(read_content):
    (document,) = read_content(PREFIXES + '<urn:x:1> dc:title "Nets : $b how to mend them for $5" .', "a.ttl").documents
    assert document.title == "Nets : how to mend them for $5"
