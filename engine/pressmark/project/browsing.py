"""Read-only queries: document lists, search, sort order, counts and category type-ahead."""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from pressmark.documents import DETAIL_FIELDS, Document, Origin
from pressmark.errors import PressmarkError
from pressmark.label_matching.matcher import LabelMatcher, Outcome
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.project.project import Project
from pressmark.project.state import active_findings
from pressmark.project.state.snapshot import ProjectSnapshot, drop_fallback_suggestions
from pressmark.project.storage.record_store import TEXT_COLUMNS
from pressmark.project.storage.search_keys import normalize_words
from pressmark.project.types.int_map import (
    as_ints,
    get_category_keys,
    get_document_keys,
    get_run_starts,
    to_document_keys,
)
from pressmark.project.types.statuses import ORIGIN_BY_STATUS, LabelStatus, ReviewStatus
from pressmark.project.types.suggestion_table import SuggestionKind
from pressmark.suggestions import Suggestion
from pressmark.taxonomy import Category
from pressmark.utils.validation import require_choice


def _get_sorted_mask(snapshot: ProjectSnapshot) -> BoolArray:
    """Return a mask, by document key, of the documents that have a label or are marked as fitting no category."""
    fits_no_category: BoolArray = snapshot.derived.review_statuses == ReviewStatus.NO_CATEGORY
    return (snapshot.derived.label_counts > 0) | fits_no_category


def _make_list_selector(get_mask: Callable[[ProjectSnapshot], BoolArray]) -> Callable[[ProjectSnapshot], IntArray]:
    return lambda snapshot: snapshot.documents.keys[get_mask(snapshot)[snapshot.documents.keys]]


def _get_automatic_keys(snapshot: ProjectSnapshot) -> IntArray:
    """Return the keys of the automatically sorted documents, least probable first."""
    keys = snapshot.documents.keys[snapshot.derived.review_statuses[snapshot.documents.keys] == ReviewStatus.AUTOMATIC]
    return np.take(keys, np.argsort(snapshot.get_filing_probabilities(keys), kind="stable"))


# List name -> function that returns the list's document keys in their default order.
LISTS: Mapping[str, Callable[[ProjectSnapshot], IntArray]] = {
    "all": lambda snapshot: snapshot.documents.keys,
    "unsorted": _make_list_selector(lambda snapshot: ~_get_sorted_mask(snapshot)),
    "review": active_findings.get_review_queue,
    "later": _make_list_selector(lambda snapshot: snapshot.derived.review_statuses == ReviewStatus.DEFERRED),
    "sorted": _make_list_selector(_get_sorted_mask),
    "automatic": _get_automatic_keys,
    "mistakes": lambda snapshot: active_findings.get_mistakes(snapshot).document_keys,
    "duplicates": lambda snapshot: active_findings.get_duplicates(snapshot).document_keys,
    "groups": lambda snapshot: active_findings.get_clusters(snapshot, snapshot.findings.results).document_keys,
}
SHARED_LISTS = ("all", "review", "later")  # these have the same documents in every scheme
_UNION_LISTS = ("review", "later")
AUDIT_LISTS = ("mistakes", "duplicates", "groups")
COLUMNS = (*TEXT_COLUMNS, "categories", "suggested", "placing", "probability", "review")


@dataclass(frozen=True)
class View:
    """The filter and sort order of a document list."""

    list: str = "all"  # a key of LISTS
    category: str | None = None  # a category id: select only documents in its branch
    filed: bool = True  # with `category`: include documents that are labelled in the branch
    suggested: bool = True  # with `category`: include those suggested there, except by a fallback suggestion
    search: str = ""
    column: str | None = None  # one of COLUMNS, or None for the list's default order
    descending: bool = False
    scheme_key: int | None = None  # the scheme of `category`; None for that of the project
    batch: frozenset[int] | None = None  # select only the documents with these keys, such as those of one import

    def __post_init__(self) -> None:
        require_choice(self.list, LISTS, "View.list")
        if self.column is not None:
            require_choice(self.column, COLUMNS, "View.column")


@dataclass(frozen=True)
class Label:
    category: Category
    origin: Origin


@dataclass(frozen=True)
class DocumentRow:
    """The display data of one document, without its text."""

    document_key: int
    id: str
    title: str
    source: str
    details: Mapping[str, str]
    review_status: ReviewStatus
    labels: tuple[Label, ...]
    rejected: tuple[Category, ...]
    suggestions: tuple[Suggestion, ...]  # undecided, best first; `filing.accept` would confirm the `assigned` ones
    has_fallback_suggestion: bool  # the proposed suggestion is below the threshold
    filing_probability: float  # of its least probable label if it was sorted automatically, and else 0


def _select_documents(project: Project, snapshot: ProjectSnapshot, list_name: str) -> IntArray:
    """Return the keys of a list. Those in _UNION_LISTS end with the documents that only other schemes list."""
    document_keys = LISTS[list_name](snapshot)
    for scheme_key, other in project.snapshots.items() if list_name in _UNION_LISTS else ():
        if scheme_key != snapshot.scheme_key:
            other_keys = LISTS[list_name](other)
            document_keys = np.append(document_keys, other_keys[~np.isin(other_keys, document_keys)])
    return document_keys


