"""Message boxes, labels and tooltips that show user data as plain text; Qt would otherwise render `<b>` as markup.

Every box is non-blocking, because a nested event loop would deliver task results in the middle of the caller.
"""

import html
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QWidget

from pressmark.errors import PressmarkError

MAX_UNWRAPPED_LINE_LENGTH = 70


def format_tooltip(*lines: str) -> str:
    """Return the non-empty `lines` as escaped rich text for `setToolTip` or the tooltip role."""
    text = "\n".join(filter(None, lines))
    white_space = "pre-wrap" if any(len(line) > MAX_UNWRAPPED_LINE_LENGTH for line in text.splitlines()) else "pre"
    return f'<p style="white-space:{white_space}">{html.escape(text)}</p>' if text else ""


def escape_mnemonics(text: str) -> str:
    """Return `text` with `&` doubled, so that buttons, tabs and menus do not treat it as a mnemonic."""
    return text.replace("&", "&&")


def create_label(text: str = "", *, muted: bool = False, wrap: bool = True) -> QLabel:
    """Return a plain-text label, in the placeholder colour if `muted` is true."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def format_count(count: int, singular: str, plural: str) -> str:
    """Return `singular` if `count` is 1, otherwise `plural`, with `{count}` substituted."""
    return (singular if count == 1 else plural).replace("{count}", f"{count:,}")


def format_document_count(count: int) -> str:
    singular = QCoreApplication.translate("Messages", "1 document")
    return format_count(count, singular, QCoreApplication.translate("Messages", "{count} documents"))


def show_information(parent: QWidget | None, text: str, details: str = "") -> QMessageBox:
    """Open and return an information box; `details` is a second paragraph."""
    return _open_box(_create_box(parent, QMessageBox.Icon.Information, text, details))


def show_warning(parent: QWidget | None, text: str, details: str = "") -> QMessageBox:
    """Open and return a warning box; `details` is a second paragraph."""
    return _open_box(_create_box(parent, QMessageBox.Icon.Warning, text, details))


def ask_question(
    parent: QWidget | None, question: str, details: str, buttons: Mapping[str, Callable[[], object]]
) -> QMessageBox:
    """Open and return a question box with Cancel and `buttons`, which maps each button's text to its callback."""
    box = _create_box(parent, QMessageBox.Icon.Question, question, details)
    for button_text, callback in buttons.items():
        box.addButton(button_text, QMessageBox.ButtonRole.AcceptRole).clicked.connect(
            lambda _=False, callback=callback: callback()
        )
    box.addButton(QMessageBox.StandardButton.Cancel)
    return _open_box(box)


@contextmanager
def show_errors(parent: QWidget | None) -> Iterator[None]:
    """Catch a PressmarkError raised in the `with` block and show it in a warning box."""
    try:
        yield
    except PressmarkError as error:
        show_warning(parent, str(error))


def _create_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str, details: str) -> QMessageBox:
    box = QMessageBox(
        icon, "Pressmark", "\n\n".join(filter(None, (text, details))), parent=parent or _find_visible_window()
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _find_visible_window() -> QWidget | None:
    return next((widget for widget in QApplication.topLevelWidgets() if widget.isVisible()), None)


def _open_box(box: QMessageBox) -> QMessageBox:
    box.open()
    return box
