"""Streaming, error-tolerant parser for XML and SGML.

Each chunk is parsed strictly; if that fails, again after character repair; if that fails, after tag repair.
The DTD is never passed to lxml, so lxml can neither load external resources nor expand entities.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lxml import etree

from pressmark.readers.parsers.element_text import Element, get_local_name
from pressmark.readers.parsers.markup_repair import MarkupRepairer
from pressmark.readers.parsers.xml_entities import CharacterRepairer
from pressmark.readers.parsers.xml_escaping import get_default_namespace
from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import iter_utf8_chunks, read_utf8_head
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import CHUNK_SIZE, LimitExceededError, ReadError, Source

PROLOG = re.compile(
    rb"""(?:\s++|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE(?:[^\[>"']++|"[^"]*+"|'[^']*+')*+"""
    rb"""(?:\[(?:<!--.*?-->|<!\[.*?\]\]>|<(?:--.*?--|"[^"]*+"|'[^']*+'|[^>])*+>|[^\]<]++)*+\]\s*+)?>)*+""",
    re.S | re.I,
)
_FIRST_TAG = re.compile(rb"<[A-Za-z_\x80-\xff][\w.:\x80-\xff-]*(?:\s[^<]*?)?/?>")
_UNDECLARED_PREFIX_ERROR = re.compile(r"Namespace prefix (?!xmlns )(\S+) .* is not defined")  # libxml2's message
_MAX_PARSE_ATTEMPTS = 4  # libxml2 reports at most 100 errors per attempt
_DEFAULT_HEAD_SIZE = 1 << 14


def _ignore_problem(reason: str, line: int | None) -> None:
    """Discard a problem; the default ProblemCallback."""


def is_markup(source: Source) -> bool:
    """Return whether `source` starts with an XML declaration, a DOCTYPE or a start tag."""
    head = read_utf8_head(source, CHUNK_SIZE - 4)
    return head.lstrip()[:9].lower().startswith((b"<?xml", b"<!doctype")) or bool(
        _FIRST_TAG.match(head, _find_prolog_end(head))
    )


def parse_root(source: Source, on_repair: ProblemCallback = _ignore_problem) -> Element:
    """Return the root element of the whole file, or a synthetic root if it has several. Raises ReadError."""
    *_, tree = iter_trees(source, "", on_repair)
    if not len(tree):
        raise ReadError("holds no XML element")
    return tree[0] if len(tree) == 1 else tree


def parse_small_file(source: Source) -> tuple[Element, bool]:
    """Return (tree, is_final) for a small file; if it needed repairs, it must be parsed again record by record."""
    repairs: list[str] = []
    stream = _StreamParser(source, "", lambda reason, line: repairs.append(reason), _ignore_problem)
    (tree,) = stream.iter_trees()
    return tree, not repairs and not stream.markup_repairer.has_inserted_tags


def parse_head(source: Source, size: int = _DEFAULT_HEAD_SIZE) -> Element:
    """Return the tree of about the first `size` bytes after the prolog, for format detection."""
    head = b""
    try:
        for chunk in iter_utf8_chunks(source):
            head += chunk
            if len(head) >= size and len(head) >= _find_prolog_end(head) + size:
                break
    except ReadError:
        pass  # the full read raises this error again and reports it
    head = head[: _find_prolog_end(head) + size]
    # Truncate before a tag, so that no multi-byte character is split.
    head = head[: max(head.rfind(b"<"), 0)] if len(head) >= size else head
    return next(
        iter_trees(replace(Source.from_bytes(b"\xef\xbb\xbf" + head), report_progress=source.report_progress), "")
    )


def iter_records(
    source: Source, name: str, on_repair: ProblemCallback = _ignore_problem, on_skip: ProblemCallback | None = None
) -> Iterator[Element]:
    """Yield the outermost elements with the case-insensitive local name `name`, streaming as `iter_trees` does."""
    for tree in iter_trees(source, name, on_repair, on_skip):
        yield from find_outermost(tree, name.lower())


def find_outermost(parent: Element, *names: str) -> list[Element]:
    """Return the descendants of `parent` with one of the lower-case local `names`, excluding nested matches."""
    elements: list[Element] = []
    for child in parent[:]:
        if get_local_name(child.tag) in names:
            elements.append(child)
        elif len(child):
            elements += find_outermost(child, *names)
    return elements


def iter_trees(
    source: Source, record: str, on_repair: ProblemCallback = _ignore_problem, on_skip: ProblemCallback | None = None
) -> Iterator[Element]:
    """Yield trees that each contain complete `record` elements and their ancestors, under a synthetic root.

    If `record` is empty, yield one tree. Repairs are reported to `on_repair`, and dropped records to `on_skip`
    (default: `on_repair`). Raises ReadError if a limit is exceeded or a compressed file is truncated.
    """
    return _StreamParser(source, record.lower(), on_repair, on_skip or on_repair).iter_trees()


def iter_rdf_trees(
    source: Source, node: str, on_repair: ProblemCallback, on_skip: ProblemCallback | None = None
) -> Iterator[Element]:
    """Like `iter_trees`, but MAX_RECORD_BYTES does not apply: RDF/XML grouped by type has long gaps without `node`."""
    return _StreamParser(source, node.lower(), on_repair, on_skip or on_repair).iter_trees(allow_long_gaps=True)


def _find_prolog_end(data: bytes) -> int:
    match = PROLOG.match(data)
    return match.end() if match else 0


def _make_parser(huge: bool) -> etree.XMLParser:
    """Return a parser; unless `huge`, it rejects deep nesting and long text, leaving those to MarkupRepairer."""
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=huge,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


class _StreamParser:
    """Buffers a source and parses it into trees at record boundaries."""

    def __init__(self, source: Source, record: str, on_repair: ProblemCallback, on_skip: ProblemCallback) -> None:
        self._record = record
        self._chunks = iter_utf8_chunks(source)
        self._buffer = b""
        self._at_end = False
        self._read_error: ReadError | None = None
        self._fill_buffer(CHUNK_SIZE)
        start = _find_prolog_end(self._buffer)
        prolog, self._buffer = self._buffer[:start], self._buffer[start:]
        self._line = 1 + prolog.count(b"\n")
        is_xml = b"<?xml" in prolog or b"xmlns" in self._buffer[:1000]
        self._character_repairer = CharacterRepairer(prolog, is_xml, on_repair)
        self.markup_repairer = MarkupRepairer(record, is_xml, on_repair, on_skip, source.report_progress)
        self._needs_repair = False
        self._repaired_size = 0  # length of the buffer prefix whose characters are repaired
        self._parser = _make_parser(huge=False)
        self._undeclared_prefixes: set[str] = set()

    def iter_trees(self, allow_long_gaps: bool = False) -> Iterator[Element]:
        min_size = CHUNK_SIZE
        limit = limits.MAX_RECORD_BYTES if self._record and not allow_long_gaps else limits.MAX_IN_MEMORY_BYTES
        while True:
            self._fill_buffer(min_size)
            if self._at_end:
                break
            tree = self._parse_next_records() if self._record else None
            if tree is not None:
                yield tree
                min_size = CHUNK_SIZE
            elif len(self._buffer) > limit:
                raise LimitExceededError(
                    f"a record is larger than the limit of {limits.format_size(limit)}", self._line
                )
            else:
                min_size = min(4 * len(self._buffer), limit + 1)
        tree = self._parse_strict(len(self._buffer), "")
        if tree is None:
            tree = self._parse_with_repair(len(self._buffer), is_last=True)
        if tree is not None:
            yield tree
        if self._read_error:
            raise ReadError(self._read_error.reason, self._line)

    def _fill_buffer(self, min_size: int) -> None:
        chunks = [self._buffer]
        size = len(self._buffer)
        try:
            while size < min_size and not self._at_end:
                chunk = next(self._chunks, None)
                self._at_end = chunk is None
                chunks.append(chunk or b"")
                size += len(chunks[-1])
        except LimitExceededError:
            raise
        except ReadError as error:
            self._at_end, self._read_error = True, error
        self._buffer = b"".join(chunks)

    def _parse_next_records(self) -> Element | None:
        """Parse and consume the complete records in the buffer; return None if more input is needed."""
        repairer = self.markup_repairer
        if repairer.record_name:
            end_tag = f"</{repairer.record_name}>".encode()
            end = self._find_last_record_end(end_tag)
            if end and (tree := self._parse_strict(end, repairer.end_tags)) is not None:
                repairer.has_record_end_tags = True
                return tree
        start_tags = re.finditer(rb"<(?:[\w.-]+:)?%b[\s/>]" % re.escape(self._record.encode()), self._buffer, re.I)
        offsets = [match.end() for match in islice(start_tags, 3)]
        if len(offsets) < 3:
            return None
        if not repairer.record_name:
            # Repairing only the first records identifies their ancestors; later chunks can be parsed strictly.
            tree = self._parse_with_repair(self._buffer.find(b">", offsets[-1] - 1) + 1, is_last=False)
            if tree is not None:
                return tree
        return self._parse_with_repair(self._buffer.rfind(b"<"), is_last=False)

    def _find_last_record_end(self, end_tag: bytes) -> int:
        """Return the likely end offset of the last record, or 0: its `end_tag` is less indented than nested ones."""
        ends: list[tuple[int, int]] = []
        offset = len(self._buffer)
        while len(ends) < 20 and (offset := self._buffer.rfind(end_tag, 0, offset)) >= 0:
            before = self._buffer[max(0, offset - 80) : offset]
            ends.append((len(before.rstrip(b" \t")) - len(before), offset + len(end_tag)))
        return max(ends, default=(0, 0))[1]

    def _parse_strict(self, size: int, end_tags: str) -> Element | None:
        tree, content = None, self._buffer[:size]
        if not (self._needs_repair or self._character_repairer.has_c1_references(content)):
            tree = self._try_parse(self.markup_repairer.start_tags, content, end_tags)
        if tree is None:
            self._needs_repair = True
            size = self._repair_characters(size)
            tree = self._try_parse(self.markup_repairer.start_tags, self._buffer[:size], end_tags)
        if tree is not None:
            self._consume_bytes(size)
        return tree

    def _parse_with_repair(self, size: int, is_last: bool) -> Element | None:
        size = self._repair_characters(size)
        text = self._buffer[:size].decode()
        content, consumed_length = self.markup_repairer.repair_markup(text, self._line, is_last)
        if not consumed_length and not is_last:
            return None
        try:
            tree = etree.fromstring(f"<file>{content}</file>".encode(), _make_parser(huge=True))
        except etree.XMLSyntaxError as error:
            raise ReadError(f"the markup cannot be mended ({error.msg.partition(', line')[0]})", self._line) from error
        self._consume_bytes(len(text[:consumed_length].encode()))
        return tree

    def _repair_characters(self, size: int) -> int:
        """Repair the characters in the first `size` bytes of the buffer, and return their new length."""
        cdata_start = self._buffer.rfind(b"<![CDATA[", self._repaired_size, size)
        if cdata_start > self._buffer.rfind(b"]]>", self._repaired_size, size) and not self._at_end:
            size = cdata_start  # a split CDATA section would later be mistaken for markup
        if size <= self._repaired_size:
            return size
        repaired, remainder = self._buffer[: self._repaired_size], self._buffer[size:]
        repaired += self._character_repairer.repair_chunk(
            self._buffer[self._repaired_size : size], self._line + repaired.count(b"\n")
        )
        self._buffer, self._repaired_size = repaired + remainder, len(repaired)
        return len(repaired)

    def _consume_bytes(self, size: int) -> None:
        self._line += size - len(self._buffer[:size].replace(b"\n", b""))  # uses memchr, unlike bytes.count
        self._buffer = self._buffer[size:]
        self._repaired_size = max(0, self._repaired_size - size)

    def _try_parse(self, start_tags: str, content: bytes, end_tags: str) -> Element | None:
        """Return the strictly parsed tree, or None. Undeclared prefixes are bound on the root, to avoid slow repair."""
        for _ in range(_MAX_PARSE_ATTEMPTS):
            declarations = "".join(
                f' xmlns:{prefix}="{get_default_namespace(prefix)}"' for prefix in sorted(self._undeclared_prefixes)
            )
            data = b"<file%b>%b%b%b</file>" % (declarations.encode(), start_tags.encode(), content, end_tags.encode())
            try:
                return etree.fromstring(data, self._parser)
            except etree.XMLSyntaxError:
                matches = [_UNDECLARED_PREFIX_ERROR.match(entry.message) for entry in self._parser.error_log]
                if not all(matches):
                    break
                self._undeclared_prefixes.update(match[1] for match in matches if match)
        return None
