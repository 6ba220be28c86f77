"""Finds the records in parsed JSON, and flattens their nested values to text by the roles of the keys."""

import re
from functools import lru_cache
from typing import Any

from pressmark.documents import LEARNED_FIELDS, TEXT_FIELDS
from pressmark.readers.profiles.field_roles import IGNORED, infer_role_from_name
from pressmark.readers.profiles.weak_guesses import is_qualifier_name

type JsonObject = dict[str, Any]

_MAX_DEPTH = 8
_SAMPLE_ITEM_COUNT = 5
_METADATA_KEYS = frozenset(("metadata", "attributes", "fields", "properties", "_source"))  # the record's own fields
_RECORD_LIST_KEYS = frozenset(("records", "items", "results", "docs", "documents", "hits", "data", "entries"))
_VALUE_KEYS = ("value", "@value", "#text", "rendered")
_NAME_KEYS = ("label", "prefLabel", "name", "display_name", "title", "text")
_REFERENCE_KEYS = ("notation", "code", "@id", "ref", "id")
_LANGUAGE_TAG = re.compile(r"(?!id$)[a-z]{2}(?:[-_]\w+)?|eng|ger|deu|fre|fra|spa|und|none")


@lru_cache(maxsize=4096)
def get_key_role(key: str) -> str:
    """Return the role that `key` implies, IGNORED for administrative metadata, or "" if it is unknown."""
    return IGNORED if is_qualifier_name(key) else infer_role_from_name(key)


def is_column_key(key: str) -> bool:
    """Return whether `key` has a known role, which a table reader infers from the column name too."""
    return get_key_role(key) == infer_role_from_name(key) != ""


def find_records(content: object) -> list[object]:
    """Return the records in `content`, descending through envelope objects such as API responses."""
    while isinstance(content, dict):
        containers = {key: value for key, value in content.items() if isinstance(value, list | dict) and value}
        record_lists = [
            value for key, value in containers.items() if key in _RECORD_LIST_KEYS and _lists_records(value)
        ]
        if record_lists and not any(get_key_role(key) == "labels" for key in content):
            return list(max(record_lists, key=_measure_text))
        if not containers or _has_text(content) or _has_text(_convert_pairs(content.get("metadata"))):
            break
        records = {key: value for key, value in containers.items() if _has_text(value)}
        if len(records) > max(1, len(containers) / 2) and not any(map(_lists_records, containers.values())):
            return [{"id": key} | record for key, record in records.items()]  # type: ignore[operator]
        content = max(containers.values(), key=_measure_text)
    return content if isinstance(content, list) else [content]


class JsonFlattener:
    """Flattens records, and counts the nested objects that are omitted because they are not public."""

    def __init__(self) -> None:
        self.private_count = 0

    def flatten_record(self, record: JsonObject, all_keys: bool = False) -> dict[str, str]:
        """Return the text of each key of `record` that has a role (or of `all_keys`), with one paragraph per value."""
        cells = {}
        for key, value in _lift_fields(record).items():
            role = get_key_role(key)
            if not (role or all_keys):
                continue
            if type(value) is not str:
                is_flat = type(value) is list and {*map(type, value)} == {str}  # fast path
                texts = value if is_flat else self._extract_texts(value, role, 0)
                if role == "title" and texts[1:]:
                    cells[f"{key} note"] = "\n\n".join(texts[1:])
                separator = "; " if role == "author" else "\n\n"
                value = separator.join(texts[:1] if role in ("title", "id", "date", "isbn") else texts)
            cells[key] = value if value.isascii() else value.encode("utf-8", "replace").decode()  # lone surrogates
        return cells

    def _extract_texts(self, value: object, role: str, depth: int) -> list[str]:
        """Return the texts in `value` that have the role `role`; those with another role are never included."""
        if not isinstance(value, list | dict):
            return [] if value is None or value == "" else [str(value)]
        if depth > _MAX_DEPTH:
            return []
        if isinstance(value, list):
            return [text for item in value for text in self._extract_texts(item, role, depth + 1)]
        if value.get("staffOnly") is True or value.get("publish") is False:  # FOLIO and ArchivesSpace
            self.private_count += role in (*LEARNED_FIELDS, "labels")
            return []
        if role in TEXT_FIELDS and _is_inverted_index(value):
            positions = {int(position): word for word, items in value.items() for position in items}
            return [" ".join(word for _, word in sorted(positions.items()))]
        if value and all(map(_LANGUAGE_TAG.fullmatch, value)):
            translations = value.get("en") or next(filter(None, value.values()), None)
            return self._extract_texts(translations if role == "labels" else list(value.values()), role, depth + 1)
        if role == "author" and isinstance(value.get("family"), str):
            return [", ".join(str(value[key]) for key in ("family", "given") if value.get(key))]
        if role == "labels" and (uri := value.get("uri")) and isinstance(uri, str):
            return [uri]
        container_keys = [key for key, item in value.items() if isinstance(item, list | dict) and not get_key_role(key)]
        if role in TEXT_FIELDS:
            keys = [key for key in value if key in (*_VALUE_KEYS, *container_keys) or get_key_role(key) in TEXT_FIELDS]
            return self._extract_texts([value[key] for key in keys], role, depth)
        role_keys = sorted((key for key in value if get_key_role(key) == role), key=_is_reference_key)
        references = _REFERENCE_KEYS if role == "labels" else ()
        named_keys = [key for key in role_keys if not _is_reference_key(key)]
        for key in (*_VALUE_KEYS, *_NAME_KEYS, *named_keys):
            if key in value and (texts := self._extract_texts(value[key], role, depth + 1)):
                return texts
        return self._extract_texts([value[key] for key in container_keys], role, depth) or self._extract_texts(
            next((value[key] for key in (*references, *role_keys) if key in value), None), role, depth + 1
        )


