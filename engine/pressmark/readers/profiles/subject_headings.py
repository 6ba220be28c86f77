"""Format-independent normalization of subject headings and scheme names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

UNNAMED_SCHEME = "subject"

_VOCABULARIES = {name.lower(): name for name in ("LCSH", "LCC", "DDC", "UDC", "MeSH", "FAST", "RVM", "NLM", "GND")}
_VOCABULARIES |= {"aat": "AAT", "yso": "YSO", "dewey": "DDC"}
_NON_TOPICAL_SCHEMES = frozenset(("genre", "name", "place", "occupation", "SuDoc"))
_CLASSIFICATION_SCHEMES = frozenset(("LCC", "DDC", "UDC", "NLM"))
_CLASS_NUMBER = re.compile(r"\d\S*(?: \S*\d\S*)*$")
_SCHEME_BY_URI = {
    "id.loc.gov/authorities/subjects": "LCSH",
    "authorities.loc.gov": "LCSH",
    "id.worldcat.org/fast": "FAST",
    "dewey.info": "DDC",
    "yso.fi/onto/yso": "YSO",
}
_NON_SORT_MARKERS = re.compile("<<(.*?)>>|[\x88\x89\x98\x9c]")
# Matches a final period that belongs to an initial, an abbreviation or an ellipsis.
_ABBREVIATION = re.compile(r"(?:(?:^|[\s.(-])[^\W\d]|\b(?:etc|Inc|Co|Corp|Ltd|Dept|Jr|Sr|St|cent|Bros)|\.\.)\.$")


@lru_cache(maxsize=1024)
def normalize_scheme_name(raw_name: str) -> str:
    """Return the canonical scheme name: "LCSH" for `dcterms:LCSH`, `lcsh` or its URI, "YSO" for `yso/fin`."""
    name = raw_name.strip().rstrip("./#").lstrip("#")
    if "://" in name:
        matches = (scheme for uri, scheme in _SCHEME_BY_URI.items() if uri in name)
        name = next(matches, re.split("[/#]", name)[-1])
    else:
        name = re.sub(r"^(?:dcterms|dct|dcq):|/[a-z]{2,3}$", "", name)
    return _VOCABULARIES.get(name.lower(), name)


def strip_isbd_punctuation(text: str) -> str:
    """Return `text` without trailing ISBD punctuation and without the markers around non-sorting words."""
    if "<<" in text or not text.isascii():
        text = _NON_SORT_MARKERS.sub(r"\1", text)
    text = text.rstrip(" ,;:/=")
    return text[:-1].rstrip() if text.endswith(".") and not _ABBREVIATION.search(text[-8:]) else text


def extract_mesh_descriptor(heading: str) -> str:
    """Return the MeSH `heading` without its qualifiers and major-topic asterisk."""
    return heading.partition("/")[0].strip("* ")


def select_default_scheme(preferences: Iterable[str], labels: Mapping[str, Sequence[str]]) -> str:
    """Return the first of `preferences` that is a key of `labels`, or else the first preference.

    "*" selects the first topical scheme in `labels`, or "" if there is none. Subject headings take precedence over
    class numbers; free keywords do not.
    """
    first = ""
    for scheme in preferences:
        if scheme in labels:
            return scheme
        if scheme == "*":
            names = [name for name in labels if name not in _NON_TOPICAL_SCHEMES]
            heading_schemes = [
                name
                for name in names
                if name not in _CLASSIFICATION_SCHEMES and not _CLASS_NUMBER.match(labels[name][0])
            ]
            if heading_schemes and names[0] != heading_schemes[0]:
                names = [name for name in heading_schemes if name != "keywords"] or names
            return names[0] if names else ""
        first = first or scheme
    return first
