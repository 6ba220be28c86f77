"""Maps a class number or call number (Dewey, UDC, LCC, dotted codes) to the nearest class of a taxonomy."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import count, takewhile
from operator import itemgetter

from pressmark.taxonomy import Category, Taxonomy

MAX_CLASS_NUMBER_LENGTH = 60
MAX_RANGE_BOUND = 1e9
_SCHEME_NAME = re.compile(
    r"(?i)(?:info:eu-repo/classification/(?:ddc|udc|lcc)/|https?://dewey\.info/class/|(?:ddc|dewey|udc|udk|lcc)[: ]+)"
)
_SEGMENTATION = re.compile(r"(?<=[\d.])[/'′](?=[\d.])|^\[|\]$")  # segmentation marks, as in 330/.973
_DEWEY = re.compile(r"[jJ]?(\d{3})(?:\.(\d+(?:\.\d+)*))?(?:$|[\s(:+=\"/]|-\d|\.(?!\d))")
_DOTTED = re.compile(r"([A-Z]{0,3}\d+(?:\.\d+)*)(?:$|[(:+=\"]|(?<=\.\d)\s|(?<=\.\d\d)\s)")
_CALL_NUMBER = re.compile(r"([A-Z]{1,3}) ?(\d{1,4}(?:\.\d+)?)(?:$|\s*\.?\s*[A-Z]\d|\s+\d{4}|-[A-Z]*\d)")
RANGE = re.compile(r"([A-Z]{0,3}) ?(\d+(?:\.\d+)?) ?[-–] ?(?:\1)?(\d+(?:\.\d+)?)")
# The Library of Congress subclasses: PZ falls back to P, but EU and USA match nothing.
LCC_SUBCLASS = re.compile(
    r"A[CEGIMNPSYZ]|B[CDFHJLMPQRSTVX]|C[BCDEJNRST]|D[A-HJKLPQRSTUX]|DAW|DJK|G[ABCEFNRTV]|H[A-GJMNQSTVX]|J[ACFJKLNQSVXZ]"
    r"|K[BD-HJ-NPQR-WZ][A-Z]?|L[A-HJT]|M[LT]|N[A-EKX]|P[A-HJ-NQ-TZ]|Q[A-EHKLMPR]|R[A-GJ-MSTVXZ]|S[BDFHK]"
    r"|T[AC-HJKLNP-TX]|U[A-H]|V[A-GKM]|ZA"
)


class ClassIndex:
    """An index of a taxonomy's class codes and code ranges."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        # If the taxonomy has notations, its ids are opaque keys and not class codes.
        has_notations = any(category.notation for category in taxonomy)
        self._ids_by_code: dict[str, list[str]] = {}
        ranges = set()
        for category in taxonomy:
            for code in _get_codes(category, has_notations):
                self._ids_by_code.setdefault(code, []).append(category.id)
                if "-" in code.replace("–", "-") and (range_match := RANGE.fullmatch(code)):
                    ranges.add((float(range_match[2]), float(range_match[3]), code, range_match[1]))
        # Ranges are bucketed by letter prefix and power-of-two width, so that bisection finds those around a value.
        self._ranges: dict[str, dict[int, list[tuple[float, float, str]]]] = {}
        for low, high, code, letters in sorted(ranges):
            if low <= high < MAX_RANGE_BOUND:
                width_bound = 1 << int(high - low).bit_length()
                self._ranges.setdefault(letters, {}).setdefault(width_bound, []).append((low, high, code))
        links = [
            (code, parent_code)
            for category in taxonomy
            for parent in category.parents[:1]
            for code in _get_codes(category, has_notations)[:1]
            for parent_code in _get_codes(taxonomy[parent], has_notations)[:1]
        ]
        # In a prefix hierarchy each additional character is a narrower class: 84.21 under 84.2, FBA under FB.
        # LCC is not one: E456 is not under E45.
        prefix_link_count = sum(
            code.startswith(parent_code) and code[len(parent_code) :][:1].isalnum()
            for code, parent_code in links
            if not (parent_code.isalpha() and (LCC_SUBCLASS.fullmatch(code) or _CALL_NUMBER.match(code)))
        )
        self._is_prefix_hierarchy = prefix_link_count > 0.3 * len(links)
        has_dotted_hierarchy = any(code.startswith(parent_code + ".") for code, parent_code in links)
        sequence_length = sum(1 for _ in takewhile(self._ids_by_code.__contains__, map(str, count(1))))
        # Consecutive ids from 1 are row numbers, unless they are the nine main classes of a decimal scheme.
        if (
            sequence_length > 1
            and sequence_length != 9
            and not (has_notations or has_dotted_hierarchy or self._is_prefix_hierarchy or "0" in self._ids_by_code)
        ):
            self._ids_by_code = {code: ids for code, ids in self._ids_by_code.items() if not code.isdecimal()}

    def find_nearest(self, label: str) -> tuple[list[str], bool]:
        """Return (ids, is_exact) for the narrowest class that contains `label`; ([], False) if there is none."""
        for distance, code in enumerate(self._iterate_candidate_codes(strip_class_number(label))):
            if code in self._ids_by_code:
                return self._ids_by_code[code], not distance
        return [], False

    def find_ranges(self, number: str) -> list[str]:
        """Return the ids of the ranges that contain the LCC or Dewey class `number`, narrowest first."""
        match = re.fullmatch(r"([A-Z]*)(\d+(?:\.\d+)?)", number)
        codes = self._find_ranges(match[1], float(match[2])) if match else []
        return [self._ids_by_code[code][0] for code in codes]

    def _iterate_candidate_codes(self, number: str) -> Iterator[str]:
        """Yield the codes of the classes that could contain `number`, narrowest first."""
        if dewey := _DEWEY.match(number):
            yield from self._iterate_decimal_codes(dewey[1], dewey[2] or "")
            return
        if dotted := _DOTTED.match(number):
            code = dotted[1]
            for end in range(len(code), 0, -1):
                is_segment_end = end == len(code) or code[end] == "."
                if is_segment_end or (self._is_prefix_hierarchy and code[end - 1].isdigit()):
                    yield code[:end]
        if call_number := _CALL_NUMBER.match(number):
            letters = call_number[1]
            yield from (letters + call_number[2], letters + call_number[2].partition(".")[0])
            yield from self._find_ranges(letters, float(call_number[2]))
        elif re.fullmatch("[A-Z]{2,6}", number):
            letters = number
        else:
            return
        yield letters
        if self._is_prefix_hierarchy or LCC_SUBCLASS.fullmatch(letters):
            yield from (letters[:end] for end in range(len(letters) - 1, 0, -1))

    def _iterate_decimal_codes(self, integer_part: str, fraction: str) -> Iterator[str]:
        for end in range(len(fraction), 0, -1):
            yield f"{integer_part}.{fraction[:end]}"
        yield integer_part
        range_codes = self._find_ranges("", float(f"{integer_part}.{fraction.replace('.', '')}0"))
        yield from self._find_ranges("", float(integer_part), width_limit=9)
        yield from (integer_part[:2] + "0", integer_part[:2], *range_codes, integer_part[0] + "00", integer_part[0])

    def _find_ranges(self, letters: str, value: float, width_limit: float = float("inf")) -> list[str]:
        """Return the range codes, such as HJ2005-2216, that contain `value`, narrowest first."""
        matches = []
        for width_bound, ranges in self._ranges.get(letters, {}).items():
            start = bisect_left(ranges, int(value) - width_bound, key=itemgetter(0))
            nearby_ranges = ranges[start : bisect_right(ranges, value, key=itemgetter(0))]
            matches += [(high - low, code) for low, high, code in nearby_ranges if value <= high or int(value) == high]
        return [code for width, code in sorted(matches) if width < width_limit]


def strip_class_number(label: str) -> str:
    """Return `label` without a scheme prefix, such as `ddc:`, and without segmentation marks."""
    prefix = _SCHEME_NAME.match(label)
    return _SEGMENTATION.sub("", label[prefix.end() if prefix else 0 :].strip())[:MAX_CLASS_NUMBER_LENGTH]


def _get_codes(category: Category, has_notations: bool) -> list[str]:
    """Return the notation (or the id, unless `has_notations`) of `category` and its aliases that are class codes."""
    primary_code = category.notation if has_notations else category.id
    alias_codes = (alias for alias in category.aliases if alias[-1:].isdigit() and _DOTTED.fullmatch(alias))
    return [primary_code, *alias_codes] if primary_code else list(alias_codes)
