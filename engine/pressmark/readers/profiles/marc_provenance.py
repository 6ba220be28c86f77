"""Recognizes the MARC fields that Pressmark wrote for unconfirmed labels: field 883 links to them by $8."""

import re
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from pressmark.documents import Document, Origin
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.record_mapper import RecordMapper

PROVENANCE_TAG = "883"
PROVENANCE_PATH = f"datafield[@tag={PROVENANCE_TAG}]"
GENERATION_PROCESS = "Pressmark"  # subfield a

_LINK_NUMBER = re.compile(r"\s*0*(\d{1,9})")
_find_provenance_fields = etree.XPath(f"*[@tag='{PROVENANCE_TAG}']")


def parse_link_number(link: str) -> int:
    """Return the linking number of the $8 value `link`, such as 3 for `3.1\\p`; 0 if it has none."""
    match = _LINK_NUMBER.match(link)
    return int(match[1]) if match else 0


def mark_automatic_labels(document: Document, record: Element, mapper: RecordMapper) -> Document:
    """Return `document`, which `mapper` read from the MARCXML `record`, with the origins of its automatic labels."""
    link_numbers = {
        number
        for field in _find_provenance_fields(record)
        if any(value.strip().startswith(GENERATION_PROCESS) for value in _get_values(field, "a"))
        for number in _get_link_numbers(field)
    } - {0}
    if not link_numbers:
        return document
    unmarked_record = deepcopy(record)
    for field in list(unmarked_record):
        if not link_numbers.isdisjoint(_get_link_numbers(field)):
            unmarked_record.remove(field)
    unmarked = mapper.map_record(unmarked_record, document.source, document.position).labels
    origins = {
        label: Origin.ACCEPTED
        for scheme, labels in document.labels.items()
        for label in labels
        if label not in unmarked.get(scheme, ())
    }
    return replace(document, origins=origins, has_provenance=True) if origins else document


def _get_values(field: Element, code: str) -> list[str]:
    return [subfield.text or "" for subfield in field if subfield.get("code") == code]


def _get_link_numbers(field: Element) -> list[int]:
    return [parse_link_number(value) for value in _get_values(field, "8")]
