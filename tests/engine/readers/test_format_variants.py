"""Valid format variants that the basic samples do not cover."""

import json

import pytest

from pressmark.readers import ReadOptions, read_documents
from pressmark.readers.field_summary import summarize_markup
from pressmark.readers.profiles.inference import make_profile

PROSE = "The board dredged channel {} so that larger ships could dock in winter."
TEXT = PROSE.format(1)
SCHEMA = {"@context": "https://schema.org"}


def make_trec_record(fields):
    return f"<DOC><DOCNO>1</DOCNO><HL>Port</HL><TEXT>{TEXT}</TEXT>{fields}</DOC>"


def make_rss_feed(fields):
    return f"<rss><channel><item><title>Port</title><description>{TEXT}</description>{fields}</item></channel></rss>"


def make_xoai_element(name, qualifier, value):
    field = f'<element name="en"><field name="value">{value}</field></element>'
    content = f'<element name="{qualifier}">{field}</element>' if qualifier else field
    return f'<element name="{name}">{content}</element>'


def make_omeka_element_set(name, value):
    text = f"<elementTextContainer><elementText><text>{value}</text></elementText></elementTextContainer>"
    content = (
        f"<elementSet><elementContainer><element><name>{name}</name>{text}</element></elementContainer></elementSet>"
    )
    return f"<elementSetContainer>{content}</elementSetContainer>"


