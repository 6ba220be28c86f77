"""Serializes arbitrary names, start tags and text as well-formed XML."""

import re

from pressmark.readers.parsers.xml_entities import sanitize_references

# Default namespaces of common prefixes, used if a file does not declare them.
_NAMESPACES = {
    "bibo": "http://purl.org/ontology/bibo/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcam": "http://purl.org/dc/dcam/",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "edm": "http://www.europeana.eu/schemas/edm/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "ore": "http://www.openarchives.org/ore/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
XML_NAME_PATTERN = r"[^\W\d][\w.-]*+(?::[^\W\d][\w.-]*+)?"

_ATTRIBUTE = re.compile(rf"""(?<![\w.:-])({XML_NAME_PATTERN})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|["']?([^\s"']*+))""")
_INVALID_NAME_CHARACTER = re.compile("[\x80-\xbf\u2000-\u206f\u2190-\u2bff]")  # matched by \w, but invalid in XML
_NAMESPACE_URI = re.compile(
    r"(?:[a-z]+:(?://[\w.-]+(?::\d{1,4})?(?=[/#]|$)|(?!//))[\w/.:~=+,?-]*|[\w/.-]*)(?:#\w*)?", re.A
)
_RESERVED_NAMESPACES = ("http://www.w3.org/XML/1998/namespace", "http://www.w3.org/2000/xmlns/")


def sanitize_name(name: str) -> str:
    return name if name.isascii() else _INVALID_NAME_CHARACTER.sub("_", name)


def escape_text(text: str) -> str:
    return (sanitize_references(text) if "&" in text else text).replace("<", "&lt;").replace(">", "&gt;")


def format_start_tag(name: str, attributes: str, prefixes: frozenset[str]) -> tuple[str, frozenset[str]]:
    """Return (start tag, prefixes in scope inside it), given the `prefixes` in scope outside it.

    The raw `attributes` are quoted and deduplicated, and missing namespace declarations are added.
    """
    values: dict[str, str] = {}
    for key, double, single, unquoted in _ATTRIBUTE.findall(attributes):
        value = double or single or unquoted
        if key == "xmlns" or key.startswith("xmlns:"):
            value = value.strip() if _NAMESPACE_URI.fullmatch(value.strip()) else _make_placeholder_namespace(value)
            if key[6:] in ("xml", "xmlns") or value in _RESERVED_NAMESPACES or (key[6:] and not value):
                continue
        values.setdefault("id" if key == "xml:id" else sanitize_name(key), escape_text(value).replace('"', "&quot;"))
    declared = {key[6:] for key in values if key.startswith("xmlns:")}
    for key in (name, *values):
        prefix, colon, _ = key.partition(":")
        if colon and prefix not in prefixes and prefix not in declared:
            declared.add(prefix)
            values[f"xmlns:{prefix}"] = get_default_namespace(prefix)
    serialized = "".join(f' {key}="{value}"' for key, value in values.items())
    return f"<{name}{serialized}>", prefixes | declared if declared else prefixes


def get_default_namespace(prefix: str) -> str:
    """Return the conventional namespace of an undeclared `prefix`, or a unique placeholder URN."""
    return _NAMESPACES.get(prefix) or _make_placeholder_namespace(prefix)


def _make_placeholder_namespace(name: str) -> str:
    return f"urn:undeclared:{name.encode().hex()}:"
