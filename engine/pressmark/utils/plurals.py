"""Counts with their singular or plural noun."""


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return "1 file" or "1,200 files"; `plural` defaults to `noun` + "s"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