def listed(project: Project, view: View) -> IntArray:
    """Return the keys of the documents that `view` selects, in its sort order."""
    snapshot = (project if view.scheme_key is None else project.select_scheme(view.scheme_key)).snapshot
    document_keys = _select_documents(project, snapshot, view.list)
    if view.batch is not None:
        document_keys = document_keys[np.isin(document_keys, as_ints(list(view.batch)))]
    if view.category is not None:
        if view.category not in snapshot.taxonomy_index.taxonomy:
            return as_ints()
        branch_mask = snapshot.taxonomy_index.get_branch_mask(snapshot.taxonomy_index.get_key(view.category))
        is_in_branch = np.zeros(len(snapshot.derived.review_statuses), dtype=bool)
        for is_included, pair_keys in (
            (view.filed, snapshot.labels.keys),
            (view.suggested, drop_fallback_suggestions(snapshot.derived.proposed)),
        ):
            if is_included:
                is_in_branch[get_document_keys(pair_keys[branch_mask[get_category_keys(pair_keys)]])] = True
        document_keys = document_keys[is_in_branch[document_keys]]
    if view.search.strip():
        document_keys = document_keys[snapshot.records.search_text(view.search, snapshot.documents.get(document_keys))]
    if view.column is None:
        return document_keys
    ranks = _get_sort_ranks(snapshot, view.column, document_keys)
    # Empty values sort last in both directions.
    sort_keys = np.where(ranks < 0, np.iinfo(np.int64).max, -ranks if view.descending else ranks)
    return document_keys[np.argsort(sort_keys, kind="stable")]


def find_documents_by_source(project: Project, source_path: str) -> IntArray:
    """Return the keys of the documents that were read from the file at `source_path`."""
    snapshot = project.snapshot
    sources = snapshot.records.get_column("source", snapshot.documents.values)
    return np.compress([source == source_path for source in sources], snapshot.documents.keys)


def get_list_counts(project: Project) -> dict[str, int]:
    """Return the number of documents in each of LISTS."""
    snapshot = project.snapshot
    results, cached = snapshot.findings.results, snapshot.query_cache.list_counts
    if cached is None or cached[0] is not results:
        counts = {name: len(select_documents(snapshot)) for name, select_documents in LISTS.items()}
        snapshot.query_cache.list_counts = cached = results, counts
    if len(project.snapshots) > 1:
        return cached[1] | {name: len(_select_documents(project, snapshot, name)) for name in _UNION_LISTS}
    return dict(cached[1])


def get_project_size(project: Project) -> int:
    """Return the total number of documents, categories and labels, which bounds the cost of an edit."""
    return len(project.snapshot.documents) + sum(
        len(snapshot.taxonomy_index.category_keys) + len(snapshot.label_statuses)
        for snapshot in project.snapshots.values()
    )


def get_category_counts(project: Project, category_id: str) -> tuple[int, int]:
    """Return the numbers of (labelled, only suggested) documents in the category's branch; each counts once."""
    snapshot = project.snapshot
    category_key = snapshot.taxonomy_index.store.keys_by_id.get(category_id, 0)
    if category_key >= snapshot.taxonomy_index.size:
        return 0, 0
    return int(snapshot.derived.filed_counts[category_key]), int(snapshot.derived.suggested_counts[category_key])


def get_row(project: Project, document_key: int) -> DocumentRow | None:
    """Return the document's display data, or None if it is not in the project."""
    snapshot, document_keys = project.snapshot, to_document_keys([document_key])
    if not (record_key := int(snapshot.documents.get(document_key))):
        return None
    header = snapshot.records[record_key]
    label_statuses = snapshot.label_statuses.select_documents(document_keys)
    candidates = snapshot.get_open_suggestions(document_keys)
    categories_with_status = [
        (snapshot.taxonomy_index.get_category(category_key), label_status)
        for category_key, label_status in zip(
            get_category_keys(label_statuses.keys).tolist(), label_statuses.values.tolist(), strict=True
        )
    ]
    is_proposed = snapshot.derived.proposed.get(candidates.pair_keys) != 0
    suggested = zip(
        candidates.category_keys.tolist(), candidates.probabilities.tolist(), is_proposed.tolist(), strict=True
    )
    return DocumentRow(
        int(document_key),
        header.id,
        header.title,
        header.source,
        {name: value for name in DETAIL_FIELDS if (value := getattr(header, name))},
        ReviewStatus(snapshot.derived.review_statuses[document_key]),
        tuple(
            Label(category, ORIGIN_BY_STATUS[label_status])
            for category, label_status in categories_with_status
            if label_status in ORIGIN_BY_STATUS
        ),
        tuple(category for category, label_status in categories_with_status if label_status == LabelStatus.REJECTED),
        tuple(
            Suggestion(snapshot.taxonomy_index.get_category(category_key), probability, is_assigned)
            for category_key, probability, is_assigned in suggested
        ),
        bool((is_proposed & (candidates.kinds == SuggestionKind.POSSIBLE)).any()),
        float(snapshot.get_filing_probabilities(document_keys)[0]),
    )


