"""Predicates that detect from a file's first bytes whether it is a taxonomy, and in which format."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import chain

from pressmark.readers.parsers.rdf_graph import OWL, RDFS, SKOS, SKOSXL, detect_rdf_syntax
from pressmark.readers.parsers.tables import DELIMITERS, Table, normalize_column_name, parse_table
from pressmark.readers.parsers.workbooks import OLE_SIGNATURE, detect_workbook_format, read_workbook
from pressmark.readers.profiles.field_roles import infer_role_from_name
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.taxonomies.columns import ColumnLayout, detect_columns, get_column_role, is_taxonomy_column
from pressmark.readers.taxonomies.rdf_equivalents import GETTY, GND_NAMESPACES, MADS
from pressmark.readers.taxonomies.thesaurus import parse_relation_table

_SAMPLE_BYTE_COUNT = 1 << 16
_SAMPLE_ROW_COUNT = 200
_ZIP_SIGNATURE = b"PK\x03\x04"
_DOCUMENT_SIGNATURES = (_ZIP_SIGNATURE, b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"=LDR ")
_MARC_LEADER = re.compile(rb"\s*\d{5}[a-z ]([a-z]).{5}\d{5}.{3}45", re.DOTALL)
# Excludes `<b>x</b>` (a label), and `<uri>` or `<urn:x>` (the first cell of a table).
_MARKUP = re.compile(r"<[?!]|<(?!(?:b|i|u|em|strong)>)[^\W\d][\w.-]*(?::[\w.-]+)?(?:\s|>\s*<(?!\w+://))")
_RDF_SIGNATURE = re.compile(
    r'(?P<xml><rdf:RDF\s)|(?P<jsonld>"@(?:context|id)"\s*:\s*["{\[])'
    r"|(?P<turtle>prefix\s+\w*:\s*<http|\sa\s+skos:Concept\s*[;,.]|/skos/core#\w+>\s+[<\"])"
)
_VOCABULARY_NAMESPACES = (SKOS, SKOSXL, "jskos", MADS, GETTY, *GND_NAMESPACES, OWL, RDFS)
_CONCEPT_STATEMENT = re.compile(
    r"[:#<\"](?:prefLabel|broader|narrower|hasTopConcept|Concept|authoritativeLabel|preferredName(?:ForThe\w+)?"
    r"|subClassOf)\b|owl[:#]Class\b"
)
_JSON_KEY = re.compile(r'"([\w -]+)"\s*:')
_JSON_LD_KEY = re.compile(r'"(?:@\w+|(?:\w+:)?prefLabel|http[^"]+)"\s*:')
_RDF_SUFFIXES = (".ttl", ".trig", ".n3", ".nt", ".nq", ".rdf", ".owl", ".xml", ".jsonld", ".json")
_RECORD_STATEMENT = re.compile(r"[:/<\"](?:title|headline)[\s>\"]")
_SUBJECT_STATEMENT = re.compile(r"[:/<\"](?:subject|about)(?:[\s>]|\"\s*:)")
_RECORD_TYPES = re.compile(r"ProvidedCHO|pgterms:ebook|bibo:|[:/](?:Book|Article|CreativeWork|Work|Dataset)\b")
_RECORD_COLUMNS = {"title", "text", "abstract", "body", "content", "author", "source", "filename", "file", "document"}
_RECORD_COLUMNS |= {"titel", "titre", "titulo", "título", "titolo", "autor", "auteur", "isbn", "dctitle"}
_TAXONOMY_ONLY_COLUMN = re.compile("preflabel|altlabel|broader|narrower|scopenote|synonym")
# The element names that identify DSpace, Zthes, MultiTes, EPrints and MADS vocabularies.
_TERM_SIGNATURES = (
    {"node", "iscomposedby"},
    {"term", "termname", "termtype"},
    {"thesaurus", "concept", "descriptor"},
    {"subjectid", "depositable"},
    {"mads", "authority"},
)
_OUTLINE_LINE = re.compile(r"\s*(?:[-*+•#]+|[A-Z]{0,3}\d[\w.-]*|[A-Z]{1,3}[.)])\s|.*(?:\t| > )\S")
# Pronouns and auxiliary verbs, which subject headings lack.
_SENTENCE_WORD = re.compile(
    r"(?i)\b(?:you|yours?|we|our|my|me|she|her|his|they|is|are|was|were|have|has|dear|thee|thou|thy"
    r"|ich|du|wir|mein\w*|dein\w*|ist|sind|liebe[rs]|je|tu|nous|vous|mon|chère?|yo|querid[oa])\b"
)
MAX_MEAN_LABEL_WORD_COUNT = 4


class TaxonomySample:
    """The beginning of a file. Each derived value is computed on first use and shared by all predicates."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def text(self) -> str:
        """The first bytes without NULs and BOM, so that ASCII signatures match in any encoding."""
        head = self.source.head[:_SAMPLE_BYTE_COUNT].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
        return head.decode("utf-8", "replace").lstrip("\r\n")

    @cached_property
    def first_lines(self) -> list[str]:
        """The stripped, non-blank lines among the five that start at the first non-blank one."""
        return [line.strip() for line in self.text.lstrip().splitlines()[:5] if line.strip()]

    @cached_property
    def leading_syntax(self) -> str | None:
        """The syntax in which the file starts: "xml", "turtle", "nquads", "jsonld" or None."""
        text = self.text.lstrip()
        if syntax := detect_rdf_syntax(text):
            return "xml" if syntax == "rdfxml" else syntax
        if _MARKUP.match(text):
            return "xml"
        return "jsonld" if re.match(r'[\s\[]*\{\s*"', text) else None

    @cached_property
    def syntax(self) -> str | None:
        """`leading_syntax`, else that of RDF anywhere in the sample: an error in line 1 must not make it a list."""
        if self.leading_syntax:
            return self.leading_syntax
        signature = _RDF_SIGNATURE.search(self.text)
        return signature.lastgroup if signature else None


