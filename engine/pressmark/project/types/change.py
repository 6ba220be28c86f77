"""What listeners are told after each change of a project."""

from dataclasses import dataclass

from pressmark.numeric.array_types import IntArray


@dataclass(frozen=True)
class Change:
    """Describes what an action, undo, redo or training changed in any scheme, so that listeners can update views."""

    name: str
    document_keys: IntArray  # documents that were added or removed, or whose labels, review status or text changed
    collection_changed: bool  # documents were added, removed or updated
    taxonomy_changed: bool
    suggestions_changed: bool  # the suggestions of any document may differ
    settings_changed: bool
    has_only_text_changes: bool = False  # `collection_changed` is due to OCR or edits alone
    schemes_changed: bool = False  # a scheme was added or removed
