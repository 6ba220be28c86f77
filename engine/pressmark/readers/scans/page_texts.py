"""Derives a scanned document's title and body from the texts of its pages, and fills in those that need OCR."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pressmark.documents import TEXT_FIELDS, Document, Scan
from pressmark.progress import Progress
from pressmark.readers.parsers.file_metadata import derive_title
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import ReadError
from pressmark.utils.normalization import normalize_paragraphs, normalize_whitespace


def compute_file_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def attach_scan(
    document: Document, data: bytes, page_texts: Sequence[str], pending_pages: Sequence[int], pixel_digest: str = ""
) -> Document:
    """Return `document`, which has the metadata of the file `data`, with its id, its Scan and the text layer."""
    scan = Scan(compute_file_digest(data), tuple(page_texts), tuple(pending_pages), bool(document.title), pixel_digest)
    return apply_scan(replace(document, id=document.source), scan)


def apply_scan(document: Document, scan: Scan) -> Document:
    """Return `document` with the pages of `scan` as its body, and their first line in place of a missing title."""
    text = "\n\n".join(scan.page_texts).strip()
    fields = {**document.fields, "body": normalize_paragraphs(text)}
    return replace(
        document,
        title=document.title if scan.has_own_title else normalize_whitespace(derive_title(text)),
        fields={name: fields[name] for name in TEXT_FIELDS if fields.get(name)},
        scan=scan,
    )


def add_page_texts(scan: Scan, recognized_texts: Mapping[int, str]) -> Scan:
    """Return `scan` with `recognized_texts`, by page index, added to its pending pages."""
    page_texts = list(scan.page_texts)
    for page_index in recognized_texts.keys() & scan.pending_pages:
        text, stamp = recognized_texts[page_index], page_texts[page_index]
        is_stamp_recognized = normalize_whitespace(stamp) in normalize_whitespace(text)
        page_texts[page_index] = text if is_stamp_recognized else f"{text}\n\n{stamp}"
    pending_pages = tuple(index for index in scan.pending_pages if index not in recognized_texts)
    return replace(scan, page_texts=tuple(page_texts), pending_pages=pending_pages)


def recognize_pages(
    data: bytes, page_indices: Sequence[int], on_skip: ProblemCallback, progress: Progress
) -> Iterator[tuple[int, str]]:
    """Yield (page index, text) for `page_indices` of the file `data`; a page that cannot be rendered has no text.

    Raises OcrUnavailableError, or ReadError if the file cannot be opened.
    """
    from pressmark.readers.scans import ocr
    from pressmark.readers.scans.pages import open_paged_file

    with open_paged_file(data) as file:
        for page_index, page_progress in zip(page_indices, progress.split_range([1] * len(page_indices)), strict=True):
            try:
                page = file.render_page(page_index, ocr.MAX_PAGE_SIDE)
            except ReadError as error:
                on_skip(f"the text of page {page_index + 1}: {error.reason}", None)
                yield page_index, ""
            else:
                yield page_index, ocr.recognize_text(page, page_progress)
