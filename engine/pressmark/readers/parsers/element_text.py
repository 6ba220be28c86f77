"""Names, attributes and text content of lxml elements."""

from collections.abc import Callable, Container
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # importing pressmark.readers must not load lxml
    from lxml import etree

type Element = etree._Element

# Inline elements of HTML, TEI, EAD, JATS and NITF.
INLINE_ELEMENTS = frozenset(
    """a abbr acronym add b bdi big bold c cite code corr del dfn em emph emphasis ex expan font foreign g gloss hi i
    ins it italic kbd mark mentioned monospace orig overline q reg roman rs s samp sc seg sic small socalled span
    strike strong styled-content sub subscript sup superscript supplied tt u unclear underline var""".split()  # noqa: SIM905
)
# Block elements: their tags are always word boundaries.
BLOCK_ELEMENTS = frozenset(
    """ab address article aside blockquote br caption cb cell chronitem chronlist closer dd defitem div div0 div1 div2
    div3 div4 div5 div6 div7 dl dt entry fig figcaption figure fn footer h1 h2 h3 h4 h5 h6 head header hr item l lb lg
    li list list-item note ol opener p para pb pre quote row sec section sp speaker stage table tbody td th thead tr
    ul""".split()  # noqa: SIM905
)
_TEI_ALTERNATIVES = frozenset(("sic", "orig", "abbr"))  # children of <choice> other than the preferred reading


def _compute_local_name(name: object) -> str:
    """Return a tag or attribute name in lower case, without its namespace."""
    return str(name).rpartition("}")[2].lower()


get_local_name: Callable[[object], str] = lru_cache(maxsize=4096)(_compute_local_name)


def get_attributes(element: Element) -> dict[str, str]:
    """Return the attributes of `element`, keyed by lower-case local name."""
    return {get_local_name(name): value for name, value in element.items()}


def get_attribute(element: Element, local_name: str) -> str:
    """Return the value of the last attribute of `element` with the lower-case `local_name`, or ""."""
    for name in reversed(element.keys()):
        if get_local_name(name) == local_name:
            return element.get(name, "")
    return ""


def resolve_uri(base: str, reference: str) -> str:
    """Return `reference` resolved against `base`, or unresolved if `base` is empty or invalid."""
    if not base or "://" in reference:
        return reference.strip()
    from urllib.parse import urljoin

    try:
        return urljoin(base, reference.strip())
    except ValueError:  # `base` is not a valid URI
        return reference.strip()


def extract_text(element: Element, omit: Container[str] = (), consumed: Container[Element] = ()) -> str:
    """Return the text content of `element`, with whitespace around block elements.

    Skips the descendants whose local name is in `omit` and those that are in `consumed`.
    """
    fragments: list[str] = []
    _collect_text(element, omit, consumed, fragments)
    return "".join(fragments)


def _collect_text(element: Element, omit: Container[str], consumed: Container[Element], fragments: list[str]) -> None:
    preceding_text = element.text or ""
    fragments.append(preceding_text)
    parent = get_local_name(element.tag)
    for child in element[:]:
        name = get_local_name(child.tag)
        tail = child.tail or ""
        if name in omit or child in consumed:
            fragments.append(" ")
        elif (parent == "choice" and name in _TEI_ALTERNATIVES) or (
            name in ("lb", "pb") and child.get("break") == "no"
        ):
            pass
        elif name not in BLOCK_ELEMENTS and _is_inline(
            name, child, parent, bool(preceding_text.strip() or tail.strip())
        ):
            _collect_text(child, omit, consumed, fragments)
        else:
            starts_line = "\n" in preceding_text and not preceding_text.strip()
            fragments.append("\n\n" if starts_line else " ")
            if len(child):
                _collect_text(child, omit, consumed, fragments)
            else:
                fragments.append(child.text or "")
            fragments.append(" ")
        fragments.append(tail)
        preceding_text = tail


def _is_inline(name: str, element: Element, parent: str, has_adjacent_text: bool) -> bool:
    """Return whether `element` can be part of a word; a record field cannot, even if named `b` or `code`."""
    if name in INLINE_ELEMENTS:
        return (
            has_adjacent_text or parent in BLOCK_ELEMENTS or parent in INLINE_ELEMENTS or parent in ("choice", "title")
        )
    return has_adjacent_text and " " not in (element.text or "")
