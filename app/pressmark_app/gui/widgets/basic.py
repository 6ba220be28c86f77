"""Small widgets and layout helpers shared by the panes."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from pressmark_app.gui.widgets import message_boxes, theme

type ButtonCallbacks = Mapping[str, Callable[[], object]]  # button text -> callback


def with_accessible_name[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Return `widget` after setting the name that screen readers announce."""
    widget.setAccessibleName(name)
    return widget


def with_object_name[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Return `widget` after setting the object name that the theme's style sheet selects on."""
    widget.setObjectName(name)
    return widget


def create_splitter(orientation: Qt.Orientation, *panes: QWidget) -> QSplitter:
    splitter = with_object_name(QSplitter(orientation, childrenCollapsible=False, handleWidth=1), "panes")
    for pane in panes:
        splitter.addWidget(pane)
    return splitter


def create_heading(text: str, font_scale: float = 1) -> QLabel:
    label = message_boxes.create_label(text, wrap=False)
    label.setFont(theme.scale_font(label.font(), font_scale, bold=True))
    return label


def create_separator() -> QFrame:
    line = QFrame()
    line.setFixedHeight(1)
    line.setStyleSheet("background: palette(mid)")
    return line


def create_vbox(parent: QWidget | None = None, margin: int = 0, spacing: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(parent) if parent else QVBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def create_hbox(*widgets: QWidget | None, margins: tuple[int, int, int, int] = (8, 6, 8, 6)) -> QHBoxLayout:
    """Return a horizontal layout of `widgets`, in which None adds a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(*margins)
    layout.setSpacing(6)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def create_tool_button(action: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    return button


def create_push_button(action: QAction, button_text: str = "") -> QPushButton:
    """Return a button that triggers `action`, mirrors its enabled state, and takes no focus when clicked.

    Without `button_text`, it uses the text, icon and tooltip of `action`.
    """
    button = QPushButton(button_text or action.iconText())
    button.setEnabled(action.isEnabled())
    if not button_text:
        button.setIcon(action.icon())
        button.setToolTip(action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    return button


class ElidedLabel(QLabel):
    """A single-line plain-text label that elides its text to fit."""

    def __init__(self, font: QFont | None = None) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        if font:
            self.setFont(font)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class SearchField(QLineEdit):
    """A line edit with a search icon; Escape clears it."""

    submitted = Signal()  # Enter or Down was pressed

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder, clearButtonEnabled=True)
        self.setAcceptDrops(False)
        self.setAccessibleName(placeholder)
        self.addAction(theme.get_icon("search"), QLineEdit.ActionPosition.LeadingPosition)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.submitted.emit()
        elif event.matches(QKeySequence.StandardKey.Cancel) and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)


class _ButtonBox(QWidget):
    def __init__(self, layout: QHBoxLayout | QVBoxLayout) -> None:
        super().__init__()
        self.setLayout(layout)
        self._layout = layout
        self._callbacks: ButtonCallbacks = {}

    def set_buttons(self, callbacks: ButtonCallbacks) -> None:
        """Show one button per entry of `callbacks`, reusing the existing buttons if their texts are unchanged."""
        if list(callbacks) != [button.text() for button in self.findChildren(QPushButton) if not button.isHidden()]:
            for old_button in self.findChildren(QPushButton):
                old_button.hide()
                old_button.deleteLater()
            for button_text in callbacks:
                button = QPushButton(button_text)
                button.clicked.connect(lambda _=False, button_text=button_text: self._callbacks[button_text]())
                self._layout.addWidget(button)
                button.show()
        self._callbacks = callbacks
        self.setVisible(bool(callbacks))


class EmptyStateOverlay(QWidget):
    """Covers an empty view with a title, a hint and optional buttons."""

    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self.title_label, self.hint_label = create_heading("", 1.1), message_boxes.create_label(muted=True)
        self._button_box = _ButtonBox(create_vbox(spacing=6))
        layout = create_vbox(self, margin=20, spacing=8)
        layout.addStretch(2)
        for label in (self.title_label, self.hint_label):
            label.setWordWrap(True)
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addWidget(self._button_box, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addStretch(3)
        viewport.installEventFilter(self)
        self.hide()

    def show_message(self, title: str, hint: str = "", buttons: ButtonCallbacks | None = None) -> None:
        self.title_label.setText(title)
        self.title_label.setVisible(bool(title))
        self.hint_label.setText(hint)
        self._button_box.set_buttons(buttons or {})
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False


class Banner(QWidget):
    """A non-modal notification that stays until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.message_label = message_boxes.create_label()
        self._button_box = _ButtonBox(create_hbox(margins=(0, 0, 0, 0)))
        close_action = QAction(theme.get_icon("close"), self.tr("Close this notice"), self)
        close_action.triggered.connect(self.hide)
        frame = with_object_name(QFrame(), "banner")
        row = create_hbox(self.message_label, self._button_box, create_tool_button(close_action), margins=(10, 5, 4, 5))
        row.setStretch(0, 1)
        frame.setLayout(row)
        self.setLayout(create_hbox(frame, margins=(8, 0, 8, 6)))
        self.hide()

    def show_message(self, text: str, buttons: ButtonCallbacks | None = None) -> None:
        self.message_label.setText(text)
        self._button_box.set_buttons(buttons or {})
        self.show()
