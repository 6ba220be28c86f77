"""Profiles: declarative descriptions of markup formats (record element; paths to id, title, text and labels)."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from pressmark.documents import DETAIL_FIELDS, LEARNED_FIELDS
from pressmark.errors import PressmarkError
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.path_matcher import compile_regex, parse_path
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import add_path_to_errors
from pressmark.readers.sources.walker import open_file
from pressmark.utils.normalization import strip_code_fence
from pressmark_resources import RESOURCE_DIRECTORY

ROLES = ("id", *LEARNED_FIELDS, *DETAIL_FIELDS, "labels")
RULE_KEYS = (*ROLES, "evidence", "timestamp")  # an element can be evidence beside its role


@dataclass(frozen=True)
class Rule:
    """Locates a value in a record. All other paths of a rule are relative to the element that `path` matches."""

    path: str
    value: tuple[str, ...] = ()  # the first match replaces the element's text
    each: str = ""  # if this path matches, each match is a separate value
    fallback: tuple[str, ...] = ()  # the first match is the value of an element without text
    parts: tuple[str, ...] = ()  # children to join with spaces
    subdivisions: str = ""  # children to join with "--"
    name_parts: tuple[str, ...] = ()  # children of a name, in output order; different paths are joined with ", "
    identifiers: tuple[str, ...] = ()  # paths to the authority identifiers of a label
    split: str = ""  # separator characters between labels in one text
    remove: str = ""  # regular expression whose matches are deleted
    isbd: bool = False  # strip trailing ISBD punctuation and non-sort markers
    names: bool = False  # the labels are name or place headings, not topical ones
    address: bool = False  # resolve the attribute value against xml:base
    scheme: str = ""  # the label scheme, if `scheme_from` has no match
    scheme_from: tuple[str, ...] = ()  # paths to the name of the label scheme
    # Writing labels back. The defaults are derived from the keys above.
    write: Mapping[str, str] = field(default_factory=dict)  # condition -> XML template of a new label
    write_terms: Mapping[str, str] = field(default_factory=dict)  # MARC subfield -> XML template of a heading's term
    write_in: str = ""  # path to the parent of a new label; missing elements are created


@dataclass(frozen=True)
class Profile:
    """Rules by role. For id, title and details the first matching rule wins; text and labels use all rules."""

    name: str
    record: tuple[str, ...]  # alternative names of the record element
    id: tuple[Rule, ...] = ()
    title: tuple[Rule, ...] = ()
    abstract: tuple[Rule, ...] = ()
    body: tuple[Rule, ...] = ()
    notes: tuple[Rule, ...] = ()
    author: tuple[Rule, ...] = ()
    date: tuple[Rule, ...] = ()
    shelfmark: tuple[Rule, ...] = ()
    isbn: tuple[Rule, ...] = ()
    labels: tuple[Rule, ...] = ()
    evidence: tuple[Rule, ...] = ()  # each rule's `scheme` is "author", "series" or "publisher"
    timestamp: tuple[Rule, ...] = ()  # of the record's last change; orders its versions
    default_scheme: tuple[str, ...] = ("*",)  # in order of preference; * is any topical scheme
    scheme_names: Mapping[str, str] = field(default_factory=dict)  # `scheme_from` value -> scheme name
    omit: tuple[str, ...] = ()  # elements excluded from extracted text
    omit_if: Mapping[str, str] = field(default_factory=dict)  # attribute -> value that excludes an element; reported
    keep_lines: bool = False  # preserve line breaks and indentation
    escaped_html: bool = False  # text may contain HTML
    skip: Mapping[str, str] = field(default_factory=dict)  # path -> reason to skip a record that matches it
    variants: Mapping[str, str] = field(default_factory=dict)  # path -> built-in profile for a record that matches it
    wraps: tuple[str, ...] = ()  # paths from a wrapper record to the embedded record
    groups: tuple[str, ...] = ()  # element outside the records, path to its label, path to its members' ids
    element_order: tuple[str, ...] = ()  # writing: a new element precedes the siblings that are later in this list
    remove_if_empty: tuple[str, ...] = ()  # writing: elements that are removed together with their last label
    read_only: bool = False  # labels are not written into this format
    has: tuple[str, ...] = ()  # detection: a record must match all of these paths
    inside: tuple[str, ...] = ()  # detection: a record must be in one of these elements or namespaces


@cache
def load_builtin_profiles() -> Mapping[str, Profile]:
    """Return the bundled profiles, keyed by file stem."""
    paths = sorted((RESOURCE_DIRECTORY / "profiles").glob("*.json"))
    return {path.stem: from_json(Profile, json.loads(path.read_bytes())) for path in paths}


def load_profile(path: Path | str) -> Profile:
    """Return the validated profile in the JSON file `path`. Raises PressmarkError if it is unreadable or invalid."""
    with add_path_to_errors(path):
        text = strip_code_fence(decode_text(open_file(path).read()))
    try:
        content = json.loads(text)
        profile: Profile = from_json(Profile, {"name": Path(path).stem} | content if type(content) is dict else content)
        validate_profile(profile)
    except json.JSONDecodeError as error:
        raise PressmarkError(f"{path}, line {error.lineno}: not a profile ({error.msg})") from error
    except RecursionError as error:
        raise PressmarkError(f"{path}: not a profile") from error
    except PressmarkError as error:
        raise PressmarkError(f"{path}: {error}") from error
    return profile


def save_profile(profile: Profile, path: Path | str) -> None:
    """Write `profile` to `path` as JSON, atomically. Raises PressmarkError if it is invalid."""
    from pressmark.utils.atomic_write import open_atomic

    validate_profile(profile)
    with open_atomic(Path(path)) as stream:
        stream.write((json.dumps(to_json(profile), indent=2, ensure_ascii=False) + "\n").encode())


def validate_profile(profile: Profile) -> None:
    """Raise PressmarkError if `profile` has an invalid record name, path or regular expression, or no text rule."""
    if not profile.record or not all(re.fullmatch(r"[\w.:-]+", name) for name in profile.record):
        raise PressmarkError("'record' must be the name of the record element")
    if not (profile.wraps or any(getattr(profile, role) for role in LEARNED_FIELDS)):
        raise PressmarkError("the profile names neither a title nor any text")
    if len(profile.groups) not in (0, 3):
        raise PressmarkError("'groups' takes an element, the path to its label and the path to its members")
    if unknown_names := set(profile.variants.values()) - load_builtin_profiles().keys():
        raise PressmarkError(f"'variants' names {min(unknown_names)!r}, which is not a built-in profile")
    if not all(re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII) for name in profile.omit_if):
        raise PressmarkError("the keys of 'omit_if' must be attribute names without a prefix")
    paths = [*profile.skip, *profile.variants, *profile.wraps, *profile.has, *profile.groups]
    for rule in (rule for role in RULE_KEYS for rule in getattr(profile, role)):
        paths += [rule.path, rule.each, rule.subdivisions, *rule.parts, *rule.name_parts]
        paths += [*rule.value, *rule.fallback, *rule.identifiers, *rule.scheme_from]
        conditions = (condition for key in rule.write for condition in key.split(" or "))
        paths += [rule.write_in, *(path for path in conditions if "://" not in path and not path.startswith("scheme="))]
        compile_regex(rule.remove)
        for template in (*rule.write.values(), *rule.write_terms.values()):
            parse_template(template)
    for path in paths:
        parse_path(path)


@cache
def parse_template(template: str) -> Element:
    """Return the element of a `write` template, which must not be modified. Raises PressmarkError if it is invalid."""
    from lxml import etree

    try:
        return etree.fromstring(
            template, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        )
    except ValueError, etree.XMLSyntaxError:
        raise PressmarkError(f"the template {template!r} is not one well-formed XML element") from None


def from_json(cls: type[Profile] | type[Rule], content: object) -> Any:
    """Return an instance of `cls` built from parsed JSON. Raises PressmarkError for unknown keys or wrong types.

    A one-item list may be written as its item, and a rule with only a path as that path.
    """
    if cls is Rule and isinstance(content, str):
        return Rule(content)
    required = "path" if cls is Rule else "record"
    if not isinstance(content, dict) or required not in content:
        raise PressmarkError(f"a {cls.__name__.lower()} must be an object that has {required!r}")
    values: dict[str, Any] = {}
    for key, value in content.items():
        if key not in cls.__annotations__:
            raise PressmarkError(f"{key!r} is none of {', '.join(cls.__annotations__)}")
        expected = cls.__annotations__[key]
        items = value if isinstance(value, list) else [value]
        if key in RULE_KEYS:
            values[key] = tuple(from_json(Rule, item) for item in items)
        elif expected == tuple[str, ...] and all(isinstance(item, str) for item in items):
            values[key] = tuple(items)
        elif type(value) is expected or (
            expected == Mapping[str, str]
            and isinstance(value, dict)
            and all(type(name) is str for name in value.values())
        ):
            values[key] = value
        else:
            raise PressmarkError(f"{key!r} cannot be {json.dumps(value)[:50]}")
    return cls(**values)


def to_json(item: Profile | Rule) -> object:
    """Return the JSON-serializable form of `item`, without default values; the inverse of `from_json`."""
    content: dict[str, object] = {}
    for item_field in fields(item):
        value = getattr(item, item_field.name)
        if value != item_field.default and value != {}:
            content[item_field.name] = [to_json(rule) for rule in value] if item_field.name in RULE_KEYS else value
    return content["path"] if list(content) == ["path"] else content
