"""Moves the texts of a large file's records to an anonymous temporary file, from which they are read on access."""

import json
from collections.abc import ItemsView, Iterator, Mapping, ValuesView

from pressmark.readers.sources import limits
from pressmark.readers.sources.byte_spool import ByteSpool

MAX_IN_MEMORY_CHARACTERS = 8 * limits.MB


class TextSpool:
    """Keeps the first MAX_IN_MEMORY_CHARACTERS in memory. The file is deleted when no SpooledTexts refers to it."""

    def __init__(self) -> None:
        self._character_count = 0
        self._byte_spool: ByteSpool | None = None
        self._shared_names: dict[tuple[str, ...], tuple[str, ...]] = {}

    @property
    def is_active(self) -> bool:
        return self._byte_spool is not None

    def store_texts(self, texts: Mapping[str, str]) -> Mapping[str, str]:
        """Return `texts`, or an equal mapping that is backed by the file. Raises ReadError if it cannot be written."""
        self._character_count += sum(map(len, texts.values()))
        if self._character_count <= MAX_IN_MEMORY_CHARACTERS or not texts:
            return texts
        self._byte_spool = self._byte_spool or ByteSpool(max_memory_bytes=1)
        data = json.dumps(list(texts.values()), ensure_ascii=False).encode("utf-8", "surrogatepass")
        offset, names = self._byte_spool.append_bytes(data), tuple(texts)
        return SpooledTexts(self._byte_spool, offset, self._shared_names.setdefault(names, names))


class SpooledTexts(Mapping[str, str]):
    """A read-only mapping whose keys are in memory and whose values are in a ByteSpool."""

    __slots__ = ("_names", "_offset", "_spool")

    def __init__(self, spool: ByteSpool, offset: int, names: tuple[str, ...]) -> None:
        self._spool, self._offset, self._names = spool, offset, names

    def __getitem__(self, name: str) -> str:
        if name not in self._names:
            raise KeyError(name)
        return self._read_all()[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def items(self) -> ItemsView[str, str]:
        return self._read_all().items()

    def values(self) -> ValuesView[str]:
        return self._read_all().values()

    def _read_all(self) -> dict[str, str]:
        texts = json.loads(self._spool.read_bytes(self._offset).decode("utf-8", "surrogatepass"))
        return dict(zip(self._names, texts, strict=True))
