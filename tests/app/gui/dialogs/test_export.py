import csv
import threading

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QFileDialog
from tests.support.dialog_driver import (
    click_button,
    click_row,
    get_column,
    get_headers,
    select_combo_item,
    submit_file_dialog,
)

from pressmark.project import automatic, browsing, exporting, filing, learning
from pressmark_app.gui.dialogs.export import ExportDialog
from pressmark_app.gui.widgets import user_settings


@pytest.fixture
def unsorted_keys(project):
    return browsing.listed(project, browsing.View("unsorted"))


@pytest.fixture
def open_export_dialog(project, task_runner, parent_widget, open_dialog, unsorted_keys):
    return lambda selected=(): open_dialog(
        ExportDialog(project, task_runner, np.array(selected, int), unsorted_keys, parent_widget)
    )


@pytest.fixture
def export_to(wait_for_tasks):
    def run_export(dialog, path):
        click_button(dialog.export_button)
        submit_file_dialog(dialog, path)
        wait_for_tasks()

    return run_export


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def test_exported_file_matches_preview(
    open_export_dialog, export_to, wait_for_tasks, tmp_path, wait_for_message_box, unsorted_keys
):
    dialog = open_export_dialog()
    select_combo_item(dialog.options_form.scope_box, "shown")
    click_button(dialog.options_form.label_kind_boxes["suggested"])
    for _ in range(2):
        dialog.options_form.top_box.stepUp()
    click_button(dialog.options_form.name_column_boxes["notation"])
    click_button(dialog.options_form.components_box)
    select_combo_item(dialog.options_form.delimiter_box, ";")
    click_button(dialog.options_form.decimal_comma_box)
    wait_for_tasks()
    table = dialog.preview.table
    preview_columns = {header: get_column(table, header) for header in get_headers(table)}
    assert dialog.preview.total_label.text().startswith(
        f"{len(unsorted_keys)} documents in {2 * len(unsorted_keys)} rows"
    )
    export_to(dialog, tmp_path / "out")
    rows = read_csv(tmp_path / "out.csv", ";")
    assert len(rows) == 2 * len(unsorted_keys)
    assert {"notation", "svm_weight"} < set(preview_columns)
    assert {
        header: [row[header] for row in rows[: len(preview_columns["id"])]] for header in rows[0]
    } == preview_columns
    assert "," in preview_columns["probability"][0]
    assert f"Exported {len(unsorted_keys)} documents." in wait_for_message_box().text()


def test_label_probabilities_match_between_preview_and_file(
    open_export_dialog, export_to, tmp_path, wait_for_message_box
):
    dialog = open_export_dialog()
    preview_probabilities = get_column(dialog.preview.table, "probability")
    export_to(dialog, tmp_path / "out.csv")
    assert [
        row["probability"] for row in read_csv(tmp_path / "out.csv")[: len(preview_probabilities)]
    ] == preview_probabilities


def test_selecting_row_shows_its_breakdown(open_export_dialog, wait_for_tasks):
    dialog = open_export_dialog()
    select_combo_item(dialog.options_form.scope_box, "shown")
    click_button(dialog.options_form.label_kind_boxes["suggested"])
    wait_for_tasks()
    click_row(dialog.preview.table, 3)
    category_item = dialog.preview.breakdown.topLevelItem(0)
    assert category_item.text(0) == get_column(dialog.preview.table, "category")[3]
    assert dialog.preview.title_label.text() == get_column(dialog.preview.table, "title")[3]
    assert "SVM" in [category_item.child(index).text(0) for index in range(category_item.childCount())]


def test_scope_defaults_to_selection_only_for_multiple_documents(open_export_dialog, unsorted_keys, project):
    assert open_export_dialog(unsorted_keys[:3]).preview.total_label.text() == "3 documents in 3 rows"
    assert (
        open_export_dialog(unsorted_keys[:1])
        .preview.total_label.text()
        .startswith(f"{browsing.get_list_counts(project)['all']} documents")
    )


def test_workbook_has_one_row_per_document(open_export_dialog, export_to, tmp_path, project, wait_for_message_box):
    dialog = open_export_dialog()
    select_combo_item(dialog.options_form.format_box, "xlsx")
    select_combo_item(dialog.options_form.row_per_box, "document")
    assert not dialog.options_form.delimiter_box.isVisible()
    export_to(dialog, tmp_path / "out")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert "categories" in header
    assert len(rows) == browsing.get_list_counts(project)["all"]


