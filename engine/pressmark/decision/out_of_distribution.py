"""Detects unlabelled documents outside the training distribution, for which held-out precision does not hold.

Records that cataloguers skipped often belong to no category, yet score high for the nearest one. Records added after
the last example are not tested: they differ from the examples mainly by temporal drift.
"""

from collections.abc import Sequence

import numpy as np

from pressmark.documents import Document
from pressmark.features.similarity import TfidfSample, compute_contrast_scores
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Settings

MAX_REFERENCE_EXAMPLES = 5000
_DOCUMENT_BATCH_SIZE = 10_000
_MIN_SAMPLE_SIZE = 50  # of the examples, and of the tested documents
_OUTLIER_QUANTILE = 0.01  # of the examples' scores
_MAX_CHANCE_OUTLIER_RATE = 0.05  # fraction of the tested documents below that quantile


def detect_out_of_distribution(
    examples: Sequence[Document], unsorted: Sequence[Document], settings: Settings, progress: Progress = NO_PROGRESS
) -> BoolArray:
    """Return a mask of the `unsorted` documents that are out of the distribution of `examples`.

    It is all False if both may be samples of one distribution, or if either has fewer than _MIN_SAMPLE_SIZE documents.
    """
    is_outlier, skipped_indices = np.zeros(len(unsorted), bool), _find_skipped_indices(examples, unsorted)
    if min(len(examples), len(skipped_indices)) < _MIN_SAMPLE_SIZE:
        return is_outlier
    reference = [
        examples[index] for index in _split_interleaved(examples, range(len(examples)), MAX_REFERENCE_EXAMPLES)[0]
    ]
    batches = _split_interleaved(unsorted, skipped_indices, _DOCUMENT_BATCH_SIZE)
    for batch_index, batch in enumerate(batches):
        progress.report(batch_index / len(batches))
        vectors = TfidfSample.from_documents([*reference, *(unsorted[index] for index in batch)], settings).vectors
        reference_vectors, batch_vectors = vectors[: len(reference)], vectors[len(reference) :]
        reference_scores = compute_contrast_scores(reference_vectors, reference_vectors, batch_vectors)
        scores = compute_contrast_scores(batch_vectors, reference_vectors, batch_vectors)
        outlier_rate = float(np.mean(scores < np.quantile(reference_scores, _OUTLIER_QUANTILE)))
        if outlier_rate > _MAX_CHANCE_OUTLIER_RATE:
            # A higher outlier rate implies more overlap with the examples' scores, so the quantile rises with it.
            quantile = max((outlier_rate - _OUTLIER_QUANTILE) ** 2, _OUTLIER_QUANTILE)
            is_outlier[batch] = scores < np.quantile(reference_scores, quantile)
    return is_outlier


def _find_skipped_indices(examples: Sequence[Document], unsorted: Sequence[Document]) -> list[int]:
    """Return the indices of the `unsorted` documents that precede an example in their source file."""
    last_positions: dict[str, int] = {}
    for example in examples:
        last_positions[example.source] = max(example.position, last_positions.get(example.source, 0))
    return [
        index for index, document in enumerate(unsorted) if document.position < last_positions.get(document.source, 0)
    ]


def _split_interleaved(documents: Sequence[Document], indices: Sequence[int], max_size: int) -> list[IntArray]:
    """Split `indices` into interleaved batches of at most `max_size`, independently of the input order."""
    order = np.array(sorted(indices, key=lambda index: (documents[index].title, documents[index].id)))
    batch_count = -(-len(order) // max_size)
    return [order[offset::batch_count] for offset in range(batch_count)]
