"""The dialog for automatic sorting: the choice of a precision, a spot check, and its result."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialogButtonBox, QPushButton, QSlider, QSpinBox, QStackedWidget, QWidget

from pressmark.progress import Progress
from pressmark.project import Project, automatic, learning
from pressmark.project.schemes import qualify_title
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.dialogs.spot_check_page import SpotCheckPage
from pressmark_app.gui.session.task_runner import TaskRunner
from pressmark_app.gui.widgets import basic
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label, format_count, show_errors

MIN_PRECISION, DEFAULT_PRECISION, MAX_PRECISION = 50, 90, 99  # per cent


class AutoSortDialog(BaseDialog):
    """Each answer is saved as a decision at once; the filing is one undo step."""

    def __init__(self, project: Project, task_runner: TaskRunner, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(qualify_title(project, self.tr("Sort automatically")))
        self._project, self._task_runner = project, task_runner
        self.spot_check: automatic.SpotCheck | None = None
        self._candidate_count = 0
        self.question_page, self._pages = SpotCheckPage(), QStackedWidget()
        self._setup_page, self._result_page = self._create_setup_page(), self._create_result_page()
        for page in (self._setup_page, self.question_page, self._result_page):
            self._pages.addWidget(page)
        self.body.addWidget(self._pages)
        self.primary_button = self.add_primary_button(self.tr("Check a sample"), self._start_check_or_file)
        self.primary_button.setEnabled(False)
        self.back_button = QPushButton(self.tr("Undo answer (Backspace)"), autoDefault=False)
        self.back_button.hide()
        self.footer.insertWidget(0, self.back_button)
        self.back_button.clicked.connect(self._undo_answer)
        QShortcut(Qt.Key.Key_Backspace, self.back_button, self.back_button.click).setAutoRepeat(False)
        self.question_page.answered.connect(self._submit_answer)
        self.slider.setFocus()
        self.resize_to_text(76, 26)
        if learning.get_status(project) is learning.ModelStatus.STALE:
            # A stale model may be confident of labels that the user has removed since.
            self.forecast_label.setText(self.tr("Learning from your latest changes first…"))
            self._start_task(lambda progress: learning.refresh(project, progress), lambda _: self._enable_forecast())
        else:
            self._enable_forecast()

    def _create_setup_page(self) -> QWidget:
        self.precision_box = QSpinBox(minimum=MIN_PRECISION, maximum=MAX_PRECISION, value=DEFAULT_PRECISION, suffix="%")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(MIN_PRECISION, MAX_PRECISION)
        self.slider.setPageStep(5)
        self.slider.setValue(DEFAULT_PRECISION)
        self.slider.valueChanged.connect(self.precision_box.setValue)
        self.precision_box.valueChanged.connect(self.slider.setValue)
        for control in (self.precision_box, self.slider):
            control.setAccessibleName(self.tr("Precision"))
        prompt = create_label(self.tr("How many of the labels must be &right?"), wrap=False)
        prompt.setBuddy(self.precision_box)
        legend = [
            create_label(text, muted=True, wrap=False)
            for text in (self.tr("More documents"), self.tr("Fewer mistakes"))
        ]
        self.forecast_label, self.skipped_label = create_wrapping_heading(self.tr("Counting…"), 1.2), create_label()
        note = self.tr(
            "Before anything is filed, you judge a random sample of the suggestions: yes or no, at most {count}, and "
            "fewer if the result is clear sooner. Your answers set how sure a suggestion must be, and are kept as "
            "decisions."
        ).format(count=automatic.MAX_QUESTION_COUNT)
        layout = basic.create_vbox(page := QWidget(), spacing=6)
        layout.addLayout(basic.create_hbox(prompt, None, self.precision_box, margins=(0, 0, 0, 0)))
        layout.addWidget(self.slider)
        layout.addLayout(basic.create_hbox(legend[0], None, legend[1], margins=(0, 0, 0, 16)))
        for label in (self.forecast_label, self.skipped_label, create_label(note)):
            layout.addWidget(label)
        layout.addStretch()
        return page

    def _create_result_page(self) -> QWidget:
        self.result_label, self.details_label = create_wrapping_heading(scale=1.2), create_label()
        layout = basic.create_vbox(page := QWidget(), spacing=12)
        layout.addWidget(self.result_label)
        layout.addWidget(self.details_label)
        layout.addStretch()
        return page

    def _start_task[Result](
        self, function: Callable[[Progress], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Run `function` in place of this dialog's previous task, with the primary button disabled."""
        self.primary_button.setEnabled(False)
        self._task_runner.start_task(
            function, on_success, key=(id(self), "step"), owner=self, on_error=self.error_label.set_message
        )

    def _enable_forecast(self) -> None:
        self.precision_box.valueChanged.connect(self._update_forecast)
        self._update_forecast()

    def _update_forecast(self) -> None:
        project, precision = self._project, self.precision_box.value() / 100
        self._start_task(lambda progress: automatic.preview_sorting(project, precision, progress), self._show_forecast)

    def _show_forecast(self, preview: automatic.SortingPreview) -> None:
        self._candidate_count = preview.candidate_count
        self.primary_button.setEnabled(preview.candidate_count > 0)
        if not preview.pending_count:
            template = self.tr("No document is waiting: each has a label, is done, or was put off until later.")
        elif not learning.get_methods(self._project):
            template = self.tr("Pressmark has not been trained yet. Train it first.")
        elif not preview.candidate_count:
            template = self.tr("No suggestion is sure enough yet. Sort more documents yourself first.")
        elif preview.document_count:
            template = self.tr("By your examples, about {filed:,} of {pending:,} unsorted documents could be filed.")
        else:
            template = self.tr("Your examples cannot tell how many of {pending:,} could be filed. A sample can.")
        self.forecast_label.setText(template.format(filed=preview.document_count, pending=preview.pending_count))
        skipped_counts = {
            self.tr("Left to you, because you passed them over: {count:,}."): preview.passed_over_count,
            self.tr("Left to you, as a kind that nobody has sorted: {count:,}."): preview.out_of_distribution_count,
        }
        self.skipped_label.setText(
            " ".join(text.format(count=count) for text, count in skipped_counts.items() if count)
        )

    def _start_check_or_file(self) -> None:
        project, precision, spot_check = self._project, self.precision_box.value() / 100, self.spot_check
        if spot_check:
            self.run_and_accept(self._task_runner, lambda _: spot_check.file_documents())
        else:
            self._start_task(
                lambda progress: automatic.SpotCheck(project, precision, progress=progress), self._begin_check
            )

    def _begin_check(self, spot_check: automatic.SpotCheck) -> None:
        self.spot_check = spot_check
        self.primary_button.setText(self.tr("Sort"))
        self.button_box.button(QDialogButtonBox.StandardButton.Cancel).setText(self.tr("Close"))
        self.back_button.show()
        self._show_step(spot_check)

    def _submit_answer(self, is_correct: bool) -> None:
        self._change_answers(lambda spot_check: spot_check.answer_question(is_correct))

    def _undo_answer(self) -> None:
        self._change_answers(automatic.SpotCheck.undo_answer)

    def _change_answers(self, change: Callable[[automatic.SpotCheck], None]) -> None:
        """Apply `change` on the GUI thread, so that each key press answers the question that is on the screen."""
        if self.spot_check:
            with show_errors(self):
                change(self.spot_check)
            self._show_step(self.spot_check)

    def _show_step(self, spot_check: automatic.SpotCheck) -> None:
        question, answers = spot_check.question, spot_check.answers
        self.back_button.setEnabled(bool(answers))
        self.primary_button.setEnabled(False)
        self._pages.setCurrentWidget(self.question_page if question else self._result_page)
        if question:
            max_count = min(automatic.MAX_QUESTION_COUNT, self._candidate_count)
            self.question_page.show_question(question, len(answers) + 1, max_count)
        else:
            self._show_result(spot_check)

    def _show_result(self, spot_check: automatic.SpotCheck) -> None:
        preview, estimate, answers = spot_check.preview_sorting(), spot_check.estimate_precision(), spot_check.answers
        template = self.tr("You found {correct} of {count} suggestions right. Your answers are saved.")
        paragraphs = [template.format(correct=sum(answers), count=len(answers))]
        if estimate and preview.document_count:
            heading = format_count(
                preview.document_count,
                self.tr("1 document would be filed"),
                self.tr("{count} documents would be filed"),
            )
            template = self.tr(
                "Suggestions from {0.threshold:.0%} up are filed. About {0.precision:.0%} of them are right; the 80% "
                "interval is {0.lower_bound:.0%} to {0.upper_bound:.0%}."
            )
            note = self.tr(
                "These labels are marked as automatic, and Pressmark does not learn from them until you accept them. "
                "Undo takes them all off again."
            )
            paragraphs += [template.format(estimate), note]
            self.primary_button.setEnabled(True)
            self.primary_button.setFocus()
        elif estimate or len(answers) == preview.candidate_count:
            heading = self.tr("You have judged all that could be filed")
        else:
            heading = self.tr("Nothing can be filed at {precision}%").format(precision=self.precision_box.value())
            paragraphs.append(self.tr("Ask for less, or sort more documents yourself first."))
        self.result_label.setText(heading)
        self.details_label.setText("\n\n".join(paragraphs))
