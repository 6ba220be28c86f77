"""Reads source records from their files again, for documents that were stored without one, as in format 1."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pressmark.documents import Document
from pressmark.errors import Cancelled, PressmarkError
from pressmark.progress import Progress
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage import import_history
from pressmark.project.types.int_map import as_ints
from pressmark.readers import OcrMode, ReadOptions, read_documents
from pressmark.readers.sources.walker import get_container_path
from pressmark.readers.versions.similarity import is_same_record


class SourceRecovery:
    """Reads each file at most once. The results stay in the snapshot's source store until the project is closed."""

    def __init__(self, snapshot: ProjectSnapshot, progress: Progress) -> None:
        self._snapshot, self._progress = snapshot, Progress(cancelled=progress.cancelled)
        self._recovered = snapshot.records.sources.recovered
        self._unread_keys: dict[str, list[int]] | None = None  # container path -> record keys

    def complete_document(self, record_key: int, document: Document) -> tuple[Document, bool]:
        """Return `document` with its source reference if it can have one, and whether that is missing."""
        if document.source_reference or document.scan or document.id == document.source or document.is_export_row:
            return document, False
        if record_key not in self._recovered:
            self._read_container(str(get_container_path(document.source)))
        if record_key not in self._recovered:
            return document, True
        return replace(document, source_reference=self._recovered[record_key]), False

    def _read_container(self, path: str) -> None:
        store = self._snapshot.records
        if self._unread_keys is None:
            self._unread_keys, record_keys = defaultdict(list), self._snapshot.documents.values
            sources = store.get_column("source", record_keys)
            containers = {source: str(get_container_path(source)) for source in set(sources)}
            for record_key, source in zip(record_keys.tolist(), sources, strict=True):
                self._unread_keys[containers[source]].append(record_key)
        if not (pending_keys := self._unread_keys.pop(path, [])) or not Path(path).is_file():
            return
        profile_options = map(ReadOptions, import_history.get_profiles(store.sources.database))
        for options in (ReadOptions(), *profile_options):
            candidates = self._read_candidates(path, options)
            for record_key, record in zip(pending_keys, store.read_records(as_ints(pending_keys)), strict=True):
                old = record.imported_document
                matches = [new for new in candidates.get((old.source, old.id), ()) if _is_same_document(old, new)]
                if matches:
                    best = min(matches, key=lambda new: abs(new.position - old.position))
                    self._recovered[record_key] = best.source_reference
            if not (pending_keys := [key for key in pending_keys if key not in self._recovered]):
                break

    def _read_candidates(self, path: str, options: ReadOptions) -> dict[tuple[str, str], list[Document]]:
        candidates = defaultdict(list)
        options = replace(options, keep_source_records=True, ocr=OcrMode.OFF)
        try:
            for document in read_documents([path], options, self._progress).documents:
                candidates[document.source, document.id].append(document)
        except Cancelled:
            raise
        except PressmarkError:
            pass  # its documents are reported as missing
        return candidates


def _is_same_document(old: Document, new: Document) -> bool:
    if old.id.startswith(old.source):  # the id is only a position, which a changed file gives to another record
        return old.title == new.title and (bool(old.title) or old.text == new.text)
    return old.title == new.title or is_same_record(old, new, old.id)
