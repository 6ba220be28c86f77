"""Removes the elements that a profile excludes by attribute, such as EAD's `audience="internal"`."""

from collections.abc import Mapping
from copy import deepcopy

from pressmark.readers.parsers.element_text import Element


def clear_omitted_elements(record: Element, omit_if: Mapping[str, str]) -> tuple[Element, int]:
    """Return `record` with the elements that match `omit_if` emptied, and the number of outermost matches.

    `record` is unchanged: if there are matches, the result is a copy.
    """
    if not _find_omitted_elements(record, omit_if):
        return record, 0
    record = deepcopy(record)
    elements = _find_omitted_elements(record, omit_if)
    outermost = [element for element in elements if elements.isdisjoint(element.iterancestors())]
    for element in outermost:
        element.clear(keep_tail=True)
    return record, len(outermost)


def _find_omitted_elements(record: Element, omit_if: Mapping[str, str]) -> set[Element]:
    # SGML attribute names are case-insensitive, and are usually written in one case throughout.
    return {
        attribute.getparent()
        for name, value in omit_if.items()
        for spelling in {name, name.lower(), name.upper()}
        for attribute in record.xpath(f"descendant-or-self::*/@{spelling}")
        if attribute.strip().lower() == value.lower()
    }
