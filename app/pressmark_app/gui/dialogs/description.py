"""The dialog that corrects a document's title and edits its note."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from pressmark.project import Project, describing
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets.forms import create_form_layout
from pressmark_app.gui.widgets.message_boxes import create_label


class DescriptionDialog(BaseDialog):
    """Saves the title and the note of the document `document_key` as one undo step."""

    def __init__(
        self, project: Project, task_runner: TaskRunner, document_key: int, parent: QWidget | None = None
    ) -> None:
        description = describing.get_description(project, document_key)
        super().__init__(parent)
        self.setWindowTitle(self.tr("Title and note"))
        self._project, self._task_runner, self._document_key = project, task_runner, document_key
        self.title_edit = QLineEdit(description.title, placeholderText=description.source_title)
        self.note_edit = QPlainTextEdit(tabChangesFocus=True, placeholderText=self.tr("What it shows, or is about"))
        self.note_edit.setPlainText(description.note)
        hint = self.tr("Both are searched, learned from and exported. Clear the title to get the file's own back.")
        form_layout = create_form_layout()
        form_layout.addRow(self.tr("&Title:"), self.title_edit)
        form_layout.addRow(self.tr("&Note:"), self.note_edit)
        form_layout.addRow("", create_label(hint, muted=True))
        self.body.addLayout(form_layout)
        self.save_button = self.add_primary_button(self.tr("Save"), self._save_description)
        self.title_edit.selectAll()
        self.title_edit.setFocus()
        self.resize_to_text(70, 16)

    def _save_description(self) -> None:
        title, note = self.title_edit.text(), self.note_edit.toPlainText()
        self.run_and_accept(
            self._task_runner, lambda _: describing.set_description(self._project, self._document_key, title, note)
        )
