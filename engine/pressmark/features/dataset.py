"""The training data as arrays: vectorized examples, label matrices and the taxonomy's structure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pressmark.documents import Document, Example
from pressmark.embeddings.embedder import Embedder
from pressmark.embeddings.label_adaptation import MAX_ADAPTATION_DOCUMENTS, adapt_label_embeddings
from pressmark.errors import PressmarkError
from pressmark.features.category_names import CategoryNames, get_name_texts
from pressmark.features.vectorizer import DocumentVectors, Vectorizer, count_name_terms, fit_vectorizer
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.numeric.sparse import CsrMatrix, make_indicator_matrix, reduce_rows
from pressmark.progress import Progress
from pressmark.settings import Settings
from pressmark.taxonomy import Taxonomy

PSEUDO_NEGATIVE_POSITION = -1  # the value of `Dataset.positions` for a pseudo-negative row


@dataclass(frozen=True)
class Dataset:
    """Vectorized examples and their labels. Rows are sorted by content hash, so the input order affects no model."""

    vectors: DocumentVectors
    labels: CsrMatrix  # (examples, categories), as are `rejected` and `undecided`
    rejected: CsrMatrix
    undecided: CsrMatrix
    partial_mask: BoolArray  # (examples,): true if the example is a negative only for its rejected categories
    positions: IntArray  # (examples,): index in the input sequence
    groups: IntArray  # (examples,): non-decreasing group id from 0; duplicate documents share one
    names: CategoryNames
    parents: IntArray  # (categories,): index of the first parent, or -1
    suggestible_mask: BoolArray

    @property
    def category_sizes(self) -> IntArray:
        """The number of examples of each category."""
        return np.bincount(self.labels.indices, minlength=len(self.parents)).astype(np.int32)

    @property
    def empty_leaf_mask(self) -> BoolArray:
        """True for each suggestible leaf category without examples."""
        return np.asarray(
            (self.category_sizes == 0) & self.suggestible_mask & ~np.isin(np.arange(len(self.parents)), self.parents)
        )

    def take_rows(self, rows: IntArray) -> Dataset:
        row_fields = ("labels", "rejected", "undecided", "partial_mask", "positions", "groups")
        return replace(
            self, vectors=self.vectors.take_rows(rows), **{name: getattr(self, name)[rows] for name in row_fields}
        )


class LabelEncoder:
    """Encodes category ids as indicator matrices over the top `depth` levels of a taxonomy; 0 keeps all levels."""

    def __init__(self, taxonomy: Taxonomy, depth: int) -> None:
        self._full_taxonomy = self.taxonomy = taxonomy
        if depth:
            kept_ids = set(level := taxonomy.roots)
            for _ in range(depth - 1):
                level = tuple({child for parent in level for child in taxonomy.get_children(parent)} - kept_ids)
                kept_ids.update(level)
            kept_categories = (category for category in taxonomy if category.id in kept_ids)
            self.taxonomy = Taxonomy(
                tuple(
                    replace(
                        category, parents=tuple(parent_id for parent_id in category.parents if parent_id in kept_ids)
                    )
                    for category in kept_categories
                )
            )

    def encode_labels(self, rows: Iterable[Sequence[str]], *, map_to_ancestors: bool = True) -> CsrMatrix:
        """Return the (rows, categories) indicator matrix of the category ids in `rows`.

        A category below the depth limit is replaced by its nearest retained ancestors if `map_to_ancestors`, and
        dropped otherwise. Raises PressmarkError for an id that is not in the taxonomy.
        """
        index = self.taxonomy.index

        def encode_row(category_ids: Sequence[str]) -> list[int]:
            columns: set[int] = set()
            for category_id in category_ids:
                if category_id in index:
                    columns.add(index[category_id])
                else:
                    columns.update(self._get_columns(category_id, map_to_ancestors))
            return sorted(columns)

        return make_indicator_matrix(list(map(encode_row, rows)), len(index))

    def _get_columns(self, category_id: str, map_to_ancestors: bool) -> list[int]:
        if category_id not in self._full_taxonomy:
            raise PressmarkError(f"An example has the category {category_id!r}, which the taxonomy lacks.")
        if category_id in self.taxonomy:
            return [self.taxonomy.index[category_id]]
        parents = self._full_taxonomy[category_id].parents if map_to_ancestors else ()
        return [column for parent in parents for column in self._get_columns(parent, map_to_ancestors)]


def get_first_parents(taxonomy: Taxonomy) -> IntArray:
    """Return the index of each category's first parent, or -1 for a root."""
    return np.array(
        [taxonomy.index[category.parents[0]] if category.parents else -1 for category in taxonomy], np.int32
    )


