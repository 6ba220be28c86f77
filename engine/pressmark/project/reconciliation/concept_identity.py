"""Determines which category of a new taxonomy version is the same concept as each category of the project."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from pressmark.label_matching.matcher import LabelMatcher, Outcome
from pressmark.project.storage.category_store import CategoryState, CategoryVersion
from pressmark.taxonomy import PATH_SEPARATOR, Category, Taxonomy
from pressmark.utils.label_normalization import normalize_label
from pressmark.utils.outline_numbers import is_outline_number

MAX_UNUSED_LOOKUPS = 20_000  # above this, only used categories and their ancestors are looked up by name


@dataclass
class ConceptMapping:
    """Maps the ids of a project's categories to the ids of a new version."""

    same_ids: dict[str, str] = field(default_factory=dict)  # one to one
    redirected_ids: dict[str, str] = field(default_factory=dict)  # to another concept, which absorbs the old one
    is_renumbered: bool = False  # a concept has another outline number or notation than before


def map_concepts(
    versions: Mapping[str, CategoryVersion], used_ids: Collection[str], taxonomy: Taxonomy, is_derived: bool
) -> ConceptMapping:
    """Map `versions`, by id, to `taxonomy`. Only `used_ids`, which have decisions or edits, are redirected.

    A URI or opaque id identifies a concept; an outline number does so only if the names have not moved.
    `is_derived` states that `versions` were derived from the records' labels, so that their ids are such labels.
    """
    mapping = ConceptMapping()
    same_ids, numbered = mapping.same_ids, {}
    for category_id, version in versions.items():
        is_number = is_outline_number(category_id)
        if version.local.is_added or (is_number and not is_derived and version.state is CategoryState.INACTIVE):
            # The file may have given this id to an unrelated category.
            if category_id in taxonomy and _get_name(taxonomy[category_id]) == _get_name(version.original):
                same_ids[category_id] = category_id
        elif is_number and not is_derived:
            numbered[category_id] = version.original
        elif category_id in taxonomy:
            same_ids[category_id] = category_id
    if all(
        key in taxonomy and taxonomy[key].label == old.label and taxonomy[key].parents == old.parents
        for key, old in numbered.items()
    ):
        same_ids |= {category_id: category_id for category_id in numbered}
    else:
        _OutlineMatcher(numbered, taxonomy, same_ids).match_all()
    unmatched = [version for key, version in versions.items() if key not in same_ids]
    if len(unmatched) > MAX_UNUSED_LOOKUPS:
        ancestors = (
            _get_lineage(version.original, versions) for version in unmatched if version.category.id in used_ids
        )
        needed_ids = {category.id for lineage in ancestors for category in lineage}
        unmatched = [version for version in unmatched if version.category.id in needed_ids]
    name_matcher = _NameMatcher(mapping, versions, taxonomy)
    # A file's ids may be row numbers, which mean nothing in another file; a derived id is a record's label.
    unmatched = name_matcher.match_all(unmatched, lambda version: [version.original.id * is_derived])
    unmatched = name_matcher.match_all(unmatched, name_matcher.get_names, is_exact=True)
    unmatched = [version for version in unmatched if version.category.id in used_ids]
    mapping.is_renumbered = not is_derived and any(
        _has_new_number(versions[old_id].original, taxonomy[new_id]) for old_id, new_id in same_ids.items()
    )
    if not mapping.is_renumbered:
        unmatched = name_matcher.match_all(unmatched, lambda version: [version.original.notation * _is_loaded(version)])
    name_matcher.match_all(unmatched, name_matcher.get_names)
    mapping.redirected_ids = {key: new_id for key, new_id in mapping.redirected_ids.items() if key in used_ids}
    return mapping


def _has_new_number(old: Category, new: Category) -> bool:
    if old.id != new.id and is_outline_number(old.id) and is_outline_number(new.id):
        return True
    return bool(old.notation and new.notation) and old.notation != new.notation


def _is_loaded(version: CategoryVersion) -> bool:
    """Return whether `version` is in the taxonomy and came from a file or from the records."""
    return version.state is CategoryState.ACTIVE and not version.local.is_added


