"""An append-only store of byte strings that moves to an anonymous temporary file when it grows large."""

import tempfile
import threading
import weakref

from pressmark.readers.sources.source import ReadError, describe_os_error

_LENGTH_BYTES = 4


class ByteSpool:
    """Keeps up to `max_memory_bytes` in memory. The file is deleted when the spool is no longer referenced."""

    def __init__(self, max_memory_bytes: int) -> None:
        self._file = tempfile.SpooledTemporaryFile(max_memory_bytes, prefix="pressmark-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size = 0
        self._lock = threading.Lock()

    def append_bytes(self, data: bytes) -> int:
        """Store `data` and return its offset. Raises ReadError if the temporary file cannot be written."""
        try:
            with self._lock:
                offset = self._file.seek(self._size)
                self._size += self._file.write(len(data).to_bytes(_LENGTH_BYTES) + data)
                self._file.flush()
        except OSError as error:
            raise ReadError(f"its texts cannot be written to a temporary file: {describe_os_error(error)}") from error
        return offset

    def read_bytes(self, offset: int) -> bytes:
        """Return the data for which `append_bytes` returned `offset`."""
        with self._lock:
            self._file.seek(offset)
            return self._file.read(int.from_bytes(self._file.read(_LENGTH_BYTES)))
