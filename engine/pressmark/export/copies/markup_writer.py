"""Writes label updates into an XML, RDF/XML or SGML file."""

from collections.abc import Sequence
from dataclasses import replace

from pressmark.documents import Document
from pressmark.export.copies.element_editor import ElementEditor
from pressmark.export.copies.label_locations import LabelLocator
from pressmark.export.copies.markup_text import MarkupText
from pressmark.export.copies.patch import Patch, UnwritableError, UpdatesByIndex, select_changes
from pressmark.export.copies.rdf_xml_editor import RdfXmlEditor
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import LabelUpdate
from pressmark.readers.formats.observer import ReadObserver
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.parsers.rdf_graph import Graph
from pressmark.readers.profiles.profile import Profile, Rule
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME


def patch_markup(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied and all other bytes unchanged."""
    markup, patch = MarkupText(file.content), Patch()
    writer = _MarkupWriter(markup, file.is_profile_inferred)
    annotated_documents = file.read_documents(markup.annotate_tags(), writer)
    for index, (document, annotated) in enumerate(zip(file.documents, annotated_documents, strict=False)):
        edit_count = len(markup.edits)
        try:
            if index in updates:
                patch.applied[index] = writer.edit_record(annotated.id, document, updates[index], patch, index)
        except UnwritableError as error:
            del markup.edits[edit_count:]
            patch.add_problem(index, str(error))
        writer.release_record(annotated.id)
    patch.content = markup.get_content()
    return patch


class _MarkupWriter(ReadObserver):
    def __init__(self, markup: MarkupText, is_profile_inferred: bool) -> None:
        self._markup, self._is_profile_inferred = markup, is_profile_inferred
        self._rdf_editor = RdfXmlEditor(markup)
        self._elements: dict[str, tuple[Element, Profile]] = {}  # by document id, until the document is yielded
        self._resources: dict[str, tuple[Graph, str]] = {}
        self._locators: dict[int, tuple[Profile, LabelLocator]] = {}  # by the id of the profile

    def observe_element(self, document: Document, record: Element, profile: Profile) -> None:
        self._elements[document.id] = record, profile

    def observe_rdf_root(self, root: Element) -> None:
        self._rdf_editor.mark_nodes(root)

    def observe_resource(self, document: Document, graph: Graph, resource: str) -> None:
        self._resources[document.id] = graph, resource
        self._rdf_editor.finish_graph()

    def release_record(self, document_id: str) -> None:
        self._elements.pop(document_id, None)
        self._resources.pop(document_id, None)

    def edit_record(
        self, document_id: str, document: Document, updates: Sequence[LabelUpdate], patch: Patch, index: int
    ) -> list[LabelUpdate]:
        """Return the changes made to `document`; the schemes that cannot be written become problems of `patch`."""
        if document_id in self._resources:
            changes = [change for item in updates if (change := select_changes(document, item, item.encoding.name))]
            self._rdf_editor.edit_resource(*self._resources[document_id], changes)
            return changes
        record, profile = self._elements[document_id]
        if profile.read_only:
            raise UnwritableError(f"labels are not written into {profile.name}")
        editor, changes = ElementEditor(self._markup, self._get_locator(profile), record), []
        for update in updates:
            try:
                changes += filter(None, [editor.add_update(document, update)])
            except UnwritableError as error:
                patch.add_problem(index, str(error))
        editor.finish_record()
        return changes

    def _get_locator(self, profile: Profile) -> LabelLocator:
        if id(profile) not in self._locators:
            # An inferred profile has no label rule if no record has a label yet.
            needs_rule = self._is_profile_inferred and not profile.labels
            writable = replace(profile, labels=(Rule(UNNAMED_SCHEME),)) if needs_rule else profile
            self._locators[id(profile)] = profile, LabelLocator(writable)
        return self._locators[id(profile)][1]
