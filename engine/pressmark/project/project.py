"""An open project, as seen from one of its schemes."""

import copy
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.state.compaction import compact_database
from pressmark.project.state.scheme_snapshots import Action, Snapshots, select_active
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.store import ProjectStore
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage import import_history
from pressmark.project.storage.database import Database, create_database, replace_database_file
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.types.change import Change as Change
from pressmark.settings import Choice, Settings
from pressmark.taxonomy import Taxonomy
from pressmark.utils.atomic_write import check_not_source
from pressmark.utils.validation import StrPath, to_path


class Project:
    """A thread-safe open project file. Each action is one transaction and one undo step.

    The object stands for one scheme, at first the project's first. The objects in `schemes` share the file, the
    documents, the undo history and the listeners.
    """

    def __init__(self, path: StrPath) -> None:
        """Open the project at `path`, read-only if the file or its directory is not writable.

        Raises PressmarkError if the file is missing, corrupt, of a newer format or open elsewhere.
        """
        database = Database(to_path(path))
        try:
            self.store = ProjectStore(database)
        except BaseException:
            database.close()
            raise
        self.scheme_key = min(self.snapshots)

    @classmethod
    def create(cls, path: StrPath, overwrite: bool = False) -> Self:
        """Create and open an empty project. Raises PressmarkError if `path` exists and `overwrite` is false."""
        path = to_path(path)
        if path.exists() and not overwrite:
            raise PressmarkError(f"{path} exists already.")
        create_database(path)
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Discard the undo history and the data that only it refers to, and close the file. No sidecar files remain."""
        self.store.close()

    def select_scheme(self, scheme_key: int) -> Self:
        """Return the object for the scheme `scheme_key` of this project."""
        scheme = copy.copy(self)
        scheme.scheme_key = scheme_key
        return scheme

    @property
    def schemes(self) -> list[Self]:
        """One object for each scheme of the project, in the order in which they were added."""
        return [self.select_scheme(scheme_key) for scheme_key in self.snapshots]

    @property
    def scheme_name(self) -> str:
        return self.snapshot.config.display_name

    @property
    def snapshot(self) -> ProjectSnapshot:
        """The state of this scheme. It is immutable and replaced on each change, so reading it needs no lock."""
        return self.store.snapshots[self.scheme_key]

    @property
    def snapshots(self) -> Snapshots:
        """The states of all schemes at one moment, by scheme key."""
        return select_active(self.store.snapshots)

    @property
    def database(self) -> Database:
        return self.store.database

    @property
    def training_lock(self) -> threading.Lock:
        return self.store.training_lock

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def read_only(self) -> bool:
        return self.database.read_only

    @property
    def taxonomy(self) -> Taxonomy:
        return self.snapshot.taxonomy_index.taxonomy

    @property
    def settings(self) -> Settings:
        return self.snapshot.config.settings

    @property
    def choice(self) -> Choice:
        return self.snapshot.config.choice

    @property
    def undo_name(self) -> str | None:
        return next((step.name for step in self.store.undo_stack[-1:]), None)

    @property
    def redo_name(self) -> str | None:
        return next((step.name for step in self.store.redo_stack[-1:]), None)

    def require_writable(self) -> None:
        """Raise PressmarkError if the project cannot be modified."""
        self.database.require_writable()

    def listen(self, listener: Callable[[Change], None]) -> None:
        """Register `listener` to be called after each change, on the thread that made it."""
        self.store.listeners.append(listener)

    def run_transaction(
        self,
        name: str,
        apply_changes: Callable[[Transaction], None],
        *,
        is_undoable: bool = True,
        in_all_schemes: bool = False,
    ) -> Change | None:
        """Commit what `apply_changes` writes to a Transaction as the undo step `name`; return None if nothing changes.

        `apply_changes` runs again if another thread commits first. With `in_all_schemes` it runs once for each scheme,
        which an action that adds or removes documents needs. Unless `is_undoable`, the undo and redo stacks stay as
        they are, so no step in them may overwrite what it writes.
        """
        return self.store.run_action(name, Action(apply_changes, self.scheme_key, in_all_schemes), is_undoable)

    def undo(self) -> Change | None:
        """Revert the last action in any scheme and return the change, or None if there is nothing to undo."""
        return self.store.undo()

    def redo(self) -> Change | None:
        """Reapply the last undone action and return the change, or None if there is nothing to redo."""
        return self.store.redo()

    def activate_model(self, stored_model: StoredModel) -> None:
        """Make `stored_model` the active model. This is not an undo step, because the model derives from the labels."""
        self.store.activate_model(self.scheme_key, stored_model)

    def require_safe_output(self, path: StrPath) -> None:
        """Raise PressmarkError if writing `path` would overwrite the project or one of its source files."""
        snapshot = self.snapshot
        project_files = [f"{self.path}{suffix}" for suffix in ("", "-wal", "-lock")]
        check_not_source(
            to_path(path),
            [
                *project_files,
                *import_history.get_source_files(self.database),
                *snapshot.records.get_column("source", snapshot.used_record_keys),
            ],
        )

    def save_copy(self, path: StrPath, progress: Progress = NO_PROGRESS) -> None:
        """Write a compacted backup to `path`. Other threads can use the project meanwhile."""
        self.require_safe_output(path)
        with replace_database_file(to_path(path)) as temporary_path:
            self.database.copy_to(temporary_path, progress.make_subrange(0, 0.8, "Copying"))
            with Project(temporary_path) as backup:  # also verifies that the copy opens
                progress.report(0.9, "Copying")
                compact_database(backup.database, backup.store.snapshots)

    def notify_listeners(self, change: Change | None) -> Change | None:
        return self.store.notify_listeners(change)
