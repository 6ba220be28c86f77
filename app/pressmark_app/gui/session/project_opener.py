"""Opens, creates and closes project files on worker threads."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject

from pressmark.progress import Progress
from pressmark.project import Project, browsing, category_counts
from pressmark_app.gui.session.task_runner import Task, TaskRunner


class ProjectOpener(QObject):
    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__(task_runner)
        self._task_runner = task_runner
        self._undelivered_projects: list[Project] = []  # their task was cancelled or superseded
        self._closing_threads: list[threading.Thread] = []

    def open_project(
        self, project_factory: Callable[[Progress], Project], on_opened: Callable[[Project], object], title: str
    ) -> Task:
        """Run `project_factory` in the background, pass the project to `on_opened`, and return the task.

        A later call supersedes this one.
        """
        closing_threads = list(self._closing_threads)

        def load_project(progress: Progress) -> Project:
            for thread in closing_threads:  # the same file may be reopened
                thread.join()
            self._close_undelivered_projects()
            project = project_factory(progress)
            self._undelivered_projects.append(project)
            category_counts.warm_category_order(project)
            browsing.get_detail_fields(project)  # ProjectView needs these immediately, and the first call is slow.
            progress.report(1)
            return project

        def deliver_project(project: Project) -> None:
            self._undelivered_projects.remove(project)
            on_opened(project)

        return self._task_runner.start_task(load_project, deliver_project, title=title, key=self)

    def close_project(self, project: Project, *, delete_file: bool = False) -> None:
        """Discard all tasks, then close `project` in the background once their threads have exited.

        If `delete_file` is true, the project file is deleted afterwards.
        """
        running_threads = self._task_runner.discard_all()

        def join_and_close(_: Progress) -> None:
            for thread in running_threads:
                thread.join()
            project.close()
            if delete_file:
                with suppress(OSError):
                    project.path.unlink()

        thread = self._task_runner.start_task(join_and_close).thread
        assert thread
        self._closing_threads = [*filter(threading.Thread.is_alive, self._closing_threads), thread]

    def shut_down(self) -> None:
        """Join all tasks and close the projects that were opened but never delivered."""
        self._task_runner.shut_down()
        self._close_undelivered_projects()

    def _close_undelivered_projects(self) -> None:
        while self._undelivered_projects:
            self._undelivered_projects.pop().close()


def is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)
