"""The results of a model: ranked suggestions and their explanations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pressmark.documents import Document
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.taxonomy import Category, Taxonomy


@dataclass(frozen=True)
class Suggestion:
    category: Category
    probability: float
    assigned: bool


@dataclass(frozen=True)
class Suggestions:
    """Each document's categories in rank order, in CSR layout: document i owns `indptr[i]:indptr[i + 1]`."""

    taxonomy: Taxonomy
    indptr: IntArray
    categories: IntArray  # indices in `taxonomy`
    probabilities: FloatArray
    assigned: BoolArray
    # Per document: if nothing is assigned, the index of a parent that reaches its threshold (otherwise -1), and
    # the probability that the document belongs to that parent's subtree.
    broader: IntArray
    broader_probabilities: FloatArray
    notice: str = ""  # a message for the user if assignments were withheld or impossible

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, document: int) -> list[Suggestion]:
        document = range(len(self))[document]
        row_slice = slice(self.indptr[document], self.indptr[document + 1])
        entries = (array[row_slice].tolist() for array in (self.categories, self.probabilities, self.assigned))
        return [
            Suggestion(self.taxonomy.categories[index], probability, is_assigned)
            for index, probability, is_assigned in zip(*entries, strict=True)
        ]

    def withhold_assignments(self, out_of_distribution: BoolArray) -> Suggestions:
        """Return these suggestions with no assignment for the documents where `out_of_distribution` is true."""
        if self.notice or not out_of_distribution.any():
            return self
        count = out_of_distribution.sum()
        notice = f"Nothing is assigned to {count:,} of the records: the examples seem to lack their kind."
        return replace(
            self, assigned=self.assigned & ~np.repeat(out_of_distribution, np.diff(self.indptr)), notice=notice
        )

    def format_report(self, documents: Sequence[Document]) -> list[str]:
        """Return report lines: how many `documents` were assigned, and why any has no suggestion."""
        if not documents:
            return ["No record is left to sort: each one has a label or is only for training."]
        without_suggestions = [documents[row] for row in np.flatnonzero(np.diff(self.indptr) == 0).tolist()]
        reasons = Counter(explain_missing_suggestion(document.title, document.text) for document in without_suggestions)
        assigned_count = np.count_nonzero(np.diff(np.append(0, self.assigned.cumsum())[self.indptr]))
        return [
            *filter(None, [self.notice]),
            *(f"No suggestion for {count:,} of the records. {reason}" for reason, count in reasons.items()),
            f"Assigned a category to {assigned_count:,} of the {len(self):,} unsorted.",
        ]

    def broader_for(self, document: int) -> Suggestion | None:
        """Return the confident parent category of row `document`, if none of its children is assigned; else None."""
        if self.broader[document] < 0:
            return None
        parent = self.taxonomy.categories[self.broader[document]]
        return Suggestion(parent, float(self.broader_probabilities[document]), assigned=False)


@dataclass(frozen=True)
class WordContribution:
    text: str  # a word or bigram in the document's surface form, in lower case
    contribution: float  # to its component's score


@dataclass(frozen=True)
class Neighbour:
    example_index: int  # index among the training examples
    title: str
    similarity: float


@dataclass(frozen=True)
class Contribution:
    """One additive term of an explanation's score."""

    name: str  # a key of method_catalog.DESCRIPTIONS
    score: float | None  # the component's calibrated probability; None if `name` is not a component
    weight: float | None  # its fraction of the total component weight
    contribution: float
    words: tuple[WordContribution, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """The contributions of `parts` sum to `score`, which for the blend is the log-odds of `probability`."""

    category: Category
    probability: float
    score: float
    parts: tuple[Contribution, ...]


def explain_missing_suggestion(title: str, text: str) -> str:
    """Return the user-facing reason why a document with this `title` and `text` has no suggestion."""
    if title.strip() or text.strip():
        return "None of its words occurs in a sorted document or in a category's name."
    return "It has no text."
