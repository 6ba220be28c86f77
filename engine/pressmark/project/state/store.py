"""The mutable state of an open project: the current snapshots, commits and the undo history."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.project.state import scheme_snapshots
from pressmark.project.state.compaction import compact_database
from pressmark.project.state.scheme_snapshots import Action, Delta, Deltas, Snapshots
from pressmark.project.state.snapshot import ProjectSnapshot, get_affected_documents
from pressmark.project.storage import change_log, codecs
from pressmark.project.storage.database import Database, set_metadata
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.storage.scheme_names import CONFIG_NAME, FIRST_SCHEME_KEY, qualify_name
from pressmark.project.types.change import Change
from pressmark.project.types.int_map import IntMap, sort_unique
from pressmark.project.types.project_maps import ProjectMaps

MAX_OPTIMISTIC_ATTEMPTS = 3

# Returns the deltas for the given snapshots, and optionally snapshots that are similar to the result.
type DeltaBuilder = Callable[[Snapshots], tuple[Deltas, Snapshots | None]]


@dataclass(frozen=True)
class HistoryStep:
    name: str
    forward: Deltas
    backward: Deltas


class ProjectStore:
    """Thread-safe. `snapshots` is immutable and replaced on each change, so reading it needs no lock."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.snapshots = self._initial_snapshots = scheme_snapshots.load_snapshots(database)
        self.training_lock = threading.Lock()
        self.undo_stack: list[HistoryStep] = []
        self.redo_stack: list[HistoryStep] = []
        self.listeners: list[Callable[[Change], None]] = []
        self._write_lock = threading.RLock()

    def close(self) -> None:
        with self._write_lock:
            if self.database.closed:
                return
            try:
                snapshot = next(iter(scheme_snapshots.select_active(self.snapshots).values()))
                has_unused_records = len(snapshot.records) > len(snapshot.used_record_keys)
                has_removed_schemes = any(  # after a crash
                    len(other.maps.categories) and not other.config.is_active for other in self.snapshots.values()
                )
                if has_unused_records or has_removed_schemes or self.snapshots is not self._initial_snapshots:
                    with suppress(PressmarkError):  # compaction is optional, so a full disk must not prevent closing
                        compact_database(self.database, self.snapshots)
            finally:
                self.database.close()

    def run_action(self, name: str, action: Action, is_undoable: bool) -> Change | None:
        return self.commit_deltas(name, lambda snapshots: (action.build_deltas(snapshots), None), is_undoable)

    def commit_deltas(self, name: str, build_deltas: DeltaBuilder, is_undoable: bool = True) -> Change | None:
        """Commit the result of `build_deltas` as the undo step `name`; return None if nothing changes.

        Concurrency is optimistic: `build_deltas` runs without the write lock, and runs again if another thread commits
        first. After MAX_OPTIMISTIC_ATTEMPTS conflicts it runs with the lock held.
        """
        prepared = None
        for _ in range(MAX_OPTIMISTIC_ATTEMPTS):
            try:
                change = self._try_commit(name, build_deltas, prepared, is_undoable)
                break
            except WriteConflictError as conflict:
                prepared = conflict.prepared
        else:
            with self._write_lock:
                change = self._try_commit(name, build_deltas, prepared, is_undoable)
        return self.notify_listeners(change)

    def undo(self) -> Change | None:
        return self._apply_history_step(self.undo_stack, self.redo_stack, lambda step: step.backward)

    def redo(self) -> Change | None:
        return self._apply_history_step(self.redo_stack, self.undo_stack, lambda step: step.forward)

    def allocate_scheme(self) -> int:
        """Add an empty, inactive scheme and return its key. A transaction that activates it is the undo step."""
        with self._write_lock:
            scheme_key = max(self.snapshots) + 1
            template = next(iter(scheme_snapshots.select_active(self.snapshots).values()))
            snapshot = scheme_snapshots.create_inactive_snapshot(self.database, template, scheme_key)
            with self.database.begin_transaction() as connection:
                change_log.append_patches(connection, change_log.encode_patches({scheme_key: snapshot.maps}))
                set_metadata(connection, qualify_name(CONFIG_NAME, scheme_key), codecs.encode_config(snapshot.config))
            self.snapshots = scheme_snapshots.apply_deltas({**self.snapshots, scheme_key: snapshot}, {})
        return scheme_key

    def activate_model(self, scheme_key: int, stored_model: StoredModel) -> None:
        base = self.snapshots[scheme_key]
        stored_model.mark_active(base.config.choice)
        prepared = base.apply_patches(ProjectMaps(), base.config, stored_model)
        with self._write_lock:
            before = self.snapshots
            config = before[scheme_key].config
            snapshot = prepared.rebase_onto(before[scheme_key].maps, config, stored_model)
            self.snapshots = scheme_snapshots.apply_deltas({**before, scheme_key: snapshot}, {})
            change = _summarize_change("Train", before, self.snapshots, {scheme_key: Delta(ProjectMaps(), config)})
        self.notify_listeners(change)

    def notify_listeners(self, change: Change | None) -> Change | None:
        if change:
            for listener in self.listeners:
                listener(change)
        return change

    def _try_commit(
        self, name: str, build_deltas: DeltaBuilder, prepared: Snapshots | None, is_undoable: bool
    ) -> Change | None:
        """Run one attempt of a commit. `prepared`, from a failed attempt, saves recomputing derived columns."""
        before = self.snapshots
        deltas, staged = build_deltas(before)
        if not deltas:
            return None
        step = HistoryStep(name, deltas, scheme_snapshots.invert_deltas(before, deltas))
        after = scheme_snapshots.apply_deltas(before, deltas, staged or prepared)
        encoded_patches = _encode_deltas(deltas)
        with self._write_lock:
            if self.snapshots is not before:
                raise WriteConflictError(after)
            self._save_snapshots(after, encoded_patches)
            if is_undoable:
                self.undo_stack.append(step)
                self.redo_stack.clear()
        return _summarize_change(name, before, after, deltas)

    def _apply_history_step(
        self, source: list[HistoryStep], target: list[HistoryStep], get_deltas: Callable[[HistoryStep], Deltas]
    ) -> Change | None:
        with self._write_lock:
            if not source:
                return None
            before, deltas = self.snapshots, get_deltas(source[-1])
            if first_delta := deltas.get(FIRST_SCHEME_KEY):  # schemes allocated since the step follow its documents
                shared_patches = ProjectMaps().with_shared_maps(first_delta.patches)
                deltas = {key: Delta(shared_patches, snapshot.config) for key, snapshot in before.items()} | deltas
            self._save_snapshots(scheme_snapshots.apply_deltas(before, deltas), _encode_deltas(deltas))
            target.append(source.pop())
            change = _summarize_change(target[-1].name, before, self.snapshots, deltas)
        return self.notify_listeners(change)

    def _save_snapshots(self, snapshots: Snapshots, encoded_patches: change_log.EncodedPatches) -> None:
        with self.database.begin_transaction() as connection:
            change_log.append_patches(connection, encoded_patches)
            for key, snapshot in snapshots.items():
                if snapshot.config != self.snapshots[key].config:
                    set_metadata(connection, qualify_name(CONFIG_NAME, key), codecs.encode_config(snapshot.config))
        self.snapshots = snapshots


