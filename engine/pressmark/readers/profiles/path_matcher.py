"""The path syntax of profiles, and a lazily built automaton that matches many paths in one pass over a record.

header/identifier      children, by case-insensitive local name    a|b      either name
dsc//unittitle         descendants at any depth                    *        any name
code/@code             an attribute                                .        the element itself
field[@tag=650|651]    an attribute has one of the values; also [@a!=b], [@a], [!@a]
element[name=Title]    the same predicates, on the text of a child; also [name|label=Title]
leader[.~.{5}d]        the start of the element's text matches a regular expression
^shelf/@name           relative to the record's ancestors of that name; also ^shelf|box/@name
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from pressmark.errors import PressmarkError
from pressmark.readers.parsers.element_text import Element, extract_text, get_attribute, get_attributes, get_local_name

_NAME = r"(?:[\w.-]+:)?[\w.-]+"
_NAMES = rf"{_NAME}(?:\|{_NAME})*"
_STEP = re.compile(rf"(//?|^)(\*|{_NAMES})((?:\[[^\]]*\])*)")
_PREDICATE = re.compile(rf"(!?)(@?)((?<=@){_NAME}|(?<!@){_NAMES})(?:\s*(!?)([=~])(.*))?")
_ATTRIBUTE = re.compile(rf"(?:^|/)@({_NAME})$")
_ANCESTOR_PATH = re.compile(rf"\^({_NAMES})/(.+)")
_MAX_CACHED_TRANSITIONS = 2000  # per state; a predicate on ids would otherwise add one per record


class _Predicate(NamedTuple):
    operand: str  # "@name", or alternative names of a child, separated by "|"
    values: frozenset[str]  # empty: any non-empty value matches
    is_negated: bool
    pattern: re.Pattern[str] | None = None

    def matches_value(self, value: str) -> bool:
        if self.pattern:
            return bool(self.pattern.match(value)) != self.is_negated
        return (value.strip().lower() in self.values if self.values else bool(value)) != self.is_negated


class _Step(NamedTuple):
    names: frozenset[str]  # empty: any name matches
    predicates: tuple[_Predicate, ...]
    is_descendant: bool


class ParsedPath(NamedTuple):
    steps: tuple[_Step, ...]
    attribute: str


@lru_cache(maxsize=1024)
def parse_path(text: str) -> ParsedPath:
    """Return the parsed form of the path `text`, without its ancestor prefix. Raises PressmarkError if invalid."""
    _, relative_path = split_ancestor_path(text)
    attribute = _ATTRIBUTE.search(relative_path)
    relative_path = relative_path[: attribute.start()] if attribute else relative_path
    relative_path = (
        "" if relative_path == "." else relative_path[1:] if relative_path.startswith("./") else relative_path
    )
    steps, offset = [], 0
    while offset < len(relative_path):
        step = _STEP.match(relative_path, offset)
        predicates = (
            [_PREDICATE.fullmatch(predicate.strip()) for predicate in re.findall(r"\[([^\]]*)\]", step[3])]
            if step
            else []
        )
        if not step or not all(predicates):
            raise PressmarkError(f"the path {text!r} is not understood from {relative_path[offset:]!r} on")
        names = frozenset(_strip_prefix(name) for name in step[2].split("|") if name != "*")
        steps.append(
            _Step(names, tuple(_parse_predicate(predicate) for predicate in predicates if predicate), step[1] == "//")
        )
        offset = step.end()
    return ParsedPath(tuple(steps), _strip_prefix(attribute[1]) if attribute else "")


def split_ancestor_path(text: str) -> tuple[str, str]:
    """Return ("shelf", "@name") for `^shelf/@name`, and ("", text) for a path that is relative to the record."""
    match = _ANCESTOR_PATH.fullmatch(text.strip())
    return (_strip_prefix(match[1]), match[2]) if match else ("", text.strip())


def compile_regex(text: str) -> re.Pattern[str]:
    """Return `text` compiled. Raises PressmarkError if it is not a valid regular expression."""
    try:
        return re.compile(text)
    except re.error as error:
        raise PressmarkError(f"{text!r} is no regular expression ({error})") from error


def _parse_predicate(match: re.Match[str]) -> _Predicate:
    absent, attribute_prefix, name, unequal, operator, values = match.groups()
    if operator == "~":
        return _Predicate(attribute_prefix + _strip_prefix(name), frozenset(), bool(unequal), compile_regex(values))
    accepted_values = frozenset(value.strip(" \"'").lower() for value in values.split("|")) if values else frozenset()
    return _Predicate(attribute_prefix + _strip_prefix(name), accepted_values, bool(absent or unequal))


def _strip_prefix(name: str) -> str:
    return "|".join(alternative.rpartition(":")[2] for alternative in name.lower().split("|"))


class MatcherState[Target]:
    """A state of the automaton; states and transitions are created on first use.

    `positions` holds a (path index, index of the next step) pair for each path that can still match.
    `accepted` lists (attribute name or "", target) for the paths that end at this state.
    """

    def __init__(
        self,
        paths: Sequence[tuple[ParsedPath, Target]],
        positions: frozenset[tuple[int, int]],
        states: dict[object, MatcherState[Target]],
        operands: tuple[str, ...] = (),
    ) -> None:
        self._paths, self._positions, self._states = paths, positions, states
        self._transitions_by_values: dict[tuple[str, ...], MatcherState[Target]] = {}
        self._transitions_by_attributes: dict[object, MatcherState[Target]] = {}
        # Attribute predicates run first: they are cheap and usually make child lookups unnecessary.
        self._attribute_operands = tuple(operand for operand in operands if operand.startswith("@"))
        # Fast path for states that test one attribute, such as a MARC subfield's code.
        self._sole_attribute = operands[0][1:].encode() if len(operands) == len(self._attribute_operands) == 1 else b""
        self._transitions_by_sole_value: dict[str | None, MatcherState[Target]] = {}
        self.transitions: dict[object, MatcherState[Target]] = {}
        # A state with operands is intermediate: `apply_predicates` resolves it.
        self.operands = operands
        completed = sorted(path_index for path_index, step in positions if step == len(paths[path_index][0].steps))
        self.accepted = [(paths[path_index][0].attribute, paths[path_index][1]) for path_index in completed]
        self.has_deeper_paths = len(completed) < len(positions)
        # Fast path: exactly one path ends at this element, and none continues.
        self.sole_target = (
            self.accepted[0][1] if len(positions) == len(completed) == 1 and not self.accepted[0][0] else None
        )

    @classmethod
    def from_paths(cls, paths: Iterable[tuple[str, Target]]) -> MatcherState[Target]:
        """Return the start state for (path, target) pairs; ancestor paths are ignored."""
        parsed = [(parse_path(path), target) for path, target in paths if not split_ancestor_path(path)[0]]
        return cls(parsed, frozenset((path_index, 0) for path_index in range(len(parsed))), {})

    def follow_tag(self, tag: object) -> MatcherState[Target]:
        """Return the state for a child with `tag`. Callers check the `transitions` cache first."""
        name = get_local_name(tag)
        positions: set[tuple[int, int]] = set()
        operands: set[str] = set()
        for path_index, step_index in self._positions:
            steps = self._paths[path_index][0].steps
            if step_index < len(steps):
                step = steps[step_index]
                if step.is_descendant:
                    positions.add((path_index, step_index))
                if not step.names or name in step.names:
                    # A complemented step index marks a step whose predicates are pending.
                    positions.add((path_index, ~step_index if step.predicates else step_index + 1))
                    operands.update(predicate.operand for predicate in step.predicates)
        state = self._intern_state(frozenset(positions), tuple(sorted(operands)))
        if len(self.transitions) < _MAX_CACHED_TRANSITIONS:
            self.transitions[tag] = state
        return state

    def apply_predicates(self, element: Element) -> MatcherState[Target]:
        """Return the state that results from evaluating the pending predicates on `element`."""
        if self._sole_attribute:
            value = element.get(self._sole_attribute)
            if state := self._transitions_by_sole_value.get(value):
                return state
            if value is not None:  # else the attribute may have a namespace or another case
                state = self._follow_values(self.operands, (value,))
                if len(self._transitions_by_sole_value) < _MAX_CACHED_TRANSITIONS:
                    self._transitions_by_sole_value[value] = state
                return state
        if not self._attribute_operands:
            return self._follow_values(self.operands, tuple([_get_child_text(element, name) for name in self.operands]))
        raw_attributes = tuple(element.items())
        state = self._transitions_by_attributes.get(raw_attributes)
        if state is None:
            attributes, names = get_attributes(element), self._attribute_operands
            state = self._follow_values(names, tuple([attributes.get(name[1:], "") for name in names]))
            if len(self._transitions_by_attributes) < _MAX_CACHED_TRANSITIONS:
                self._transitions_by_attributes[raw_attributes] = state
        return state.apply_predicates(element) if state.operands else state

    def _follow_values(self, operands: tuple[str, ...], values: tuple[str, ...]) -> MatcherState[Target]:
        state = self._transitions_by_values.get(values)
        if state is None:
            value_by_operand = dict(zip(operands, values, strict=True))
            positions: set[tuple[int, int]] = set()
            pending_operands: set[str] = set()
            for path_index, step_index in self._positions:
                predicates = self._paths[path_index][0].steps[~step_index].predicates if step_index < 0 else ()
                if all(
                    predicate.matches_value(value_by_operand[predicate.operand])
                    for predicate in predicates
                    if predicate.operand in value_by_operand
                ):
                    remaining = {predicate.operand for predicate in predicates}.intersection(self.operands).difference(
                        operands
                    )
                    positions.add((path_index, step_index if remaining else abs(step_index)))
                    pending_operands |= remaining
            state = self._intern_state(frozenset(positions), tuple(sorted(pending_operands)))
            if len(self._transitions_by_values) < _MAX_CACHED_TRANSITIONS:
                self._transitions_by_values[values] = state
        return state

    def find_matches(self, element: Element) -> list[tuple[Target, Element | str]]:
        """Return (target, element or attribute value) for each match from `element`, in document order."""
        matches: list[tuple[Target, Element | str]] = []
        self._collect_matches(element, matches)
        return matches

    def _collect_matches(self, element: Element, matches: list[tuple[Target, Element | str]]) -> None:
        for attribute, target in self.accepted:
            if not attribute:
                matches.append((target, element))
            elif element.keys() and (value := get_attribute(element, attribute)):
                matches.append((target, value))
        if self.has_deeper_paths:
            transitions = self.transitions
            for child in element[:]:  # slicing is faster than lxml's iterator
                state = transitions.get(child.tag) or self.follow_tag(child.tag)
                if state.operands:
                    state = state.apply_predicates(child)
                if (sole_target := state.sole_target) is not None:
                    matches.append((sole_target, child))
                elif state.accepted or state.has_deeper_paths:
                    state._collect_matches(child, matches)

    def _intern_state(self, positions: frozenset[tuple[int, int]], operands: tuple[str, ...]) -> MatcherState[Target]:
        if (positions, operands) not in self._states:
            self._states[positions, operands] = MatcherState(self._paths, positions, self._states, operands)
        return self._states[positions, operands]


@lru_cache(maxsize=256)
def compile_ranked_paths(paths: tuple[str, ...]) -> MatcherState[int]:
    """Return a start state whose targets are the indices of `paths`."""
    return MatcherState.from_paths((path, rank) for rank, path in enumerate(paths))


def get_match_text(item: Element | str, omit: Container[str] = ()) -> str:
    """Return an attribute value as is, or an element's text without the descendants named in `omit`."""
    return item if isinstance(item, str) else extract_text(item, omit) if len(item) else item.text or ""


def find_first_text(matcher: MatcherState[int], element: Element) -> str:
    """Return the first non-empty text that `matcher` finds from `element`, in path order, or ""."""
    matches = matcher.find_matches(element)
    for _, item in sorted(matches, key=itemgetter(0)) if len(matches) > 1 else matches:
        if text := get_match_text(item).strip():
            return text
    return ""


def _get_child_text(element: Element, name: str) -> str:
    if name == ".":
        return element.text or ""
    names = name.split("|")
    for child in element:
        if get_local_name(child.tag) in names:
            return child.text or " "
    return ""