def get_titles(project: Project, document_keys: IntArray) -> list[tuple[str, str]]:
    """Return (title, id) for each of `document_keys` that is in the project."""
    snapshot = project.snapshot
    record_keys = snapshot.documents.get(to_document_keys(document_keys))
    record_keys = record_keys[record_keys != 0]
    titles, ids = (snapshot.records.get_column(name, record_keys) for name in ("title", "id"))
    return list(zip(titles, ids, strict=True))


def read_document(project: Project, document_key: int) -> Document | None:
    """Read the document with its full text from the project file; return None if it is not in the project."""
    snapshot = project.snapshot
    documents = snapshot.read_documents(snapshot.filter_existing([document_key]))
    return documents[0] if documents else None


def get_detail_fields(project: Project) -> list[str]:
    """Return the detail fields (author, date, shelfmark, ISBN) for which at least one document has a value."""
    snapshot = project.snapshot
    return [
        name for name in DETAIL_FIELDS if (snapshot.records.get_sort_ranks(name, snapshot.documents.values) >= 0).any()
    ]


def resolve_category_name(project: Project, name: str) -> str:
    """Return the id of the category whose id, notation, label or path is `name`.

    Raises PressmarkError if no category matches, or several do.
    """
    match = LabelMatcher(project.taxonomy).match(name)
    if match.category_id is None or match.outcome is Outcome.BROADER:
        is_ambiguous = match.outcome is Outcome.AMBIGUOUS
        raise PressmarkError(f"{'Several categories have' if is_ambiguous else 'No category has'} the name {name!r}.")
    return match.category_id


def find_categories(project: Project, query: str, limit: int | None = 50) -> list[Category]:
    """Return up to `limit` categories whose label, notation, synonym or complete id matches `query`.

    Exact matches come first, then prefixes of a name, prefixes of a word and substrings. Deprecated ones come last.
    """
    taxonomy_index, normalized_query = project.snapshot.taxonomy_index, normalize_words(query)
    if not normalized_query:
        literal = query.strip()
        return [category for category in taxonomy_index.taxonomy if literal and literal in category.label][:limit]
    first_word, *other_words = normalized_query.split()
    hits = [(index, names) for index, names in enumerate(taxonomy_index.search_names) if first_word in names]
    for word in other_words:
        hits = [hit for hit in hits if word in hit[1]]
    exact_pattern = f"\n{normalized_query}\n"
    prefix_pattern = f"\n{normalized_query}"
    word_pattern = f" {normalized_query}"
    categories, index_by_id, code = taxonomy_index.taxonomy.categories, taxonomy_index.taxonomy.index, query.strip()
    # In many taxonomies the ids are class marks, which users type.
    id_matches = {index_by_id[spelling] for spelling in (code, code.upper(), code.lower()) if spelling in index_by_id}
    hits += [(index, "") for index in id_matches - {index for index, _ in hits}] if id_matches else []

    def get_sort_key(hit: tuple[int, str]) -> tuple[bool, int, int, int]:
        index, names = hit
        # The label is the first of `names`, and ranks before the notation and synonyms.
        if exact_pattern in names:
            match_rank = 0 if names.startswith(exact_pattern) else 1
        elif prefix_pattern in names:
            match_rank = 2 if names.startswith(prefix_pattern) else 3
        else:
            match_rank = 4 if word_pattern in names else 5
        match_rank = min(match_rank, 1) if index in id_matches else match_rank
        return categories[index].deprecated, match_rank, len(categories[index].label), index

    ranked_hits = sorted(hits, key=get_sort_key) if limit is None else heapq.nsmallest(limit, hits, key=get_sort_key)
    return [categories[index] for index, _ in ranked_hits]


def _get_sort_ranks(snapshot: ProjectSnapshot, column: str, document_keys: IntArray) -> IntArray:
    """Return each document's sort rank in `column`, or -1 where the value is empty."""
    derived = snapshot.derived
    if column in TEXT_COLUMNS:
        return snapshot.records.get_sort_ranks(column, snapshot.documents.get(document_keys))
    if column == "review":
        return derived.review_statuses[document_keys]
    if column == "probability":
        probabilities = derived.best_probabilities[document_keys] + snapshot.get_filing_probabilities(document_keys)
        has_probability = (derived.best_category_keys[document_keys] != 0) | (probabilities > 0)
        return np.where(has_probability, as_ints(probabilities * 1e9), -1)
    if column == "suggested":
        return snapshot.taxonomy_index.alphabetical_ranks[derived.best_category_keys[document_keys]]
    # Both remaining columns sort by the first label; "placing" falls back to the best suggestion.
    first_category_keys = derived.best_category_keys * (column == "placing")
    first_label_pairs = snapshot.labels.keys[get_run_starts(get_document_keys(snapshot.labels.keys))]
    first_category_keys[get_document_keys(first_label_pairs)] = get_category_keys(first_label_pairs)
    return snapshot.taxonomy_index.alphabetical_ranks[first_category_keys[document_keys]]
