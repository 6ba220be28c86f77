"""Builds a valid Taxonomy from parsed categories, resolving duplicate ids, undefined parents and cycles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pressmark.progress import Progress
from pressmark.readers.sources.source import ReadError
from pressmark.taxonomy import Category, Taxonomy

MAX_DEPTH = 100
PROGRESS_INTERVAL = 4096
MAX_NAMES_PER_WARNING = 5


@dataclass(frozen=True)
class TaxonomyReadResult:
    """A taxonomy, and warnings about what was repaired or omitted while reading it."""

    taxonomy: Taxonomy
    warnings: list[str]


def build_taxonomy(
    parsed_categories: Iterable[Category], warnings: list[str], progress: Progress
) -> TaxonomyReadResult:
    """Return an acyclic taxonomy of `parsed_categories`, appending a message to `warnings` per kind of repair.

    Raises ReadError if there are no categories or the hierarchy is deeper than MAX_DEPTH.
    """
    categories: dict[str, Category] = {}
    duplicates: dict[str, list[Category]] = {}
    conflicting_ids = []
    for category in parsed_categories:
        first = categories.setdefault(category.id, category)
        if first is not category:
            duplicates.setdefault(category.id, [first]).append(category)
            if first.label != category.label:
                conflicting_ids.append(category.id)
    categories |= {category_id: _merge_duplicates(rows) for category_id, rows in duplicates.items()}
    if not categories:
        raise ReadError("holds no categories")
    if conflicting_ids:
        warnings.append(
            f"Ids that stand twice with different labels keep the first: {summarize_names(conflicting_ids)}."
        )
    parents = dict.fromkeys(parent for category in categories.values() for parent in category.parents)
    if missing := [parent for parent in parents if parent not in categories]:
        categories |= {parent: Category(parent, parent) for parent in missing}
        warnings.append(
            f"Parents that the file does not define were added at the top level: {summarize_names(missing)}."
        )
    if parents:
        back_edges = _find_back_edges(categories, progress)
        for child, dropped_parents in back_edges.items():
            categories[child] = replace(
                categories[child], parents=deduplicate_names(categories[child].parents, *dropped_parents)
            )
        if back_edges:
            links = [
                f"{categories[child_id].label} under {categories[parent_id].label}"
                for child_id in back_edges
                for parent_id in back_edges[child_id]
            ]
            warnings.append(f"The hierarchy has a cycle, so these links were left out: {summarize_names(links)}.")
    return TaxonomyReadResult(Taxonomy.from_validated(tuple(categories.values())), warnings)


def deduplicate_names(names: Iterable[str], *excluded: str) -> tuple[str, ...]:
    """Return `names` in order, without duplicates, empty strings and `excluded`."""
    unique_names = dict.fromkeys(names)
    for name in ("", *excluded):
        unique_names.pop(name, None)
    return tuple(unique_names)


def summarize_names(names: Sequence[str]) -> str:
    """Return the first MAX_NAMES_PER_WARNING distinct names and the count of the others, formatted for a warning."""
    names = deduplicate_names(names)
    omitted_count = len(names) - MAX_NAMES_PER_WARNING
    return "; ".join(
        " ".join(name.split())[:80] for name in names[:MAX_NAMES_PER_WARNING]
    ) + f"; and {omitted_count:,} more" * (omitted_count > 0)


def _merge_duplicates(rows: list[Category]) -> Category:
    first = rows[0]
    notation = next((row.notation for row in rows if row.notation), "")
    return replace(
        first,
        parents=deduplicate_names(parent for row in rows for parent in row.parents),
        synonyms=deduplicate_names(
            (name for row in rows for name in (row.label, *row.synonyms)), first.label, first.id
        ),
        aliases=deduplicate_names((name for row in rows for name in (row.notation, *row.aliases)), notation),
        notation=notation,
        scope_note=next((row.scope_note for row in rows if row.scope_note), ""),
    )


def _find_back_edges(categories: Mapping[str, Category], progress: Progress) -> dict[str, list[str]]:
    """Return {child id: parent ids} for the edges whose removal makes the hierarchy acyclic.

    The depth-first search starts at the roots, so the edges that connect a cycle to a root are kept.
    """
    children: dict[str, list[str]] = {}
    for category in categories.values():
        for parent in category.parents:
            children.setdefault(parent, []).append(category.id)
    back_edges: dict[str, list[str]] = {}
    heights: dict[str, int] = {}  # height of each subtree; 0 while its root is on the stack
    root_ids = [category.id for category in categories.values() if not category.parents]
    for start in (*root_ids, *categories):
        if start in heights:
            continue
        root_id = _find_root(start, categories)
        heights[root_id] = 0
        stack = [(root_id, iter(children.get(root_id, ())))]
        while stack:
            current, unvisited_children = stack[-1]
            child = next(unvisited_children, None)
            if child is None:
                stack.pop()
                heights[current] = 1 + max(map(heights.__getitem__, children.get(current, ())), default=0)
                if heights[current] > MAX_DEPTH:
                    raise make_depth_error()
            elif child not in heights:
                heights[child] = 0
                stack.append((child, iter(children.get(child, ()))))
                if not len(heights) % PROGRESS_INTERVAL:
                    progress.report(len(heights) / len(categories))
            elif not heights[child]:
                back_edges.setdefault(child, []).append(current)
    return back_edges


def make_depth_error() -> ReadError:
    return ReadError(f"the hierarchy is deeper than the limit of {MAX_DEPTH} levels")


def _find_root(category_id: str, categories: Mapping[str, Category]) -> str:
    """Follow first parents from `category_id`; return the root, or the first repeated id if there is a cycle."""
    seen = set()
    while category_id not in seen and categories[category_id].parents:
        seen.add(category_id)
        category_id = categories[category_id].parents[0]
    return category_id
