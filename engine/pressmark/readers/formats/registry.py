"""The table of document formats, which selects a reader by a file's content.

To add a format, write a module with a Reader and add a row to FORMATS. Its Predicate is either built from those in
`predicates`, or defined beside the reader and referenced with `_lazy`. XML formats need only a profile.
"""

from collections.abc import Callable, Iterator
from functools import partial

from pressmark.documents import Document
from pressmark.readers.formats.context import TAXONOMY_SKIP_REASON, ReadContext
from pressmark.readers.formats.detection import predicates
from pressmark.readers.formats.detection.predicates import Predicate, match_mime_type, match_signature, match_zip_member
from pressmark.readers.formats.detection.sample import ZIP_SIGNATURE, FileSample
from pressmark.readers.parsers.base64_runs import remove_base64
from pressmark.readers.sources.source import ReadError
from pressmark.utils.lazy_import import LazyFunction

type Reader = Callable[[ReadContext], Iterator[Document]]

_lazy = partial(LazyFunction, "pressmark.readers.formats")


def _reject_as(reason: str) -> Reader:
    """Return a reader that raises ReadError with `reason`, which the import report shows."""

    def raise_read_error(context: ReadContext) -> Iterator[Document]:
        raise ReadError(reason)

    return raise_read_error


# The first matching row wins. A lazy reader is imported when its row matches; a lazy predicate when its row is reached.
FORMATS: tuple[tuple[Predicate, Reader], ...] = (
    # ZIP containers. The walker has already expanded those without a `mimetype` or `[Content_Types].xml` member.
    (match_zip_member(r"xl/workbook\.xml"), _lazy("spreadsheets:read_spreadsheet")),
    (match_zip_member(r"word/document.*\.xml"), _lazy("office:read_docx")),
    (match_mime_type(b"opendocument.text"), _lazy("office:read_odt")),
    (match_mime_type(b"opendocument.spreadsheet"), _lazy("spreadsheets:read_spreadsheet")),
    (match_zip_member(r"META-INF/container\.xml"), _lazy("epub:read_epub")),
    (match_signature(ZIP_SIGNATURE), _reject_as("an office file or e-book that is not DOCX, ODT or xlsx")),
    # Other formats with a signature.
    (predicates.is_pdf, _lazy("pdf:read_pdf")),
    (_lazy("marc:is_marc"), _lazy("marc:read_marc")),
    (predicates.is_image, _lazy("images:read_image")),
    (match_signature(b"ID3\x02", b"ID3\x03", b"ID3\x04", b"OggS\x00", b"fLaC\x00"), _reject_as("a sound file")),
    (predicates.is_xls, _lazy("spreadsheets:read_spreadsheet")),
    (
        match_signature(b"\xd0\xcf\x11\xe0"),
        _reject_as("an old or password-protected Office file; save it as DOCX or xlsx"),
    ),
    (match_signature(b"{\\rtf"), _lazy("office:read_rtf")),
    (match_signature(b"%!PS"), _reject_as("a PostScript file; save it as PDF")),
    (match_signature(b"7z\xbc\xaf", b"Rar!\x1a"), _reject_as("a 7z or RAR archive; unpack it first")),
    (match_signature(b"SQLite format 3"), _reject_as("a database or project file")),
    # Files without documents. All rows after these receive text.
    (predicates.is_dtd, _reject_as("a DTD, not documents")),
    (predicates.is_source_code, _reject_as("a program's file, not documents")),
    (predicates.is_binary, _reject_as("not text, and in no format that Pressmark reads")),
    # Messages may contain any other text format.
    (predicates.is_mbox, _lazy("messages:read_mbox")),
    (predicates.is_mime_message, _lazy("messages:read_message")),
    # Markup.
    (lambda sample: sample.suffix == ".xmp", _lazy("images:read_xmp")),
    (predicates.is_html, _lazy("text_and_html:read_html")),
    (predicates.is_markup, _lazy("markup:read_markup")),
    # Line-based formats.
    (_lazy("rdf:is_rdf"), _lazy("rdf:read_rdf")),
    (predicates.is_markup_after_preamble, _lazy("markup:read_markup")),
    (predicates.is_bibtex, _lazy("bibtex:read_bibtex")),
    (_lazy("tagged:is_tagged"), _lazy("tagged:read_tagged")),
    (_lazy("spreadsheets:is_annif_subjects"), _lazy("spreadsheets:read_annif_subjects")),
    (_lazy("spreadsheets:is_json"), _lazy("json_profiles:read_json_records")),
    (_lazy("spreadsheets:is_taxonomy_text"), _reject_as(TAXONOMY_SKIP_REASON)),
    (_lazy("spreadsheets:is_delimited"), _lazy("spreadsheets:read_delimited")),
    (_lazy("record_lists:is_record_list"), _lazy("record_lists:reject_record_list")),
    (lambda sample: True, _lazy("text_and_html:read_text")),
)


def read_file(context: ReadContext) -> Iterator[Document]:
    """Return the documents of `context.source`, from the reader of the first matching row of FORMATS.

    Raises ReadError, either immediately or during iteration, after the documents that could be read.
    """
    sample = FileSample(context.source)
    documents = next(reader for matches, reader in FORMATS if matches(sample))(context)
    return remove_base64(documents, context.report_repair)
