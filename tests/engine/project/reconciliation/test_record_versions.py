"""Timestamps order the versions and deletions of a record, in a project and in the batch commands."""

from itertools import permutations

import pymarc
import pytest
from tests.support.project_helpers import TAXONOMY, capture_state, list_rows, load_taxonomy
from tests.support.sample_files import make_dublin_core, make_marc_record

from pressmark.batch import BatchSources, load_batch_input
from pressmark.project import Project, filing, importing
from pressmark.readers import ReadOptions
from pressmark.readers.versions.timestamps import is_earlier, parse_timestamp

COMPONENT_OPTIONS = ReadOptions(ead_components=True)


def write_harvest(path, month, metadata):
    status, payload = ("", f"<metadata>{metadata}</metadata>") if metadata else (' status="deleted"', "")
    header = f"<identifier>oai:example.org:1</identifier><datestamp>2026-{month:02}-01</datestamp>"
    path.write_text(
        f"<OAI-PMH><ListRecords><record><header{status}>{header}</header>{payload}</record></ListRecords></OAI-PMH>"
    )
    return path


def write_oai_version(path, month, subject):
    metadata = make_dublin_core(f"<dc:title>Trade at sea</dc:title><dc:subject>{subject}</dc:subject>")
    return write_harvest(path, month, subject and metadata)


def write_marc_version(path, month, subject):
    record = make_marc_record(("245", "00", "$aTrade at sea"), ("650", " 0", f"$a{subject or 'oil'}"))
    record.add_ordered_field(pymarc.Field("005", data=f"2026{month:02}01120000.0"))
    data = record.as_marc()
    path.write_bytes(data[:5] + (b"c" if subject else b"d") + data[6:])
    return path


def make_finding_aid(years):
    components = "".join(
        f'<c><did><unittitle>Correspondence</unittitle><unitdate>{year}</unitdate><container type="folder">{number}'
        "</container></did></c>"
        for number, year in enumerate(years, 1)
    )
    description = f"<did><unittitle>Harbour papers</unittitle></did><dsc>{components}</dsc>"
    return f"<ead><eadheader><eadid>hp</eadid></eadheader><archdesc>{description}</archdesc></ead>"


def list_labels(project):
    return [[label.category.id for label in row.labels] for row in list_rows(project)]


@pytest.mark.parametrize("write_version", [write_oai_version, write_marc_version])
@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("subjects", [("oil", "oil", "grain"), ("oil", "grain", None), ("oil", None, "grain")])
def test_latest_version_wins_in_any_order(project, tmp_path, write_version, order, subjects):
    paths = [write_version(tmp_path / f"{index}.dat", index + 1, subjects[index]) for index in order]
    expected_labels = [[subjects[-1]]] if subjects[-1] else []
    load_taxonomy(project, TAXONOMY)
    importing.import_paths(project, paths)
    assert list_labels(project) == expected_labels
    project.undo()
    for path in paths * 2:
        importing.import_paths(project, [path])
    assert list_labels(project) == expected_labels
    documents = load_batch_input(BatchSources(paths)).documents
    assert [list(*document.labels.values()) for document in documents] == expected_labels


def test_outdated_record_is_reported_after_reopening(tmp_path):
    with Project.create(tmp_path / "a.pressmark") as project:
        importing.import_paths(project, [write_oai_version(tmp_path / "2.xml", 2, None)])
    with Project(tmp_path / "a.pressmark") as project:
        state = capture_state(project)
        result = importing.import_paths(project, [write_oai_version(tmp_path / "1.xml", 1, "oil")])
        assert result.format_lines() == ["1 document outdated and left out."]
        assert capture_state(project) == state


def test_deletion_withdraws_the_components_of_a_finding_aid(project, tmp_path):
    paths = [write_harvest(tmp_path / "1.xml", 1, make_finding_aid([1940, 1950])), write_harvest(tmp_path / "2", 2, "")]
    assert importing.import_paths(project, paths[:1], COMPONENT_OPTIONS).added_count == 2
    assert len(importing.import_paths(project, paths[1:], COMPONENT_OPTIONS).withdrawn_keys) == 2
    assert not load_batch_input(BatchSources(paths, options=COMPONENT_OPTIONS)).documents


@pytest.mark.parametrize("count", [2, 20])
def test_inserted_component_moves_no_label(project, tmp_path, count):
    load_taxonomy(project, TAXONOMY)
    years = list(range(1940, 1940 + count))
    importing.import_paths(project, [write_harvest(tmp_path / "1.xml", 1, make_finding_aid(years))], COMPONENT_OPTIONS)
    filing.file_documents(project, [list_rows(project)[0].document_key], "oil")
    path = write_harvest(tmp_path / "2.xml", 2, make_finding_aid([1930, *years]))
    assert importing.import_paths(project, [path], COMPONENT_OPTIONS).added_count == 1
    assert [row.details["date"] for row in list_rows(project) if row.labels] == ["1940"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("2026-03-01T10:00:00Z", "20260301100001.0", True),
        ("2026-03-01", "2026-03-01T10:00:00Z", False),
        ("2026-03-01T10:00:00Z", "2026-03-01", False),
        ("00000000000000.0", "2026-03-01", False),
        ("2026-03-01", "unknown", False),
    ],
)
def test_timestamp_order(first, second, expected):
    assert is_earlier(parse_timestamp(first), parse_timestamp(second)) == expected
