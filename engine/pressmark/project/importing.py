"""Imports a taxonomy, a language, a label scheme and documents into a project, as one transaction and one undo step.

`plan_import` reads the files and saves nothing; `apply_import` commits its plan.
"""

import os
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.label_matching.added_schemes import SchemeRequest as SchemeRequest
from pressmark.label_matching.report import LabelReport
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import revising, scanning, scheme_options, scheme_requests
from pressmark.project.project import Change, Project
from pressmark.project.reconciliation import label_sync, withdrawals
from pressmark.project.reconciliation.document_changes import (
    DocumentChangeBuilder,
    DocumentChanges,
    find_label_only_sources,
)
from pressmark.project.reconciliation.incomplete_records import complete_returned_records, send_to_review
from pressmark.project.reconciliation.label_language import update_label_language
from pressmark.project.revising import TaxonomyRevision
from pressmark.project.staging import StagedProject
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage import import_history
from pressmark.project.types.import_result import ImportResult as ImportResult
from pressmark.project.types.import_result import format_ids
from pressmark.project.types.int_map import IntMap, as_ints, make_pair_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus, is_label, is_training_label
from pressmark.readers import Deletion, OcrMode, Problem, ReadOptions, ReadResult, read_documents
from pressmark.readers.formats.context import TABLE_FORMATS
from pressmark.readers.options import DEFAULT_READ_OPTIONS
from pressmark.utils.validation import StrPath, to_path, to_paths, to_tuple


@dataclass(frozen=True)
class ImportRequest:
    """What to import; each part is optional."""

    paths: Sequence[Path] = ()
    taxonomy_path: Path | None = None
    # A taxonomy among `paths` is always detected. If True, so is a plain list, even alone or as a replacement.
    detect_taxonomy: bool = False
    category_id: str | None = None  # file the documents in this category
    options: ReadOptions | None = None  # None: the default options
    scheme: str | None = None  # None keeps the current label scheme; that of another scheme selects that scheme
    language: str = ""  # "" keeps the current language
    label_language: str | None = None  # None keeps the current choice; see `revising.set_label_language`
    restore_removed: bool = False  # import the records of `paths` even if the user has removed their documents
    restore_withdrawn: bool = False  # afterwards, restore all withdrawn documents of the project
    added_schemes: Sequence[SchemeRequest] = ()
    review: bool = False  # the records are to be catalogued: they enter the review even if they have labels
    single_label: bool | None = None  # for these two, None keeps the current value; see `scheme_options`
    locked: bool | None = None
    source_code: str | None = None  # None keeps it; see `scheme_options.set_source_code`
    marc_tag: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "paths", to_paths(self.paths))
        if self.taxonomy_path is not None:
            object.__setattr__(self, "taxonomy_path", to_path(self.taxonomy_path, "taxonomy_path"))


@dataclass(frozen=True)
class ImportPlan:
    """The files of `request`, read and ready to apply. `revision` shows what the taxonomy would change."""

    request: ImportRequest
    read_result: ReadResult | None
    revision: TaxonomyRevision | None
    scheme_revisions: Sequence[TaxonomyRevision | None] = ()  # one for each of `request.added_schemes`

    @property
    def has_scans(self) -> bool:
        return bool(self.read_result and any(document.scan for document in self.read_result.documents))


@dataclass(frozen=True)
class ImportOutcome:
    """The result of `request`; `imported` and `revision` are None if it had no documents or no taxonomy."""

    request: ImportRequest
    imported: ImportResult | None
    revision: TaxonomyRevision | None
    label_reports: Sequence[LabelReport]  # of the last step that matched labels
    restored_count: int = 0  # withdrawn documents
    added_scheme_names: Sequence[str] = ()


def import_paths(
    project: Project,
    paths: Sequence[StrPath],
    options: ReadOptions | None = None,
    category_id: str | None = None,
    progress: Progress = NO_PROGRESS,
    *,
    restore_removed: bool = False,
) -> ImportResult:
    """Import the documents of the files and directories in `paths`. The arguments are those of ImportRequest.

    Raises PressmarkError if the project is read-only or nothing can be read.
    """
    if not (paths := to_paths(paths)):
        raise PressmarkError("paths is empty: name at least one file or directory.")
    request = ImportRequest(paths, category_id=category_id, options=options, restore_removed=restore_removed)
    plan = plan_import(project, request, progress.make_subrange(0, 0.45))
    apply_end = 0.5 if plan.has_scans else 1
    imported = apply_import(project, plan, progress.make_subrange(0.45, apply_end)).imported
    assert imported and imported.read_report
    if not plan.has_scans:
        return imported
    ocr_problems = recognize_imported_scans(project, request, progress.make_subrange(apply_end, 1))
    problems = (*imported.read_report.problems, *ocr_problems)
    return replace(imported, read_report=replace(imported.read_report, problems=problems))


