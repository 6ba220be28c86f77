"""Caches sentence embeddings in the project file, so that each text is encoded once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import TYPE_CHECKING

from pressmark.documents import Document
from pressmark.progress import NO_PROGRESS
from pressmark.project.storage.database import Database

if TYPE_CHECKING:
    from pressmark.model.model import Model

DOCUMENT_BATCH_SIZE = 2000


@dataclass(frozen=True)
class SqliteEmbeddingCache:
    database: Database

    def get_vectors(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        placeholders = ", ".join("?" * len(keys))
        return dict(self.database.fetch_rows(f"SELECT key, vector FROM meanings WHERE key IN ({placeholders})", *keys))

    def put_vectors(self, vectors: Mapping[bytes, bytes]) -> None:
        if not self.database.read_only:
            with self.database.begin_transaction() as connection:
                connection.executemany("INSERT OR REPLACE INTO meanings VALUES (?, ?)", vectors.items())

    def has_entries(self) -> bool:
        return bool(self.database.fetch_rows("SELECT 1 FROM meanings LIMIT 1"))

    def delete_unused(self, models: Iterable[Model], documents: Iterator[Document]) -> None:
        """Delete all embeddings except those that `models` need for their categories and for `documents`."""
        used_keys: set[bytes] = set()
        embedders = []
        for model in models:
            if model.embedder:
                recorder = _KeyRecorder(used_keys, bytes(2 * model.embedder.dimensions))
                embedders.append(replace(model.embedder, store=recorder))
                embedders[-1].embed_categories(model.taxonomy, NO_PROGRESS)
        for batch in batched(documents if embedders else (), DOCUMENT_BATCH_SIZE, strict=False):
            for embedder in embedders:
                embedder.embed_documents(batch, NO_PROGRESS)
        unused = [row for row in self.database.fetch_rows("SELECT key FROM meanings") if row[0] not in used_keys]
        with self.database.begin_transaction() as connection:
            connection.executemany("DELETE FROM meanings WHERE key = ?", unused)


@dataclass(frozen=True)
class _KeyRecorder:
    """A stub cache that records the requested keys. It reports a hit for each, so nothing is encoded."""

    requested_keys: set[bytes]
    placeholder_vector: bytes

    def get_vectors(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        self.requested_keys.update(keys)
        return dict.fromkeys(keys, self.placeholder_vector)

    def put_vectors(self, vectors: Mapping[bytes, bytes]) -> None:
        """Do nothing: there are no cache misses to store."""