def match_syntax(syntax: str) -> Callable[[TaxonomySample], bool]:
    """Return a predicate for samples with this `syntax`."""
    return lambda sample: sample.syntax == syntax


def is_workbook(sample: TaxonomySample) -> bool:
    source = sample.source
    return source.head.startswith((_ZIP_SIGNATURE, OLE_SIGNATURE)) and bool(detect_workbook_format(source.read()))


def is_docx(sample: TaxonomySample) -> bool:
    return sample.source.head.startswith(_ZIP_SIGNATURE) and b"word/document.xml" in sample.source.read()


def is_plain_json(sample: TaxonomySample) -> bool:
    """Return whether the file is JSON that is neither JSON-LD nor JSKOS."""
    return sample.leading_syntax == "jsonld" and not _JSON_LD_KEY.search(sample.text)


def looks_like_json_tree(sample: TaxonomySample) -> bool:
    """Return whether the keys of a JSON file include a label and a hierarchy, but no field of a record."""
    keys = set(map(normalize_column_name, _JSON_KEY.findall(sample.text)))
    roles = set(map(get_column_role, keys))
    return "label" in roles and not roles.isdisjoint(("parent", "narrower")) and keys.isdisjoint(_RECORD_COLUMNS)


def is_document_format(sample: TaxonomySample) -> bool:
    """Return whether the file is ZIP, PDF, OLE, RTF or MARC, none of which can be read as a text list."""
    head = sample.source.head
    return head.startswith(_DOCUMENT_SIGNATURES) or bool(_MARC_LEADER.match(head))


def is_taxonomy_workbook(sample: TaxonomySample) -> bool:
    return any(map(has_taxonomy_columns, read_workbook(sample.source.read(), max_rows=_SAMPLE_ROW_COUNT)))


def is_taxonomy_table(sample: TaxonomySample) -> bool:
    return has_taxonomy_columns(_parse_sample_rows(sample))


