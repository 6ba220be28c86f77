"""Dialog that creates categories from a typed or pasted list."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFormLayout, QGridLayout, QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from pressmark.errors import PressmarkError
from pressmark.project import Project, category_lists
from pressmark.taxonomy import Category, Taxonomy
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import basic, message_boxes
from pressmark_app.gui.widgets.basic import with_accessible_name

MAX_PREVIEW_LINE_COUNT = 1000
PREVIEW_DELAY_MS = 200


class CategoryListDialog(BaseDialog):
    """Previews the hierarchy of the entered list, and adds it at the top level or below `selected_category`."""

    def __init__(
        self, project: Project, task_runner: TaskRunner, selected_category: Category | None, parent: QWidget | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("New categories from a list"))
        self._project, self._task_runner = project, task_runner
        self.added_ids: list[str] = []
        self.text_edit = with_accessible_name(QPlainTextEdit(), self.tr("List"))
        self.text_edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text_edit.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance("0"))
        self.preview_tree = with_accessible_name(QTreeWidget(), self.tr("Preview"))
        self.preview_tree.setHeaderHidden(True)
        self._preview_heading = basic.create_heading(self.tr("Preview"))
        self.parent_box = QComboBox()
        self.parent_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.parent_box.setMinimumContentsLength(30)
        self.parent_box.addItem(self.tr("At the top level"), None)
        if selected_category:
            self.parent_box.addItem(
                self.tr("Below “{name}”").format(name=selected_category.label), selected_category.id
            )
        self._create_layout()
        self.add_button = self.add_primary_button(self.tr("Add categories"), self._add_categories)
        self.add_button.setEnabled(False)
        self._preview_timer = QTimer(self, singleShot=True, interval=PREVIEW_DELAY_MS)
        self._preview_timer.timeout.connect(self._update_preview)
        self.text_edit.textChanged.connect(self._handle_text_change)
        self.resize_to_text(92, 28)
        self.text_edit.setFocus()

    def _create_layout(self) -> None:
        instructions = self.tr(
            "Type or paste one category on each line. Indent a line with Tab or spaces to put it below the one above. "
            "Categories that you already have are not added again."
        )
        grid = QGridLayout()
        grid.addWidget(basic.create_heading(self.tr("List")), 0, 0)
        grid.addWidget(self._preview_heading, 0, 1)
        grid.addWidget(self.text_edit, 1, 0)
        grid.addWidget(self.preview_tree, 1, 1)
        form = QFormLayout()
        form.addRow(self.tr("&Position:"), self.parent_box)
        self.body.addWidget(message_boxes.create_label(instructions))
        self.body.addLayout(grid, 1)
        self.body.addLayout(form)

    def _handle_text_change(self) -> None:
        self.add_button.setEnabled(not self.text_edit.document().isEmpty())
        self._preview_timer.start()

    def _update_preview(self) -> None:
        lines = self.text_edit.toPlainText().split("\n", MAX_PREVIEW_LINE_COUNT)
        text = "\n".join(lines[:MAX_PREVIEW_LINE_COUNT])
        self._preview_heading.setText(
            self.tr("Preview of the first {count:,} lines").format(count=MAX_PREVIEW_LINE_COUNT)
            if len(lines) > MAX_PREVIEW_LINE_COUNT
            else self.tr("Preview")
        )
        self.preview_tree.clear()
        self.error_label.set_message("")
        try:
            taxonomy = category_lists.parse_category_list(text) if text.strip() else Taxonomy()
        except PressmarkError as error:
            self.error_label.set_message(str(error))
            return
        items = {
            category.id: QTreeWidgetItem([f"{category.notation} {category.label}".strip()]) for category in taxonomy
        }
        for category in taxonomy:
            parent_item = items[category.parents[0]] if category.parents else self.preview_tree.invisibleRootItem()
            parent_item.addChild(items[category.id])
        self.preview_tree.expandAll()

    def _add_categories(self) -> None:
        project, added_ids = self._project, self.added_ids
        text, parent_id = self.text_edit.toPlainText(), self.parent_box.currentData()
        self.run_and_accept(
            self._task_runner, lambda _: added_ids.extend(category_lists.add_category_list(project, text, parent_id))
        )
