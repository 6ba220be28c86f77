"""The source code and MARC tag that a user sets for a vocabulary that records do not identify."""

import re
from dataclasses import replace

from pressmark.errors import PressmarkError
from pressmark.export.records.updates import SchemeEncoding, get_scheme_encoding
from pressmark.utils.validation import require_choice

MARC_TAGS = {
    "650": "Topical term",
    "651": "Geographic name",
    "648": "Chronological term",
    "655": "Genre or form",
    "690": "Local subject",
    "084": "Class number",
    "072": "Subject category code",
}
_CLASS_TAGS = ("084", "072")
_SCHEME_BY_TAG = {"655": "genre", "690": "local"}  # the MARC profile reads these fields regardless of their $2
_SOURCE_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9/._-]*")


def build_encoding(source_code: str, marc_tag: str = "") -> SchemeEncoding | None:
    """Return the encoding of the vocabulary `source_code` in the field `marc_tag`; None if both are empty.

    `marc_tag` defaults to that of a known vocabulary, and else to 650. Raises PressmarkError for an invalid value.
    """
    if not (source_code or marc_tag):
        return None
    if not _SOURCE_CODE.fullmatch(source_code):
        raise PressmarkError(
            f"A source code is one word of letters, digits and / . _ -, such as sears or local, not {source_code!r}."
        )
    encoding = replace(get_scheme_encoding("", source_code), is_explicit=True)
    if marc_tag in ("", encoding.marc_tag):
        return encoding
    require_choice(marc_tag, MARC_TAGS, "The MARC tag")
    has_indicator = encoding.marc_tag == "650" and marc_tag not in _CLASS_TAGS  # such as 0 for LCSH, or 7 with $2
    return replace(
        encoding,
        name=_SCHEME_BY_TAG.get(marc_tag, encoding.name),
        marc_tag=marc_tag,
        indicators=encoding.indicators if has_indicator else "  " if marc_tag == "084" else " 7",
        is_classification=marc_tag in _CLASS_TAGS,
    )
