"""Contract tests that run over every document format."""

import csv
import gzip
import re
import unicodedata

import pytest
from tests.support.sample_files import LABEL, SAMPLES, TEXT, TITLE, make_zip

from pressmark.documents import DETAIL_FIELDS, TEXT_FIELDS
from pressmark.errors import Cancelled
from pressmark.progress import Progress
from pressmark.readers import read_documents, read_source_records
from pressmark.readers.profiles.profile import load_builtin_profiles, load_profile, save_profile, validate_profile

parametrize_samples = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
TEXT_SAMPLES = {name: sample for name, sample in SAMPLES.items() if isinstance(sample.content, str)}


def get_contents(result):
    return [
        (document.title, document.fields, document.labels, document.details, document.default_scheme)
        for document in result.documents
    ]


def test_every_profile_has_a_sample():
    assert set(load_builtin_profiles()) - set(SAMPLES) == {"alto", "page"}  # these have neither a title nor labels


@parametrize_samples
def test_reads_id_title_text_and_labels(sample, write_file):
    path = write_file(sample.name, sample.content)
    result = read_documents([path])
    (document,) = result.documents
    assert (document.id, document.title, document.source) == (sample.id or str(path), TITLE, str(path))
    assert TEXT in document.text
    assert TITLE not in document.text
    assert LABEL in document.labels[document.default_scheme or "keywords"]
    assert set(document.fields) <= set(TEXT_FIELDS)
    assert set(document.details) <= {*DETAIL_FIELDS, "Folder"}
    assert [(file.format, file.document_count) for file in result.report.files] == [(sample.format, 1)]
    assert not result.report.problems


@parametrize_samples
def test_labels_do_not_leak_into_text(sample, read_content):
    (document,) = read_content(sample.content, f"Zyfolder/Zy{sample.name}").documents
    assert "zy" not in f"{document.title} {document.text}".lower()
    assert all(label.startswith(("Zy", "#Zy")) for labels in document.labels.values() for label in labels)


@parametrize_samples
def test_result_is_independent_of_file_name_and_compression(sample, read_content):
    expected = get_contents(read_content(sample.content, sample.name))
    for name, data in (
        (sample.name.upper(), sample.data),
        ("no-ending", sample.data),
        (sample.name + ".gz", gzip.compress(sample.data)),
        ("packed.zip", make_zip({f"inside/{sample.name}": sample.data})),
    ):
        assert get_contents(read_content(data, name)) == expected, name


@pytest.mark.parametrize("sample", TEXT_SAMPLES.values(), ids=TEXT_SAMPLES)
def test_result_is_independent_of_encoding_newlines_and_unicode_form(sample, read_content):
    expected = get_contents(read_content(sample.content, sample.name))
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert get_contents(read_content(sample.content.encode(encoding), sample.name)) == expected, encoding
    for line_end in ("\r\n", "\r"):
        assert get_contents(read_content(sample.content.replace("\n", line_end), sample.name)) == expected, line_end
    assert get_contents(read_content(unicodedata.normalize("NFD", sample.content), sample.name)) == expected


@parametrize_samples
def test_source_record_of_single_record_file_is_the_file(sample, read_content):
    (document,) = read_content(sample.content, sample.name).documents
    assert next(read_source_records([document]))[1] == (re.search(r"\.\w+$", sample.name)[0], sample.data)


@parametrize_samples
def test_can_be_cancelled_while_reading(sample, write_file):
    reports = []
    progress = Progress(lambda stage, fraction: reports.append(fraction), lambda: bool(reports))
    with pytest.raises(Cancelled):
        read_documents([write_file(sample.name, sample.content)], progress=progress)


@pytest.mark.parametrize("name", [name for name, profile in load_builtin_profiles().items() if profile.record])
def test_builtin_profile_is_valid_and_round_trips(name, tmp_path):
    profile = load_builtin_profiles()[name]
    validate_profile(profile)
    save_profile(profile, tmp_path / "saved.json")
    assert load_profile(tmp_path / "saved.json") == profile


def test_published_files_have_expected_counts_titles_and_labels(shared_directory):
    with (shared_directory / "formats" / "expected.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["kind"] == "documents"]
    assert rows
    for row in rows:
        documents = read_documents([shared_directory / "formats" / row["file"]]).documents
        assert not row["count"] or len(documents) == int(row["count"]), row["file"]
        assert any(row["contains"] in document.title for document in documents), row["file"]
        assert row["linked"] != "yes" or any(document.labels for document in documents), row["file"]


def test_reuters_distribution_is_read_without_text_loss(shared_directory):
    directory = shared_directory / "corpora" / "reuters" / "distribution"
    result = read_documents([directory])
    assert [document.id for document in result.documents] == [str(number) for number in range(1, 21579)]
    assert len(result.report.problems) == 8
    stories = re.findall(r"<TEXT.*?>(.*?)</TEXT>", (directory / "reut2-017.sgm").read_text("cp1252"), re.S)
    for story, document in zip(stories, result.documents[17000:18000], strict=True):
        story = re.sub(r"<TITLE>.*?</TITLE>|</?[A-Z]+>|&#(?:\d|[12]\d|3[01]);", " ", story, flags=re.S)
        story = story.replace("&lt;", "<").replace("&#127;", "\x7f").replace("&amp;", "&")
        assert document.text.split() == story.split(), document.id


def test_gutenberg_classes_and_headings_are_separate_schemes(shared_directory):
    documents = read_documents([shared_directory / "corpora" / "gutenberg" / "rdf"]).documents
    assert len(documents) == 393
    assert {scheme for document in documents for scheme in document.labels} == {"LCC", "LCSH", "Bookshelf"}
    assert all(len(label) < 8 for document in documents for label in document.labels.get("LCC", ()))
