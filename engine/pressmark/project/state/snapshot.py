"""Immutable snapshots of a project, which any thread can read without a lock."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.storage.findings_store import FindingsStore
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.storage.record_store import RecordStore
from pressmark.project.types.audit_results import AuditResults
from pressmark.project.types.config import ProjectConfig
from pressmark.project.types.int_map import (
    IntMap,
    as_ints,
    get_category_keys,
    get_document_keys,
    get_run_starts,
    resize_array,
    sort_unique,
    to_document_keys,
)
from pressmark.project.types.project_maps import PROBABILITY_SCALE, ProjectMaps, WithdrawalField
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_in_review, is_label, is_training_label
from pressmark.project.types.suggestion_table import (
    EMPTY_SUGGESTION_TABLE,
    SuggestedPairs,
    SuggestionKind,
    SuggestionTable,
)
from pressmark.project.types.training_hashes import hash_examples, hash_training_inputs

UPDATE_BATCH_SIZE = 20_000


@dataclass(frozen=True, eq=False)
class DerivedColumns:
    """Columns derived from the maps for lists and counts, updated incrementally for the documents that change."""

    content_hashes: IntArray = field(default_factory=as_ints)  # arrays are by document key unless noted
    review_statuses: IntArray = field(default_factory=as_ints)
    label_counts: IntArray = field(default_factory=as_ints)
    example_hashes: IntArray = field(default_factory=as_ints)  # of the document as a training example; 0 if none
    is_unscored: IntArray = field(default_factory=as_ints)  # 1 if it is in the review and has no stored scores
    best_category_keys: IntArray = field(default_factory=as_ints)
    best_probabilities: FloatArray = field(default_factory=lambda: np.zeros(0))
    # pair key that `filing.accept` would confirm -> 1 + SuggestionKind
    proposed: IntMap = field(default_factory=IntMap)
    filed_counts: IntArray = field(default_factory=as_ints)  # by category key: documents with a label in the branch
    # By category key: further documents that are suggested in the branch, not counting fallback suggestions.
    suggested_counts: IntArray = field(default_factory=as_ints)

    def get_proposed_pairs(self, document_keys: IntArray, *, include_fallbacks: bool) -> IntArray:
        """Return the proposed pair keys of `document_keys`, which must be sorted."""
        proposed = self.proposed.select_documents(document_keys)
        return proposed.keys if include_fallbacks else drop_fallback_suggestions(proposed)


def drop_fallback_suggestions(proposed: IntMap) -> IntArray:
    """Return the pair keys of `proposed`, except fallbacks: best suggestions that are below the threshold."""
    return proposed.select_entries(proposed.values != 1 + SuggestionKind.POSSIBLE).keys


@dataclass
class QueryCache:
    """Results that the window requests repeatedly for one snapshot; None until first computed.

    They are not properties of the snapshot, because one depends on the audit and the other reports progress.
    """

    list_counts: tuple[AuditResults, dict[str, int]] | None = None  # with the results that they were counted for
    out_of_distribution_keys: IntArray | None = None


@dataclass(frozen=True, eq=False)
class ProjectSnapshot:
    """The state of one scheme of a project, with the shared documents, between two transactions."""

    records: RecordStore
    findings: FindingsStore
    taxonomy_index: TaxonomyIndex
    documents: IntMap = field(default_factory=IntMap)  # these maps are described in ProjectMaps
    label_statuses: IntMap = field(default_factory=IntMap)
    review_statuses: IntMap = field(default_factory=IntMap)
    dismissed: IntMap = field(default_factory=IntMap)
    tombstones: IntMap = field(default_factory=IntMap)
    withdrawals: IntMap = field(default_factory=IntMap)
    passed_over: IntMap = field(default_factory=IntMap)
    filing_probabilities: IntMap = field(default_factory=IntMap)
    deletions: IntMap = field(default_factory=IntMap)
    saved_reviews: IntMap = field(default_factory=IntMap)
    config: ProjectConfig = field(default_factory=ProjectConfig)
    stored_model: StoredModel | None = None
    suggestion_table: SuggestionTable = EMPTY_SUGGESTION_TABLE
    derived: DerivedColumns = field(default_factory=DerivedColumns)

    @property
    def scheme_key(self) -> int:
        return self.taxonomy_index.store.scheme_key

    @property
    def maps(self) -> ProjectMaps:
        return ProjectMaps(
            self.documents,
            self.taxonomy_index.version_map,
            self.label_statuses,
            self.review_statuses,
            self.dismissed,
            self.tombstones,
            self.withdrawals,
            self.passed_over,
            self.filing_probabilities,
            self.deletions,
            self.saved_reviews,
        )

    @cached_property
    def withdrawn_documents(self) -> IntMap:
        """Document key -> record key for the withdrawn documents, which are not in `documents`."""
        entries = self.withdrawals.select_entries(
            get_category_keys(self.withdrawals.keys) == WithdrawalField.RECORD_KEY
        )
        return IntMap(get_document_keys(entries.keys), entries.values)

    @property
    def used_record_keys(self) -> IntArray:
        """The keys of the records that compaction must keep."""
        return np.append(self.documents.values, self.withdrawn_documents.values)

    def read_documents(self, document_keys: IntArray, progress: Progress = NO_PROGRESS) -> list[Document]:
        """Read the documents with their full texts from the project file. All of `document_keys` must exist."""
        return [record.document for record in self.records.read_records(self.documents.get(document_keys), progress)]

    def filter_existing(self, document_keys: Any) -> IntArray:
        """Return the sorted, unique `document_keys` that are in the project."""
        unique_keys = sort_unique(to_document_keys(document_keys))
        exists: BoolArray = self.documents.get(unique_keys) != 0
        return unique_keys[exists]

    def select_documents(self, document_keys: Any) -> IntArray:
        """Like `filter_existing`, but raises PressmarkError for a key that never belonged to a document.

        Keys of removed or withdrawn documents are dropped, since another thread's action may have come first.
        """
        keys = to_document_keys(document_keys)
        for key in keys[self.documents.get(keys) == 0].tolist():
            if key not in self.records and not any(
                len(int_map.select_documents([key])) for int_map in (self.tombstones, self.withdrawals)
            ):
                raise PressmarkError(f"documents contains {key}, which is no document key of this project.")
        return self.filter_existing(keys)

    @cached_property
    def labels(self) -> IntMap:
        """The entries of `label_statuses` that are labels, excluding rejections and removals."""
        return self.label_statuses.select_entries(is_label(self.label_statuses.values))

    @cached_property
    def has_training_labels(self) -> bool:
        return bool(is_training_label(self.label_statuses.values).any())

    @property
    def is_mostly_confirmed(self) -> bool:
        """Whether more training labels were confirmed by the user than imported."""
        statuses = self.label_statuses.values
        return bool((statuses == LabelStatus.CONFIRMED).sum() > (statuses == LabelStatus.IMPORTED).sum())

    @cached_property
    def query_cache(self) -> QueryCache:
        return QueryCache()

    @cached_property
    def reviewable_keys(self) -> IntArray:
        """The keys of the open and deferred documents, which get suggestions."""
        return self.documents.keys[is_in_review(self.derived.review_statuses[self.documents.keys])]

    @cached_property
    def key_by_content(self) -> IntMap:
        """Content hash -> key, for one of the reviewable documents with each content. Each has one row of scores."""
        return IntMap.from_arrays(self.derived.content_hashes[self.reviewable_keys], self.reviewable_keys)

    @cached_property
    def pending_keys(self) -> IntArray:
        """The keys of the documents with an open review and no label."""
        keys, derived = self.reviewable_keys, self.derived
        return np.extract(
            (derived.review_statuses[keys] == ReviewStatus.OPEN) & (derived.label_counts[keys] == 0), keys
        )

    def get_filing_probabilities(self, document_keys: IntArray) -> FloatArray:
        """Return the lowest probability of each document's labels if it was sorted automatically, and else 0."""
        is_automatic = self.derived.review_statuses[document_keys] == ReviewStatus.AUTOMATIC
        return np.where(is_automatic, self.filing_probabilities.get(document_keys) / PROBABILITY_SCALE, 0)

    @cached_property
    def active_model(self) -> StoredModel | None:
        """`stored_model`, or None if the taxonomy is empty or renumbered, or all training labels were removed."""
        if self.stored_model and self.stored_model.summary.numbering != self.config.numbering:
            return None
        is_obsolete = self.stored_model and self.stored_model.summary.has_examples and not self.has_training_labels
        return None if is_obsolete or not len(self.taxonomy_index.category_keys) else self.stored_model

    @cached_property
    def training_fingerprint(self) -> int:
        """A hash of all training inputs: examples, categories and settings."""
        return self.compute_fingerprint(self.derived.example_hashes)

    def compute_fingerprint(self, example_hashes: IntArray) -> int:
        """Return the training fingerprint that this snapshot would have with `example_hashes`."""
        return hash_training_inputs(example_hashes, self.taxonomy_index.version_map.values, self.config.settings)

    def get_open_suggestions(self, document_keys: IntArray, min_probability: float = 0) -> SuggestedPairs:
        """Return the undecided suggestions of `document_keys`, which must be sorted."""
        derived, is_suggestible = self.derived, self.taxonomy_index.is_suggestible
        document_keys = document_keys[is_in_review(derived.review_statuses[document_keys])]
        candidates = self.suggestion_table.get_pairs(
            document_keys, derived.content_hashes[document_keys], min_probability
        )
        statuses = self.label_statuses.select_documents(document_keys)
        is_decided = statuses.select_entries(statuses.values != LabelStatus.REMOVED).get(candidates.pair_keys) != 0
        category_keys = np.where(candidates.category_keys < len(is_suggestible), candidates.category_keys, 0)
        return candidates.select_rows(is_suggestible[category_keys] & ~is_decided)

    def get_proposed_mask(self, candidates: SuggestedPairs) -> BoolArray:
        """Return a mask of the assigned `candidates`, plus the best of each document with neither those nor a label."""
        document_keys = candidates.document_keys
        is_assigned: BoolArray = candidates.kinds == SuggestionKind.ASSIGNED
        is_unlabelled = self.derived.label_counts[document_keys] == 0
        if self.config.is_single_label:
            is_assigned &= is_unlabelled
        needs_fallback: BoolArray = is_unlabelled & ~np.isin(document_keys, document_keys[is_assigned])
        return is_assigned | (needs_fallback & get_run_starts(document_keys))

    def rebase_onto(
        self, maps: ProjectMaps, config: ProjectConfig, stored_model: StoredModel | None
    ) -> ProjectSnapshot:
        """Return the snapshot for `maps`. Derived columns are recomputed only where `maps` differ from this one's."""
        return self.apply_patches(maps.diff_from(self.maps), config, stored_model)

    def apply_patches(
        self, patches: ProjectMaps, config: ProjectConfig, stored_model: StoredModel | None
    ) -> ProjectSnapshot:
        """Return the snapshot with `patches`, `config` and `stored_model`, and with updated derived columns."""
        taxonomy_index = self.taxonomy_index.apply_patch(patches.categories)
        snapshot = replace(
            self,
            taxonomy_index=taxonomy_index,
            documents=self.documents.apply_patch(patches.documents),
            label_statuses=self.label_statuses.apply_patch(patches.label_statuses),
            review_statuses=self.review_statuses.apply_patch(patches.review_statuses),
            dismissed=self.dismissed.apply_patch(patches.dismissed),
            passed_over=self.passed_over.apply_patch(patches.passed_over),
            filing_probabilities=self.filing_probabilities.apply_patch(patches.filing_probabilities),
            tombstones=self.tombstones.apply_patch(patches.tombstones),
            deletions=self.deletions.apply_patch(patches.deletions),
            saved_reviews=self.saved_reviews.apply_patch(patches.saved_reviews),
            withdrawals=self.withdrawals.apply_patch(patches.withdrawals),
            config=config,
            stored_model=stored_model,
        )
        model = snapshot.active_model
        suggestion_table = model.get_suggestion_table(config.choice) if model else EMPTY_SUGGESTION_TABLE
        affected_keys = get_affected_documents(patches)
        derived = _update_label_columns(snapshot, affected_keys, patches.documents)
        snapshot = replace(snapshot, suggestion_table=suggestion_table, derived=derived)
        if suggestion_table is self.suggestion_table:
            if taxonomy_index is not self.taxonomy_index:
                affected_keys = sort_unique(np.append(affected_keys, self._find_affected_documents(taxonomy_index)))
            if 2 * len(affected_keys) < len(snapshot.documents):
                return replace(snapshot, derived=_update_suggestion_columns(snapshot, affected_keys, self))
        return replace(snapshot, derived=_update_suggestion_columns(snapshot, snapshot.documents.keys, None))

    def _find_affected_documents(self, taxonomy_index: TaxonomyIndex) -> IntArray:
        """Return the keys of the documents whose branch counts or suggestions differ under `taxonomy_index`."""
        moved_keys, toggled_keys = self.taxonomy_index.find_changed_keys(taxonomy_index)
        affected_keys = [
            get_document_keys(pair_keys[np.isin(get_category_keys(pair_keys), moved_keys)])
            for pair_keys in ((self.label_statuses.keys, self.derived.proposed.keys) if len(moved_keys) else ())
        ]
        has_toggled_suggestion = np.isin(
            self.derived.content_hashes[self.reviewable_keys],
            self.suggestion_table.find_hashes_suggesting(toggled_keys),
        )
        return np.concatenate([*affected_keys, self.reviewable_keys[has_toggled_suggestion]])


