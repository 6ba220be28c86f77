"""Replaces a project's taxonomy with a new version, and moves the decisions to its categories."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pressmark.progress import Progress
from pressmark.project.reconciliation import label_sync
from pressmark.project.reconciliation.derived_categories import get_saved_statuses, group_statuses, save_statuses
from pressmark.project.reconciliation.pinned_labels import add_pins
from pressmark.project.reconciliation.taxonomy_merge import MergedTaxonomy, merge_taxonomy
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.project.types.int_map import IntMap, get_category_keys
from pressmark.project.types.statuses import LabelStatus, remap_labels
from pressmark.taxonomy import Taxonomy
from pressmark.utils.gc_control import pause_gc


@dataclass(frozen=True)
class ReplacementPlan:
    """The slow part of a replacement, which does not depend on the values of the label statuses."""

    merged: MergedTaxonomy
    taxonomy_index: TaxonomyIndex
    successor_keys: IntMap  # old category key -> key of the active category that receives its labels
    matches: label_sync.LabelMatches
    ancestor_pairs: IntMap  # the pair keys of the ancestors of `matches`


def plan_replacement(snapshot: ProjectSnapshot, taxonomy: Taxonomy, source: str, progress: Progress) -> ReplacementPlan:
    """Store the categories of `taxonomy`, loaded from `source`, and match the records' labels to them."""
    merged = merge_taxonomy(snapshot, taxonomy)
    records = label_sync.read_all_records(snapshot, progress.make_subrange(0.1, 0.5))
    if snapshot.config.taxonomy_source is not None:
        withdrawn = snapshot.withdrawn_documents
        withdrawn_records = zip(withdrawn.keys.tolist(), snapshot.records.read_records(withdrawn.values), strict=True)
        add_pins(merged, snapshot.taxonomy_index, records | dict(withdrawn_records))
    index = _store_versions(snapshot.taxonomy_index, merged.versions)
    config = replace(snapshot.config, taxonomy_source=source)
    if not config.scheme:
        config = replace(config, schemes_used={})
    matches = label_sync.match_record_labels(records, index, config, progress.make_subrange(0.5, 1))
    index = index.apply_patch(matches.category_patch)
    get_key = index.store.keys_by_id.__getitem__
    successor_keys = IntMap.from_arrays(
        list(map(get_key, merged.successor_ids)), list(map(get_key, merged.successor_ids.values()))
    )
    ancestor_pairs = IntMap.from_arrays(index.get_ancestor_pairs(matches.label_statuses.keys), 1)
    return ReplacementPlan(merged, index, successor_keys, matches, ancestor_pairs)


def apply_replacement(transaction: Transaction, plan: ReplacementPlan) -> None:
    """Write the categories of `plan` to `transaction`, with the label statuses and dismissals moved to them."""
    snapshot, old_index = transaction.snapshot, transaction.snapshot.taxonomy_index
    transaction.patch_categories(plan.taxonomy_index.version_map.diff_from(old_index.version_map))
    has_successor = plan.successor_keys.get(get_category_keys(snapshot.label_statuses.keys)) != 0
    statuses = remap_labels(snapshot.label_statuses.select_entries(has_successor), plan.successor_keys)
    # Drop an imported label if a narrower category now matches, or if the old taxonomy was derived from labels.
    is_outdated = (plan.ancestor_pairs.get(statuses.keys) != 0) | (snapshot.config.taxonomy_source is None)
    statuses = statuses.select_entries(~is_outdated | (statuses.values != LabelStatus.IMPORTED))
    saved_statuses = _exchange_saved_statuses(transaction, plan, snapshot.label_statuses.select_entries(~has_successor))
    label_sync.apply_matches(transaction, plan.matches, label_sync.restore_statuses(snapshot, statuses, saved_statuses))

    dismissed_keys = get_category_keys(snapshot.dismissed.keys)
    is_orphaned = np.isin(dismissed_keys, old_index.category_keys) & (plan.successor_keys.get(dismissed_keys) == 0)
    dismissed = remap_labels(snapshot.dismissed.select_entries(~is_orphaned), plan.successor_keys)
    patch = dismissed.diff_from(snapshot.dismissed)
    transaction.set_dismissed(patch.keys[patch.values == 0], False)
    transaction.set_dismissed(patch.keys[patch.values != 0])

    new_ids, new_taxonomy = plan.merged.new_ids, plan.taxonomy_index.taxonomy
    if any(key in new_taxonomy and new_ids.get(key) != key for key in old_index.taxonomy.index):
        # Version keys are not reused while a model refers to them, so the value is also unique across undo.
        numbering = int(plan.taxonomy_index.version_map.values.max())
        transaction.config = replace(transaction.config, numbering=numbering)


def _exchange_saved_statuses(transaction: Transaction, plan: ReplacementPlan, orphaned_statuses: IntMap) -> IntMap:
    """Save `orphaned_statuses` with their inactive categories; return the saved statuses of reactivated ones."""
    old_index, merged = transaction.snapshot.taxonomy_index, plan.merged
    changed_versions, restored_statuses = [], [IntMap()]
    for old_id, version in old_index.get_local_versions().items():
        if version.local.saved_statuses and (successor_id := merged.successor_ids.get(old_id)):
            restored_statuses.append(get_saved_statuses(version, old_index.store.keys_by_id[successor_id]))
    # The records provide the imported labels again.
    decisions = orphaned_statuses.select_entries(orphaned_statuses.values != LabelStatus.IMPORTED)
    for category_key, statuses in group_statuses(decisions).items():
        new_version = merged.versions.get(merged.new_ids.get(old_index.store.ids_by_key[category_key], ""))
        if new_version and new_version.state is CategoryState.INACTIVE:
            changed_versions.append(save_statuses(new_version, statuses))
    transaction.write_categories(changed_versions)
    return IntMap.merge_all(*restored_statuses)


@pause_gc()
def _store_versions(old: TaxonomyIndex, versions: Mapping[str, CategoryVersion]) -> TaxonomyIndex:
    """Return the index of `versions`, by id. Only those that differ from the ones in `old` are stored."""
    keys_by_id, unchanged_keys, new_versions = old.store.keys_by_id, [], []
    old_versions = old.get_all_versions()
    for category_id, version in versions.items():
        old_version = old_versions.get(category_id)
        if old_version == version and _get_source_data(old_version) == _get_source_data(version):
            unchanged_keys.append(keys_by_id[category_id])
        else:
            new_versions.append(version)
    unchanged = IntMap.from_arrays(unchanged_keys, old.version_map.get(unchanged_keys))
    return TaxonomyIndex(old.store, IntMap.merge_all(unchanged, old.store.add_versions(new_versions)), old)


def _get_source_data(version: CategoryVersion) -> tuple[str, ...]:
    """Return the fields that the equality of categories ignores."""
    return version.original.language, version.original.statements, version.original.marc_heading
