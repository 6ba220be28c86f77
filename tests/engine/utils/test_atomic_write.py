import errno
import os
import sys

import pytest

from pressmark.errors import Cancelled, PressmarkError
from pressmark.utils.atomic_write import check_not_source, open_atomic

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes or devices")


@pytest.fixture
def existing_file(tmp_path):
    (path := tmp_path / "export.csv").write_text("earlier")
    yield path
    assert list(tmp_path.glob("*.part")) == []


def write_file(path, failure=None):
    with open_atomic(path) as stream:
        stream.write(b"new")
        if failure:
            raise failure


@pytest.mark.parametrize(
    ("failure", "expected_error", "message"),
    [(OSError(errno.ENOSPC, ""), PressmarkError, "the disk is full"), (Cancelled(), Cancelled, None)],
)
def test_a_failed_write_preserves_the_existing_file(existing_file, failure, expected_error, message):
    with pytest.raises(expected_error, match=message):
        write_file(existing_file, failure)
    assert existing_file.read_text() == "earlier"


@pytest.mark.parametrize("function_name", ["replace", "open"])
def test_permission_errors_are_reported_with_the_path(existing_file, monkeypatch, function_name):
    def raise_permission_error(*args, **kwargs):
        raise PermissionError(errno.EACCES, "")

    with monkeypatch.context() as patch:
        patch.setattr(os, function_name, raise_permission_error)
        with pytest.raises(PressmarkError, match=r"export\.csv: .*read-only folder, or open in another program"):
            write_file(existing_file)
    assert existing_file.read_text() == "earlier"


def test_missing_parent_and_directory_target_are_reported(tmp_path):
    with pytest.raises(PressmarkError, match="its folder does not exist"):
        write_file(tmp_path / "absent" / "export.csv")
    with pytest.raises(PressmarkError, match="that is a folder"):
        write_file(tmp_path)


@posix_only
def test_symlink_and_permissions_are_preserved(existing_file):
    existing_file.chmod(0o600)
    (link := existing_file.with_name("link.csv")).symlink_to(existing_file)
    write_file(link)
    assert (link.is_symlink(), existing_file.read_text(), existing_file.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix_only
def test_a_source_is_detected_through_a_symlink_or_archive_member(existing_file):
    (link := existing_file.with_name("link.csv")).symlink_to(existing_file)
    for source in (link, existing_file / "member.xml"):
        with pytest.raises(PressmarkError, match="Choose another name"):
            check_not_source(existing_file, ["", "/absent/a.xml", source])
    check_not_source(existing_file, ["", existing_file.with_name("other.csv")])
