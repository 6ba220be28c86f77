"""Dialog that sets the source code and MARC tag with which a scheme's labels are written into records."""

from PySide6.QtWidgets import QLineEdit, QWidget

from pressmark.errors import PressmarkError
from pressmark.export.records.source_codes import MARC_TAGS, build_encoding
from pressmark.project import Project, scheme_options, schemes
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.widgets import basic, forms, message_boxes


class SourceCodeDialog(BaseDialog):
    """Collects the choice only: after `accepted`, the caller stores the result of `get_values`."""

    def __init__(self, project: Project, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(schemes.qualify_title(project, self.tr("Source code")))
        source_code, marc_tag = scheme_options.get_source_code(project)
        self.code_field = basic.with_accessible_name(
            QLineEdit(source_code, placeholderText=self.tr("As in the records"), clearButtonEnabled=True),
            self.tr("Source code"),
        )
        tags = {"": self.tr("Automatic")} | {tag: f"{tag} {title}" for tag, title in MARC_TAGS.items()}
        self.tag_box = forms.create_combo_box(self.tr("MARC field"), tags)
        forms.select_combo_value(self.tag_box, marc_tag)
        instructions = self.tr(
            "The code that names this vocabulary in exported records, such as sears, bisacsh or local. It is written "
            "as MARC $2, as the MODS authority and as the EAD source."
        )
        form_layout = forms.create_form_layout()
        form_layout.addRow(self.tr("&Source code:"), self.code_field)
        form_layout.addRow(self.tr("&MARC field:"), self.tag_box)
        self.body.addWidget(message_boxes.create_label(instructions))
        self.body.addLayout(form_layout)
        self.save_button = self.add_primary_button(self.tr("Save"), self._accept_if_valid)
        self.resize_to_text(64, 15)

    def get_values(self) -> tuple[str, str]:
        """Return the source code and the MARC tag."""
        return self.code_field.text().strip(), self.tag_box.currentData()

    def _accept_if_valid(self) -> None:
        try:
            build_encoding(*self.get_values())
        except PressmarkError as error:
            self.error_label.set_message(str(error))
        else:
            self.accept()