def _lift_fields(record: JsonObject, depth: int = 0) -> JsonObject:
    """Return `record` with the fields of the nested objects that describe the same item, not a related one."""
    nested = [key for key, value in record.items() if type(value) is dict or key in _METADATA_KEYS]
    if not nested or depth > _MAX_DEPTH:
        return record
    fields, related = dict(record), {}
    for key in nested:
        role, child = "" if key in _METADATA_KEYS else get_key_role(key), _convert_pairs(record[key])
        if not isinstance(child, dict) or role not in ("", "body"):
            continue
        child = _lift_fields(child, depth + 1)
        if key in _METADATA_KEYS:
            del fields[key]
            fields |= child
        elif any(name in ("id", "label") or get_key_role(name) == "title" for name in child):
            related[key] = child
        else:  # a group of fields, such as "details"
            roles = ("labels",) if role else ("labels", *TEXT_FIELDS)
            fields = {name: value for name, value in child.items() if get_key_role(name) in roles} | fields
    if related and not _has_text(fields):  # `record` is a wrapper, such as a search hit
        key = max(related, key=lambda name: _measure_text(related[name]))
        del fields[key]
        fields = related[key] | fields
    return fields


def _convert_pairs(value: object) -> object:
    """Return a list of {"key": ..., "value": ...} objects as one object, and any other `value` unchanged."""
    if not isinstance(value, list) or not all(isinstance(item, dict) and "value" in item for item in value):
        return value
    fields: dict[str, list[object]] = {}
    for item in value:
        fields.setdefault(str(item.get("key") or item.get("name") or item.get("field")), []).append(item["value"])
    return fields


def _is_inverted_index(value: JsonObject) -> bool:
    """Return whether `value` maps words to their positions in a text, as OpenAlex stores an abstract."""
    return len(value) > 1 and all(
        type(items) is list and all(str(item).isdecimal() and len(str(item)) < 7 for item in items)
        for items in value.values()
    )


def _is_reference_key(key: str) -> bool:
    return key.endswith(("Id", "_id", "ID"))


def _has_text(item: object) -> bool:
    """Return whether `item` is an object with a title or text of its own."""
    return isinstance(item, dict) and any(
        (type(value) is str and get_key_role(key) in LEARNED_FIELDS)
        or (value and get_key_role(key) == "title" and not _lists_records(value))
        for key, value in item.items()
    )


def _lists_records(value: object) -> bool:
    """Return whether `value` is a list whose first object has a title or text, and another field with a role."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    roles = set(map(get_key_role, value[0])) - {"", IGNORED, "notes"}
    return len(roles) > 1 and not roles.isdisjoint(LEARNED_FIELDS)


def _measure_text(value: object, is_text: bool = False, depth: int = 0) -> float:
    """Return the estimated length of the titles and texts in `value`; `is_text` is whether its key names one."""
    if isinstance(value, str):
        return len(value) * is_text
    if not isinstance(value, list | dict) or not value or depth > 2 * _MAX_DEPTH:
        return 0
    if isinstance(value, list):
        sample = value[:_SAMPLE_ITEM_COUNT]
        return sum(_measure_text(item, is_text, depth + 1) for item in sample) * len(value) / len(sample)
    return sum(
        _measure_text(item, is_text or get_key_role(key) in LEARNED_FIELDS, depth + 1) for key, item in value.items()
    )
