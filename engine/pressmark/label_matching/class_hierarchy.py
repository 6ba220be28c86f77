"""Arranges class numbers in their hierarchy, alone or within a classification's outline, which gives them captions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pressmark.known_schemes import get_class_lineage
from pressmark.label_matching.class_numbers import LCC_SUBCLASS, RANGE, ClassIndex, strip_class_number
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.label_normalization import is_uri

_LCC_NUMBER = re.compile(r"([A-Z]{1,3}) ?(\d{1,4})(?!\d)(\.\d+)?")
_UDC_NUMBER = re.compile(r"\d{1,3}(?!\d)(?:\.\d{1,3}(?!\d))*")
_DEWEY_SECTION = re.compile(r"\d\d[1-9]")
_NLM_SCHEDULE = re.compile(r"Q[S-Z]|W[A-Z]?")
_MIN_OUTLINE_RANGE_WIDTH = 20  # a local code such as A1-2 is not a range of class numbers
# The published outline starts at the subclasses.
_LCC_MAIN_CLASSES = {
    "A": "General works",
    "B": "Philosophy. Psychology. Religion",
    "C": "Auxiliary sciences of history",
    "D": "World history",
    "E": "History of the Americas",
    "F": "History of the Americas",
    "G": "Geography. Anthropology. Recreation",
    "H": "Social sciences",
    "J": "Political science",
    "K": "Law",
    "L": "Education",
    "M": "Music",
    "N": "Fine arts",
    "P": "Language and literature",
    "Q": "Science",
    "R": "Medicine",
    "S": "Agriculture",
    "T": "Technology",
    "U": "Military science",
    "V": "Naval science",
    "Z": "Bibliography. Library science",
}


def get_class_path(label: str, scheme: str) -> list[str]:
    """Return the classes from the top of `scheme` down to that of `label`; [] if `label` is no class number in it.

    Cutter numbers and dates are not part of a class: `QA76.73.P98` gives Q, QA, QA76 and QA76.73.
    """
    number = strip_class_number(label)
    if scheme == "DDC":
        return [] if _LCC_NUMBER.match(number) or re.match(r"\d{4}", number) else get_class_lineage(number)
    if scheme == "UDC" and (match := _UDC_NUMBER.match(number)):
        prefixes = [match[0][: end + 1] for end, character in enumerate(match[0]) if character != "."]
        return list(dict.fromkeys([*prefixes, number]))  # auxiliaries form a class below the main number
    if scheme not in ("LCC", "NLM"):
        return []
    if match := _LCC_NUMBER.match(number):
        letters, integer, fraction = match.groups("")
        prefix = f"{letters} " if scheme == "NLM" and _NLM_SCHEDULE.fullmatch(letters) else letters
        return list(dict.fromkeys([letters[0], letters, prefix + integer, prefix + integer + fraction]))
    return list(dict.fromkeys([number[0], number])) if _is_lcc_subclass(number) else []


def get_enclosing_class(code: str, scheme: str) -> str:
    """Return the class number that stands for the range `code` in a record; "" if `code` is no range of `scheme`.

    For LCC that is the subclass (G for G1000-3122), and for Dewey the narrowest common class (220 for 221-224).
    """
    if not (match := RANGE.fullmatch(code)):
        return ""
    if scheme in ("LCC", "NLM"):
        return match[1]
    low_path, high_path = (get_class_path(bound, scheme) if scheme == "DDC" else [] for bound in match.groups()[1:])
    return next((number for number in reversed(low_path) if number in high_path), "".join(low_path[:1]))


def build_class_categories(paths: Iterable[Sequence[str]]) -> list[Category]:
    """Return a category for each class in `paths`, named by its number, in shelf order."""
    categories = {
        code: Category(code, code, tuple(path[:depth][-1:])) for path in paths for depth, code in enumerate(path)
    }
    return [categories[code] for code in sorted(categories, key=_get_shelf_order)]


def detect_outline_scheme(taxonomy: Taxonomy) -> str:
    """Return "LCC" or "DDC" if `taxonomy` is an outline that class numbers can extend, and otherwise "".

    An outline is a hierarchy with LCC ranges or Dewey sections. A flat list or a vocabulary with URIs is closed.
    """
    if not len(taxonomy) or is_uri(taxonomy.categories[0].id) or not taxonomy.is_hierarchical:
        return ""
    codes = [category.notation or category.id for category in taxonomy]
    for match in filter(None, map(RANGE.fullmatch, codes)):
        if _is_lcc_subclass(match[1]) and float(match[3]) - float(match[2]) >= _MIN_OUTLINE_RANGE_WIDTH:
            return "LCC"
    has_sections = any(
        category.parents and _DEWEY_SECTION.fullmatch(code) for category, code in zip(taxonomy, codes, strict=True)
    )
    return "DDC" if has_sections else ""


def add_lcc_subclasses(outline: Taxonomy) -> Taxonomy:
    """Return the LCC `outline` with its roots below their subclasses and main classes: QC1-999 below QC below Q.

    The categories are in shelf order, and each has its number or range as its notation.
    """
    outline = Taxonomy.from_validated(
        tuple(
            category
            if category.notation or not get_class_path(category.id, "LCC")
            else replace(category, notation=category.id)
            for category in outline
        )
    )
    ids_by_code = {category.notation or category.id: category.id for category in outline}
    paths = {
        root_id: get_class_path(re.split(r"[ \d]", outline[root_id].notation or root_id)[0], "LCC")
        for root_id in outline.roots
    }
    captions: dict[str, list[str]] = {}
    for root_id in sorted(paths, key=lambda root_id: _get_shelf_order(outline[root_id].notation or root_id)):
        captions.setdefault("".join(paths[root_id][-1:]), []).append(outline[root_id].label)
    added = [
        Category(
            category.id,
            _LCC_MAIN_CLASSES.get(category.id) or "; ".join(captions[category.id]),
            tuple(ids_by_code.get(parent, parent) for parent in category.parents),
            notation=category.id,
        )
        for category in build_class_categories(paths.values())
        if category.id not in ids_by_code
    ]

    def attach_root(category: Category) -> Category:
        ancestor_ids = [ids_by_code.get(code, code) for code in paths.get(category.id, ())]
        parent_ids = [ancestor_id for ancestor_id in ancestor_ids if ancestor_id != category.id][-1:]
        return replace(category, parents=tuple(parent_ids)) if parent_ids else category

    return _sort_by_shelf_order((*added, *map(attach_root, outline)))


def find_missing_classes(outline: Taxonomy, labels: Iterable[str], scheme: str) -> list[Category]:
    """Return a category for each class of `labels` that `outline` lacks, in shelf order.

    Each is below the narrowest class or range that contains it, and has that one's caption.
    """
    index, has_notations = ClassIndex(outline), any(category.notation for category in outline)
    existing = {category.notation if has_notations else category.id: category for category in outline}
    added: dict[str, Category] = {}

    def add_class(path: Sequence[str]) -> Category:
        code = path[-1]
        if code in existing:
            return existing[code]
        if code not in added:
            broader_ranges = index.find_ranges(path[-2]) if len(path) > 1 else []
            range_id = next((key for key in index.find_ranges(code) if key not in broader_ranges), None)
            parent = outline[range_id] if range_id else add_class(path[:-1]) if len(path) > 1 else None
            has_caption = parent is not None and parent.label not in (parent.id, parent.notation)
            caption = parent.label if parent and has_caption else code
            category_id = f"{scheme} {code}" if code in outline else code  # the outline's ids may be row numbers
            added[code] = Category(category_id, caption, (parent.id,) if parent else (), notation=code * has_notations)
        return added[code]

    for label in labels:
        if label not in outline and not RANGE.fullmatch(label) and (path := get_class_path(label, scheme)):
            add_class(path)
    return [added[code] for code in sorted(added, key=_get_shelf_order)]


def extend_outline(taxonomy: Taxonomy, labels: Iterable[str], scheme: str) -> Taxonomy:
    """Return `taxonomy` with the classes of `labels` if it is an outline of `scheme`, and otherwise unchanged."""
    if scheme not in ("LCC", "DDC") or detect_outline_scheme(taxonomy) != scheme:
        return taxonomy
    outline = add_lcc_subclasses(taxonomy) if scheme == "LCC" else taxonomy
    categories = (*outline, *find_missing_classes(outline, labels, scheme))
    return _sort_by_shelf_order(categories) if scheme == "LCC" else Taxonomy(categories)


def _sort_by_shelf_order(categories: Iterable[Category]) -> Taxonomy:
    return Taxonomy(tuple(sorted(categories, key=lambda category: _get_shelf_order(category.notation or category.id))))


def _is_lcc_subclass(letters: str) -> bool:
    return letters in _LCC_MAIN_CLASSES or bool(LCC_SUBCLASS.fullmatch(letters))


def _get_shelf_order(code: str) -> tuple[str, int, str]:
    match = _LCC_NUMBER.match(code)
    return (match[1], int(match[2]), code) if match else (code, 0, "")
