"""EPUB, RTF, hidden text in DOCX, and the members of packages."""

import pytest
from tests.support.sample_files import DC, make_zip

from pressmark.errors import PressmarkError

EPUB_MEMBERS = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
    "book/a.opf": f"""<package xmlns="http://www.idpf.org/2007/opf"><metadata {DC}><dc:title>Nets</dc:title>
<dc:identifier>urn:isbn:9780000000002</dc:identifier><dc:subject>Tea</dc:subject><dc:subject id="s">Boats</dc:subject>
<meta refines="#s" property="authority">lcsh</meta></metadata>
<manifest><item id="a" href="../a%20b.xhtml" media-type="application/xhtml+xml"/>
<item id="b" href="b.xhtml" media-type="application/xhtml+xml"/></manifest>
<spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
    "a b.xhtml": '<html><head><title/><script src="a.js"/></head><body><p>Then caf&eacute;.</p></body></html>',
    "book/b.xhtml": "<html><head><title>One</title></head><body><nav>Contents</nav><p>First.</p></body></html>",
}


def test_epub_is_read_in_spine_order(read_content):
    (document,) = read_content(make_zip(EPUB_MEMBERS), "a.epub").documents
    assert (document.title, document.text) == ("Nets", "First.\n\nThen café.")
    assert (document.labels, document.details) == ({"subject": ("Tea",), "LCSH": ("Boats",)}, {"isbn": "9780000000002"})


def test_encrypted_epub_content_is_skipped(read_content):
    encryption = '<encryption><CipherReference URI="book/b.xhtml"/></encryption>'
    result = read_content(make_zip(EPUB_MEMBERS | {"META-INF/encryption.xml": encryption}), "a.epub")
    assert result.documents[0].text == "Then café."
    assert "DRM" in result.report.problems[0].reason


def test_epub_without_package_document_is_rejected(read_content):
    with pytest.raises(PressmarkError, match=r"book/a\.opf"):
        read_content(make_zip({name: text for name, text in EPUB_MEMBERS.items() if name != "book/a.opf"}))


def test_rtf_text_and_properties_are_decoded(read_content):
    content = (
        r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}}{\info{\title \'d0\'e5\'ea\'e0}{\keywords Tea; Boats}}"
        r"Caf\u233? one\par {\pict\pngblip " + "0f" * 500 + r"}two}"
    )
    (document,) = read_content(content, "a.doc").documents
    assert (document.title, document.text) == ("Река", "Café one\n\ntwo")
    assert document.labels == {"keywords": ("Tea", "Boats")}


def test_docx_omits_hidden_text_and_phonetic_guides(read_content):
    body = """<w:document xmlns:w="urn:w"><w:p><w:r><w:t>Nets</w:t></w:r></w:p>
<w:p><w:r><w:ruby><w:rt><w:r><w:t>かわ</w:t>
</w:r></w:rt><w:rubyBase><w:r><w:t>川</w:t></w:r></w:rubyBase></w:ruby><w:ptab/></w:r>
<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>visible</w:t></w:r></w:p></w:document>"""
    data = make_zip({"[Content_Types].xml": "<Types/>", "word/document.xml": body})
    assert read_content(data, "a.docx").documents[0].text == "川 visible"


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_member_name_without_utf8_flag(encoding, read_content):
    name = "Häfen".encode(encoding)
    data = make_zip({"#" * len(name) + "/a.txt": "Nets"}).replace(b"#" * len(name), name)
    assert read_content(data, "a.zip", directories_as_labels=True).documents[0].labels == {"folder": ("Häfen",)}


def test_package_control_files_are_not_documents(read_content):
    members = {
        "bagit.txt": "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        "bag-info.txt": "Source-Organization: Harbour Library\n",
        "manifest-md5.txt": "00ff  data/letter.txt\n",
        "tagmanifest-md5.txt": "00ff  bagit.txt\n",
        "data/letter.txt": "Letter",
        "data/item/dublin_core.xml": '<dublin_core><dcvalue element="title">Nets</dcvalue></dublin_core>',
        "data/item/metadata_local.xml": '<dublin_core><dcvalue element="embargo">2020</dcvalue></dublin_core>',
        "data/item/collections": "123456789/2",
        "collections": "Notes on collections",
    }
    documents = read_content(make_zip(members), "a.zip").documents
    assert {document.title for document in documents} == {"Letter", "Nets", "Notes on collections"}
