"""The Quality tab: the summary pane beside the metric pages."""

from dataclasses import replace
from importlib import import_module

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from pressmark.progress import Progress
from pressmark.project import Project, learning
from pressmark.settings import Choice
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.views.quality.curve import CurvePage
from pressmark_app.gui.views.quality.summary import SummaryPane
from pressmark_app.gui.views.quality.tables import CategoriesPage, MethodsPage, MudofPage, WeightsPage
from pressmark_app.gui.views.quality.view_model import QualityViewModel, build_view_model
from pressmark_app.gui.widgets.basic import with_accessible_name
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label


class QualityTab(QStackedWidget):
    """Call `refresh` after any project change; it evaluates only if the tab is visible and its inputs changed."""

    category_activated = Signal(str)

    def __init__(self, project: Project, task_runner: TaskRunner, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(self.tr("Quality"))
        self._project, self._task_runner = project, task_runner
        self._view_model: QualityViewModel | None = None
        self._selected_method: str | None = None  # None displays the project's active method
        self._last_request: tuple[str, Choice, str | None] | None = None  # model id, choice, selected method
        self.notice_label, self.hint_label = create_wrapping_heading(scale=1.35), create_label(muted=True)
        self._busy_indicator = QProgressBar(maximum=0, textVisible=False)
        self.summary_pane = SummaryPane()
        self.categories_page, self.methods_page, self.curve_page = CategoriesPage(), MethodsPage(), CurvePage()
        self.weights_page, self.mudof_page = WeightsPage(), MudofPage()
        self.tabs = with_accessible_name(QTabWidget(documentMode=True), self.tr("Figures"))
        self.tabs.addTab(self.categories_page, self.tr("Categories"))
        self.tabs.addTab(self.methods_page, self.tr("Methods"))
        self.tabs.addTab(self.curve_page, self.tr("Precision and recall"))
        self.tabs.addTab(self.weights_page, self.tr("Weights"))
        self.tabs.addTab(self.mudof_page, self.tr("MUDOF"))
        self._notice_page, self._results_page = self._build_notice_page(), QWidget()
        layout = QHBoxLayout(self._results_page)
        layout.setContentsMargins(12, 12, 12, 8)
        layout.addWidget(self.summary_pane)
        layout.addWidget(self.tabs, 1)
        self.addWidget(self._notice_page)
        self.addWidget(self._results_page)

        self.tabs.currentChanged.connect(self._update_current_page)
        self.summary_pane.apply_button.clicked.connect(lambda: self._apply_choice(self._project.choice))
        self.curve_page.threshold_selected.connect(
            lambda rule: self._apply_choice(replace(self._project.choice, threshold=rule, min_precision=None))
        )
        for selector in (self.summary_pane, self.methods_page):
            selector.method_selected.connect(self._select_method)
        for page in (self.categories_page, self.weights_page):
            page.category_activated.connect(self._activate_category)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        model_id = learning.get_model_id(self._project)
        choice = self._project.choice
        status = learning.get_status(self._project)
        self.summary_pane.stale_label.setVisible(status is learning.ModelStatus.STALE)
        if self._last_request and self._last_request[1].method != choice.method:
            self._selected_method = None
        if model_id is None or status is learning.ModelStatus.EMPTY:
            self._task_runner.discard_by_key(self)
            self._last_request = None
            self._show_untrained_notice(status)
        elif self._last_request != (request := (model_id, choice, self._selected_method)):
            self._last_request = request
            project, method, previous = self._project, self._selected_method, self._view_model
            if previous is None:
                self._show_notice(
                    self.tr("Measuring…"), self.tr("Pressmark is trying its suggestions on your sorted documents.")
                )
                self._busy_indicator.show()

            def evaluate_model(progress: Progress) -> QualityViewModel | None:
                return build_view_model(project, choice, method, previous, progress)

            self._task_runner.start_task(
                evaluate_model, self._show_view_model, key=self, owner=self, on_error=self._show_error
            )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def _show_view_model(self, view_model: QualityViewModel | None) -> None:
        if view_model is None:
            self._show_notice(
                self.tr("Too few sorted documents to measure"),
                self.tr(
                    "Pressmark measures itself on documents whose categories are known. "
                    "Sort twenty or so, or add records that have categories, and the figures will appear here."
                ),
            )
            return
        is_first_result = self._view_model is None
        self._view_model = view_model
        self.summary_pane.show_view_model(view_model)
        self._update_current_page()
        self.setCurrentWidget(self._results_page)
        if is_first_result:
            # Preload pyqtgraph, whose import would block the first click on the curve page.
            self._task_runner.start_task(lambda _: import_module("pyqtgraph"), owner=self)

    def _update_current_page(self) -> None:
        page = self.tabs.currentWidget()
        if self._view_model and isinstance(page, CategoriesPage | MethodsPage | CurvePage | WeightsPage | MudofPage):
            page.show_view_model(self._view_model)

    def _select_method(self, name: str) -> None:
        self._selected_method = name
        self.refresh()

    def _apply_choice(self, choice: Choice) -> None:
        assert self._view_model
        project, choice = self._project, replace(choice, method=self._view_model.report.method)
        self._task_runner.start_task(
            lambda _: learning.update_settings(project, choice=choice), lambda _: self.refresh(), owner=self
        )

    def _activate_category(self, category_id: str) -> None:
        if category_id in self._project.taxonomy:  # it may have been deleted since the training
            self.category_activated.emit(category_id)

    def _show_error(self, message: str) -> None:
        self._show_notice(self.tr("The quality could not be measured"), message)

    def _show_untrained_notice(self, status: learning.ModelStatus) -> None:
        if status is learning.ModelStatus.EMPTY:
            hint = self.tr(
                "Add documents and a taxonomy. This page will then tell you how far to trust the suggestions."
            )
        else:
            hint = self.tr("Once Pressmark has trained, this page will tell you how far to trust the suggestions.")
        self._show_notice(self.tr("Nothing to measure yet"), hint)

    def _show_notice(self, notice: str, hint: str) -> None:
        self._view_model = None
        self._busy_indicator.hide()
        self.notice_label.setText(notice)
        self.hint_label.setText(hint)
        self.setCurrentWidget(self._notice_page)

    def _build_notice_page(self) -> QWidget:
        page = QWidget()
        column = QVBoxLayout()
        column.addStretch(2)
        for text_label in (self.notice_label, self.hint_label):
            text_label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            column.addWidget(text_label)
        column.addWidget(self._busy_indicator)
        column.addStretch(3)
        row = QHBoxLayout(page)
        row.addStretch(1)
        row.addLayout(column, 1)
        row.addStretch(1)
        return page
