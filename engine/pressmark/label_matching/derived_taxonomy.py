"""Derives a taxonomy from the labels of documents; paths and class numbers give it a hierarchy."""

import unicodedata
from collections import Counter

from pressmark.label_matching.class_hierarchy import build_class_categories, get_class_path
from pressmark.progress import Progress
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.label_normalization import ODP_ROOT, LabelPath, normalize_label, split_label_path

MAX_PATH_DEPTH = 30  # segments; a label with more is not treated as a path


def derive_taxonomy(
    label_counts: Counter[str], progress: Progress, class_scheme: str = ""
) -> tuple[Taxonomy, dict[str, str]]:
    """Return (taxonomy, label -> category id). A category is named by its most frequent spelling in `label_counts`.

    Labels that are class numbers of `class_scheme` are arranged in its hierarchy.
    """
    class_paths = {
        label: path for label in label_counts if class_scheme and (path := get_class_path(label, class_scheme))
    }
    other_counts = Counter({label: count for label, count in label_counts.items() if label not in class_paths})
    categories, category_ids = _derive_named_categories(other_counts, progress)
    classes = {category.id: category for category in build_class_categories(class_paths.values())}
    taxonomy = Taxonomy((*classes.values(), *(category for category in categories if category.id not in classes)))
    return taxonomy, category_ids | {label: path[-1] for label, path in class_paths.items()}


def _derive_named_categories(label_counts: Counter[str], progress: Progress) -> tuple[list[Category], dict[str, str]]:
    paths = {label: split_label_path(unicodedata.normalize("NFC", label)) for label in label_counts}
    slashes_are_paths = _has_shared_roots([path for path in paths.values() if path], label_counts)
    categories: dict[tuple[str, ...], Category] = {}
    category_ids = {}
    for index, label in enumerate(sorted(label_counts, key=lambda label: (-label_counts[label], label))):
        if not index % 2000:
            progress.report(index / len(label_counts))
        path, is_odp = paths[label], label.startswith(ODP_ROOT)
        if not path or len(path.names) > MAX_PATH_DEPTH or (path.kind == "slash" and not (is_odp or slashes_are_paths)):
            normalized = unicodedata.normalize("NFC", label)
            path = LabelPath("", [normalized], [normalized])
        key: tuple[str, ...] = ()
        for name, prefix in list(zip(path.names, path.prefixes, strict=True))[is_odp and bool(path.kind) :]:
            parents = (categories[key].id,) if key else ()
            key += (normalize_label(name),)
            if key not in categories:
                # A subdivision such as History is ambiguous without its heading, so it keeps the full prefix.
                display_name = prefix if path.kind == "heading" else name.replace("_", " ") if is_odp else name
                categories[key] = Category(prefix, display_name, parents)
        category_ids[label] = categories[key].id
    categories_by_id = {category.id: category for _, category in sorted(categories.items(), reverse=True)}
    return list(reversed(categories_by_id.values())), category_ids


def _has_shared_roots(paths: list[LabelPath], label_counts: Counter[str]) -> bool:
    """Return whether slashes separate path segments (Transport/Roads, Transport/Canals) or not (Input/Output)."""
    root_counts = Counter(path.names[0] for path in paths if path.kind == "slash")
    shared_count = sum(count for root, count in root_counts.items() if count > 1 or root in label_counts)
    return shared_count > root_counts.total() / 2
