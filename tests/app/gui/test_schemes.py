"""Several schemes in one window."""

import pytest
from PySide6.QtCore import Qt

from pressmark.project import ReviewStatus, all_schemes, browsing, learning, scheme_options, schemes
from pressmark.taxonomy import Category
from pressmark_app.gui.dialogs.add_scheme import AddSchemeDialog
from pressmark_app.gui.dialogs.export.dialog import ExportDialog
from pressmark_app.gui.dialogs.label_scheme import LabelSchemeDialog
from pressmark_app.gui.dialogs.source_code import SourceCodeDialog
from pressmark_app.gui.views.documents.chips import CHIPS_ROLE
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.views.inspector.number_keys import assign_numbers
from pressmark_app.gui.views.taxonomy.model import format_class_number, format_display_name
from pressmark_app.gui.widgets import user_settings

TOPICS = {
    "Canals": ("TC744", "locks barges towpath"),
    "Roses": ("SB411", "blooms pruning garden"),
    "Chess": ("GV1445", "gambit pawns endgame"),
}


def make_record(record_id, heading, tags=("050", "650")):
    number, words = TOPICS[heading]
    fields = {"050": f"=050  00$a{number}\n", "650": f"=650  \\0$a{heading}.\n"}
    return (
        f"=LDR  00000nam a2200000 a 4500\n=001  {record_id}\n=245  00$aStudy {record_id}\n=520  \\\\$a{words}\n"
        + "".join(fields[tag] for tag in tags)
        + "\n"
    )


@pytest.fixture
def catalogue_path(tmp_path):
    records = [
        make_record(f"r{topic_index}-{index}", heading)
        for topic_index, heading in enumerate(TOPICS)
        for index in range(12)
    ]
    records += [make_record("bare", "Roses", ()), make_record("other", "Chess", ())]
    records.append(make_record("indexed", "Canals", ("650",)))
    (path := tmp_path / "catalogue.mrk").write_text("".join(records))
    user_settings.set_value("keep learning", False)
    return path


def import_catalogue(driver, path, *, is_pooled=False):
    driver.drop_payload(driver.window, [path])
    dialog = driver.wait_for_dialog(LabelSchemeDialog)
    dialog.items_by_name["LCC"].setCheckState(0, Qt.CheckState.Checked)
    dialog.pool_check_box.setChecked(is_pooled)
    driver.click(dialog.apply_button)
    driver.wait_until_idle()


@pytest.fixture
def scheme_driver(driver, catalogue_path):
    """A WindowDriver with the trained schemes LCSH and LCC, at the record `bare` in the review."""
    import_catalogue(driver, catalogue_path)
    driver.press_keys("Ctrl+T")
    driver.wait_until_idle()
    select_record(driver, "bare")
    return driver


def find_key(driver, record_id):
    keys = browsing.listed(driver.project, browsing.View()).tolist()
    return next(key for key in keys if browsing.get_row(driver.project, key).id == record_id)


def select_record(driver, record_id):
    driver.select_rows(driver.listed_keys.index(find_key(driver, record_id)))
    driver.wait_until_idle()


def get_state(driver, record_id):
    """Return (category ids, review status) for each scheme."""
    rows = [browsing.get_row(scheme, find_key(driver, record_id)) for scheme in driver.project.schemes]
    return [({label.category.id for label in row.labels}, row.review_status) for row in rows]


def get_scheme_names(driver):
    return [scheme.scheme_name for scheme in driver.project.schemes]


def test_dropped_records_offer_their_schemes_and_cancel_imports_nothing(driver, catalogue_path):
    rare_record = make_record("rare", "Chess", ()).rstrip() + "\n=650  \\7$aGames$2local\n"
    catalogue_path.write_text(catalogue_path.read_text() + rare_record)
    driver.drop_payload(driver.window, [catalogue_path])
    dialog = driver.wait_for_dialog(LabelSchemeDialog)
    assert [(*map(item.text, range(3)), item.checkState(0)) for item in dialog.items_by_name.values()] == [
        ("Library of Congress Subject Headings (LCSH)", "650", "37", Qt.CheckState.Checked),
        ("Library of Congress Classification (LCC)", "050", "36", Qt.CheckState.Unchecked),
        ("local", "", "1", Qt.CheckState.Unchecked),
    ]
    dialog.reject()
    driver.wait_until(lambda: driver.project_view is None)


