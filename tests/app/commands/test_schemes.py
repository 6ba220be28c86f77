"""`--add-scheme` and `export --scheme`."""

import pytest
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import get_labels, make_stories

from pressmark.project import Project, filing

SHELVES = {"grain": "1", "oil": "2", "ship": "3"}


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    """records.csv has the schemes subject and classification; new-*-0 lack both and new-*-1 the classification."""
    monkeypatch.chdir(tmp_path)
    lines = ["id,title,text,subject,classification"]
    for document in make_stories(12, 2):
        topic, is_new = document.id.split("-")[-2], document.id.startswith("new")
        subject = "" if is_new and document.id.endswith("0") else topic
        lines.append(f"{document.id},{document.title},{document.text},{subject},{'' if is_new else SHELVES[topic]}")
    (tmp_path / "records.csv").write_text("\n".join(lines))
    (tmp_path / "shelves.csv").write_text("id,label\n1,Granary\n2,Tank room\n3,Quay\n")
    (tmp_path / "fewer.csv").write_text("id,label\n1,Granary\n2,Tank room\n")


def read_labels(path, record_id):
    with Project(path) as project:
        return {scheme.scheme_name: get_labels(scheme, record_id) for scheme in project.schemes}


@pytest.mark.parametrize(
    "arguments",
    [
        ["--add-scheme", "class=shelves.csv"],
        ["--scheme", "subject", "--add-scheme", "CLASSIFICATION"],
        ["--add-scheme", "classification", "--add-scheme", "subject"],
    ],
)
def test_import_adds_a_scheme_once(run_cli, arguments):
    assert "Added the scheme classification." in run_cli("import", "a.pressmark", "records.csv", *arguments).stderr
    assert "Added" not in run_cli("import", "a.pressmark", "records.csv", *arguments).stderr
    assert read_labels("a.pressmark", "oil-0") == {"subject": {"oil": "imported"}, "classification": {"2": "imported"}}


def test_import_still_pools_a_list_of_schemes(run_cli):
    run_cli("import", "a.pressmark", "records.csv", "--scheme", "subject,classification")
    assert read_labels("a.pressmark", "oil-0") == {"subject, classification": {"oil": "imported", "2": "imported"}}


@pytest.mark.parametrize(
    "arguments", [["--add-scheme", "class=fewer.csv"], ["--scheme", "class", "--taxonomy", "fewer.csv"]]
)
def test_drop_labels_guards_an_added_scheme(run_cli, arguments):
    run_cli("import", "a.pressmark", "records.csv", "--add-scheme", "classification=shelves.csv")
    assert "12 labels, of Quay (12). Add --drop-labels" in run_cli("import", "a.pressmark", *arguments).stderr
    assert read_labels("a.pressmark", "ship-0")["classification"] == {"3": "imported"}
    run_cli("import", "a.pressmark", *arguments, "--drop-labels")
    assert read_labels("a.pressmark", "ship-0") == {"subject": {"ship": "imported"}, "classification": {}}


@pytest.mark.parametrize(
    ("value", "message"),
    [("=a.csv", "neither NAME nor"), ("class=", "neither NAME nor"), ("LCX", "records have: classification, subject")],
)
def test_import_refuses_a_malformed_or_unknown_scheme(run_cli, tmp_path, value, message):
    result = run_cli("import", "a.pressmark", "records.csv", "--add-scheme", value)
    assert result.exit_code and message in result.stderr
    assert not (tmp_path / "a.pressmark").exists()


def list_cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_sort_writes_each_record_for_the_schemes_that_it_lacks(run_cli, parse_csv):
    rows = parse_csv(run_cli("sort", "records.csv", "--add-scheme", "class=shelves.csv", "-o", "-").stdout_bytes)
    assert list(rows[0])[-1] == "scheme"
    expected = []
    for topic, shelf in SHELVES.items():
        expected += [(f"new-{topic}-0", topic, "subject"), (f"new-{topic}-0", shelf, "classification")]
    expected += [(f"new-{topic}-1", shelf, "classification") for topic, shelf in SHELVES.items()]
    assert list_cells(rows, "id", "category_id", "scheme") == expected


