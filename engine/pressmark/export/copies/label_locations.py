"""Finds the elements and attributes from which a profile reads a record's labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes
from pressmark.readers.profiles.path_matcher import compile_ranked_paths, parse_path, split_ancestor_path
from pressmark.readers.profiles.profile import Profile, Rule
from pressmark.readers.profiles.record_mapper import RecordMapper
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name

_ATTRIBUTE_STEP = re.compile(r"(?:^|/)@([\w.:-]+)$")


@dataclass(frozen=True)
class LabelLocation:
    rule: Rule
    scheme: str
    labels: tuple[str, ...]
    element: Element
    attribute: str = ""  # that holds the labels, if the rule's path ends in one
    is_item: bool = False  # `element` is a match of `rule.each`

    @property
    def text(self) -> str:
        return get_attributes(self.element).get(self.attribute, "") if self.attribute else extract_text(self.element)


def split_attribute(path: str) -> tuple[str, str]:
    """Return ("a/b", "c") for `a/b/@c`, (".", "c") for `@c`, and (`path`, "") for a path to elements."""
    match = _ATTRIBUTE_STEP.search(path)
    return (path[: match.start()] or ".", match[1]) if match else (path, "")


def find_elements(parent: Element, path: str) -> list[Element]:
    """Return the elements that `path` matches, which may start at an ancestor of `parent`."""
    ancestor_name, relative_path = split_ancestor_path(path)
    if ancestor_name:
        ancestors = (item for item in parent.iterancestors() if str(item.tag).rpartition("}")[2] == ancestor_name)
        return [element for ancestor in ancestors for element in find_elements(ancestor, relative_path)]
    return [item for _, item in compile_ranked_paths((path,)).find_matches(parent) if not isinstance(item, str)]


class LabelLocator:
    """Reads single elements with the label rules of `profile`."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        # A label on an ancestor is shared with other records.
        self.rules = [rule for rule in profile.labels if not split_ancestor_path(rule.path)[0]]
        self._mappers: dict[tuple[int, str, bool], RecordMapper] = {}

    def iterate_locations(self, record: Element) -> Iterator[LabelLocation]:
        for rule in self.rules:
            element_path, attribute = split_attribute(rule.path)[0], parse_path(rule.path).attribute
            for element in find_elements(record, element_path):
                items = find_elements(element, split_attribute(rule.each)[0]) if rule.each else []
                for scheme, labels in self._read_labels(rule, element, f"@{attribute}" if attribute else ".").items():
                    if not items:
                        yield LabelLocation(rule, scheme, labels, element, attribute)
                    for item in items:
                        item_labels = self._read_item(rule, item, parse_path(rule.each).attribute)
                        yield LabelLocation(rule, scheme, item_labels, item, is_item=True)

    def parse_text(self, rule: Rule, text: str) -> tuple[str, ...]:
        """Return the labels that `rule` reads from `text`."""
        from lxml import etree

        element = etree.Element("item")
        element.text = text
        return self._read_item(rule, element, "")

    def select_rule(self, scheme: str, is_classification: bool) -> tuple[Rule, str] | None:
        """Return the rule that writes the labels of `scheme`, and the scheme that it will read them as.

        Headings of a scheme that the format cannot name go into its default scheme. None if no rule fits.
        """
        if rule := next((rule for rule in self.rules if get_rule_scheme(rule) == scheme), None):
            return rule, scheme
        if scheme != UNNAMED_SCHEME and (rules := [rule for rule in self.rules if rule.scheme_from]):
            rules.sort(key=lambda rule: rule.scheme.lower().startswith("class") != is_classification)
            return rules[0], scheme
        if is_classification or not self.rules:
            return None
        rule = next((rule for rule in self.rules if rule.scheme in self.profile.default_scheme), self.rules[0])
        preferred = next(iter(self.profile.default_scheme), "*")
        is_named_by_file = rule.scheme_from and rule.each and preferred != "*"
        return rule, normalize_scheme_name(preferred) if is_named_by_file else get_rule_scheme(rule)

    def _read_item(self, rule: Rule, item: Element, attribute: str) -> tuple[str, ...]:
        return next(iter(self._read_labels(rule, item, f"@{attribute}" if attribute else ".", True).values()), ())

    def _read_labels(
        self, rule: Rule, element: Element, path: str, is_item: bool = False
    ) -> dict[str, tuple[str, ...]]:
        key = id(rule), path, is_item
        if key not in self._mappers:
            item_rule = Rule(path, split=rule.split, remove=rule.remove, isbd=rule.isbd)
            profile = self.profile
            self._mappers[key] = RecordMapper(
                Profile(
                    profile.name,
                    profile.record,
                    labels=(item_rule if is_item else replace(rule, path=path),),
                    scheme_names=profile.scheme_names,
                    omit=profile.omit,
                    escaped_html=profile.escaped_html,
                )
            )
        return dict(self._mappers[key].map_record(element, "", 0).labels)


def get_rule_scheme(rule: Rule) -> str:
    return rule.scheme or UNNAMED_SCHEME
