"""The document lists (All documents, To review, ...) at the top of the side bar."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from pressmark.project import Project, auditing, browsing, schemes
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.widgets import message_boxes, theme
from pressmark_app.gui.widgets.text_delegates import COUNTS_ROLE, CountDelegate

LIST_NAME_ROLE = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class ListDescription:
    title: str
    icon_name: str
    summary: str
    empty_hint: str


def describe_list(name: str, project: Project) -> ListDescription:
    """Return the display texts and the icon name for `name`, a key of `browsing.LISTS`."""
    description = {
        "all": ListDescription(
            QCoreApplication.translate("Lists", "All documents"),
            "all",
            QCoreApplication.translate("Lists", "Everything in this project."),
            QCoreApplication.translate("Lists", "Drop folders or files here."),
        ),
        "unsorted": ListDescription(
            QCoreApplication.translate("Lists", "Unsorted"),
            "unsorted",
            QCoreApplication.translate("Lists", "Documents that have no category yet."),
            QCoreApplication.translate("Lists", "Everything is sorted. Export the result, or add more documents."),
        ),
        "review": ListDescription(
            QCoreApplication.translate("Lists", "To review"),
            "review",
            QCoreApplication.translate("Lists", "Documents that wait for your decision."),
            QCoreApplication.translate("Lists", "Nothing waits for you. Export the result, or add more documents."),
        ),
        "later": ListDescription(
            QCoreApplication.translate("Lists", "Later"),
            "later",
            QCoreApplication.translate("Lists", "Documents that you have put aside."),
            QCoreApplication.translate("Lists", "Press L on a document to put it aside here."),
        ),
        "sorted": ListDescription(
            QCoreApplication.translate("Lists", "Sorted"),
            "sorted",
            QCoreApplication.translate("Lists", "Documents that have a category, or fit none."),
            QCoreApplication.translate(
                "Lists", "Drag documents onto a category, or accept suggestions under To review."
            ),
        ),
        "automatic": ListDescription(
            QCoreApplication.translate("Lists", "Sorted automatically"),
            "automatic",
            QCoreApplication.translate("Lists", "Documents that Pressmark filed and nobody has checked."),
            QCoreApplication.translate("Lists", "“Sort automatically” files at once all that Pressmark is sure of."),
        ),
        "mistakes": ListDescription(
            QCoreApplication.translate("Lists", "Possible mistakes"),
            "mistakes",
            QCoreApplication.translate("Lists", "Sorted documents with a category that looks wrong or missing."),
            QCoreApplication.translate("Lists", "No category looks wrong or missing. Each training checks again."),
        ),
        "duplicates": ListDescription(
            QCoreApplication.translate("Lists", "Duplicates"),
            "duplicates",
            QCoreApplication.translate("Lists", "Documents with the same or nearly the same words, side by side."),
            QCoreApplication.translate("Lists", "No duplicates wait for you."),
        ),
        "groups": ListDescription(
            QCoreApplication.translate("Lists", "Starting groups")
            if auditing.is_initial_clustering(project)
            else QCoreApplication.translate("Lists", "Gaps"),
            "groups",
            QCoreApplication.translate("Lists", "Groups of similar documents that could become new categories."),
            QCoreApplication.translate("Lists", "There is no group of similar documents that lacks a category."),
        ),
    }[name]
    if name in browsing.SHARED_LISTS:
        return description
    return replace(description, title=schemes.qualify_title(project, description.title))


class FilterList(QListWidget):
    list_selected = Signal(str)

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(self.tr("Lists of documents"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(CountDelegate(self))
        self.setViewportMargins(4, 6, 4, 6)
        self.viewport().setAutoFillBackground(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items_by_name: dict[str, QListWidgetItem] = {}
        self._revealed_lists: set[str] = set()
        for name in browsing.LISTS:
            description = describe_list(name, session.project)
            item = self.items_by_name[name] = QListWidgetItem(
                theme.get_icon(description.icon_name), description.title, self
            )
            item.setData(LIST_NAME_ROLE, name)
            item.setToolTip(message_boxes.format_tooltip(description.summary))
        self._update_counts()
        self.itemSelectionChanged.connect(self._emit_list_selected)
        self.itemClicked.connect(self._emit_list_selected)  # clicking the open list refreshes it
        session.project_changed.connect(self._update_counts)
        session.scheme_switched.connect(self._update_counts)

    def select_list(self, name: str | None) -> None:
        """Select the list `name`, or nothing if it is None, without emitting `list_selected`."""
        self.blockSignals(True)
        self.clearSelection()
        if name:
            self.setCurrentItem(self.items_by_name[name])
        self.blockSignals(False)

    def _emit_list_selected(self) -> None:
        for item in self.selectedItems():
            self.list_selected.emit(item.data(LIST_NAME_ROLE))

    def _update_counts(self) -> None:
        for name, count in browsing.get_list_counts(self._session.project).items():
            item = self.items_by_name[name]
            item.setText(describe_list(name, self._session.project).title)
            item.setData(COUNTS_ROLE, (f"{count:,}" if count else "", ""))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{count:,}")
            if name in browsing.AUDIT_LISTS:  # hidden until their first finding, to save vertical space
                item.setHidden(not (count or name in self._revealed_lists))
                self._revealed_lists |= {name} if count else set()
        row_count = sum(not item.isHidden() for item in self.items_by_name.values())
        self.setFixedHeight(self.sizeHintForRow(0) * row_count + 12)
