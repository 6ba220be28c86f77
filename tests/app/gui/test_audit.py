import shutil

import pytest
from tests.support.audit_fixtures import make_topic_documents, populate_audit_project
from tests.support.project_helpers import add_documents, get_labels

from pressmark.project import Project
from pressmark_app.gui.dialogs.create_categories import CreateCategoriesDialog
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.widgets import user_settings


@pytest.fixture(scope="module")
def audited_file(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("audited") / "Audited.pressmark") as created:
        populate_audit_project(created)
    return created.path


def open_project(driver, path):
    user_settings.set_value("keep learning", False)
    driver.window.open_project(path)
    driver.wait_until_idle()
    return driver


@pytest.fixture
def audit_driver(driver, audited_file, tmp_path):
    return open_project(driver, shutil.copyfile(audited_file, tmp_path / audited_file.name))


def get_finding_text(driver, row):
    return driver.table.document_model.index(row, COLUMNS.index("finding")).data()


def test_audit_shortcuts_are_disabled_in_other_lists(audit_driver):
    audit_driver.press_keys("C", "K", "S")
    assert audit_driver.project.undo_name is None
    assert not audit_driver.project_view.findings_bar.isVisible()
    assert audit_driver.table.isColumnHidden(COLUMNS.index("finding"))


def test_shortcuts_correct_or_dismiss_a_label_issue(audit_driver):
    expected, mistaken = (audit_driver.project.taxonomy[category_id].label for category_id in ("c0", "c1"))
    audit_driver.open_list("mistakes")
    assert get_finding_text(audit_driver, 0) == f"{expected}, not {mistaken}"
    assert f"belong in “{expected}”" in audit_driver.project_view.findings_bar.headline_label.text()
    audit_driver.press_keys("C")
    assert (audit_driver.get_labels(0), audit_driver.list_counts["mistakes"]) == ({expected}, 0)
    audit_driver.press_keys("Ctrl+Z", "K")
    assert (audit_driver.get_labels(0), audit_driver.list_counts["mistakes"]) == ({mistaken}, 0)


def test_duplicates_are_selected_and_filed_together(audit_driver):
    audit_driver.open_list("duplicates")
    assert get_finding_text(audit_driver, 2) == "Set 1: 3 identical"
    audit_driver.press_keys("S")
    assert len(audit_driver.table.get_selected_keys()) == 3
    audit_driver.press_keys("C")
    assert get_labels(audit_driver.project, "copy-1") == {"c2": "confirmed"}


def test_a_cluster_becomes_a_named_category(audit_driver):
    assert audit_driver.project_view.filter_list.items_by_name["groups"].text() == "Gaps"
    audit_driver.open_list("groups")
    first = audit_driver.listed_keys[0]
    audit_driver.press_keys("C")
    audit_driver.submit_text("Fifth")
    audit_driver.wait_until_idle()
    audit_driver.open_category("Fifth")
    assert (first in audit_driver.listed_keys, audit_driver.list_counts["groups"]) == (True, 0)


def test_without_a_taxonomy_the_starting_groups_are_offered(driver, tmp_path):
    with Project.create(tmp_path / "Bare.pressmark") as created:
        add_documents(created, *make_topic_documents(120, 0, is_labelled=False))
    open_project(driver, created.path)
    assert driver.project_view.document_pane.title_label.text() == "Starting groups"
    assert driver.project_view.filter_list.items_by_name["duplicates"].isHidden()
    driver.click(driver.project_view.findings_bar.create_all_button)
    dialog = driver.wait_for_dialog(CreateCategoriesDialog)
    dialog.name_edits[0].clear()
    driver.click_button(dialog, "Make categories")
    driver.wait_until(dialog.error_label.text)
    assert dialog.error_label.text() == "A category needs a name."
    dialog.check_boxes[0].setChecked(False)
    driver.click_button(dialog, "Make categories")
    driver.wait_until_idle()
    assert len(driver.project.taxonomy) == 3
