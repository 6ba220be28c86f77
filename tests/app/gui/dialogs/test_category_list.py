from pressmark_app.gui.dialogs.category_list import CategoryListDialog


def test_pasted_list_is_previewed_and_added_below_selected_category(project_driver, qtbot):
    project_driver.open_category("Transport")
    project_driver.window.action_registry.add_category_list.trigger()
    dialog = project_driver.window.findChild(CategoryListDialog)
    assert not dialog.add_button.isEnabled()
    dialog.text_edit.setPlainText("Aviation\n\tAirships\n\tGliders\nCycling")
    qtbot.waitUntil(lambda: dialog.preview_tree.topLevelItemCount() == 2)
    assert dialog.preview_tree.topLevelItem(0).childCount() == 2
    dialog.parent_box.setCurrentIndex(1)
    dialog.add_button.click()
    qtbot.waitUntil(lambda: project_driver.tree.get_selected_ids() == ["Aviation"])
    assert project_driver.project.taxonomy.format_path("Gliders") == "Transport > Aviation > Gliders"
