"""Applies a profile to record elements to build documents. This is the hot path of every markup import."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import pairwise

from pressmark.documents import DETAIL_FIELDS, LEARNED_FIELDS, TEXT_FIELDS, Document, make_unchecked_document
from pressmark.readers.parsers.element_text import Element, extract_text, get_attribute, get_local_name, resolve_uri
from pressmark.readers.parsers.html import strip_html, unescape_label
from pressmark.readers.profiles.path_matcher import (
    MatcherState,
    compile_ranked_paths,
    find_first_text,
    get_match_text,
    split_ancestor_path,
)
from pressmark.readers.profiles.profile import RULE_KEYS, Profile, Rule
from pressmark.readers.profiles.subject_headings import (
    UNNAMED_SCHEME,
    normalize_scheme_name,
    select_default_scheme,
    strip_isbd_punctuation,
)
from pressmark.readers.versions.timestamps import parse_timestamp
from pressmark.taxonomy import PATH_SEPARATOR
from pressmark.utils.normalization import normalize_paragraphs, normalize_whitespace

_EMPTY_MAPPING: Mapping[str, str] = {}  # shared by all documents without details or without text
_NO_LABELS: Mapping[str, tuple[str, ...]] = {}
_IDENTIFIER_SEPARATOR = "\x1f"  # precedes each identifier in the text of a label match; cannot occur in XML
_NO_VALUE = (0, "")  # rank, text
_MIN_WRAPPED_LINE_LENGTH = 60


class _RuleBinding:
    """A rule bound to its role, its rank within that role and a label scheme, with its paths compiled."""

    def __init__(self, role: str, rank: int, rule: Rule, scheme: str = "") -> None:
        self.role, self.rank, self.rule = role, rank, rule
        self.is_label, self.is_text = role == "labels", role in TEXT_FIELDS
        self.is_learned, self.is_detail = role in LEARNED_FIELDS, role in (*DETAIL_FIELDS, "evidence")
        self.needs_cleanup = bool(rule.remove or rule.isbd)
        self._removal_pattern = re.compile(rule.remove) if rule.remove else None
        self.item_matcher = compile_ranked_paths((rule.each,)) if rule.each else None
        self.scheme = scheme or rule.scheme or UNNAMED_SCHEME
        self.label_cache: dict[str, tuple[str, ...]] = {}  # keyed by raw text; documents share the tuples
        self.value_matcher = compile_ranked_paths(rule.value) if rule.value else None
        self.scheme_matcher = compile_ranked_paths(rule.scheme_from) if rule.scheme_from else None
        self.fallback_matcher = compile_ranked_paths(rule.fallback) if rule.fallback else None
        self.name_matcher = compile_ranked_paths(rule.name_parts) if rule.name_parts else None
        separators = [(path, " ") for path in rule.parts] + [(rule.subdivisions, "--")] * bool(rule.subdivisions)
        separators += [(path, _IDENTIFIER_SEPARATOR) for path in rule.identifiers if self.is_label]
        self.heading_matcher = MatcherState.from_paths(separators) if separators else None
        # Enables the fast path: the value of a leaf element is its text.
        self.is_plain = not rule.each.startswith("@") and rule.value[:1] in ((), (".",))
        self.reads_attributes = bool(rule.scheme_from or rule.identifiers)

    def clean_text(self, text: str) -> str:
        if self._removal_pattern:
            text = self._removal_pattern.sub("", text).strip()
        return strip_isbd_punctuation(text) if self.rule.isbd else text

    def format_name(self, item: Element | str) -> str:
        """Return the `name_parts` of `item` as "family, given, dates", or "" if it has none."""
        if self.name_matcher is None or isinstance(item, str) or not len(item):
            return ""
        matches = self.name_matcher.find_matches(item)
        if len(matches) == 1:
            return get_match_text(matches[0][1]).strip(", ")
        texts_by_rank: dict[int, list[str]] = {}
        for rank, part in matches:
            texts_by_rank.setdefault(rank, []).append(get_match_text(part))
        parts = (normalize_whitespace(" ".join(texts)).strip(", ") for _, texts in sorted(texts_by_rank.items()))
        return ", ".join(filter(None, parts))

    def parse_labels(self, raw_text: str, escaped_html: bool) -> tuple[str, ...]:
        text = unescape_label(raw_text, self.rule.split[:1] or " ") if escaped_html else raw_text
        if "\n" in text and "\n" in self.rule.split:
            text = "\n".join(map(_join_wrapped_lines, text.split("\n\n")))
        separators = self.rule.split.replace(";", "") if "://" in text else self.rule.split
        parts = (
            re.split(f"[{re.escape(separators)}]", text)
            if separators and any(separator in text for separator in separators)
            else [text]
        )
        labels = self.label_cache[raw_text] = tuple(
            dict.fromkeys(filter(None, (self.clean_text(normalize_whitespace(part)) for part in parts)))
        )
        return labels


type _Matches = list[tuple[_RuleBinding, str]]


class RecordMapper:
    """Maps the record elements of one profile to documents."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.reads_marc = any("datafield" in rule.path for rule in profile.labels)
        bindings = [
            _RuleBinding(role, rank, rule) for role in RULE_KEYS for rank, rule in enumerate(getattr(profile, role))
        ]
        # Label rules run first, so an element that a text rule also matches is already consumed.
        bindings.sort(key=lambda binding: binding.role != "labels")
        self._start_state = MatcherState.from_paths((binding.rule.path, binding) for binding in bindings)
        self._omit = frozenset(name.lower() for name in profile.omit)
        self._bindings_by_scheme: dict[tuple[_RuleBinding, str], _RuleBinding] = {}
        self._normalize_text = _normalize_verbatim if profile.keep_lines else normalize_paragraphs
        self._preferred_scheme = next(iter(profile.default_scheme), "")
        self._matches_record_element = any(not attribute for attribute, _ in self._start_state.accepted)
        self._escaped_html = profile.escaped_html
        self._ancestor_rules = [
            (binding, *split) for binding in bindings if (split := split_ancestor_path(binding.rule.path))[0]
        ]
        self._group_cache: tuple[Element | None, _Matches] = (None, [])
        self._group_name_cache: dict[tuple[str, Element], str] = {}

    @property
    def group_names(self) -> set[str]:
        """Local names of the ancestor elements that the rules read."""
        return {name for _, names, _ in self._ancestor_rules for name in names.split("|")}

    def map_record(self, record: Element, source: str, position: int, wrapper_id: str = "") -> Document:
        """Return the document for `record`, which has the zero-based index `position` in the file `source`.

        Its id is `wrapper_id`, or else the record's id, or else "source#number".
        """
        matches: _Matches = []
        consumed: set[Element] | None = set() if self._matches_record_element else None
        self._match_children(record, self._start_state, matches, consumed)
        if self._matches_record_element or (self._start_state.accepted and record.keys()):
            self._apply_rules(record, self._start_state, matches, consumed)
        if self._ancestor_rules:
            matches += self._match_ancestors(record)
        labels: dict[str, tuple[str, ...]] = {}
        label_identifiers: dict[str, tuple[str, ...]] = {}
        evidence: dict[str, dict[str, None]] = {}
        fields: dict[str, str] = {}
        best_values: dict[str, tuple[int, str]] = {}  # role -> (rank, text), for id, title and details
        extra_values: dict[str, list[str]] = {}  # joined at the end, since a record may have thousands
        has_names = False
        for binding, text in matches:
            if binding.is_label:
                has_names |= binding.rule.names
                identifiers: list[str] | None = None
                if _IDENTIFIER_SEPARATOR in text:
                    text, *identifiers = text.split(_IDENTIFIER_SEPARATOR)
                new_labels = binding.label_cache.get(text) or binding.parse_labels(text, self._escaped_html)
                if identifiers and len(new_labels) == 1:
                    label_identifiers[new_labels[0]] = (
                        *label_identifiers.get(new_labels[0], ()),
                        *map(sys.intern, identifiers),
                    )
                old_labels = labels.get(binding.scheme)
                if old_labels is None:
                    if new_labels:
                        labels[binding.scheme] = new_labels
                elif len(new_labels) != 1 or len(old_labels) > 50:
                    extra_values.setdefault("labels " + binding.scheme, []).extend(new_labels)
                elif new_labels[0] not in old_labels:
                    labels[binding.scheme] = old_labels + new_labels
                continue
            if self._escaped_html and ("<" in text or "&" in text) and binding.is_learned:
                text = strip_html(text)
            text = self._normalize_text(text) if binding.is_text else normalize_whitespace(text)
            if binding.needs_cleanup:
                text = binding.clean_text(text)
            if not text:
                continue
            role = binding.role
            if binding.is_text:
                if role in fields:
                    extra_values.setdefault(role, []).append(text)
                elif not fields or text not in fields.values():
                    fields[role] = text
            elif role == "evidence":
                evidence.setdefault(binding.scheme, {})[text] = None
            elif (best := best_values.get(role)) is None:
                best_values[role] = (binding.rank, text)
            elif binding.rank < best[0]:
                best_values[role] = (binding.rank, text)
                extra_values[role] = [*extra_values.get(role, ()), best[1]] if role == "title" else []
            elif binding.rank == best[0] or role == "title":
                extra_values.setdefault(role, []).append(text)
        title = best_values.pop("title", _NO_VALUE)[1]
        record_id = best_values.pop("id", _NO_VALUE)[1]
        timestamp = best_values.pop("timestamp", None)
        details = {role: text for role, (_, text) in best_values.items()} if best_values else _EMPTY_MAPPING
        if extra_values:
            extra_values["title"] = [other for other in extra_values.get("title", ()) if other != title]
            details = _merge_extra_values(extra_values, fields, labels, details)
        if len(fields) > 1:
            fields = {name: fields[name] for name in TEXT_FIELDS if name in fields}
        default_scheme = self._preferred_scheme
        if default_scheme not in labels:
            default_scheme = select_default_scheme(self.profile.default_scheme, labels)
        return make_unchecked_document(
            wrapper_id or record_id or f"{source}#{position + 1}",
            title,
            fields or _EMPTY_MAPPING,
            labels or _NO_LABELS,
            source,
            position,
            details,
            default_scheme,
            label_identifiers=label_identifiers or None,
            evidence={kind: tuple(values) for kind, values in evidence.items()} if evidence else None,
            name_only_schemes=_find_name_only_schemes(matches, labels) if has_names else (),
            timestamp=parse_timestamp(timestamp[1]) if timestamp else 0,
        )

    def _match_ancestors(self, record: Element) -> _Matches:
        """Return the matches of the ancestor rules, cached per parent; nested groups are joined into a path."""
        parent = record.getparent()
        if parent is not self._group_cache[0]:
            matches: _Matches = []
            cached_names, self._group_name_cache = self._group_name_cache, {}
            for binding, name, path in self._ancestor_rules:
                group_names = name.split("|")
                keys = [(path, group) for group in record.iterancestors() if get_local_name(group.tag) in group_names]
                names = {
                    key: cached_names[key]
                    if key in cached_names
                    else find_first_text(compile_ranked_paths((path,)), key[1])
                    for key in keys[::-1]
                }
                self._group_name_cache |= names
                matches.append((binding, PATH_SEPARATOR.join(filter(None, names.values()))))
            self._group_cache = parent, matches
        return self._group_cache[1]

    def _match_children(
        self,
        parent: Element,
        parent_state: MatcherState[_RuleBinding],
        matches: _Matches,
        consumed: set[Element] | None,
    ) -> None:
        """Append the matches below `parent`; `consumed` is None if no rule extracts an enclosing element's text."""
        transitions = parent_state.transitions
        for element in parent[:]:  # slicing is faster than lxml's iterator
            state = transitions.get(element.tag) or parent_state.follow_tag(element.tag)
            if state.operands:
                state = state.apply_predicates(element)
            binding = state.sole_target
            if binding is None:
                inner_consumed = set() if consumed is None and state.accepted else consumed
                if state.has_deeper_paths:
                    self._match_children(element, state, matches, inner_consumed)
                if state.accepted:
                    self._apply_rules(element, state, matches, inner_consumed)
            elif (
                binding.is_plain
                and not len(element)
                and not (binding.reads_attributes and element.keys())
                and (text := element.text)
            ):
                matches.append((binding, text))
                if consumed is not None and not binding.is_detail:
                    consumed.add(element)
            else:
                self._apply_rules(element, state, matches, consumed)

    def _apply_rules(
        self, element: Element, state: MatcherState[_RuleBinding], matches: _Matches, consumed: set[Element] | None
    ) -> None:
        """Append the values of the rules that `state` accepts; label and text elements are added to `consumed`."""
        consumed = set() if consumed is None else consumed
        for attribute, binding in state.accepted:
            if attribute:
                text = get_attribute(element, attribute)
                texts = [resolve_uri(element.base or "", text) if binding.rule.address and text else text]
            elif binding.is_learned and element in consumed:
                continue
            else:
                items = binding.item_matcher.find_matches(element) if binding.item_matcher else None
                texts = (
                    [get_match_text(item) for _, item in items]
                    if items
                    else [self._extract_value(element, binding, consumed)]
                )
                if binding.fallback_matcher and not texts[0].strip():
                    texts[0] = find_first_text(binding.fallback_matcher, element)
                if not binding.is_detail:
                    consumed.add(element)
            if binding.scheme_matcher:
                binding = self._bind_scheme(element, binding)
            for text in texts:
                if text:
                    matches.append((binding, text))

    def _extract_value(self, element: Element, binding: _RuleBinding, consumed: set[Element]) -> str:
        if binding.value_matcher:
            return find_first_text(binding.value_matcher, element)
        if binding.heading_matcher and (len(element) or binding.rule.identifiers):
            text, identifiers = "" if len(element) else element.text or "", []
            for separator, part in binding.heading_matcher.find_matches(element):
                if part_text := normalize_whitespace(
                    (binding.name_matcher and len(part) and binding.format_name(part))
                    or get_match_text(part, self._omit)
                ):
                    if separator == _IDENTIFIER_SEPARATOR:
                        identifiers.append(part_text)
                        continue
                    if separator == "--":
                        text, part_text = binding.clean_text(text).rstrip("- "), part_text.lstrip("- ")
                    text = text + separator + part_text if text else part_text
            # A heading without text is labelled with its first identifier.
            return _IDENTIFIER_SEPARATOR.join((text.strip() or identifiers[0], *identifiers)) if identifiers else text
        if binding.name_matcher and len(element):
            return binding.format_name(element)
        return extract_text(element, self._omit, consumed if binding.is_learned else ())

    def _bind_scheme(self, element: Element, binding: _RuleBinding) -> _RuleBinding:
        raw_text = find_first_text(binding.scheme_matcher, element) if binding.scheme_matcher else ""
        if (binding, raw_text) not in self._bindings_by_scheme:
            scheme = normalize_scheme_name(self.profile.scheme_names.get(raw_text, raw_text))
            self._bindings_by_scheme[binding, raw_text] = _RuleBinding(binding.role, binding.rank, binding.rule, scheme)
        return self._bindings_by_scheme[binding, raw_text]


