"""Combines a new version of a taxonomy with the project's local edits, merges and deletions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pressmark.project.reconciliation.concept_identity import map_concepts
from pressmark.project.reconciliation.untracked_edits import infer_untracked_edits
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import get_unique_id, resolve_parents
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.project.types.int_map import get_category_keys, sort_unique
from pressmark.project.types.local_data import NO_LOCAL_DATA, UNTRACKED
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.gc_control import pause_gc
from pressmark.utils.outline_numbers import is_outline_number

_ACTIVE, _MERGED, _DELETED, _INACTIVE = CategoryState

type EditKind = Literal["added", "edited", "merged", "deleted"]


@dataclass(frozen=True)
class MergedTaxonomy:
    """The result of `merge_taxonomy`. The keys of the id mappings are the project's ids before the merge."""

    versions: dict[str, CategoryVersion]  # by new id, in all states
    new_ids: dict[str, str]  # the id of the same concept in `versions`
    successor_ids: dict[str, str]  # the active category that receives the labels
    is_renumbered: bool

    def build_taxonomy(self) -> Taxonomy:
        return Taxonomy.from_validated(
            tuple(version.category for version in self.versions.values() if version.state is _ACTIVE)
        )

    def list_local_edits(self) -> tuple[tuple[Category, EditKind], ...]:
        """Return the categories that differ from the file because of the user, each with the kind of edit."""
        kinds: dict[CategoryState, EditKind] = {_ACTIVE: "edited", _MERGED: "merged", _DELETED: "deleted"}
        return tuple(
            (category, "added" if local.is_added and not state else kinds[state])
            for category, _, state, local in self.versions.values()
            if state is not _INACTIVE and (state or (local is not NO_LOCAL_DATA and local.has_edits))
        )


@pause_gc()
def merge_taxonomy(snapshot: ProjectSnapshot, taxonomy: Taxonomy) -> MergedTaxonomy:
    """Return `taxonomy` with the local data of the categories in `snapshot`. Nothing is stored."""
    index, is_derived = snapshot.taxonomy_index, snapshot.config.taxonomy_source is None
    old = index.get_all_versions()
    if is_derived or not len(index.taxonomy):
        # The deletions apply to other categories than the file's, or the user has cleared the taxonomy to start again.
        old = {category_id: version for category_id, version in old.items() if version.state is not _DELETED}
    if not is_derived:
        infer_untracked_edits(snapshot, old, taxonomy)
    used_keys = sort_unique(get_category_keys(snapshot.label_statuses.keys)).tolist()
    used_ids = {index.store.ids_by_key[key] for key in used_keys}
    used_ids.update(key for key, version in old.items() if _has_local_data(version))
    for category in [
        old[key].category for key in used_ids & old.keys() if old[key].local.has_edits or old[key].is_merged
    ]:
        used_ids.update((category.successor, *category.parents))
    mapping = map_concepts(old, used_ids, taxonomy, is_derived)
    new_ids, redirected_ids = dict(mapping.same_ids), dict(mapping.redirected_ids)

    # If the file drops the target of a merge but keeps the source, the source takes over.
    for old_id, version in old.items():
        target_id = version.category.successor
        if version.state is _MERGED and old_id in new_ids and target_id in old and old[target_id].state is _ACTIVE:
            is_dropped = target_id not in new_ids and not old[target_id].local.is_added
            if is_dropped and redirected_ids.setdefault(target_id, new_ids[old_id]) == new_ids[old_id]:
                old[old_id] = version._replace(state=_ACTIVE)

    versions = {category.id: CategoryVersion(category, rank) for rank, category in enumerate(taxonomy)}
    retained: dict[str, CategoryVersion] = {}
    for old_id, version in old.items():
        if old_id in used_ids and old_id not in new_ids and old_id not in redirected_ids:
            # A tombstone gives up its outline number, or a later category with that number would inherit its state.
            needs_id = old_id in versions or (version.state in (_MERGED, _DELETED) and is_outline_number(old_id))
            new_ids[old_id] = get_unique_id(old_id, old, versions, retained) if needs_id else old_id
            retained[new_ids[old_id]] = version
    target_ids = redirected_ids | new_ids
    for old_id, new_id in mapping.same_ids.items():
        version, loaded = old[old_id], versions[new_id]
        if old_id in used_ids or version.original.label != loaded.category.label:
            versions[new_id] = _reapply_edits(version, loaded, target_ids, is_derived)
    for new_id, version in retained.items():
        versions[new_id] = _retain_version(version, new_id, len(versions), target_ids, taxonomy)

    _cancel_invalid_merges(versions)
    successor_ids = {}
    for old_id, target_id in target_ids.items():
        if old_id not in used_ids and not (target := versions[target_id]).state and not target.category.deprecated:
            successor_ids[old_id] = target_id
        elif old[old_id].state in (_ACTIVE, _INACTIVE) and (successor_id := _find_successor(versions, target_id)):
            successor_ids[old_id] = successor_id
            if old_id in used_ids and successor_id != new_ids.get(old_id):
                is_name_kept = old_id in new_ids or is_derived
                versions[successor_id] = _inherit_names(versions[successor_id], old[old_id], is_name_kept)
    _repair_hierarchy(versions)
    return MergedTaxonomy(versions, new_ids, successor_ids, mapping.is_renumbered)


