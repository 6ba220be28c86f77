"""Resolves the labels in documents to category ids of a taxonomy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, compress, filterfalse

from pressmark.documents import Document, Example, Origin, qualify_label
from pressmark.errors import PressmarkError
from pressmark.known_schemes import is_classification
from pressmark.label_matching.class_hierarchy import extend_outline
from pressmark.label_matching.completeness import has_only_names, is_mostly_topical
from pressmark.label_matching.derived_taxonomy import derive_taxonomy
from pressmark.label_matching.matcher import LabelMatcher, Outcome
from pressmark.label_matching.report import LabelReport
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, Schemes, select_schemes
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.taxonomy import Taxonomy
from pressmark.utils.gc_control import pause_gc
from pressmark.utils.validation import require_type, to_tuple

DOCUMENT_BATCH_SIZE = 20_000  # one C call holds the GIL, so a larger batch would block other threads


@dataclass(frozen=True)
class Labelling:
    """The result of `match_labels`.

    `categories` and `is_labelled` have one entry per document. A method's `documents` must be the same sequence
    that was passed to `match_labels`.
    """

    taxonomy: Taxonomy
    scheme: str  # comma-separated if the collection mixes formats
    categories: list[tuple[str, ...]]
    is_labelled: list[bool]  # has a label in the scheme, even an unmatched one
    report: LabelReport
    schemes: Schemes
    _category_ids: Mapping[str, str]  # label -> category id
    _ambiguous_candidates: Mapping[str, tuple[str, ...]]  # ambiguous label -> candidate ids
    _matcher: LabelMatcher | None = field(compare=False, repr=False)  # None if the taxonomy was derived
    name_only_indices: frozenset[int] = frozenset()  # of the documents with only name or place headings
    is_topical: bool = False  # most labelled documents have topical headings, so those without are incomplete

    @property
    def incomplete_indices(self) -> frozenset[int]:
        return self.name_only_indices if self.is_topical else frozenset()

    @property
    def is_derived(self) -> bool:
        """Whether `taxonomy` was derived from the labels."""
        return self._matcher is None

    def unsorted(self, documents: Sequence[Document]) -> list[Document]:
        """Return the `documents` that have no label in the selected schemes, or are incomplete."""
        self._require_same_count(documents)
        incomplete_indices = self.incomplete_indices
        return [
            document
            for index, document in enumerate(documents)
            if not self.is_labelled[index] or index in incomplete_indices
        ]

    def get_origins(self, document: Document) -> dict[str, Origin]:
        """Return category id -> Origin for `document`. Any other origin overrides Origin.ACCEPTED."""
        origins: dict[str, Origin] = {}
        labels = {label: label for label in _get_labels(document, self.schemes, self._matcher)}
        if self._matcher and document.label_captions:
            captioned = _apply_captions(document, self.schemes.get(document.default_scheme, ()), self._matcher)
            labels |= {matched_label: label for label, matched_label in captioned.items()}
        for matched_label, label in labels.items():
            category_id = self._category_ids.get(matched_label)
            if category_id is not None and origins.get(category_id, Origin.ACCEPTED) is Origin.ACCEPTED:
                keys = [*(qualify_label(name, label) for name in self.schemes[document.default_scheme]), label]
                origins[category_id] = next(filter(None, map((document.origins or {}).get, keys)), Origin.IMPORTED)
        return origins

    def get_ambiguous_categories(self, document: Document) -> tuple[str, ...]:
        """Return the candidate category ids of the ambiguous labels of `document`."""
        labels = _get_labels(document, self.schemes, self._matcher) if self._ambiguous_candidates else ()
        return tuple(category_id for label in labels for category_id in self._ambiguous_candidates.get(label, ()))

    @pause_gc()
    def examples(self, documents: Sequence[Document], keep_unlabelled: bool = False) -> list[Example]:
        """Return the training examples among `documents`, except the incomplete ones.

        Ambiguous and automatically accepted labels are `undecided`: neither positive nor negative. With
        `keep_unlabelled`, a document with no category and no undecided one is a negative example for every category.
        """
        self._require_same_count(documents)
        examples, incomplete_indices = [], self.incomplete_indices
        for index, (document, categories) in enumerate(zip(documents, self.categories, strict=True)):
            if not (categories or keep_unlabelled) or index in incomplete_indices:
                continue
            undecided: tuple[str, ...] = ()
            if (ambiguous_ids := self.get_ambiguous_categories(document)) or document.origins:
                origins = self.get_origins(document)
                categories = tuple(
                    category_id for category_id in categories if origins[category_id] is not Origin.ACCEPTED
                )
                undecided = tuple(
                    filterfalse(set(categories).__contains__, dict.fromkeys(chain(origins, ambiguous_ids)))
                )
            if categories or (keep_unlabelled and not undecided):
                examples.append(Example(document, categories, (), undecided))
        return examples

    def _require_same_count(self, documents: Sequence[Document]) -> None:
        if len(documents) != len(self.categories):
            raise PressmarkError(
                f"documents must be the {len(self.categories):,} passed to match_labels, not {len(documents):,}."
            )


@pause_gc()
def match_labels(
    documents: Sequence[Document],
    taxonomy: Taxonomy | None,
    scheme: str = "",
    progress: Progress = NO_PROGRESS,
    *,
    nest_classes: bool = True,
) -> Labelling:
    """Return the categories of `taxonomy` that the labels of `documents` resolve to, with a report.

    `scheme` is one scheme name or a comma-separated list. If it is empty, the scheme that best matches `taxonomy` is
    used, with each format's default as the fallback. If `taxonomy` is None or empty, one is derived from the labels.
    With `nest_classes`, class numbers form their hierarchy, and are added to a `taxonomy` that is their outline.
    Raises PressmarkError if a name in `scheme` is unknown or ambiguous.
    """
    documents = to_tuple(documents, Document, "documents")
    if taxonomy is not None:
        require_type(taxonomy, Taxonomy, "taxonomy")
    progress = progress.make_subrange(0, 1, "Matching labels")
    matcher = LabelMatcher(taxonomy) if taxonomy else None
    schemes = select_schemes(documents, matcher, scheme, progress.make_subrange(0, 0.3))
    document_labels: list[tuple[str, ...]] = []
    label_counts: Counter[str] = Counter()
    for start in range(0, len(documents), DOCUMENT_BATCH_SIZE):
        progress.report(0.3 + 0.3 * start / len(documents))
        batch_labels = [
            _get_labels(document, schemes, matcher) for document in documents[start : start + DOCUMENT_BATCH_SIZE]
        ]
        label_counts.update(chain.from_iterable(batch_labels))
        document_labels += batch_labels

    scheme_names = SCHEME_SEPARATOR.join(sorted({name for names in schemes.values() for name in names if name}))
    class_scheme = scheme_names if nest_classes and is_classification(scheme_names) else ""
    if matcher and (outline := extend_outline(matcher.taxonomy, label_counts, class_scheme)) is not matcher.taxonomy:
        matcher = LabelMatcher(outline)
    counts_by_outcome: dict[Outcome, dict[str, int]] = {outcome: {} for outcome in Outcome}
    targets: dict[str, tuple[str, ...]] = {}
    if matcher:
        taxonomy = matcher.taxonomy
        category_ids = {category.id: category.id for category in taxonomy if not category.deprecated}
        unresolved_labels = sorted(
            label_counts.keys() - category_ids.keys(), key=lambda label: (-label_counts[label], label)
        )
        for index, label in enumerate(unresolved_labels):
            if not index % 2000:
                progress.report(0.6 + 0.2 * index / len(unresolved_labels))
            match = matcher.match(label)
            counts_by_outcome[match.outcome][label] = label_counts[label]
            if match.category_id is not None:
                category_ids[label] = match.category_id
            if match.candidates and match.outcome is not Outcome.EXACT:
                targets[label] = match.candidates
    else:
        taxonomy, category_ids = derive_taxonomy(label_counts, progress.make_subrange(0.6, 0.8), class_scheme)

    labels_are_ids = all(category_ids.get(label) == label for label in label_counts)
    categories = _map_labels_to_categories(
        document_labels, category_ids, labels_are_ids, progress.make_subrange(0.8, 1)
    )
    describe_candidates = cache(partial(_describe_candidates, taxonomy=taxonomy))
    report = LabelReport(
        scheme_names,
        len(documents),
        len(documents) - categories.count(()),
        counts_by_outcome[Outcome.UNMATCHED],
        counts_by_outcome[Outcome.AMBIGUOUS],
        counts_by_outcome[Outcome.BROADER],
        counts_by_outcome[Outcome.MOVED],
        {label: describe_candidates(candidates) for label, candidates in targets.items()},
    )
    ambiguous_candidates = {label: targets[label] for label in report.ambiguous}
    name_only_flags = {
        index: has_only_names(document, schemes.get(document.default_scheme, ()))
        for index, document in enumerate(documents)
        if document_labels[index]
    }
    return Labelling(
        taxonomy,
        scheme_names,
        categories,
        list(map(bool, document_labels)),
        report,
        schemes,
        category_ids,
        ambiguous_candidates,
        matcher,
        frozenset(compress(name_only_flags, name_only_flags.values())),
        is_mostly_topical(list(name_only_flags.values())),
    )


def _get_labels(document: Document, schemes: Schemes, matcher: LabelMatcher | None) -> tuple[str, ...]:
    scheme_names = schemes.get(document.default_scheme, ())
    if matcher and document.label_captions:
        labels = tuple(_apply_captions(document, scheme_names, matcher).values())
    elif len(scheme_names) == 1:
        labels = document.labels.get(scheme_names[0], ())
    else:
        labels = tuple(label for scheme in scheme_names for label in document.labels.get(scheme, ()))
    return matcher.apply_identifiers(labels, document.label_identifiers) if matcher else labels


def _apply_captions(document: Document, scheme_names: Sequence[str], matcher: LabelMatcher) -> dict[str, str]:
    """Return label -> label to match, which differs if the taxonomy was renumbered since `document` was exported."""
    captions = document.label_captions or {}
    return {
        label: matcher.apply_caption(label, captions.get(qualify_label(scheme, label), ""))
        for scheme in scheme_names
        for label in document.labels.get(scheme, ())
    }


def _map_labels_to_categories(
    document_labels: list[tuple[str, ...]], category_ids: dict[str, str], labels_are_ids: bool, progress: Progress
) -> list[tuple[str, ...]]:
    """Return the distinct category ids of each document, in label order; unmatched labels are dropped."""
    categories: list[tuple[str, ...]] = []
    for start in range(0, len(document_labels), DOCUMENT_BATCH_SIZE):
        progress.report(start / len(document_labels))
        batch = document_labels[start : start + DOCUMENT_BATCH_SIZE]
        if not labels_are_ids:
            batch = [tuple(filter(None, map(category_ids.get, labels))) for labels in batch]
        categories += [ids if len(ids) < 2 or len(set(ids)) == len(ids) else tuple(dict.fromkeys(ids)) for ids in batch]
    return categories


def _describe_candidates(candidates: tuple[str, ...], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Return the paths of `candidates`, or their ids if the paths are not unique."""
    paths = tuple(map(taxonomy.format_path, candidates))
    return paths if len(set(paths)) == len(paths) else candidates
