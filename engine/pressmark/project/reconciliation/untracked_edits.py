"""Infers the local edits of categories that project format 1 stored without a record of them."""

from collections import Counter
from dataclasses import replace

from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage.category_store import CategoryVersion
from pressmark.project.types.local_data import NO_LOCAL_DATA, LocalData
from pressmark.taxonomy import Taxonomy


def infer_untracked_edits(snapshot: ProjectSnapshot, old: dict[str, CategoryVersion], taxonomy: Taxonomy) -> None:
    """Replace the format-1 versions in `old` with ones that record their probable local edits.

    Format 1 shows only whether a category was stored again after it was first loaded. If that is true of most, a
    later file caused it, so only synonyms, notes and flags that `taxonomy` lacks count as edits.
    """
    untracked = {key: version for key, version in old.items() if version.local.is_untracked}
    if not untracked:
        return
    version_map, ids_by_key = snapshot.taxonomy_index.version_map, snapshot.taxonomy_index.store.ids_by_key
    rewritten_ids = {ids_by_key[key] for key in version_map.keys[version_map.keys != version_map.values].tolist()}
    is_rewrite_local = len(rewritten_ids) < len(old)
    by_label = {category.label: category for category in taxonomy}
    ids_by_name = {name: key for key, (category, *_) in old.items() for name in (*category.aliases, category.label)}
    label_counts = Counter(category.label for category in taxonomy)
    # `editing.add_category` uses the label as the id, which is evidence unless the file does so too.
    has_own_ids = 2 * sum(category.id == category.label for category in taxonomy) < len(taxonomy)
    has_own_ids &= 2 * sum(key == version.original.label for key, version in old.items()) < len(old)
    for category_id, version in untracked.items():
        stored = version.original
        base_id = category_id.rpartition(" (")[0] if category_id.endswith(")") else category_id
        if has_own_ids and category_id not in taxonomy and {base_id, category_id} & {stored.label, *stored.aliases}:
            old[category_id] = version._replace(local=LocalData(is_added=True, former_names=version.category.aliases))
        elif category_id in rewritten_ids and not version.state:
            # A local rename appended the file's label to the aliases.
            former_label = next((name for name in stored.aliases if name in by_label), None)
            label = former_label if former_label and stored.label not in by_label else stored.label
            has_same_id = category_id in taxonomy and (label not in by_label or taxonomy[category_id].label == label)
            loaded = taxonomy[category_id] if has_same_id else by_label.get(label, stored)
            if stored.label in loaded.aliases:  # the file's own label in another language
                continue
            parent_ids = tuple(ids_by_name.get(taxonomy[key].label, "") for key in loaded.parents if key in taxonomy)
            is_label_repeated = any(
                label_counts[name] > 1
                for name in (label, *(taxonomy[key].label for key in loaded.parents if key in taxonomy))
            )
            is_comparable = is_rewrite_local and loaded is not stored and all(parent_ids) and not is_label_repeated
            original = replace(
                stored,
                label=label,
                synonyms=tuple(name for name in stored.synonyms if name in loaded.synonyms),
                aliases=tuple(name for name in stored.aliases if name in loaded.aliases),
                scope_note=loaded.scope_note
                if stored.scope_note and (is_rewrite_local or not loaded.scope_note)
                else stored.scope_note,
                parents=parent_ids if is_comparable else stored.parents,
                never_suggest=False,
            )
            local = replace(
                NO_LOCAL_DATA.record_edit(original, version.category), pinned_labels=version.local.pinned_labels
            )
            old[category_id] = version._replace(local=local)
