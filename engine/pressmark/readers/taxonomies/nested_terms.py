"""Reads XML and JSON vocabularies without a reader of their own, such as DSpace's, Zthes and MultiTes.

Field names have the same roles as the column names of a table, and nesting gives the hierarchy.
"""

import json
from collections.abc import Iterator
from functools import lru_cache

from pressmark.progress import Progress
from pressmark.readers.parsers.element_text import Element, get_attributes, get_local_name
from pressmark.readers.parsers.rdf_graph import parse_json_values
from pressmark.readers.parsers.tables import normalize_column_name
from pressmark.readers.parsers.xml_stream import find_outermost
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.taxonomies.builder import MAX_DEPTH, make_depth_error
from pressmark.readers.taxonomies.columns import DOCUMENT_COLUMNS, get_column_role
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.terms import ROLE_BY_RELATION_CODE, Term, build_term_categories, make_term
from pressmark.readers.taxonomies.text_source import read_taxonomy_text
from pressmark.taxonomy import PATH_SEPARATOR, Category

type Node = list[tuple[str, str | Node]]  # (field name, text or nested node); a name can repeat

_ROLE_OVERRIDES = {"hasnote": "note", "relationtype": "relation", "tnr": "id", "nondescriptor": "label"}
_ROLE_OVERRIDES |= {"description": "note", "use": "use", "descriptor": "label"}
_RECORD_FIELDS = ("authors", "creators", "isbn", "doi")
_RELATION_ROLES = ("parent", "synonym", "use", "ignored")
_OUTLINE_ELEMENTS = {"opml": "outline", "map": "node"}  # by root element: OPML and FreeMind
_MADS_ROLES = {"authority": "label", "variant": "synonym", "broader": "parent", "narrower": "narrower"}
_MAX_NESTING_DEPTH = 3 * MAX_DEPTH


def read_xml_terms(root: Element, progress: Progress) -> list[Category]:
    """Return the categories under `root`; none if it does not contain terms."""
    name = get_local_name(root.tag)
    if name in _OUTLINE_ELEMENTS and (
        categories := _build_categories(_convert_outline(root, _OUTLINE_ELEMENTS[name], 0), progress)
    ):
        return categories
    if name in ("mads", "madscollection"):
        return build_term_categories(term for term in map(_parse_mads_record, root.iter("{*}mads")) if term["label"])
    return _build_categories(_convert_element(root, 0), progress)


def _convert_outline(parent: Element, name: str, depth: int) -> Node:
    """Return the nested `name` elements below `parent`, each of which has its label in a `text` attribute."""
    if depth > MAX_DEPTH:
        raise make_depth_error()
    return [
        ("node", [("label", get_attributes(child).get("text", "")), *_convert_outline(child, name, depth + 1)])
        for child in find_outermost(parent, name)
    ]


def _parse_mads_record(record: Element) -> Term:
    term = make_term()
    for element in record:
        name = get_local_name(element.tag)
        if name == "identifier" and element.text and element.get("invalid") != "yes":
            term["alias" if term["id"] else "id"].append(normalize_name(element.text))
        elif role := _MADS_ROLES.get(element.get("type", "") if name == "related" else name):
            parts = (
                ", ".join(filter(None, (normalize_name(str(text)) for text in part.itertext()))) for part in element
            )
            term[role] += filter(None, ["--".join(filter(None, parts))])
    return term


def read_json_terms(source: Source, language: str, warnings: list[str], progress: Progress) -> list[Category]:
    """Return the categories of a JSON or JSON Lines file. Raises ReadError for a syntax error."""
    # Numbers stay as written, so that the notation 33.10 differs from 33.1.
    content = parse_json_values(read_taxonomy_text(source, warnings), json.JSONDecoder(parse_float=str, parse_int=str))
    return _build_categories(list(_convert_json("", content, 0)), progress)


def _convert_element(element: Element, depth: int) -> Node:
    if depth > _MAX_NESTING_DEPTH:
        raise make_depth_error()
    node: Node = list(get_attributes(element).items())
    for child in element:
        text = (child.text or "").strip()
        is_text = not len(child) and (text or not child.attrib)
        node.append((get_local_name(child.tag), text if is_text else _convert_element(child, depth + 1)))
    return node


def _convert_json(name: str, value: object, depth: int) -> Iterator[tuple[str, str | Node]]:
    if depth > _MAX_NESTING_DEPTH:
        raise make_depth_error()
    if isinstance(value, list):
        for item in value:
            yield from _convert_json(name, item, depth + 1)
    elif isinstance(value, dict):
        yield name, [field for key, item in value.items() for field in _convert_json(key, item, depth + 1)]
    elif isinstance(value, str):
        yield name, value


@lru_cache(maxsize=4096)
def _get_field_role(name: str) -> str:
    key = normalize_column_name(name)
    if key in DOCUMENT_COLUMNS or key in _RECORD_FIELDS:
        raise ReadError(f"is not a taxonomy: the field {name!r} belongs to documents")
    code_role = ROLE_BY_RELATION_CODE.get(key.upper(), "") if len(key) > 1 else ""
    return _ROLE_OVERRIDES.get(key) or code_role or get_column_role(key)


def _build_categories(root: Node, progress: Progress) -> list[Category]:
    terms: list[Term] = []
    _collect_terms(root, "", terms, progress)
    # Any record has a title or a subject; in a vocabulary such a field is the label only if terms are related.
    if not any(term["parent"] or term["narrower"] for term in terms):
        terms = [term for term in terms if not term["topic"] or term["label"] != term["topic"][:1]]
    return build_term_categories(terms)


def _parse_fields(node: Node) -> Term:
    term = make_term()
    for name, value in node:
        if isinstance(value, str) and (text := normalize_name(value)):
            term[_get_field_role(name)].append(text)
    term["label"] = term["label"] or term["topic"][:1]
    return term


def _collect_terms(node: Node, parent_id: str, terms: list[Term], progress: Progress) -> None:
    """Append to `terms` the term that `node` describes, if it has a label, and those nested in it."""
    progress.report(0)
    term = _parse_fields(node)
    if term["label"]:
        if parent_id:
            term["parent"].append(parent_id)
            term["id"] = term["id"] or term["notation"] or [parent_id + PATH_SEPARATOR + term["label"][0]]
        parent_id = (term["id"] or term["notation"] or term["label"])[0]
        terms.append(term)
    for name, child in node:
        if isinstance(child, str):
            continue
        role, target = _get_field_role(name), _parse_fields(child)
        if name.lower() == "creator":  # its name is not a term
            continue
        if target["relation"]:
            role = ROLE_BY_RELATION_CODE.get(target["relation"][0].upper(), "ignored")
        elif role not in _RELATION_ROLES or not term["label"]:
            _collect_terms(child, parent_id, terms, progress)
            continue
        # `child` refers to a term, or wraps a list of references: <parents><item>a</item></parents>
        names = target["label"] if role == "synonym" else (target["id"] or target["label"])[:1]
        term[role] += names or [normalize_name(text) for _, text in child if isinstance(text, str) and text.strip()]
        if target["id"] and target["label"] and role in ("parent", "narrower"):
            terms.append(make_term(id=target["id"][0], label=target["label"][0]))
