"""Details of the built-in profiles that the contract tests do not cover."""

from xml.sax.saxutils import escape

import pytest
from tests.support.sample_files import MODS, TITLE

from pressmark.errors import PressmarkError

SRU_RESPONSE = '<searchRetrieveResponse xmlns="http://www.loc.gov/zing/srw/">{}</searchRetrieveResponse>'
SRU_DIAGNOSTIC = "<diagnostic><uri>info:srw/diagnostic/1/16</uri><message>Unsupported index</message></diagnostic>"


def test_alto_words_are_joined_across_lines_and_hyphens(read_content):
    (document,) = read_content(
        """<alto><Layout><Page><PrintSpace><TextBlock><TextLine><String CONTENT="The"/><SP/>
        <String CONTENT="her" SUBS_TYPE="HypPart1" SUBS_CONTENT="herring"/><HYP CONTENT="-"/></TextLine>
        <TextLine><String CONTENT="ring" SUBS_TYPE="HypPart2" SUBS_CONTENT="herring"/><String CONTENT="har¬"/>
        </TextLine><TextLine><String CONTENT="bour"/></TextLine></TextBlock><ComposedBlock><TextBlock><TextLine>
        <String CONTENT="Nets"/></TextLine></TextBlock></ComposedBlock></PrintSpace></Page></Layout></alto>"""
    ).documents
    assert (document.title, document.text, document.labels) == ("", "The herring harbour\n\nNets", {})


@pytest.mark.parametrize(
    "content",
    [
        """<descriptivedetail><collection><titledetail><b202>01</b202><titleelement><x409>02</x409><b203>Series</b203>
        </titleelement></titledetail></collection><titledetail><b202>01</b202><titleelement><x409>01</x409>
        <b030>The</b030><b031>lock</b031></titleelement></titledetail>{}</descriptivedetail>
        <collateraldetail><textcontent><x426>03</x426><d104>&lt;p>Gates&lt;/p></d104></textcontent></collateraldetail>""",
        """<title><b202>01</b202><b203>The lock</b203><b030>The</b030><b031>lock</b031></title>{}
        <othertext><d102>01</d102><d104>Gates</d104></othertext>""",
    ],
    ids=["3.0", "2.1"],
)
def test_onix_short_tags_are_read(content, read_content):
    shared_fields = """<contributor><b035>A01</b035><b039>Ada</b039><b040>Weir</b040></contributor>
    <contributor><b035>A01</b035><b047>Harbour Board</b047></contributor>
    <subject><b067>93</b067><b069>WGG</b069><b070>Ships</b070></subject>
    <subject><b067>20</b067><b070>canal; barge</b070></subject>"""
    result = read_content(
        f"<ONIXmessage><product><a001>r1</a001><a002>03</a002>{content.format(shared_fields)}</product>"
        "<product><a001>r2</a001><a002>05</a002></product></ONIXmessage>"
    )
    (document,) = result.documents
    assert (document.title, document.text, document.default_scheme) == ("The lock", "Gates", "Thema")
    assert document.labels == {"Thema": ("WGG",), "heading": ("Ships",), "keywords": ("canal", "barge")}
    assert document.details == {"author": "Weir, Ada; Harbour Board"}
    assert [problem.reason for problem in result.report.problems] == ["1 record: marked as deleted"]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ('<subject authority="lcsh" valueURI="http://example.org/1"/>', "http://example.org/1"),
        ('<subject authority="lcsh"><topic valueURI="http://example.org/1"/></subject>', "http://example.org/1"),
        (
            """<subject authority="lcsh"><name><namePart type="given">Ada</namePart>
            <namePart type="family">Weir</namePart><namePart type="date">1801-1870</namePart>
            <nameIdentifier>0000-1111</nameIdentifier></name><topic>Diaries</topic></subject>""",
            "Weir, Ada, 1801-1870--Diaries",
        ),
        (
            """<subject authority="lcsh"><name><namePart>Weir, Ada,</namePart><namePart type="date">1801-</namePart>
            </name></subject>""",
            "Weir, Ada, 1801-",
        ),
    ],
)
def test_mods_subject_is_a_formatted_heading_or_its_uri(subject, expected, read_content):
    (document,) = read_content(f"<mods><titleInfo><title>Nets</title></titleInfo>{subject}</mods>").documents
    assert document.labels == {"LCSH": (expected,)}


def test_sru_string_packing_is_parsed_and_diagnostics_are_skipped(read_content):
    payloads = escape(f'<?xml version="1.0" encoding="ISO-8859-1"?>{MODS}'), SRU_DIAGNOSTIC, MODS
    records = "".join(f"<record><recordData>{payload}</recordData></record>" for payload in payloads)
    result = read_content(SRU_RESPONSE.format(f"<records>{records}</records>"))
    assert [document.title for document in result.documents] == [TITLE, TITLE]
    assert [problem.reason for problem in result.report.problems] == ["1 record: a diagnostic from the server"]


def test_sru_response_without_records_is_refused_with_its_diagnostic(read_content):
    with pytest.raises(PressmarkError, match=r"an SRU response without records \(Unsupported index\)"):
        read_content(SRU_RESPONSE.format(f"<diagnostics>{SRU_DIAGNOSTIC}</diagnostics>"))
