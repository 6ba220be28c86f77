"""Parses the metadata block at the start of a text file: message headers, YAML front matter or `Name: value` lines."""

import re
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.parser import HeaderParser

from pressmark.utils.normalization import replace_invalid_characters

MAX_HEADER_LENGTH = 20_000
_MESSAGE_START = re.compile(r"[\w-]+:")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:(?:#.*|[ \t]*)\n)*+([\w-]+:.*\n(?>(?:[\w-]+:.*|[ \t#-].*)?\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
# Not left to email.parser, which ends the block at a non-ASCII name such as "Schlagwörter".
_FIELD_BLOCK = re.compile(r"((?:[A-Z][\w-]{1,40}:[ \t].*\n(?:[ \t]+\S.*\n)*+){2,}+)[ \t]*\n")
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n+[ \t-].*)*)", re.M)
# Without the default map every header is unstructured, so an address keeps its comment: "ada@example.org (Ada Weir)".
_UNSTRUCTURED_HEADERS = HeaderRegistry(use_default_map=False)


def split_headers(text: str) -> tuple[dict[str, str], str]:
    """Return ({lower-case name: value}, body), or ({}, `text`) if there is no metadata block.

    `text` has LF line ends, and the block ends within MAX_HEADER_LENGTH characters. Outside front matter, it counts as
    metadata only if it has `From` and `Subject`, or `Title`.
    """
    head = text[:MAX_HEADER_LENGTH]
    if _MESSAGE_START.match(head) and (separator := _BLANK_LINE.search(head)):
        message = HeaderParser().parsestr(head[: separator.start() + 1])
        headers = {name.lower(): value.strip() for name, value in message.items()}
        if is_message(headers) and not message.get_payload():  # a payload is a line that is not a header
            return {name: decode_encoded_words(value) for name, value in headers.items()}, text[separator.end() :]
    if block := _FRONT_MATTER.match(head) or _FIELD_BLOCK.match(head):
        headers = {name.lower(): value.strip() for name, value in _FIELD.findall(block[1])}
        if block.re is _FRONT_MATTER or "title" in headers or is_message(headers):
            return headers, text[block.end() :]
    return {}, text


def is_message(headers: dict[str, str]) -> bool:
    """Return whether `headers` are those of an email or Usenet message."""
    return "from" in headers and "subject" in headers


def decode_encoded_words(value: str) -> str:
    """Decode the RFC 2047 encoded words in `value`; return it unchanged if they are invalid."""
    if "=?" in value:
        with suppress(ValueError):
            return replace_invalid_characters(str(_UNSTRUCTURED_HEADERS("subject", value.replace("\n", ""))))
    return value
