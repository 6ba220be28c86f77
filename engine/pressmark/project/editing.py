"""Adds, edits, moves, merges and deletes categories.

Each edit is one undo step and raises PressmarkError for an unknown category id. Those that return a `Change` return
None if nothing changed.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.label_matching.class_hierarchy import detect_outline_scheme, find_missing_classes, get_class_path
from pressmark.project.project import Change, Project
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex, get_unique_id
from pressmark.project.state.transaction import Transaction
from pressmark.project.state.vocabulary_lock import require_unlocked
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.project.types.int_map import IntMap, get_category_keys
from pressmark.project.types.local_data import ADDED_BY_USER
from pressmark.project.types.statuses import remap_labels
from pressmark.taxonomy import Category
from pressmark.utils.validation import to_tuple

_CALL_NUMBER_PATTERN = r"[A-Z\d. /']+"  # a label with other characters has a caption, and is kept as typed


def add_category(project: Project, label: str, parent_id: str | None = None, notation: str = "") -> str:
    """Add a category below `parent_id`, or at the top level, and return its id.

    The id is `notation` or else `label`, made unique. A class number without `parent_id` goes to its position in the
    scheme's hierarchy. Raises PressmarkError if the vocabulary is locked, or `label` is blank or a sibling has it.
    """
    label, notation = normalize_category_name(label), notation.strip()
    require_unlocked(project.snapshot, label)
    if parent_id is None and not notation and (class_id := _add_class(project, label)):
        return class_id
    category_id = make_unique_id(project.snapshot, notation or label)

    def apply_changes(transaction: Transaction) -> None:
        category = Category(
            category_id, label, _get_parent_ids(transaction.snapshot.taxonomy_index, parent_id), notation=notation
        )
        _require_unique_sibling_label(transaction.snapshot.taxonomy_index, category)
        transaction.write_categories(
            [CategoryVersion(category, transaction.snapshot.taxonomy_index.next_rank, local=ADDED_BY_USER)]
        )

    project.run_transaction("Add category", apply_changes)
    return category_id


def make_unique_id(snapshot: ProjectSnapshot, base_id: str, reserved_ids: Collection[str] = ()) -> str:
    """Return `base_id`, with a suffix such as " (2)" if the project has used it or it is in `reserved_ids`."""
    return get_unique_id(base_id, snapshot.taxonomy_index.store.keys_by_id, reserved_ids)


def edit_category(
    project: Project,
    category_id: str,
    *,
    label: str | None = None,
    synonyms: Iterable[str] | None = None,
    notation: str | None = None,
    scope_note: str | None = None,
    never_suggest: bool | None = None,
) -> Change | None:
    """Set the fields whose arguments are not None. A replaced label is kept as an alias.

    Raises PressmarkError if `label` is blank or a sibling has it.
    """
    names = None if synonyms is None else _deduplicate_names(to_tuple(synonyms, str, "synonyms"))

    def update_category(taxonomy_index: TaxonomyIndex, old: Category) -> Category:
        new = replace(
            old,
            label=old.label if label is None else normalize_category_name(label),
            synonyms=old.synonyms if names is None else names,
            notation=old.notation if notation is None else notation.strip(),
            scope_note=old.scope_note if scope_note is None else scope_note.strip(),
            never_suggest=old.never_suggest if never_suggest is None else never_suggest,
        )
        if new.label != old.label:
            _require_unique_sibling_label(taxonomy_index, new)
            # Records that are imported later may still use the old label.
            new = replace(new, aliases=tuple(dict.fromkeys((*old.aliases, old.label))))
        return new

    return _update_categories(project, "Edit category", [category_id], update_category)


def move_categories(
    project: Project, category_ids: Sequence[str], parent_id: str | None, old_parent_id: str | None = None
) -> Change | None:
    """Move the categories below `parent_id`, or to the top level if it is None.

    If `old_parent_id` is one of a category's parents, a `parent_id` replaces only that one; otherwise it replaces all.
    Raises PressmarkError if the move would create a cycle.
    """
    category_ids = to_tuple(category_ids, str, "category_ids")

    @cache
    def get_new_ancestor_ids(taxonomy_index: TaxonomyIndex) -> set[str]:
        return {
            ancestor_id
            for category_id in _get_parent_ids(taxonomy_index, parent_id)
            for ancestor_id in (category_id, *taxonomy_index.taxonomy.get_ancestors(category_id))
        }

    def update_category(taxonomy_index: TaxonomyIndex, old: Category) -> Category:
        if old.id in get_new_ancestor_ids(taxonomy_index):
            raise PressmarkError(f"“{old.label}” cannot go below itself or one of its own subcategories.")
        if old_parent_id in old.parents and parent_id is not None:
            parents = (parent_id if current_id == old_parent_id else current_id for current_id in old.parents)
            return replace(old, parents=tuple(dict.fromkeys(parents)))
        return replace(old, parents=_get_parent_ids(taxonomy_index, parent_id))

    return _update_categories(project, "Move category", category_ids, update_category)


def merge_category(project: Project, source_id: str, target_id: str) -> Change | None:
    """Move the labels and children of `source_id` to `target_id`, and add its names to the target's synonyms.

    Later imports of the source's label resolve to the target. Raises PressmarkError if the two ids are equal.
    """

    def apply_changes(transaction: Transaction) -> None:
        taxonomy_index = transaction.snapshot.taxonomy_index
        source, target = taxonomy_index.get_version(source_id), taxonomy_index.get_version(target_id)
        if source_id == target_id:
            raise PressmarkError("A category cannot be merged into itself.")
        target_lineage = {target_id, *taxonomy_index.taxonomy.get_ancestors(target_id)}
        new_versions = {}
        for child in map(taxonomy_index.get_version, taxonomy_index.taxonomy.get_children(source_id)):
            # Moving the target or one of its ancestors below the target would create a cycle.
            successor_ids = source.category.parents if child.category.id in target_lineage else (target_id,)
            new_versions[child.category.id] = _replace_parents(child, {source_id: successor_ids})
        target = new_versions.get(target_id, target)
        names = (target.category.label, *target.category.synonyms, source.category.label, *source.category.synonyms)
        new_versions[target_id] = target.edit_category(replace(target.category, synonyms=_deduplicate_names(names)[1:]))
        transaction.write_categories([*new_versions.values(), source.make_tombstone(target_id)])
        label_statuses = transaction.snapshot.label_statuses
        successor_keys = IntMap.from_arrays([taxonomy_index.get_key(source_id)], taxonomy_index.get_key(target_id))
        patch = remap_labels(label_statuses, successor_keys).diff_from(label_statuses)
        transaction.set_label_statuses(patch.keys, patch.values)

    return project.run_transaction("Merge categories", apply_changes)


def delete_categories(project: Project, category_ids: Sequence[str], recursive: bool = False) -> Change | None:
    """Delete the categories and their labels. Their children move to the nearest remaining ancestors.

    If `recursive`, descendants are deleted too, except those that have a remaining parent. Neither an
    import nor a new version of the taxonomy adds a deleted category again.
    """

    def apply_changes(transaction: Transaction) -> None:
        taxonomy_index, taxonomy = transaction.snapshot.taxonomy_index, transaction.snapshot.taxonomy_index.taxonomy
        deleted_ids = _collect_deleted_ids(taxonomy_index, category_ids, recursive)
        children = {child for category_id in deleted_ids for child in taxonomy.get_children(category_id)} - deleted_ids
        parents = {parent_id for child in children for parent_id in taxonomy[child].parents} & deleted_ids
        successor_ids = {
            parent_id: () if recursive else _find_surviving_ancestors(taxonomy_index, parent_id, deleted_ids)
            for parent_id in parents
        }
        transaction.write_categories(
            [_replace_parents(taxonomy_index.get_version(child), successor_ids) for child in sorted(children)]
        )
        transaction.delete_categories(taxonomy_index.get_keys(deleted_ids))
        transaction.write_categories(
            [taxonomy_index.get_version(key)._replace(state=CategoryState.DELETED) for key in sorted(deleted_ids)]
        )

    return project.run_transaction("Delete category", apply_changes)


def count_affected_labels(project: Project, category_ids: Sequence[str], recursive: bool = False) -> int:
    """Return the number of labels that `delete_categories` would remove with the same arguments."""
    snapshot = project.snapshot
    category_keys = snapshot.taxonomy_index.get_keys(
        _collect_deleted_ids(snapshot.taxonomy_index, category_ids, recursive)
    )
    return int(np.isin(get_category_keys(snapshot.labels.keys), category_keys).sum())


def parse_class_number(project: Project, label: str) -> str:
    """Return the class that `add_category` adds for the call number `label`; "" if the scheme has no such number."""
    config, taxonomy = project.snapshot.config, project.taxonomy
    scheme = config.active_scheme
    is_nested = config.nests_classes and (config.taxonomy_source is None or detect_outline_scheme(taxonomy) == scheme)
    return (
        "".join(get_class_path(label, scheme)[-1:]) if is_nested and re.fullmatch(_CALL_NUMBER_PATTERN, label) else ""
    )


def _add_class(project: Project, label: str) -> str | None:
    """Add the class of the number `label`, with its missing ancestors, and return its id; None if it is no number."""
    scheme = project.snapshot.config.active_scheme
    if not (number := parse_class_number(project, label)):
        return None

    def apply_changes(transaction: Transaction) -> None:
        index = transaction.snapshot.taxonomy_index
        classes = find_missing_classes(index.taxonomy, [number], scheme)
        transaction.write_categories(
            [CategoryVersion(category, rank) for rank, category in enumerate(classes, index.next_rank)]
        )

    project.run_transaction("Add category", apply_changes)
    return next((category.id for category in project.taxonomy if (category.notation or category.id) == number), None)


def _collect_deleted_ids(taxonomy_index: TaxonomyIndex, category_ids: Sequence[str], recursive: bool) -> set[str]:
    category_ids = to_tuple(category_ids, str, "category_ids")
    deleted_ids = {taxonomy_index.get_version(category_id).category.id for category_id in category_ids}
    stack = list(deleted_ids) if recursive else []
    while stack:
        for child in taxonomy_index.taxonomy.get_children(stack.pop()):
            if child not in deleted_ids and deleted_ids.issuperset(taxonomy_index.taxonomy[child].parents):
                deleted_ids.add(child)
                stack.append(child)
    return deleted_ids


def _update_categories(
    project: Project,
    action_name: str,
    category_ids: Sequence[str],
    update_category: Callable[[TaxonomyIndex, Category], Category],
) -> Change | None:
    def apply_changes(transaction: Transaction) -> None:
        taxonomy_index = transaction.snapshot.taxonomy_index
        versions = [
            (old, update_category(taxonomy_index, old.category))
            for old in map(taxonomy_index.get_version, category_ids)
        ]
        transaction.write_categories([old.edit_category(new) for old, new in versions if new != old.category])

    return project.run_transaction(action_name, apply_changes)


def _replace_parents(version: CategoryVersion, successor_ids: dict[str, tuple[str, ...]]) -> CategoryVersion:
    """Return `version` with each parent that is a key of `successor_ids` replaced by that key's value."""
    parents = (
        successor_id
        for parent_id in version.category.parents
        for successor_id in successor_ids.get(parent_id, (parent_id,))
    )
    return version.edit_category(replace(version.category, parents=tuple(dict.fromkeys(parents))))


