"""The table of taxonomy formats. To add one, write a module with a Reader and add a row to FORMATS."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from pressmark.progress import Progress
from pressmark.readers.sources.source import ReadError, Source
from pressmark.readers.taxonomies import detection, line_formats, table_files
from pressmark.readers.taxonomies.detection import TaxonomySample, match_syntax
from pressmark.readers.taxonomies.text_source import read_taxonomy_text
from pressmark.taxonomy import Category
from pressmark.utils.lazy_import import LazyFunction
from pressmark.utils.normalization import normalize_newlines

type Predicate = Callable[[TaxonomySample], bool]
type Reader = Callable[[Source, str, list[str], Progress], Iterable[Category]]  # source, language, warnings, progress

_lazy = partial(LazyFunction, "pressmark.readers.taxonomies")


class TaxonomyFormat(NamedTuple):
    matches: Predicate
    read: Reader
    # For formats that can also hold documents: whether this file is unambiguously a taxonomy.
    confirms: Predicate = lambda sample: True
    suggests: Predicate = lambda sample: False  # whether an unconfirmed file is probably a taxonomy


def _reject_file(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
    raise ReadError("is not a taxonomy in any format that Pressmark reads")


def _make_line_reader(parse_lines: Callable[[list[str]], Iterable[Category]]) -> Reader:
    def read_lines(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
        return parse_lines(normalize_newlines(read_taxonomy_text(source, warnings)).split("\n"))

    return read_lines


def _make_skos_format(syntax: str) -> TaxonomyFormat:
    return TaxonomyFormat(
        match_syntax(syntax), partial(_lazy("skos:read_skos"), syntax=syntax), detection.is_rdf_vocabulary
    )


PLAIN_TEXT = TaxonomyFormat(
    lambda sample: True,
    table_files.read_table_or_outline,
    detection.is_taxonomy_table,
    detection.looks_like_category_list,
)

# The first matching row wins. A lazy function's module is imported on its first call.
FORMATS = (
    TaxonomyFormat(
        detection.is_workbook,
        table_files.read_xlsx,
        detection.is_taxonomy_workbook,
        detection.looks_like_category_workbook,
    ),
    TaxonomyFormat(detection.is_docx, _lazy("docx_outlines:read_docx_outline"), lambda sample: False),
    TaxonomyFormat(_lazy("markup:is_marc_authority"), _lazy("markup:read_marc_categories")),
    TaxonomyFormat(detection.is_document_format, _reject_file, lambda sample: False),
    TaxonomyFormat(match_syntax("xml"), _lazy("markup:read_markup_categories"), _lazy("markup:is_taxonomy_markup")),
    _make_skos_format("turtle"),
    _make_skos_format("nquads"),
    TaxonomyFormat(
        detection.is_plain_json,
        _lazy("nested_terms:read_json_terms"),
        lambda sample: False,
        detection.looks_like_json_tree,
    ),
    _make_skos_format("jsonld"),
    TaxonomyFormat(line_formats.is_mesh_ascii, _make_line_reader(line_formats.parse_mesh_ascii)),
    TaxonomyFormat(line_formats.is_rcv1_hierarchy, _make_line_reader(line_formats.parse_rcv1_hierarchy)),
    TaxonomyFormat(line_formats.is_mesh_trees, _make_line_reader(line_formats.parse_mesh_trees)),
    TaxonomyFormat(line_formats.is_eprints_subjects, _make_line_reader(line_formats.parse_eprints_subjects)),
    TaxonomyFormat(line_formats.is_obo, _make_line_reader(line_formats.parse_obo)),
    PLAIN_TEXT,
)


def detect_taxonomy_format(source: Source) -> TaxonomyFormat:
    """Return the first row of FORMATS that matches `source`."""
    sample = TaxonomySample(source)
    return next(taxonomy_format for taxonomy_format in FORMATS if taxonomy_format.matches(sample))


def is_taxonomy(source: Source) -> bool:
    """Return whether `source` is unambiguously a taxonomy; a plain list or outline could also be a document."""
    try:
        return detect_taxonomy_format(source).confirms(TaxonomySample(source))
    except ReadError:
        return False
