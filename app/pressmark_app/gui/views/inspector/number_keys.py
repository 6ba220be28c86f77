"""Assigns the number keys to the rows of the explanation tree."""

from collections.abc import Mapping, Sequence

type RowKey = tuple[int, str]  # scheme key, category id

KEY_COUNT = 9


def assign_numbers(
    row_keys: Sequence[RowKey], scheme_keys: Sequence[int], previous: Mapping[RowKey, int]
) -> dict[RowKey, int]:
    """Return the number, from 1 to KEY_COUNT, of as many of `row_keys` as can have one.

    Each scheme has a fixed range, such as 1 to 5 and 6 to 9, so that a long list in one scheme does not displace
    another. Rows beyond their range get the numbers that remain. Rows keep their `previous` numbers.
    """
    numbers = {row_key: previous[row_key] for row_key in row_keys if row_key in previous}
    for is_within_range in (True, False):
        for number in range(1, KEY_COUNT + 1):
            owner_key = scheme_keys[(number - 1) * min(len(scheme_keys), KEY_COUNT) // KEY_COUNT]
            candidates = (
                key for key in row_keys if key not in numbers and (key[0] == owner_key or not is_within_range)
            )
            if number not in numbers.values() and (row_key := next(candidates, None)):
                numbers[row_key] = number
    return numbers