def get_affected_documents(patches: ProjectMaps) -> IntArray:
    """Return the sorted keys of the documents that `patches` refer to."""
    pair_keys = np.append(patches.label_statuses.keys, patches.dismissed.keys)
    return sort_unique(
        np.concatenate([get_document_keys(pair_keys), patches.documents.keys, patches.review_statuses.keys])
    )


def _update_label_columns(snapshot: ProjectSnapshot, affected_keys: IntArray, record_patch: IntMap) -> DerivedColumns:
    """Return the derived columns with hashes, review statuses and label counts updated for `affected_keys`."""
    old = snapshot.derived
    size = max(len(old.content_hashes), int(affected_keys.max(initial=0)) + 1)
    content_hashes, review_statuses, label_counts, example_hashes = (
        resize_array(column, size)
        for column in (old.content_hashes, old.review_statuses, old.label_counts, old.example_hashes)
    )
    record_patch = record_patch.select_entries(record_patch.values != 0)
    content_hashes[record_patch.keys] = snapshot.records.get_column("content_hash", record_patch.values)
    review_statuses[affected_keys] = snapshot.review_statuses.get(affected_keys)
    statuses = snapshot.label_statuses.select_documents(affected_keys)
    pair_documents = get_document_keys(statuses.keys)
    label_counts[affected_keys] = np.bincount(pair_documents[is_label(statuses.values)], minlength=size)[affected_keys]
    example_hashes[affected_keys] = hash_examples(
        affected_keys, statuses, review_statuses[affected_keys], content_hashes[affected_keys]
    )
    return replace(
        old,
        content_hashes=content_hashes,
        review_statuses=review_statuses,
        label_counts=label_counts,
        example_hashes=example_hashes,
    )


