"""Benchmark of each GUI feature on generated collections of increasing size.

python -m tests.benchmarks.growth_window [PART...] [SHAPE...] [--keep FOLDER]

Each cell gives the milliseconds from the key press or click until the result is painted and, in brackets, the longest
stall of the event loop until all resulting background tasks have finished. The shapes are those of growth_project.
The benchmark uses the display if there is one.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QPushButton
from tests.benchmarks import growth
from tests.benchmarks.growth import bind_arguments

from pressmark.project import Project, browsing
from pressmark_app.gui import launch
from pressmark_app.gui.views.documents.model import COLUMNS
from pressmark_app.gui.widgets import drag_and_drop, file_dialogs, user_settings
from pressmark_app.gui.widgets.forms import select_combo_value

RESULTS = growth.ResultTable()
STARTUP_SCRIPT = """
import sys
from PySide6.QtCore import QSettings
from pressmark_app import cli
from pressmark_app.gui import launch
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
launch.require_display()
launch.open_window().repaint()
print(flush=True)
"""


def run_event_loop_until(condition, action=lambda: None):
    """Call `action` in the event loop and run the loop until `condition()` is true; return the timer's tick times."""
    loop, timer, tick_times = QEventLoop(), QTimer(interval=3, timerType=Qt.TimerType.PreciseTimer), []

    def record_tick():
        tick_times.append(time.perf_counter())
        if len(tick_times) == 1:
            action()
        elif len(tick_times) > 2 and condition():  # the previous iteration has painted the result
            loop.quit()

    timer.timeout.connect(record_tick)
    timer.start()
    loop.exec()
    return tick_times


def get_open_dialog():
    return next(
        (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QDialog) and widget.isVisible()),
        None,
    )


def click_dialog_button(text):
    next(
        button for button in get_open_dialog().findChildren(QPushButton) if button.text().replace("&", "") == text
    ).click()


def submit_text(text, field=None):
    field = field or get_open_dialog().findChild(QLineEdit)
    field.setText(text)
    QTest.keyClick(field, Qt.Key.Key_Return)


