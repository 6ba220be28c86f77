"""Judges inferred roles: the names that only resemble a role's, and the guesses that a user should review."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pressmark.documents import LEARNED_FIELDS
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.profiles.field_samples import FieldSummary

MIN_PROSE_WORDS = 6  # mean word count from which a field with an unknown name is body text
_MAX_NAMED_FIELDS = 3
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NEUTRAL_WORDS = frozenset(("dc", "dcterms", "id", "ids", "uri", "uris", "main", "full"))
_QUALIFIER_WORDS = frozenset(
    """type scheme schema authority vocabulary thesaurus version level role format encoding source lang language count
    score confidence sort physical""".split()  # noqa: SIM905
)


def split_words(name: str) -> list[str]:
    """Return the lower-case words of a name in camelCase, snake_case or dotted form."""
    return [word.lower() for word in _WORDS.findall(name[:100])]


@lru_cache(maxsize=4096)
def is_qualifier_name(name: str) -> bool:
    """Return whether `name` describes another field, as `titleType` and `SubjectSchemeIdentifier` do."""
    words = split_words(name)
    return len(words) > 1 and (
        words[-1] in _QUALIFIER_WORDS
        or words[0] in ("physical", "sort", "index")
        or (words[-2] in _QUALIFIER_WORDS - {"source"} and words[-1] in ("id", "identifier", "code", "name", "uri"))
    )


def find_guess_warnings(fields: Sequence[FieldSummary]) -> list[str]:
    """Return the reasons to doubt the inferred roles of `fields`; empty if their names leave no doubt."""
    roles = {field.role for field in fields}
    used = [field for field in fields if field.role in (*LEARNED_FIELDS, "labels")]
    unnamed = [field for field in used if not _has_standard_name(field)]
    unknown = [
        field for field in fields if not field.role and field.names and not any(map(infer_role_from_name, field.names))
    ]
    first_title = [field for field in used if field.role == "title"][:1]
    fields_by_warning = {
        "the title is taken from {}": [field for field in first_title if field in unnamed],
        "labels are taken from {}": [field for field in unnamed if field.role == "labels"],
        "text is taken from {}": [field for field in unnamed if field.role == "body"],
        "the text in {} is left out": [field for field in unknown if field.mean_word_count >= MIN_PROSE_WORDS],
        "no labels were found, but {} may hold them": [
            field for field in unknown if "labels" not in roles and _may_hold_labels(field)
        ],
    }
    return [
        warning.format(", ".join((field.names or (field.path,))[-1] for field in matches[:_MAX_NAMED_FIELDS]))
        for warning, matches in fields_by_warning.items()
        if matches
    ]


@lru_cache(maxsize=4096)
def is_standard_name(name: str, role: str) -> bool:
    """Return whether `name` implies `role`, and has no word that could change its meaning, as in `accessClass`."""
    words = [word for word in split_words(name) if word not in _NEUTRAL_WORDS]
    if infer_role_from_name(name) != role or words == ["name"]:
        return False
    return (
        len(words) < 2
        or name.lower().startswith("dc.")
        or bool(infer_role_from_name("".join(words)))
        or all(infer_role_from_name(word) == role for word in words)
    )


def _has_standard_name(field: FieldSummary) -> bool:
    return field.path == "." or field.is_flow_text or any(is_standard_name(name, field.role) for name in field.names)


def _may_hold_labels(field: FieldSummary) -> bool:
    """Return whether `field` has a few short values, made of words, that recur."""
    return (
        1 < len(set(field.samples)) <= len(field.samples) / 2
        and field.mean_word_count < MIN_PROSE_WORDS
        and all(text[0].isalpha() and text.lower() not in ("true", "false", "yes", "no") for text in field.samples)
    )
