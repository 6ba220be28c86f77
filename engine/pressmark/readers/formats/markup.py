"""Reader for XML and SGML: detects a profile and applies it to each record of the file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count, islice

from lxml import etree

from pressmark.documents import Document
from pressmark.readers.formats.context import DELETED_SKIP_REASON, ReadContext
from pressmark.readers.formats.profile_detection import (
    detect_profile,
    find_known_records,
    infer_profile_match,
    is_dublin_core,
    is_rdf_root,
)
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.element_text import Element, get_local_name
from pressmark.readers.parsers.marcxml_comments import CommentedRecords, has_marc_record
from pressmark.readers.parsers.xml_tables import is_xml_table, parse_xml_tables
from pressmark.readers.profiles.marc_provenance import PROVENANCE_PATH, mark_automatic_labels
from pressmark.readers.profiles.marc_tags import remove_marc_fields
from pressmark.readers.profiles.omitted_elements import clear_omitted_elements
from pressmark.readers.profiles.path_matcher import MatcherState, compile_ranked_paths, find_first_text, get_match_text
from pressmark.readers.profiles.profile import Profile, load_builtin_profiles
from pressmark.readers.profiles.record_mapper import RecordMapper
from pressmark.readers.sources.source import CHUNK_SIZE, ReadError, Source, SourceRecord
from pressmark.readers.versions.timestamps import parse_timestamp
from pressmark.utils.normalization import normalize_whitespace
from pressmark.utils.plurals import format_count

_ID, _TIMESTAMP, _WRAPPED = "id", "timestamp", "wrapped"
_EMPTY_WRAPPER_REASON = "no description in the wrapper"


def read_markup(context: ReadContext) -> Iterator[Document]:
    """Return the documents of an XML or SGML file; RDF/XML and XML tables are delegated to their own readers."""
    source, user_profile = context.source, context.options.profile
    # A small file is usually parsed once, for both detection and reading.
    head, is_complete = (
        xml_stream.parse_small_file(source) if source.fits_in_head else (xml_stream.parse_head(source), False)
    )
    match = detect_profile(head, user_profile)
    if not source.fits_in_head and (match is None or (user_profile and match[0] is not user_profile)):
        head = xml_stream.parse_head(source, CHUNK_SIZE)
        match = detect_profile(head, user_profile)
    if not len(head):
        raise ReadError("markup without any element")
    if match is None and is_rdf_root(head[0]):
        from pressmark.readers.formats.rdf import read_rdf_xml

        return read_rdf_xml(context, head, is_complete)
    if match is None and is_xml_table(head[0]):
        from pressmark.readers.formats.table_records import read_tables

        context.format = "table in XML"
        return read_tables(context, parse_xml_tables(xml_stream.parse_root(source, context.report_repair)))
    if match is None:
        match = infer_profile_match(context, head)
    profile, record_name = match
    # If records inherit a label from their group, split the stream between groups and never inside one.
    group_names = context.get_mapper(profile).group_names
    group_elements = xml_stream.find_outermost(head, *group_names) if group_names else []
    split_name = get_local_name(group_elements[0].tag) if group_elements else record_name
    trees = (
        [head] if is_complete else xml_stream.iter_trees(source, split_name, context.report_repair, context.report_skip)
    )
    commented_records = CommentedRecords(source) if context.on_record and has_marc_record(head) else None
    return RecordReader(context, profile, commented_records).read_documents(trees, record_name)


class RecordReader:
    """Maps the record elements of one file to documents and counts the skipped records by reason."""

    def __init__(
        self, context: ReadContext, profile: Profile, commented_records: CommentedRecords | None = None
    ) -> None:
        self._commented_records = commented_records
        self._context, self._profile, self._path = context, profile, context.source.path
        self._mapper = context.get_mapper(profile)
        self._skip_counts: Counter[str] = Counter()
        self._omitted_counts: Counter[str] = Counter()  # elements, by the `omit_if` condition
        self._wrapper_matchers: dict[int, MatcherState[str]] = {}
        self._inferred_mappers: dict[object, RecordMapper] = {}  # by record tag; cleared for each tree
        self._payload_mappers: dict[object, RecordMapper] = {}  # by the tag of the payload's root element
        self._group_labels: dict[str, list[str]] = {}
        context.format = profile.name

    def read_documents(self, trees: Iterable[Element], record_name: str) -> Iterator[Document]:
        """Return the documents of all `record_name` elements in `trees`."""
        documents = self._iter_documents(trees, record_name)
        return self._apply_group_labels(documents) if self._profile.groups else documents

    def read_record(self, record: Element, position: int) -> Document | None:
        """Return the document for `record`, or None if the profile skips it."""
        if self._profile.wraps:
            return self._read_wrapper(record, self._profile, position, "")
        return self._map_record(self._mapper, record, position, "")

    def report_skipped_records(self) -> None:
        for reason, record_count in self._skip_counts.items():
            self._context.report_skip(f"{format_count(record_count, 'record')}: {reason}")
        for condition, element_count in self._omitted_counts.items():
            self._context.report_skip(f"the text of {format_count(element_count, 'element')} with {condition}")

    def _iter_documents(self, trees: Iterable[Element], record_name: str) -> Iterator[Document]:
        on_record, position = self._context.on_record, 0
        record_names = {record_name, *(alias.lower() for alias in self._profile.record)}
        reads_components = self._context.options.ead_components and (self._profile.wraps or "ead" in record_names)
        output_positions = count()
        try:
            for tree in trees:
                self._inferred_mappers.clear()
                if self._profile.groups:
                    self._collect_group_labels(tree)
                for record in xml_stream.find_outermost(tree, *record_names):
                    document = self.read_record(record, position)
                    position += 1
                    if document is not None and reads_components:
                        yield from self._read_components(record, document, output_positions)
                    elif document is not None:
                        if on_record:
                            on_record(document, partial(_serialize_record, record, self._commented_records))
                        yield document
        finally:
            self.report_skipped_records()

    def _read_components(self, record: Element, document: Document, positions: Iterator[int]) -> Iterator[Document]:
        """Yield the components of the finding aid in `record`, or its `document` if there are none."""
        from pressmark.readers.formats.finding_aids import iter_components

        for component, element in list(iter_components(self._context, record, document)) or [(document, record)]:
            numbered = replace(component, position=next(positions))
            if self._context.observer and component is not document:
                self._context.observer.observe_element(numbered, element, load_builtin_profiles()["ead-component"])
            if self._context.on_record:
                self._context.on_record(numbered, partial(_serialize_record, element))
            yield numbered

    def _map_record(self, mapper: RecordMapper, record: Element, position: int, wrapper_id: str) -> Document | None:
        skip_rules, variants = mapper.profile.skip, mapper.profile.variants
        paths: Sequence[str] = ()
        if skip_rules or variants or mapper.reads_marc:
            conditions = _compile_conditions(*skip_rules, *variants, *[PROVENANCE_PATH] * mapper.reads_marc)
            paths = [path for path, _ in conditions.find_matches(record)]
        if paths and (path := next((path for path in paths if path != PROVENANCE_PATH), "")):
            if path in skip_rules:
                self._skip_counts[skip_rules[path]] += 1
                if skip_rules[path] == DELETED_SKIP_REASON:
                    self._context.deleted_records.append(mapper.map_record(record, self._path, position, wrapper_id))
                return None
            mapper = self._context.get_mapper(load_builtin_profiles()[variants[path]])
            self._context.format = mapper.profile.name
        if omitted_tags := self._context.options.omitted_marc_tags:
            record = remove_marc_fields(record, omitted_tags)
        if mapper.profile.omit_if:
            return self._map_filtered_record(mapper, record, position, wrapper_id)
        document = self._apply_mapper(mapper, record, position, wrapper_id)
        return mark_automatic_labels(document, record, mapper) if PROVENANCE_PATH in paths else document

    def _map_filtered_record(
        self, mapper: RecordMapper, record: Element, position: int, wrapper_id: str
    ) -> Document | None:
        """Return the document for `record` without the elements that match `omit_if`; None if `record` matches."""
        profile = mapper.profile
        filtered, omitted_count = clear_omitted_elements(record, profile.omit_if)
        if omitted_count:
            condition = " or ".join(f'{name}="{value}"' for name, value in profile.omit_if.items())
            self._omitted_counts[condition] += omitted_count
            if not len(filtered):
                return None
            # The id is not text, and is kept: EAD headers are often marked as internal.
            id_matcher = compile_ranked_paths(tuple(rule.path for rule in profile.id))
            wrapper_id = wrapper_id or normalize_whitespace(find_first_text(id_matcher, record))
        return self._apply_mapper(mapper, filtered, position, wrapper_id)

    def _apply_mapper(self, mapper: RecordMapper, record: Element, position: int, wrapper_id: str) -> Document:
        document = mapper.map_record(record, self._path, position, wrapper_id)
        if self._context.observer:
            self._context.observer.observe_element(document, record, mapper.profile)
        return document

    def _read_wrapper(self, wrapper: Element, profile: Profile, position: int, wrapper_id: str) -> Document | None:
        """Return one document per wrapper (such as an OAI-PMH record): its first payload that has a title or text."""
        matcher = self._wrapper_matchers.get(id(profile))
        if matcher is None:
            id_paths = [(rule.path, _ID) for rule in profile.id]
            id_paths += [(rule.path, _TIMESTAMP) for rule in profile.timestamp]
            matcher = _compile_paths((*id_paths, *((path, _WRAPPED) for path in profile.wraps), *profile.skip.items()))
            self._wrapper_matchers[id(profile)] = matcher
        containers, skip_reason, timestamp = [], "", 0
        for target, item in matcher.find_matches(wrapper):
            if target == _ID:
                wrapper_id = wrapper_id or normalize_whitespace(get_match_text(item))
            elif target == _TIMESTAMP:
                timestamp = parse_timestamp(get_match_text(item))
            elif target != _WRAPPED:
                skip_reason = skip_reason or target
            elif not isinstance(item, str) and len(item):
                containers.append(item)
            elif (text := get_match_text(item).strip()).startswith("<"):  # escaped XML, as in SRU's string packing
                containers += self._parse_escaped_payload(text)
        if skip_reason:
            self._skip_counts[skip_reason] += 1
            if skip_reason == DELETED_SKIP_REASON and wrapper_id:
                record_stub = Document(wrapper_id, source=self._path, position=position, timestamp=timestamp)
                self._context.deleted_records.append(record_stub)
            return None
        if not containers:
            self._skip_counts[_EMPTY_WRAPPER_REASON] += 1
        document, deleted_records = None, self._context.deleted_records
        deletion_count = len(deleted_records)
        for container in containers:
            record = container[0]
            mapper = self._payload_mappers.get(record.tag)
            if mapper is None:
                candidate = self._read_unknown_payload(container, position, wrapper_id)
            else:
                candidate = self._map_record(mapper, record, position, wrapper_id)
            if candidate and (candidate.title or candidate.fields):
                document = candidate
                break
            document = document or candidate
        # The wrapper's timestamp goes with its id. Neither object is shared yet, and `replace` is slow.
        for record_version in filter(None, (document, *deleted_records[deletion_count:])) if timestamp else ():
            object.__setattr__(record_version, "timestamp", timestamp)
        return document

    def _parse_escaped_payload(self, text: str) -> list[Element]:
        """Return a container with the XML `text` parsed, or an empty list if `text` has no element."""
        source = Source.from_bytes(text.encode("utf-8-sig"))  # the BOM overrides an encoding declaration
        trees = xml_stream.iter_trees(source, "", lambda reason, line: self._context.report_repair(reason))
        return [tree for tree in trees if len(tree)]

    def _read_unknown_payload(self, container: Element, position: int, wrapper_id: str) -> Document | None:
        """Detect the format of the payload in `container`, cache its mapper, and return its document."""
        profile, record = next(find_known_records(container), (None, container[0]))
        if profile is None and is_rdf_root(record):
            from pressmark.readers.formats.rdf import read_wrapped_rdf

            self._context.format = f"RDF/XML in {self._profile.name}"
            document = read_wrapped_rdf(self._context, record, position, wrapper_id)
            self._skip_counts += Counter({_EMPTY_WRAPPER_REASON: document is None})
            return document
        if profile is None:
            dublin_core_record = next(filter(is_dublin_core, container.iter()), None)
            record = (
                dublin_core_record if dublin_core_record is not None else container if len(container) > 1 else record
            )
            mapper = (
                self._infer_mapper(record)
                if dublin_core_record is None
                else self._context.get_mapper(load_builtin_profiles()["dublin-core"])
            )
        elif profile.wraps:
            return self._read_wrapper(record, profile, position, wrapper_id)
        else:
            mapper = self._context.get_mapper(profile)
        self._context.format = f"{mapper.profile.name} in {self._profile.name}"
        if record is container[0]:
            self._payload_mappers[record.tag] = mapper
        return self._map_record(mapper, record, position, wrapper_id)

    def _infer_mapper(self, record: Element) -> RecordMapper:
        from pressmark.readers.profiles.inference import infer_profile

        self._context.is_profile_inferred = True
        if record.tag not in self._inferred_mappers:
            similar_records = record.getroottree().iter(str(record.tag))
            profile, warnings = infer_profile(get_local_name(record.tag), islice(similar_records, 50))
            self._context.guess_warnings = self._context.guess_warnings or warnings
            self._inferred_mappers[record.tag] = self._context.get_mapper(profile)
        return self._inferred_mappers[record.tag]

    def _collect_group_labels(self, tree: Element) -> None:
        group_name, label_path, member_path = self._profile.groups
        for group in xml_stream.find_outermost(tree, group_name.lower()):
            for _, member in compile_ranked_paths((member_path,)).find_matches(group):
                self._group_labels.setdefault(get_match_text(member).strip(), []).append(
                    find_first_text(compile_ranked_paths((label_path,)), group)
                )

    def _apply_group_labels(self, documents: Iterator[Document]) -> Iterator[Document]:
        """Merge records that are repeated per group, and add each group's label to its members.

        All documents are buffered, because a group element may follow its members.
        """
        scheme = self._profile.labels[0].scheme if self._profile.labels else "group"
        merged: dict[object, Document] = {}
        read_error = None
        try:
            for document in islice(documents, self._context.max_documents):
                first = merged.setdefault(document.id, document)
                if first is document:
                    continue
                if (first.title, first.fields) == (document.title, document.fields):
                    merged[first.id] = _add_labels(first, scheme, document.labels.get(scheme, ()))
                else:
                    merged[document.position] = document
        except ReadError as error:
            read_error = error
        for document in merged.values():
            group_labels = self._group_labels.get(document.id)
            yield _add_labels(document, scheme, group_labels) if group_labels else document
        if read_error:
            raise read_error


@lru_cache(maxsize=64)
def _compile_paths(paths: tuple[tuple[str, str], ...]) -> MatcherState[str]:
    """Return a matcher for (path, target) pairs; cached across files, since a file may hold a single record."""
    return MatcherState.from_paths(paths)


@lru_cache(maxsize=64)
def _compile_conditions(*paths: str) -> MatcherState[str]:
    """Return a matcher whose targets are the `paths` themselves."""
    return MatcherState.from_paths((path, path) for path in paths)


def _add_labels(document: Document, scheme: str, labels: Iterable[str]) -> Document:
    old_labels = document.labels.get(scheme, ())
    new_labels = tuple(dict.fromkeys(filter(None, (*old_labels, *labels))))
    return document if new_labels == old_labels else replace(document, labels={**document.labels, scheme: new_labels})


def _serialize_record(record: Element, commented_records: CommentedRecords | None = None) -> SourceRecord:
    if commented_records:
        record = commented_records.restore_comments(record)
    return ".xml", etree.tostring(record, encoding="utf-8", xml_declaration=True, with_tail=False)
