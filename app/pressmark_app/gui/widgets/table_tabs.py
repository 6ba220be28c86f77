"""A tab widget with one described, filterable table per tab."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QPushButton, QTabWidget, QVBoxLayout, QWidget

from pressmark_app.gui.widgets.message_boxes import create_label
from pressmark_app.gui.widgets.sortable_table import Column, SortableTable

MAX_ROWS_WITHOUT_FILTER = 15
MAX_DETAIL_LENGTH = 400  # characters per cell in the details below the table


class TableTabs(QTabWidget):
    def __init__(self, accessible_name: str) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(accessible_name)
        self.tables: dict[str, SortableTable] = {}

    def add_table(self, title: str, description: str, columns: Sequence[Column]) -> None:
        """Add a tab with `description` above a table of `columns`, unless the table has no rows."""
        if not (row_count := len(columns[0].values)):
            return
        table = self.tables[title] = SortableTable(title)
        table.set_columns(columns)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 10, 0, 0)
        layout.addWidget(create_label(description))
        if row_count > MAX_ROWS_WITHOUT_FILTER:
            layout.addWidget(table.create_filter_edit(self.tr("Find in this list")))
        layout.addWidget(table, 1)
        detail_label = create_label()
        detail_label.setMinimumWidth(1)
        detail_label.hide()
        layout.addWidget(detail_label)

        def show_row_details(row: int) -> None:
            detail_label.setText(
                "\n".join(column.get_text(row)[:MAX_DETAIL_LENGTH] for column in columns if not column.is_numeric)
            )
            detail_label.show()

        table.row_selected.connect(show_row_details)
        self.addTab(page, f"{title} ({row_count:,})")

    def create_copy_button(self, summary: Sequence[str]) -> QPushButton:
        """Return a button that copies the lines of `summary` and all tables to the clipboard."""
        button = QPushButton(self.tr("&Copy all"), autoDefault=False)

        def copy_tables() -> None:
            sections = (f"{title}\n{table.format_as_tsv()}" for title, table in self.tables.items())
            QApplication.clipboard().setText("\n".join(["\n".join(summary) + "\n", *sections]))
            button.setText(self.tr("&Copied"))

        button.clicked.connect(copy_tables)
        return button
