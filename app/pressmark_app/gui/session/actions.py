"""The QActions of the main window, with their texts and shortcuts."""

import sys

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QWidget

from pressmark_app.gui.widgets import message_boxes, theme

_StandardKey = QKeySequence.StandardKey


class ActionRegistry(QObject):
    """Owns every action. Views and controllers connect and enable the actions that they handle."""

    scheme_suffix_changed = Signal(str)  # for menu titles; see `show_scheme_name`

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.project_actions: list[QAction] = []  # actions that require an open project
        self._create_general_actions()
        self.project_actions.clear()
        self._create_project_actions()
        self._create_document_actions()
        self._create_category_actions()
        self._create_scheme_actions()

    def show_scheme_name(self, name: str) -> None:
        """Append `name` to the texts of the actions that apply to the current scheme; "" if there is only one."""
        suffix = f" ({message_boxes.escape_mnemonics(name)})" if name else ""
        for action, text in self._scheme_action_texts.items():
            action.setText(text.removesuffix("…") + suffix + "…" * text.endswith("…"))
        for action in (self.next_scheme, self.remove_scheme):
            action.setVisible(bool(name))
        self.scheme_suffix_changed.emit(suffix)

    def _create_general_actions(self) -> None:
        create = self._create_action
        self.new_project = create(self.tr("&New project…"), _StandardKey.New)
        self.open_project = create(self.tr("&Open project…"), _StandardKey.Open)
        self.open_sample = create(self.tr("Open the &sample collection"))
        self.add_directory = create(
            self.tr("&Add folder…"),
            "Ctrl+I",
            "add-folder",
            self.tr("Read every document in a folder and its subfolders."),
        )
        self.add_files = create(
            self.tr("Add &files…"), "Ctrl+Shift+I", "add-files", self.tr("Read the documents in some files.")
        )
        self.load_taxonomy = create(
            self.tr("&Load taxonomy…"),
            "Ctrl+L",
            "taxonomy",
            self.tr("Read the categories to sort into, or a new version of them."),
        )
        self.quit = create(self.tr("&Quit"), "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.show_guide = create(self.tr("&Guide"), _StandardKey.HelpContents)
        self.show_shortcuts = create(self.tr("&Keyboard shortcuts"))
        self.install_desktop_entry = create(self.tr("Add Pressmark to the application &menu"))
        self.show_about = create(self.tr("&About Pressmark"))
        self.show_about.setMenuRole(QAction.MenuRole.AboutRole)
        self.color_schemes = {
            "system": create(self.tr("As the &system")),
            "light": create(self.tr("&Light")),
            "dark": create(self.tr("&Dark")),
        }
        self._make_exclusive_group(*self.color_schemes.values())

    def _create_project_actions(self) -> None:
        create = self._create_action
        self.add_with_options = create(self.tr("Add with o&ptions…"))
        self.show_import_report = create(self.tr("Last import &report…"))
        self.read_scans = create(self.tr("Rea&d scanned pages"))
        self.save = create(self.tr("Save"), _StandardKey.Save)
        self.save_as = create(self.tr("Sa&ve as…"), "Ctrl+Shift+S")
        self.save_backup = create(self.tr("Save a &backup copy…"))
        self.export = create(
            self.tr("&Export…"), "Ctrl+E", "export", self.tr("Save the sorting as a table, or as folders.")
        )
        self.close_project = create(self.tr("&Close project"), _StandardKey.Close)
        self.undo = create(self.tr("&Undo"), _StandardKey.Undo, "undo")
        self.redo = create(self.tr("&Redo"), _StandardKey.Redo, "redo")
        self.search = create(self.tr("&Search documents"), _StandardKey.Find)
        self.find_category = create(self.tr("Find a cate&gory"), "Ctrl+Shift+F")
        self.train = create(
            self.tr("&Train"), "Ctrl+T", "train", self.tr("Learn from what is sorted, and suggest for the rest.")
        )
        self.auto_train = create(self.tr("&Keep learning as I work"))
        self.auto_train.setCheckable(True)
        self.sort_automatically = create(
            self.tr("Sort &automatically…"),
            "Ctrl+Shift+T",
            "automatic",
            self.tr("File at once all that Pressmark is sure of."),
        )
        self.select_label_scheme = create(self.tr("&Label scheme…"))
        self.edit_settings = create(self.tr("&Settings…"), "Ctrl+,")
        self.edit_settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        self.show_sorting = create(self.tr("&Sort"), "Ctrl+1")
        self.show_quality = create(
            self.tr("&Quality"), "Ctrl+2", hint=self.tr("See how far the suggestions can be trusted.")
        )
        self._make_exclusive_group(self.show_sorting, self.show_quality)
        self.refresh_list = create(
            self.tr("&Refresh the list"),
            _StandardKey.Refresh,
            "refresh",
            self.tr("Take out what no longer belongs here."),
        )
        self.show_thumbnails = create(
            self.tr("&Thumbnails"), "Ctrl+3", "thumbnails", self.tr("Show the documents as pictures.")
        )
        self.show_thumbnails.setCheckable(True)
        self.category_orders = {
            "given": create(self.tr("As in the &taxonomy")),
            "name": create(self.tr("By &name")),
            "size": create(self.tr("&Most documents first")),
        }
        self._make_exclusive_group(*self.category_orders.values())
        self.reset_layout = create(self.tr("Reset the la&yout"))

    def _create_document_actions(self) -> None:
        create = self._create_action
        self.accept = create(
            self.tr("&Accept"), "A", "accept", self.tr("Confirm the suggestions in bold, and go on to the next.")
        )
        self.reject = create(
            self.tr("&Reject"), "R", "reject", self.tr("Turn down the suggestions in bold; they do not return.")
        )
        self.defer = create(self.tr("&Later"), "L", "later", self.tr("Put it aside, and go on to the next."))
        self.mark_done = create(
            self.tr("&Done"), "D", "sorted", self.tr("Keep just the ticked categories, and go on to the next.")
        )
        self.mark_no_category = create(
            self.tr("Fits n&o category"), "X", "fits-none", self.tr("It belongs nowhere; go on to the next.")
        )
        self.mark_no_category.setIconText(self.tr("Fits none"))
        self.reopen = create(self.tr("Review a&gain"), "G")
        self.file_documents = create(
            self.tr("&File under…"), "F", "label", self.tr("Add any category, by typing part of its name.")
        )
        self.file_documents.setIconText(self.tr("File under…"))
        self.move_documents = create(self.tr("&Move to…"), "M")
        self.remove_label = create(self.tr("Take o&ut of a category…"), "U")
        self.toggle_suggestions = [
            create(self.tr("Tick category {number}").format(number=key), key) for key in "123456789"
        ]
        for action in (
            self.accept,
            self.reject,
            self.defer,
            self.mark_done,
            self.mark_no_category,
            *self.toggle_suggestions,
        ):
            action.setAutoRepeat(False)  # auto-repeat would apply the decision to unread documents
        self.next_document = create(self.tr("&Next document"), "N")
        self.previous_document = create(self.tr("&Previous document"), "P")
        self.select_all = create(self.tr("Select &all documents"), _StandardKey.SelectAll)
        self.copy_titles = create(self.tr("&Copy titles"), _StandardKey.Copy, is_widget_scoped=True)
        self.remove_documents = create(self.tr("R&emove from the project…"), _StandardKey.Delete, is_widget_scoped=True)
        self.edit_description = create(
            self.tr("Title and &note…"), "E", hint=self.tr("Correct its title, or add a note.")
        )
        self.open_file = create(self.tr("&Open file"), "O", hint=self.tr("Open its file in the usual program."))
        self.show_in_directory = create(self.tr("Show in &folder"), "Shift+O")
        self.list_same_file = create(self.tr("List all from the same f&ile"))
        self.correct_finding = create(self.tr("Correct it"), "C")
        self.select_set = create(self.tr("Select the set"), "S")
        self.dismiss_finding = create(self.tr("Keep it as it is"), "K")
        self.check_all = create(self.tr("Check all labels"))
        self.restore_findings = create(self.tr("Bring back dismissed findings"))

    def _create_category_actions(self) -> None:
        create = self._create_action
        self.add_category = create(self.tr("&New category…"), "Ctrl+Shift+N", "plus")
        self.add_subcategory = create(self.tr("New s&ubcategory…"))
        self.add_category_list = create(self.tr("New categories from a l&ist…"))
        self.rename_category = create(self.tr("&Rename…"), "F2")
        self.edit_category = create(self.tr("S&ynonyms and details…"))
        self.never_suggest = create(self.tr("Never su&ggest"))
        self.never_suggest.setCheckable(True)
        self.move_category = create(self.tr("Move &below…"))
        self.move_to_top = create(self.tr("Move to the &top level"))
        self.merge_category = create(self.tr("&Merge into…"))
        self.delete_category = create(self.tr("&Delete…"), _StandardKey.Delete, is_widget_scoped=True)
        self.select_label_language = create(self.tr("Label languag&e…"))
        self.lock_vocabulary = create(self.tr("Loc&k the vocabulary"), hint=self.tr("No category can be added."))
        self.lock_vocabulary.setCheckable(True)
        self.single_label = create(
            self.tr("One category &per document"), hint=self.tr("Filing under another replaces the first.")
        )
        self.single_label.setCheckable(True)
        self.save_taxonomy = create(self.tr("&Save taxonomy as…"))

    def _create_scheme_actions(self) -> None:
        create = self._create_action
        self.add_scheme = create(self.tr("&Add a scheme…"))
        self.remove_scheme = create(self.tr("Remove the s&cheme…"))
        self.set_source_code = create(self.tr("Source c&ode…"))
        self.next_scheme = create(self.tr("&Next scheme"), "T")
        self._scheme_action_texts = {
            action: action.text()
            for action in (
                self.load_taxonomy,
                self.save_taxonomy,
                self.sort_automatically,
                self.select_label_scheme,
                self.edit_settings,
                self.show_quality,
                self.set_source_code,
                self.remove_scheme,
            )
        }

    def _create_action(
        self,
        text: str,
        shortcut: str | _StandardKey = "",
        icon_name: str = "",
        hint: str = "",
        is_widget_scoped: bool = False,
    ) -> QAction:
        """Return a new action.

        If `is_widget_scoped` is true, its shortcut works only in the widget that the caller adds it to.
        """
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(shortcut)] if isinstance(shortcut, str) else _get_key_bindings(shortcut))
        action.setIconText(action.iconText().removesuffix("…"))
        action.setMenuRole(QAction.MenuRole.NoRole)
        if icon_name:
            action.setIcon(theme.get_icon(icon_name))
        shortcut_text = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(
            message_boxes.format_tooltip(
                f"{action.iconText()} ({shortcut_text})" if shortcut_text else action.iconText(), hint
            )
        )
        if is_widget_scoped:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        else:
            self._window.addAction(action)
        self.project_actions.append(action)
        return action

    def _make_exclusive_group(self, *actions: QAction) -> None:
        group = QActionGroup(self)
        for action in actions:
            action.setCheckable(True)
            group.addAction(action)


def _get_key_bindings(key: _StandardKey) -> list[QKeySequence]:
    """Return the platform's bindings for `key`.

    On macOS, the key labelled Delete sends Backspace, and the Finder deletes with Command+Backspace.
    """
    is_macos_delete = key == _StandardKey.Delete and sys.platform == "darwin"
    return [QKeySequence("Backspace"), QKeySequence("Ctrl+Backspace")] * is_macos_delete + QKeySequence.keyBindings(key)
