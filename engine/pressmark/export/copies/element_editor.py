"""Applies label updates to one record element, as the label rules of its profile direct."""

import re

from pressmark.documents import Document
from pressmark.export.copies.label_locations import (
    LabelLocation,
    LabelLocator,
    find_elements,
    get_rule_scheme,
    split_attribute,
)
from pressmark.export.copies.label_templates import LabelWriter
from pressmark.export.copies.markup_text import MarkupText, NewElement, has_offset
from pressmark.export.copies.patch import UnwritableError, select_changes
from pressmark.export.records.updates import LabelUpdate
from pressmark.readers.parsers.element_text import Element, get_attributes, get_local_name
from pressmark.readers.profiles.path_matcher import compile_ranked_paths, find_first_text
from pressmark.readers.profiles.profile import Rule
from pressmark.readers.profiles.subject_headings import normalize_scheme_name

type _Target = tuple[Element, bool]  # an element, and whether new elements follow it or else become its children


class ElementEditor:
    """Collects the changes to `record` with `add_update`; `finish_record` turns them into edits of `markup`."""

    def __init__(self, markup: MarkupText, locator: LabelLocator, record: Element) -> None:
        self._markup, self._locator, self._profile, self._record = markup, locator, locator.profile, record
        self._locations = list(locator.iterate_locations(record))
        self._deleted: dict[Element, None] = {}
        self._texts: dict[tuple[Element, str], str] = {}  # (element, attribute or "") -> new value
        self._new_elements: dict[_Target, list[NewElement]] = {}
        self._containers: dict[tuple[Element, tuple[str, ...]], NewElement] = {}

    def add_update(self, document: Document, update: LabelUpdate) -> LabelUpdate | None:
        """Return the changes that `update` makes to `document`. Raises UnwritableError if no rule fits its scheme."""
        encoding = update.encoding
        if not (selection := self._locator.select_rule(encoding.name, encoding.is_classification)):
            if not update.added:
                return None
            raise UnwritableError(f"the profile {self._profile.name} has no element for the scheme {encoding.name}")
        rule, scheme = selection
        if not (changes := select_changes(document, update, scheme)):
            return None
        locations = [location for location in self._locations if location.scheme == scheme]
        for location in locations:
            if set(changes.removed) & set(location.labels):
                self._remove_labels(location, changes.removed)
        if changes.added:
            self._add_labels(rule, changes, [location for location in locations if location.rule is rule])
        return changes

    def finish_record(self) -> None:
        for (element, attribute), text in self._texts.items():
            if attribute and (text or element is self._record or len(element) or (element.text or "").strip()):
                self._markup.set_attribute(element, attribute, text)
            elif text:
                self._markup.replace_text(element, text)
            else:
                self._deleted[element] = None
        for (element, is_sibling), new_elements in self._new_elements.items():
            parent = element.getparent() if is_sibling else element
            assert parent is not None
            for new_element in new_elements:
                bind_namespaces(new_element, parent, self._find_namespace_model(new_element, parent))
            if is_sibling:
                self._markup.insert_after(element, new_elements)
            else:
                self._insert_children(element, new_elements)
        for element in list(self._deleted):
            self._delete_empty_ancestors(element)
        for element in self._deleted:
            self._markup.delete_element(element)

    def _remove_labels(self, location: LabelLocation, removed: tuple[str, ...]) -> None:
        text, rule = "", location.rule
        if kept_labels := [label for label in location.labels if label not in removed]:
            separator = _find_separator(location.text, rule)
            parts = [part.strip() for part in location.text.split(separator.strip() or separator)]
            # The parts keep their spelling, if they are the labels.
            text = separator.join(part for part in parts if set(self._locator.parse_text(rule, part)) - set(removed))
            if list(self._locator.parse_text(rule, text)) != kept_labels:
                text = separator.join(kept_labels)
        self._texts[location.element, location.attribute] = text

    def _add_labels(self, rule: Rule, update: LabelUpdate, locations: list[LabelLocation]) -> None:
        if key := self._find_list(rule, locations):
            element, attribute = key
            old_text = get_attributes(element).get(attribute.lower(), "") if attribute else locations[0].text
            texts = [self._texts.get(key, old_text).strip(), *(label.text for label in update.added)]
            self._texts[key] = _find_separator(old_text, rule).join(filter(None, texts))
            return
        uses_items = bool(rule.each) and (not rule.split or any(location.is_item for location in locations))
        source = self._get_source_name(rule, update)
        writer = LabelWriter(rule, update.encoding.name, source, self._select_name, uses_items)
        elements = [writer.build_element(self._record, label) for label in update.added]
        steps = writer.get_parent_steps()
        parents = set(find_elements(self._record, "/".join(steps) or "."))
        name = elements[0].name.rpartition(":")[2].lower()
        for location in reversed(locations):
            if get_local_name(location.element.tag) == name and not parents.isdisjoint(
                location.element.iterancestors()
            ):
                self._new_elements.setdefault((location.element, True), []).extend(elements)
                return
        self._find_or_create_parent(writer, steps).extend(elements)

    def _find_list(self, rule: Rule, locations: list[LabelLocation]) -> tuple[Element, str] | None:
        """Return the (element, attribute) to whose list new labels are appended; None if they get elements."""
        path, attribute = split_attribute(rule.path)
        if path == ".":
            if not attribute:
                raise UnwritableError(f"the profile {self._profile.name} reads the record's own text as its label")
            return self._record, attribute.lower()
        if rule.write or not rule.split or len(locations) != 1 or (location := locations[0]).is_item:
            return None
        is_list = attribute or len(location.labels) > 1 or get_local_name(location.element.tag).endswith("s")
        return (location.element, location.attribute) if is_list and not len(location.element) else None

    def _get_source_name(self, rule: Rule, update: LabelUpdate) -> str:
        """Return the value that `rule.scheme_from` must find for the scheme of `update`, as the record spells it."""
        scheme = update.encoding.name
        if scheme == get_rule_scheme(rule):
            return ""
        elements = find_elements(self._record, split_attribute(rule.path)[0])
        spellings = [find_first_text(compile_ranked_paths(rule.scheme_from), element) for element in elements]
        for name in filter(None, (*spellings, update.encoding.source_code, scheme, *self._profile.scheme_names)):
            if normalize_scheme_name(self._profile.scheme_names.get(name, name)) == scheme:
                return name
        return scheme

    def _select_name(self, names: list[str]) -> str:
        """Return the first of `names` that the file uses, or else the first; "*" stands for a name of our choice."""
        spellings = filter(None, map(self._markup.get_spelling, names))
        return next(spellings, "subject" if names[0] == "*" else names[0])

    def _find_or_create_parent(self, writer: LabelWriter, steps: list[str]) -> list[NewElement]:
        """Return the list of the new children of the element at `steps`."""
        parent, depth = self._record, 0
        for depth in range(len(steps), -1, -1):
            matches = filter(has_offset, find_elements(self._record, "/".join(steps[:depth]) or "."))
            if (match := next(matches, None)) is not None:
                parent = match
                break
        children = self._new_elements.setdefault((parent, False), [])
        for end in range(depth + 1, len(steps) + 1):
            key = parent, tuple(steps[depth:end])
            if key not in self._containers:
                self._containers[key] = writer.build_container(steps[end - 1])
                children.append(self._containers[key])
            children = self._containers[key].children
        return children

    def _insert_children(self, parent: Element, new_elements: list[NewElement]) -> None:
        order = [name.lower() for name in self._profile.element_order]

        def get_rank(element: NewElement) -> int:
            name = element.name.rpartition(":")[2].lower()
            return order.index(name) if name in order else -1

        children = list(filter(has_offset, parent))
        appended = []
        for element in sorted(new_elements, key=get_rank):
            name, later_names = element.name.rpartition(":")[2].lower(), order[get_rank(element) + 1 :]
            similar = [child for child in children if _is_similar(child, name, element)]
            later = [child for child in children if get_local_name(child.tag) in later_names]
            if similar:
                self._markup.insert_after(similar[-1], [element])
            elif later:
                # Formats with a free order, such as MODS, may have later elements first: the last run of them counts.
                index = children.index(later[-1]) if name in order else children.index(later[0])
                while index and children[index - 1] in later:
                    index -= 1
                self._markup.insert_before(children[index], [element])
            else:
                appended.append(element)
        if appended:
            self._markup.append_children(parent, appended)

    def _find_namespace_model(self, element: NewElement, parent: Element) -> Element:
        """Return the element whose namespace `element` takes: a sibling of its name, the title, or `parent`."""
        name = element.name.lower()
        siblings = [child for child in parent if get_local_name(child.tag) == name]
        if not siblings and parent is self._record:
            rules = (*self._profile.title, *self._profile.abstract)
            matches = (match for rule in rules for match in find_elements(parent, rule.path))
            siblings = [match for match in matches if match.getparent() is parent]
        return siblings[0] if siblings else parent

    def _delete_empty_ancestors(self, element: Element) -> None:
        names, omitted = (
            {name.lower() for name in items} for items in (self._profile.remove_if_empty, self._profile.omit)
        )
        for ancestor in element.iterancestors():
            has_new_children = (ancestor, False) in self._new_elements or any(
                (child, True) in self._new_elements for child in ancestor
            )
            remaining_names = {get_local_name(child.tag) for child in ancestor if child not in self._deleted}
            if get_local_name(ancestor.tag) not in names or has_new_children or remaining_names - (omitted - names):
                return
            self._deleted[ancestor] = None


