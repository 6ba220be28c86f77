"""The in-memory workflows of the commands `sort` and `evaluate`: load the input, train, and write suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from pressmark.documents import Document, Example
from pressmark.errors import Cancelled, PressmarkError
from pressmark.export.csv_writer import STANDARD_OUTPUT, write_csv
from pressmark.export.directory_writer import require_empty_directory
from pressmark.export.options import require_file_output, require_matching_suffix
from pressmark.export.records.updates import SchemeEncoding
from pressmark.export.row_builder import build_sort_rows
from pressmark.export.sort_writer import SchemeResult, write_results
from pressmark.known_schemes import DEFAULT_SCHEME_NAME
from pressmark.label_matching.added_schemes import (
    SchemeRequest,
    drop_schemes,
    find_main_scheme,
    get_leading_name,
    match_added_scheme,
    resolve_added_name,
    split_scheme_name,
)
from pressmark.label_matching.label_evidence import add_labelling_evidence
from pressmark.label_matching.resolution import Labelling, match_labels
from pressmark.languages import detect_corpus_language
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers import ReadOptions, ReadResult, read_documents
from pressmark.readers.taxonomies.loader import find_taxonomy_path, read_taxonomy
from pressmark.readers.versions.grouping import select_current_documents
from pressmark.settings import Choice, Settings
from pressmark.suggestions import Suggestions
from pressmark.taxonomy import Taxonomy
from pressmark.training.trainer import train
from pressmark.utils.atomic_write import check_destination, check_not_source
from pressmark.utils.plurals import format_count


@dataclass(frozen=True)
class BatchSources:
    """The input paths and read options of a batch command."""

    paths: Sequence[Path]
    split_paths: Sequence[Path] = ()  # a separate training or test split
    taxonomy: Path | None = None
    scheme: str = ""
    language: str = ""  # of the taxonomy's labels
    options: ReadOptions = ReadOptions()
    locked: bool = False  # add no class numbers to `taxonomy`, even if it is their outline
    added_schemes: Sequence[SchemeRequest] = ()  # sorted beside the one that `scheme` and `taxonomy` describe


@dataclass(frozen=True)
class BatchInput:
    """The loaded input. A file in both `paths` and `split_paths` belongs to the split."""

    documents: list[Document]
    split_start: int  # documents[split_start:] were read from split_paths
    labelling: Labelling
    input_paths: set[str | Path]  # every path given or read; no output may overwrite one
    report_lines: list[str]  # files read or skipped, and unmatched labels
    is_scheme_requested: bool = False  # the user named the label scheme
    scheme_name: str = ""  # set only if schemes were added
    other_schemes: Sequence[BatchInput] = ()  # the same documents, with their labels in each further scheme
    options: ReadOptions = field(default_factory=ReadOptions)  # with which `documents` were read
    encoding: SchemeEncoding | None = None  # in which labels are written into records; None follows the records

    @property
    def taxonomy(self) -> Taxonomy:
        return self.labelling.taxonomy

    def get_unlabelled_documents(self) -> list[Document]:
        """Return the documents outside the split that have no label, or are incomplete."""
        split_ids = set(map(id, self.documents[self.split_start :]))
        return [document for document in self.labelling.unsorted(self.documents) if id(document) not in split_ids]

    def get_examples(self, keep_unlabelled: bool = False) -> list[Example]:
        return self.labelling.examples(self.documents, keep_unlabelled)

    def split_examples(self, keep_unlabelled: bool) -> tuple[list[Example], list[Example]]:
        """Return the examples read from `paths`, and those read from `split_paths`."""
        split_ids = set(map(id, self.documents[self.split_start :]))
        examples = self.get_examples(keep_unlabelled)
        main_examples, split_examples = (
            [example for example in examples if (id(example.document) in split_ids) == in_split]
            for in_split in (False, True)
        )
        return main_examples, split_examples


def load_batch_input(sources: BatchSources, progress: Progress = NO_PROGRESS) -> BatchInput:
    """Read the documents and the taxonomy of `sources`, and match the documents' labels to categories.

    If `sources` names no taxonomy, one of several `paths` may be the taxonomy (see `find_taxonomy_path`).
    """
    detected_path = None
    if not sources.taxonomy and (len(sources.paths) > 1 or any(path.is_dir() for path in sources.paths)):
        detected_path = find_taxonomy_path(sources.paths, search_directories=True)
    if detected_path:
        paths = [path for path in sources.paths if path != detected_path]
        sources = replace(sources, paths=paths, taxonomy=detected_path)
    result = read_documents(
        sources.paths,
        sources.options,
        progress.make_subrange(0, 0.4 if sources.split_paths else 0.8),
        taxonomy_path=sources.taxonomy,
    )
    documents, report_lines = _select_current_versions(result)
    split_documents: list[Document] = []
    other_paths = (*result.report.auxiliary_paths, *(file.path for file in result.report.files))
    if sources.split_paths:
        result = read_documents(sources.split_paths, sources.options, progress.make_subrange(0.4, 0.8))
        split_documents, split_lines = _select_current_versions(result)
        report_lines += split_lines
        other_paths += (*result.report.auxiliary_paths, *(file.path for file in result.report.files))
        resolved_paths = {
            source: Path(source).resolve()
            for source in {document.source for document in (*documents, *split_documents)}
        }
        split_files = {resolved_paths[document.source] for document in split_documents}
        documents = [document for document in documents if resolved_paths[document.source] not in split_files]
    all_documents = documents + split_documents
    if detected_path:
        report_lines.append(f"Read {detected_path} as the taxonomy.")
    input_paths: set[str | Path] = {
        *sources.paths,
        *sources.split_paths,
        sources.taxonomy or "",
        *(request.taxonomy_path or "" for request in sources.added_schemes),
        *other_paths,
        *(document.source for document in all_documents),
    }
    first, *other_schemes = (
        BatchInput(all_documents, len(documents), labelling, input_paths, report_lines, is_requested, name)
        for name, labelling, is_requested in _match_schemes(
            sources, all_documents, report_lines, progress.make_subrange(0.8, 1)
        )
    )
    return replace(first, other_schemes=other_schemes, options=sources.options)


def _select_current_versions(result: ReadResult) -> tuple[list[Document], list[str]]:
    """Return the documents of `result` without superseded and deleted versions, and the report lines."""
    documents, lines = select_current_documents(result.documents, result.deletions), result.report.format_lines()
    if omitted_count := len(result.documents) - len(documents):
        lines.append(f"Left out {format_count(omitted_count, 'record')} with a later version or a deletion.")
    return documents, lines


def _match_schemes(
    sources: BatchSources, documents: list[Document], report_lines: list[str], progress: Progress
) -> list[tuple[str, Labelling, bool]]:
    """Return (name, labelling, whether the user named it) for each scheme, and append to `report_lines`."""

    def load_taxonomy(path: Path | None, progress: Progress) -> Taxonomy | None:
        if not path:
            return None
        result = read_taxonomy(path, sources.language or detect_corpus_language(documents), progress)
        report_lines.extend(result.warnings)
        return result.taxonomy

    requests = sources.added_schemes
    record_schemes = {name for document in documents for name in document.labels} if requests else set()
    names = [resolve_added_name(item.name, record_schemes, bool(item.taxonomy_path)) for item in requests]
    added_names = {part for name in names for part in split_scheme_name(name)}
    taxonomy_progress, match_progress, *added_progress = progress.split_range([1, 1, *[2] * len(names)])
    schemes = []
    # Without options of its own, the first scheme exists only if the records have other labels by default.
    if not names or sources.scheme or sources.taxonomy or find_main_scheme(documents) not in ("", *added_names):
        selectable = (
            [drop_schemes(item, added_names) for item in documents] if names and not sources.scheme else documents
        )
        labelling = match_labels(
            selectable,
            load_taxonomy(sources.taxonomy, taxonomy_progress),
            sources.scheme,
            match_progress,
            nest_classes=not (sources.locked and sources.taxonomy),
        )
        selected_name = get_leading_name(labelling.scheme) if any(labelling.is_labelled) else DEFAULT_SCHEME_NAME
        name = labelling.scheme if sources.scheme else selected_name
        schemes.append((name if names else "", labelling, bool(sources.scheme)))
    for name, request, scheme_progress in zip(names, requests, added_progress, strict=True):
        if any(split_scheme_name(name) & split_scheme_name(other_name) for other_name, _, _ in schemes):
            raise PressmarkError(f"The scheme {name!r} is named twice.")
        taxonomy = load_taxonomy(request.taxonomy_path, scheme_progress.make_subrange(0, 0.5))
        schemes.append(
            (name, match_added_scheme(documents, taxonomy, name, scheme_progress.make_subrange(0.5, 1)), True)
        )
    for _, labelling, _ in schemes:
        if incomplete_count := len(labelling.incomplete_indices):
            records = format_count(incomplete_count, "record")
            report_lines.append(f"Not used as examples, for having only name or place headings: {records}.")
        report_lines.extend(labelling.report.format_lines())
    return schemes


def sort_documents(
    batch_input: BatchInput,
    settings: Settings,
    choice: Choice,
    output: Path | str,
    top: int | None = None,
    progress: Progress = NO_PROGRESS,
    format_name: str = "csv",
) -> list[str]:
    """Train on the labelled documents, write suggestions for the others to `output`, and return the report lines.

    With several schemes, each has its own model, and a document is written for those that it lacks.
    See `write_suggestions` for `output` and `top`. With one of RECORD_FORMATS as `format_name`, the records are written
    with their assigned labels; they must have been read with `ReadOptions.keep_source_records`.
    Raises PressmarkError before training if `output` is an input file or cannot be written.
    """
    require_file_output(format_name, output)
    if format_name == "records":
        require_empty_directory(Path(output))
    elif str(output) != STANDARD_OUTPUT:
        check_destination(Path(output), batch_input.input_paths)
        require_matching_suffix(format_name, Path(output))
    schemes = [batch_input, *batch_input.other_schemes]
    # A scheme that every record has needs no model.
    pending = [scheme for scheme in schemes if scheme.get_unlabelled_documents()] or schemes[:1]
    steps = progress.make_subrange(0, 0.97).split_range([1] * len(pending))
    results = [
        _sort_scheme(scheme, schemes, settings, choice, top, step) for scheme, step in zip(pending, steps, strict=True)
    ]
    lines = [
        f"{result.scheme_name}: {line}" if result.scheme_name else line
        for result in results
        for line in result.suggestions.format_report(result.documents)
    ]
    lines += write_results(results, format_name, output, top, progress.make_subrange(0.97, 1), batch_input.options)
    if choice.min_precision and any(result.suggestions.assigned.any() for result in results):
        lines.append(
            f"The precision of {choice.min_precision:g} is an estimate from the examples, corrected for the mix of "
            "categories. “Sort automatically” in the window measures it on these records."
        )
    return lines


def _sort_scheme(
    scheme: BatchInput,
    schemes: Sequence[BatchInput],
    settings: Settings,
    choice: Choice,
    top: int | None,
    progress: Progress,
) -> SchemeResult:
    """Train the model of `scheme`, with the other `schemes` as evidence, and score the documents that lack it."""
    index_by_identity = {id(document): index for index, document in enumerate(scheme.documents)}
    indices = [index_by_identity[id(document)] for document in scheme.get_unlabelled_documents()]
    other_labellings = {other.scheme_name: other.labelling for other in schemes if other is not scheme}
    documents = add_labelling_evidence(scheme.documents, indices, scheme.labelling, other_labellings)
    examples, unsorted = replace(scheme, documents=documents).get_examples(), [documents[index] for index in indices]
    try:
        model = train(examples, scheme.taxonomy, settings, progress.make_subrange(0, 0.82), unsorted=unsorted)
    except PressmarkError as error:
        if isinstance(error, Cancelled) or not scheme.scheme_name:
            raise
        raise PressmarkError(f"{scheme.scheme_name}: {error}") from error
    if scheme is not schemes[0]:  # `choice.single_label` describes the first scheme
        choice = replace(choice, single_label=None)
    choice = choice.resolve_cardinality(scheme.labelling.scheme)
    suggestions = model.suggest(unsorted, choice, progress.make_subrange(0.82, 1), top or 1, examples)
    return SchemeResult(
        scheme.scheme_name,
        scheme.labelling,
        scheme.is_scheme_requested,
        scheme.encoding,
        examples,
        unsorted,
        indices,
        suggestions,
    )


def write_suggestions(
    documents: Sequence[Document],
    suggestions: Suggestions,
    output: Path | str,
    top: int | None = None,
    progress: Progress = NO_PROGRESS,
) -> None:
    """Write the `suggestions` for `documents` as CSV to `output`; "-" is standard output.

    Each document lists its `top` best categories; if `top` is None, the assigned ones, or else the best one.
    Raises PressmarkError if `output` is the source of a document or cannot be written.
    """
    check_not_source(Path(output), (document.source for document in documents))
    header, document_rows = build_sort_rows(documents, suggestions, top, progress)
    write_csv(chain([header], chain.from_iterable(document_rows)), output)
