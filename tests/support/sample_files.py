"""One small sample file per document format. Only labels start with "Zy", so tests can detect label leakage."""

import io
import zipfile
from typing import NamedTuple

import openpyxl
import pymarc

TITLE = "Müller café"
TEXT = "The herring boats came home early"
LABEL = "Zymurgy"

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
DUBLIN_CORE = f"""<dc:title>{TITLE}</dc:title><dc:description>{TEXT}</dc:description><dc:subject>{LABEL}</dc:subject>
<dc:creator>Weir, Ada</dc:creator>"""
MODS = f"""<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>{TITLE}</title></titleInfo>
<abstract>{TEXT}</abstract><subject><topic>{LABEL}</topic></subject>
<classification authority="ddc">Zy663</classification>
<genre>Zygenre</genre><relatedItem type="host"><titleInfo><title>Zyseries</title></titleInfo></relatedItem>
<recordInfo><recordIdentifier>r1</recordIdentifier></recordInfo></mods>"""
NITF = f"""<nitf><head><tobject><tobject.subject tobject.subject.type="{LABEL}"/></tobject><docdata>
<doc-id id-string="r1"/>
<key-list><keyword key="Zykey"/></key-list><identified-content><classifier type="descriptor">Zyclass</classifier>
</identified-content></docdata></head><body><body.head><hedline><hl1>{TITLE}</hl1></hedline></body.head>
<body.content><p>{TEXT}</p></body.content></body></nitf>"""
TRIPLES = [
    f'<http://example.org/r1> <http://purl.org/dc/terms/{name}> "{value}"'
    for name, value in (("title", TITLE), ("abstract", TEXT), ("subject", LABEL))
]


class Sample(NamedTuple):
    name: str
    format: str
    content: str | bytes
    id: str = "r1"  # empty if the record has no id

    @property
    def data(self):
        return self.content.encode() if isinstance(self.content, str) else self.content


def make_oai_response(*metadata):
    records = "".join(
        f"<record><header><identifier>r{number}</identifier><setSpec>Zyset</setSpec></header>"
        f"<metadata>{content}</metadata></record>\n"
        for number, content in enumerate(metadata, 1)
    )
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>\n{records}</ListRecords></OAI-PMH>'


def make_dublin_core(content):
    return f'<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" {DC}>{content}</oai_dc:dc>'


def make_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_marc_record(*fields, record_id="r1"):
    """Return a pymarc record; each of `fields` is (tag, indicators, subfields such as "$aLibraries$xHistory")."""
    record = pymarc.Record(force_utf8=True, leader="00000nam a2200000 a 4500")
    record.add_field(pymarc.Field("001", data=record_id))
    for tag, indicators, content in fields:
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in content.split("$")[1:]]
        record.add_field(pymarc.Field(tag, pymarc.Indicators(*indicators), subfields))
    return record


def make_workbook(*rows):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def make_pdf(*lines, info=""):
    operators = " ".join(f"({line}) Tj 0 -16 Td" for line in lines)
    stream = f"BT /F1 12 Tf 72 720 Td {operators} ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R "
        "/Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< {info} >>",
    ]
    text, table = "%PDF-1.4\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{text}{table}trailer\n<< /Size 7 /Root 1 0 R /Info 6 0 R >>\nstartxref\n{len(text)}\n%%EOF".encode(
        "cp1252"
    )


def make_docx(body, properties=""):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return make_zip(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "docProps/core.xml": f"<coreProperties>{properties}</coreProperties>",
        }
    )


def make_odt(body, properties=""):
    namespace = 'xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"'
    return make_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<document-content {namespace}><body><text>{body}</text></body></document-content>",
            "meta.xml": f"<document-meta><meta>{properties}</meta></document-meta>",
        }
    )


def _make_omeka_element(name, text):
    return (
        f"<element><name>{name}</name><description>Zyhelp</description><elementTextContainer><elementText>"
        f"<text>{text}</text></elementText></elementTextContainer></element>"
    )


