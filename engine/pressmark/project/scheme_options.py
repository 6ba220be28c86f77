"""The options of a scheme: its cardinality, vocabulary lock and source code. Each change is one undo step."""

from dataclasses import replace

from pressmark.export.records.source_codes import build_encoding
from pressmark.project.project import Change, Project
from pressmark.project.state import vocabulary_lock
from pressmark.project.state.transaction import Transaction


def is_single_label(project: Project) -> bool:
    """Return whether a document gets one category: one is assigned, and filing another replaces it."""
    return project.snapshot.config.is_single_label


def set_single_label(project: Project, single_label: bool | None) -> Change | None:
    """Set whether a document gets one category; None is the default, true for a known class scheme.

    Existing labels are kept.
    """

    def apply_changes(transaction: Transaction) -> None:
        transaction.config = replace(transaction.config, single_label=single_label)

    return project.run_transaction("Change labels per document", apply_changes)


def is_locked(project: Project) -> bool:
    """Return whether the vocabulary is locked, so that only loading a taxonomy adds categories."""
    return vocabulary_lock.is_locked(project.snapshot.config, project.taxonomy)


def set_locked(project: Project, locked: bool | None) -> Change | None:
    """Lock or unlock the vocabulary; None is the default, locked if the categories have URIs."""

    def apply_changes(transaction: Transaction) -> None:
        transaction.config = replace(transaction.config, locked=locked)

    return project.run_transaction("Unlock vocabulary" if locked is False else "Lock vocabulary", apply_changes)


def get_source_code(project: Project) -> tuple[str, str]:
    """Return the source code and the MARC tag that `set_source_code` set."""
    return project.snapshot.config.source_code, project.snapshot.config.marc_tag


def set_source_code(project: Project, source_code: str, marc_tag: str = "") -> Change | None:
    """Write new labels into records as the vocabulary `source_code`, in the field `marc_tag`; "" is automatic.

    Raises PressmarkError if `source_code` is not one word, or `marc_tag` is not in `source_codes.MARC_TAGS`.
    """
    build_encoding(source_code, marc_tag)

    def apply_changes(transaction: Transaction) -> None:
        transaction.config = replace(transaction.config, source_code=source_code, marc_tag=marc_tag)

    return project.run_transaction("Set source code", apply_changes)
