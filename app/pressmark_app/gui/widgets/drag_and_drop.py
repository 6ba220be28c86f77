"""Drag-and-drop payloads: documents or categories of the open project, or external files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QDrag, QDropEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from pressmark.numeric.array_types import IntArray

_MIME_TYPE = "application/x-pressmark"
MAX_CAPTION_WIDTH = 260


@dataclass(frozen=True)
class DocumentPayload:
    document_keys: IntArray


@dataclass(frozen=True)
class CategoryPayload:
    ids: Sequence[str]
    source_parent_id: str | None  # the parent row that the drag started under; None at the top level


@dataclass(frozen=True)
class FilePayload:
    paths: list[Path]


class DragMimeData(QMimeData):
    """MIME data whose payload stays in this process, so another instance cannot misread its document keys."""

    def __init__(self, payload: DocumentPayload | CategoryPayload) -> None:
        super().__init__()
        self.payload = payload
        self.setData(_MIME_TYPE, b"")


def get_payload(event: QDropEvent) -> DocumentPayload | CategoryPayload | FilePayload | None:
    """Return the payload of `event`, or None if it is neither an internal drag nor local files that can be copied."""
    mime_data = event.mimeData()
    if isinstance(mime_data, DragMimeData):
        return mime_data.payload
    paths = [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]
    return FilePayload(paths) if paths and event.possibleActions() & Qt.DropAction.CopyAction else None


def is_move_requested(event: QDropEvent) -> bool:
    """Return whether Shift is held."""
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def accept_event(event: QDropEvent, *, is_move: bool = False) -> None:
    """Accept `event` as a copy, or as a move if `is_move` is true and the drag is internal.

    External files are always copied: after a move, the Windows file manager would delete them.
    """
    is_move = is_move and isinstance(event.mimeData(), DragMimeData)
    event.setDropAction(Qt.DropAction.MoveAction if is_move else Qt.DropAction.CopyAction)
    event.accept()


def start_drag(source: QWidget, payload: DocumentPayload | CategoryPayload, caption: str) -> None:
    """Drag `payload` with `caption` next to the pointer, and block until the drag ends."""
    drag = QDrag(source)
    drag.setMimeData(DragMimeData(payload))
    drag.setPixmap(_render_drag_pixmap(source, caption))
    drag.setHotSpot(QPoint(-14, -14))  # offset from the pointer, to keep the drop target visible
    drag.exec(Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, Qt.DropAction.CopyAction)


def draw_drop_indicator(viewport: QWidget, rect: QRectF) -> None:
    """Outline `rect`, the current drop target."""
    with QPainter(viewport) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(viewport.palette().accent(), 2))
        painter.drawRoundedRect(rect.adjusted(1, 1, -1, -1), 4, 4)


def _render_drag_pixmap(source: QWidget, caption: str) -> QPixmap:
    metrics, palette = source.fontMetrics(), source.palette()
    caption = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, MAX_CAPTION_WIDTH)
    size = QSize(metrics.horizontalAdvance(caption) + 18, metrics.height() + 10)
    pixmap = QPixmap(size * source.devicePixelRatioF())
    pixmap.setDevicePixelRatio(source.devicePixelRatioF())
    pixmap.fill(palette.accent().color())
    with QPainter(pixmap) as painter:
        painter.setFont(source.font())
        painter.setPen(palette.base().color())
        painter.drawText(QRectF(0, 0, size.width(), size.height()), Qt.AlignmentFlag.AlignCenter, caption)
    return pixmap