FORMAT_VARIANTS = {
    "TREC one code per line": (
        make_trec_record("<IN>P44 Cargo.\n P96 Rules, Ports.\n</IN><TP>NEWS General.\n</TP>"),
        {"topic": ("NEWS General",), "industry": ("P44 Cargo", "P96 Rules, Ports")},
    ),
    "TREC section with page number": (
        make_trec_record("<SECTION><P>Metro; Part 2; Page 1</P></SECTION><SUBJECT><P>SHIPS; GRAIN</P></SUBJECT>"),
        {"subject": ("SHIPS", "GRAIN"), "section": ("Metro",)},
    ),
    "RSS categories and tags": (
        make_rss_feed('<category domain="post_tag">misc</category><category><![CDATA[Ships &amp; boats]]></category>'),
        {"category": ("Ships & boats",), "tags": ("misc",)},
    ),
    "RSS label with literal tags": (
        make_rss_feed("<category>&lt;b>x&lt;/b></category>"),
        {"category": ("<b>x</b>",)},
    ),
    "Atom kind category": (
        f'<feed><entry><title>Port</title><category scheme="http://a.example/g#kind" term="post"/>'
        f'<category term="Ships"/><content>{TEXT}</content></entry></feed>',
        {"category": ("Ships",)},
    ),
    "EAD access points in a list": (
        f"<ead><archdesc><did><unittitle>Port</unittitle></did><controlaccess><list><item><subject>Ships</subject>"
        f"</item></list></controlaccess><dsc><c><odd><p>{TEXT}</p></odd></c></dsc></archdesc></ead>",
        {"subject": ("Ships",)},
    ),
    "NewsML size and inline classifiers": (
        '<NewsItem><NewsComponent><NewsLines><HeadLine>Port</HeadLine></NewsLines><Property FormalName="Keyword" '
        'Value="Ships"/><ContentItem><Characteristics><SizeInBytes>70</SizeInBytes></Characteristics><DataContent><p>'
        + TEXT.replace("ships", "<classifier>ships</classifier>")
        + "</p></DataContent></ContentItem></NewsComponent></NewsItem>",
        {"keywords": ("Ships",)},
    ),
    "JATS floats group": (
        "<article><front><article-meta><title-group><article-title>Port</article-title></title-group></article-meta>"
        f"</front><floats-group><fig><caption>{TEXT}</caption></fig></floats-group></article>",
        {},
    ),
    "XOAI custom qualifiers": (
        f'<metadata><element name="dc">{make_xoai_element("title", "", "Port")}'
        f"{make_xoai_element('description', 'resumo', TEXT)}"
        f"{make_xoai_element('subject', 'unesco', 'Trade')}"
        f"{make_xoai_element('subject', 'other', 'Ships; Grain')}</element></metadata>",
        {"subject": ("Ships", "Grain"), "unesco": ("Trade",)},
    ),
    "DIM abstract element": (
        f'<dim><field element="title">Port</field><field mdschema="dcterms" element="abstract">{TEXT}</field></dim>',
        {},
    ),
    "Omeka subjects with HTML": (
        f"<item><fileContainer><file>{make_omeka_element_set('Text', TEXT)}</file></fileContainer>"
        f"{make_omeka_element_set('Title', 'Port')}"
        f"{make_omeka_element_set('Subject', 'Ships &amp;amp; boats&lt;br />Grain')}</item>",
        {"subject": ("Ships & boats", "Grain")},
    ),
    "MODS hierarchical geographic subject": (
        f"<mods><titleInfo><title>Port</title></titleInfo><abstract>{TEXT}</abstract><subject><topic>Ships</topic>"
        "<hierarchicalGeographic><country>Norway</country><city>Oslo</city></hierarchicalGeographic></subject></mods>",
        {"subject": ("Ships",), "place": ("Norway--Oslo",)},
    ),
    "FileMaker XML": (
        '<FMPXMLRESULT><METADATA><FIELD NAME="Title"/><FIELD NAME="Text"/><FIELD NAME="Subject"/></METADATA>'
        f"<RESULTSET><ROW><COL><DATA>Port</DATA></COL><COL><DATA>{TEXT}</DATA></COL>"
        "<COL><DATA>Ships</DATA><DATA>Grain</DATA></COL></ROW></RESULTSET></FMPXMLRESULT>",
        {"Subject": ("Ships", "Grain")},
    ),
    "SpreadsheetML with a skipped cell": (
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table><Row>'
        + "".join(f"<Cell><Data>{name}</Data></Cell>" for name in ("Title", "Notes", "Class", "Text"))
        + '</Row><Row><Cell><Data>Port</Data></Cell><Cell Index="3"><Data>004</Data></Cell>'
        f"<Cell><Data>{TEXT}</Data></Cell></Row></Table></Worksheet></Workbook>",
        {"Class": ("004",)},
    ),
    "a header longer than the body": (
        f"<piece><meta><title>Port</title><kwd>Ships</kwd><rights>{'All reserved. ' * 20}</rights></meta>"
        f"<body>{TEXT}</body></piece>",
        {"kwd": ("Ships",)},
    ),
    "JSON-LD nested entities": (
        json.dumps(
            SCHEMA
            | {"@type": "Dataset", "name": "Port", "description": TEXT, "citation": {"name": "Cited"}}
            | {"sourceOrganization": {"@id": "urn:o", "@type": "GovernmentOrganization", "name": "Board"}}
            | {"variableMeasured": {"@type": "PropertyValue", "name": "depth", "description": "in metres"}}
        ),
        {},
    ),
    "an article and its web page": (
        json.dumps(
            SCHEMA
            | {"headline": "Port", "about": "Ships"}
            | {"mainEntityOfPage": {"@id": "urn:page", "name": "Port - Blog", "description": TEXT}}
        ),
        {"about": ("Ships",)},
    ),
    "values with keys of a remote context": (
        json.dumps(
            {"@context": "http://a.example/context", "dcterms:description": TEXT}
            | {"dcterms:title": [{"type": "literal", "property_id": 1, "@value": "Port"}]}
        ),
        {},
    ),
    "JSON search response": (
        json.dumps({"total": 1, "response": {"docs": [{"title": "Port", "text": TEXT, "subject": ["Ships"]}]}}),
        {"subject": ("Ships",)},
    ),
    "HTML navigation boilerplate": (
        '<html><title>Port</title><body class="sidebar"><div class="site-breadcrumbs">Zy</div>'
        f'<p role="navigation">Zy</p><div class="menu"><p>{TEXT}</p><aside>Zy</aside><p id="catlinks">Zy',
        {},
    ),
}


