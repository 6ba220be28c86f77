"""Matches imported records to documents by content, id and path, never by position in a file."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache

from pressmark.documents import Document
from pressmark.progress import Progress
from pressmark.project.reconciliation.tombstones import TombstoneIndex
from pressmark.project.storage.record_store import compute_content_hash
from pressmark.readers.versions.identity import DocumentIdentity
from pressmark.readers.versions.similarity import MAX_CANDIDATES, RecordComparer, is_minor_edit

COMPARISON_BATCH_SIZE = 2000
_EMPTY_CONTENT_HASH = compute_content_hash(Document(""))

type _KeyFunction = Callable[[DocumentIdentity], Hashable]


class DocumentMatcher:
    """Matches the `documents` of one import to the `known` ones, which `read_known` reads by document key.

    Only the indices in `identities` are matched. `match_documents` fills `document_keys` and `tombstone_keys` by index.
    """

    def __init__(
        self,
        known: Mapping[int, DocumentIdentity],
        read_known: Callable[[list[int]], Iterator[Document]],
        documents: Sequence[Document],
        identities: Mapping[int, DocumentIdentity],
    ) -> None:
        self.document_keys: dict[int, int] = {}  # each known key occurs at most once
        self.tombstone_keys: dict[int, list[int]] = {}
        self._read_known, self._documents = read_known, documents
        self._known, self._incoming = dict(known), dict(identities)  # only the unmatched ones

    def match_documents(self, tombstones: TombstoneIndex, progress: Progress) -> None:
        """Apply the rules in order of reliability: unchanged, then renumbered or moved, then edited."""
        content_hashes = {identity.content_hash for identity in self._incoming.values()}
        # Filtering keeps a small import into a large project fast.
        candidates = {key: identity for key, identity in self._known.items() if identity.content_hash in content_hashes}
        self._match_equal(candidates, lambda identity: identity)
        progress.report(0.1)
        self._match_equal(candidates, lambda identity: (identity.record_id or identity.path, identity.content_hash))
        self._match_removed(tombstones, lambda index: tombstones.find_unchanged(self._incoming[index]))
        progress.report(0.2)
        for get_location in (
            lambda identity: identity.source,
            lambda identity: identity.get_path_suffix(2),
            lambda identity: identity.get_path_suffix(1),
            lambda _: "",
        ):
            self._match_content(candidates, get_location)
        self._match_removed(tombstones, lambda index: tombstones.find_same_content(self._incoming[index]))
        self._match_scans()
        self._match_components()
        self._match_edited(progress.make_subrange(0.3, 1))
        self._match_removed(
            tombstones, lambda index: tombstones.find_edited(self._incoming[index], self._documents[index])
        )

    def _match_content(self, candidates: Mapping[int, DocumentIdentity], get_location: _KeyFunction) -> None:
        self._match_equal(
            candidates,
            lambda identity: (
                identity.content_hash != _EMPTY_CONTENT_HASH and (identity.content_hash, get_location(identity))
            ),
        )

    def _match_scans(self) -> None:
        """Match scans by the digest of their file, because their content hash depends on how much OCR has read."""
        indices_by_digest: dict[str, list[int]] = defaultdict(list)
        extensions = set()
        for index in reversed(self._incoming):
            if scan := self._documents[index].scan:
                indices_by_digest[scan.digest].append(index)
                extensions.add(self._incoming[index].source.rpartition(".")[2].lower())
        if not extensions:
            return
        keys = [key for key, known in self._known.items() if known.source.rpartition(".")[2].lower() in extensions]
        for key, old in zip(keys, self._read_known(keys), strict=True):
            if old.scan and (indices := indices_by_digest.get(old.scan.digest)):
                self._add_match(indices.pop(), key)

    def _match_components(self) -> None:
        """Match the components of a finding aid that differ only in their outline number and their box or folder."""

        def get_description(document: Document) -> Hashable:
            return document.container_id, document.title, document.text, document.details.get("date")

        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        container_ids = set()
        for index in self._incoming:
            if (document := self._documents[index]).container_id:
                groups[get_description(document)][0].append(index)
                container_ids.add(document.container_id)
        if not container_ids:
            return
        keys = [key for key, known in self._known.items() if known.id.rpartition("/")[0] in container_ids]
        for key, old in zip(keys, self._read_known(keys), strict=True):
            groups[get_description(old)][1].append(key)
        for indices, old_keys in groups.values():
            if len(indices) == len(old_keys) == 1:
                self._add_match(indices[0], old_keys[0])

    def _match_equal(self, candidates: Mapping[int, DocumentIdentity], get_key: _KeyFunction) -> None:
        """Pair records and `candidates` with the same non-empty key, in order."""
        unmatched = {key: identity for key, identity in candidates.items() if key in self._known}
        for indices, keys in self._join_groups(unmatched, get_key):
            for index, key in zip(indices, keys, strict=False):
                self._add_match(index, key)

    def _match_removed(self, tombstones: TombstoneIndex, find_keys: Callable[[int], list[int]]) -> None:
        for index in list(self._incoming) if len(tombstones) else ():
            if keys := find_keys(index):
                self.tombstone_keys[index] = keys
                del self._incoming[index]

    def _match_edited(self, progress: Progress) -> None:
        if not (self._incoming and self._known):
            return
        comparer = RecordComparer(self._documents)
        sources = {document.source for document in self._documents}
        is_missing = cache(_is_missing_file)

        def is_similar(old: Document, new: Document, identity: DocumentIdentity) -> bool:
            return comparer.is_same_record(old, new, identity.record_id)

        def is_moved(old: Document, new: Document, identity: DocumentIdentity) -> bool:
            return (old.is_export_row or is_missing(old.source)) and is_similar(old, new, identity)

        def is_renumbered(old: Document, new: Document, identity: DocumentIdentity) -> bool:
            return (old.source in sources or is_missing(old.source)) and is_minor_edit(old, new)

        rules: tuple[tuple[_KeyFunction, Callable[[Document, Document, DocumentIdentity], bool]], ...] = (
            (lambda identity: identity.title and (identity.record_id, identity.source, identity.title), is_similar),
            (lambda identity: identity.record_id and (identity.record_id, identity.title), is_similar),
            (lambda identity: identity.title, is_renumbered),
            (lambda identity: identity.record_id and (identity.record_id, identity.source), is_similar),
            (lambda identity: identity.record_id, is_similar),
            (lambda identity: not identity.record_id and identity.path, is_similar),
            (lambda identity: not identity.record_id and (identity.get_path_suffix(2), identity.title), is_moved),
            (lambda identity: not identity.record_id and identity.get_path_suffix(2), is_moved),
            (lambda identity: not identity.record_id and (identity.get_path_suffix(1), identity.title), is_moved),
            (lambda identity: not identity.record_id and identity.get_path_suffix(1), is_moved),
        )
        for (get_key, is_match), rule_progress in zip(rules, progress.split_range([1] * len(rules)), strict=True):
            groups = [
                (indices, keys)
                for indices, keys in self._join_groups(self._known, get_key)
                if min(len(indices), len(keys)) <= MAX_CANDIDATES and len(keys) <= MAX_CANDIDATES**2
            ]
            for start in range(0, len(groups), COMPARISON_BATCH_SIZE):
                rule_progress.report(start / len(groups))
                self._compare_groups(groups[start : start + COMPARISON_BATCH_SIZE], is_match)

    def _compare_groups(
        self,
        groups: Sequence[tuple[list[int], list[int]]],
        is_match: Callable[[Document, Document, DocumentIdentity], bool],
    ) -> None:
        """Match within each (indices, keys) group the pairs that `is_match` accepts and that have no alternative."""
        old_documents = self._read_known([key for _, keys in groups for key in keys])
        for indices, keys in groups:
            pairs = [
                (index, key)
                for key, old in zip(keys, old_documents, strict=False)
                for index in indices
                if is_match(old, self._documents[index], self._incoming[index])
            ]
            if len(pairs) > 1:
                # Versions of one record in several files are not alternatives; `group_versions` joins them later.
                pairs = list({(self._incoming[index].id, key): (index, key) for index, key in pairs}.values())
                index_counts, key_counts = Counter(index for index, _ in pairs), Counter(key for _, key in pairs)
                pairs = [(index, key) for index, key in pairs if index_counts[index] == key_counts[key] == 1]
            for index, key in pairs:
                self._add_match(index, key)

    def _join_groups(
        self, known: Mapping[int, DocumentIdentity], get_key: _KeyFunction
    ) -> list[tuple[list[int], list[int]]]:
        """Return (unmatched indices, keys in `known`) for each non-empty value of `get_key` that both sides have."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, identity in self._incoming.items() if known else ():
            if group_key := get_key(identity):
                groups[group_key][0].append(index)
        for key, identity in known.items() if groups else ():
            if group := groups.get(get_key(identity)):
                group[1].append(key)
        return [group for group in groups.values() if group[1]]

    def _add_match(self, index: int, key: int) -> None:
        self.document_keys[index] = key
        del self._incoming[index], self._known[key]


def _is_missing_file(source: str) -> bool:
    """Return whether `source` no longer exists, either as a file or as a member of an existing archive."""
    if os.path.lexists(source):
        return False
    while (parent := os.path.dirname(source)) != source and not os.path.lexists(parent):  # noqa: PTH120
        source = parent
    return not os.path.isfile(parent)  # noqa: PTH113
