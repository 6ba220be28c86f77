"""Building blocks of forms: an error label, headings, combo boxes and the form layout."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QStyle,
    QWidget,
)

from pressmark_app.gui.widgets import basic
from pressmark_app.gui.widgets.message_boxes import create_label


class ErrorLabel(QWidget):
    """A warning icon with a message; hidden while the message is empty."""

    def __init__(self) -> None:
        super().__init__()
        icon_label, icon_size = QLabel(), self.fontMetrics().height() + 2
        icon_label.setPixmap(self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning).pixmap(icon_size))
        self._text_label = create_label()
        self._text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text_label.setMinimumWidth(1)  # a long path must not widen the dialog
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(icon_label, alignment=Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self._text_label, 1)
        self.hide()

    def set_message(self, text: str = "") -> None:
        self._text_label.setText(text)
        self.setVisible(bool(text))

    def text(self) -> str:
        return self._text_label.text()


def create_wrapping_heading(text: str = "", scale: float = 1.0) -> QLabel:
    """Return a heading with word wrap, whose font size is multiplied by `scale`."""
    heading_label = basic.create_heading(text, scale)
    heading_label.setWordWrap(True)
    return heading_label


def create_combo_box(accessible_name: str, items: Mapping[Any, str]) -> QComboBox:
    """Return a combo box of `items`, which maps each value to its display text."""
    box = basic.with_accessible_name(QComboBox(maxVisibleItems=20, minimumContentsLength=10), accessible_name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    set_combo_items(box, items)
    return box


def set_combo_items(box: QComboBox, items: Mapping[Any, str], selected_value: object = None) -> None:
    """Replace the items of `box` and select `selected_value`, without emitting signals."""
    box.blockSignals(True)
    box.clear()
    for value, text in items.items():
        box.addItem(text, value)
    select_combo_value(box, selected_value)
    box.blockSignals(False)


def select_combo_value(box: QComboBox, value: object) -> None:
    """Select the item whose data is `value`, or the first item if there is none."""
    box.setCurrentIndex(max(box.findData(value), 0))


def create_form_layout() -> QFormLayout:
    """Return a QFormLayout with the same alignment, field growth and spacing on every platform."""
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setFormAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
    layout.setHorizontalSpacing(12)
    layout.setVerticalSpacing(6)
    return layout
