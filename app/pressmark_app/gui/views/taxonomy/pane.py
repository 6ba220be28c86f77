"""The side bar's category tree and its search field."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QWidget

from pressmark.known_schemes import is_classification
from pressmark.project import Change, browsing
from pressmark_app.gui.session import menus
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.taxonomy.model import ROW_BATCH_SIZE
from pressmark_app.gui.views.taxonomy.tree import TaxonomyTree
from pressmark_app.gui.widgets import basic, user_settings

MAX_INITIAL_ROWS = 40


class TaxonomyPane(QWidget):
    def __init__(self, session: ProjectSession, actions: ActionRegistry) -> None:
        super().__init__()
        self._session, self._project, self._actions = session, session.project, actions
        self._expanded_paths: set[tuple[str, ...]] = set()
        self._has_user_expansion = False  # the user has expanded or collapsed a branch
        self._expansions_by_scheme: dict[int, set[tuple[str, ...]]] = {}  # the user's, in the other schemes
        self.tree = TaxonomyTree(session)
        self.search_field = basic.SearchField(self.tr("Find a category"))
        self.empty_state = basic.EmptyStateOverlay(self.tree.viewport())
        layout = basic.create_vbox(self)
        layout.addLayout(
            basic.create_hbox(self.search_field, basic.create_tool_button(actions.add_category), margins=(8, 8, 6, 6))
        )
        layout.addLayout(basic.create_hbox(self.tree, margins=(4, 0, 4, 0)))
        self.tree.addAction(actions.delete_category)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)
        self.tree.expanded.connect(self._record_expansion)
        self.tree.collapsed.connect(self._record_expansion)
        self.search_field.textChanged.connect(self._apply_search)
        self.search_field.submitted.connect(self._select_first_row)
        for action in actions.category_orders.values():
            action.triggered.connect(self._apply_category_order)
        session.project_changed.connect(self._apply_project_change)
        session.scheme_switched.connect(self._apply_scheme_switch)
        self._reload_tree()

    def reveal_category(self, category_id: str) -> None:
        """Select the category and scroll to it; if its row is not loaded, search for its label to show it."""
        tree, taxonomy = self.tree, self._project.taxonomy
        if category_id not in taxonomy:
            return
        lineage = taxonomy.get_id_path(category_id)
        for query, id_path in (
            (self.search_field.text(), [category_id]),
            ("", lineage),
            (taxonomy[category_id].label, [category_id]),
        ):
            self.search_field.setText(query)
            if (index := tree.taxonomy_model.find_index(id_path)).isValid():
                tree.select_paths([id_path])
                tree.scrollTo(index)
                return

    def _apply_project_change(self, change: Change) -> None:
        if change.taxonomy_changed:
            scroll_position = self.tree.verticalScrollBar().value()
            self._reload_tree(keep_loaded_rows=True)
            self.tree.doItemsLayout()
            self.tree.verticalScrollBar().setValue(scroll_position)
        self.tree.viewport().update()

    def _apply_scheme_switch(self) -> None:
        if self._has_user_expansion:
            self._expansions_by_scheme[self._project.scheme_key] = self._expanded_paths
        self._project = self._session.project
        self._has_user_expansion = self._project.scheme_key in self._expansions_by_scheme
        self._expanded_paths = self._expansions_by_scheme.pop(self._project.scheme_key, set())
        self.tree.select_paths([])  # the same id denotes another category in the new scheme
        self.tree.taxonomy_model.set_scheme(self._project)
        self._reload_tree()

    def _apply_category_order(self) -> None:
        user_settings.set_value(
            "category order", next(name for name, action in self._actions.category_orders.items() if action.isChecked())
        )
        self._reload_tree()

    def _apply_search(self) -> None:
        self._reload_tree()

    def _reload_tree(self, *, keep_loaded_rows: bool = False) -> None:
        tree, taxonomy, query = self.tree, self._project.taxonomy, self.search_field.text().strip()
        id_paths = tree.get_selected_paths()
        matching_ids = (
            [category.id for category in browsing.find_categories(self._project, query, ROW_BATCH_SIZE)]
            if query
            else None
        )
        # A small taxonomy is usually in a deliberate order; a large one is usually ordered by id.
        roots = taxonomy.roots
        is_small = len(roots) <= MAX_INITIAL_ROWS and all(
            len(taxonomy.get_children(root)) <= ROW_BATCH_SIZE for root in roots
        )
        is_ordered = is_small or is_classification(self._project.scheme_name)
        order = user_settings.get_value("category order", "given" if is_ordered else "name")
        self._actions.category_orders.get(order, self._actions.category_orders["given"]).setChecked(True)
        tree.taxonomy_model.reload_rows(matching_ids, order, keep_loaded_rows=keep_loaded_rows)
        if not self._has_user_expansion and not query:
            self._expanded_paths = self._get_default_expanded_paths()
        tree.blockSignals(True)
        for id_path in self._expanded_paths if not query else ():
            tree.expand(tree.taxonomy_model.find_index(id_path))
        tree.blockSignals(False)
        tree.select_paths(id_paths)
        if not tree.selectedIndexes():  # the selected categories have new parents
            tree.select_paths([taxonomy.get_id_path(id_path[-1]) for id_path in id_paths if id_path[-1] in taxonomy])
        tree.selection_changed.emit()
        self._update_empty_state()

    def _get_default_expanded_paths(self) -> set[tuple[str, ...]]:
        """Return the id paths that expand as many whole levels as fit in MAX_INITIAL_ROWS.

        A single root is always expanded.
        """
        taxonomy, expanded_paths = self._project.taxonomy, set[tuple[str, ...]]()
        level: list[tuple[str, ...]] = [(root,) for root in taxonomy.roots[: MAX_INITIAL_ROWS + 1]]
        row_count = len(level)
        while next_level := [
            (*id_path, child) for id_path in level for child in taxonomy.get_children(id_path[-1])[:ROW_BATCH_SIZE]
        ]:
            row_count += len(next_level)
            if row_count > MAX_INITIAL_ROWS and (len(level) > 1 or expanded_paths):
                break
            expanded_paths.update(level)
            level = next_level
        return expanded_paths

    def _record_expansion(self, index: QModelIndex) -> None:
        if not self.search_field.text().strip():
            self._has_user_expansion, id_path = True, self.tree.taxonomy_model.get_id_path(index)
            if self.tree.isExpanded(index):
                self._expanded_paths.add(id_path)
            else:
                self._expanded_paths.discard(id_path)

    def _update_empty_state(self) -> None:
        if self.tree.taxonomy_model.root_ids:
            self.empty_state.hide()
        elif len(self._project.taxonomy):
            self.empty_state.show_message("", self.tr("No category has such a name, synonym or notation."))
        else:
            self.empty_state.show_message(
                self.tr("No categories yet"),
                self.tr("Load your taxonomy, thesaurus or list of subjects, or make categories as you go."),
                {
                    self.tr("Load taxonomy…"): self._actions.load_taxonomy.trigger,
                    self.tr("New category…"): self._actions.add_category.trigger,
                },
            )

    def _select_first_row(self) -> None:
        self.tree.setCurrentIndex(self.tree.taxonomy_model.index(0, 0))
        self.tree.setFocus()

    def _show_context_menu(self, point: QPoint) -> None:
        menus.create_context_menu(self, menus.get_category_entries(self._actions)).popup(
            self.tree.viewport().mapToGlobal(point)
        )
