"""Reviews the roles inferred for JSON keys, and summarizes the keys for the import dialog."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from pressmark.documents import LEARNED_FIELDS
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.profiles.field_roles import IGNORED
from pressmark.readers.profiles.field_samples import FieldSummary
from pressmark.readers.profiles.json_fields import JsonFlattener, get_key_role
from pressmark.readers.profiles.weak_guesses import find_guess_warnings, is_standard_name
from pressmark.utils.normalization import normalize_whitespace
from pressmark.utils.plurals import format_count

JSON_RECORD_NAME = "json"  # the `record` of a profile for JSON
MAX_SUMMARIZED_RECORDS = 200
_MAX_SUMMARIZED_KEYS = 500
_INVALID_NAME_CHARACTER = re.compile(r"[^\w.-]|[^a-z0-9.\-\u00df-\u02ff\u037f-\u1fff\u3001-\ud7ff]")


def summarize_json_fields(rows: Iterable[Mapping[str, str]]) -> list[FieldSummary]:
    """Return a summary of each key that has text in the flattened `rows`, with its role in the absence of a profile."""
    summaries: dict[str, FieldSummary] = {}
    for row in rows:
        for key, text in row.items():
            if key not in summaries and len(summaries) < _MAX_SUMMARIZED_KEYS:
                role = get_key_role(key)
                summaries[key] = FieldSummary(get_element_name(key), (key,), role="" if role == IGNORED else role)
            if key in summaries and (sample := normalize_whitespace(text[:300])):
                summaries[key].count += 1
                summaries[key].samples.append(sample)
    fields = [summary for summary in summaries.values() if summary.samples]
    if "name" in summaries and sum(summary.role == "title" for summary in fields) > 1:
        summaries["name"].role = ""
    # The first rule for a title or an id has precedence, so a key that is named after its role comes first.
    return sorted(fields, key=lambda summary: summary.path != summary.role)


def review_inferred_roles(context: ReadContext, rows: Sequence[Mapping[str, str]]) -> None:
    """Mark the profile of `context` as inferred if the roles of the keys in the flattened `rows` are doubtful."""
    if not all(map(_has_certain_role, set().union(*rows))):
        context.guess_warnings = find_guess_warnings(summarize_json_fields(rows))
        context.is_profile_inferred = bool(context.guess_warnings)


def report_private_values(context: ReadContext, flattener: JsonFlattener) -> None:
    if flattener.private_count:
        context.report_skip(f"{format_count(flattener.private_count, 'value')} marked as staff-only or unpublished")


@lru_cache(maxsize=4096)
def _has_certain_role(key: str) -> bool:
    role = get_key_role(key)
    return is_standard_name(key, role) if role in (*LEARNED_FIELDS, "labels") else bool(role)


@lru_cache(maxsize=4096)
def get_element_name(key: str) -> str:
    """Return `key` as a lower-case XML name, with "_" for each character that is not valid in one."""
    name = _INVALID_NAME_CHARACTER.sub("_", key.lower())
    return name if name[:1].isalpha() or name[:1] == "_" else f"_{name}"
