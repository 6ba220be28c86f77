"""The import report: files read, skipped and repaired, and labels without an exact match in the taxonomy."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from pressmark.label_matching.report import LabelReport
from pressmark.project.importing import ImportResult
from pressmark.readers import Problem, ProblemKind, Report
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.widgets.forms import create_wrapping_heading
from pressmark_app.gui.widgets.message_boxes import create_label
from pressmark_app.gui.widgets.sortable_table import Column
from pressmark_app.gui.widgets.table_tabs import TableTabs


class ImportReportDialog(BaseDialog):
    """`result` is the result of an import, or the label reports from loading a taxonomy or selecting a scheme."""

    restore_removed_requested = Signal()
    restore_withdrawn_requested = Signal(object)  # the ImportResult

    def __init__(self, result: ImportResult | Sequence[LabelReport], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        import_result = result if isinstance(result, ImportResult) else None
        label_reports = result.label_reports if isinstance(result, ImportResult) else result
        read_report = import_result and import_result.read_report
        self.setWindowTitle(self.tr("Import report") if import_result else self.tr("Label report"))
        summary = [
            *(import_result.format_lines()[:1] if import_result else []),
            *([f"{read_report.format_summary()}."] if read_report else []),
            *(report.format_lines()[0] for report in label_reports),
        ] or [self.tr("The records have no labels of their own.")]
        self.body.addWidget(create_wrapping_heading(summary[0], 1.2))
        if summary[1:]:
            self.body.addWidget(create_label("\n".join(summary[1:])))

        self.tabs = TableTabs(self.tr("Details"))
        self._common_directory = _find_common_directory(read_report) if read_report else ""
        if read_report:
            self._add_problem_tabs(read_report)
        self._add_label_tabs(label_reports)
        if import_result:
            self._add_unresolved_id_tab(import_result)
        if read_report:
            self._add_file_tab(read_report)
        if self.tabs.count():
            self.body.addWidget(self.tabs, 1)
        directory_lines = (
            [self.tr("Files are in {folder}").format(folder=self._common_directory)] if self._common_directory else []
        )
        self.copy_button = self.tabs.create_copy_button([*summary, *directory_lines])
        self.footer.insertWidget(0, self.copy_button)
        if import_result and import_result.removed_count:
            self._add_restore_button(self.tr("Restore &removed"), self.restore_removed_requested.emit)
        if import_result and len(import_result.withdrawn_keys):
            self._add_restore_button(
                self.tr("Restore &withdrawn"), lambda: self.restore_withdrawn_requested.emit(import_result)
            )
        close_button = self.button_box.addButton(QDialogButtonBox.StandardButton.Close)
        close_button.setDefault(True)
        close_button.setFocus()
        self.resize_to_text(*((132, 38) if self.tabs.count() else (60, 0)))

    def _add_restore_button(self, text: str, request_restore: Callable[[], None]) -> None:
        button = self.button_box.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        button.clicked.connect(lambda: request_restore())  # without the `checked` argument
        button.clicked.connect(self.accept)

    def _add_problem_tabs(self, read_report: Report) -> None:
        for kind, title, description in (
            (ProblemKind.SKIPPED, self.tr("Skipped"), self.tr("These files or records were left out.")),
            (ProblemKind.REPAIRED, self.tr("Repaired"), self.tr("These had faults, and were read all the same.")),
        ):
            self.tabs.add_table(
                title,
                description,
                self._build_problem_columns([problem for problem in read_report.problems if problem.kind == kind]),
            )

    def _build_problem_columns(self, problems: Sequence[Problem]) -> list[Column]:
        line_numbers = np.array([problem.line or 0 for problem in problems], int)
        return [
            self._build_path_column([problem.path for problem in problems]),
            *(
                [Column(self.tr("Line"), line_numbers, formatter=lambda line: str(line or ""))]
                if line_numbers.any()
                else []
            ),
            Column(self.tr("Why"), [problem.reason for problem in problems], stretch=3),
        ]

    def _add_file_tab(self, read_report: Report) -> None:
        columns = [
            self._build_path_column([file.path for file in read_report.files]),
            Column(self.tr("Format"), [file.format for file in read_report.files], stretch=0),
            Column(self.tr("Documents"), np.array([file.document_count for file in read_report.files], int)),
        ]
        self.tabs.add_table(self.tr("Files read"), self.tr("The files themselves were not changed."), columns)

    def _build_path_column(self, paths: Sequence[str]) -> Column:
        return Column(
            self.tr("File"),
            [path.removeprefix(self._common_directory) for path in paths],
            get_tooltip=paths.__getitem__,
        )

    def _add_label_tabs(self, reports: Sequence[LabelReport]) -> None:
        targets = {name: paths for report in reports for name, paths in report.targets.items()}
        self.tabs.add_table(
            self.tr("Not in the taxonomy"),
            self.tr("Records carry these labels, but no category has such a name, synonym, notation or id."),
            self._build_label_columns([report.unmatched for report in reports]),
        )
        self.tabs.add_table(
            self.tr("Ambiguous"),
            self.tr("These labels were left out, because several categories have that name."),
            self._build_label_columns([report.ambiguous for report in reports], self.tr("Could be"), targets),
        )
        self.tabs.add_table(
            self.tr("Filed broader"),
            self.tr("The taxonomy is less detailed than these labels, so they went to the nearest broader category."),
            self._build_label_columns([report.broadened for report in reports], self.tr("Filed in"), targets),
        )
        self.tabs.add_table(
            self.tr("Replaced"),
            self.tr("These name a category that is no longer used, so they went to its successor."),
            self._build_label_columns([report.moved for report in reports], self.tr("Filed in"), targets),
        )

    def _build_label_columns(
        self,
        counts: Sequence[Mapping[str, int]],
        target_title: str = "",
        targets: Mapping[str, Sequence[str]] | None = None,
    ) -> list[Column]:
        totals: Counter[str] = Counter()
        for label_counts in counts:
            totals.update(label_counts)
        names = [name for name, _ in totals.most_common()]
        target_columns = (
            [Column(target_title, [self.tr(" or ").join(targets.get(name, ())) for name in names])] if targets else []
        )
        return [
            Column(self.tr("Label"), names),
            *target_columns,
            Column(self.tr("Records"), np.array([totals[name] for name in names])),
        ]

    def _add_unresolved_id_tab(self, import_result: ImportResult) -> None:
        unknown, ambiguous = import_result.unknown_ids, import_result.ambiguous_ids
        reasons = [self.tr("No document has it")] * len(unknown) + [self.tr("Several documents have it")] * len(
            ambiguous
        )
        self.tabs.add_table(
            self.tr("Rows left out"),
            self.tr("The table gives labels for these ids, which do not name one document."),
            [Column(self.tr("Id"), unknown + ambiguous), Column(self.tr("Why"), reasons, stretch=0)],
        )


def _find_common_directory(read_report: Report) -> str:
    """Return the common directory of all paths in `read_report`, with a trailing separator, or "" if there is none.

    The tables omit this prefix, so that the file names remain visible.
    """
    paths = [file.path for file in read_report.files] + [problem.path for problem in read_report.problems]
    with suppress(ValueError):  # on Windows, the files may be on several drives
        return os.path.commonpath({path.rpartition(os.sep)[0] or os.sep for path in paths}).rstrip(os.sep) + os.sep
    return ""
