"""Maintains a taxonomy that is derived from the records' labels, across imports and changes of the label scheme."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pressmark.known_schemes import is_classification
from pressmark.label_matching.class_hierarchy import (
    detect_outline_scheme,
    extend_outline,
    get_class_path,
    get_enclosing_class,
)
from pressmark.numeric.array_types import IntArray
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex, resolve_parents
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.project.types.int_map import (
    IntMap,
    as_ints,
    get_category_keys,
    get_document_keys,
    make_pair_keys,
    sort_unique,
)
from pressmark.project.types.statuses import LabelStatus, is_label
from pressmark.taxonomy import Taxonomy
from pressmark.utils.label_normalization import normalize_label


def extend_taxonomy(index: TaxonomyIndex, derived_taxonomy: Taxonomy) -> tuple[dict[str, int], IntMap, IntMap]:
    """Add or reactivate the categories of `derived_taxonomy`, except those that the user deleted or merged.

    Returns (category key by id of `derived_taxonomy`, category patch, saved label statuses to restore).
    """
    versions = index.get_all_versions()
    ids_by_name: dict[tuple[Sequence[str], str], str] = {
        (category.parents[:1], normalize_label(name)): version.category.id
        for version in sorted(versions.values(), key=lambda version: -version.state)  # active categories win
        for category in (version.original, version.category)
        for name in (*category.aliases, *category.synonyms, category.label)
    }
    changed: dict[str, CategoryVersion] = {}
    restored_statuses = []

    def activate_category(category_id: str) -> None:
        """Reactivate the category if it is inactive, and before it its ancestors and successor."""
        version = versions.get(category_id)
        if version and version.state is CategoryState.MERGED:
            activate_category(version.category.successor)
        elif version and version.state is CategoryState.INACTIVE:
            for parent_id in version.category.parents:
                activate_category(parent_id)
            restored_statuses.append(get_saved_statuses(version, index.store.keys_by_id[category_id]))
            version = version._replace(state=CategoryState.ACTIVE, local=replace(version.local, saved_statuses=()))
            version = version.replace_parents(resolve_parents(version.category.parents, versions.get))
            versions[category_id] = changed[category_id] = version

    ids: dict[str, str] = {}
    for category in sorted(derived_taxonomy, key=lambda category: len(derived_taxonomy.get_id_path(category.id))):
        parent_ids = tuple(ids[parent_id] for parent_id in category.parents)
        active_parent_ids, name = resolve_parents(parent_ids, versions.get), normalize_label(category.label)
        category_id = category.id
        if category_id not in versions:
            category_id = ids_by_name.get((parent_ids, name)) or ids_by_name.get((active_parent_ids, name), category_id)
        if category_id not in versions:
            rank = index.next_rank + derived_taxonomy.index[category_id]
            version = CategoryVersion(replace(category, parents=active_parent_ids), rank)
            versions[category_id] = changed[category_id] = version
        activate_category(category_id)
        ids[category.id] = category_id
    patch = index.store.add_versions(list(changed.values()))
    successor_ids = index.apply_patch(patch).successor_ids if index.tombstones else {}
    target_ids = {derived_id: successor_ids.get(category_id, category_id) for derived_id, category_id in ids.items()}
    keys_by_id = {
        derived_id: index.store.keys_by_id[target_id]
        for derived_id, target_id in target_ids.items()
        if versions[target_id].state is CategoryState.ACTIVE
    }
    return keys_by_id, patch, IntMap.merge_all(IntMap(), *restored_statuses)


def add_classes(index: TaxonomyIndex, extended_outline: Taxonomy) -> IntMap:
    """Store the categories of `extended_outline` that `index.matching_taxonomy` lacks, and return their patch."""
    added = [category for category in extended_outline if category.id not in index.matching_taxonomy]
    versions = index.get_all_versions() if added else {}
    versions |= {category.id: CategoryVersion(category, rank) for rank, category in enumerate(added, index.next_rank)}
    return index.store.add_versions(
        [versions[category.id].replace_parents(resolve_parents(category.parents, versions.get)) for category in added]
    )


def carry_over_classes(snapshot: ProjectSnapshot, taxonomy: Taxonomy) -> Taxonomy:
    """Return `taxonomy`, if it is an outline, with the classes in use, so that their labels outlast its loading."""
    config, index = snapshot.config, snapshot.taxonomy_index
    if config.locked or not config.nests_classes or not (scheme := detect_outline_scheme(taxonomy)):
        return taxonomy
    used_keys = np.intersect1d(get_category_keys(snapshot.label_statuses.keys), index.category_keys)
    codes = [category.notation or category.id for category in map(index.get_category, used_keys.tolist())]
    class_codes = [code for code in codes if config.active_scheme == scheme and code in get_class_path(code, scheme)]
    return extend_outline(taxonomy, class_codes, scheme)


def find_enclosing_pairs(snapshot: ProjectSnapshot, label_statuses: IntMap) -> IntArray:
    """Return the pair keys of the classes that an export writes for the ranges assigned in `label_statuses`."""
    index, scheme, statuses = snapshot.taxonomy_index, snapshot.config.active_scheme, label_statuses.values
    if not is_classification(scheme):
        return as_ints()
    pair_keys = label_statuses.keys[is_label(statuses) & (statuses != LabelStatus.IMPORTED)]
    if not len(pair_keys):
        return as_ints()
    keys_by_code = {category.notation or category.id: index.get_key(category.id) for category in index.taxonomy}
    enclosing_keys = np.zeros(max(index.size, get_category_keys(pair_keys).max() + 1), dtype=np.int64)
    for code, category_key in keys_by_code.items():
        enclosing_keys[category_key] = keys_by_code.get(get_enclosing_class(code, scheme), 0)
    class_keys = enclosing_keys[get_category_keys(pair_keys)]
    return np.compress(class_keys != 0, make_pair_keys(get_document_keys(pair_keys), class_keys))


def deactivate_unused_categories(transaction: Transaction, index: TaxonomyIndex, label_statuses: IntMap) -> None:
    """Deactivate the categories that the previous scheme produced and that have no label in `label_statuses`.

    They keep their edits, rejections and removed labels for when that scheme is selected again.
    """
    old_index = transaction.snapshot.taxonomy_index
    old_keys = old_index.category_keys
    # No record would reactivate a category that is already empty. A category key is a pair key of document 0.
    added_ids = [
        key for key, version in old_index.get_local_versions().items() if version.local.is_added and not version.state
    ]
    kept_pairs = [
        label_statuses.keys[label_statuses.values <= LabelStatus.ACCEPTED],
        old_keys[transaction.snapshot.derived.filed_counts[old_keys] == 0],
        old_index.get_keys(added_ids),
    ]
    is_needed = index.count_branch_documents(sort_unique(np.concatenate(kept_pairs))) > 0
    is_unused = ~is_needed[index.category_keys]
    unused_keys = index.category_keys[is_unused]
    statuses = label_statuses.select_entries(np.isin(get_category_keys(label_statuses.keys), unused_keys))
    statuses_by_key = group_statuses(statuses)
    transaction.set_label_statuses(statuses.keys, LabelStatus.NONE)
    transaction.write_categories(
        [
            save_statuses(index.store[version_key], statuses_by_key.get(key, []))._replace(state=CategoryState.INACTIVE)
            for key, version_key in zip(unused_keys.tolist(), index.version_keys[is_unused].tolist(), strict=True)
        ]
    )


def group_statuses(label_statuses: IntMap) -> dict[int, list[tuple[int, int]]]:
    """Return (document key, status) for the entries of `label_statuses`, by category key."""
    groups: dict[int, list[tuple[int, int]]] = {}
    columns = get_category_keys(label_statuses.keys), get_document_keys(label_statuses.keys), label_statuses.values
    for category_key, document_key, status in zip(*(column.tolist() for column in columns), strict=True):
        groups.setdefault(category_key, []).append((document_key, status))
    return groups


def save_statuses(version: CategoryVersion, statuses: Sequence[tuple[int, int]]) -> CategoryVersion:
    """Return `version` with `statuses`, pairs of document key and LabelStatus, as its saved statuses."""
    if tuple(statuses) == version.local.saved_statuses:
        return version
    return version._replace(local=replace(version.local, saved_statuses=tuple(statuses)))


def get_saved_statuses(version: CategoryVersion, category_key: int) -> IntMap:
    """Return the saved statuses of `version` by pair key, for the category `category_key`."""
    saved = version.local.saved_statuses
    return IntMap.from_arrays(make_pair_keys([key for key, _ in saved], category_key), [status for _, status in saved])
