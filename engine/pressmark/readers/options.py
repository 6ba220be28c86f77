"""The user's options for reading documents; each format reader gets them through its ReadContext."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from string import digits
from typing import TYPE_CHECKING

from pressmark.errors import PressmarkError

if TYPE_CHECKING:
    from pressmark.readers.profiles.profile import Profile


class OcrMode(Enum):
    IMMEDIATE = auto()
    DEFERRED = auto()  # leave scanned pages pending, for a project to recognize after the import
    OFF = auto()


@dataclass(frozen=True)
class ReadOptions:
    profile: Profile | None = None  # a custom profile, applied to the files in which it matches text
    directories_as_labels: bool = False
    ead_components: bool = False  # read a finding aid as one document for each component
    ocr: OcrMode = OcrMode.IMMEDIATE
    omitted_marc_tags: frozenset[str] = frozenset()  # MARC fields to leave out; see `parse_marc_tags`
    keep_source_records: bool = False  # set `Document.source_reference` for the records of multi-record formats


DEFAULT_READ_OPTIONS = ReadOptions()


def parse_marc_tags(text: str) -> frozenset[str]:
    """Return the tags in `text`, such as "500, 59X", where X is any digit. Raises PressmarkError for an invalid one."""
    patterns = re.findall(r"[^\s,;]+", text)
    for pattern in patterns:
        if not re.fullmatch("[0-9xX]{3}", pattern):
            raise PressmarkError(f"A MARC tag has three digits, as in 500 or 5XX, not {pattern!r}.")
    return frozenset(
        "".join(tag)
        for pattern in patterns
        for tag in product(*(digits if character in "xX" else character for character in pattern))
    )
