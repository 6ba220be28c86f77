"""Builds the element of a new label from a profile's rule: from its templates, or else from its paths."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pressmark.export.copies.label_locations import find_elements, split_attribute
from pressmark.export.copies.markup_text import NewElement
from pressmark.export.records.updates import AddedLabel
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.profile import Rule, parse_template

_STEP = re.compile(r"([^/\[]+)((?:\[[^\]]*\])*)")
_EQUALITY = re.compile(r"\[\s*(@?)([\w.:-]+)(?:\|[\w.:|-]+)?\s*=([^\]|]*)")
_PLACEHOLDER = re.compile(r"\{(label|term|uri|source|scheme)\}")
_TERMS_PLACEHOLDER = "{terms}"
_SUBDIVISION_CODES = frozenset("vxyz")


@dataclass(frozen=True)
class LabelWriter:
    """Writes the labels of one scheme with one rule."""

    rule: Rule
    scheme: str
    source: str  # the name of the scheme in the file; "" if `rule` implies it
    select_name: Callable[[list[str]], str]  # chooses among the alternative names of a path step
    uses_items: bool  # each label is a match of `rule.each`

    def get_parent_steps(self) -> list[str]:
        """Return the steps of the path from the record to the parent of a new label."""
        if self.rule.write_in:
            return split_steps(self.rule.write_in.replace("{source}", self.source))
        steps = split_steps(split_attribute(self.rule.path)[0])
        if not self.uses_items:
            return steps[:-1]
        scheme_attribute = split_attribute(self.rule.scheme_from[0])[1] if self.rule.scheme_from else ""
        if steps and scheme_attribute:
            steps[-1] += f"[@{scheme_attribute}={self.source}]" if self.source else f"[!@{scheme_attribute}]"
        return steps + split_steps(split_attribute(self.rule.each)[0])[:-1]

    def build_element(self, record: Element, label: AddedLabel) -> NewElement:
        """Return the element of `label` for `record`. A name without a prefix is still in no namespace."""
        values = {"label": label.text, "uri": label.uri, "source": self.source, "scheme": self.scheme}
        for conditions, template in self.rule.write.items():
            if any(self._meets_condition(record, condition) for condition in conditions.split(" or ")):
                return self._fill_template(parse_template(template), values, label)
        return self._derive_element(label)

    def build_container(self, step: str) -> NewElement:
        """Return a new element that matches the path `step`."""
        name, bracket, predicates = step.partition("[")
        element = NewElement(self.select_name([item.rpartition(":")[2] for item in name.split("|")]))
        for is_attribute, operand, value in _EQUALITY.findall(bracket + predicates):
            if is_attribute:
                element.attributes[operand] = value.strip(" \"'")
            else:
                element.children.append(NewElement(operand, text=value.strip(" \"'")))
        return element

    def _meets_condition(self, record: Element, condition: str) -> bool:
        if condition.startswith("scheme="):
            return self.scheme in condition.removeprefix("scheme=").split("|")
        if "://" in condition:
            return str(record.tag).startswith("{" + condition)
        return bool(find_elements(record, condition))

    def _fill_template(self, template: Element, values: Mapping[str, str], label: AddedLabel) -> NewElement:
        def fill_text(text: str) -> str:
            return _PLACEHOLDER.sub(lambda match: values.get(match[1], ""), text)

        def qualify_name(name: str) -> str:
            namespace, _, local_name = name[1:].rpartition("}") if name.startswith("{") else ("", "", name)
            prefixes = (prefix for prefix, uri in template.nsmap.items() if prefix and uri == namespace)
            prefix = "xml" if namespace.endswith("/XML/1998/namespace") else next(prefixes, "")
            return f"{prefix}:{local_name}" if prefix else local_name

        element = NewElement(qualify_name(str(template.tag)))
        if template.getparent() is None:
            element.attributes = {f"xmlns:{key}" if key else "xmlns": uri for key, uri in template.nsmap.items()}
        element.attributes |= {qualify_name(key): value for key, raw in template.items() if (value := fill_text(raw))}
        if (text := (template.text or "").strip()) == _TERMS_PLACEHOLDER:
            templates = self.rule.write_terms
            for code, term in split_heading(label):
                term_template = parse_template(templates.get(code) or templates.get("*", "<part>{term}</part>"))
                element.children.append(self._fill_template(term_template, {**values, "term": term}, label))
        else:
            element.text = fill_text(text)
        element.children += (self._fill_template(child, values, label) for child in template)
        return element

    def _derive_element(self, label: AddedLabel) -> NewElement:
        rule = self.rule
        path, attribute = split_attribute(rule.each if self.uses_items else rule.path)
        element = self.build_container(split_steps(path)[-1])
        if self.uses_items:
            self._set_value(element, f"@{attribute}" if attribute else ".", label.text)
            return element
        if self.source:
            attribute_paths = (path for path in rule.scheme_from if path.startswith("@"))
            self._set_value(element, next(attribute_paths, rule.scheme_from[0]), self.source)
        if attribute or rule.value or not (rule.subdivisions or rule.parts):
            self._set_value(element, f"@{attribute}" if attribute else next(iter(rule.value), "."), label.text)
        else:
            terms = [term for _, term in split_heading(label)] if rule.subdivisions else [label.text]
            for index, term in enumerate(terms):
                path = rule.parts[0] if rule.parts and not index else rule.subdivisions
                self._set_value(element, path, term)
        if label.uri and rule.identifiers:
            self._set_value(element, rule.identifiers[0], label.uri)
        return element

    def _set_value(self, element: NewElement, path: str, value: str) -> None:
        """Add new descendants to `element`, so that `path` leads to `value`."""
        element_path, attribute = split_attribute(path)
        for step in split_steps(element_path):
            element.children.append(element := self.build_container(step))
        if attribute:
            element.attributes[attribute] = value
        else:
            element.text = value


def split_steps(path: str) -> list[str]:
    """Return the steps of a `path` to elements, with their predicates; a descendant step becomes a child step."""
    return [match[0] for match in _STEP.finditer(path) if match[0] != "."]


def split_heading(label: AddedLabel) -> list[tuple[str, str]]:
    """Return (code, term) for the main term of `label`, whose code is its MARC tag, and for its subdivisions."""
    terms = [term.strip() for term in label.text.split("--")]
    if not all(terms):
        return [(label.coding.tag, label.text)]
    codes = [code for code, _ in label.coding.subfields if code in _SUBDIVISION_CODES]
    codes = codes if len(codes) == len(terms) - 1 else ["x"] * (len(terms) - 1)
    return list(zip([label.coding.tag, *codes], terms, strict=True))