def _find_name_only_schemes(matches: _Matches, schemes: Iterable[str]) -> tuple[str, ...]:
    topical_schemes = {binding.scheme for binding, _ in matches if binding.is_label and not binding.rule.names}
    return tuple(scheme for scheme in schemes if scheme not in topical_schemes)


def _merge_extra_values(
    extra_values: dict[str, list[str]],
    fields: dict[str, str],
    labels: dict[str, tuple[str, ...]],
    details: Mapping[str, str],
) -> Mapping[str, str]:
    """Merge repeated values into `fields` and `labels` in place, and return the updated `details`.

    Additional titles become notes. Among ids and details, only additional authors are kept.
    """
    for key, values in extra_values.items():
        if key.startswith("labels "):
            scheme = key.removeprefix("labels ")
            labels[scheme] = tuple(dict.fromkeys((*labels[scheme], *values)))
        elif key in LEARNED_FIELDS and values:
            name = "notes" if key == "title" else key
            fields[name] = "\n\n".join(dict.fromkeys(filter(None, (fields.get(name), *values))))
        elif key == "author":
            details = {**details, key: "; ".join(dict.fromkeys((details[key], *values)))}
    return details


def _join_wrapped_lines(text: str) -> str:
    """Return `text` with only the line breaks that separate labels, without those that wrap one label."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    fragments = lines[:1]
    for previous, line in pairwise(lines):
        is_wrapped = (
            len(previous) >= _MIN_WRAPPED_LINE_LENGTH
            or previous.endswith((",", "-", "&"))
            or line.startswith(("-", "("))
            or (line[0].islower() and lines[0][0].isupper())
        )
        fragments += " " if is_wrapped else "\n", line
    return "".join(fragments)


def _normalize_verbatim(text: str) -> str:
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text.strip())
