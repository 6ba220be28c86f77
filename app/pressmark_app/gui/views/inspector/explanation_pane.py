"""The labels and suggestions of the selected documents, with their explanations and the method selector."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from pressmark.method_catalog import DESCRIPTIONS, META_MODELS
from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress
from pressmark.project import Project, all_schemes, browsing, explaining, learning
from pressmark.project.browsing import DocumentRow
from pressmark.project.category_counts import count_categories, count_low_confidence
from pressmark.project.explaining import DocumentExplanation
from pressmark.project.schemes import describe_scheme, qualify_title
from pressmark_app.gui.session.project_session import ProjectSession
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.views.inspector.explanation_tree import ExplanationTree, SchemeHeading
from pressmark_app.gui.views.inspector.suggestion_rows import (
    MIN_SUGGESTION_COUNT,
    build_aggregate_row,
    build_document_rows,
)
from pressmark_app.gui.widgets import basic, message_boxes

MAX_SUGGESTION_COUNT = 8
MAX_CATEGORY_COUNT = 30  # rows for a selection of several documents


def _build_heading(scheme: Project, document_row: DocumentRow | None) -> SchemeHeading:
    status_text = f" – {display_text.describe_review_status(document_row)[1]}" if document_row else ""
    return SchemeHeading(scheme.scheme_name + status_text, describe_scheme(scheme.scheme_name))


class ExplanationPane(QWidget):
    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self.document_keys: IntArray = np.zeros(0, dtype=np.int64)
        self._explanations: dict[int, DocumentExplanation] = {}  # by scheme key
        self.tree = ExplanationTree()
        self.title_label = basic.ElidedLabel(basic.create_heading("").font())
        self.note_label = message_boxes.create_label(muted=True, wrap=True)
        self.note_label.setContentsMargins(10, 0, 10, 6)
        self.method_box = basic.with_accessible_name(
            QComboBox(maxVisibleItems=25, minimumContentsLength=13), self.tr("Method")
        )
        self.method_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.method_box.setToolTip(
            message_boxes.format_tooltip(self.tr("How the evidence is weighed. A change takes effect at once."))
        )
        self.method_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._method_label = message_boxes.create_label(self.tr("Method"), muted=True, wrap=False)
        layout = basic.create_vbox(self)
        layout.addLayout(
            basic.create_hbox(self.title_label, None, self._method_label, self.method_box, margins=(10, 5, 8, 5))
        )
        for widget in (self.note_label, basic.create_separator(), self.tree):
            layout.addWidget(widget)
        self.method_box.activated.connect(self._switch_method)
        session.project_changed.connect(self._update_method_box)
        session.scheme_switched.connect(self._update_method_box)
        self._update_method_box()

    @property
    def _project(self) -> Project:
        return self._session.project

    def show_documents(self, document_keys: IntArray) -> None:
        """Display the stored labels and suggestions of `document_keys` immediately.

        For a single document, the explanations are computed in the background, so that key presses never block.
        """
        is_same_selection, self.document_keys = np.array_equal(document_keys, self.document_keys), document_keys
        self._session.task_runner.discard_by_key(self)
        if not is_same_selection:
            self._explanations = {}
        if len(document_keys) != 1:
            self._show_several_documents(is_same_selection=is_same_selection)
            return

        def explain_document(progress: Progress) -> dict[int, DocumentExplanation]:
            explanations = {}
            for scheme in schemes:
                progress.report(0)  # stops here if another document has been selected
                explanations[scheme.scheme_key] = explaining.explain_document(scheme, key, MAX_SUGGESTION_COUNT)
            return explanations

        key, schemes = int(document_keys[0]), self._project.schemes
        self._show_single_document(is_same_selection=is_same_selection)
        self._session.task_runner.start_task(
            explain_document, self._set_explanations, key=self, owner=self, on_error=self._show_note
        )

    def _set_explanations(self, explanations: dict[int, DocumentExplanation]) -> None:
        self._explanations = explanations
        self._show_single_document(is_same_selection=True)

    def _show_several_documents(self, *, is_same_selection: bool) -> None:
        document_keys, schemes = self.document_keys, self._project.schemes
        self.title_label.setText(message_boxes.format_document_count(len(document_keys)))
        limit = MAX_CATEGORY_COUNT if len(schemes) == 1 else MAX_SUGGESTION_COUNT
        rows = [
            build_aggregate_row(scheme, counts, len(document_keys))
            for scheme in schemes
            for counts in count_categories(scheme, document_keys, limit)
        ]
        headings = {scheme.scheme_key: _build_heading(scheme, None) for scheme in schemes}
        self.tree.show_rows(rows, headings, is_same_selection=is_same_selection)
        if rows and (uncertain_count := count_low_confidence(self._project, document_keys)):
            singular = self.tr("Accept leaves out 1 that has a guess at most.")
            plural = self.tr("Accept leaves out {count} that have a guess at most.")
            self._show_note(message_boxes.format_count(uncertain_count, singular, plural))
        else:
            self._show_note("" if rows else self.tr("They have no categories yet, and guesses at most."))

    def _show_single_document(self, *, is_same_selection: bool) -> None:
        self.title_label.setText(self.tr("Categories, and why"))
        schemes, rows, headings, notes = self._project.schemes, [], {}, {}
        open_keys = {scheme.scheme_key for scheme in all_schemes.list_open_schemes(self._project, self.document_keys)}
        # Fewer rows for each of several schemes, so that all are in view.
        limit = MAX_SUGGESTION_COUNT if len(open_keys or schemes) == 1 else MIN_SUGGESTION_COUNT
        for scheme in schemes:
            document_row = browsing.get_row(scheme, int(self.document_keys[0]))
            explanation = self._explanations.get(scheme.scheme_key, DocumentExplanation())
            # Rows that are already displayed remain, even if their probability falls below the minimum.
            pinned_ids = {
                row.category.id for row in self.tree.rows if is_same_selection and row.scheme_key == scheme.scheme_key
            }
            # Replacing a ticked suggestion by the next one would move the following scheme's rows.
            is_full = len(schemes) > 1 and len(pinned_ids) >= limit
            scheme_limit = limit if (scheme.scheme_key in open_keys or not open_keys) and not is_full else 0
            if document_row:
                rows += build_document_rows(scheme, document_row, explanation, pinned_ids, scheme_limit)
            headings[scheme.scheme_key] = _build_heading(scheme, document_row)
            notes[scheme.scheme_name] = explanation.note
        self.tree.example_keys_by_scheme = {key: item.neighbour_keys for key, item in self._explanations.items()}
        self.tree.show_rows(rows, headings, is_same_selection=is_same_selection)
        if len(distinct_notes := set(notes.values())) == 1:
            self._show_note(distinct_notes.pop())
        else:
            self._show_note("\n".join(f"{name}: {note}" for name, note in notes.items() if note))

    def _show_note(self, note: str) -> None:
        self.note_label.setText(note)
        self.note_label.setVisible(bool(note))

    def _update_method_box(self) -> None:
        available_methods, box = learning.get_methods(self._project), self.method_box
        names = [name for name in DESCRIPTIONS if name in available_methods]
        if names != [box.itemData(index) for index in range(box.count())]:
            box.clear()
            for index, name in enumerate(names):
                title = DESCRIPTIONS[name].title
                box.addItem(title if name in META_MODELS else self.tr("{method} alone").format(method=title), name)
                box.setItemData(
                    index, message_boxes.format_tooltip(DESCRIPTIONS[name].summary), Qt.ItemDataRole.ToolTipRole
                )
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 12)
        box.setCurrentIndex(max(box.findData(self._project.choice.method), 0))
        box.setVisible(bool(names))
        self._method_label.setText(qualify_title(self._project, self.tr("Method")))
        self._method_label.setVisible(bool(names))

    def _switch_method(self) -> None:
        project, method = self._project, self.method_box.currentData()
        self._session.task_runner.start_task(
            lambda _: learning.update_settings(project, choice=replace(project.choice, method=method)),
            key=self.method_box,
            owner=self,
            on_finished=self._update_method_box,
        )
