"""The dialog that previews an import and edits its read options."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.progress import Progress
from pressmark.project.schemes import describe_scheme
from pressmark.readers import (
    DIRECTORY_SCHEME,
    Profile,
    ReadOptions,
    load_profile,
    parse_marc_tags,
    save_profile,
    validate_profile,
)
from pressmark.readers.field_summary import MarkupSummary, summarize_markup
from pressmark.readers.preview import (
    ScannedFile,
    may_contain_finding_aids,
    may_contain_marc,
    preview_files,
    scan_files,
    summarize_schemes,
)
from pressmark.readers.profile_editing import get_record_names
from pressmark.utils.atomic_write import check_not_source
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.dialogs.importing.mapping import MappingPane
from pressmark_app.gui.dialogs.importing.records import RecordsPane
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import file_dialogs
from pressmark_app.gui.widgets.forms import create_combo_box, create_form_layout, select_combo_value, set_combo_items
from pressmark_app.gui.widgets.language_combo_box import create_language_combo_box
from pressmark_app.gui.widgets.message_boxes import create_label, format_tooltip

MAX_EXAMPLE_LENGTH = 50


class ImportDialog(BaseDialog):
    """Collects the options only: after `accepted`, the caller imports with `options`, `scheme` and `language`."""

    def __init__(
        self, paths: Sequence[Path], task_runner: TaskRunner, parent: QWidget | None = None, language: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Add documents"))
        self._task_runner = task_runner
        self._files: list[ScannedFile] = []
        self._mapped_file_index = 0  # the file whose elements `mapping_pane` displays
        self.file_box = create_combo_box(self.tr("File shown"), {})
        self.mapping_pane, self.records_pane = MappingPane(), RecordsPane()
        self.scheme_box = create_combo_box(self.tr("Label scheme"), self._get_scheme_items(()))
        self.language_box = create_language_combo_box()
        select_combo_value(self.language_box, language)
        self.subdirectories_box = QCheckBox(self.tr("Use the names of sub&folders as categories"))
        self.components_box = QCheckBox(self.tr("Read finding aids as one document for each com&ponent"))
        self.components_box.hide()
        self.components_box.setToolTip(
            format_tooltip(self.tr("Each series, file and item becomes a document, with its box and folder."))
        )
        self.review_box = QCheckBox(self.tr("To be catalo&gued"))
        self.review_box.setToolTip(format_tooltip(self.tr("The records go to the review, even those with labels.")))
        self.omitted_tags_edit = QLineEdit(placeholderText=self.tr("Tags, such as 500, 59X"))
        self._omitted_tags: frozenset[str] = frozenset()
        self._form_layout = create_form_layout()
        self.load_button = QPushButton(self.tr("L&oad profile…"), autoDefault=False)
        self.save_button = QPushButton(self.tr("&Save profile…"), autoDefault=False)
        self.save_button.setToolTip(
            format_tooltip(self.tr("Keeps your choice of elements, for another day or the command line."))
        )
        self.saved_label = create_label(muted=True)
        self._build_layout()
        self.add_button = self.add_primary_button(self.tr("Add documents"), self.accept)
        for button in (self.add_button, self.load_button, self.save_button):
            button.setEnabled(False)

        self.file_box.currentIndexChanged.connect(
            lambda: self._update_preview() if self.mapping_pane.profile else self._scan_fields()
        )
        self.mapping_pane.record_element_selected.connect(self._scan_fields)
        self.mapping_pane.profile_changed.connect(self._update_preview)
        self.subdirectories_box.toggled.connect(self._update_preview)
        self.omitted_tags_edit.textChanged.connect(self._update_preview)
        self.components_box.toggled.connect(self._update_preview)
        self.scheme_box.currentIndexChanged.connect(
            lambda: self.records_pane.show_documents(self.records_pane.documents, self.scheme)
        )
        self.load_button.clicked.connect(self._prompt_to_load_profile)
        self.save_button.clicked.connect(self._prompt_to_save_profile)
        self.resize_to_text(150, 44)
        task_runner.start_task(
            lambda progress: scan_files(paths, progress), self._show_files, owner=self, on_error=self._show_error
        )

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            profile=self._apply_scheme(self.mapping_pane.profile),
            directories_as_labels=self.subdirectories_box.isChecked(),
            ead_components=self.components_box.isChecked(),
            omitted_marc_tags=self._omitted_tags,
        )

    @property
    def scheme(self) -> str:
        """The selected label scheme, or "" for automatic selection."""
        return str(self.scheme_box.currentData())

    @property
    def language(self) -> str:
        """The selected language code, or "" for automatic detection."""
        return str(self.language_box.currentData())

    def _build_layout(self) -> None:
        form_layout, left_column, panes = self._form_layout, QVBoxLayout(), QHBoxLayout()
        form_layout.addRow(self.tr("Take &categories from:"), self.scheme_box)
        form_layout.addRow("", self.subdirectories_box)
        form_layout.addRow("", self.components_box)
        form_layout.addRow("", self.review_box)
        form_layout.addRow(self.tr("MARC fiel&ds to leave out:"), self.omitted_tags_edit)
        form_layout.setRowVisible(self.omitted_tags_edit, False)
        form_layout.addRow(self.tr("&Language:"), self.language_box)
        form_layout.addRow(self.tr("F&ile shown:"), self.file_box)
        left_column.setSpacing(14)
        left_column.addLayout(form_layout)
        left_column.addWidget(self.mapping_pane, 1)
        panes.setSpacing(20)
        panes.addLayout(left_column, 4)
        panes.addWidget(self.records_pane, 5)
        self.body.addLayout(panes)
        profile_row = QHBoxLayout()
        profile_row.addWidget(self.load_button)
        profile_row.addWidget(self.save_button)
        profile_row.addWidget(self.saved_label, 1)
        self.footer.insertLayout(0, profile_row, 1)

    def _show_files(self, files: list[ScannedFile]) -> None:
        self._files = files
        set_combo_items(self.file_box, dict(enumerate(file.name for file in files)))
        self.components_box.setVisible(may_contain_finding_aids(files))
        self._form_layout.setRowVisible(self.omitted_tags_edit, may_contain_marc(files))
        self.load_button.setEnabled(True)
        self._scan_fields()

    def _scan_fields(self, record_name: str = "", profile: Profile | None = None) -> None:
        """Scan a file for the fields of its `record_name` elements ("" infers the element), then update the preview.

        Scans the file selected in `file_box`, unless only the record element of a custom mapping is changing.
        A `profile` replaces the current mapping.
        """
        if profile or not (record_name and self.mapping_pane.profile):
            self._mapped_file_index = self.file_box.currentIndex()
        file = self._files[self._mapped_file_index]

        def scan_file(progress: Progress) -> MarkupSummary | None:
            return summarize_markup(file.path, record_name, progress) if file.accepts_profile else None

        def show_fields(markup_summary: MarkupSummary | None) -> None:
            self.mapping_pane.guess_warnings = file.guess_warnings
            self.mapping_pane.show_fields(markup_summary, file.format, profile)
            self._update_preview()

        self.add_button.setEnabled(False)
        self._task_runner.start_task(
            scan_file, show_fields, key=(id(self), "scan"), owner=self, on_error=lambda _: show_fields(None)
        )

    def _update_preview(self) -> None:
        if not self._files:
            return
        try:
            self._omitted_tags = parse_marc_tags(self.omitted_tags_edit.text())
        except PressmarkError as error:
            self._task_runner.discard_by_key((id(self), "preview"))
            self.error_label.set_message(str(error))
            self.add_button.setEnabled(False)
            return
        file_index = self.file_box.currentIndex()
        options = replace(self.options, profile=self.mapping_pane.profile)
        files, is_mapped_file = self._files[file_index:], file_index == self._mapped_file_index

        def read_records(progress: Progress) -> list[Document]:
            try:
                return preview_files(files, options, progress)
            except PressmarkError:
                if is_mapped_file or not options.profile:
                    raise
                # the import has the same fallback
                return preview_files(files, replace(options, profile=None), progress)

        self.saved_label.clear()
        self.add_button.setEnabled(False)
        self.save_button.setEnabled(self.mapping_pane.get_displayed_profile() is not None)
        try:
            if options.profile:
                validate_profile(options.profile)
        except PressmarkError:
            self._task_runner.discard_by_key((id(self), "preview"))
            self._show_error(self.tr("Choose an element as the title or the text."))
        else:
            self._task_runner.start_task(
                read_records, self._show_records, key=(id(self), "preview"), owner=self, on_error=self._show_file_error
            )

    def _show_records(self, documents: list[Document]) -> None:
        self.error_label.set_message("" if documents else self.tr("This file holds no records."))
        self.add_button.setEnabled(bool(documents) or len(self._files) > 1)
        set_combo_items(self.scheme_box, self._get_scheme_items(documents), self.scheme)
        self.records_pane.show_documents(documents, self.scheme)

    def _show_error(self, message: str) -> None:
        self.error_label.set_message(message)
        self.records_pane.show_documents([], "")
        if not self._files:
            self.mapping_pane.note_label.clear()

    def _show_file_error(self, message: str) -> None:
        """Show `message`, but keep the import enabled if there are other files, which may be readable."""
        self._show_error(message)
        self.add_button.setEnabled(len(self._files) > 1)

    def _get_scheme_items(self, documents: Sequence[Document]) -> dict[str, str]:
        items = {"": self.tr("Whichever labels fit best")}
        for scheme, labels in summarize_schemes(documents).items():
            items[scheme] = f"{describe_scheme(scheme)}: {'; '.join(labels[:3])[:MAX_EXAMPLE_LENGTH]}…"
        return items

    def _apply_scheme(self, profile: Profile | None) -> Profile | None:
        """Return `profile` with the selected scheme as its default, unless that is "" or DIRECTORY_SCHEME."""
        is_profile_scheme = profile and self.scheme not in ("", DIRECTORY_SCHEME)
        return replace(profile, default_scheme=(self.scheme,)) if profile and is_profile_scheme else profile

    def _prompt_to_load_profile(self) -> None:
        name_filter = self.tr("Profiles (*.json)")
        file_dialogs.select_file(
            self, self.tr("Load a profile"), lambda paths: self._load_profile(paths[0]), name_filter
        )

    def _prompt_to_save_profile(self) -> None:
        name = f"{Path(self._files[self._mapped_file_index].path).name.partition('.')[0]}-profile"
        file_dialogs.select_save_path(
            self, self.tr("Save the profile"), name, {".json": self.tr("Profiles")}, self._save_profile
        )

    def _load_profile(self, path: Path) -> None:
        try:
            profile = load_profile(path)
        except PressmarkError as error:
            self.error_label.set_message(str(error))
        else:
            self._scan_fields(get_record_names(profile)[0], profile)

    def _save_profile(self, path: Path) -> None:
        profile = self._apply_scheme(self.mapping_pane.get_displayed_profile())
        assert profile
        try:
            check_not_source(path, [file.path for file in self._files])
            save_profile(replace(profile, name=path.stem), path)
        except PressmarkError as error:
            self.error_label.set_message(str(error))
        else:
            self.saved_label.setText(
                self.tr("Saved. The command line takes it as --profile {name}").format(name=path.name)
            )