def _has_local_data(version: CategoryVersion) -> bool:
    local = version.local
    return version.state in (_MERGED, _DELETED) or (local is not NO_LOCAL_DATA and local is not UNTRACKED)


def _map_ids(ids: Iterable[str], target_ids: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(target_ids[category_id] for category_id in ids if category_id in target_ids))


def _reapply_edits(
    old: CategoryVersion, loaded: CategoryVersion, target_ids: Mapping[str, str], is_derived: bool
) -> CategoryVersion:
    """Return `loaded`, the file's version of a concept, with the local data and the state of `old`."""
    local, category = old.local, loaded.category
    if local.is_added:  # the file now has it: what the user entered beyond the file's values becomes edits
        edited = replace(
            category,
            synonyms=tuple(dict.fromkeys((*category.synonyms, *old.category.synonyms))),
            scope_note=category.scope_note or old.category.scope_note,
            never_suggest=category.never_suggest or old.category.never_suggest,
        )
        local = replace(local, is_added=False).record_edit(category, edited)
    overrides = dict(local.overrides)
    if "parents" in overrides:
        parent_ids = _map_ids(overrides["parents"], target_ids)
        if parent_ids or not overrides["parents"]:
            overrides["parents"] = parent_ids
        else:
            del overrides["parents"]
    former_names = local.former_names
    # A label in another language is among the aliases, and a derived label may be a class number or path.
    if not is_derived and old.original.label not in (category.label, *category.aliases, *former_names):
        former_names += (old.original.label,)
    local = replace(local, overrides=overrides, former_names=former_names, is_untracked=False, saved_statuses=())
    version = loaded._replace(local=local).replace_original(category)
    if old.state is _MERGED:
        return version.make_tombstone(target_ids.get(old.category.successor, ""))
    return version._replace(state=_DELETED) if old.state is _DELETED else version


def _retain_version(
    old: CategoryVersion, new_id: str, rank: int, target_ids: Mapping[str, str], taxonomy: Taxonomy
) -> CategoryVersion:
    """Return the version for a category that the file lacks. It becomes inactive unless the user added it."""
    local = replace(old.local, is_untracked=False)
    if "parents" in local.overrides:
        local = replace(
            local, overrides={**local.overrides, "parents": _map_ids(local.overrides["parents"], target_ids)}
        )
    if local.original:
        local = replace(
            local, original=replace(local.original, id=new_id, parents=_map_ids(local.original.parents, target_ids))
        )
    category = replace(
        old.category,
        id=new_id,
        parents=_map_ids(old.category.parents, target_ids),
        successor=target_ids.get(old.category.successor, ""),
        notation="" if old.category.notation in taxonomy else old.category.notation,  # unless another category has it
    )
    state = _INACTIVE if old.state is _ACTIVE and not local.is_added else old.state
    return CategoryVersion(category, rank, state, local)


