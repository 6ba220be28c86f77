"""The preview of an export of records: its first records, with the changes marked."""

from PySide6.QtWidgets import QWidget

from pressmark.project.record_exporting import RecordsPreview
from pressmark_app.gui.widgets.basic import create_vbox
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label, format_document_count
from pressmark_app.gui.widgets.record_view import RecordView


class RecordsPreviewPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.total_label = create_wrapping_heading(self.tr("Preparing the preview…"))
        self.record_view = RecordView(self.tr("Preview of the records"))
        legend = self.tr("+ is added, - is taken out. In MARC, a label that nobody has confirmed gets a field 883.")
        layout = create_vbox(self, spacing=6)
        layout.addWidget(self.total_label)
        layout.addWidget(self.record_view, 1)
        layout.addWidget(create_label(legend, muted=True))

    def show_preview(self, preview: RecordsPreview, export_format: str) -> None:
        is_complete = len(preview.records) == preview.document_count
        template = "{documents}" if is_complete else self.tr("{documents}, beginning like this")
        self.total_label.setText(template.format(documents=format_document_count(preview.document_count)))
        self.record_view.show_records(preview.records, export_format=export_format)

    def clear(self) -> None:
        self.total_label.setText(self.tr("Nothing to export"))
        self.record_view.clear()
