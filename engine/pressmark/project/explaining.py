"""Explains a document's labels and suggestions in terms of the current taxonomy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pressmark.documents import Origin
from pressmark.project import browsing
from pressmark.project.project import Project
from pressmark.project.state.scheme_evidence import SchemeEvidence
from pressmark.project.storage.model_store import UNREADABLE_MODEL_MESSAGE
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.statuses import ReviewStatus
from pressmark.project.types.suggestion_table import SuggestionKind
from pressmark.suggestions import Explanation, explain_missing_suggestion
from pressmark.taxonomy import Category


@dataclass(frozen=True)
class CategoryExplanation:
    """One label or suggestion of a document, with the model's explanation."""

    category: Category
    path: str
    origin: Origin | None  # set for a label, None for a suggestion
    is_proposed: bool  # `filing.accept` would confirm it
    probability: float | None
    explanation: Explanation | None  # None if the model has no score for this category itself
    is_broader: bool = False  # a parent fallback: only the branch as a whole is confident, with `probability`


@dataclass(frozen=True)
class DocumentExplanation:
    """The result of `explain_document`."""

    categories: tuple[CategoryExplanation, ...] = ()  # the labels, then the suggestions, best first
    # A neighbour's example index -> document key, for documents that are still in the project.
    neighbour_keys: Mapping[int, int] = field(default_factory=dict)
    note: str = ""  # for the user: why nothing is suggested or assigned


def explain_document(project: Project, document_key: int, top: int = 8) -> DocumentExplanation:
    """Explain the document's labels, its `top` best suggestions and any further proposed ones.

    Returns an empty result if `document_key` is not in the project. The first call loads the model from the project
    file, unless `learning.warm_caches` has done so.
    """
    snapshot = project.snapshot
    row, document = browsing.get_row(project, document_key), browsing.read_document(project, document_key)
    if row is None or document is None:
        return DocumentExplanation()
    stored_model, taxonomy = snapshot.active_model, snapshot.taxonomy_index.taxonomy
    suggestions = [item for index, item in enumerate(row.suggestions) if index < top or item.assigned]
    shown_ids = [item.category.id for item in row.labels] + [item.category.id for item in suggestions]
    candidates = snapshot.get_open_suggestions(snapshot.filter_existing([document_key]))
    broader_ids = {
        snapshot.taxonomy_index.get_category(category_key).id
        for category_key in candidates.category_keys[candidates.kinds == SuggestionKind.BROADER].tolist()
    }
    explanations: dict[str, Explanation] = {}
    if stored_model and stored_model.try_load(include_scores=False):
        model = stored_model.model
        extra_ids = [category_id for category_id in shown_ids if category_id in model.taxonomy]
        choice = stored_model.restrict_choice(snapshot.config.choice)
        evidence = SchemeEvidence(snapshot, project.snapshots)
        [document] = evidence.add_evidence(as_ints([document_key]), [document], stored_model.summary.evidence_schemes)
        for item in model.explain(document, choice, top=top, also=extra_ids):
            if item.category.id in taxonomy:
                explanations[item.category.id] = replace(item, category=taxonomy[item.category.id])

    def make_entry(
        category: Category, origin: Origin | None, is_proposed: bool, probability: float | None
    ) -> CategoryExplanation:
        explanation = explanations.get(category.id)
        if explanation and category.id not in broader_ids:
            probability = explanation.probability
        else:
            explanation = None
        path = taxonomy.format_path(category.id) if category.id in taxonomy else category.label
        return CategoryExplanation(
            category, path, origin, is_proposed, probability, explanation, category.id in broader_ids
        )

    entries = [make_entry(label.category, label.origin, False, None) for label in row.labels]
    if suggestions:
        entries += [make_entry(item.category, None, item.assigned, item.probability) for item in suggestions]
    else:  # not in the review, or not scored yet
        decided_ids = {*shown_ids, *(category.id for category in row.rejected)}
        undecided_categories = (item.category for item in explanations.values() if item.category.id not in decided_ids)
        entries += [
            make_entry(category, None, False, None) for category in undecided_categories if category.is_suggestible
        ]

    example_indices = {
        neighbour.example_index
        for item in explanations.values()
        for part in item.parts
        for neighbour in part.neighbours
    }
    example_keys = stored_model.annotations.example_keys if stored_model else as_ints()
    neighbour_keys = {
        index: int(example_keys[index]) for index in example_indices if snapshot.documents.get(example_keys[index])
    }
    note = snapshot.suggestion_table.notice if row.review_status <= ReviewStatus.DEFERRED else ""
    if not stored_model:
        note = "Nothing has been learned yet."
    elif stored_model.is_corrupt:
        note = UNREADABLE_MODEL_MESSAGE
    elif not explanations:
        note = explain_missing_suggestion(document.title, document.text)
    return DocumentExplanation(tuple(entries), neighbour_keys, note)
