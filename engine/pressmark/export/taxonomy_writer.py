"""Writes a taxonomy as SKOS or as a table. Both formats round-trip through `read_taxonomy`."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from pressmark.errors import PressmarkError
from pressmark.export.csv_writer import write_csv
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.parsers.rdf_graph import DCTERMS, OWL, SKOS
from pressmark.readers.taxonomies.builder import PROGRESS_INTERVAL
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.skos import PRESSMARK_ID_PREFIX, PRESSMARK_NAMESPACE
from pressmark.readers.taxonomies.statements import (
    ALTERNATIVE_LABEL,
    HIDDEN_LABEL,
    NOTATION,
    NOTE_PREDICATES,
    PREFERRED_LABEL,
    SAME_AS,
    SCHEME,
    SCHEME_TITLE,
    SCOPE_NOTE,
    Statement,
    decode_statements,
)
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.atomic_write import open_atomic
from pressmark.utils.cell_escaping import escape_formula, join_values

COLUMNS = (
    *("id", "label", "parent", "notation", "synonyms", "scope_note"),
    *("aliases", "deprecated", "successor", "never_suggest"),
)
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_PREFIXES = {"skos": SKOS, "owl": OWL, "dcterms": DCTERMS, "pressmark": PRESSMARK_NAMESPACE}
_DEFAULT_SCHEME = "pressmark:scheme"
_LANGUAGE_TAG = re.compile(r"[a-zA-Z]+(?:-[a-zA-Z0-9]+)*")
_ABSOLUTE_IRI = re.compile(r"[a-zA-Z][\w+.-]*:.*")
_IRI_RESERVED = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_SAFE_IRI = re.compile(r"(?:https?://|urn:(?!pressmark:)|info:)(?!.*/\.)[\w.~:/?#@!$&'()*+,;=%-]+")


def write_taxonomy(taxonomy: Taxonomy, path: Path | str, progress: Progress = NO_PROGRESS) -> None:
    """Write `taxonomy` to `path`: SKOS in Turtle for .ttl, a table for .csv or .tsv.

    Raises PressmarkError for any other suffix, or if the file cannot be written.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _DELIMITERS:
        write_csv(_build_rows(taxonomy, progress), path, _DELIMITERS[suffix])
    elif suffix == ".ttl":
        with open_atomic(path) as stream:
            stream.writelines(text.encode(errors="replace") for text in _serialize_turtle(taxonomy, progress))
    else:
        raise PressmarkError(f"Not saved: a taxonomy's file must end in .ttl (SKOS), .csv or .tsv, not {path.name}.")


def _iterate_with_progress(taxonomy: Taxonomy, progress: Progress) -> Iterator[Category]:
    for index, category in enumerate(taxonomy):
        if not index % PROGRESS_INTERVAL:
            progress.report(index / len(taxonomy), "Writing the taxonomy")
        yield category


def _build_rows(taxonomy: Taxonomy, progress: Progress) -> Iterator[Sequence[str]]:
    yield COLUMNS
    for category in _iterate_with_progress(taxonomy, progress):
        cells = (
            category.id,
            category.label,
            _format_cell(category.parents),
            category.notation,
            _format_cell(category.synonyms),
            category.scope_note,
        )
        extra_cells = (
            _format_cell(category.aliases),
            "yes" * category.deprecated,
            category.successor,
            "yes" * category.never_suggest,
        )
        yield [escape_formula(cell) for cell in (*cells, *extra_cells)]


def _format_cell(values: tuple[str, ...]) -> str:
    """Join `values`. The reader splits a cell without "|" at ";", so a single value with ";" gets a trailing "|"."""
    return join_values((*values, "") if len(values) == 1 and ";" in values[0] else values)


def _serialize_turtle(taxonomy: Taxonomy, progress: Progress) -> Iterator[str]:
    yield "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in _PREFIXES.items())
    scheme, titles = _find_scheme(taxonomy)
    yield _format_resource(scheme, {"a": ["skos:ConceptScheme"], "skos:prefLabel": titles})
    declared_schemes = {scheme}
    for category in _iterate_with_progress(taxonomy, progress):
        objects: dict[str, list[str]] = {"a": ["skos:Concept"]}
        for predicate, value, language in _collect_statements(category):
            if predicate not in (SCHEME, SCHEME_TITLE):
                term = _format_link(value, taxonomy) if language is None else _format_literal(value, language)
                objects.setdefault(f"{'owl' if predicate == SAME_AS else 'skos'}:{predicate}", []).extend(term)
        schemes = objects.pop("skos:inScheme", None) or [scheme]
        objects |= {
            "skos:broader": _format_iris(*category.parents),
            "skos:inScheme" if category.parents else "skos:topConceptOf": schemes,
            "owl:deprecated": [str(category.deprecated).lower()] if category.deprecated or category.successor else [],
            "dcterms:isReplacedBy": _format_iris(category.successor),
            "pressmark:neverSuggest": ["true"] * category.never_suggest,
        }
        yield _format_resource(_format_iris(category.id)[0], objects)
        for other_scheme in sorted(set(schemes) - declared_schemes):
            declared_schemes.add(other_scheme)
            yield _format_resource(other_scheme, {"a": ["skos:ConceptScheme"]})


