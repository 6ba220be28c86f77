"""Reads the descriptive metadata that is embedded in images and PDF files: XMP, IPTC IIM and EXIF."""

import io
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lxml import etree

from pressmark.readers.parsers.file_metadata import split_keywords
from pressmark.readers.sources.encoding import decode_text

if TYPE_CHECKING:
    from PIL.Image import Image

type Metadata = dict[str, list[str]]  # by role: title, abstract, keywords, author or date

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# In each table, the first property of a role that has a value is used.
_XMP_ROLES = {
    f"{_DC}title": "title",
    f"{_PHOTOSHOP}Headline": "title",
    f"{_DC}description": "abstract",
    f"{_DC}subject": "keywords",
    "{http://ns.adobe.com/pdf/1.3/}Keywords": "keyword_list",
    f"{_DC}creator": "author",
    f"{_PHOTOSHOP}DateCreated": "date",
}
_IPTC_ROLES = {
    (2, 5): "title",  # Object Name
    (2, 105): "title",  # Headline
    (2, 120): "abstract",
    (2, 25): "keywords",
    (2, 80): "author",
    (2, 55): "date",
}
_EXIF_ROLES = {
    0xA436: "title",  # ImageTitle
    0x9C9B: "title",  # XPTitle
    0x010E: "abstract",  # ImageDescription
    0x9C9C: "abstract",  # XPComment
    0x9286: "abstract",  # UserComment
    0x9C9E: "keyword_list",  # XPKeywords
    0x013B: "author",  # Artist
    0x9C9D: "author",  # XPAuthor
    0x9003: "date",  # DateTimeOriginal
}
_PNG_ROLES = {"Title": "title", "Description": "abstract", "Author": "author"}
_EXIF_IFD_TAG, _USER_COMMENT_TAG, _WINDOWS_TAGS = 0x8769, 0x9286, range(0x9C9B, 0x9CA0)
# What cameras and scanners write when nobody has described the image.
_DEVICE_DEFAULT = re.compile(
    r"(?i)(?:[\w-]+ )?digital (?:still )?camera|sony dsc|samsung(?: csc)?|default|untitled|exif_jpeg\w*|screenshot"
    r"|created with .*|(?:img|dsc[nf]?|scan|image)[ _-]?\d+|dcim\\.*|.*\.(?:jpe?g|tiff?|png)|\W*"
)
_DATE = re.compile(r"(?!0000)(\d{4})(?:[:-]?(?!00)(\d\d)(?:[:-]?(?!00)(\d\d))?)?")


def read_image_metadata(image: Image) -> Metadata:
    """Return each role's values from the first of XMP, IPTC, EXIF and PNG text that has any."""
    metadata: Metadata = {}
    for read_block in (_read_image_xmp, _read_iptc, _read_exif, _read_png_text):
        with suppress(Exception):  # a corrupt block must not hide the others; Pillow raises many exception types
            metadata = read_block(image) | metadata
    return metadata


def read_pdf_xmp(data: bytes) -> Metadata:
    """Return the document-level XMP metadata of the PDF in `data`, which PDFium does not expose."""
    if b"/Metadata" not in data:  # a stream's dictionary is never compressed
        return {}
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        stream: Any = pypdf.PdfReader(io.BytesIO(data)).root_object["/Metadata"]
        return parse_xmp(stream.get_data())
    except Exception:  # absent, or corrupt in one of the many ways for which pypdf has no common exception type
        return {}


def parse_xmp(packet: bytes) -> Metadata:
    """Return the values of the top-level properties in `packet`. Raises XMLSyntaxError if it is malformed."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    root = etree.fromstring(packet.strip(b"\0 \t\r\n"), parser)
    properties: dict[str, list[str]] = {}
    for description in (node for graph in root.iter(f"{_RDF}RDF") for node in graph):
        properties |= {str(name): [str(value)] for name, value in description.attrib.items()}
        for element in description:
            items = element.findall(f"*/{_RDF}li") or [element]
            if element.find(f"{_RDF}Alt") is not None:  # translations of one value
                items = [min(items, key=lambda item: item.get(_XML_LANG) != "x-default")]
            properties[str(element.tag)] = [item.text or "" for item in items]
    return _collect_roles(_XMP_ROLES, lambda name: properties.get(name, []))


def _read_image_xmp(image: Image) -> Metadata:
    packet = image.info.get("xmp", b"")
    return parse_xmp(packet.encode() if isinstance(packet, str) else packet) if packet else {}


def _read_iptc(image: Image) -> Metadata:
    from PIL.IptcImagePlugin import getiptcinfo

    datasets: Mapping[tuple[int, int], Any] = getiptcinfo(image) or {}  # type: ignore[arg-type]

    def get_values(tag: tuple[int, int]) -> list[str]:
        values = datasets.get(tag) or []
        return [
            decode_text(value.strip(b"\0")) for value in (values if isinstance(values, list) else [values]) if value
        ]

    return _collect_roles(_IPTC_ROLES, get_values)


def _read_exif(image: Image) -> Metadata:
    if image.format == "PNG" and "exif" not in image.info:  # `getexif` would decode the whole image
        return {}
    exif = image.getexif()
    tags = {**exif, **exif.get_ifd(_EXIF_IFD_TAG)}

    def get_values(tag: int) -> list[str]:
        value = tags.get(tag, b"")
        data = value.encode("latin-1", "replace") if isinstance(value, str) else bytes(value)  # undo Pillow's decoding
        if tag in _WINDOWS_TAGS:
            return [data.decode("utf-16-le", "replace")]
        if tag == _USER_COMMENT_TAG:  # starts with an 8-byte character code; without one, it holds a camera's data
            code, data = data[:8], data[8:]
            if code == b"UNICODE\0":
                return [data.decode("utf-16-be" if exif.endian == ">" else "utf-16-le", "replace")]
            if code != b"ASCII\0\0\0":
                return []
        return [decode_text(data.partition(b"\0")[0])]

    return _collect_roles(_EXIF_ROLES, get_values)


def _read_png_text(image: Image) -> Metadata:
    return _collect_roles(_PNG_ROLES, lambda name: [str(image.info.get(name, ""))])


def _collect_roles[Key](roles: Mapping[Key, str], get_values: Callable[[Key], list[str]]) -> Metadata:
    metadata: Metadata = {}
    for key, role in roles.items():
        values = [value.replace("\0", "").strip() for value in get_values(key)]
        if role == "keyword_list":
            role, values = "keywords", [keyword.strip() for value in values for keyword in split_keywords(value)]
        if role == "date":
            values = ["-".join(filter(None, match.groups())) for match in map(_DATE.match, values) if match]
        elif role in ("title", "abstract"):
            values = [value for value in values if not _DEVICE_DEFAULT.fullmatch(value)]
        if any(values):
            metadata.setdefault(role, list(filter(None, values)))
    return metadata
