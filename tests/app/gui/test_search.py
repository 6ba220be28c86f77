from PySide6.QtCore import QPoint

from pressmark.documents import Document
from pressmark.project import browsing
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.views.inspector.document_preview import DocumentPreview
from pressmark_app.gui.widgets.text_delegates import COUNTS_ROLE


def click_header(driver, column):
    header = driver.table.header
    driver.click(header.viewport(), QPoint(header.sectionViewportPosition(COLUMNS.index(column)) + 15, 8))


def test_each_list_count_matches_its_row_count(project_driver):
    project_driver.press_keys("L")
    for name, item in project_driver.project_view.filter_list.items_by_name.items():
        if item.isHidden():
            continue
        project_driver.open_list(name)
        assert (
            len(project_driver.listed_keys) == int(item.data(COUNTS_ROLE)[0] or 0) == project_driver.list_counts[name]
        )
        assert project_driver.project_view.document_pane.empty_state.isVisible() == (not project_driver.listed_keys)


def test_search_finds_words_of_the_text_and_offers_to_look_everywhere(project_driver):
    pane = project_driver.project_view.document_pane
    project_driver.open_list("later")
    project_driver.type_text(pane.search_field, "weavers")
    project_driver.wait_until(lambda: pane.view.search)
    project_driver.click_button(pane.empty_state, "Search all documents")
    documents = [
        browsing.read_document(project_driver.project, document_key) for document_key in project_driver.listed_keys
    ]
    assert documents and all("weavers" in f"{document.title} {document.text}".lower() for document in documents)
    assert any("weavers" not in document.title.lower() for document in documents)


def test_clicking_a_header_sorts_and_clicking_again_reverses(project_driver):
    def get_years():
        return [project_driver.get_row(row).details["date"][:4] for row in range(len(project_driver.listed_keys))]

    click_header(project_driver, "date")
    assert get_years() == sorted(get_years())
    click_header(project_driver, "date")
    assert get_years() == sorted(get_years(), reverse=True)
    click_header(project_driver, "probability")
    probabilities = [
        project_driver.get_row(row).suggestions[0].probability for row in range(len(project_driver.listed_keys))
    ]
    assert probabilities == sorted(probabilities, reverse=True)
    click_header(project_driver, "categories")
    names = [
        project_driver.get_row(row).suggestions[0].category.label for row in range(len(project_driver.listed_keys))
    ]
    assert names == sorted(names)


def test_only_the_details_that_records_have_get_a_column(project_driver):
    visible_columns = {name for row, name in enumerate(COLUMNS) if not project_driver.table.isColumnHidden(row)}
    assert {"date", "shelfmark"} <= visible_columns and "isbn" not in visible_columns


def test_category_counts_match_the_filed_and_suggested_rows(project_driver):
    project_driver.open_category("Transport")
    filed, suggested = map(int, project_driver.tree.currentIndex().data(COUNTS_ROLE))
    assert len(project_driver.listed_keys) == filed + suggested and suggested > 0
    box = project_driver.project_view.document_pane.suggested_check_box
    project_driver.click(box, QPoint(8, box.height() // 2))
    assert len(project_driver.listed_keys) == filed
    assert {"Railways", "Canals"} <= set().union(*map(project_driver.get_labels, range(filed)))


def test_category_search_filters_the_tree_and_enter_opens_the_best_match(project_driver):
    project_driver.press_keys("Ctrl+Shift+F")
    project_driver.type_text(project_driver.project_view.taxonomy_pane.search_field, "fishi")
    project_driver.press_keys("Return")
    assert (
        project_driver.project_view.document_pane.title_label.text() == "Fishing"
        and project_driver.tree.taxonomy_model.rowCount() < 4
    )


def get_highlighted_texts(preview):
    return [selection.cursor.selectedText() for selection in preview.extraSelections()]


def test_the_preview_escapes_markup_and_highlights_whole_words_in_any_script(qtbot):
    qtbot.addWidget(preview := DocumentPreview())
    preview.show_document(Document("1", "<b>Corn</b> 😀", {"body": "Popcorn, CORN-oil and C++.\nÜbel 図書館の本"}))
    preview.highlight_words(["corn", "corn oil", "c++", "übel", "図書"])
    assert preview.toPlainText().startswith("<b>Corn</b>")
    assert get_highlighted_texts(preview) == ["Corn", "CORN-oil", "C++", "Übel", "図書"]


def test_a_long_text_is_truncated_until_the_link_is_clicked(qtbot):
    qtbot.addWidget(preview := DocumentPreview())
    preview.show_document(Document("1", "Long", {"body": "word " * 5000 + "finis"}))
    assert "finis" not in preview.toPlainText()
    preview.anchorClicked.emit("all")
    qtbot.waitUntil(lambda: "finis" in preview.toPlainText())
    assert preview.toPlainText().split() == ["Long", *["word"] * 5000, "finis", "Record", "1", "in"]
