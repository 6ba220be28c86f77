"""The label schemes that libraries share: their full names, cardinality and MARC 21 coding."""

import re
from dataclasses import dataclass

DEFAULT_SCHEME_NAME = "categories"  # of a scheme whose labels come from no scheme of the records

_LCC_NUMBER = re.compile(r"([A-Z]{1,3}) ?(\d{1,4})(?!\d)")
_DECIMAL_NUMBER = re.compile(r"[jJ]?(\d{3})(?:\.(\d+))?")


@dataclass(frozen=True)
class KnownScheme:
    title: str
    marc_tag: str
    indicators: str  # two characters; a second indicator of 7 refers to `source_code` in $2
    source_code: str  # from the MARC source code lists; also the authority in MODS
    is_classification: bool = False  # a record gets one class number, and not several headings


# By the scheme names of the built-in profiles.
KNOWN_SCHEMES = {
    "LCSH": KnownScheme("Library of Congress Subject Headings", "650", " 0", "lcsh"),
    "lcshac": KnownScheme("Library of Congress children's subject headings", "650", " 1", "lcshac"),
    "MeSH": KnownScheme("Medical Subject Headings", "650", " 2", "mesh"),
    "nal": KnownScheme("National Agricultural Library subject headings", "650", " 3", "nal"),
    "cash": KnownScheme("Canadian Subject Headings", "650", " 5", "cash"),
    "RVM": KnownScheme("Répertoire de vedettes-matière", "650", " 6", "rvm"),
    "FAST": KnownScheme("Faceted Application of Subject Terminology", "650", " 7", "fast"),
    "GND": KnownScheme("Gemeinsame Normdatei", "650", " 7", "gnd"),
    "AAT": KnownScheme("Art & Architecture Thesaurus", "650", " 7", "aat"),
    "genre": KnownScheme("Genre and form terms", "655", " 4", ""),
    "LCC": KnownScheme("Library of Congress Classification", "050", " 4", "lcc", is_classification=True),
    "DDC": KnownScheme("Dewey Decimal Classification", "082", "04", "ddc", is_classification=True),
    "UDC": KnownScheme("Universal Decimal Classification", "080", "  ", "udc", is_classification=True),
    "NLM": KnownScheme("National Library of Medicine Classification", "060", " 4", "nlm", is_classification=True),
}


def is_classification(scheme: str) -> bool:
    """Return whether `scheme` names a known scheme of class numbers."""
    return scheme in KNOWN_SCHEMES and KNOWN_SCHEMES[scheme].is_classification


def get_class_lineage(number: str) -> list[str]:
    """Return the class in an LCC or decimal `number` and the classes above it, broadest first; [] if it has none.

    `QC661 .B3` gives Q, QC and QC661. `641.59` gives 600, 640, 641, 641.5 and 641.59.
    """
    if match := _LCC_NUMBER.match(number):
        letters, digits = match.groups()
        return list(dict.fromkeys([letters[0], letters, letters + digits]))
    if match := _DECIMAL_NUMBER.match(number):
        section, fraction = match.groups("")
        decimals = (f"{section}.{fraction[:end]}" for end in range(1, len(fraction) + 1) if fraction[end - 1] != "0")
        return list(dict.fromkeys([f"{section[0]}00", f"{section[:2]}0", section, *decimals]))
    return []
