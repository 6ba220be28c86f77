"""Parsers for publisher-specific text formats: MeSH trees, MeSH ASCII, RCV1 topics, EPrints subjects and OBO."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pressmark.readers.parsers.tables import MAX_HEADER_ROW, Table
from pressmark.readers.sources.source import ReadError
from pressmark.readers.taxonomies.builder import deduplicate_names
from pressmark.readers.taxonomies.detection import TaxonomySample
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.terms import Term, build_term_categories, make_term
from pressmark.taxonomy import Category

_TREE_NUMBER = re.compile(r"[A-Z]\d\d(?:\.\d{3})*")
_MESH_TREE_LINE = re.compile(rf"(.+);({_TREE_NUMBER.pattern})")
_CODE = re.compile(r"[A-Za-z](?:\d\S*)?")  # distinguishes a category row from a title row
_MESH_RECORD_START = "*NEWRECORD"
_RCV1_LINE = re.compile(r"parent:\s*(\S+)\s+child:\s*(\S+)\s+child-description:\s*(.*)")
_EPRINTS_LINE = re.compile(r"([^\s:]+):(.+):([^\s:]*):[01]")
_OBO_ROLES = {"id": "id", "name": "label", "is_a": "parent", "def": "note", "synonym": "synonym", "alt_id": "alias"}
_OBO_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"|(.*?)(?:\s+[!{].*)?$')
_RCV1_ROOTS = ("None", "Root")


class MeshDescriptor(NamedTuple):
    id: str
    name: str
    tree_numbers: Sequence[str]
    entry_terms: Sequence[str] = ()
    scope_note: str = ""
    permutations: Sequence[str] = ()  # inverted terms such as "Abscess, Abdominal", which do not occur in text


def is_mesh_trees(sample: TaxonomySample) -> bool:
    lines = sample.first_lines
    return bool(lines) and all(map(_MESH_TREE_LINE.fullmatch, lines)) and lines[0].count(";") == 1


def is_mesh_ascii(sample: TaxonomySample) -> bool:
    return sample.first_lines[:1] == [_MESH_RECORD_START]


def is_rcv1_hierarchy(sample: TaxonomySample) -> bool:
    return any(map(_RCV1_LINE.match, sample.first_lines[:1]))


def is_eprints_subjects(sample: TaxonomySample) -> bool:
    lines = [line for line in map(str.strip, sample.text[:8192].splitlines()) if line and not line.startswith("#")][:5]
    return all(map(_EPRINTS_LINE.fullmatch, lines)) and any(":ROOT:" in line for line in lines)


def is_obo(sample: TaxonomySample) -> bool:
    return sample.text.startswith(("format-version:", "[Term]")) and "[Term]" in sample.text


def build_mesh_categories(descriptors: Iterable[MeshDescriptor]) -> Iterator[Category]:
    """Yield one category per descriptor, with one parent per tree number."""
    descriptors = list(descriptors)
    ids_by_tree_number = {
        tree_number: descriptor.id for descriptor in descriptors for tree_number in descriptor.tree_numbers
    }

    def find_parent_id(tree_number: str) -> str:
        while (tree_number := tree_number.rpartition(".")[0]) and tree_number not in ids_by_tree_number:
            pass
        return ids_by_tree_number.get(tree_number, "")

    for descriptor_id, name, tree_numbers, entry_terms, scope_note, permutations in descriptors:
        yield Category(
            descriptor_id,
            name,
            deduplicate_names(map(find_parent_id, tree_numbers), descriptor_id),
            deduplicate_names(entry_terms, name),
            tree_numbers[0] if tree_numbers else "",
            scope_note,
            aliases=deduplicate_names((*tree_numbers[1:], *permutations)),
        )


def parse_mesh_trees(lines: Sequence[str]) -> Iterator[Category]:
    return _build_tree_categories(_match_lines(lines, _MESH_TREE_LINE, "a heading, a semicolon and a tree number"))


def parse_mesh_tree_table(table: Table) -> Iterator[Category] | None:
    """Return the categories of a MeSH tree file resaved by a spreadsheet (title rows are skipped), else None."""
    codes = [row[1] if len(row) > 1 and row[0] else "" for row in table.rows]
    start = next((index for index, code in enumerate(codes[:MAX_HEADER_ROW]) if _CODE.fullmatch(code)), len(codes))
    if all(map(_TREE_NUMBER.fullmatch, codes[start:])) and any("." in code for code in codes[start:]):
        return _build_tree_categories(row[:2] for row in table.rows[start:])
    return None


def _build_tree_categories(entries: Iterable[Sequence[str]]) -> Iterator[Category]:
    tree_numbers_by_name: dict[str, list[str]] = {}
    for name, tree_number in entries:
        tree_numbers_by_name.setdefault(normalize_name(name), []).append(tree_number)
    return build_mesh_categories(
        MeshDescriptor(name, name, tree_numbers) for name, tree_numbers in tree_numbers_by_name.items()
    )


def parse_mesh_ascii(lines: Sequence[str]) -> Iterator[Category]:
    records: list[dict[str, list[str]]] = []
    for line in lines:
        if line.strip() == _MESH_RECORD_START:
            records.append({})
        elif records:
            key, _, value = line.partition(" = ")
            records[-1].setdefault(key.removeprefix("PRINT "), []).append(normalize_name(value))
    return build_mesh_categories(
        MeshDescriptor(
            record.get("UI", record["MH"])[0],
            record["MH"][0],
            record.get("MN", ()),
            [entry.partition("|")[0] for entry in record.get("ENTRY", ())],
            record.get("MS", [""])[0],
        )
        for record in records
        if "MH" in record
    )


def parse_rcv1_hierarchy(lines: Sequence[str]) -> Iterator[Category]:
    for parent, child, description in _match_lines(lines, _RCV1_LINE, "parent:, child: and child-description:"):
        if child not in _RCV1_ROOTS:
            label = normalize_name(description.replace("No Description", "")) or child
            yield Category(child, label, deduplicate_names([parent], *_RCV1_ROOTS), notation=child)


def parse_eprints_subjects(lines: Sequence[str]) -> list[Category]:
    lines = ["" if line.lstrip().startswith("#") else line for line in lines]
    return build_term_categories(
        make_term(id=subject_id, label=normalize_name(name), parent=parent)
        for subject_id, name, parents in _match_lines(lines, _EPRINTS_LINE, "id:name:parents:depositable")
        for parent in parents.split(",")
    )


def parse_obo(lines: Sequence[str]) -> Iterator[Category]:
    """Yield the [Term] stanzas of an OBO flat file. Only exact synonyms are searched in text; others are aliases."""
    terms: list[Term] = []
    term = make_term()
    for line in map(str.strip, lines):
        if line.startswith("["):
            term = make_term()
            terms += [term] * (line == "[Term]")
        tag, _, value = line.partition(":")
        if match := _OBO_VALUE.match(value.strip()):
            role = "alias" if tag == "synonym" and '" EXACT' not in value else _OBO_ROLES.get(tag, tag)
            term[role].append(re.sub(r"\\(.)", r"\1", match[1] or match[2] or ""))
    terms_by_id = {term["id"][0]: term for term in terms if term["id"]}
    for category in build_term_categories(terms_by_id.values()):
        term = terms_by_id.get(category.id) or make_term()
        successors = [successor for successor in term["replaced_by"] if successor in terms_by_id]
        successor = successors[0] if len(successors) == 1 else ""
        yield replace(category, deprecated="true" in term["is_obsolete"], successor=successor)


def _match_lines(lines: Sequence[str], pattern: re.Pattern[str], expected: str) -> Iterator[tuple[str, ...]]:
    """Yield the groups of `pattern` per non-blank line. Raises ReadError, naming `expected`, on a mismatch."""
    for line_number, line in enumerate(lines, 1):
        if match := pattern.fullmatch(line.strip()):
            yield match.groups()
        elif line.replace(";", "").strip():
            raise ReadError(f"expected {expected}", line_number)