def _update_suggestion_columns(
    snapshot: ProjectSnapshot, affected_keys: IntArray, previous: ProjectSnapshot | None
) -> DerivedColumns:
    """Return the derived columns with suggestions and counts updated; from empty columns if `previous` is None."""
    old = previous.derived if previous else DerivedColumns()
    size = len(snapshot.derived.content_hashes)
    best_category_keys = resize_array(old.best_category_keys, size)
    best_probabilities = resize_array(old.best_probabilities, size)
    best_category_keys[affected_keys], best_probabilities[affected_keys] = 0, 0
    is_unscored = resize_array(old.is_unscored, size)
    exists = snapshot.documents.get(affected_keys) != 0
    is_scored = snapshot.suggestion_table.has_rows(snapshot.derived.content_hashes[affected_keys])
    is_unscored[affected_keys] = exists & is_in_review(snapshot.derived.review_statuses[affected_keys]) & ~is_scored
    filed_counts = resize_array(old.filed_counts, snapshot.taxonomy_index.size)
    suggested_counts = resize_array(old.suggested_counts, snapshot.taxonomy_index.size)
    patches = [IntMap()]
    for start in range(0, len(affected_keys), UPDATE_BATCH_SIZE):
        batch_keys = affected_keys[start : start + UPDATE_BATCH_SIZE]
        candidates = snapshot.get_open_suggestions(snapshot.filter_existing(batch_keys))
        best = candidates.select_rows(get_run_starts(candidates.document_keys))
        best_category_keys[best.document_keys] = best.category_keys
        best_probabilities[best.document_keys] = best.probabilities
        selected = candidates.select_rows(snapshot.get_proposed_mask(candidates))
        proposed = IntMap.from_arrays(selected.pair_keys, 1 + selected.kinds)
        withdrawn = old.proposed.select_documents(batch_keys)
        patches += [IntMap.from_arrays(withdrawn.keys, 0), proposed]
        # Add the batch's new contribution to the counts, and subtract its previous one.
        for source, proposals, sign in ((snapshot, proposed, 1), (previous, withdrawn, -1)):
            if source:
                batch_filed, batch_suggested = _count_branch_documents(source, batch_keys, proposals)
                filed_counts += sign * resize_array(batch_filed, len(filed_counts))
                suggested_counts += sign * resize_array(batch_suggested, len(suggested_counts))
    return replace(
        snapshot.derived,
        is_unscored=is_unscored,
        best_category_keys=best_category_keys,
        best_probabilities=best_probabilities,
        proposed=old.proposed.apply_patch(IntMap.merge_all(*patches)),
        filed_counts=filed_counts,
        suggested_counts=suggested_counts,
    )


def _count_branch_documents(
    snapshot: ProjectSnapshot, document_keys: IntArray, proposed: IntMap
) -> tuple[IntArray, IntArray]:
    """Return, by category key, how many of `document_keys` are labelled in the branch, and how many only proposed."""
    count_documents = snapshot.taxonomy_index.count_branch_documents
    statuses = snapshot.label_statuses.select_documents(document_keys)
    label_pairs = statuses.keys[is_label(statuses.values)]
    proposed_pairs = drop_fallback_suggestions(proposed)
    related_labels = label_pairs[np.isin(get_document_keys(label_pairs), get_document_keys(proposed_pairs))]
    suggested_counts = count_documents(np.append(related_labels, proposed_pairs)) - count_documents(related_labels)
    return count_documents(label_pairs), suggested_counts
