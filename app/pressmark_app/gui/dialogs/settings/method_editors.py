"""Editors for a `Choice` (method, threshold rule and weights), which takes effect without retraining."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QRadioButton, QSpinBox, QWidget

from pressmark.method_catalog import COMPONENTS, DESCRIPTIONS
from pressmark.settings import Choice
from pressmark_app.gui.dialogs.settings.options import DecimalSpinBox, create_grid_layout
from pressmark_app.gui.widgets.forms import create_combo_box, create_wrapping_heading, select_combo_value
from pressmark_app.gui.widgets.message_boxes import create_label, format_tooltip

_WEIGHTS_PER_ROW = 3
DEFAULT_THRESHOLD, DEFAULT_PRECISION = 50, 95  # percent


class ChoiceEditors(QObject):
    """Provides `rule_group`, `method_group` and `weight_group`, which the dialog adds to its tabs."""

    def __init__(self, methods: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._initial_choice = Choice()
        self.method_box = create_combo_box(self.tr("Method"), {name: DESCRIPTIONS[name].title for name in methods})
        self._summary_label = create_label(muted=True)
        self.weight_boxes = {name: DecimalSpinBox(0, 1000) for name in methods if name in COMPONENTS}
        self.threshold_box, self.precision_box = DecimalSpinBox(0, 100), DecimalSpinBox(1, 99.9)
        self.rank_count_box = QSpinBox(minimum=1, maximum=1000)
        for percent_box in (self.threshold_box, self.precision_box):
            percent_box.setSuffix("%")
            percent_box.setStepType(percent_box.StepType.DefaultStepType)
            percent_box.setSingleStep(1)
        self.rule_buttons: dict[str, QRadioButton] = {}
        self.rule_group, self.method_group = self._build_rule_group(), self._build_method_group()
        self.weight_group = self._build_weight_group()
        self.method_box.currentIndexChanged.connect(self._update_method_details)

    def show_choice(self, choice: Choice) -> None:
        self._initial_choice = choice
        select_combo_value(self.method_box, choice.method)
        rule, _, value = choice.threshold.partition(":")
        is_fixed = rule == "scut" and choice.threshold not in self.rule_buttons
        self.threshold_box.setValue(100 * float(value) if is_fixed else DEFAULT_THRESHOLD)
        self.rank_count_box.setValue(int(value) if rule == "rcut" else 1)
        self.precision_box.setValue(100 * choice.min_precision if choice.min_precision else DEFAULT_PRECISION)
        key = (
            "precision"
            if choice.min_precision
            else "fixed"
            if is_fixed
            else rule
            if rule == "rcut"
            else choice.threshold
        )
        self.rule_buttons[key].setChecked(True)
        for name, box in self.weight_boxes.items():
            box.setValue(_get_weight(choice, name))
        self._update_method_details()

    def get_choice(self) -> Choice:
        """Return the `Choice` in the editors; raise PressmarkError if it is invalid."""
        method, weights = self.method_box.currentData(), self._initial_choice.weights
        if method == "hand" and any(
            box.value() != _get_weight(self._initial_choice, name) for name, box in self.weight_boxes.items()
        ):
            weights = {name: box.value() for name, box in self.weight_boxes.items()}
        rule = next(key for key, button in self.rule_buttons.items() if button.isChecked())
        if rule == "precision":
            return Choice(method, self._initial_choice.threshold, round(self.precision_box.value() / 100, 8), weights)
        fixed_threshold = f"{self.threshold_box.value() / 100:.8f}".rstrip("0").rstrip(".")
        threshold = {"fixed": f"scut:{fixed_threshold}", "rcut": f"rcut:{self.rank_count_box.value()}"}.get(rule, rule)
        return Choice(method, threshold, None, weights)

    def _build_rule_group(self) -> QWidget:
        group = QWidget()
        layout = create_grid_layout(group, self.tr("Which categories are proposed"))
        # Qt omits the spacing between columns that contain only spanning items.
        layout.setColumnMinimumWidth(1, layout.columnMinimumWidth(1) + layout.horizontalSpacing())
        rules: tuple[tuple[str, str, QWidget | None, str], ...] = (
            (
                "scut",
                self.tr("The best balance"),
                None,
                self.tr("Set from your sorted documents, and eased for small categories (SCut)."),
            ),
            (
                "precision",
                self.tr("Only where this many are right:"),
                self.precision_box,
                self.tr("Fewer proposals, and surer ones."),
            ),
            (
                "fixed",
                self.tr("Those at least this probable:"),
                self.threshold_box,
                self.tr("A threshold of your own."),
            ),
            (
                "rcut",
                self.tr("This many for each document:"),
                self.rank_count_box,
                self.tr("The best, however unsure (RCut)."),
            ),
            (
                "scut:global",
                self.tr("The best balance, alike for all categories"),
                None,
                self.tr("Strictly one threshold."),
            ),
            (
                "scut:category",
                self.tr("The best balance in each category"),
                None,
                self.tr("Categories with enough examples get their own threshold."),
            ),
            (
                "pcut",
                self.tr("In proportion to the categories' sizes"),
                None,
                self.tr("Each gets the share of documents that it has had so far (PCut)."),
            ),
        )
        for row, (key, title, spin_box, description) in enumerate(rules, 1):
            button = self.rule_buttons[key] = QRadioButton(title)
            button.setAccessibleDescription(description)
            button.setMinimumHeight(self.rank_count_box.sizeHint().height())
            row_layout = QHBoxLayout()
            row_layout.addWidget(button, 1)
            if spin_box:
                spin_box.setAccessibleName(title)
                spin_box.setFixedWidth(11 * spin_box.fontMetrics().horizontalAdvance("0"))
                spin_box.setEnabled(False)
                button.toggled.connect(spin_box.setEnabled)
                row_layout.addWidget(spin_box)
            layout.addLayout(row_layout, row, 0, 1, 2)
            layout.addWidget(create_label(description, muted=True), row, 2)
        return group

    def _build_method_group(self) -> QWidget:
        group = QWidget()
        layout = create_grid_layout(group, self.tr("How the evidence is weighed"))
        method_label = create_label(self.tr("&Method:"), wrap=False)
        method_label.setBuddy(self.method_box)
        for column, widget in enumerate((method_label, self.method_box, self._summary_label)):
            layout.addWidget(widget, 1, column)
        return group

    def _build_weight_group(self) -> QWidget:
        group = QWidget()
        layout = QGridLayout(group)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(12)
        layout.addWidget(create_wrapping_heading(self.tr("Your own weights")), 0, 0, 1, 2 * _WEIGHTS_PER_ROW)
        for index, (name, box) in enumerate(self.weight_boxes.items()):
            row, column = divmod(index, _WEIGHTS_PER_ROW)
            box.setAccessibleName(DESCRIPTIONS[name].title)
            box.setToolTip(format_tooltip(DESCRIPTIONS[name].summary))
            layout.addWidget(create_label(f"{DESCRIPTIONS[name].title}:", wrap=False), row + 1, 2 * column)
            layout.addWidget(box, row + 1, 2 * column + 1)
        note = create_label(self.tr("A weight of 2 counts twice as much as 1; 0 leaves the component out."), muted=True)
        layout.addWidget(note, layout.rowCount(), 0, 1, 2 * _WEIGHTS_PER_ROW)
        return group

    def _update_method_details(self) -> None:
        self._summary_label.setText(DESCRIPTIONS[self.method_box.currentData()].summary)
        self.weight_group.setVisible(self.method_box.currentData() == "hand")


def _get_weight(choice: Choice, component: str) -> float:
    """Return the manual weight of `component`; all weights are 1 if `choice.weights` is empty."""
    return choice.weights.get(component, 0) if choice.weights else 1
