"""Sidecar files: documentation and word lists next to record files, and labels stored separately from texts."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from pressmark.documents import NOTE_FILE_SUFFIX, Document, merge_label_captions
from pressmark.readers.document_resolver import DocumentResolver
from pressmark.readers.formats.context import (
    ANNIF_SUBJECTS_FORMAT,
    EXPORT_FORMAT,
    LABEL_TABLE_FORMAT,
    PLAIN_TEXT_FORMAT,
    TABLE_FORMATS,
    TAXONOMY_SKIP_REASON,
    ReadContext,
)
from pressmark.utils.plurals import format_count

_DOCUMENTATION_FILE_NAME = re.compile(
    r"(?i)(?:0*_?read[ _-]?me|licen[cs]e|copying|changelog|changes|manifest)(?:[._-].*)?$|(?:contents|handle)$"
)
# The file that marks a package's directory -> the package's name and its control files.
_PACKAGES = {
    "bagit.txt": ("BagIt", re.compile(r"(?:bagit|bag-info|package-info|fetch|(?:tag)?manifest-\w+)\.txt")),
    "dublin_core.xml": ("DSpace", re.compile(r"collections|contents|handle|relationships|metadata_\w+\.xml")),
}
_README = re.compile(r"(?i)0*_?read[ _-]?me")
_MIN_RECORDS_PER_TEXT_FILE = 100  # from this ratio on, text files that a README mentions are documentation
_OVERRIDE_HINT = "name the file itself to read it as a document"


@dataclass
class LoadedFile:
    """The read context of one file and the documents read from it."""

    context: ReadContext
    documents: list[Document]
    is_word_list: bool = False

    @cached_property
    def path(self) -> PurePath:
        return PurePath(self.context.source.path)

    def mark_skipped(self, reason: str) -> None:
        self.documents = []
        self.context.report_skip(reason)


def is_word_list(head: bytes) -> bool:
    """Return whether `head` has at least 5 lines, mostly of one word and none of more than 6 words."""
    lines = [line.split() for line in head[:4096].splitlines() if line.strip()]
    return len(lines) >= 5 and sum(len(words) == 1 for words in lines) >= 0.6 * len(lines) and max(map(len, lines)) <= 6


def exclude_package_files(files: list[LoadedFile]) -> None:
    """Skip the control files of BagIt bags and of DSpace Simple Archive Format items. Modifies `files` in place."""
    packages = {file.path.parent: package for file in files if (package := _PACKAGES.get(file.context.source.name))}
    for file in files if packages else ():
        package, source = packages.get(file.path.parent), file.context.source
        if package and file.documents and package[1].fullmatch(source.name) and not source.is_explicit:
            file.mark_skipped(f"a control file of a {package[0]} package; {_OVERRIDE_HINT}")


def exclude_note_files(files: list[LoadedFile]) -> None:
    """Skip the notes that a directory export wrote next to its copies. Modifies `files` in place."""
    note_paths = {file.context.source.path + NOTE_FILE_SUFFIX for file in files}
    for file in files:
        if file.context.source.path in note_paths and not file.context.source.is_explicit:
            file.mark_skipped(f"an exported note on the file beside it; {_OVERRIDE_HINT}")


def exclude_documentation_files(files: list[LoadedFile]) -> None:
    """Skip the plain-text files that only document the record files in or below their directory.

    Files that the user named explicitly are never skipped. Modifies `files` in place.
    """
    text_files_by_directory: dict[PurePath, list[LoadedFile]] = {}
    for file in files:
        if file.context.format == PLAIN_TEXT_FORMAT and file.documents and not file.context.source.is_explicit:
            text_files_by_directory.setdefault(file.path.parent, []).append(file)
    record_counts = dict.fromkeys(text_files_by_directory, 0)
    for file in files if text_files_by_directory else ():
        if file.documents and file.documents[0].id != file.context.source.path:
            for directory in file.path.parents:
                if directory in record_counts:
                    record_counts[directory] += len(file.documents)
    for directory, text_files in text_files_by_directory.items():
        if not record_counts[directory]:
            continue
        readmes = [file.documents[0].text for file in text_files if _README.match(file.path.name)]
        for file in text_files:
            name = file.context.source.name
            if _DOCUMENTATION_FILE_NAME.match(name):
                file.mark_skipped(f"notes on the record files beside it; {_OVERRIDE_HINT}")
            elif file.is_word_list:
                file.mark_skipped(f"a word list beside record files; {_OVERRIDE_HINT}, or load it as the taxonomy")
            elif record_counts[directory] >= _MIN_RECORDS_PER_TEXT_FILE * len(text_files) and any(
                name in text for text in readmes
            ):
                file.mark_skipped(f"the README lists it among the notes on the record files; {_OVERRIDE_HINT}")


def attach_labels(files: list[LoadedFile]) -> None:
    """Move labels from Annif subject files, label tables and Pressmark exports to the documents that they identify.

    Modifies `files` in place.
    """
    _detect_label_tables(files)
    label_files = [
        file
        for file in files
        if file.context.format in (ANNIF_SUBJECTS_FORMAT, LABEL_TABLE_FORMAT, EXPORT_FORMAT) and file.documents
    ]
    if not label_files:
        return
    label_file_ids = set(map(id, label_files))
    document_lists = [file.documents for file in files if id(file) not in label_file_ids]
    resolver = _create_resolver(document_lists)
    stems_with_uris = {
        file.path.with_suffix("")
        for file in label_files
        if file.context.format == ANNIF_SUBJECTS_FORMAT and file.context.source.suffix == ".tsv"
    }
    for file in label_files:
        if file.context.source.suffix == ".key" and file.path.with_suffix("") in stems_with_uris:
            file.documents = []  # duplicates the .tsv file's subjects, without URIs
            continue
        file_format, unmatched = file.context.format, []
        if file_format == ANNIF_SUBJECTS_FORMAT:
            resolved = [resolver.resolve_path(str(file.path.with_suffix("")))] * len(file.documents)
        else:
            resolved = resolver.resolve_rows(file.documents, is_export=file_format == EXPORT_FORMAT)
        for row, matches in zip(file.documents, resolved, strict=True):
            if len(matches) > 1 and file_format == LABEL_TABLE_FORMAT:
                file.context.report_skip(f"the id {row.id} fits {len(matches)} documents")
                continue
            for list_index, index in matches:
                documents = document_lists[list_index]
                documents[index] = _merge_labels(documents[index], row)
            if not matches:
                unmatched.append(row)
        file.documents = unmatched
        if unmatched and file_format == ANNIF_SUBJECTS_FORMAT:
            file.mark_skipped(f"subjects with no text file of the same name; if it is {TAXONOMY_SKIP_REASON}")
        elif unmatched and file_format == LABEL_TABLE_FORMAT and any(document_lists):
            file.mark_skipped(
                f"{format_count(len(unmatched), 'row')} whose id is that of no document, such as {unmatched[0].id}"
            )


def _detect_label_tables(files: list[LoadedFile]) -> None:
    """Reclassify a table as a label table if it has labels, no text except notes, and most rows identify a document."""
    candidates = [
        file
        for file in files
        if file.context.format in TABLE_FORMATS
        and all(row.fields.keys() <= {"notes"} for row in file.documents)
        and any(row.labels for row in file.documents)
    ]
    if not candidates:
        return
    resolver = _create_resolver(
        [
            [document for document in file.documents if document.scan or document.fields.keys() - {"notes"}]
            for file in files
        ]
    )
    for file in candidates:
        if 2 * sum(map(bool, resolver.resolve_rows(file.documents))) > len(file.documents):
            file.context.format = LABEL_TABLE_FORMAT


def _create_resolver(document_lists: list[list[Document]]) -> DocumentResolver[tuple[int, int]]:
    """Return a resolver whose keys are (index in `document_lists`, index in that list)."""
    return DocumentResolver(
        {
            (list_index, index): document
            for list_index, documents in enumerate(document_lists)
            for index, document in enumerate(documents)
        }
    )


def _merge_labels(document: Document, row: Document) -> Document:
    if not row.labels:
        return replace(document, default_scheme=document.default_scheme or row.default_scheme)
    labels = dict(document.labels)
    for scheme, new_labels in row.labels.items():
        labels[scheme] = tuple(dict.fromkeys((*labels.get(scheme, ()), *new_labels)))
    origins = {**(document.origins or {}), **(row.origins or {})} or None
    return replace(
        document,
        labels=labels,
        origins=origins,
        label_captions=merge_label_captions(document, row),
        default_scheme=row.default_scheme,
    )
