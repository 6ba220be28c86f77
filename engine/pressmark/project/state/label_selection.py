"""Selects the labels and suggestions that an export contains, with their probabilities."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from pressmark.documents import Origin
from pressmark.errors import PressmarkError
from pressmark.export.options import SUGGESTED, ExportOptions
from pressmark.export.row_builder import LabelEntry
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.progress import Progress
from pressmark.project.state.scheme_evidence import SchemeEvidence
from pressmark.project.state.scheme_snapshots import Snapshots
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.int_map import (
    IntMap,
    as_ints,
    expand_ranges,
    get_category_keys,
    get_document_keys,
    sort_unique,
    to_document_keys,
)
from pressmark.project.types.statuses import ORIGIN_BY_STATUS, LabelStatus, is_training_label
from pressmark.project.types.suggestion_table import SuggestionKind
from pressmark.suggestions import Explanation

EXPORT_BATCH_SIZE = 1000


class LabelSelection:
    """The documents and (document, category) pairs to export. A document's labels precede its suggestions.

    `snapshots` are those of all schemes, whose labels are evidence for the model of `snapshot`.
    """

    def __init__(
        self, snapshot: ProjectSnapshot, snapshots: Snapshots, document_keys: IntArray | None, options: ExportOptions
    ) -> None:
        self.snapshot, self.options, self._evidence = snapshot, options, SchemeEvidence(snapshot, snapshots)
        self.document_keys = snapshot.documents.keys if document_keys is None else to_document_keys(document_keys)
        self.document_keys = self.document_keys[snapshot.documents.get(self.document_keys) != 0]
        unique_keys = sort_unique(self.document_keys)
        label_statuses = snapshot.label_statuses.select_documents(unique_keys)
        is_confirmed = is_training_label(label_statuses.values) & ("confirmed" in options.labels)
        labels = label_statuses.select_entries(
            is_confirmed | ((label_statuses.values == LabelStatus.ACCEPTED) & ("accepted" in options.labels))
        )
        suggested_pairs, is_assigned = as_ints(), np.zeros(0, dtype=bool)
        if SUGGESTED in options.labels and options.top is None:
            proposed = snapshot.derived.proposed.select_documents(unique_keys)
            suggested_pairs, is_assigned = proposed.keys, proposed.values == 1 + SuggestionKind.ASSIGNED
        elif SUGGESTED in options.labels:
            candidates = snapshot.get_open_suggestions(unique_keys)
            candidates = candidates.select_rows(candidates.compute_ranks() < (options.top or 0))
            suggested_pairs, is_assigned = candidates.pair_keys, candidates.kinds == SuggestionKind.ASSIGNED
        self._pair_keys = np.concatenate([labels.keys, suggested_pairs])
        self._label_statuses = np.concatenate([labels.values, np.zeros_like(suggested_pairs)])
        self._is_assigned = np.concatenate([np.ones(len(labels), dtype=bool), is_assigned])
        order = np.argsort(get_document_keys(self._pair_keys), kind="stable")
        self._pair_keys = self._pair_keys[order]
        self._label_statuses = self._label_statuses[order]
        self._is_assigned = self._is_assigned[order]
        counts = np.bincount(get_document_keys(self._pair_keys), minlength=len(snapshot.derived.review_statuses))
        self._indptr = np.concatenate([[0], np.cumsum(counts)])
        self.entry_counts: IntArray = counts[self.document_keys]

    def iterate_batches(
        self, document_keys: IntArray, with_explanations: bool, progress: Progress
    ) -> Iterator[tuple[IntArray, list[list[LabelEntry]]]]:
        """Yield consecutive batches of `document_keys`, each with the entries of its documents."""
        for start in range(0, len(document_keys), EXPORT_BATCH_SIZE):
            batch_progress = progress.make_subrange(
                start / len(document_keys), min((start + EXPORT_BATCH_SIZE) / len(document_keys), 1)
            )
            batch_progress.report(0)
            batch_keys = document_keys[start : start + EXPORT_BATCH_SIZE]
            entries = self._build_entries(batch_keys)
            if with_explanations:
                entries = _add_explanations(self.snapshot, self._evidence, batch_keys, entries, batch_progress)
            elif self.options.format != "folders":
                _score_automatic_labels(self.snapshot, self._evidence, batch_keys, entries, batch_progress)
            yield batch_keys, entries

    def _build_entries(self, document_keys: IntArray) -> list[list[LabelEntry]]:
        indices, row_indices = expand_ranges(self._indptr[document_keys], self._indptr[document_keys + 1])
        pair_keys, ids = self._pair_keys[indices], self.snapshot.taxonomy_index.store.ids_by_key
        stored = _get_stored_probabilities(self.snapshot, sort_unique(document_keys), pair_keys)
        columns = (
            row_indices,
            get_category_keys(pair_keys),
            self._label_statuses[indices],
            self._is_assigned[indices],
            *stored,
        )
        entries: list[list[LabelEntry]] = [[] for _ in document_keys]
        for row_index, category_key, label_status, is_assigned, probability, is_broader in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            origin = ORIGIN_BY_STATUS[label_status].value if label_status else SUGGESTED
            entries[row_index].append(
                LabelEntry(ids[category_key], origin, is_assigned, None if probability < 0 else probability, is_broader)
            )
        for document_entries in entries:
            document_entries.sort(key=lambda entry: -(entry.probability or 0) if entry.origin == SUGGESTED else -2)
        return entries


def _get_stored_probabilities(
    snapshot: ProjectSnapshot, document_keys: IntArray, pair_keys: IntArray
) -> tuple[FloatArray, BoolArray]:
    """Return each pair's stored probability (-1 if none), and a mask of the pairs that are parent fallbacks."""
    candidates = snapshot.suggestion_table.get_pairs(document_keys, snapshot.derived.content_hashes[document_keys], 0)
    indices = IntMap.from_arrays(candidates.pair_keys, np.arange(1, len(candidates.category_keys) + 1)).get(pair_keys)
    # `indices` is one-based; index 0 selects the default for a pair that is not stored.
    probabilities = np.concatenate([[-1.0], candidates.probabilities])
    is_broader = np.append(False, candidates.kinds == SuggestionKind.BROADER)
    return probabilities[indices], is_broader[indices]


