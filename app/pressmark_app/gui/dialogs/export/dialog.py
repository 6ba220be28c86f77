"""The dialog that exports a table, a directory tree or records, with a live preview."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialogButtonBox, QHBoxLayout, QMessageBox, QProgressBar, QWidget

from pressmark.errors import PressmarkError
from pressmark.export.options import (
    DIRECTORY_FORMATS,
    MARC_FORMATS,
    MARC_SUFFIXES,
    RECORD_FORMATS,
    SUGGESTED,
    ExportOptions,
    infer_format,
)
from pressmark.numeric.array_types import IntArray
from pressmark.project import Project, browsing, exporting, learning, record_exporting
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.dialogs.export.options_form import ExportOptionsForm
from pressmark_app.gui.dialogs.export.preview import ExportPreviewPane
from pressmark_app.gui.dialogs.export.records_preview import RecordsPreviewPane
from pressmark_app.gui.session.task_runner import Task, TaskRunner
from pressmark_app.gui.widgets import file_dialogs, user_settings
from pressmark_app.gui.widgets.basic import with_accessible_name
from pressmark_app.gui.widgets.forms import select_combo_value
from pressmark_app.gui.widgets.message_boxes import create_label, show_information

_PROGRESS_STEPS = 1000
_MAX_MESSAGE_LINES = 12
_LAST_DIRECTORY_KEY = "export/folder"


class ExportDialog(BaseDialog):
    """Runs the export and reports its result in a message box.

    `selected_keys` and `listed_keys` are the keys of the documents selected and listed in the main window.
    `default_scope`, "all" or "shown", applies unless several documents are selected.
    """

    def __init__(
        self,
        project: Project,
        task_runner: TaskRunner,
        selected_keys: IntArray,
        listed_keys: IntArray,
        parent: QWidget | None = None,
        default_scope: str = "all",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Export"))
        self._project, self._task_runner = project, task_runner
        self._export_task: Task | None = None
        self._keys_by_scope = {"all": None, "shown": listed_keys, "selected": selected_keys}
        list_sizes = browsing.get_list_counts(project)
        counts = {"all": list_sizes["all"], "shown": len(listed_keys), "selected": len(selected_keys)}
        templates = {
            "all": self.tr("All ({:,})"),
            "shown": self.tr("Those listed ({:,})"),
            "selected": self.tr("Those selected ({:,})"),
        }
        scope_titles = {name: templates[name].format(size) for name, size in counts.items() if size or name == "all"}
        self.options_form = ExportOptionsForm(scope_titles, has_model=any(map(learning.get_methods, project.schemes)))
        if not list_sizes["sorted"]:  # without suggestions, the export would contain no category
            self.options_form.label_kind_boxes[SUGGESTED].setChecked(True)
        # A single selected document is the list's normal state, not a request to export only that one.
        select_combo_value(self.options_form.scope_box, "selected" if len(selected_keys) > 1 else default_scope)
        self.preview, self.records_preview = ExportPreviewPane(), RecordsPreviewPane()
        panes = QHBoxLayout()
        panes.setSpacing(20)
        panes.addWidget(self.options_form)
        panes.addWidget(self.preview, 1)
        panes.addWidget(self.records_preview, 1)
        self.body.addLayout(panes)
        self.stage_label = create_label(wrap=False)
        self.progress_bar = with_accessible_name(
            QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False), self.tr("Progress")
        )
        self.footer.insertWidget(0, self.stage_label)
        self.footer.insertWidget(1, self.progress_bar, 1)
        self.export_button = self.add_primary_button(self.tr("Export…"), self._prompt_for_destination)
        self.cancel_button = self.button_box.button(QDialogButtonBox.StandardButton.Cancel)
        self.options_form.options_changed.connect(self.refresh_preview)
        self._set_busy(False)
        self.resize_to_text(160, 48)
        self.refresh_preview()

    def reject(self) -> None:
        """Cancel the running export and stay open; close only if no export is running."""
        if self._export_task and not self._export_task.is_cancelled:
            self.stage_label.setText(self.tr("Stopping…"))
            self._export_task.cancel()
        else:
            super().reject()

    @property
    def _document_keys(self) -> IntArray | None:
        """The keys of the documents in the selected scope, or None for all documents."""
        return self._keys_by_scope[self.options_form.scope_box.currentData()]

    def refresh_preview(self) -> None:
        """Recompute the preview unless an export is running. Also call this when the project or its model changes."""
        if self._export_task:
            return
        self.options_form.components_box.setEnabled(any(map(learning.get_methods, self._project.schemes)))
        project, document_keys, task_key = self._project, self._document_keys, (id(self), "preview")
        is_record_export = self.options_form.format_box.currentData() in RECORD_FORMATS
        self.preview.setVisible(not is_record_export)
        self.records_preview.setVisible(is_record_export)
        try:
            options = self.options_form.get_options()
        except PressmarkError as error:
            self._task_runner.discard_by_key(task_key)
            self.preview.clear()
            self.records_preview.clear()
            self.error_label.set_message(str(error))
            self.export_button.setEnabled(False)
            return
        self.error_label.set_message()
        self.export_button.setEnabled(True)
        if is_record_export:
            self._task_runner.start_task(
                lambda progress: record_exporting.preview_records(project, options, document_keys, progress=progress),
                lambda preview: self.records_preview.show_preview(preview, options.format),
                key=task_key,
                owner=self,
                on_error=self.error_label.set_message,
            )
            return
        is_directory_export = options.format == "folders"
        if is_directory_export:
            options = replace(options, row_per="label", names=("path",), components=False)
        self._task_runner.start_task(
            lambda _: exporting.preview_export(project, options, document_keys),
            lambda preview: self.preview.show_preview(preview, is_directory_export),
            key=task_key,
            owner=self,
            on_error=self.error_label.set_message,
        )

    def _prompt_for_destination(self) -> None:
        # Avoid the last import directory: the next import would read the exported files as documents.
        user_settings.set_last_directory(
            Path(user_settings.get_value(_LAST_DIRECTORY_KEY, str(self._project.path.parent)))
        )
        file_types = {"csv": self.tr("CSV tables"), "xlsx": self.tr("Excel workbooks")}
        file_types |= dict.fromkeys(MARC_FORMATS, self.tr("MARC records"))
        if (export_format := self.options_form.get_options().format) in file_types:
            name = self._project.path.stem
            file_dialogs.select_save_path(
                self,
                self.tr("Export as"),
                name,
                {MARC_SUFFIXES.get(export_format, f".{export_format}"): file_types[export_format]},
                self._export_to_file,
                other_suffixes=(".csv", ".tsv", ".txt", ".xlsx", *MARC_SUFFIXES.values()),
            )
        else:
            file_dialogs.select_directory(
                self, self.tr("Where should the new folder go?"), lambda paths: self._export_to_directory(paths[0])
            )

    def _export_to_file(self, path: Path) -> None:
        """Export to `path`; its extension overrides the format, because a workbook named .csv cannot be opened."""
        options = self.options_form.get_options()
        self._start_export(path, replace(options, format=infer_format(path, options.format)))

    def _export_to_directory(self, parent_directory: Path) -> None:
        """Export to a new, uniquely named directory in `parent_directory`."""
        name = self.tr("{project}, sorted").format(project=self._project.path.stem)
        candidates = (parent_directory / (name if suffix == 1 else f"{name} ({suffix})") for suffix in count(1))
        self._start_export(
            next(candidate for candidate in candidates if not os.path.lexists(candidate)),
            self.options_form.get_options(),
        )

    def _start_export(self, path: Path, options: ExportOptions) -> None:
        project, document_keys = self._project, self._document_keys
        self.options_form.save_options()
        user_settings.set_value(_LAST_DIRECTORY_KEY, str(path.parent))
        self.error_label.set_message()
        self.stage_label.setText(self.tr("Exporting…"))
        self.progress_bar.setValue(0)
        self._set_busy(True)
        self._export_task = self._task_runner.start_task(
            lambda progress: exporting.export_documents(project, path, options, document_keys, progress),
            lambda result: self._show_result(result, path, options),
            owner=self,
            on_error=self.error_label.set_message,
            on_progress=lambda _, fraction: self.progress_bar.setValue(int(fraction * _PROGRESS_STEPS)),
            on_finished=lambda: self._set_busy(False),
        )

    def _set_busy(self, is_busy: bool) -> None:
        self._export_task = None
        self.stage_label.setVisible(is_busy)
        self.progress_bar.setVisible(is_busy)
        self.options_form.setEnabled(not is_busy)
        self.export_button.setEnabled(not is_busy)

    def _show_result(self, result: exporting.ExportResult, path: Path, options: ExportOptions) -> None:
        parent, output_directory = self.parentWidget(), path if options.format in DIRECTORY_FORMATS else path.parent
        self.accept()
        lines = result.format_lines()
        summary = "\n".join(lines[:_MAX_MESSAGE_LINES]) if result.details else " ".join(lines)
        message_box = show_information(parent, summary, str(path))
        if len(lines) > _MAX_MESSAGE_LINES:
            message_box.setDetailedText("\n".join(lines))
        open_button = message_box.addButton(self.tr("Open the folder"), QMessageBox.ButtonRole.ActionRole)
        open_button.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(output_directory)))
