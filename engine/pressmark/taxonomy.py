"""Categories and their hierarchy, a directed acyclic graph."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from pressmark.errors import PressmarkError
from pressmark.utils.validation import convert_string_tuples, require_type, to_tuple

PATH_SEPARATOR = " > "


@dataclass(frozen=True, slots=True)
class Category:
    id: str
    label: str
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    notation: str = ""
    scope_note: str = ""
    deprecated: bool = False
    successor: str = ""  # the id that replaces a deprecated category
    never_suggest: bool = False
    aliases: tuple[str, ...] = ()  # further names and ids that records may use; never searched in text
    language: str = field(default="", compare=False)  # the language tag of `label`
    # Other languages, definitions and relations, encoded by readers/taxonomies/statements.py.
    statements: str = field(default="", compare=False, repr=False)
    marc_heading: str = field(default="", compare=False, repr=False)  # see readers/taxonomies/marc_headings.py

    def __post_init__(self) -> None:
        # The inline tests keep the construction of a large vocabulary fast.
        if not (type(self.id) is type(self.label) is type(self.notation) is str):
            for name in ("id", "label", "notation"):
                require_type(getattr(self, name), str, f"Category.{name}")
        if not (type(self.parents) is type(self.synonyms) is type(self.aliases) is tuple):
            convert_string_tuples(self, "parents", "synonyms", "aliases")

    @property
    def is_suggestible(self) -> bool:
        return not (self.deprecated or self.never_suggest)


@dataclass(frozen=True)
class Taxonomy:
    """Categories with distinct ids, whose parents all exist and form no cycle. A category may have several parents.

    Construction raises PressmarkError if `categories` violate this.
    """

    categories: tuple[Category, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "categories", to_tuple(self.categories, Category, "Taxonomy.categories"))
        self._validate_hierarchy()

    @classmethod
    def from_validated(cls, categories: tuple[Category, ...]) -> Self:
        """Return the taxonomy of `categories` in constant time; the caller guarantees that they are valid."""
        taxonomy = cls.__new__(cls)
        object.__setattr__(taxonomy, "categories", categories)
        return taxonomy

    def _validate_hierarchy(self) -> None:
        index = self.index
        has_forward_reference = False  # a cycle needs a parent that does not precede its child
        for position, category in enumerate(self.categories):
            if index[category.id] != position:
                raise PressmarkError(f"The category id {category.id!r} occurs more than once.")
            for parent in category.parents:
                if parent not in index:
                    raise PressmarkError(f"The category {category.id!r} has the unknown parent {parent!r}.")
                has_forward_reference |= index[parent] >= position
        if not has_forward_reference:
            return
        # Kahn's algorithm: it never reaches the categories in or below a cycle.
        pending_counts, queue = [len(category.parents) for category in self], list(self.roots)
        for category_id in queue:
            for child in self._children.get(category_id, ()):
                pending_counts[index[child]] -= 1
                if not pending_counts[index[child]]:
                    queue.append(child)
        for category, pending_count in zip(self, pending_counts, strict=True):
            if pending_count:
                raise PressmarkError(f"The ancestors of the category {category.id!r} form a cycle.")

    def __len__(self) -> int:
        return len(self.categories)

    def __iter__(self) -> Iterator[Category]:
        return iter(self.categories)

    def __contains__(self, category_id: object) -> bool:
        return category_id in self.index

    def __getitem__(self, category_id: str) -> Category:
        return self.categories[self.index[category_id]]

    @cached_property
    def index(self) -> dict[str, int]:
        """Category id -> index in `categories`."""
        return {category.id: position for position, category in enumerate(self.categories)}

    @cached_property
    def roots(self) -> tuple[str, ...]:
        return tuple(category.id for category in self if not category.parents)

    @property
    def is_hierarchical(self) -> bool:
        return len(self.roots) < len(self)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for category in self:
            for parent in category.parents:
                children.setdefault(parent, []).append(category.id)
        return children

    def get_children(self, category_id: str) -> tuple[str, ...]:
        return tuple(self._children.get(category_id, ()))

    def get_ancestors(self, category_id: str) -> list[str]:
        """Return the ids of all ancestors of `category_id` through any parent, in breadth-first order."""
        return _traverse_breadth_first(category_id, lambda node_id: self[node_id].parents)

    def get_id_path(self, category_id: str) -> list[str]:
        """Return the ids from a root down to `category_id`, following first parents."""
        ids = [category_id]
        while parents := self[ids[-1]].parents:
            ids.append(parents[0])
        return ids[::-1]

    def format_path(self, category_id: str) -> str:
        """Return the labels of `get_id_path(category_id)`, joined by PATH_SEPARATOR."""
        return PATH_SEPARATOR.join(self[node_id].label for node_id in self.get_id_path(category_id))


def _traverse_breadth_first(start: str, get_successors: Callable[[str], Iterable[str]]) -> list[str]:
    """Return the nodes reachable from `start`, nearest first."""
    visited: dict[str, None] = {}
    queue = deque([start])
    while queue:
        for node_id in get_successors(queue.popleft()):
            if node_id not in visited:
                visited[node_id] = None
                queue.append(node_id)
    return list(visited)
