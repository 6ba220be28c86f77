"""Popup that selects a category by part of its label, a synonym or its notation."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QListWidget,
    QListWidgetItem,
)

from pressmark.project import Project, all_schemes, editing, scheme_options
from pressmark.project.all_schemes import SchemeCategory
from pressmark.project.schemes import qualify_title
from pressmark.taxonomy import PATH_SEPARATOR, Category, Taxonomy
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.taxonomy.model import format_display_name
from pressmark_app.gui.widgets import basic, message_boxes, theme
from pressmark_app.gui.widgets.text_delegates import SECONDARY_TEXT_ROLE, SecondaryTextDelegate

MAX_MATCHES = 50


def format_ancestor_path(taxonomy: Taxonomy, category_id: str) -> str:
    """Return the labels of the category's ancestors from the root down, or "" if it has none or is unknown."""
    ancestor_ids = taxonomy.get_id_path(category_id)[:-1] if category_id in taxonomy else []
    return PATH_SEPARATOR.replace(">", "›").join(taxonomy[ancestor_id].label for ancestor_id in ancestor_ids)


def _has_name(category: Category, name: str) -> bool:
    return name.casefold() in (category.label.casefold(), (category.notation or category.id).casefold())


class CategoryPicker(BaseDialog):
    """Passes the scheme key and the id of the selected category to `on_selected`.

    It searches the current scheme and, with `in_all_schemes`, the others too.
    `preferred` categories are listed first while the query is empty; with `preferred_only`, no others are listed.
    With `allow_create`, a query that equals no matching label can be created as a new category.
    """

    def __init__(
        self,
        session: ProjectSession,
        prompt: str,
        button_text: str,
        on_selected: Callable[[int, str], object],
        preferred: Sequence[SchemeCategory] = (),
        *,
        preferred_only: bool = False,
        allow_create: bool = False,
        in_all_schemes: bool = False,
    ) -> None:
        super().__init__(session.widget)
        self._session = session
        other_schemes = [item for item in session.project.schemes if item.scheme_key != session.project.scheme_key]
        self._schemes = [session.project, *other_schemes] if in_all_schemes else [session.project]
        self._row_keys: list[tuple[int, str | None]] = []  # (scheme key, category id); None creates a category
        self._on_selected = on_selected
        self._preferred = preferred
        self._preferred_only = preferred_only
        self._allow_create = allow_create
        self.setWindowTitle(self.tr("Choose a category"))
        # A popup gets keyboard focus immediately; a window would lose the first keystrokes of a fast typist.
        basic.with_object_name(self, "popup").setWindowFlags(Qt.WindowType.Popup)
        self.search_field = basic.SearchField(self.tr("Name, synonym or notation"))
        self.match_list = basic.with_accessible_name(QListWidget(), self.tr("Matching categories"))
        self.match_list.setItemDelegate(SecondaryTextDelegate(self))
        self.match_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.match_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._confirm_button = self.add_primary_button(button_text, self.accept)
        for widget in (message_boxes.create_label(prompt), self.search_field, self.match_list):
            self.body.addWidget(widget)
        self.resize_to_text(72, 28)
        self.search_field.setFocus()
        self.search_field.textChanged.connect(self._update_matches)
        self.search_field.installEventFilter(self)
        self.match_list.itemActivated.connect(self.accept)
        self.search_field.submitted.connect(self.accept)
        self._update_matches("")

    def open(self) -> None:
        project_view = self._session.widget
        self.move(
            project_view.mapToGlobal(QPoint((project_view.width() - self.width()) // 2, project_view.height() // 12))
        )
        self.show()
        if QApplication.platformName() == "xcb":
            # With a keyboard grab, X11 sends keys to the popup and drops those typed after Enter. Without it, Qt
            # forwards the main window's key events to the popup.
            self.windowHandle().setKeyboardGrabEnabled(False)

    def accept(self) -> None:
        if self.match_list.currentRow() >= 0 and self.isVisible():
            (scheme_key, category_id), name = self._row_keys[self.match_list.currentRow()], self.search_field.text()
            scheme, on_selected = (
                self._session.project.select_scheme(scheme_key),
                partial(self._on_selected, scheme_key),
            )
            super().accept()
            if category_id:
                on_selected(category_id)
            else:
                self._session.run_operation(lambda _: editing.add_category(scheme, name), on_selected)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        navigation_keys = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        key = event.key() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None
        if key in navigation_keys:
            QApplication.sendEvent(self.match_list, event)
        elif key == Qt.Key.Key_Escape:
            self.reject()
        return key in (*navigation_keys, Qt.Key.Key_Escape)

    def _find_matches(self, query: str) -> list[SchemeCategory]:
        if not query:
            scheme = self._schemes[0]
            first_categories = () if self._preferred_only else scheme.taxonomy.categories[:MAX_MATCHES]
            return [*self._preferred, *(SchemeCategory(scheme.scheme_key, category) for category in first_categories)]
        if not self._preferred_only:
            return all_schemes.find_categories(self._schemes, query, MAX_MATCHES)
        allowed_keys = {match.key for match in self._preferred}
        return [match for match in all_schemes.find_categories(self._schemes, query, None) if match.key in allowed_keys]

    def _update_matches(self, query: str) -> None:
        query = query.strip()
        matches = list({match.key: match for match in self._find_matches(query)}.values())[:MAX_MATCHES]
        self.match_list.clear()
        self._row_keys = [match.key for match in matches]
        for scheme_key, category in matches:
            item = QListWidgetItem(format_display_name(category), self.match_list)
            scheme = self._session.project.select_scheme(scheme_key)
            item.setData(SECONDARY_TEXT_ROLE, self._format_secondary_text(scheme, category, query))
            item.setToolTip(
                message_boxes.format_tooltip(category.label, item.data(SECONDARY_TEXT_ROLE), category.scope_note)
            )
        unlocked_schemes = filterfalse(scheme_options.is_locked, self._schemes)
        for scheme in unlocked_schemes if self._allow_create and query else ():
            if not any(key == scheme.scheme_key and _has_name(category, query) for key, category in matches):
                text = qualify_title(scheme, self.tr("New category “{name}”").format(name=query))
                # A typed class number takes precedence over longer numbers and ranges that start with it.
                has_exact_match = any(_has_name(category, query) for _, category in matches)
                is_new_class = not has_exact_match and editing.parse_class_number(scheme, query)
                row = 0 if is_new_class else len(self._row_keys)
                self.match_list.insertItem(row, QListWidgetItem(theme.get_icon("plus"), text))
                self._row_keys.insert(row, (scheme.scheme_key, None))
        is_refused = self._allow_create and bool(query) and not self.match_list.count()
        self.error_label.set_message(self.tr("No category matches, and the vocabulary is locked.") * is_refused)
        self.match_list.setCurrentRow(0)
        self._confirm_button.setEnabled(bool(self.match_list.count()))

    def _format_secondary_text(self, scheme: Project, category: Category, query: str) -> str:
        """Return the scheme, the synonym that matched `query`, a deprecation note and the path, where they apply."""
        names = (name for name in (category.label, *category.synonyms) if query.casefold() in name.casefold())
        name = next(names, category.label)
        notes = [
            scheme.scheme_name * (len(self._schemes) > 1),
            self.tr("also “{name}”").format(name=name) * (name != category.label),
            self.tr("no longer in use") * category.deprecated,
            format_ancestor_path(scheme.taxonomy, category.id),
        ]
        return " · ".join(filter(None, notes))
