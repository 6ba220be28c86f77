"""Test driver that operates the main window through key, mouse and drop events."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QListView, QPushButton

from pressmark.project import browsing
from pressmark_app.gui.widgets import drag_and_drop

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
SHIFT_MODIFIER = Qt.KeyboardModifier.ShiftModifier
TIMEOUT_MS = 120_000  # includes numba compilation during the first training


class WindowDriver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot

    @property
    def project_view(self):
        return self.window.project_view

    @property
    def project(self):
        return self.project_view.project

    @property
    def table(self):
        return self.project_view.document_pane.table

    @property
    def tree(self):
        return self.project_view.taxonomy_pane.tree

    @property
    def explanation_tree(self):
        return self.project_view.inspector_pane.explanation_pane.tree

    @property
    def status_message(self):
        return self.window.status_bar.message_label.text()

    @property
    def list_counts(self):
        return browsing.get_list_counts(self.project)

    @property
    def listed_keys(self):
        return self.table.document_model.document_keys.tolist()

    def get_row(self, row_index):
        return browsing.get_row(self.project, self.listed_keys[row_index])

    def get_labels(self, row_index):
        return {label.category.label for label in self.get_row(row_index).labels}

    def get_category_id(self, label):
        return next(category.id for category in self.project.taxonomy if category.label == label)

    def wait_until(self, condition):
        """Process Qt events until `condition()` is true; fail after TIMEOUT_MS."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    def wait_until_idle(self):
        """Wait until no task is running and no training is scheduled."""

        def is_idle():
            QApplication.processEvents()
            is_training_scheduled = self.project_view and self.project_view.training_controller.timer.isActive()
            return not self.window.task_runner.is_busy and not is_training_scheduled

        self.wait_until(is_idle)

    def press_keys(self, *keys):
        """Send each key sequence, such as "Ctrl+Z", to the focused widget."""
        for key in keys:
            if not (QApplication.activeModalWidget() or self.window.isActiveWindow()):
                self.window.activateWindow()
                self.wait_until(self.window.isActiveWindow)
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            QApplication.processEvents()

    def type_text(self, field, text):
        QTest.keyClicks(field, text)

    def click(self, widget, point=None, modifier=NO_MODIFIER):
        QTest.mouseClick(widget, LEFT_BUTTON, modifier, point or widget.rect().center())
        QApplication.processEvents()

    def get_row_center(self, row_index):
        return self.table.visualRect(self.table.document_model.index(row_index, 1)).center()

    def select_rows(self, first, last=None):
        """Click row `first`, then Shift-click row `last` if given."""
        self.click(self.table.viewport(), self.get_row_center(first))
        if last is not None:
            self.click(self.table.viewport(), self.get_row_center(last), SHIFT_MODIFIER)

    def get_category_center(self, label):
        index = self.tree.taxonomy_model.find_index(self.project.taxonomy.get_id_path(self.get_category_id(label)))
        self.tree.scrollTo(index)
        return self.tree.visualRect(index).center()

    def open_category(self, label):
        self.click(self.tree.viewport(), self.get_category_center(label))

    def open_list(self, name):
        filter_list = self.project_view.filter_list
        self.click(filter_list.viewport(), filter_list.visualItemRect(filter_list.items_by_name[name]).center())

    def click_explanation_item(self, item, control):
        """Click a `control` of `item`: "arrow" (expand), "box" (check box) or "cross" (reject)."""
        self.explanation_tree.scrollToItem(item)
        rect = self.explanation_tree.visualItemRect(item)
        left = self.explanation_tree.indentation() * (2 if item.parent() else 1)
        x = {"arrow": left - 7, "box": left + 10, "cross": self.explanation_tree.viewport().width() - 12}[control]
        self.click(self.explanation_tree.viewport(), QPoint(x, rect.center().y()))

    def drop_payload(self, widget, payload, point=None, modifier=NO_MODIFIER):
        """Drop `payload` on `widget`, and return the accepted drop action or None.

        A list of paths is sent as URLs with a proposed move action, as a file manager does.
        """
        if isinstance(payload, list):
            mime_data = QMimeData()
            mime_data.setUrls([QUrl.fromLocalFile(path) for path in payload])
        else:
            mime_data = drag_and_drop.DragMimeData(payload)
        point, supported_actions = point or widget.rect().center(), Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for event_type in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = event_type(QPointF(point), supported_actions, mime_data, LEFT_BUTTON, modifier)
            event.setDropAction(Qt.DropAction.MoveAction)
            QApplication.sendEvent(widget, event)
        QApplication.processEvents()
        return event.dropAction() if event.isAccepted() else None

    def wait_for_dialog(self, dialog_type=QDialog):
        """Wait for a visible dialog of `dialog_type` and return it."""

        def find_visible_dialogs():
            return [
                widget
                for widget in QApplication.topLevelWidgets()
                if isinstance(widget, dialog_type) and widget.isVisible()
            ]

        self.wait_until(find_visible_dialogs)
        return find_visible_dialogs()[-1]

    def click_button(self, dialog, text):
        (button,) = (child for child in dialog.findChildren(QPushButton) if child.text().replace("&", "") == text)
        self.click(button)

    def submit_text(self, text):
        """Replace the text in the open dialog's line edit with `text`, and press Enter."""
        field = self.wait_for_dialog().findChild(QLineEdit)
        field.selectAll()
        self.type_text(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        QApplication.processEvents()

    def select_path(self, path):
        """Enter `path` in the open file dialog and accept it."""
        dialog = self.wait_for_dialog(QFileDialog)
        dialog.findChild(QListView, "listView").clearSelection()  # a selected file would override the typed path
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        QApplication.processEvents()
