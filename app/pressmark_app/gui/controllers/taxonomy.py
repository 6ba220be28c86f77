"""Handles the actions that edit or save the taxonomy."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from pressmark.languages import LANGUAGES, normalise_code
from pressmark.project import Change, Project, editing, revising, scheme_options
from pressmark.taxonomy import Category
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.taxonomy.category_picker import CategoryPicker
from pressmark_app.gui.views.taxonomy.pane import TaxonomyPane
from pressmark_app.gui.widgets import drag_and_drop, file_dialogs, message_boxes


class TaxonomyController(QObject):
    def __init__(self, session: ProjectSession, actions: ActionRegistry, pane: TaxonomyPane) -> None:
        super().__init__(pane)
        self._session, self._actions, self._pane = session, actions, pane
        for action, slot in (
            (actions.add_category, self._add_root_category),
            (actions.add_subcategory, self._add_subcategory),
            (actions.add_category_list, self._open_list_dialog),
            (actions.rename_category, self._rename_category),
            (actions.edit_category, self._open_category_dialog),
            (actions.never_suggest, self._toggle_never_suggest),
            (actions.move_category, self._prompt_for_parent),
            (actions.move_to_top, self._move_to_top),
            (actions.merge_category, self._merge_category),
            (actions.delete_category, self._confirm_deletion),
            (actions.select_label_language, self._select_label_language),
            (actions.lock_vocabulary, self._toggle_lock),
            (actions.single_label, self._toggle_single_label),
            (actions.save_taxonomy, self._save_taxonomy),
        ):
            action.triggered.connect(slot)
        pane.tree.categories_dropped.connect(self._move_categories)
        pane.tree.selection_changed.connect(self.update_actions)

    @property
    def _selected_categories(self) -> list[Category]:
        return [
            self._pane.tree.taxonomy_model.taxonomy[category_id] for category_id in self._pane.tree.get_selected_ids()
        ]

    def update_actions(self) -> None:
        actions, project = self._actions, self._session.project
        is_editable = not project.read_only and not actions.show_quality.isChecked()
        selected = self._selected_categories if is_editable else []
        is_locked = scheme_options.is_locked(project)
        for action in (
            actions.rename_category,
            actions.edit_category,
            actions.never_suggest,
            actions.merge_category,
        ):
            action.setEnabled(len(selected) == 1)
        actions.add_subcategory.setEnabled(len(selected) == 1 and not is_locked)
        actions.add_category.setEnabled(is_editable and not is_locked)
        actions.add_category_list.setEnabled(is_editable and not is_locked)
        actions.lock_vocabulary.setEnabled(is_editable and (is_locked or bool(len(project.taxonomy))))
        actions.lock_vocabulary.setChecked(is_locked)
        actions.single_label.setEnabled(is_editable)
        actions.single_label.setChecked(scheme_options.is_single_label(project))
        actions.move_category.setEnabled(bool(selected))
        actions.delete_category.setEnabled(bool(selected))
        actions.move_to_top.setEnabled(any(category.parents for category in selected))
        actions.never_suggest.setChecked(len(selected) == 1 and selected[0].never_suggest)
        actions.select_label_language.setEnabled(is_editable and bool(len(project.taxonomy)))
        actions.save_taxonomy.setEnabled(bool(len(project.taxonomy)))

    def _run_operation(self, operation: Callable[[Project], Change | None], message: str) -> None:
        """Run `operation`, and post `message` if it changed the project."""
        self._session.run_operation(
            operation, lambda change: self._session.status_message_posted.emit(message if change else "")
        )

    def _toggle_lock(self) -> None:
        locked = not scheme_options.is_locked(self._session.project)
        message = self.tr("The vocabulary is locked.") if locked else self.tr("Categories can be added.")
        self._run_operation(lambda project: scheme_options.set_locked(project, locked), message)

    def _toggle_single_label(self) -> None:
        is_single = not scheme_options.is_single_label(self._session.project)
        message = (
            self.tr("A document gets one category.") if is_single else self.tr("A document may get several categories.")
        )
        self._run_operation(lambda project: scheme_options.set_single_label(project, is_single), message)

    def _add_root_category(self) -> None:
        self._prompt_for_name(self.tr("New category"), "", lambda name: self._create_category(name, None))

    def _add_subcategory(self) -> None:
        parent = self._selected_categories[0]
        title = self.tr("New category below “{name}”").format(name=parent.label)
        self._prompt_for_name(title, "", lambda name: self._create_category(name, parent.id))

    def _create_category(self, name: str, parent_id: str | None) -> None:
        def reveal_category(category_id: str) -> None:
            self._pane.reveal_category(category_id)
            self._session.status_message_posted.emit(
                self.tr("Drag documents onto “{name}” to file them there.").format(name=name)
            )

        self._session.run_operation(lambda project: editing.add_category(project, name, parent_id), reveal_category)

    def _open_list_dialog(self) -> None:
        from pressmark_app.gui.dialogs.category_list import CategoryListDialog

        def reveal_categories() -> None:
            if added_ids:
                self._pane.reveal_category(added_ids[0])
            session.status_message_posted.emit(self.tr("Categories added: {count:,}.").format(count=len(added_ids)))

        session, selected = self._session, self._selected_categories
        dialog = CategoryListDialog(session.project, session.task_runner, next(iter(selected), None), self._pane)
        added_ids = dialog.added_ids
        dialog.accepted.connect(reveal_categories)
        session.open_dialog(dialog)

    def _rename_category(self) -> None:
        category = self._selected_categories[0]

        def apply_name(name: str) -> None:
            message = self.tr("Renamed “{old}” to “{new}”.").format(old=category.label, new=name.strip())
            self._run_operation(lambda project: editing.edit_category(project, category.id, label=name), message)

        self._prompt_for_name(self.tr("Rename"), category.label, apply_name)

    def _prompt_for_name(self, title: str, initial_name: str, on_entered: Callable[[str], object]) -> None:
        dialog = QInputDialog(self._pane)
        dialog.setWindowTitle(title)
        dialog.setLabelText(self.tr("Name:"))
        dialog.setTextValue(initial_name)
        dialog.resize(400, 0)
        dialog.textValueSelected.connect(on_entered)
        self._session.open_dialog(dialog)

    def _open_category_dialog(self) -> None:
        from pressmark_app.gui.dialogs.category import CategoryDialog

        session = self._session
        session.open_dialog(
            CategoryDialog(session.project, session.task_runner, self._selected_categories[0].id, self._pane)
        )

    def _toggle_never_suggest(self) -> None:
        category = self._selected_categories[0]
        never_suggest = not category.never_suggest
        message = (
            self.tr("“{name}” will not be suggested.") if never_suggest else self.tr("“{name}” may be suggested again.")
        )
        message = message.format(name=category.label)
        self._run_operation(
            lambda project: editing.edit_category(project, category.id, never_suggest=never_suggest), message
        )

    def _prompt_for_parent(self) -> None:
        payload = drag_and_drop.CategoryPayload(self._pane.tree.get_selected_ids(), None)
        question = self.tr("Move {names} below:").format(names=self._describe_selection())
        picker = CategoryPicker(
            self._session, question, self.tr("Move"), lambda _, parent_id: self._move_categories(payload, parent_id)
        )
        self._session.open_dialog(picker)

    def _move_to_top(self) -> None:
        self._move_categories(drag_and_drop.CategoryPayload(self._pane.tree.get_selected_ids(), None), None)

    def _move_categories(self, payload: drag_and_drop.CategoryPayload, parent_id: str | None) -> None:
        def reveal_category(change: Change | None) -> None:
            taxonomy = self._session.project.taxonomy
            if change and payload.ids[0] in taxonomy:
                self._pane.reveal_category(payload.ids[0])
                self._session.status_message_posted.emit(
                    self.tr("Moved: {path}").format(path=taxonomy.format_path(payload.ids[0]))
                )

        self._session.run_operation(
            lambda project: editing.move_categories(project, payload.ids, parent_id, payload.source_parent_id),
            reveal_category,
        )

    def _merge_category(self) -> None:
        source = self._selected_categories[0]

        def merge_into(_: int, target_id: str) -> None:
            self._session.run_operation(
                lambda project: editing.merge_category(project, source.id, target_id),
                lambda _: reveal_target(target_id),
            )

        def reveal_target(target_id: str) -> None:
            self._pane.reveal_category(target_id)
            self._pane.tree.category_selected.emit(target_id)
            if target_id in (taxonomy := self._session.project.taxonomy):
                message = self.tr("Merged “{name}” into “{target}”.")
                self._session.status_message_posted.emit(
                    message.format(name=source.label, target=taxonomy[target_id].label)
                )

        question = self.tr("Merge {names} into the category below. Its documents, subcategories and names go there.")
        picker = CategoryPicker(
            self._session, question.format(names=self._describe_selection()), self.tr("Merge"), merge_into
        )
        self._session.open_dialog(picker)

    def _confirm_deletion(self) -> None:
        def delete_categories(recursive: bool) -> None:
            self._run_operation(lambda project: editing.delete_categories(project, category_ids, recursive), message)

        project, category_ids = self._session.project, self._pane.tree.get_selected_ids()
        message = self.tr("Deleted {names}.").format(names=self._describe_selection())
        warning = self.tr("Labels that documents lose: {count:,}.").format(
            count=editing.count_affected_labels(project, category_ids)
        )
        buttons: dict[str, Callable[[], object]] = {self.tr("Delete"): lambda: delete_categories(False)}
        if any(project.taxonomy.get_children(category_id) for category_id in category_ids):
            warning += " " + self.tr("The subcategories move up a level; deleted too, they make it {count:,}.").format(
                count=editing.count_affected_labels(project, category_ids, recursive=True)
            )
            buttons[self.tr("Delete with subcategories")] = lambda: delete_categories(True)
        question = self.tr("Delete {names}?").format(names=self._describe_selection())
        message_boxes.ask_question(
            self._pane, question, f"{warning} {self.tr('The documents stay, and you can undo this.')}", buttons
        )

    def _describe_selection(self) -> str:
        selected = self._selected_categories
        return message_boxes.format_count(len(selected), f"“{selected[0].label}”", self.tr("{count} categories"))

    def _select_label_language(self) -> None:
        project = self._session.project
        self._session.task_runner.start_task(
            lambda _: revising.list_label_languages(project),
            self._prompt_for_label_language,
            title=self.tr("Looking for languages"),
        )

    def _prompt_for_label_language(self, codes: list[str]) -> None:
        def apply_language(name: str) -> None:
            message = self.tr("Label language: {name}.").format(name=name)
            self._run_operation(lambda project: revising.set_label_language(project, codes_by_name[name]), message)

        if len(codes) < 2:
            message_boxes.show_information(self._pane, self.tr("The taxonomy has labels in only one language."))
            return
        names_by_code = {"": self.tr("As the documents")} | {code: LANGUAGES.get(code, code) for code in codes}
        codes_by_name = {name: code for code, name in names_by_code.items()}
        current_code = normalise_code(revising.get_label_language(self._session.project))
        dialog = QInputDialog(self._pane)
        dialog.setWindowTitle(self.tr("Label language"))
        dialog.setLabelText(self.tr("Name the categories in:"))
        dialog.setComboBoxItems(list(codes_by_name))
        dialog.setTextValue(names_by_code.get(current_code, names_by_code[""]))
        dialog.textValueSelected.connect(apply_language)
        self._session.open_dialog(dialog)

    def _save_taxonomy(self) -> None:
        project = self._session.project

        def write_file(path: Path) -> None:
            self._session.task_runner.start_task(
                lambda progress: revising.save_taxonomy(project, path, progress),
                lambda _: self._session.status_message_posted.emit(
                    self.tr("Saved the taxonomy as {path}").format(path=path)
                ),
                title=self.tr("Saving the taxonomy"),
            )

        file_types = {".ttl": self.tr("SKOS in Turtle"), ".csv": self.tr("CSV table")}
        name = self.tr("{project} taxonomy").format(project=project.path.stem)
        file_dialogs.select_save_path(
            self._pane, self.tr("Save the taxonomy"), name, file_types, write_file, other_suffixes=(".tsv",)
        )
