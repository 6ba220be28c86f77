"""Deletes the stored data that a snapshot does not refer to, and erases what remains of removed documents."""

from collections.abc import Set
from contextlib import suppress

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.project.state.scheme_snapshots import Snapshots, select_active
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.storage import array_store, change_log, findings_store, migrations, model_store
from pressmark.project.storage.database import Database
from pressmark.project.storage.embedding_cache import SqliteEmbeddingCache
from pressmark.project.storage.scheme_names import CONFIG_NAME, FIRST_SCHEME_KEY, qualify_name
from pressmark.project.types.int_map import sort_unique
from pressmark.project.types.project_maps import ProjectMaps
from pressmark.utils.text_folding import fold_text


def compact_database(database: Database, all_snapshots: Snapshots) -> None:
    """Reduce `database` to the active schemes of `all_snapshots`. The undo history is invalid afterwards."""
    snapshots = select_active(all_snapshots)
    stored_models, has_erased_titles = [], False
    for snapshot in snapshots.values():
        if stored_model := snapshot.active_model:
            has_erased_titles |= stored_model.erase_removed_titles(snapshot.documents.keys)
            stored_model.mark_active(snapshot.config.choice)
            if not stored_model.is_corrupt:  # otherwise its titles cannot be erased
                stored_models.append(stored_model)
        _erase_cluster_keywords(snapshot)
    # Any snapshot serves for the documents, which all schemes share.
    maps_by_scheme = {FIRST_SCHEME_KEY: ProjectMaps().with_shared_maps(snapshot.maps)}
    maps_by_scheme |= {scheme_key: scheme.maps for scheme_key, scheme in snapshots.items()}
    if len(snapshots) < len(all_snapshots):
        _delete_schemes(database, all_snapshots.keys() - snapshots.keys())
    cache = SqliteEmbeddingCache(database)
    if len(snapshot.records) > len(snapshot.used_record_keys) and cache.has_entries():
        models = [stored_model.model for stored_model in stored_models if stored_model.try_load()]
        records = snapshot.records.read_records(snapshot.documents.values)
        cache.delete_unused(models, (record.document for record in records))
    snapshot.records.delete_unused(snapshot.used_record_keys)
    version_keys = np.concatenate([maps.categories.values for maps in maps_by_scheme.values()])
    snapshot.taxonomy_index.store.table.delete_unused(version_keys)
    array_store.delete_unused_bundles(database, [name for model in stored_models for name in model.bundles.names])
    removed_keys = change_log.load_removed_document_keys(database)
    removed_keys = np.setdiff1d(removed_keys, snapshot.withdrawn_documents.keys)
    migrations.delete_backups_containing(database, removed_keys)
    if len(removed_keys) or has_erased_titles:
        with suppress(PressmarkError):  # needs disk space for a second copy
            database.rebuild_file()
    # Last, because the log records the removals: after a crash, the next compaction repeats the steps above.
    change_log.compact_log(database, maps_by_scheme)
    database.vacuum_free_pages()


def _delete_schemes(database: Database, scheme_keys: Set[int]) -> None:
    """Delete the maps, model and findings of `scheme_keys` at once. The first scheme keeps its configuration."""
    with database.begin_transaction() as connection:
        for scheme_key in scheme_keys:
            change_log.delete_scheme_maps(connection, scheme_key)
            names = [model_store.METADATA_NAME, findings_store.METADATA_NAME]
            for name in names if scheme_key == FIRST_SCHEME_KEY else [*names, CONFIG_NAME]:
                connection.execute("DELETE FROM facts WHERE name = ?", [qualify_name(name, scheme_key)])


def _erase_cluster_keywords(snapshot: ProjectSnapshot) -> None:
    """Drop removed documents from the clusters, with the keywords that no remaining member contains."""
    results = snapshot.findings.results
    members, keywords = results.clusters, list(results.cluster_keywords)
    exists = snapshot.documents.get(members.document_keys) != 0
    if np.all(exists):
        return
    for index in sort_unique(members.set_indices[~exists]).tolist():
        documents = snapshot.read_documents(members.document_keys[exists & (members.set_indices == index)])
        text = fold_text(" ".join(f"{document.title} {document.text}" for document in documents))
        keywords[index] = [
            keyword for keyword in keywords[index] if all(word in text for word in fold_text(keyword).split())
        ]
    snapshot.findings.update_results(clusters=members.select_rows(exists), cluster_keywords=keywords)