def test_file_extension_overrides_format(open_export_dialog, export_to, tmp_path, wait_for_message_box):
    export_to(open_export_dialog(), tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value == "id"


def test_each_directory_export_creates_new_directory(
    open_export_dialog, export_to, wait_for_tasks, tmp_path, wait_for_message_box
):
    for name in ("Sample, sorted", "Sample, sorted (2)"):
        dialog = open_export_dialog()
        select_combo_item(dialog.options_form.format_box, "folders")
        wait_for_tasks()
        directory, total = get_column(dialog.preview.table, "Folder")[0], dialog.preview.total_label.text()
        export_to(dialog, tmp_path)
        assert tmp_path.joinpath(name, *directory.split(" > ")).is_dir()
        assert f" {sum(path.is_file() for path in (tmp_path / name).rglob('*'))} files" in total
        wait_for_message_box().close()


def test_export_options_persist(open_export_dialog, export_to, tmp_path, wait_for_message_box):
    dialog = open_export_dialog()
    select_combo_item(dialog.options_form.delimiter_box, "\t")
    click_button(dialog.options_form.name_column_boxes["path"])
    expected_options = dialog.options_form.get_options()
    export_to(dialog, tmp_path / "out.csv")
    assert open_export_dialog().options_form.get_options() == expected_options


def test_decimal_comma_locale_defaults_to_semicolon_delimiter(open_export_dialog):
    original_locale = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        options = open_export_dialog().options_form.get_options()
    finally:
        QLocale.setDefault(original_locale)
    assert (options.delimiter, options.decimal_comma) == (";", True)


def test_unchecking_all_label_kinds_shows_error(open_export_dialog, wait_for_tasks):
    dialog = open_export_dialog()
    click_button(dialog.options_form.label_kind_boxes["confirmed"])
    click_button(dialog.options_form.label_kind_boxes["accepted"])
    wait_for_tasks()
    assert "at least one kind of label" in dialog.error_label.text()
    assert not dialog.export_button.isEnabled()
    assert dialog.preview.table.model().rowCount() == 0
    click_button(dialog.options_form.label_kind_boxes["confirmed"])
    wait_for_tasks()
    assert dialog.export_button.isEnabled()
    assert not dialog.error_label.isVisible()


def test_export_failure_shows_error_and_keeps_dialog_open(open_export_dialog, wait_for_tasks, tmp_path):
    dialog, directory = open_export_dialog(), tmp_path / "stick"
    directory.mkdir()
    click_button(dialog.export_button)
    # Simulate a drive that is removed after the file is selected.
    dialog.findChildren(QFileDialog)[0].fileSelected.connect(lambda: directory.rmdir())
    submit_file_dialog(dialog, directory / "out.csv")
    wait_for_tasks()
    assert "its folder does not exist" in dialog.error_label.text()
    assert dialog.outcomes == []
    assert dialog.export_button.isEnabled()


def test_cancel_stops_export_and_keeps_dialog_open(open_export_dialog, wait_for_tasks, tmp_path, monkeypatch):
    cancelled, original_export = threading.Event(), exporting.export_documents
    monkeypatch.setattr(exporting, "export_documents", lambda *args: cancelled.wait(10) and original_export(*args))
    dialog = open_export_dialog()
    click_button(dialog.export_button)
    submit_file_dialog(dialog, tmp_path / "out.csv")
    assert dialog.progress_bar.isVisible()
    assert not dialog.options_form.isEnabled()
    click_button(dialog.cancel_button)
    cancelled.set()
    wait_for_tasks()
    assert not list(tmp_path.glob("*out.csv*"))
    assert dialog.outcomes == []
    assert dialog.options_form.isEnabled()
    click_button(dialog.cancel_button)
    assert dialog.outcomes == ["rejected"]


def test_automatic_labels_keep_probability_after_retraining(
    open_export_dialog, export_to, project, tmp_path, wait_for_message_box
):
    automatic.sort_automatically(project, 0.85)
    exports = []
    for name in ("before.csv", "after.csv"):
        export_to(open_export_dialog(), tmp_path / name)
        rows = read_csv(tmp_path / name)
        exports.append([float(row["probability"]) for row in rows if row["origin"] == "accepted"])
        learning.refresh(project, retrain=True)
    assert exports[0] and exports[1] == pytest.approx(exports[0], abs=0.02)
    assert not any(row["probability"] for row in rows if row["origin"] == "imported")


@pytest.mark.parametrize("export_format", ["csv", "folders"])
def test_destination_defaults_to_project_or_last_export_directory(
    open_export_dialog, project, wait_for_tasks, tmp_path, wait_for_message_box, export_format
):
    document_directory, export_directory = tmp_path / "documents", tmp_path / "exports"
    for directory in (document_directory, export_directory):
        directory.mkdir()
    for expected in (project.path.parent, export_directory):
        user_settings.set_last_directory(document_directory)
        dialog = open_export_dialog()
        select_combo_item(dialog.options_form.format_box, export_format)
        click_button(dialog.export_button)
        assert dialog.findChild(QFileDialog).directory().absolutePath() == expected.as_posix()
        submit_file_dialog(dialog, export_directory if export_format == "folders" else export_directory / expected.name)
        wait_for_tasks()


def test_suggestions_are_exported_by_default_without_labels(open_export_dialog, project):
    all_keys = browsing.listed(project, browsing.View())
    filing.remove_label(project, all_keys)
    filing.reopen_review(project, all_keys)
    learning.refresh(project)
    assert set(get_column(open_export_dialog().preview.table, "origin")) - {""} == {"suggested"}
