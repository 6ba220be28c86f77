import subprocess
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPalette
from tests.support.dialog_driver import (
    LEFT_BUTTON,
    click_button,
    click_header,
    click_row,
    get_column,
    get_headers,
    get_visible_text,
    replace_text,
    select_combo_item,
    select_tab,
)
from tests.support.project_helpers import TAXONOMY, add_documents, load_taxonomy, make_stories

from pressmark.evaluation.summary import MEASURES, summarize_evaluation
from pressmark.method_catalog import DESCRIPTIONS
from pressmark.project import Project, browsing, editing, filing, learning
from pressmark.settings import Choice
from pressmark_app.gui.views.quality.tab import QualityTab


@pytest.fixture
def show_quality_tab(task_runner, qtbot, wait_for_tasks):
    def show_tab(project):
        tab = QualityTab(project, task_runner)
        qtbot.addWidget(tab)
        tab.resize(1366, 640)
        tab.show()
        wait_for_tasks()
        return tab

    return show_tab


@pytest.fixture
def tab(show_quality_tab, project):
    return show_quality_tab(project)


def test_summary_matches_engine_summary(tab, project):
    assert all(
        line in get_visible_text(tab.summary_pane)
        for line in summarize_evaluation(learning.evaluate_model(project)).format_lines()
    )


def test_each_empty_state_shows_a_hint(show_quality_tab, wait_for_tasks, tmp_path):
    with Project.create(tmp_path / "new.pressmark") as project:
        tab = show_quality_tab(project)
        assert "Add documents" in get_visible_text(tab)
        load_taxonomy(project, TAXONOMY)
        add_documents(project, *make_stories(labelled_count=1))
        tab.refresh()
        assert "Once Pressmark has trained" in get_visible_text(tab)
        for labelled_count, expected_text in ((1, "Too few sorted documents"), (10, "The first suggestion is right")):
            add_documents(project, *make_stories(labelled_count=labelled_count))
            learning.refresh(project)
            tab.refresh()
            wait_for_tasks()
            assert expected_text in get_visible_text(tab)


def test_evaluation_runs_only_when_visible_and_inputs_changed(tab, project, task_runner):
    tab.refresh()
    assert not task_runner.is_busy
    tab.hide()
    learning.update_settings(project, choice=Choice("svm"))
    tab.refresh()
    assert not task_runner.is_busy
    tab.show()
    assert task_runner.is_busy


def test_categories_can_be_sorted_filtered_and_activated(tab, project, qtbot):
    table = tab.categories_page.table
    example_counts = [int(count) for count in get_column(table, "Examples")]
    assert example_counts == sorted(example_counts, reverse=True)
    click_header(table, "Category")
    assert get_column(table, "Category") == sorted(
        category.label for category in learning.evaluate_model(project).categories
    )
    replace_text(tab.categories_page.filter_edit, "canal")
    assert get_column(table, "Below") == ["Transport"]
    with qtbot.waitSignal(tab.category_activated) as activated:
        click_row(table, 0, double_click=True)
    assert project.taxonomy[activated.args[0]].label == "Canals"


def test_keyboard_search_selects_category_and_enter_activates_it(tab, project, qtbot):
    qtbot.keyClicks(tab.categories_page.table, "fis")
    with qtbot.waitSignal(tab.category_activated) as activated:
        qtbot.keyClick(tab.categories_page.table, Qt.Key.Key_Return)
    assert project.taxonomy[activated.args[0]].label == "Fishing"


def test_category_deleted_after_training_is_not_activated(tab, project, qtbot):
    replace_text(tab.categories_page.filter_edit, "canal")
    editing.delete_categories(project, [browsing.find_categories(project, "Canals")[0].id])
    with qtbot.assertNotEmitted(tab.category_activated):
        click_row(tab.categories_page.table, 0, double_click=True)


def test_selection_persists_after_retraining(tab, project, wait_for_tasks):
    table = tab.categories_page.table
    click_row(table, get_column(table, "Category").index("Sport"))
    sport_id = browsing.find_categories(project, "Sport")[0].id
    filing.file_documents(project, browsing.listed(project, browsing.View("unsorted"))[:10], sport_id)
    tab.refresh()
    assert tab.summary_pane.stale_label.isVisible()
    learning.refresh(project)
    tab.refresh()
    wait_for_tasks()
    assert not tab.summary_pane.stale_label.isVisible()
    assert table.currentIndex().row() == get_column(table, "Category").index("Sport") == 0


