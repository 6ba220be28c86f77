"""Handles the project-level actions, mostly by opening a dialog, and shows the summary of each import."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QObject

from pressmark.project import SUFFIX, Change, Project, browsing, importing, learning, scheme_choice
from pressmark.project.importing import ImportOutcome, ImportRequest, ImportResult
from pressmark_app.gui.controllers.import_queue import ImportQueue
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.widgets import file_dialogs, message_boxes


class ProjectActionsController(QObject):
    """Dialog modules are imported on first use, to keep start-up fast."""

    def __init__(
        self, session: ProjectSession, actions: ActionRegistry, document_pane: DocumentPane, import_queue: ImportQueue
    ) -> None:
        super().__init__(session)
        self._session, self._actions = session, actions
        self._document_pane, self._import_queue = document_pane, import_queue
        self._last_import_result: ImportOutcome | None = None
        self._last_import_scheme = session.project  # the scheme of that request's `category_id`
        for action, slot in (
            (actions.export, self._open_export_dialog),
            (actions.sort_automatically, self._open_auto_sort_dialog),
            (actions.edit_settings, self._open_settings_dialog),
            (actions.add_with_options, self._import_with_options),
            (actions.show_import_report, self._open_import_report),
            (actions.save_backup, self._save_backup),
            (actions.save, self._show_save_status),
        ):
            action.triggered.connect(slot)
        import_queue.import_finished.connect(self._show_import_summary)

    @property
    def _project(self) -> Project:
        return self._session.project

    def update_actions(self) -> None:
        actions, is_writable = self._actions, not self._project.read_only
        has_documents = bool(browsing.get_list_counts(self._project)["all"])
        actions.export.setEnabled(has_documents)
        actions.sort_automatically.setEnabled(is_writable and bool(learning.get_methods(self._project)))
        actions.show_import_report.setEnabled(self._last_import_result is not None)
        for action in (
            actions.add_directory,
            actions.add_files,
            actions.add_with_options,
            actions.load_taxonomy,
            actions.edit_settings,
        ):
            action.setEnabled(is_writable)

    def _open_export_dialog(self) -> None:
        from pressmark_app.gui.dialogs.export import ExportDialog

        session, table = self._session, self._document_pane.table
        if not session.wait_for_pending_operations():
            return
        listed_keys = table.document_model.document_keys[~table.document_model.is_filtered_out]
        default_scope = "all" if self._document_pane.view.batch is None else "shown"
        dialog = ExportDialog(
            self._project, session.task_runner, table.get_selected_keys(), listed_keys, session.widget, default_scope
        )
        session.project_changed.connect(dialog.refresh_preview)
        session.open_dialog(dialog)

    def _open_auto_sort_dialog(self) -> None:
        from pressmark_app.gui.dialogs.auto_sort import AutoSortDialog

        dialog = AutoSortDialog(self._project, self._session.task_runner, self._session.widget)
        dialog.accepted.connect(self._show_auto_sort_banner)
        self._session.open_dialog(dialog)

    def _show_auto_sort_banner(self) -> None:
        count = browsing.get_list_counts(self._project)["automatic"]
        self._actions.show_sorting.trigger()
        self._document_pane.reset_list()
        self._document_pane.banner.show_message(
            self.tr("Sorted automatically and not yet checked: {documents}.").format(
                documents=message_boxes.format_document_count(count)
            ),
            {self.tr("Show"): lambda: self._document_pane.open_list("automatic")},
        )

    def _open_settings_dialog(self) -> None:
        from pressmark_app.gui.dialogs.settings import SettingsDialog

        self._session.open_dialog(SettingsDialog(self._project, self._session.task_runner, self._session.widget))

    def _import_with_options(self) -> None:
        widget, enqueue = self._session.widget, self._import_queue.enqueue_with_options
        buttons = {
            self.tr("A folder…"): lambda: file_dialogs.select_directory(widget, self.tr("Add a folder"), enqueue),
            self.tr("Files…"): lambda: file_dialogs.select_files(widget, self.tr("Add files"), enqueue),
        }
        details = self.tr("You can then say which fields to read, and take the names of folders for categories.")
        message_boxes.ask_question(widget, self.tr("What would you like to add?"), details, buttons)

    def _show_import_summary(self, result: ImportOutcome) -> None:
        self._last_import_scheme = self._import_queue.current_scheme
        self._last_import_result, imported, revision = result, result.imported, result.revision
        lines = imported.format_lines()[:1] if imported else []
        if revision:
            lines.append(self.tr("The taxonomy has {size}").format(size=revision.format_lines()[0]))
        if added_names := result.added_scheme_names:
            lines.append(self.tr("New scheme: {names}.").format(names="; ".join(added_names)))
        lines += [report.format_lines()[0] for report in result.label_reports if report.record_count]
        if unmatched_count := sum(len(report.unmatched) + len(report.ambiguous) for report in result.label_reports):
            lines.append(
                message_boxes.format_count(
                    unmatched_count, self.tr("1 label found no category."), self.tr("{count} labels found no category.")
                )
            )
        if problem_count := len(imported.read_report.problems) if imported and imported.read_report else 0:
            lines.append(
                message_boxes.format_count(
                    problem_count,
                    self.tr("1 item was skipped or repaired."),
                    self.tr("{count} items were skipped or repaired."),
                )
            )
        lines += revision.warnings[:2] if revision else ()
        lines = lines or [self.tr("The records' own labels are not used.")]
        buttons: dict[str, Callable[[], object]] = {}
        if imported and 0 < len(imported.document_keys) < browsing.get_list_counts(self._project)["all"]:
            buttons[self.tr("Show")] = lambda: self._document_pane.open_batch(
                imported.document_keys, self.tr("Imported documents")
            )
        if imported and imported.removed_count:
            buttons[self.tr("Restore removed")] = lambda: self._restore_removed(result.request)
        if imported and len(imported.withdrawn_keys):
            buttons[self.tr("Restore withdrawn")] = lambda: self._restore_withdrawn(imported)
        if imported and imported.added_count and scheme_choice.list_unused_names(self._project):
            buttons[self.tr("Other schemes…")] = self._actions.select_label_scheme.trigger
        if imported or result.label_reports:
            buttons[self.tr("Details…")] = self._open_import_report
        self._document_pane.banner.show_message(" ".join(lines), buttons)
        self.update_actions()

    def _restore_removed(self, request: ImportRequest) -> None:
        """Import the documents of `request` again, because the project has no text of removed documents."""
        self._import_queue.enqueue_request(
            ImportRequest(
                request.paths, category_id=request.category_id, options=request.options, restore_removed=True
            ),
            None if request.category_id is None else self._last_import_scheme,
        )

    def _restore_withdrawn(self, imported: ImportResult) -> None:
        def show_count(change: Change | None) -> None:
            documents = message_boxes.format_document_count(len(change.document_keys) if change else 0)
            self._document_pane.banner.show_message(self.tr("Restored {documents}.").format(documents=documents), {})

        self._session.run_operation(
            lambda project: importing.restore_withdrawn_documents(project, imported.withdrawn_keys), show_count
        )

    def _open_import_report(self) -> None:
        from pressmark_app.gui.dialogs.import_report import ImportReportDialog

        result = self._last_import_result
        assert result
        dialog = ImportReportDialog(result.imported or result.label_reports, self._session.widget)
        dialog.restore_removed_requested.connect(lambda: self._restore_removed(result.request))
        dialog.restore_withdrawn_requested.connect(self._restore_withdrawn)
        self._session.open_dialog(dialog)

    def _save_backup(self) -> None:
        def save_copy(path: Path) -> None:
            if not self._session.wait_for_pending_operations():
                return
            self._session.task_runner.start_task(
                lambda progress: self._project.save_copy(path, progress),
                lambda _: self._session.status_message_posted.emit(self.tr("Saved a copy as {path}").format(path=path)),
                title=self.tr("Saving a copy"),
            )

        name = f"{self._project.path.stem} {date.today()}"
        file_types = {SUFFIX: self.tr("Pressmark project")}
        file_dialogs.select_save_path(
            self._session.widget, self.tr("Save a backup copy"), name, file_types, save_copy, self._project.path.parent
        )

    def _show_save_status(self) -> None:
        message = (
            self.tr("Opened {path}")
            if self._project.read_only
            else self.tr("Everything is saved as you work, in {path}")
        )
        self._session.status_message_posted.emit(message.format(path=self._project.path))
