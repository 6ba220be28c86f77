"""Writes label updates into a MARCXML file, leaving every byte outside the changed fields as it is."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from pressmark.documents import Document
from pressmark.export.copies.markup_text import MarkupText, NewElement
from pressmark.export.copies.patch import UnwritableError, UpdatesByIndex
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.marc_editor import apply_updates
from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.marc_record import Field, convert_element, split_subfields
from pressmark.export.records.marc_writer import MarcReport
from pressmark.readers.formats.observer import ReadObserver
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.profile import Profile


class _RecordObserver(ReadObserver):
    def __init__(self) -> None:
        self.elements: dict[str, Element] = {}  # by document id, until the document is yielded

    def observe_element(self, document: Document, record: Element, profile: Profile) -> None:
        self.elements[document.id] = record


def patch_marcxml(file: SourceFile, updates: UpdatesByIndex) -> tuple[bytes, MarcReport]:
    """Return the content of `file` with `updates`, and the report.

    Raises UnwritableError if a record cannot be edited in place, such as one that is escaped as text in SRU.
    """
    markup, observer, reader, report = MarkupText(file.content), _RecordObserver(), MarcLabelReader(), MarcReport()
    for index, annotated in enumerate(file.read_documents(markup.annotate_tags(), observer)):
        element = observer.elements.pop(annotated.id, None)
        report.record_count += 1
        if not updates.get(index):
            continue
        if element is None or element.find("{*}datafield") is None or annotated.title != file.documents[index].title:
            raise UnwritableError("a record is not MARCXML")
        record = convert_element(element)
        edited = apply_updates(record, updates[index], reader)
        _edit_fields(markup, element, record.fields, edited.record.fields)
        report.add_changes(file.documents[index], updates[index], edited)
    if report.record_count != len(file.documents):
        raise UnwritableError("its records cannot be located in the text")
    return markup.get_content(), report


def _edit_fields(markup: MarkupText, record: Element, old_fields: Sequence[Field], new_fields: Sequence[Field]) -> None:
    elements = list(record.iterchildren("{*}controlfield", "{*}datafield"))
    if len(elements) != len(old_fields):
        raise UnwritableError("the names of its elements are not those of MARCXML")
    prefix = markup.get_prefix(record)
    opcodes = SequenceMatcher(None, old_fields, new_fields, autojunk=False).get_opcodes()
    for operation, old_start, old_end, new_start, new_end in opcodes:
        if operation == "equal":
            continue
        if added := [_build_element(field, prefix) for field in new_fields[new_start:new_end]]:
            if old_end:
                markup.insert_after(elements[old_end - 1], added)
            else:
                markup.insert_before(elements[0], added)
        for element in elements[old_start:old_end]:
            markup.delete_element(element)


def _build_element(field: Field, prefix: str) -> NewElement:
    indicators, subfields = split_subfields(field[1])
    children = [NewElement(f"{prefix}subfield", {"code": code}, value) for code, value in subfields]
    attributes = {"tag": field[0], "ind1": indicators[0], "ind2": indicators[1]}
    return NewElement(f"{prefix}datafield", attributes, children=children)
