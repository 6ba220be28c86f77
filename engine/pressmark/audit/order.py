"""Active learning: orders documents for review by transductive experimental design.

Labels are modelled as a Gaussian process with a cosine kernel over TF-IDF vectors. Each step selects the document that
most reduces the uncertainty-weighted posterior variance, given the examples and the documents already selected.
Outliers, duplicates and documents similar to the examples therefore rank late.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from pressmark.decision.uncertainty import compute_uncertainty
from pressmark.documents import Document
from pressmark.features.similarity import TfidfSample
from pressmark.numeric.array_types import FloatArray, IntArray
from pressmark.numeric.score_table import ScoreTable
from pressmark.numeric.sparse import CsrMatrix, multiply_to_dense
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.settings import Settings

_MAX_EXAMPLES = 1000  # with more, the model's uncertainty already reflects what they cover
_POOL_SIZE = 2000  # documents in the kernel matrix
_CANDIDATE_COUNT = 500  # pool documents eligible for greedy selection
_MAX_GREEDY_STEPS = 120  # the rest is sorted by uncertainty; retraining happens long before it is reached
_NOISE_VARIANCE = 0.1  # label variance that the document's terms do not explain
_SELF_VARIANCE_DISCOUNT = 0.99  # a document's own variance is mostly in unique terms, which do not generalize
_MAX_RANDOM_SAMPLES = 30
_RANDOM_SAMPLE_INTERVAL = 20  # ranks; random samples are needed to evaluate confident suggestions


def review_order(
    documents: Sequence[Document],
    scores: ScoreTable,
    settings: Settings,
    examples: Sequence[Document] = (),
    progress: Progress = NO_PROGRESS,
) -> IntArray:
    """Return a permutation of the indices of `documents`, most informative first.

    `scores` are the model's scores for `documents`; `settings` and `examples` are those it was trained with.
    """
    if not documents:
        return np.empty(0, np.intp)
    rng = np.random.default_rng(len(documents))
    has_text = np.array([bool(document.title.strip() or any(document.fields.values())) for document in documents])
    uncertainties = compute_uncertainty(scores) * has_text
    # Sample in proportion to uncertainty: the most uncertain documents of a large collection are mostly outliers.
    pool = np.argsort(-uncertainties / rng.exponential(size=len(uncertainties)))[:_POOL_SIZE]
    progress.report(0)
    sampled_examples = examples[get_example_sample_slice(len(examples))]
    vectors = TfidfSample.from_documents([*(documents[index] for index in pool), *sampled_examples], settings).vectors
    progress.report(0.4)
    covariances = _compute_posterior_covariance(vectors, len(pool))
    progress.report(0.7)
    selected = pool[_select_greedily(covariances, uncertainties[pool].astype(np.float32) ** 2)]
    by_uncertainty = np.argsort(-uncertainties, kind="stable")
    order = np.concatenate([selected, by_uncertainty[~np.isin(by_uncertainty, selected)]])
    random_count = min(has_text.sum() // _RANDOM_SAMPLE_INTERVAL, _MAX_RANDOM_SAMPLES)
    random_indices = rng.permutation(np.flatnonzero(has_text))[:random_count]
    ranks = np.argsort(order).astype(float)
    ranks[random_indices] = np.minimum(
        ranks[random_indices], np.arange(1, len(random_indices) + 1) * (_RANDOM_SAMPLE_INTERVAL - 1) - 0.5
    )
    return np.argsort(ranks)


def get_example_sample_slice(example_count: int) -> slice:
    """Return a strided slice that selects at most _MAX_EXAMPLES of `example_count` examples."""
    return slice(None, None, max(-(-example_count // _MAX_EXAMPLES), 1))


def _compute_posterior_covariance(vectors: CsrMatrix, pool_size: int) -> FloatArray:
    """Return the covariance matrix of the first `pool_size` rows of `vectors`, conditioned on the other rows."""
    cosines = multiply_to_dense(vectors, vectors)
    noise = _NOISE_VARIANCE * np.eye(len(cosines) - pool_size, dtype=np.float32)
    example_kernel = cosines[pool_size:, pool_size:] + noise
    if not len(example_kernel):
        return cosines
    projection = solve_triangular(
        cholesky(example_kernel, lower=True), cosines[pool_size:, :pool_size], lower=True, check_finite=False
    )
    return np.asarray(cosines[:pool_size, :pool_size] - projection.T @ projection)


def _select_greedily(covariances: FloatArray, weights: FloatArray) -> IntArray:
    """Return up to _MAX_GREEDY_STEPS row indices of `covariances`, in order of greedy variance reduction.

    Each selection is a rank-one update, stored in `factors` as in a pivoted Cholesky factorization.
    """
    variances, squared_sums = covariances.diagonal().copy(), covariances**2 @ weights
    initial_gains = _compute_variance_reduction(weights, variances, squared_sums)
    candidates = np.argsort(-initial_gains, kind="stable")[:_CANDIDATE_COUNT]
    rows, candidate_weights = covariances[candidates], weights[candidates]
    variances, squared_sums = variances[candidates], squared_sums[candidates]
    factors, selected = np.zeros((_MAX_GREEDY_STEPS, len(weights)), np.float32), list[int]()
    for iteration in range(_MAX_GREEDY_STEPS):
        gains = _compute_variance_reduction(candidate_weights, variances, squared_sums) * (variances > _NOISE_VARIANCE)
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        selected.append(best)
        previous_factors = factors[:iteration]
        residual = rows[best] - previous_factors[:, candidates[best]] @ previous_factors
        factor = residual / np.sqrt(variances[best] + _NOISE_VARIANCE)
        weighted, candidate_factor = weights * factor, factor[candidates]
        overlap = rows @ weighted - ((previous_factors @ weighted) @ previous_factors)[candidates]
        squared_sums += candidate_factor * (candidate_factor * (factor @ weighted) - 2 * overlap)
        variances -= candidate_factor**2
        factors[iteration] = factor
    return np.asarray(candidates[selected])


def _compute_variance_reduction(weights: FloatArray, variances: FloatArray, squared_sums: FloatArray) -> FloatArray:
    """Return each document's selection gain. `squared_sums` is the weighted sum of its squared covariances."""
    return weights * (squared_sums - _SELF_VARIANCE_DISCOUNT * weights * variances**2) / (variances + _NOISE_VARIANCE)
