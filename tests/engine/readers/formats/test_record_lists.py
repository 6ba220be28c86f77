"""A list of records is read as records or refused by name; it never becomes one text."""

import json

import pytest
from tests.support.sample_files import make_docx, make_odt

from pressmark.errors import PressmarkError

RECORDS = (("Lock gates", "Varga, Imre", "Canals"), ("River ferries", "Ruiz, Ana", "Ships"))
ROWS = (("Title", "Author", "Subject"), *RECORDS)
EXPECTED = [("Lock gates", ["Canals"]), ("River ferries", ["Ships"])]


def format_records(template, rows=RECORDS):
    return "".join(template.format(*row) for row in rows)


def format_word_paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


WORD_CELLS = f"<w:tc>{format_word_paragraph('{}')}</w:tc>" * 3
WORD_TABLE = f"<w:tbl>{format_records(f'<w:tr>{WORD_CELLS}</w:tr>', ROWS)}</w:tbl>"
ODT_ROW = f"<table-row>{'<table-cell><text:p>{}</text:p></table-cell>' * 3}</table-row>"
VRA_WORK = (
    "<work><agentSet><display>{1}</display></agentSet><subjectSet><subject><term>{2}</term></subject></subjectSet>"
    "<titleSet><display>{0}</display></titleSet></work>"
)
READABLE_FILES = {
    "a.docx": make_docx(format_word_paragraph("Inventory") + WORD_TABLE),
    "a.odt": make_odt(f"<table>{format_records(ODT_ROW, ROWS)}</table>"),
    "ovid.txt": format_records("<1>\nVN  - Ovid\nTI  - {}\nAU  - {}\nMH  - *{}/hi [History]\n\n"),
    "vra.xml": f"<vra>{format_records(VRA_WORK)}</vra>",
}
REFUSED_FILES = {
    "labelled.txt": (format_records("<1>\nTitle\n  {}\nAuthor\n  {}\nSubject Headings\n  {}\n\n"), "fields Title"),
    "inmagic.txt": (format_records("Title {}\nAuthor {}\nSubject {}\n$\n"), "fields Title"),
    "adlib.dat": (format_records("TI {}\nau {}\ntr {}\n**\n"), "Adlib"),
    "scopus.txt": ("Scopus\nEXPORT DATE: 1 May 2024\n\n" + format_records("{1}\n{0}\nKEYWORDS: {2}\n\n"), "Scopus"),
    "fixed.txt": ("Title     Author  Subject\n--------- ------- ---\n" + format_records("{} {} {}\n"), "fixed-width"),
    "a.html": (format_records("<p><b>Title:</b> {}<br><b>Author:</b> {}<br><b>Subject:</b> {}</p>"), "fields Title"),
    "a.rtf": (r"{\rtf1 " + format_records(r"Title: {}\par Author: {}\par Subject: {}\par ") + "}", "fields Title"),
    "pica.xml": ('<record><datafield tag="021A"><subfield code="a">Locks</subfield></datafield></record>', "PICA"),
}


@pytest.mark.parametrize("name", READABLE_FILES)
def test_each_record_is_a_document(read_content, name):
    documents = read_content(READABLE_FILES[name], name).documents
    assert [(document.title, list(document.labels[document.default_scheme])) for document in documents] == EXPECTED


@pytest.mark.parametrize("name", REFUSED_FILES)
def test_records_without_a_reader_are_refused_by_name(read_content, name):
    content, expected_message = REFUSED_FILES[name]
    with pytest.raises(PressmarkError, match=expected_message):
        read_content(content, name)


def test_a_report_that_includes_a_table_stays_one_document(read_content):
    content = make_docx(WORD_TABLE + format_word_paragraph("The harbour board met in spring. " * 10))
    assert [document.id[-6:] for document in read_content(content, "a.docx").documents] == ["a.docx"]


def test_page_xml_has_each_line_once(read_content):
    text = "<TextEquiv><Unicode>{}</Unicode></TextEquiv>".format
    region = f"<TextLine><Word>{text('Lock')}</Word>{text('Lock gates')}</TextLine>{text('Lock gates')}"
    regions = f"<TextRegion>{region}</TextRegion><TextRegion>{text('Pilots')}</TextRegion>"
    assert read_content(f"<PcGts><Page>{regions}</Page></PcGts>").documents[0].text == "Lock gates\n\nPilots"


def test_bibtex_operands_are_concatenated(read_content):
    content = '@string{w = "Water"}\n@book{a, title = "C# and " # W # {ways {#}1}}'
    assert read_content(content, "a.bib").documents[0].title == "C# and Waterways #1"


def test_an_inverted_index_becomes_its_text(read_content):
    record = {"title": "Locks", "abstract_inverted_index": {"to": [1], "gate": [0, 2]}}
    assert read_content(json.dumps([record]), "a.json").documents[0].text == "gate to gate"
