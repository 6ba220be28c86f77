"""Selects the other schemes whose labels are evidence for the predicted one, and adds them to documents."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from pressmark.documents import Document, Origin
from pressmark.known_schemes import KNOWN_SCHEMES, is_classification
from pressmark.label_matching.resolution import Labelling
from pressmark.taxonomy import Category

_MIN_PRESENCE = 0.5  # of the unlabelled documents, for a scheme that may be a copy of the predicted one


def count_labelled(documents: Sequence[Document]) -> Counter[str]:
    """Return how many `documents` have labels in each known scheme. Other schemes may be copies, such as set names."""
    return Counter(
        scheme
        for document in documents
        for scheme, labels in document.labels.items()
        if labels and scheme in KNOWN_SCHEMES
    )


def select_evidence_schemes(
    predicted_schemes: Collection[str], counts: Mapping[str, int], unsorted_count: int
) -> set[str]:
    """Return the schemes of `counts` that serve as evidence for `predicted_schemes`.

    `counts` says how many of `unsorted_count` unlabelled documents have each scheme. Class numbers are evidence for
    headings, and headings for a class. A scheme of the same kind may be derived from the predicted one, as FAST is from
    LCSH, and counts only if most of the documents have it.
    """
    predicted_kinds = {is_classification(scheme) for scheme in predicted_schemes}
    return {
        scheme
        for scheme, count in counts.items()
        if count
        and scheme not in predicted_schemes
        and (is_classification(scheme) not in predicted_kinds or count >= _MIN_PRESENCE * unsorted_count)
    }


def add_label_evidence(document: Document, labels: Mapping[str, tuple[str, ...]], schemes: Collection[str]) -> Document:
    """Return `document` with the `labels` (by scheme) of `schemes` added to its evidence."""
    evidence = {scheme: labels[scheme] for scheme in sorted(schemes) if labels.get(scheme)}
    return replace(document, evidence={**(document.evidence or {}), **evidence}) if evidence else document


def get_evidence_name(category: Category, scheme: str) -> str:
    """Return `category` as the records of `scheme` have it: a class number, or else a heading."""
    return category.notation or category.id if is_classification(scheme) else category.label


def add_labelling_evidence(
    documents: list[Document],
    unsorted_indices: Sequence[int],
    labelling: Labelling,
    other_labellings: Mapping[str, Labelling],
) -> list[Document]:
    """Return `documents` with their evidence for the scheme of `labelling`, selected for those at `unsorted_indices`.

    It comes from the training labels in `other_labellings` (by name), and from the records' remaining schemes.
    """

    def list_record_schemes(labelling: Labelling) -> set[str]:
        return {name for names in labelling.schemes.values() for name in names}

    def get_label_names(name: str, index: int) -> tuple[str, ...]:
        other, document = other_labellings[name], documents[index]
        origins = other.get_origins(document) if document.origins else {}
        category_ids = (item for item in other.categories[index] if origins.get(item) is not Origin.ACCEPTED)
        return tuple(get_evidence_name(other.taxonomy[category_id], name) for category_id in category_ids)

    covered_names = {name for other in other_labellings.values() for name in list_record_schemes(other)}
    record_counts = count_labelled([documents[index] for index in unsorted_indices])
    counts = {name: count for name, count in record_counts.items() if name not in covered_names}
    counts |= {name: sum(bool(get_label_names(name, index)) for index in unsorted_indices) for name in other_labellings}
    if not (schemes := select_evidence_schemes(list_record_schemes(labelling), counts, len(unsorted_indices))):
        return documents
    other_names = schemes & other_labellings.keys()
    return [
        add_label_evidence(
            document, {**document.labels, **{name: get_label_names(name, index) for name in other_names}}, schemes
        )
        for index, document in enumerate(documents)
    ]
