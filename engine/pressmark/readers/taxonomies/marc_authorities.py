"""Parser for MARC 21 authority and classification records, and UNIMARC authority records."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from pressmark.readers.taxonomies.builder import deduplicate_names, summarize_names
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.marc_headings import SUBDIVISION_CODES, encode_heading
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import normalize_label

RECORD_TYPES = ("z", "w")  # leader/06: authority, classification
_DEPRECATED_STATUSES = ("d", "o", "s", "x")  # leader/05
_REFERENCE_RECORD_KINDS = ("b", "c")  # 008/09: the heading is a cross-reference, not an established heading
_SOURCE_CODES = {"a": "lcsh", "b": "lcshac", "c": "mesh", "d": "nal", "k": "cash", "r": "aat", "v": "rvm"}  # 008/11
_CONTROL_CODES = "iw0123456789"
_GND_BROADER_CODES = ("obal", "obge", "obin", "obpa")
_UNIMARC_TAGS = {"300": "680", "330": "680", "035": "035"}
_UNIMARC_CODES = {"5": "w", "3": "0", "j": "v", "y": "z", "z": "y"}

type Subfields = list[tuple[str, str]]


class MarcRecord(NamedTuple):
    leader: str
    control_fields: dict[str, str]
    fields: list[tuple[str, Subfields]]
    indicators: Mapping[str, str] | None = None  # by tag; None if the record was converted from UNIMARC

    def get_fields(self, tag_prefix: str) -> list[Subfields]:
        """Return the subfields of each data field whose tag starts with `tag_prefix`."""
        return [subfields for tag, subfields in self.fields if tag.startswith(tag_prefix)]

    def get_values(self, tag_prefix: str, codes: str) -> list[str]:
        """Return the non-empty values of the subfields in `codes`, over all fields that match `tag_prefix`."""
        return [value for subfields in self.get_fields(tag_prefix) for value in _get_subfield_values(subfields, codes)]


def convert_unimarc_record(record: MarcRecord) -> MarcRecord:
    """Return a UNIMARC authority record with the tags and codes of MARC 21, and any other record unchanged.

    MARC 21 holdings have the same record types (leader/06 x and y), but no heading in 2XX.
    """
    if record.leader[6:7] not in ("x", "y") or not record.get_fields("2") or record.get_fields("85"):
        return record
    fields = []
    for tag, subfields in record.fields if record.leader[6] == "x" else ():  # type y is a cross-reference
        # Headings of all kinds are treated alike, so the last two digits of their tags do not matter.
        if new_tag := {"2": "150", "4": "450", "5": "550", "7": "750"}.get(tag[:1]) or _UNIMARC_TAGS.get(tag):
            fields.append((new_tag, [(_UNIMARC_CODES.get(code, code), value) for code, value in subfields]))
    return MarcRecord(f"{record.leader[:6]}z{record.leader[7:]}", {"001": record.control_fields.get("001", "")}, fields)


def parse_authority_records(records: Iterable[MarcRecord], warnings: list[str]) -> Iterator[Category]:
    """Yield the categories of `records`. Undefined broader terms are added as roots, with a message in `warnings`."""
    headings: list[tuple[Category, list[tuple[str, Subfields]]]] = []
    subdivisions: list[MarcRecord] = []
    for record in records:
        if record.leader[6:7] == "w":
            yield from _parse_classification_record(record)
        elif record.leader[6:7] == "z" and record.get_fields("18"):
            subdivisions.append(record)
        elif (
            record.leader[6:7] == "z"
            and record.get_fields("1")
            and record.control_fields.get("008", "")[9:10] not in _REFERENCE_RECORD_KINDS
        ):
            headings.append((_parse_authority_record(record), list(_iter_relations(record))))
    if not headings:
        headings = [(_parse_authority_record(record), list(_iter_relations(record))) for record in subdivisions]
    elif subdivisions:  # "--History" qualifies other headings, and must not compete with the heading "History"
        names = [_format_heading(record.get_fields("18")[0]) for record in subdivisions]
        warnings.append(f"Subdivision records (18X) were left out: {summarize_names(names)}.")
    ids = _index_ids_by_name([category for category, _ in headings])
    parents: dict[str, list[str]] = {category.id: [] for category, _ in headings}
    successors = {}
    placeholders: dict[str, Category] = {}
    for category, relations in headings:
        for relation, subfields in relations:
            name = _format_heading(subfields)
            target_id = next(
                (ids[key] for key in map(normalize_label, [*_get_subfield_values(subfields, "0"), name]) if key in ids),
                "",
            )
            if relation == "broader" and (target_id or name):
                parents[category.id].append(
                    target_id or placeholders.setdefault(normalize_label(name), Category(name, name)).id
                )
            elif relation == "narrower" and target_id:
                parents[target_id].append(category.id)
            elif relation == "successor" and target_id != category.id:
                successors[category.id] = target_id
    for category, _ in headings:
        # The heading that replaces another lists the old one as a see-from reference.
        successor = (
            successors.get(category.id) or ids.get(normalize_label(category.label), "") if category.deprecated else ""
        )
        yield replace(
            category, parents=deduplicate_names(parents[category.id]), successor=successor * (successor != category.id)
        )
    if placeholders:
        names = [category.label for category in placeholders.values()]
        warnings.append(
            f"Broader terms that have no record of their own were added at the top level: {summarize_names(names)}."
        )
        yield from placeholders.values()


def _index_ids_by_name(categories: list[Category]) -> dict[str, str]:
    """Map each normalized id, label, synonym and alias to a category id; active categories take precedence."""
    ids: dict[str, str] = {}
    active = [category for category in categories if not category.deprecated]
    for category in [*active, *categories]:
        ids.setdefault(normalize_label(category.id), category.id)
    for category in active:
        ids.setdefault(normalize_label(category.label), category.id)
    for category in [*active, *categories]:
        for name in (category.label, *category.synonyms, *category.aliases):
            ids.setdefault(normalize_label(name), category.id)
    return ids


def _parse_authority_record(record: MarcRecord) -> Category:
    label = _format_heading(record.get_fields("1")[0])
    control_number = "".join(record.control_fields.get("001", "").split())
    other_numbers = ["".join(value.split()) for value in record.get_values("010", "a") + record.get_values("035", "a")]
    qualified_number = (
        f"({record.control_fields['003'].strip()}){control_number}"
        if control_number and "003" in record.control_fields
        else ""
    )
    category_id = control_number or next(iter(other_numbers), label)
    linked_names = [
        name
        for subfields in record.get_fields("7")
        for name in (_format_heading(subfields), *_get_subfield_values(subfields, "0"))
    ]
    qualified_names = [  # the GND displays the qualifier in $g in angle brackets or parentheses
        label.removesuffix(qualifier) + template.format(qualifier)
        for qualifier in record.get_values("1", "g")
        for template in ("<{}>", "({})")
        if label.endswith(qualifier)
    ]
    return Category(
        category_id,
        label or category_id,
        synonyms=deduplicate_names(map(_format_heading, record.get_fields("4")), label),
        scope_note=" ".join(record.get_values("680", "ia") or record.get_values("677", "a")),
        deprecated=record.leader[5:6] in _DEPRECATED_STATUSES,
        aliases=deduplicate_names(
            (qualified_number, *other_numbers, *record.get_values("024", "a0"), *linked_names, *qualified_names),
            category_id,
            label,
        ),
        marc_heading=_encode_heading(record),
    )


def _encode_heading(record: MarcRecord) -> str:
    if record.indicators is None:
        return ""
    tag, subfields = next(field for field in record.fields if field[0].startswith("1"))
    source_code = _SOURCE_CODES.get(record.control_fields.get("008", "")[11:12]) or "".join(
        record.get_values("040", "f")[:1]
    )
    heading_subfields = [(code, value) for code, value in subfields if code not in _CONTROL_CODES]
    return encode_heading(tag, record.indicators[tag], source_code, heading_subfields)


def _iter_relations(record: MarcRecord) -> Iterator[tuple[str, Subfields]]:
    for subfields in record.get_fields("5"):
        relation_code = "".join(_get_subfield_values(subfields, "w"))[:1]
        if relation_code == "g" or any(value in _GND_BROADER_CODES for value in _get_subfield_values(subfields, "4")):
            yield "broader", subfields
        elif relation_code == "h":
            yield "narrower", subfields
    for subfields in record.get_fields("682"):
        if len(_get_subfield_values(subfields, "a")) < 2:
            yield "successor", subfields


def _parse_classification_record(record: MarcRecord) -> Iterator[Category]:
    for subfields in record.get_fields("153")[:1]:
        notation = "-".join(_get_subfield_values(subfields, "a")[:1] + _get_subfield_values(subfields, "c")[:1])
        parent_notation = ""
        for code, value in subfields:  # $e repeats from the top level down; $f ends the span of the preceding $e
            if code in ("e", "f"):
                parent_notation = (parent_notation + "-") * (code == "f") + normalize_name(value)
        # subfield z marks an auxiliary table number, not a class
        if notation and not _get_subfield_values(subfields, "z"):
            yield Category(
                notation,
                " ".join(_get_subfield_values(subfields, "j")) or notation,
                deduplicate_names([parent_notation]),
                deduplicate_names(map(_format_heading, record.get_fields("75"))),
                notation,
                " ".join(record.get_values("680", "iat")),
                record.leader[5:6] in _DEPRECATED_STATUSES,
            )


def _get_subfield_values(subfields: Subfields, codes: str) -> list[str]:
    return [normalize_name(value) for code, value in subfields if code and code in codes and value.strip()]


def _format_heading(subfields: Subfields) -> str:
    heading = ""
    for code, value in subfields:
        if code not in _CONTROL_CODES:
            heading += ("--" if code in SUBDIVISION_CODES else " ") * bool(heading) + normalize_name(value)
    return re.sub(r"(?<=[^\W\d]{4})\.$", "", heading.strip())
