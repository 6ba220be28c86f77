"""A document's labels in other schemes, as evidence for the model of one scheme.

They are the project's current training labels for its own schemes, and the record's labels for the others.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pressmark.documents import Document, Example
from pressmark.label_matching.label_evidence import (
    add_label_evidence,
    count_labelled,
    get_evidence_name,
    select_evidence_schemes,
)
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.state.scheme_snapshots import Snapshots
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.int_map import get_category_keys, get_document_keys, make_pair_keys, sort_unique
from pressmark.project.types.statuses import is_training_label
from pressmark.project.types.training_hashes import mix_bits


class SchemeEvidence:
    """The evidence for the scheme of `snapshot`; `snapshots` are those of all schemes."""

    def __init__(self, snapshot: ProjectSnapshot, snapshots: Snapshots) -> None:
        self._snapshot = snapshot
        self._other_schemes = {
            other.config.display_name: other for key, other in snapshots.items() if key != snapshot.scheme_key
        }

    def select_schemes(self, unsorted: Sequence[Document]) -> list[str]:
        """Return the names of the schemes to train with, given a sample of the `unsorted` documents."""
        covered_names = {name for other in self._other_schemes.values() for name in other.config.scheme_names}
        counts = Counter({name: count for name, count in count_labelled(unsorted).items() if name not in covered_names})
        record_schemes = select_evidence_schemes(self._snapshot.config.scheme_names, counts, len(unsorted))
        return sorted(record_schemes | self.select_project_schemes())

    def select_project_schemes(self) -> set[str]:
        """Return the names of the project's other schemes that are evidence for the documents now in the review."""
        document_keys = self._snapshot.reviewable_keys
        counts = {
            name: len(sort_unique(get_document_keys(_get_training_pairs(other, document_keys))))
            for name, other in self._other_schemes.items()
        }
        return select_evidence_schemes(self._snapshot.config.scheme_names, counts, len(document_keys))

    def add_evidence(
        self, document_keys: IntArray, documents: Sequence[Document], schemes: Collection[str]
    ) -> list[Document]:
        """Return `documents`, which have `document_keys`, with their labels in `schemes` as evidence."""
        if not schemes:
            return list(documents)
        columns = {
            name: _get_label_names(other, document_keys)
            for name, other in self._other_schemes.items()
            if name in schemes
        }
        return [
            add_label_evidence(
                document, {**document.labels, **{name: rows[index] for name, rows in columns.items()}}, schemes
            )
            for index, document in enumerate(documents)
        ]

    def add_to_examples(
        self, document_keys: IntArray, examples: list[Example], schemes: Collection[str]
    ) -> list[Example]:
        """Return `examples`, which have `document_keys`, with their labels in `schemes` as evidence."""
        if not schemes:
            return examples
        documents = self.add_evidence(document_keys, [example.document for example in examples], schemes)
        return [replace(example, document=document) for example, document in zip(examples, documents, strict=True)]

    def read_documents(
        self, document_keys: IntArray, schemes: Collection[str], progress: Progress = NO_PROGRESS
    ) -> list[Document]:
        return self.add_evidence(document_keys, self._snapshot.read_documents(document_keys, progress), schemes)

    def hash_labels(self, document_keys: IntArray, schemes: Collection[str]) -> IntArray:
        """Return, for each of `document_keys`, a hash of its labels in the project's other `schemes`; 0 for none."""
        hashes = np.zeros(len(self._snapshot.derived.content_hashes), np.int64)
        for name, other in self._other_schemes.items():
            if name in schemes:
                pair_keys = _get_training_pairs(other, sort_unique(document_keys))
                np.add.at(hashes, get_document_keys(pair_keys), mix_bits(get_category_keys(pair_keys)))
        return hashes[document_keys]


def _get_training_pairs(snapshot: ProjectSnapshot, document_keys: IntArray) -> IntArray:
    statuses = snapshot.label_statuses.select_documents(document_keys)
    return statuses.keys[is_training_label(statuses.values)]


def _get_label_names(snapshot: ProjectSnapshot, document_keys: IntArray) -> list[tuple[str, ...]]:
    """Return each document's training labels as records have them: class numbers, or else headings."""
    unique_keys = sort_unique(document_keys)
    pair_keys = _get_training_pairs(snapshot, unique_keys)
    categories = map(snapshot.taxonomy_index.get_category, get_category_keys(pair_keys).tolist())
    scheme_name = snapshot.config.display_name
    names = tuple(get_evidence_name(category, scheme_name) for category in categories)
    bounds = [*np.searchsorted(pair_keys, make_pair_keys(unique_keys, 0)).tolist(), len(pair_keys)]
    rows = [names[start:end] for start, end in pairwise(bounds)]
    return [rows[index] for index in np.searchsorted(unique_keys, document_keys).tolist()]
