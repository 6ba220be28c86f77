"""The dialog that edits a project's `Settings` and `Choice`, with the most used options on the first tab."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from pressmark.errors import PressmarkError
from pressmark.method_catalog import METHODS
from pressmark.project import Project, learning
from pressmark.project.schemes import qualify_title
from pressmark.settings import OPTIONS, Choice, Settings
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.dialogs.settings.embedding_group import EmbeddingGroup
from pressmark_app.gui.dialogs.settings.method_editors import ChoiceEditors
from pressmark_app.gui.dialogs.settings.options import OptionGroup
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets.basic import with_accessible_name


class SettingsDialog(BaseDialog):
    """Saves the changes as one undo step."""

    def __init__(self, project: Project, task_runner: TaskRunner, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(qualify_title(project, self.tr("Settings")))
        self._project, self._task_runner = project, task_runner
        available_methods = {*(learning.get_methods(project) or METHODS), project.choice.method}
        self.choice_editors = ChoiceEditors([name for name in METHODS if name in available_methods], self)
        collection = OptionGroup(self.tr("Your collection"), ("language", "depth"))
        self.embedding_group = EmbeddingGroup(task_runner)
        self.embedding_group.download_finished.connect(self.error_label.set_message)
        fields = OptionGroup(self.tr("Parts of a document"), [name for name in OPTIONS if name.endswith("_weight")])
        words = OptionGroup(self.tr("Words"), ("stemmer", "stop_words", "weighting", "max_words", "selection"))
        components = OptionGroup(self.tr("Components to train"), ("components",))
        tuning = OptionGroup(self.tr("Tuning"), ("tuning", "search"))
        self._groups = [collection, self.embedding_group, fields, words, components, tuning]
        grouped_names = {name for group in self._groups for name in group.editors}
        parameters = OptionGroup(self.tr("Parameters"), [name for name in OPTIONS if name not in grouped_names])
        self._groups.append(parameters)
        self.editors = {name: editor for group in self._groups for name, editor in group.editors.items()}

        self.tabs = with_accessible_name(QTabWidget(documentMode=True), self.tr("Kinds of settings"))
        self._add_tab(self.tr("&General"), collection, self.choice_editors.rule_group, self.embedding_group)
        self._add_tab(
            self.tr("M&ethods"), self.choice_editors.method_group, self.choice_editors.weight_group, components
        )
        self._add_tab(self.tr("&Text"), fields, words)
        self._add_tab(self.tr("&Advanced"), tuning, parameters)
        self.body.addWidget(self.tabs)
        self.save_button = self.add_primary_button(self.tr("Save"), self._save_settings)
        self.restore_button = self.button_box.addButton(
            self.tr("&Restore defaults"), QDialogButtonBox.ButtonRole.ResetRole
        )
        self.restore_button.clicked.connect(lambda: self._show_settings(Settings(), Choice()))
        self._show_settings(project.settings, project.choice)
        self.resize_to_text(120, 41)

    def _add_tab(self, title: str, *groups: QWidget) -> None:
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(4, 16, 4, 4)
        layout.setSpacing(18)
        for group in groups:
            layout.addWidget(group)
        layout.addStretch()
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFrameShape(scroll_area.Shape.NoFrame)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(page)
        self.tabs.addTab(scroll_area, title)

    def _show_settings(self, settings: Settings, choice: Choice) -> None:
        for group in self._groups:
            group.show_settings(settings)
        self.choice_editors.show_choice(choice)
        self.error_label.set_message()

    def _save_settings(self) -> None:
        project = self._project
        try:
            settings = Settings(**{name: value for group in self._groups for name, value in group.get_values().items()})
            choice = self.choice_editors.get_choice()
        except PressmarkError as error:
            self.error_label.set_message(str(error))
            return
        if (settings, choice) == (project.settings, project.choice):
            self.accept()
        else:
            changed_settings = None if settings == project.settings else settings
            self.run_and_accept(
                self._task_runner, lambda _: learning.update_settings(project, changed_settings, choice)
            )