def test_pooled_labels_form_one_scheme_that_can_be_separated(driver, catalogue_path):
    import_catalogue(driver, catalogue_path, is_pooled=True)
    assert get_state(driver, "r0-0") == [({"Canals", "TC744"}, ReviewStatus.DONE)]
    assert not driver.project_view.scheme_bar.isVisible()
    assert driver.window.menu_bar.taxonomy_menu.title() == "&Taxonomy"
    driver.window.action_registry.select_label_scheme.trigger()
    dialog = driver.wait_for_dialog(LabelSchemeDialog)
    dialog.pool_check_box.setChecked(False)
    driver.click(dialog.apply_button)
    driver.wait_until_idle()
    assert get_state(driver, "r0-0") == [({"Canals"}, ReviewStatus.DONE), ({"TC744"}, ReviewStatus.DONE)]


def test_a_record_is_finished_in_one_pass_and_one_undo_step(scheme_driver):
    driver = scheme_driver
    assert [learning.get_status(scheme) for scheme in driver.project.schemes] == [learning.ModelStatus.CURRENT] * 2
    first_rows = [driver.explanation_tree.find_numbered_row(number) for number in (1, 6)]
    assert [(row.category.id, bool(row.explanation)) for row in first_rows] == [("Roses", True), ("SB411", True)]
    row_index, before = driver.table.get_current_row(), get_state(driver, "bare")
    expected = [({"Roses"}, ReviewStatus.DONE), ({"SB411"}, ReviewStatus.DONE)]
    driver.press_keys("A")
    assert get_state(driver, "bare") == expected
    chips = driver.table.document_model.index(row_index, COLUMNS.index("categories")).data(CHIPS_ROLE)
    assert [group.filed for group in chips] == [["Roses"], ["SB411"]]
    driver.press_keys("Ctrl+Z")
    assert get_state(driver, "bare") == before
    driver.press_keys("1", "6", "D")
    assert get_state(driver, "bare") == expected
    select_record(driver, "bare")
    driver.press_keys("G")
    assert [status for _, status in get_state(driver, "bare")] == [ReviewStatus.OPEN] * 2


def test_decisions_leave_finished_schemes_alone(scheme_driver):
    driver = scheme_driver
    for key, status in (("L", ReviewStatus.DEFERRED), ("X", ReviewStatus.NO_CATEGORY)):
        select_record(driver, "indexed")
        driver.press_keys(key)
        assert get_state(driver, "indexed") == [({"Canals"}, ReviewStatus.DONE), (set(), status)]
        assert driver.list_counts["later"] == (key == "L")
    select_record(driver, "bare")
    driver.press_keys("1", "X")
    assert get_state(driver, "bare") == [({"Roses"}, ReviewStatus.OPEN), (set(), ReviewStatus.NO_CATEGORY)]
    assert driver.table.get_selected_keys().tolist() == [find_key(driver, "bare")]
    assert driver.status_message.startswith("Still to review: LCSH.")
    select_record(driver, "other")
    driver.press_keys("N")
    assert all(snapshot.passed_over.get(find_key(driver, "other")) for snapshot in driver.project.snapshots.values())


def test_the_picker_files_in_and_takes_out_of_any_scheme(scheme_driver):
    driver = scheme_driver
    for key, text in (("F", "gv1445"), ("F", "chess"), ("U", "gv14")):
        driver.press_keys(key)
        driver.submit_text(text)
        assert bool(get_state(driver, "bare")[1][0]) == (key == "F")
    assert get_state(driver, "bare")[0][0] == {"Chess"}


