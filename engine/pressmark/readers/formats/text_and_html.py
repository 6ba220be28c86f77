"""Readers for plain text and HTML, and helpers for all formats that hold one document per file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from pressmark.documents import Document
from pressmark.readers.formats.context import PLAIN_TEXT_FORMAT, ReadContext
from pressmark.readers.formats.record_lists import require_prose
from pressmark.readers.parsers.file_metadata import MAX_TITLE_LENGTH, derive_title, select_title, split_keywords
from pressmark.readers.parsers.html import mark_navigation, parse_html
from pressmark.readers.parsers.text_headers import is_message, split_headers
from pressmark.readers.profiles.field_roles import IGNORED, infer_role_from_name
from pressmark.readers.profiles.profile import load_builtin_profiles
from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import ReadError
from pressmark.utils.normalization import normalize_newlines, normalize_whitespace

_SAMPLE_LINE_COUNT = 400
_MESSAGE_ROLES = {"from": "author", "subject": "title", "newsgroups": "labels"}


def read_text(context: ReadContext) -> Iterator[Document]:
    context.format = PLAIN_TEXT_FORMAT
    text = normalize_newlines(decode_text(context.source.read(limits.MAX_RECORD_BYTES), context.report_repair)).lstrip()
    headers, body = split_headers(text)
    values, labels = _map_headers(headers)
    yield build_file_document(context, body, values, labels)


def read_html(context: ReadContext) -> Iterator[Document]:
    context.format = "HTML"
    page = parse_html(
        decode_text(context.source.read(limits.MAX_RECORD_BYTES), context.report_repair), context.source.report_progress
    )
    mark_navigation(page)
    if page.find(".//table") is not None:
        from pressmark.readers.formats.spreadsheets import read_html_tables

        if (records := read_html_tables(context, page)) is not None:
            yield from records
            return
    require_prose("\n".join(islice(filter(None, (str(text).strip() for text in page.itertext())), _SAMPLE_LINE_COUNT)))
    mapper = context.get_mapper(load_builtin_profiles()["html"])
    document = mapper.map_record(page, context.source.path, 0, context.source.path)
    if not (document.title or document.fields):
        raise ReadError("a web page without text")
    yield document if document.title else replace(document, title=derive_title(document.text))


def build_file_document(
    context: ReadContext, text: str, values: Mapping[str, list[str]], labels: Mapping[str, list[str]]
) -> Document:
    """Return the document for a whole file, with the file's path as its id.

    The title is the first non-placeholder title in `values`, else the first line of `text`. The file name is never
    used, because it may leak the category. Raises ReadError if there is no text, title or abstract.
    """
    text = text.strip()
    title = select_title(values.get("title", ()))
    if not text and not title and not values.get("abstract"):
        raise ReadError("holds no text")
    first_line, _, remainder = text.partition("\n")
    first_line = first_line.strip("# \t")
    is_heading = (
        len(first_line) <= MAX_TITLE_LENGTH and not remainder.partition("\n")[0].strip("=- \t") and remainder.strip()
    )
    if is_heading and normalize_whitespace(title) in ("", normalize_whitespace(first_line)):
        title, text = first_line, remainder.lstrip("=-")
    # Author keywords rarely match the library's categories, so they are never the default scheme.
    default_schemes = [scheme for scheme in labels if scheme != "keywords"]
    content = {"title": [title or derive_title(text)], "body": [text]}
    return replace(context.build_document(0, {**values, **content}, labels, default_schemes), id=context.source.path)


def _strip_quotes(value: str) -> str:
    quote = value[:1]
    return value[1:-1].replace("''", "'") if quote in "\"'" and value[1:].endswith(quote) else value


def _map_headers(headers: dict[str, str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return (values by role, labels by scheme). Unknown headers are ignored in a message, and are notes otherwise."""
    values: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    message_roles, default_role = (_MESSAGE_ROLES, IGNORED) if is_message(headers) else ({}, "notes")
    for name, value in headers.items():
        role = message_roles.get(name) or infer_role_from_name(name) or default_role
        if role == "labels":
            items = re.split(r"(?:^|\n)\s*- ", value) if value.startswith("- ") else split_keywords(value.strip("[]"))
            labels[name] = [label.strip("\"' \n") for label in items]
        else:
            values.setdefault("notes" if role == "body" else role, []).append(_strip_quotes(value))
    return values, labels
