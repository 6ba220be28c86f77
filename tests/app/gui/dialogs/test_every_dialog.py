"""Contract tests that apply to all dialogs and to the Quality tab."""

import re
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QTabBar, QWidget

from pressmark.label_matching.report import LabelReport
from pressmark.project import Project, revising
from pressmark.project.scheme_choice import SchemeOffer
from pressmark.taxonomy import Taxonomy
from pressmark_app.gui.dialogs.add_scheme import AddSchemeDialog
from pressmark_app.gui.dialogs.auto_sort import AutoSortDialog
from pressmark_app.gui.dialogs.category import CategoryDialog
from pressmark_app.gui.dialogs.description import DescriptionDialog
from pressmark_app.gui.dialogs.export import ExportDialog
from pressmark_app.gui.dialogs.import_report import ImportReportDialog
from pressmark_app.gui.dialogs.importing import ImportDialog
from pressmark_app.gui.dialogs.label_scheme import LabelSchemeDialog
from pressmark_app.gui.dialogs.settings import SettingsDialog
from pressmark_app.gui.dialogs.taxonomy_diff import TaxonomyDiffDialog
from pressmark_app.gui.views.quality.tab import QualityTab
from pressmark_resources import SAMPLE_DOCUMENTS

WIDGET_FACTORIES = {
    "add scheme": lambda project, _, parent: AddSchemeDialog(project, parent),
    "auto sort": AutoSortDialog,
    "category": lambda project, runner, parent: CategoryDialog(
        project, runner, project.taxonomy.categories[-1].id, parent
    ),
    "description": lambda project, runner, parent: DescriptionDialog(project, runner, 1, parent),
    "export": lambda project, runner, parent: ExportDialog(project, runner, np.array([1]), np.array([1, 2]), parent),
    "import": lambda _, runner, parent: ImportDialog([SAMPLE_DOCUMENTS], runner, parent),
    "label scheme": lambda _, __, parent: LabelSchemeDialog(SchemeOffer({"LCSH": 2, "<b>": 1}, ("LCSH",)), parent),
    "quality": QualityTab,
    "report": lambda _, __, parent: ImportReportDialog(
        [LabelReport(unmatched=dict.fromkeys("abcdefghijklmnopq", 1))], parent
    ),
    "revision": lambda project, _, owner: TaxonomyDiffDialog(revising.compare_taxonomy(project, Taxonomy()), owner),
    "settings": SettingsDialog,
}


@pytest.fixture(params=WIDGET_FACTORIES)
def visible_widget(request, project, task_runner, parent_widget, wait_for_tasks):
    widget = WIDGET_FACTORIES[request.param](project, task_runner, parent_widget)
    widget.show()
    wait_for_tasks()
    return widget


def test_widget_is_accessible_and_fits_small_screens(visible_widget):
    controls = [
        widget
        for widget in visible_widget.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not isinstance(widget, QTabBar)
        and not isinstance(widget.parent(), QAbstractSpinBox)
        and widget.window() is visible_widget.window()
    ]
    assert controls
    assert [child for child in controls if not _get_accessible_name(child)] == []

    texts = [child.text() for child in visible_widget.findChildren(QAbstractButton)]
    texts += [child.text() for child in visible_widget.findChildren(QLabel) if child.buddy()]
    texts += [bar.tabText(index) for bar in visible_widget.findChildren(QTabBar) for index in range(bar.count())]
    mnemonic_counts = Counter(key.lower() for text in texts for key in re.findall(r"&(\w)", text))
    assert [key for key, count in mnemonic_counts.items() if count > 1] == []

    minimum_size = visible_widget.minimumSizeHint()
    assert minimum_size.width() <= 1300
    assert minimum_size.height() <= 680

    labels = [child for child in visible_widget.findChildren(QLabel) if child.text() and not child.buddy()]
    assert [child.text() for child in labels if child.textFormat() != Qt.TextFormat.PlainText] == []


def _get_accessible_name(widget):
    if isinstance(widget, QComboBox):  # on Linux, Qt reports the current text as the accessible name
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


@pytest.mark.parametrize("name", ["auto sort", "export", "settings"])
def test_dialog_opens_on_empty_project(name, tmp_path, task_runner, parent_widget, open_dialog):
    with Project.create(tmp_path / "new.pressmark") as project:
        dialog = open_dialog(WIDGET_FACTORIES[name](project, task_runner, parent_widget))
        assert dialog.isVisible()
        assert not dialog.error_label.isVisible()
