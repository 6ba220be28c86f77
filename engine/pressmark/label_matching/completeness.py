"""Finds incompletely catalogued records: those with only name or place headings, among records with topical ones."""

from collections.abc import Collection, Sequence

from pressmark.documents import Document


def has_only_names(document: Document, schemes: Collection[str]) -> bool:
    """Return whether `document` has headings in `schemes`, and none of them is topical."""
    if not document.name_only_schemes:
        return False
    used_schemes = [scheme for scheme in schemes if document.labels.get(scheme)]
    return bool(used_schemes) and all(scheme in document.name_only_schemes for scheme in used_schemes)


def is_mostly_topical(name_only_flags: Sequence[bool]) -> bool:
    """Return whether at least half of some labelled records have a topical heading, given `has_only_names` of each."""
    return bool(name_only_flags) and 2 * sum(name_only_flags) <= len(name_only_flags)
