"""Computes the document changes of an import, and stores the new records."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from pressmark.documents import Document
from pressmark.progress import Progress
from pressmark.project.reconciliation.document_matching import DocumentMatcher
from pressmark.project.reconciliation.tombstones import TombstoneIndex
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage.record_store import (
    compute_content_hash,
    compute_record_hash,
    get_source_checksum,
    hash_texts,
)
from pressmark.project.types.int_map import IntMap, as_ints, make_pair_keys
from pressmark.project.types.project_maps import WithdrawalField
from pressmark.project.types.record import Record
from pressmark.readers import Deletion
from pressmark.readers.document_resolver import DocumentResolver
from pressmark.readers.versions.grouping import (
    collect_source_schemes,
    fold_versions,
    group_versions,
    is_superseded,
    merge_versions,
    resolve_deletions,
)
from pressmark.readers.versions.identity import DocumentIdentity
from pressmark.readers.versions.similarity import normalize_title
from pressmark.readers.versions.timestamps import is_earlier
from pressmark.utils.gc_control import pause_gc


@dataclass
class DocumentChanges:
    record_keys: IntMap = field(default_factory=IntMap)  # document key -> key of its new record
    records_to_match: dict[int, Record] = field(default_factory=dict)  # by document key, those with new labels
    document_keys: list[int] = field(default_factory=list)
    deletion_sources: dict[int, int] = field(default_factory=dict)  # key to withdraw -> hash of the deletion's source
    withdrawn_keys: set[int] = field(default_factory=set)  # those, and the withdrawn documents that the input names
    reinstated_keys: list[int] = field(default_factory=list)
    restored_tombstone_keys: set[int] = field(default_factory=set)
    deletion_timestamps: IntMap = field(default_factory=IntMap)  # a patch of `ProjectMaps.deletions`
    outdated_count: int = 0
    added_count: int = 0
    updated_count: int = 0
    unchanged_count: int = 0
    labelled_count: int = 0
    removed_count: int = 0
    unknown_ids: dict[str, None] = field(default_factory=dict)
    ambiguous_ids: dict[str, None] = field(default_factory=dict)


def find_label_only_sources(documents: Sequence[Document]) -> set[str]:
    """Return the source paths whose `documents` have only ids and labels, and no title or text."""
    with_text = {document.source for document in documents if document.title or document.fields or document.scan}
    return {document.source for document in documents if document.labels} - with_text


class DocumentChangeBuilder:
    """Builds the DocumentChanges of one import. New documents have negative keys until their records are stored.

    `table_sources` are the source paths that are tables, whose rows without text may only label documents.
    """

    def __init__(
        self,
        snapshot: ProjectSnapshot,
        documents: Sequence[Document],
        deletions: Sequence[Deletion],
        table_sources: Set[str],
        restore_removed: bool,
    ) -> None:
        self._snapshot, self._documents, self._deletions = snapshot, documents, deletions
        self._table_sources, self._restore_removed = table_sources, restore_removed
        self._changes = DocumentChanges()
        self._record_keys = IntMap.merge_all(snapshot.documents, snapshot.withdrawn_documents)
        self._withdrawn_keys = set(snapshot.withdrawn_documents.keys.tolist())
        self._tombstones = TombstoneIndex(snapshot.tombstones)
        columns = [snapshot.records.get_column(name, self._record_keys.values) for name in DocumentIdentity._fields]
        self._displayed = dict(
            zip(self._record_keys.keys.tolist(), map(DocumentIdentity, *columns, strict=True), strict=True)
        )
        self._known = dict(self._displayed)  # as imported: without recognized text and edits
        for key, record_key in zip(self._known, self._record_keys.values.tolist(), strict=True):
            if summary := snapshot.records.summaries.get(record_key):
                self._known[key] = self._known[key]._replace(
                    title=summary.imported_title, content_hash=summary.imported_content_hash
                )
        self._rows_by_key: dict[int, list[Document]] = defaultdict(list)

    @pause_gc()
    def build_changes(self, progress: Progress) -> DocumentChanges:
        changes = self._changes
        identities = {}
        for index, document in enumerate(self._documents):
            if index % 2000 == 0:
                progress.report(0.1 * index / len(self._documents))
            identities[index] = DocumentIdentity(
                document.id, document.title, document.source, compute_content_hash(document)
            )
        label_sources = find_label_only_sources(self._documents)
        self._extract_titled_rows(identities, label_sources)
        id_rows = [document for document in self._documents if document.source in label_sources]
        identities = {index: identity for index, identity in identities.items() if identity.source not in label_sources}
        versions = self._match_documents(identities, progress.make_subrange(0.1, 0.2))
        outdated_keys = self._drop_outdated(versions, identities)
        self._apply_deletions(versions)
        self._keep_stale_withdrawn(versions, identities)
        if id_rows:
            current = {key: identity for key, identity in self._known.items() if key not in self._withdrawn_keys}
            current |= {key: identities[indices[-1]] for key, indices in versions.items()}
            for row, keys in zip(id_rows, DocumentResolver(current).resolve_rows(id_rows), strict=True):
                self._add_label_row(row, keys)
        for key in changes.withdrawn_keys | (self._withdrawn_keys - versions.keys()):
            if self._rows_by_key.pop(key, None):
                changes.withdrawn_keys.add(key)
        changes.labelled_count = len(self._rows_by_key)
        self._store_records(versions, identities, progress.make_subrange(0.2, 1))
        changes.document_keys += [key for key in outdated_keys if key > 0 and key not in changes.withdrawn_keys]
        return changes

    def _extract_titled_rows(self, identities: dict[int, DocumentIdentity], label_sources: Set[str]) -> None:
        """Take out of `identities` the rows of exports and of tables without text that label a known document."""
        indices_by_source: dict[str, list[int]] = defaultdict(list)
        for index, document in enumerate(self._documents):
            is_row = document.is_export_row or document.source in self._table_sources
            if is_row and document.fields.keys() <= {"notes"} and document.source not in label_sources:
                indices_by_source[document.source].append(index)
        table_resolver, export_resolver = DocumentResolver(self._known), DocumentResolver(self._displayed)
        for source, indices in indices_by_source.items():
            rows = [self._documents[index] for index in indices]
            is_export = rows[0].is_export_row
            resolver = export_resolver if is_export else table_resolver
            for index, row, keys in zip(indices, rows, resolver.resolve_rows(rows, is_export=is_export), strict=True):
                keys = [key for key in keys if self._known[key].source != source]
                if is_export and not keys and self._tombstones.find_exported(identities[index]):
                    # A row cannot restore a document, because it lacks the text.
                    self._changes.unknown_ids[row.id] = None
                    del identities[index]
                # If the stored document has no text either, a titled row is a new version of it.
                elif keys and (is_export or (row.labels and (not row.title or self._has_text(keys[0])))):
                    self._add_label_row(row, keys)
                    del identities[index]

    def _has_text(self, key: int) -> bool:
        header = self._snapshot.records[int(self._record_keys.get([key])[0])]
        details = {name: value for name, value in header._asdict().items() if isinstance(value, str)}
        return compute_content_hash(Document(header.id, header.title, details=details)) != header.content_hash

    def _add_label_row(self, row: Document, keys: Sequence[int]) -> None:
        if not any(row.labels.values()):
            return
        if len(keys) == 1:
            self._rows_by_key[keys[0]].append(replace(row, title="", fields={}, details={}, position=0))
        else:
            (self._changes.ambiguous_ids if keys else self._changes.unknown_ids)[row.id] = None

    def _match_documents(self, identities: dict[int, DocumentIdentity], progress: Progress) -> dict[int, list[int]]:
        """Return document key -> indices of its versions. Records of removed documents are left out or restored."""
        matcher = DocumentMatcher(self._known, self._read_documents, self._documents, identities)
        matcher.match_documents(self._tombstones, progress)
        removed = matcher.tombstone_keys
        if self._restore_removed:
            self._changes.restored_tombstone_keys = {key for keys in removed.values() for key in keys}
        elif removed:
            removed_identities = {index: identities[index] for index in sorted(removed)}
            self._changes.removed_count = len(group_versions(self._documents, removed_identities, {}))
            identities = {index: identity for index, identity in identities.items() if index not in removed}
        return group_versions(self._documents, identities, matcher.document_keys)

    def _drop_outdated(self, versions: dict[int, list[int]], identities: Mapping[int, DocumentIdentity]) -> list[int]:
        """Take out of `versions` the records that precede their stored version or a deletion, and return their keys."""
        dated = {
            key: document for key, indices in versions.items() if (document := self._documents[indices[-1]]).timestamp
        }
        # The timestamps of different ids come from different catalogues. An unchanged record needs no comparison.
        keys = [key for key, document in dated.items() if key > 0 and document.id == self._known[key].id]
        stored_hashes = self._snapshot.records.get_column("record_hash", self._record_keys.get(keys))
        keys = [
            key
            for key, stored_hash in zip(keys, stored_hashes, strict=True)
            if compute_record_hash(dated[key], identities[versions[key][-1]].content_hash) != stored_hash
        ]
        outdated_keys = {
            key
            for key, old in zip(keys, self._read_documents(keys), strict=True)
            if is_earlier(dated[key].timestamp, old.timestamp)
        }
        for key, document in dated.items() if len(self._snapshot.deletions) else ():
            if key < 0 or key in self._withdrawn_keys:
                deletion_keys = [
                    _hash_deletion(document.container_id or document.id, title) for title in ("", document.title)
                ]
                if key > 0:
                    deletion_keys.append(_hash_deletion(document.id, self._known[key].title))
                if is_earlier(document.timestamp, int(self._snapshot.deletions.get(deletion_keys).max())):
                    outdated_keys.add(key)
        for key in outdated_keys:
            del versions[key]
        self._changes.withdrawn_keys |= outdated_keys & self._withdrawn_keys
        self._changes.outdated_count = len(outdated_keys - self._withdrawn_keys)
        return sorted(outdated_keys)

    def _apply_deletions(self, versions: dict[int, list[int]]) -> None:
        """Withdraw the documents that a deletion identifies, unless the input has a later version of them."""
        if not self._deletions:
            return
        ids = {key: identity.id for key, identity in self._known.items()}
        ids |= {key: self._documents[indices[-1]].id for key, indices in versions.items()}
        deleted_keys = {}
        timestamps: dict[int, int] = {}
        for deletion, keys in resolve_deletions(self._deletions, ids, lambda key: self._get_latest(key, versions)):
            record = deletion.record
            if keys is None:
                self._changes.ambiguous_ids[record.id] = None
                continue
            deletion_key = _hash_deletion(record.id, record.title)
            timestamps[deletion_key] = max(record.timestamp, timestamps.get(deletion_key, 0))
            for key in keys:
                if not is_superseded(deletion, self._get_latest(key, versions), versions.get(key, [-1])[-1]):
                    deleted_keys[key] = hash_texts(record.source)
        patch = IntMap.from_arrays(list(timestamps), list(timestamps.values()))
        self._changes.deletion_timestamps = patch.select_entries(
            patch.values > self._snapshot.deletions.get(patch.keys)
        )
        for key, source_hash in deleted_keys.items():
            versions.pop(key, None)
            if key > 0:
                self._changes.withdrawn_keys.add(key)
                if key not in self._withdrawn_keys:
                    self._changes.deletion_sources[key] = source_hash

    def _get_latest(self, key: int, versions: Mapping[int, list[int]]) -> Document:
        return self._documents[versions[key][-1]] if key in versions else next(self._read_documents([key]))

    def _keep_stale_withdrawn(self, versions: dict[int, list[int]], identities: Mapping[int, DocumentIdentity]) -> None:
        """Reinstate the withdrawn documents in `versions`, except those read again from a file before the deletion."""
        for key in sorted(self._withdrawn_keys & versions.keys()):
            identity = identities[versions[key][-1]]
            [deletion_source] = self._snapshot.withdrawals.get(make_pair_keys([key], WithdrawalField.SOURCE_HASH))
            is_stale = identity == self._known[key] and hash_texts(identity.source) != deletion_source
            if is_stale and not is_earlier(
                next(self._read_documents([key])).timestamp, self._documents[versions[key][-1]].timestamp
            ):
                self._changes.withdrawn_keys.add(key)
                del versions[key]
            else:
                self._changes.reinstated_keys.append(key)

    def _store_records(
        self, versions: dict[int, list[int]], identities: dict[int, DocumentIdentity], progress: Progress
    ) -> None:
        """Store the changed records. Clears `versions` and `identities`, so that the store can reuse their memory."""
        changes, store = self._changes, self._snapshot.records
        reinstated_keys = set(changes.reinstated_keys)
        known_keys = [key for key in versions if key > 0]
        stored_hashes = dict(
            zip(known_keys, store.get_column("record_hash", self._record_keys.get(known_keys)), strict=True)
        )
        changed_keys = [
            key
            for key, indices in versions.items()
            if key < 0
            or len(indices) > 1
            or key in reinstated_keys
            or compute_record_hash(self._documents[indices[0]], identities[indices[0]].content_hash)
            != stored_hashes[key]
        ]
        changed_keys = list(dict.fromkeys((*changed_keys, *self._rows_by_key)))
        old_keys = [key for key in changed_keys if key > 0]
        old_records = dict(
            zip(
                old_keys,
                store.read_records(self._record_keys.get(old_keys), progress.make_subrange(0, 0.15)),
                strict=True,
            )
        )
        records = {}
        for key in changed_keys:
            old = old_records.get(key)
            record = self._merge_record(old, versions.get(key, ()), self._rows_by_key.get(key, []))
            if not old or record != old or get_source_checksum(record.document) != get_source_checksum(old.document):
                records[key] = record
            changes.updated_count += key in reinstated_keys or bool(old and old.document != record.document)
        changes.added_count = len(versions) - len(known_keys)
        changes.unchanged_count = len(known_keys) - sum(
            key in reinstated_keys or (key in records and records[key].document != old_records[key].document)
            for key in old_keys
            if key in versions
        )

        document_keys = [*versions, *self._rows_by_key]
        versions.clear()
        identities.clear()

        final_keys = {}
        record_keys = store.add_records(list(records.values()), progress.make_subrange(0.15, 1))
        for (key, record), record_key in zip(records.items(), record_keys, strict=True):
            old = old_records.get(key)
            final_keys[key] = key if old else record_key
            if not old or _get_record_labels(old) != _get_record_labels(record):
                changes.records_to_match[final_keys[key]] = record
        changes.record_keys = IntMap.from_arrays(list(final_keys.values()), record_keys)
        changes.records_to_match |= {key: records.get(key, old_records[key]) for key in reinstated_keys}
        changes.document_keys = [final_keys.get(key, key) for key in document_keys]

    def _merge_record(self, old: Record | None, indices: Sequence[int], label_rows: list[Document]) -> Record:
        """Return `old` updated with the versions at `indices`; `label_rows` replace earlier rows of their tables."""
        versions = [self._documents[index] for index in indices]
        document = fold_versions(versions, self._schemes_by_source) if versions else None
        if old is None:
            assert document is not None
            return Record(document, tuple(label_rows))
        if document and document.is_export_row and not document.fields and not old.document.is_export_row:
            label_rows = [*label_rows, replace(document, title="", details={}, position=0)]  # a row of an export
            document = None
        document = merge_versions(old.imported_document, document, self._schemes) if document else old.imported_document
        sources = {row.source for row in label_rows}
        record = Record(document, (*(row for row in old.label_rows if row.source not in sources), *label_rows))
        return record.apply_additions(old.document.scan, old.edits)

    def _read_documents(self, keys: list[int]) -> Iterator[Document]:
        return (
            record.imported_document
            for record in self._snapshot.records.read_records(self._record_keys.get(as_ints(keys)))
        )

    @cached_property
    def _schemes_by_source(self) -> dict[str, set[str]]:
        return collect_source_schemes(self._documents)

    @cached_property
    def _schemes(self) -> set[str]:
        return set().union(*self._schemes_by_source.values())


def _hash_deletion(record_id: str, title: str) -> int:
    """Return the key in `ProjectMaps.deletions`: non-negative, so that the differences of keys do not overflow."""
    return hash_texts(record_id, normalize_title(title)) & (2**63 - 1)


def _get_record_labels(record: Record) -> list[object]:
    return [
        (document.labels, document.origins or None, document.label_identifiers, document.label_captions)
        for document in (record.document, *record.label_rows)
    ]
