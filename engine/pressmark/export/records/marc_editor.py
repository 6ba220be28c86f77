"""Applies label updates to the fields of a MARC 21 record."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.marc_record import FIRST_DATA_TAG, Field, MarcRecord, join_subfields, split_subfields
from pressmark.export.records.updates import AddedLabel, LabelUpdate
from pressmark.readers.profiles.marc_provenance import GENERATION_PROCESS, PROVENANCE_TAG, parse_link_number

_ALTERNATE_SCRIPT_TAG = "880"
_FULLY_MACHINE_GENERATED = "0 "  # the indicators of field 883


@dataclass(slots=True)
class EditedRecord:
    record: MarcRecord
    added_count: int = 0  # labels, not fields
    removed_count: int = 0
    unfound_labels: list[str] = field(default_factory=list)  # to be removed, but in no field that holds labels


def apply_updates(record: MarcRecord, updates: Sequence[LabelUpdate], reader: MarcLabelReader) -> EditedRecord:
    """Return a copy of `record` with `updates`. A label that the record already has is not added again."""
    edited = EditedRecord(replace(record, fields=list(record.fields)))
    fields = edited.record.fields
    for update in updates:
        if update.confirmed:
            _remove_provenance(edited.record, update, reader)
        removed_indices = _remove_labels(edited, update, reader) if update.removed else []
        dependent_indices = _find_dependent_fields(fields, removed_indices) if removed_indices else []
        new_fields: list[Field] = []
        for label in update.added:
            coded_field = label.coding.tag, join_subfields(label.coding.indicators, label.coding.subfields)
            if _has_field(fields, coded_field, removed_indices) or coded_field in new_fields:
                continue
            edited.added_count += 1
            if not label.is_confirmed:
                link_number = 1 + max(map(_get_last_link_number, (*fields, *new_fields)), default=0)
                coded_field, provenance_field = _build_linked_fields(label, link_number)
                new_fields.append(provenance_field)
            # The order of headings is meaningful, so a replacement takes the position of a removed heading.
            if (index := next((i for i in removed_indices if fields[i][0] == coded_field[0]), None)) is None:
                new_fields.append(coded_field)
            else:
                fields[index] = coded_field
                removed_indices.remove(index)
        for index in sorted({*removed_indices, *dependent_indices}, reverse=True):
            del fields[index]
        for new_field in new_fields:
            fields.insert(_find_insertion_index([tag for tag, _ in fields], new_field[0]), new_field)
    return edited


def _remove_labels(edited: EditedRecord, update: LabelUpdate, reader: MarcLabelReader) -> list[int]:
    """Take `update.removed` out of the fields that have other labels too; return the indices of the other fields."""
    fields, removed_indices, found_labels = edited.record.fields, [], set()
    for index, labels in list(reader.iterate_fields(edited.record, update.encoding.name)):
        if not (matches := set(labels).intersection(update.removed)):
            continue
        found_labels |= matches
        if len(matches) == len(labels):
            removed_indices.append(index)
            continue
        tag, (indicators, subfields) = fields[index][0], split_subfields(fields[index][1])
        remaining, is_removed = [], False
        for code, value in subfields:
            if code == "a":
                subfield_labels = reader.read_field((tag, join_subfields(indicators, [(code, value)])))
                is_removed = any(not matches.isdisjoint(items) for items in subfield_labels.values())
            if not (is_removed and code in "ab"):  # subfield b is the item number of the preceding class number
                remaining.append((code, value))
        fields[index] = tag, join_subfields(indicators, remaining)
    edited.removed_count += len(found_labels)
    edited.unfound_labels += [label for label in update.removed if label not in found_labels]
    return removed_indices


def _find_dependent_fields(fields: Sequence[Field], removed_indices: Collection[int]) -> list[int]:
    """Return the indices of the 880 and 883 fields that refer only to the fields at `removed_indices`."""
    linkages = {
        f"{fields[index][0]}-{value[4:].partition('/')[0]}"
        for index in removed_indices
        for value in _get_values(fields[index], "6")
    }
    removed_links = {number for index in removed_indices for number in _get_link_numbers(fields[index])}
    for index, item in enumerate(fields):
        if index not in removed_indices and item[0] not in (PROVENANCE_TAG, _ALTERNATE_SCRIPT_TAG):
            removed_links -= _get_link_numbers(item)
    return [
        index
        for index, item in enumerate(fields)
        if (item[0] == PROVENANCE_TAG and (links := _get_link_numbers(item)) and links <= removed_links)
        or (item[0] == _ALTERNATE_SCRIPT_TAG and any(v.partition("/")[0] in linkages for v in _get_values(item, "6")))
    ]


def _remove_provenance(record: MarcRecord, update: LabelUpdate, reader: MarcLabelReader) -> None:
    """Remove Pressmark's links from the fields of `update.confirmed`, and the 883 fields that nothing links to."""
    fields = record.fields
    own_indices = [
        index
        for index, item in enumerate(fields)
        if item[0] == PROVENANCE_TAG and any(v.strip().startswith(GENERATION_PROCESS) for v in _get_values(item, "a"))
    ]
    own_links = {number for index in own_indices for number in _get_link_numbers(fields[index])}
    for index, labels in list(reader.iterate_fields(record, update.encoding.name)):
        if set(labels).issubset(update.confirmed):
            indicators, subfields = split_subfields(fields[index][1])
            remaining = [item for item in subfields if item[0] != "8" or parse_link_number(item[1]) not in own_links]
            fields[index] = fields[index][0], join_subfields(indicators, remaining)
    used_links = {number for item in fields if item[0] != PROVENANCE_TAG for number in _get_link_numbers(item)}
    for index in reversed(own_indices):
        if used_links.isdisjoint(_get_link_numbers(fields[index])):
            del fields[index]


