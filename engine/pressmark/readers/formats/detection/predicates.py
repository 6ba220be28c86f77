"""Format predicates that import no reader, for the rows of the registry that nearly every file passes through."""

import re
from collections.abc import Callable

from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.parsers import xml_stream

type Predicate = Callable[[FileSample], bool]

_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\x00|MM\x00[*+]|\x00\x00\x00\x0cjP|RIFF....WEBP|BM....\x00{4}"
    rb"|....ftyp(?:avif|hei[cx]|mif1)",
    re.S,
)
_SOURCE_CODE_SUFFIXES = {".css", ".js", ".py", ".pl", ".sh", ".bat", ".ini", ".cfg", ".md5", ".sha1", ".sha256"}
_TEXT_BYTES = bytes(range(32, 256)) + b"\t\n\r\x0c\x1b"
_PDF_HEADER = re.compile(rb"[^<]{0,200}?%PDF-\d")
_XML_PROLOG = rb"(?:\s|<\?[^>]*+>|<!--(?>.*?-->))*+"
_DTD = re.compile(_XML_PROLOG + rb"<!(?:ELEMENT|ENTITY|ATTLIST|SGML|NOTATION)\s", re.S | re.I)
_HTML_ROOT = re.compile(_XML_PROLOG + rb"<(?:!doctype\s+)?(?:html|head|body|meta)[\s>]", re.S | re.I)
_HTML_FRAGMENT = re.compile(rb"\s*<(?:p|div|h[1-6]|span|table|ul|center|font|title|script|link|a|b|br)[\s>]", re.I)
_RDF_STATEMENT = re.compile(rb'\s*<(?:\w+:[^<>\s]*>\s+[<a]\S*|[^<>\s]*>\s+<\w+://\S*)\s+[<"_]')
MBOX_FROM_LINE = rb"From .{1,200}? (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{0,20}\d\d:\d\d.{0,100}\n[!-9;-~]+:"
_MBOX_START = re.compile(rb"\s*" + MBOX_FROM_LINE)
_HEADER_BLOCK = re.compile(rb"\s*(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
_SENDER_HEADER = re.compile(rb"(?im)^From:")
_MIME_HEADER = re.compile(rb"(?im)^(?:MIME-Version|Content-Type|Content-Transfer-Encoding):")
_BIBTEX_ENTRY = re.compile(rb"(?m)^[ \t]*@[A-Za-z]+\s*[{(]\s*(?:[^\s,={}]*\s*,\s*)?[\w-]+\s*=")
_MARKUP_START = re.compile(rb"^<(?:DOC>\s*<DOCNO>|REUTERS |\?xml )", re.M | re.I)


def match_signature(*signatures: bytes) -> Predicate:
    """Return a predicate for files whose raw bytes start with one of `signatures`."""
    return lambda sample: sample.source.head.startswith(signatures)


def match_zip_member(pattern: str) -> Predicate:
    """Return a predicate for ZIP files with a member whose whole name matches the regular expression `pattern`."""
    fullmatch = re.compile(pattern).fullmatch
    return lambda sample: any(map(fullmatch, sample.zip_member_names))


def match_mime_type(fragment: bytes) -> Predicate:
    """Return a predicate for ZIP files whose `mimetype` member contains `fragment`."""
    return lambda sample: fragment in sample.zip_mime_type


def is_pdf(sample: FileSample) -> bool:
    head = sample.source.head
    return bool(_PDF_HEADER.match(head)) and b"obj" in head[:4096]


def is_image(sample: FileSample) -> bool:
    """Return whether the file is PNG, JPEG, GIF, TIFF, JPEG 2000, WebP, BMP, AVIF or HEIF."""
    return bool(_IMAGE.match(sample.source.head))


def is_xls(sample: FileSample) -> bool:
    if not sample.source.head.startswith(b"\xd0\xcf\x11\xe0"):
        return False
    from pressmark.readers.parsers.workbooks import detect_workbook_format

    return detect_workbook_format(sample.source.read()) == "xls"


def is_dtd(sample: FileSample) -> bool:
    return bool(_DTD.match(sample.utf8)) or sample.suffix in (".dtd", ".ent")


def is_source_code(sample: FileSample) -> bool:
    """Return whether the suffix is that of code, configuration or a checksum, unless the user named the file."""
    return sample.suffix in _SOURCE_CODE_SUFFIXES and not sample.source.is_explicit


def is_binary(sample: FileSample) -> bool:
    """Return whether over 5% of the first bytes are control characters, and the file is not markup."""
    head = sample.utf8[:4096]
    control_byte_count = len(head.translate(None, _TEXT_BYTES))
    return control_byte_count > 2 + len(head) / 20 and not xml_stream.is_markup(sample.source)


def is_html(sample: FileSample) -> bool:
    """Return whether the file has an HTML root, starts with a common HTML tag, or is non-XML with an HTML suffix."""
    head = sample.utf8
    is_fragment = bool(_HTML_FRAGMENT.match(head)) and sample.suffix not in (".xml", ".sgm", ".sgml", ".md")
    has_html_suffix = sample.suffix in (".html", ".htm") and b"<?xml" not in head[:100]
    return bool(_HTML_ROOT.match(head)) or is_fragment or has_html_suffix


def is_markup(sample: FileSample) -> bool:
    """Return whether the file is XML or SGML. Plain text and RDF statements can also start with an angle bracket."""
    if not xml_stream.is_markup(sample.source) or _RDF_STATEMENT.match(head := sample.utf8):
        return False
    return sample.suffix not in (".txt", ".md", ".tsv", ".key") or b"</" in head or head.count(b"<") > 2


def is_mbox(sample: FileSample) -> bool:
    return bool(_MBOX_START.match(sample.utf8))


def is_mime_message(sample: FileSample) -> bool:
    """Return whether the file starts with a sender and a MIME header. Other messages are read as plain text."""
    block = _HEADER_BLOCK.match(sample.utf8)
    return bool(block and _MIME_HEADER.search(block[0]) and _SENDER_HEADER.search(block[0]))


def is_bibtex(sample: FileSample) -> bool:
    """Return whether the file has a BibTeX entry and is not prose that quotes one."""
    if b"@" not in sample.utf8 or not (entry := _BIBTEX_ENTRY.search(sample.utf8)):
        return False
    preamble = [line for line in sample.utf8[: entry.start()].splitlines() if line.strip()[:1] not in b"%@"]
    is_export = len(preamble) <= 5 and len(_BIBTEX_ENTRY.findall(sample.utf8)) > 1 and sample.suffix != ".md"
    return not preamble or is_export or sample.suffix in (".bib", ".bibtex")


def is_markup_after_preamble(sample: FileSample) -> bool:
    """Return whether TREC, Reuters or XML markup starts after a few lines of plain text."""
    return bool(_MARKUP_START.search(sample.utf8[:1000])) and sample.suffix != ".md"
