"""The page of the automatic sorting dialog on which the user judges one suggestion."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QWidget

from pressmark.project.automatic import Question
from pressmark_app.gui.widgets import basic
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label

MAX_TEXT_LENGTH, MAX_HEADING_LENGTH = 20_000, 200  # characters


class SpotCheckPage(QWidget):
    """Shows a document and a category, and takes Y or N for an answer. The probability is hidden to avoid bias."""

    answered = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.title_label, self.category_label = create_wrapping_heading(), create_wrapping_heading(scale=1.2)
        self._details_label, self.count_label = create_label(muted=True), create_label(muted=True, wrap=False)
        self._text_view = basic.with_accessible_name(QPlainTextEdit(readOnly=True), self.tr("Text of the document"))
        self._text_view.setTabChangesFocus(True)
        self.yes_button, self.no_button = QPushButton(self.tr("Yes (Y)")), QPushButton(self.tr("No (N)"))
        for button, key, is_correct in ((self.yes_button, Qt.Key.Key_Y, True), (self.no_button, Qt.Key.Key_N, False)):
            button.setAutoDefault(False)
            button.clicked.connect(lambda _=False, is_correct=is_correct: self.answered.emit(is_correct))
            QShortcut(key, button, button.click).setAutoRepeat(False)  # a key that is held down judges nothing
        layout = basic.create_vbox(self, spacing=6)
        for widget in (self.title_label, self._details_label):
            layout.addWidget(widget)
        layout.addWidget(self._text_view, 1)
        layout.addWidget(create_label(self.tr("Does it belong in this category?"), muted=True))
        layout.addWidget(self.category_label)
        layout.addLayout(
            basic.create_hbox(self.yes_button, self.no_button, None, self.count_label, margins=(0, 6, 0, 0))
        )

    def show_question(self, question: Question, question_number: int, max_count: int) -> None:
        document = question.document
        self.title_label.setText((document.title or document.id)[:MAX_HEADING_LENGTH])
        self._details_label.setText(" · ".join(document.details.values())[:MAX_HEADING_LENGTH])
        self._details_label.setVisible(bool(document.details))
        self._text_view.setPlainText(document.text[:MAX_TEXT_LENGTH])
        self.category_label.setText(question.category_path[-MAX_HEADING_LENGTH:])
        template = self.tr("Question {number} of at most {count}")
        self.count_label.setText(template.format(number=question_number, count=max_count))
        self._text_view.setFocus()
