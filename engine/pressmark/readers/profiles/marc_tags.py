"""Removes the MARC fields that the user leaves out."""

from collections.abc import Set
from copy import deepcopy

from pressmark.readers.parsers.element_text import Element

_LINKED_FIELD_TAG = "880"  # repeats another field in its original script; $6 starts with that field's tag


def remove_marc_fields(record: Element, tags: Set[str]) -> Element:
    """Return `record` without the fields that have one of `tags` or are linked to one. `record` is unchanged."""
    indices = [index for index, field in enumerate(record) if _is_omitted(field, tags)]
    if indices:
        record = deepcopy(record)
        for index in reversed(indices):
            del record[index]
    return record


def _is_omitted(field: Element, tags: Set[str]) -> bool:
    tag = field.get("tag")
    if tag == _LINKED_FIELD_TAG and tag not in tags:
        return any(subfield.get("code") == "6" and (subfield.text or "")[:3] in tags for subfield in field)
    return tag in tags