def _add_explanations(
    snapshot: ProjectSnapshot,
    evidence: SchemeEvidence,
    document_keys: IntArray,
    entries: list[list[LabelEntry]],
    progress: Progress,
) -> list[list[LabelEntry]]:
    stored_model = snapshot.active_model
    if not (stored_model and stored_model.try_load() and any(entries)):
        return entries
    documents = evidence.read_documents(document_keys, stored_model.summary.evidence_schemes)
    category_ids = [[entry.category_id for entry in document_entries] for document_entries in entries]
    batch_explanations = stored_model.model.explain_batch(
        documents, category_ids, stored_model.restrict_choice(snapshot.config.choice), progress
    )
    return [
        [_attach_explanation(entry, explanations.get(entry.category_id)) for entry in document_entries]
        for document_entries, explanations in zip(entries, batch_explanations, strict=True)
    ]


def _score_automatic_labels(
    snapshot: ProjectSnapshot,
    evidence: SchemeEvidence,
    document_keys: IntArray,
    entries: list[list[LabelEntry]],
    progress: Progress,
) -> None:
    """Fill in missing probabilities of automatic labels, in place; training scores only the documents in the review."""

    def lacks_probability(entry: LabelEntry) -> bool:
        return entry.origin == Origin.ACCEPTED.value and entry.probability is None

    indices = [index for index, document_entries in enumerate(entries) if any(map(lacks_probability, document_entries))]
    if not indices:
        return
    with suppress(PressmarkError):  # a missing sentence encoder must not prevent exporting the labels
        scored = _add_explanations(
            snapshot, evidence, document_keys[indices], [entries[index] for index in indices], progress
        )
        for index, document_entries in zip(indices, scored, strict=True):
            entries[index] = [
                new if lacks_probability(old) else old
                for old, new in zip(entries[index], document_entries, strict=True)
            ]


def _attach_explanation(entry: LabelEntry, explanation: Explanation | None) -> LabelEntry:
    if explanation is None or entry.broader:
        return entry
    return entry._replace(probability=explanation.probability, explanation=explanation)