def bind_namespaces(element: NewElement, parent: Element, model: Element) -> None:
    """Put the unprefixed names in `element` into the namespace of `model`, and declare what `parent` lacks."""

    def add_prefix(item: NewElement) -> None:
        if ":" not in item.name:
            item.name = f"{model.prefix}:{item.name}"
        for child in item.children:
            add_prefix(child)

    declarations = {}
    if "xmlns" not in element.attributes:
        declarations[f"xmlns:{model.prefix}" if model.prefix else "xmlns"] = model.nsmap.get(model.prefix, "")
        if model.prefix:
            add_prefix(element)
    element.attributes = {
        name: value
        for name, value in (declarations | element.attributes).items()
        if name.partition(":")[0] != "xmlns" or parent.nsmap.get(name[6:] or None, "") != value
    }


def _is_similar(sibling: Element, name: str, element: NewElement) -> bool:
    """Return whether `sibling` has the local `name` and, in formats like DSpace's, the `element` attribute's value."""
    return get_local_name(sibling.tag) == name and sibling.get("element") == element.attributes.get("element")


def _find_separator(text: str, rule: Rule) -> str:
    """Return the first separator in `text` with its space, or else the first of `rule`."""
    if not rule.split:
        return " "
    match = re.search(f"[{re.escape(rule.split)}] ?", text.strip())
    return match[0] if match else rule.split[0] + " " * (rule.split[0] in ";,")
