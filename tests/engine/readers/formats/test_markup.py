"""Parsing and repair of malformed XML and SGML."""

import pytest
from tests.support.sample_files import MODS, TITLE, make_dublin_core, make_oai_response

from pressmark.errors import PressmarkError
from pressmark.readers import ProblemKind
from pressmark.readers.parsers import xml_stream
from pressmark.readers.sources import limits
from pressmark.readers.sources.source import Source

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def make_description_record(text):
    return make_dublin_core(f"<dc:title>T</dc:title><dc:description>{text}</dc:description>")


def make_numbered_records(count):
    return [make_dublin_core(f"<dc:title>Title {n}</dc:title><dc:subject>S{n}</dc:subject>") for n in range(count)]


@pytest.mark.parametrize(
    "content",
    [
        "\n\n  " + DECLARATION + MODS,
        MODS.replace(' xmlns="http://www.loc.gov/mods/v3"', ""),
        MODS.replace("<", "<m:").replace("<m:/", "</m:").replace("xmlns", "xmlns:m"),
        MODS.replace("<", "<m:").replace("<m:/", "</m:"),
        DECLARATION.replace("UTF-8", "UTF-16") + MODS,
        (DECLARATION + MODS).encode("cp1252"),
        (DECLARATION.replace("UTF-8", "ISO-8859-15") + MODS).encode("iso8859-15"),
    ],
    ids=["blank lines", "no namespace", "prefix", "undeclared prefix", "not UTF-16", "not UTF-8", "declared"],
)
def test_result_is_independent_of_declarations_and_namespaces(content, read_content):
    assert [document.title for document in read_content(content).documents] == [TITLE]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("caf&eacute; R&amp;D &lt;x", "café R&D <x"),
        ("fish & chips, AT&T, ?a=1&copy=2", "fish & chips, AT&T, ?a=1&copy=2"),
        ("one\x01two&#2;three&#x1F;four", "one two three four"),
        ("&agr;-rays, caf&eacute noir", "α-rays, café noir"),
        ("an &unheard; word", "an &unheard; word"),
        ("1 < 2 and 3 > 2 ]]> so", "1 < 2 and 3 > 2 ]]> so"),
        ("if a<b and c>d, buy <Acme Ltd>", "if a<b and c>d, buy <Acme Ltd>"),
        ("<![CDATA[R&D <3]]> & more", "R&D <3 & more"),
        ("a lone &#xD83D; half", "a lone \ufffd half"),
        ("<p>one</p><p>two</p>", "one two"),
        ("H<sub>2</sub>O", "H2O"),
        ("one<br>two<lb/>three", "one two three"),
        ("&lt;p>one&lt;/p>&lt;p>H&lt;sub>2&lt;/sub>O&amp;nbsp;&lt;/p>", "one H2O"),
        ("\n  <p>one\n  line</p>\n  <p>two</p>", "one line\n\ntwo"),
        ("<choice><sic>teh</sic><corr>the</corr></choice> har<lb break='no'/>bour", "the harbour"),
    ],
)
def test_malformed_markup_loses_no_text(markup, expected, read_content):
    assert [
        document.text
        for document in read_content(DECLARATION + make_oai_response(make_description_record(markup))).documents
    ] == [expected]


def test_repairs_are_reported(read_content):
    problems = read_content(
        DECLARATION + make_oai_response(make_description_record("a & b"), make_description_record("&unheard; \x01"))
    ).report.problems
    assert [(problem.line, problem.kind) for problem in problems] == [(n, ProblemKind.REPAIRED) for n in (None, 3, 4)]


def test_mixed_encodings_are_decoded(read_content):
    content = make_oai_response(make_description_record("Müller café"), make_description_record("Müller café")).encode()
    content = content.replace("Müller café".encode(), "Müller café".encode("cp1252"), 1)
    assert [document.text for document in read_content(content).documents] == ["Müller café"] * 2


@pytest.mark.parametrize("count", [3, 5000])
@pytest.mark.parametrize(
    ("valid_markup", "invalid_markup"),
    [
        ("</dc:title>", ""),
        ("</dc:title>", "</dc:titel>"),
        ("</metadata></record>", ""),
        ("</header>", ""),
        ("<dc:title>", "<dc:title a=b a>"),
    ],
)
def test_malformed_record_is_repaired_and_its_line_is_reported(valid_markup, invalid_markup, count, read_content):
    lines = (DECLARATION + make_oai_response(*make_numbered_records(count))).split("\n")
    line_index = 2 + count // 2
    lines[line_index] = lines[line_index].replace(valid_markup, invalid_markup)
    result = read_content("\n".join(lines))
    assert [(document.title, document.labels) for document in result.documents] == [
        (f"Title {n}", {"subject": (f"S{n}",)}) for n in range(count)
    ]
    assert {problem.line for problem in result.report.problems} == (
        {line_index + 1} if "a=b" not in invalid_markup else set()
    )


