"""The dialog that lists the changes in a new version of the taxonomy and asks for confirmation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from pressmark.project.revising import TaxonomyRevision
from pressmark.taxonomy import Category
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label, format_count
from pressmark_app.gui.widgets.sortable_table import Column
from pressmark_app.gui.widgets.table_tabs import TableTabs


class TaxonomyDiffDialog(BaseDialog):
    """Asks for confirmation only: after `accepted`, the caller applies `revision`."""

    def __init__(self, revision: TaxonomyRevision, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("New version of the taxonomy"))
        self._taxonomy = revision.taxonomy
        self.tabs = TableTabs(self.tr("Changes"))
        self._add_label_tabs(revision)
        self._add_category_tabs(revision)
        question = self.tr("Replace the taxonomy with “{name}”?").format(name=Path(revision.source).name)
        size_text = revision.format_lines()[0]
        self.body.addWidget(
            create_wrapping_heading(question if revision.source else self.tr("Replace the taxonomy?"), 1.2)
        )
        self.body.addWidget(create_label(size_text))
        self.replace_button = self.add_primary_button(self.tr("Replace"), self.accept)
        if lost_label_count := sum(count for _, count in revision.orphaned):
            singular = self.tr("1 label would be taken off its document, because its category is gone.")
            plural = self.tr("{count} labels would be taken off their documents, because their categories are gone.")
            self.error_label.set_message(
                format_count(lost_label_count, singular, plural) + " " + self.tr("Undo brings everything back.")
            )
            self.body.addWidget(self.error_label)
            cancel_button = self.button_box.button(QDialogButtonBox.StandardButton.Cancel)
            cancel_button.setDefault(True)  # pressing Enter by accident must not remove labels
            cancel_button.setFocus()
            self.replace_button.setObjectName("")
            self.replace_button.style().polish(self.replace_button)  # removes the style of the primary button
        else:
            self.body.addWidget(create_label(self.tr("Every document keeps its labels.")))
            self.replace_button.setFocus()
        if self.tabs.count():
            self.body.addWidget(self.tabs, 1)
            self.footer.insertWidget(0, self.tabs.create_copy_button([size_text]))
        self.resize_to_text(*((100, 34) if self.tabs.count() else (60, 0)))

    def _add_label_tabs(self, revision: TaxonomyRevision) -> None:
        count_column = Column(self.tr("Documents"), np.array([count for _, count in revision.orphaned], int))
        self.tabs.add_table(
            self.tr("Labels lost"),
            self.tr("Documents are filed in these categories, and the new version has nothing in their place."),
            [*self._build_name_columns([category for category, _ in revision.orphaned]), count_column],
        )
        self.tabs.add_table(
            self.tr("Labels moved"),
            self.tr("The documents in these categories go to the one that replaces it."),
            [
                Column(self.tr("From"), [old.label for old, _ in revision.redirected]),
                Column(
                    self.tr("To"), [self._taxonomy.format_path(new.id) for _, new in revision.redirected], stretch=2
                ),
            ],
        )

    def _add_category_tabs(self, revision: TaxonomyRevision) -> None:
        self.tabs.add_table(
            self.tr("Added"), self.tr("These categories are new."), self._build_parent_columns(revision.added)
        )
        self.tabs.add_table(
            self.tr("Removed"), self.tr("The new version lacks these."), self._build_name_columns(revision.removed)
        )
        self.tabs.add_table(
            self.tr("Renamed"),
            self.tr("These keep their documents under a new name."),
            [
                Column(self.tr("Now"), [old.label for old, _ in revision.renamed]),
                Column(self.tr("New name"), [new.label for _, new in revision.renamed]),
            ],
        )
        self.tabs.add_table(
            self.tr("Moved"), self.tr("These take their documents along."), self._build_parent_columns(revision.moved)
        )
        self.tabs.add_table(
            self.tr("Renumbered"),
            self.tr("These keep their documents under a new number."),
            [
                Column(self.tr("Category"), [new.label for _, new in revision.renumbered], stretch=2),
                Column(self.tr("Now"), [old.notation or old.id for old, _ in revision.renumbered]),
                Column(self.tr("New number"), [new.notation or new.id for _, new in revision.renumbered]),
            ],
        )
        edit_names = {
            "added": self.tr("Added"),
            "edited": self.tr("Edited"),
            "merged": self.tr("Merged into another"),
            "deleted": self.tr("Deleted"),
        }
        self.tabs.add_table(
            self.tr("Your edits"),
            self.tr("These edits are applied to the new version too."),
            [
                Column(self.tr("Category"), [category.label for category, _ in revision.local_edits]),
                Column(self.tr("Edit"), [edit_names[kind] for _, kind in revision.local_edits]),
            ],
        )
        warnings = [Column(self.tr("Warning"), revision.warnings)]
        self.tabs.add_table(self.tr("Warnings"), self.tr("Noticed while reading the file."), warnings)

    def _build_name_columns(self, categories: Sequence[Category]) -> list[Column]:
        return [
            Column(self.tr("Category"), [category.label for category in categories]),
            Column(
                self.tr("Notation or id"), [category.notation or category.id for category in categories], is_muted=True
            ),
        ]

    def _build_parent_columns(self, categories: Sequence[Category]) -> list[Column]:
        parent_ids = [category.parents[0] if category.parents else None for category in categories]
        paths = {
            parent_id: self.tr("(top level)") if parent_id is None else self._taxonomy.format_path(parent_id)
            for parent_id in {*parent_ids}
        }
        return [
            Column(self.tr("Category"), [category.label for category in categories]),
            Column(self.tr("Below"), [paths[parent_id] for parent_id in parent_ids], stretch=1.5, is_muted=True),
        ]
