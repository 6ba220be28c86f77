"""Heuristic profile inference for unknown markup: the record element, and the role of each path in a record."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes, get_local_name
from pressmark.readers.profiles.field_roles import IGNORED, infer_role_from_name
from pressmark.readers.profiles.field_samples import FLOW_ELEMENTS, FieldSummary
from pressmark.readers.profiles.path_matcher import split_ancestor_path
from pressmark.readers.profiles.profile import ROLES, Profile, Rule
from pressmark.readers.profiles.subject_headings import normalize_scheme_name
from pressmark.readers.profiles.weak_guesses import MIN_PROSE_WORDS, find_guess_warnings, is_qualifier_name, split_words
from pressmark.utils.normalization import normalize_whitespace

_NAME_ATTRIBUTES = ("name", "key", "element", "field", "property")
_GENERIC_ELEMENTS = frozenset(
    ("field", "column", "col", "value", "meta", "property", "attribute", "str", "arr", "data", "cell")
)
_LABEL_QUALIFIERS = frozenset(("scheme", "schema", "authority", "vocabulary", "thesaurus", "version", "score"))
_MAX_SAMPLES = 200
_MAX_PATHS = 500


def count_record_candidates(tree: Element) -> Counter[str]:
    """Return the occurrence count, by local name, of the elements in `tree` that could be records."""
    return Counter(
        get_local_name(element.tag)
        for element in tree.iterdescendants()
        if (len(element) or element.attrib or element.getparent() is tree)
    )


def infer_record_name(tree: Element) -> str:
    """Return the local name of the record element in `tree`.

    This is the outermost repeated element that contains most of the text, or else the parent of all fields.
    """
    parents, record = [tree], get_local_name(tree[0].tag)
    while True:
        children = [child for parent in parents for child in parent]
        sizes: Counter[str] = Counter()
        for child in children:
            sizes[get_local_name(child.tag)] += _measure_content(child)
        if not sizes:
            return record
        name, size = sizes.most_common(1)[0]
        elements = [child for child in children if get_local_name(child.tag) == name]
        siblings = [child for child in children if get_local_name(child.tag) != name]
        is_top = parents[0] is tree
        if not is_top and (size * 2 < sizes.total() or not _are_records_deeper(name, elements, siblings, len(parents))):
            return record
        parents, record = elements, name


def _measure_content(element: Element) -> int:
    """Return the length of the text and attribute values in the subtree of `element`, plus 1 per element."""
    return sum(
        1 + len((descendant.text or "").strip()) + sum(map(len, descendant.values())) for descendant in element.iter()
    )


def _are_records_deeper(name: str, elements: list[Element], siblings: list[Element], parent_count: int) -> bool:
    """Return whether the records are `elements` or their descendants, rather than their parents."""
    role = infer_role_from_name(name)
    child_roles = {infer_role_from_name(key) for element in elements[:20] for key in _iter_field_names(element)}
    sibling_roles = {infer_role_from_name(get_local_name(sibling.tag)) for sibling in siblings}
    if any((element.tail or "").strip() for element in elements) or _get_path_step(elements[0])[0] != name:
        return False
    if name in FLOW_ELEMENTS and not (name == "section" and "labels" in child_roles):
        return False
    if not sibling_roles & {"title", "labels"} and any(map(_is_group, elements)):
        return True
    if len(elements) == parent_count:
        # One per parent: a wrapper, unless its siblings are fields.
        contains_list = (
            any(len(element) > 2 and len({get_local_name(child.tag) for child in element}) == 1 for element in elements)
            and parent_count == 1
        )
        is_wrapper = not sibling_roles & {"title", "labels", "id", "body"} or (contains_list and not role)
        return is_wrapper and (parent_count == 1 or not siblings) and ("title" in child_roles or _has_fields(elements))
    if "title" in child_roles and role != "author" and ("labels" not in sibling_roles or "labels" in child_roles):
        return role != "labels" or bool(child_roles & {"abstract", "body"}) or not sibling_roles
    return parent_count == 1 and not sibling_roles & {"title", "labels"} and role not in ("labels", "author")


def _is_group(element: Element) -> bool:
    """Return whether `element` contains only records, like a `<shelf>` of books."""
    names = {get_local_name(child.tag) for child in element}
    if len(names) != 1 or names & FLOW_ELEMENTS:
        return False
    roles = {infer_role_from_name(key) for key in _iter_field_names(element[0])}
    return "title" in roles and bool(roles & {"abstract", "body"})


def _has_fields(elements: list[Element]) -> bool:
    return any(get_local_name(child.tag) not in FLOW_ELEMENTS for element in elements for child in element)


def _iter_field_names(element: Element) -> Iterator[str]:
    yield from get_attributes(element)
    for child in element:
        yield _get_path_step(child)[1]


def _get_path_step(element: Element) -> tuple[str, str]:
    """Return (path step, field name) for `element`, such as ("field[@name=title]", "title")."""
    name = get_local_name(element.tag)
    if name in _GENERIC_ELEMENTS:
        attributes = get_attributes(element)
        for key in _NAME_ATTRIBUTES:
            if re.fullmatch(r"[^\[\]|\"']+", attributes.get(key, "")):
                return f"{name}[@{key}={attributes[key]}]", attributes[key]
    return name, _get_field_name(str(element.tag))


@lru_cache(maxsize=4096)
def _get_field_name(tag: str) -> str:
    """Return the local name of `tag`, in lower case unless only its camelCase shows a role, as in `objectTitle`."""
    name = tag.rpartition("}")[2]
    last_word_role = infer_role_from_name("".join(split_words(name)[-1:]))
    is_compound = is_qualifier_name(name) or (last_word_role and last_word_role == infer_role_from_name(name))
    return name if is_compound and not infer_role_from_name(name.lower()) else name.lower()


def summarize_fields(records: Iterable[Element]) -> list[FieldSummary]:
    """Return a summary with an inferred role for each path that has text in `records`, up to _MAX_PATHS."""
    summaries_by_path: dict[str, FieldSummary] = {}

    def add_sample(steps: tuple[str, ...], names: tuple[str, ...], text: str) -> None:
        path = "/".join(steps) or "."
        if (text := normalize_whitespace(text[:300])) and (
            path in summaries_by_path or len(summaries_by_path) < _MAX_PATHS
        ):
            summary = summaries_by_path.setdefault(path, FieldSummary(path, names))
            summary.count += 1
            if len(summary.samples) < _MAX_SAMPLES:
                summary.samples.append(text)

    def visit_element(element: Element, steps: tuple[str, ...], names: tuple[str, ...], in_text: bool) -> None:
        has_text = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
        is_text = has_text or (bool(steps) and any(get_local_name(child.tag) in FLOW_ELEMENTS for child in element))
        is_label = (
            bool(names)
            and infer_role_from_name(names[-1]) == "labels"
            and names[-1] not in FLOW_ELEMENTS
            and names[-1] != "term"
        )
        is_field = (len(steps) == 1 and infer_role_from_name(names[-1])) or (
            len(steps) == 2 and names[-1] in ("title", "headline")
        )
        if is_text and (not in_text or is_label or is_field):
            add_sample(steps, names, extract_text(element))
        if not in_text:
            for key, value in get_attributes(element).items():
                if not steps or f"[@{key}=" not in steps[-1]:
                    add_sample((*steps, f"@{key}"), (*names, f"@{key}"), value)
        for child in element:
            step, name = _get_path_step(child)
            visit_element(child, (*steps, step), (*names, name), in_text or is_text)

    groups: dict[Element | None, tuple[str, str] | None] = {}
    for record in records:
        visit_element(record, (), (), False)
        parent = record.getparent()
        if parent not in groups:
            groups[parent] = _find_group_name(record)
        if group_name := groups[parent]:
            add_sample((group_name[0],), (), group_name[1])
    fields = list(summaries_by_path.values())
    for summary in fields:
        summary.role = (
            _infer_group_role(summary)
            if split_ancestor_path(summary.path)[0]
            else _infer_role(summary, summaries_by_path)
        )
    _select_title_field(fields)
    return fields


def _find_group_name(record: Element) -> tuple[str, str] | None:
    """Return (path, value) of the name of the nearest named ancestor of `record`, excluding the root; or None."""
    for group in record.iterancestors():
        outer = group.getparent()
        if outer is None or (outer.getparent() is None and len(outer) == 1):
            return None
        names = {f"@{key}": value for key, value in get_attributes(group).items()}
        names |= {get_local_name(child.tag): child.text or "" for child in group[:5] if not len(child)}
        for key, value in names.items():
            if value.strip() and infer_role_from_name(key) in ("title", "labels"):
                return f"^{get_local_name(group.tag)}/{key}", value
    return None


def _infer_group_role(summary: FieldSummary) -> str:
    """Return "labels" if the group names partition the records non-trivially or the element's name implies labels."""
    partitions_records = 1 < len(set(summary.samples)) < len(summary.samples)
    return (
        "labels" if partitions_records or infer_role_from_name(split_ancestor_path(summary.path)[0]) == "labels" else ""
    )


