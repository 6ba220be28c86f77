"""The time of a record's last change, as the integer YYYYMMDDhhmmss; 0 if it is unknown."""

import re

_TIMESTAMP = re.compile(r"(19[6-9]\d|2[01]\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)(?:[T ]?(\d\d):?(\d\d):?(\d\d))?", re.ASCII)
_DAY_FACTOR = 1_000_000


def parse_timestamp(text: str) -> int:
    """Return the timestamp of an OAI-PMH datestamp or a MARC field 005, or 0 if `text` is neither."""
    match = _TIMESTAMP.match(text.strip())
    return int("".join(match.groups("00"))) if match else 0


def is_earlier(first: int, second: int) -> bool:
    """Return whether `first` is known to precede `second`. A date without a time precedes no time of that day."""
    if not first % _DAY_FACTOR:
        return 0 < first // _DAY_FACTOR < second // _DAY_FACTOR
    return first < second