def recognize_imported_scans(project: Project, request: ImportRequest, progress: Progress) -> list[Problem]:
    """Run OCR on all pending pages, unless `request` defers it or turns it off, or the library is not installed."""
    if (request.options or DEFAULT_READ_OPTIONS).ocr is OcrMode.IMMEDIATE and scanning.is_ocr_available():
        return scanning.recognize_scans(project, progress)
    scanning.reuse_recognized_text(project)
    return []


def plan_import(project: Project, request: ImportRequest, progress: Progress = NO_PROGRESS) -> ImportPlan:
    """Read the files of `request` without changing the project. OCR is left to `scanning.recognize_scans`.

    Raises PressmarkError if the project is read-only, or if the taxonomy or all documents are unreadable.
    """
    project.require_writable()
    project = scheme_requests.select_target_scheme(project, request.scheme)
    if taxonomy_path := _find_taxonomy_path(project, request):
        paths = [path for path in request.paths if path != taxonomy_path]
        request = replace(request, paths=paths, taxonomy_path=taxonomy_path, detect_taxonomy=False)
    document_progress, taxonomy_progress = progress.split_range([4 * bool(request.paths), 1])
    read_result = revision = None
    if request.paths:
        options = replace(request.options or DEFAULT_READ_OPTIONS, keep_source_records=True)
        if options.ocr is OcrMode.IMMEDIATE:
            options = replace(options, ocr=OcrMode.DEFERRED)
        read_result = read_documents(
            request.paths, options, document_progress, accept_deletions=True, taxonomy_path=request.taxonomy_path
        )
    documents = read_result.documents if read_result else ()
    staged = _stage_options(project, request) if request.taxonomy_path or request.added_schemes else project
    if request.taxonomy_path:
        revision = revising.read_revision(staged, request.taxonomy_path, taxonomy_progress, documents)
    scheme_revisions = [scheme_requests.read_scheme_revision(staged, item, documents) for item in request.added_schemes]
    return ImportPlan(request, read_result, revision, scheme_revisions)


def apply_import(project: Project, plan: ImportPlan, progress: Progress = NO_PROGRESS) -> ImportOutcome:
    """Commit `plan` as one undo step. After an error or a cancellation, the project is unchanged."""
    request, read_result, revision = plan.request, plan.read_result, plan.revision
    project = scheme_requests.select_target_scheme(project, request.scheme)
    weights = [bool(revision), request.scheme is not None, 4 * bool(read_result), 0.1]
    taxonomy_progress, scheme_progress, document_progress, _ = progress.split_range(weights)
    staged = _stage_options(project, request)
    label_reports = revising.apply_revision(staged, revision, taxonomy_progress) if revision else []
    documents = read_result.documents if read_result else ()
    if request.scheme is not None and not scheme_requests.is_selector(project, request.scheme):
        label_reports = revising.set_scheme(staged, request.scheme, scheme_progress, documents)
    old_keys = set(staged.snapshots)
    planned_schemes = list(zip(request.added_schemes, plan.scheme_revisions, strict=True))
    label_reports += scheme_requests.stage_schemes(staged, planned_schemes, documents, scheme_progress)
    action = None
    if read_result:
        action = _DocumentImport(
            read_result.documents,
            project.scheme_key,
            request.category_id,
            document_progress,
            restore_removed=request.restore_removed,
            review=request.review,
            deletions=read_result.deletions,
            table_sources={file.path for file in read_result.report.files if file.format in TABLE_FORMATS},
        )
        staged.run_transaction("Import", action.apply_changes, in_all_schemes=True)
        _record_sources(project, request, read_result)
    restored_count = len(staged.snapshot.withdrawn_documents) if request.restore_withdrawn else 0
    if request.restore_withdrawn:
        restore_withdrawn_documents(staged)
    staged.commit_actions(_get_undo_name(plan))
    imported = None
    if action and read_result:
        imported = replace(action.result, read_report=read_result.report)
        if request.restore_withdrawn:
            imported = replace(imported, withdrawn_keys=as_ints())
        label_reports = list(imported.label_reports) or label_reports
    new_keys = staged.snapshots.keys() - old_keys
    new_names = [staged.select_scheme(key).scheme_name for key in sorted(new_keys)]
    return ImportOutcome(request, imported, revision, label_reports, restored_count, new_names)


