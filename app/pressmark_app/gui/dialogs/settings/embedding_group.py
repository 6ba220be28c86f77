"""The settings of the sentence-embedding component, and the download of its model."""

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QStyle

from pressmark.embeddings.model_files import download_model, find_model
from pressmark_app.gui.dialogs.settings.options import OptionGroup
from pressmark_app.gui.session.task_runner import Task, TaskRunner, make_detachable
from pressmark_app.gui.widgets import file_dialogs
from pressmark_app.gui.widgets.message_boxes import create_label


class EmbeddingGroup(OptionGroup):
    download_finished = Signal()

    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__(QCoreApplication.translate("EmbeddingGroup", "Meaning"), ("meaning", "meaning_model"))
        directory_edit = self.editors["meaning_model"]
        assert isinstance(directory_edit, QLineEdit)
        self._directory_edit, self._task_runner = directory_edit, task_runner
        self._download_task: Task | None = None
        directory_edit.setPlaceholderText(self.tr("The standard model"))
        icon = self.style().standardIcon(QStyle.StandardPixmap.SP_DirOpenIcon)
        self.browse_action = directory_edit.addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        self.browse_action.setText(self.tr("Choose a folder"))
        self.browse_action.triggered.connect(self._prompt_for_directory)

        self.download_button, self.status_label = QPushButton(autoDefault=False), create_label(muted=True)
        self.download_button.clicked.connect(self._toggle_download)
        row = self.grid_layout.rowCount()
        self.grid_layout.addWidget(self.download_button, row, 1)
        self.grid_layout.addWidget(self.status_label, row, 2)
        self._reset_download_controls()
        task_runner.start_task(lambda _: find_model(), self._show_model_installed, owner=self, on_error=lambda _: None)

    def _prompt_for_directory(self) -> None:
        file_dialogs.select_directory(
            self, self.tr("Folder of a sentence model"), lambda paths: self._directory_edit.setText(str(paths[0]))
        )

    def _reset_download_controls(self) -> None:
        self._download_task = None
        self.download_button.setText(self.tr("Download the standard model"))
        self.status_label.setText(self.tr("For English; 23 MB from huggingface.co. Your documents stay here."))

    def _toggle_download(self) -> None:
        if self._download_task:
            self._download_task.cancel()
            return
        self.download_button.setText(self.tr("Stop the download"))
        self._download_task = self._task_runner.start_task(
            make_detachable(download_model),
            self._enable_embeddings,
            owner=self,
            on_error=self.status_label.setText,
            on_progress=lambda _, fraction: self.status_label.setText(self.tr("Downloading: {:.0%}").format(fraction)),
            on_finished=self._reset_download_controls,
        )

    def _enable_embeddings(self, model: object) -> None:
        self._show_model_installed(model)
        check_box = self.editors["meaning"]
        assert isinstance(check_box, QCheckBox)
        check_box.setChecked(True)
        self.download_finished.emit()

    def _show_model_installed(self, _: object) -> None:
        self.download_button.setEnabled(False)
        self.status_label.setText(self.tr("The standard model, for English, is on this computer."))
