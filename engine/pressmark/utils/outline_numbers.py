"""Recognizes the category ids that a new version of a taxonomy may give to other concepts."""

import re

# Ids that denote a position: 2, 2.1, 2a, B, IV.3, A1, or a blank node's. Longer numbers are control numbers.
_OUTLINE_NUMBER = re.compile(r"(?:[A-Z]{1,4}\d{0,3}|\d{1,5}[a-zA-Z]?)(?:[.-][A-Za-z\d]{1,5})*\.?|_:concept\d+")


def is_outline_number(category_id: str) -> bool:
    return _OUTLINE_NUMBER.fullmatch(category_id) is not None