def import_documents(
    project: Project,
    documents: Sequence[Document],
    category_id: str | None = None,
    progress: Progress = NO_PROGRESS,
    *,
    restore_removed: bool = False,
) -> ImportResult:
    """Add or update `documents` and match their labels, as one undo step. With `category_id`, also file them there.

    Raises PressmarkError if the input is only a label table and none of its ids resolves to one document.
    """
    documents = to_tuple(documents, Document, "documents")
    action = _DocumentImport(documents, project.scheme_key, category_id, progress, restore_removed=restore_removed)
    project.run_transaction("Import", action.apply_changes, in_all_schemes=True)
    return action.result


def restore_withdrawn_documents(project: Project, documents: ArrayLike | None = None) -> Change | None:
    """Return the withdrawn `documents`, or else all, to the project with their decisions, as one undo step."""

    def apply_changes(transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        withdrawn = snapshot.withdrawn_documents
        if documents is not None:
            withdrawn = withdrawn.select_entries(np.isin(withdrawn.keys, as_ints(documents)))
        records = dict(zip(withdrawn.keys.tolist(), snapshot.records.read_records(withdrawn.values), strict=True))
        matches = label_sync.match_record_labels(records, snapshot.taxonomy_index, snapshot.config, NO_PROGRESS)
        label_sync.apply_matches(transaction, matches, withdrawals.reinstate_documents(transaction, withdrawn.keys))

    return project.run_transaction("Restore documents", apply_changes, in_all_schemes=True)


class _DocumentImport:
    """The transaction that imports `documents` into each scheme; `category_id` is of the scheme `scheme_key`."""

    def __init__(
        self,
        documents: Sequence[Document],
        scheme_key: int,
        category_id: str | None,
        progress: Progress,
        *,
        restore_removed: bool,
        review: bool = False,
        deletions: Sequence[Deletion] = (),
        table_sources: Set[str] = frozenset(),
    ) -> None:
        self._documents, self._deletions, self._table_sources = documents, deletions, table_sources
        self._scheme_key, self._review = scheme_key, review
        self._reports: dict[int, list[LabelReport]] = {}  # by scheme key
        self._category_id, self._restore_removed = category_id, restore_removed
        self._progress = progress.make_subrange(0, 1, "Importing")
        # Cached separately from the label matches, so that a concurrent taxonomy edit does not store the records twice.
        self._cached_changes: tuple[IntMap, DocumentChanges] | None = None
        self._get_plan = label_sync.memoize_plan(self._build_plan)

    def apply_changes(self, transaction: Transaction) -> None:
        snapshot = transaction.snapshot
        changes, matches = self._get_plan(snapshot)
        self._progress.report(0.95)
        label_statuses = withdrawals.reinstate_documents(transaction, as_ints(changes.reinstated_keys))
        transaction.set_records(changes.record_keys.keys, changes.record_keys.values)
        tombstones = snapshot.tombstones.select_documents(sorted(changes.restored_tombstone_keys))
        transaction.patch_tombstones(IntMap.from_arrays(tombstones.keys, 0))
        label_statuses = label_sync.drop_imported_labels(label_statuses, as_ints(list(changes.records_to_match)))
        label_statuses = label_sync.apply_matches(transaction, matches, label_statuses)
        complete_returned_records(transaction, label_statuses, matches.get_incomplete_keys(snapshot))
        update_label_language(transaction, self._documents)
        transaction.patch_deletions(changes.deletion_timestamps)
        sources = changes.deletion_sources
        withdrawals.withdraw_documents(transaction, IntMap.from_arrays(list(sources), list(sources.values())))
        document_keys = sort_unique(changes.document_keys)
        if self._review:
            send_to_review(transaction, np.setdiff1d(document_keys, as_ints(list(sources))), label_statuses)
        if self._category_id is not None and snapshot.scheme_key == self._scheme_key:
            pair_keys = make_pair_keys(document_keys, snapshot.taxonomy_index.get_key(self._category_id))
            if transaction.config.is_single_label:
                old_statuses = label_statuses.select_documents(document_keys)
                is_replaced = is_label(old_statuses.values) & ~np.isin(old_statuses.keys, pair_keys)
                transaction.set_label_statuses(old_statuses.keys[is_replaced], LabelStatus.REMOVED)
            transaction.set_label_statuses(
                pair_keys[~is_training_label(label_statuses.get(pair_keys))], LabelStatus.CONFIRMED
            )
        self._reports[snapshot.scheme_key] = matches.reports
        self.result = ImportResult(
            document_keys,
            changes.added_count,
            changes.updated_count,
            changes.unchanged_count,
            changes.labelled_count,
            tuple(changes.unknown_ids),
            tuple(changes.ambiguous_ids),
            tuple(report for reports in self._reports.values() for report in reports),
            removed_count=changes.removed_count,
            outdated_count=changes.outdated_count,
            withdrawn_keys=sort_unique(list(changes.withdrawn_keys)),
        )

    def _build_plan(self, snapshot: ProjectSnapshot) -> tuple[DocumentChanges, label_sync.LabelMatches]:
        if not self._cached_changes or self._cached_changes[0] is not snapshot.documents:
            self._cached_changes = snapshot.documents, self._build_changes(snapshot)
        changes = self._cached_changes[1]
        return changes, label_sync.match_record_labels(
            changes.records_to_match, snapshot.taxonomy_index, snapshot.config, self._progress.make_subrange(0.8, 0.95)
        )

    def _build_changes(self, snapshot: ProjectSnapshot) -> DocumentChanges:
        builder = DocumentChangeBuilder(
            snapshot, self._documents, self._deletions, self._table_sources, self._restore_removed
        )
        changes = builder.build_changes(self._progress.make_subrange(0, 0.75))
        ids = list(changes.unknown_ids | changes.ambiguous_ids)
        has_titles_or_texts = any(document.title or document.fields or document.scan for document in self._documents)
        if ids and not (changes.document_keys or self._deletions or has_titles_or_texts):
            raise PressmarkError(
                f"This table has only ids and labels, and no id names one document of the project: {format_ids(ids)}."
            )
        # Precomputed, so that the first sort by a column is fast.
        snapshot.records.precompute_sort_ranks(changes.record_keys.values, self._progress.make_subrange(0.75, 0.8))
        return changes


def _find_taxonomy_path(project: Project, request: ImportRequest) -> Path | None:
    """Return the one of `request.paths` that is a taxonomy, unless `request` names a taxonomy or a category."""
    from pressmark.readers.taxonomies.loader import find_taxonomy_path  # lazy, to keep start-up fast

    if request.taxonomy_path or request.category_id is not None:
        return None
    is_empty = not len(project.taxonomy)
    has_several_files = len(request.paths) > 1 or any(path.is_dir() for path in request.paths)
    accept_lists = request.detect_taxonomy or (has_several_files and is_empty)
    return find_taxonomy_path(request.paths, accept_lists, search_directories=is_empty and not request.added_schemes)


def _stage_options(project: Project, request: ImportRequest) -> StagedProject:
    staged = StagedProject(project)

    def apply_changes(transaction: Transaction) -> None:
        config = transaction.config
        transaction.config = replace(config, settings=replace(config.settings, language=request.language))
        update_label_language(transaction)

    if request.language:
        staged.run_transaction("Change settings", apply_changes, in_all_schemes=True)
    if request.label_language is not None:
        revising.set_label_language(staged, request.label_language)
    if request.single_label is not None:
        scheme_options.set_single_label(staged, request.single_label)
    if request.locked is not None:
        scheme_options.set_locked(staged, request.locked)
    if request.source_code is not None or request.marc_tag:
        source_code = project.snapshot.config.source_code if request.source_code is None else request.source_code
        scheme_options.set_source_code(staged, source_code, request.marc_tag)
    return staged


def _get_undo_name(plan: ImportPlan) -> str:
    if plan.read_result:
        return "Import"
    if plan.request.added_schemes:
        return "Add scheme"
    if plan.revision:
        return "Load taxonomy"
    return "Restore documents" if plan.request.restore_withdrawn else "Choose label scheme"


def _record_sources(project: Project, request: ImportRequest, read_result: ReadResult) -> None:
    """Record the custom profile, and the input files that no document has as its source."""
    if request.options and request.options.profile:
        import_history.add_profile(project.database, request.options.profile)
    report = read_result.report
    explicit_paths = {os.path.abspath(path) for path in request.paths if path.is_file()}  # noqa: PTH100 - as in readers
    explicit_paths -= {file.path for file in report.files}
    label_sources = find_label_only_sources(read_result.documents)
    import_history.add_source_files(project.database, explicit_paths.union(report.auxiliary_paths, label_sources))
