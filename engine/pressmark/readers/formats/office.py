"""Readers for DOCX, ODT and RTF files."""

import re
from collections.abc import Iterable, Iterator
from zipfile import ZipFile

from lxml import etree

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.record_lists import require_prose
from pressmark.readers.formats.text_and_html import build_file_document
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, get_attributes, get_local_name
from pressmark.readers.parsers.file_metadata import split_keywords
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.sources import limits
from pressmark.readers.sources.archives import open_zip, open_zip_member
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import ReadError
from pressmark.utils.normalization import replace_invalid_characters

_WHITESPACE_TAGS = frozenset(("s", "tab", "ptab", "br", "cr", "line-break"))
_PARAGRAPH_TAGS = frozenset(("p", "h"))
# Deleted text, field codes, comments, legacy copies of drawings, layout numbers, and phonetic guides.
_IGNORED_TAGS = frozenset(
    """del movefrom instrtext fallback ppr posoffset align tracked-changes annotation note-citation
    binary-data rt ruby-text""".split()  # noqa: SIM905
)
_PROPERTY_ROLES = {"title": "title", "description": "abstract", "creator": "author", "initial-creator": "author"}
_PROPERTY_ROLES |= {"created": "date", "creation-date": "date"}
_RTF_PROPERTY = re.compile(r"\{(?:\\\*)?\\(title|author|doccomm|keywords|category)\b ?((?:\\.|[^\\{}])*+)\}")
_RTF_CODE_PAGE = re.compile(r"\\ansicpg\d+")
_RTF_PICTURE_DATA = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{64,}+\s*+){2,}+")
_RTF_ROLES = {"title": "title", "author": "author", "doccomm": "abstract"}


def read_docx(context: ReadContext) -> Iterator[Document]:
    """Yield the records of a DOCX file that is a table of them; else its one document, including the footnotes."""
    context.format = "DOCX"
    with open_zip(context.source) as archive:
        main_part = min(
            name for name in archive.namelist() if name.startswith("word/document") and name.endswith(".xml")
        )
        parts = (main_part, "word/footnotes.xml", "word/endnotes.xml")
        text = _read_text(context, archive, parts, has_mixed_content=False)
        values, labels = _read_properties(context, archive, "docProps/core.xml")
        records = _read_record_tables(context, archive, main_part, text, has_mixed_content=False)
    yield from records or [_build_prose_document(context, text, values, labels)]


def read_odt(context: ReadContext) -> Iterator[Document]:
    context.format = "ODT"
    with open_zip(context.source) as archive:
        text = _read_text(context, archive, ("content.xml",), has_mixed_content=True)
        values, labels = _read_properties(context, archive, "meta.xml")
        records = _read_record_tables(context, archive, "content.xml", text, has_mixed_content=True)
    yield from records or [_build_prose_document(context, text, values, labels)]


def read_rtf(context: ReadContext) -> Iterator[Document]:
    from striprtf.striprtf import rtf_to_text

    def extract_text(markup: str) -> str:
        try:
            return str(rtf_to_text(markup, errors="replace"))
        except (LookupError, ValueError) as error:
            raise ReadError(f"a damaged RTF file ({error})") from error

    context.format = "RTF"
    data = context.source.read(limits.MAX_RECORD_BYTES)
    # The length of a \bin run counts bytes, so such a file needs a single-byte encoding.
    markup = data.decode("latin-1") if b"\\bin" in data else decode_text(data, context.report_repair)
    markup = _RTF_PICTURE_DATA.sub("", markup)  # rtf_to_text would loop over each digit
    code_page = match[0] if (match := _RTF_CODE_PAGE.search(markup, 0, 1000)) else ""
    values: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    for name, content in _RTF_PROPERTY.findall(markup):
        text = extract_text(rf"{{\rtf1{code_page} {content}}}")
        if name in _RTF_ROLES:
            values[_RTF_ROLES[name]] = [text]
        else:
            labels[name] = split_keywords(text)
    yield _build_prose_document(context, extract_text(markup).replace("\n", "\n\n").replace("|", " "), values, labels)


def _build_prose_document(
    context: ReadContext, text: str, values: dict[str, list[str]], labels: dict[str, list[str]]
) -> Document:
    require_prose(text)
    return build_file_document(context, text, values, labels)


