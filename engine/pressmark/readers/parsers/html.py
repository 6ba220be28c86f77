"""HTML parsing, for files and for HTML embedded in the fields of other formats."""

import re
from collections.abc import Callable, Mapping
from html import unescape
from html.entities import html5

from lxml import etree
from lxml.html.defs import tags

from pressmark.readers.parsers.element_text import Element, extract_text
from pressmark.utils.normalization import replace_invalid_characters

_HTML_MARKUP = re.compile(r"</[a-zA-Z][a-zA-Z0-9]*>|<(?:br|p|img|hr|li)\b[^<>]*>|&(?:#\w+|[a-zA-Z]{2,8});")
_TAG = re.compile(r"<(?!jats:)([a-zA-Z][^\s<>/]*)")
_JATS_BLOCK = re.compile(r"(</?)jats:(?:p|sec|title|list-item)(?=[\s>])")  # as in Crossref's abstracts
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9-]*")
_INVISIBLE_ELEMENTS = frozenset(("script", "style", "template", "noscript", "svg"))
_BOILERPLATE_CLASS = re.compile(
    r"(?i)(?:^|\s)(?:[\w-]*breadcrumbs?|nav|navbar|navigation|menu|sidebar|complementary|contentinfo|catlinks"
    r"|(?:cat|tags)-links|(?:post-|entry-)?(?:categories|tags))(?:\s|$)"
)
_ENTITY = re.compile(r"&(?:#\w+|[a-zA-Z]{2,8});")
_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|</p>")
_MAX_DEPTH = 200
_FEED_SIZE = 1 << 16
# Parsers are pooled: they contain reference cycles, and garbage collection is paused during an import.
_PARSER_POOL: list[tuple[etree.HTMLParser, _TreeBuilder]] = []


def strip_html(text: str) -> str:
    """Return the text content of an HTML fragment; `text` is returned unchanged if it has no tags or entities."""
    if not _HTML_MARKUP.search(text):
        return text
    page = parse_html(f"<body>{text}")
    # Omit rel="tag" links, which would leak a blog post's labels into its text.
    return extract_text(page, consumed={link for link in page.iter("a") if "tag" in link.get("rel", "").split()})


def strip_cell_html(cell: str) -> str:
    """Return `cell` without HTML tags, if it has an end tag and no non-HTML tag (such as a ticker symbol)."""
    if "</" not in cell or not tags.issuperset(map(str.lower, _TAG.findall(cell))):
        return cell
    return strip_html(_JATS_BLOCK.sub(r"\1p", cell))


def unescape_label(text: str, separator: str) -> str:
    """Return `text` with entities decoded and `separator` for each <br> or </p>; other tags are kept."""
    return _ENTITY.sub(_decode_entity, _LINE_BREAK.sub(separator, text))


def _decode_entity(entity: re.Match[str]) -> str:
    """Decode exactly one entity; `unescape` would match the prefix &not in `Keys&notes;`."""
    return unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


def mark_navigation(page: Element) -> None:
    """Rename boilerplate elements in `page` to `nav`, since menus and breadcrumbs would leak the page's labels."""
    candidates = [element for element in page.iter() if element.get("boilerplate") or element.tag == "aside"]
    half_length = len(extract_text(page)) / 2 if candidates else 0
    for element in candidates:
        is_quotation = element.tag == "aside" and next(element.iterancestors("article"), None) is not None
        # An unclosed element contains the remainder of the page.
        contains_main_content = (
            next(element.iter("h1", "main", "article"), None) is not None or len(extract_text(element)) > half_length
        )
        if not (is_quotation or contains_main_content):
            element.tag = "nav"


def parse_html(text: str, check_cancelled: Callable[[], None] = lambda: None) -> Element:
    """Return the root element of `text`, without script and style content; calls `check_cancelled` per chunk."""
    try:
        parser, builder = _PARSER_POOL.pop()
    except IndexError:
        builder = _TreeBuilder()
        parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True, no_network=True)  # type: ignore[call-overload]
    data = text.encode("utf-8", "replace") or b" "
    for start in range(0, len(data), _FEED_SIZE):
        check_cancelled()
        parser.feed(data[start : start + _FEED_SIZE])
    parser.close()
    root = builder.root
    builder.reset()
    _PARSER_POOL.append((parser, builder))
    return root


class _TreeBuilder:
    """An lxml parser target that flattens nesting beyond _MAX_DEPTH.

    Pages with thousands of unclosed tags exceed the default tree builder's depth limit, which drops their text.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.root = etree.Element("html")
        self._stack = [self.root]
        self._invisible_depth = 0
        self._last_closed: Element | None = None
        self._text_buffer: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._flush_text()
        self._invisible_depth += tag in _INVISIBLE_ELEMENTS
        parent = self._stack[min(len(self._stack) - 1, _MAX_DEPTH)]
        if tag == "html":
            self._stack.append(parent)
            return
        kept_attributes = {
            name: replace_invalid_characters(attributes[name])
            for name in ("name", "property", "content", "rel", "colspan", "rowspan")
            if name in attributes
        }
        if _BOILERPLATE_CLASS.search(" ".join(attributes.get(name, "") for name in ("class", "id", "role"))):
            kept_attributes["boilerplate"] = "yes"
        self._stack.append(etree.SubElement(parent, tag if _PLAIN_NAME.fullmatch(tag) else "span", kept_attributes))
        self._last_closed = None

    def end(self, tag: str) -> None:
        self._flush_text()
        self._invisible_depth -= tag in _INVISIBLE_ELEMENTS
        element = self._stack.pop()
        if len(self._stack) > _MAX_DEPTH:
            element = self._stack[_MAX_DEPTH][-1]
        if element is not self.root:
            self._last_closed = element

    def data(self, text: str) -> None:
        if not self._invisible_depth:
            self._text_buffer.append(text)

    def close(self) -> None:
        self._flush_text()

    def _flush_text(self) -> None:
        if not self._text_buffer:
            return
        text = replace_invalid_characters("".join(self._text_buffer))
        self._text_buffer.clear()
        if self._last_closed is None:
            self._stack[-1].text = (self._stack[-1].text or "") + text
        else:
            self._last_closed.tail = (self._last_closed.tail or "") + text
