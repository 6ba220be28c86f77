import json

from click.testing import CliRunner
from tests.support.sample_files import LABEL, SAMPLES, TEXT, TITLE

from pressmark_app.cli import pressmark


def run_inspect(*arguments):
    return CliRunner(charset="ascii").invoke(pressmark, ["inspect", *map(str, arguments)])


def parse_json_lines(result):
    return [json.loads(line) for line in result.stdout_bytes.decode().splitlines()]


def test_writes_utf8_documents_to_stdout_and_problems_to_stderr(write_file, tmp_path):
    path = write_file("a.ris", SAMPLES["ris"].content)
    write_file("empty.xml", "")
    result = run_inspect(tmp_path, "--json")
    labels = {"keywords": [LABEL]}
    assert parse_json_lines(result) == [
        {"id": "r1", "title": TITLE, "text": TEXT, "labels": labels, "source": str(path), "details": {}}
    ]
    assert "empty.xml: the file is empty" in result.stderr
    assert result.exit_code == 0


def test_overview_lists_formats_schemes_and_documents(write_file):
    output = run_inspect(write_file("a.sgm", SAMPLES["reuters"].content)).stdout_bytes.decode()
    assert all(part in output for part in ("(Reuters-21578)", "PLACES: 1 in use", f"Title: {TITLE}"))


def test_accepts_profile_and_directory_label_options(write_file, tmp_path):
    write_file("in/Sea/a.xml", "<all><x><a>Nets</a></x></all>")
    profile = write_file("mine.json", '{"record": "x", "title": "a"}')
    (document,) = parse_json_lines(run_inspect(tmp_path / "in", "--json", "--profile", profile, "--folders-as-labels"))
    assert (document["title"], document["labels"]) == ("Nets", {"folder": ["Sea"]})


def test_prints_taxonomy_as_json_or_tree(write_file):
    path = write_file("tree.csv", "id,label,parent\n004,Ships,\n2,Ferries,004\n")
    assert parse_json_lines(run_inspect("--taxonomy", path, "--json"))[1] == {
        "id": "2",
        "label": "Ferries",
        "synonyms": [],
        "notation": "",
        "parents": ["004"],
        "deprecated": False,
    }
    assert run_inspect("--taxonomy", path).stdout == "Ships [004]\n  Ferries [2]\n"


def test_unreadable_input_exits_1_and_missing_argument_exits_2(tmp_path):
    result = run_inspect(tmp_path / "missing")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert run_inspect().exit_code == 2