def _find_scheme(taxonomy: Taxonomy) -> tuple[str, list[str]]:
    """Return the Turtle terms for the source file's concept scheme and its titles, or else for the default scheme."""
    for category in taxonomy:
        statements = decode_statements(category) if SCHEME in category.statements else []
        for iri in (iri for name, value, _ in statements if name == SCHEME for iri in _format_link(value, Taxonomy())):
            titles = (_format_literal(text, tag or "") for name, text, tag in statements if name == SCHEME_TITLE)
            return iri, [term for title in titles for term in title]
    return _DEFAULT_SCHEME, []


def _collect_statements(category: Category) -> list[Statement]:
    """Return the source file's statements about `category`, updated with the current values of its fields."""
    language, names = category.language, {category.label, *category.synonyms, *category.aliases}
    statements = [Statement(PREFERRED_LABEL, category.label, language), Statement(NOTATION, category.notation, "")]
    source_statements = [
        statement._replace(value=statement.value or category.scope_note) for statement in decode_statements(category)
    ]
    has_source_note = any(
        predicate in NOTE_PREDICATES and normalize_name(value) == category.scope_note
        for predicate, value, _ in source_statements
    )
    for statement in source_statements:
        predicate, value, tag = statement
        if predicate in (PREFERRED_LABEL, ALTERNATIVE_LABEL):
            # SKOS allows one preferred label per language, so another one is written as a synonym or alias below.
            is_replaced = value not in names or (
                tag == language and (predicate == PREFERRED_LABEL or value == category.label)
            )
        else:
            is_replaced = predicate == SCOPE_NOTE and not has_source_note and tag in (language, "")
        if not is_replaced:
            statements.append(statement)
    written = {value for predicate, value, _ in statements if predicate in (PREFERRED_LABEL, ALTERNATIVE_LABEL)}
    statements += [Statement(ALTERNATIVE_LABEL, name, language) for name in category.synonyms if name not in written]
    written.update(statement.value for statement in statements[2:] if statement.predicate not in NOTE_PREDICATES)
    statements += [Statement(HIDDEN_LABEL, name, "") for name in category.aliases if name not in written]
    if not has_source_note:
        statements.append(Statement(SCOPE_NOTE, category.scope_note, language))
    return statements


def _format_resource(subject: str, objects: dict[str, list[str]]) -> str:
    lines = (f"{predicate} {', '.join(dict.fromkeys(terms))}" for predicate, terms in objects.items() if terms)
    return f"\n{subject} " + " ;\n    ".join(lines) + " .\n"


def _format_literal(text: str, language: str) -> list[str]:
    """Return the Turtle term for `text` in a list, which is empty if `text` is. An invalid `language` is omitted."""
    suffix = f"@{language}" if _LANGUAGE_TAG.fullmatch(language) else ""
    return [json.dumps(text, ensure_ascii=False) + suffix] if text else []  # Turtle accepts JSON's escapes


def _format_link(target: str, taxonomy: Taxonomy) -> list[str]:
    """Return the Turtle term for a category id or an external IRI in a list, which is empty for any other `target`."""
    if target in taxonomy:
        return _format_iris(target)
    is_external = _ABSOLUTE_IRI.fullmatch(target)
    return [f"<{_IRI_RESERVED.sub(lambda match: quote(match[0]), target)}>"] if is_external else []


def _format_iris(*ids: str) -> list[str]:
    return [f"<{_to_iri(category_id)}>" for category_id in ids if category_id]


def _to_iri(category_id: str) -> str:
    """Return `category_id` if it is an IRI that round-trips, and otherwise percent-encode it under our own prefix."""
    if _SAFE_IRI.fullmatch(category_id):
        return category_id
    return PRESSMARK_ID_PREFIX + quote(category_id, errors="replace")
