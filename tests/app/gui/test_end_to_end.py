"""End-to-end tests from the start page to the export."""

import csv

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from tests.support.dialog_driver import get_visible_text
from tests.support.project_helpers import get_keys
from tests.support.sample_files import make_dublin_core, make_oai_response

from pressmark.project import Project, browsing, filing, learning
from pressmark_app.gui.dialogs.export import ExportDialog
from pressmark_app.gui.dialogs.import_report import ImportReportDialog
from pressmark_app.gui.dialogs.importing import ImportDialog
from pressmark_app.gui.dialogs.label_scheme import LabelSchemeDialog
from pressmark_app.gui.widgets import user_settings
from pressmark_resources import SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY

TWO_SCHEMES = "".join(
    f"<REUTERS NEWID={index}><TOPICS><D>{topic}</D></TOPICS><PLACES><D>{country}</D></PLACES>"
    f"<TEXT><TITLE>{topic} news {index}</TITLE><BODY>About {topic} in {country}.</BODY></TEXT></REUTERS>\n"
    for index, (topic, country) in enumerate([("grain", "peru"), ("grain", "chad"), ("ship", "peru")])
)


def get_category_labels(driver):
    return {category.label for category in driver.project.taxonomy}


def test_the_sample_is_loaded_trained_explained_and_exported(driver, tmp_path):
    driver.click(driver.window.start_page.buttons[driver.window.action_registry.open_sample])
    driver.wait_until(lambda: driver.project_view and driver.listed_keys)
    driver.wait_until_idle()
    assert (driver.list_counts["all"], driver.list_counts["review"]) == (219, 66)
    assert learning.get_status(driver.project) is learning.ModelStatus.CURRENT
    assert "153 of 219" in driver.project_view.document_pane.banner.message_label.text()

    best = driver.explanation_tree.topLevelItem(0)
    driver.click_explanation_item(best, "arrow")
    assert {"SVM", "Neighbours", "Rocchio"} <= {best.child(row).text(0) for row in range(best.childCount())}
    first, category = driver.get_row(0), driver.explanation_tree.rows[0].category.label
    driver.press_keys("A", "Ctrl+E")
    dialog = driver.wait_for_dialog(ExportDialog)
    driver.wait_until_idle()
    driver.click(dialog.export_button)
    driver.select_path(tmp_path / "sorted.csv")
    driver.wait_until_idle()
    with (tmp_path / "sorted.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len({(row["id"], row["source"]) for row in rows}) == 219
    assert (first.id, category, "confirmed") in {(row["id"], row["category"], row["origin"]) for row in rows}


def test_dropping_a_directory_and_a_taxonomy_creates_a_project_with_copy_action(driver):
    assert driver.drop_payload(driver.window, [SAMPLE_TAXONOMY, SAMPLE_DOCUMENTS]) == Qt.DropAction.CopyAction
    driver.wait_until(lambda: driver.project_view and driver.listed_keys)
    assert driver.project.path == user_settings.get_projects_directory() / "documents.pressmark"
    assert (len(driver.project.taxonomy), driver.list_counts["sorted"], len(driver.listed_keys)) == (25, 153, 51)


def test_an_empty_directory_shows_a_message_and_leaves_no_project(driver, tmp_path, wait_for_message_box):
    (tmp_path / "empty").mkdir()
    driver.click(driver.window.start_page.buttons[driver.window.action_registry.add_directory])
    driver.select_path(tmp_path / "empty")
    box = wait_for_message_box()
    driver.wait_until(lambda: not driver.project_view)
    driver.wait_until_idle()
    assert box.isVisible() and box.text()
    assert list(user_settings.get_projects_directory().iterdir()) == []


def test_a_skipped_file_is_announced_and_listed_in_the_report(project_driver, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.sgm").write_text(TWO_SCHEMES)
    (tmp_path / "in" / "empty.xml").touch()
    project_driver.drop_payload(project_driver.table.viewport(), [tmp_path / "in"])
    project_driver.wait_until_idle()
    banner = project_driver.project_view.document_pane.banner
    assert "3 documents added" in banner.message_label.text() and "1 item was skipped" in banner.message_label.text()
    project_driver.click_button(banner, "Details…")
    assert project_driver.wait_for_dialog(ImportReportDialog)


def test_import_offers_to_restore_removed_and_withdrawn_documents(project_driver, tmp_path):
    def import_harvest(name, content):
        (tmp_path / name).write_text(content)
        project_driver.drop_payload(project_driver.table.viewport(), [tmp_path / name])
        project_driver.wait_until_idle()

    project, banner = project_driver.project, project_driver.project_view.document_pane.banner
    harvest = make_oai_response(*(make_dublin_core(f"<dc:title>{title}</dc:title>") for title in ("Locks", "Weirs")))
    import_harvest("full.xml", harvest)
    document_count = project_driver.list_counts["all"]
    filing.remove_documents(project, get_keys(project, "r2"))
    import_harvest("later.xml", harvest.replace("<header>", '<header status="deleted">', 1))
    assert "1 document withdrawn by the source, 1 document removed earlier" in banner.message_label.text()
    project_driver.click_button(banner, "Restore removed")
    project_driver.wait_until_idle()
    assert project_driver.list_counts["all"] == document_count - 1
    project_driver.click_button(banner, "Details…")
    project_driver.click_button(project_driver.wait_for_dialog(ImportReportDialog), "Restore withdrawn")
    project_driver.wait_until_idle()
    assert project_driver.list_counts["all"] == document_count


def test_unknown_xml_is_shown_for_mapping_before_it_is_imported(project_driver, tmp_path):
    things = "".join(
        f"<thing><heading>Item {index}</heading><blurb>Words on a ship, number {index}.</blurb></thing>"
        for index in range(4)
    )
    (tmp_path / "odd.xml").write_text(f"<things>{things}</things>")
    project_driver.drop_payload(project_driver.window, [tmp_path / "odd.xml"])
    dialog = project_driver.wait_for_dialog(ImportDialog)
    project_driver.wait_until_idle()
    assert project_driver.list_counts["all"] == 204
    project_driver.click(dialog.add_button)
    project_driver.wait_until_idle()
    assert project_driver.list_counts["all"] == 208


def test_weak_json_guess_is_shown_before_it_is_imported(project_driver, tmp_path):
    (tmp_path / "odd.json").write_text('[{"name": "Harbour at dawn", "accessClass": "Open"}]')
    project_driver.drop_payload(project_driver.window, [tmp_path / "odd.json"])
    dialog = project_driver.wait_for_dialog(ImportDialog)
    project_driver.wait_until_idle()
    assert "labels are taken from accessClass" in dialog.mapping_pane.note_label.text()
    assert project_driver.list_counts["all"] == 204
    dialog.reject()


def test_a_dropped_finding_aid_offers_its_components(project_driver, tmp_path):
    components = "".join(f"<c><did><unittitle>{title}</unittitle></did></c>" for title in ("Minutes", "Ledgers"))
    (path := tmp_path / "aid.xml").write_text(
        f"<ead><eadheader/><archdesc><did><unittitle>Papers</unittitle></did><dsc>{components}</dsc></archdesc></ead>"
    )
    project_driver.drop_payload(project_driver.window, [path])
    dialog = project_driver.wait_for_dialog(ImportDialog)
    project_driver.wait_until_idle()
    assert dialog.components_box.isVisible()
    dialog.components_box.setChecked(True)
    project_driver.wait_until_idle()
    dialog.accept()
    project_driver.wait_until_idle()
    assert project_driver.list_counts["all"] == 206


def test_another_label_scheme_can_be_chosen(driver, tmp_path):
    user_settings.set_value("keep learning", False)
    (tmp_path / "news.sgm").write_text(TWO_SCHEMES)
    driver.drop_payload(driver.window, [tmp_path / "news.sgm"])
    driver.wait_until_idle()
    assert get_category_labels(driver) == {"grain", "ship"}
    driver.window.action_registry.select_label_scheme.trigger()
    dialog = driver.wait_for_dialog(LabelSchemeDialog)
    for row in range(2):
        dialog.scheme_tree.setCurrentItem(dialog.scheme_tree.topLevelItem(row))
        driver.type_text(dialog.scheme_tree, " ")
    driver.click(dialog.apply_button)
    driver.wait_until_idle()
    assert get_category_labels(driver) == {"peru", "chad"}


def test_an_empty_project_shows_empty_state_hints(driver, tmp_path):
    driver.press_keys("Ctrl+N")
    driver.select_path(tmp_path / "Fresh")
    driver.wait_until_idle()
    assert driver.project.path.name == "Fresh.pressmark"
    for pane in (
        driver.project_view.document_pane,
        driver.project_view.taxonomy_pane,
        driver.project_view.inspector_pane,
    ):
        assert pane.empty_state.isVisible() and pane.empty_state.hint_label.text()
    driver.click_button(driver.project_view.taxonomy_pane.empty_state, "Load taxonomy…")
    driver.select_path(SAMPLE_TAXONOMY)
    driver.wait_until_idle()
    assert len(driver.project.taxonomy) == 25 and not driver.project_view.taxonomy_pane.empty_state.isVisible()


def test_a_recent_project_reopens_with_its_decisions(project_driver):
    project_driver.press_keys("A", "Ctrl+W")
    recent = project_driver.window.start_page.recent_list
    assert not project_driver.project_view and not project_driver.window.action_registry.accept.isEnabled()
    project_driver.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    project_driver.wait_until_idle()
    assert project_driver.list_counts["review"] == 50
    project_driver.press_keys("A")
    assert project_driver.list_counts["review"] == 49  # the closed project's view is disconnected


def test_a_corrupt_project_is_rejected_and_the_current_project_stays_open(
    project_driver, tmp_path, wait_for_message_box
):
    (tmp_path / "bad.pressmark").write_text("<b>not a project</b>")
    project_driver.drop_payload(project_driver.table.viewport(), [tmp_path / "bad.pressmark"])
    assert "bad.pressmark" in wait_for_message_box().text()
    assert project_driver.list_counts["all"] == 204


def test_backup_copies_the_project_and_save_as_switches_to_the_copy(project_driver, tmp_path):
    project_driver.press_keys("A")
    project_driver.window.action_registry.save_backup.trigger()
    project_driver.select_path(tmp_path / "backup")
    project_driver.wait_until_idle()
    project_driver.press_keys("A", "Ctrl+Shift+S")
    project_driver.select_path(tmp_path / "renamed")
    project_driver.wait_until_idle()
    with Project(tmp_path / "backup.pressmark") as backup:
        assert browsing.get_list_counts(backup)["review"] == 50
    assert (project_driver.project.path.name, project_driver.list_counts["review"]) == ("renamed.pressmark", 49)


def test_removing_documents_asks_first_and_can_be_undone(project_driver):
    before = project_driver.listed_keys
    project_driver.select_rows(1, 2)
    project_driver.press_keys("Del")
    project_driver.click_button(project_driver.wait_for_dialog(QMessageBox), "Remove")
    assert project_driver.listed_keys == [
        before[0],
        *before[3:],
    ] and project_driver.table.get_selected_keys().tolist() == [before[3]]
    project_driver.press_keys("Ctrl+Z")
    assert project_driver.listed_keys == before


def test_imported_labels_can_be_ignored_and_restored(project_driver):
    project_driver.press_keys("A")
    for ignore_labels, expected in ((True, (1, 203)), (False, (154, 50))):
        project_driver.window.action_registry.select_label_scheme.trigger()
        dialog = project_driver.wait_for_dialog()
        assert dialog.no_scheme_check_box.isChecked() != ignore_labels
        dialog.no_scheme_check_box.setChecked(ignore_labels)
        project_driver.click(dialog.apply_button)
        project_driver.wait_until_idle()
        assert ("are not used" in get_visible_text(project_driver.project_view.document_pane.banner)) == ignore_labels
        assert (project_driver.list_counts["sorted"], project_driver.list_counts["review"]) == expected
        project_driver.drop_payload(project_driver.window, [SAMPLE_DOCUMENTS])
        project_driver.wait_until_idle()
        assert (project_driver.list_counts["sorted"], project_driver.list_counts["review"]) == expected


def test_documents_labelled_by_a_new_scheme_leave_the_review_list_immediately(project_driver):
    for ignore_labels in (True, False):
        project_driver.window.action_registry.select_label_scheme.trigger()
        dialog = project_driver.wait_for_dialog()
        dialog.no_scheme_check_box.setChecked(ignore_labels)
        project_driver.click(dialog.apply_button)
        project_driver.wait_until_idle()
    assert len(project_driver.listed_keys) == project_driver.list_counts["review"] == 51
