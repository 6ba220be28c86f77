"""Encoding detection: legacy code pages, mixed encodings, declarations and C1 references."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pressmark import read_taxonomy
from pressmark.readers import ProblemKind
from pressmark.readers.sources.encoding import decode_bytes, decode_text
from pressmark.readers.sources.source import CHUNK_SIZE, ReadError

GERMAN = ["Bücher für Schüler", "Größe der Städte", "Über schöne Gärten"]
CZECH = ["Dějiny českých knihoven", "Šťastný život v Žatci", "Příběhy starých řemesel"]
RUSSIAN = ["История библиотек", "Книжное дело в России", "Словарь русского языка"]
JAPANESE = ["図書館の歴史について", "日本の古い物語", "子どものための読書案内"]


def make_table(titles):
    return "title,subject\n" + "".join(f"{title},Books\n" for title in titles)


def make_xml(titles, declared_encoding="UTF-8"):
    records = "".join(f"<DOC><DOCNO>1</DOCNO><HL>{title}</HL><TEXT>Text</TEXT></DOC>\n" for title in titles)
    return f'<?xml version="1.0" encoding="{declared_encoding}"?>\n<all>\n{records}</all>'


def get_titles(result):
    return [document.title for document in result.documents]


@pytest.mark.parametrize("make_content", [make_table, make_xml])
@pytest.mark.parametrize(
    ("titles", "encoding"),
    [
        *((GERMAN, encoding) for encoding in ("cp1252", "cp850", "mac-roman")),
        *((CZECH, encoding) for encoding in ("cp1250", "iso8859-2", "cp852")),
        *((RUSSIAN, encoding) for encoding in ("cp1251", "cp866", "koi8-r")),
        *((JAPANESE, encoding) for encoding in ("cp932", "euc_jp")),
    ],
)
def test_legacy_encoding_is_detected(titles, encoding, make_content, read_content):
    assert get_titles(read_content(make_content(titles).encode(encoding), "file")) == titles


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso2022_jp"])
def test_wide_and_stateful_encodings_are_detected(encoding):
    assert decode_text(make_table(JAPANESE).encode(encoding)) == make_table(JAPANESE)


@pytest.mark.parametrize("text", ["£5 price", "pêche", "naïve"])
def test_inconclusive_detection_prefers_cp1252(text):
    assert decode_text(text.encode("cp1252")) == text


def test_legacy_text_after_long_ascii_prefix_is_detected():
    text = make_table(["Plain title"] * 100_000 + RUSSIAN)
    assert decode_text(text.encode("cp866")) == text


@pytest.mark.parametrize("titles", [GERMAN, CZECH, RUSSIAN, JAPANESE])
@pytest.mark.parametrize(("make_content", "expected_line"), [(make_table, 5), (make_xml, 6)])
def test_stray_byte_in_utf8_is_repaired_and_reported(titles, make_content, expected_line, read_content):
    result = read_content(make_content([*titles, "Caf@"]).encode().replace(b"@", b"\xe9"), "file")
    assert get_titles(result) == [*titles, "Café"]
    assert [(problem.kind, problem.line) for problem in result.report.problems] == [
        (ProblemKind.REPAIRED, expected_line)
    ]


@pytest.mark.parametrize("text", ["Müller", JAPANESE[0]])
def test_stray_byte_does_not_affect_utf8_on_the_same_line(text):
    assert decode_text(text.encode() + b",Caf\xe9") == f"{text},Café"


def test_stray_byte_in_taxonomy_is_repaired_and_reported(write_file):
    content = '@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<a> a s:Concept ; s:prefLabel "Gärten" .\n'
    result = read_taxonomy(write_file("a.ttl", content.encode() + b"# caf\xe9\n"))
    assert [category.label for category in result.taxonomy] == ["Gärten"]
    assert any("not UTF-8" in warning for warning in result.warnings)


@pytest.mark.parametrize(("titles", "encoding"), [(GERMAN, "cp1252"), (RUSSIAN, "cp1251"), (JAPANESE, "cp932")])
@pytest.mark.parametrize(("legacy_count", "utf8_count"), [(20, 1), (1, 20)])
def test_concatenated_utf8_and_legacy_files_are_decoded(titles, encoding, legacy_count, utf8_count):
    text = make_table(titles)
    decoded = decode_bytes(text.encode(encoding) * legacy_count + text.encode() * utf8_count)
    assert (decoded.text, decoded.is_mixed) == (text * (legacy_count + utf8_count), True)


def test_legacy_line_that_is_valid_utf8_by_accident_stays_legacy():
    text = make_table([*GERMAN, "so groß“"])
    decoded = decode_bytes(text.encode("cp1252"))
    assert (decoded.text, decoded.is_mixed) == (text, False)


@pytest.mark.parametrize(
    ("title", "declared_encoding", "actual_encoding"),
    [
        ("The “reader”", "ISO-8859-1", "cp1252"),
        ("陶喆的音乐", "GB2312", "gbk"),
        ("﨑の図書館②", "Shift_JIS", "cp932"),
        ("똠방각하", "EUC-KR", "cp949"),
        ("Bücher", "ISO-8859-1", "utf-8"),
        ("Bücher", "no-such-encoding", "utf-8"),
    ],
)
def test_xml_with_inaccurate_declaration_is_decoded(title, declared_encoding, actual_encoding, read_content):
    assert get_titles(read_content(make_xml([title], declared_encoding).encode(actual_encoding))) == [title]


def test_declaration_applies_after_the_first_chunk(read_content):
    titles = ["Plain title"] * (CHUNK_SIZE // 30) + ["Rīga"]
    assert get_titles(read_content(make_xml(titles, "ISO-8859-4").encode("iso8859-4"))) == titles


@pytest.mark.parametrize(
    "meta", ['<meta charset="iso-8859-4">', '<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-4">']
)
def test_html_charset_declaration_is_used(meta, read_content):
    content = f"<!DOCTYPE html>\n<html><head>{meta}<title>Rīga</title></head><body>Text</body></html>"
    assert get_titles(read_content(content.encode("iso8859-4"), "a.html")) == ["Rīga"]


@pytest.mark.parametrize("record_count", [1, 10_000])
def test_c1_references_map_to_cp1252(record_count, read_content):
    result = read_content(make_xml(["Plain title"] * (record_count - 1) + ["A reader&#146;s guide &#x96; new"]))
    assert get_titles(result)[-1] == "A reader’s guide – new"


def test_c1_references_to_marc_non_sort_markers_are_kept_in_xml_only(read_content):
    title_field = '<datafield tag="245"><subfield code="a">&#152;Der&#156; Hafen &#150; Kiel</subfield></datafield>'
    record = f'<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam</leader>{title_field}</record>'
    assert get_titles(read_content(record)) == ["Der Hafen – Kiel"]
    assert get_titles(read_content("<DOC><DOCNO>1</DOCNO><HL>c&#156;ur</HL></DOC>", "a.sgm")) == ["cœur"]


def test_binary_data_raises_read_error():
    with pytest.raises(ReadError, match="not text"):
        decode_text(bytes(range(256)) * 4)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1b\ufeff")))
def test_valid_utf8_is_unchanged(text):
    assert decode_text(text.encode()) == text
