import io
import struct
import zlib

import numpy as np
import pypdf
import pytest
from PIL import Image
from pypdf.generic import DecodedStreamObject, NameObject
from tests.support.sample_files import make_pdf
from tests.support.scan_files import add_iptc, encode_images, make_photograph, make_xmp

from pressmark.audit.duplicates import find_duplicates
from pressmark.readers import OcrMode, ReadOptions, read_documents
from pressmark.readers.scans import ocr
from pressmark.readers.scans.pages import ImageFile

NO_OCR = ReadOptions(ocr=OcrMode.OFF)


@pytest.fixture
def read_one(read_content):
    return lambda content: read_content(content, "file", ocr=OcrMode.OFF).documents[0]


def make_exif(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_xmp_gives_title_caption_and_keywords(image_format, read_one):
    from PIL.PngImagePlugin import PngInfo

    xmp, png_info = make_xmp("Schleuse", "Die Tore öffnen sich", ["Canals", "Locks, gates"]), PngInfo()
    png_info.add_itxt("XML:com.adobe.xmp", xmp.decode())
    document = read_one(
        encode_images([make_photograph()], image_format, xmp=xmp, pnginfo=png_info, tiffinfo={700: xmp})
    )
    assert (document.title, document.text) == ("Schleuse", "Die Tore öffnen sich")
    assert document.labels == {"keywords": ("Canals", "Locks, gates")}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_fills_in_for_malformed_xmp(encoding, read_one):
    datasets = [(5, "Müller café"), (120, "The front"), (25, "Shops"), (25, "Streets"), (55, "19310300")]
    jpeg = encode_images([make_photograph()], "JPEG", xmp=make_xmp("Cut off")[:200])
    document = read_one(add_iptc(jpeg, [(number, text.encode(encoding)) for number, text in datasets]))
    assert (document.title, document.text, document.details) == ("Müller café", "The front", {"date": "1931-03"})
    assert document.labels == {"keywords": ("Shops", "Streets")}


def test_exif_caption_becomes_the_missing_title(read_one):
    tags = {0x010E: "Fähre am Kai".encode(), 0x9C9E: "Ships;Harbour\0".encode("utf-16-le")}
    document = read_one(encode_images([make_photograph()], "JPEG", exif=make_exif(tags)))
    assert (document.title, document.text, document.labels) == ("Fähre am Kai", "", {"keywords": ("Ships", "Harbour")})


@pytest.mark.parametrize("description", ["OLYMPUS DIGITAL CAMERA   ", "IMG_0042", "        "])
def test_camera_defaults_are_not_captions(description, read_one):
    document = read_one(encode_images([make_photograph()], "JPEG", exif=make_exif({0x010E: description})))
    assert (document.title, document.text) == ("", "")


def test_pdf_metadata_comes_from_the_catalog_xmp_only(read_one):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(make_pdf("First line")))
    for owner, xmp in (
        (writer.pages[0], make_xmp("A picture")),
        (writer.root_object, make_xmp("Locks", "", ["Canals"])),
    ):
        stream = DecodedStreamObject()
        stream.set_data(xmp)
        owner[NameObject("/Metadata")] = writer._add_object(stream.flate_encode())
    writer.write(output := io.BytesIO())
    document = read_one(output.getvalue())
    assert (document.title, document.labels, document.scan) == ("Locks", {"keywords": ("Canals",)}, None)


def test_only_identical_pictures_are_duplicates(write_file, tmp_path):
    for name, seed, title in zip("abcde", [0, 1, 2, 3, 0], ["", "", "Regatta", "Regatta", ""], strict=True):
        write_file(f"{name}.jpg", encode_images([make_photograph(seed)], "JPEG", xmp=make_xmp(title)))
    documents = read_documents([tmp_path], NO_OCR).documents
    assert [duplicates.documents for duplicates in find_duplicates(documents)] == [(0, 4)]


def test_a_table_labels_bare_photographs(write_file, tmp_path):
    write_file("a.png", encode_images([make_photograph()], "PNG"))
    write_file("labels.csv", "id,category\na.png,Ships\n")
    (document,) = read_documents([tmp_path], NO_OCR).documents
    assert list(document.labels.values()) == [("Ships",)]


@pytest.mark.parametrize("mode", [OcrMode.IMMEDIATE, OcrMode.DEFERRED])
def test_without_the_library_the_report_says_why_there_is_no_text(mode, read_content, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    result = read_content(encode_images([make_photograph()] * 2, "PDF"), "a.pdf", ocr=mode)
    assert result.documents[0].scan.pending_pages == (0, 1)
    assert [problem.reason for problem in result.report.problems] == [
        "the text of 2 pages: OCR needs the package rapidocr, which is not installed"
    ]


def make_png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0), b"IDAT"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "damaged"),
        (make_png_header(16_000, 16_000), "250 megapixels"),
        (make_png_header(100_000, 100_000), "250 megapixels"),
        (encode_images([make_photograph()], "PNG")[:200], "damaged"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_undecodable_image_is_a_document_with_a_reported_reason(content, reason, read_content):
    result = read_content(content, "a.png")
    assert len(result.documents) == 1
    assert reason in result.report.problems[0].reason or "not installed" in result.report.problems[0].reason


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "CMYK", "I;16", "I;16B", "F", "RGBA", "LA"])
def test_every_pixel_format_renders_dark_on_light(mode):
    pixels = np.zeros((40, 80), np.uint8)
    pixels[:, 40:] = 255
    if mode.startswith("I"):
        image = Image.fromarray((pixels.astype(np.uint16) * 200 + 3000).astype(">u2" if mode[-1] == "B" else "<u2"))
    elif mode.endswith("A"):  # black on a transparent black background
        image = Image.new(mode, (80, 40))
        image.putalpha(Image.fromarray(255 - pixels))
    else:
        image = Image.fromarray(pixels).convert(mode)
    page = ImageFile(encode_images([image], "TIFF")).render_page(0, 40)
    assert (page.mode, page.size) == ("RGB", (40, 20))
    assert page.getpixel((5, 5))[0] < 40 and page.getpixel((35, 5))[0] > 215


@pytest.mark.parametrize("image_format", ["JPEG", "TIFF"])
def test_exif_orientation_is_applied_once(image_format):
    data = encode_images([make_photograph()], image_format, exif=make_exif({0x0112: 6}))
    assert ImageFile(data).render_page(0, 500).size == (120, 160)
