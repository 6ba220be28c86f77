import io
import socket

import pypdf
import pytest
from PIL import Image
from tests.support.sample_files import make_pdf
from tests.support.scan_files import encode_images, make_photograph, make_typescript, requires_ocr

from pressmark import Cancelled, Progress
from pressmark.readers import OcrMode, read_documents
from pressmark.readers.scans import ocr

pytestmark = requires_ocr


def test_a_skewed_noisy_page_is_read_without_the_network(read_content, monkeypatch, capfd):
    monkeypatch.setattr(socket, "socket", type("BlockedSocket", (socket.socket,), {"connect": None}))
    ocr._load_engine.cache_clear()
    text = "Bericht über die Brücke\nDie Pfeiler müssen schwer be-\nschädigt sein."
    result = read_content(encode_images([make_typescript(text, angle=3, noise=15)], "JPEG"), "a.jpg")
    assert result.documents[0].title == "Bericht über die Brücke"
    assert result.documents[0].text == "Bericht über die Brücke Die Pfeiler müssen schwer beschädigt sein."
    assert not result.report.problems
    assert capfd.readouterr() == ("", "")


def test_each_page_of_a_tiff_is_read_in_any_orientation(read_content):
    texts = ["Harbour dues\nfor the winter", "Railway wagons\non the quay", "School meals\nand coal"]
    pages = [
        make_typescript(text, (900, 200)).rotate(angle, expand=True).point(lambda value: 255 * (value > 128), "1")
        for text, angle in zip(texts, (90, 180, 270), strict=True)
    ]
    (document,) = read_content(encode_images(pages, "TIFF", compression="group4"), "a.tif").documents
    assert document.scan.page_texts == tuple(texts)


def test_columns_are_read_one_after_the_other():
    page = Image.new("RGB", (1000, 200))
    page.paste(make_typescript("The ferry sails\nat noon daily", (500, 200)))
    page.paste(make_typescript("The school is\nclosed today", (500, 200)), (500, 0))
    text = ocr.recognize_text(page)
    assert " ".join(text.split()) == "The ferry sails at noon daily The school is closed today"


def test_only_scanned_pdf_pages_are_recognized(read_content):
    writer = pypdf.PdfWriter()
    scan = encode_images([make_typescript("A typed letter", (900, 200))], "PDF")
    for content in (make_pdf("Covering note"), scan, make_pdf()):
        writer.append(io.BytesIO(content))
    stamp = pypdf.PdfReader(io.BytesIO(make_pdf("Box 12"))).pages[0]
    writer.pages[1].merge_translated_page(stamp, 0, -700)
    writer.write(output := io.BytesIO())
    (pending,) = read_content(output.getvalue(), "a.pdf", ocr=OcrMode.OFF).documents
    assert (pending.scan.pending_pages, pending.text) == ((1,), "Covering note\n\nBox 12")
    (document,) = read_content(output.getvalue(), "a.pdf").documents
    assert " ".join(document.text.split()) == "Covering note A typed letter Box 12"


def test_a_photograph_has_no_text(read_content):
    result = read_content(encode_images([make_photograph()], "PNG"), "a.png")
    assert (result.documents[0].title, result.documents[0].text, result.report.problems) == ("", "", ())


def test_cancelling_interrupts_a_page(write_file, monkeypatch):
    path = write_file("a.png", encode_images([make_typescript("One line\nand another")], "PNG"))
    calls = []
    monkeypatch.setattr(ocr._Engine, "recognize_line", lambda *_: calls.append(1) or ("text", 1.0))
    with pytest.raises(Cancelled):
        read_documents([path], progress=Progress(cancelled=lambda: bool(calls)))
