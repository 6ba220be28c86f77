"""Reads a list of categories from a DOCX file, in which headings, list levels and indents give the hierarchy."""

import re
from collections.abc import Iterable

from pressmark.progress import Progress
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, get_attributes, get_local_name
from pressmark.readers.parsers.tables import Table
from pressmark.readers.sources.archives import open_zip, open_zip_member
from pressmark.readers.sources.source import Source
from pressmark.readers.taxonomies.outlines import parse_outline
from pressmark.readers.taxonomies.table_files import read_table_categories
from pressmark.taxonomy import Category

_HEADING_STYLE = re.compile(r"(?:heading|berschrift|titre|ttulo|titolo|kop|otsikko)([1-9])", re.IGNORECASE)
_LIST_STYLE = re.compile(r"List(?:Bullet|Number)?([2-9])")
_BODY_INDENT = 10  # in spaces; deeper than any heading
_TWIPS_PER_SPACE = 90


def read_docx_outline(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
    """Return the categories in the document's table if it has most of the paragraphs, else in its paragraphs."""
    with open_zip(source) as archive:
        root = xml_stream.parse_root(open_zip_member(source, archive, "word/document.xml"))
    paragraphs = list(root.iter("{*}p"))
    rows = [[_get_text(cell).strip() for cell in row.iterfind("{*}tc")] for row in root.iter("{*}tr")]
    if sum(map(len, rows)) > len(paragraphs) / 2:
        rows = [row for row in rows if any(row)]
        if categories := read_table_categories(
            Table(rows, list(range(1, len(rows) + 1))), language, warnings, progress
        ):
            return categories
    return parse_outline([_format_line(paragraph) for paragraph in paragraphs], warnings)


def _get_text(element: Element) -> str:
    texts = {"tab": "\t", "br": " ", "nobreakhyphen": "-"}
    return " ".join(
        "".join(
            (child.text or "") if (name := get_local_name(child.tag)) == "t" else texts.get(name, "")
            for run in paragraph.iter("{*}r")
            for child in run
        )
        for paragraph in element.iter("{*}p")
    )


def _format_line(paragraph: Element) -> str:
    """Return the text of `paragraph`, indented by its level; "" for the document's title."""
    properties = {get_local_name(child.tag): get_attributes(child) for child in paragraph.iterfind("{*}pPr//*")}

    def get_number(name: str, attribute: str) -> int:
        value = properties.get(name, {}).get(attribute, "")
        return int(value) if value.isdecimal() and len(value) < 6 else 0

    style = properties.get("pstyle", {}).get("val", "")
    if style.lower() in ("title", "subtitle", "titel", "titre"):
        return ""
    if heading := _HEADING_STYLE.fullmatch(style):
        return " " * int(heading[1]) + _get_text(paragraph).strip()
    list_level = int(list_style[1]) if (list_style := _LIST_STYLE.fullmatch(style)) else 0
    if "numid" in properties or style.startswith(("ListBullet", "ListNumber")):
        indent = 8 * (list_level or 1 + get_number("ilvl", "val"))
    else:
        indent = (get_number("ind", "left") or get_number("ind", "start")) // _TWIPS_PER_SPACE
    return " " * (_BODY_INDENT + indent) + _get_text(paragraph).replace("\t", " " * 8)
