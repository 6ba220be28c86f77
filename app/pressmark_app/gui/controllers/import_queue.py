"""Imports documents and taxonomies into the project, one request at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog

from pressmark.progress import Progress
from pressmark.project import Project, importing, scheme_choice, schemes
from pressmark.project.importing import ImportOutcome, ImportPlan, ImportRequest
from pressmark.project.scheme_choice import SchemeOffer
from pressmark_app.gui.dialogs.label_scheme import LabelSchemeDialog
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.widgets import message_boxes


class ImportQueue(QObject):
    """Processes each request in three steps: read the files, confirm with the user if necessary, write the project."""

    busy_changed = Signal(bool)
    import_finished = Signal(object)  # an ImportOutcome

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self._session = session
        self._requests: list[tuple[ImportRequest, Project]] = []  # each with the scheme that it is for

    @property
    def is_busy(self) -> bool:
        return bool(self._requests)

    @property
    def current_scheme(self) -> Project:
        """The scheme of the request in progress, or else that of the session."""
        return self._requests[0][1] if self._requests else self._session.project

    def enqueue_request(self, request: ImportRequest, scheme: Project | None = None) -> None:
        """Enqueue `request` for `scheme`, by default the one that is current now."""
        self._requests.append((request, scheme or self._session.project))
        if len(self._requests) == 1:
            self.busy_changed.emit(True)
            self._read_request(request)

    def enqueue_with_options(self, paths: Sequence[Path]) -> None:
        """Open the import options dialog for `paths`, and enqueue a request if it is accepted."""
        self._open_options_dialog(ImportRequest(paths), self.enqueue_request, lambda: None)

    def _finish_request(self) -> None:
        self._requests.pop(0)
        if self._requests:
            self._read_request(self._requests[0][0])
        else:
            self.busy_changed.emit(False)

    def _start_task(self, function: Callable[[Progress], Any], on_success: Callable[[Any], object], title: str) -> None:
        def finish_on_error() -> None:
            if task.error:
                self._finish_request()

        window = self._session.widget.window()  # the project view may be deleted while the message is open
        task = self._session.task_runner.start_task(
            function,
            on_success,
            title=title,
            owner=self,
            on_finished=finish_on_error,
            on_error=lambda message: message_boxes.show_warning(window, message),
        )

    def _get_task_title(self, request: ImportRequest) -> str:
        if request.paths:
            return self.tr("Adding files")
        if request.added_schemes:
            return self.tr("Adding the scheme")
        return self.tr("Loading the taxonomy") if request.taxonomy_path else self.tr("Changing the label scheme")

    def _read_request(self, request: ImportRequest) -> None:
        def read_files(progress: Progress) -> tuple[ImportPlan, SchemeOffer | None]:
            plan = importing.plan_import(project, request, progress.make_subrange(0, 0.45))
            return plan, scheme_choice.build_import_offer(project, plan, progress.make_subrange(0.45, 0.45))

        project = self.current_scheme
        self._start_task(read_files, lambda result: self._confirm_plan(*result), self._get_task_title(request))

    def _confirm_plan(self, plan: ImportPlan, offer: SchemeOffer | None = None) -> None:
        from pressmark.readers.preview import has_reading_choices  # lazy, to keep start-up fast

        request, read_result, revision = plan.request, plan.read_result, plan.revision
        if read_result and not request.options and has_reading_choices(read_result.report):
            self._open_options_dialog(request, self._read_request, self._finish_request)
        elif offer:
            self._open_scheme_dialog(plan, offer)
        elif revision and revision.replaces_taxonomy:
            from pressmark_app.gui.dialogs.taxonomy_diff import TaxonomyDiffDialog

            dialog = TaxonomyDiffDialog(revision, self._session.widget)
            dialog.setWindowTitle(schemes.qualify_title(self.current_scheme, dialog.windowTitle()))
            self._open_dialog(dialog, lambda: self._apply_plan(plan), self._finish_request)
        else:
            self._apply_plan(plan)

    def _open_scheme_dialog(self, plan: ImportPlan, offer: SchemeOffer) -> None:
        dialog = LabelSchemeDialog(offer, self._session.widget)
        dialog.apply_button.setText(self.tr("Add documents"))
        self._open_dialog(
            dialog,
            lambda: self._confirm_plan(scheme_choice.apply_choice(plan, dialog.build_request())),
            self._finish_request,
        )

    def _open_options_dialog(
        self, request: ImportRequest, on_accepted: Callable[[ImportRequest], None], on_rejected: Callable[[], None]
    ) -> None:
        from pressmark_app.gui.dialogs.importing import ImportDialog

        dialog = ImportDialog(
            list(request.paths), self._session.task_runner, self._session.widget, self.current_scheme.settings.language
        )
        self._open_dialog(
            dialog,
            lambda: on_accepted(
                replace(
                    request,
                    options=dialog.options,
                    scheme=dialog.scheme or None,
                    language=dialog.language,
                    review=dialog.review_box.isChecked(),
                )
            ),
            on_rejected,
        )

    def _open_dialog(self, dialog: QDialog, on_accepted: Callable[[], None], on_rejected: Callable[[], None]) -> None:
        dialog.accepted.connect(on_accepted)
        dialog.rejected.connect(on_rejected)
        self._session.open_dialog(dialog)

    def _apply_plan(self, plan: ImportPlan) -> None:
        def finish_import(result: ImportOutcome) -> None:
            self.import_finished.emit(result)
            self._finish_request()
            self._session.preload_model()

        project = self.current_scheme
        self._start_task(
            lambda progress: importing.apply_import(project, plan, progress.make_subrange(0.45, 1)),
            finish_import,
            self._get_task_title(plan.request),
        )