@pytest.mark.parametrize(("content", "labels"), FORMAT_VARIANTS.values(), ids=FORMAT_VARIANTS)
def test_variant_yields_title_text_and_labels(content, labels, read_content):
    (document,) = read_content(content, "file").documents
    assert (document.title, document.text, document.labels) == ("Port", TEXT, labels)
    assert not labels or document.default_scheme == next(iter(labels))


def test_elided_non_sort_article_is_joined_without_space(read_content):
    result = read_content(
        "<mods><titleInfo><nonSort>L'</nonSort><title>eau des 'Miners' wells</title></titleInfo></mods>"
    )
    assert result.documents[0].title == "L'eau des 'Miners' wells"


def test_json_ld_lines_and_member_lists_are_read(read_content):
    books = [SCHEMA | {"@type": "Book", "name": f"Port {n}"} for n in range(2)]
    archive = SCHEMA | {"@type": "ArchiveOrganization", "name": "Town archive", "archiveHeld": books}
    for content in ("\n".join(map(json.dumps, books)), json.dumps(archive)):
        assert sorted(document.title for document in read_content(content, "a.json").documents) == ["Port 0", "Port 1"]


def test_references_and_affiliations_columns_are_ignored(read_content):
    (document,) = read_content(f"Title,References,Affiliations\nPort,{TEXT},{TEXT}\n", "a.csv").documents
    assert (document.id[-2:], document.text) == ("#1", "")


def test_annif_subjects_are_deduplicated_and_vocabulary_is_skipped(write_file, tmp_path):
    write_file("a.txt", TEXT)
    write_file("a.key", "ships\n")
    write_file("a.tsv", "<http://a.example/1>\tships\n")
    write_file("subjects.csv", "uri,notation,label_fi\nhttp://a.example/1,,laivat\n")
    result = read_documents([tmp_path])
    assert [document.labels for document in result.documents] == [{"subject": ("http://a.example/1",)}]
    assert ["taxonomy" in problem.reason for problem in result.report.problems] == [True]


@pytest.mark.parametrize("field_name", ["caption", "name", "bez"])
def test_short_first_field_is_inferred_as_title(field_name, read_content):
    records = "".join(f"<x><{field_name}>Nets{n}</{field_name}><about>{PROSE.format(n)}</about></x>" for n in range(2))
    documents = read_content(f"<all>{records}</all>").documents
    assert [(document.title, document.text) for document in documents] == [
        (f"Nets{n}", PROSE.format(n)) for n in range(2)
    ]


def make_books(count):
    return "".join(f"<book><title>Nets {n}</title><text>{PROSE.format(n)}</text></book>" for n in range(count))


@pytest.mark.parametrize("count", [2, 3000], ids=["small", "streamed"])
@pytest.mark.parametrize("group", ['<shelf name="{}">{}</shelf>', "<shelf><name>{}</name>{}</shelf>"])
def test_records_inherit_label_from_enclosing_group(group, count, read_content):
    names = ("Zyone", "Zytwo", "Zythree")
    documents = read_content(f"<all>{''.join(group.format(name, make_books(count)) for name in names)}</all>").documents
    assert [document.labels[document.default_scheme] for document in documents] == [
        (name,) for name in names for _ in range(count)
    ]
    assert not any("Zy" in document.title + document.text for document in documents)


def test_nested_groups_yield_label_path_with_custom_profile(write_file):
    path = write_file(
        "a.xml", f'<all><box name="Sea"><box name="Nets">{make_books(2)}</box>{make_books(2)}</box></all>'
    )
    summary = summarize_markup(path, "book")
    options = ReadOptions(make_profile("own", "book", summary.roles))
    labels = [document.labels["box"] for document in read_documents([path], options).documents]
    assert labels == [("Sea > Nets",)] * 2 + [("Sea",)] * 2


def test_collection_title_is_not_a_label(read_content):
    documents = read_content(f'<all name="Stock"><books title="New">{make_books(3)}</books></all>').documents
    assert [document.labels for document in documents] == [{}] * 3
