"""The import preview: a table of the first records, and all fields of the selected record."""

from collections.abc import Sequence

from PySide6.QtGui import QFont, QPalette, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from pressmark.documents import DETAIL_FIELDS, Document
from pressmark_app.gui.widgets.basic import with_accessible_name
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.sortable_table import Column, SortableTable

MAX_CELL_LENGTH = 200
MAX_FIELD_LENGTH = 3000


class RecordsPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.documents: Sequence[Document] = ()
        self.table = SortableTable(self.tr("First records"), sortable=False)
        self.table.row_selected.connect(self._show_record)
        self.record_view = with_accessible_name(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), self.tr("The selected record")
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(create_wrapping_heading(self.tr("The first records, as they will be read")))
        layout.addWidget(self.table, 1)
        layout.addWidget(self.record_view, 1)

    def show_documents(self, documents: Sequence[Document], scheme: str) -> None:
        """Display `documents` with their labels in `scheme` or, if that is "", in each document's default scheme."""
        row, self.documents = min(self.table.get_current_row() or 0, len(documents) - 1), documents
        labels = ["; ".join(document.labels.get(scheme or document.default_scheme, ())) for document in documents]
        self.table.set_columns(
            [
                Column(self.tr("Title"), [document.title for document in documents], stretch=3),
                Column(
                    self.tr("Text"),
                    [document.text[:MAX_CELL_LENGTH] for document in documents],
                    stretch=3,
                    is_muted=True,
                ),
                Column(self.tr("Categories"), labels, stretch=2),
            ]
        )
        self.record_view.clear()
        if documents:
            self.table.set_current_row(row)
            self._show_record(row)

    def _show_record(self, row: int) -> None:
        document = self.documents[row]
        field_titles = {
            "author": self.tr("Author"),
            "date": self.tr("Date"),
            "shelfmark": self.tr("Shelfmark"),
            "isbn": self.tr("ISBN"),
            "abstract": self.tr("Abstract"),
            "body": self.tr("Text"),
            "notes": self.tr("Notes"),
        }
        scheme_template = self.tr("Categories ({scheme})")
        fields = [
            (self.tr("Identifier"), document.id),
            *(
                (field_titles[name] if name in DETAIL_FIELDS else name, value)
                for name, value in document.details.items()
            ),
            *(
                (scheme_template.format(scheme=name), "; ".join(labels))
                for name, labels in document.labels.items()
                if labels
            ),
            *(
                (field_titles[name], " ".join(text[:MAX_FIELD_LENGTH].split()))
                for name, text in document.fields.items()
            ),
        ]
        plain, bold, muted = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        bold.setFontWeight(QFont.Weight.DemiBold)
        muted.setForeground(self.palette().brush(QPalette.ColorRole.PlaceholderText))
        self.record_view.clear()
        cursor = self.record_view.textCursor()
        cursor.insertText(document.title or self.tr("(no title)"), bold)
        for name, value in fields:
            cursor.insertText(f"\n{name}: ", muted)
            cursor.insertText(value, plain)
        self.record_view.moveCursor(cursor.MoveOperation.Start)
