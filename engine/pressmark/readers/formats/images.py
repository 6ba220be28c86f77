"""Reader for image files, and the OCR step that follows the readers of images and PDF files."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from lxml import etree

from pressmark.documents import Document
from pressmark.readers.formats.context import IMAGE_FORMAT, XMP_FORMAT, ReadContext
from pressmark.readers.options import OcrMode
from pressmark.readers.parsers.file_metadata import derive_title
from pressmark.readers.scans.metadata import Metadata, parse_xmp, read_image_metadata
from pressmark.readers.scans.ocr import OcrUnavailableError, require_ocr
from pressmark.readers.scans.page_texts import add_page_texts, apply_scan, attach_scan, recognize_pages
from pressmark.readers.scans.pages import ImageFile
from pressmark.readers.sources import limits
from pressmark.readers.sources.source import ReadError
from pressmark.utils.plurals import format_count


def read_image(context: ReadContext) -> Iterator[Document]:
    """Yield one document with the image's metadata, even if the image cannot be decoded: it can still be filed."""
    context.format = IMAGE_FORMAT
    data = context.source.read()
    metadata: Metadata = {}
    page_count, pixel_digest = 0, ""
    try:
        with closing(ImageFile(data)) as file:
            pixel_digest = file.compute_pixel_digest()
            metadata, page_count = read_image_metadata(file.image), file.page_count
    except ReadError as error:
        context.report_skip(f"its text and preview: {error.reason}")
    yield attach_scan(_map_metadata(context, metadata), data, [""] * page_count, range(page_count), pixel_digest)


def read_xmp(context: ReadContext) -> Iterator[Document]:
    """Yield the description in an XMP sidecar file, which `attach_sidecars` moves to its image."""
    context.format = XMP_FORMAT
    try:
        metadata = parse_xmp(context.source.read(limits.MAX_RECORD_BYTES))
    except etree.XMLSyntaxError as error:
        raise ReadError("a malformed XMP file", error.lineno) from error
    yield replace(_map_metadata(context, metadata), id=context.source.path)


def _map_metadata(context: ReadContext, metadata: Metadata) -> Document:
    metadata.setdefault("title", [derive_title(caption) for caption in metadata.get("abstract", ())])
    if metadata.get("abstract") == metadata["title"]:
        del metadata["abstract"]
    labels = {"keywords": metadata.pop("keywords", [])}
    return context.build_document(0, metadata, labels, ())


def recognize_document(context: ReadContext, document: Document) -> Document:
    """Return `document` with its pending pages recognized if `context.options` ask for it; else report why not."""
    assert document.scan
    pending_pages = document.scan.pending_pages
    try:
        if context.options.ocr is OcrMode.OFF:
            raise OcrUnavailableError("OCR is turned off")
        require_ocr()
        if context.options.ocr is OcrMode.IMMEDIATE:
            texts = dict(recognize_pages(context.source.read(), pending_pages, context.report_skip, context.progress))
            return apply_scan(document, add_page_texts(document.scan, texts))
    except (OcrUnavailableError, ReadError) as error:
        context.report_skip(f"the text of {format_count(len(pending_pages), 'page')}: {error}")
    return document
