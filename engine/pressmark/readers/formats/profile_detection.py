"""Selects the profile for an XML or SGML tree: the user's, a built-in one, or an inferred one."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice

from pressmark.documents import LEARNED_FIELDS
from pressmark.readers.formats.context import DELETED_SKIP_REASON, TAXONOMY_SKIP_REASON, ReadContext
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, extract_text, get_local_name
from pressmark.readers.profiles.path_matcher import compile_ranked_paths, find_first_text
from pressmark.readers.profiles.profile import Profile, load_builtin_profiles
from pressmark.readers.sources.source import ReadError, Source
from pressmark.utils.normalization import normalize_whitespace

type ProfileMatch = tuple[Profile, str]  # the profile and the local name of its record element in this file

_DUBLIN_CORE_PREFIX = "{http://purl.org/dc/"
_SKIP_REASONS_BY_ROOT = {
    "{http://www.w3.org/2001/XMLSchema}schema": "an XML schema, not documents",
    "{http://relaxng.org/ns/structure/1.0}grammar": "an XML schema, not documents",
    "{http://www.w3.org/1999/XSL/Transform}stylesheet": "a style sheet, not documents",
    "{http://www.w3.org/1999/XSL/Transform}transform": "a style sheet, not documents",
    "{http://www.w3.org/2000/svg}svg": "an image",
    "{http://www.w3.org/2005/Atom}feed": "a feed without entries",
    "onixmessage": "an ONIX message without products",
    "rss": "a feed without items",
    "descriptorrecordset": TAXONOMY_SKIP_REASON,
    "qualifierrecordset": TAXONOMY_SKIP_REASON,
    "rdf": TAXONOMY_SKIP_REASON,  # Open Directory topics without pages
}
_SAMPLE_SIZE_PER_TREE = 20
_SIGNATURE_ELEMENT_COUNT = 20


def detect_profile(tree: Element, user_profile: Profile | None = None) -> ProfileMatch | None:
    """Return `user_profile` if it selects text in `tree`, else the first known record's built-in profile, else None."""
    if user_profile:
        record_names = {name.rpartition(":")[2].lower() for name in user_profile.record}
        text_matcher = compile_ranked_paths(
            (*(rule.path for role in LEARNED_FIELDS for rule in getattr(user_profile, role)), *user_profile.wraps)
        )
        for element in tree.iterdescendants():
            if get_local_name(element.tag) in record_names and text_matcher.find_matches(element):
                return user_profile, get_local_name(element.tag)
    match = next(find_known_records(tree), None)
    return (match[0], get_local_name(match[1].tag)) if match else None


def find_known_records(tree: Element) -> Iterator[tuple[Profile, Element]]:
    """Yield (built-in profile, element) for each element of `tree` that meets a profile's record conditions."""
    profiles_by_name = _get_profiles_by_record_name()
    for element in tree.iterdescendants():
        for profile in profiles_by_name.get(get_local_name(element.tag), ()):
            if _has_required_context(element, profile.inside) and _has_required_paths(element, profile):
                yield profile, element


def _has_required_paths(element: Element, profile: Profile) -> bool:
    """Return whether `element` matches all of `profile.has`. A deleted record needs only the first."""

    def has_path(path: str) -> bool:
        return bool(compile_ranked_paths((path,)).find_matches(element))

    deletion_paths = (path for path, reason in profile.skip.items() if reason == DELETED_SKIP_REASON)
    return all(map(has_path, profile.has[:1])) and (
        all(map(has_path, profile.has[1:])) or any(map(has_path, deletion_paths))
    )


def _has_required_context(element: Element, contexts: tuple[str, ...]) -> bool:
    """Return whether `contexts` is empty or contains the parent's name or the namespace of `element`."""
    parent = element.getparent()
    parent_and_namespace = (
        get_local_name(parent.tag) if parent is not None else "",
        str(element.tag)[1:].partition("}")[0].lower(),
    )
    return not contexts or any(context.lower() in parent_and_namespace for context in contexts)


def is_rdf_root(root: Element) -> bool:
    """Return whether `root` is an RDF/XML root. Open Directory dumps also have a root named RDF, but are not RDF."""
    if get_local_name(root.tag) == "rdf":
        return not any(get_local_name(child.tag) == "topic" and "purl.org" not in str(child.tag) for child in root)
    return "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about" in root.attrib


def is_dublin_core(element: Element) -> bool:
    """Return whether `element` is a Dublin Core record, judged by its children: the standard has no record element.

    False if a child in another namespace holds long text, which only an inferred profile would read.
    """
    names = [get_local_name(child.tag) for child in element if str(child.tag).startswith(_DUBLIN_CORE_PREFIX)]
    foreign_children = [child for child in element if not str(child.tag).startswith(_DUBLIN_CORE_PREFIX)]
    return (
        ("title" in names or "description" in names)
        and len(names) > len(foreign_children)
        and all(len(extract_text(child).split()) < 10 for child in foreign_children)
    )


def infer_profile_match(context: ReadContext, head: Element) -> ProfileMatch:
    """Return a profile for markup without a known record element. Raises ReadError if it holds no documents."""
    from pressmark.readers.profiles.inference import infer_profile, infer_record_name
    from pressmark.readers.taxonomies.detection import has_term_signature

    if reason := _SKIP_REASONS_BY_ROOT.get(str(head[0].tag)) or _SKIP_REASONS_BY_ROOT.get(get_local_name(head[0].tag)):
        raise ReadError(reason)
    if has_term_signature({get_local_name(element.tag) for element in islice(head.iter(), _SIGNATURE_ELEMENT_COUNT)}):
        raise ReadError(TAXONOMY_SKIP_REASON)
    if get_local_name(head[0].tag) == "searchretrieveresponse":
        message = find_first_text(compile_ranked_paths(("//diagnostic/message", "//diagnostic/uri")), head[0])
        raise ReadError(f"an SRU response without records{f' ({normalize_whitespace(message)})' if message else ''}")
    if get_local_name(head[0].tag) == "oai-pmh":
        return load_builtin_profiles()["oai-pmh"], "record"
    if name_counts := Counter(
        get_local_name(element.tag) for element in head.iterdescendants() if is_dublin_core(element)
    ):
        return load_builtin_profiles()["dublin-core"], name_counts.most_common(1)[0][0]
    record_name = infer_record_name(head)
    later_records = islice(sample_records(context.source, record_name), 1, None)
    profile, context.guess_warnings = infer_profile(
        record_name, chain(xml_stream.find_outermost(head, record_name)[:1], later_records)
    )
    context.is_profile_inferred = True
    if not any(getattr(profile, role) for role in LEARNED_FIELDS):
        raise ReadError("markup in which no title or text was found; choose them in a profile")
    return profile, record_name


def sample_records(source: Source, record_name: str) -> Iterator[Element]:
    """Yield `record_name` elements from the whole file, since later records may have fields that the first lack."""
    with suppress(ReadError):  # the reader hits the same error later and reports it
        for tree_index, tree in enumerate(xml_stream.iter_trees(source, record_name)):
            records = xml_stream.find_outermost(tree, record_name)
            yield from records[:: 1 if tree_index < 4 else len(records) // _SAMPLE_SIZE_PER_TREE + 1]


@cache
def _get_profiles_by_record_name() -> dict[str, list[Profile]]:
    profiles: dict[str, list[Profile]] = {}
    for profile in load_builtin_profiles().values():
        for name in profile.record:
            profiles.setdefault(name.lower(), []).append(profile)
    return profiles
