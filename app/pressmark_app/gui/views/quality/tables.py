"""The Quality tab's tables: metrics by category, metrics by method, component weights and MUDOF coefficients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from pressmark.evaluation.summary import (
    CATEGORY_MEASURES,
    CHARACTERISTICS,
    MAIN_MEASURES,
    MEASURES,
    describe_mudof_accuracy,
)
from pressmark.method_catalog import DESCRIPTIONS, IDEAL
from pressmark.numeric.array_types import IntArray
from pressmark.taxonomy import PATH_SEPARATOR
from pressmark_app.gui.views.quality.summary import get_method_title
from pressmark_app.gui.views.quality.view_model import CategoryNames, QualityViewModel
from pressmark_app.gui.widgets.bar_delegate import format_signed
from pressmark_app.gui.widgets.message_boxes import create_label, format_count
from pressmark_app.gui.widgets.sortable_table import Column, SortableTable

_format_percent = "{:.0%}".format
MAX_SHADED_WEIGHT = 0.6  # scaling the shade to 1 would make typical weights too pale to compare


class TablePage(QWidget):
    """A table below a header row, which holds an explanatory note and optional controls."""

    def __init__(self) -> None:
        super().__init__()
        self.note_label, self.table = create_label(), SortableTable("")
        self.header_layout = QHBoxLayout()
        self.header_layout.setSpacing(18)
        self.header_layout.addWidget(self.note_label, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 10, 0, 0)
        layout.addLayout(self.header_layout)
        layout.addWidget(self.table, 1)


class CategoryTablePage(TablePage):
    category_activated = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._category_ids: Sequence[str] = ()
        self.filter_edit = self.table.create_filter_edit(self.tr("Find a category"))
        self.filter_edit.setFixedWidth(28 * self.fontMetrics().horizontalAdvance("0"))
        self.header_layout.addWidget(self.filter_edit)
        self.setTabOrder(self.filter_edit, self.table)
        self.table.row_activated.connect(lambda row: self.category_activated.emit(self._category_ids[row]))

    def show_categories(self, names: CategoryNames, example_counts: IntArray, metric_columns: Sequence[Column]) -> None:
        """Display one row per category in `names`, initially sorted by `example_counts` in descending order."""
        columns = [
            Column(
                self.tr("Category"), names.labels, stretch=1.3, get_tooltip=lambda row: _get_category_path(names, row)
            )
        ]
        if any(names.parent_paths) and len(metric_columns) < len(CATEGORY_MEASURES):
            columns.append(Column(self.tr("Below"), names.parent_paths, is_muted=True))
        description = CATEGORY_MEASURES["examples"]
        if not self._category_ids:
            self.table.horizontalHeader().setSortIndicator(len(columns), Qt.SortOrder.DescendingOrder)
        self._category_ids = names.ids
        self.table.set_columns(
            [*columns, Column(description.title, example_counts, description.summary), *metric_columns], names.ids
        )


class CategoriesPage(CategoryTablePage):
    def __init__(self) -> None:
        super().__init__()
        self.table.setAccessibleName(self.tr("Quality by category"))

    def show_view_model(self, view_model: QualityViewModel) -> None:
        evaluation, positives_description = view_model.report.evaluation, CATEGORY_MEASURES["positives"]
        metrics = evaluation.methods[view_model.report.method].categories
        metrics = replace(metrics, precision=np.where(metrics.proposed > 0, metrics.precision, np.nan))
        metric_columns = [
            Column(
                description.title,
                getattr(metrics, name),
                description.summary,
                _format_metric,
                has_bars=name == "f1",
                is_centered=True,
            )
            for name, description in CATEGORY_MEASURES.items()
            if hasattr(metrics, name)
        ]
        if (evaluation.positive_counts != evaluation.category_sizes).any():
            metric_columns.insert(
                0, Column(positives_description.title, evaluation.positive_counts, positives_description.summary)
            )
        note = self.tr(
            "Precision is how many of the proposals are right; recall is how many of the right documents are found. "
            "A dash means that nothing was proposed. Double-click a category to see its documents."
        )
        untested_count = int(np.count_nonzero(view_model.report.example_counts)) - len(evaluation.categories)
        untested_note = format_count(
            untested_count, self.tr("1 more was not tested."), self.tr("{count} more were not tested.")
        )
        self.note_label.setText(f"{note} {untested_note}" if untested_count > 0 else note)
        self.show_categories(view_model.evaluated_categories, evaluation.category_sizes, metric_columns)


class WeightsPage(CategoryTablePage):
    def __init__(self) -> None:
        super().__init__()
        self.table.setAccessibleName(self.tr("Weights by category and component"))
        self.table.setAlternatingRowColors(False)

    def show_view_model(self, view_model: QualityViewModel) -> None:
        note = self.tr(
            "Components are the different ways in which Pressmark looks at a document. "
            "This is how much say each has in each category, under the method “{method}”."
        )
        self.note_label.setText(note.format(method=DESCRIPTIONS[view_model.report.method].title))
        max_weight = max(float(weights.max()) for weights in view_model.report.weights.values())
        shade_scale = min(max_weight or 1, MAX_SHADED_WEIGHT)
        weight_columns = [
            Column(
                DESCRIPTIONS[name].title,
                weights,
                DESCRIPTIONS[name].summary,
                _format_percent,
                shade_scale=shade_scale,
                is_centered=True,
            )
            for name, weights in view_model.report.weights.items()
        ]
        self.show_categories(view_model.all_categories, view_model.report.example_counts, weight_columns)


class MethodsPage(TablePage):
    method_selected = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._view_model: QualityViewModel | None = None
        self.table.setAccessibleName(self.tr("Methods compared"))
        self.note_label.setText(
            self.tr(
                "Every method, tried on the same documents. Higher is better, and the best stands out. "
                "Point at a name or a heading to see what it means; click a method to see its figures."
            )
        )
        self.all_metrics_box = QCheckBox(self.tr("All measures"))
        self.all_metrics_box.toggled.connect(lambda: self._view_model and self.show_view_model(self._view_model))
        self.header_layout.addWidget(self.all_metrics_box)
        self.setTabOrder(self.all_metrics_box, self.table)
        self.table.row_selected.connect(self._select_method)

    def show_view_model(self, view_model: QualityViewModel) -> None:
        self._view_model, methods = view_model, view_model.report.evaluation.methods
        names = list(methods)
        is_selectable = np.array([name not in IDEAL for name in names])
        titles = [get_method_title(name, view_model) for name in names]
        columns = [Column(self.tr("Method"), titles, get_tooltip=lambda row: DESCRIPTIONS[names[row]].summary)]
        for metric in MEASURES if self.all_metrics_box.isChecked() else MAIN_MEASURES:
            values, description = np.array([methods[name].measures[metric] for name in names]), MEASURES[metric]
            has_bars, best_value = metric == MAIN_MEASURES[0], values[is_selectable].max()
            columns.append(
                Column(
                    description.title,
                    values,
                    description.summary,
                    "{:.1%}".format,
                    has_bars=has_bars,
                    best_value=best_value,
                    is_centered=True,
                )
            )
        self.table.set_columns(columns, names)
        if self.table.get_current_row() is None or is_selectable[self.table.get_current_row()]:
            self.table.set_current_row(names.index(view_model.report.method))

    def _select_method(self, row: int) -> None:
        assert self._view_model
        if (name := list(self._view_model.report.evaluation.methods)[row]) not in IDEAL:
            self.method_selected.emit(name)


class MudofPage(TablePage):
    def __init__(self) -> None:
        super().__init__()
        self.table.setAccessibleName(self.tr("MUDOF's coefficients"))
        self.table.setAlternatingRowColors(False)

    def show_view_model(self, view_model: QualityViewModel) -> None:
        note = self.tr(
            "The methods MUDOF and MUDOF2 predict from a category's characteristics how many mistakes each component "
            "will make there. Below zero, more of the characteristic means fewer mistakes; above zero, more."
        )
        self.note_label.setText(f"{note}\n\n{describe_mudof_accuracy(view_model.report.evaluation)}")
        coefficients = view_model.report.evaluation.mudof_coefficients
        names = list(coefficients)
        values = {key: np.array([coefficients[name][key] for name in names]) for key in CHARACTERISTICS}
        max_magnitude = (
            max(float(abs(column_values).max()) for key, column_values in values.items() if key != "Intercept") or 1
        )
        titles = [DESCRIPTIONS[name].title for name in names]
        columns = [Column(self.tr("Component"), titles, get_tooltip=lambda row: DESCRIPTIONS[names[row]].summary)]
        for key, description in CHARACTERISTICS.items():
            # A negative scale gives the accent colour to negative coefficients, which mean fewer errors.
            shade_scale = 0 if key == "Intercept" else -max_magnitude
            columns.append(
                Column(
                    description.title,
                    values[key],
                    description.summary,
                    format_signed,
                    shade_scale=shade_scale,
                    is_centered=True,
                )
            )
        self.table.set_columns(columns, names)


def _format_metric(value: float) -> str:
    return "–" if np.isnan(value) else _format_percent(value)


def _get_category_path(names: CategoryNames, row: int) -> str:
    return PATH_SEPARATOR.join(filter(None, (names.parent_paths[row], names.labels[row])))
