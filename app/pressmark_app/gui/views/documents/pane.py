"""The middle pane: the current document list, its search field and its table."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QSizePolicy, QStackedWidget, QWidget

from pressmark.numeric.array_types import IntArray
from pressmark.project import Change, Project, browsing, schemes
from pressmark.project.browsing import View
from pressmark_app.gui.session import menus
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import filter_list
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.views.documents.table import DocumentTable
from pressmark_app.gui.views.documents.thumbnail_grid import ThumbnailGrid
from pressmark_app.gui.widgets import basic, message_boxes, user_settings

SEARCH_DEBOUNCE_MS = 150


class DocumentPane(QWidget):
    """A document that leaves the list keeps its row, greyed out, until the list is refreshed."""

    view_changed = Signal()

    def __init__(self, session: ProjectSession, actions: ActionRegistry) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.view = View()
        self._batch_title = ""
        self.table = DocumentTable(session)
        self.thumbnail_grid, self._view_stack = ThumbnailGrid(session, self.table), QStackedWidget()
        self.search_field = basic.SearchField(self.tr("Search"))
        self.banner, self.empty_state = basic.Banner(), basic.EmptyStateOverlay(self.table.viewport())
        self.title_label = basic.ElidedLabel(basic.create_heading("", 1.15).font())
        self.count_label = message_boxes.create_label(muted=True, wrap=False)
        self.filed_check_box = QCheckBox(self.tr("Filed"))
        self.suggested_check_box = QCheckBox(self.tr("Suggested"))
        self._refresh_button = basic.create_tool_button(actions.refresh_list)
        self._search_timer = QTimer(self, singleShot=True, interval=SEARCH_DEBOUNCE_MS)
        self._build_layout()
        self._search_timer.timeout.connect(self._apply_filters)
        self.search_field.textChanged.connect(self._restart_search_timer)
        self.search_field.submitted.connect(self._focus_results)
        for check_box in (self.filed_check_box, self.suggested_check_box):
            check_box.setChecked(True)
            check_box.toggled.connect(self._apply_filters)
        self.table.header.sortIndicatorChanged.connect(self._sort_by_column)
        actions.show_thumbnails.setEnabled(True)
        actions.show_thumbnails.setChecked(user_settings.get_value("thumbnails", False))
        actions.show_thumbnails.toggled.connect(self._switch_view)
        actions.refresh_list.triggered.connect(self.refresh_list)
        session.project_changed.connect(self._apply_project_change)
        session.scheme_switched.connect(self._apply_scheme_switch)
        session.task_runner.tasks_changed.connect(self._update_empty_state)
        self.table.header.adapt_to_project(self._project)

    @property
    def _project(self) -> Project:
        return self._session.project

    @property
    def _view_scheme(self) -> Project:
        """The scheme of the view's category, which stays open when the current scheme changes."""
        return self._project if self.view.scheme_key is None else self._project.select_scheme(self.view.scheme_key)

    def _build_layout(self) -> None:
        self.search_field.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.search_field.setFixedWidth(26 * self.fontMetrics().horizontalAdvance("0"))
        self.search_field.setToolTip(
            message_boxes.format_tooltip(self.tr("Finds words in titles, texts, authors, dates and shelfmarks."))
        )
        self.filed_check_box.setToolTip(
            message_boxes.format_tooltip(self.tr("Documents that are filed in or below this category."))
        )
        self.suggested_check_box.setToolTip(
            message_boxes.format_tooltip(self.tr("Documents that Pressmark would file here."))
        )
        for view in (self.table, self.thumbnail_grid):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(self._show_context_menu)
            view.addActions([self._actions.remove_documents, self._actions.copy_titles])
            self._view_stack.addWidget(view)
        header_widgets = (
            self.title_label,
            self.count_label,
            self._refresh_button,
            None,
            self.filed_check_box,
            self.suggested_check_box,
            self.search_field,
            basic.create_tool_button(self._actions.show_thumbnails),
        )
        self._layout = layout = basic.create_vbox(self)
        layout.addLayout(basic.create_hbox(*header_widgets, margins=(10, 8, 8, 8)))
        for widget in (self.banner, basic.create_separator(), self._view_stack):
            layout.addWidget(widget)

    def _switch_view(self, shows_thumbnails: bool) -> None:
        user_settings.set_value("thumbnails", shows_thumbnails)
        self._update_current_view()
        if (row := self.table.get_current_row()) is not None:
            self.table.scroll_to_row(row)
        self.table.setFocus()

    def _update_current_view(self) -> None:
        """Show the thumbnails if they are requested and there are rows; the table displays the empty state."""
        shows_thumbnails = self._actions.show_thumbnails.isChecked() and self.table.document_model.rowCount()
        view = self.thumbnail_grid if shows_thumbnails else self.table
        if view is not self._view_stack.currentWidget():
            # Controllers give the focus to the table, and test whether it has it.
            had_focus = self.table.hasFocus()
            self.table.setFocusProxy(view if shows_thumbnails else None)  # type: ignore[arg-type]
            self._view_stack.setCurrentWidget(view)
            if had_focus:
                view.setFocus()

    def add_notice(self, notice: QWidget) -> None:
        """Insert `notice` between the banner and the table."""
        self._layout.insertWidget(self._layout.indexOf(self.banner) + 1, notice)

    def open_list(self, list_name: str = "all", category_id: str | None = None) -> None:
        """Show `list_name`, restricted to `category_id` if given, from the top and with the search cleared.

        If that list is already shown and has rows, only refresh it.
        """
        scheme_key = None if category_id is None else self._project.scheme_key
        view = replace(self.view, list=list_name, category=category_id, scheme_key=scheme_key, batch=None)
        if view == self.view and self.table.document_model.rowCount():
            self.refresh_list()
            return
        self._open_view(view)

    def open_batch(self, document_keys: IntArray, title: str) -> None:
        """Show only `document_keys` under `title`. They stay listed whatever their review status becomes."""
        self._batch_title = title
        batch = frozenset(document_keys.tolist())
        self._open_view(replace(self.view, list="all", category=None, scheme_key=None, batch=batch))
        self.table.setFocus()

    def _open_view(self, view: View) -> None:
        self.search_field.clear()
        self._search_timer.stop()
        self.view = replace(view, search="")
        self._reload_rows(keep_selection=False)

    def reveal_document(self, document_key: int) -> None:
        """Select the document, switching to the list of all documents if the current list lacks it."""
        if document_key not in self.table.document_model.document_keys:
            self.search_field.clear()
            self.view = replace(self.view, search="")
            self.open_list()
        for row in np.flatnonzero(self.table.document_model.document_keys == document_key).tolist():
            self.table.go_to_row(row)

    def refresh_list(self) -> None:
        """Reload the rows and keep the selection."""
        self._reload_rows(keep_selection=True)

    def reset_list(self) -> None:
        """Reload the rows and select the first."""
        self._reload_rows(keep_selection=False)

    def reorder_if_untouched(self) -> None:
        """Apply the order of the new suggestions, unless the user has scrolled, selected or decided anything.

        The first row is kept, because the user may be reading it.
        """
        table = self.table
        is_untouched = table.get_selected_rows().tolist() == [0] and not table.document_model.is_filtered_out.any()
        is_scrolled = table.verticalScrollBar().value() or self.thumbnail_grid.verticalOffset()
        if is_untouched and not is_scrolled and not QApplication.mouseButtons():
            table.document_model.replace_rows_from(1, browsing.listed(self._project, self.view))
            table.viewport().update()
            self._update_header()

    def _reload_rows(self, *, keep_selection: bool) -> None:
        table, model = self.table, self.table.document_model
        current_row, top_row = table.get_current_row() if keep_selection else None, table.verticalScrollBar().value()
        table.selection_revision += not keep_selection
        previous_keys, selected_keys = model.document_keys, table.get_selected_keys()
        model.reset_documents(browsing.listed(self._project, self.view), self.view.list)
        table.updateGeometries()
        if len(model.document_keys) and current_row is None:
            table.go_to_row(0)
        elif len(model.document_keys):
            assert current_row is not None
            # Keep the selection; if none of it is still listed, select the next document that is.
            selected_rows = np.flatnonzero(np.isin(model.document_keys, selected_keys))
            candidate_keys = selected_keys if len(selected_rows) else previous_keys[current_row:]
            candidate_keys = np.concatenate(
                [previous_keys[current_row : current_row + 1], candidate_keys, model.document_keys[-1:]]
            )
            new_current_key = candidate_keys[np.isin(candidate_keys, model.document_keys)][0]
            new_current_row = int(np.flatnonzero(model.document_keys == new_current_key)[0])
            table.select_rows(selected_rows if len(selected_rows) else np.array([new_current_row]), new_current_row)
            table.verticalScrollBar().setValue(new_current_row - (current_row - top_row))
        else:
            table.selection_changed.emit()
        self._update_header()
        self.view_changed.emit()

    def _restart_search_timer(self) -> None:
        self._search_timer.start()

    def _apply_filters(self) -> None:
        self._search_timer.stop()
        view = replace(
            self.view,
            search=self.search_field.text(),
            filed=self.filed_check_box.isChecked(),
            suggested=self.suggested_check_box.isChecked(),
        )
        if view != self.view:
            self.view = view
            self._reload_rows(keep_selection=False)

    def _focus_results(self) -> None:
        self._apply_filters()
        self.table.setFocus()

    def _sort_by_column(self, section: int, order: Qt.SortOrder) -> None:
        column = COLUMNS[section] if section >= 0 and COLUMNS[section] != "finding" else None
        # The first click on the probability column sorts the highest probability first.
        descending = (order == Qt.SortOrder.DescendingOrder) != (column == "probability")
        column = "placing" if column == "categories" else column
        self.view = replace(self.view, column=column, descending=descending)
        self._reload_rows(keep_selection=len(self.table.get_selected_rows()) > 1)

    def _apply_scheme_switch(self) -> None:
        self.table.document_model.set_scheme(self._project)
        if self.view.list not in browsing.SHARED_LISTS:
            self.refresh_list()

    def _has_valid_category(self) -> bool:
        scheme, category_id = self._view_scheme, self.view.category
        return category_id is not None and scheme.scheme_key in scheme.snapshots and category_id in scheme.taxonomy

    def _apply_project_change(self, change: Change) -> None:
        table, model = self.table, self.table.document_model
        if change.schemes_changed or change.settings_changed:  # the number or the names of the schemes may differ
            model.set_scheme(self._project)
            table.header.set_scheme_count(len(self._project.snapshots))
        if self.view.category is not None and not self._has_valid_category():
            self.open_list()
        elif (change.collection_changed and not change.has_only_text_changes) or not model.rowCount():
            table.header.adapt_to_project(self._project)
            self.refresh_list()
        else:
            # Skip the search and the sort: the rows must not move.
            member_keys = browsing.listed(self._project, replace(self.view, search="", column=None))
            if change.suggestions_changed:
                last_visible_row = table.verticalScrollBar().value() + table.verticalScrollBar().pageStep()
                if self.thumbnail_grid.isVisible():
                    last_visible_row = self.thumbnail_grid.get_visible_rows().stop
                last_pinned_row = max(last_visible_row, int(table.get_selected_rows().max(initial=0)))
                model.replace_rows_from(last_pinned_row + 1, browsing.listed(self._project, self.view))
            elif not self.view.search.strip():
                new_keys = member_keys[~np.isin(member_keys, model.document_keys)]
                if len(new_keys):
                    model.replace_rows_from(model.rowCount(), new_keys)
            model.update_membership(member_keys, None if change.suggestions_changed else change.document_keys)
            self._update_header()

    def _update_header(self) -> None:
        view, model = self.view, self.table.document_model
        is_category_view = view.category is not None
        # A background task may have deleted the category before its change signal is delivered.
        scheme, taxonomy = self._view_scheme, self._view_scheme.taxonomy
        if view.category is not None and view.category in taxonomy:
            self.title_label.setText(schemes.qualify_title(scheme, taxonomy[view.category].label))
        elif view.batch is not None:
            self.title_label.setText(self._batch_title)
        else:
            self.title_label.setText(self._describe_list().title)
        filtered_out_count = int(model.is_filtered_out.sum())
        count = len(model.document_keys) - filtered_out_count
        self.count_label.setText(
            self.tr("{count:,} found").format(count=count) if view.search.strip() else f"{count:,}"
        )
        counts = browsing.get_list_counts(self._project)
        has_suggestions = view.list == "automatic" or bool(counts["review"] or counts["later"] or filtered_out_count)
        self.table.header.set_list_mode(
            is_audit_list=view.list in browsing.AUDIT_LISTS, has_suggestions=has_suggestions
        )
        self._refresh_button.setVisible(filtered_out_count > 0)
        self.filed_check_box.setVisible(is_category_view)
        self.suggested_check_box.setVisible(is_category_view)
        self._update_empty_state()

    def _update_empty_state(self) -> None:
        view, actions = self.view, self._actions
        self._update_current_view()
        if self.table.document_model.rowCount():
            self.empty_state.hide()
        elif not browsing.get_list_counts(self._project)["all"]:
            if self._session.task_runner.visible_tasks:
                self.empty_state.show_message(self.tr("Reading…"), self.tr("The documents will appear here."))
                return
            self.empty_state.show_message(
                self.tr("No documents yet"),
                self.tr(
                    "Drop folders or files here. Those that have subjects already become the examples to learn from."
                ),
                {
                    self.tr("Add folder…"): actions.add_directory.trigger,
                    self.tr("Add files…"): actions.add_files.trigger,
                },
            )
        elif view.search.strip():
            buttons = {self.tr("Clear the search"): self.search_field.clear}
            if (view.list, view.category, view.batch) != ("all", None, None):
                buttons = {self.tr("Search all documents"): self._search_all_documents} | buttons
            self.empty_state.show_message(
                self.tr("Nothing found"), self.tr("No document here has all of these words."), buttons
            )
        elif view.category is not None:
            self.empty_state.show_message(
                self.tr("Nothing here yet"), self.tr("Drag documents, or files from your desktop, onto the category.")
            )
        else:
            self.empty_state.show_message(self.tr("Nothing here"), self._describe_list().empty_hint)

    def _describe_list(self) -> filter_list.ListDescription:
        return filter_list.describe_list(self.view.list, self._project)

    def _search_all_documents(self) -> None:
        self.view = replace(self.view, list="all", category=None, scheme_key=None, batch=None)
        self._reload_rows(keep_selection=False)

    def _show_context_menu(self, point: QPoint) -> None:
        entries = [
            *menus.get_document_entries(self._actions),
            None,
            *menus.get_file_entries(self._actions),
            self._actions.list_same_file,
            None,
            self._actions.copy_titles,
            self._actions.remove_documents,
        ]
        view = self.thumbnail_grid if self.thumbnail_grid.isVisible() else self.table
        menus.create_context_menu(self, entries).popup(view.viewport().mapToGlobal(point))
