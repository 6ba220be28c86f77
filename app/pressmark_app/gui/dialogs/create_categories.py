"""Dialog that creates categories from document clusters."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QScrollArea, QWidget

from pressmark.numeric.array_types import IntArray
from pressmark.project import Project, auditing, mending
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import basic, message_boxes
from pressmark_app.gui.widgets.basic import with_accessible_name


class CreateCategoriesDialog(BaseDialog):
    """Lists all clusters, and creates categories from the checked ones as a single undo step.

    Clusters that contain any of `selected_keys` are initially checked and listed first.
    """

    def __init__(
        self, project: Project, task_runner: TaskRunner, selected_keys: IntArray, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Make categories"))
        self._project, self._task_runner, self._clusters = project, task_runner, auditing.subjects(project)
        self.check_boxes: list[QCheckBox] = []
        self.name_edits: list[QLineEdit] = []
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setWidget(self._create_cluster_grid(selected_keys))
        instructions = self.tr(
            "Tick the groups that should become categories, and name them. Groups with the same name are joined, "
            "and the name of a category that you have files the group there."
        )
        footnote = self.tr(
            "The {count} most typical documents of each group become examples to learn from. "
            "The others go to “Sorted automatically”, where you can check them."
        )
        self.body.addWidget(message_boxes.create_label(instructions))
        self.body.addWidget(self._scroll_area, 1)
        self.body.addWidget(message_boxes.create_label(footnote.format(count=mending.EXAMPLES_PER_CLUSTER), muted=True))
        self.create_button = self.add_primary_button(self.tr("Make categories"), self._create_categories)
        self._update_create_button()
        self.resize_to_text(92, min(13 + 2 * len(self._clusters), 34))
        for name_edit in self._get_checked_name_edits()[:1]:
            name_edit.setFocus()
            name_edit.selectAll()

    def _create_cluster_grid(self, selected_keys: IntArray) -> QWidget:
        container = QWidget()
        grid = QGridLayout(container)
        grid.setHorizontalSpacing(10)
        for column, title in enumerate((self.tr("Name"), self.tr("Documents"), self.tr("Key words")), 1):
            grid.addWidget(basic.create_heading(title), 0, column)
        is_selected = [bool(np.isin(cluster.documents, selected_keys).any()) for cluster in self._clusters]
        self._clusters = [self._clusters[index] for index in np.argsort(np.logical_not(is_selected), kind="stable")]
        for row, cluster in enumerate(self._clusters, 1):
            check_box = with_accessible_name(QCheckBox(), cluster.name)
            check_box.setChecked(row <= sum(is_selected))
            name_edit = with_accessible_name(QLineEdit(cluster.name), self.tr("Name"))
            name_edit.setCursorPosition(0)
            keywords_label = basic.ElidedLabel()
            keywords_label.setText(", ".join(cluster.words))
            name_edit.textEdited.connect(lambda _, check_box=check_box: check_box.setChecked(True))
            check_box.toggled.connect(self._update_create_button)
            count_label = message_boxes.create_label(f"{len(cluster.documents):,}", wrap=False)
            count_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for column, widget in enumerate((check_box, name_edit, count_label, keywords_label)):
                grid.addWidget(widget, row, column)
            self.check_boxes.append(check_box)
            self.name_edits.append(name_edit)
        grid.setColumnStretch(1, 2)
        grid.setColumnStretch(3, 3)
        grid.setRowStretch(len(self._clusters) + 1, 1)
        return container

    def _get_checked_name_edits(self) -> list[QLineEdit]:
        return [
            name_edit
            for name_edit, check_box in zip(self.name_edits, self.check_boxes, strict=True)
            if check_box.isChecked()
        ]

    def _update_create_button(self) -> None:
        self.create_button.setEnabled(bool(self._get_checked_name_edits()))

    def _create_categories(self) -> None:
        rows = zip(self.check_boxes, self.name_edits, self._clusters, strict=True)
        groups = [
            (name_edit.text(), cluster.documents) for check_box, name_edit, cluster in rows if check_box.isChecked()
        ]
        project = self._project
        self.run_and_accept(self._task_runner, lambda _: mending.make_categories(project, groups))
