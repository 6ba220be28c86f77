from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit
from tests.support.dialog_driver import (
    click_button,
    click_header,
    click_row,
    get_column,
    get_visible_text,
    replace_text,
    select_tab,
)

from pressmark.label_matching.report import LabelReport
from pressmark.project import filing, importing, revising
from pressmark.readers import FileSummary, Problem, ProblemKind, Report
from pressmark.taxonomy import Category, Taxonomy
from pressmark_app.gui.dialogs.import_report import ImportReportDialog
from pressmark_app.gui.dialogs.taxonomy_diff import TaxonomyDiffDialog


def get_tab_titles(dialog):
    return [dialog.tabs.tabText(index) for index in range(dialog.tabs.count())]


def test_report_lists_skipped_files_repaired_files_and_unmatched_labels(project, parent_widget, open_dialog, tmp_path):
    input_directory = tmp_path / "new"
    input_directory.mkdir()
    (input_directory / "empty.xml").touch()
    (input_directory / "news.sgm").write_text(
        '<REUTERS NEWID="9"><TOPICS><D>zeppelins</D><D>Canals</D></TOPICS><TEXT><TITLE>Up</TITLE></TEXT></REUTERS>'
    )
    (input_directory / "cut.xml").write_text(
        "<?xml version='1.0'?><mods><titleInfo><title>One</title></titleInfo><abstract>R <i>D</abstract></mods>"
    )
    dialog = open_dialog(ImportReportDialog(importing.import_paths(project, [input_directory]), parent_widget))
    tables = dialog.tabs.tables
    assert "2 documents added." in get_visible_text(dialog)
    assert get_column(tables["Skipped"], "File") == ["empty.xml"]
    assert get_column(tables["Repaired"], "File") == ["cut.xml"]
    assert get_column(tables["Not in the taxonomy"], "Label") == ["zeppelins"]
    assert get_column(tables["Files read"], "Documents") == ["1", "1"]


def test_large_table_can_be_filtered_sorted_and_copied(parent_widget, open_dialog, qtbot):
    problems = [
        Problem(str(Path(f"/in/{line_number}.xml")), line_number, ProblemKind.SKIPPED, f"fault {line_number}")
        for line_number in range(1, 20_001)
    ]
    read_report = Report((FileSummary(str(Path("/in/good.xml")), "MODS", 5),), tuple(problems))
    dialog = open_dialog(
        ImportReportDialog(importing.ImportResult(np.arange(5), 5, 0, 0, 0, ("x",), (), (), read_report), parent_widget)
    )
    assert get_tab_titles(dialog) == ["Skipped (20,000)", "Rows left out (1)", "Files read (1)"]
    skipped = dialog.tabs.tables["Skipped"]
    replace_text(select_tab(dialog.tabs, "Skipped").findChild(QLineEdit), "FAULT 1999")
    click_header(skipped, "Line")
    click_header(skipped, "Line")
    assert get_column(skipped, "Line")[:2] == ["19999", "19998"]
    click_row(skipped, 0)
    assert "fault 19999" in get_visible_text(dialog)
    qtbot.keyClick(skipped, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "19999.xml\t19999\tfault 19999\n"
    click_button(dialog.copy_button)
    copied = QApplication.clipboard().text()
    assert copied.startswith("5 documents added.")
    assert copied.count("\tfault ") == 20_000


def test_labels_are_escaped_in_tooltips_and_clipboard(parent_widget, open_dialog):
    report = LabelReport("LCC", 9, 5, {"<b>x</b>": 3, "=1+1": 1}, broadened={"E456": 2}, targets={"E456": ("History",)})
    dialog = open_dialog(ImportReportDialog([report], parent_widget))
    unmatched_table = dialog.tabs.tables["Not in the taxonomy"]
    assert "&lt;b&gt;x" in get_column(unmatched_table, "Label", Qt.ItemDataRole.ToolTipRole)[0]
    assert get_column(dialog.tabs.tables["Filed broader"], "Filed in") == ["History"]
    click_button(dialog.copy_button)
    assert "\n'=1+1\t1\n" in QApplication.clipboard().text()


def test_diff_that_drops_labels_warns_and_defaults_to_cancel(project, parent_widget, open_dialog, qtbot):
    first_version = Taxonomy((*project.taxonomy, Category("oddments", "Oddments")))
    revising.apply_revision(project, revising.compare_taxonomy(project, first_version, "first.ttl"))
    filing.file_documents(project, [1, 2], "oddments")
    by_label = {category.label: category for category in project.taxonomy}
    changed = {"Fires": replace(by_label["Fires"], label="Blazes"), "Sport": replace(by_label["Sport"], parents=())}
    remaining_categories = [
        changed.get(label, category) for label, category in by_label.items() if label not in ("Canals", "Oddments")
    ]
    revision = revising.compare_taxonomy(
        project, Taxonomy((*remaining_categories, Category("new", "Airships"))), "second.ttl"
    )
    dialog = open_dialog(TaxonomyDiffDialog(revision, parent_widget))
    tables = dialog.tabs.tables
    assert get_tab_titles(dialog) == [
        "Labels lost (1)",
        "Labels moved (1)",
        "Added (1)",
        "Removed (2)",
        "Renamed (1)",
        "Moved (1)",
    ]
    assert "2 labels would be taken off" in get_visible_text(dialog)
    assert get_column(tables["Labels lost"], "Category") == ["Oddments"]
    assert get_column(tables["Labels moved"], "To") == ["Transport"]
    assert get_column(tables["Renamed"], "New name") == ["Blazes"]
    assert get_column(tables["Moved"], "Below") == ["(top level)"]
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.outcomes == ["rejected"]


def test_diff_that_keeps_labels_defaults_to_replace(project, parent_widget, open_dialog, qtbot):
    dialog = open_dialog(TaxonomyDiffDialog(revising.compare_taxonomy(project, project.taxonomy), parent_widget))
    assert "Every document keeps its labels." in get_visible_text(dialog)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.outcomes == ["accepted"]
