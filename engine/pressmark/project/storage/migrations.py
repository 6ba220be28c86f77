"""Upgrades a project file of an older format when it is opened."""

import filecmp
import itertools
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pressmark.documents import TEXT_FIELDS
from pressmark.errors import PressmarkError
from pressmark.known_schemes import is_classification
from pressmark.numeric.array_types import IntArray
from pressmark.project.storage import array_store, change_log, codecs, wal_recovery
from pressmark.project.storage.database import (
    FORMAT_VERSION,
    SOURCES_SCHEMA,
    CorruptProjectError,
    Database,
    encode_json,
    set_metadata,
)
from pressmark.project.storage.record_store import RecordStore
from pressmark.project.storage.scheme_names import FIRST_SCHEME_KEY
from pressmark.project.types.config import ProjectConfig
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.training_hashes import hash_examples, hash_text, hash_training_inputs, mix_bits
from pressmark.utils.atomic_write import replace_atomically

_BACKUP_METADATA_NAME = "last_backup_document"  # the highest document key in the backup

# The fields of Settings in format 1, in order, with their defaults. That format's fingerprint hashed their `repr`.
_FORMAT_1_SETTINGS = {
    **{"language": "", "stemmer": "snowball", "stop_words": True, "weighting": "tfidf", "title_weight": 3.0},
    **{"abstract_weight": 1.0, "body_weight": 1.0, "notes_weight": 1.0, "opening_weight": 3.5, "max_words": 0},
    **{"selection": "df", "depth": 0, "components": (), "meaning": False, "meaning_model": "", "tuning": 0},
    **{"search": False, "svm_c": 0.6, "knn_k": 100, "rocchio_eta": 1.0, "wh_eta": 0.125, "gis_k": 400},
    **{"gisr_eta": 1.0, "gisw_eta": 0.25},
}


def migrate_database(database: Database) -> None:
    """Upgrade `database` to FORMAT_VERSION in one transaction, after saving a backup of the file beside it.

    A read-only project is upgraded in its private copy, and the file stays as it is.
    """
    [(version,)] = database.fetch_rows("PRAGMA user_version")
    if version == FORMAT_VERSION:
        return
    if version not in _STEPS_BY_VERSION:
        raise CorruptProjectError(database.path)
    if not database.read_only:
        _save_backup(database, version)
    with database.begin_migration():
        for source_version in range(version, FORMAT_VERSION):
            for run_step in _STEPS_BY_VERSION[source_version]:
                run_step(database)
        last_document_key = int(change_log.load_scheme_maps(database)[FIRST_SCHEME_KEY].documents.keys.max(initial=0))
        with database.begin_transaction() as connection:
            set_metadata(connection, _BACKUP_METADATA_NAME, last_document_key)


def delete_backups_containing(database: Database, document_keys: IntArray) -> None:
    """Delete the backups that migrations saved beside the project if they can contain one of `document_keys`."""
    if (document_keys <= (database.get_metadata(_BACKUP_METADATA_NAME) or 0)).any():
        with suppress(OSError):
            for path in database.path.parent.iterdir():
                if re.fullmatch(rf"{re.escape(database.path.name)}\.format-\d+(\.\d+)?\.bak", path.name):
                    path.unlink()


def _save_backup(database: Database, version: int) -> None:
    """Copy the file to NAME.format-VERSION.bak, or to a numbered name if a different file has that name."""
    database.fetch_rows("PRAGMA wal_checkpoint(TRUNCATE)")
    for number in itertools.count(1):
        path = Path(f"{database.path}.format-{version}{f'.{number}' if number > 1 else ''}.bak")
        if not path.exists():
            break
        with suppress(OSError):
            if filecmp.cmp(database.path, path, shallow=False):
                return
    try:
        with replace_atomically(path) as temporary_path:
            shutil.copymode(database.path, temporary_path)
            shutil.copyfile(database.path, temporary_path)
    except PressmarkError as error:
        raise PressmarkError(f"{database.path} needs a backup before its format is upgraded. {error}") from error


