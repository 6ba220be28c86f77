"""The out-of-fold predictions on which the meta-models are fitted."""

from dataclasses import dataclass
from functools import cached_property

from pressmark.meta.context_features import LabelContext
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs


@dataclass(frozen=True)
class FoldResult:
    """The out-of-fold predictions of one fold. Arrays have one entry per candidate pair unless noted."""

    rows: IntArray  # dataset row of each validation document
    pairs: CandidatePairs
    meta_features: FloatArray  # (features, pairs); float16 in large folds, as these are training's largest arrays
    targets: BoolArray
    sample_weights: FloatArray  # 1, or 0 where the target is unknown
    context: LabelContext
    training_characteristics: FloatArray  # (categories, characteristics), for MUDOF
    validation_characteristics: FloatArray

    @cached_property
    def category_sizes(self) -> IntArray:
        return self.context.category_sizes[self.pairs.categories]
