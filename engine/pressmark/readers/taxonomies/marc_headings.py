"""Encodes `Category.marc_heading`: a heading's MARC 21 subject field, from its MARC authority or MADS/RDF record."""

from collections.abc import Iterable
from typing import NamedTuple

from pressmark.readers.parsers.rdf_graph import RDF, SKOS, Graph, Literal, Properties
from pressmark.readers.taxonomies.rdf_equivalents import MADS

SUBDIVISION_CODES = "vxyz"
_MARC_HEADING = "urn:pressmark:marcHeading"  # the predicate under which `add_mads_headings` stores its result

_TYPE, _COMPONENTS, _FIRST, _REST = RDF + "type", MADS + "componentList", RDF + "first", RDF + "rest"
_MARC_KEY = "http://id.loc.gov/ontologies/bflc/marcKey"  # the authority field itself, as in "151  $aFrance"
MADS_PREDICATES = (_COMPONENTS, _FIRST, _REST, _MARC_KEY)
_DELIMITER = "\x1f"
_HEADING_TAGS = ("100", "110", "111", "130", "147", "148", "150", "151", "155")
# MADS class -> authority tag with indicators, and the subfield code as a subdivision
_MADS_CLASSES = {
    MADS + name: coding
    for names, coding in {
        "Topic Occupation Language": ("150  ", "x"),
        "Geographic Country State City County Region Province Territory Island Continent Area": ("151  ", "z"),
        "Temporal": ("148  ", "y"),
        "GenreForm": ("155  ", "v"),
        "PersonalName": ("1001 ", "x"),
        "FamilyName": ("1003 ", "x"),
        "CorporateName": ("1102 ", "x"),
        "ConferenceName": ("1112 ", "x"),
        "Title": ("130 0", "t"),
    }.items()
    for name in names.split()
}


class MarcHeading(NamedTuple):
    tag: str  # of the bibliographic field, such as 651
    first_indicator: str
    source_code: str  # of the vocabulary; "" if the record does not name it
    subfields: tuple[tuple[str, str], ...]

    @property
    def text(self) -> str:
        """The heading with "--" before each subdivision."""
        return "".join(("--" if code in SUBDIVISION_CODES else " ") + value for code, value in self.subfields).strip()


def encode_heading(tag: str, indicators: str, source_code: str, subfields: Iterable[tuple[str, str]]) -> str:
    """Return the stored form of the authority field `tag`; "" if no subject field corresponds to it."""
    texts = [code + " ".join(value.split()) for code, value in subfields if code.isalpha() and value.strip()]
    if tag not in _HEADING_TAGS or not texts:
        return ""
    # The count of nonfiling characters is the second indicator of 130, but the first of 630.
    indicator = indicators.ljust(2)[tag == "130"]
    indicator = indicator if indicator.isdecimal() else {"100": "1", "110": "2", "111": "2", "130": "0"}.get(tag, " ")
    return _DELIMITER.join([f"6{tag[1:]}{indicator}{source_code}", *texts])


def decode_heading(encoded: str) -> MarcHeading | None:
    head, *texts = encoded.split(_DELIMITER)
    return MarcHeading(head[:3], head[3], head[4:], tuple((text[0], text[1:]) for text in texts)) if texts else None


def add_mads_headings(graph: Graph) -> None:
    """Give each MADS authority in `graph` its heading. Its predicates must already be those of SKOS."""
    for properties in graph.values():
        if (_MARC_KEY in properties or _COMPONENTS in properties or _get_coding(properties)) and (
            heading := _parse_marc_key(properties) or _encode_components(_get_components(graph, properties))
        ):
            properties[_MARC_HEADING] = [Literal(heading, "")]


def get_mads_heading(properties: Properties) -> str:
    return _get_text(properties, _MARC_HEADING) if _MARC_HEADING in properties else ""


def _parse_marc_key(properties: Properties) -> str:
    head, *texts = _get_text(properties, _MARC_KEY).split("$")
    return encode_heading(head[:3], head[3:5], "", ((text[:1], text[1:]) for text in texts))


def _get_components(graph: Graph, properties: Properties) -> list[Properties]:
    """Return the descriptions of the components of a complex heading, or else of the heading itself."""
    components, seen = [], set()
    nodes = properties.get(_COMPONENTS, [])
    while nodes and isinstance(nodes[0], str) and nodes[0] not in seen and _FIRST in graph.get(nodes[0], ()):
        seen.add(nodes[0])
        first, nodes = graph[nodes[0]][_FIRST][0], graph[nodes[0]].get(_REST, [])
        components.append(graph.get(first, {}) if isinstance(first, str) else {})
    return components or [properties]


def _encode_components(components: list[Properties]) -> str:
    codings = [coding for coding in map(_get_coding, components) if coding]
    names = [_get_text(component, SKOS + "prefLabel") for component in components]
    if len(codings) < len(components) or not all(names):
        return ""
    field, codes = codings[0][0], ["a", *(code for _, code in codings[1:])]
    subfields = list(zip(codes, names, strict=True))
    name, _, dates = names[0].rpartition(", ")
    if field == "1001 " and name and any(map(str.isdecimal, dates)):
        subfields[:1] = [("a", f"{name},"), ("d", dates)]
    return encode_heading(field[:3], field[3:], "", subfields)


def _get_coding(properties: Properties) -> tuple[str, str] | None:
    return next((_MADS_CLASSES[name] for name in map(str, properties.get(_TYPE, ())) if name in _MADS_CLASSES), None)


def _get_text(properties: Properties, predicate: str) -> str:
    return next((value.text for value in properties.get(predicate, ()) if isinstance(value, Literal)), "")
