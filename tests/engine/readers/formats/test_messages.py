"""MIME messages, mbox files, and base64 data in text."""

import base64
from email.message import EmailMessage

import pytest

from pressmark.readers.source_records import read_source_records

BODY = "The café terrace.\nFrom there we sailed."
BINARY_DATA = bytes(range(256)) * 3


def make_message(subject="Café prints", body=BODY, **content_options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ada Weir <ada@example.org>", subject
    message["Date"] = "Mon, 6 Jan 2020 10:00:00 +0000"
    message.set_content(body, **content_options)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_body_is_decoded(charset, subtype, read_content):
    body = f"<style>p {{}}</style><p>{BODY}</p>" if subtype == "html" else BODY
    message = make_message()
    encoding = "base64" if charset == "utf-16" else "quoted-printable"
    message.set_content(body.encode(charset), "text", subtype, cte=encoding, params={"charset": charset})
    (document,) = read_content(message.as_bytes(), "a.eml").documents
    assert (document.title, document.text) == ("Café prints", BODY.replace("\n", " "))
    assert document.details == {"author": "Ada Weir <ada@example.org>", "date": "2020-01-06"}


def test_padding_after_soft_line_break_is_ignored(read_content):
    content = "From: Ada\nSubject: Nets\nContent-Transfer-Encoding: quoted-printable\n\nOn men= \nding"
    assert read_content(content, "a.eml").documents[0].text == "On mending"


def test_one_alternative_is_read_and_attachments_are_reported(read_content):
    message = make_message()
    message.add_alternative(f"<p>{BODY}</p>", subtype="html")
    message.add_attachment(BINARY_DATA, "image", "jpeg", filename="a.jpg")
    result = read_content(message.as_bytes(), "a.eml")
    assert result.documents[0].text == BODY.replace("\n", " ")
    assert [problem.reason for problem in result.report.problems] == ["1 attachment of message 1"]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_mbox_has_one_document_per_message(newline, read_content):
    messages = [make_message(f"Prints {number}", BODY + " on" * 40_000) for number in range(4)]
    messages[1]["Message-ID"], messages[1]["X-Gmail-Labels"] = "<m1@example.org>", "Boats,Tea"
    data = b"\n".join(message.as_bytes(unixfrom=True) for message in messages)
    documents = read_content(data.replace(b"\nFrom there", b"\n>From there", 1).replace(b"\n", newline)).documents
    assert [document.title for document in documents] == [f"Prints {number}" for number in range(4)]
    assert {document.text for document in documents} == {BODY.replace("\n", " ") + " on" * 40_000}
    assert (documents[1].id, documents[1].labels) == ("m1@example.org", {"Gmail labels": ("Boats", "Tea")})
    ((_, (suffix, content)),) = read_source_records(documents[2:3])
    assert read_content(content, f"b{suffix}").documents[0].title == "Prints 2"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
@pytest.mark.parametrize(
    "template",
    [
        "Nets\n\nOn mending {} them",
        "<mods><abstract>On mending {} them</abstract></mods>",
    ],
)
def test_base64_is_removed_from_text(encode, template, read_content):
    result = read_content(template.format(encode(BINARY_DATA + b"ab").decode()), "a")
    assert result.documents[0].text.split() == ["On", "mending", "them"]
    assert "base64" in result.report.problems[0].reason


def test_gene_sequence_is_not_base64(read_content):
    assert read_content("Herring\n\n" + "GATTACA" * 100, "a.txt").documents[0].text == "GATTACA" * 100
