"""Handles the review decisions about the selected documents in all schemes, and undo and redo."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from pressmark.numeric.array_types import IntArray
from pressmark.project import Change, Project, all_schemes, browsing, category_counts, filing
from pressmark_app.gui.controllers.labelling import LabellingController
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.widgets import message_boxes

type _Operation = Callable[[Project, IntArray], Change | None]

MAX_COPIED_TITLES = 100_000


class ReviewController(QObject):
    def __init__(
        self, session: ProjectSession, actions: ActionRegistry, pane: DocumentPane, labelling: LabellingController
    ) -> None:
        super().__init__(pane)
        self._session, self._actions = session, actions
        self._pane, self._table, self._labelling = pane, pane.table, labelling
        self._editing_handlers: dict[QAction, Callable[[], None]] = {
            actions.accept: self._accept_suggestions,
            actions.reject: self._reject_suggestions,
            actions.defer: self._defer_documents,
            actions.mark_done: self._mark_done,
            actions.mark_no_category: self._mark_no_category,
            actions.reopen: self._reopen_documents,
            actions.file_documents: labelling.prompt_to_file,
            actions.move_documents: labelling.prompt_to_move,
            actions.remove_label: labelling.prompt_to_remove_label,
            actions.remove_documents: self._confirm_removal,
        }
        read_only_handlers = {
            actions.next_document: self._select_next_document,
            actions.previous_document: self._select_previous_document,
            actions.copy_titles: self._copy_titles,
        }
        toggle_handlers = {
            action: partial(labelling.toggle_numbered_label, number)
            for number, action in enumerate(actions.toggle_suggestions, 1)
        }
        self._handlers = self._editing_handlers | read_only_handlers | toggle_handlers
        for action in self._handlers:
            action.triggered.connect(self._dispatch_action)
        actions.undo.triggered.connect(self._undo_operation)
        actions.redo.triggered.connect(self._redo_operation)
        session.pending_operations_changed.connect(self.update_actions)
        self._table.enter_pressed.connect(actions.accept.trigger)

    def update_actions(self) -> None:
        actions, project = self._actions, self._session.project
        is_visible = not actions.show_quality.isChecked()
        has_selection = is_visible and self._table.selectionModel().hasSelection()
        for action in (*self._editing_handlers, *actions.toggle_suggestions):
            action.setEnabled(has_selection and not project.read_only)
        for action in (actions.next_document, actions.previous_document, actions.select_all, actions.copy_titles):
            action.setEnabled(is_visible and bool(self._table.document_model.rowCount()))
        for action, name, templates in (
            (actions.undo, project.undo_name, (self.tr("&Undo"), self.tr("&Undo “{action}”"))),
            (actions.redo, project.redo_name, (self.tr("&Redo"), self.tr("&Redo “{action}”"))),
        ):
            # A pending operation may add a history step before this action runs.
            action.setEnabled(bool(name) or self._session.has_pending_operations)
            action.setText(templates[bool(name)].format(action=name))
            action.setToolTip(message_boxes.format_tooltip(action.text().replace("&", "")))

    def _dispatch_action(self) -> None:
        action = self.sender()
        assert isinstance(action, QAction)
        if self._table.wait_for_selection() and action.isEnabled():
            self._handlers[action]()

    def _run_operation(
        self, operation: _Operation, document_keys: IntArray, on_success: Callable[[Change | None], object]
    ) -> None:
        self._session.run_operation(
            lambda project: operation(project, document_keys), on_success, document_keys=document_keys
        )

    def _make_reporter(self, message: str, no_change_message: str = "") -> Callable[[Change | None], None]:
        """Return a callback that posts `message` for a change, or `no_change_message`, if any, for None."""

        def report_change(change: Change | None) -> None:
            if change:
                self._post_message(message, change.document_keys)
            elif no_change_message:
                self._session.status_message_posted.emit(no_change_message)

        return report_change

    def _post_message(self, message: str, document_keys: IntArray, **fields: str) -> None:
        """Post `message` to the status bar, with `{documents}` and `fields` substituted."""
        self._session.status_message_posted.emit(
            message.format(documents=message_boxes.format_document_count(len(document_keys)), **fields)
        )

    def _run_and_advance(
        self, operation: _Operation, message: str, no_change_message: str = "", *, stays_if_open: bool = False
    ) -> None:
        """Apply `operation` to the selected documents, post `message`, and select the next document.

        If nothing changed and `no_change_message` is not empty, post that instead and keep the selection. With
        `stays_if_open`, also keep it if one of several schemes is still in the review.
        """
        document_keys, session = self._table.get_selected_keys(), self._session

        def advance_selection(change: Change | None) -> None:
            may_stay = stays_if_open and session.has_several_schemes
            if open_schemes := all_schemes.list_open_schemes(session.project, document_keys) if may_stay else []:
                hint = self.tr("Still to review: {names}. Tick a category or press F to find one, then D for done.")
                self._post_message(hint, document_keys, names="; ".join(item.scheme_name for item in open_schemes))
            elif change or not no_change_message:
                is_selection_unchanged = np.array_equal(document_keys, self._table.get_selected_keys())
                is_at_end = is_selection_unchanged and not self._advance_selection()
                self._post_message(
                    f"{message} {self._get_end_of_list_message()}" if is_at_end else message,
                    change.document_keys if change else document_keys,
                )
            else:
                self._post_message(no_change_message, document_keys)

        self._run_operation(operation, document_keys, advance_selection)

    def _accept_suggestions(self) -> None:
        project, document_keys = self._session.project, self._table.get_selected_keys()
        uncertain_count = category_counts.count_low_confidence(project, document_keys) if len(document_keys) > 1 else 0
        if uncertain_count:
            self._accept_confident_suggestions(document_keys, uncertain_count)
            return
        has_categories = any(category_counts.count_categories(scheme, document_keys, 1) for scheme in project.schemes)
        no_change_message = self.tr("There is nothing to accept. Tick a category, or press F to find one.")
        self._run_and_advance(
            all_schemes.accept,
            self.tr("Accepted {documents}."),
            "" if has_categories else no_change_message,
            stays_if_open=True,
        )

    def _accept_confident_suggestions(self, document_keys: IntArray, uncertain_count: int) -> None:
        remainder_message = message_boxes.format_count(
            uncertain_count,
            self.tr("1 stays in the review, with a guess at most."),
            self.tr("{count} stay in the review, with a guess at most."),
        )
        hint = self.tr("Accept guesses one at a time, or file them with F.")
        report = self._make_reporter(
            f"{self.tr('Accepted {documents}.')} {remainder_message}", f"{remainder_message} {hint}"
        )
        self._run_operation(all_schemes.accept, document_keys, report)

    def _defer_documents(self) -> None:
        self._run_and_advance(all_schemes.defer_review, self.tr("Put {documents} aside for later."))

    def _mark_done(self) -> None:
        self._run_and_advance(all_schemes.complete_review, self.tr("Done with {documents}."))

    def _mark_no_category(self) -> None:
        self._run_and_advance(
            all_schemes.mark_no_category, self.tr("Marked {documents} as fitting no category."), stays_if_open=True
        )

    def _reject_suggestions(self) -> None:
        report = self._make_reporter(
            self.tr("Rejected the suggestions for {documents}."), self.tr("There is nothing to reject.")
        )
        self._run_operation(all_schemes.reject_suggestions, self._table.get_selected_keys(), report)

    def _reopen_documents(self) -> None:
        self._run_operation(
            all_schemes.reopen_review,
            self._table.get_selected_keys(),
            self._make_reporter(self.tr("Returned {documents} to the review.")),
        )

    def _select_next_document(self) -> None:
        if not self._advance_selection():
            self._session.status_message_posted.emit(self._get_end_of_list_message())

    def _advance_selection(self) -> bool:
        """Select the row after the selection. Returns False if there is none."""
        row = int(self._table.get_selected_rows().max(initial=-1)) + 1
        if has_next_row := row < self._table.document_model.rowCount():
            self._table.go_to_row(row)
            self._table.scroll_to_row(min(row + 2, self._table.document_model.rowCount() - 1))
        return has_next_row

    def _get_end_of_list_message(self) -> str:
        return self.tr("That was the last document in this list.")

    def _select_previous_document(self) -> None:
        first_row = int(self._table.get_selected_rows().min(initial=self._table.document_model.rowCount()))
        self._table.go_to_row(max(first_row - 1, 0))

    def _confirm_removal(self) -> None:
        document_keys = self._table.get_selected_keys()

        def remove_documents() -> None:
            self._run_operation(
                filing.remove_documents,
                document_keys,
                self._make_reporter(self.tr("Removed {documents} from the project.")),
            )

        question = self.tr("Remove {documents} from the project?").format(
            documents=self._labelling.describe_documents(document_keys)
        )
        message_boxes.ask_question(
            self._pane,
            question,
            self.tr("The files stay as they are, and you can undo this."),
            {self.tr("Remove"): remove_documents},
        )

    def _copy_titles(self) -> None:
        document_keys = self._table.get_selected_keys()
        if len(document_keys) > MAX_COPIED_TITLES:
            self._session.status_message_posted.emit(self.tr("Those are too many to copy. Export them instead."))
            return
        titles = browsing.get_titles(self._session.project, document_keys)
        QApplication.clipboard().setText(
            "\n".join([title or display_text.format_missing_title(record_id) for title, record_id in titles])
        )

    def _undo_operation(self) -> None:
        self._session.run_operation(
            Project.undo,
            partial(self._select_changed_documents, self.tr("Undone: {action}"), self._table.selection_revision),
        )

    def _redo_operation(self) -> None:
        self._session.run_operation(
            Project.redo,
            partial(self._select_changed_documents, self.tr("Redone: {action}"), self._table.selection_revision),
        )

    def _select_changed_documents(self, message: str, selection_revision: int, change: Change | None) -> None:
        """Post `message` and select the documents of `change`, unless the user has changed the selection since."""
        if change:
            self._session.status_message_posted.emit(message.format(action=change.name))
            rows = np.flatnonzero(np.isin(self._table.document_model.document_keys, change.document_keys))
            if len(rows) and not change.taxonomy_changed and selection_revision == self._table.selection_revision:
                self._table.select_rows(rows, int(rows[0]))
                self._table.scroll_to_row(int(rows[0]))
