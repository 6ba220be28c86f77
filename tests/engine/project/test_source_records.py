"""Tests of the source records that a project keeps."""

import sqlite3
from contextlib import closing

import pytest
from tests.support.project_helpers import get_keys

from pressmark.errors import PressmarkError
from pressmark.project import Project, describing, filing, importing
from pressmark.readers.sources.record_blocks import unpack_block

MODS = (
    '<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>{}</title></titleInfo><extension>{}</extension></mods>'
)


def write_collection(path, count=3, extension="kept"):
    records = (MODS.format(f"Title {index}", f"{extension}-{index} {'x' * 500}") for index in range(count))
    path.write_text(f"<modsCollection>{''.join(records)}</modsCollection>")
    return path


def read_contents(project):
    documents = project.snapshot.read_documents(project.snapshot.documents.keys)
    return [document.source_reference.read_record()[1] for document in documents]


def read_stored_bytes(project_path):
    with closing(sqlite3.connect(project_path)) as connection:
        blocks = connection.execute("SELECT content FROM sources").fetchall()
    return b"".join(content for (block,) in blocks for _, content in unpack_block(block).values())


def test_source_records_outlive_their_file_and_an_edit(tmp_path):
    source = write_collection(tmp_path / "mods.xml", 500)
    with Project.create(tmp_path / "a.pressmark") as project:
        importing.import_paths(project, [source])
        describing.set_description(project, get_keys(project, f"{source}#8")[0], "Another title", "")
    source.unlink()
    with Project(tmp_path / "a.pressmark") as project:
        assert all(f"kept-{index} ".encode() in content for index, content in enumerate(read_contents(project)))


def test_change_to_an_unread_element_updates_the_source_record(project, tmp_path):
    importing.import_paths(project, [write_collection(tmp_path / "mods.xml")])
    importing.import_paths(project, [write_collection(tmp_path / "mods.xml", extension="changed")])
    assert [b"changed-" in content for content in read_contents(project)] == [True] * 3
    project.undo()
    assert [b"kept-" in content for content in read_contents(project)] == [True] * 3


def test_removed_document_leaves_no_source_record(tmp_path):
    source = write_collection(tmp_path / "mods.xml")
    with Project.create(tmp_path / "a.pressmark") as project:
        importing.import_paths(project, [source])
        filing.remove_documents(project, get_keys(project, f"{source}#1"))
        importing.import_paths(project, [source])
    stored_bytes = read_stored_bytes(tmp_path / "a.pressmark")
    assert [f"kept-{index}".encode() in stored_bytes for index in range(3)] == [False, True, True]


def test_corrupt_block_is_reported(tmp_path):
    with Project.create(tmp_path / "a.pressmark") as project:
        importing.import_paths(project, [write_collection(tmp_path / "mods.xml")])
        with project.database.begin_transaction() as connection:
            connection.execute("UPDATE sources SET content = substr(content, 1, 40)")
        with pytest.raises(PressmarkError, match="damaged"):
            read_contents(project)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,title,subject\n1,First title,Oil\n2,Second title,Grain\n"),
        ("a.sgm", "<DOC><DOCNO>1</DOCNO><TEXT>First title</TEXT></DOC><DOC><DOCNO>2</DOCNO><TEXT>Second title</DOC>"),
        (
            "a.ttl",
            '@prefix dc: <http://purl.org/dc/terms/> . <urn:a> dc:title "First" . <urn:b> dc:title "Second" .',
        ),
    ],
)
def test_each_format_keeps_one_record_per_document(project, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    importing.import_paths(project, [tmp_path / name])
    assert [(b"First" in item, b"Second" in item) for item in read_contents(project)] == [(True, False), (False, True)]
