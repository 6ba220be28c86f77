"""The list of a record's elements, in which the user assigns a role (title, text, labels...) to each."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from pressmark.readers import FieldSummary
from pressmark_app.gui.widgets.message_boxes import format_tooltip

_PATH_COLUMN, _EXAMPLE_COLUMN, _ROLE_COLUMN = range(3)
MAX_EXAMPLE_COUNT = 3
_MENU_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)


class ElementList(QTreeWidget):
    """One row per element path; a click or the space bar opens the role menu.

    The rows share one menu, because hundreds of combo boxes would be slow and would capture wheel events.
    """

    role_selected = Signal(str, str)  # path, role

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(self.tr("Elements"))
        self.setAccessibleDescription(self.tr("Press the space bar to choose what an element is used as."))
        self.setHeaderLabels([self.tr("Element"), self.tr("Example"), self.tr("Use as")])
        self.setAllColumnsShowFocus(True)
        self._role_titles = {
            "": self.tr("Leave out"),
            "title": self.tr("Title"),
            "abstract": self.tr("Abstract"),
            "body": self.tr("Text"),
            "notes": self.tr("Notes"),
            "labels": self.tr("Categories"),
            "id": self.tr("Identifier"),
            "author": self.tr("Author"),
            "date": self.tr("Date"),
            "shelfmark": self.tr("Shelfmark"),
            "isbn": self.tr("ISBN"),
        }
        header, metrics = self.header(), self.fontMetrics()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(_EXAMPLE_COLUMN, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(_PATH_COLUMN, 22 * metrics.horizontalAdvance("0"))
        header.resizeSection(
            _ROLE_COLUMN, max(metrics.horizontalAdvance(f"{title} ▾ 000") for title in self._role_titles.values())
        )
        self.menu = QMenu(self)
        for role, title in self._role_titles.items():
            if role in ("title", "labels", "id"):
                self.menu.addSeparator()
            self.menu.addAction(title, partial(self._select_role, role)).setData(role)
        self.itemClicked.connect(self._show_role_menu)

    def show_fields(self, fields: Sequence[FieldSummary], roles: Mapping[str, str]) -> None:
        """Display one row per path in `roles`, with sample values from `fields`."""
        samples_by_path = {
            field.path.lower(): list(dict.fromkeys(field.samples))[:MAX_EXAMPLE_COUNT] for field in fields
        }
        self.clear()
        for path, role in roles.items():
            samples = samples_by_path.get(path.lower(), [])
            item = QTreeWidgetItem(self, [path, "".join(samples[:1])])
            item.setSizeHint(_PATH_COLUMN, QSize(0, self.fontMetrics().height() + 8))
            item.setToolTip(_PATH_COLUMN, format_tooltip(path))
            item.setToolTip(_EXAMPLE_COLUMN, format_tooltip(*samples))
            self._show_role(item, role)

    def show_roles(self, roles: Mapping[str, str]) -> None:
        """Update every row from `roles`, because assigning a role to an element can change those of its descendants."""
        roles_by_path = {path.lower(): role for path, role in roles.items()}
        for item in self.findItems("", Qt.MatchFlag.MatchContains):
            self._show_role(item, roles_by_path.get(item.text(_PATH_COLUMN).lower(), ""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MENU_KEYS and (item := self.currentItem()):
            self._show_role_menu(item)
        else:
            super().keyPressEvent(event)

    def _show_role_menu(self, item: QTreeWidgetItem) -> None:
        cell_rect = self.visualRect(self.indexFromItem(item, _ROLE_COLUMN))
        role = item.data(_ROLE_COLUMN, Qt.ItemDataRole.UserRole)
        self.menu.popup(self.viewport().mapToGlobal(cell_rect.bottomLeft()))
        self.menu.setActiveAction(next(action for action in self.menu.actions() if action.data() == role))

    def _select_role(self, role: str) -> None:
        item = self.currentItem()
        if item and role != item.data(_ROLE_COLUMN, Qt.ItemDataRole.UserRole):
            self.role_selected.emit(item.text(_PATH_COLUMN), role)

    def _show_role(self, item: QTreeWidgetItem, role: str) -> None:
        color_role, palette = QPalette.ColorRole, self.palette()
        item.setData(_ROLE_COLUMN, Qt.ItemDataRole.UserRole, role)
        item.setText(_ROLE_COLUMN, f"▾ {self._role_titles[role]}")
        item.setData(_ROLE_COLUMN, Qt.ItemDataRole.AccessibleTextRole, self._role_titles[role])
        item.setForeground(_ROLE_COLUMN, palette.brush(color_role.Link if role else color_role.PlaceholderText))
        for column in (_PATH_COLUMN, _EXAMPLE_COLUMN):
            item.setForeground(column, palette.brush(color_role.Text if role else color_role.PlaceholderText))
