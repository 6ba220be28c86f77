import shutil
import subprocess
import sys

import pytest
from tests.support import synthetic_data

BASE_ARGUMENTS = ("sort", "unsorted.xml", "--train", "sorted.xml", "--taxonomy", "taxonomy.csv", "--output", "-")


def test_writes_unsorted_records_in_order_with_categories(working_directory, run_cli, parse_csv):
    result = run_cli("sort", "sorted.xml", "unsorted.xml", "--taxonomy", "taxonomy.csv", "--output", "out.csv")
    content = (working_directory / "out.csv").read_bytes()
    assert (result.exit_code, result.stdout, content[:3]) == (0, "", b"\xef\xbb\xbf")
    rows = parse_csv(content)
    assert [(row["id"], row["category_id"], row["assigned"]) for row in rows] == [
        (f"1-{n}", f"c{n % 6}", "yes") for n in range(12)
    ]
    assert rows[0]["path"] == f"group ax > {synthetic_data.get_category_words(0)[0]}"
    assert "12 of the 12 unsorted" in result.stderr


def test_output_is_deterministic(working_directory, run_cli):
    assert run_cli(*BASE_ARGUMENTS, "--top", 5).stdout_bytes == run_cli(*BASE_ARGUMENTS, "--top", 5).stdout_bytes


def test_a_training_record_is_never_written_even_if_it_is_among_the_paths(working_directory, run_cli, parse_csv):
    result = run_cli(
        "sort", "unsorted.xml", "sorted.xml", "--train", working_directory / "unsorted.xml", "--output", "-"
    )
    assert (result.exit_code, parse_csv(result.stdout_bytes)) == (0, [])
    assert "No record is left to sort" in result.stderr


@pytest.mark.parametrize(
    ("options", "row_count", "assigned_count"),
    [
        (["--top", 3], 36, 12),
        (["--threshold", "rcut:2"], 24, 24),
        (["--threshold", "scut:1"], 12, 0),
        (["--min-precision", 0.9999], 12, 0),
        (["--method", "MUDOF2", "--components", "svm, rocchio", "--tuning", 30, "--threshold", "rcut:1"], 12, 12),
        (["--weights", "svm=2,knn=1", "--weighting", "tf", "--no-stop-words", "--threshold", "rcut:1"], 12, 12),
        (["--depth", 1, "--top", 5, "--threshold", "rcut:1"], 24, 12),
    ],
)
def test_options_control_row_counts(working_directory, run_cli, parse_csv, options, row_count, assigned_count):
    rows = parse_csv(run_cli(*BASE_ARGUMENTS, *options).stdout_bytes)
    assert (len(rows), sum(row["assigned"] == "yes" for row in rows)) == (row_count, assigned_count)


def test_taxonomy_is_derived_from_labels(working_directory, run_cli, parse_csv):
    assert parse_csv(run_cli("sort", "sorted.xml", "unsorted.xml", "-o", "-").stdout_bytes)[1]["category"] == "c1"


def test_corrupt_file_is_reported_and_skipped(working_directory, run_cli, parse_csv):
    (working_directory / "broken.xml.gz").write_bytes(b"\x1f\x8b\x08 not gzip")
    result = run_cli(*BASE_ARGUMENTS, "broken.xml.gz")
    assert (result.exit_code, len(parse_csv(result.stdout_bytes))) == (0, 12)
    assert "broken.xml.gz" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["sort", "absent", "-o", "out.csv"], "absent"),
        (["sort", "unsorted.xml", "-o", "out.csv"], "give a taxonomy"),
        ([*BASE_ARGUMENTS, "--taxonomy", "absent.csv"], "absent.csv"),
        ([*BASE_ARGUMENTS, "-o", "absent/out.csv"], "folder does not exist"),
        ([*BASE_ARGUMENTS, "-o", "taxonomy.csv"], "was read"),
        ([*BASE_ARGUMENTS, "-o", "sorted.xml"], "was read"),
        ([*BASE_ARGUMENTS, "--method", "knn", "--components", "svm"], "was not trained"),
        ([*BASE_ARGUMENTS, "--tuning", 90], "leaves none"),
    ],
)
def test_failure_reports_reason_and_changes_no_file(working_directory, run_cli, arguments, reason):
    before = {path: path.read_bytes() for path in working_directory.iterdir()}
    result = run_cli(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert reason in result.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in working_directory.iterdir()} == before


@pytest.mark.parametrize(
    "options",
    [["--top", 0], ["--method", "magic"], ["--components", "svm,magic"], ["--threshold", "rcut"], ["--svm-c", "nan"],
     ["--min-precision", 95], ["--weights", "svm"], ["--weights", "svm=-1"], ["--depth", -1]],
)  # fmt: skip
def test_usage_error_exits_with_2(working_directory, run_cli, options):
    assert run_cli(*BASE_ARGUMENTS, *options).exit_code == 2


def test_sorting_loads_no_qt(tmp_path):
    arguments = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "pressmark_app",
        "sort",
        "--sample",
        "-o",
        tmp_path / "out.csv",
    ]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "pressmark.training" in imports
    assert "PySide6" not in imports


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_no_connection_is_attempted_from_start_to_export(tmp_path):
    """Traces system calls, which also covers compiled libraries."""
    script = """
import socket, sys
import pressmark_resources as sample
from pressmark import PressmarkError
from pressmark.embeddings.model_files import find_model
from pressmark_app.cli import pressmark
try:
    meaning = ["--meaning"] * bool(find_model())
except PressmarkError:
    meaning = []
for words in (
    ["sort", "--sample", "-o", "sorted.csv", *meaning],
    ["import", "a.pressmark", str(sample.SAMPLE_DOCUMENTS), "--taxonomy", str(sample.SAMPLE_TAXONOMY)],
    ["export", "a.pressmark", "--output", "all.xlsx"],
):
    pressmark(words, standalone_mode=False)
socket.socket(socket.AF_UNIX).connect_ex("the-trace-works")
"""
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", "trace"]
    subprocess.run([*trace, sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    calls = (tmp_path / "trace").read_text()
    assert "the-trace-works" in calls
    assert "AF_INET" not in calls


def test_taxonomy_among_paths_is_used_as_taxonomy(working_directory, run_cli):
    result = run_cli("sort", "sorted.xml", "taxonomy.csv", "unsorted.xml", "--output", "-")
    expected = run_cli("sort", "sorted.xml", "unsorted.xml", "--taxonomy", "taxonomy.csv", "--output", "-")
    assert (result.exit_code, result.stdout_bytes) == (0, expected.stdout_bytes)
    assert "taxonomy.csv as the taxonomy" in result.stderr
