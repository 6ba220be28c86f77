"""The right-hand pane: the document preview, the explanations and the review buttons."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QWidget

from pressmark.documents import Document
from pressmark.numeric.array_types import IntArray
from pressmark.project import all_schemes, browsing
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session import menus
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.inspector.document_preview import DocumentPreview
from pressmark_app.gui.views.inspector.explanation_pane import ExplanationPane
from pressmark_app.gui.views.inspector.page_preview import PagePreview
from pressmark_app.gui.views.inspector.record_tabs import RecordTabs
from pressmark_app.gui.widgets import basic, message_boxes


class InspectorPane(QWidget):
    document_requested = Signal(int)

    def __init__(self, session: ProjectSession, actions: ActionRegistry) -> None:
        super().__init__()
        self._session = session
        self.preview, self.page_preview = DocumentPreview(), PagePreview(session.task_runner)
        self.explanation_pane = ExplanationPane(session)
        self.empty_state = basic.EmptyStateOverlay(self)
        self.splitter = basic.create_splitter(
            Qt.Orientation.Vertical, self._build_preview_area(actions), self.explanation_pane
        )
        self._content = QWidget()
        layout = basic.create_vbox(self._content)
        layout.addWidget(self.splitter, 1)
        layout.addWidget(basic.create_separator())
        layout.addLayout(self._build_button_grid(actions))
        basic.create_vbox(self).addWidget(self._content)
        self.explanation_pane.tree.evidence_changed.connect(self.preview.highlight_words)
        self.explanation_pane.tree.document_activated.connect(self._open_similar_document)

    def _build_preview_area(self, actions: ActionRegistry) -> QWidget:
        area = QWidget()
        splitter = basic.create_splitter(Qt.Orientation.Vertical, self.page_preview, self.preview)
        splitter.setSizes([6600, 3400])
        buttons = list(map(basic.create_tool_button, menus.get_file_entries(actions)))
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = basic.create_vbox(area)
        self.tabs = RecordTabs(self._session, splitter)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(basic.create_hbox(*buttons, None, margins=(6, 0, 6, 0)))
        return area

    def _build_button_grid(self, actions: ActionRegistry) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(8, 7, 8, 7)
        grid.setSpacing(5)
        review_actions = (
            actions.accept,
            actions.reject,
            actions.defer,
            actions.file_documents,
            actions.mark_done,
            actions.mark_no_category,
        )
        self.buttons = {action: basic.create_push_button(action) for action in review_actions}
        for index, button in enumerate(self.buttons.values()):
            grid.addWidget(button, *divmod(index, 3))
            grid.setColumnStretch(index % 3, 1)
        return grid

    def show_documents(self, document_keys: IntArray, current_key: int | None, query: str) -> None:
        """Preview the document `current_key` with `query` highlighted, and list the categories of `document_keys`."""
        self._content.setVisible(current_key is not None)
        if current_key is None:
            self.empty_state.show_message("", self.tr("Select a document to see where it belongs, and why."))
        else:
            self.empty_state.hide()
            document = self._load_document(current_key)
            self.preview.show_document(document, query)
            self.page_preview.show_document(document)
            self.tabs.show_document(current_key, document)
        self.explanation_pane.show_documents(document_keys)

    def _load_document(self, document_key: int) -> Document | None:
        with message_boxes.show_errors(self):
            return browsing.read_document(self._session.project, document_key)
        return None

    def _open_similar_document(self, document_key: int) -> None:
        """Display the document in a dialog, so that the list keeps its selection and scroll position."""
        if not (rows := all_schemes.get_rows(self._session.project, document_key)):
            return
        dialog, preview = BaseDialog(self), DocumentPreview()
        preview.show_document(self._load_document(document_key))
        dialog.body.addWidget(preview)
        dialog.body.addWidget(
            message_boxes.create_label(display_text.format_scheme_categories(self._session.project, rows))
        )
        dialog.button_box.addButton(self.tr("Show in the list"), QDialogButtonBox.ButtonRole.AcceptRole)
        dialog.button_box.addButton(QDialogButtonBox.StandardButton.Close).setDefault(True)
        dialog.button_box.accepted.connect(dialog.accept)
        dialog.accepted.connect(lambda: self.document_requested.emit(document_key))
        dialog.setWindowTitle(self.tr("A similar document"))
        dialog.resize_to_text(72, 28)
        dialog.open()
