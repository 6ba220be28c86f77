"""The form that edits `ExportOptions` and selects the documents to export."""

import json
from contextlib import suppress
from dataclasses import asdict

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QWidget

from pressmark.errors import PressmarkError
from pressmark.export.options import SUGGESTED, ExportOptions
from pressmark_app.gui.widgets import user_settings
from pressmark_app.gui.widgets.forms import (
    create_combo_box,
    create_form_layout,
    create_wrapping_heading,
    select_combo_value,
)
from pressmark_app.gui.widgets.message_boxes import create_label, format_tooltip

_OPTIONS_KEY = "export/options"


class ExportOptionsForm(QWidget):
    options_changed = Signal()

    def __init__(self, scope_titles: dict[str, str], has_model: bool) -> None:
        """`scope_titles` maps each selectable document scope to its text; `has_model` enables component columns."""
        super().__init__()
        self.scope_box = create_combo_box(self.tr("Documents"), scope_titles)
        formats = {
            "csv": self.tr("CSV table"),
            "xlsx": self.tr("Excel workbook"),
            "folders": self.tr("Folders of copies"),
            "marc": self.tr("MARC 21 records (.mrc)"),
            "marcxml": self.tr("MARCXML records (.xml)"),
            "mrk": self.tr("MarcEdit records (.mrk)"),
            "records": self.tr("Updated source files"),
        }
        self.format_box = create_combo_box(self.tr("Format"), formats)
        self.label_kind_boxes = {
            "confirmed": QCheckBox(self.tr("Con&firmed, or from the records")),
            "accepted": QCheckBox(self.tr("Sorted &automatically")),
            SUGGESTED: QCheckBox(self.tr("Su&ggested, not yet checked")),
        }
        self.top_box = QSpinBox(maximum=20, prefix=self.tr("The best "))
        self.top_box.setSpecialValueText(self.tr("Those proposed"))
        self.top_box.setAccessibleName(self.tr("Suggestions for each document"))
        self.top_box.setToolTip(
            format_tooltip(self.tr("Raise it to list that many for each document, however unsure."))
        )
        self.row_per_box = create_combo_box(
            self.tr("One row for each"), {"label": self.tr("Label"), "document": self.tr("Document")}
        )
        titles = {
            "label": self.tr("Name"),
            "path": self.tr("Path"),
            "id": self.tr("Id"),
            "notation": self.tr("Notation"),
        }
        self.name_column_boxes = {name: QCheckBox(title) for name, title in titles.items()}
        self.details_box = QCheckBox(self.tr("Author, date, shelfmark, ISBN and other columns"))
        self.components_box = QCheckBox(self.tr("Scores, &weights and contributions"))
        self.components_box.setEnabled(has_model)
        self.components_box.setToolTip(
            format_tooltip(self.tr("Three columns for each component: how a probability came about."))
        )
        delimiters = {
            ",": self.tr("Comma"),
            ";": self.tr("Semicolon"),
            "\t": self.tr("Tab"),
            "|": self.tr("Vertical bar"),
        }
        self.delimiter_box = create_combo_box(self.tr("Delimiter"), delimiters)
        self.decimal_comma_box = QCheckBox(self.tr("Decimal comma (0,95)"))
        self._build_layout()
        self.setFixedWidth(max(self.sizeHint().width(), 36 * self.fontMetrics().horizontalAdvance("0")))
        self._show_options(_load_options(), has_model)
        for box in (self.scope_box, self.format_box, self.row_per_box, self.delimiter_box):
            box.currentIndexChanged.connect(self._update_rows_and_notify)
        for check_box in self.findChildren(QCheckBox):
            check_box.toggled.connect(self._update_rows_and_notify)
        self.top_box.valueChanged.connect(self._update_rows_and_notify)

    def get_options(self) -> ExportOptions:
        """Return the options in the form; raise PressmarkError if they are invalid."""
        is_tabular = self.format_box.currentData() in ("csv", "xlsx")
        names = tuple(name for name, box in self.name_column_boxes.items() if box.isChecked())
        return ExportOptions(
            format=self.format_box.currentData(),
            labels=tuple(kind for kind, box in self.label_kind_boxes.items() if box.isChecked()),
            top=self.top_box.value() or None,
            row_per=self.row_per_box.currentData(),
            names=names if names or is_tabular else ExportOptions().names,
            details=self.details_box.isChecked(),
            components=self.components_box.isChecked(),
            delimiter=self.delimiter_box.currentData(),
            decimal_comma=self.decimal_comma_box.isChecked() and self.format_box.currentData() == "csv",
        )

    def save_options(self) -> None:
        """Store the options in the user settings as the defaults of the next export."""
        options = asdict(self.get_options()) | {"decimal_comma": self.decimal_comma_box.isChecked()}
        user_settings.set_value(_OPTIONS_KEY, json.dumps(options))

    def _show_options(self, options: ExportOptions, has_model: bool) -> None:
        select_combo_value(self.format_box, options.format)
        select_combo_value(self.row_per_box, options.row_per)
        select_combo_value(self.delimiter_box, options.delimiter)
        for boxes, checked_names in ((self.label_kind_boxes, options.labels), (self.name_column_boxes, options.names)):
            for name, box in boxes.items():
                box.setChecked(name in checked_names)
        self.top_box.setValue(options.top or 0)
        self.details_box.setChecked(options.details)
        self.components_box.setChecked(options.components and has_model)
        self.decimal_comma_box.setChecked(options.decimal_comma)
        self._update_rows_and_notify()

    def _update_rows_and_notify(self) -> None:
        self.top_box.setEnabled(self.label_kind_boxes[SUGGESTED].isChecked())
        visible_row_counts = {
            "xlsx": self._first_csv_row,
            "csv": self._form_layout.rowCount(),
        }
        visible_row_count = visible_row_counts.get(self.format_box.currentData(), self._first_table_row)
        for row in range(self._form_layout.rowCount()):
            self._form_layout.setRowVisible(row, row < visible_row_count)
        self.options_changed.emit()

    def _build_layout(self) -> None:
        name_grid = QGridLayout()
        for index, box in enumerate(self.name_column_boxes.values()):
            name_grid.addWidget(box, *divmod(index, 2))
        layout = self._form_layout = create_form_layout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow(self.tr("&Documents:"), self.scope_box)
        layout.addRow(self.tr("F&ormat:"), self.format_box)
        layout.addRow(_create_section_heading(self.tr("Labels")))
        for box in self.label_kind_boxes.values():
            layout.addRow(box)
        layout.addRow(self.tr("Suggestions:"), self.top_box)
        self._first_table_row = layout.rowCount()
        layout.addRow(_create_section_heading(self.tr("Rows and columns")))
        layout.addRow(self.tr("A &row for each:"), self.row_per_box)
        layout.addRow(create_label(self.tr("Categories by:"), wrap=False), name_grid)
        layout.addRow(self.details_box)
        layout.addRow(self.components_box)
        self._first_csv_row = layout.rowCount()
        layout.addRow(_create_section_heading(self.tr("For your spreadsheet")))
        layout.addRow(self.tr("De&limiter:"), self.delimiter_box)
        layout.addRow(self.decimal_comma_box)
        leading_zeros_note = self.tr(
            "Spreadsheets read a number such as 004 in a CSV file as 4. A workbook keeps it as it is."
        )
        layout.addRow(create_label(leading_zeros_note, muted=True))
        self.setLayout(layout)


def _load_options() -> ExportOptions:
    """Return the options of the last export or, if none are stored, the CSV defaults of the user's locale."""
    with suppress(TypeError, ValueError, PressmarkError):
        return ExportOptions(**json.loads(user_settings.get_value(_OPTIONS_KEY, "")))
    return ExportOptions(delimiter=";", decimal_comma=True) if QLocale().decimalPoint() == "," else ExportOptions()


def _create_section_heading(title: str) -> QWidget:
    section_heading = create_wrapping_heading(title)
    section_heading.setContentsMargins(0, 10, 0, 0)
    return section_heading
