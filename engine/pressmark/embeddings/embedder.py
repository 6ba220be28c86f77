"""Sentence embeddings of documents and categories, cached by text."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from pressmark.documents import Document
from pressmark.embeddings.model_files import find_model
from pressmark.embeddings.onnx_encoder import load_encoder
from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import FloatArray
from pressmark.numeric.parallel import map_parallel
from pressmark.progress import Progress
from pressmark.settings import Settings
from pressmark.taxonomy import Taxonomy

_MAX_CHARACTERS = 2000  # more than the encoder's token limit
_CACHE_BATCH_SIZE = 512  # bounds the work that a cancellation discards
_ENCODE_BATCH_SIZE = 8


class EmbeddingStore(Protocol):
    """A cache from the hash of a model and text to the bytes of a float16 embedding."""

    def get_vectors(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]: ...

    def put_vectors(self, vectors: Mapping[bytes, bytes]) -> None: ...


class InMemoryEmbeddingStore:
    """An EmbeddingStore that is not persisted."""

    def __init__(self) -> None:
        self._vectors: dict[bytes, bytes] = {}

    def get_vectors(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        return {key: self._vectors[key] for key in keys if key in self._vectors}

    def put_vectors(self, vectors: Mapping[bytes, bytes]) -> None:
        self._vectors.update(vectors)


@dataclass(frozen=True)
class Embedder:
    """Computes embeddings through `store`, and loads the encoder only on a cache miss."""

    settings: Settings
    model_digest: str  # SHA-256 of the ONNX file
    dimensions: int
    store: EmbeddingStore = field(default_factory=InMemoryEmbeddingStore, metadata={"saved": False})

    @classmethod
    def from_settings(cls, settings: Settings, store: EmbeddingStore | None) -> Embedder:
        """Return an embedder for `settings.meaning_model`. Raises PressmarkError if the model is missing or invalid."""
        encoder = load_encoder(find_model(settings.meaning_model))
        return cls(settings, encoder.model_digest, encoder.dimensions, store or InMemoryEmbeddingStore())

    def embed_documents(self, documents: Sequence[Document], progress: Progress) -> FloatArray:
        field_names = [name for name, weight in self.settings.field_weights.items() if weight]
        return self._embed_texts(
            [_join_sentences(*map(document.get_text, field_names)) for document in documents], progress
        )

    def embed_categories(self, taxonomy: Taxonomy, progress: Progress) -> FloatArray:
        texts = [
            _join_sentences(", ".join([category.label, *category.synonyms]), category.scope_note)
            for category in taxonomy
        ]
        return self._embed_texts(texts, progress)

    def _embed_texts(self, texts: Sequence[str], progress: Progress) -> FloatArray:
        """Return a float16 (texts, dimensions) array; the row of an empty text is 0."""
        vectors = np.zeros((len(texts), self.dimensions), np.float16)
        starts = range(0, len(texts), _CACHE_BATCH_SIZE)
        for start, part in zip(
            starts, progress.make_subrange(0, 1, "Reading for meaning").split_range([1] * len(starts)), strict=True
        ):
            part.report(0)
            batch = texts[start : start + _CACHE_BATCH_SIZE]
            keys = [hashlib.blake2b((self.model_digest + text).encode(), digest_size=16).digest() for text in batch]
            cached = dict(self.store.get_vectors(keys))
            if missing := {key: text for key, text in zip(keys, batch, strict=True) if text and key not in cached}:
                encoded = dict(zip(missing, self._encode_texts(list(missing.values()), part), strict=True))
                self.store.put_vectors(encoded)
                cached |= encoded
            empty = bytes(vectors[0].nbytes)
            joined = np.frombuffer(b"".join(cached.get(key, empty) for key in keys), np.float16)
            vectors[start : start + len(batch)] = joined.reshape(len(batch), -1)
        return vectors

    def _encode_texts(self, texts: list[str], progress: Progress) -> list[bytes]:
        encoder = load_encoder(find_model(self.settings.meaning_model))
        if encoder.model_digest != self.model_digest:
            raise PressmarkError("The model for meaning has changed since the training. Train again.")
        batches = [texts[start : start + _ENCODE_BATCH_SIZE] for start in range(0, len(texts), _ENCODE_BATCH_SIZE)]
        encoded = map_parallel(lambda batch: [encoder.encode(text).tobytes() for text in batch], batches, progress)
        return [vector for batch in encoded for vector in batch]


def _join_sentences(*parts: str) -> str:
    sentences = (" ".join(part[: 2 * _MAX_CHARACTERS].split()).rstrip(".") for part in parts)
    return ". ".join(filter(None, sentences))[:_MAX_CHARACTERS].encode(errors="replace").decode()
