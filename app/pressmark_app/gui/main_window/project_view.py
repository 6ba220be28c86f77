"""The central widget of an open project: creates the panes and controllers and connects their signals."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from pressmark.project import Project, browsing, is_project
from pressmark.project.importing import ImportOutcome, ImportRequest
from pressmark_app.gui.controllers.document_actions import DocumentActionsController
from pressmark_app.gui.controllers.findings_bar import FindingsBar
from pressmark_app.gui.controllers.import_queue import ImportQueue
from pressmark_app.gui.controllers.labelling import LabellingController
from pressmark_app.gui.controllers.passed_over import PassedOverTracker
from pressmark_app.gui.controllers.project_actions import ProjectActionsController
from pressmark_app.gui.controllers.review import ReviewController
from pressmark_app.gui.controllers.scanning import ScanningController
from pressmark_app.gui.controllers.schemes import SchemeController
from pressmark_app.gui.controllers.taxonomy import TaxonomyController
from pressmark_app.gui.controllers.training import TrainingController
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.views.documents.filter_list import FilterList
from pressmark_app.gui.views.documents.pane import DocumentPane
from pressmark_app.gui.views.inspector.pane import InspectorPane
from pressmark_app.gui.views.taxonomy.pane import TaxonomyPane
from pressmark_app.gui.views.taxonomy.scheme_bar import SchemeBar
from pressmark_app.gui.widgets import basic, user_settings


class ProjectView(QStackedWidget):
    """Stacks the three sorting panes (side bar, documents, inspector) and the lazily created quality tab."""

    project_dropped = Signal(object)  # list[Path]

    def __init__(self, project: Project, task_runner: TaskRunner, actions: ActionRegistry) -> None:
        super().__init__()
        self._actions = actions
        self.session = session = ProjectSession(project, task_runner, self)
        self.scheme_bar = SchemeBar(session)
        self.filter_list, self.taxonomy_pane = FilterList(session), TaxonomyPane(session, actions)
        self.document_pane, self.inspector_pane = DocumentPane(session, actions), InspectorPane(session, actions)
        self.training_controller, self.import_queue = TrainingController(session, actions), ImportQueue(session)
        # Before the review controller, whose handler of Next changes the selection.
        PassedOverTracker(session, actions, self.document_pane)
        self.labelling_controller = LabellingController(
            session, self.document_pane, self.inspector_pane.explanation_pane.tree
        )
        self.review_controller = ReviewController(session, actions, self.document_pane, self.labelling_controller)
        self._taxonomy_controller = TaxonomyController(session, actions, self.taxonomy_pane)
        self.project_controller = ProjectActionsController(session, actions, self.document_pane, self.import_queue)
        self._document_controller = DocumentActionsController(session, actions, self.document_pane)
        self._scheme_controller = SchemeController(session, actions, self.import_queue)
        self.scanning_controller = ScanningController(session, actions)
        self.findings_bar = FindingsBar(session, actions, self.document_pane)
        self.quality_tab: QWidget | None = None
        self._build_layout()
        self._connect_signals()
        actions.show_sorting.setChecked(True)
        self._open_initial_list()
        self._update_actions()
        if project.read_only:
            self.document_pane.banner.show_message(
                self.tr("This project or its folder is read-only. You can read and export it, or work on a copy."),
                {self.tr("Save as…"): actions.save_as.trigger},
            )
        self.setFocusProxy(self.document_pane.table)

    @property
    def project(self) -> Project:
        return self.session.project

    def _build_layout(self) -> None:
        side_bar = QWidget()
        side_bar.setMinimumWidth(28 * self.fontMetrics().horizontalAdvance("0"))
        layout = basic.create_vbox(side_bar)
        for widget in (self.scheme_bar, self.filter_list, basic.create_separator(), self.taxonomy_pane):
            layout.addWidget(widget)
        self.splitter = basic.create_splitter(
            Qt.Orientation.Horizontal, side_bar, self.document_pane, self.inspector_pane
        )
        self.addWidget(self.splitter)
        self._quality_page = QWidget()
        self._quality_layout = basic.create_vbox(self._quality_page)
        self._quality_layout.addWidget(SchemeBar(self.session, has_full_names=True))
        self.addWidget(self._quality_page)
        self._splitters = {"layout/panes": self.splitter, "layout/reading": self.inspector_pane.splitter}
        self._restore_layout()

    def _restore_layout(self) -> None:
        self.splitter.setSizes([2600, 6900, 4160])  # proportions; Qt scales them to the window
        self.inspector_pane.splitter.setSizes([4300, 5700])
        for key, splitter in self._splitters.items():
            splitter.restoreState(user_settings.get_value(key, QByteArray()))

    def _connect_signals(self) -> None:
        actions, tree, table = self._actions, self.taxonomy_pane.tree, self.document_pane.table
        self.session.project_changed.connect(self._apply_project_change)
        self.session.scheme_switched.connect(self._apply_scheme_switch)
        self.filter_list.list_selected.connect(self.document_pane.open_list)
        self.filter_list.list_selected.connect(self.document_pane.banner.hide)
        self.filter_list.itemClicked.connect(self._focus_documents)
        tree.category_selected.connect(self._open_category)
        tree.category_selected.connect(self.document_pane.banner.hide)
        tree.documents_dropped.connect(self.labelling_controller.file_documents)
        tree.files_dropped.connect(self.open_dropped_paths)
        table.files_dropped.connect(self.open_dropped_paths)
        table.selection_changed.connect(self._show_selection)
        self.document_pane.view_changed.connect(self._sync_side_bar_selection)
        self.inspector_pane.document_requested.connect(self.document_pane.reveal_document)
        self.inspector_pane.explanation_pane.tree.category_requested.connect(self._reveal_scheme_category)
        self.import_queue.import_finished.connect(self.document_pane.thumbnail_grid.cache.clear_thumbnails)
        self.import_queue.import_finished.connect(self.scanning_controller.resume_scanning)
        self.scanning_controller.scanning_failed.connect(self.document_pane.banner.show_message)
        self.import_queue.busy_changed.connect(self.training_controller.set_importing)
        self.import_queue.import_finished.connect(self._show_import_result)
        self.training_controller.training_finished.connect(self._announce_suggestions)
        self.training_controller.training_failed.connect(self.document_pane.banner.show_message)
        for splitter in self._splitters.values():
            splitter.splitterMoved.connect(self._save_layout)
        for action, slot in (
            (actions.show_sorting, self._show_sorting),
            (actions.show_quality, self._show_quality),
            (actions.search, self._focus_document_search),
            (actions.find_category, self._focus_category_search),
            (actions.select_all, table.selectAll),
            (actions.reset_layout, self._reset_layout),
            (actions.undo, self.document_pane.banner.hide),  # its message may be outdated after an undo
        ):
            action.triggered.connect(slot)

    def open_dropped_paths(self, paths: list[Path], category_id: str | None = None) -> None:
        """Import `paths`, filing them under `category_id` if given; emit `project_dropped` if one is a project."""
        if any(map(is_project, paths)):
            self.project_dropped.emit(paths)
        else:
            self.import_queue.enqueue_request(
                ImportRequest(paths, detect_taxonomy=category_id is None, category_id=category_id)
            )

    def _open_initial_list(self) -> None:
        self._was_empty = not (counts := browsing.get_list_counts(self.project))["all"]
        self.document_pane.open_list("review" if counts["review"] else "all")

    def _show_import_result(self, result: ImportOutcome) -> None:
        self._show_sorting()
        if self._was_empty:
            self._open_initial_list()
        elif not result.imported:  # a new taxonomy or label scheme changes which documents are sorted
            self.document_pane.refresh_list()

    def _announce_suggestions(self, is_foreground: bool) -> None:
        if is_foreground:
            self.document_pane.reorder_if_untouched()
            hint = self.tr("The suggestions are ready. Press A to accept one, or drag documents onto a category.")
            if not browsing.get_list_counts(self.project)["review"]:
                hint = self.tr("Pressmark has learned from these documents. Add unsorted ones to get suggestions.")
            self.session.status_message_posted.emit(hint)

    def _open_category(self, category_id: str) -> None:
        self.document_pane.open_list(category_id=category_id)

    def _reveal_scheme_category(self, scheme_key: int, category_id: str) -> None:
        self.session.switch_scheme(scheme_key)
        self._reveal_category(category_id)

    def _reveal_category(self, category_id: str) -> None:
        if category_id in self.project.taxonomy:
            self._show_sorting()
            self.taxonomy_pane.reveal_category(category_id)
            self._open_category(category_id)

    def _sync_side_bar_selection(self) -> None:
        view = self.document_pane.view
        self.filter_list.select_list(view.list if view.category is None and view.batch is None else None)
        if view.category is None:
            self.taxonomy_pane.tree.select_paths([])

    def _apply_project_change(self) -> None:
        self._show_selection()
        self._update_actions()

    def _apply_scheme_switch(self) -> None:
        if self.quality_tab:
            self.quality_tab.hide()
            self.quality_tab.deleteLater()
            self.quality_tab = None
        if self.currentWidget() is self._quality_page:
            self._show_quality()
        self._apply_project_change()

    def _show_selection(self) -> None:
        table = self.document_pane.table
        row = table.get_current_row()
        current_key = None if row is None else int(table.document_model.document_keys[row])
        self.inspector_pane.show_documents(table.get_selected_keys(), current_key, self.document_pane.view.search)
        self.review_controller.update_actions()

    def _update_actions(self) -> None:
        for controller in (
            self.review_controller,
            self._taxonomy_controller,
            self.project_controller,
            self._document_controller,
            self._scheme_controller,
            self.findings_bar,
        ):
            controller.update_actions()

    def _show_sorting(self) -> None:
        self._actions.show_sorting.setChecked(True)
        self.setCurrentWidget(self.splitter)
        self._update_actions()

    def _show_quality(self) -> None:
        from pressmark_app.gui.views.quality.tab import QualityTab  # lazy: its plotting imports would slow start-up

        if not self.quality_tab:
            self.quality_tab = tab = QualityTab(self.project, self.session.task_runner)
            self.session.project_changed.connect(tab.refresh)
            tab.category_activated.connect(self._reveal_category)
            self._quality_layout.addWidget(tab, 1)
            tab.refresh()
        self.setCurrentWidget(self._quality_page)
        self._update_actions()

    def _focus_documents(self) -> None:
        self.document_pane.table.setFocus()

    def _focus_document_search(self) -> None:
        self._focus_search_field(self.document_pane.search_field)

    def _focus_category_search(self) -> None:
        self._focus_search_field(self.taxonomy_pane.search_field)

    def _focus_search_field(self, field: basic.SearchField) -> None:
        self._show_sorting()
        field.setFocus()
        field.selectAll()

    def _save_layout(self) -> None:
        for key, splitter in self._splitters.items():
            user_settings.set_value(key, splitter.saveState())

    def _reset_layout(self) -> None:
        user_settings.remove_value("layout")
        self._restore_layout()
        self.document_pane.table.header.reset_layout()
