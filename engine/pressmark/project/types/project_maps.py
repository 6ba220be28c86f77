"""The maps that hold a project's undoable state."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum

from pressmark.project.types.int_map import IntMap

PROBABILITY_SCALE = 1_000_000
SHARED_MAP_NAMES = ("documents", "tombstones", "deletions")  # the same in every scheme


class WithdrawalField(IntEnum):
    """The values that `ProjectMaps.withdrawals` holds for each document. The numbers are stored in the project file."""

    RECORD_KEY = 0
    REVIEW_STATUS = 1
    SOURCE_HASH = 2  # of the path of the file that had the deletion


@dataclass(frozen=True, eq=False)
class ProjectMaps:
    """The complete maps of one scheme, or one patch for each. Iteration yields them in field order."""

    documents: IntMap = field(default_factory=IntMap)  # document key -> record key
    categories: IntMap = field(default_factory=IntMap)  # category key -> version key
    label_statuses: IntMap = field(default_factory=IntMap)  # pair key -> LabelStatus
    review_statuses: IntMap = field(default_factory=IntMap)  # document key -> ReviewStatus
    dismissed: IntMap = field(default_factory=IntMap)  # pair key -> 1 for a dismissed audit finding
    # These two pack a document key and a field number like a pair key.
    tombstones: IntMap = field(default_factory=IntMap)  # removed document and Tombstone field -> hash
    withdrawals: IntMap = field(default_factory=IntMap)  # withdrawn document and WithdrawalField -> value
    passed_over: IntMap = field(default_factory=IntMap)  # document key -> 1 if the user saw and left its suggestions
    # document key -> the lowest probability of its automatic labels when they were filed, times PROBABILITY_SCALE
    filing_probabilities: IntMap = field(default_factory=IntMap)
    deletions: IntMap = field(default_factory=IntMap)  # hash of a deleted record's id and title -> its timestamp
    # document key and hash of a label scheme that is not selected -> 1 + ReviewStatus; see `state.saved_reviews`
    saved_reviews: IntMap = field(default_factory=IntMap)

    def __iter__(self) -> Iterator[IntMap]:
        return (getattr(self, map_field.name) for map_field in fields(self))

    @property
    def is_empty(self) -> bool:
        return not any(map(len, self))

    def apply_patches(self, patches: ProjectMaps) -> ProjectMaps:
        """Return the patched maps. A map whose patch is empty keeps its identity."""
        return ProjectMaps(*(current.apply_patch(patch) for current, patch in zip(self, patches, strict=True)))

    def invert_patches(self, patches: ProjectMaps) -> ProjectMaps:
        """Return the patches that restore these maps after `patches`."""
        pairs = zip(self, patches, strict=True)
        return ProjectMaps(*(IntMap(patch.keys, current.get(patch.keys)) for current, patch in pairs))

    def with_shared_maps(self, source: ProjectMaps) -> ProjectMaps:
        """Return these maps with those of `source` for SHARED_MAP_NAMES."""
        return replace(self, **{name: getattr(source, name) for name in SHARED_MAP_NAMES})

    def diff_from(self, base: ProjectMaps) -> ProjectMaps:
        """Return the patches that transform `base` into these maps."""
        return ProjectMaps(*(new.diff_from(old) for new, old in zip(self, base, strict=True)))