def _read_record_tables(
    context: ReadContext, archive: ZipFile, part: str, text: str, has_mixed_content: bool
) -> Iterator[Document] | None:
    """Return the records in the tables of `part`, or None unless tables of records hold most of its `text`."""
    short_paragraphs = (paragraph for paragraph in text[:2000].split("\n\n") if 0 < len(paragraph) < 40)
    if not any(infer_role_from_name(paragraph) in ("title", "labels") for paragraph in short_paragraphs):
        return None  # no header, so `part` need not be parsed again
    from pressmark.readers.formats.spreadsheets import read_html_tables

    def extract_text(element: Element) -> str:
        fragments: list[str] = []
        _collect_text(element, fragments, has_mixed_content)
        return replace_invalid_characters("".join(fragments))

    root = xml_stream.parse_root(open_zip_member(context.source, archive, part))
    page, table_text_length = etree.Element("body"), 0
    for source_table in xml_stream.find_outermost(root, "tbl", "table"):
        table = etree.SubElement(page, "table")
        for source_row in xml_stream.find_outermost(source_table, "tr", "table-row"):
            row = etree.SubElement(table, "tr")
            for source_cell in xml_stream.find_outermost(source_row, "tc", "table-cell", "covered-table-cell"):
                span = source_cell.find("{*}tcPr/{*}gridSpan")
                cell = etree.SubElement(
                    row, "td", colspan="1" if span is None else get_attributes(span).get("val", "1")
                )
                for paragraph in filter(None, extract_text(source_cell).split("\n\n")):
                    etree.SubElement(cell, "p").text = paragraph
                    table_text_length += len("".join(paragraph.split()))
    file_format = context.format
    if 2 * table_text_length < len("".join(text.split())) or (records := read_html_tables(context, page)) is None:
        return None
    context.format = f"table in {file_format}"
    return records


def _read_text(context: ReadContext, archive: ZipFile, parts: Iterable[str], has_mixed_content: bool) -> str:
    """Return the text of those `parts` that `archive` contains."""
    fragments: list[str] = []
    for part in parts:
        if part in archive.namelist():
            member = open_zip_member(context.source, archive, part)
            for tree in xml_stream.iter_trees(member, "p", context.report_repair):
                _collect_text(tree, fragments, has_mixed_content)
    return "".join(fragments)


def _collect_text(element: Element, fragments: list[str], has_mixed_content: bool) -> None:
    """Append the text under `element` to `fragments`. ODT has mixed content; DOCX has text only in `t` elements."""
    for child in element:
        name = get_local_name(child.tag)
        if name in _WHITESPACE_TAGS:
            fragments.append(" ")
        elif name == "nobreakhyphen":
            fragments.append("-")
        elif name not in _IGNORED_TAGS and not (name == "r" and _is_hidden_run(child)):
            separator = "\n\n" if name in _PARAGRAPH_TAGS else ""
            fragments += [separator, (child.text or "") if has_mixed_content or name == "t" else ""]
            _collect_text(child, fragments, has_mixed_content)
            fragments.append(separator)
        if has_mixed_content:
            fragments.append(child.tail or "")


def _is_hidden_run(run: Element) -> bool:
    """Return whether the properties of the DOCX `run`, which are its first child, mark it as hidden text."""
    return any(
        get_attributes(flag).get("val") not in ("0", "false", "off")
        for properties in run[:1]
        for flag in properties.iterchildren("{*}vanish")
    )


def _read_properties(
    context: ReadContext, archive: ZipFile, part: str
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return (values by role, labels by scheme) from the metadata member `part`, which may be missing."""
    if part not in archive.namelist():
        return {}, {}
    values: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    for tree in xml_stream.iter_trees(open_zip_member(context.source, archive, part), ""):
        for element in tree.iter():
            name, text = get_local_name(element.tag), element.text or ""
            if name in ("keyword", "keywords", "category"):
                labels.setdefault("category" if name == "category" else "keywords", []).extend(split_keywords(text))
            elif role := _PROPERTY_ROLES.get(name):
                values.setdefault(role, []).append(text[:10] if role == "date" else text)
    return values, labels
