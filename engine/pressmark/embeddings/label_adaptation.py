"""Unsupervised adaptation of label embeddings to a corpus."""

import numpy as np

from pressmark.numeric.array_types import FloatArray

MAX_ADAPTATION_DOCUMENTS = 2000
_INVERSE_TEMPERATURE = 50
_PSEUDO_COUNT = 5  # shrinks the update of a label with few documents
_BATCH_SIZE = 200


def adapt_label_embeddings(label_embeddings: FloatArray, document_embeddings: FloatArray) -> FloatArray:
    """Return each label embedding plus the centred mean of the documents that a softmax assigns to it.

    A label is only a word or two; its nearest documents add the corpus's vocabulary for the subject.
    Both arguments are (rows, dimensions). All-zero documents are ignored.
    """
    from scipy.special import softmax  # default training does not need scipy.special, which is slow to import

    document_embeddings = document_embeddings[document_embeddings.any(axis=1)].astype(np.float32)
    if not len(document_embeddings):
        return label_embeddings
    labels, centroid = label_embeddings.astype(np.float32), document_embeddings.mean(axis=0)
    sums, soft_counts = np.zeros_like(labels), np.full(len(label_embeddings), _PSEUDO_COUNT, np.float32)
    for batch in np.array_split(document_embeddings, len(document_embeddings) // _BATCH_SIZE + 1):
        assignments = softmax(_INVERSE_TEMPERATURE * batch @ labels.T, axis=1)
        sums += assignments.T @ (batch - centroid)
        soft_counts += assignments.sum(axis=0)
    # Project out the centroid direction, which would favour the same labels for every document.
    sums -= np.outer(sums @ centroid, centroid) / (centroid @ centroid)
    return np.asarray(labels + sums / soft_counts[:, None], np.float16)
