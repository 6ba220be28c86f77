"""Tests of the export format "records", from a project and from `sort`."""

import gzip
import shutil
import zipfile

import pytest
from click.testing import CliRunner
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import get_keys
from tests.support.record_copies import SAMPLES, read_sample

from pressmark import read_documents
from pressmark.errors import PressmarkError
from pressmark.export.options import ExportOptions
from pressmark.project import Project, editing, exporting, filing, importing, record_exporting
from pressmark.readers import ReadOptions
from pressmark.readers.profiles.profile import Profile, from_json
from pressmark_app.cli import pressmark

TABLE = "title,subject\nCanals,Water\nMills,\nRoads,Tar\n"


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "library.pressmark") as project:
        yield project


def import_files(project, contents, options=None):
    directory = project.path.parent / "sources"
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    importing.import_paths(project, [directory], options=options)
    return directory


def move_documents(project, title=None):
    """Replace the labels of the documents with `title`, or of all, by the new category Ships."""
    keys = project.snapshot.documents.keys.tolist()
    documents = project.snapshot.read_documents(project.snapshot.documents.keys)
    if "Ships" not in project.snapshot.taxonomy_index.taxonomy:
        editing.add_category(project, "Ships")
    filing.move_documents(
        project, [k for k, d in zip(keys, documents, strict=True) if title in (None, d.title)], "Ships"
    )


def export_copies(project, document_keys=None):
    """Return the content of each exported file by relative path, and the report."""
    directory = project.path.parent / "copies"
    result = exporting.export_documents(project, directory, ExportOptions("records"), document_keys)
    files = sorted(path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}, "\n".join(
        result.format_lines()
    )


@pytest.mark.parametrize("name", [name for name in SAMPLES if "-" not in name and "2002" not in name])
def test_every_format_is_written_with_and_without_its_source(project, tmp_path, name):
    sample = read_sample(name)
    source = import_files(project, {name: sample.content}, sample.options) / name
    move_documents(project)
    for has_source in (True, False):
        files, report = export_copies(project)
        [(copy_name, content)] = files.items()
        documents = read_sample(copy_name, content).documents
        assert [document.title for document in documents] == [document.title for document in sample.documents]
        assert all(("Ships",) in document.labels.values() for document in documents)
        assert ("gone or changed" in report) != has_source
        if has_source:
            assert source.read_bytes() == sample.content
            source.unlink()
            shutil.rmtree(tmp_path / "copies")


def test_directories_are_kept_and_names_are_safe_and_unique(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.writestr("CON.csv", "title,subject\nDams,Water\n")
    contents = {"a/x.csv": TABLE, "a/x.csv.gz": gzip.compress(b"title,subject\nLocks,Water\n"), "b.txt": "A note."}
    import_files(project, contents | {"pack.zip": (tmp_path / "pack.zip").read_bytes()})
    files, report = export_copies(project)
    assert list(files) == ["a/x (2).csv", "a/x.csv", "pack.zip/_CON.csv"]
    assert "Left out 1 file: its format cannot hold labels" in report
    assert "b.txt" in report


def test_labels_follow_their_records_in_a_changed_file(project):
    source = import_files(project, {"a.csv": TABLE}) / "a.csv"
    move_documents(project, "Mills")
    move_documents(project, "Roads")
    source.write_text("title,subject\nNew,\nCanals,Water\nQuarries,\nMills,\n")
    files, report = export_copies(project)
    assert files["a.csv"] == b"title,subject\nNew,\nCanals,Water\nQuarries,\nMills,Ships\n"
    assert "Labels not written for 1 document: its file has changed" in report


def test_profile_of_the_import_directs_the_writer(project):
    profile = from_json(Profile, {"name": "own", "record": "doc", "title": "head", "labels": "@on"})
    import_files(project, {"a.xml": "<all><doc on='Oil'><head>Wells</head></doc></all>"}, ReadOptions(profile))
    move_documents(project)
    assert export_copies(project)[0] == {"a.xml": b'<all><doc on="Ships"><head>Wells</head></doc></all>'}


def test_label_from_a_directory_is_written_into_the_record(project):
    contents = {f"{name}/{name}.xml": f"<dc><title>On {name}</title></dc>" for name in ("Oil", "Tin")}
    import_files(project, contents, ReadOptions(directories_as_labels=True))
    assert b">Oil</subject></dc>" in export_copies(project)[0]["Oil/Oil.xml"]


def test_marc_copy_has_the_unselected_records_too(project, tmp_path):
    source = write_records(tmp_path / "a.mrc", make_book(0, "650 _0$aDogs."), make_book(1, "650 _0$aCats."))
    importing.import_paths(project, [source])
    filing.move_documents(project, keys := get_keys(project, "b0"), "Cats")
    export_copies(project, keys)
    assert [record[-1] for record in read_records(tmp_path / "copies" / "a.mrc")] == ["650 _0$aCats."] * 2


def test_file_that_cannot_be_patched_is_named_and_nothing_is_left(project, tmp_path):
    import_files(project, {"a.ttl": SAMPLES["books.ttl"] + b'<#c> dct:title "C" "D" .\n'})
    move_documents(project)
    with pytest.raises(PressmarkError, match=r"(?s)No file could be written.*syntax error.*a\.ttl"):
        export_copies(project)
    assert not [path for path in tmp_path.iterdir() if "copies" in path.name]


def test_source_directory_is_refused(project):
    directory = import_files(project, {"a.csv": TABLE})
    with pytest.raises(PressmarkError, match="not an empty folder"):
        exporting.export_documents(project, directory, ExportOptions("records"))


def test_preview_marks_the_changed_elements(project):
    import_files(project, {"a.xml": "<dc><title>Wells</title><subject>Oil</subject></dc>"})
    move_documents(project)
    [record] = record_exporting.preview_records(project).records
    assert [line.change.value + line.text.strip() for line in record.lines][2:4] == [
        "-<subject>Oil</subject>",
        "+<subject>Ships</subject>",
    ]


def test_sort_writes_the_suggestions_into_copies(tmp_path):
    rows = [
        f"{words} {index},{label}" for index in range(8) for words, label in (("oil well", "Oil"), ("tin mine", "Tin"))
    ]
    (tmp_path / "a.csv").write_text("\n".join(["title,subject", *rows, "a deep tin mine,\n"]))
    arguments = ["sort", tmp_path / "a.csv", "--format", "records", "--top", "1", "--output", tmp_path / "copies"]
    result = CliRunner().invoke(pressmark, list(map(str, arguments)))
    assert "1 file written, 1 label added" in result.output
    documents = read_documents([tmp_path / "copies"]).documents
    assert (len(documents), documents[-1].labels) == (17, {"subject": ("Tin",)})
