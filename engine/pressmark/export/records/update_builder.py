"""Compares the labels that a record has with those that it should have."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pressmark.documents import Document, Origin
from pressmark.export.records.heading_coding import HeadingCoder
from pressmark.export.records.marc_record import parse_marc_source
from pressmark.export.records.updates import AddedLabel, LabelUpdate, RecordUpdate, SchemeEncoding
from pressmark.export.row_builder import LabelEntry
from pressmark.label_matching.class_hierarchy import get_enclosing_class
from pressmark.label_matching.matcher import LabelMatcher, Outcome
from pressmark.readers.sources.record_blocks import hash_labels
from pressmark.readers.sources.source import ReadError, Source, SourceRecord
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import is_uri, normalize_label, split_label_path

_CONFIRMED_ORIGINS = (Origin.IMPORTED.value, Origin.CONFIRMED.value)


@dataclass(frozen=True, slots=True)
class Decisions:
    """What has been decided about the labels of one document in one taxonomy."""

    entries: Sequence[LabelEntry]  # the labels to write
    removed_ids: Collection[str] = ()  # of the categories that the user removed or rejected
    pinned_ids: Mapping[str, str] = field(default_factory=dict)  # record label -> category id, overriding the match
    has_label_rows: bool = False  # if not, every imported label is in the record itself
    other_encodings: Sequence[SchemeEncoding] = ()  # not read from this document, but a new label may belong to one


class UpdateBuilder:
    """Builds the label updates for one taxonomy.

    `former_names` maps a category id to the normalized names that are replaced in records, such as its label before
    a renaming. The labels of the categories in `deleted_ids` are removed from all records.
    `is_derived` tells that the taxonomy of `matcher` was derived from the records' labels.
    """

    def __init__(
        self,
        matcher: LabelMatcher,
        coder: HeadingCoder,
        is_derived: bool,
        former_names: Mapping[str, Collection[str]] | None = None,
        deleted_ids: Collection[str] = (),
    ) -> None:
        self._matcher, self._coder, self._is_derived = matcher, coder, is_derived
        self._former_names, self._deleted_ids = former_names or {}, deleted_ids
        self._label_cache: dict[tuple[str, SchemeEncoding], AddedLabel] = {}
        self._select_encoding = cache(coder.select_encoding)

    def build_record_update(
        self, document: Document, encodings: Sequence[SchemeEncoding], decisions: Decisions
    ) -> RecordUpdate:
        """Return the source record of `document` with its updates. The arguments are those of `build_updates`."""
        if not (reference := document.source_reference):
            return RecordUpdate(document, None, self.build_updates(document, encodings, decisions))
        source_record, compared = reference.read_record(), document
        if source_record[0] == ".csv" and encodings[0].is_explicit:  # a table names a scheme by its column
            encodings = encodings[1:] or encodings
        # The document may have labels that its record lacks, from a table, a directory or an earlier version.
        if reference.label_hash != hash_labels(document):
            record = parse_marc_source(source_record)
            compared = self._coder.label_reader.read_record(record) if record else _read_again(document, source_record)
            decisions = replace(decisions, has_label_rows=True)
        return RecordUpdate(document, source_record, self.build_updates(compared, encodings, decisions))

    def build_updates(
        self, document: Document, encodings: Sequence[SchemeEncoding], decisions: Decisions
    ) -> tuple[LabelUpdate, ...]:
        """Return the non-empty updates of `document`, whose labels are read from the schemes of `encodings`.

        A new label goes into the scheme in which other records have it, and a replacement into the scheme of the label
        that it replaces.
        """
        entries = {entry.category_id: entry for entry in decisions.entries}
        present_ids: set[str] = set()
        replacement_encodings: dict[str, SchemeEncoding] = {}
        updates = {}
        for encoding in encodings:
            removed, confirmed = [], []
            for label in document.labels.get(encoding.name, ()):
                category_id, is_outdated = self._match_label(document, label, decisions.pinned_ids)
                if category_id in decisions.removed_ids or category_id in self._deleted_ids:
                    removed.append(label)
                elif category_id in entries and is_outdated:
                    removed.append(label)
                    replacement_encodings.setdefault(category_id, encoding)
                elif category_id in entries:
                    present_ids.add(category_id)
                    is_marked = (document.origins or {}).get(label) is Origin.ACCEPTED
                    if is_marked and entries[category_id].origin == Origin.CONFIRMED.value:
                        confirmed.append(label)
            if removed or confirmed:
                updates[encoding] = LabelUpdate(encoding, (), tuple(removed), tuple(confirmed))
        for category_id, entry in entries.items():
            is_in_record = entry.origin == Origin.IMPORTED.value and not decisions.has_label_rows
            if category_id in present_ids or (is_in_record and category_id not in replacement_encodings):
                continue
            encoding = replacement_encodings.get(category_id) or encodings[0]
            has_choice = len(encodings) + len(decisions.other_encodings) > 1 and not encodings[0].is_explicit
            if has_choice and category_id not in replacement_encodings:
                encoding = self._select_encoding(category_id, (*encodings, *decisions.other_encodings))
            added = self._get_label(category_id, encoding)
            if entry.origin not in _CONFIRMED_ORIGINS:
                added = AddedLabel(
                    added.text, added.category, added.coding, added.uri, False, entry.probability, added.is_range
                )
            update = updates.get(encoding) or LabelUpdate(encoding)
            updates[encoding] = LabelUpdate(encoding, (*update.added, added), update.removed, update.confirmed)
        return tuple(updates.values())

    def _match_label(self, document: Document, label: str, pinned_ids: Mapping[str, str]) -> tuple[str, bool]:
        """Return the id of the category of `label`, or "", and whether records should now name it differently."""
        if label in pinned_ids:
            return self._matcher.match(pinned_ids[label]).category_id or "", True
        match = self._matcher.match(self._matcher.apply_identifiers((label,), document.label_identifiers)[0])
        category_id = match.category_id or ""
        former_names = self._former_names.get(category_id)
        is_renamed = former_names is not None and normalize_label(label) in former_names
        return category_id, match.outcome is Outcome.MOVED or is_renamed

    def _get_label(self, category_id: str, encoding: SchemeEncoding) -> AddedLabel:
        if (label := self._label_cache.get((category_id, encoding))) is None:
            category = self._matcher.taxonomy[category_id]
            refined_encoding = self._coder.refine_encoding(encoding)
            text = self._select_text(category, refined_encoding)
            enclosing_class = get_enclosing_class(text, encoding.name)
            text = enclosing_class or text
            coding = self._coder.code_label(category, text, refined_encoding)
            label = AddedLabel(text, category, coding, is_range=bool(enclosing_class))
            identifiers = (value for code, value in label.coding.subfields if code == "0")
            label = replace(label, uri=next(filter(is_uri, (category.id, *identifiers)), ""))
            self._label_cache[category_id, encoding] = label
        return label

    def _select_text(self, category: Category, encoding: SchemeEncoding) -> str:
        """Return the name of `category` that a record should have, and that is read back as this category."""
        if encoding.is_classification:
            return category.notation or (category.label if is_uri(category.id) else category.id)
        path = split_label_path(category.id) if self._is_derived and category.parents else None
        if path and path.kind != "heading":  # the label is only the last segment of the records' path
            is_renamed = normalize_label(path.names[-1]) != normalize_label(category.label)
            return category.id.removesuffix(path.names[-1]) + category.label if is_renamed else category.id
        if is_uri(category.id):
            return category.label
        names = (category.label, self._matcher.taxonomy.format_path(category.id), category.id)
        return next((name for name in names if self._matcher.match(name).category_id == category.id), category.label)


def _read_again(document: Document, source_record: SourceRecord) -> Document:
    """Return the document that `source_record` alone gives, or `document` if no known format reads it as that."""
    from pressmark.readers.formats.context import ReadContext
    from pressmark.readers.formats.registry import read_file

    context = ReadContext(Source.from_bytes(source_record[1], f"record{source_record[0]}"))
    try:
        matches = [candidate for candidate in read_file(context) if candidate.title == document.title]
    except ReadError:
        return document
    return matches[0] if matches and not context.is_profile_inferred else document
