"""Runs slow engine calls on worker threads and delivers their results on the GUI thread."""

import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog
from shiboken6 import isValid

from pressmark.errors import Cancelled, PressmarkError
from pressmark.progress import Progress
from pressmark.utils.gc_control import disable_gc, enable_gc
from pressmark_app.gui.widgets import message_boxes

PROGRESS_INTERVAL_MS = 100
PAINT_TIMEOUT_SECONDS = 0.2


@dataclass(eq=False)
class Task:
    """One background call with its callbacks, progress and result. See `TaskRunner.start_task`."""

    function: Callable[[Progress], Any]
    on_success: Callable[[Any], object] | None
    on_error: Callable[[str], object] | None
    on_progress: Callable[[str, float], object] | None
    on_finished: Callable[[], object] | None
    title: str
    key: Hashable
    owner: QObject | None
    stage: str = ""
    fraction: float = 0.0
    is_cancelled: bool = False
    is_discarded: bool = False
    result: Any = field(default=None, repr=False)
    error: Exception | None = None
    thread: threading.Thread | None = None

    def cancel(self) -> None:
        """Request cancellation. If the function completes anyway, its result is still delivered."""
        self.is_cancelled = True

    def discard(self) -> None:
        """Request cancellation and suppress all further callbacks."""
        self.is_cancelled = self.is_discarded = True

    @property
    def is_deliverable(self) -> bool:
        """Whether the callbacks may run: the task is not discarded and its owner has not been deleted."""
        return not self.is_discarded and (self.owner is None or isValid(self.owner))

    def set_progress(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction


def make_detachable[Result](function: Callable[[Progress], Result]) -> Callable[[Progress], Result]:
    """Return a wrapper that runs `function` on a daemon thread and stops waiting for it on cancellation.

    Use it for calls that can hang, such as downloads. `function` must not use a project, which it may outlive.
    """

    def run_detached(progress: Progress) -> Result:
        future: Future[Result] = Future()

        def resolve_future() -> None:
            try:
                future.set_result(function(progress))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=resolve_future, daemon=True).start()
        while not wait([future], PROGRESS_INTERVAL_MS / 1000).done:
            if progress.cancelled():
                raise Cancelled
        return future.result()

    return run_detached


