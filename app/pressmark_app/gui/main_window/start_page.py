"""The page shown when no project is open: a drop zone, the sample collection and recent projects."""

from pathlib import Path

from PySide6.QtCore import QFileInfo, QLocale, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QListWidget, QListWidgetItem, QWidget

from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.widgets import basic, message_boxes, theme, user_settings
from pressmark_app.gui.widgets.text_delegates import SECONDARY_TEXT_ROLE, SecondaryTextDelegate

_ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
PATH_ROLE = Qt.ItemDataRole.UserRole
MAX_RECENT_ROWS = 5


class StartPage(QWidget):
    project_selected = Signal(object)  # a Path

    def __init__(self, actions: ActionRegistry) -> None:
        super().__init__()
        self.buttons = {
            action: basic.create_push_button(action, text)
            for action, text in (
                (actions.add_directory, self.tr("Choose a folder…")),
                (actions.add_files, self.tr("Choose files…")),
                (actions.open_sample, self.tr("Try the sample collection")),
                (actions.open_project, self.tr("Open a project…")),
                (actions.show_guide, self.tr("Read the guide")),
            )
        }
        directory_button, files_button, *other_buttons = self.buttons.values()
        directory_button.setObjectName("primary")
        self.drop_zone = self._create_drop_zone(directory_button, files_button)
        self._recent_title = basic.create_heading(self.tr("Recent projects"))
        self.recent_list = basic.with_accessible_name(QListWidget(), self._recent_title.text())
        self.recent_list.setFrameShape(QFrame.Shape.NoFrame)
        self.recent_list.setItemDelegate(SecondaryTextDelegate(self))
        self.recent_list.viewport().setAutoFillBackground(False)
        self.recent_list.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent_list.itemClicked.connect(self._emit_project_selected)
        self.recent_list.itemActivated.connect(self._emit_project_selected)
        page = QWidget()
        page.setFixedWidth(82 * self.fontMetrics().horizontalAdvance("0"))
        layout = basic.create_vbox(page, spacing=8)
        layout.addLayout(self._create_header())
        layout.addWidget(self.drop_zone)
        layout.addLayout(basic.create_hbox(None, *other_buttons, None, margins=(0, 6, 0, 14)))
        layout.addWidget(self._recent_title)
        layout.addWidget(self.recent_list)
        outer_layout = basic.create_vbox(self, margin=12)
        outer_layout.addStretch(2)
        outer_layout.addWidget(page, alignment=_ALIGN_CENTER)
        outer_layout.addStretch(3)
        self.setFocusProxy(directory_button)
        self.refresh_recent_projects()

    def _create_header(self) -> QHBoxLayout:
        logo = QLabel()
        logo.setPixmap(theme.get_icon("pressmark").pixmap(QSize(60, 60), self.devicePixelRatioF()))
        text_column = QWidget()
        layout = basic.create_vbox(text_column, margin=6, spacing=2)
        layout.addWidget(basic.create_heading("Pressmark", 2.2))
        tagline = self.tr("Learns from what you have sorted, suggests categories for the rest, and shows why.")
        layout.addWidget(message_boxes.create_label(tagline, muted=True, wrap=False))
        return basic.create_hbox(logo, text_column, None, margins=(0, 0, 0, 12))

    def _create_drop_zone(self, *buttons: QWidget) -> QFrame:
        zone = basic.with_accessible_name(basic.with_object_name(QFrame(), "dropZone"), self.tr("Drop zone"))
        icon_label = QLabel()
        icon_label.setPixmap(theme.get_icon("unsorted").pixmap(QSize(48, 48), self.devicePixelRatioF()))
        formats_text = self.tr(
            "Catalogue records, XML, SGML, RDF, MARC, spreadsheets, PDF, Word and plain text.\n"
            "Drop your taxonomy along with them, if you have one."
        )
        layout = basic.create_vbox(zone, margin=26, spacing=9)
        for widget in (
            icon_label,
            basic.create_heading(self.tr("Drop a folder of documents here"), 1.4),
            message_boxes.create_label(formats_text, muted=True, wrap=False),
        ):
            widget.setAlignment(_ALIGN_CENTER)
            layout.addWidget(widget)
        layout.addLayout(basic.create_hbox(None, *buttons, None))
        privacy_label = message_boxes.create_label(
            self.tr("Your files are never changed, and nothing leaves this computer."), muted=True, wrap=False
        )
        layout.addWidget(privacy_label, alignment=_ALIGN_CENTER)
        return zone

    def set_drop_highlight(self, is_highlighted: bool) -> None:
        """Highlight the drop zone while files are dragged over the window."""
        self.drop_zone.setProperty("hovered", is_highlighted)
        self.drop_zone.style().polish(self.drop_zone)

    def refresh_recent_projects(self) -> None:
        self.recent_list.clear()
        for path in user_settings.get_recent_projects()[:MAX_RECENT_ROWS]:
            item = QListWidgetItem(theme.get_icon("project"), path.stem, self.recent_list)
            item.setData(PATH_ROLE, str(path))
            item.setData(SECONDARY_TEXT_ROLE, QLocale().toString(QFileInfo(path).lastModified().date(), "d MMMM yyyy"))
            item.setToolTip(message_boxes.format_tooltip(str(path)))
        self.recent_list.setFixedHeight(max(self.recent_list.sizeHintForRow(0), 0) * self.recent_list.count() + 2)
        for widget in (self._recent_title, self.recent_list):
            widget.setVisible(bool(self.recent_list.count()))

    def _emit_project_selected(self, item: QListWidgetItem) -> None:
        self.project_selected.emit(Path(item.data(PATH_ROLE)))
