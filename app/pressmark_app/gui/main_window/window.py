"""The main window: menu bar, tool bar, status bar, and either the start page or the project view."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from pressmark.progress import Progress
from pressmark.project import SUFFIX, Project, browsing, is_project
from pressmark.project.importing import ImportRequest
from pressmark.utils.gc_control import unfreeze_objects
from pressmark_app.gui.main_window.help_menu import HelpController
from pressmark_app.gui.main_window.project_view import ProjectView
from pressmark_app.gui.main_window.start_page import StartPage
from pressmark_app.gui.main_window.status_bar import StatusBar
from pressmark_app.gui.session import menus
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_opener import ProjectOpener, is_same_file
from pressmark_app.gui.session.task_runner import Task, TaskRunner
from pressmark_app.gui.widgets import drag_and_drop, file_dialogs, message_boxes, theme, user_settings
from pressmark_resources import SAMPLE_ACCESSION, SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY

DEFAULT_WINDOW_SIZE = QSize(1360, 820)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.task_runner, self.action_registry = TaskRunner(self), ActionRegistry(self)
        self._project_opener = ProjectOpener(self.task_runner)
        self._help_controller = HelpController(self, self.action_registry)
        self.project_view: ProjectView | None = None
        # The project was created implicitly for an import, and is deleted if it stays empty.
        self._is_implicit_project = False
        self._opening_task: Task | None = None  # may be discarded without confirmation
        self.start_page, self.status_bar = StartPage(self.action_registry), StatusBar(self.task_runner)
        self.menu_bar, self._tool_bar = menus.MenuBar(self.action_registry), menus.create_tool_bar(self.action_registry)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.setCentralWidget(self._pages)
        self.setMenuBar(self.menu_bar)
        self.addToolBar(self._tool_bar)
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.get_icon("pressmark"))
        if not self.restoreGeometry(user_settings.get_value("geometry", QByteArray())):
            self.resize(DEFAULT_WINDOW_SIZE.boundedTo(self.screen().availableSize() - QSize(4, 32)))
        self._connect_signals()
        self._show_start_page()

    def _connect_signals(self) -> None:
        actions = self.action_registry
        for action, slot in (
            (actions.new_project, self._create_new_project),
            (actions.open_project, self._select_project),
            (actions.open_sample, self.open_sample),
            (actions.add_directory, self._select_directory),
            (actions.add_files, self._select_files),
            (actions.load_taxonomy, self._select_taxonomy),
            (actions.save_as, self._save_as),
            (actions.close_project, self._close_project),
            (actions.quit, self.close),
        ):
            action.triggered.connect(slot)
        for scheme, action in actions.color_schemes.items():
            action.setChecked(scheme == user_settings.get_value("appearance", "system"))
            action.triggered.connect(lambda _=False, scheme=scheme: self._set_color_scheme(scheme))
        # Queued, because applying a palette can itself change the colour scheme.
        QApplication.styleHints().colorSchemeChanged.connect(
            self._apply_system_color_scheme, Qt.ConnectionType.QueuedConnection
        )
        self.start_page.project_selected.connect(self.open_project)
        self.menu_bar.recent_menu.aboutToShow.connect(self._populate_recent_menu)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open the first project file in `paths`, and import the paths that are not project files.

        The import goes into that project, else into the open project, else into a new one.
        """
        import_paths = [path for path in paths if not is_project(path)]
        request = ImportRequest(import_paths, detect_taxonomy=True) if import_paths else None
        if project_path := next(filter(is_project, paths), None):
            self.open_project(project_path, request)
        elif request:
            self._start_import(request)

    def open_project(self, path: Path, request: ImportRequest | None = None) -> None:
        """Open the project at `path` unless it is already open, then import `request` if given."""
        if not (self.project_view and is_same_file(path, self.project_view.project.path)):
            self._switch_project(lambda _: Project(path), self.tr("Opening {name}").format(name=path.stem), request)
        elif request:
            self._start_import(request)

    def open_sample(self) -> None:
        """Open the sample project, creating it on first use."""
        name, request = (
            self.tr("Sample collection"),
            ImportRequest([SAMPLE_DOCUMENTS, SAMPLE_ACCESSION], SAMPLE_TAXONOMY, locked=False),
        )
        if (existing_path := user_settings.get_projects_directory() / f"{name}{SUFFIX}").is_file():
            self.open_project(existing_path)
        else:
            self._create_implicit_project(name, request)

    def _start_import(self, request: ImportRequest) -> None:
        """Import `request` into the open project, or into a new project named after the imported paths."""
        if self.project_view:
            self.project_view.import_queue.enqueue_request(request)
            return
        paths = [path.absolute() for path in request.paths or filter(None, [request.taxonomy_path])]
        name_source = next((path for path in paths if path.is_dir()), paths[0] if len(paths) == 1 else paths[0].parent)
        name = name_source.resolve().name
        if not name_source.is_dir():
            name = re.sub(r"(\.\w{1,8})+$", "", name)  # all suffixes, as in "St. Mary.xml.gz"
        self._create_implicit_project(name.lstrip(".") or self.tr("Collection"), request)

    def _create_implicit_project(self, name: str, request: ImportRequest) -> None:
        with message_boxes.show_errors(self):
            path = user_settings.make_unique_project_path(name)
            self._switch_project(lambda _: Project.create(path), self.tr("Making a project"), request, is_implicit=True)

    def _switch_project(
        self,
        project_factory: Callable[[Progress], Project],
        title: str,
        request: ImportRequest | None = None,
        *,
        is_implicit: bool = False,
        is_copy: bool = False,
    ) -> None:
        """Replace the open project with the result of `project_factory`; it stays open until that has succeeded."""

        def replace_project(project: Project) -> None:
            self._destroy_project_view()
            self._is_implicit_project = is_implicit
            self._show_project_view(project, request)

        def start_opening() -> None:
            task = self._project_opener.open_project(project_factory, replace_project, title)
            self._opening_task = None if is_copy else task

        self._confirm_interruption(start_opening)

    def _confirm_interruption(self, proceed: Callable[[], object]) -> None:
        """Call `proceed`, after asking for confirmation if that would interrupt a blocking task."""
        if not self._flush_pending_operations():
            return
        if blocking_tasks := self._get_blocking_tasks():
            question = self.tr("“{task}” is not finished. Stop it?").format(task=blocking_tasks[-1].title)
            message_boxes.ask_question(
                self, question, self.tr("Everything else is saved."), {self.tr("Stop it"): proceed}
            )
        else:
            proceed()

    def _flush_pending_operations(self) -> bool:
        """Wait for pending operations. Returns False if one failed, in which case the project must stay open."""
        return not self.project_view or self.project_view.session.wait_for_pending_operations()

    def _get_blocking_tasks(self) -> list[Task]:
        """Return the visible tasks other than opening a project, training and OCR, which resume in the next session."""
        return [
            task
            for task in self.task_runner.visible_tasks
            if self.project_view
            and task is not self.project_view.training_controller.task
            and task is not self.project_view.scanning_controller.task
            and task is not self._opening_task
        ]

    def _show_project_view(self, project: Project, request: ImportRequest | None) -> None:
        for action in self.action_registry.project_actions:
            action.setEnabled(True)
        self.project_view = project_view = ProjectView(project, self.task_runner, self.action_registry)
        project_view.session.status_message_posted.connect(self.status_bar.show_message)
        project_view.training_controller.status_changed.connect(self.status_bar.show_model_status)
        project_view.project_dropped.connect(self.open_paths)
        project_view.import_queue.busy_changed.connect(self._close_empty_project)
        self._pages.addWidget(project_view)
        self._pages.setCurrentWidget(project_view)
        self._tool_bar.show()
        self.setWindowTitle(f"{project.path.stem.replace('[*]', '[*][*]')} – Pressmark")
        self.setWindowFilePath(str(project.path))
        self.action_registry.save.trigger()
        user_settings.add_recent_project(project.path)
        project_view.setFocus()
        if request:
            project_view.import_queue.enqueue_request(request)
        else:
            project_view.session.preload_model()
            project_view.training_controller.schedule_training(0)

    def _is_empty_implicit_project(self) -> bool:
        project = self.project_view.project if self.project_view and self._is_implicit_project else None
        return bool(
            project and not (project.redo_name or len(project.taxonomy) or browsing.get_list_counts(project)["all"])
        )

    def _close_empty_project(self, is_importing: bool) -> None:
        if not is_importing and self._is_empty_implicit_project():
            QTimer.singleShot(0, self, self._close_project)

    def _destroy_project_view(self) -> None:
        if not (project_view := self.project_view):
            return
        self._project_opener.close_project(project_view.project, delete_file=self._is_empty_implicit_project())
        project_view.session.disconnect_project()
        self.project_view = None
        self._pages.removeWidget(project_view)
        project_view.deleteLater()
        QApplication.sendPostedEvents(project_view, QEvent.Type.DeferredDelete)
        unfreeze_objects()

    def _close_project(self) -> None:
        def return_to_start_page() -> None:
            self._destroy_project_view()
            self._show_start_page()

        self._confirm_interruption(return_to_start_page)

    def _show_start_page(self) -> None:
        for action in self.action_registry.project_actions:
            action.setEnabled(False)
        for action in (
            self.action_registry.add_directory,
            self.action_registry.add_files,
            self.action_registry.load_taxonomy,
        ):
            action.setEnabled(True)
        self.action_registry.show_scheme_name("")
        self._tool_bar.hide()
        self.setWindowTitle("Pressmark")
        self.setWindowFilePath("")
        self.status_bar.show_message("")
        self.status_bar.show_model_status("")
        self.start_page.refresh_recent_projects()
        self.start_page.setFocus()

    def _create_new_project(self) -> None:
        def create_project(path: Path) -> None:
            self._switch_project(lambda _: Project.create(path, overwrite=True), self.tr("Making a project"))

        self._select_save_path(self.tr("New project"), self.tr("Collection"), create_project)

    def _save_as(self) -> None:
        assert self.project_view
        project = self.project_view.project

        def open_copy(path: Path, progress: Progress) -> Project:
            project.save_copy(path, progress)
            return Project(path)

        def switch_to_copy(path: Path) -> None:
            self._switch_project(
                partial(open_copy, path), self.tr("Saving as {name}").format(name=path.stem), is_copy=True
            )

        self._select_save_path(self.tr("Save as"), project.path.stem, switch_to_copy)

    def _select_save_path(self, title: str, name: str, on_selected: Callable[[Path], None]) -> None:
        file_dialogs.select_save_path(
            self, title, name, {SUFFIX: self.tr("Pressmark project")}, on_selected, self._get_recent_project_directory()
        )

    def _get_recent_project_directory(self) -> Path | None:
        return next((path.parent for path in user_settings.get_recent_projects()), None)

    def _select_project(self) -> None:
        name_filter = f"{self.tr('Pressmark project')} (*{SUFFIX})"
        file_dialogs.select_file(
            self,
            self.tr("Open a project"),
            lambda paths: self.open_project(paths[0]),
            name_filter,
            self._get_recent_project_directory(),
        )

    def _select_directory(self) -> None:
        file_dialogs.select_directory(
            self, self.tr("Add a folder of documents"), lambda paths: self._start_import(ImportRequest(paths))
        )

    def _select_files(self) -> None:
        file_dialogs.select_files(
            self, self.tr("Add documents"), lambda paths: self._start_import(ImportRequest(paths))
        )

    def _select_taxonomy(self) -> None:
        file_dialogs.select_file(
            self, self.tr("Load a taxonomy"), lambda paths: self._start_import(ImportRequest(taxonomy_path=paths[0]))
        )

    def _populate_recent_menu(self) -> None:
        menu = self.menu_bar.recent_menu
        menu.clear()
        for path in user_settings.get_recent_projects():
            menu.addAction(message_boxes.escape_mnemonics(path.stem), partial(self.open_project, path))
        if menu.isEmpty():
            menu.addAction(self.tr("None yet")).setEnabled(False)

    def _set_color_scheme(self, scheme: str) -> None:
        user_settings.set_value("appearance", scheme)
        theme.apply_color_scheme(scheme)

    def _apply_system_color_scheme(self) -> None:
        if self.action_registry.color_schemes["system"].isChecked():
            theme.apply_color_scheme("system")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if isinstance(drag_and_drop.get_payload(event), drag_and_drop.FilePayload):
            drag_and_drop.accept_event(event)
            self.start_page.set_drop_highlight(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        drag_and_drop.accept_event(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start_page.set_drop_highlight(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.start_page.set_drop_highlight(False)
        if isinstance(payload := drag_and_drop.get_payload(event), drag_and_drop.FilePayload):
            drag_and_drop.accept_event(event)
            # Deferred, because the file manager blocks until dropEvent returns.
            QTimer.singleShot(0, self, lambda: self.open_paths(payload.paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._flush_pending_operations():
            event.ignore()
            return
        if self._get_blocking_tasks():
            event.ignore()
            self._confirm_interruption(lambda: QTimer.singleShot(0, self, self._discard_tasks_and_close))
            return
        user_settings.set_value("geometry", self.saveGeometry())
        self.hide()  # hide first, because joining the tasks can take a moment
        self._destroy_project_view()
        self._project_opener.shut_down()
        QApplication.closeAllWindows()

    def _discard_tasks_and_close(self) -> None:
        self.task_runner.discard_all()
        self.close()
