"""Readers for MIME messages and mbox files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.detection.predicates import MBOX_FROM_LINE
from pressmark.readers.parsers.element_text import extract_text
from pressmark.readers.parsers.file_metadata import derive_title, split_keywords
from pressmark.readers.parsers.html import parse_html
from pressmark.readers.parsers.text_headers import decode_encoded_words
from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import decode_text, is_utf8, iter_utf8_chunks
from pressmark.readers.sources.source import ReadError, Source, SourceRecord
from pressmark.utils.normalization import normalize_newlines
from pressmark.utils.plurals import format_count

# The date distinguishes a separator from a body line that starts with an unescaped "From ".
_MBOX_SEPARATOR = re.compile(rb"\n(?=%s)" % MBOX_FROM_LINE)
_MAX_SEPARATOR_BYTES = 1000
_ESCAPED_FROM = re.compile(rb"(?m)^>(>*From )")
_SOFT_BREAK_PADDING = re.compile(rb"(?m)=[ \t]+(?=\r?$)")  # RFC 2045 allows it, but the decoder does not
_SCHEMES = {"newsgroups": "newsgroups", "x-gmail-labels": "Gmail labels", "keywords": "keywords"}


def read_message(context: ReadContext) -> Iterator[Document]:
    context.format = "e-mail"
    data = b"".join(iter_utf8_chunks(Source.from_bytes(context.source.read(limits.MAX_RECORD_BYTES))))
    document = _map_message(context, data.lstrip(), 0)
    yield replace(document, id=context.source.path)


def read_mbox(context: ReadContext) -> Iterator[Document]:
    """Yield one document per message, with its Message-ID as the id."""
    context.format = "mbox"
    for position, data in enumerate(_split_mbox(context.source)):
        context.source.report_progress()
        content = _ESCAPED_FROM.sub(rb"\1", data.lstrip().partition(b"\n")[2])
        try:
            document = _map_message(context, content, position)
        except ReadError as error:
            context.report_skip(f"message {position + 1} {error.reason}")
            continue
        if context.on_record:
            context.on_record(document, partial(_serialize_message, content))
        yield document


def _split_mbox(source: Source) -> Iterator[bytes]:
    """Yield the messages with their separator lines. `mailbox` needs a path, which an archive member lacks."""
    buffer = bytearray()
    for chunk in iter_utf8_chunks(source):
        search_start = max(0, len(buffer) - _MAX_SEPARATOR_BYTES)
        buffer += chunk
        start = 0
        for end in [separator.end() for separator in _MBOX_SEPARATOR.finditer(buffer, search_start)]:
            if buffer[start:end].strip():
                yield bytes(buffer[start:end])
            start = end
        del buffer[:start]
        if len(buffer) > limits.MAX_RECORD_BYTES:
            raise ReadError(f"a message is larger than the limit of {limits.format_size(limits.MAX_RECORD_BYTES)}")
    yield bytes(buffer)


def _map_message(context: ReadContext, data: bytes, position: int) -> Document:
    """Return the document for the message `data`. Raises ReadError if it has neither a subject nor text."""
    attachments: list[Message] = []
    try:
        message = message_from_bytes(_SOFT_BREAK_PADDING.sub(b"=", data))
        body = _extract_body(message, attachments).strip()
    except RecursionError as error:
        raise ReadError("has parts nested past the limit of about 1,000 levels") from error
    if attachments:
        context.report_skip(f"{format_count(len(attachments), 'attachment')} of message {position + 1}")
    headers = {name.lower(): value for name, value in message.raw_items()}

    def get_header(name: str) -> str:
        # The parser escapes the 8-bit bytes that some mail programs leave in headers.
        value = decode_text(headers.get(name, "").encode("ascii", "surrogateescape"))
        return decode_encoded_words(normalize_newlines(value).strip())

    title, date = get_header("subject") or derive_title(body), get_header("date")
    if not title:
        raise ReadError("holds no text")
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(date).date().isoformat()
    values = {"id": get_header("message-id").strip("<>"), "title": title, "body": body}
    values |= {"author": get_header("from"), "date": date}
    labels = {scheme: split_keywords(get_header(name)) for name, scheme in _SCHEMES.items() if name in headers}
    default_schemes = [scheme for scheme in labels if scheme != "keywords"]
    return context.build_document(position, {role: [text] for role, text in values.items()}, labels, default_schemes)


def _extract_body(part: Message, attachments: list[Message]) -> str:
    """Return the text of the inline parts of `part`, and append the other parts to `attachments`."""
    content_type = part.get_content_type()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        texts = (_extract_body(child, attachments) for child in children)
        # Alternatives have the same content, in ascending order of richness.
        return next(filter(str.strip, texts), "") if content_type == "multipart/alternative" else "\n\n".join(texts)
    is_text = content_type in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    if not is_text or part.get_content_disposition() == "attachment":
        attachments.append(part)
        return ""
    text = normalize_newlines(_decode_payload(part))
    return extract_text(parse_html(text), ("head",)) if content_type == "text/html" else text


def _decode_payload(part: Message) -> str:
    """Return the text of `part` in its declared charset, unless that is missing or wrong."""
    data, charset = part.get_payload(decode=True), part.get_content_charset()
    if not isinstance(data, bytes):
        return ""
    if charset and (data.isascii() or not is_utf8(data)):
        with suppress(LookupError, ValueError):
            return data.decode("cp1252" if charset == "iso-8859-1" else charset)
    return decode_text(data)


def _serialize_message(data: bytes) -> SourceRecord:
    return ".eml", data
