"""Builds categories from thesaurus terms, which refer to each other by id or label and may be non-preferred."""

from collections import defaultdict
from collections.abc import Iterable

from pressmark.readers.taxonomies.builder import deduplicate_names
from pressmark.readers.taxonomies.columns import NULL_PARENT_VALUES
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import normalize_label

# Values by role: id, label, notation, parent, narrower, synonym, alias, use (the preferred term), note.
type Term = dict[str, list[str]]

_RELATION_ROLES = ("parent", "narrower", "synonym", "use", "note", "ignored")
_RELATION_CODES = (  # per language: the codes of each of _RELATION_ROLES
    ("BT BTG BTP BTI", "NT NTG NTP NTI", "UF", "USE", "SN", "RT TT MT"),  # English
    ("OB OA SP", "UB UA TP", "BF", "BS", "D H", "VB SB"),  # German
    ("TG", "TS", "EP", "EM", "NA NE", "TA VA MT"),  # French
    ("TG", "TE", "UP", "USE", "NA NE", "TR TA MT"),  # Spanish and Portuguese
)
RELATION_CODE_SETS = tuple(
    {code: role for role, codes in zip(_RELATION_ROLES, language_codes, strict=True) for code in codes.split()}
    for language_codes in _RELATION_CODES
)
ROLE_BY_RELATION_CODE = {code: role for codes in RELATION_CODE_SETS for code, role in codes.items()}


def make_term(**values: str) -> Term:
    """Return a term with the non-empty `values`, to whose roles more can be appended."""
    return defaultdict(list, {role: [value] for role, value in values.items() if value})


def build_term_categories(terms: Iterable[Term]) -> list[Category]:
    """Return a category per preferred term. Terms with one id are merged; undefined references become terms."""
    terms_by_id: dict[str, Term] = {}
    for term in terms:
        merged_term = terms_by_id.setdefault((term["id"] or term["notation"] or term["label"])[0], term)
        for role, values in term.items() if merged_term is not term else ():
            merged_term[role] += values
    ids_by_label = {
        normalize_label(label): term_id for term_id, term in reversed(terms_by_id.items()) for label in term["label"]
    }

    def resolve_reference(name: str) -> str:
        term_id = name if name in terms_by_id else ids_by_label.setdefault(normalize_label(name), name)
        if term_id not in terms_by_id:
            terms_by_id[term_id] = make_term(label=name)
        return term_id

    for term_id, term in list(terms_by_id.items()):
        term["parent"] = [
            resolve_reference(name)
            for name in term["parent"]
            if name in terms_by_id or name.lower() not in NULL_PARENT_VALUES
        ]
        for name in term["narrower"]:
            terms_by_id[resolve_reference(name)]["parent"].append(term_id)
        for name in term["use"]:
            terms_by_id[resolve_reference(name)]["synonym"] += term["label"]
    categories = []
    for term_id, term in terms_by_id.items():
        if not term["use"]:
            label, *other_labels = term["label"] or [term_id]
            categories.append(
                Category(
                    term_id,
                    label,
                    deduplicate_names(term["parent"], term_id),
                    deduplicate_names(term["synonym"], label),
                    "".join(term["notation"][:1]),
                    " ".join(term["note"]),
                    aliases=deduplicate_names((*other_labels, *term["alias"]), label),
                )
            )
    return categories
