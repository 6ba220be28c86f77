"""Automatic sorting: files the suggestions that reach a precision.

A `SpotCheck` measures that precision on the unsorted documents, by asking a person about a sample. Where nobody can be
asked, `sort_automatically` estimates it from the held-out examples. Automatic labels have the origin ACCEPTED and are
not used for training. Every function raises PressmarkError unless `precision` lies between 0 and 1.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.filing import confirm_labels
from pressmark.project.project import Change, Project
from pressmark.project.state.automatic_candidates import AutomaticCandidates, file_suggestions
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import as_ints, find_indices, get_document_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus, ReviewStatus
from pressmark.settings import Choice
from pressmark.taxonomy import Category

if TYPE_CHECKING:
    from pressmark.decision.spot_check import PrecisionEstimate

MAX_QUESTION_COUNT = 100
_MAX_UNCORRECTED_FRACTION = 0.02  # of the confirmed documents; about the bias that it adds to the precision
_ANSWER_ACTION = "Spot check"


@dataclass(frozen=True)
class SortingPreview:
    """What automatic sorting would file."""

    threshold: float | None  # None if no probability threshold reaches the precision
    document_count: int
    label_count: int
    candidate_count: int  # suggestions that are more likely correct than not, whatever the threshold
    pending_count: int  # unlabelled documents with an open review
    passed_over_count: int  # pending documents that are skipped because the user saw and left them
    out_of_distribution_count: int  # pending documents that are skipped as unlike the training set


@dataclass(frozen=True)
class Question:
    """Whether `document` belongs in `category`."""

    document_key: int
    document: Document
    category: Category
    category_path: str


class SpotCheck:
    """Asks about a random sample of the suggestions, and files those that the answers show to reach `precision`.

    Call `answer_question` until `question` is None, then `file_documents`. The suggestions are those at the time of
    construction, even if the model is retrained meanwhile. `seed` fixes the sample.
    """

    def __init__(
        self, project: Project, precision: float, seed: int | None = None, progress: Progress = NO_PROGRESS
    ) -> None:
        from pressmark.decision.spot_check import SequentialCheck

        Choice(min_precision=precision)  # validates `precision`
        self._project, self._snapshot = project, project.snapshot
        self._candidates = AutomaticCandidates.from_snapshot(self._snapshot, progress)
        self._population = self._candidates.suggestions.select_rows(~self._candidates.is_universal)
        self._check = SequentialCheck(self._population.probabilities, precision, MAX_QUESTION_COUNT, seed)
        self._index = self._check.choose_next()

    @property
    def question(self) -> Question | None:
        """The suggestion to judge next, or None once the answers suffice."""
        if self._index is None:
            return None
        document_keys = self._population.document_keys[self._index : self._index + 1]
        taxonomy_index = self._snapshot.taxonomy_index
        category = taxonomy_index.get_category(int(self._population.category_keys[self._index]))
        [document] = self._snapshot.read_documents(document_keys)
        return Question(int(document_keys[0]), document, category, taxonomy_index.taxonomy.format_path(category.id))

    @property
    def answers(self) -> list[bool]:
        return list(self._check.answers.values())

    def answer_question(self, is_correct: bool) -> None:
        """Confirm or reject the suggestion of `question` as one undo step, and choose the next question.

        Raises PressmarkError if there is no question.
        """
        if self._index is None:
            raise PressmarkError("The spot check has no open question.")
        index, suggestions = self._index, self._candidates.suggestions
        document_key, pair_key = self._population.document_keys[index], self._population.pair_keys[index : index + 1]
        sibling_pairs = suggestions.pair_keys[suggestions.document_keys == document_key]

        def apply_changes(transaction: Transaction) -> None:
            snapshot = transaction.snapshot
            is_present = self._population.category_keys[index] in snapshot.taxonomy_index.category_keys
            if not (is_present and snapshot.documents.get(document_key)):
                return
            if not is_correct:
                transaction.set_label_statuses(pair_key, LabelStatus.REJECTED)
                return
            confirm_labels(transaction, pair_key)
            if (snapshot.label_statuses.get(sibling_pairs[sibling_pairs != pair_key]) != LabelStatus.NONE).all():
                transaction.set_review_statuses([document_key], ReviewStatus.DONE)

        self._project.run_transaction(_ANSWER_ACTION, apply_changes)
        self._check.answers[index] = bool(is_correct)
        self._index = self._check.choose_next()

    def undo_answer(self) -> None:
        """Take back the last answer with its decision, and ask that question again. Does nothing without an answer."""
        if self._check.answers and self._project.undo_name == _ANSWER_ACTION:
            self._project.undo()
            self._index, _ = self._check.answers.popitem()

    def estimate_precision(self) -> PrecisionEstimate | None:
        """Return the threshold that the answers support, with its precision and interval; None if they support none."""
        return self._check.estimate_precision()

    def preview_sorting(self) -> SortingPreview:
        """Return what `file_documents` would file, given the answers so far."""
        return _build_preview(self._project.snapshot, self._candidates, self._get_threshold())

    def file_documents(self) -> Change | None:
        """File the suggestions from the estimate's threshold up as one undo step; return None if there are none."""
        return _file_candidates(self._project, self._candidates, self._get_threshold())

    def _get_threshold(self) -> float | None:
        return estimate.threshold if (estimate := self.estimate_precision()) else None


