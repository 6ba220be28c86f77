"""Restores the comments and processing instructions of MARCXML records, which the streaming parser discards."""

import re
from collections import defaultdict, deque
from contextlib import suppress
from copy import deepcopy

from lxml import etree

from pressmark.readers.parsers.element_text import Element
from pressmark.readers.sources.encoding import iter_utf8_chunks
from pressmark.readers.sources.source import ReadError, Source

_COMMENT_START = re.compile(rb"<!--|<\?(?!xml[\s-])")
_DATA_FIELD = "{*}datafield"


class CommentedRecords:
    """The MARCXML records of `source` that have comments, up to its first syntax error."""

    def __init__(self, source: Source) -> None:
        self._records: dict[int, deque[bytes]] = defaultdict(deque)  # by the hash of the record's text
        with suppress(ReadError, etree.XMLSyntaxError):  # the main pass reports these
            if _has_comments(source):
                self._collect_records(source)

    def restore_comments(self, element: Element) -> Element:
        """Return `element`, a record or its wrapper, or a copy of it in which the record has its comments."""
        record = _find_record(element) if self._records else None
        if record is None or not (candidates := self._records.get(_hash_text(record))):
            return element
        restored = etree.fromstring(candidates.popleft(), etree.XMLParser(resolve_entities=False, recover=True))
        if record is element:
            return restored
        wrapper = deepcopy(element)
        if (record := _find_record(wrapper)) is not None and (parent := record.getparent()) is not None:
            parent.replace(record, restored)
        return wrapper

    def _collect_records(self, source: Source) -> None:
        parser = etree.XMLPullParser(tag="{*}record", encoding="utf-8", resolve_entities=False, no_network=True)
        for chunk in iter_utf8_chunks(source):
            try:
                parser.feed(chunk)
            finally:
                for _, record in parser.read_events():
                    self._add_record(record)

    def _add_record(self, record: Element) -> None:
        has_comment = next(record.iter(etree.Comment, etree.PI), None) is not None
        if has_comment and record.find(_DATA_FIELD) is not None and next(record.iter(etree.Entity), None) is None:
            self._records[_hash_text(record)].append(etree.tostring(record, encoding="utf-8", with_tail=False))
        record.clear()


def has_marc_record(tree: Element) -> bool:
    return _find_record(tree) is not None


def _find_record(element: Element) -> Element | None:
    return next((data_field.getparent() for data_field in element.iter(_DATA_FIELD)), None)


def _has_comments(source: Source) -> bool:
    tail = b""
    for chunk in iter_utf8_chunks(source):
        if _COMMENT_START.search(tail + chunk):
            return True
        tail = chunk[-3:]
    return False


def _hash_text(record: Element) -> int:
    return hash("".join(str(record.xpath("string()")).split()))
