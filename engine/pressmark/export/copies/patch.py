"""The input and the result that the writers of all copied formats share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.export.records.updates import AddedLabel, LabelUpdate
from pressmark.utils.label_normalization import normalize_label

type UpdatesByIndex = Mapping[int, Sequence[LabelUpdate]]  # by the index of a document among those of its file

URI_SCHEME_SUFFIX = " URI"  # readers return the URIs of named labels as a second scheme


class UnwritableError(PressmarkError):
    """A record or a file cannot be updated. The message is the reason, without the name of either."""


@dataclass
class Patch:
    """The updated content of a file.

    `applied` holds the changes that were made, under the scheme names that a reader will return.
    `problems` holds the reasons why changes were not made. Both are keyed by document index.
    """

    content: bytes = b""
    applied: dict[int, list[LabelUpdate]] = field(default_factory=dict)
    problems: dict[int, list[str]] = field(default_factory=dict)

    def add_update(self, index: int, update: LabelUpdate) -> None:
        self.applied.setdefault(index, []).append(update)

    def add_problem(self, index: int, reason: str) -> None:
        self.problems.setdefault(index, []).append(reason)


def select_changes(document: Document, update: LabelUpdate, scheme: str) -> LabelUpdate | None:
    """Return the part of `update` that `document` lacks, as an update of `scheme`; None if there is none."""
    labels = document.labels.get(scheme, ())
    added_texts = {label.text for label in update.added}
    removed = tuple(label for label in labels if label in update.removed and label not in added_texts)
    present_keys = get_label_keys(label for label in labels if label not in removed)
    if not removed:  # a URI may belong to a label that is being replaced
        present_keys |= get_label_keys(document.labels.get(scheme + URI_SCHEME_SUFFIX, ()))
    added = tuple(label for label in update.added if not is_present(label, present_keys))
    return LabelUpdate(replace(update.encoding, name=scheme), added, removed) if added or removed else None


def get_label_keys(labels: Iterable[str]) -> set[str]:
    return set(map(normalize_label, labels))


def is_present(label: AddedLabel, keys: set[str]) -> bool:
    """Return whether `keys`, a result of `get_label_keys`, has the text or the URI of `label`."""
    return normalize_label(label.text) in keys or (bool(label.uri) and normalize_label(label.uri) in keys)
