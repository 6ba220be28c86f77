"""The evaluation summary in plain language, and the selector of the method that the tab displays."""

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from pressmark.evaluation.summary import MEASURES, summarize_evaluation
from pressmark.method_catalog import DESCRIPTIONS, IDEAL
from pressmark_app.gui.views.quality.view_model import QualityViewModel
from pressmark_app.gui.widgets.basic import create_separator
from pressmark_app.gui.widgets.forms import create_combo_box, create_wrapping_heading, set_combo_items
from pressmark_app.gui.widgets.message_boxes import create_label, format_tooltip

_METRIC_COUNT = 3


class SummaryPane(QScrollArea):
    method_selected = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(self.tr("Summary"))
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(44 * self.fontMetrics().horizontalAdvance("0"))
        self.headline_label = create_wrapping_heading(scale=1.35)
        self.advice_label = create_label()
        self.basis_label = create_label(muted=True)
        self.advice_label.setMinimumWidth(1)  # a category's name may be one long word
        self.stale_label = create_label(
            self.tr("Your latest changes will count once Pressmark has trained again."), muted=True
        )
        self.metric_labels = [(create_wrapping_heading(scale=1.9), create_label()) for _ in range(_METRIC_COUNT)]
        self.method_box = create_combo_box(self.tr("Method shown"), {})
        self.method_box.currentIndexChanged.connect(lambda: self.method_selected.emit(self.method_box.currentData()))
        self.apply_button = QPushButton(self.tr("Use this method"))

        metric_grid = QGridLayout()
        metric_grid.setHorizontalSpacing(14)
        metric_grid.setVerticalSpacing(10)
        metric_grid.setColumnStretch(1, 1)
        for row, (value_label, text_label) in enumerate(self.metric_labels):
            value_label.setWordWrap(False)
            metric_grid.addWidget(value_label, row, 0, Qt.AlignmentFlag.AlignRight)
            metric_grid.addWidget(text_label, row, 1)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(6, 4, 12, 0)
        layout.setSpacing(12)
        layout.addWidget(self.headline_label)
        layout.addLayout(metric_grid)
        for widget in (create_separator(), self.advice_label, self.basis_label, self.stale_label):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addLayout(self._build_method_selector())
        self.setWidget(page)

    def show_view_model(self, view_model: QualityViewModel) -> None:
        evaluation, method = view_model.report.evaluation, view_model.report.method
        summary = summarize_evaluation(evaluation, method)
        self.headline_label.setText(summary.rating)
        descriptions = list(summary.findings.items())
        for index, (value_label, text_label) in enumerate(self.metric_labels):
            value_label.setVisible(index < len(descriptions))
            text_label.setVisible(index < len(descriptions))
        for (value_label, text_label), (metric, description) in zip(self.metric_labels, descriptions, strict=False):
            value_label.setText(f"{evaluation.methods[method].measures[metric]:.0%}")
            value_label.setToolTip(format_tooltip(MEASURES[metric].title, MEASURES[metric].summary))
            text_label.setText(description)
        self.advice_label.setText("\n\n".join(summary.advice))
        self.advice_label.setVisible(bool(summary.advice))
        self.basis_label.setText(summary.basis)
        names = (name for name in evaluation.methods if name not in IDEAL)
        set_combo_items(self.method_box, {name: get_method_title(name, view_model) for name in names}, method)
        self.method_box.setToolTip(format_tooltip(DESCRIPTIONS[method].summary))
        self.apply_button.setEnabled(method != view_model.report.active_method)

    def _build_method_selector(self) -> QVBoxLayout:
        layout = QVBoxLayout()
        layout.setSpacing(5)
        for widget in (
            create_label(self.tr("These figures are for the method:"), muted=True),
            self.method_box,
            self.apply_button,
        ):
            layout.addWidget(widget)
        return layout


def get_method_title(name: str, view_model: QualityViewModel) -> str:
    """Return the title of method `name`, marked if it is the project's active method."""
    template = QCoreApplication.translate("SummaryPane", "{method} (in use)")
    return (
        template.format(method=DESCRIPTIONS[name].title)
        if name == view_model.report.active_method
        else DESCRIPTIONS[name].title
    )