def test_methods_page_compares_describes_and_applies_methods(tab, project, wait_for_tasks):
    page, evaluation = select_tab(tab.tabs, "Methods"), learning.evaluate_model(project)
    assert get_column(page.table, "F1") == [
        f"{result.measures['micro_f1']:.1%}" for result in evaluation.methods.values()
    ]
    click_button(page.all_metrics_box)
    assert len(get_headers(page.table)) == 1 + len(MEASURES) == 1 + len(evaluation.methods["blend"].measures)
    row = get_column(page.table, "Method").index("Rocchio")
    assert DESCRIPTIONS["rocchio"].summary in get_column(page.table, "Method", Qt.ItemDataRole.ToolTipRole)[row]
    assert not tab.summary_pane.apply_button.isEnabled()
    click_row(page.table, row)
    wait_for_tasks()
    assert (tab.summary_pane.method_box.currentData(), project.choice.method) == ("rocchio", "blend")
    click_button(tab.summary_pane.apply_button)
    wait_for_tasks()
    assert project.choice.method == "rocchio"
    assert get_column(page.table, "Method")[row] == "Rocchio (in use)"


def test_displayed_method_follows_project_choice(tab, project, wait_for_tasks):
    select_combo_item(tab.summary_pane.method_box, "vote")
    for choice, expected_method in ((Choice("hand"), "lc1"), (Choice("hand", weights={"svm": 1}), "hand")):
        learning.update_settings(project, choice=choice)
        tab.refresh()
        wait_for_tasks()
        assert tab.summary_pane.method_box.currentData() == expected_method


def test_weights_match_displayed_method(tab, project, wait_for_tasks):
    table = select_tab(tab.tabs, "Weights").table
    select_combo_item(tab.summary_pane.method_box, "knn")
    wait_for_tasks()
    assert get_column(table, "Neighbours") == ["100%"] * len(project.taxonomy)
    assert set(get_column(table, "SVM")) == {"0%"}
    alphas = (get_column(table, name, Qt.ItemDataRole.BackgroundRole)[0].alpha() for name in ("Neighbours", "SVM"))
    assert next(alphas) > next(alphas) == 0


def test_mudof_coefficients_and_accuracy_are_displayed(tab, project):
    page, evaluation = select_tab(tab.tabs, "MUDOF"), learning.evaluate_model(project)
    displayed_values = [float(text.replace("−", "-")) for text in get_column(page.table, "Training examples")]
    assert displayed_values == pytest.approx(
        [coefficients["PosTr"] for coefficients in evaluation.mudof_coefficients.values()], abs=0.005
    )
    assert f"{evaluation.mudof_picked_best:.0%}" in page.note_label.text()


def test_threshold_selected_on_curve_gives_previewed_metrics(tab, project, wait_for_tasks, qtbot):
    page = select_tab(tab.tabs, "Precision and recall")
    qtbot.wait(10)
    position = page.plot.mapFromScene(page.plot.getViewBox().mapViewToScene(QPointF(0.2, 0.5)))
    qtbot.mouseClick(page.plot.viewport(), LEFT_BUTTON, pos=position)
    assert page.result_label.text().endswith(("19% found.", "20% found.", "21% found."))
    previewed_metrics = page.result_label.text().partition(": ")[2].rstrip(".")
    click_button(page.apply_button)
    wait_for_tasks()
    assert project.choice.threshold.startswith("scut:0.")
    assert page.plot.accessibleDescription() == f"Now: {previewed_metrics}"


def test_plot_follows_palette_changes(tab):
    page, palette = select_tab(tab.tabs, "Precision and recall"), QPalette(tab.palette())
    palette.setColor(QPalette.ColorRole.Base, QColor("#102030"))
    tab.setPalette(palette)
    assert page.plot.backgroundBrush().color().name() == "#102030"


def test_importing_tab_does_not_import_pyqtgraph_numba_or_scipy():
    code = "import sys, pressmark_app.gui.views.quality.tab; print({'pyqtgraph', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_precision_is_undefined_without_predictions(tab, project, wait_for_tasks):
    learning.update_settings(project, choice=Choice(min_precision=0.999))
    tab.refresh()
    wait_for_tasks()
    assert set(get_column(tab.categories_page.table, "Precision")) == {"–"}
    assert set(get_column(tab.categories_page.table, "Recall")) == {"0%"}