def _inherit_names(successor: CategoryVersion, old: CategoryVersion, is_name_kept: bool) -> CategoryVersion:
    """Return `successor` with the local synonyms, note and former names of `old`, which it replaces."""
    category = successor.category
    label = old.local.overrides.get("label", category.label)
    names = (*old.local.former_names, label, *(() if is_name_kept else (old.original.label,)))
    return successor.edit_category(
        replace(
            category,
            synonyms=tuple(
                dict.fromkeys(
                    (*category.synonyms, *(name for name in old.local.added_synonyms if name != category.label))
                )
            ),
            aliases=tuple(dict.fromkeys((*category.aliases, *(name for name in names if name != category.label)))),
            scope_note=category.scope_note or old.local.overrides.get("scope_note", ""),
        )
    )


def _follow_successors(versions: Mapping[str, CategoryVersion], category_id: str) -> list[str]:
    """Return `category_id` and the chain of its successors, without repeating an id."""
    chain = [category_id]
    while (category := versions[chain[-1]].category).deprecated and category.successor in versions:
        if category.successor in chain:
            break
        chain.append(category.successor)
    return chain


def _find_successor(versions: Mapping[str, CategoryVersion], category_id: str) -> str | None:
    """Return the last active category among `category_id` and its successors."""
    chain = _follow_successors(versions, category_id)
    return next((key for key in reversed(chain) if versions[key].state is _ACTIVE), None)


def _cancel_invalid_merges(versions: dict[str, CategoryVersion]) -> None:
    """Restore each merged category that the file declares to be the successor of the merge's target."""
    for category_id, version in versions.items():
        if version.state is _MERGED:
            last = versions[_follow_successors(versions, category_id)[-1]].category
            if last.deprecated and last.successor == category_id:
                versions[category_id] = version._replace(state=_ACTIVE).replace_original(version.original)


def _repair_hierarchy(versions: dict[str, CategoryVersion]) -> None:
    """Replace parents that are not active, and remove the local links that form a cycle with the file's."""
    changed_ids, hidden_ids = [], {key for key, version in versions.items() if version.state}
    for category_id, version in versions.items():
        category, local = version.category, version.local
        if version.state is _ACTIVE and (
            local.is_added or "parents" in local.overrides or not hidden_ids.isdisjoint(category.parents)
        ):
            parent_ids = resolve_parents(category.parents, versions.get)
            if category.parents and not parent_ids and "parents" in local.overrides:
                parent_ids = resolve_parents(version.original.parents, versions.get)
            versions[category_id] = version.replace_parents(parent_ids)
            changed_ids.append(category_id)
    for category_id in changed_ids:
        version = versions[category_id]
        parent_ids = _drop_descendants(versions, category_id, version.category.parents)
        if parent_ids != version.category.parents:
            file_parent_ids = resolve_parents(version.original.parents, versions.get)
            parent_ids = parent_ids or _drop_descendants(versions, category_id, file_parent_ids)
            versions[category_id] = version.replace_parents(parent_ids)


def _drop_descendants(
    versions: Mapping[str, CategoryVersion], category_id: str, candidate_ids: Collection[str]
) -> tuple[str, ...]:
    """Return `candidate_ids` without `category_id` and its descendants. `versions` may contain cycles."""

    def is_descendant(candidate_id: str) -> bool:
        queue, seen = [candidate_id], {candidate_id}
        for current_id in queue:
            queue += (parent_ids := set(versions[current_id].category.parents) - seen)
            seen |= parent_ids
        return category_id in seen

    return tuple(candidate_id for candidate_id in candidate_ids if not is_descendant(candidate_id))
