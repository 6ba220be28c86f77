"""Taxonomy readers for RDF/XML, MeSH XML, MARC authorities (any serialization) and the Open Directory structure."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from lxml import etree

from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, get_attributes, get_local_name
from pressmark.readers.parsers.marc_serializations import detect_serialization
from pressmark.readers.parsers.rdf_graph import RDF, Graph, GraphSyntaxError, merge_graph
from pressmark.readers.parsers.rdf_xml import add_statements
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import CHUNK_SIZE, ReadError, Source
from pressmark.readers.taxonomies import marc_authorities
from pressmark.readers.taxonomies.builder import deduplicate_names, summarize_names
from pressmark.readers.taxonomies.detection import TaxonomySample, has_term_signature, is_rdf_vocabulary
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.line_formats import MeshDescriptor, build_mesh_categories
from pressmark.readers.taxonomies.nested_terms import read_xml_terms
from pressmark.readers.taxonomies.rdf_normalization import rename_predicates
from pressmark.readers.taxonomies.skos import build_skos_categories, read_skos_graph
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import ODP_ROOT

_RDF_ROOT = f"{{{RDF}}}RDF"
_REPAIR_DESCRIPTION = re.compile("(?:; (?:one|what) | and was kept).*")  # describes a repair that is not applied here
MIN_SAMPLE_NODE_COUNT = 5
_ODP_NARROWER_TAGS = ("narrow", "narrow1", "narrow2", "letterbar")


def _detect_markup_format(elements: list[Element]) -> str:
    names = {get_local_name(element.tag) for element in elements}
    if "descriptorrecord" in names:
        return "mesh"
    if "leader" in names:
        return "marc" if _has_authority_record(elements[:1]) else ""
    if "rdf" in names and any(
        get_local_name(element.tag) == "topic" and _is_odp_topic(element) for element in elements
    ):
        return "odp"
    has_rdf_attributes = any(str(name).startswith(f"{{{RDF}}}") for element in elements for name in element.attrib)
    return "rdf" if has_rdf_attributes or "rdf" in names else ""


def _is_odp_topic(topic: Element) -> bool:
    return _get_topic_id(topic).startswith(ODP_ROOT[:-1]) or any(
        get_local_name(child.tag) == "catid" for child in topic
    )


def is_taxonomy_markup(sample: TaxonomySample) -> bool:
    """Return whether the file is a vocabulary in a known XML format; an Open Directory content dump is not."""
    elements = list(xml_stream.parse_head(sample.source).iter())
    format_name = _detect_markup_format(elements)
    names = {get_local_name(element.tag) for element in elements}
    if not format_name and has_term_signature(names):
        return True
    if format_name == "odp":
        return not names.isdisjoint(_ODP_NARROWER_TAGS) and names.isdisjoint(("externalpage", "link", "link1"))
    return format_name in ("mesh", "marc") or is_rdf_vocabulary(sample)


def read_markup_categories(
    source: Source, language: str, warnings: list[str], progress: Progress
) -> Iterable[Category]:
    """Return the categories of an XML taxonomy. Raises ReadError for malformed XML or an unknown format."""

    def reject_repair(reason: str, line: int | None) -> None:
        if "UTF-8" not in reason:  # repairing tags could attach categories to the wrong parents
            raise ReadError(_REPAIR_DESCRIPTION.sub("", reason), line)

    elements = list(xml_stream.parse_head(source).iter())
    match _detect_markup_format(elements):
        case "mesh":
            return build_mesh_categories(
                map(_parse_mesh_descriptor, xml_stream.iter_records(source, "DescriptorRecord", reject_repair))
            )
        case "marc":
            return marc_authorities.parse_authority_records(
                _parse_marc_records(xml_stream.iter_records(source, "record", reject_repair)), warnings
            )
        case "odp":
            return _parse_odp_topics(xml_stream.iter_records(source, "Topic", reject_repair))
        case "rdf":
            return build_skos_categories(
                _read_rdf_xml_graph(source, elements, reject_repair), language, warnings, progress
            )
    if not any(get_local_name(element.tag) == "leader" for element in elements) and (
        categories := read_xml_terms(xml_stream.parse_root(source, reject_repair), progress)
    ):
        return categories
    raise ReadError("this markup is not a taxonomy: it has no concepts, authority records or labelled terms")


def is_marc_authority(sample: TaxonomySample) -> bool:
    """Return whether the file starts with an authority or classification record in a serialization other than XML."""
    if not (serialization := detect_serialization(sample.source)):
        return False
    try:
        first_record = next(serialization.iter_records(sample.source, lambda reason, line: None)).parse(None)
    except StopIteration, ValueError:
        return False
    return _has_authority_record([first_record])


def read_marc_categories(source: Source, language: str, warnings: list[str], progress: Progress) -> Iterable[Category]:
    """Return the categories of a file for which `is_marc_authority` is true. Raises ReadError at a corrupt record."""
    serialization = detect_serialization(source)
    assert serialization is not None
    repairs: list[str] = []

    def iter_elements() -> Iterator[Element]:
        records = serialization.iter_records(source, lambda reason, line: repairs.append(reason))
        for record_number, record in enumerate(records, 1):
            try:
                yield record.parse(None)
            except ValueError as error:
                raise ReadError(f"MARC record {record_number} {error}") from error
        if repairs:
            warnings.append(f"Repaired while reading: {summarize_names(repairs)}.")

    return marc_authorities.parse_authority_records(_parse_marc_records(iter_elements()), warnings)


def _has_authority_record(elements: Iterable[Element]) -> bool:
    return any(record.leader[6:7] in marc_authorities.RECORD_TYPES for record in _parse_marc_records(elements))


def _read_rdf_xml_graph(source: Source, head_elements: list[Element], on_repair: ProblemCallback) -> Graph:
    """Parse in chunks: the tree of a whole thesaurus would use much memory and hold the GIL too long."""
    node_counts = _count_node_names(head_elements)
    if (
        not source.fits_in_head and node_counts.total() < MIN_SAMPLE_NODE_COUNT
    ):  # a large scheme node can fill the sample
        node_counts = _count_node_names(xml_stream.parse_head(source, CHUNK_SIZE).iter())
    graph: Graph = {}
    has_original_predicates = False
    for tree in xml_stream.iter_rdf_trees(source, max(node_counts, key=node_counts.__getitem__, default=""), on_repair):
        for root in list(tree.iter(_RDF_ROOT)) or tree:
            try:
                subgraph = read_skos_graph(
                    etree.tostring(root, encoding="utf-8", with_tail=False), "rdfxml", NO_PROGRESS
                )
            except GraphSyntaxError:  # well-formed XML that violates RDF's grammar, common after manual edits
                add_statements(root, graph)
                has_original_predicates = True
            else:
                merge_graph(graph, subgraph)
    if has_original_predicates:
        rename_predicates(graph)
    return graph


def _count_node_names(elements: Iterable[Element]) -> Counter[str]:
    return Counter(get_local_name(node.tag) for element in elements if element.tag == _RDF_ROOT for node in element)


def _parse_mesh_descriptor(record: Element) -> MeshDescriptor:
    def find_texts(path: str) -> list[str]:
        steps = "/".join("{*}" + step for step in path.split("/"))
        return [normalize_name(element.text or "") for element in record.iterfind(steps)]

    # MeSH translations append the English name in square brackets.
    name, english_name = "".join(find_texts("DescriptorName/String")[:1]), ""
    if translated := re.fullmatch(r"(.*[^\W\d])\[([A-Z].*)\]", name):
        name, english_name = translated.groups()
    descriptor_id = "".join(find_texts("DescriptorUI")[:1]) or name
    if not descriptor_id:
        raise ReadError("a descriptor has neither an id nor a name")
    term_path = "ConceptList/Concept/TermList/Term{}/String"
    permuted_terms = find_texts(term_path.format("[@IsPermutedTermYN='Y']"))
    return MeshDescriptor(
        descriptor_id,
        name or descriptor_id,
        find_texts("TreeNumberList/TreeNumber"),
        deduplicate_names(find_texts(term_path.format("")), *permuted_terms),
        "".join(find_texts("ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")[:1]),
        [*permuted_terms, english_name],
    )


def _parse_marc_records(elements: Iterable[Element]) -> Iterator[marc_authorities.MarcRecord]:
    for element in elements:
        for leader in element.iter("{*}leader"):  # the MARC record may be wrapped in an OAI or SRU record
            fields = list(leader.itersiblings())
            record = marc_authorities.MarcRecord(
                leader.text or "",
                {field.get("tag", ""): field.text or "" for field in fields if not len(field)},
                [
                    (field.get("tag", ""), [(subfield.get("code", ""), subfield.text or "") for subfield in field])
                    for field in fields
                    if len(field)
                ],
                {field.get("tag", ""): field.get("ind1", " ") + field.get("ind2", " ") for field in fields},
            )
            yield marc_authorities.convert_unimarc_record(record)


def _get_topic_id(topic: Element) -> str:
    return get_attributes(topic).get("id", "").strip()


def _parse_odp_topics(topics: Iterable[Element]) -> Iterator[Category]:
    """Yield a category per topic path and ancestor path. Symbolic links are navigation shortcuts, not parents."""
    scope_notes: dict[str, str] = {}
    for topic in topics:
        paths = [_get_topic_id(topic)]
        scope_note = ""
        for child in topic:
            name = get_local_name(child.tag)
            if name == "description":
                scope_note = normalize_name(html.unescape(re.sub(r"<[^<>]*>", " ", "".join(child.itertext()))))
            elif name in _ODP_NARROWER_TAGS:
                paths.append(get_attributes(child).get("resource", "").strip())
        for path in paths:
            segments = path.split("/")
            for end in range(1, len(segments) + 1):
                scope_notes.setdefault("/".join(segments[:end]), "")
        scope_notes[paths[0]] = scope_note
    root_paths = ("", ODP_ROOT[:-1])
    for path, scope_note in scope_notes.items():
        parent_path, _, name = path.rpartition("/")
        if path not in root_paths:
            yield Category(
                path,
                normalize_name(name.replace("_", " ")) or path,
                deduplicate_names([parent_path], *root_paths),
                scope_note=scope_note,
            )
