"""The editor of an import profile: the record element and the roles of its descendants."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from pressmark.readers import Profile
from pressmark.readers.field_summary import MarkupSummary
from pressmark.readers.profile_editing import assign_role, get_path_roles, get_record_names, make_initial_profile
from pressmark_app.gui.dialogs.importing.elements import ElementList
from pressmark_app.gui.widgets.forms import create_combo_box, create_form_layout, set_combo_items
from pressmark_app.gui.widgets.message_boxes import create_label


class MappingPane(QWidget):
    """`profile` is the user's custom mapping, or None while each file's profile is detected or inferred."""

    profile_changed = Signal()
    record_element_selected = Signal(str)  # requests a field scan for this element name; "" infers the element

    def __init__(self) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self.guess_warnings: tuple[str, ...] = ()  # reasons to doubt the inferred profile of the displayed file
        self._markup_summary: MarkupSummary | None = None
        self._format_name = ""
        self.note_label = create_label(self.tr("Looking at the files…"))
        self.custom_box = QCheckBox(self.tr("Choose the elements &myself"))
        self.custom_box.hide()
        self.record_box = create_combo_box(self.tr("Record element"), {})
        self.element_list = ElementList()
        self._editors = QWidget(visible=False)
        form_layout = create_form_layout()
        form_layout.addRow(self.tr("Each &record is a:"), self.record_box)
        editor_layout = QVBoxLayout(self._editors)
        editor_layout.setContentsMargins(0, 0, 0, 0)
        editor_layout.addLayout(form_layout)
        editor_layout.addWidget(self.element_list)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.note_label)
        layout.addWidget(self.custom_box)
        layout.addWidget(self._editors, 1)
        layout.addStretch()
        self.custom_box.clicked.connect(self._set_custom_mapping)
        self.record_box.currentIndexChanged.connect(self._select_record_element)
        self.element_list.role_selected.connect(self._assign_role)

    def show_fields(
        self, markup_summary: MarkupSummary | None, format_name: str, profile: Profile | None = None
    ) -> None:
        """Display the fields of `markup_summary`, which is None for a file that is neither markup nor JSON.

        `format_name` is "" for an unknown format. A `profile` replaces the current mapping.
        """
        self._markup_summary, self._format_name = markup_summary, format_name
        self.profile = profile or (self.get_displayed_profile() if self.custom_box.isChecked() else None)
        self.custom_box.setChecked(self.profile is not None)
        self.custom_box.setVisible(markup_summary is not None or self.profile is not None)
        if markup_summary:
            counts = {markup_summary.record: 0} | dict(markup_summary.record_candidates)
            set_combo_items(
                self.record_box,
                {name: self._format_record_item(name, count) for name, count in counts.items()},
                markup_summary.record,
            )
            self.element_list.show_fields(markup_summary.fields, self._get_roles())
        self._update_note()

    def get_displayed_profile(self) -> Profile | None:
        """Return the custom profile if it matches the record element, otherwise the initial profile for editing."""
        if self._markup_summary is None or (
            self.profile and self._markup_summary.record in get_record_names(self.profile)
        ):
            return self.profile
        return make_initial_profile(self._markup_summary)

    def _get_roles(self) -> dict[str, str]:
        assert self._markup_summary
        return get_path_roles(
            self.profile or make_initial_profile(self._markup_summary),
            [field.path for field in self._markup_summary.fields],
        )

    def _format_record_item(self, name: str, count: int) -> str:
        return self.tr("<{name}>, {count:,} seen").format(name=name, count=count) if count else f"<{name}>"

    def _update_note(self) -> None:
        if self.profile:
            note = self.tr("Click an element to say what it is. Your choice holds for every file with such records.")
        elif self._format_name:
            note = self.tr("Pressmark knows this format ({format}), so there is nothing that you need to set.")
        elif self.guess_warnings:
            note = self.tr(
                "Pressmark does not know this format, and its guess is weak: {warnings}. "
                "Check the records, and click an element to correct it."
            )
        else:
            note = self.tr("Pressmark does not know this format, and has made a guess. Click an element to correct it.")
        self.note_label.setText(note.format(format=self._format_name, warnings="; ".join(self.guess_warnings)))
        self._editors.setVisible(
            self._markup_summary is not None and (self.profile is not None or not self._format_name)
        )

    def _set_custom_mapping(self, is_custom: bool) -> None:
        if is_custom:
            self.show_fields(self._markup_summary, self._format_name)
            self.profile_changed.emit()
        else:
            self.profile = None
            self.record_element_selected.emit("")

    def _select_record_element(self) -> None:
        self.custom_box.setChecked(True)
        self.record_element_selected.emit(self.record_box.currentData())

    def _assign_role(self, path: str, role: str) -> None:
        profile = self.get_displayed_profile()
        assert profile
        self.profile = assign_role(profile, path, role)
        self.element_list.show_roles(self._get_roles())
        self.custom_box.setChecked(True)
        self._update_note()
        self.profile_changed.emit()
