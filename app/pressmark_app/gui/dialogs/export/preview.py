"""The export preview: the first rows, and the score breakdown of the selected row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from pressmark.export.directory_writer import UNSORTED_DIRECTORY
from pressmark.export.row_builder import SCHEME_COLUMN
from pressmark.project.exporting import ExportPreview
from pressmark.taxonomy import PATH_SEPARATOR
from pressmark_app.gui.widgets.breakdown_tree import BreakdownTree
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label, format_count, format_document_count
from pressmark_app.gui.widgets.sortable_table import Column, SortableTable

# Limits that keep the category columns visible without scrolling.
MAX_COLUMN_CHARS = {"id": 10, "title": 22, "source": 8, "category_id": 10, "category_ids": 10, "path": 16, "paths": 16}
_TITLE_COLUMN = 1
MAX_TITLE_LENGTH = 200


class ExportPreviewPane(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self._preview: ExportPreview | None = None
        self.total_label = create_wrapping_heading(self.tr("Preparing the preview…"))
        self.title_label, self.help_label = create_wrapping_heading(), create_label(muted=True)
        self.title_label.setMinimumWidth(1)
        self.table = SortableTable(self.tr("Preview"), sortable=False)
        self.table.row_selected.connect(self._show_explanation)
        self.breakdown = BreakdownTree()
        table_pane, explanation_pane, text_layout = QWidget(), QWidget(), QVBoxLayout()
        table_layout, explanation_layout = QVBoxLayout(table_pane), QHBoxLayout(explanation_pane)
        table_layout.addWidget(self.total_label)
        table_layout.addWidget(self.table, 1)
        text_layout.addWidget(self.title_label)
        text_layout.addWidget(self.help_label)
        text_layout.addStretch()
        explanation_layout.setSpacing(16)
        explanation_layout.addWidget(self.breakdown, 3)
        explanation_layout.addLayout(text_layout, 2)
        for pane, layout in ((table_pane, table_layout), (explanation_pane, explanation_layout)):
            layout.setContentsMargins(0, 0, 0, 0)
            self.addWidget(pane)
        self.setSizes([1000, 1000])

    def show_preview(self, preview: ExportPreview, is_directory_export: bool) -> None:
        """Display `preview`, keeping the selected document selected if it still has a row.

        If `is_directory_export`, `preview` must have one row per label and a "path" column.
        """
        row = self.table.get_current_row()
        selected_key = self._preview.rows[row].document_key if self._preview and row is not None else None
        self._preview = preview
        cells = {name: [row.cells[index] for row in preview.rows] for index, name in enumerate(preview.header)}
        if is_directory_export:
            row_count_text = format_count(preview.row_count, self.tr("1 file"), self.tr("{count} files"))
            paths = [path or UNSORTED_DIRECTORY for path in cells["path"]]
            if len(set(cells.get(SCHEME_COLUMN, ()))) > 1:
                paths = list(map(PATH_SEPARATOR.join, zip(cells[SCHEME_COLUMN], paths, strict=True)))
            columns = [
                Column(self.tr("Folder"), paths),
                Column(
                    self.tr("Copy of"),
                    [title or document_id for title, document_id in zip(cells["title"], cells["id"], strict=True)],
                ),
            ]
        else:
            row_count_text = format_count(preview.row_count, self.tr("1 row"), self.tr("{count} rows"))
            columns = [
                Column(name, values, stretch=0, max_chars=MAX_COLUMN_CHARS.get(name, 18))
                for name, values in cells.items()
            ]
        is_complete = len(preview.rows) == preview.row_count
        template = (
            self.tr("{documents} in {rows}") if is_complete else self.tr("{documents} in {rows}, beginning like this")
        )
        self.total_label.setText(
            template.format(documents=format_document_count(preview.document_count), rows=row_count_text)
        )
        self.table.set_columns(columns)
        indices = range(len(preview.rows))
        selected_indices = [index for index in indices if preview.rows[index].document_key == selected_key]
        row = next(
            iter(selected_indices or [index for index in indices if preview.rows[index].explanations] or indices), None
        )
        self.table.set_current_row(row)
        self._show_explanation(row)

    def clear(self) -> None:
        self._preview = None
        self.total_label.setText(self.tr("Nothing to export"))
        self.table.set_columns([])
        self._show_explanation(None)

    def _show_explanation(self, row: int | None) -> None:
        preview_row = self._preview.rows[row] if self._preview and row is not None else None
        self.title_label.setText(preview_row.cells[_TITLE_COLUMN][:MAX_TITLE_LENGTH] if preview_row else "")
        self.breakdown.show_explanations(list(preview_row.explanations) if preview_row else [])
        if first_item := self.breakdown.topLevelItem(0):
            first_item.setExpanded(True)
            help_text = self.tr(
                "How Pressmark weighs this row's category. Each component gives a score, has a weight, "
                "and so contributes for or against the category."
            )
        else:
            help_text = self.tr("Select a row with a category to see how Pressmark weighs it.")
        self.help_label.setText(help_text)
