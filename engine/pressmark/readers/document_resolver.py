"""Resolves the rows of a label table or a Pressmark export to documents, by id, file path and title."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from pressmark.utils.label_normalization import normalize_integer

_ABSOLUTE_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_EXACT_MATCH = 1 << 16  # a match length that exceeds the component count of any path

type _PathComponents = tuple[str, ...]


class DocumentReference(Protocol):
    """The fields by which a row refers to a document."""

    @property
    def id(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def source(self) -> str: ...


def is_absolute_path(text: str) -> bool:
    """Return whether `text` is an absolute path on any operating system."""
    return _ABSOLUTE_PATH.match(text) is not None


def split_path(path: str) -> _PathComponents:
    """Return the normalized components of a POSIX or Windows `path`."""
    return tuple(part for part in _normalize_cell(path).replace("\\", "/").split("/") if part not in ("", "."))


class DocumentResolver[Key]:
    """An index of `documents` by id and path suffix. Each part of the index is built on first use."""

    def __init__(self, documents: Mapping[Key, DocumentReference]) -> None:
        self._documents = documents
        self._suffix_indexes: dict[int, dict[tuple[_PathComponents, str], list[Key]]] = {}

    def resolve_rows(self, rows: Sequence[DocumentReference], *, is_export: bool = False) -> list[list[Key]]:
        """Return, for each of the `rows` of one table, the keys of the documents that it refers to.

        A row's title, if it has one, must equal the document's. If `is_export`, rows whose title or id has changed
        since the export are resolved too, provided that most rows of the table resolve.
        """
        matches = [self._match_row(row.id, _normalize_cell(row.title)) for row in rows]
        # If rows with different paths end like one document's path, only the longest match refers to it.
        best_lengths: dict[Key, int] = defaultdict(int)
        for keys, length in matches:
            if len(keys) == 1:
                best_lengths[keys[0]] = max(best_lengths[keys[0]], length)
        resolved = [[] if len(keys) == 1 and length < best_lengths[keys[0]] else keys for keys, length in matches]
        if is_export and not all(resolved):
            self._resolve_changed_rows(rows, resolved)
        return resolved

    def resolve_path(self, path: str) -> list[Key]:
        """Return the keys of the documents whose complete path, with or without its extension, is `path`."""
        keys, length = self._match_path(path, "")
        return keys if length == _EXACT_MATCH else []

    def _resolve_changed_rows(self, rows: Sequence[DocumentReference], resolved: list[list[Key]]) -> None:
        """Fill the empty entries of `resolved`: by a unique title, then by the id alone."""
        has_stable_ids = 2 * sum(map(bool, resolved)) > len(rows)
        used_keys = {keys[0] for keys in resolved if len(keys) == 1}
        keys_by_title: dict[str, list[Key]] = defaultdict(list)
        for key, title in self._titles.items():
            if title and key not in used_keys:
                keys_by_title[title].append(key)
        titles = {index: _normalize_cell(row.title) for index, row in enumerate(rows) if not resolved[index]}
        title_counts = Counter(titles.values())
        title_matches = {
            index: keys_by_title[title]
            for index, title in titles.items()
            if title_counts[title] == 1 == len(keys_by_title[title])
        }
        if 2 * (len(rows) - len(titles) + len(title_matches)) > len(rows):
            for index, keys in title_matches.items():
                resolved[index] = keys
                used_keys.update(keys)
        for index in titles if has_stable_ids else ():
            keys, length = self._match_row(rows[index].id, "")
            if not resolved[index] and len(keys) == 1 and length > 1 and keys[0] not in used_keys:
                resolved[index] = keys

    def _match_row(self, row_id: str, title: str) -> tuple[list[Key], int]:
        """Return the matching keys and the length of the match in path components. An empty `title` matches all."""
        row_id = _normalize_cell(row_id)
        keys = self._keys_by_id.get(row_id) or self._keys_by_id.get(normalize_integer(row_id), [])
        if keys := [key for key in keys if self._titles[key] == title] if title else keys:
            return keys, _EXACT_MATCH
        return self._match_path(normalize_integer(row_id), title)

    def _match_path(self, path: str, title: str) -> tuple[list[Key], int]:
        """Match a relative `path` as a whole, and an absolute one, which may be another computer's, by its end."""
        components = split_path(path)
        keys: list[Key] = []
        length = 0
        while length < len(components) and len(keys) != 1:
            longer_matches = self._get_suffix_index(length + 1).get((components[-length - 1 :], title))
            if not longer_matches:
                break
            keys, length = longer_matches, length + 1
        is_exact = False
        if len(keys) == 1 or length == len(components):
            is_exact = any(components in self._paths[key] for key in keys[:1])
            if len(keys) == 1:
                length = max(_count_common_suffix(components, other) for other in self._paths[keys[0]])
        if length < len(components) and not is_absolute_path(path):
            return [], 0
        return keys, _EXACT_MATCH if is_exact else length

    def _get_suffix_index(self, length: int) -> dict[tuple[_PathComponents, str], list[Key]]:
        """Return the keys by (last `length` path components, title), and also under the empty title."""
        if length not in self._suffix_indexes:
            index = self._suffix_indexes[length] = defaultdict(list)
            for key, paths in self._paths.items():
                for entry in {(path[-length:], title) for path in paths for title in ("", self._titles[key])}:
                    index[entry].append(key)
        return self._suffix_indexes[length]

    @cached_property
    def _titles(self) -> dict[Key, str]:
        return {key: _normalize_cell(document.title) for key, document in self._documents.items()}

    @cached_property
    def _keys_by_id(self) -> dict[str, list[Key]]:
        keys_by_id: dict[str, list[Key]] = defaultdict(list)
        for key, document in self._documents.items():
            keys_by_id[_normalize_cell(document.id)].append(key)
        return keys_by_id

    @cached_property
    def _paths(self) -> dict[Key, set[_PathComponents]]:
        """The paths of each document: a generated id and, if it is alone in its file, that file's path and stem."""
        document_counts = Counter(document.source for document in self._documents.values())
        paths: dict[Key, set[_PathComponents]] = defaultdict(set)
        for key, document in self._documents.items():
            if is_absolute_path(document.id):
                paths[key].add(split_path(document.id))
            is_whole_file = document_counts[document.source] == 1 or document.id == document.source
            if is_whole_file and (path := split_path(document.source)):
                paths[key].update((path, (*path[:-1], path[-1].rpartition(".")[0] or path[-1])))
        return paths


def _count_common_suffix(first: _PathComponents, second: _PathComponents) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (left, right) in enumerate(pairs) if left != right), min(len(first), len(second)))


def _normalize_cell(text: str) -> str:
    """Collapse whitespace and apply NFC, as the table reader does; macOS stores file names decomposed."""
    return unicodedata.normalize("NFC", " ".join(text.split()))
