"""Reader for EPUB 2 and 3."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.text_and_html import build_file_document
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes, get_local_name
from pressmark.readers.parsers.html import parse_html, strip_html
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name
from pressmark.readers.sources import limits
from pressmark.readers.sources.archives import open_zip, open_zip_member
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import ReadError

_ROLES = {"title": "title", "description": "abstract", "creator": "author", "date": "date"}
_OMITTED_ELEMENTS = frozenset(("head", "nav", "rt", "rp"))
_ENCRYPTION_PATH = "META-INF/encryption.xml"


def read_epub(context: ReadContext) -> Iterator[Document]:
    """Yield the one document of an EPUB file: its package metadata, and its content in reading order."""
    context.format = "EPUB"
    with open_zip(context.source) as archive:
        container = _parse_member(context, archive, "META-INF/container.xml")
        package_path = next((rootfile.get("full-path", "") for rootfile in container.iter("{*}rootfile")), "")
        package = _parse_member(context, archive, package_path)
        text = "\n\n".join(_iter_content_texts(context, archive, package, posixpath.dirname(package_path)))
    yield build_file_document(context, text, *_map_metadata(package))


def _parse_member(context: ReadContext, archive: ZipFile, path: str) -> Element:
    if path not in archive.namelist():
        raise ReadError(f"an EPUB file without its package document {path}".strip())
    return xml_stream.parse_root(open_zip_member(context.source, archive, path), context.report_repair)


def _iter_content_texts(context: ReadContext, archive: ZipFile, package: Element, directory: str) -> Iterator[str]:
    member_paths, encrypted_paths = set(archive.namelist()), set()
    if _ENCRYPTION_PATH in member_paths:
        references = _parse_member(context, archive, _ENCRYPTION_PATH).iter("{*}CipherReference")
        encrypted_paths = {unquote(reference.get("URI", "")) for reference in references}
    items = {item.get("id"): item for item in package.iter("{*}item") if "html" in item.get("media-type", "")}
    spine_ids = dict.fromkeys(reference.get("idref") for reference in package.iter("{*}itemref"))
    hrefs = (unquote(items[item_id].get("href", "")) for item_id in spine_ids if item_id in items)
    paths = list(dict.fromkeys(posixpath.normpath(posixpath.join(directory, href)) for href in hrefs))
    if encrypted_paths.intersection(paths):
        context.report_skip("the text, which is protected by DRM; the metadata was read")
    for path in paths:
        if path not in member_paths:
            context.report_skip(f"{path} is missing from the EPUB file")
        elif path not in encrypted_paths:
            data = open_zip_member(context.source, archive, path).read(limits.MAX_RECORD_BYTES)
            page = parse_html(decode_text(data, context.report_repair), context.source.report_progress)
            yield extract_text(page, _OMITTED_ELEMENTS)


def _map_metadata(package: Element) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return (values by role, labels by scheme). A subject's scheme is its EPUB 3 `authority`, if it has one."""
    values: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    elements = [element for metadata in package.iter("{*}metadata") for element in metadata.iter("{*}*")]
    authorities = {meta.get("refines"): meta.text for meta in elements if meta.get("property") == "authority"}
    for element in elements:
        name, text = get_local_name(element.tag), (element.text or "").strip()
        if name == "subject":
            scheme = normalize_scheme_name(authorities.get(f"#{element.get('id')}") or UNNAMED_SCHEME)
            labels.setdefault(scheme, []).append(text)
        elif name == "identifier":
            if text.lower().startswith("urn:isbn:") or get_attributes(element).get("scheme", "").lower() == "isbn":
                values.setdefault("isbn", []).append(text.rpartition(":")[2])
        elif role := _ROLES.get(name):
            values.setdefault(role, []).append(text[:10] if role == "date" else strip_html(text))
    return values, labels
