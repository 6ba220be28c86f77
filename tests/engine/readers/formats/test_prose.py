import gc

import pytest
from tests.support.sample_files import make_docx, make_odt, make_pdf

from pressmark.errors import PressmarkError
from pressmark.readers.parsers.element_text import extract_text
from pressmark.readers.parsers.html import parse_html


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_of_short_file_is_detected(encoding, read_content):
    (document,) = read_content("Notes\r\nMüller café\r\nopens late\r\n".encode(encoding), "a.txt").documents
    assert (document.title, document.text) == ("Notes", "Notes Müller café opens late")


@pytest.mark.parametrize(
    ("content", "title", "text"),
    [
        ("# Nets\n\nOn mending.", "Nets", "On mending."),
        ("Nets\n====\nOn mending.", "Nets", "On mending."),
        ("<Draft> for the board", "<Draft> for the board", "<Draft> for the board"),
        (
            "Title, author, and so on\nare on the card",
            "Title, author, and so on",
            "Title, author, and so on are on the card",
        ),
        ("From: a@example.org\nNewsgroups: rec.boats\nSubject: Nets\n\nOn mending.", "Nets", "On mending."),
        ("---\ntitle: Nets\ntags:\n  - boats\n  - sea\n---\nOn mending.", "Nets", "On mending."),
    ],
)
def test_title_and_text_of_plain_files(content, title, text, read_content):
    (document,) = read_content(content, "a.txt").documents
    assert (document.title, document.text) == (title, text)


def test_html_word_boundaries_are_preserved_at_any_depth(read_content):
    words = [f"w{number}" for number in range(3000)]
    content = "<html><h1>Nets</h1><p>H<sub>2</sub>O</p><o:p></o:p>" + "".join(f"<div><font>{word}" for word in words)
    (document,) = read_content(content, "a.htm").documents
    assert (document.title, document.text.split()) == ("Nets", ["H2O", *words])


def test_pdf_with_placeholder_title_uses_first_line(read_content):
    (document,) = read_content(
        make_pdf("Nets", "On mend-", "ing.", info="/Title (Microsoft Word - boats.doc)"), "a.pdf"
    ).documents
    assert (document.title, document.text) == ("Nets", "Nets On mending.")


@pytest.mark.parametrize(("content", "reason"), [(make_pdf(), "holds no text"), (make_pdf("Nets")[:60], "damaged")])
def test_pdf_without_text_raises_with_reason(content, reason, read_content):
    with pytest.raises(PressmarkError, match=reason):
        read_content(content, "a.pdf")


def test_docx_joins_runs_and_omits_deleted_text(read_content):
    runs = (
        "<w:r><w:t>men</w:t></w:r><w:del><w:r><w:delText>x</w:delText></w:r></w:del><w:r><w:t>ding</w:t><w:tab/></w:r>"
    )
    table = (
        "<w:tbl><w:tr><w:tc><w:p><w:r><w:instrText>PAGE</w:instrText><w:t>tar</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    )
    content = make_docx(
        f"<w:p>{runs}<w:r><w:t>nets</w:t></w:r></w:p>{table}", "<title>T</title><creator>Weir</creator>"
    )
    (document,) = read_content(content, "a.docx").documents
    assert (document.title, document.text, document.details) == ("T", "mending nets\n\ntar", {"author": "Weir"})


def test_odt_joins_spans_and_omits_comments(read_content):
    body = "<text:p>men<text:span>ding</text:span><annotation><text:p>x</text:p></annotation><text:s/>nets</text:p>"
    assert read_content(make_odt(body, "<title>T</title>"), "a.odt").documents[0].text == "mending nets"


@pytest.mark.parametrize(
    "previous_page", ["<p><b>open <script>never closed", "<!-- open", "<title>open", "<plaintext>"]
)
def test_pooled_html_parser_retains_no_state(previous_page):
    parse_html(previous_page)
    assert extract_text(parse_html("<p>Café</p><p>nets</p>")).split() == ["Café", "nets"]


def test_parse_html_creates_no_reference_cycles():
    parse_html("<p>First")
    while gc.collect():  # finalizers of earlier tests' objects can release further cycles
        pass
    for _ in range(50):
        parse_html("<p>Nets")
    assert gc.collect() == 0
