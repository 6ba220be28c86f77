"""What a project stores beside its model, and can read without loading the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.project.types.audit_results import MistakeTable
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.suggestion_table import SUGGESTIONS_PER_DOCUMENT
from pressmark.settings import Choice

MIN_STORED_RANK_COUNT = 2 * SUGGESTIONS_PER_DOCUMENT  # a margin: the ranking depends on the method


@dataclass(frozen=True)
class ModelSummary:
    training_fingerprint: int  # of the snapshot that it was trained on
    has_examples: bool  # it was trained on at least one label
    example_count: int
    methods: list[str]
    components: list[str]
    stored_rank_count: int = MIN_STORED_RANK_COUNT  # each document's scores include this many best categories
    numbering: int = 0  # `ProjectConfig.numbering` at the time of training
    evidence_schemes: Sequence[str] = ()  # the other schemes whose labels it takes as evidence

    def restrict_choice(self, choice: Choice) -> Choice:
        """Return `choice` restricted to `methods` and `components`."""
        method = choice.method if choice.method in self.methods else self.methods[0]
        weights = {name: weight for name, weight in choice.weights.items() if name in self.components}
        return replace(choice, method=method, weights=weights if any(weights.values()) else {})


@dataclass(frozen=True, eq=False)
class ModelAnnotations:
    """The arrays that relate a model and its scores to the project's documents."""

    # Set by training.
    example_keys: IntArray  # the document key of each training example; 0 once its title is erased
    example_hashes: IntArray  # of the training examples
    tuned_hashes: IntArray  # of the examples at the last cross-validation
    checked_keys: IntArray  # the examples that were held out, and so checked for label errors
    mistakes: MistakeTable

    # Set by scoring the review.
    content_hashes: IntArray = field(default_factory=as_ints)  # sorted; one per row of the scores
    # One per row of the scores: of the labels in other schemes that were its evidence. Empty if there were none.
    evidence_hashes: IntArray = field(default_factory=as_ints)
    review_order: IntArray = field(default_factory=as_ints)  # document keys, most informative first
    importance_weights: FloatArray | None = None  # of the held-out examples, for covariate shift


@dataclass(frozen=True)
class ModelBundles:
    """The names of a model's bundles in the array store."""

    model: str
    scores: str
    annotations: str
    suggestions: str | None = None  # None until the model is marked as active

    @property
    def names(self) -> list[str]:
        return [name for name in (self.model, self.scores, self.annotations, self.suggestions) if name]
