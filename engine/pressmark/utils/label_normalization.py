"""Normalization of labels for comparison, and splitting of hierarchical labels."""

import re
import unicodedata
from typing import NamedTuple

ODP_ROOT = "Top/"

_URI = re.compile(r"<?(?:[a-zA-Z][\w+.-]*://|urn:|info:)\S+$")
_SUBDIVISION = re.compile(r" ?(?:--|—) ?| – ")
_ARROW = re.compile(r"\s+(?:>>?|->|→|›|»)\s+|\s*::\s+|(?<=[^\W\d_])>(?=[^\W\d_])")
_SLASH = re.compile(r"\s*(?:[/\\]|::)\s*")
# MARC-8 writes a ligature or double tilde as two halves, and Unicode as one mark after the first letter.
_HALF_MARK = re.compile("[\ufe20-\ufe23]")
_DOUBLE_MARKS = {"\ufe20": "\u0361", "\ufe22": "\u0360"}
_WHOLE_NUMBER = re.compile(r"\d+[.,]0")
_ABBREVIATIONS = re.compile(r"[A-Z\d]{1,4}/[^/]*$")  # AC/DC, HIV/AIDS, OS/2


class LabelPath(NamedTuple):
    """The segments of a hierarchical label, root first; `prefixes[i]` is the label up to and including `names[i]`."""

    kind: str  # "arrow", "heading" or "slash"
    names: list[str]
    prefixes: list[str]


def is_uri(label: str) -> bool:
    return _URI.match(label) is not None


def normalize_integer(text: str) -> str:
    """Return "12" for "12.0", as data tools write integer columns with missing values; other text is unchanged."""
    return text[:-2] if _WHOLE_NUMBER.fullmatch(text) else text


def normalize_label(label: str) -> str:
    """Return a comparison key that ignores case, Unicode normalization form, spacing and trailing punctuation."""
    if not label.isascii():
        label = unicodedata.normalize("NFKC", label).replace("’", "'").replace("\u2010", "-")
        label = _HALF_MARK.sub(lambda mark: _DOUBLE_MARKS.get(mark[0], ""), label)
    if ":" in label and is_uri(label):
        return label.strip("<>").rstrip("/").replace("https://", "http://", 1)
    key = " ".join(label.casefold().replace("_", " ").replace("&amp;", "&").split())
    if "--" in key or not key.isascii():
        key = _SUBDIVISION.sub("--", key)
    if key.endswith("-") and key[-5:-1].isdecimal() and len(key) > 5:  # an open date loses its hyphen before "--"
        key = key[:-1]
    return key.rstrip(".,;: ") or key


def split_label_path(label: str) -> LabelPath | None:
    """Return the segments of `Arts > Music`, `Libraries--History` or `Top/Arts/Music`; None for a flat label."""
    if is_uri(label):
        return None
    if "<" not in label and (label_path := _split_on_separator(label, _ARROW, "arrow")):
        return label_path
    if label.startswith(ODP_ROOT):
        return _split_on_separator(label, _SLASH, "slash")
    is_plain = "<" in label or _ABBREVIATIONS.match(label)
    return _split_on_separator(label, _SUBDIVISION, "heading") or (
        None if is_plain else _split_on_separator(label, _SLASH, "slash")
    )


def _split_on_separator(label: str, separator: re.Pattern[str], kind: str) -> LabelPath | None:
    label_path, start = LabelPath(kind, [], []), 0
    for end, next_start in [*(match.span() for match in separator.finditer(label)), (len(label), 0)]:
        if name := label[start:end].strip():
            label_path.names.append(name)
            label_path.prefixes.append(label[:end].rstrip())
        start = next_start
    return label_path if len(label_path.names) > 1 else None
