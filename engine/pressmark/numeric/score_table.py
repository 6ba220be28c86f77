"""The scores of candidate pairs, one row per component. Every meta-model is a weighted combination of these rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.sparse import argsort_top_k, get_row_entries

NO_EXAMPLES_LOG_ODDS = -12.0  # a component's log-odds for a category without training examples


@dataclass(frozen=True)
class ScoreTable:
    pairs: CandidatePairs
    components: FloatArray  # (components, pairs): calibrated log-odds
    blend: FloatArray  # (pairs,): log-odds of the stacked model
    # The ensemble that computed the scores, which identifies their model. Not stored.
    scorer: object = field(default=None, repr=False, compare=False)

    def __len__(self) -> int:
        return self.pairs.document_count

    @classmethod
    def make_empty(cls, component_count: int, category_count: int) -> ScoreTable:
        pairs = CandidatePairs(np.zeros(1, np.int32), np.empty(0, np.int32), category_count)
        return cls(pairs, np.empty((component_count, 0), np.float32), np.empty(0, np.float32))

    @classmethod
    def from_parts(cls, parts: Sequence[ScoreTable]) -> ScoreTable:
        """Return the scores of the documents of all `parts`, in order."""
        components = np.concatenate([part.components for part in parts], axis=1)
        return cls(
            CandidatePairs.from_parts([part.pairs for part in parts]),
            components,
            np.concatenate([part.blend for part in parts]),
            parts[-1].scorer,
        )

    def take_rows(self, rows: Sequence[int] | IntArray) -> ScoreTable:
        indptr, entries = get_row_entries(self.pairs.indptr, np.asarray(rows, np.intp))
        pairs = CandidatePairs(indptr, self.pairs.categories[entries], self.pairs.category_count)
        return ScoreTable(pairs, self.components[:, entries], self.blend[entries], self.scorer)

    def filter_pairs(self, mask: BoolArray) -> ScoreTable:
        components = np.compress(mask, self.components, axis=1)
        return ScoreTable(self.pairs.filter_pairs(mask), components, self.blend[mask], self.scorer)

    def make_top_k_mask(self, blend_k: int, *, component_k: int) -> BoolArray:
        """Return a mask of each document's top `blend_k` pairs by `blend` and top `component_k` by any component."""
        mask = np.zeros(len(self.pairs), bool)
        for scores, k in ((self.blend, blend_k), *((row, component_k) for row in self.components)):
            mask[argsort_top_k(self.pairs.indptr, scores, k)[1]] = True
        return mask
