"""Stores the audit's results in the project file."""

from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any

from pressmark.project.storage import codecs
from pressmark.project.storage.database import CorruptProjectError, Database, set_metadata
from pressmark.project.storage.scheme_names import qualify_name
from pressmark.project.types.audit_results import AuditResults

METADATA_NAME = "findings"


class FindingsStore:
    """Holds the current AuditResults. Like the model, they are derived data and not part of the undo history.

    `results` is replaced and never mutated, so reading it needs no lock.
    """

    def __init__(self, database: Database, scheme_key: int) -> None:
        self._metadata_name = qualify_name(METADATA_NAME, scheme_key)
        self._database, self._lock, self.results = database, Lock(), AuditResults()
        with suppress(CorruptProjectError, LookupError, TypeError, ValueError):  # the audit can be run again
            if encoded := database.get_metadata(self._metadata_name):
                self.results = codecs.decode_audit_results(encoded)

    def update_results(self, **changes: Any) -> None:
        """Replace the AuditResults fields named in `changes`, and save them unless the project is read-only."""
        with self._lock:
            results = replace(self.results, **changes)
            if not self._database.read_only:
                encoded = codecs.encode_audit_results(results)
                with self._database.begin_transaction() as connection:
                    set_metadata(connection, self._metadata_name, encoded)
            self.results = results
