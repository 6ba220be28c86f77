"""Review decisions, training and queries over all schemes of a project at once.

Each decision is one undo step. In a project with one scheme, it equals the function of the same name in `filing`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import auditing, browsing, filing, learning
from pressmark.project.browsing import DocumentRow
from pressmark.project.learning import ModelStatus
from pressmark.project.project import Change, Project
from pressmark.project.schemes import run_in_all_schemes
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.statuses import ReviewStatus, is_in_review
from pressmark.taxonomy import Category

_STATUSES_BY_URGENCY = (ModelStatus.UNTRAINED, ModelStatus.STALE, ModelStatus.CURRENT, ModelStatus.EMPTY)


class SchemeCategory(NamedTuple):
    scheme_key: int
    category: Category

    @property
    def key(self) -> tuple[int, str]:
        return self.scheme_key, self.category.id


def accept(project: Project, documents: ArrayLike) -> Change | None:
    """Confirm the proposed suggestions and automatic labels of every scheme."""
    return run_in_all_schemes(project, "Accept", lambda scheme: filing.accept(scheme, documents))


def reopen_review(project: Project, documents: ArrayLike) -> Change | None:
    """Return the documents to the review of every scheme."""
    return run_in_all_schemes(project, "Review again", lambda scheme: filing.reopen_review(scheme, documents))


def complete_review(project: Project, documents: ArrayLike) -> Change | None:
    """Complete each document's review in its open schemes or, if it has none, in the scheme of `project`."""
    return _run_in_selected_schemes(project, "Done", filing.complete_review, documents, _is_open)


def defer_review(project: Project, documents: ArrayLike) -> Change | None:
    """Defer each document's review in its open schemes or, if it has none, in the scheme of `project`."""
    return _run_in_selected_schemes(project, "Later", filing.defer_review, documents, _is_open)


def reject_suggestions(project: Project, documents: ArrayLike) -> Change | None:
    """Reject each document's proposed suggestions in its open schemes or, if it has none, in that of `project`."""
    return _run_in_selected_schemes(project, "Reject", filing.reject_suggestions, documents, _is_open)


def mark_no_category(project: Project, documents: ArrayLike) -> Change | None:
    """Mark each document in its open schemes without a label or, if it has none, in the scheme of `project`."""

    def is_unlabelled(snapshot: ProjectSnapshot, document_keys: IntArray) -> BoolArray:
        has_no_label: BoolArray = snapshot.derived.label_counts[document_keys] == 0
        return _is_open(snapshot, document_keys) & has_no_label

    return _run_in_selected_schemes(project, "Fits no category", filing.mark_no_category, documents, is_unlabelled)


def list_open_schemes(project: Project, documents: ArrayLike) -> list[Project]:
    """Return the schemes in which the review of at least one of `documents` is open or deferred."""
    return [
        project.select_scheme(scheme_key)
        for scheme_key, snapshot in project.snapshots.items()
        if _is_open(snapshot, snapshot.filter_existing(documents)).any()
    ]


def get_rows(project: Project, document_key: int) -> dict[int, DocumentRow]:
    """Return the document's display data by scheme key; it is empty if the document is not in the project.

    While any scheme's review is open or deferred, every row has that review status.
    """
    rows = {scheme.scheme_key: row for scheme in project.schemes if (row := browsing.get_row(scheme, document_key))}
    review_status = min((row.review_status for row in rows.values()), default=ReviewStatus.DONE)
    if review_status > ReviewStatus.DEFERRED:
        return rows
    return {scheme_key: replace(row, review_status=review_status) for scheme_key, row in rows.items()}


def find_categories(schemes: Sequence[Project], query: str, limit: int | None) -> list[SchemeCategory]:
    """Return up to `limit` matches of `query`: exact ones first, then each scheme's next best in turn."""
    ranked_matches = []
    for scheme in schemes:
        is_exact = True  # true for a prefix of the scheme's matches, so that their order is preserved
        for rank, category in enumerate(browsing.find_categories(scheme, query, limit)):
            names = (category.label, category.notation, category.id, *category.synonyms)
            is_exact = is_exact and query.strip().casefold() in map(str.casefold, names)
            ranked_matches.append(((not is_exact, rank), SchemeCategory(scheme.scheme_key, category)))
    return [match for _, match in sorted(ranked_matches, key=lambda entry: entry[0])][:limit]


def get_model_status(project: Project) -> ModelStatus:
    """Return the status of the scheme that needs training most; EMPTY only if no scheme can be trained."""
    return min(map(learning.get_status, project.schemes), key=_STATUSES_BY_URGENCY.index)


def refresh_models(project: Project, progress: Progress = NO_PROGRESS, retrain: bool = False) -> None:
    """Call `learning.refresh` for each scheme that can be trained, that of `project` first.

    If one raises PressmarkError, the others are refreshed before it is raised again.
    """
    schemes = [scheme for scheme in project.schemes if learning.get_status(scheme) is not ModelStatus.EMPTY]
    _refresh_each(project, schemes or [project], lambda scheme, part: learning.refresh(scheme, part, retrain), progress)


def refresh_audits(project: Project, progress: Progress = NO_PROGRESS) -> None:
    """Call `auditing.refresh` for each scheme, with the order and error handling of `refresh_models`."""
    _refresh_each(project, project.schemes, auditing.refresh, progress)


def _refresh_each(
    project: Project, schemes: list[Project], refresh_scheme: Callable[[Project, Progress], None], progress: Progress
) -> None:
    if len(project.schemes) == 1:
        refresh_scheme(schemes[0], progress)
        return
    messages = []
    schemes = sorted(schemes, key=lambda scheme: scheme.scheme_key != project.scheme_key)
    for scheme, scheme_progress in zip(schemes, progress.split_range([1] * len(schemes)), strict=True):
        try:
            refresh_scheme(scheme, scheme_progress)
        except PressmarkError as error:
            messages.append(f"{scheme.scheme_name}: {error}")
    if messages:
        raise PressmarkError("\n".join(messages))


def _is_open(snapshot: ProjectSnapshot, document_keys: IntArray) -> BoolArray:
    return is_in_review(snapshot.derived.review_statuses[document_keys])


def _run_in_selected_schemes(
    project: Project,
    name: str,
    action: Callable[[Project, IntArray], Change | None],
    documents: ArrayLike,
    get_mask: Callable[[ProjectSnapshot, IntArray], BoolArray],
) -> Change | None:
    """Apply `action` to each document in the schemes where `get_mask` selects it, or else in that of `project`."""
    snapshots = project.snapshots
    document_keys = next(iter(snapshots.values())).filter_existing(documents)
    masks = {scheme_key: get_mask(snapshot, document_keys) for scheme_key, snapshot in snapshots.items()}
    is_unselected = ~np.any(list(masks.values()), axis=0)

    def run_action(scheme: Project) -> Change | None:
        is_default = is_unselected & (scheme.scheme_key == project.scheme_key)
        return action(scheme, document_keys[masks.get(scheme.scheme_key, False) | is_default])

    return run_in_all_schemes(project, name, run_action)