def _add_commit_ids(database: Database) -> None:
    for statement in wal_recovery.COMMIT_ID_SCHEMA:
        database.fetch_rows(statement)


def _add_source_table(database: Database) -> None:
    database.fetch_rows(SOURCES_SCHEMA)


def _merge_unknown_fields(database: Database) -> None:
    """Join all text into the body of each document with a field name that `Document` now refuses."""
    with database.begin_transaction() as connection:
        for (record_key,) in connection.execute("SELECT number FROM texts").fetchall():
            [(content,)] = connection.execute("SELECT content FROM texts WHERE number = ?", [record_key])
            with suppress(CorruptProjectError, LookupError):  # a document may have no fields
                documents = database.decode_json(content)
                if documents[0]["fields"].keys() - TEXT_FIELDS:
                    documents[0]["fields"] = {"body": "\n\n".join(documents[0]["fields"].values())}
                    query = "UPDATE texts SET content = ? WHERE number = ?"
                    connection.execute(query, [encode_json(documents), record_key])


def _disable_new_defaults(database: Database) -> None:
    """Keep the vocabulary unlocked, and a class scheme multi-label and with the categories that it has."""
    if preferences := database.get_metadata("preferences"):
        config = replace(codecs.decode_config(preferences), locked=False)
        if is_classification(config.active_scheme):
            config = replace(config, single_label=False, nests_classes=False)
        options = {key: value for key, value in codecs.encode_config(config).items() if key not in preferences}
        with database.begin_transaction() as connection:
            set_metadata(connection, "preferences", preferences | options)


def _upgrade_model_metadata(database: Database) -> None:
    """Convert the training fingerprint, and add the hash arrays that early format-1 files lack."""
    try:
        if not (metadata := database.get_metadata("model")):
            return
        arrays = array_store.load_bundle(database, metadata["bundles"]["rows"])
    except CorruptProjectError:  # the project opens without its model
        return
    if missing_arrays := {key: as_ints() for key in ("taught", "tuned") if key not in arrays}:
        arrays |= missing_arrays
        metadata["bundles"]["rows"] = array_store.save_bundle(database, arrays)

    preferences = database.get_metadata("preferences")
    settings = (codecs.decode_config(preferences) if preferences else ProjectConfig()).settings
    stored_settings = preferences["settings"] if preferences else {}
    values = {key: stored_settings.get(key, default) for key, default in _FORMAT_1_SETTINGS.items()}
    values["components"] = tuple(values["components"])
    settings_repr = f"Settings({', '.join(f'{key}={value!r}' for key, value in values.items())})"

    maps = change_log.load_scheme_maps(database)[FIRST_SCHEME_KEY]
    document_keys, version_keys = maps.documents.keys, maps.categories.values
    current_hashes = hash_examples(
        document_keys,
        maps.label_statuses.select_documents(document_keys),
        maps.review_statuses.get(document_keys),
        as_ints(RecordStore(database).get_column("content_hash", maps.documents.values)),
    )
    # Without a match, the taxonomy or the settings have changed since training, and the model stays stale.
    for example_hashes in (current_hashes, arrays["taught"]):
        hashed_text = f"({example_hashes.sum()}, {mix_bits(version_keys).sum()}, {settings_repr})"
        if hash_text(hashed_text) == metadata["summary"]["lesson"]:
            metadata["summary"]["lesson"] = hash_training_inputs(example_hashes, version_keys, settings)
    with database.begin_transaction() as connection:
        set_metadata(connection, "model", metadata)


# Source format -> the steps, in order, that upgrade it to the next. They must not call `executescript`, which commits.
# `_upgrade_model_metadata` uses the current codecs, so it comes after any step that changes the stored form.
_STEPS_BY_VERSION: dict[int, tuple[Callable[[Database], None], ...]] = {
    1: (
        _add_commit_ids,
        _add_source_table,
        _merge_unknown_fields,
        _disable_new_defaults,
        _upgrade_model_metadata,
    ),
}
