"""Converts the typed values of spreadsheet cells to text."""

import re
from datetime import datetime, time
from functools import lru_cache

_NON_PRINTING_CODE = re.compile(r"\[[^\]]*\]|[_*].")  # colour, condition, locale, padding
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|([0#?])|([-/ ()])|(.)')


def format_cell(value: object, number_format: str | None = None) -> str:
    """Return `value` with the zeros and literals of `number_format`: 4.6 with "000.0##" is the class number "004.6".

    Digits are never rounded away, because 823.914 and 823.91 are different classes.
    """
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    text = f"{value:.15g}"
    if value < 0 or "e" in text or not (pattern := _parse_number_format(number_format or "")):
        return text
    literals, min_integer_digits, min_decimal_digits = pattern
    integer, _, decimals = text.partition(".")
    integer, decimals = integer.zfill(min_integer_digits), decimals.ljust(min_decimal_digits, "0")
    prefix, *infixes, suffix = literals
    digits = list(integer)
    for index, infix in enumerate(reversed(infixes), 1):
        if infix and index < len(digits):
            digits[-index] = infix + digits[-index]
    return f"{prefix}{''.join(digits)}{'.' if decimals else ''}{decimals}{suffix}".strip()


@lru_cache(maxsize=1024)
def _parse_number_format(number_format: str) -> tuple[tuple[str, ...], int, int] | None:
    """Return the literals around the integer's digit placeholders, and the minimum integer and decimal digit counts.

    Returns None for General, and for formats with thousands separators, percentages, fractions or exponents.
    """
    section = _NON_PRINTING_CODE.sub("", number_format).partition(";")[0]
    literals = [""]
    integer_placeholders, decimal_placeholders, is_decimal_part = "", "", False
    for quoted, escaped, placeholder, punctuation, code in _TOKEN.findall(section):
        if code == "." and not is_decimal_part:
            is_decimal_part = True
        elif code or placeholder == "?":
            return None
        elif not placeholder:
            literals[-1] += quoted or escaped or punctuation
        elif is_decimal_part:
            decimal_placeholders += placeholder
        else:
            integer_placeholders += placeholder
            literals.append("")
    if not integer_placeholders:
        return None
    return tuple(literals), len(integer_placeholders.lstrip("#")), len(decimal_placeholders.rstrip("#"))


def format_displayed_number(value: float, displayed: str) -> str:
    """Return the text of a number for which a file stores the `displayed` text instead of a format code."""
    digits = displayed.replace(",", ".")
    integer, _, decimals = digits.partition(".")
    if re.fullmatch(r"\d+(?:\.\d+)?", digits, re.ASCII) and abs(float(digits) - value) < 10 ** -len(decimals):
        return format_cell(value, f"{'0' * len(integer) if integer[0] == '0' else '0'}.{'0' * len(decimals)}")
    # Keep literals, as in "MS 004", but not thousands separators, exponents or the #### of a narrow column.
    is_identifier = not re.search("[.,]", displayed) and re.sub(r"\D", "", displayed).lstrip("0") == format_cell(value)
    return displayed if is_identifier else format_cell(value)