@pytest.mark.parametrize("count", [3, 5000])
def test_truncated_file_yields_complete_records_and_reports_line(count, read_content):
    content = DECLARATION + make_oai_response(*make_numbered_records(count))
    result = read_content(content[: content.rindex("</dc:subj") + 4])
    assert len(result.documents) == count - 1
    (problem,) = result.report.problems
    assert (problem.line, problem.kind) == (count + 2, ProblemKind.SKIPPED)
    assert "cut off" in problem.reason


def test_single_record_truncated_inside_character_yields_partial_text(read_content):
    content = (DECLARATION + "<TEI><text><p>Müller café").encode()[:-1]
    result = read_content(content)
    assert result.documents[0].text == "Müller caf"
    assert "cut off" in str(result.report.problems[0])


def test_unclosed_comment_loses_no_records(read_content):
    assert (
        len(
            read_content(make_oai_response(make_description_record("a <!-- b"), make_description_record("c"))).documents
        )
        == 2
    )


@pytest.mark.parametrize("count", [2, 6000])
def test_sgml_may_omit_end_tags_quotes_and_the_root_and_mix_case(count, read_content):
    record = "<Doc type=story>\n<docno>{0}<HL>Head {0}<Text><P>one <EM>word</em><p>two<SUBJECT>Ships\n"
    result = read_content("".join(map(record.format, range(count))), "a.sgm")
    assert [(document.id, document.title, document.text, document.labels) for document in result.documents] == [
        (str(n), f"Head {n}", "one word two", {"subject": ("Ships",)}) for n in range(count)
    ]
    assert not result.report.problems


@pytest.mark.parametrize("tags", ["<P>", "<P><B>", "<DIV><P>"])
def test_any_number_of_unclosed_paragraphs_is_read(tags, read_content):
    words = [f"w{number}" for number in range(3000)]
    content = "".join(f"{tags}{word}\n" for word in words)
    assert read_content(f"<DOC><DOCNO>1</DOCNO><TEXT>{content}</TEXT></DOC>").documents[0].text.split() == words


def test_missing_end_tag_is_inferred_from_well_formed_records(read_content):
    assert (
        read_content("<tei.2><teiHeader><fileDesc></fileDesc><text><body><p>Words</tei.2>").documents[0].text == "Words"
    )
    broken = MODS.replace("</titleInfo>\n", "\n")
    first, second = read_content(f"<all>{MODS}{broken}</all>").documents
    assert (second.title, second.text, second.labels) == (first.title, first.text, first.labels)


def test_internal_entities_are_expanded(read_content):
    prolog = '<!DOCTYPE TEI.2 [ <!-- it\'s > --> <!ENTITY town "Lenn&mouth;"> <!ENTITY mouth CDATA "mouth <&>"> ]>'
    assert read_content(prolog + "<TEI.2><text><p>At &town;</TEI.2>").documents[0].text == "At Lennmouth <&>"


def test_record_tags_in_comments_and_cdata_are_ignored_across_chunks(read_content):
    item = (
        "<item><title>T</title><description><![CDATA[R&D {} </item><item>]]></description></item><!-- <item></item> -->"
    )
    content = (
        "<rss><channel>&nbsp;" + "".join(item.format("x & y " * (n % 90)) for n in range(3000)) + "</channel></rss>"
    )
    documents = read_content(content).documents
    assert [document.text.count("&") for document in documents] == [1 + n % 90 for n in range(3000)]
    assert not any("amp" in document.text for document in documents)


def test_concatenated_oai_responses_are_read(read_content):
    assert len(read_content((DECLARATION + make_oai_response(*make_numbered_records(2))) * 3).documents) == 6


def test_deleted_oai_record_is_skipped(read_content):
    content = make_oai_response(*make_numbered_records(2)).replace("<header>", '<header status="deleted">', 1)
    result = read_content(content)
    assert [document.id for document in result.documents] == ["r2"]
    assert [problem.reason for problem in result.report.problems] == ["1 record: marked as deleted"]


def test_an_oai_harvest_may_mix_formats(read_content):
    unknown = "<thing><heading>Odd</heading><topic>Nets</topic></thing>"
    assert [
        document.title
        for document in read_content(make_oai_response(MODS, make_description_record("x"), unknown)).documents
    ] == [TITLE, "T", "Odd"]


def test_external_entities_dtds_and_contexts_are_not_loaded(read_content, write_file):
    private = write_file("private.txt", "password").as_uri()
    dtd = write_file("outer.dtd", '<!ENTITY fromdtd "password">').as_uri()
    prolog = f'<!DOCTYPE r SYSTEM "{dtd}" [<!ENTITY file SYSTEM "{private}"> <!ENTITY % p SYSTEM "{dtd}"> %p;]>'
    include = f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{private}" parse="text"/>'
    assert (
        read_content(prolog + make_oai_response(make_description_record(f"a &file; &fromdtd; {include}")))
        .documents[0]
        .text
        == "a &file; &fromdtd;"
    )
    context = write_file("context.json", '{"@context": {"name": "urn:other"}}').as_uri()
    assert (
        read_content(f'{{"@context": "{context}", "@id": "a", "name": "Nets"}}', "a.jsonld").documents[0].title
        == "Nets"
    )


