"""Per-user settings, stored with QSettings, and the default location of new projects."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from pressmark.project import SUFFIX
from pressmark.utils.atomic_write import translate_write_errors

MAX_RECENT_PROJECTS = 8


def get_value[Value](key: str, default: Value) -> Value:
    """Return the setting `key`, or `default` if it is missing or not of the type of `default`."""
    value = QSettings().value(key, default, type(default))
    return value if isinstance(value, type(default)) else default


def set_value(key: str, value: object) -> None:
    QSettings().setValue(key, value)


def remove_value(key: str) -> None:
    """Remove the setting `key` and all settings below it."""
    QSettings().remove(key)


def get_recent_projects() -> list[Path]:
    """Return the recent projects that exist, newest first. Missing ones stay stored, as their drive may return."""
    return [path for path in map(Path, get_value("recent", list[str]())) if path.is_file()]


def add_recent_project(path: Path) -> None:
    set_value("recent", list(dict.fromkeys([str(path), *get_value("recent", list[str]())]))[:MAX_RECENT_PROJECTS])


def get_last_directory() -> Path:
    return Path(get_value("folder", str(_get_documents_directory())))


def set_last_directory(directory: Path) -> None:
    set_value("folder", str(directory))


def get_projects_directory() -> Path:
    return Path(get_value("projects", str(_get_documents_directory() / "Pressmark")))


def make_unique_project_path(name: str) -> Path:
    """Return an unused path in the projects directory, appending a number to `name` if necessary.

    Creates the directory, and raises PressmarkError if that fails.
    """
    directory = get_projects_directory()
    with translate_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
    paths = (directory / f"{name}{f' {number}' * (number > 1)}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())


def _get_documents_directory() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation) or Path.home())
