"""Dialog that adds a scheme: one of the records, a known one or a local one, optionally with a taxonomy file."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from pressmark.project import Project, scheme_choice, schemes
from pressmark.project.importing import ImportRequest, SchemeRequest
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.widgets import basic, file_dialogs, forms, message_boxes


class AddSchemeDialog(BaseDialog):
    """Collects the choice only: after `accepted`, the caller imports the result of `build_request`."""

    def __init__(self, project: Project, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Add a scheme"))
        self._project = project
        unused_names, items = scheme_choice.list_unused_names(project), {}
        for name in scheme_choice.list_addable_names(project):
            template = self.tr("{scheme} – in the records") if name in unused_names else "{scheme}"
            items[name] = template.format(scheme=schemes.describe_scheme(name))
        self.scheme_box = forms.create_combo_box(self.tr("Scheme"), {"": self.tr("A scheme of my own")} | items)
        self.name_field = basic.with_accessible_name(QLineEdit(), self.tr("Name"))
        self.taxonomy_field = basic.with_accessible_name(
            QLineEdit(placeholderText=self.tr("Optional"), clearButtonEnabled=True), self.tr("Taxonomy file")
        )
        browse_button = QPushButton(self.tr("C&hoose…"), autoDefault=False)
        instructions = self.tr(
            "A scheme has its own categories and suggestions, for the same documents. Without a taxonomy file, its "
            "categories are the records' labels in that scheme, and those that you make."
        )
        form_layout = forms.create_form_layout()
        form_layout.addRow(self.tr("&Scheme:"), self.scheme_box)
        form_layout.addRow(self.tr("&Name:"), self.name_field)
        form_layout.addRow(
            message_boxes.create_label(self.tr("Taxonomy file:"), wrap=False),
            basic.create_hbox(self.taxonomy_field, browse_button, margins=(0, 0, 0, 0)),
        )
        self.body.addWidget(message_boxes.create_label(instructions))
        self.body.addLayout(form_layout)
        self.add_button = self.add_primary_button(self.tr("Add"), self._accept_if_valid)
        self.scheme_box.currentIndexChanged.connect(self._update_name_field)
        browse_button.clicked.connect(self._select_taxonomy)
        self.scheme_box.setCurrentIndex(1 if unused_names else 0)
        self.resize_to_text(76, 0)

    def build_request(self) -> ImportRequest:
        path_text = self.taxonomy_field.text().strip()
        taxonomy_path = Path(path_text) if path_text else None
        return ImportRequest(added_schemes=[SchemeRequest(self.name_field.text().strip(), taxonomy_path, True)])

    def _update_name_field(self) -> None:
        self.name_field.setText(self.scheme_box.currentData())
        self.name_field.setEnabled(not self.scheme_box.currentData())

    def _select_taxonomy(self) -> None:
        file_dialogs.select_file(
            self, self.tr("Load a taxonomy"), lambda paths: self.taxonomy_field.setText(str(paths[0]))
        )

    def _accept_if_valid(self) -> None:
        if not (name := self.name_field.text().strip()):
            self.error_label.set_message(self.tr("A scheme needs a name."))
        elif scheme := schemes.find_scheme(self._project, name, schemes.list_record_schemes(self._project)):
            self.error_label.set_message(
                self.tr("The project has the scheme “{name}” already.").format(name=scheme.scheme_name)
            )
        else:
            self.accept()
