"""The interface of a component classifier, and its inputs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from pressmark.features.category_names import CategoryNames
from pressmark.features.vectorizer import DocumentVectors
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import CsrMatrix, transpose_csr
from pressmark.progress import Progress
from pressmark.settings import Settings
from pressmark.taxonomy import Taxonomy


class CategorySamples(NamedTuple):
    """The one-vs-rest training rows: category i trains on `examples[indptr[i]:indptr[i + 1]]`."""

    indptr: IntArray
    examples: IntArray
    is_positive: BoolArray


@dataclass(frozen=True)
class TrainingSet:
    vectors: DocumentVectors
    labels: CsrMatrix  # (examples, categories)
    samples: CategorySamples
    uses_candidates: bool
    association: CsrMatrix  # (categories, words)
    names: CategoryNames
    parents: IntArray  # (categories,): index of the first parent, or -1
    settings: Settings
    _cache: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def members(self) -> CsrMatrix:
        """The transpose of `labels`: (categories, examples)."""
        return transpose_csr(self.labels)

    @property
    def category_sizes(self) -> IntArray:
        return np.diff(self.members.indptr)

    def compute_once[Result](self, function: Callable[[TrainingSet, Progress], Result], progress: Progress) -> Result:
        """Return `function(self, progress)`, memoized so that several components can share the result."""
        if function not in self._cache:
            self._cache[function] = function(self, progress)
        result: Result = self._cache[function]
        return result


@dataclass(frozen=True)
class Query:
    """Documents to score against their candidate categories."""

    vectors: DocumentVectors
    pairs: CandidatePairs
    neighbours: CsrMatrix  # (documents, examples): cosine similarities in descending order


@dataclass(frozen=True)
class Evidence:
    """The features or examples that support one category for one document."""

    terms: FloatArray | None = None  # contributions, aligned with the entries of `stack_terms()` or of `words`
    examples: CsrMatrix | None = None  # (1, examples): similarities


class Component(ABC):
    """A base classifier of the ensemble. Subclasses are frozen dataclasses of arrays, serializable without pickle."""

    # The names are stored keys of the prior weights. "behind" is the negative part of the margin to the best other
    # category, "ahead" the positive part, and "lead" the whole margin.
    # The first meta-feature is the component's score. The blend uses all; each must increase with the probability.
    META_FEATURES: ClassVar[tuple[str, ...]]
    PARAMETER_GRID: ClassVar[Mapping[str, tuple[float, ...]]] = {}  # setting -> values to try
    NEEDS_EXAMPLES: ClassVar[bool] = True
    RELATIVE_COST: ClassVar[float] = 1  # relative training time, for progress reports

    @classmethod
    def is_applicable(cls, taxonomy: Taxonomy) -> bool:
        """Return whether to train this component for `taxonomy` when `Settings.components` is empty."""
        return True

    @classmethod
    @abstractmethod
    def fit(cls, training_set: TrainingSet, progress: Progress) -> Self:
        """Return a component fitted to `training_set`, which can be empty. Raises Cancelled through `progress`."""

    def generate_candidates(self, vectors: DocumentVectors, progress: Progress) -> CsrMatrix | None:
        """Return extra candidates as a (documents, categories) matrix, or None if the component proposes none."""
        return None

    @abstractmethod
    def compute_meta_features(self, query: Query, progress: Progress) -> list[FloatArray]:
        """Return one array of shape (pairs,) for each name in META_FEATURES."""

    @abstractmethod
    def get_evidence(self, query: Query, category: int) -> Evidence:
        """Return the evidence for the category index `category`; `query` must have exactly one document."""
