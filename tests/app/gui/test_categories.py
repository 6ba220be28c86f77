import pytest
from PySide6.QtWidgets import QInputDialog, QMessageBox

from pressmark.project import browsing, editing, revising
from pressmark.readers.taxonomies.loader import read_taxonomy
from pressmark.taxonomy import Category, Taxonomy
from pressmark_app.gui.dialogs.category import CategoryDialog
from pressmark_app.gui.dialogs.taxonomy_diff import TaxonomyDiffDialog
from pressmark_app.gui.views.taxonomy.model import ROW_BATCH_SIZE, format_display_name


def get_category_paths(driver):
    return {driver.project.taxonomy.format_path(category.id) for category in driver.project.taxonomy}


def load_categories(driver, categories):
    revising.apply_revision(driver.project, revising.compare_taxonomy(driver.project, Taxonomy(tuple(categories))))


def test_a_category_is_added_renamed_and_moved_and_stays_selected(project_driver):
    project_driver.open_category("Transport")
    project_driver.window.action_registry.add_subcategory.trigger()
    project_driver.submit_text("Trams")
    assert "Transport > Trams" in get_category_paths(project_driver)
    project_driver.press_keys("F2")
    project_driver.submit_text("Tramways")
    project_driver.window.action_registry.move_category.trigger()
    project_driver.submit_text("Railways")
    assert "Transport > Railways > Tramways" in get_category_paths(project_driver)
    project_driver.window.action_registry.move_to_top.trigger()
    assert "Tramways" in get_category_paths(project_driver) and project_driver.tree.get_selected_ids() == [
        project_driver.get_category_id("Tramways")
    ]


def test_a_duplicate_name_is_rejected_with_a_message(project_driver, wait_for_message_box):
    project_driver.press_keys("Ctrl+Shift+N")
    project_driver.submit_text("transport")
    assert "already a category" in wait_for_message_box().text()


def test_merging_moves_the_documents_and_opens_the_target(project_driver):
    project_driver.open_category("Canals")
    project_driver.window.action_registry.merge_category.trigger()
    project_driver.submit_text("Railways")
    assert "Transport > Canals" not in get_category_paths(project_driver)
    assert browsing.get_category_counts(project_driver.project, project_driver.get_category_id("Railways"))[0] > 15
    assert project_driver.project_view.document_pane.title_label.text() == "Railways"


def test_deleting_asks_about_the_branch_and_is_undone(project_driver):
    before = get_category_paths(project_driver)
    project_driver.open_category("Transport")
    project_driver.press_keys("Del")
    project_driver.click_button(project_driver.wait_for_dialog(QMessageBox), "Delete with subcategories")
    assert get_category_paths(project_driver) == {path for path in before if not path.startswith("Transport")}
    assert project_driver.list_counts["all"] == len(project_driver.listed_keys) == 204
    project_driver.press_keys("Ctrl+Z")
    assert get_category_paths(project_driver) == before


def test_never_suggest_ends_its_suggestions_and_synonyms_can_be_edited(project_driver):
    canals = project_driver.get_category_id("Canals")
    project_driver.open_category("Canals")
    assert browsing.get_category_counts(project_driver.project, canals)[1] > 0
    project_driver.window.action_registry.never_suggest.trigger()
    assert browsing.get_category_counts(project_driver.project, canals)[1] == 0
    project_driver.window.action_registry.edit_category.trigger()
    dialog = project_driver.wait_for_dialog(CategoryDialog)
    dialog.synonyms_edit.setPlainText("Navigations")
    project_driver.click(dialog.save_button)
    project_driver.wait_until_idle()
    assert project_driver.project.taxonomy[canals].synonyms == ("Navigations",)


def test_a_revised_taxonomy_is_loaded_only_after_confirmation(project_driver, tmp_path):
    project_driver.window.action_registry.save_taxonomy.trigger()
    project_driver.select_path(saved := tmp_path / "subjects.csv")
    project_driver.wait_until_idle()
    assert len(read_taxonomy(saved).taxonomy) == 25
    saved.write_text(saved.read_text("utf-8").replace("Canals", "Waterways"), "utf-8")
    for answer, expected in (("Cancel", "Canals"), ("Replace", "Waterways")):
        project_driver.drop_payload(project_driver.window, [saved])
        project_driver.click_button(project_driver.wait_for_dialog(TaxonomyDiffDialog), answer)
        project_driver.wait_until_idle()
        assert f"Transport > {expected}" in get_category_paths(project_driver)


def test_collapsed_branches_stay_collapsed_after_an_edit(project_driver):
    def get_transport_index():
        return project_driver.tree.taxonomy_model.find_index([project_driver.get_category_id("Transport")])

    project_driver.open_category("Transport")
    project_driver.press_keys("Left", "F2")
    project_driver.submit_text("Transport ")
    project_driver.window.action_registry.never_suggest.trigger()
    assert not project_driver.tree.isExpanded(get_transport_index()) and project_driver.tree.isExpanded(
        get_transport_index().siblingAtRow(0)
    )


