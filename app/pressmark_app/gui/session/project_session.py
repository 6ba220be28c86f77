"""Qt adapter of an open project: a change signal, and a serial queue for operations that modify it."""

import threading
from collections.abc import Callable, Sized

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from pressmark.errors import PressmarkError
from pressmark.progress import Progress
from pressmark.project import Change, Project, browsing, category_counts, learning
from pressmark.utils.gc_control import freeze_objects
from pressmark_app.gui.session.task_runner import Task, TaskRunner
from pressmark_app.gui.widgets import message_boxes

MAX_SYNCHRONOUS_DOCUMENTS = 100
MAX_SYNCHRONOUS_PROJECT_SIZE = 10_000  # documents + categories + labels


class ProjectSession(QObject):
    """Shared by the views and controllers of one project. `widget` is its owner and the parent of its dialogs.

    `project` is the current scheme, and is replaced when the user switches. Read it when it is needed; a task or a
    dialog keeps the object that it started with.
    """

    project_changed = Signal(object)  # a Change; delivered on the GUI thread
    scheme_switched = Signal()  # `project` now stands for another scheme
    model_loaded = Signal()  # the stored model was loaded, or found to be corrupt
    pending_operations_changed = Signal()  # an operation was queued, or the queue became empty
    status_message_posted = Signal(str)  # temporary text for the status bar

    def __init__(self, project: Project, task_runner: TaskRunner, widget: QWidget) -> None:
        super().__init__(widget)
        self.project, self.task_runner, self.widget = project, task_runner, widget
        self._is_connected, self._signal_lock = True, threading.RLock()
        self._last_task: Task | None = None  # the most recently queued operation
        self._error_count = 0  # failed background operations
        project.listen(self._emit_project_changed)
        self.project_changed.connect(self._leave_removed_scheme)  # before the slots of the views

    @property
    def has_several_schemes(self) -> bool:
        return len(self.project.snapshots) > 1

    def switch_scheme(self, scheme_key: int) -> None:
        """Make `scheme_key` the current scheme, unless the project no longer has it."""
        if scheme_key != self.project.scheme_key and scheme_key in self.project.snapshots:
            self.project = self.project.select_scheme(scheme_key)
            self.scheme_switched.emit()

    def _leave_removed_scheme(self) -> None:
        if self.project.scheme_key not in (snapshots := self.project.snapshots):
            self.switch_scheme(min(snapshots))

    def _emit_project_changed(self, change: Change) -> None:
        if change.taxonomy_changed:
            # Precompute on the thread that changed the taxonomy, to keep the GUI thread responsive.
            for scheme in self.project.schemes:
                category_counts.warm_category_order(scheme)
        with self._signal_lock:
            if self._is_connected:
                self.project_changed.emit(change)

    def disconnect_project(self) -> None:
        """Stop emitting `project_changed`.

        Call this before deleting the views, because a discarded task can still modify the project.
        """
        with self._signal_lock:
            self._is_connected = False

    def run_operation[Result](
        self,
        operation: Callable[[Project], Result],
        on_success: Callable[[Result], object] = lambda _: None,
        *,
        document_keys: Sized | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Run `operation(project)` and pass its result to `on_success`.

        The message of a PressmarkError goes to `on_error`, or by default to a message box.

        The call is synchronous if no operation is pending and either `document_keys` has at most
        MAX_SYNCHRONOUS_DOCUMENTS items or the project is smaller than MAX_SYNCHRONOUS_PROJECT_SIZE. Otherwise it runs
        in the background after all pending operations, so that Undo always reverts the preceding one.
        """
        report_error = on_error or (lambda message: message_boxes.show_warning(self.widget, message))
        project, previous_thread = self.project, self._last_task and self._last_task.thread
        has_few_documents = document_keys is not None and len(document_keys) <= MAX_SYNCHRONOUS_DOCUMENTS
        is_fast = has_few_documents or browsing.get_project_size(self.project) < MAX_SYNCHRONOUS_PROJECT_SIZE
        if is_fast and not previous_thread:
            try:
                result = operation(project)
            except PressmarkError as error:
                report_error(str(error))
            else:
                on_success(result)
            return

        def run_after_previous(_: Progress) -> Result:
            if previous_thread:
                previous_thread.join()
            return operation(project)

        def finish_operation() -> None:
            self._error_count += task.error is not None
            if self._last_task is task:
                self._last_task = None
                self.widget.unsetCursor()
                self.pending_operations_changed.emit()

        self.widget.setCursor(Qt.CursorShape.BusyCursor)
        task = self._last_task = self.task_runner.start_task(
            run_after_previous, on_success, owner=self, on_error=report_error, on_finished=finish_operation
        )
        self.pending_operations_changed.emit()

    @property
    def has_pending_operations(self) -> bool:
        return bool(self._last_task and self._last_task.is_deliverable)

    def wait_for_pending_operations(self) -> bool:
        """Block until the pending operations, and any that their callbacks start, have finished.

        Returns False if one of them failed or the session was deleted meanwhile.
        """
        initial_error_count = self._error_count
        while self._last_task and self.has_pending_operations:
            self.task_runner.wait_for_task(self._last_task)
        return initial_error_count == self._error_count and isValid(self)

    def open_dialog(self, dialog: QDialog) -> None:
        """Open `dialog` without blocking, and delete it when it closes."""
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def preload_model(self) -> None:
        """Load the stored model in the background, then emit `model_loaded`. Call this after opening or importing."""
        # These objects are long-lived, and each full collection would stall the GUI thread to traverse them.
        freeze_objects()
        self.task_runner.start_task(self._warm_caches, self._finish_preload, key="preload")

    def _warm_caches(self, progress: Progress) -> None:
        for scheme in self.project.schemes:
            learning.warm_caches(scheme, progress)

    def _finish_preload(self, _: None) -> None:
        freeze_objects()
        self.model_loaded.emit()
