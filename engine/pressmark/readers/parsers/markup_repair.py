"""Rewrites SGML and malformed XML as well-formed XML, without a DTD and without losing text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pressmark.readers.parsers.element_text import BLOCK_ELEMENTS, INLINE_ELEMENTS
from pressmark.readers.parsers.xml_escaping import XML_NAME_PATTERN, escape_text, format_start_tag, sanitize_name
from pressmark.readers.sources import limits
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import LimitExceededError

# Groups: end tag slash, name, attributes, empty end tag (</>), CDATA content, content of an unclosed comment.
MARKUP_TOKEN = re.compile(
    rf"<(?:(/?)({XML_NAME_PATTERN})"
    rf"""((?:\s(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|=\s*+"[^"\n]{{0,500}}+"(?=[\s/>])|[^<>])*+)?/?)>"""
    r"|(/)>|!\[\s*CDATA\s*\[(.*?)(?:\]\]>|\Z)|!--(?:.*?--\s*>|(.*))|\?[^<>]*+>|![A-Za-z][^<>]*+>|!>)",
    re.S,
)
_VOID_ELEMENTS = frozenset(
    ("br", "hr", "img", "lb", "pb", "cb", "milestone", "gap", "ptr", "xptr", "anchor", "graphic")
)
_LEAF_BLOCKS = frozenset(("p", "para", "head", "l", "speaker", "h1", "h2", "h3", "h4", "h5", "h6"))
_KNOWN_NESTINGS = (("tei.2", "text"), ("tei", "text"), ("record", "metadata"), ("ead", "archdesc"))
_START, _END, _TEXT = range(3)
_CANCEL_CHECK_INTERVAL = 1 << 14


@dataclass(slots=True)
class _Token:
    kind: int
    start: int
    text: str  # the text itself, or a tag's attributes
    name: str = ""
    key: str = ""  # the name in lower case, without its prefix
    match_index: int = -1  # index of the matching tag, or -1
    parent: _Token | None = None  # the innermost start tag that was still unmatched


@dataclass(slots=True)
class _OpenElement:
    name: str
    key: str
    tag: str
    prefixes: frozenset[str]
    token: _Token | None  # None if it was opened in an earlier chunk
    has_end_tag: bool
    has_text: bool = False


class MarkupRepairer:
    """Repairs the tags of a file chunk by chunk, keeping the stack of open elements between chunks.

    `record` is the lower-case local name of the record element. Repairs are reported to `on_repair`, and a truncated
    last record to `on_skip`.
    """

    def __init__(
        self,
        record: str,
        is_xml: bool,
        on_repair: ProblemCallback,
        on_skip: ProblemCallback,
        check_cancelled: Callable[[], None],
    ) -> None:
        self._record = record
        self._is_xml = is_xml
        self._on_repair = on_repair
        self._on_skip = on_skip
        self._check_cancelled = check_cancelled
        self._stack: list[_OpenElement] = []
        self.record_name = ""  # with the file's prefix and case
        self.has_record_end_tags = False
        self.has_inserted_tags = False
        self._output: list[str] = []
        self._text = ""
        self._line_cursor = (0, 1)  # (offset in _text, its line number)
        self._closed_keys: set[str] = set()
        self._nestings = set(_KNOWN_NESTINGS)  # (parent, child) pairs observed in well-formed parts

    @property
    def start_tags(self) -> str:
        return "".join(element.tag for element in self._stack)

    @property
    def end_tags(self) -> str:
        return "".join(f"</{element.name}>" for element in reversed(self._stack))

    def repair_markup(self, text: str, line: int, is_last: bool) -> tuple[str, int]:
        """Return (well-formed XML, consumed length) for the complete records at the start of `text`.

        `line` is the first line number of `text`. If `is_last`, all of `text` is consumed.
        Raises LimitExceededError if elements nest deeper than MAX_ELEMENT_DEPTH.
        """
        tokens = self._tokenize_markup(text, is_last)
        self._match_tags(tokens)
        record_indices = self._find_record_starts(tokens)
        stop = len(tokens)
        if not is_last:
            # The last record may be incomplete, or nested in the previous one.
            if len(record_indices) < 2:
                return "", 0
            stop = record_indices[-2]
        self._text, self._line_cursor, self._output = text, (0, line), [self.start_tags]
        if record_indices:
            self.record_name = tokens[record_indices[0]].name
            self.has_record_end_tags |= any(tokens[index].match_index >= 0 for index in record_indices)
            last = tokens[record_indices[-1]]
            closes_ancestor = (
                self._closes_ancestor(token, record_indices[-1])
                for token in tokens[record_indices[-1] :]
                if token.kind == _END
            )
            if is_last and self.has_record_end_tags and last.match_index < 0 and not any(closes_ancestor):
                stop = record_indices[-1]
                self._on_skip("the file is cut off in this record", self._get_line_number(last))
        self._emit_tokens(tokens, stop, set(record_indices))
        consumed_length = tokens[stop].start if stop < len(tokens) else len(text)
        if is_last:
            self.has_inserted_tags |= bool(self._stack)
            if self._stack and self._is_xml and stop == len(tokens):
                self._on_repair("the file is cut off; what it holds was read", line + text.count("\n"))
            consumed_length = len(text)
        elif (record_depth := self._find_record_depth()) is not None:
            self._close_to_depth(record_depth)
        for element in self._stack:
            element.token, element.has_end_tag = None, True
        return "".join(self._output) + self.end_tags, consumed_length

    def _tokenize_markup(self, text: str, is_last: bool) -> list[_Token]:
        tokens: list[_Token] = []
        offset = 0
        for count, match in enumerate(MARKUP_TOKEN.finditer(text)):
            if count % _CANCEL_CHECK_INTERVAL == 0:
                self._check_cancelled()
            slash, name, attributes, empty_end, cdata, unclosed_comment = match.groups()
            start = match.start()
            if start > offset:
                tokens.append(_Token(_TEXT, offset, escape_text(text[offset:start])))
            offset = match.end()
            if name:
                name = sanitize_name(name.removeprefix("xmlns:"))
                tokens.append(
                    _Token(_END if slash else _START, start, attributes, name, name.rpartition(":")[2].lower())
                )
            elif empty_end:
                tokens.append(_Token(_END, start, ""))
            elif cdata is not None:
                tokens.append(_Token(_TEXT, start, escape_text(cdata.replace("&", "&amp;"))))
            elif unclosed_comment and is_last:
                # Tokenize the content of an unclosed comment, which would otherwise hide all later records.
                rest_of_file = " " * (start + 4) + unclosed_comment.replace("<!--", "    ")
                return tokens + self._tokenize_markup(rest_of_file, is_last)
        tokens.append(_Token(_TEXT, offset, escape_text(text[offset:])))
        return tokens

    def _match_tags(self, tokens: list[_Token]) -> None:
        """Set `match_index` and `parent` on the tags in `tokens`."""
        unmatched: list[int] = []
        counts: dict[str, int] = {}
        for index, token in enumerate(tokens):
            if token.kind == _START:
                token.parent = tokens[unmatched[-1]] if unmatched else None
                if token.text.endswith("/") and token.text[-2:-1] in ("", " ", "\t", "\n", '"', "'"):
                    token.match_index = index
                else:
                    unmatched.append(index)
                    counts[token.key] = counts.get(token.key, 0) + 1
            elif token.kind == _END and unmatched:
                key = token.key or tokens[unmatched[-1]].key
                while counts.get(key):
                    start = unmatched.pop()
                    counts[tokens[start].key] -= 1
                    if tokens[start].key == key:
                        tokens[start].match_index, token.match_index = index, start
                        self._closed_keys.add(key)
                        break
        self._nestings |= {
            (token.parent.key, token.key) for token in tokens if token.parent and token.parent.match_index >= 0
        }

    def _find_record_starts(self, tokens: list[_Token]) -> list[int]:
        """Return the indices of the records' start tags, ignoring same-named elements nested in a record."""
        records: list[int] = []
        is_open = False
        end = -1
        for index, token in enumerate(tokens):
            if index <= end:
                continue
            if token.kind == _START and token.key == self._record:
                records.append(index)
                end, is_open = token.match_index, token.match_index < 0
            elif token.kind == _START and is_open:
                end = token.match_index
            elif token.kind == _END and is_open:
                is_open = not self._closes_ancestor(token, records[-1])
        return records

    def _closes_ancestor(self, token: _Token, record_index: int) -> bool:
        """Return whether the end tag `token` closes an ancestor of the record at `record_index`."""
        if token.match_index >= 0:
            return token.match_index < record_index
        return any(element.key == token.key for element in self._stack)

    def _emit_tokens(self, tokens: list[_Token], stop: int, record_indices: set[int]) -> None:
        for index in range(stop):
            if index % _CANCEL_CHECK_INTERVAL == 0:
                self._check_cancelled()
            token = tokens[index]
            if token.kind == _TEXT:
                self._output.append(token.text)
                if self._stack and token.text.strip():
                    self._stack[-1].has_text = True
            elif token.kind == _END:
                self._emit_end_tag(token, tokens[token.match_index] if token.match_index >= 0 else None)
            elif index in record_indices:
                if (record_depth := self._find_record_depth()) is not None:
                    self._close_to_depth(record_depth)
                self._insert_implied_end_tags(token, has_adjacent_text=False)
                self._emit_start_tag(token, index)
            elif token.match_index < 0 and _is_bracketed_text(token):
                self._output.append(escape_text(f"<{token.name}{token.text}>"))
            else:
                next_token = tokens[token.match_index + 1] if token.match_index >= 0 else None
                self._insert_implied_end_tags(
                    token, bool(next_token and next_token.kind == _TEXT and next_token.text.strip())
                )
                self._emit_start_tag(token, index)

    def _find_record_depth(self) -> int | None:
        return next((depth for depth, element in enumerate(self._stack) if element.key == self._record), None)

    def _insert_implied_end_tags(self, token: _Token, has_adjacent_text: bool) -> None:
        """Emit the end tags that the start tag `token` implies."""
        stack = self._stack
        depth = len(stack)
        while depth and not stack[depth - 1].has_end_tag:
            depth -= 1
            if stack[depth].key == token.key:
                self._close_to_depth(depth)
                return
        if token.key in INLINE_ELEMENTS or token.key in _VOID_ELEMENTS or has_adjacent_text:
            return
        for depth in range(len(stack) - 1, -1, -1) if token.key not in BLOCK_ELEMENTS else ():
            if (stack[depth].key, token.key) in self._nestings:
                self._close_to_depth(depth + 1)
                break
            if stack[depth].has_end_tag or stack[depth].key == self._record:
                break
        while stack and not (top := stack[-1]).has_end_tag and top.key != self._record:
            if token.key in BLOCK_ELEMENTS:
                should_close = top.key in INLINE_ELEMENTS or (
                    top.key in _LEAF_BLOCKS and token.key not in ("note", "quote")
                )
            else:
                should_close = top.has_text
            if not should_close:
                return
            self._close_to_depth(len(stack) - 1)

    def _emit_start_tag(self, token: _Token, index: int) -> None:
        if len(self._stack) >= limits.MAX_ELEMENT_DEPTH:
            raise LimitExceededError(
                f"elements nested past the limit of {limits.MAX_ELEMENT_DEPTH} levels", self._get_line_number(token)
            )
        prefixes = self._stack[-1].prefixes if self._stack else frozenset(("xml", "xmlns"))
        tag = f"<{token.name}>"
        if token.text or ":" in token.name:
            tag, prefixes = format_start_tag(token.name, token.text, prefixes)
        self._output.append(tag)
        if token.match_index == index or (
            token.match_index < 0 and token.key in _VOID_ELEMENTS and token.key != self._record
        ):
            self._output.append(f"</{token.name}>")
        else:
            self._stack.append(_OpenElement(token.name, token.key, tag, prefixes, token, token.match_index >= 0))

    def _emit_end_tag(self, token: _Token, start: _Token | None) -> None:
        for depth in range(len(self._stack) - 1, -1, -1):
            element = self._stack[depth]
            if element.token is start and (start or element.key == token.key):
                element.has_end_tag = True
                self._close_to_depth(depth)
                return
        if token.key not in _VOID_ELEMENTS and token.key not in INLINE_ELEMENTS:
            self._output.append(" ")
        if self._is_xml:
            self._on_repair(f"</{token.name}> has no start tag", self._get_line_number(token))

    def _close_to_depth(self, depth: int) -> None:
        while len(self._stack) > depth:
            element = self._stack.pop()
            self._output.append(f"</{element.name}>")
            self.has_inserted_tags |= not element.has_end_tag
            is_flow = element.key in BLOCK_ELEMENTS or element.key in INLINE_ELEMENTS
            if is_flow and element.has_text and self._stack:
                self._stack[-1].has_text = True
            # In SGML an omitted end tag is only an error if the file closes this element elsewhere.
            is_error = self._is_xml or (element.key in self._closed_keys and not is_flow)
            if element.token and not element.has_end_tag and is_error:
                self._on_repair(
                    f"<{element.name}> has no end tag; one was supplied", self._get_line_number(element.token)
                )

    def _get_line_number(self, token: _Token) -> int:
        offset, line = self._line_cursor
        line += self._text.count("\n", offset, token.start) - self._text.count("\n", token.start, offset)
        self._line_cursor = (token.start, line)
        return line


def _is_bracketed_text(token: _Token) -> bool:
    """Return whether an unmatched start tag is literal text, as in `a<b and c>d`: it has words but no attributes."""
    return (
        "=" not in token.text
        and bool(token.text.strip())
        and token.key not in BLOCK_ELEMENTS
        and token.key not in _VOID_ELEMENTS
    )
