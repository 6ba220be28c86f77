"""Metadata blocks at the start of text files."""

import pytest

from pressmark.readers.parsers.text_headers import split_headers


@pytest.mark.parametrize(
    ("header_lines", "expected_subject"),
    [
        ("Subject: =?utf-8?q?Caf=C3=A9?=\n =?iso-8859-1?q?_nets?=", "Café nets"),
        ("subject: Café nets\nKeywords:", "Café nets"),
        ("Subject: Nets\nContent-Type: multipart/mixed; boundary=x", "Nets"),
        ("Subject: Nets\nSchlagwörter: Boote", "Nets"),
        ("Subject: =?unknown?q?Nets?=", "Nets"),
        ("Subject: =?utf-7?q?+2AA-?=", "=?utf-7?q?+2AA-?="),  # decodes to a lone surrogate
    ],
)
def test_message_headers_are_decoded_and_removed(header_lines, expected_subject):
    headers, body = split_headers(f"From: ada@example.org (Ada Weir)\n{header_lines}\n\nOn mending.")
    assert (headers["from"], headers["subject"], body) == (
        "ada@example.org (Ada Weir)",
        expected_subject,
        "On mending.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "From: Ada\nSubject: Nets\nand a line of prose\n\nOn mending.",
        "Note: read this\nWarning: and this\n\nOn mending.",
        "From: Ada\nSubject: Nets",
    ],
)
def test_text_without_metadata_block_is_unchanged(text):
    assert split_headers(text) == ({}, text)
