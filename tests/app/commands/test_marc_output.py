"""Tests of the MARC formats of `sort` and `export`."""

import re

import pytest
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import make_stories

HEADINGS = {"grain": "650 _0$aGrain$xHarvesting.", "oil": "650 _0$aPetroleum$zTexas.", "ship": "650 _0$aShips."}


@pytest.fixture
def source(tmp_path):
    records = [
        make_book(story.id, f"520 __$a{story.text}", *map(HEADINGS.get, story.labels.get("subject", ())))
        for story in make_stories(unlabelled_count=1)
    ]
    return write_records(tmp_path / "source.mrc", *records)


def test_sort_writes_assigned_labels_with_their_provenance(run_cli, source, tmp_path):
    assert run_cli("sort", source, "--output", tmp_path / "sorted.mrk").exit_code == 0
    records = read_records(tmp_path / "sorted.mrk")
    assert [record[-2] for record in records] == [line.replace("$a", "$81\\p$a") for line in HEADINGS.values()]
    assert all(re.fullmatch(r"883 0_\$81\\p\$aPressmark\$c[01]\.\d{3}", record[-1]) for record in records)


def test_export_chooses_the_format_by_option_or_ending(run_cli, source, tmp_path):
    run_cli("import", tmp_path / "a.pressmark", source)
    assert run_cli("export", tmp_path / "a.pressmark", "-o", tmp_path / "output.xml").exit_code == 0
    assert read_records(tmp_path / "output.xml") == read_records(source)
    run_cli("export", tmp_path / "a.pressmark", "-o", tmp_path / "output.dat", "--format", "marc")
    assert (tmp_path / "output.dat").read_bytes() == source.read_bytes()
    assert run_cli("export", tmp_path / "a.pressmark", "-o", source).exit_code == 1
