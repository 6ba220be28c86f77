"""Handles the actions that choose, add, remove and switch the schemes of a project."""

from PySide6.QtCore import QObject

from pressmark.project import browsing, scheme_choice, scheme_options, schemes
from pressmark.project.importing import ImportOutcome
from pressmark.project.scheme_choice import SchemeOffer
from pressmark_app.gui.controllers.import_queue import ImportQueue
from pressmark_app.gui.dialogs.add_scheme import AddSchemeDialog
from pressmark_app.gui.dialogs.label_scheme import LabelSchemeDialog
from pressmark_app.gui.dialogs.source_code import SourceCodeDialog
from pressmark_app.gui.session.actions import ActionRegistry
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.widgets import message_boxes


class SchemeController(QObject):
    def __init__(self, session: ProjectSession, actions: ActionRegistry, import_queue: ImportQueue) -> None:
        super().__init__(session)
        self._session, self._actions, self._import_queue = session, actions, import_queue
        for signal, slot in (
            (actions.select_label_scheme.triggered, self._select_label_scheme),
            (actions.add_scheme.triggered, self._prompt_to_add),
            (actions.remove_scheme.triggered, self._confirm_removal),
            (actions.set_source_code.triggered, self._prompt_for_source_code),
            (actions.next_scheme.triggered, self._switch_to_next),
            (import_queue.import_finished, self._switch_to_added),
        ):
            signal.connect(slot)

    def update_actions(self) -> None:
        actions, project, has_several_schemes = self._actions, self._session.project, self._session.has_several_schemes
        actions.show_scheme_name(project.scheme_name if has_several_schemes else "")
        actions.select_label_scheme.setEnabled(not project.read_only and bool(browsing.get_list_counts(project)["all"]))
        actions.add_scheme.setEnabled(not project.read_only)
        actions.set_source_code.setEnabled(not project.read_only)
        actions.remove_scheme.setEnabled(has_several_schemes and not project.read_only)
        actions.next_scheme.setEnabled(has_several_schemes)

    def _switch_to_next(self) -> None:
        project = self._session.project
        scheme_keys = list(project.snapshots)
        self._session.switch_scheme(next((key for key in scheme_keys if key > project.scheme_key), scheme_keys[0]))

    def _switch_to_added(self, result: ImportOutcome) -> None:
        """Show the new scheme if adding it was the whole request."""
        if result.added_scheme_names and result.request.scheme is None and not result.imported:
            self._session.switch_scheme(max(self._session.project.snapshots))

    def _select_label_scheme(self) -> None:
        session, project = self._session, self._session.project

        def open_dialog(offer: SchemeOffer) -> None:
            if not offer.record_counts:
                message_boxes.show_information(session.widget, self.tr("The records have no labels of their own."))
                return
            dialog = LabelSchemeDialog(offer, session.widget)
            dialog.setWindowTitle(schemes.qualify_title(project, dialog.windowTitle()))
            dialog.accepted.connect(lambda: self._import_queue.enqueue_request(dialog.build_request(), project))
            session.open_dialog(dialog)

        session.task_runner.start_task(
            lambda progress: scheme_choice.build_offer(project, progress),
            open_dialog,
            title=self.tr("Looking for label schemes"),
            key=self,
            owner=self,
        )

    def _prompt_to_add(self) -> None:
        dialog = AddSchemeDialog(self._session.project, self._session.widget)
        dialog.accepted.connect(lambda: self._import_queue.enqueue_request(dialog.build_request()))
        self._session.open_dialog(dialog)

    def _prompt_for_source_code(self) -> None:
        session, scheme = self._session, self._session.project
        dialog = SourceCodeDialog(scheme, session.widget)

        def save_values() -> None:
            values = dialog.get_values()
            session.run_operation(lambda _: scheme_options.set_source_code(scheme, *values))

        dialog.accepted.connect(save_values)
        session.open_dialog(dialog)

    def _confirm_removal(self) -> None:
        session, scheme = self._session, self._session.project
        message = self.tr("Removed the scheme “{name}”.").format(name=scheme.scheme_name)

        def remove_scheme() -> None:
            session.run_operation(
                lambda _: schemes.remove_scheme(scheme), lambda _: session.status_message_posted.emit(message)
            )

        message_boxes.ask_question(
            session.widget,
            self.tr("Remove the scheme “{name}”?").format(name=schemes.describe_scheme(scheme.scheme_name)),
            self.tr(
                "Its categories, and your decisions about them, go with it. The documents and the other schemes stay. "
                "You can undo this until you close the project."
            ),
            {self.tr("Remove"): remove_scheme},
        )