def preview_sorting(project: Project, precision: float, progress: Progress = NO_PROGRESS) -> SortingPreview:
    """Return what `sort_automatically` would file at `precision`, without changing the project."""
    snapshot = project.snapshot
    candidates = AutomaticCandidates.from_snapshot(snapshot, progress)
    return _build_preview(snapshot, candidates, _estimate_threshold(snapshot, candidates, precision))


def sort_automatically(project: Project, precision: float, progress: Progress = NO_PROGRESS) -> Change | None:
    """File the suggestions that reach `precision` on the held-out examples as one undo step; None if there are none.

    The precision is an estimate, corrected for covariate shift and label shift. A `SpotCheck` measures it.
    """
    snapshot = project.snapshot
    candidates = AutomaticCandidates.from_snapshot(snapshot, progress)
    return _file_candidates(project, candidates, _estimate_threshold(snapshot, candidates, precision))


def _estimate_threshold(snapshot: ProjectSnapshot, candidates: AutomaticCandidates, precision: float) -> float | None:
    choice = replace(snapshot.config.choice, min_precision=precision)
    if not (stored_model := snapshot.active_model):
        return None
    choice, content_hashes = stored_model.restrict_choice(choice), snapshot.derived.content_hashes
    rows = find_indices(stored_model.annotations.content_hashes, content_hashes[candidates.document_keys])
    target_scores = stored_model.scores.take_rows(rows[rows >= 0])
    model = stored_model.model.select_conservative_weighting(target_scores, choice)
    threshold = model.cut_for_precision(precision, choice)
    if threshold is None or not len(biased_keys := _find_biased_example_keys(snapshot)):
        return threshold
    is_biased = np.isin(stored_model.annotations.example_keys[model.held_out.example_indices], biased_keys)
    unbiased_threshold = model.exclude_held_out(is_biased, target_scores).cut_for_precision(precision, choice)
    return unbiased_threshold and max(threshold, unbiased_threshold)


def _find_biased_example_keys(snapshot: ProjectSnapshot) -> IntArray:
    """Return the reviewed documents if the review left wrong suggestions uncorrected, and else none.

    Such a review adds only examples that the model got right, which inflate the held-out precision.
    """
    statuses, derived, document_keys = snapshot.label_statuses, snapshot.derived, snapshot.documents.keys
    confirmed_keys, rejected_keys = (
        sort_unique(get_document_keys(statuses.keys[statuses.values == status]))
        for status in (LabelStatus.CONFIRMED, LabelStatus.REJECTED)
    )
    unlabelled_keys = document_keys[derived.label_counts[document_keys] == 0]
    review_statuses = derived.review_statuses[unlabelled_keys]
    was_seen = np.isin(unlabelled_keys, rejected_keys) | (snapshot.passed_over.get(unlabelled_keys) != 0)
    is_uncorrected = (review_statuses == ReviewStatus.DEFERRED) | (was_seen & (review_statuses == ReviewStatus.OPEN))
    if np.count_nonzero(is_uncorrected) <= _MAX_UNCORRECTED_FRACTION * len(confirmed_keys):
        return as_ints()
    return np.append(confirmed_keys, unlabelled_keys[is_uncorrected])


def _build_preview(
    snapshot: ProjectSnapshot, candidates: AutomaticCandidates, threshold: float | None
) -> SortingPreview:
    document_keys = candidates.select_suggestions(snapshot, threshold).document_keys
    return SortingPreview(
        threshold,
        document_count=len(sort_unique(document_keys)),
        label_count=len(document_keys),
        candidate_count=int(np.count_nonzero(~candidates.is_universal)),
        pending_count=candidates.pending_count,
        passed_over_count=candidates.passed_over_count,
        out_of_distribution_count=candidates.out_of_distribution_count,
    )


def _file_candidates(project: Project, candidates: AutomaticCandidates, threshold: float | None) -> Change | None:
    def apply_changes(transaction: Transaction) -> None:
        file_suggestions(transaction, candidates.select_suggestions(transaction.snapshot, threshold))

    return project.run_transaction("Sort automatically", apply_changes)
