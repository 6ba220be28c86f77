"""Handles the actions on the current document that are not sorting: those on its file and its description."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from pressmark.project import browsing
from pressmark.readers import source_files
from pressmark_app.gui.dialogs.description import DescriptionDialog
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.widgets import message_boxes


class DocumentActionsController(QObject):
    def __init__(self, session: ProjectSession, actions: ActionRegistry, document_pane: DocumentPane) -> None:
        super().__init__(session)
        self._session, self._actions, self._table = session, actions, document_pane.table
        self._document_pane = document_pane
        self._temporary_directory: TemporaryDirectory[str] | None = None  # for archive members
        actions.edit_description.triggered.connect(self._open_description_dialog)
        actions.open_file.triggered.connect(self._open_file)
        actions.show_in_directory.triggered.connect(self._show_in_directory)
        actions.list_same_file.triggered.connect(self._list_same_file)
        self._table.selection_changed.connect(self.update_actions)

    def update_actions(self) -> None:
        has_document = self._actions.show_sorting.isChecked() and self._table.selectionModel().hasSelection()
        for action in (self._actions.open_file, self._actions.show_in_directory, self._actions.list_same_file):
            action.setEnabled(has_document)
        self._actions.edit_description.setEnabled(has_document and not self._session.project.read_only)

    def _open_description_dialog(self) -> None:
        session = self._session
        if (document_key := self._get_current_key()) is not None:
            with message_boxes.show_errors(session.widget):
                session.open_dialog(
                    DescriptionDialog(session.project, session.task_runner, document_key, session.widget)
                )

    def _get_current_key(self) -> int | None:
        row = self._table.get_current_row() if self._table.wait_for_selection() else None
        return None if row is None else int(self._table.document_model.document_keys[row])

    def _get_current_source(self) -> str | None:
        document_key = self._get_current_key()
        row = None if document_key is None else browsing.get_row(self._session.project, document_key)
        return row.source if row else None

    def _list_same_file(self) -> None:
        if source_path := self._get_current_source():
            document_keys = browsing.find_documents_by_source(self._session.project, source_path)
            self._document_pane.open_batch(document_keys, self.tr("From {name}").format(name=Path(source_path).name))

    def _open_file(self) -> None:
        if source_path := self._get_current_source():
            if not self._temporary_directory:
                self._temporary_directory = TemporaryDirectory(prefix="pressmark-", ignore_cleanup_errors=True)
                cleanup = self._temporary_directory.cleanup
                self.destroyed.connect(lambda: cleanup())
            directory = Path(self._temporary_directory.name)
            self._session.task_runner.start_task(
                lambda progress: source_files.get_openable_path(source_path, directory, progress),
                self._open_with_desktop,
                owner=self,
            )

    def _show_in_directory(self) -> None:
        if source_path := self._get_current_source():
            self._session.task_runner.start_task(
                lambda _: source_files.find_file(source_path), self._reveal_file, owner=self
            )

    def _reveal_file(self, path: Path) -> None:
        """Open the file manager at `path`. Only Windows and macOS have a command that also selects the file."""
        commands = {"win32": ("explorer", ["/select,", str(path)]), "darwin": ("open", ["-R", str(path)])}
        if command := commands.get(sys.platform):
            QProcess.startDetached(*command)
        else:
            self._open_with_desktop(path.parent)

    def _open_with_desktop(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            message = self.tr("No program is set up to open {path}.").format(path=path)
            message_boxes.show_warning(self._session.widget, message)
