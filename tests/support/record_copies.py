"""Sample files in each format that labels are written into, and a check of the round trip."""

import io
import json
from dataclasses import replace

import openpyxl

from pressmark.export.copies.file_update import update_file
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import AddedLabel, HeadingCoding, LabelUpdate, get_scheme_encoding
from pressmark.readers import ReadOptions
from pressmark.taxonomy import Category

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
MODS = """<?xml version="1.0"?>
<!-- collection -->
<m:modsCollection xmlns:m="http://www.loc.gov/mods/v3">
  <m:mods ID='a'>
    <m:titleInfo><m:title>Caf&#233; life</m:title></m:titleInfo>
    <m:subject authority="lcsh"><m:topic>Coffee</m:topic><m:geographic>Austria</m:geographic></m:subject>
    <!-- checked -->
    <m:subject><m:topic>Leisure</m:topic></m:subject>
    <m:subject><m:hierarchicalGeographic><m:city>Vienna</m:city></m:hierarchicalGeographic></m:subject>
    <m:recordInfo/>
  </m:mods>
  <m:mods ID='b'>
    <m:titleInfo><m:title>Canals</m:title></m:titleInfo>
    <m:recordInfo/>
  </m:mods>
</m:modsCollection>
"""
EAD = """<ead{namespace}><{header}/>
  <archdesc>
    <did><unittitle>Canal papers</unittitle></did>
    <controlaccess audience="internal"><subject>Private</subject></controlaccess>
    <dsc>
      <c01 id="a">
        <did><unittitle>Letters</unittitle></did>
        <c02 id="b">
          <did><unittitle>To the board</unittitle></did>
          <controlaccess><head>Terms</head><subject source="lcsh">{term}</subject></controlaccess>
        </c02>
      </c01>
    </dsc>
  </archdesc>
</ead>"""
EAD2002 = EAD.format(namespace="", header="eadheader", term="Locks.")
EAD3 = EAD.format(namespace=' xmlns="http://ead3.archivists.org/schema/"', header="control", term="<part>Locks</part>")
OAI_DC = f"""<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
<record><header status="deleted"><identifier>oai:0</identifier></header></record>
<record><header><identifier>oai:1</identifier></header><metadata><o:dc xmlns:o="urn:o" {DC}>
<dc:title>Canals &amp; locks</dc:title><dc:subject>Water; Trade &amp; tolls; Boats</dc:subject></o:dc>
</metadata></record>
<record><header><identifier>oai:2</identifier></header><metadata><o:dc xmlns:o="urn:o">
<title xmlns="http://purl.org/dc/elements/1.1/"><![CDATA[Mills <old>]]></title></o:dc></metadata></record>
</ListRecords></OAI-PMH>"""
REUTERS = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" NEWID="1">
<TOPICS><D>grain</D><D>wheat</D></TOPICS>
<PLACES><D>usa</D></PLACES>
<TEXT>&#2;
<TITLE>WHEAT &lt;WHT> UP</TITLE><BODY>Prices rose, a<b and c>d.
&#3;</BODY></TEXT>
</REUTERS>
<REUTERS NEWID=2>
<TOPICS></TOPICS>
<TEXT><TITLE>OIL DOWN</TITLE><BODY>Prices fell & rose.</BODY></TEXT>
</REUTERS>
<REUTERS NEWID="3"><TEXT><TITLE>TIN FLAT</TITLE></TEXT></REUTERS>
"""
RDF_XML = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {DC}>
  <rdf:Description rdf:about="urn:a" dc:subject="Tolls">
    <dc:title>Canals</dc:title>
    <dc:subject>Water; Boats</dc:subject>
    <dc:subject><rdf:Bag><rdf:li>Locks</rdf:li><rdf:li>Trade</rdf:li></rdf:Bag></dc:subject>
    <dc:subject rdf:resource="http://example.org/dams"/>
  </rdf:Description>
  <rdf:Description><dc:title>Mills</dc:title></rdf:Description>
  <rdf:Description rdf:about="urn:c" dc:title="Roads"/>
</rdf:RDF>"""
TURTLE = """# A catalogue
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
<#a> dct:title "Canals" ;
  dct:subject "Water; Boats"@en, [ rdf:value "Locks" ; <http://purl.org/dc/dcam/memberOf> dct:LCSH ] .
[] dct:title "Mills" .
"""
JSON_LD = {
    "@context": "https://schema.org",
    "@graph": [
        {"@type": "Book", "@id": "urn:a", "name": "Canals", "keywords": "water, boats", "about": {"name": "Locks"}},
        {"@type": "Book", "name": "Mills"},
    ],
}
ROWS = [["id", "title", "Subject", "Box"], ["004", "Canals", "Water; Art, Modern", "1"], ["005", "Mills", "", "2"]]


def make_workbook(rows):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append([cell or None for cell in row])
    workbook.save(buffer)
    return buffer.getvalue()


