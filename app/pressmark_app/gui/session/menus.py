"""Layout of the menu bar, the context menus and the tool bar."""

from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from pressmark_app.gui.session.actions import ActionRegistry

type MenuEntry = QAction | QMenu | None  # None is a separator


def get_document_entries(actions: ActionRegistry) -> list[MenuEntry]:
    return [
        actions.accept,
        actions.reject,
        actions.defer,
        actions.mark_done,
        actions.mark_no_category,
        actions.reopen,
        None,
        actions.file_documents,
        actions.move_documents,
        actions.remove_label,
    ]


def get_file_entries(actions: ActionRegistry) -> list[QAction]:
    return [actions.edit_description, actions.open_file, actions.show_in_directory]


def get_category_entries(actions: ActionRegistry) -> list[MenuEntry]:
    edit_actions = [actions.rename_category, actions.edit_category, actions.never_suggest]
    return [
        actions.add_category,
        actions.add_subcategory,
        actions.add_category_list,
        None,
        *edit_actions,
        None,
        actions.move_category,
        actions.move_to_top,
        actions.merge_category,
        None,
        actions.delete_category,
    ]


def populate_menu(menu: QMenu, entries: Iterable[MenuEntry]) -> QMenu:
    """Append `entries` to `menu` and return it."""
    for entry in entries:
        if isinstance(entry, QMenu):
            menu.addMenu(entry)
        elif entry:
            menu.addAction(entry)
        else:
            menu.addSeparator()
    return menu


def create_context_menu(parent: QWidget, entries: Iterable[MenuEntry]) -> QMenu:
    """Return a menu of `entries` that is deleted when it closes."""
    menu = populate_menu(QMenu(parent), entries)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


class MenuBar(QMenuBar):
    def __init__(self, actions: ActionRegistry) -> None:
        super().__init__()
        self.recent_menu = QMenu(self.tr("Open recen&t"), self)
        appearance_menu = populate_menu(QMenu(self.tr("&Appearance"), self), actions.color_schemes.values())
        order_menu = populate_menu(QMenu(self.tr("&Order of categories"), self), actions.category_orders.values())
        import_actions = [
            actions.add_directory,
            actions.add_files,
            actions.add_with_options,
            actions.show_import_report,
            actions.read_scans,
        ]
        save_actions = [actions.export, actions.save_as, actions.save_backup]
        audit_actions = [
            actions.correct_finding,
            actions.select_set,
            actions.dismiss_finding,
            actions.check_all,
            actions.restore_findings,
        ]
        taxonomy_title = self.tr("&Taxonomy")
        menus: dict[str, list[MenuEntry]] = {
            self.tr("&File"): [
                actions.new_project,
                actions.open_project,
                self.recent_menu,
                actions.open_sample,
                None,
                *import_actions,
                None,
                *save_actions,
                None,
                actions.close_project,
                actions.quit,
            ],
            self.tr("&Edit"): [
                actions.undo,
                actions.redo,
                None,
                *get_file_entries(actions),
                actions.list_same_file,
                None,
                actions.copy_titles,
                actions.select_all,
                actions.remove_documents,
                None,
                actions.search,
                actions.find_category,
            ],
            self.tr("&Review"): [
                *get_document_entries(actions),
                None,
                *audit_actions,
                None,
                actions.next_document,
                actions.previous_document,
            ],
            taxonomy_title: [
                actions.load_taxonomy,
                actions.save_taxonomy,
                actions.select_label_language,
                actions.set_source_code,
                actions.lock_vocabulary,
                actions.single_label,
                None,
                *get_category_entries(actions),
                None,
                actions.add_scheme,
                actions.remove_scheme,
            ],
            self.tr("&Model"): [
                actions.train,
                actions.auto_train,
                actions.sort_automatically,
                None,
                actions.select_label_scheme,
                actions.edit_settings,
            ],
            self.tr("&View"): [
                actions.show_sorting,
                actions.show_quality,
                actions.next_scheme,
                None,
                actions.show_thumbnails,
                actions.refresh_list,
                None,
                order_menu,
                appearance_menu,
                actions.reset_layout,
            ],
            self.tr("&Help"): [
                actions.show_guide,
                actions.show_shortcuts,
                None,
                actions.install_desktop_entry,
                None,
                actions.show_about,
            ],
        }
        created_menus = {title: populate_menu(self.addMenu(title), entries) for title, entries in menus.items()}
        self.taxonomy_menu, self._taxonomy_title = created_menus[taxonomy_title], taxonomy_title
        actions.scheme_suffix_changed.connect(self._show_scheme_suffix)

    def _show_scheme_suffix(self, suffix: str) -> None:
        self.taxonomy_menu.setTitle(self._taxonomy_title + suffix)


def create_tool_bar(actions: ActionRegistry) -> QToolBar:
    tool_bar = QToolBar(QCoreApplication.translate("ToolBar", "Tools"), movable=False)
    tool_bar.setAccessibleName(tool_bar.windowTitle())
    tool_bar.setIconSize(QSize(20, 20))
    tool_bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool_bar.toggleViewAction().setVisible(False)
    for group in (
        [actions.add_directory, actions.add_files, actions.load_taxonomy],
        [actions.train, actions.sort_automatically],
        [actions.export],
    ):
        tool_bar.addActions(group)
        tool_bar.addSeparator()
    tool_bar.addActions([actions.undo, actions.redo])
    spacer = QWidget()
    spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    tool_bar.addWidget(spacer)
    tool_bar.addActions([actions.show_sorting, actions.show_quality])
    for button in tool_bar.findChildren(QToolButton):
        if button.defaultAction() in (actions.undo, actions.redo):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        elif button.defaultAction() in (actions.show_sorting, actions.show_quality):
            button.setObjectName("tab")
    return tool_bar