class _NameMatcher:
    """Adds categories to `mapping` by matching their names as if they were record labels."""

    def __init__(self, mapping: ConceptMapping, versions: Mapping[str, CategoryVersion], taxonomy: Taxonomy) -> None:
        self._mapping, self._versions, self._matcher = mapping, versions, LabelMatcher(taxonomy)
        self._claimed_ids = set(mapping.same_ids.values())

    def get_names(self, version: CategoryVersion) -> list[str]:
        path = PATH_SEPARATOR.join(category.label for category in _get_lineage(version.original, self._versions)[::-1])
        return [version.original.label, path, version.category.label]

    def match_all(
        self, versions: list[CategoryVersion], get_names: Callable[[CategoryVersion], list[str]], is_exact: bool = False
    ) -> list[CategoryVersion]:
        """Match each of `versions` by the first name that resolves, and return the others."""
        ordered = sorted(
            versions, key=lambda version: (version.state, len(_get_lineage(version.original, self._versions)))
        )
        return [
            version
            for version in ordered
            if not any(self._try_name(version, name, is_exact) for name in get_names(version) if name)
        ]

    def _try_name(self, version: CategoryVersion, name: str, is_exact: bool) -> bool:
        match, old, same_ids = self._matcher.match(name), version.original, self._mapping.same_ids
        if (new_id := match.category_id) is None or (is_exact and match.outcome is Outcome.BROADER):
            return False
        new, is_claimed = self._matcher.taxonomy[new_id], new_id in self._claimed_ids
        # A name such as "General" under another heading denotes another concept.
        is_elsewhere = bool(old.parents) and set(map(same_ids.get, old.parents)).isdisjoint(new.parents)
        is_homonym = is_elsewhere and (is_claimed or version.local.is_added or version.state is CategoryState.INACTIVE)
        if match.outcome is Outcome.EXACT and not is_claimed and not is_homonym:
            same_ids[old.id] = new_id
            self._claimed_ids.add(new_id)
        elif _is_loaded(version) and not (is_homonym and _get_name(new) == _get_name(old)):
            self._mapping.redirected_ids[old.id] = new_id
        else:
            return False
        return True


def _get_lineage(category: Category, versions: Mapping[str, CategoryVersion]) -> list[Category]:
    """Return `category` and its ancestors through first parents, nearest first."""
    lineage = [category]
    while lineage[-1].parents and (parent := versions.get(lineage[-1].parents[0])) and parent.original not in lineage:
        lineage.append(parent.original)
    return lineage


def _get_name(category: Category) -> str:
    return normalize_label(category.label)


