"""Adds, moves, removes and rejects single labels of the selected documents, in any scheme."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject

from pressmark.numeric.array_types import IntArray
from pressmark.project import Change, browsing, category_counts, filing
from pressmark.project.all_schemes import SchemeCategory
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.views.inspector.explanation_tree import ExplanationTree
from pressmark_app.gui.views.inspector.suggestion_delegate import RowStatus, SuggestionRow
from pressmark_app.gui.views.taxonomy.category_picker import CategoryPicker
from pressmark_app.gui.widgets import message_boxes

MAX_RECENT_CATEGORIES = 5


class LabellingController(QObject):
    def __init__(self, session: ProjectSession, pane: DocumentPane, explanation_tree: ExplanationTree) -> None:
        super().__init__(pane)
        self._session, self._pane, self._table, self._explanation_tree = session, pane, pane.table, explanation_tree
        self._recent_categories: list[tuple[int, str]] = []  # (scheme key, category id), most recently filed first
        self._table.categories_dropped.connect(self._assign_categories)
        explanation_tree.check_box_clicked.connect(self._toggle_label)
        explanation_tree.reject_clicked.connect(self._toggle_rejection)

    def file_documents(self, document_keys: IntArray, category_id: str, is_move: bool = False) -> None:
        """File the documents under `category_id` of the current scheme, or move them there if `is_move` is true."""
        self._file_in_scheme(document_keys, self._session.project.scheme_key, category_id, is_move=is_move)

    def toggle_numbered_label(self, number: int) -> None:
        if row := self._explanation_tree.find_numbered_row(number):
            self._toggle_label(row)

    def prompt_to_file(self) -> None:
        self._prompt_for_category(self.tr("File {documents} under:"), self.tr("File"), is_move=False)

    def prompt_to_move(self) -> None:
        self._prompt_for_category(self.tr("Move {documents} to:"), self.tr("Move"), is_move=True)

    def prompt_to_remove_label(self) -> None:
        document_keys, session = self._table.get_selected_keys(), self._session
        filed_categories = [
            SchemeCategory(scheme.scheme_key, counts.category)
            for scheme in session.project.schemes
            for counts in category_counts.count_categories(scheme, document_keys)
            if counts.filed_count
        ]
        if len(filed_categories) > 1:
            picker = CategoryPicker(
                session,
                self.tr("Take {documents} out of:").format(documents=self.describe_documents(document_keys)),
                self.tr("Take out"),
                partial(self._remove_label, document_keys),
                filed_categories,
                preferred_only=True,
                in_all_schemes=True,
            )
            session.open_dialog(picker)
        elif filed_categories:
            self._remove_label(document_keys, filed_categories[0].scheme_key, filed_categories[0].category.id)
        else:
            session.status_message_posted.emit(self.tr("There is no category to take off."))

    def describe_documents(self, document_keys: IntArray) -> str:
        """Return the quoted title of a single document, or else the document count."""
        row = browsing.get_row(self._session.project, int(document_keys[0])) if len(document_keys) == 1 else None
        return (
            f"“{display_text.format_title(row)[:200]}”"
            if row
            else message_boxes.format_document_count(len(document_keys))
        )

    def _file_in_scheme(
        self, document_keys: IntArray, scheme_key: int, category_id: str, *, is_move: bool = False
    ) -> None:
        recent_categories = dict.fromkeys([(scheme_key, category_id), *self._recent_categories])
        self._recent_categories = list(recent_categories)[:MAX_RECENT_CATEGORIES]
        view = self._pane.view
        old_category_id = view.category if view.scheme_key == scheme_key else None
        operation = (
            partial(filing.move_documents, old_category_id=old_category_id) if is_move else filing.file_documents
        )
        message = self.tr("Moved {documents} to “{name}”.") if is_move else self.tr("Filed {documents} under “{name}”.")
        if view.list == "review":
            message += " " + self.tr("Add further categories, or press D for done.")
        no_change_message = self.tr("Nothing new was filed under “{name}”.")
        self._run_operation(operation, document_keys, scheme_key, category_id, message, no_change_message)

    def _remove_label(self, document_keys: IntArray, scheme_key: int, category_id: str) -> None:
        message = self.tr("Took {documents} out of “{name}”.")
        self._run_operation(filing.remove_label, document_keys, scheme_key, category_id, message)

    def _toggle_label(self, row: SuggestionRow) -> None:
        if row.status is RowStatus.FILED:
            self._remove_label(self._table.get_selected_keys(), *row.key)
        else:
            self._file_in_scheme(self._table.get_selected_keys(), *row.key)

    def _toggle_rejection(self, row: SuggestionRow) -> None:
        document_keys = self._table.get_selected_keys()
        if row.status is RowStatus.REJECTED:
            message = self.tr("“{name}” may be suggested again.")
            self._run_operation(filing.remove_label, document_keys, *row.key, message)
        else:
            message = self.tr("Rejected “{name}” for {documents}.")
            self._run_operation(filing.reject_suggestions, document_keys, *row.key, message)

    def _run_operation(
        self,
        operation: Callable[..., Change | None],
        document_keys: IntArray,
        scheme_key: int,
        category_id: str,
        message: str,
        no_change_message: str = "",
    ) -> None:
        """Run a function of `filing`; post the message for its result, with `{documents}` and `{name}` substituted."""
        scheme = self._session.project.select_scheme(scheme_key)
        name = scheme.taxonomy[category_id].label if category_id in scheme.taxonomy else category_id

        def report_change(change: Change | None) -> None:
            if template := message if change else no_change_message:
                documents = message_boxes.format_document_count(len(change.document_keys if change else document_keys))
                self._session.status_message_posted.emit(template.format(documents=documents, name=name))

        self._session.run_operation(
            lambda _: operation(scheme, document_keys, category_id), report_change, document_keys=document_keys
        )

    def _assign_categories(self, document_keys: IntArray, category_ids: Sequence[str], is_move: bool) -> None:
        for index, category_id in enumerate(category_ids):
            self.file_documents(document_keys, category_id, is_move and not index)

    def _get_preferred_categories(self) -> list[SchemeCategory]:
        """Return the recently used categories, followed by the undecided suggestions for the selection."""
        taxonomies = {scheme.scheme_key: scheme.taxonomy for scheme in self._session.project.schemes}
        suggested_keys = [
            row.key
            for row in self._explanation_tree.rows
            if row.status in (RowStatus.SUGGESTED, RowStatus.BELOW_THRESHOLD)
        ]
        return [
            SchemeCategory(scheme_key, taxonomies[scheme_key][category_id])
            for scheme_key, category_id in (*self._recent_categories, *suggested_keys)
            if scheme_key in taxonomies and category_id in taxonomies[scheme_key]
        ]

    def _prompt_for_category(self, prompt: str, button_text: str, *, is_move: bool) -> None:
        document_keys = self._table.get_selected_keys()
        picker = CategoryPicker(
            self._session,
            prompt.format(documents=self.describe_documents(document_keys)),
            button_text,
            partial(self._file_in_scheme, document_keys, is_move=is_move),
            self._get_preferred_categories(),
            allow_create=True,
            in_all_schemes=True,
        )
        self._session.open_dialog(picker)
