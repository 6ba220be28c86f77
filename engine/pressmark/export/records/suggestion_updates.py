"""Turns the suggestions of `pressmark sort` into updates of the documents' source records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pressmark.documents import Document, Example
from pressmark.export.options import SUGGESTED
from pressmark.export.records.heading_coding import HeadingCoder
from pressmark.export.records.update_builder import Decisions, UpdateBuilder
from pressmark.export.records.updates import RecordUpdate, SchemeEncoding, get_scheme_encoding, infer_vocabulary
from pressmark.export.row_builder import LabelEntry
from pressmark.label_matching.matcher import LabelMatcher
from pressmark.label_matching.resolution import Labelling
from pressmark.progress import Progress
from pressmark.suggestions import Suggestions

_PROGRESS_INTERVAL = 1000


def iterate_suggestion_updates(
    documents: Sequence[Document],
    suggestions: Suggestions,
    examples: Sequence[Example],
    labelling: Labelling,
    is_scheme_requested: bool,
    top: int | None,
    progress: Progress,
    encoding: SchemeEncoding | None = None,
) -> Iterator[RecordUpdate]:
    """Yield an update for each of `documents` that adds its assigned `suggestions`, or else its `top` best ones.

    Headings are coded as in the records of `examples`, whose labels `labelling` matched. Without examples, they are
    written in the scheme of `labelling` only if `is_scheme_requested`. An `encoding` overrides both.
    """
    documents_by_category: dict[str | None, list[Document]] = defaultdict(list)
    for example in examples:
        for category_id in (None, *example.categories):
            documents_by_category[category_id].append(example.document)
    matcher = LabelMatcher(labelling.taxonomy)
    builder = UpdateBuilder(matcher, HeadingCoder(matcher, documents_by_category.__getitem__), labelling.is_derived)
    vocabulary = infer_vocabulary(labelling.taxonomy)
    used_names = {name for example in examples for name in labelling.schemes.get(example.document.default_scheme, ())}
    categories = suggestions.taxonomy.categories
    for row, (document, (start, end)) in enumerate(zip(documents, pairwise(suggestions.indptr.tolist()), strict=True)):
        if row % _PROGRESS_INTERVAL == 0:
            progress.report(row / len(documents), "Writing")
        entries = [
            LabelEntry(
                categories[suggestions.categories[i]].id, SUGGESTED, True, float(suggestions.probabilities[i]), False
            )
            for i in range(start, end)
            if (suggestions.assigned[i] if top is None else i - start < top)
        ]
        names = labelling.schemes.get(document.default_scheme) or ("",)
        if used_names.isdisjoint(names) and not is_scheme_requested:
            names = (vocabulary,)  # a format's default scheme says nothing about the taxonomy
        encodings = [get_scheme_encoding(name) for name in names]
        if encoding:
            encodings = [encoding, *(other for other in encodings if other.name != encoding.name)]
        yield builder.build_record_update(document, encodings, Decisions(entries))
