"""Builds categories from hierarchy paths, as given by outlines, level columns and directory trees."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pressmark.progress import Progress
from pressmark.readers.sources.archives import is_hidden
from pressmark.readers.taxonomies.builder import MAX_DEPTH, make_depth_error
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.taxonomy import PATH_SEPARATOR, Category
from pressmark.utils.label_normalization import ODP_ROOT, split_label_path

type CategoryPath = tuple[str, ...]  # names from the root down


def include_ancestors(paths: Iterable[CategoryPath]) -> list[CategoryPath]:
    """Return `paths` and their prefixes, deduplicated, ancestors first. Raises ReadError beyond MAX_DEPTH."""
    unique_paths: dict[CategoryPath, None] = {}
    for path in paths:
        if len(path) > MAX_DEPTH:
            raise make_depth_error()
        unique_paths.update(dict.fromkeys(path[:end] for end in range(1, len(path) + 1)))
    return list(unique_paths)


def assign_path_ids(paths: list[CategoryPath]) -> dict[CategoryPath, str]:
    """Return an id per path: its last name if that is unique (so the id survives a move), else the joined path."""
    name_counts = Counter(path[-1] for path in paths)
    return {path: path[-1] if name_counts[path[-1]] == 1 else PATH_SEPARATOR.join(path) for path in paths}


def build_path_categories(
    paths: Iterable[CategoryPath], given_ids: Mapping[CategoryPath, str] | None = None
) -> list[Category]:
    """Return a category for each of `paths` and their ancestors; `given_ids` overrides the derived ids."""
    ids = assign_path_ids(include_ancestors(paths)) | dict(given_ids or {})
    return [Category(category_id, path[-1], (ids[path[:-1]],) if path[1:] else ()) for path, category_id in ids.items()]


def parse_paths(texts: Sequence[str]) -> tuple[list[CategoryPath], dict[CategoryPath, str]]:
    """Return the parsed path of each text, and the source spelling of every path and prefix, which is its id."""
    texts = [normalize_name(text) for text in texts]
    kind_counts = Counter(parsed_path.kind for parsed_path in map(split_label_path, texts[:2000]) if parsed_path)
    kind = "arrow" if "arrow" in kind_counts else max(kind_counts, key=kind_counts.__getitem__, default="")
    separator = (
        "" if kind else next((separator for separator in ">|;:." if any(separator in text for text in texts)), "")
    )
    category_paths, path_ids = [], dict[CategoryPath, str]()
    for text in texts:
        if (parsed_path := split_label_path(text)) and parsed_path.kind == kind:
            names, prefixes = parsed_path.names, parsed_path.prefixes
        else:
            parts = [part for part in (text.split(separator) if separator else [text]) if part.strip(" /")][
                : MAX_DEPTH + 1
            ]
            names = [part.strip(" /") for part in parts]
            prefixes = [separator.join(parts[: end + 1]).strip() for end in range(len(parts))]
        if (text + "/").startswith(ODP_ROOT) and kind == "slash":
            names, prefixes = [name.replace("_", " ") for name in names[1:]], prefixes[1:]
        for end, prefix in enumerate(prefixes, 1):
            path_ids.setdefault(tuple(names[:end]), prefix)
        category_paths.append(tuple(names))
    return category_paths, path_ids


def iter_paths_from_levels(entries: Iterable[tuple[int, str]]) -> Iterator[CategoryPath]:
    """Yield the path of each (level, name) entry; its parent is the nearest preceding entry with a lower level."""
    stack: list[tuple[int, str]] = []
    for level, name in entries:
        while stack and stack[-1][0] >= level:
            stack.pop()
        stack.append((level, name))
        if len(stack) > MAX_DEPTH:
            raise make_depth_error()
        yield tuple(name for _, name in stack)


def read_directory_categories(root: Path, warnings: list[str], progress: Progress) -> list[Category]:
    """Return a category per non-hidden directory under `root`; unreadable directories add to `warnings`."""

    def add_warning(error: OSError) -> None:
        warnings.append(f"The folder {error.filename} could not be opened: {error.strerror}.")

    paths = []
    for directory, subdirectories, _ in os.walk(root, onerror=add_warning):  # lists symlinks but does not follow them
        progress.report(0)
        subdirectories[:] = sorted((name for name in subdirectories if not is_hidden(name)), key=str.casefold)
        parent_parts = Path(directory).relative_to(root).parts
        paths += [tuple(normalize_name(part) or part for part in (*parent_parts, name)) for name in subdirectories]
    return build_path_categories(sorted(paths, key=lambda path: [name.casefold() for name in path]))