class TaskRunner(QObject):
    """Runs each task's `function` on its own thread, where it must not access widgets.

    All callbacks run on the GUI thread.
    """

    tasks_changed = Signal()  # a task started, progressed or finished
    _task_finished = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._tasks: list[Task] = []
        self._finished_tasks: list[Task] = []
        self._task_finished.connect(self._deliver_next_result, Qt.ConnectionType.QueuedConnection)
        self._progress_timer = QTimer(self, interval=PROGRESS_INTERVAL_MS)
        self._progress_timer.timeout.connect(self._report_progress)
        # Workers wait until the GUI thread has handled the input event and repainted, which they would otherwise slow
        # by half through GIL contention.
        self._paint_finished, self._paint_timer = threading.Event(), QTimer(self, singleShot=True, interval=0)
        self._paint_timer.timeout.connect(self._paint_finished.set)

    def start_task[Result](
        self,
        function: Callable[[Progress], Result],
        on_success: Callable[[Result], object] | None = None,
        *,
        title: str = "",
        key: Hashable = None,
        owner: QObject | None = None,
        on_error: Callable[[str], object] | None = None,
        on_progress: Callable[[str, float], object] | None = None,
        on_finished: Callable[[], object] | None = None,
    ) -> Task:
        """Run `function(progress)` in the background, pass its result to `on_success`, and return the task.

        `title`: if not empty, the status bar shows the task with a Cancel button.
        `key`: earlier tasks with the same key are discarded.
        `owner`: the task is discarded when this object is deleted or, if it is a dialog, closed.
        `on_error`: receives the message of a PressmarkError, which is otherwise shown in a message box.
        `on_progress`: receives the stage and the completed fraction every PROGRESS_INTERVAL_MS.
        `on_finished`: runs before `on_success` or `on_error`, and also after cancellation.
        """
        task = Task(function, on_success, on_error, on_progress, on_finished, title, key, owner)
        self.discard_by_key(key)
        if isinstance(owner, QDialog):
            owner.finished.connect(lambda: task.discard())
        self._tasks.append(task)
        self._paint_finished.clear()
        self._paint_timer.start()
        # A collection would stall the GUI thread while it traverses a task's objects, and could delete a widget on a
        # worker thread.
        disable_gc()
        if not self._progress_timer.isActive():
            self._progress_timer.start()
        self._start_queued_tasks()
        self.tasks_changed.emit()
        return task

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    @property
    def visible_tasks(self) -> list[Task]:
        """The deliverable tasks that have a title, oldest first."""
        return [task for task in self._tasks if task.title and task.is_deliverable]

    def discard_by_key(self, key: Hashable) -> None:
        for task in self._tasks:
            if key is not None and task.key == key:
                task.discard()

    def discard_all(self) -> list[threading.Thread]:
        """Discard every task and return the threads that have not been joined yet."""
        for task in self._tasks:
            task.discard()
        return [task.thread for task in self._tasks if task.thread]

    def wait_for_task(self, task: Task) -> None:
        """Block the GUI thread until `task` has finished and its callbacks have run."""
        assert task.thread
        self._paint_finished.set()
        task.thread.join()
        QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)

    def shut_down(self) -> None:
        """Discard every task and join its thread. Call this before closing the project."""
        self._paint_finished.set()
        for thread in self.discard_all():
            thread.join()
        self._start_queued_tasks()
        for _ in range(max(len(self._finished_tasks), 1)):
            self._deliver_next_result()

    def _start_queued_tasks(self) -> None:
        """Start each queued task unless one with the same key is still running, which bounds the thread count."""
        self._tasks = [task for task in self._tasks if task.thread or task.is_deliverable]
        for task in self._tasks:
            is_blocked = task.key is not None and any(other.thread and other.key == task.key for other in self._tasks)
            if not task.thread and not is_blocked:
                task.thread = threading.Thread(target=self._run_task, args=(task,), name=task.title or None)
                task.thread.start()

    def _run_task(self, task: Task) -> None:
        self._paint_finished.wait(PAINT_TIMEOUT_SECONDS)
        try:
            if task.is_discarded and task.key is not None:  # superseded before it started
                raise Cancelled
            task.result = task.function(Progress(task.set_progress, lambda: task.is_cancelled))
        except Exception as error:
            task.error = error
        self._finished_tasks.append(task)
        self._task_finished.emit()

    def _deliver_next_result(self) -> None:
        """Deliver one result per `_task_finished` signal, so that signals emitted by a task precede its result."""
        if self._finished_tasks:
            task = self._finished_tasks.pop(0)
            assert task.thread
            task.thread.join()
            self._tasks.remove(task)
            try:
                self._start_queued_tasks()
                if task.is_deliverable:
                    self._invoke_callbacks(task)
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)
            task.result = task.error = None
        if not self._tasks:
            self._progress_timer.stop()
            enable_gc()
        self.tasks_changed.emit()

    def _invoke_callbacks(self, task: Task) -> None:
        if task.on_finished:
            task.on_finished()
        if task.error is None:
            if task.on_success:
                task.on_success(task.result)
        elif isinstance(task.error, PressmarkError):
            if task.on_error:
                task.on_error(str(task.error))
            else:
                message_boxes.show_warning(QApplication.activeWindow(), str(task.error))
        elif not isinstance(task.error, Cancelled):
            raise task.error

    def _report_progress(self) -> None:
        for task in list(self._tasks):
            if not task.is_deliverable:
                task.discard()
            elif task.on_progress:
                task.on_progress(task.stage, task.fraction)
        self.tasks_changed.emit()