def _build_linked_fields(label: AddedLabel, link_number: int) -> tuple[Field, Field]:
    """Return the field of the unconfirmed `label`, and its 883 field."""
    link = "8", f"{link_number}\\p"
    provenance = [link, ("a", GENERATION_PROCESS)]
    if label.probability is not None:
        provenance.append(("c", f"{label.probability:.3f}"))
    return (
        (label.coding.tag, join_subfields(label.coding.indicators, [link, *label.coding.subfields])),
        (PROVENANCE_TAG, join_subfields(_FULLY_MACHINE_GENERATED, provenance)),
    )


def _has_field(fields: Sequence[Field], expected: Field, ignored_indices: Collection[int]) -> bool:
    """Return whether one of `fields` equals `expected`, apart from its links."""
    for index, (tag, content) in enumerate(fields):
        if tag == expected[0] and index not in ignored_indices:
            parts = (part for part in content.split(b"\x1f") if not part.startswith(b"8"))
            if b"\x1f".join(parts) == expected[1]:
                return True
    return False


def _find_insertion_index(tags: list[str], tag: str) -> int:
    """Return the index for a new field: after its equals, or else where the fewest `tags` are on the wrong side."""
    if tags == sorted(tags):
        return bisect_right(tags, tag)
    if tag in tags:
        return len(tags) - tags[::-1].index(tag)
    scores = list(accumulate((1 if other < tag else -1 for other in tags), initial=0))
    return scores.index(max(scores))


def _get_values(item: Field, code: str) -> list[str]:
    if item[0] < FIRST_DATA_TAG or b"\x1f" + code.encode() not in item[1]:
        return []
    return [value for other_code, value in split_subfields(item[1])[1] if other_code == code]


def _get_link_numbers(item: Field) -> set[int]:
    return set(map(parse_link_number, _get_values(item, "8"))) - {0}


def _get_last_link_number(item: Field) -> int:
    return max(_get_link_numbers(item), default=0) if b"\x1f8" in item[1] else 0
