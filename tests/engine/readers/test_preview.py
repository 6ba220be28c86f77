"""The import preview equals a prefix of the full import."""

import pytest
from tests.support.sample_files import make_workbook, make_zip

from pressmark.readers import ReadOptions, read_documents
from pressmark.readers.preview import preview_files, scan_files

ROWS = [["id", "title", "subject"], *([f"r{n}", f"Title {n}", f"S{n % 7}"] for n in range(1500))]


def read_preview_and_all(path, options):
    return preview_files(scan_files([path]), options), read_documents([path], options).documents


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_preview_of_long_table_equals_first_rows(write_file, name):
    content = make_workbook(*ROWS) if name == "a.xlsx" else "\n".join(map(",".join, ROWS))
    preview, documents = read_preview_and_all(write_file(name, content), ReadOptions())
    assert preview == documents[:100]


def test_preview_of_archive_equals_first_members(write_file):
    members = {f"Shelf {n // 10}/{n:02}.txt": f"The story of number {n}." for n in range(50)}
    preview, documents = read_preview_and_all(
        write_file("a.zip", make_zip(members)), ReadOptions(directories_as_labels=True)
    )
    assert preview == documents[:31]
    assert preview[-1].labels == {"folder": ("Shelf 3",)}