# By file name. A name that starts with "components" is read with one document for each EAD component.
SAMPLES = {
    "mods.xml": MODS.encode(),
    "mods-utf16.xml": MODS.replace("\n", "\r\n").encode("utf-16"),
    "mods-latin1.xml": MODS.replace("?>", ' encoding="ISO-8859-1"?>').replace("&#233;", "é").encode("latin-1"),
    "ead2002.xml": EAD2002.encode(),
    "ead3.xml": EAD3.encode(),
    "components2002.xml": EAD2002.encode(),
    "components3.xml": EAD3.encode(),
    "oai.xml": OAI_DC.encode(),
    "dublin_core.xml": b'<dublin_core><dcvalue element="title" qualifier="none">Canals</dcvalue>'
    b'<dcvalue element="subject" qualifier="none">Water</dcvalue></dublin_core>',
    "dim.xml": b'<d:dim xmlns:d="urn:dim"><d:field mdschema="dc" element="title">Canals</d:field></d:dim>',
    "xoai.xml": b'<metadata><element name="dc"><element name="title"><element name="en">'
    b'<field name="value">Canals</field></element></element></element></metadata>',
    "datacite.xml": b"<resource><titles><title>Canals</title></titles><subjects/></resource>",
    "reuters.sgm": REUTERS.encode(),
    "trec.sgm": b"<DOC><DOCNO>1</DOCNO><SUBJECT>Oil; Tin\n<TEXT><P>Prices rose.<P>And fell.</TEXT></DOC>\n"
    b"<DOC><DOCNO>2</DOCNO><TEXT>Canals froze.</DOC>",
    "rcv1.xml": b'<newsitem itemid="1"><headline>Oil</headline><metadata><codes class="bip:topics:1.0">'
    b'<code code="C11"> </code></codes></metadata></newsitem>',
    "rss.xml": b"<rss><channel><item><title>Canals</title><category>Water</category></item></channel></rss>",
    "atom.xml": b'<feed><entry><title>Canals</title><category term="Water"/></entry></feed>',
    "inferred.xml": b"<books><book><title>Canals</title></book><book><title>Mills</title></book></books>",
    "books.rdf": RDF_XML.encode(),
    "books.ttl": TURTLE.encode(),
    "books.nq": b'<urn:a> <http://purl.org/dc/terms/title> "Canals" <urn:g> .\n'
    b'<urn:a> <http://purl.org/dc/terms/subject> "Water" <urn:g> .\n',
    "books.jsonld": json.dumps(JSON_LD, indent=2).encode(),
    "books.csv": b'id,title,Subject,Box\r\n004,"Canals,\nlocks","Water; Art, Modern",1\r\n\r\n005,Mills\r\n',
    "books-cp1252.csv": "Report\nid;title;keywords\n1;Café Müller;water, boats\n2;Mills;\n".encode("cp1252"),
    "rows.tsv": b'id\ttitle\tSubject 1\tSubject 2\n1\tCanals\tWater\t\n\t\tBoats\tLocks\n2\t12" pipes\t\t',
    "books.xlsx": make_workbook(ROWS),
}


def read_sample(name, content=None, profile=None):
    options = ReadOptions(profile, ead_components=name.startswith("components"))
    return SourceFile(name, SAMPLES[name] if content is None else content, options)


def make_label(text, uri="", tag="650", codes=""):
    main_term, *subdivisions = text.split("--")
    coding = HeadingCoding(tag, " 0", (("a", main_term), *zip(codes, subdivisions, strict=False)))
    return AddedLabel(text, Category(uri or text, text), coding, uri)


def make_update(scheme, added=(), removed=()):
    labels = tuple(make_label(label) if isinstance(label, str) else label for label in added)
    return LabelUpdate(get_scheme_encoding(scheme), labels, tuple(removed))


def check_round_trip(file, updates):
    """Assert that `file` reads with `updates` applied and no other change, also after they are applied again."""

    def get_description(document):
        fields = {name: text.split() for name, text in document.fields.items()}
        record_id = "" if document.id.startswith(document.source) else document.id
        unlabelled = {"labels": {}, "default_scheme": "", "label_identifiers": None}
        return replace(document, id=record_id, position=0, fields={}, **unlabelled), fields

    patch = update_file(file, updates)
    assert not patch.problems
    copy = SourceFile(file.path, patch.content, file.options)
    for index, (old, new) in enumerate(zip(file.documents, copy.documents, strict=True)):
        expected = {(scheme, label) for scheme, labels in old.labels.items() for label in labels}
        for update in updates.get(index, ()):
            expected -= {(update.encoding.name, label) for label in update.removed}
            expected |= {(update.encoding.name, label.text) for label in update.added}
        actual = {(scheme, label) for scheme, labels in new.labels.items() for label in labels}
        assert {pair for pair in actual ^ expected if not pair[0].endswith(" URI")} == set()
        assert get_description(new) == get_description(old)
    assert update_file(copy, updates).content == patch.content
    return patch.content
