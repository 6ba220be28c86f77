"""The bar above an audit list: describes the current document's finding and handles the actions that resolve it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from pressmark.numeric.array_types import IntArray
from pressmark.project import Change, Project, auditing, browsing, learning, mending, schemes
from pressmark.project.auditing import Finding, LabelIssue
from pressmark_app.gui.controllers.audit import AuditController
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import finding_text
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.widgets import basic, message_boxes, theme


class FindingsBar(QWidget):
    def __init__(self, session: ProjectSession, actions: ActionRegistry, pane: DocumentPane) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self._pane, self._table = pane, pane.table
        self.audit_controller = AuditController(session)
        self.headline_label = basic.ElidedLabel(theme.scale_font(self.font(), bold=True))
        self.hint_label = message_boxes.create_label()
        self.buttons = {
            action: basic.create_push_button(action, action.iconText())
            for action in (actions.correct_finding, actions.select_set, actions.dismiss_finding, actions.check_all)
        }
        self.create_all_button = QPushButton(self.tr("Make them all…"))
        frame = basic.with_object_name(QFrame(), "banner")
        layout = basic.create_vbox(frame, margin=10, spacing=5)
        layout.addWidget(self.headline_label)
        layout.addWidget(self.hint_label)
        *finding_buttons, check_all_button = self.buttons.values()
        layout.addLayout(
            basic.create_hbox(*finding_buttons, None, check_all_button, self.create_all_button, margins=(0, 2, 0, 0))
        )
        self.setLayout(basic.create_hbox(frame, margins=(8, 0, 8, 8)))
        pane.add_notice(self)
        for signal, slot in (
            (actions.correct_finding.triggered, self._correct_findings),
            (actions.select_set.triggered, self._select_set),
            (actions.dismiss_finding.triggered, self._dismiss_findings),
            (actions.check_all.triggered, self._check_all_labels),
            (actions.restore_findings.triggered, self._restore_findings),
            (self.create_all_button.clicked, self._create_all_categories),
            (session.project_changed, self._apply_project_change),
            (pane.view_changed, self.update_actions),
            (pane.table.selection_changed, self.update_actions),
            (self.audit_controller.busy_changed, self.update_actions),
        ):
            signal.connect(slot)

    @property
    def _project(self) -> Project:
        return self._session.project

    @property
    def _list_name(self) -> str:
        return self._pane.view.list

    def _get_current_finding(self) -> Finding | None:
        row = self._table.get_current_row()
        return None if row is None else self._table.document_model.get_finding(row)

    def _apply_project_change(self, change: Change) -> None:
        if change.name == auditing.AUDIT_CHANGE_NAME:
            has_categories = any(len(scheme.taxonomy) for scheme in self._project.schemes)
            if self._list_name in browsing.AUDIT_LISTS:
                self._pane.refresh_list()
            elif self._list_name == "review" and not has_categories and auditing.subjects(self._project):
                self._pane.open_list("groups")  # there are no categories to review yet
        self.update_actions()

    def update_actions(self) -> None:
        """Update the audit actions and the bar's texts and visibility for the current list and finding."""
        actions, project, is_audit_list = self._actions, self._project, self._list_name in browsing.AUDIT_LISTS
        finding = self._get_current_finding() if is_audit_list and not actions.show_quality.isChecked() else None
        for action in (actions.correct_finding, actions.dismiss_finding):
            action.setEnabled(bool(finding) and not project.read_only)
        actions.select_set.setEnabled(bool(finding) and not isinstance(finding, LabelIssue))
        actions.restore_findings.setEnabled(not project.read_only)
        actions.check_all.setEnabled(learning.get_model_id(project) is not None)
        unchecked_count = auditing.count_unchecked_examples(project) if self._list_name == "mistakes" else 0
        correct_text, select_text, dismiss_text = self._get_action_texts()
        self._set_action_text(actions.correct_finding, correct_text)
        self._set_action_text(actions.select_set, select_text)
        self._set_action_text(actions.dismiss_finding, dismiss_text)
        has_rows = bool(len(self._table.document_model.document_keys))
        self.setVisible(is_audit_list and bool(has_rows or unchecked_count or self.audit_controller.is_busy))
        if is_audit_list:
            self.headline_label.setText(self._get_headline(finding, has_rows, unchecked_count))
            self.headline_label.setToolTip(message_boxes.format_tooltip(self.headline_label.text()))
            self.hint_label.setText(self._get_hint(unchecked_count))
            self.buttons[actions.select_set].setVisible(self._list_name != "mistakes")
            self.buttons[actions.check_all].setVisible(bool(unchecked_count))
            self.create_all_button.setVisible(self._list_name == "groups")
            self.create_all_button.setEnabled(has_rows and not project.read_only)

    def _set_action_text(self, action: QAction, text: str) -> None:
        action.setText(text)
        self.buttons[action].setText(f"{text}  ({action.shortcut().toString()})")

    def _get_action_texts(self) -> tuple[str, str, str]:
        """Return the texts of the correct, select and dismiss actions for the current list."""
        if self._list_name == "duplicates":
            return self.tr("File all like this one"), self.tr("Select the set"), self.tr("Dismiss the set")
        if self._list_name == "groups":
            return self.tr("Make a category…"), self.tr("Select the group"), self.tr("Dismiss")
        return self.tr("Correct it"), self.tr("Select the set"), self.tr("Keep it as it is")

    def _get_headline(self, finding: Finding | None, has_rows: bool, unchecked_count: int) -> str:
        if finding:
            return finding_text.format_description(finding)
        if has_rows:
            return self.tr("Select a document.")
        return self.tr("Nothing so far.") if unchecked_count else self.tr("Looking…")

    def _get_hint(self, unchecked_count: int) -> str:
        if self._list_name == "duplicates":
            return self.tr("Give them all this one's categories, or select them to file them together anywhere.")
        if self._list_name == "mistakes":
            hint = self.tr("Judged by the other sorted documents alone, so the figures differ from those on the right.")
            unchecked_note = self.tr("{documents} are not checked yet.").format(
                documents=message_boxes.format_document_count(unchecked_count)
            )
            return f"{hint} {unchecked_note}" if unchecked_count else hint
        if auditing.is_initial_clustering(self._project):
            hint = self.tr("These groups come from the words alone. Turn the useful ones into categories.")
        else:
            hint = self.tr("No category suits them well: one may be missing, or may need examples.")
        sample_note = self.tr("A sample of {count:,} documents was grouped.").format(
            count=auditing.MAX_CLUSTERED_DOCUMENTS
        )
        return f"{hint} {sample_note}" if auditing.is_clustering_sampled(self._project) else hint

    def _correct_findings(self) -> None:
        if self._list_name == "groups":
            self._create_categories(self._table.get_selected_keys())
        elif self._list_name == "mistakes":
            self._resolve_findings(mending.correct, self.tr("Corrected {count}."))
        else:
            no_change_message = self.tr("None of them has a category. Press S to select them, then F.")
            self._resolve_findings(mending.file_alike, self.tr("Filed {count} alike."), no_change_message)

    def _dismiss_findings(self) -> None:
        list_name, message = self._list_name, self.tr("Took {count} off this list for good.")
        self._resolve_findings(
            lambda project, document_keys: mending.dismiss(project, list_name, document_keys), message
        )

    def _resolve_findings(
        self, operation: Callable[[Project, IntArray], Change | None], message: str, no_change_message: str = ""
    ) -> None:
        """Apply `operation` to the selected documents, report it, and advance unless the selection has changed."""

        def report_change(change: Change | None) -> None:
            self._session.status_message_posted.emit(
                message.format(count=message_boxes.format_document_count(len(change.document_keys)))
                if change
                else no_change_message
            )
            if change and np.array_equal(document_keys, self._table.get_selected_keys()):
                self._select_next_finding()

        if self._table.wait_for_selection():
            document_keys = self._table.get_selected_keys()
            self._session.run_operation(
                lambda project: operation(project, document_keys), report_change, document_keys=document_keys
            )

    def _select_next_finding(self) -> None:
        remaining_rows = np.flatnonzero(~self._table.document_model.is_filtered_out)
        for row in remaining_rows[remaining_rows > self._table.get_selected_rows().max(initial=-1)][:1].tolist():
            self._table.go_to_row(row)

    def _select_set(self) -> None:
        finding, row = self._get_current_finding(), self._table.get_current_row()
        if finding and not isinstance(finding, LabelIssue) and row is not None:
            self._table.select_rows(
                np.flatnonzero(np.isin(self._table.document_model.document_keys, finding.documents)), row
            )

    def _create_all_categories(self) -> None:
        self._create_categories(self._table.document_model.document_keys)

    def _create_categories(self, document_keys: IntArray) -> None:
        from pressmark_app.gui.dialogs.create_categories import CreateCategoriesDialog

        dialog = CreateCategoriesDialog(self._project, self._session.task_runner, document_keys, self)
        dialog.accepted.connect(self._select_next_finding)
        self._session.open_dialog(dialog)

    def _check_all_labels(self) -> None:
        def show_mistakes(_: None) -> None:
            self._session.switch_scheme(project.scheme_key)
            self._pane.open_list("mistakes")

        project = self._project
        self._session.task_runner.start_task(
            lambda progress: auditing.check_all(project, progress),
            show_mistakes,
            title=schemes.qualify_title(project, self.tr("Checking all labels")),
            key="checking",
            owner=self,
        )

    def _restore_findings(self) -> None:
        success_message = self.tr("The dismissed findings are back.")
        no_change_message = self.tr("Nothing was dismissed.")
        self._session.run_operation(
            mending.bring_back,
            lambda change: self._session.status_message_posted.emit(success_message if change else no_change_message),
        )
