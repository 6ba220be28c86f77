"""Test helpers that send mouse and keyboard events to dialogs and tables, and read their displayed text."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QLabel, QLineEdit, QRadioButton

LEFT_BUTTON = Qt.MouseButton.LeftButton


def click_button(button):
    has_indicator = isinstance(button, QCheckBox | QRadioButton)
    QTest.mouseClick(
        button, LEFT_BUTTON, pos=QPoint(8, button.height() // 2) if has_indicator else button.rect().center()
    )


def select_combo_item(box, value):
    steps = box.findData(value) - box.currentIndex()
    assert box.findData(value) >= 0
    box.showPopup()
    for _ in range(abs(steps)):
        QTest.keyClick(box.view(), Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    assert box.currentData() == value


def replace_text(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)


def submit_file_dialog(parent, path):
    """Enter `path` in the visible file dialog of `parent`, and press Return."""
    [file_dialog] = [child for child in parent.findChildren(QFileDialog) if child.isVisible()]
    field = file_dialog.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)


def select_tab(tabs, title):
    """Click the tab whose text starts with `title`, and return its page."""
    [tab_index] = [index for index in range(tabs.count()) if tabs.tabText(index).replace("&", "").startswith(title)]
    QTest.mouseClick(tabs.tabBar(), LEFT_BUTTON, pos=tabs.tabBar().tabRect(tab_index).center())
    QApplication.processEvents()
    return tabs.currentWidget()


def get_headers(table):
    model = table.model()
    return [
        model.headerData(index, Qt.Orientation.Horizontal).replace("\n", " ") for index in range(model.columnCount())
    ]


def get_column(table, title, role=Qt.ItemDataRole.AccessibleTextRole):
    """Return the `role` data of the column `title`, in display order."""
    model, column_index = table.model(), get_headers(table).index(title)
    return [model.index(row, column_index).data(role) for row in range(model.rowCount())]


def click_header(table, title):
    header, section = table.horizontalHeader(), get_headers(table).index(title)
    center_x = header.sectionViewportPosition(section) + header.sectionSize(section) // 2
    QTest.mouseClick(header.viewport(), LEFT_BUTTON, pos=QPoint(center_x, header.height() // 2))


def click_row(table, row, double_click=False):
    index = table.model().index(row, 0)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), LEFT_BUTTON, pos=table.visualRect(index).center())
    if double_click:
        QTest.mouseDClick(table.viewport(), LEFT_BUTTON, pos=table.visualRect(index).center())


def get_visible_text(widget):
    """Return the text of the visible labels in `widget`, one per line."""
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisibleTo(widget))
