"""Audit results by document key and category key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pressmark.numeric.array_types import BoolArray, FloatArray, IntArray
from pressmark.project.types.int_map import as_ints

# In the `dismissed` map, these replace the category key for findings that have no category.
DUPLICATE_SENTINEL, CLUSTER_SENTINEL = 0, (1 << 32) - 1


@dataclass(frozen=True, eq=False)
class _ColumnTable:
    """A table whose fields are arrays of equal length."""

    document_keys: IntArray = field(default_factory=as_ints)

    @classmethod
    def from_columns(cls, columns: Mapping[str, Any]) -> Self:
        empty = vars(cls())
        return cls(**{name: np.asarray(columns[name], default.dtype) for name, default in empty.items()})

    def select_rows(self, selector: BoolArray | IntArray) -> Self:
        """Return the rows that `selector`, a mask or an index array, selects."""
        return self.from_columns({name: column[selector] for name, column in vars(self).items()})

    def append_rows(self, other: Self) -> Self:
        return self.from_columns({name: np.append(column, getattr(other, name)) for name, column in vars(self).items()})


@dataclass(frozen=True, eq=False)
class MistakeTable(_ColumnTable):
    """Suspected label errors, one per row."""

    content_hashes: IntArray = field(default_factory=as_ints)  # at the time of the check
    suspect_keys: IntArray = field(default_factory=as_ints)  # category keys; 0 for none
    proposed_keys: IntArray = field(default_factory=as_ints)
    suspect_probabilities: FloatArray = field(default_factory=lambda: np.zeros(0))
    proposed_probabilities: FloatArray = field(default_factory=lambda: np.zeros(0))
    strengths: FloatArray = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True, eq=False)
class SetTable(_ColumnTable):
    """Duplicate sets or clusters, one member per row. The rows of a set are contiguous."""

    set_indices: IntArray = field(default_factory=as_ints)  # ascending from 0
    similarities: FloatArray = field(default_factory=lambda: np.zeros(0))  # of a duplicate to its set's first member

    @property
    def set_sizes(self) -> IntArray:
        """For each row, the size of its set."""
        return np.bincount(self.set_indices)[self.set_indices]

    def select_sets_containing(self, document_keys: Any) -> Self:
        """Return all rows of the sets that contain any of `document_keys`."""
        return self.select_rows(np.isin(self.set_indices, self.set_indices[np.isin(self.document_keys, document_keys)]))


@dataclass(frozen=True, eq=False)
class AuditResults:
    """The results of the last audit, with the inputs that they were computed from."""

    compared_record_keys: IntArray = field(default_factory=as_ints)  # input of the duplicate search
    duplicates: SetTable = field(default_factory=SetTable)
    clustered_keys: IntArray = field(default_factory=as_ints)  # input of the clustering
    clusters: SetTable = field(default_factory=SetTable)
    cluster_keywords: list[list[str]] = field(default_factory=list)  # by cluster
    is_initial_clustering: bool = False  # all documents were clustered, because the taxonomy was empty
    checked_keys: IntArray = field(default_factory=as_ints)  # input of the last `auditing.check_all`
    mistakes: MistakeTable = field(default_factory=MistakeTable)  # its output
    numbering: int = 0  # `ProjectConfig.numbering` at that time

    def get_full_check(self, numbering: int) -> tuple[IntArray, MistakeTable]:
        """Return (`checked_keys`, `mistakes`); empty if a renumbering gave the category keys other meanings."""
        return (self.checked_keys, self.mistakes) if numbering == self.numbering else (as_ints(), MistakeTable())