def looks_like_category_list(sample: TaxonomySample) -> bool:
    """Return whether a text file is a table or list of short labels. Raises ReadError if it cannot be parsed."""
    return _looks_like_categories(_parse_sample_rows(sample), sample.text)


def looks_like_category_workbook(sample: TaxonomySample) -> bool:
    """Return whether all sheets of a workbook are tables or lists of short labels."""
    sheets = read_workbook(sample.source.read(), max_rows=_SAMPLE_ROW_COUNT)
    return bool(sheets) and all(
        _looks_like_categories(sheet, "\n".join(map("\t".join, sheet.rows))) for sheet in sheets
    )


def _looks_like_categories(table: Table, text: str) -> bool:
    if parse_relation_table(table):
        return True
    if detected := detect_columns(table):
        body, columns = detected
        label_index = columns.get_index("label")
        if body.header and (
            _RECORD_COLUMNS & set(map(normalize_column_name, body.header)) or _has_earlier_header(table, body)
        ):
            return False
        if label_index is not None:  # a table that assigns labels to documents has repeated labels
            labels = [row[label_index] for row in body.rows]
            label_key = normalize_column_name(body.header[label_index]) if body.header else ""
            if _looks_like_inventory(body.header, columns, label_key):
                return False
            is_label_table = label_key.startswith(("categor", "subject"))
            if not body.header and columns.get_index("id") == 1:  # text, then subjects: an Annif corpus
                return False
            return (
                bool(labels)
                and not is_label_table
                and len(set(labels)) > 0.9 * len(labels)
                and _look_like_labels(labels)
            )
        return bool(columns.levels)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return (
        len(lines) > 2
        and _RECORD_COLUMNS.isdisjoint(map(normalize_column_name, chain.from_iterable(table.rows[:1])))
        and _look_like_labels(lines)
        and not any("\ufffd\ufffd" in line or "\t" in line for line in lines)
    )


def _looks_like_inventory(header: tuple[str, ...], columns: ColumnLayout, label_key: str) -> bool:
    """Return whether a table lists named items: it also has a subject, a description, or mostly unknown columns."""
    keys = [normalize_column_name(name) for name in header if name]
    has_description = "description" in columns.roles and label_key.endswith("name") and "notation" not in columns.roles
    return "topic" in columns.roles or has_description or sum(map(is_taxonomy_column, keys)) < len(keys) / 2


def _look_like_labels(lines: list[str]) -> bool:
    sentence_count = sum(line.endswith((".", "!", "?", ",", "。")) for line in lines)
    word_count = sum(len(line.rpartition(">")[2].split()) for line in lines)
    return word_count <= MAX_MEAN_LABEL_WORD_COUNT * len(lines) and sentence_count <= len(lines) / 10


def looks_like_running_text(text: str) -> bool:
    """Return whether the short lines of `text` continue each other, as in verse or a letter, unlike an outline's."""
    raw_lines = [line for line in text.splitlines()[:_SAMPLE_ROW_COUNT] if line.strip()]
    if 2 * sum(bool(_OUTLINE_LINE.match(line)) for line in raw_lines) >= len(raw_lines):
        return False
    lines = [line.strip() for line in raw_lines]
    sentence_count = sum(line.endswith((",", "!", "?")) or bool(_SENTENCE_WORD.search(line)) for line in lines)
    lower_case_ratio = sum(line[0].islower() for line in lines) / len(lines)
    mean_word_count = sum(len(line.split()) for line in lines) / len(lines)
    has_stanzas = "\n\n" in "\n".join(map(str.strip, text.strip().splitlines()))
    is_flat = not any(line[0].isspace() for line in raw_lines)
    return (
        sentence_count > len(lines) / 10
        or mean_word_count > 3
        or (is_flat and mean_word_count > 1.5 and lower_case_ratio > 0.25 and (has_stanzas or lower_case_ratio < 1))
    )


