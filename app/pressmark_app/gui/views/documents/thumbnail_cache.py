"""Renders the first pages of source files in the background, and keeps the most recently used ones."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from pressmark.errors import PressmarkError
from pressmark.progress import Progress
from pressmark.readers import source_files
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import page_images

MAX_CACHED_THUMBNAILS = 600  # more than the largest screen shows
BATCH_SIZE = 4  # small, so that scrolling soon changes what is rendered


class ThumbnailCache(QObject):
    thumbnails_loaded = Signal()

    def __init__(self, task_runner: TaskRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._task_runner, self._is_loading = task_runner, False
        self._images: OrderedDict[str, QImage | None] = OrderedDict()  # by source path; None if it has no pages

    def get_thumbnail(self, source_path: str) -> QImage | None:
        if source_path in self._images:
            self._images.move_to_end(source_path)
        return self._images.get(source_path)

    def request_thumbnails(self, source_paths: Sequence[str], max_side: int) -> None:
        """Start rendering the first uncached `source_paths`, unless a batch is in progress."""
        batch = [path for path in dict.fromkeys(source_paths) if path and path not in self._images][:BATCH_SIZE]
        if batch and not self._is_loading:
            self._is_loading = True
            self._task_runner.start_task(
                lambda progress: {path: _render_thumbnail(path, max_side, progress) for path in batch},
                self._store_thumbnails,
                owner=self,
            )

    def clear_thumbnails(self) -> None:
        self._images.clear()

    def _store_thumbnails(self, images: dict[str, QImage | None]) -> None:
        self._is_loading = False
        self._images.update(images)
        while len(self._images) > MAX_CACHED_THUMBNAILS:
            self._images.popitem(last=False)
        self.thumbnails_loaded.emit()


def _render_thumbnail(source_path: str, max_side: int, progress: Progress) -> QImage | None:
    with suppress(PressmarkError):  # the page preview shows the reason
        if page := source_files.render_page(source_path, 0, max_side, progress):
            return page_images.convert_to_qimage(page)
    return None
