"""Copies a read-only project, so that reading it neither blocks a writer nor sees the writer's changes."""

import filecmp
import shutil
import time
from contextlib import suppress
from pathlib import Path

from pressmark.errors import PressmarkError
from pressmark.project.storage.file_lock import get_sidecar_path

MAX_COPY_ATTEMPTS = 5
RETRY_DELAY_SECONDS = 0.2


def make_private_copy(path: Path, temporary_directory: Path) -> Path:
    """Copy `path` and its WAL into `temporary_directory`, and return the path of the copy.

    Raises PressmarkError if they cannot be copied, or a writer changes them during each of MAX_COPY_ATTEMPTS.
    """
    for attempt in range(MAX_COPY_ATTEMPTS):
        time.sleep(attempt * RETRY_DELAY_SECONDS)
        copy_path = temporary_directory / f"{attempt}.pressmark"  # a new name, because filecmp caches its results
        wal_path, wal_copy_path = get_sidecar_path(path, "wal"), get_sidecar_path(copy_path, "wal")
        try:
            shutil.copyfile(path, copy_path)
            with suppress(FileNotFoundError):
                shutil.copyfile(wal_path, wal_copy_path)
            if filecmp.cmp(path, copy_path, shallow=False):
                return copy_path
        except OSError as error:
            raise PressmarkError(
                f"Could not copy the read-only project {path} to {temporary_directory.parent}: {error.strerror}."
            ) from error
        copy_path.unlink()
        wal_copy_path.unlink(missing_ok=True)
    raise PressmarkError(f"{path} is being changed by another program. Try again when that has finished.")
