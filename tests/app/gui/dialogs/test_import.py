import json
import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tests.support.dialog_driver import (
    LEFT_BUTTON,
    click_button,
    click_row,
    get_column,
    get_visible_text,
    select_combo_item,
    submit_file_dialog,
)

from pressmark.readers import ReadOptions, load_profile, read_documents
from pressmark_app.gui.dialogs.importing import ImportDialog

INVENTORY_XML = """<inventory>
<object no="A-1"><zz>Harbour &lt;b&gt;at&lt;/b&gt; dawn</zz><drawer>Ships; Harbours</drawer><keyword>Fishing</keyword>
  <story>Fishing boats lie on the mud beside the quay while men mend their nets.</story></object>
<object no="A-2"><zz>Threshing</zz><drawer>Farming</drawer><keyword>Wheat</keyword>
  <story>A steam engine drives the drum as farm hands fork the wheat from the rick.</story></object>
<object no="A-3"><zz>Station</zz><drawer>Railways</drawer><keyword>Flags</keyword>
  <story>Crowds wait on the platform for the first train, under flags and bunting.</story></object>
</inventory>"""
REUTERS_SGML = """<REUTERS NEWID="7"><TOPICS><D>grain</D></TOPICS><PLACES><D>canada</D></PLACES>
<TEXT><TITLE>Wheat sold</TITLE><DATELINE>OTTAWA</DATELINE><BODY>A cargo was sold.</BODY></TEXT></REUTERS>"""