class _OutlineMatcher:
    """Pairs categories whose ids are outline numbers, by name first and by number last. Adds to `same_ids`."""

    def __init__(self, old_categories: Mapping[str, Category], taxonomy: Taxonomy, same_ids: dict[str, str]) -> None:
        self._old, self._taxonomy, self._same_ids = old_categories, taxonomy, same_ids
        self._claimed_ids = set(same_ids.values())
        self._children: dict[str | None, list[str]] = defaultdict(list)
        for category_id, category in old_categories.items():
            self._children[self._get_old_parent(category)].append(category_id)

    def match_all(self) -> None:
        # A name that is unique in both versions identifies a concept, wherever it has moved.
        self._pair_unique(self._old, self._taxonomy.index, lambda category: [_get_name(category)])
        self._pair_by_children()
        pending: list[str | None] = [None]
        for parent_id in pending:
            if children := self._children.get(parent_id):
                self._pair_siblings(children, parent_id)
                pending += children
        self._pair_unique(*self._get_unpaired(self._old, self._taxonomy.index), _get_all_names)
        for category_id, old in self._old.items():  # a repeated name that has kept its number
            if category_id in self._taxonomy and _get_name(self._taxonomy[category_id]) == _get_name(old):
                self._add_pair(category_id, category_id)

    def _get_old_parent(self, category: Category) -> str | None:
        return next((parent_id for parent_id in category.parents[:1] if parent_id in self._old), None)

    def _add_pair(self, old_id: str, new_id: str) -> None:
        if old_id not in self._same_ids and new_id not in self._claimed_ids:
            self._same_ids[old_id] = new_id
            self._claimed_ids.add(new_id)

    def _get_unpaired(self, old_ids: Iterable[str], new_ids: Iterable[str]) -> tuple[list[str], list[str]]:
        return (
            [old_id for old_id in old_ids if old_id not in self._same_ids],
            [new_id for new_id in new_ids if new_id not in self._claimed_ids],
        )

    def _pair_unique(
        self, old_ids: Iterable[str], new_ids: Iterable[str], get_keys: Callable[[Category], Iterable[Hashable]]
    ) -> None:
        """Pair the categories that share a key which no other of `old_ids` or `new_ids` has."""
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, ids, categories in ((0, old_ids, self._old), (1, new_ids, self._taxonomy)):
            for category_id in ids:
                for key in get_keys(categories[category_id]):
                    groups[key][side].append(category_id)
        for old_group, new_group in groups.values():
            if len(old_group) == len(new_group) == 1:
                self._add_pair(old_group[0], new_group[0])

    def _pair_by_children(self) -> None:
        """Pair a renamed heading with the new parent of more than half of its paired children."""
        for parent_id, children in reversed(self._children.items()):
            if parent_id is not None and parent_id not in self._same_ids:
                paired = [self._taxonomy[self._same_ids[child]] for child in children if child in self._same_ids]
                votes = Counter(new_parent_id for child in paired for new_parent_id in child.parents[:1])
                for new_id, count in votes.most_common(1):
                    if 2 * count > len(paired):
                        self._add_pair(parent_id, new_id)

    def _pair_siblings(self, old_ids: list[str], parent_id: str | None) -> None:
        """Pair the children `old_ids` of `parent_id` with the children of its counterpart."""
        if parent_id is not None and parent_id not in self._same_ids:
            return
        new_parent_id = self._same_ids[parent_id] if parent_id else None
        new_ids = self._taxonomy.get_children(new_parent_id) if new_parent_id else self._taxonomy.roots
        self._pair_unique(*self._get_unpaired(old_ids, new_ids), lambda category: [_get_name(category)])
        self._pair_unique(*self._get_unpaired(old_ids, new_ids), _get_all_names)

        # The same number with a new name is a rename, unless the nearest paired siblings have changed their numbers.
        def has_kept_number(old_id: str) -> bool:
            new_id = self._same_ids[old_id]
            return new_id == old_id or new_id == get_expected_id(old_id)

        def get_expected_id(old_id: str) -> str:
            """Return `old_id` with its parent's number replaced by the parent's new one."""
            has_prefix = parent_id and new_parent_id and old_id.startswith(parent_id)
            return f"{new_parent_id}{old_id.removeprefix(parent_id or '')}" if has_prefix else old_id

        stable_ids = set(old_ids)
        for ordered_ids in (old_ids, old_ids[::-1]):
            is_stable = True
            for old_id in ordered_ids:
                is_stable = has_kept_number(old_id) if old_id in self._same_ids else is_stable
                if not is_stable:
                    stable_ids.discard(old_id)
        self._pair_extended_names(*self._get_unpaired(old_ids, new_ids))
        for old_id in old_ids:
            if old_id in stable_ids and get_expected_id(old_id) in self._taxonomy:
                self._add_pair(old_id, get_expected_id(old_id))

    def _pair_extended_names(self, old_ids: list[str], new_ids: list[str]) -> None:
        """Pair siblings such as "Gardening" and "Gardening and plants", where one name has all words of the other."""
        old_words = {old_id: _get_words(self._old[old_id]) for old_id in old_ids}
        new_words = {new_id: _get_words(self._taxonomy[new_id]) for new_id in new_ids}
        pairs = {
            *_find_supersets(old_words, new_words),
            *(pair[::-1] for pair in _find_supersets(new_words, old_words)),
        }
        old_counts, new_counts = Counter(old_id for old_id, _ in pairs), Counter(new_id for _, new_id in pairs)
        for old_id, new_id in pairs:
            if old_counts[old_id] == new_counts[new_id] == 1:
                self._add_pair(old_id, new_id)


def _find_supersets(words: Mapping[str, set[str]], other_words: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    """Return (id, other id) for each of `words` that is a subset of exactly one of `other_words`."""
    ids_by_word: dict[str, set[str]] = defaultdict(set)
    for other_id, other in other_words.items():
        for word in other:
            ids_by_word[word].add(other_id)
    pairs = []
    for category_id, name_words in words.items():
        postings = sorted((ids_by_word[word] for word in name_words), key=len)
        if postings and len(other_ids := postings[0].intersection(*postings[1:])) == 1:
            pairs.append((category_id, other_ids.pop()))
    return pairs


def _get_words(category: Category) -> set[str]:
    return set(re.findall(r"\w+", _get_name(category)))


def _get_all_names(category: Category) -> list[str]:
    return list(dict.fromkeys(map(normalize_label, (category.label, *category.synonyms, *category.aliases))))
