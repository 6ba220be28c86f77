"""Records the auxiliary files and custom profiles that imports used. Each document stores its own source path."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pressmark.project.storage.database import Database, encode_json, set_metadata

if TYPE_CHECKING:
    from pressmark.readers.profiles.profile import Profile


def add_source_files(database: Database, paths: Iterable[str]) -> None:
    """Record `paths` of taxonomies and label tables, which exports must not overwrite."""
    _extend_metadata_list(database, "files", sorted(set(paths) - {"", *get_source_files(database)}))


def get_source_files(database: Database) -> list[str]:
    return database.get_metadata("files") or []


def add_profile(database: Database, profile: Profile) -> None:
    """Record a custom `profile`, which is needed to locate its records in their source files again."""
    from pressmark.readers.profiles.profile import to_json

    encoded = database.decode_json(encode_json(to_json(profile)))
    if encoded not in (database.get_metadata("profiles") or []):
        _extend_metadata_list(database, "profiles", [encoded])


def get_profiles(database: Database) -> list[Profile]:
    from pressmark.readers.profiles.profile import Profile, from_json

    return [from_json(Profile, encoded) for encoded in database.get_metadata("profiles") or []]


def _extend_metadata_list(database: Database, name: str, new_items: list[Any]) -> None:
    stored_items = database.get_metadata(name) or []
    if new_items:
        with database.begin_transaction() as connection:
            set_metadata(connection, name, stored_items + new_items)
