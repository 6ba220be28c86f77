"""Encodes `Category.statements`: the source file's statements about a concept that no other field represents.

They are one JSON string, parsed on demand, because tuples would take several times the memory in a large vocabulary.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from pressmark.taxonomy import Category

# Predicates are local names in the SKOS namespace, except SAME_AS and SCHEME_TITLE.
PREFERRED_LABEL, ALTERNATIVE_LABEL, HIDDEN_LABEL = "prefLabel", "altLabel", "hiddenLabel"
SCOPE_NOTE, NOTATION, SAME_AS = "scopeNote", "notation", "sameAs"
NOTE_PREDICATES = (SCOPE_NOTE, "definition", "note")  # the candidates for `Category.scope_note`, best first
# The first concept of a file with one concept scheme holds the scheme's IRI and titles for all concepts.
SCHEME, SCHEME_TITLE = "ConceptScheme", "title"

_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Statement(NamedTuple):
    predicate: str
    value: str  # "" in a note stands for `Category.scope_note`
    language: str | None  # the language tag of a literal, which may be ""; None if `value` is an IRI or category id


def encode_statements(statements: Sequence[tuple[str, str, str | None]]) -> str:
    return _encode_json(statements) if statements else ""


def decode_statements(category: Category) -> list[Statement]:
    return [Statement(*values) for values in json.loads(category.statements)] if category.statements else []


def has_label_statements(category: Category) -> bool:
    """Return whether `category` has labels or notes to select from by language, without parsing its statements."""
    return category.statements.startswith((f'[["{PREFERRED_LABEL}"', f'[["{ALTERNATIVE_LABEL}"'))
