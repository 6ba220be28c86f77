"""Keeps the meaning of stored record labels that a new taxonomy version would match differently.

After a renumbering, the label "2" of a stored record still denotes the category that had that number. The category
holds a pin for it: the label, and a fingerprint of each document's key and labels. A record that is imported again
with other labels has another fingerprint, so it is matched by the current numbers.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from pressmark.documents import Document, qualify_label
from pressmark.label_matching.matcher import LabelMatcher
from pressmark.project.reconciliation.taxonomy_merge import MergedTaxonomy
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.project.types.record import Record
from pressmark.taxonomy import Taxonomy


def apply_pins(records: Mapping[int, Record], taxonomy_index: TaxonomyIndex) -> Mapping[int, Record]:
    """Return `records`, by document key, with each pinned label replaced by its category's id, or dropped."""
    if not taxonomy_index.pinned_ids:
        return records

    def rewrite_labels(document_key: int, document: Document) -> Document:
        labels_by_scheme, origins = dict(document.labels), dict(document.origins or {})
        for scheme, labels in document.labels.items():
            if pinned_ids := get_pinned_ids(document_key, labels, taxonomy_index):
                captions = document.label_captions or {}  # a caption identifies the category whatever its number
                names = {
                    label: label if qualify_label(scheme, label) in captions else pinned_ids.get(label, label)
                    for label in labels
                }
                labels_by_scheme[scheme] = tuple(filter(None, names.values()))
                origins = {names.get(label, label): origin for label, origin in origins.items()}
        if labels_by_scheme == document.labels:
            return document
        return replace(document, labels=labels_by_scheme, origins=origins or document.origins)

    return {
        key: replace(
            record,
            document=rewrite_labels(key, record.document),
            label_rows=tuple(rewrite_labels(key, row) for row in record.label_rows),
        )
        for key, record in records.items()
    }


def get_pinned_ids(document_key: int, labels: tuple[str, ...], taxonomy_index: TaxonomyIndex) -> dict[str, str]:
    """Return label -> category id ("" if it has none) for those `labels` of one scheme of a record that are pinned."""
    pins = taxonomy_index.pinned_ids
    if pins.keys().isdisjoint(labels):
        return {}
    fingerprint = _compute_fingerprint(document_key, labels)
    return {label: pins[label][fingerprint] for label in labels if fingerprint in pins.get(label, ())}


def add_pins(merged: MergedTaxonomy, old_index: TaxonomyIndex, records: Mapping[int, Record]) -> None:
    """Add to `merged.versions` the pins for the labels of `records` whose match would otherwise shift."""
    versions = merged.versions
    pins: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))  # by category id and label
    for old_id, version in old_index.get_local_versions().items():
        if old_id not in merged.new_ids and old_id in merged.successor_ids:
            for label, fingerprints in version.local.pinned_labels.items():
                pins[merged.successor_ids[old_id]][label] += fingerprints
    labels = {label for _, scheme_labels in _iterate_labels(records) for label in scheme_labels}
    shifted_ids = _find_shifted_labels(merged, old_index, labels)
    for document_key, scheme_labels in _iterate_labels(records) if shifted_ids else ():
        for label in shifted_ids.keys() & scheme_labels:
            fingerprint = _compute_fingerprint(document_key, scheme_labels)
            if fingerprint not in old_index.pinned_ids.get(label, ()):
                pins[shifted_ids[label]][label].append(fingerprint)
    for category_id, new_pins in pins.items():
        local = versions[category_id].local
        combined = {label: (*local.pinned_labels.get(label, ()), *values) for label, values in new_pins.items()}
        local = replace(local, pinned_labels={**local.pinned_labels, **combined})
        versions[category_id] = versions[category_id]._replace(local=local)


def _find_shifted_labels(merged: MergedTaxonomy, old_index: TaxonomyIndex, labels: Collection[str]) -> dict[str, str]:
    """Map each of `labels` that would be matched to another concept than before to the new id of the former one."""
    has_same_ids = all(merged.new_ids.get(key) == key for key in (*old_index.taxonomy.index, *old_index.tombstones))
    if not labels or (has_same_ids and all(merged.versions[old.id].category == old for old in old_index.taxonomy)):
        return {}
    new_taxonomy = _build_matching_taxonomy(merged.versions)
    old_matcher, new_matcher = LabelMatcher(old_index.matching_taxonomy), LabelMatcher(new_taxonomy)
    shifted_ids = {}
    for label in labels:
        if (old_id := old_matcher.match(label).category_id) is None:
            continue
        expected_id = merged.successor_ids.get(old_id) or merged.new_ids.get(old_id)
        new_id = new_matcher.match(label).category_id
        if expected_id is None or new_id == expected_id:
            continue
        if not merged.is_renumbered and new_id is not None and expected_id in new_taxonomy.get_ancestors(new_id):
            continue  # the new version has a narrower category for the label
        if merged.versions[expected_id].state is not CategoryState.INACTIVE or (merged.is_renumbered and new_id):
            shifted_ids[label] = expected_id
    return shifted_ids


def _build_matching_taxonomy(versions: Mapping[str, CategoryVersion]) -> Taxonomy:
    return Taxonomy.from_validated(
        tuple(
            replace(version.category, parents=()) if version.state else version.category
            for version in versions.values()
            if version.state is not CategoryState.INACTIVE
        )
    )


def _iterate_labels(records: Mapping[int, Record]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield (document key, labels) for each scheme of each record and label row."""
    for document_key, record in records.items():
        for document in (record.document, *record.label_rows):
            for labels in document.labels.values():
                yield document_key, labels


def _compute_fingerprint(document_key: int, labels: tuple[str, ...]) -> int:
    return int.from_bytes(hashlib.blake2b(ascii((document_key, sorted(labels))).encode(), digest_size=6).digest())
