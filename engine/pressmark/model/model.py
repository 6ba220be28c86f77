"""The trained model: scoring, suggestions, explanations and held-out evaluation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pressmark.components.base import Query
from pressmark.components.ensemble import SCORING_BATCH_SIZE, Ensemble
from pressmark.decision.decider import Decider
from pressmark.decision.importance_weights import (
    compute_effective_sample_size,
    compute_importance_weights,
    resample_by_weight,
)
from pressmark.decision.label_shift import compute_label_shift_weights
from pressmark.decision.out_of_distribution import detect_out_of_distribution
from pressmark.decision.parent_fallback import ParentFallback
from pressmark.decision.precision import find_precision_threshold
from pressmark.documents import Document, Example
from pressmark.embeddings.embedder import Embedder, EmbeddingStore
from pressmark.errors import PressmarkError
from pressmark.evaluation.comparison import ScoredSample, compare_methods
from pressmark.evaluation.results import Evaluation
from pressmark.features.boilerplate import remove_boilerplate
from pressmark.features.vectorizer import Vectorizer
from pressmark.meta.combinations import normalize_columns
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fitted_methods import FittedMethod, resolve_method
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.meta.mudof import ErrorModel
from pressmark.meta.stacker import Stacker
from pressmark.method_catalog import METHODS
from pressmark.model.explanation import EvidenceExtractor, decompose_scores
from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.numeric.parallel import CPU_COUNT, map_parallel_tasks
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, argsort_top_k
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Choice, Settings
from pressmark.suggestions import Explanation, Suggestions
from pressmark.taxonomy import Taxonomy
from pressmark.utils.validation import require_type, to_tuple

_MIN_DOCUMENTS_PER_TASK = 200
_TOP_K_BY_COMPONENT = 3
_MIN_RETAINED_LOG_ODDS = -3.0  # a probability of about 0.05
_MIN_EVALUATION_LABELS = 10


class _ScoredBatch(NamedTuple):
    start: int  # index of the batch's first document
    query: Query
    meta_features: FloatArray
    scores: ScoreTable


@dataclass(frozen=True)
class Model:
    """An immutable multi-label classifier, as returned by `train`."""

    taxonomy: Taxonomy  # truncated to settings.depth
    settings: Settings  # with the detected language and the results of the parameter search
    vectorizer: Vectorizer
    embedder: Embedder | None
    ensemble: Ensemble
    context: LabelContext
    stacker: Stacker
    fitted_methods: Mapping[str, FittedMethod]
    error_model: ErrorModel
    held_out: HeldOutScores
    example_indices: IntArray  # per training row of the ensemble: its index in the examples
    example_titles: tuple[str, ...]
    boilerplate: IntArray | None = None  # see `find_boilerplate`; its words are features, but not listed as evidence

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(self.ensemble.components)

    @property
    def methods(self) -> tuple[str, ...]:
        """The valid values of `Choice.method` for this model."""
        return tuple(name for name in METHODS if name in self.fitted_methods or name == "hand")

    def with_store(self, store: EmbeddingStore) -> Model:
        """Return a copy of the model that caches document embeddings in `store`."""
        return replace(self, embedder=replace(self.embedder, store=store)) if self.embedder else self

    def facing(self, unsorted: ScoreTable) -> Model:
        """Return the model with its metrics and thresholds corrected for covariate shift.

        The held-out examples are importance-weighted to match the score distribution of `unsorted`.
        """
        self._require_own_scores(unsorted)
        if self.held_out.is_pseudo_negative.any():  # pseudo-negatives already make the sample representative
            return self
        return self.with_importance_weights(compute_importance_weights(self.held_out.scores, unsorted))

    def select_conservative_weighting(self, target_scores: ScoreTable, choice: Choice) -> Model:
        """Return the weighting of this model with the highest threshold for `choice.min_precision`.

        The candidates are the present one, and those that correct for the covariate shift and the label shift of
        `target_scores`, the documents that are to be assigned.
        """
        models = [self, self.facing(target_scores)]
        if (weights := compute_label_shift_weights(models[-1].held_out, target_scores)) is not None:
            models.append(self.with_importance_weights(weights))
        return max(models, key=lambda model: model.cut_for_precision(choice.min_precision or 0, choice) or np.inf)

    def exclude_held_out(self, is_excluded: BoolArray, target_scores: ScoreTable) -> Model:
        """Return the model with weight 0 for the held-out documents `is_excluded`; the others face `target_scores`."""
        rows, weights = np.flatnonzero(~is_excluded), np.zeros(len(is_excluded))
        if len(rows):
            row_weights = compute_importance_weights(self.held_out.scores.take_rows(rows), target_scores)
            weights[rows] = 1 if row_weights is None else row_weights
        return self.with_importance_weights(weights)

    def with_importance_weights(self, weights: FloatArray | None) -> Model:
        """Return the model with one importance weight per held-out document; None removes the weights."""
        if weights is self.held_out.importance_weights:
            return self
        return replace(self, held_out=replace(self.held_out, importance_weights=weights))

    def score(
        self,
        documents: Sequence[Document],
        progress: Progress = NO_PROGRESS,
        keep: int | None = None,
        choice: Choice | None = None,
    ) -> ScoreTable:
        """Return the scores of all candidate pairs of `documents`.

        If `keep` is given, retain only each document's `keep` best pairs by the blend and its
        _TOP_K_BY_COMPONENT best by each component. With `choice`, also retain the pairs that it assigns, and those
        that are probable enough for another choice to assign them.
        """
        decider = self.get_decider(choice) if choice else None

        def select_pairs(scores: ScoreTable) -> BoolArray:
            if keep is None:
                return np.ones(len(scores.pairs), bool)
            mask = scores.make_top_k_mask(keep, component_k=_TOP_K_BY_COMPONENT)
            if decider:
                probabilities = decider.method.predict_probabilities(scores)
                mask |= decider.rule.select_pairs(scores.pairs, probabilities)
                mask |= np.maximum(scores.blend, scores.components.max(axis=0)) > _MIN_RETAINED_LOG_ODDS
            return mask

        return self._score_and_filter(to_tuple(documents, Document, "documents"), select_pairs, progress)

    def decide(self, scores: ScoreTable, choice: Choice = Choice(), top: int | None = None) -> Suggestions:
        """Return each document's ranked categories: all candidates, or its `top` best and all assigned ones."""
        self._require_own_scores(scores)
        return self.get_decider(choice).decide(scores, top)

    def suggest(
        self,
        documents: Sequence[Document],
        choice: Choice = Choice(),
        progress: Progress = NO_PROGRESS,
        top: int = 20,
        examples: Sequence[Example] = (),
    ) -> Suggestions:
        """Score `documents` and return each one's `top` best categories and all assigned ones.

        With `choice.min_precision`, thresholds are corrected for covariate and label shift. If the model's training
        `examples` are given too, out-of-distribution documents are assigned nothing.
        """
        documents, examples = to_tuple(documents, Document, "documents"), to_tuple(examples, Example, "examples")
        decider = self.get_decider(choice)
        scoring_progress, detection_progress = progress.split_range([1, 0.3 * bool(choice.min_precision and examples)])
        scores = self._score_and_filter(
            documents, lambda scores: decider.select_retained_pairs(scores, top), scoring_progress
        )
        if not choice.min_precision:
            return self.decide(scores, choice, top)
        is_out_of_distribution = detect_out_of_distribution(
            [example.document for example in examples], documents, self.settings, detection_progress
        )
        target_scores = scores.take_rows(np.flatnonzero(~is_out_of_distribution))
        model = self.facing(scores).select_conservative_weighting(target_scores, choice)
        return model.decide(scores, choice, top).withhold_assignments(is_out_of_distribution)

    def explain(
        self, document: Document, choice: Choice = Choice(), top: int = 10, also: Sequence[str] = ()
    ) -> list[Explanation]:
        """Return explanations, with words and neighbours, of the `top` best categories of `document`.

        Category ids in `also` are explained too, if they are candidates for the document.
        """
        require_type(document, Document, "document")
        also = to_tuple(also, str, "also")
        _, query, meta_features, scores = next(self._map_batches([document], lambda batch: batch, NO_PROGRESS))
        method = self.get_decider(choice).method
        _, ranked = argsort_top_k(scores.pairs.indptr, method.predict_log_odds(scores), len(scores.pairs))
        requested_categories = [
            self.taxonomy.index[category_id] for category_id in also if category_id in self.taxonomy
        ]
        pair_indices = ranked[
            (np.arange(len(ranked)) < top) | np.isin(scores.pairs.categories[ranked], requested_categories)
        ]
        if self.boilerplate is not None:
            document = remove_boilerplate(document, set(self.boilerplate.tolist()))
        extractor = EvidenceExtractor(
            document, query, self.vectorizer, self.ensemble.components, self.example_indices, self.example_titles
        )
        explanations = decompose_scores(
            self.taxonomy, self.stacker, self.context, method, meta_features, scores, pair_indices
        )
        return [
            extractor.add_evidence(explanation, self.taxonomy.index[explanation.category.id])
            for explanation in explanations
        ]

    def explain_batch(
        self,
        documents: Sequence[Document],
        categories: Sequence[Sequence[str]],
        choice: Choice = Choice(),
        progress: Progress = NO_PROGRESS,
    ) -> Iterator[dict[str, Explanation]]:
        """Yield, per document, its explanations by category id, without words and neighbours.

        `categories[i]` lists the ids to explain for `documents[i]`; ids that are not candidates are skipped.
        """
        method, index, category_count = self.get_decider(choice).method, self.taxonomy.index, len(self.taxonomy)
        for start, _, meta_features, scores in self._map_batches(documents, lambda batch: batch, progress):
            batch_categories = enumerate(categories[start : start + len(scores)])
            requested_keys = [
                row * category_count + index[category_id]
                for row, category_ids in batch_categories
                for category_id in category_ids
                if category_id in index
            ]
            rows = scores.pairs.documents.astype(np.int64)
            pair_indices = np.flatnonzero(np.isin(rows * category_count + scores.pairs.categories, requested_keys))
            results: list[dict[str, Explanation]] = [{} for _ in range(len(scores))]
            explanations = decompose_scores(
                self.taxonomy, self.stacker, self.context, method, meta_features, scores, pair_indices
            )
            for row, explanation in zip(rows[pair_indices].tolist(), explanations, strict=True):
                results[row][explanation.category.id] = explanation
            yield from results

    def compute_category_weights(self, choice: Choice = Choice()) -> FloatArray:
        """Return the (components, categories) weights of `choice.method`; each column sums to 1.

        LC3's weights vary by document, so they are averaged over the held-out pairs.
        """
        combination, category_count = self.get_decider(choice).method.combination, len(self.taxonomy)
        if combination is None:
            return self.stacker.blend.compute_component_weights(self.context.category_sizes)
        scores = self.held_out.scores
        weights = combination.compute_weights(scores.components, scores.pairs.categories)
        sums = np.array([np.bincount(scores.pairs.categories, row, category_count) for row in weights])
        default_weights = combination.compute_weights(
            np.zeros((len(sums), category_count), np.float32), np.arange(category_count)
        )
        return normalize_columns(np.where(sums.any(axis=0), sums, default_weights))

    def cut_for_precision(self, precision: float, choice: Choice = Choice()) -> float | None:
        """Return the lowest threshold, from 0.5 up, whose held-out precision reaches `precision` (99% confidence).

        Returns None if no threshold does.
        """
        if not 0 < precision < 1:
            raise PressmarkError(f"precision must be above 0 and below 1, such as 0.95, not {precision}.")
        return find_precision_threshold(precision, self.held_out, self.get_decider(choice).held_out_probabilities)

    def quality(self, choice: Choice = Choice(), progress: Progress = NO_PROGRESS) -> Evaluation | None:
        """Return every method's metrics on the held-out examples; None below _MIN_EVALUATION_LABELS labels."""
        if self.held_out.labels.nnz < _MIN_EVALUATION_LABELS:
            return None
        scores, labels, weights = self.held_out.scores, self.held_out.labels, self.held_out.importance_weights
        if weights is None:
            evaluation = compare_methods([self.make_test_sample(scores, labels, choice)], progress)
            pseudo_negative_count = int(self.held_out.is_pseudo_negative.sum())
            return replace(
                evaluation,
                document_count=len(scores) - pseudo_negative_count,
                pseudo_negative_count=pseudo_negative_count,
            )
        rows, positive_counts = resample_by_weight(weights), self.held_out.positive_counts.astype(np.int32)
        evaluation = compare_methods([self.make_test_sample(scores.take_rows(rows), labels[rows], choice)], progress)
        return replace(
            evaluation,
            document_count=len(scores),
            positive_counts=positive_counts[positive_counts > 0],
            effective_sample_size=compute_effective_sample_size(weights),
        )

    def make_test_sample(self, scores: ScoreTable, labels: CsrMatrix, choice: Choice) -> ScoredSample:
        """Return the input of `compare_methods` for `scores` and their (documents, categories) `labels`."""
        names = [name for name in self.methods if name != "hand" or choice.weights]
        deciders = {name: self.get_decider(replace(choice, method=name)) for name in names}
        return ScoredSample(scores, labels, deciders, self.components, self.context.category_sizes, self.error_model)

    def get_decider(self, choice: Choice) -> Decider:
        """Return the cached decider for `choice`. Raises PressmarkError if its method was not trained."""
        require_type(choice, Choice, "choice")
        key = repr(choice)
        if key not in self._deciders:
            method = resolve_method(choice, self.fitted_methods, self.components, self.held_out)
            self._deciders[key] = Decider(
                method,
                choice,
                self.held_out,
                self.context.category_sizes,
                len(self.example_indices),
                self._single_label_fallback if choice.single_label else self._parent_fallback,
            )
        return self._deciders[key]

    @cached_property
    def _deciders(self) -> dict[str, Decider]:
        return {}

    @cached_property
    def _parent_fallback(self) -> ParentFallback:
        return ParentFallback(self.taxonomy)

    @cached_property
    def _single_label_fallback(self) -> ParentFallback:
        return ParentFallback(self.taxonomy, single_label=True)

    def _score_and_filter(
        self, documents: Sequence[Document], select_pairs: Callable[[ScoreTable], BoolArray], progress: Progress
    ) -> ScoreTable:
        """Return the scores of `documents`, filtered batch by batch with the mask that `select_pairs` returns."""
        tables = self._map_batches(
            documents, lambda batch: batch.scores.filter_pairs(select_pairs(batch.scores)), progress
        )
        empty = ScoreTable.make_empty(len(self.components), len(self.taxonomy))
        return replace(ScoreTable.from_parts([empty, *tables]), scorer=self.ensemble)

    def _require_own_scores(self, scores: ScoreTable) -> None:
        """Raise PressmarkError if another model computed `scores`. For loaded scores, only the shape is known."""
        require_type(scores, ScoreTable, "scores")
        shape = len(scores.components), scores.pairs.category_count
        has_other_scorer = scores.scorer is not None and scores.scorer is not self.ensemble
        if has_other_scorer or shape != (len(self.components), len(self.taxonomy)):
            raise PressmarkError("The scores come from another model. Call score() on this model first.")

    def _map_batches[Result](
        self, documents: Sequence[Document], transform: Callable[[_ScoredBatch], Result], progress: Progress
    ) -> Iterator[Result]:
        """Score `documents` in batches and yield `transform(batch)`, which runs in the batch's worker thread."""

        def score_task(task: tuple[int, Sequence[Document], FloatArray], progress: Progress) -> Result:
            start, task_documents, embeddings = task
            vectors = replace(
                self.vectorizer.transform(task_documents, progress.make_subrange(0, 0.2)), embeddings=embeddings
            )
            query = self.ensemble.make_query(vectors, progress.make_subrange(0.2, 0.5))
            meta_features = self.ensemble.compute_meta_features(query, progress.make_subrange(0.5, 1))
            scores = self.stacker.compute_scores(meta_features, query.pairs, self.context)
            return transform(_ScoredBatch(start, query, meta_features, scores))

        starts = range(0, len(documents), SCORING_BATCH_SIZE)
        batch_progresses = progress.make_subrange(0, 1, "Sorting").split_range([1] * len(starts))
        for start, batch_progress in zip(starts, batch_progresses, strict=True):
            batch = documents[start : start + SCORING_BATCH_SIZE]
            embeddings = np.empty((len(batch), 0), np.float16)
            if self.embedder:
                embeddings = self.embedder.embed_documents(batch, batch_progress.make_subrange(0, 0.8))
                batch_progress = batch_progress.make_subrange(0.8, 1)
            task_size = max(-(-len(batch) // CPU_COUNT), _MIN_DOCUMENTS_PER_TASK)
            tasks = [
                (start + offset, batch[offset : offset + task_size], embeddings[offset : offset + task_size])
                for offset in range(0, len(batch), task_size)
            ]
            yield from map_parallel_tasks(score_task, tasks, batch_progress)