def _infer_role(summary: FieldSummary, summaries_by_path: Mapping[str, FieldSummary]) -> str:
    """Return the role that the path's names and the samples' length and variety imply, or "" to ignore the path."""
    if summary.is_base64 or (summary.names and is_qualifier_name(summary.names[-1])):
        return ""
    roles = [infer_role_from_name(name) for name in summary.names]
    is_attribute = "@" in summary.names[-1] if summary.names else False
    if is_attribute and len(roles) > 1:
        # An attribute is the value only of an element that has no text.
        if (
            summary.path.rpartition("/")[0] in summaries_by_path
            or roles[-1] == IGNORED
            or summary.names[-1] == "@scheme"
        ):
            return ""
        if roles[-1] == "id" and "labels" not in roles:
            return ""
    ancestor_role = next((role for role in roles[:-1] if role in ("labels", "author", IGNORED)), "")
    leaf_role = roles[-1] if roles else "body"
    if summary.is_flow_text:
        leaf_role = "labels" if leaf_role == "labels" and summary.mean_word_count < MIN_PROSE_WORDS else "body"
    role = ancestor_role if ancestor_role and leaf_role != "labels" else leaf_role
    if role == "labels" and len(roles) > 1 and (leaf_role == IGNORED or summary.names[-1] in _LABEL_QUALIFIERS):
        return ""
    if role == "labels":
        return "body" if summary.mean_word_count > 25 else role
    if role == "id" and summary.mean_word_count < MIN_PROSE_WORDS:
        return role if summary.distinct_ratio == 1 and summary.mean_word_count < 3 else ""
    role = "" if role == "id" else role
    if not role:
        role = next((role for role in reversed(roles) if role in ("title", "abstract", "body", "notes")), "")
        if is_attribute and summary.mean_word_count < MIN_PROSE_WORDS:
            return ""
    if not role and summary.mean_word_count >= MIN_PROSE_WORDS and summary.distinct_ratio > 0.5:
        return "body"
    return "" if role == IGNORED else role


