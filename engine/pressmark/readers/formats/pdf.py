"""Reader for PDF files: the text layer and the metadata. Scanned pages are left pending for OCR."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.text_and_html import build_file_document
from pressmark.readers.parsers.file_metadata import select_title, split_keywords
from pressmark.readers.scans.metadata import Metadata, read_pdf_xmp
from pressmark.readers.scans.page_texts import attach_scan
from pressmark.readers.scans.pages import PDFIUM_LOCK, PdfFile
from pressmark.utils.normalization import replace_invalid_characters

_LINE_END_HYPHEN = re.compile("[\x02\ufffe]\\s*")  # PDFium's markers for a hyphenated line break
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\r": None})
_MAX_STAMP_LENGTH = 120  # characters; a page number or a library's notice on a scan is no text layer
_MIN_SCAN_COVERAGE = 0.6  # the fraction of a stamped page that images must cover


def read_pdf(context: ReadContext) -> Iterator[Document]:
    context.format = "PDF"
    data = context.source.read()
    with closing(PdfFile(data)) as file:
        pages = [_extract_page(context, file.pdf, page_index) for page_index in range(file.page_count)]
        metadata = _read_metadata(file.pdf, data)
    labels = {"keywords": metadata.pop("keywords")}
    page_texts = [text for text, _ in pages]
    if scanned_pages := [index for index, (_, is_scanned) in enumerate(pages) if is_scanned]:
        yield attach_scan(context.build_document(0, metadata, labels, ()), data, page_texts, scanned_pages)
    else:
        yield build_file_document(context, "\n\n".join(page_texts), metadata, labels)


def _extract_page(context: ReadContext, pdf: pdfium.PdfDocument, page_index: int) -> tuple[str, bool]:
    """Return the page's text layer and whether the page needs OCR."""
    context.source.report_progress()
    try:
        with PDFIUM_LOCK, closing(pdf[page_index]) as page, closing(page.get_textpage()) as text_page:
            text = str(text_page.get_text_range())
            is_scanned = len(text) <= _MAX_STAMP_LENGTH and _is_scanned(page, text)
    except pdfium.PdfiumError:
        context.report_skip(f"page {page_index + 1} is damaged")
        return "", False
    return replace_invalid_characters(_LINE_END_HYPHEN.sub("", text).translate(_LIGATURES)), is_scanned


def _is_scanned(page: pdfium.PdfPage, text: str) -> bool:
    """Return whether `page` has graphics and no `text`, or is mostly covered by images."""
    objects = page.get_objects(max_depth=1)
    if not text.strip():
        return any(item.type != pdfium.raw.FPDF_PAGEOBJ_TEXT for item in objects)
    # Stamping tools wrap the original page in a form object.
    image_types = (pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_FORM)
    bounds = [item.get_bounds() for item in objects if item.type in image_types]
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(image_area > _MIN_SCAN_COVERAGE * page.get_width() * page.get_height())


def _read_metadata(pdf: pdfium.PdfDocument, data: bytes) -> Metadata:
    """Return the title, author and keywords from the information dictionary or, where it lacks them, from XMP."""
    title, author, keywords = (_get_information(pdf, key) for key in ("Title", "Author", "Keywords"))
    xmp = {} if select_title([title]) and author and keywords else read_pdf_xmp(data)
    return {
        "title": [select_title([title, *xmp.get("title", ())])],
        "author": [author] if author else xmp.get("author", []),
        "keywords": split_keywords(keywords) if keywords else xmp.get("keywords", []),
    }


def _get_information(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        with PDFIUM_LOCK:
            return replace_invalid_characters(str(pdf.get_metadata_value(key))).strip()
    except UnicodeDecodeError:
        return ""