def test_sort_takes_a_scheme_that_no_record_has_from_its_taxonomy(run_cli, parse_csv, tmp_path):
    (tmp_path / "rooms.csv").write_text("id,label\nw,Wheat\np,Pipeline\n")
    rows = parse_csv(run_cli("sort", "records.csv", "--add-scheme", "Rooms=rooms.csv", "-o", "-").stdout_bytes)
    assert len({row["id"] for row in rows if row["scheme"] == "Rooms"}) == 42
    assert {row["category_id"] for row in rows if row["scheme"] == "Rooms"} - {""} == {"w", "p"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--scheme", "subject", "--add-scheme", "subj", "-o", "-"], "'subject' is named twice"),
        (["--add-scheme", "LCC", "-o", "-"], "No record has labels in the scheme 'LCC'"),
        (["--add-scheme", "class=shelves.csv", "-o", "shelves.csv"], "shelves.csv"),
    ],
)
def test_sort_refuses_a_bad_scheme_and_keeps_its_taxonomy(run_cli, tmp_path, arguments, message):
    result = run_cli("sort", "records.csv", *arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert "Granary" in (tmp_path / "shelves.csv").read_text()


@pytest.mark.parametrize("name", ["sorted.csv", "sorted.mrc"])
def test_sort_uses_the_other_scheme_as_evidence_and_writes_a_record_once(run_cli, parse_csv, tmp_path, name):
    topics = [("Canals", "TC744", "locks"), ("Roses", "SB411", "blooms"), ("Chess", "GV1445", "gambits")]
    books = [
        make_book(
            f"{index}{word}", f"650 _0$a{heading}.", f"050 _4$a{number}", f"520 __$a{word if index % 2 else 'text'}"
        )
        for heading, number, word in topics
        for index in range(30)
    ]
    new_books = [make_book("x", "650 _0$aChess.", "520 __$atext"), make_book("y", "520 __$ablooms")]
    write_records(tmp_path / "books.mrc", *books, *new_books)
    run_cli("sort", "books.mrc", "--add-scheme", "lcc", "-o", name)
    if name.endswith(".csv"):
        rows = list_cells(parse_csv((tmp_path / name).read_bytes()), "id", "category_id", "assigned")
        assert rows == [("bx", "GV1445", "yes"), ("by", "Roses", "yes"), ("by", "SB411", "yes")]
    else:
        fields = [
            [line.rpartition("$a")[2] for line in lines if line[:3] in ("050", "650")]
            for lines in read_records(tmp_path / name)
        ]
        assert fields == [["GV1445", "Chess."], ["SB411", "Roses."]]


def test_export_covers_every_scheme_unless_one_is_named(run_cli, parse_csv):
    def export_cells(*arguments):
        output = run_cli("export", "a.pressmark", "-o", "-", *arguments).stdout_bytes
        return list_cells(parse_csv(output), "id", "category_id", "scheme")

    run_cli("import", "a.pressmark", "records.csv", "--add-scheme", "classification=shelves.csv")
    assert export_cells()[:2] == [("grain-0", "grain", "subject"), ("grain-0", "1", "classification")]
    assert export_cells("--scheme", "class")[:2] == [
        ("grain-0", "1", "classification"),
        ("oil-0", "2", "classification"),
    ]
    assert export_cells("--category", "Quay")[:2] == [("ship-0", "ship", "subject"), ("ship-0", "3", "classification")]
    assert export_cells("--documents", "unsorted", "--labels", "suggested")[-2:] == [
        ("new-ship-1", "", "subject"),
        ("new-ship-1", "3", "classification"),
    ]
    assert "It has: subject; classification" in run_cli("export", "a.pressmark", "-o", "-", "--scheme", "DDC").stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--source-code", "rooms"], "650 _7$aQuay$2rooms"),
        (["--source-code", "rooms", "--marc-tag", "655"], "655 _7$aQuay$2rooms"),
        (["--source-code", "rooms", "--marc-tag", "084"], "084 __$a3$2rooms"),
        (["--source-code", "mesh", "--marc-tag", "651"], "651 _2$aQuay."),
    ],
)
def test_a_source_code_is_set_once_and_its_labels_are_read_back(run_cli, tmp_path, arguments, expected):
    write_records(tmp_path / "books.mrc", make_book(1, "650 _0$aShips."))
    for name in ("a.pressmark", "b.pressmark"):
        run_cli("import", name, "books.mrc", "--add-scheme", "Our rooms=shelves.csv")
        assert run_cli("import", name, "--scheme", "our rooms", *arguments).exit_code == 0
    with Project("a.pressmark") as project:
        filing.file_documents(project.schemes[1], [1], "3")
    run_cli("export", "a.pressmark", "-o", "out.mrc")
    assert read_records(tmp_path / "out.mrc") == [make_book(1, "650 _0$aShips.", expected)]
    run_cli("import", "b.pressmark", "out.mrc")
    assert read_labels("b.pressmark", "b1") == {"LCSH": {"Ships": "imported"}, "Our rooms": {"3": "imported"}}
    run_cli("export", "b.pressmark", "-o", "again.mrc")
    assert (tmp_path / "again.mrc").read_bytes() == (tmp_path / "out.mrc").read_bytes()


def test_sort_writes_the_source_code(run_cli, tmp_path):
    write_records(tmp_path / "books.mrc", make_book(1, "520 __$aThe quay"))
    run_cli("sort", "books.mrc", "--taxonomy", "shelves.csv", "--source-code", "rooms", "--top", "1", "-o", "out.mrc")
    assert "650 _7$81\\p$aQuay$2rooms" in read_records(tmp_path / "out.mrc")[0]


@pytest.mark.parametrize(
    "arguments", [["--source-code", "a$b"], ["--marc-tag", "650"], ["--source-code", "a", "--marc-tag", "245"]]
)
def test_an_invalid_source_code_or_tag_is_refused(run_cli, tmp_path, arguments):
    assert run_cli("import", "a.pressmark", "records.csv", *arguments).exit_code == 1
    assert not (tmp_path / "a.pressmark").exists()


def test_record_copies_get_the_labels_of_every_scheme(run_cli, parse_csv, tmp_path):
    run_cli("import", "a.pressmark", "records.csv", "--add-scheme", "classification")
    run_cli("export", "a.pressmark", "--labels", "suggested", "--format", "records", "-o", "exported")
    run_cli("sort", "records.csv", "--add-scheme", "classification", "--format", "records", "-o", "sorted")
    for name in ("exported", "sorted"):
        rows = parse_csv((tmp_path / name / "records.csv").read_bytes())
        assert ("new-oil-0", "oil", "2") in list_cells(rows, "id", "subject", "classification")


def test_a_table_keeps_its_column_despite_a_source_code(run_cli, tmp_path):
    run_cli("sort", "records.csv", "--source-code", "sears", "--format", "records", "-o", "sorted")
    lines = (tmp_path / "sorted" / "records.csv").read_text().splitlines()
    assert lines[0] == "id,title,text,subject,classification"
    assert [line.split(",")[3] for line in lines if line.startswith("new-oil-0")] == ["oil"]