@pytest.fixture
def input_directory(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def open_import_dialog(input_directory, task_runner, parent_widget, open_dialog):
    def write_files_and_open(files, **kwargs):
        for name, text in files.items():
            (input_directory / name).parent.mkdir(exist_ok=True)
            (input_directory / name).write_text(text, encoding="utf-8")
        return open_dialog(ImportDialog([input_directory], task_runner, parent_widget, **kwargs))

    return write_files_and_open


@pytest.fixture
def assign_role(wait_for_tasks):
    def click_role(dialog, path, title):
        elements = dialog.mapping_pane.element_list
        [item] = elements.findItems(path, Qt.MatchFlag.MatchFixedString)
        QTest.mouseClick(elements.viewport(), LEFT_BUTTON, pos=elements.visualItemRect(item).center())
        [action] = [menu_action for menu_action in elements.menu.actions() if menu_action.text() == title]
        QTest.mouseClick(elements.menu, LEFT_BUTTON, pos=elements.menu.actionGeometry(action).center())
        wait_for_tasks()

    return click_role


def test_known_format_hides_mapping_and_lists_schemes(open_import_dialog):
    dialog = open_import_dialog({"news.sgm": REUTERS_SGML, "README.txt": "About these files, which are news stories."})
    assert "Reuters-21578" in get_visible_text(dialog)
    assert not dialog.mapping_pane.element_list.isVisible()
    assert get_column(dialog.records_pane.table, "Categories") == ["grain"]
    select_combo_item(dialog.scheme_box, "PLACES")
    select_combo_item(dialog.language_box, "fr")
    assert get_column(dialog.records_pane.table, "Categories") == ["canada"]
    assert (dialog.options, dialog.scheme, dialog.language) == (ReadOptions(), "PLACES", "fr")
    click_button(dialog.add_button)
    assert dialog.outcomes == ["accepted"]


def test_initial_language_is_preserved(open_import_dialog):
    assert open_import_dialog({"news.sgm": REUTERS_SGML}, language="fi").language == "fi"


def test_assigned_roles_apply_to_preview_and_import(open_import_dialog, assign_role, input_directory):
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    assert dialog.options.profile is None
    assign_role(dialog, "zz", "Title")
    assign_role(dialog, "drawer", "Categories")
    assign_role(dialog, "keyword", "Leave out")
    assert get_column(dialog.records_pane.table, "Categories") == ["Ships; Harbours", "Farming", "Railways"]
    click_row(dialog.records_pane.table, 1)
    assert dialog.records_pane.record_view.toPlainText().startswith("Threshing\n")
    assert read_documents([input_directory], dialog.options).documents == dialog.records_pane.documents


def test_role_can_be_selected_by_keyboard(open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    elements = dialog.mapping_pane.element_list
    QTest.keyClicks(elements, "dr")
    QTest.keyClick(elements, Qt.Key.Key_Return)
    QTest.keyClick(elements.menu, Qt.Key.Key_Down)
    QTest.keyClick(elements.menu, Qt.Key.Key_Return)
    wait_for_tasks()
    assert dialog.outcomes == []
    assert "drawer" in [rule.path for rule in dialog.options.profile.title]


def test_record_element_can_be_overridden_and_reset(open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    select_combo_item(dialog.mapping_pane.record_box, "inventory")
    wait_for_tasks()
    assert (dialog.options.profile.record, len(dialog.records_pane.documents)) == (("inventory",), 1)
    click_button(dialog.mapping_pane.custom_box)
    wait_for_tasks()
    assert (dialog.options.profile, len(dialog.records_pane.documents)) == (None, 3)


def test_custom_mapping_starts_from_builtin_profile(open_import_dialog, assign_role, wait_for_tasks):
    dialog = open_import_dialog({"news.sgm": REUTERS_SGML})
    original_documents = dialog.records_pane.documents
    click_button(dialog.mapping_pane.custom_box)
    wait_for_tasks()
    assert dialog.records_pane.documents == original_documents
    assign_role(dialog, "text/dateline", "Leave out")
    assert "OTTAWA" in original_documents[0].text
    assert dialog.records_pane.documents[0].text == "A cargo was sold."


def test_saved_profile_gives_same_documents_in_dialog_and_engine(
    open_import_dialog, assign_role, wait_for_tasks, input_directory, tmp_path
):
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    assign_role(dialog, "zz", "Title")
    assign_role(dialog, "drawer", "Categories")
    select_combo_item(dialog.scheme_box, "drawer")
    click_button(dialog.save_button)
    submit_file_dialog(dialog, tmp_path / "objects")
    assert "--profile objects.json" in get_visible_text(dialog)
    documents = read_documents([input_directory], ReadOptions(load_profile(tmp_path / "objects.json"))).documents
    assert [(document.title, document.default_scheme) for document in documents][1] == ("Threshing", "drawer")

    second_dialog = open_import_dialog({})
    click_button(second_dialog.load_button)
    submit_file_dialog(second_dialog, tmp_path / "objects.json")
    wait_for_tasks()
    assert second_dialog.records_pane.documents == documents


def test_editing_loaded_profile_preserves_rule_options(open_import_dialog, assign_role, wait_for_tasks, tmp_path):
    rules = {"record": "object", "title": {"path": "zz", "remove": "ing$"}, "body": "story"}
    (tmp_path / "own.json").write_text(json.dumps(rules))
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    click_button(dialog.load_button)
    submit_file_dialog(dialog, tmp_path / "own.json")
    wait_for_tasks()
    assign_role(dialog, "drawer", "Categories")
    assert (
        get_column(dialog.records_pane.table, "Title")[1],
        get_column(dialog.records_pane.table, "Categories")[1],
    ) == (
        "Thresh",
        "Farming",
    )


@pytest.mark.parametrize(
    ("content", "expected_message"), [("{", "not a profile"), ('{"record": "x", "title": "y"}', "no <x>")]
)
def test_invalid_or_mismatched_profile_shows_error(
    open_import_dialog, wait_for_tasks, tmp_path, content, expected_message
):
    (tmp_path / "own.json").write_text(content)
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    click_button(dialog.load_button)
    submit_file_dialog(dialog, tmp_path / "own.json")
    wait_for_tasks()
    assert expected_message in dialog.error_label.text()


def test_mapping_without_title_or_text_disables_import(open_import_dialog, assign_role):
    dialog = open_import_dialog({"inventory.xml": INVENTORY_XML})
    assign_role(dialog, "zz", "Leave out")
    assign_role(dialog, "story", "Leave out")
    assert dialog.error_label.text() == "Choose an element as the title or the text."
    assert not dialog.add_button.isEnabled()
    assign_role(dialog, "story", "Text")
    assert dialog.add_button.isEnabled()


def test_unknown_format_is_listed_first_and_its_profile_does_not_affect_other_files(
    open_import_dialog, assign_role, wait_for_tasks
):
    dialog = open_import_dialog({"a-news.sgm": REUTERS_SGML, "inventory.xml": INVENTORY_XML})
    assert dialog.file_box.currentText() == "inventory.xml"
    assign_role(dialog, "drawer", "Categories")
    select_combo_item(dialog.file_box, 1)
    wait_for_tasks()
    assert get_column(dialog.records_pane.table, "Title") == ["Wheat sold"]
    assert dialog.options.profile.record == ("object",)
    assert dialog.add_button.isEnabled()


def test_subdirectories_become_categories(open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog(
        {"Ships/a.txt": "The ferry left the quay at noon.", "Farms/b.txt": "The barley was cut early."}
    )
    assert not dialog.mapping_pane.custom_box.isVisible()
    click_button(dialog.subdirectories_box)
    wait_for_tasks()
    assert get_column(dialog.records_pane.table, "Categories") == ["Farms", "Ships"]
    assert dialog.options.directories_as_labels


def test_files_in_an_archive_are_previewed(open_import_dialog, input_directory):
    with zipfile.ZipFile(input_directory / "all.zip", "w") as archive:
        archive.writestr("inner/inventory.xml", INVENTORY_XML)
    dialog = open_import_dialog({})
    assert len(dialog.records_pane.documents) == 3
    assert dialog.mapping_pane.element_list.isVisible()


def test_empty_file_shows_error(open_import_dialog):
    dialog = open_import_dialog({"empty.xml": ""})
    assert "empty.xml" in dialog.error_label.text()
    assert not dialog.add_button.isEnabled()


def test_finding_aid_can_be_previewed_by_component(open_import_dialog, wait_for_tasks):
    components = "".join(f"<c><did><unittitle>{title}</unittitle></did></c>" for title in ("Tolls", "Piers"))
    content = f"<ead><archdesc><did><unittitle>Papers</unittitle></did><dsc>{components}</dsc></archdesc></ead>"
    dialog = open_import_dialog({"a.xml": content})
    assert [document.title for document in dialog.records_pane.documents] == ["Papers"]
    assert dialog.components_box.isVisible()
    dialog.components_box.click()
    wait_for_tasks()
    assert [document.title for document in dialog.records_pane.documents] == ["Tolls", "Piers"]
    assert dialog.options == ReadOptions(ead_components=True)


def test_weak_json_guess_is_explained_and_can_be_corrected(open_import_dialog, assign_role, input_directory):
    records = [{"title": f"Print {index}", "drawer": ["Ships", "Farms"][index % 2]} for index in range(4)]
    dialog = open_import_dialog({"a.json": json.dumps(records)})
    assert "no labels were found, but drawer may hold them" in dialog.mapping_pane.note_label.text()
    assert not dialog.components_box.isVisible()
    assign_role(dialog, "drawer", "Categories")
    result = read_documents([input_directory], dialog.options)
    assert [document.labels for document in result.documents[:2]] == [{"drawer": ("Ships",)}, {"drawer": ("Farms",)}]
    assert not result.report.files[0].is_inferred


def test_marc_field_can_be_left_out(open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog({"books.mrk": "=LDR  00000nam a2200000 a 4500\n=245  00$aCanals\n=500  \\\\$aGift\n"})
    assert dialog.omitted_tags_edit.isVisible() and get_column(dialog.records_pane.table, "Text") == ["Gift"]
    dialog.omitted_tags_edit.setText("50")
    assert not dialog.add_button.isEnabled()
    dialog.omitted_tags_edit.setText("500")
    wait_for_tasks()
    assert dialog.add_button.isEnabled() and dialog.records_pane.documents[0].text == ""