def _find_surviving_ancestors(
    taxonomy_index: TaxonomyIndex, category_id: str, deleted_ids: Collection[str]
) -> tuple[str, ...]:
    """Return the nearest ancestors of `category_id` that are not in `deleted_ids`, in breadth-first order."""
    queue, seen = [category_id], {category_id}
    for ancestor_id in queue:
        if ancestor_id in deleted_ids:
            queue += [parent_id for parent_id in taxonomy_index.taxonomy[ancestor_id].parents if parent_id not in seen]
            seen.update(taxonomy_index.taxonomy[ancestor_id].parents)
    return tuple(ancestor_id for ancestor_id in queue if ancestor_id not in deleted_ids)


def _get_parent_ids(taxonomy_index: TaxonomyIndex, parent_id: str | None) -> tuple[str, ...]:
    return () if parent_id is None else (taxonomy_index.get_version(parent_id).category.id,)


def _require_unique_sibling_label(taxonomy_index: TaxonomyIndex, category: Category) -> None:
    taxonomy = taxonomy_index.taxonomy
    for sibling_id in taxonomy.get_children(category.parents[0]) if category.parents else taxonomy.roots:
        if sibling_id != category.id and taxonomy[sibling_id].label.casefold() == category.label.casefold():
            raise PressmarkError(f"There is already a category “{taxonomy[sibling_id].label}” in that place.")


def normalize_category_name(text: str) -> str:
    """Return `text` in NFC with collapsed whitespace. Raises PressmarkError if it is blank."""
    if not text.strip():
        raise PressmarkError("A category needs a name.")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _deduplicate_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(normalize_category_name(name) for name in names if name.strip()))
