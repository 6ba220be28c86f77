"""The snapshots of all schemes of a project, and how an action turns them into the next ones.

Every snapshot has the same documents. A scheme that was removed, or whose addition was undone, stays as an inactive
snapshot until the project is closed, so that undo and redo can activate it again.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pressmark.errors import PressmarkError
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage import change_log, codecs, migrations
from pressmark.project.storage.category_store import CategoryStore, CategoryTable
from pressmark.project.storage.database import CorruptProjectError, Database
from pressmark.project.storage.findings_store import FindingsStore
from pressmark.project.storage.model_store import StoredModel
from pressmark.project.storage.record_store import RecordStore
from pressmark.project.storage.scheme_names import CONFIG_NAME, FIRST_SCHEME_KEY, list_scheme_keys, qualify_name
from pressmark.project.types.audit_results import DUPLICATE_SENTINEL
from pressmark.project.types.config import ProjectConfig
from pressmark.project.types.int_map import IntMap, get_category_keys
from pressmark.project.types.project_maps import ProjectMaps, WithdrawalField

type Snapshots = Mapping[int, ProjectSnapshot]  # by scheme key, in ascending order


class Delta(NamedTuple):
    """The patches of one scheme, and its configuration after them."""

    patches: ProjectMaps
    config: ProjectConfig


type Deltas = dict[int, Delta]  # by scheme key; unchanged schemes are absent


class Action(NamedTuple):
    """A function that writes the changes of the scheme `scheme_key`, or of each active scheme, to a Transaction."""

    apply_changes: Callable[[Transaction], None]
    scheme_key: int
    in_all_schemes: bool = False

    def build_deltas(self, snapshots: Snapshots) -> Deltas:
        """Run the action. The shared maps are patched as in the scheme `scheme_key`, in inactive schemes too.

        Raises PressmarkError if that scheme is inactive, unless the action activates it.
        """
        deltas = {key: Delta(ProjectMaps(), snapshot.config) for key, snapshot in snapshots.items()}
        for key, snapshot in snapshots.items():
            if key == self.scheme_key or (self.in_all_schemes and snapshot.config.is_active):
                self.apply_changes(transaction := Transaction(snapshot))
                deltas[key] = Delta(transaction.build_patches(), transaction.config)
        main_delta = deltas[self.scheme_key]
        if not (main_delta.config.is_active or snapshots[self.scheme_key].config.is_active):
            raise PressmarkError("That scheme is no longer in the project.")
        deltas = {
            key: Delta(patches.with_shared_maps(main_delta.patches), config)
            for key, (patches, config) in deltas.items()
        }
        return _drop_empty_deltas(snapshots, deltas)


def apply_deltas(snapshots: Snapshots, deltas: Deltas, prepared: Snapshots | None = None) -> Snapshots:
    """Return `snapshots` with `deltas` applied.

    `prepared`, if given, are similar to the result; derived columns are then recomputed only where they differ.
    """
    result = dict(snapshots)
    for key, (patches, config) in deltas.items():
        before = snapshots[key]
        if prepared and key in prepared:
            result[key] = prepared[key].rebase_onto(before.maps.apply_patches(patches), config, before.stored_model)
        else:
            result[key] = before.apply_patches(patches, config, before.stored_model)
    # One object for all schemes, because cached plans compare the documents by identity.
    documents = result[FIRST_SCHEME_KEY].documents
    return {
        key: snapshot if snapshot.documents is documents else replace(snapshot, documents=documents)
        for key, snapshot in result.items()
    }


def invert_deltas(snapshots: Snapshots, deltas: Deltas) -> Deltas:
    """Return the deltas that lead back to `snapshots` after `deltas` were applied to them."""
    return {
        key: Delta(snapshots[key].maps.invert_patches(patches), snapshots[key].config)
        for key, (patches, _) in deltas.items()
    }


def diff_snapshots(before: Snapshots, after: Snapshots) -> Deltas:
    """Return the deltas that transform `before` into `after`, which has the same scheme keys."""
    deltas = {key: Delta(snapshot.maps.diff_from(before[key].maps), snapshot.config) for key, snapshot in after.items()}
    return _drop_empty_deltas(before, deltas)


def select_active(snapshots: Snapshots) -> Snapshots:
    return {key: snapshot for key, snapshot in snapshots.items() if snapshot.config.is_active}


def create_inactive_snapshot(database: Database, template: ProjectSnapshot, scheme_key: int) -> ProjectSnapshot:
    """Return an empty, inactive scheme with the documents of `template`, also withdrawn, and dismissed duplicates."""
    category_store = CategoryStore(template.taxonomy_index.store.table, scheme_key)
    is_review_status = get_category_keys(template.withdrawals.keys) == WithdrawalField.REVIEW_STATUS
    maps = ProjectMaps(
        withdrawals=template.withdrawals.select_entries(~is_review_status),
        dismissed=template.dismissed.select_entries(get_category_keys(template.dismissed.keys) == DUPLICATE_SENTINEL),
    )
    empty = _create_empty_snapshot(database, template.records, category_store)
    return empty.apply_patches(maps.with_shared_maps(template.maps), ProjectConfig(is_active=False), None)


def load_snapshots(database: Database) -> Snapshots:
    """Migrate `database` if necessary, and return its snapshots. Raises CorruptProjectError if it is damaged."""
    try:
        migrations.migrate_database(database)
        records, category_table = RecordStore(database), CategoryTable(database)
        maps_by_scheme, snapshots = change_log.load_scheme_maps(database), {}
        for key in list_scheme_keys(database):
            encoded = database.get_metadata(qualify_name(CONFIG_NAME, key))
            category_store = CategoryStore(category_table, key)
            snapshots[key] = _create_empty_snapshot(database, records, category_store).apply_patches(
                maps_by_scheme.get(key, ProjectMaps()).with_shared_maps(maps_by_scheme[FIRST_SCHEME_KEY]),
                codecs.decode_config(encoded) if encoded else ProjectConfig(),
                StoredModel.load_active(database, category_store),
            )
    except (LookupError, TypeError, ValueError) as error:
        raise CorruptProjectError(database.path) from error
    return apply_deltas(snapshots, {})


def _create_empty_snapshot(database: Database, records: RecordStore, category_store: CategoryStore) -> ProjectSnapshot:
    findings = FindingsStore(database, category_store.scheme_key)
    return ProjectSnapshot(records, findings, TaxonomyIndex(category_store, IntMap()))


def _drop_empty_deltas(snapshots: Snapshots, deltas: Deltas) -> Deltas:
    return {
        key: delta
        for key, delta in deltas.items()
        if not delta.patches.is_empty or delta.config != snapshots[key].config
    }