def test_switching_keeps_the_list_and_the_selection_and_names_the_scheme(scheme_driver):
    driver, actions = scheme_driver, scheme_driver.window.action_registry
    driver.open_category("Roses")
    driver.select_rows(2, 3)
    before = driver.listed_keys, driver.table.get_selected_keys().tolist()
    driver.press_keys("T")
    assert (driver.listed_keys, driver.table.get_selected_keys().tolist()) == before
    assert "SB411" in driver.tree.taxonomy_model.taxonomy and driver.project_view.scheme_bar.currentIndex() == 1
    assert driver.project_view.document_pane.title_label.text() == "Roses (LCSH)"
    assert driver.project_view.filter_list.items_by_name["mistakes"].text() == "Possible mistakes (LCC)"
    assert driver.window.menu_bar.taxonomy_menu.title() == "&Taxonomy (LCC)"
    for action, title in ((actions.edit_settings, "Settings"), (actions.sort_automatically, "Sort automatically")):
        action.trigger()
        dialog = driver.wait_for_dialog()
        assert dialog.windowTitle() == f"{title} (LCC)"
        dialog.reject()
    driver.press_keys("Ctrl+2", "T")
    driver.wait_until_idle()
    assert driver.project_view.quality_tab.isVisible() and actions.show_quality.text() == "&Quality (LCSH)"


@pytest.mark.parametrize("taxonomy_text", ["", "Upstairs\nDownstairs\n"])
def test_a_local_scheme_is_added_undone_and_removed(driver, catalogue_path, tmp_path, taxonomy_text):
    import_catalogue(driver, catalogue_path)
    driver.window.action_registry.add_scheme.trigger()
    dialog = driver.wait_for_dialog(AddSchemeDialog)
    dialog.name_field.setText("lcc")
    driver.click(dialog.add_button)
    assert "already" in dialog.error_label.text()
    dialog.name_field.setText("Rooms & <b>{x}")
    if taxonomy_text:
        (tmp_path / "rooms.txt").write_text(taxonomy_text)
        dialog.taxonomy_field.setText(str(tmp_path / "rooms.txt"))
    driver.click(dialog.add_button)
    driver.wait_until_idle()
    assert driver.project.scheme_name == "Rooms & <b>{x}"
    assert [category.label for category in driver.tree.taxonomy_model.taxonomy] == taxonomy_text.split()
    driver.press_keys("Ctrl+Z")
    assert (driver.project.scheme_name, get_scheme_names(driver)) == ("LCSH", ["LCSH", "LCC"])
    driver.open_category("Roses")
    driver.window.action_registry.remove_scheme.trigger()
    driver.click_button(driver.wait_for_dialog(), "Remove")
    driver.wait_until_idle()
    assert get_scheme_names(driver) == [driver.project.scheme_name] == ["LCC"]
    assert len(driver.listed_keys) == 39 and not driver.project_view.scheme_bar.isVisible()


def test_an_added_scheme_s_labels_stay_out_of_an_automatically_selected_scheme(driver, catalogue_path, tmp_path):
    driver.drop_payload(driver.window, [catalogue_path])
    dialog = driver.wait_for_dialog(LabelSchemeDialog)
    dialog.items_by_name["LCSH"].setCheckState(0, Qt.CheckState.Unchecked)
    driver.click(dialog.apply_button)
    driver.wait_until_idle()
    schemes.add_scheme(driver.project, "LCC")
    (path := tmp_path / "new.mrk").write_text(make_record("classed", "Chess", ("050",)))
    driver.drop_payload(driver.window, [path])
    driver.wait_until_idle()
    assert get_state(driver, "classed") == [(set(), ReviewStatus.OPEN), ({"GV1445"}, ReviewStatus.DONE)]
    rows = all_schemes.get_rows(driver.project, find_key(driver, "classed"))
    assert {row.review_status for row in rows.values()} == {ReviewStatus.OPEN}


@pytest.mark.parametrize("number", ["N", "Z8704.18", "G1000-3122", "641.59"])
def test_a_class_with_a_caption_shows_its_number(number):
    category = Category(number, "Caption")
    assert (format_class_number(category), format_display_name(category, 8)) == (number, f"{number}  Caption")
    assert format_class_number(Category("https://example.org/1", "Caption")) == "Caption"


