"""Matches one label to the categories of a taxonomy."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from pressmark.label_matching.class_numbers import ClassIndex
from pressmark.taxonomy import PATH_SEPARATOR, Category, Taxonomy
from pressmark.utils.label_normalization import (
    ODP_ROOT,
    LabelPath,
    is_uri,
    normalize_integer,
    normalize_label,
    split_label_path,
)

MAX_PATH_LENGTH = 2000  # characters; a longer value is free text in a subject field
MIN_DISTINCTIVE_DIGIT_COUNT = 7  # a shorter authority number could equal a row number or class number by coincidence
_SOURCE_PREFIX = re.compile(r"^\([\w:/-]+\)")  # as in (DE-588)4128319-3
_FAST_PREFIX = re.compile(r"^fst0*")  # fst01234567 is http://id.worldcat.org/fast/1234567


class Outcome(Enum):
    EXACT = auto()
    BROADER = auto()
    MOVED = auto()  # from a deprecated category to its successor
    AMBIGUOUS = auto()
    UNMATCHED = auto()


class Match(NamedTuple):
    """The outcome of matching a label, and the ids of the candidate categories."""

    outcome: Outcome
    candidates: tuple[str, ...] = ()

    @property
    def category_id(self) -> str | None:
        """The id of the only candidate; None if the label is unmatched or ambiguous."""
        return self.candidates[0] if len(self.candidates) == 1 else None


class LabelMatcher:
    """Matches by id, notation, label, synonym or alias; falls back to the nearest broader class, heading or path."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self._match_cache: dict[str, Match] = {}
        # Cached: thousands of categories may share a name such as History, and thousands of paths may contain it.
        self._find_by_name = cache(self._look_up_name)
        self._get_ids_by_parent = cache(self._group_ids_by_parent)
        self._get_match = cache(self._build_match)
        self._resolve_label = cache(self._resolve_identified_label)

    def match(self, label: str) -> Match:
        """Return the Match for `label`; results are cached."""
        match = self._match_cache.get(label)
        if match is None:
            ids, is_exact = self._find_candidates(label)
            match = self._match_cache[label] = self._get_match(tuple(ids), is_exact)
        return match

    def apply_identifiers(
        self, labels: tuple[str, ...], identifiers: Mapping[str, tuple[str, ...]] | None
    ) -> tuple[str, ...]:
        """Return `labels`, with category ids in place of those whose authority `identifiers` the taxonomy has."""
        if not identifiers:
            return labels
        return tuple(item for label in labels for item in self._resolve_label(label, identifiers.get(label, ())))

    def apply_caption(self, label: str, caption: str) -> str:
        """Return the id of the category that `caption` names if `label` now denotes another; else `label`."""
        current_id = self.match(label).category_id
        if not caption or (current_id and self.taxonomy.format_path(current_id) == caption):
            return label
        for name in (caption, caption.rpartition(PATH_SEPARATOR)[2]):
            match = self.match(name)
            if match.outcome is not Outcome.BROADER and current_id in match.candidates:
                break
            if match.category_id and match.outcome is not Outcome.BROADER:
                return match.category_id
        return label

    def _resolve_identified_label(self, label: str, identifiers: tuple[str, ...]) -> tuple[str, ...]:
        ids = tuple(dict.fromkeys(filter(None, (self._find_by_identifier(item, label) for item in identifiers))))
        if ids and "--" in label:
            # The identifiers of a subdivided heading may be those of its parts, of which the first is the main term.
            return (label,) if self.match(label).outcome is Outcome.EXACT else ids[:1]
        return ids or (label,)

    def _find_by_identifier(self, identifier: str, label: str) -> str:
        """Return the id of the only category that has `identifier` as its id, alias or URI's local name, or ""."""
        identifier = "".join(identifier.split()).rstrip(".")
        number = _SOURCE_PREFIX.sub("", identifier)
        local_name = re.split("[/#]", number.rstrip("/"))[-1]
        for key in (identifier, number, local_name, _FAST_PREFIX.sub("", number)):
            ids = self._ids_by_identifier.get(normalize_label(key), [])
            if is_uri(number) and not is_uri(key):  # two different URIs are two concepts
                ids = [category_id for category_id in ids if not is_uri(category_id)]
            elif not ids:
                ids = self._local_name_index.get(key, [])
            if ids and key.replace(".", "").isdecimal() and len(key) < MIN_DISTINCTIVE_DIGIT_COUNT:
                ids = [category_id for category_id in ids if category_id in self.match(label).candidates]
            if len(ids) == 1:
                return ids[0]
        return ""

    def _find_candidates(self, label: str) -> tuple[list[str], bool]:
        """Return (candidate ids, is_exact); `is_exact` is False if `label` is narrower than the candidates."""
        if ids := self._find_by_name(label) or self._find_by_variant(label):
            return ids, True
        ids, is_exact = self._class_index.find_nearest(label)
        if not ids and len(label) < MAX_PATH_LENGTH and (path := split_label_path(label)):
            return self._find_by_path(path)
        return ids, is_exact

    def _build_match(self, ids: tuple[str, ...], is_exact: bool) -> Match:
        current_ids = tuple(dict.fromkeys(map(self._resolve_successor, ids)))
        if len(current_ids) != 1:
            return Match(Outcome.AMBIGUOUS if current_ids else Outcome.UNMATCHED, current_ids)
        if not is_exact:
            return Match(Outcome.BROADER, current_ids)
        return Match(Outcome.EXACT if current_ids[0] in ids else Outcome.MOVED, current_ids)

    def _resolve_successor(self, category_id: str) -> str:
        """Return the id at the end of the chain of successors of `category_id`, stopping at a cycle."""
        visited = set()
        while (category := self.taxonomy[category_id]).deprecated and category.successor in self.taxonomy:
            if category_id in visited:
                break
            visited.add(category_id)
            category_id = category.successor
        return category_id

    def _look_up_name(self, label: str) -> list[str]:
        """Return the best-ranked ids with this name: non-deprecated first, then exact spelling, then name priority."""
        if label in self.taxonomy.index:
            return [label]
        entries = self._name_index.get(normalize_label(label), ())
        ranked = [((category.deprecated, name != label, priority), category.id) for priority, name, category in entries]
        best_rank = min(ranked)[0] if ranked else None
        return [category_id for rank, category_id in ranked if rank == best_rank]

    def _find_by_variant(self, label: str) -> list[str]:
        """Return the ids that match a variant of `label`.

        Variants: a URI for a local name or the reverse, 12.0 for 12, a code followed by its caption, and a heading
        with MeSH's major-topic asterisk.
        """
        if (number := normalize_integer(label)) != label:
            return self._find_by_name(number)
        if is_uri(label):
            parts = re.split("[/#]", label.strip("<>"))[3:]
            suffixes = ("/".join(parts[start:]) for start in range(len(parts)))
            return [suffix for suffix in suffixes if suffix in self.taxonomy and not suffix.isdecimal()][:1]
        if ids := self._local_name_index.get(label) or self._local_name_index.get(re.sub(r"^\w+:", "", label)):
            return ids
        if code_and_caption := re.fullmatch(r"(\S+?)[.:]? +(?:[-–:] +)?(.+)", label):
            code_ids = self._find_by_name(code_and_caption[1])
            caption_ids = set(self._find_by_name(code_and_caption[2])) if code_ids else ()
            if ids := [category_id for category_id in code_ids if category_id in caption_ids]:
                return ids
        return self._find_by_name(label.strip("*/")) if "*" in label and label.strip("*/") else []

    def _find_by_path(self, path: LabelPath) -> tuple[list[str], bool]:
        """Return (ids, is_exact) for the deepest category on `path`, matched by prefix or by parent-child links."""
        max_depth = len(path.names) - 1
        best: tuple[int, list[str]] = (-1, [])
        for start in range(max_depth + 1):
            ids = self._find_by_name(path.prefixes[start].strip("* "))
            # `Top/Arts/Music` matches a top-level Music, but `France--History` must not match History.
            if not ids and (path.kind == "arrow" or path.prefixes[-1].startswith(ODP_ROOT)):
                ids = self._get_ids_by_parent(path.names[start]).get(None, [])
            depth = start
            while ids and depth < max_depth and (child_ids := self._find_children(ids, path.names[depth + 1])):
                ids, depth = child_ids, depth + 1
            if ids and depth > best[0]:
                best = (depth, ids)
        return best[1], best[0] == max_depth

    def _find_children(self, parents: list[str], name: str) -> list[str]:
        ids_by_parent = self._get_ids_by_parent(name)
        matching_parents = filter(ids_by_parent.__contains__, parents)
        return list(dict.fromkeys(child for parent in matching_parents for child in ids_by_parent[parent]))

    def _group_ids_by_parent(self, name: str) -> dict[str | None, list[str]]:
        """Return parent id -> ids of the categories called `name`. Key None has the roots whose id is not a path."""
        ids_by_parent: dict[str | None, list[str]] = {}
        entries = self._name_index.get(normalize_label(name), ())
        for category in {category.id: category for _, _, category in entries}.values():
            for parent in category.parents or (() if split_label_path(category.id) else (None,)):
                ids_by_parent.setdefault(parent, []).append(category.id)
        return ids_by_parent

    @cached_property
    def _name_index(self) -> dict[str, list[tuple[int, str, Category]]]:
        names: dict[str, list[tuple[int, str, Category]]] = {}
        for category in self.taxonomy:
            for priority, name in _iterate_names(category):
                names.setdefault(normalize_label(name), []).append((priority, name, category))
        return names

    @cached_property
    def _ids_by_identifier(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for category in self.taxonomy:
            for key in set(map(normalize_label, (category.id, *category.aliases))):
                index.setdefault(key, []).append(category.id)
        return index

    @cached_property
    def _local_name_index(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for category in self.taxonomy:
            local_name = category.id[max(category.id.rfind("/"), category.id.rfind("#")) + 1 :]
            if len(local_name) > 3 and is_uri(category.id):  # a shorter name would match any small number
                index.setdefault(local_name, []).append(category.id)
        return index

    @cached_property
    def _class_index(self) -> ClassIndex:
        return ClassIndex(self.taxonomy)


def _iterate_names(category: Category) -> Iterator[tuple[int, str]]:
    """Yield (priority, name) for every name of `category`. If categories share a name, the lowest number wins."""
    name_groups: Iterable[Iterable[str]] = (
        [category.id],
        [category.notation],
        [category.label],
        category.synonyms,
        category.aliases,
    )
    return ((priority, name) for priority, names in enumerate(name_groups) for name in names if name)