def _select_title_field(fields: list[FieldSummary]) -> None:
    """Keep the shallowest title field and demote the others; if there is none, promote a short, varied field."""
    titles = sorted(
        (summary for summary in fields if summary.role == "title"),
        key=lambda summary: (
            summary.names[-1] == "name",
            not any(map(str.isalpha, "".join(summary.samples))),  # a code, not a title
            len(summary.names),
            len(split_words(summary.names[-1])),
            -round(summary.distinct_ratio, 1),
        ),
    )
    for other in titles[1:]:
        other.role = "" if other.names[-1].lstrip("@") == "name" else "notes"
    phrases = [
        summary
        for summary in fields
        if summary.names
        and not summary.is_base64
        and summary.distinct_ratio > 0.8
        and 2 <= summary.mean_word_count < 20
        and not infer_role_from_name(summary.names[-1])
    ]
    has_text = any(summary.role in ("abstract", "body") for summary in fields)
    phrases = [
        summary for summary in phrases if summary.role in ("", "body") and summary.names[-1] not in FLOW_ELEMENTS
    ]
    if not titles and phrases and (len(phrases[0].samples) > 2 or not has_text):
        phrases[0].role = "title"
    elif not titles and (
        first := next((summary for summary in fields if summary.names and summary.role != "id"), None)
    ):
        is_short_name = first.mean_word_count < MIN_PROSE_WORDS and all(text[0].isalpha() for text in first.samples)
        if (
            has_text
            and is_short_name
            and first.distinct_ratio == 1
            and first.count > 1
            and not infer_role_from_name(first.names[-1])
        ):
            first.role = first.role or "title"


def make_profile(name: str, record: str, roles: Mapping[str, str], default_scheme: str = "") -> Profile:
    """Return a profile for `record` elements with one rule per entry of `roles`, which maps a path to one of ROLES."""
    rules = {
        role: tuple(
            Rule(path, scheme=get_scheme_for_path(path), split=";\n") if role == "labels" else Rule(path)
            for path, path_role in roles.items()
            if path_role == role
        )
        for role in ROLES
    }
    schemes = (default_scheme,) if default_scheme else tuple(rule.scheme for rule in rules["labels"][:1])
    return Profile(name, (record,), default_scheme=schemes, escaped_html=True, **rules)  # type: ignore[arg-type]


def get_scheme_for_path(path: str) -> str:
    """Return the name of the label scheme for the labels at `path`."""
    if group := split_ancestor_path(path)[0]:
        return group
    names = [re.sub(r".*=|[]@]", "", step) for step in re.split(r"/(?![^\[]*\])", path)]
    label_names = [name for name in names if infer_role_from_name(name) == "labels"]
    if not label_names:
        return names[-1]
    is_code = names[-1] != label_names[-1] and infer_role_from_name(names[-1]) == "id"
    return f"{label_names[-1]} {names[-1]}" if is_code else normalize_scheme_name(label_names[-1])


def infer_profile(record: str, records: Iterable[Element]) -> tuple[Profile, list[str]]:
    """Return a profile inferred from `records`, a sample of the elements named `record`, and reasons to doubt it."""
    fields = summarize_fields(records)
    # The scheme that most records use is the default.
    fields.sort(key=lambda summary: -summary.count if summary.role == "labels" else 0)
    profile = make_profile(f"<{record}> records, by a guess", record, {item.path: item.role for item in fields})
    return profile, find_guess_warnings(fields)
