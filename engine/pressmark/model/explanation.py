"""Feature attribution: decomposes a score into component contributions, and those into words and neighbours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat

import numpy as np
from scipy.sparse import csr_array

from pressmark.components.base import Component, Query
from pressmark.documents import Document
from pressmark.features.record_evidence import describe_evidence_tokens
from pressmark.features.term_counts import find_bigrams, hash_stems
from pressmark.features.tokenizer import join_words
from pressmark.features.vectorizer import Vectorizer, extract_document_terms
from pressmark.meta.combinations import SingleComponent
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fitted_methods import FittedMethod
from pressmark.meta.stacker import Stacker
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.logistic import sigmoid
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, get_row_indices, sum_columns
from pressmark.suggestions import Contribution, Explanation, Neighbour, WordContribution
from pressmark.taxonomy import Taxonomy

_MAX_WORDS = 8
_MAX_NEIGHBOURS = 5
_MIN_RELATIVE_CONTRIBUTION = 0.05  # relative to the top word's contribution


def decompose_scores(
    taxonomy: Taxonomy,
    stacker: Stacker,
    context: LabelContext,
    method: FittedMethod,
    meta_features: FloatArray,
    scores: ScoreTable,
    pair_indices: IntArray,
) -> list[Explanation]:
    """Return an explanation for each of `pair_indices`, without words and neighbours.

    Its parts are sorted by descending contribution, components first. `meta_features` is (features, pairs).
    """
    log_odds, categories = scores.components[:, pair_indices], scores.pairs.categories[pair_indices]
    component_scores = dict(zip(stacker.calibrations, sigmoid(log_odds).tolist(), strict=True))
    if method.combination is None:
        weight_matrix = stacker.blend.compute_component_weights(context.category_sizes[categories])
        contributions = stacker.blend.compute_contributions(meta_features, scores.pairs, context, pair_indices)
        contributions["caution"] = (method.predict_log_odds(scores) - scores.blend)[pair_indices]
    else:
        weight_matrix = method.combination.compute_weights(log_odds, categories)
        contributions = dict(
            zip(component_scores, weight_matrix * method.combination.transform_scores(log_odds), strict=True)
        )
        if isinstance(method.combination, SingleComponent):
            contributions = {
                name: contributions[name] for name in compress(component_scores, method.combination.weights)
            }
    weights, missing = dict(zip(component_scores, weight_matrix.tolist(), strict=True)), [None] * len(pair_indices)
    columns = [
        list(
            map(
                Contribution,
                repeat(name),
                component_scores.get(name, missing),
                weights.get(name, missing),
                values.tolist(),
            )
        )
        for name, values in contributions.items()
    ]
    probabilities = method.predict_probabilities(scores)[pair_indices].tolist()
    return [
        Explanation(
            taxonomy.categories[category],
            probability,
            sum(part.contribution for part in parts),
            tuple(sorted(parts, key=lambda part: (part.score is None, part.name == "base", -part.contribution))),
        )
        for category, probability, *parts in zip(categories.tolist(), probabilities, *columns, strict=True)
    ]


@dataclass(frozen=True)
class EvidenceExtractor:
    """Finds the words of `document` and the training examples that contribute most to each component's score."""

    document: Document
    query: Query
    vectorizer: Vectorizer
    components: Mapping[str, Component]
    example_indices: IntArray
    example_titles: Sequence[str]

    def add_evidence(self, explanation: Explanation, category: int) -> Explanation:
        """Return `explanation` with words and neighbours in each component's part; `category` is its index."""
        parts = []
        for part in explanation.parts:
            if part.name in self.components:
                evidence = self.components[part.name].get_evidence(self.query, category)
                part = replace(
                    part,
                    words=self._get_top_words(evidence.terms),
                    neighbours=self._get_top_neighbours(evidence.examples),
                )
            parts.append(part)
        return replace(explanation, parts=tuple(parts))

    def _get_top_neighbours(self, similarities: CsrMatrix | None) -> tuple[Neighbour, ...]:
        if similarities is None:
            return ()
        nearest = zip(
            self.example_indices[similarities.indices[:_MAX_NEIGHBOURS]].tolist(),
            similarities.data.tolist(),
            strict=False,
        )
        return tuple(
            Neighbour(example_index, self.example_titles[example_index], similarity)
            for example_index, similarity in nearest
        )

    def _get_top_words(self, contributions: FloatArray | None) -> tuple[WordContribution, ...]:
        if contributions is None:
            return ()
        texts, attribution = self._term_attribution
        totals = attribution @ np.pad(contributions, (0, attribution.shape[1] - len(contributions)))
        top_indices = np.argsort(-totals, kind="stable")[:_MAX_WORDS]
        min_contribution = max(_MIN_RELATIVE_CONTRIBUTION * totals.max(initial=0), 1e-6)
        return tuple(
            WordContribution(texts[index], float(totals[index]))
            for index in top_indices
            if totals[index] > min_contribution
        )

    @cached_property
    def _term_attribution(self) -> tuple[list[str], CsrMatrix]:
        """The surface forms of the document's words and bigrams, and a (forms, vector entries) attribution matrix."""
        vectorizer, terms = self.vectorizer, extract_document_terms([self.document], self.vectorizer.settings)
        keys, ngram_keys, ngrams = hash_stems(terms.stems)
        bigram_ends, bigram_keys = find_bigrams(terms, keys)
        bigram_keys, first_occurrences = np.unique(bigram_keys, return_index=True)
        surface_forms = [terms.tokens.surface_forms[word] for word in terms.tokens.ids.tolist()]
        texts = [surface_forms[index] for index in terms.token_positions[np.unique(terms.ids, return_index=True)[1]]]
        descriptions = describe_evidence_tokens(self.document)
        texts = [descriptions.get(text, text) for text in texts]
        texts += [
            join_words(surface_forms[terms.token_positions[index - 1] : terms.token_positions[index] + 1])
            for index in bigram_ends[first_occurrences]
        ]
        # A character n-gram's contribution is divided equally among the words that contain it.
        ngram_rows = get_row_indices(ngrams.indptr)
        rows = np.concatenate([np.arange(len(texts)), ngram_rows])
        term_indices = [
            vectorizer.words.find_columns(keys),
            vectorizer.bigrams.find_columns(bigram_keys),
            vectorizer.char_ngrams.find_columns(ngram_keys)[ngrams.indices],
        ]
        offsets = np.cumsum([0, len(vectorizer.words.keys), len(vectorizer.bigrams.keys)])
        columns = np.concatenate(
            [np.where(indices < 0, -1, indices + offset) for indices, offset in zip(term_indices, offsets, strict=True)]
        )
        values = np.concatenate([np.ones(len(texts)), 1 / sum_columns(ngrams)[ngrams.indices]])
        entries = self.query.vectors.stack_terms().indices
        entry_by_column = {column: index for index, column in enumerate(entries.tolist())}
        entry_indices = np.array([entry_by_column.get(column, -1) for column in columns.tolist()], np.intp)
        is_present = entry_indices >= 0
        coordinates = rows[is_present], entry_indices[is_present]
        attribution = csr_array((values[is_present], coordinates), (len(texts), len(entries)))
        return texts, attribution.astype(np.float32)
