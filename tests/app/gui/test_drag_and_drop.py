import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from tests.support.window_driver import LEFT_BUTTON, NO_MODIFIER, SHIFT_MODIFIER

from pressmark.project import browsing
from pressmark_app.gui.widgets import drag_and_drop


def drop_on_category(driver, label, payload, modifier=NO_MODIFIER):
    return driver.drop_payload(driver.tree.viewport(), payload, driver.get_category_center(label), modifier)


def test_documents_are_added_to_a_category_and_with_shift_moved(project_driver):
    payload = drag_and_drop.DocumentPayload(np.array(project_driver.listed_keys[:2]))
    drop_on_category(project_driver, "Canals", payload)
    drop_on_category(project_driver, "Sport", payload)
    assert project_driver.get_labels(0) == project_driver.get_labels(1) == {"Canals", "Sport"}
    drop_on_category(project_driver, "Fires", payload, SHIFT_MODIFIER)
    assert project_driver.get_labels(0) == project_driver.get_labels(1) == {"Fires"} and not project_driver.get_labels(
        2
    )


def test_a_move_out_of_the_category_being_viewed_keeps_other_labels(project_driver):
    payload = drag_and_drop.DocumentPayload(np.array(project_driver.listed_keys[:1]))
    drop_on_category(project_driver, "Canals", payload)
    drop_on_category(project_driver, "Sport", payload)
    project_driver.open_category("Transport")
    drop_on_category(project_driver, "Fires", payload, SHIFT_MODIFIER)
    assert {
        label.category.label for label in browsing.get_row(project_driver.project, payload.document_keys[0]).labels
    } == {
        "Sport",
        "Fires",
    }


def test_files_dropped_on_a_category_are_copied_in_and_filed_even_with_shift(project_driver, tmp_path):
    (tmp_path / "note.txt").write_text(
        "Lock keeper\nToll\nBarge\n"
    )  # dropped elsewhere, this text would be detected as a taxonomy
    assert (
        drop_on_category(project_driver, "Canals", [tmp_path / "note.txt"], SHIFT_MODIFIER) == Qt.DropAction.CopyAction
    )
    project_driver.wait_until_idle()
    project_driver.open_list("all")
    assert len(project_driver.listed_keys) == 205 and project_driver.get_labels(-1) == {"Canals"}


def test_a_category_dropped_on_a_document_files_it_or_the_selection(project_driver):
    project_driver.select_rows(0, 1)
    for label, row in (("Canals", 3), ("Sport", 1)):
        project_driver.drop_payload(
            project_driver.table.viewport(),
            drag_and_drop.CategoryPayload([project_driver.get_category_id(label)], None),
            project_driver.get_row_center(row),
        )
    assert [project_driver.get_labels(row) for row in range(4)] == [{"Sport"}, {"Sport"}, set(), {"Canals"}]


def test_a_category_opens_on_mouse_release_not_on_press(project_driver):
    before = project_driver.listed_keys
    QTest.mousePress(
        project_driver.tree.viewport(), LEFT_BUTTON, NO_MODIFIER, point := project_driver.get_category_center("Canals")
    )
    assert project_driver.listed_keys == before
    QTest.mouseRelease(project_driver.tree.viewport(), LEFT_BUTTON, NO_MODIFIER, point)
    assert project_driver.listed_keys != before


def test_a_category_is_reparented_but_never_below_itself(project_driver, wait_for_message_box):
    canals, transport = project_driver.get_category_id("Canals"), project_driver.get_category_id("Transport")
    drop_on_category(project_driver, "Industry", drag_and_drop.CategoryPayload([canals], transport))
    assert project_driver.project.taxonomy.format_path(canals) == "Work and trade > Industry > Canals"
    drop_on_category(project_driver, "Railways", drag_and_drop.CategoryPayload([transport], None))
    assert "cannot go below itself" in wait_for_message_box().text()


def test_a_drop_on_empty_space_is_ignored(project_driver):
    project_driver.tree.collapseAll()
    empty_point = QPoint(30, project_driver.tree.viewport().height() - 5)
    assert (
        project_driver.drop_payload(
            project_driver.tree.viewport(),
            drag_and_drop.DocumentPayload(np.array(project_driver.listed_keys[:1])),
            empty_point,
        )
        is None
    )
    assert project_driver.project.undo_name is None
