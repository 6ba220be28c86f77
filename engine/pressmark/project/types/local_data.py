"""What a project records about a category in addition to the loaded taxonomy file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pressmark.taxonomy import Category

OVERRIDABLE_FIELDS = ("label", "parents", "notation", "scope_note", "never_suggest")


@dataclass(frozen=True, slots=True)
class LocalData:
    """The edits of a category, which are applied again to each new version of it, and its saved decisions."""

    original: Category | None = None  # as loaded or derived; None if it is unedited or `is_added`
    is_added: bool = False  # created by the user
    is_untracked: bool = False  # stored by format 1, which did not record edits
    overrides: Mapping[str, Any] = field(default_factory=dict)  # Category field name -> value
    added_synonyms: tuple[str, ...] = ()
    removed_synonyms: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()  # become aliases
    pinned_labels: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # see state/pinned_labels.py
    saved_statuses: tuple[tuple[int, int], ...] = ()  # (document key, LabelStatus) while the category is inactive

    @property
    def has_edits(self) -> bool:
        return bool(self.is_added or self.overrides or self.added_synonyms or self.removed_synonyms)

    def record_edit(self, old: Category, new: Category) -> LocalData:
        """Return this data with the differences from `old` to `new`. An edit back to the original value cancels out."""
        former_names = tuple(dict.fromkeys((*self.former_names, *_subtract_names(new.aliases, old.aliases))))
        if self.is_added:
            return replace(self, former_names=former_names)
        original, overrides = self.original or old, dict(self.overrides)
        for name in OVERRIDABLE_FIELDS:
            if (value := getattr(new, name)) != getattr(old, name):
                overrides[name] = value
                if value == getattr(original, name):
                    del overrides[name]
        if "label" in overrides:
            overrides["language"] = new.language
        else:
            overrides.pop("language", None)
        added, removed = _subtract_names(new.synonyms, old.synonyms), _subtract_names(old.synonyms, new.synonyms)
        return replace(
            self,
            original=original,
            overrides=overrides,
            added_synonyms=(
                *_subtract_names(self.added_synonyms, removed),
                *_subtract_names(added, self.removed_synonyms),
            ),
            removed_synonyms=(
                *_subtract_names(self.removed_synonyms, added),
                *_subtract_names(removed, self.added_synonyms),
            ),
            former_names=former_names,
        )

    def apply_edits(self, original: Category) -> Category:
        """Return `original` with the edits. Its own label becomes an alias if the label is overridden."""
        label = self.overrides.get("label", original.label)
        synonyms = _subtract_names((*original.synonyms, *self.added_synonyms), (label, *self.removed_synonyms))
        aliases = _subtract_names(
            (*original.aliases, original.label, *self.former_names), (label, *synonyms, *self.removed_synonyms)
        )
        return replace(original, **self.overrides, synonyms=synonyms, aliases=aliases)


NO_LOCAL_DATA = LocalData()
ADDED_BY_USER = LocalData(is_added=True)
UNTRACKED = LocalData(is_untracked=True)


def _subtract_names(names: tuple[str, ...], excluded: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if name not in excluded)
