"""One page of a document's image or PDF file, with buttons to turn the pages."""

from pathlib import PurePath

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDialogButtonBox, QToolButton, QWidget

from pressmark.documents import Document
from pressmark.progress import Progress
from pressmark.readers import source_files
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import basic, message_boxes, page_images

RESIZE_DEBOUNCE_MS = 200
_MARGIN = 8


class PagePreview(QWidget):
    """Hidden for documents without pages. Pages are rendered in the background."""

    def __init__(self, task_runner: TaskRunner, *, can_enlarge: bool = True) -> None:
        super().__init__()
        self._task_runner, self._source_path = task_runner, ""
        self.page_index, self.page_count = 0, 0
        self.canvas = basic.with_accessible_name(_Canvas(), self.tr("Image of the page"))
        self.page_label = message_boxes.create_label(muted=True, wrap=False)
        self.previous_button = self._create_page_button(Qt.ArrowType.LeftArrow, self.tr("Previous page"), -1)
        self.next_button = self._create_page_button(Qt.ArrowType.RightArrow, self.tr("Next page"), 1)
        self._navigation = QWidget()
        self._navigation.setLayout(
            basic.create_hbox(None, self.previous_button, self.page_label, self.next_button, None, margins=(0, 0, 0, 0))
        )
        layout = basic.create_vbox(self)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self._navigation)
        self._resize_timer = QTimer(self, singleShot=True, interval=RESIZE_DEBOUNCE_MS)
        self._resize_timer.timeout.connect(lambda: self._load_page(self.page_index))
        if can_enlarge:
            self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
            self.canvas.setToolTip(message_boxes.format_tooltip(self.tr("Click to enlarge.")))
            self.canvas.clicked.connect(self._open_enlarged_page)
        self.hide()

    def show_document(self, document: Document | None) -> None:
        has_pages = document and (document.scan or document.source.lower().endswith(".pdf"))
        self.show_file(document.source if document and has_pages else "")

    def show_file(self, source_path: str, page_index: int = 0) -> None:
        if source_path != self._source_path:
            self._source_path, self.page_count = source_path, 0
            self.canvas.show_content(None)
            self.setVisible(bool(source_path))
            self._load_page(page_index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_timer.start()

    def _open_enlarged_page(self) -> None:
        dialog, preview = BaseDialog(self), PagePreview(self._task_runner, can_enlarge=False)
        dialog.setWindowTitle(PurePath(self._source_path).name)
        dialog.body.addWidget(preview)
        dialog.button_box.addButton(QDialogButtonBox.StandardButton.Close)
        dialog.resize_to_text(130, 100)
        preview.show_file(self._source_path, self.page_index)
        dialog.open()

    def _create_page_button(self, arrow: Qt.ArrowType, name: str, step: int) -> QToolButton:
        button = basic.with_accessible_name(QToolButton(autoRaise=True, arrowType=arrow), name)
        button.setToolTip(message_boxes.format_tooltip(name))
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: self._load_page(self.page_index + step))
        return button

    def _load_page(self, page_index: int) -> None:
        self.page_index = page_index
        self._update_navigation()
        if not (source_path := self._source_path):
            self._task_runner.discard_by_key(self)
            return
        max_side = round(max(self.canvas.width(), self.canvas.height(), 200) * self.devicePixelRatioF())

        def render_image(progress: Progress) -> tuple[QImage | None, int]:
            page = source_files.render_page(source_path, page_index, max_side, progress)
            return (page_images.convert_to_qimage(page), page.page_count) if page else (None, 0)

        self._task_runner.start_task(
            render_image,
            lambda result: self._show_page(*result),
            key=self,
            owner=self,
            on_error=lambda message: self.canvas.show_content(None, message),
        )

    def _show_page(self, image: QImage | None, page_count: int) -> None:
        self.page_count = page_count
        self.canvas.show_content(image)
        self._update_navigation()

    def _update_navigation(self) -> None:
        self._navigation.setVisible(self.page_count > 1)
        self.page_label.setText(
            self.tr("Page {number} of {count}").format(number=self.page_index + 1, count=self.page_count)
        )
        self.previous_button.setEnabled(self.page_index > 0)
        self.next_button.setEnabled(self.page_index + 1 < self.page_count)


class _Canvas(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(60)
        self.image: QImage | None = None
        self.message = ""

    def show_content(self, image: QImage | None, message: str = "") -> None:
        """Display `image` or, if it is None, the plain text `message`."""
        self.image, self.message = image, message
        self.setAccessibleDescription(message)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.image is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = self.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        with QPainter(self) as painter:
            if self.image is None:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(bounds, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
            else:
                page_images.draw_fitted_image(painter, self.image, bounds)
