"""The lock file that restricts a project to one process at a time."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import lock_descriptor

from pressmark.errors import PressmarkError


class FileLock:
    """An operating-system lock on a sidecar file. It ends with the process, so a crash leaves no stale lock.

    SQLite's lock is insufficient: POSIX releases it when any other code in the process, such as a file dialog,
    opens and closes the project file. `filelock.FileLock` would leave the sidecar file behind on POSIX.
    """

    def __init__(self, project_path: Path) -> None:
        self._path = get_sidecar_path(project_path, "lock")
        while True:
            self._file = self._path.open("ab")
            try:
                if not lock_descriptor(self._file.fileno(), blocking=False):
                    raise make_in_use_error(project_path)
            except BaseException:
                self._file.close()
                raise
            with suppress(FileNotFoundError):  # the previous holder may have just unlinked the file
                if os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):
                    return
            self._file.close()

    def release_lock(self) -> None:
        if sys.platform == "win32":  # where an open file cannot be removed
            self._file.close()
        with suppress(OSError):
            self._path.unlink()
        self._file.close()


def get_sidecar_path(project_path: Path, suffix: str) -> Path:
    return project_path.with_name(f"{project_path.name}-{suffix}")


def make_in_use_error(project_path: Path) -> PressmarkError:
    return PressmarkError(f"{project_path} is open in another window or program. Close it there first.")