def test_exponential_and_recursive_entities_are_rejected(read_content):
    declarations = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    with pytest.raises(PressmarkError, match="entities expand past the limit of 16 MB"):
        read_content(
            f'<!DOCTYPE r [<!ENTITY e0 "ha">{declarations}]>' + make_oai_response(make_description_record("&e11;"))
        )
    with pytest.raises(PressmarkError, match="limit of 20 levels"):
        read_content(
            '<!DOCTYPE r [<!ENTITY a "&b;"><!ENTITY b "&a;">]>' + make_oai_response(make_description_record("&a;"))
        )


def test_element_depth_limit_is_enforced(read_content):
    assert (
        read_content(make_oai_response(make_description_record("<div>" * 240 + "deep" + "</div>" * 240)))
        .documents[0]
        .text
        == "deep"
    )
    with pytest.raises(PressmarkError, match="nested past the limit of 255 levels"):
        read_content(make_oai_response(make_description_record("<div>" * 3000 + "deep" + "</div>" * 3000)))


def test_record_size_limit_is_enforced(read_content, monkeypatch):
    content = make_oai_response(make_description_record("word " * 500_000))
    assert len(read_content(content).documents[0].text) == 2_499_999
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", limits.MB)
    with pytest.raises(PressmarkError, match="larger than the limit of 1 MB"):
        read_content(content)


def test_large_file_is_streamed_as_multiple_trees():
    trees = xml_stream.iter_trees(
        Source.from_bytes(make_oai_response(*make_numbered_records(20_000)).encode()), "record"
    )
    sizes = [len(xml_stream.find_outermost(tree, "record")) for tree in trees]
    assert sum(sizes) == 20_000
    assert max(sizes) < 3000


def test_odp_pages_belong_to_every_topic_that_lists_them(read_content):
    page = '<ExternalPage about="u"><d:Title>T</d:Title>{}</ExternalPage>'
    content = (
        page.format("<topic>Top/A</topic>") + page.format("") + '<Topic r:id="Top/B"><link1 r:resource="u"/></Topic>'
    )
    assert [document.labels for document in read_content(f"<RDF>{content}</RDF>").documents] == [
        {"topic": ("Top/A", "Top/B")}
    ]


def test_dublin_core_maps_schemes_additional_titles_and_details(read_content):
    content = """<dc:title>One</dc:title><dc:title>Ett</dc:title><dc:subject>Nets; Boats</dc:subject>
    <dc:subject xsi:type="dcterms:DDC">639.2</dc:subject><dc:creator>A</dc:creator><dc:creator>B</dc:creator>
    <dc:date>1901</dc:date><dc:identifier>ISBN 0-00-1</dc:identifier><dc:identifier>Shelfmark: P/1</dc:identifier>"""
    (document,) = read_content(make_oai_response(make_dublin_core(content))).documents
    assert (document.title, document.fields) == ("One", {"notes": "Ett"})
    assert document.labels == {"subject": ("Nets", "Boats"), "DDC": ("639.2",)}
    assert document.details == {"author": "A; B", "date": "1901", "isbn": "0-00-1", "shelfmark": "P/1"}


def test_undeclared_prefixes_use_default_namespaces_in_large_file(read_content):
    record = '<one p{0}:n="1"><dc:title>Title {1}</dc:title><dc:subject xsi:type="dcterms:LCSH">S</dc:subject></one>\n'
    result = read_content(f"<all>{''.join(record.format(n // 700, n) for n in range(6000))}</all>")
    assert [(document.title, document.labels) for document in result.documents] == [
        (f"Title {n}", {"LCSH": ("S",)}) for n in range(6000)
    ]
    assert (result.report.files[0].format, result.report.problems) == ("Dublin Core", ())


def test_profile_of_wrapped_records_is_reinferred_when_structure_changes(read_content):
    names = ["text"] * 2000 + ["story"] * 4000
    records = [f"<heading>H{n}</heading><{name}>On {n}</{name}>" for n, name in enumerate(names)]
    documents = read_content(make_oai_response(*records)).documents
    assert [(document.title, document.text) for document in (documents[1], documents[-1])] == [
        ("H1", "On 1"),
        ("H5999", "On 5999"),
    ]


def test_whitespace_is_normalized_in_very_long_paragraph(read_content):
    text = "cafe\u0301 \n  nets " * 60_000 + " " * 300_000 + "end"
    assert read_content(make_description_record(text)).documents[0].text == "café nets " * 60_000 + "end"
