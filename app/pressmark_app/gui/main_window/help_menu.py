"""Handlers of the Help menu: guide, keyboard shortcuts, desktop entry and About box."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, QUrl, qVersion
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QTextBrowser, QWidget

from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.system import desktop_entry, exception_hook
from pressmark_app.gui.widgets import message_boxes
from pressmark_resources import RESOURCE_DIRECTORY

MAX_IMAGE_WIDTH = 760


def get_guide_path() -> Path:
    """Return the path of guide.md: in the resources of a wheel, or in the docs directory of a checkout."""
    packaged_path = RESOURCE_DIRECTORY / "docs" / "guide.md"
    return packaged_path if packaged_path.exists() else RESOURCE_DIRECTORY.parents[1] / "docs" / "guide.md"


class GuideBrowser(QTextBrowser):
    """A window that renders the user guide."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, openLinks=False)
        self.setWindowFlag(Qt.WindowType.Window)
        self.setWindowTitle(self.tr("Pressmark guide"))
        self.setAccessibleName(self.windowTitle())
        self.resize(MAX_IMAGE_WIDTH + 90, min(820, self.screen().availableSize().height() - 60))
        self.document().setDocumentMargin(28)
        self.setSource(QUrl.fromLocalFile(get_guide_path()), QTextDocument.ResourceType.MarkdownResource)
        self._format_document()

    def _format_document(self) -> None:
        """Add margins and scale the images; Qt renders Markdown with tight spacing and full-size images."""
        block = self.document().begin()
        while block.isValid():
            cursor, block_format = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable():
                block_format.setTopMargin(20 if block_format.headingLevel() > 1 else 0)
                block_format.setBottomMargin(4 if block.textList() else 10)
                cursor.setBlockFormat(block_format)
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            if block.text().startswith("\ufffc"):
                self._scale_image(cursor)
            block = block.next()
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_format = table.format()
                table_format.setTopMargin(8)
                table_format.setBottomMargin(8)
                table_format.setBorderBrush(self.palette().mid())
                table.setFormat(table_format)

    def _scale_image(self, cursor: QTextCursor) -> None:
        image_format = cursor.charFormat().toImageFormat()
        image = QImage(get_guide_path().parent / image_format.name())
        width = min(image.width(), MAX_IMAGE_WIDTH)
        image = image.scaledToWidth(int(width * self.devicePixelRatioF()), Qt.TransformationMode.SmoothTransformation)
        image_format.setName(f"scaled:{image_format.name()}")
        image_format.setWidth(width)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(image_format.name()), image)
        cursor.setCharFormat(image_format)

    def scroll_to_heading(self, heading: str) -> None:
        """Scroll to the heading with the text `heading`, or to the top if there is none."""
        block = self.document().begin()
        while block.isValid() and not (block.blockFormat().headingLevel() and block.text() == heading):
            block = block.next()
        top = self.document().documentLayout().blockBoundingRect(block).top() if block.isValid() else 0
        self.verticalScrollBar().setValue(int(top) - 12)


class HelpController(QObject):
    def __init__(self, window: QWidget, actions: ActionRegistry) -> None:
        super().__init__(window)
        self._window = window
        self._guide: GuideBrowser | None = None
        actions.show_guide.triggered.connect(lambda: self._show_guide(""))
        actions.show_shortcuts.triggered.connect(lambda: self._show_guide("Keys"))
        actions.install_desktop_entry.triggered.connect(self._install_desktop_entry)
        actions.show_about.triggered.connect(self._show_about_box)

    def _show_guide(self, heading: str) -> None:
        self._guide = self._guide or GuideBrowser(self._window)
        self._guide.show()
        self._guide.raise_()
        self._guide.scroll_to_heading(heading)

    def _install_desktop_entry(self) -> None:
        with message_boxes.show_errors(self._window):
            entry_path = desktop_entry.install_entry()
            details = self.tr("To take it out again, delete {path}").format(path=entry_path)
            message_boxes.show_information(self._window, self.tr("Pressmark is now among your applications."), details)

    def _show_about_box(self) -> None:
        from importlib.metadata import version

        details = self.tr(
            "Sorts a library's documents into its taxonomy, offline, and shows why.\n\n"
            "It uses Qt {qt} through PySide6, under the LGPL.\nIts log is {log}"
        )
        box = message_boxes.show_information(
            self._window,
            f"Pressmark {version('pressmark')}",
            details.format(qt=qVersion(), log=exception_hook.get_log_path()),
        )
        box.setIconPixmap(self._window.windowIcon().pixmap(64))
