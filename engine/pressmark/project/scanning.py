"""Recognizes the pending pages of a project's scans, while other threads use the project.

The text is stored in the documents' records, outside the undo history. An undo step or an import can bring back a
record with pending pages; it then gets its text from another stored record with the same file digest.
"""

import time
from collections.abc import Mapping, Sequence

from pressmark.documents import Scan
from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.project import Project
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.int_map import as_ints
from pressmark.readers import Problem, ProblemKind
from pressmark.readers.scans.ocr import OcrUnavailableError, require_ocr
from pressmark.readers.scans.page_texts import add_page_texts, compute_file_digest, recognize_pages
from pressmark.readers.source_files import find_file
from pressmark.readers.sources.walker import open_first_source
from pressmark.utils.plurals import format_count

CHANGE_NAME = "Read scans"
# Each commit stores the changed records whole and makes the model stale, so the interval grows during a long run.
MIN_COMMIT_INTERVAL_SECONDS, MAX_COMMIT_INTERVAL_SECONDS = 3.0, 120.0


def count_pending_pages(project: Project) -> int:
    """Return the number of pages that OCR has not read. Copies of a file count once."""
    summaries = project.snapshot.records.summaries
    return sum(
        summaries[next(iter(record_keys.values()))].pending_page_count
        for record_keys in _find_pending_documents(project.snapshot).values()
    )


def is_ocr_available() -> bool:
    try:
        require_ocr()
    except OcrUnavailableError:
        return False
    return True


def reuse_recognized_text(project: Project) -> None:
    """Give documents with pending pages the text that is already stored for their file digest."""
    store = project.snapshot.records
    summaries, pending = store.summaries.copy(), _find_pending_documents(project.snapshot)
    best_keys: dict[str, int] = {}
    for record_key, summary in summaries.items():
        if summary.digest in pending:
            best_key = best_keys.setdefault(summary.digest, record_key)
            if summary.pending_page_count < summaries[best_key].pending_page_count:
                best_keys[summary.digest] = record_key
    donor_keys = [
        best_key
        for digest, best_key in best_keys.items()
        if any(
            summaries[key].pending_page_count > summaries[best_key].pending_page_count
            for key in pending[digest].values()
        )
    ]
    scans = [record.document.scan for record in store.read_records(as_ints(donor_keys))]
    _commit_scans(project, {scan.digest: scan for scan in scans if scan})


def recognize_scans(project: Project, progress: Progress = NO_PROGRESS) -> list[Problem]:
    """Recognize the first page of every scan, then the other pages. Return the files and pages that were unreadable.

    Recognized pages are committed periodically, and also on cancellation. Raises PressmarkError if there are pending
    pages and the project is read-only or OCR is unavailable.
    """
    reuse_recognized_text(project)
    if not (page_count := count_pending_pages(project)):
        return []
    project.require_writable()
    require_ocr()
    return _RecognitionRun(project, page_count, progress).recognize_files()


