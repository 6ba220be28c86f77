"""Directory traversal, archives, sidecar files and source records."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile

import pytest
from tests.support.sample_files import SAMPLES, make_dublin_core, make_oai_response, make_zip

from pressmark.errors import PressmarkError
from pressmark.progress import Progress
from pressmark.readers import ReadOptions, read_documents, read_source_records
from pressmark.readers.sources import limits
from pressmark.readers.sources.source import ReadError
from pressmark.readers.sources.walker import open_file, walk_sources


def make_records(count):
    return make_oai_response(*(make_dublin_core(f"<dc:title>Title {number}</dc:title>") for number in range(count)))


def get_reasons(result):
    return {problem.path.replace("\\", "/").rpartition("/")[2]: problem.reason for problem in result.report.problems}


def test_non_document_files_are_reported_with_reasons(write_file, tmp_path):
    write_file("good.xml", make_records(2))
    expected = {
        "lewis.dtd": ("<!-- A DTD -->\n<!ELEMENT a - - (#PCDATA)>", "a DTD"),
        ".DS_Store": (b"\0\0\0\1Bud1", "hidden"),
        "empty.xml": ("", "empty"),
        "noise.bin": (bytes(range(256)) * 4, "not text"),
        "old.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as DOCX"),
        "damaged.zip": (b"PK\x03\x04 and no more", "damaged"),
        "schema.xsd": ('<schema xmlns="http://www.w3.org/2001/XMLSchema"/>', "schema"),
        "work.pressmark": ("SQLite format 3", "project"),
        "categories.csv": ("id,label,parent\n1,Ships,\n2,Ferries,1\n", "taxonomy"),
        "thesaurus.ttl": (
            '@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<a> a s:Concept ; s:prefLabel "Ships" .',
            "taxonomy",
        ),
    }
    for name, (content, _) in expected.items():
        write_file(name, content)
    result = read_documents([tmp_path])
    assert len(result.documents) == 2
    assert get_reasons(result).keys() == expected.keys()
    for name, (_, reason) in expected.items():
        assert reason in get_reasons(result)[name]


@pytest.mark.skipif(os.name == "nt", reason="links and pipes")
def test_symlink_loops_broken_links_and_pipes_are_skipped(write_file, tmp_path):
    write_file("inner/good.xml", make_records(1))
    (tmp_path / "inner" / "up").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to(tmp_path / "self")
    (tmp_path / "dead").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe")
    result = read_documents([tmp_path])
    assert len(result.documents) == 1
    assert get_reasons(result).keys() == {"up", "self", "dead", "pipe"}


def test_permission_error_is_reported(write_file, tmp_path, monkeypatch):
    write_file("good.xml", make_records(1))
    locked = write_file("locked.xml", make_records(1))

    def open_or_deny(path, mode):
        if path == str(locked):
            raise PermissionError(13, "Permission denied")
        return open(path, mode)  # noqa: PTH123

    # File modes do not restrict root, so the error is injected.
    monkeypatch.setattr("pressmark.readers.sources.walker.open", open_or_deny, raising=False)
    assert get_reasons(read_documents([tmp_path])) == {"locked.xml": "permission denied"}


def test_raises_if_no_file_is_readable(write_file, tmp_path):
    with pytest.raises(PressmarkError, match=f"no files were found in .*{tmp_path.name}$"):
        read_documents([tmp_path])
    with pytest.raises(PressmarkError, match=r"missing\.xml: "):
        read_documents([tmp_path / "missing.xml"])
    write_file("song.ogg", b"OggS\0\2")
    with pytest.raises(PressmarkError, match=r"nothing could be read: .*song\.ogg: a sound file"):
        read_documents([tmp_path])


def test_duplicate_paths_are_read_once_and_not_cached(write_file, tmp_path):
    path = write_file("a.xml", make_records(2))
    assert len(read_documents([tmp_path, path, tmp_path]).documents) == 2
    write_file("a.xml", make_records(3))
    assert len(read_documents([tmp_path]).documents) == 3


def test_two_files_with_one_record_id_give_two_documents(write_file, tmp_path):
    paths = [str(write_file(name, make_records(1))) for name in ("a.xml", "b.xml")]
    assert [(document.id, document.source) for document in read_documents([tmp_path]).documents] == [
        ("r1", path) for path in paths
    ]


def test_missing_id_defaults_to_path_and_position(read_content, tmp_path):
    documents = read_content("title,text\nOne,a\nTwo,b\n", "a.csv").documents
    assert [document.id for document in documents] == [f"{tmp_path / 'a.csv'}#{number}" for number in (1, 2)]


def test_documentation_files_are_skipped_and_other_texts_are_kept(write_file, tmp_path):
    write_file("data/records.xml", make_records(500))
    write_file("README.txt", "About this collection.\n\nSee also history.txt.")
    write_file("history.txt", "How the records were gathered, at some length.")
    write_file("places.txt", "\n".join(["norway", "peru", "chad", "new-zealand", "togo"]))
    write_file("letter.txt", "Dear Sir,\n\nThe ferry is late again.")
    result = read_documents([tmp_path])
    assert get_reasons(result).keys() == {"README.txt", "history.txt", "places.txt"}
    assert len(result.documents) == 501
    assert len(read_documents([tmp_path / "data", tmp_path / "README.txt"]).documents) == 501


def test_directory_without_record_files_skips_no_text_file(write_file, tmp_path):
    write_file("readme.txt", "A note to the reader.")
    write_file("stores.txt", "\n".join(["tar", "rope", "salt", "oil", "nets"]))
    write_file("page.html", SAMPLES["html"].content)
    assert len(read_documents([tmp_path]).documents) == 3


def test_subdirectories_become_labels_including_in_archives(write_file, tmp_path):
    write_file("Transport/Ships/a.txt", "A ferry.")
    write_file("loose.txt", "Unsorted.")
    write_file("more.zip", make_zip({"Cafe\u0301s/b.txt": "Tea.", "__MACOSX/._b.txt": "\0"}))
    documents = read_documents([tmp_path], ReadOptions(directories_as_labels=True)).documents
    assert [document.labels for document in documents] == [
        {"folder": ("Transport > Ships",)},
        {},
        {"folder": ("Cafés",)},
    ]
    assert {document.default_scheme for document in documents} == {"folder"}
    assert not any(document.labels for document in read_documents([tmp_path]).documents)


def test_tar_bzip2_xz_and_nested_archives_are_unpacked(read_content, tmp_path):
    data = make_records(2).encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("./set/a.xml")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    for content in (
        bz2.compress(data),
        lzma.compress(data),
        make_zip({"b.zip": make_zip({"a.gz": gzip.compress(data)})}),
    ):
        assert len(read_content(content, "packed").documents) == 2
    assert read_content(buffer.getvalue(), "a.tgz").documents[0].source == f"{tmp_path / 'a.tgz'}/set/a.xml"


@pytest.mark.parametrize("count", [300, 6000])
def test_truncated_gzip_yields_complete_records(read_content, count):
    compressed = gzip.compress(make_records(count).encode())
    result = read_content(compressed[: len(compressed) // 2], "a.xml.gz")
    assert [document.title for document in result.documents] == [f"Title {n}" for n in range(len(result.documents))]
    assert count / 4 < len(result.documents) < count
    assert any("packed file is cut off" in problem.reason for problem in result.report.problems)


def test_decompression_errors_state_the_limit(read_content, monkeypatch):
    monkeypatch.setattr(limits, "MIN_UNCOMPRESSED_LIMIT_BYTES", limits.MB)
    oversized = b"<a>" + b" " * (3 * limits.MB)
    for content in (gzip.compress(oversized), make_zip({"a.xml": oversized})):
        with pytest.raises(PressmarkError, match=r"more than the limit \(500 times"):
            read_content(content, "packed")
    content = b"Some text."
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        content = make_zip({"inner.zip": content})
    with pytest.raises(PressmarkError, match="limit of 4 levels"):
        read_content(content, "packed")


def test_open_file_unpacks_single_member_archive(write_file):
    assert open_file(write_file("a.zip", make_zip({"list.txt": "Ships", ".DS_Store": "\0"}))).read() == b"Ships"
    with pytest.raises(ReadError, match="more than one file"):
        open_file(write_file("b.zip", make_zip({"a": "Ships", "b": "Trains"})))


def test_progress_is_monotonic_in_large_file(write_file):
    fractions = []
    read_documents(
        [write_file("a.xml", make_records(8000))], progress=Progress(lambda stage, fraction: fractions.append(fraction))
    )
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 5
    assert fractions[-1] == 1


def test_reading_markup_imports_no_other_format_libraries(write_file):
    script = (
        "import sys, pressmark.readers; assert 'lxml' not in sys.modules; "
        "pressmark.readers.read_documents(sys.argv[1:]);"
        "assert not {'chardet', 'ftfy', 'pymarc', 'pyoxigraph', 'pypdfium2', 'openpyxl', 'numpy'}"
        " & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, write_file("a.xml", make_records(1))], check=True)


@pytest.mark.parametrize("name", ["oai-pmh", "reuters", "marc21", "medline", "csv", "n-triples"])
def test_source_record_from_multi_record_file_round_trips(name, read_content):
    sample = SAMPLES[name]
    other = sample.data.replace(b"herring", b"sardine").replace(b"r1", b"r2").replace(b"PMID- 1", b"PMID- 2")
    content = sample.data + b"\n" + (other.partition(b"\n")[2] if name == "csv" else other)
    _, second = read_content(make_zip({sample.name: content}), "a.zip").documents
    ((_, (suffix, original)),) = read_source_records([second])
    (reloaded,) = read_content(original, f"copy{suffix}").documents
    assert (reloaded.id, reloaded.title, reloaded.text, reloaded.labels) == (
        second.id,
        second.title,
        second.text,
        second.labels,
    )
    assert "sardine" in reloaded.text


def test_source_records_find_moved_record_and_report_missing_record(read_content, write_file):
    first, second = read_content("title,text\nOne,a\nTwo,b\n", "a.csv").documents
    path = write_file("a.csv", "title,text\nTwo,b\nNew,c\n")
    (_, missing_error), (_, source_record) = read_source_records([first, second])
    assert "no longer holds" in str(missing_error)
    assert source_record == (".csv", "title,text\r\nTwo,b\r\n".encode("utf-8-sig"))
    path.unlink()
    ((_, deleted_error),) = read_source_records([second])
    assert isinstance(deleted_error, PressmarkError)
    assert "is gone" in str(deleted_error)


def test_windows_recycle_bin_is_skipped(tmp_path):
    (tmp_path / "$RECYCLE.BIN").mkdir()
    (tmp_path / "$RECYCLE.BIN" / "$R01.txt").write_text("A draft.")
    (tmp_path / "letter.txt").write_text("A letter.")
    assert [document.text for document in read_documents([tmp_path]).documents] == ["A letter."]


def test_file_modified_during_read_is_reported(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("A first draft.")
    skipped = []
    for source in walk_sources([tmp_path], lambda path, reason: skipped.append((path, reason[:13]))):
        if source.name == "a.txt":
            (tmp_path / "a.txt").write_text("A longer second draft.")
    assert skipped == [(str(tmp_path / "a.txt"), "changed while")]
