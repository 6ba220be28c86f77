"""Updates one source file with the writer of its format, and reads the result to prove that only its labels changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pressmark.documents import Document
from pressmark.export.copies.patch import (
    URI_SCHEME_SUFFIX,
    Patch,
    UnwritableError,
    UpdatesByIndex,
    get_label_keys,
    is_present,
)
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import AddedLabel, LabelUpdate
from pressmark.readers.sources.source import ReadError
from pressmark.utils.lazy_import import LazyFunction

type Writer = Callable[[SourceFile, UpdatesByIndex], Patch]

_lazy = partial(LazyFunction, "pressmark.export.copies")
_WRITERS_BY_FORMAT: dict[str, Writer] = {
    **dict.fromkeys(("CSV", "TSV", "Annif TSV"), _lazy("delimited_writer:patch_delimited")),
    **dict.fromkeys(("Turtle or N-Triples", "N-Quads"), _lazy("rdf_writer:patch_rdf")),
    "JSON-LD": _lazy("json_ld_writer:patch_json_ld"),
    "xlsx": _lazy("workbook_writer:patch_workbook"),
}
_MARKUP_WRITER: Writer = _lazy("markup_writer:patch_markup")
MAX_ATTEMPT_COUNT = 3  # with all updates, without the unreadable labels, and without the failing records
_SIDE_EFFECT_REASON = "writing the labels would change how the rest of it is read"


def get_writer(file: SourceFile) -> Writer | None:
    """Return the writer for the format of `file`, or None if it has none."""
    if file.structure == "markup":
        return _MARKUP_WRITER
    return _WRITERS_BY_FORMAT.get(file.format) if file.structure else None


def update_file(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied, except for those that the result lists as problems.

    Raises UnwritableError if the format has no writer, or if the file cannot be updated without other changes.
    """
    if not (write := get_writer(file)):
        raise UnwritableError(f"labels are not written into {file.format or 'this format'}")
    updates, problems = {index: items for index, items in updates.items() if items}, dict[int, list[str]]()
    for _ in range(MAX_ATTEMPT_COUNT):
        if not updates:
            return Patch(file.content, {}, problems)
        try:
            patch = write(file, updates)
            failures = _find_failures(file, patch) if any(patch.applied.values()) else {}
        except ReadError as error:
            raise UnwritableError(_SIDE_EFFECT_REASON) from error
        if not failures:
            for index, reasons in problems.items():
                patch.problems[index] = [*reasons, *patch.problems.get(index, ())]
            patch.applied = {index: changes for index, changes in patch.applied.items() if changes}
            return patch
        for index, (reason, labels) in failures.items():
            record_updates = updates.pop(index)
            if labels and index not in problems:
                updates[index] = [
                    replace(update, added=tuple(label for label in update.added if label not in labels))
                    for update in record_updates
                ]
            problems.setdefault(index, []).append(reason)
    raise UnwritableError(_SIDE_EFFECT_REASON)


def _find_failures(file: SourceFile, patch: Patch) -> dict[int, tuple[str, list[AddedLabel]]]:
    """Return (reason, labels that are not read back) for each updated document that does not read as expected."""
    failures, has_side_effects, count = {}, False, 0
    for count, document in enumerate(file.read_documents(patch.content), 1):
        if count > len(file.documents):
            raise UnwritableError(_SIDE_EFFECT_REASON)
        changes = patch.applied.get(count - 1, [])
        if failure := _compare_documents(file.documents[count - 1], document, changes):
            has_side_effects |= not changes
            if changes:
                failures[count - 1] = failure
    if count != len(file.documents) or (has_side_effects and not failures):
        raise UnwritableError(_SIDE_EFFECT_REASON)
    return failures


def _compare_documents(
    old: Document, new: Document, changes: Sequence[LabelUpdate]
) -> tuple[str, list[AddedLabel]] | None:
    def get_keys(scheme: str) -> set[str]:
        return get_label_keys((*new.labels.get(scheme, ()), *new.labels.get(scheme + URI_SCHEME_SUFFIX, ())))

    if missing := [x for update in changes for x in update.added if not is_present(x, get_keys(update.encoding.name))]:
        return f"{_format_labels([label.text for label in missing])} would not be read back as written", missing
    expected_labels = {scheme: set(labels) for scheme, labels in old.labels.items()}
    for update in changes:
        if remaining := [label for label in update.removed if label in new.labels.get(update.encoding.name, ())]:
            return f"{_format_labels(remaining)} cannot be removed from it", []
        expected_labels.get(update.encoding.name, set()).difference_update(update.removed)
    changed_schemes = {update.encoding.name for update in changes}
    for scheme in {*old.labels, *new.labels}:
        companions = {scheme + URI_SCHEME_SUFFIX, scheme.removesuffix(URI_SCHEME_SUFFIX)}
        if scheme not in changed_schemes and companions & changed_schemes:
            continue
        expected, actual = expected_labels.get(scheme, set()), set(new.labels.get(scheme, ()))
        added_count = sum(len(update.added) for update in changes if update.encoding.name == scheme)
        if expected - actual or len(actual - expected) > added_count:
            return _SIDE_EFFECT_REASON, []
    return None if _get_description(old) == _get_description(new) else (_SIDE_EFFECT_REASON, [])


def _get_description(document: Document) -> object:
    """Return all of `document` that does not depend on its labels or on its position."""
    record_id = "" if document.id.startswith(document.source) else document.id
    # An element within a text, even an omitted one, separates its words and paragraphs.
    texts = {name: text.split() for name, text in document.fields.items()}
    return record_id, document.title, texts, dict(document.details), document.evidence


def _format_labels(labels: list[str]) -> str:
    return ", ".join(f'"{label}"' for label in labels)