def test_each_scheme_has_its_range_of_number_keys():
    row_keys = [*((0, name) for name in "abcdefg"), *((1, name) for name in "xyz")]
    numbers = assign_numbers(row_keys, [0, 1], {})
    assert [numbers.get(row_key) for row_key in row_keys] == [1, 2, 3, 4, 5, 9, None, 6, 7, 8]
    assert assign_numbers([(0, "new"), (0, "a")], [0, 1], numbers) == {(0, "a"): 1, (0, "new"): 2}
    assert list(assign_numbers(row_keys[:7], [0], {}).values()) == [1, 2, 3, 4, 5, 6, 7]


def test_the_source_code_is_validated_and_stored_for_the_current_scheme(driver, catalogue_path):
    import_catalogue(driver, catalogue_path)
    driver.window.action_registry.set_source_code.trigger()
    dialog = driver.wait_for_dialog(SourceCodeDialog)
    dialog.code_field.setText("two words")
    driver.click(dialog.save_button)
    assert "one word" in dialog.error_label.text()
    dialog.code_field.setText("sears")
    dialog.tag_box.setCurrentIndex(dialog.tag_box.findData("651"))
    driver.click(dialog.save_button)
    driver.wait_until_idle()
    assert list(map(scheme_options.get_source_code, driver.project.schemes)) == [("sears", "651"), ("", "")]


def test_the_export_dialog_covers_every_scheme(scheme_driver):
    scheme_driver.press_keys("Ctrl+E")
    dialog = scheme_driver.wait_for_dialog(ExportDialog)
    scheme_driver.wait_until_idle()
    assert dialog.preview.total_label.text().startswith("39 documents in 78 rows")
    dialog.options_form.format_box.setCurrentIndex(dialog.options_form.format_box.findData("folders"))
    scheme_driver.wait_until_idle()
    model = dialog.preview.table.model()
    assert [model.index(row, 0).data().split()[0] for row in range(2)] == ["LCSH", "LCC"]


def test_an_imported_batch_is_listed_reviewed_and_exported_on_its_own(scheme_driver, tmp_path):
    driver, pane = scheme_driver, scheme_driver.project_view.document_pane
    (batch_path := tmp_path / "new.mrk").write_text(make_record("new1", "Roses", ()) + make_record("new2", "Chess", ()))
    driver.drop_payload(driver.window, [batch_path])
    driver.wait_until_idle()
    driver.press_keys("Ctrl+T")
    driver.wait_until_idle()
    driver.click_button(pane.banner, "Show")
    batch_keys = [find_key(driver, "new1"), find_key(driver, "new2")]
    assert driver.listed_keys == batch_keys
    for key in ("A", "A", "T"):
        driver.press_keys(key)
        driver.wait_until_idle()
    assert driver.listed_keys == batch_keys
    assert get_state(driver, "new2") == [({"Chess"}, ReviewStatus.DONE), ({"GV1445"}, ReviewStatus.DONE)]
    driver.window.action_registry.export.trigger()
    dialog = driver.wait_for_dialog(ExportDialog)
    assert dialog.options_form.scope_box.currentText() == "Those listed (2)"
    dialog.reject()

    driver.open_list("all")
    assert len(driver.listed_keys) == driver.list_counts["all"]
    driver.table.go_to_row(driver.listed_keys.index(batch_keys[1]))
    driver.window.action_registry.list_same_file.trigger()
    assert (driver.listed_keys, pane.view.list) == (batch_keys, "all")


@pytest.mark.parametrize("number", ["GV144", "QA76.9"], ids=["prefix of a class", "no match"])
def test_a_typed_class_number_is_assigned_in_the_classification(scheme_driver, number):
    driver = scheme_driver
    driver.press_keys("F")
    driver.submit_text(number)
    driver.wait_until_idle()
    assert [category_ids for category_ids, _ in get_state(driver, "bare")] == [set(), {number}]
