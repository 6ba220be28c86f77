"""Computes the changes that write the labels of one scheme back into the documents' source records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from pressmark.documents import Document
from pressmark.export.options import ExportOptions
from pressmark.export.records.heading_coding import HeadingCoder
from pressmark.export.records.source_codes import build_encoding
from pressmark.export.records.update_builder import Decisions, UpdateBuilder
from pressmark.export.records.updates import RecordUpdate, SchemeEncoding, get_scheme_encoding, infer_vocabulary
from pressmark.known_schemes import KNOWN_SCHEMES
from pressmark.label_matching.matcher import LabelMatcher
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, resolve_scheme_names
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.reconciliation.pinned_labels import get_pinned_ids
from pressmark.project.reconciliation.source_recovery import SourceRecovery
from pressmark.project.state.label_selection import LabelSelection
from pressmark.project.state.scheme_snapshots import Snapshots
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.types.config import NO_SCHEME
from pressmark.project.types.int_map import as_ints, get_category_keys, get_document_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus
from pressmark.utils.label_normalization import normalize_label

_MAX_EXAMPLE_COUNT = 6
# Indexing a large taxonomy takes seconds, and the window previews one record at a time.
_matchers: WeakKeyDictionary[TaxonomyIndex, LabelMatcher] = WeakKeyDictionary()


def iterate_record_updates(
    snapshot: ProjectSnapshot,
    snapshots: Snapshots,
    options: ExportOptions,
    document_keys: IntArray | None = None,
    progress: Progress = NO_PROGRESS,
) -> Iterator[RecordUpdate]:
    """Yield one RecordUpdate for each existing document of `document_keys`, in order; None selects all.

    `options.labels` and `options.top` select the labels to add. Labels that the user removed are always removed.
    `snapshots` are those of all schemes.
    """
    selection, index = LabelSelection(snapshot, snapshots, document_keys, options), snapshot.taxonomy_index
    recovery = SourceRecovery(snapshot, progress)
    is_derived = snapshot.config.taxonomy_source is None
    deleted_ids = {key for key, version in index.tombstones.items() if not version.is_merged}
    former_names = _get_former_names(index, is_derived)
    if (matcher := _matchers.get(index)) is None:
        matcher = _matchers[index] = LabelMatcher(index.matching_taxonomy)
    coder = HeadingCoder(matcher, _ExampleFinder(snapshot, recovery).iterate_documents)
    builder = UpdateBuilder(matcher, coder, is_derived, former_names, deleted_ids)
    get_encodings = cache(partial(_get_encodings, snapshot))
    for batch_keys, batch_entries in selection.iterate_batches(selection.document_keys, False, progress):
        removed_ids, record_keys = _get_removed_ids(snapshot, batch_keys), snapshot.documents.get(batch_keys)
        columns = batch_keys.tolist(), record_keys.tolist(), snapshot.records.read_records(record_keys), batch_entries
        for document_key, record_key, record, entries in zip(*columns, strict=True):
            document, is_missing = recovery.complete_document(record_key, record.imported_document)
            encodings, other_encodings = get_encodings(document.default_scheme)
            pinned_ids: dict[str, str] = {}
            for encoding in encodings:
                pinned_ids |= get_pinned_ids(document_key, document.labels.get(encoding.name, ()), index)
            has_label_rows = bool(record.label_rows)
            decisions = Decisions(
                entries, removed_ids.get(document_key, ()), pinned_ids, has_label_rows, other_encodings
            )
            update = builder.build_record_update(document, encodings, decisions)
            yield replace(update, is_source_missing=True) if is_missing else update


class _ExampleFinder:
    """Finds the documents whose records have a category."""

    def __init__(self, snapshot: ProjectSnapshot, recovery: SourceRecovery) -> None:
        self._snapshot, self._recovery = snapshot, recovery
        self._examples: dict[int, Document] = {}  # by record key; one record is an example of several categories
        self._get_record_keys = cache(self._find_record_keys)

    @cached_property
    def _pairs(self) -> tuple[IntArray, IntArray]:
        """The category keys, sorted, and the record keys of the imported labels, including removed ones."""
        statuses = self._snapshot.label_statuses
        pair_keys = np.concatenate(
            [statuses.keys[statuses.values == status] for status in (LabelStatus.IMPORTED, LabelStatus.REMOVED)]
        )
        pair_keys = pair_keys[self._snapshot.documents.get(get_document_keys(pair_keys)) != 0]
        pair_keys = pair_keys[np.argsort(get_category_keys(pair_keys), kind="stable")]
        return get_category_keys(pair_keys), self._snapshot.documents.get(get_document_keys(pair_keys))

    def iterate_documents(self, category_id: str | None) -> Iterator[Document]:
        """Return up to _MAX_EXAMPLE_COUNT documents of the category, or of any category if `category_id` is None.

        The documents have only their id, labels and source reference.
        """
        record_keys = self._get_record_keys(category_id)
        if unread_keys := [key for key in record_keys if key not in self._examples]:
            for key, record in zip(unread_keys, self._snapshot.records.read_records(as_ints(unread_keys)), strict=True):
                document = self._recovery.complete_document(key, record.imported_document)[0]
                self._examples[key] = Document(
                    document.id, labels=document.labels, source_reference=document.source_reference
                )
        return map(self._examples.__getitem__, record_keys)

    def _find_record_keys(self, category_id: str | None) -> list[int]:
        category_keys, record_keys = self._pairs
        if category_id is not None:
            key = self._snapshot.taxonomy_index.store.keys_by_id[category_id]
            record_keys = record_keys[category_keys.searchsorted(key) : category_keys.searchsorted(key + 1)]
        return list(record_keys[:_MAX_EXAMPLE_COUNT].tolist())


def _get_encodings(snapshot: ProjectSnapshot, default_scheme: str) -> tuple[list[SchemeEncoding], list[SchemeEncoding]]:
    """Return the encodings of the record schemes that are read from documents with `default_scheme`, and the others.

    The others are in use for other documents. A label that was read from one belongs there, unless the first is a
    local scheme of headings, such as the column of a table.
    """
    config = snapshot.config

    def split_names(names: str) -> list[str]:
        return [names] if names in config.record_schemes else names.split(SCHEME_SEPARATOR)

    used_names = [name for names in config.schemes_used.values() for name in split_names(names)]
    if config.scheme and config.scheme != NO_SCHEME:
        resolved = resolve_scheme_names(config.scheme, config.record_schemes, [default_scheme, *KNOWN_SCHEMES])
        names = [name for part, matches in resolved.items() for name in matches or [part]]
    elif default_scheme in config.schemes_used:
        names = split_names(config.schemes_used[default_scheme])
    else:
        known_names = [name for name in used_names if name in KNOWN_SCHEMES]
        names = (known_names or [infer_vocabulary(snapshot.taxonomy_index.taxonomy) or next(iter(used_names), "")])[:1]
    encodings = [get_scheme_encoding(name) for name in dict.fromkeys(names)]
    if explicit := build_encoding(config.source_code, config.marc_tag):
        encodings = [explicit, *(encoding for encoding in encodings if encoding.name != explicit.name)]
    used_encodings = map(get_scheme_encoding, dict.fromkeys(used_names))
    is_local = encodings[0].name not in KNOWN_SCHEMES and encodings[0].marc_tag == "650"
    return encodings, [
        other for other in used_encodings if other not in encodings and (other.is_classification or not is_local)
    ]


def _get_removed_ids(snapshot: ProjectSnapshot, document_keys: IntArray) -> dict[int, set[str]]:
    statuses = snapshot.label_statuses.select_documents(sort_unique(document_keys))
    pair_keys = statuses.keys[np.isin(statuses.values, [LabelStatus.REJECTED, LabelStatus.REMOVED])]
    removed_ids: dict[int, set[str]] = defaultdict(set)
    pairs = zip(get_document_keys(pair_keys).tolist(), get_category_keys(pair_keys).tolist(), strict=True)
    for document_key, category_key in pairs:
        removed_ids[document_key].add(snapshot.taxonomy_index.store.ids_by_key[category_key])
    return removed_ids


def _get_former_names(index: TaxonomyIndex, is_derived: bool) -> dict[str, set[str]]:
    """Return, by id, the normalized former names of each category, and the labels of those merged into it."""
    former_names: dict[str, set[str]] = defaultdict(set)
    for category_id, version in index.get_local_versions().items():
        current_id = index.successor_ids.get(category_id, category_id)
        if current_id in index.taxonomy:
            names = {version.category.label, version.original.label, *version.local.former_names}
            if normalize_label(version.original.label) != normalize_label(version.category.label):
                names.update([category_id] if is_derived else [])  # records name a derived category by its id
            current_name = normalize_label(index.taxonomy[current_id].label)
            former_names[current_id] |= set(map(normalize_label, names)) - {current_name}
    return former_names