def test_a_category_with_two_parents_shows_under_both(project_driver, qtmodeltester):
    load_categories(project_driver, [Category("a", "A"), Category("b", "B"), Category("c", "C", ("a", "b"))])
    model = project_driver.tree.taxonomy_model
    assert [model.find_index([parent, "c"]).data() for parent in "ab"] == ["C", "C"]
    qtmodeltester.check(model)


def test_categories_are_ordered_by_name_or_size_on_request(project_driver):
    def get_top_categories():
        return [
            project_driver.project.taxonomy[category_id] for category_id in project_driver.tree.taxonomy_model.root_ids
        ]

    project_driver.window.action_registry.category_orders["name"].trigger()
    assert get_top_categories() == sorted(get_top_categories(), key=lambda category: category.label)
    project_driver.window.action_registry.category_orders["size"].trigger()
    sizes = [
        sum(browsing.get_category_counts(project_driver.project, category.id)) for category in get_top_categories()
    ]
    assert sizes == sorted(sizes, reverse=True) and len(set(sizes)) > 1


def test_a_long_flat_list_is_fetched_in_batches_and_a_new_category_is_selected(project_driver):
    load_categories(project_driver, [Category(f"c{index}", f"Heading {index}") for index in range(5 * ROW_BATCH_SIZE)])
    model = project_driver.tree.taxonomy_model
    assert model.rowCount() <= 2 * ROW_BATCH_SIZE
    before = model.rowCount()
    project_driver.tree.scrollToBottom()
    project_driver.wait_until(lambda: model.rowCount() > before)
    assert model.index(before, 0).data().startswith("Heading")
    project_driver.press_keys("Ctrl+Shift+N")
    project_driver.submit_text("Zithers")
    assert project_driver.tree.get_selected_ids() == ["Zithers"]


def test_a_long_branch_is_fetched_in_batches_and_keeps_its_rows_after_an_edit(project_driver):
    children = [Category(f"c{index}", f"Heading {index}", ("long",)) for index in range(2 * ROW_BATCH_SIZE + 1)]
    load_categories(
        project_driver,
        [Category("long", "Long"), *children, *(Category(f"t{index}", f"Top {index}") for index in range(100))],
    )
    tree, model = project_driver.tree, project_driver.tree.taxonomy_model
    tree.expand(branch := model.find_index(["long"]))
    for row_count in (ROW_BATCH_SIZE, 2 * ROW_BATCH_SIZE):
        assert model.rowCount(branch) == row_count
        tree.scrollTo(model.index(row_count - 1, 0, branch))
        project_driver.wait_until(lambda row_count=row_count: model.rowCount(branch) > row_count)
    selected_paths = [("long", model.get_category_id(model.index(row, 0, branch))) for row in (3, 2 * ROW_BATCH_SIZE)]
    tree.select_paths(selected_paths)
    editing.edit_category(project_driver.project, "t1", label="Renamed")
    assert model.rowCount(model.find_index(["long"])) == len(children)
    assert tree.get_selected_paths() == selected_paths


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        (Category("PR", "English literature"), "PR  English literature"),
        (Category("x", "Agriculture", notation="A"), "A  Agriculture"),
        (Category("x", "004 Computing", notation="004"), "004 Computing"),
        (Category("USA", "USA"), "USA"),
        (Category("17", "Canals"), "Canals"),
        (Category("acq", "Mergers"), "Mergers"),
        (Category("x", "Abscess", notation="C01.830.025"), "Abscess"),
    ],
)
def test_display_name_prefixes_a_short_informative_notation(category, expected):
    assert format_display_name(category, 8) == expected


def test_label_language_is_selected_from_the_menu(project_driver, tmp_path, qtbot):
    project, path = project_driver.project, tmp_path / "subjects.csv"
    path.write_text("id,label_en,label_de\nlock,Locks,Schleusen\nweir,Weirs,Wehre\n")
    revising.apply_revision(project, revising.read_revision(project, path))
    project_driver.window.action_registry.select_label_language.trigger()
    dialog = project_driver.wait_for_dialog(QInputDialog)
    assert dialog.comboBoxItems() == ["As the documents", "English", "German"]
    dialog.setTextValue("German")
    dialog.accept()
    qtbot.waitUntil(lambda: project.taxonomy["lock"].label == "Schleusen")


def test_locked_vocabulary_offers_no_new_category(project_driver):
    actions = project_driver.window.action_registry
    actions.lock_vocabulary.trigger()
    project_driver.wait_until_idle()
    assert actions.lock_vocabulary.isChecked() and not actions.add_category.isEnabled()
    project_driver.press_keys("F")
    picker = project_driver.wait_for_dialog()
    project_driver.type_text(picker.search_field, "Zzyzx")
    assert picker.match_list.count() == 0
    picker.reject()
