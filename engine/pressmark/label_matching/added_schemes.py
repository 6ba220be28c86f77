"""Schemes that are added beside the first one, in a project or in `pressmark sort`."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.known_schemes import KNOWN_SCHEMES, is_classification
from pressmark.label_matching.resolution import Labelling, match_labels
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, require_schemes, resolve_scheme_names
from pressmark.progress import Progress
from pressmark.taxonomy import Taxonomy


@dataclass(frozen=True)
class SchemeRequest:
    """A scheme to add beside the project's, unless it has it, and optionally its taxonomy or a new version of it."""

    name: str
    taxonomy_path: Path | None = None
    is_local: bool = False  # add it even if it is unknown, has no taxonomy and no record has its labels


def resolve_added_name(name: str, available_names: Collection[str], is_local: bool) -> str:
    """Return the full name of the schemes among `available_names` and KNOWN_SCHEMES that `name` refers to.

    If there are none, returns `name` if it `is_local`. Raises PressmarkError otherwise, and if `name` is blank.
    """
    if not (name := name.strip()):
        raise PressmarkError("A scheme needs a name.")
    names, known_names = sorted(available_names), list(KNOWN_SCHEMES)
    if is_local and not all(resolve_scheme_names(name, names, known_names).values()):
        return name
    return SCHEME_SEPARATOR.join(require_schemes(name, names, known_names))


def split_scheme_name(name: str) -> set[str]:
    """Return `name` and, if it pools several schemes, their names."""
    return {name, *name.split(SCHEME_SEPARATOR)}


def get_leading_name(name: str) -> str:
    """Return the scheme that stands for those that `name` pools: the first in KNOWN_SCHEMES, or else its first."""
    names = name.split(SCHEME_SEPARATOR)
    return next((known_name for known_name in KNOWN_SCHEMES if known_name in names), names[0])


def find_main_scheme(documents: Sequence[Document]) -> str:
    """Return the default scheme in which most `documents` have labels, preferring headings; "" if there is none."""
    counts = Counter(document.default_scheme for document in documents if document.labels.get(document.default_scheme))
    return max(counts, key=lambda name: (not is_classification(name), counts[name]), default="")


def drop_schemes(document: Document, names: Collection[str]) -> Document:
    """Return `document` without its labels in the schemes `names`, so that automatic selection cannot pick them."""
    if not any(name in document.labels for name in names):
        return document
    return replace(document, labels={name: labels for name, labels in document.labels.items() if name not in names})


def match_added_scheme(
    documents: Sequence[Document], taxonomy: Taxonomy | None, name: str, progress: Progress
) -> Labelling:
    """Like `match_labels`, but given a `taxonomy`, it is no error if no record has labels in the scheme `name`."""
    names = split_scheme_name(name)
    if taxonomy and all(names.isdisjoint(document.labels) for document in documents):
        documents = [drop_schemes(document, document.labels) for document in documents]
    return match_labels(documents, taxonomy, name, progress)
