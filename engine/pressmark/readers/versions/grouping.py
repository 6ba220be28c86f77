"""Groups, orders and merges the versions of a record, and applies deletions to them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache

from pressmark.documents import Document, merge_label_captions, qualify_label
from pressmark.readers.versions.deletion import Deletion
from pressmark.readers.versions.identity import DocumentIdentity
from pressmark.readers.versions.similarity import MAX_CANDIDATES, RecordComparer, get_main_text, is_same_record
from pressmark.readers.versions.timestamps import is_earlier


def select_current_documents(documents: Sequence[Document], deletions: Sequence[Deletion]) -> list[Document]:
    """Return `documents` with the versions of each record merged, and without those that `deletions` delete."""
    if not deletions and len({document.id for document in documents}) == len(documents):
        return list(documents)
    identities = {
        index: DocumentIdentity(document.id, document.title, document.source, 0)
        for index, document in enumerate(documents)
    }
    versions = group_versions(documents, identities, {})
    ids = {key: documents[indices[-1]].id for key, indices in versions.items()}
    deleted_keys = {
        key
        for deletion, keys in resolve_deletions(deletions, ids, lambda key: documents[versions[key][-1]])
        for key in keys or ()
        if not is_superseded(deletion, documents[versions[key][-1]], versions[key][-1])
    }
    schemes_by_source = collect_source_schemes(documents)
    return [
        fold_versions([documents[index] for index in indices], schemes_by_source)
        for key, indices in versions.items()
        if key not in deleted_keys
    ]


def group_versions(
    documents: Sequence[Document], identities: Mapping[int, DocumentIdentity], document_keys: Mapping[int, int]
) -> dict[int, list[int]]:
    """Return document key -> indices in `documents` of its versions, which come from different files; oldest first.

    Only the indices in `identities` are grouped. `document_keys` has the known ones; new documents get negative keys.
    """
    versions = {key: [index] for index, key in document_keys.items()}
    id_counts = Counter(identity.id for identity in identities.values())
    keys_by_id: dict[str, list[int]] = defaultdict(list)
    for index, key in document_keys.items():
        if id_counts[identities[index].id] > 1:
            keys_by_id[identities[index].id].append(key)
    get_comparer = cache(lambda: RecordComparer(documents))

    def is_version(index: int, key: int) -> bool:
        document, grouped_documents = documents[index], [documents[other] for other in versions[key]]
        return all(other.source != document.source for other in grouped_documents) and get_comparer().is_same_record(
            grouped_documents[-1], document, document.id
        )

    for index, identity in identities.items():
        if index in document_keys:
            continue
        key = -index - 1
        if id_counts[identity.id] > 1 and identity.record_id:
            candidates = keys_by_id[identity.id]
            key = next((other for other in candidates[-MAX_CANDIDATES:] if is_version(index, other)), key)
            if key not in versions:
                candidates.append(key)
        versions[key] = sorted([*versions.get(key, ()), index])
    for indices in versions.values():
        if len(indices) > 1 and all(documents[index].timestamp for index in indices):
            indices.sort(key=lambda index: documents[index].timestamp)
    return dict(sorted(versions.items(), key=lambda item: min(item[1])))


def resolve_deletions(
    deletions: Iterable[Deletion], ids: Mapping[int, str], read_document: Callable[[int], Document]
) -> Iterator[tuple[Deletion, list[int] | None]]:
    """Yield each deletion with the keys in `ids` of its record or that record's components; None if it is ambiguous."""
    keys_by_id: dict[str, list[int]] = defaultdict(list)
    keys_by_prefix: dict[str, list[int]] = defaultdict(list)
    for key, record_id in ids.items():
        keys_by_id[record_id].append(key)
        keys_by_prefix[record_id.rpartition("/")[0]].append(key)
    for deletion in deletions:
        record, keys = deletion.record, keys_by_id.get(deletion.record.id, [])
        if record.title:  # other catalogues may use the same control number
            yield deletion, [key for key in keys if is_same_record(read_document(key), record, record.id)]
        elif len(keys) > 1 and ":" not in record.id:  # unlike a URI, such as an OAI identifier
            yield deletion, None
        else:
            candidates = keys_by_prefix.get(record.id, ())
            yield deletion, keys + [key for key in candidates if read_document(key).container_id == record.id]


def is_superseded(deletion: Deletion, document: Document, index: int = -1) -> bool:
    """Return whether `document` is later than `deletion`: by their timestamps, or else by its `index` in the input."""
    if is_earlier(document.timestamp, deletion.record.timestamp):
        return False
    return is_earlier(deletion.record.timestamp, document.timestamp) or index >= deletion.document_index


def collect_source_schemes(documents: Iterable[Document]) -> dict[str, set[str]]:
    """Return the label schemes of each source file."""
    schemes: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        schemes[document.source].update(document.labels)
    return schemes


def fold_versions(versions: Sequence[Document], schemes_by_source: Mapping[str, Set[str]]) -> Document:
    """Return the last of `versions`, merged with the earlier ones."""
    document = versions[0]
    for version in versions[1:]:
        document = merge_versions(document, version, schemes_by_source[version.source])
    return document


def merge_versions(old: Document, new: Document, schemes: Set[str]) -> Document:
    """Return `new` with the parts of `old` that its input does not cover.

    `schemes` are the label schemes of that input. The others came from directory names, a sidecar table or a fuller
    export. A brief record from another file keeps the text, and a copy under another id keeps all labels that it lacks.
    """
    if (
        old.scan
        and new.scan
        and old.scan.digest == new.scan.digest
        and len(old.scan.pending_pages) < len(new.scan.pending_pages)
    ):
        new = replace(new, title=old.title, fields=old.fields, scan=old.scan)  # keep the pages that OCR has read
    is_other_file = old.source != new.source
    if is_other_file and get_main_text(old) and not get_main_text(new):
        new = replace(new, fields={**old.fields, **new.fields})
    covered_schemes = new.labels.keys() if is_other_file and old.id != new.id else schemes
    retained_labels = {scheme: labels for scheme, labels in old.labels.items() if scheme not in covered_schemes}
    if not retained_labels:
        return new
    retained_names = {label for labels in retained_labels.values() for label in labels}
    retained_names.update(qualify_label(name, label) for name, labels in retained_labels.items() for label in labels)
    retained_origins = {label: origin for label, origin in (old.origins or {}).items() if label in retained_names}
    return replace(
        new,
        labels={**new.labels, **retained_labels},
        name_only_schemes=(*new.name_only_schemes, *filter(retained_labels.__contains__, old.name_only_schemes)),
        default_scheme=old.default_scheme if old.default_scheme in retained_labels else new.default_scheme,
        label_identifiers={**(old.label_identifiers or {}), **(new.label_identifiers or {})} or None,
        origins=new.origins if old.origins is None else {**retained_origins, **(new.origins or {})},
        label_captions=merge_label_captions(old, new),
        has_provenance=old.has_provenance if new.origins is None else new.has_provenance,
    )