class _RecognitionRun:
    def __init__(self, project: Project, page_count: int, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self._page_count, self._completed_count = page_count, 0
        self._uncommitted: dict[str, Scan] = {}  # by digest
        self._problems: list[Problem] = []
        self._start_time = self._commit_time = time.monotonic()

    def recognize_files(self) -> list[Problem]:
        failed_digests: set[str] = set()
        for is_first_pass in (True, False):
            try:
                for digest, record_keys in _find_pending_documents(self._project.snapshot).items():
                    if digest not in failed_digests and not self._recognize_file(record_keys, is_first_pass):
                        failed_digests.add(digest)
            finally:
                self._commit_results()
        return self._problems

    def _recognize_file(self, record_keys: Mapping[int, int], is_first_pass: bool) -> bool:
        """Recognize pages of the file that the documents in `record_keys` share. Return False if it is unreadable."""
        self._progress.report(min(self._completed_count / self._page_count, 1), self._describe_stage())
        snapshot = self._project.snapshot
        # The user may have removed documents since the pass began.
        documents = snapshot.read_documents(snapshot.filter_existing(list(record_keys)))
        if not documents or not (scan := documents[0].scan):
            return True
        page_indices = [index for index in scan.pending_pages if index == 0 or not is_first_pass]
        problems = []
        for path in dict.fromkeys(document.source for document in documents) if page_indices else ():
            try:
                self._recognize_pages(path, scan, page_indices)
                return True
            except _UnreadableFileError as error:
                problems.append(Problem(path, None, ProblemKind.SKIPPED, f"its text: {error}"))
        self._problems += problems
        return not problems

    def _recognize_pages(self, path: str, scan: Scan, page_indices: Sequence[int]) -> None:
        def report_skip(reason: str, line: int | None) -> None:
            self._problems.append(Problem(path, line, ProblemKind.SKIPPED, reason))

        cancellation = Progress(cancelled=self._progress.cancelled)
        data = _read_file(path, scan.digest, cancellation)
        for page_index, text in recognize_pages(data, page_indices, report_skip, cancellation):
            self._uncommitted[scan.digest] = scan = add_page_texts(scan, {page_index: text})
            self._completed_count += 1
            interval = min((self._commit_time - self._start_time) / 4, MAX_COMMIT_INTERVAL_SECONDS)
            if time.monotonic() - self._commit_time >= max(interval, MIN_COMMIT_INTERVAL_SECONDS):
                self._commit_results()
            self._progress.report(min(self._completed_count / self._page_count, 1), self._describe_stage())

    def _describe_stage(self) -> str:
        return f"{format_count(max(self._page_count - self._completed_count, 0), 'page')} left"

    def _commit_results(self) -> None:
        scans, self._uncommitted = self._uncommitted, {}
        _commit_scans(self._project, scans)
        self._commit_time = time.monotonic()


class _UnreadableFileError(PressmarkError):
    """A scan's file is missing, or differs from the one that was imported."""


def _read_file(path: str, digest: str, progress: Progress) -> bytes:
    """Return the content of `path`. Raises _UnreadableFileError unless it has `digest`."""
    try:
        find_file(path)
        with open_first_source(path, progress) as source:
            data = source.read()
    except PressmarkError as error:
        raise _UnreadableFileError("the file has been moved or cannot be read") from error
    if compute_file_digest(data) != digest:
        raise _UnreadableFileError("the file has changed since the import; add it again")
    return data


def _find_pending_documents(snapshot: ProjectSnapshot) -> dict[str, dict[int, int]]:
    """Return file digest -> document key -> record key, for the documents with pending pages."""
    summaries = snapshot.records.summaries
    pending: dict[str, dict[int, int]] = {}
    if summaries:
        for document_key, record_key in zip(
            snapshot.documents.keys.tolist(), snapshot.documents.values.tolist(), strict=True
        ):
            if (summary := summaries.get(record_key)) and summary.pending_page_count:
                pending.setdefault(summary.digest, {})[document_key] = record_key
    return pending


def _commit_scans(project: Project, scans: Mapping[str, Scan]) -> None:
    """Add the text of `scans`, by digest, to the documents that lack some of it."""

    def apply_changes(transaction: Transaction) -> None:
        store, pending = transaction.snapshot.records, _find_pending_documents(transaction.snapshot)
        targets = [
            (document_key, record_key, scan)
            for digest, scan in scans.items()
            for document_key, record_key in pending.get(digest, {}).items()
            if store.summaries[record_key].pending_page_count > len(scan.pending_pages)
        ]
        old_records = store.read_records(as_ints([record_key for _, record_key, _ in targets]))
        records = [old.apply_additions(scan, old.edits) for old, (*_, scan) in zip(old_records, targets, strict=True)]
        transaction.set_records([document_key for document_key, *_ in targets], store.add_records(records))

    if scans and not project.read_only:
        project.run_transaction(CHANGE_NAME, apply_changes, is_undoable=False)