def build_dataset(
    examples: Sequence[Example],
    label_encoder: LabelEncoder,
    settings: Settings,
    progress: Progress,
    embedder: Embedder | None = None,
    unsorted: Sequence[Document] = (),
) -> tuple[Vectorizer, Dataset]:
    """Fit a vectorizer to `examples`, and return it with the vectorized dataset.

    With an `embedder`, the dataset includes sentence embeddings, and the label embeddings are adapted to a sample of
    `examples` and `unsorted`.
    """
    taxonomy = label_encoder.taxonomy
    documents = [example.document for example in examples]
    embeddings, label_embeddings = (np.empty((count, 0), np.float16) for count in (len(documents), len(taxonomy)))
    if embedder:
        unlabelled_sample = unsorted[:: len(unsorted) // MAX_ADAPTATION_DOCUMENTS + 1]
        *parts, progress = progress.split_range(
            [len(documents), len(unlabelled_sample), len(taxonomy) / 5, 1 + len(documents) / 20]
        )
        embeddings = embedder.embed_documents(documents, parts[0])
        corpus_embeddings = np.concatenate(
            [
                embedder.embed_documents(unlabelled_sample, parts[1]),
                embeddings[:: len(embeddings) // MAX_ADAPTATION_DOCUMENTS + 1],
            ]
        )
        label_embeddings = adapt_label_embeddings(embedder.embed_categories(taxonomy, parts[2]), corpus_embeddings)
    name_counts = count_name_terms(get_name_texts(taxonomy), settings)
    vectorizer, vectors = fit_vectorizer(documents, name_counts, settings, progress.make_subrange(0, 0.9))
    fingerprints = _hash_word_sets(vectors, vectorizer)
    order = np.argsort(fingerprints, kind="stable")
    labels = label_encoder.encode_labels(example.categories for example in examples)
    undecided = label_encoder.encode_labels(example.undecided for example in examples)
    dataset = Dataset(
        replace(vectors, embeddings=embeddings),
        labels,
        label_encoder.encode_labels((example.rejected for example in examples), map_to_ancestors=False),
        undecided - undecided.multiply(labels),  # the depth limit can map both to one category
        np.array([bool(example.rejected and not example.categories) for example in examples], bool),
        np.arange(len(examples)),
        np.unique(fingerprints, return_inverse=True)[1],
        CategoryNames.from_taxonomy(
            taxonomy,
            vectorizer.transform_counts([name_counts], progress.make_subrange(0.9, 1)),
            vectorizer.words,
            label_embeddings,
        ),
        get_first_parents(taxonomy),
        np.array([category.is_suggestible for category in taxonomy], bool),
    )
    return vectorizer, dataset.take_rows(order)


def _hash_word_sets(vectors: DocumentVectors, vectorizer: Vectorizer) -> IntArray:
    """Return an order-independent hash of each document's set of words."""
    keys = np.empty(len(vectorizer.words.keys), np.uint64)
    keys[vectorizer.words.columns] = vectorizer.words.keys
    mixed = (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return reduce_rows(np.add, vectors.words.indptr, mixed[vectors.words.indices])
