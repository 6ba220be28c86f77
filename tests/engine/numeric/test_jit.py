import errno
import os
import tempfile

import numba
import pytest

from pressmark.numeric.jit import jit_kernel


def double_number(number):
    return 2 * number


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """A private numba cache that contains `double_number` for integers."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    jit_kernel(double_number)(1)
    return tmp_path


def invert_bytes(content):
    """In a data file this corrupts the machine code, but leaves the pickle valid."""
    return content[:200] + bytes(byte ^ 0xFF for byte in content[200:400]) + content[400:]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "corrupt",
    [lambda content: b"", lambda content: content[: len(content) // 2], lambda content: b"garbage", invert_bytes],
    ids=["empty", "truncated", "garbage", "inverted bytes"],
)
def test_a_corrupt_cache_file_is_rebuilt(cache_directory, suffix, corrupt):
    [path] = cache_directory.rglob(f"*.{suffix}")
    path.write_bytes(corrupt(path.read_bytes()))
    for expected_hit_count in (0, 1):
        dispatcher = jit_kernel(double_number)
        assert (dispatcher(21), dispatcher.stats.cache_hits.total()) == (42, expected_hit_count)


@pytest.mark.parametrize("is_corrupt", [False, True])
def test_a_kernel_runs_when_the_cache_disk_is_full(cache_directory, monkeypatch, is_corrupt):
    def raise_disk_full(*args):
        raise OSError(errno.ENOSPC, "")

    if is_corrupt:
        next(cache_directory.rglob("*.nbi")).write_bytes(b"")
    monkeypatch.setattr(os, "replace", raise_disk_full)
    assert jit_kernel(double_number)(0.5) == 1


def test_a_kernel_is_cached():
    assert jit_kernel(double_number).stats.cache_path


def test_a_kernel_runs_without_a_writable_cache_directory(monkeypatch):
    def raise_permission_error(*args, **kwargs):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", raise_permission_error)  # numba's check that a directory is writable
    dispatcher = jit_kernel(double_number)
    assert (dispatcher(21), dispatcher.stats.cache_path) == (42, None)
