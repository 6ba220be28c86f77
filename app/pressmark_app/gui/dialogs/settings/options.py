"""Editors for the fields of `Settings`, generated from their metadata in `OPTIONS`."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from pressmark.errors import PressmarkError
from pressmark.method_catalog import DESCRIPTIONS
from pressmark.settings import OPTIONS, Settings
from pressmark_app.gui.widgets.forms import create_combo_box, create_wrapping_heading, select_combo_value
from pressmark_app.gui.widgets.language_combo_box import create_language_combo_box
from pressmark_app.gui.widgets.message_boxes import create_label, escape_mnemonics


class OptionGroup(QWidget):
    """A titled grid with one row (title, editor, help text) per `Settings` field in `names`."""

    def __init__(self, title: str, names: Sequence[str]) -> None:
        super().__init__()
        self.editors = {name: self._create_editor(name) for name in names}
        self.grid_layout = create_grid_layout(self, title)
        for name, editor in self.editors.items():
            option, row = OPTIONS[name], self.grid_layout.rowCount()
            editor.setAccessibleName(option.title)
            editor.setAccessibleDescription(option.help)
            if isinstance(editor, ComponentCheckList):
                self.grid_layout.addWidget(editor, row, 0, 1, 3)
                continue
            if isinstance(editor, QCheckBox):
                editor.setText(escape_mnemonics(option.title))
            else:
                self.grid_layout.addWidget(create_label(f"{option.title}:", wrap=False), row, 0)
            self.grid_layout.addWidget(editor, row, 1)
            self.grid_layout.addWidget(create_label(self._get_help_text(name), muted=True), row, 2)

    def show_settings(self, settings: Settings) -> None:
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, QComboBox):
                if editor.findData(value) < 0:  # a language code without a display name
                    editor.addItem(value, value)
                select_combo_value(editor, value)
            elif isinstance(editor, ComponentCheckList):
                editor.set_checked_names(value)
            else:
                editor.metaObject().userProperty().write(editor, value)

    def get_values(self) -> dict[str, Any]:
        """Return the editors' values by field name; raise PressmarkError if no component is checked."""
        return {name: _get_editor_value(editor) for name, editor in self.editors.items()}

    def _create_editor(self, name: str) -> QWidget:
        option, default = OPTIONS[name], getattr(Settings(), name)
        if name == "language":
            return create_language_combo_box()
        if option.choices:
            return (
                ComponentCheckList(option.choices)
                if isinstance(default, tuple)
                else create_combo_box(option.title, option.choices)
            )
        if isinstance(default, bool):
            return QCheckBox()
        if not option.limits:
            return QLineEdit()
        if isinstance(default, float):
            return DecimalSpinBox(*option.limits)
        zero_texts = {"depth": self.tr("All"), "max_words": self.tr("All"), "tuning": self.tr("Cross-validation")}
        box = QSpinBox(minimum=int(option.limits[0]), maximum=int(option.limits[1]))
        box.setSpecialValueText(zero_texts.get(name, ""))
        return box

    def _get_help_text(self, name: str) -> str:
        """Return the help text of field `name`, without references to values that its editor hides (codes, 0)."""
        return {
            "language": self.tr("The language of the documents. It decides which forms count as one word."),
            "depth": self.tr("Sort into this many levels from the top of the taxonomy, and no deeper."),
            "max_words": self.tr("Learn from only this many words."),
            "tuning": self.tr("Tune on this many of the last examples, in place of cross-validation."),
        }.get(name, OPTIONS[name].help)


class ComponentCheckList(QWidget):
    """One check box per component. As in `Settings.components`, an empty tuple means all components."""

    def __init__(self, choices: Mapping[str, str]) -> None:
        super().__init__()
        self.boxes = {name: QCheckBox(escape_mnemonics(title)) for name, title in choices.items()}
        layout = create_grid_layout(self)
        for row, (name, box) in enumerate(self.boxes.items()):
            layout.addWidget(box, row, 0)
            layout.addWidget(create_label(DESCRIPTIONS[name].summary, muted=True), row, 1, 1, 2)

    def set_checked_names(self, names: Sequence[str]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(not names or name in names)

    def get_checked_names(self) -> tuple[str, ...]:
        """Return the checked names, or () if all are checked; raise PressmarkError if none is."""
        names = tuple(name for name, box in self.boxes.items() if box.isChecked())
        if not names:
            raise PressmarkError(self.tr("Tick at least one component."))
        return () if len(names) == len(self.boxes) else names


class DecimalSpinBox(QDoubleSpinBox):
    """A spin box that omits trailing zeros and accepts a point or a comma as the decimal separator."""

    def __init__(self, minimum: float, maximum: float) -> None:
        super().__init__(decimals=6, minimum=minimum, maximum=maximum)
        if minimum:
            self.setStepType(self.StepType.AdaptiveDecimalStepType)
        else:
            self.setSingleStep(0.5)

    def textFromValue(self, value: float) -> str:
        locale = QLocale(self.locale())
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(value, "f", QLocale.FloatingPointPrecisionOption.FloatingPointShortest.value)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        decimal_point = self.locale().decimalPoint()
        return super().validate(text.replace(",", decimal_point).replace(".", decimal_point), position)


def create_grid_layout(parent: QWidget, title: str = "") -> QGridLayout:
    """Return a three-column grid on `parent`, with minimum widths that align the columns across groups."""
    layout, digit_width = QGridLayout(parent), parent.fontMetrics().horizontalAdvance("0")
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(12)
    layout.setVerticalSpacing(5)
    layout.setAlignment(Qt.AlignmentFlag.AlignTop)
    layout.setColumnMinimumWidth(0, 18 * digit_width)
    layout.setColumnMinimumWidth(1, 29 * digit_width)
    layout.setColumnStretch(2, 1)
    if title:
        layout.addWidget(create_wrapping_heading(title), 0, 0, 1, 3)
    return layout


def _get_editor_value(editor: QWidget) -> object:
    if isinstance(editor, QComboBox):
        return editor.currentData()
    if isinstance(editor, ComponentCheckList):
        return editor.get_checked_names()
    return editor.metaObject().userProperty().read(editor)
