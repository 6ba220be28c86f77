"""Adds the categories of a typed or pasted list to a project."""

from dataclasses import replace

from pressmark.project.editing import make_unique_id
from pressmark.project.project import Project
from pressmark.project.state.transaction import Transaction
from pressmark.project.state.vocabulary_lock import require_unlocked
from pressmark.project.storage.category_store import CategoryVersion
from pressmark.project.types.local_data import ADDED_BY_USER
from pressmark.taxonomy import Category, Taxonomy


def parse_category_list(text: str) -> Taxonomy:
    """Return the categories in `text`, one per line; indentation, numbering or paths give the hierarchy.

    Raises PressmarkError if `text` has no category or is running text.
    """
    from pressmark.readers.taxonomies.loader import parse_typed_list  # lazy, to keep start-up fast

    return parse_typed_list(text)


def add_category_list(project: Project, text: str, parent_id: str | None = None) -> list[str]:
    """Add the categories in `text` below `parent_id`, or at the top level, as one undo step; return the new ids.

    An entry whose parent already has a child with that label refers to that child, so a list can extend a branch.
    Raises PressmarkError as `parse_category_list` does, and for an unknown `parent_id`.
    """
    entries = parse_category_list(text)
    new_categories: dict[str, Category] = {}

    def apply_changes(transaction: Transaction) -> None:
        taxonomy_index = transaction.snapshot.taxonomy_index
        root_ids = () if parent_id is None else (taxonomy_index.get_version(parent_id).category.id,)
        ids_by_position = {
            position: category.id for category in taxonomy_index.taxonomy for position in _list_positions(category)
        }
        ids_by_entry: dict[str, str] = {}
        new_categories.clear()
        for entry in _sort_parents_first(entries):
            parents = tuple(dict.fromkeys(ids_by_entry[parent] for parent in entry.parents)) or root_ids
            category = replace(entry, parents=parents, successor="")
            positions = _list_positions(category)
            category_id = next((ids_by_position[key] for key in positions if key in ids_by_position), None)
            if category_id is None:
                require_unlocked(transaction.snapshot, entry.label)
                category_id = make_unique_id(transaction.snapshot, entry.id, new_categories)
                new_categories[category_id] = replace(category, id=category_id)
                ids_by_position |= dict.fromkeys(positions, category_id)
            ids_by_entry[entry.id] = category_id
        if new_categories:
            transaction.write_categories(
                [
                    CategoryVersion(category, rank, local=ADDED_BY_USER)
                    for rank, category in enumerate(new_categories.values(), taxonomy_index.next_rank)
                ]
            )

    project.run_transaction("Add categories", apply_changes)
    return list(new_categories)


def _list_positions(category: Category) -> list[tuple[str | None, str]]:
    """Return (parent id or None, case-folded label) for each position of `category` in the hierarchy."""
    return [(parent_id, category.label.casefold()) for parent_id in category.parents or (None,)]


def _sort_parents_first(taxonomy: Taxonomy) -> list[Category]:
    """Return the categories in their order, except that each follows its ancestors."""
    ordered: dict[str, Category] = {}

    def add_category(category: Category) -> None:
        if category.id not in ordered:
            for parent_id in category.parents:
                add_category(taxonomy[parent_id])
            ordered[category.id] = category

    for category in taxonomy:
        add_category(category)
    return list(ordered.values())
