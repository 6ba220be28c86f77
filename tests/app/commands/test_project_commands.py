import csv
import io

import pytest
from click.testing import CliRunner
from tests.support.project_helpers import capture_state, get_keys, get_labels, list_ids, make_stories
from tests.support.sample_files import make_dublin_core, make_oai_response

from pressmark.errors import PressmarkError
from pressmark.project import Project, filing
from pressmark_app.commands.export_project import export_project
from pressmark_app.commands.import_project import import_project


def run_command(command, *arguments):
    return CliRunner().invoke(command, [str(argument) for argument in arguments], catch_exceptions=False)


def export_rows(*arguments):
    output = run_command(export_project, *arguments, "--output", "-").stdout_bytes
    return list(csv.DictReader(io.StringIO(output.decode("utf-8-sig"))))


@pytest.fixture
def project_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        f"{document.id},{document.title},{document.text},{''.join(document.labels.get('subject', ()))},Peru"
        for document in make_stories(8, 1)
    ]
    (tmp_path / "records.csv").write_text("\n".join(["id,title,text,subject,keywords", *lines]))
    (tmp_path / "subjects.csv").write_text("id,label,parent\ngrain,Grain,\noil,Oil,\nship,Shipping,\n")
    (tmp_path / "fewer.csv").write_text("id,label,parent\ngrain,Grain,\noil,Oil,\n")
    return tmp_path / "library.pressmark"


def test_import_creates_and_then_extends_a_project(project_path):
    assert (
        "27 documents added"
        in run_command(import_project, project_path, "records.csv", "--taxonomy", "subjects.csv").stderr
    )
    assert "27 documents already there" in run_command(import_project, project_path, "records.csv").stderr
    assert [row["category"] for row in export_rows(project_path)][-4:] == ["Shipping", "", "", ""]
    assert {row["category_id"] for row in export_rows(project_path, "--category", "shipping")} == {"ship"}


def test_taxonomy_among_paths_is_loaded_as_taxonomy(project_path):
    report = run_command(import_project, project_path, "records.csv", "subjects.csv").stderr
    assert "subjects.csv as the taxonomy" in report and "27 documents added" in report
    assert {row["category_id"] for row in export_rows(project_path, "--category", "shipping")} == {"ship"}


def test_plain_list_among_paths_does_not_replace_categories(project_path, tmp_path):
    (poem_path := tmp_path / "poem.txt").write_text("Ice\nStill water\nA barge\n")
    run_command(import_project, project_path, "records.csv", "--taxonomy", "subjects.csv")
    report = run_command(import_project, project_path, "records.csv", poem_path).stderr
    assert "1 document added" in report and "as the taxonomy" not in report


def test_export_trains_if_suggestions_are_requested(project_path):
    run_command(import_project, project_path, "records.csv")
    rows = export_rows(project_path, "--documents", "unsorted", "--top", 1, "--names", "label", "--components")
    assert [(row["category"], row["origin"]) for row in rows] == [
        (name, "suggested") for name in ("grain", "oil", "ship")
    ]
    assert all(row["svm_score"] for row in rows)


def test_the_scheme_can_be_named(project_path):
    run_command(import_project, project_path, "records.csv", "--scheme", "keywords")
    assert {row["category"] for row in export_rows(project_path)} == {"Peru"}


@pytest.mark.parametrize("arguments", [["absent"], ["records.csv", "--scheme", "people"], ["--taxonomy", "absent.csv"]])
def test_a_failed_import_leaves_no_project(project_path, arguments):
    with pytest.raises(PressmarkError):
        run_command(import_project, project_path, *arguments)
    assert not list(project_path.parent.glob("*pressmark*"))


def test_taxonomy_update_that_loses_labels_requires_drop_labels(project_path):
    run_command(import_project, project_path, "records.csv", "--taxonomy", "subjects.csv")
    with Project(project_path) as project:
        before = capture_state(project)
    with pytest.raises(PressmarkError, match=r"8 labels, of Shipping .* --drop-labels"):
        run_command(import_project, project_path, "--taxonomy", "fewer.csv", "--language", "fi")
    with Project(project_path) as project:
        assert capture_state(project) == before
    run_command(import_project, project_path, "--taxonomy", "fewer.csv", "--drop-labels")
    with Project(project_path) as project:
        assert (get_labels(project, "ship-0"), get_labels(project, "oil-0")) == ({}, {"oil": "imported"})


def test_usage_errors_exit_with_2(project_path):
    assert (
        run_command(import_project, project_path).exit_code
        == run_command(import_project, "forgotten", "records.csv").exit_code
        == 2
    )
    for arguments in (["--labels", "guessed"], ["--documents", "some"]):
        assert run_command(export_project, project_path, "--output", "-", *arguments).exit_code == 2


def test_import_offers_to_restore_removed_and_withdrawn_documents(tmp_path):
    path, full, later = tmp_path / "p.pressmark", tmp_path / "full.xml", tmp_path / "later.xml"
    harvest = make_oai_response(*(make_dublin_core(f"<dc:title>{title}</dc:title>") for title in ("Locks", "Weirs")))
    full.write_text(harvest)
    later.write_text(harvest.replace("<header>", '<header status="deleted">', 1))
    run_command(import_project, path, full)
    with Project(path) as project:
        filing.remove_documents(project, get_keys(project, "r2"))
    report = run_command(import_project, path, later).stderr
    assert "--restore-removed" in report and "--restore-withdrawn" in report
    assert "1 document added" in run_command(import_project, path, later, "--restore-removed").stderr
    assert "1 withdrawn document restored" in run_command(import_project, path, "--restore-withdrawn").stderr
    with Project(path) as project:
        assert sorted(list_ids(project)) == ["r1", "r2"]


def test_label_language_is_set_without_paths(tmp_path):
    (tmp_path / "subjects.csv").write_text("id,label_en,label_de\nlock,Locks,Schleusen\nweir,Weirs,Wehre\n")
    path = tmp_path / "library.pressmark"
    for options, expected in ((["de", "--taxonomy", tmp_path / "subjects.csv"], "Schleusen"), (["en"], "Locks")):
        assert run_command(import_project, path, "--label-language", *options).exit_code == 0
        with Project(path) as project:
            assert project.taxonomy["lock"].label == expected
