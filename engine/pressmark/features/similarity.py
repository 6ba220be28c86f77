"""TF-IDF vectors fitted to a small set of documents, for comparing them without a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pressmark.documents import Document
from pressmark.features.term_counts import TermSequence, count_terms
from pressmark.features.vectorizer import extract_document_terms
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.sparse import (
    CsrMatrix,
    compute_row_norms,
    invert_nonzero,
    reduce_rows,
    replace_data,
    scale_rows,
    sum_columns,
)
from pressmark.settings import Settings

_MAX_FIELD_CHARACTERS = 2000  # the start of a field is enough to show its subject
_CONTRAST_SMOOTHING = 0.003  # damps differences between mean weights below this value


@dataclass(frozen=True)
class TfidfSample:
    vectors: CsrMatrix  # (documents, stems), unit L2 norm
    terms: TermSequence

    @classmethod
    def from_documents(cls, documents: Sequence[Document], settings: Settings) -> TfidfSample:
        truncated = [
            replace(
                document,
                fields={name: text[:_MAX_FIELD_CHARACTERS] for name, text in document.fields.items()},
                evidence=None,
            )
            for document in documents
        ]
        terms = extract_document_terms(truncated, settings)
        counts = count_terms(terms).words.counts
        idf = 0.3 + np.log((len(documents) + 1) / (np.bincount(counts.indices, minlength=counts.shape[1]) + 1))
        vectors = replace_data(counts, np.log1p(counts.data) * idf[counts.indices])
        return cls(scale_rows(vectors, invert_nonzero(compute_row_norms(vectors))), terms)

    def get_surface_form(self, stem: int) -> str:
        """Return the most frequent word with the stem index `stem`."""
        tokens = self.terms.tokens
        return tokens.surface_forms[
            np.bincount(tokens.ids[self.terms.token_positions[self.terms.ids == stem]]).argmax()
        ]


def compute_contrast_scores(vectors: CsrMatrix, members: CsrMatrix, non_members: CsrMatrix) -> FloatArray:
    """Return, per row of `vectors`, how much more weight its words have in `members` than in `non_members`.

    If `vectors` is one of those two matrices, each row is excluded from that mean (leave-one-out).
    """

    def compute_mean_weights(group: CsrMatrix) -> FloatArray:
        self_count = int(group is vectors)
        sums = sum_columns(group)[vectors.indices] - self_count * vectors.data
        return np.asarray(sums.clip(min=0) / max(group.shape[0] - self_count, 1))

    member_means, non_member_means = compute_mean_weights(members), compute_mean_weights(non_members)
    weighted = (
        vectors.data
        * (member_means - non_member_means)
        / np.sqrt(member_means + non_member_means + _CONTRAST_SMOOTHING)
    )
    return reduce_rows(np.add, vectors.indptr, weighted)
