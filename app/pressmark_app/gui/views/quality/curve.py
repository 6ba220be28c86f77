"""The precision-recall curve, on which the user can preview and apply another threshold."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSlider, QVBoxLayout, QWidget

from pressmark.evaluation.results import PrecisionRecallCurve
from pressmark_app.gui.views.quality.view_model import QualityViewModel
from pressmark_app.gui.widgets.basic import with_accessible_name
from pressmark_app.gui.widgets.message_boxes import create_label

_AXIS_TICKS = [[(tenth / 10, f"{tenth / 10:.0%}") for tenth in range(11)]]


class CurvePage(QWidget):
    threshold_selected = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._curve: PrecisionRecallCurve | None = None
        self.plot: Any = None
        self.result_label = create_label()
        self.slider = with_accessible_name(QSlider(Qt.Orientation.Horizontal), self.tr("Threshold to try"))
        self.slider.valueChanged.connect(self._show_candidate)
        self.apply_button = QPushButton(self.tr("Use this threshold"))
        self.apply_button.clicked.connect(self._emit_threshold_selected)
        note = self.tr(
            "The less sure a proposal has to be, the more are found and the fewer are right. "
            "Click the curve or move the slider to try another threshold."
        )
        slider_row = QHBoxLayout()
        slider_row.addWidget(create_label(self.tr("Stricter"), muted=True, wrap=False))
        slider_row.addWidget(self.slider, 1)
        slider_row.addWidget(create_label(self.tr("More generous"), muted=True, wrap=False))
        result_row = QHBoxLayout()
        result_row.addWidget(self.result_label, 1)
        result_row.addWidget(self.apply_button)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 10, 0, 0)
        self._layout.addWidget(create_label(note))
        self._layout.addLayout(slider_row)
        self._layout.addLayout(result_row)

    def show_view_model(self, view_model: QualityViewModel) -> None:
        curve = view_model.report.evaluation.methods[view_model.report.method].curve
        if curve is self._curve:
            return
        self._curve = curve
        if self.plot is None:
            self._create_plot()
        self._line.setData(curve.recall, curve.precision)
        caption = self.tr("Now: {precision:.0%} right, {recall:.0%} found")
        caption = caption.format(precision=curve.operating_precision, recall=curve.operating_recall)
        self.plot.setAccessibleDescription(caption)
        self._current_marker.setData([curve.operating_recall], [curve.operating_precision])
        self._caption.setText(caption)
        self._caption.setPos(curve.operating_recall, curve.operating_precision)
        # A decreasing curve leaves free space below and left of a point, or otherwise above and right of it.
        has_space_below = curve.operating_recall > 0.3 and curve.operating_precision > 0.15
        self._caption.setAnchor((1.04, -0.25) if has_space_below else (-0.05, 1.25))
        self.slider.setEnabled(len(curve.thresholds) > 0)
        self.slider.setRange(0, max(len(curve.thresholds) - 1, 0))
        self._select_recall(curve.operating_recall)
        self._show_candidate()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plot is not None:
            self._apply_palette()
        super().changeEvent(event)

    def _create_plot(self) -> None:
        import pyqtgraph

        self.plot = pyqtgraph.PlotWidget(enableMenu=False)
        self.plot.setAccessibleName(self.tr("Plot of precision against recall"))
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.showGrid(True, True, 0.25)
        self.plot.setRange(xRange=(0, 1.03), yRange=(0, 1.08), padding=0)
        self.plot.getPlotItem().setContentsMargins(8, 8, 12, 8)
        self._line = self.plot.plot(antialias=True)
        self._current_marker = pyqtgraph.ScatterPlotItem(size=12, antialias=True)
        self._candidate_marker = pyqtgraph.ScatterPlotItem(size=20, brush=None, antialias=True)
        self._caption = pyqtgraph.TextItem()
        for item in (self._candidate_marker, self._current_marker, self._caption):
            self.plot.addItem(item)
        self.plot.scene().sigMouseClicked.connect(lambda click: self._select_clicked_point(click.scenePos()))
        self._layout.insertWidget(1, self.plot, 1)
        self._apply_palette()

    def _apply_palette(self) -> None:
        import pyqtgraph

        role = QPalette.ColorRole
        text, muted, accent = (
            self.palette().color(color_role) for color_role in (role.Text, role.PlaceholderText, role.Accent)
        )
        self.plot.setBackground(self.palette().color(role.Base))
        titles = {"left": self.tr("Proposals that are right (precision)"), "bottom": self.tr("Labels found (recall)")}
        for side, title in titles.items():
            axis = self.plot.getAxis(side)
            axis.setTicks(_AXIS_TICKS)
            axis.setPen(muted)
            axis.setTextPen(muted)
            axis.setLabel(title, color=text.name())
        self._line.setPen(pyqtgraph.mkPen(accent, width=2.5))
        self._current_marker.setBrush(QColor(text))
        self._current_marker.setPen(self.palette().color(role.Base))
        self._candidate_marker.setPen(pyqtgraph.mkPen(accent, width=2))
        self._caption.setColor(text)

    def _select_clicked_point(self, scene_position: QPointF) -> None:
        self._select_recall(self.plot.getViewBox().mapSceneToView(scene_position).x())

    def _select_recall(self, recall: float) -> None:
        if self._curve and len(self._curve.thresholds):
            self.slider.setValue(int(np.abs(self._curve.recall - recall).argmin()))

    def _show_candidate(self) -> None:
        curve, index = self._curve, self.slider.value()
        assert curve
        self.apply_button.setEnabled(index < len(curve.thresholds))
        self._candidate_marker.setData(curve.recall[index : index + 1], curve.precision[index : index + 1])
        if index >= len(curve.thresholds):
            self.result_label.setText(self.tr("This method finds no category probable yet."))
            return
        template = self.tr("Proposing what is at least {cut:g}% probable: {precision:.0%} right, {recall:.0%} found.")
        self.result_label.setText(
            template.format(
                cut=100 * self._get_rounded_threshold(), precision=curve.precision[index], recall=curve.recall[index]
            )
        )

    def _get_rounded_threshold(self) -> float:
        """Return the selected threshold, rounded down to the fewest digits that keep it nearer than the next one."""
        assert self._curve
        threshold, next_threshold = [*self._curve.thresholds[self.slider.value() :][:2].tolist(), 0.0][:2]
        rounded = [int(threshold * 10**digits) / 10**digits for digits in range(2, 8)]
        return float(next((value for value in rounded if value > (threshold + next_threshold) / 2), rounded[-1]))

    def _emit_threshold_selected(self) -> None:
        self.threshold_selected.emit(f"scut:{self._get_rounded_threshold()}")
