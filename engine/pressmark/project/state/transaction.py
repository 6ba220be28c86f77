"""The pending changes of one action, collected before any is saved."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage.category_store import CategoryVersion
from pressmark.project.types.int_map import IntMap, get_category_keys, get_document_keys, sort_unique
from pressmark.project.types.project_maps import PROBABILITY_SCALE, ProjectMaps
from pressmark.project.types.statuses import LabelStatus, ReviewStatus, is_label


class Transaction:
    """Collects patches against `snapshot`, which does not reflect them. For each key, the last write wins."""

    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self.snapshot = snapshot
        self.config = snapshot.config
        self._record_patches = [IntMap()]
        self._category_patches = [IntMap()]
        self._label_patches = [IntMap()]
        self._review_patches = [IntMap()]
        self._dismissal_patches = [IntMap()]
        self._passed_over_patches = [IntMap()]
        self._probability_patches = [IntMap()]
        self._tombstone_patches = [IntMap()]
        self._withdrawal_patches = [IntMap()]
        self._deletion_patches = [IntMap()]
        self._saved_review_patches = [IntMap()]

    def set_label_statuses(self, pair_keys: ArrayLike, statuses: ArrayLike) -> None:
        self._label_patches.append(IntMap.from_arrays(pair_keys, statuses))

    def set_review_statuses(self, document_keys: ArrayLike, statuses: ArrayLike) -> None:
        self._review_patches.append(IntMap.from_arrays(document_keys, statuses))

    def set_dismissed(self, pair_keys: ArrayLike, is_dismissed: bool = True) -> None:
        self._dismissal_patches.append(IntMap.from_arrays(pair_keys, is_dismissed))

    def set_passed_over(self, document_keys: ArrayLike) -> None:
        self._passed_over_patches.append(IntMap.from_arrays(document_keys, 1))

    def set_filing_probabilities(self, document_keys: ArrayLike, probabilities: FloatArray) -> None:
        self._probability_patches.append(IntMap.from_arrays(document_keys, np.rint(probabilities * PROBABILITY_SCALE)))

    def set_records(self, document_keys: ArrayLike, record_keys: ArrayLike) -> None:
        """Point each document at a record. Record key 0 removes the document."""
        self._record_patches.append(IntMap.from_arrays(document_keys, record_keys))

    def remove_documents(self, document_keys: IntArray) -> None:
        """Remove the documents, whose keys must be sorted, with all their statuses and dismissals."""
        self.set_records(document_keys, 0)
        self.set_label_statuses(self.snapshot.label_statuses.select_documents(document_keys).keys, LabelStatus.NONE)
        self.set_review_statuses(document_keys, ReviewStatus.OPEN)
        self.set_dismissed(self.snapshot.dismissed.select_documents(document_keys).keys, False)

    def patch_tombstones(self, patch: IntMap) -> None:
        self._tombstone_patches.append(patch)

    def patch_withdrawals(self, patch: IntMap) -> None:
        self._withdrawal_patches.append(patch)

    def patch_deletions(self, patch: IntMap) -> None:
        self._deletion_patches.append(patch)

    def patch_saved_reviews(self, patch: IntMap) -> None:
        self._saved_review_patches.append(patch)

    def patch_categories(self, patch: IntMap) -> None:
        """Apply `patch`, which maps category keys to version keys."""
        self._category_patches.append(patch)

    def write_categories(self, versions: Sequence[CategoryVersion]) -> None:
        """Store `versions` and make them the current versions of their categories."""
        self.patch_categories(self.snapshot.taxonomy_index.store.add_versions(versions))

    def delete_categories(self, category_keys: IntArray) -> None:
        """Remove the categories from the taxonomy, with their label statuses and dismissals."""
        self.patch_categories(IntMap.from_arrays(category_keys, 0))
        status_pairs, dismissed_pairs = self.snapshot.label_statuses.keys, self.snapshot.dismissed.keys
        self.set_label_statuses(status_pairs[np.isin(get_category_keys(status_pairs), category_keys)], LabelStatus.NONE)
        self.set_dismissed(dismissed_pairs[np.isin(get_category_keys(dismissed_pairs), category_keys)], False)

    def build_patches(self) -> ProjectMaps:
        """Return the patches, without entries that change nothing."""
        self._reconcile_review_statuses()
        patches = ProjectMaps(
            documents=IntMap.merge_all(*self._record_patches),
            categories=IntMap.merge_all(*self._category_patches),
            label_statuses=IntMap.merge_all(*self._label_patches),
            review_statuses=IntMap.merge_all(*self._review_patches),
            dismissed=IntMap.merge_all(*self._dismissal_patches),
            tombstones=IntMap.merge_all(*self._tombstone_patches),
            withdrawals=IntMap.merge_all(*self._withdrawal_patches),
            deletions=IntMap.merge_all(*self._deletion_patches),
            saved_reviews=IntMap.merge_all(*self._saved_review_patches),
            passed_over=IntMap.merge_all(*self._passed_over_patches),
            filing_probabilities=IntMap.merge_all(*self._probability_patches),
        )
        pairs = zip(self.snapshot.maps, patches, strict=True)
        return ProjectMaps(*(patch.select_entries(current.get(patch.keys) != patch.values) for current, patch in pairs))

    def _reconcile_review_statuses(self) -> None:
        """Reopen documents that lose their last label, and change NO_CATEGORY to DONE for those that have one.

        The patches are prepended, so explicit calls of `set_review_statuses` take precedence.
        """
        patch = IntMap.merge_all(*self._label_patches)
        document_keys = sort_unique(get_document_keys(patch.keys))
        old_statuses = self.snapshot.label_statuses.select_documents(document_keys)
        had_label, has_label = (
            np.isin(document_keys, get_document_keys(label_statuses.keys[is_label(label_statuses.values)]))
            for label_statuses in (old_statuses, old_statuses.apply_patch(patch))
        )
        review_statuses = self.snapshot.review_statuses.get(document_keys)
        lost_last_label = had_label & ~has_label & (review_statuses != ReviewStatus.DEFERRED)
        now_fits = has_label & (review_statuses == ReviewStatus.NO_CATEGORY)
        self._review_patches[:0] = [
            IntMap.from_arrays(document_keys[lost_last_label], ReviewStatus.OPEN),
            IntMap.from_arrays(document_keys[now_fits], ReviewStatus.DONE),
        ]