def _parse_sample_rows(sample: TaxonomySample) -> Table:
    lines = sample.text.splitlines()[:_SAMPLE_ROW_COUNT]
    try:
        return parse_table("\n".join(lines), is_known_column=is_taxonomy_column)
    except ReadError as error:  # the sample may end within a quoted cell
        return parse_table("\n".join(lines[: (error.line or 1) - 1]), is_known_column=is_taxonomy_column)


def has_taxonomy_columns(table: Table) -> bool:
    """Return whether the columns of `table` occur only in taxonomies, never in tables of documents."""
    detected = detect_columns(
        replace(table, rows=table.rows[:_SAMPLE_ROW_COUNT], lines=table.lines[:_SAMPLE_ROW_COUNT])
    )
    if not detected:
        return False
    body, columns = detected
    if not body.header:  # Annif's vocabulary; its corpus files have the text first
        uri_matches = [re.fullmatch(r"<\w+:\S+>", row[0]) for row in body.rows]
        return columns.get_index("id") == 0 and bool(uri_matches) and all(uri_matches)
    keys = set(map(normalize_column_name, body.header))
    if keys & _RECORD_COLUMNS or not body.rows or _has_earlier_header(table, body):
        return False
    if len(columns.levels) + sum(map(len, columns.roles.values())) < 2 or (
        sum(map(is_taxonomy_column, keys)) < 2 and not any(map(_TAXONOMY_ONLY_COLUMN.fullmatch, keys))
    ):
        return False  # prose with one word such as "Parents" between commas
    has_labels_and_hierarchy = "label" in columns.roles and bool({"parent", "level", "narrower"} & columns.roles.keys())
    is_annif = "uri" in keys and any(re.fullmatch("label[a-z]{2}", key) for key in keys)
    return has_labels_and_hierarchy or bool(columns.levels) or is_annif or any(map(_TAXONOMY_ONLY_COLUMN.search, keys))


def _has_earlier_header(table: Table, body: Table) -> bool:
    """Return whether the header of `body` is really a data row of `table`, whose cells resemble column names.

    That is so if a row above it, split at any delimiter, names record fields or has as many cells.
    """
    header_index = table.rows.index(list(body.header))
    *earlier_lines, header_line = ((table.delimiter or "\t").join(row) for row in table.rows[: header_index + 1])
    for delimiter in DELIMITERS:
        header_cells = _split_cells(header_line, delimiter)
        for cells in (_split_cells(line, delimiter) for line in earlier_lines):
            field_count = sum(len(cell.split()) < 3 and bool(infer_role_from_name(cell)) for cell in cells)
            has_record_column = not _RECORD_COLUMNS.isdisjoint(map(normalize_column_name, cells))
            if len(cells) == len(header_cells) > 2 or (field_count > 1 and has_record_column):
                return True
    return False


def _split_cells(line: str, delimiter: str) -> list[str]:
    return [cell for cell in line.split(delimiter) if cell.strip()]


def has_term_signature(element_names: set[str]) -> bool:
    """Return whether the lower-case local `element_names` are those of an XML vocabulary without a namespace."""
    return any(element_names >= signature for signature in _TERM_SIGNATURES)


def is_rdf_vocabulary(sample: TaxonomySample) -> bool:
    """Return whether the file defines concepts or classes. Records may embed some too, but have many titles."""
    head = sample.text
    if not any(namespace in head for namespace in _VOCABULARY_NAMESPACES):
        return False
    if not sample.leading_syntax and sample.source.suffix not in _RDF_SUFFIXES:  # a text or table that quotes RDF
        return False
    title_count = len(_RECORD_STATEMENT.findall(head))
    if title_count and _RECORD_TYPES.search(head) and "ConceptScheme" not in head:
        return False
    if title_count and len(_SUBJECT_STATEMENT.findall(head)) >= title_count / 2 and "hasTopConcept" not in head:
        return False
    return len(_CONCEPT_STATEMENT.findall(head)) > title_count
