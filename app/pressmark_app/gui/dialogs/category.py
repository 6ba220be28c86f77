"""The dialog that edits a category's name, notation, synonyms and scope note."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from pressmark.project import Project, editing
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets.forms import create_form_layout
from pressmark_app.gui.widgets.message_boxes import create_label


class CategoryDialog(BaseDialog):
    """Saves the changes to the category `category_id` as one undo step."""

    def __init__(
        self, project: Project, task_runner: TaskRunner, category_id: str, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Edit category"))
        self._project, self._task_runner, self._category = project, task_runner, project.taxonomy[category_id]
        category = self._category
        self.name_edit = QLineEdit(category.label)
        self.notation_edit = QLineEdit(
            category.notation, placeholderText=self.tr("A class number or code, if it has one")
        )
        self.synonyms_edit = QPlainTextEdit(tabChangesFocus=True, placeholderText=self.tr("One on each line"))
        self.synonyms_edit.setPlainText("\n".join(category.synonyms))
        self.scope_note_edit = QPlainTextEdit(tabChangesFocus=True, placeholderText=self.tr("What belongs here"))
        self.scope_note_edit.setPlainText(category.scope_note)
        self.never_suggest_box = QCheckBox(self.tr("Ne&ver suggest this category"))
        self.never_suggest_box.setChecked(category.never_suggest)

        form_layout = create_form_layout()
        if category.parents:
            form_layout.addRow(self.tr("Below:"), create_label(project.taxonomy.format_path(category.parents[0])))
        form_layout.addRow(self.tr("&Name:"), self.name_edit)
        form_layout.addRow(self.tr("N&otation:"), self.notation_edit)
        form_layout.addRow(self.tr("S&ynonyms:"), self.synonyms_edit)
        form_layout.addRow(
            "", create_label(self.tr("Pressmark looks for the name and its synonyms in the text."), muted=True)
        )
        form_layout.addRow(self.tr("S&cope note:"), self.scope_note_edit)
        form_layout.addRow("", self.never_suggest_box)
        form_layout.addRow("", create_label(self.tr("You can still file documents in it yourself."), muted=True))
        self.body.addLayout(form_layout)
        self.save_button = self.add_primary_button(self.tr("Save"), self._save_category)
        self.name_edit.textChanged.connect(lambda: self.error_label.set_message())
        self.name_edit.selectAll()
        self.name_edit.setFocus()
        self.resize_to_text(70, 27)

    def _save_category(self) -> None:
        edit = partial(
            editing.edit_category,
            self._project,
            self._category.id,
            label=self.name_edit.text(),
            notation=self.notation_edit.text(),
            synonyms=self.synonyms_edit.toPlainText().splitlines(),
            scope_note=self.scope_note_edit.toPlainText(),
            never_suggest=self.never_suggest_box.isChecked(),
        )
        self.name_edit.setFocus()  # only the name can fail validation
        self.run_and_accept(self._task_runner, lambda _: edit())
