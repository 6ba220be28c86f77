"""Edits the text of an XML or SGML file through the elements that the reader parsed from it.

The reader is given a version of the file in which each start tag has an attribute with its offset. Its elements can
thus be traced to the text even where it had to repair the markup, and nothing but the edited ranges changes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple
from xml.sax.saxutils import escape

from pressmark.export.copies.patch import UnwritableError
from pressmark.export.copies.source_text import Edit, SourceText, apply_edits
from pressmark.readers.parsers.element_text import BLOCK_ELEMENTS, Element, get_local_name
from pressmark.readers.parsers.markup_repair import MARKUP_TOKEN
from pressmark.readers.parsers.xml_escaping import XML_NAME_PATTERN
from pressmark.readers.parsers.xml_stream import PROLOG
from pressmark.utils.normalization import replace_invalid_characters

OFFSET_ATTRIBUTE = "_o"
_PROLOG = re.compile("\ufeff?" + PROLOG.pattern.decode(), re.S | re.I)
_ATTRIBUTE = re.compile(rf"""\s+({XML_NAME_PATTERN})\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]*)""")
_UNICODE_DECLARATION = re.compile(r"""\ufeff|\s*<\?xml(?![^>]*encoding\s*=\s*["'](?!utf))""", re.I)
_INDENTATION = re.compile(r"(?:\r\n?|\n)[ \t]*\Z")
_DEFAULT_INDENT = "  "


@dataclass
class NewElement:
    name: str  # with its prefix
    attributes: dict[str, str] = field(default_factory=dict)
    text: str = ""
    children: list[NewElement] = field(default_factory=list)


class _Span(NamedTuple):
    start: int
    content_start: int
    content_end: int
    end: int
    name: str  # as spelled in the file
    is_closed: bool = True  # False if the end tag is omitted
    is_empty_tag: bool = False


def has_offset(element: Element) -> bool:
    """Return whether `element` has a start tag in the file; one from an entity or an omitted element has none."""
    return OFFSET_ATTRIBUTE in element.attrib


class MarkupText:
    """Collects edits to the file `data`. Methods that take an element raise UnwritableError if it has no offset."""

    def __init__(self, data: bytes) -> None:
        self._source = SourceText(data)
        self._text = text = self._source.text
        self.edits: list[Edit] = []
        self._spellings: dict[str, str] = {}
        self._is_unicode = self._source.encoding.startswith("utf") and (
            not text.isascii() or bool(_UNICODE_DECLARATION.match(text))
        )

    def annotate_tags(self) -> bytes:
        """Return the file with OFFSET_ATTRIBUTE in each start tag."""
        prolog, edits = _PROLOG.match(self._text), []
        for token in MARKUP_TOKEN.finditer(self._text, prolog.end() if prolog else 0):
            if token[2] and not token[1] and not _has_only_words(token):
                self._spellings.setdefault(token[2].rpartition(":")[2].lower(), token[2].rpartition(":")[2])
                edits.append(Edit(token.end(2), token.end(2), f' {OFFSET_ATTRIBUTE}="{token.start()}"'))
        return self._source.encode_text(apply_edits(self._text, edits))

    def get_content(self) -> bytes:
        return self._source.encode_text(apply_edits(self._text, self.edits))

    def get_spelling(self, name: str) -> str:
        """Return the local element name `name` in the case that the file uses, or "" if it has no such element."""
        return self._spellings.get(name.lower(), "")

    def get_prefix(self, element: Element) -> str:
        """Return the namespace prefix of `element` with its colon, or "" if it has none."""
        return "".join(self._get_start_tag(element)[2].rpartition(":")[:2])

    def delete_element(self, element: Element) -> None:
        span = self._find_span(element)
        is_last_on_line = self._text[span.end : span.end + 200].lstrip(" \t").startswith(("\n", "\r"))
        indentation = self._get_indentation(span.start) if is_last_on_line else ""
        self.edits.append(Edit(span.start - len(indentation), span.end))

    def replace_text(self, element: Element, text: str) -> None:
        span = self._find_span(element)
        self._replace_content(span, self._escape_text(text))

    def set_attribute(self, element: Element, name: str, value: str) -> None:
        """Set the attribute with the local `name` to `value`, or delete it if `value` is empty."""
        token = self._get_start_tag(element)
        quoted = f'"{self._escape_text(value, is_attribute=True)}"'
        for match in _ATTRIBUTE.finditer(self._text, token.end(2), token.end()):
            if match[1].rpartition(":")[2].lower() == name.lower():
                self.edits.append(Edit(*match.span(2), quoted) if value else Edit(*match.span()))
                return
        end = token.start() + len(token[0].rstrip("/> \t\r\n"))
        self.edits.append(Edit(end, end, f" {name}={quoted}"))

    def insert_after(self, sibling: Element, elements: Sequence[NewElement]) -> None:
        span = self._find_span(sibling)
        indentation = self._get_indentation(span.start)
        # An end tag is supplied where the file omits it, since the new element could be taken for a child.
        markup = "" if span.is_closed else f"</{span.name}>"
        markup += self._format_elements(elements, indentation, self._get_indent_step(sibling))
        self.edits.append(Edit(span.end, span.end, markup))

    def insert_before(self, sibling: Element, elements: Sequence[NewElement]) -> None:
        start = self._get_start_tag(sibling).start()
        indentation = self._get_indentation(start)
        markup = self._format_elements(elements, indentation, self._get_indent_step(sibling))
        self.edits.append(Edit(start - len(indentation), start - len(indentation), markup))

    def append_children(self, parent: Element, elements: Sequence[NewElement]) -> None:
        if len(parent) and has_offset(parent[-1]):
            self.insert_after(parent[-1], elements)
            return
        span = self._find_span(parent)
        content = self._text[span.content_start : span.content_end]
        end = span.content_start + len(content.rstrip())
        indentation = self._get_indentation(span.content_end)
        step = self._get_indent_step(parent)
        markup = self._format_elements(elements, indentation and indentation + step, step)
        if span.is_empty_tag:
            self._replace_content(span, markup)
        else:
            self.edits.append(Edit(end, end, markup))

    def _replace_content(self, span: _Span, markup: str) -> None:
        if span.is_empty_tag:
            self.edits.append(Edit(span.end - 2, span.end, f">{markup}</{span.name}>"))
        else:
            self.edits.append(Edit(span.content_start, span.content_end, markup))

    def _format_elements(self, elements: Sequence[NewElement], indentation: str, step: str) -> str:
        """Return the markup of `elements`, each preceded by `indentation`, which is empty or starts a line."""
        parts = []
        for element in elements:
            attributes = "".join(
                f' {name}="{self._escape_text(value, is_attribute=True)}"' for name, value in element.attributes.items()
            )
            content = self._escape_text(element.text)
            if element.children:
                content += self._format_elements(element.children, indentation and indentation + step, step)
                content += indentation
            ending = f">{content}</{element.name}>" if content else "/>"
            parts.append(f"{indentation}<{element.name}{attributes}{ending}")
        return "".join(parts)

    def _escape_text(self, text: str, is_attribute: bool = False) -> str:
        text = escape(replace_invalid_characters(text), {'"': "&quot;"} if is_attribute else {})
        return text if self._is_unicode else text.encode("ascii", "xmlcharrefreplace").decode()

    def _get_indentation(self, offset: int) -> str:
        """Return the line break and white space before `offset`, or "" if other text precedes it on its line."""
        match = _INDENTATION.search(self._text, max(0, offset - 200), offset)
        return match[0] if match else ""

    def _get_indent_step(self, element: Element) -> str:
        parent = element.getparent()
        if parent is None or not (has_offset(parent) and has_offset(element)):
            return _DEFAULT_INDENT
        inner, outer = (self._get_indentation(self._get_start_tag(item).start()) for item in (element, parent))
        return inner.lstrip("\r\n").removeprefix(outer.lstrip("\r\n"))

    def _get_start_tag(self, element: Element) -> re.Match[str]:
        offset = element.get(OFFSET_ATTRIBUTE, "")
        if not (token := offset.isdecimal() and MARKUP_TOKEN.match(self._text, int(offset))):
            raise UnwritableError(f"its element {get_local_name(element.tag)} is not written out in the file")
        return token

    def _find_span(self, element: Element) -> _Span:
        tag = self._get_start_tag(element)
        start, content_start, name = tag.start(), tag.end(), tag[2]
        if tag[0].endswith("/>") and (not tag[3][:-1] or tag[3][-2] in " \t\r\n\"'"):
            return _Span(start, content_start, content_start, content_start, name, is_empty_tag=True)
        limit = next((int(other.attrib[OFFSET_ATTRIBUTE]) for other in _iterate_following(element)), len(self._text))
        ancestor_names = {get_local_name(ancestor.tag) for ancestor in element.iterancestors()}
        own_name, open_names = get_local_name(element.tag), list[str]()
        for token in MARKUP_TOKEN.finditer(self._text, content_start, limit):
            token_name = (token[2] or "").rpartition(":")[2].lower()
            if token[4]:  # SGML's empty end tag
                token_name = open_names[-1] if open_names else own_name
            elif not token[1]:
                open_names += [token_name] if token_name and not token[0].endswith("/>") else []
                continue
            if token_name in open_names:
                while open_names.pop() != token_name:
                    pass
            elif token_name == own_name:
                return _Span(start, content_start, token.start(), token.end(), name)
            elif token_name in ancestor_names:
                limit = token.start()
                break
        end = content_start + len(self._text[content_start:limit].rstrip())
        return _Span(start, content_start, end, end, name, is_closed=False)


def _has_only_words(tag: re.Match[str]) -> bool:
    """Return whether `tag` may be text, as in `a<b and c>d`; an attribute would make it an element."""
    return "=" not in tag[3] and bool(tag[3].strip("/ \t\r\n")) and tag[2].lower() not in BLOCK_ELEMENTS


def _iterate_following(element: Element) -> Iterator[Element]:
    """Yield the following siblings of `element` and of its ancestors that have an offset."""
    for item in chain([element], element.iterancestors()):
        yield from filter(has_offset, item.itersiblings())