class WindowBenchmark:
    def __init__(self, window, collection, path):
        self.window, self.actions, self.collection, self.path = window, window.action_registry, collection, path

    @property
    def project_view(self):
        return self.window.project_view

    @property
    def table(self):
        return self.project_view.document_pane.table

    def is_idle(self):
        return not self.window.task_runner.is_busy

    def run_actions(self, *actions):
        for action in actions:
            run_event_loop_until(self.is_idle, action)

    def time_actions(self, feature, *actions, is_done=None):
        """Record the latency of each action: until `is_done()`, or by default until only audit tasks remain."""
        seconds, stalls = [], []
        for action in actions:
            tick_times = run_event_loop_until(is_done or self._is_idle_except_audit, action)
            seconds.append(tick_times[-1] - tick_times[0])
            stalls += [later - earlier for earlier, later in pairwise(tick_times + run_event_loop_until(self.is_idle))]
        RESULTS.record_timing(feature, seconds, stalls)

    def _is_idle_except_audit(self):
        audit_controller = self.project_view and self.project_view.findings_bar.audit_controller
        return all(audit_controller and task.owner is audit_controller for task in self.window.task_runner._tasks)

    def time_with_undo(self, feature, action):
        """Time `action`, then its undo and redo, and leave it undone."""
        previous_snapshot = self.project_view.project.snapshot
        self.time_actions(feature, action)
        assert self.project_view.project.snapshot is not previous_snapshot, f"{feature} changed nothing"
        self.time_actions(f"{feature}: undo, redo", *[self.actions.undo.trigger, self.actions.redo.trigger])
        self.run_actions(self.actions.undo.trigger)

    def time_cancellation(self, feature, start, cancel, delays):
        """Record the worst latency of `cancel`, called after each of `delays` (in seconds) from `start`."""
        seconds = []
        for delay in delays:
            deadline = time.perf_counter() + delay
            run_event_loop_until(lambda deadline=deadline: time.perf_counter() > deadline, start)
            if self._is_idle_except_audit():
                break
            tick_times = run_event_loop_until(self._is_idle_except_audit, cancel)
            seconds.append(tick_times[-1] - tick_times[0])
        self.run_actions(lambda: None)
        if seconds:
            RESULTS.record_timing(f"cancel {feature}, at worst", [max(seconds)])

    def time_opening(self, path):
        self.run_actions(self.actions.close_project.trigger)
        self.time_actions("open", partial(self.window.open_project, path), is_done=lambda: self.project_view)

    def time_browsing(self):
        pane = self.project_view.document_pane
        filter_edit = self.project_view.taxonomy_pane.search_field
        taxonomy = self.project_view.project.taxonomy
        press_down, ascending = partial(QTest.keyClick, self.table, Qt.Key.Key_Down), Qt.SortOrder.AscendingOrder
        self.time_actions("select a document", *[press_down] * 5, is_done=lambda: True)
        self.time_actions("select, with the explanation", *[press_down] * 5)
        if "Show the whole text" in (preview := self.project_view.inspector_pane.preview).toPlainText():
            show_full_text = partial(preview.anchorClicked.emit, QUrl("all"))
            self.time_actions(
                "show the whole text", show_full_text, is_done=lambda: not preview._append_timer.isActive()
            )
        self.time_actions("open a list", *bind_arguments(pane.open_list, [*browsing.LISTS, "all"]))
        self.time_actions("select a sorted document", *[press_down] * 3)
        queries = (*growth.make_search_queries(self.project_view.project, 1).values(), "b d f g k", "")
        self.time_actions("search", *bind_arguments(partial(submit_text, field=pane.search_field), queries))
        self.time_actions(
            "sort",
            *bind_arguments(
                lambda column: self.table.header.setSortIndicator(column, ascending), [*range(len(COLUMNS)), -1]
            ),
        )
        self.time_actions(
            "open a category",
            *bind_arguments(self.project_view.taxonomy_pane.tree.category_selected.emit, list(taxonomy.index)[:3]),
        )
        self.time_actions("find a category", *bind_arguments(filter_edit.setText, ("b", "ba", "bak", "baki", "")))
        self.time_actions(
            "reveal a category", partial(self.project_view.taxonomy_pane.reveal_category, taxonomy.categories[-1].id)
        )
        self.run_actions(filter_edit.clear, pane.open_list)
        self.time_actions("select all", self.actions.select_all.trigger)
        self.run_actions(partial(self.table.select_rows, self.table.get_selected_rows()[:10_000], 0))
        self.time_actions("copy up to 10,000 titles", self.actions.copy_titles.trigger)

    def time_filing(self):
        actions, leaf = self.actions, self.project_view.project.taxonomy.categories[-1]
        self.run_actions(partial(self.project_view.document_pane.open_list, "review"))
        self.time_actions("accept, and go on", *[actions.accept.trigger] * 5, is_done=lambda: True)
        self.time_actions("undo one", *[actions.undo.trigger] * 5, is_done=lambda: True)
        self.time_actions("open the picker", actions.file_documents.trigger)
        self.time_actions(
            "type in the picker", *bind_arguments(get_open_dialog().search_field.setText, ("b", "ba", "bak", "baki"))
        )
        self.time_with_undo("file one", partial(submit_text, leaf.id))
        self.run_actions(actions.select_all.trigger, actions.file_documents.trigger)
        self.time_with_undo("file all", partial(submit_text, leaf.id))
        self.run_actions(actions.select_all.trigger)
        self.time_with_undo("accept all", actions.accept.trigger)
        self.run_actions(actions.select_all.trigger, actions.remove_documents.trigger)
        self.time_with_undo("remove all", partial(click_dialog_button, "Remove"))

    def time_taxonomy_editing(self):
        actions, pane = self.actions, self.project_view.taxonomy_pane
        ids, largest, last = growth.select_categories_to_edit(self.project_view.project)
        self.run_actions(partial(self.project_view.document_pane.open_list, "review"))
        for feature, action, confirm in (
            ("add a category", actions.add_subcategory, partial(submit_text, "Added")),
            ("rename", actions.rename_category, partial(submit_text, "Renamed")),
            ("move a category", actions.move_category, partial(submit_text, ids[1])),
            ("merge", actions.merge_category, partial(submit_text, ids[1])),
            ("delete a category", actions.delete_category, partial(click_dialog_button, "Delete")),
        ):
            self.run_actions(partial(pane.reveal_category, largest), action.trigger)
            self.time_with_undo(feature, confirm)
        payload = drag_and_drop.CategoryPayload(last, None)
        self.time_with_undo("move a tenth", partial(pane.tree.categories_dropped.emit, payload, ids[1]))
        self.run_actions(pane.search_field.clear)
        self.time_actions("select all categories", pane.tree.selectAll)
        self.time_actions("ask to delete them", actions.delete_category.trigger)
        self.time_with_undo("delete them", partial(click_dialog_button, "Delete"))
        self.time_actions("preview a new version", partial(self.window.open_paths, [self.collection.revised_taxonomy]))
        self.time_with_undo("load a new version", partial(click_dialog_button, "Replace"))

    def time_decision_settings(self):
        actions, method_box = self.actions, self.project_view.inspector_pane.explanation_pane.method_box
        self.run_actions(partial(self.project_view.document_pane.open_list, "review"))

        def switch_method(method):
            select_combo_value(method_box, method)
            method_box.activated.emit(method_box.currentIndex())

        self.time_actions("another method", *bind_arguments(switch_method, ("lc2", "svm", "mudof", "lc1", "vote")))
        self.time_actions("undo that", *[actions.undo.trigger] * 5)
        self.time_actions("open Settings", actions.edit_settings.trigger)
        get_open_dialog().choice_editors.rule_buttons["rcut"].click()
        self.time_with_undo("another threshold", partial(click_dialog_button, "Save"))
        self.time_actions("open Sort automatically", actions.sort_automatically.trigger)
        self.time_actions("try a precision", *bind_arguments(get_open_dialog().slider.setValue, (99, 80, 50)))
        self.time_with_undo("sort automatically", partial(click_dialog_button, "Sort"))
        self.time_actions("open Quality", actions.show_quality.trigger)
        self.time_actions(
            "turn its pages", *bind_arguments(self.project_view.quality_tab.tabs.setCurrentIndex, (1, 2, 3, 4, 0))
        )
        self.run_actions(actions.show_sorting.trigger)

    def time_audit(self):
        for name, action in (("mistakes", self.actions.correct_finding), ("duplicates", self.actions.dismiss_finding)):
            self.time_actions(f"list {name}", partial(self.project_view.document_pane.open_list, name))
            if action.isEnabled():
                self.time_with_undo(f"settle one of the {name}", action.trigger)

    def time_export(self):
        self.run_actions(partial(self.project_view.document_pane.open_list, "review"))
        first_tenth = range(len(self.project_view.project.snapshot.documents) // 10)
        self.run_actions(
            self.actions.select_all.trigger,
            lambda: self.table.select_rows(self.table.get_selected_rows()[first_tenth], 0),
        )
        for feature, export_format, scope, components in (
            ("export as CSV", "csv", "all", False),
            ("export a tenth as xlsx", "xlsx", "selected", False),
            ("export a tenth with components", "csv", "selected", True),
            ("export a tenth as folders", "folders", "selected", False),
        ):
            self.time_actions("open Export, with its preview", self.actions.export.trigger)
            export_dialog = get_open_dialog()
            path = self.path.parent if export_format == "folders" else self.path.with_suffix(f".{export_format}")
            export_dialog.options_form.label_kind_boxes["suggested"].setChecked(True)
            export_dialog.options_form.components_box.setChecked(components)
            select_combo_value(export_dialog.options_form.format_box, export_format)
            self.run_actions(partial(select_combo_value, export_dialog.options_form.scope_box, scope))
            self.time_actions(feature, partial(run_with_stubbed_file_dialog, path, export_dialog.export_button.click))
            self.run_actions(get_open_dialog().close)

    def time_import(self):
        window, collection, new_path = self.window, self.collection, self.path.with_name("new.pressmark")
        Project.create(new_path).close()
        self.run_actions(partial(window.open_project, new_path))
        self.time_actions("load the taxonomy", partial(window.open_paths, [collection.taxonomy]))
        self.time_actions(
            "preview an import", partial(self.project_view.import_queue.enqueue_with_options, [collection.records])
        )
        self.run_actions(get_open_dialog().reject)
        start_import = partial(window.open_paths, [collection.records])
        self.time_cancellation("an import", start_import, window.status_bar.cancel_button.click, (0.05, 1, 3, 6))
        if len(self.project_view.project.snapshot.documents):  # the import finished before the cancellation
            self.run_actions(self.actions.undo.trigger)
        self.time_actions("import", start_import)
        self.time_actions("show its report", self.actions.show_import_report.trigger)
        self.run_actions(get_open_dialog().reject)
        self.time_actions("import: undo, redo", self.actions.undo.trigger, self.actions.redo.trigger)
        self.time_actions("import again, accepting meanwhile", partial(self.accept_during_task, start_import))
        self.time_actions("import ten more", partial(window.open_paths, [collection.extra_records]))
        self.time_opening(self.path)

    def time_training(self):
        self.time_cancellation(
            "training", self.actions.train.trigger, self.window.status_bar.cancel_button.click, (0.3, 2, 5)
        )
        self.run_actions(partial(self.project_view.document_pane.open_list, "review"))
        self.time_actions("train, accepting meanwhile", partial(self.accept_during_task, self.actions.train.trigger))

    def accept_during_task(self, start):
        """Call `start`, and accept two documents per second until its task finishes."""
        timer = QTimer(self.window, interval=500)
        timer.timeout.connect(
            lambda: self.actions.accept.trigger() if self.window.task_runner.visible_tasks else timer.deleteLater()
        )
        timer.start()
        start()

    def time_saving(self):
        copy_path = self.path.with_name("copy.pressmark")
        self.time_actions("Save as", partial(run_with_stubbed_file_dialog, copy_path, self.actions.save_as.trigger))
        self.run_actions(self.actions.accept.trigger)
        self.time_actions("close", self.actions.close_project.trigger)


def run_with_stubbed_file_dialog(path, action):
    """Replace the file dialogs with stubs that select `path`, then call `action`."""
    file_dialogs.select_save_path = (
        lambda parent, title, default_stem, file_types, on_selected, initial_directory=None: on_selected(path)
    )
    file_dialogs.select_directory = lambda parent, title, on_selected: on_selected([path])
    action()


PARTS = {
    "start": None,
    "browse": WindowBenchmark.time_browsing,
    "file": WindowBenchmark.time_filing,
    "edit": WindowBenchmark.time_taxonomy_editing,
    "decide": WindowBenchmark.time_decision_settings,
    "audit": WindowBenchmark.time_audit,
    "export": WindowBenchmark.time_export,
    "import": WindowBenchmark.time_import,
    "train": WindowBenchmark.time_training,
    "save": WindowBenchmark.time_saving,
}


def time_startup(settings_directory):
    seconds = []
    for _ in range(3):
        start_time = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", STARTUP_SCRIPT, settings_directory], stdout=subprocess.PIPE
        ) as process:
            assert process.stdout.readline()
            seconds.append(time.perf_counter() - start_time)
    RESULTS.record_timing("window up, from a new process", seconds)


def exit_on_exception(*exception_info):
    """Print the exception and exit. Qt would continue, and a failed task would be measured as a fast one."""
    sys.__excepthook__(*exception_info)
    os._exit(1)


def main():
    arguments = growth.parse_arguments(__doc__, PARTS)
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as settings_directory:
        if "start" in arguments.parts:
            RESULTS.shape = arguments.shapes[0]
            time_startup(settings_directory)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings_directory)
        sys.excepthook = exit_on_exception
        window = launch.open_window()
        window.resize(1366, 740)
        user_settings.set_value("keep learning", False)
        for RESULTS.shape in arguments.shapes:
            with growth.prepare_workspace(RESULTS.shape, arguments.keep) as (collection, path):
                benchmark = WindowBenchmark(window, collection, path)
                benchmark.time_opening(path)
                for part in filter(None, map(PARTS.get, arguments.parts)):
                    part(benchmark)
                benchmark.run_actions(window.action_registry.close_project.trigger)
        window.close()
    RESULTS.print_table("ms (longest pause)", arguments.shapes)


if __name__ == "__main__":
    main()