class WriteConflictError(Exception):
    """Another thread committed first. `prepared` are the snapshots that the failed attempt computed."""

    def __init__(self, prepared: Snapshots) -> None:
        self.prepared = prepared


def _encode_deltas(deltas: Deltas) -> change_log.EncodedPatches:
    return change_log.encode_patches({key: delta.patches for key, delta in deltas.items()})


def _has_same_sources(before: ProjectSnapshot, patch: IntMap) -> bool:
    """Return whether `patch` only replaces records by others with the same imported document."""
    old_keys = before.documents.get(patch.keys)
    if not (len(patch) and old_keys.all() and patch.values.all()):
        return False
    return before.records.get_column("record_hash", old_keys) == before.records.get_column("record_hash", patch.values)


def _summarize_change(name: str, before: Snapshots, after: Snapshots, deltas: Deltas) -> Change:
    all_patches = [delta.patches for delta in deltas.values()]
    taxonomy_changed = any(len(patches.categories) for patches in all_patches)
    has_new_suggestions = any(after[key].suggestion_table is not before[key].suggestion_table for key in deltas)
    return Change(
        name,
        sort_unique(np.concatenate([get_affected_documents(patches) for patches in all_patches])),
        collection_changed=len(all_patches[0].documents) > 0,
        taxonomy_changed=taxonomy_changed,
        suggestions_changed=taxonomy_changed or has_new_suggestions,
        settings_changed=any(after[key].config != before[key].config for key in deltas),
        has_only_text_changes=_has_same_sources(before[FIRST_SCHEME_KEY], all_patches[0].documents),
        schemes_changed=any(after[key].config.is_active != before[key].config.is_active for key in deltas),
    )