def _make_omeka_element_set(*elements):
    return (
        f"<elementSetContainer><elementSet><name>Dublin Core</name><elementContainer>{''.join(elements)}"
        "</elementContainer></elementSet></elementSetContainer>"
    )


def _make_xoai_element(name, qualifier, text):
    content = f'<element name="en"><field name="value">{text}</field></element>'
    content = f'<element name="{qualifier}">{content}</element>' if qualifier else content
    return f'<element name="{name}">{content}</element>'


_MARC = make_marc_record(
    ("082", "04", "$aZy663"),
    ("245", "10", f"$a{TITLE} /$cby Ada Weir."),
    ("490", "0 ", "$aZyseries"),
    ("520", "  ", f"$a{TEXT}"),
    ("650", " 0", f"$a{LABEL}."),
    ("653", "  ", "$aZykey"),
)

_OMEKA_ELEMENT_SET = _make_omeka_element_set(
    _make_omeka_element("Title", TITLE),
    _make_omeka_element("Description", f"&lt;p>{TEXT}&lt;/p>"),
    _make_omeka_element("Subject", LABEL),
)

# Keyed by profile name, for formats that have a profile.
SAMPLES = {
    "reuters": Sample(
        "a.sgm",
        "Reuters-21578",
        f"""<!DOCTYPE lewis SYSTEM "lewis.dtd">\n<REUTERS TOPICS="YES" NEWID="r1"><TOPICS><D>{LABEL}</D></TOPICS>
<PLACES><D>Zyland</D></PLACES><UNKNOWN>&#5;Zywire</UNKNOWN>
<TEXT>&#2;<TITLE>{TITLE}</TITLE><BODY>{TEXT}&#3;</BODY></TEXT></REUTERS>""",
    ),
    "trec": Sample(
        "a.sgml",
        "TREC",
        f"<DOC>\n<DOCNO> r1 </DOCNO><HL>{TITLE}</HL><TEXT><P>{TEXT}<SUBJECT>{LABEL}</SUBJECT></TEXT>"
        f"<IN>Zytrade</IN></DOC>",
    ),
    "oai-pmh": Sample("a.xml", "Dublin Core in OAI-PMH", make_oai_response(make_dublin_core(DUBLIN_CORE))),
    "dublin-core": Sample(
        "a.xml", "Dublin Core", f"<all {DC}><one><dc:identifier>r1</dc:identifier>{DUBLIN_CORE}</one></all>"
    ),
    "sru": Sample(
        "a.xml",
        "MODS in SRU",
        f"<searchRetrieveResponse><records><record><recordData>{MODS}</recordData></record></records>"
        "</searchRetrieveResponse>",
    ),
    "mets": Sample(
        "a.xml",
        "Dublin Core in METS",
        f"""<mets OBJID="r1" {DC}><dmdSec><mdWrap><xmlData>{DUBLIN_CORE}</xmlData></mdWrap></dmdSec>
<dmdSec><mdWrap><xmlData>{MODS}</xmlData></mdWrap></dmdSec></mets>""",
    ),
    "mods": Sample("a.xml", "MODS", f"<modsCollection>{MODS}</modsCollection>"),
    "dspace": Sample(
        "dublin_core.xml",
        "DSpace",
        f"""<dublin_core><dcvalue element="title" qualifier="none">{TITLE}</dcvalue>
<dcvalue element="identifier" qualifier="uri">r1</dcvalue><dcvalue element="subject" qualifier="none">{LABEL}</dcvalue>
<dcvalue element="description" qualifier="abstract">{TEXT}</dcvalue>
<dcvalue element="description" qualifier="provenance">Moved to Zyshelf</dcvalue></dublin_core>""",
    ),
    "dspace-xoai": Sample(
        "a.xml",
        "DSpace XOAI in OAI-PMH",
        make_oai_response(
            f"""<metadata><element name="dc">{_make_xoai_element("title", "", TITLE)}
{_make_xoai_element("description", "abstract", TEXT)}
{_make_xoai_element("subject", "", LABEL)}{_make_xoai_element("subject", "ddc", "Zy663")}</element></metadata>"""
        ),
    ),
    "datacite": Sample(
        "a.xml",
        "DataCite",
        f"""<resource><identifier>r1</identifier><titles><title>{TITLE}</title></titles>
<subjects><subject>{LABEL}</subject></subjects><descriptions><description>{TEXT}</description></descriptions>
</resource>""",
    ),
    "marcxml": Sample("a.xml", "MARCXML", pymarc.record_to_xml(_MARC, namespace=True).decode()),
    "ead": Sample(
        "a.xml",
        "EAD",
        f"""<ead><control><recordid>r1</recordid></control><archdesc><did><unittitle>{TITLE}</unittitle></did>
<scopecontent><head>Scope</head><p>{TEXT}</p></scopecontent><dsc><c><did><unittitle>Letters</unittitle></did>
<controlaccess><subject><part>{LABEL}</part></subject><geogname>Zyland</geogname></controlaccess></c></dsc>
</archdesc></ead>""",
    ),
    "ead-component": Sample(
        "a.xml",
        "EAD components",
        f"""<c02 id="r1"><did><unittitle>{TITLE}</unittitle></did><scopecontent><p>{TEXT}</p></scopecontent>
<controlaccess><subject>{LABEL}</subject></controlaccess></c02>""",
    ),
    "onix": Sample(
        "a.xml",
        "ONIX",
        f"""<ONIXMessage><Product><RecordReference>r1</RecordReference><DescriptiveDetail><TitleDetail>
<TitleType>01</TitleType><TitleElement><TitleElementLevel>01</TitleElementLevel><TitleText>{TITLE}</TitleText>
</TitleElement></TitleDetail><Subject><SubjectSchemeIdentifier>04</SubjectSchemeIdentifier>
<SubjectHeadingText>{LABEL}</SubjectHeadingText></Subject></DescriptiveDetail><CollateralDetail><TextContent>
<TextType>03</TextType><Text>{TEXT}</Text></TextContent></CollateralDetail></Product></ONIXMessage>""",
    ),
    "pbcore": Sample(
        "a.xml",
        "PBCore",
        f"""<pbcoreDescriptionDocument><pbcoreIdentifier>r1</pbcoreIdentifier>
<pbcoreTitle titleType="Series">Evening talks</pbcoreTitle><pbcoreTitle titleType="Episode">{TITLE}</pbcoreTitle>
<pbcoreSubject>{LABEL}</pbcoreSubject><pbcoreDescription>{TEXT}</pbcoreDescription><pbcoreGenre>Zygenre</pbcoreGenre>
</pbcoreDescriptionDocument>""",
    ),
    "vra": Sample(
        "a.xml",
        "VRA Core",
        f"""<vra><work id="r1"><descriptionSet><description>{TEXT}</description></descriptionSet>
<subjectSet><display>{LABEL}</display><subject><term>{LABEL}</term></subject></subjectSet>
<titleSet><display>{TITLE} (view)</display><title>{TITLE}</title></titleSet></work></vra>""",
    ),
    "lido": Sample(
        "a.xml",
        "LIDO",
        f"""<lido><lidoRecID>r1</lidoRecID><descriptiveMetadata><objectIdentificationWrap><titleWrap><titleSet>
<appellationValue pref="alternate">Inn</appellationValue><appellationValue pref="preferred">{TITLE}</appellationValue>
</titleSet></titleWrap><objectDescriptionWrap><objectDescriptionSet><descriptiveNoteValue>{TEXT}</descriptiveNoteValue>
</objectDescriptionSet></objectDescriptionWrap></objectIdentificationWrap><objectRelationWrap><subjectWrap><subjectSet>
<subject><subjectConcept><conceptID>http://example.org/1</conceptID><term>{LABEL}</term></subjectConcept></subject>
</subjectSet></subjectWrap></objectRelationWrap></descriptiveMetadata></lido>""",
    ),
    "eprints": Sample(
        "a.xml",
        "EPrints",
        f"""<eprints><eprint><eprintid>r1</eprintid><documents><document><files><file>
<data encoding="base64">WnlaeVp5Zy</data></file></files></document></documents><title>{TITLE}</title>
<subjects><item>{LABEL}</item></subjects><keywords>Zyone, Zytwo</keywords><abstract>{TEXT}</abstract>
</eprint></eprints>""",
    ),
    "tei": Sample(
        "a.xml",
        "TEI",
        f"""<teiCorpus><TEI xml:id="r1"><teiHeader><fileDesc><titleStmt><title>{TITLE}</title></titleStmt></fileDesc>
<profileDesc><textClass><keywords><term>{LABEL}</term></keywords><catRef target="#Zyone #Zytwo"/></textClass>
</profileDesc>
</teiHeader><text><body><p>{TEXT}<index><term>Zyindex</term></index></p></body></text></TEI></teiCorpus>""",
    ),
    "jats": Sample(
        "a.nxml",
        "JATS",
        f"""<article><front><article-meta><article-id pub-id-type="doi">r1</article-id><article-categories><subj-group>
<subject>{LABEL}</subject></subj-group></article-categories><title-group><article-title>{TITLE}</article-title>
</title-group>
<kwd-group><kwd>Zykey</kwd></kwd-group></article-meta></front><body><sec><sec-meta><kwd-group><kwd>Zysection</kwd>
</kwd-group></sec-meta><p>{TEXT}</p></sec></body></article>""",
    ),
    "pubmed": Sample(
        "a.xml",
        "PubMed",
        f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>r1</PMID><Article>
<ArticleTitle>{TITLE}</ArticleTitle>
<Abstract><AbstractText>{TEXT}</AbstractText></Abstract></Article><MeshHeadingList><MeshHeading>
<DescriptorName>{LABEL}</DescriptorName><QualifierName>Zyqualifier</QualifierName></MeshHeading></MeshHeadingList>
</MedlineCitation></PubmedArticle></PubmedArticleSet>""",
    ),
    "rcv1": Sample(
        "1newsML.xml",
        "RCV1",
        f"""<newsitem itemid="r1" date="1996-08-20"><title>ZYLAND: {TITLE}</title><headline>{TITLE}</headline>
<text><p>{TEXT}</p></text><metadata><codes class="bip:countries:1.0"><code code="Zyland"/></codes>
<codes class="bip:topics:1.0"><code code="{LABEL}"><editdetail action="confirmed"/></code></codes></metadata>
</newsitem>""",
    ),
    "newsml-1": Sample(
        "a.xml",
        "NewsML 1",
        f"""<NewsML><NewsItem><Identification><NewsIdentifier><PublicIdentifier>r1</PublicIdentifier></NewsIdentifier>
</Identification><NewsComponent><NewsLines><HeadLine>{TITLE}</HeadLine><KeywordLine>Zykey</KeywordLine></NewsLines>
<DescriptiveMetadata><SubjectCode><Subject FormalName="{LABEL}"/></SubjectCode></DescriptiveMetadata>
<ContentItem><DataContent>{NITF}</DataContent></ContentItem></NewsComponent></NewsItem></NewsML>""",
    ),
    "newsml-g2": Sample(
        "a.xml",
        "NewsML-G2",
        f"""<newsMessage><itemSet><newsItem guid="r1"><itemMeta/><contentMeta><headline>{TITLE}</headline>
<subject qcode="Zy:1"><name>{LABEL}</name></subject><slugline>Zyslug</slugline></contentMeta>
<contentSet><inlineXML>{NITF}</inlineXML></contentSet></newsItem></itemSet></newsMessage>""",
    ),
    "nitf": Sample("a.xml", "NITF", NITF),
    "omeka": Sample(
        "a.xml",
        "Omeka",
        f"""<itemContainer><item itemId="r1">
<collection>{_make_omeka_element_set(_make_omeka_element("Title", "Zycollection"))}</collection>
{_OMEKA_ELEMENT_SET}
<tagContainer><tag><name>Zytag</name></tag></tagContainer></item></itemContainer>""",
    ),
    "rss": Sample(
        "a.rss",
        "RSS",
        f"""<rss><channel><title>Zyfeed</title><item><guid>r1</guid><title>{TITLE}</title><category>{LABEL}</category>
<description><![CDATA[<p>{TEXT}</p><a rel="category tag" href="/z">{LABEL}</a>]]></description></item></channel>
</rss>""",
    ),
    "atom": Sample(
        "a.atom",
        "Atom",
        f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Zyfeed</title><entry><id>r1</id><title>{TITLE}</title>
<category term="{LABEL}"/><content type="html">&lt;p>{TEXT}&lt;/p></content></entry></feed>""",
    ),
    "odp": Sample(
        "content.rdf.u8",
        "ODP",
        f"""<RDF xmlns="http://dmoz.org/rdf/"><Topic r:id="{LABEL}"><link r:resource="r1"/></Topic>
<ExternalPage about="r1"><d:Title>{TITLE}</d:Title><d:Description>{TEXT}</d:Description></ExternalPage></RDF>""",
    ),
    "gutenberg": Sample(
        "pg1.rdf",
        "Project Gutenberg RDF",
        f"""<rdf:RDF {RDF} xml:base="http://example.org/"><pg:ebook rdf:about="r1">
<dcterms:title>{TITLE}</dcterms:title>
<pg:marc520>{TEXT}</pg:marc520><dcterms:subject><rdf:Description><rdf:value>{LABEL}</rdf:value>
<dcam:memberOf rdf:resource="http://purl.org/dc/terms/LCC"/></rdf:Description></dcterms:subject>
<pg:bookshelf><rdf:Description><rdf:value>Zyshelf</rdf:value></rdf:Description></pg:bookshelf></pg:ebook></rdf:RDF>""",
        "http://example.org/r1",
    ),
    "html": Sample(
        "a.html",
        "HTML",
        f"""<!DOCTYPE html><html><head><title>{TITLE}</title><meta name="DC.subject" content="{LABEL}">
<meta name=keywords content="Zyone, Zytwo"><script>let Zy = 1 < 2</script></head>
<body><nav>Home, Zysection</nav><p>{TEXT}<p><a rel=tag href=z>Zytag</a></body></html>""",
        "",
    ),
    "guess": Sample(
        "a.xml",
        "<cutting> records, by a guess",
        f"""<scrapbook><cutting id="r1"><heading>{TITLE}</heading><wording>{TEXT}</wording><filed>Zybox</filed>
<categories><category>{LABEL}</category></categories></cutting></scrapbook>""",
    ),
    "rdf-xml": Sample(
        "a.rdf",
        "RDF/XML",
        f"""<rdf:RDF {RDF} {DC}><rdf:Description rdf:about="r1"><dc:title>{TITLE}</dc:title>
<dc:description>{TEXT}</dc:description><dc:subject rdf:resource="#Zy1"/></rdf:Description>
<skos:Concept rdf:ID="Zy1"><skos:prefLabel>{LABEL}</skos:prefLabel><dc:description>Zynote</dc:description>
</skos:Concept>
</rdf:RDF>""",
    ),
    "turtle": Sample(
        "a.ttl",
        "Turtle or N-Triples",
        f'@prefix s: <https://schema.org/> .\n<r1> a s:Book ; s:name "{TITLE}" ; s:description "{TEXT}" ;\n'
        f'  s:about [ s:name "{LABEL}" ] ; s:isPartOf [ s:name "Zyseries" ] .\n',
    ),
    "n-triples": Sample("a.nt", "Turtle or N-Triples", "".join(f"{t} .\n" for t in TRIPLES), "http://example.org/r1"),
    "n-quads": Sample("a.nq", "N-Quads", "".join(f"{t} <urn:g> .\n" for t in TRIPLES), "http://example.org/r1"),
    "json-ld": Sample(
        "a.jsonld",
        "JSON-LD",
        f"""{{"@context": "https://schema.org", "@id": "r1", "@type": "Article", "headline": "{TITLE}",
"articleBody": "{TEXT}", "keywords": "{LABEL}, Zykey", "author": {{"@type": "Person", "name": "Ada Weir"}}}}""",
    ),
    "unimarc": Sample(
        "a.mrc",
        "UNIMARC",
        make_marc_record(
            ("200", "1 ", f"$a{TITLE}$fAda Weir"), ("330", "  ", f"$a{TEXT}"), ("606", "  ", f"$a{LABEL}$2rameau")
        ).as_marc(),
    ),
    "mrk": Sample("a.mrk", "mnemonic MARC", str(_MARC)),
    "marc-json": Sample("a.json", "MARC-in-JSON", _MARC.as_json(indent=1, ensure_ascii=False)),
    "marc21": Sample("a.mrc", "MARC 21", _MARC.as_marc()),
    "medline": Sample(
        "a.nbib",
        "tagged MEDLINE",
        f"\nPMID- 1\nTI  - {TITLE}\nAB  - {TEXT.replace(' came', chr(10) + '      came')}\n"
        f"MH  - *{LABEL}/Zyq\nOT  - Zykey\n",
        "1",
    ),
    "ris": Sample("a.ris", "RIS", f"TY  - BOOK\nID  - r1\nTI  - {TITLE}\nAB  - {TEXT}\nKW  - {LABEL}\nER  - \n"),
    "ohsumed": Sample("ohsumed.87", "OHSUMED", f".I 1\n.U\nr1\n.M\n{LABEL}/*ME; Zytwo.\n.T\n{TITLE}\n.W\n{TEXT}\n"),
    "csv": Sample("a.csv", "CSV", f"ID,Title,Description,Subjects,Folder\nr1,{TITLE},{TEXT},{LABEL}; Zytwo,Zybox\n"),
    "tsv": Sample("a.tsv", "TSV", f"id\ttitle\ttext\tcategory\nr1\t{TITLE}\t{TEXT}\t{LABEL}\n"),
    "xlsx": Sample("a.xlsx", "xlsx", make_workbook(["Id", "Title", "Abstract", "Class"], ["r1", TITLE, TEXT, LABEL])),
    "json": Sample(
        "a.jsonl",
        "JSON",
        f'{{"document_id": "r1", "text": "{TEXT}", "metadata": {{"title": "{TITLE}"}}, '
        f'"subjects": [{{"label": "{LABEL}"}}]}}',
    ),
    "text": Sample("a.txt", "text", f"Title: {TITLE}\nSubject: {LABEL}\n\n{TEXT}\n", ""),
    "pdf": Sample("a.pdf", "PDF", make_pdf(TEXT, info=f"/Title ({TITLE}) /Keywords ({LABEL})"), ""),
    "docx": Sample(
        "a.docx",
        "DOCX",
        make_docx(
            f"<w:p><w:r><w:t>{TITLE}</w:t></w:r></w:p><w:p><w:r><w:t>{TEXT}</w:t></w:r></w:p>",
            f"<category>{LABEL}</category>",
        ),
        "",
    ),
    "odt": Sample(
        "a.odt", "ODT", make_odt(f"<text:h>{TITLE}</text:h><text:p>{TEXT}</text:p>", f"<keyword>{LABEL}</keyword>"), ""
    ),
}
