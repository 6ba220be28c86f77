"""The stored names of a scheme's maps and metadata: `marks` for the first scheme, and `2/marks` for scheme 2."""

from pressmark.project.storage.database import Database

FIRST_SCHEME_KEY = 0  # also owns the maps that all schemes share
CONFIG_NAME = "preferences"


def qualify_name(name: str, scheme_key: int) -> str:
    return name if scheme_key == FIRST_SCHEME_KEY else f"{scheme_key}/{name}"


def split_name(qualified_name: str) -> tuple[str, int]:
    """Return the arguments of `qualify_name`. Raises ValueError if the prefix is no number."""
    prefix, _, name = qualified_name.rpartition("/")
    return name, int(prefix) if prefix else FIRST_SCHEME_KEY


def list_scheme_keys(database: Database) -> list[int]:
    """Return the keys of the stored schemes, in ascending order."""
    rows = database.fetch_rows("SELECT name FROM facts WHERE name LIKE ?", f"%/{CONFIG_NAME}")
    return sorted({FIRST_SCHEME_KEY, *(split_name(name)[1] for (name,) in rows)})
