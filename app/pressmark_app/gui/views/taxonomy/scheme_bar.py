"""The tabs that switch between the schemes of a project."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

from pressmark.project.schemes import describe_scheme
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.widgets import message_boxes


class SchemeBar(QTabBar):
    """Has one tab for each scheme, and is hidden while there is only one."""

    def __init__(self, session: ProjectSession, *, has_full_names: bool = False) -> None:
        super().__init__(session.widget, autoHide=True, documentMode=True, expanding=not has_full_names)
        self._session, self._has_full_names = session, has_full_names
        self._names_by_key: dict[int, str] = {}
        self.setAccessibleName(self.tr("Schemes"))
        self.setElideMode(Qt.TextElideMode.ElideRight)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentChanged.connect(self._switch_scheme)
        session.project_changed.connect(self._update_tabs)
        session.scheme_switched.connect(self._update_tabs)
        self._update_tabs()

    def _switch_scheme(self, index: int) -> None:
        self._session.switch_scheme(self.tabData(index))

    def _update_tabs(self) -> None:
        project = self._session.project
        names_by_key = {scheme.scheme_key: scheme.scheme_name for scheme in project.schemes}
        self.blockSignals(True)
        if names_by_key != self._names_by_key:
            self._names_by_key = names_by_key
            while self.count():
                self.removeTab(0)
            for scheme_key, name in names_by_key.items():
                full_name = describe_scheme(name)
                index = self.addTab(message_boxes.escape_mnemonics(full_name if self._has_full_names else name))
                self.setTabData(index, scheme_key)
                self.setTabToolTip(index, message_boxes.format_tooltip(full_name))
        if project.scheme_key in names_by_key:
            self.setCurrentIndex(list(names_by_key).index(project.scheme_key))
        self.blockSignals(False)
