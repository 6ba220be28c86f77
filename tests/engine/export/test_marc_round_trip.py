"""Property-based tests: a written MARC file has the project's labels, and is otherwise the source record."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import get_keys, get_labels

from pressmark.documents import Origin
from pressmark.export.options import MARC_SUFFIXES, ExportOptions
from pressmark.project import Project, exporting, filing, importing
from pressmark.project.types.int_map import make_pair_keys
from pressmark.project.types.statuses import LabelStatus

HEADINGS = {
    "Libraries": "650 _0$aLibraries.",
    "Libraries--France--History--20th century": "650 _0$aLibraries$zFrance$xHistory$y20th century.",
    "Québec (Province)--Maps": "651 _0$aQuébec (Province)$vMaps.$0http://example.org/n1",
    "Woolf, Virginia, 1882-1941": "600 10$aWoolf, Virginia,$d1882-1941.",
    "Bible. Psalms. English": "630 00$aBible.$pPsalms.$lEnglish.",
    "Bach, J. S. Sonatas, violin, G minor": "600 10$aBach, J. S.$tSonatas,$mviolin,$rG minor.",
    "R&D <costs> in $": "650 _0$aR&D <costs> in {dollar}.",
}
TEXTS = st.text(
    st.characters(categories=("L", "N", "P", "S", "M")) | st.sampled_from(" ${}\\&<>"), min_size=1, max_size=12
).map(lambda text: text.replace("$", "{dollar}"))
OTHER_FIELDS = st.builds(
    "{} {}$a{}$9{}".format,
    st.sampled_from(["020", "300", "500", "590", "700", "856", "999"]),
    st.sampled_from(["__", "1_", "04"]),
    TEXTS,
    TEXTS,
)
HEADING_SETS = st.sets(st.sampled_from(sorted(HEADINGS)), max_size=3).map(sorted)
# The record's other fields and headings, then the headings to remove, to confirm and to assign automatically.
CASES = st.tuples(st.lists(OTHER_FIELDS, max_size=5), HEADING_SETS, HEADING_SETS, HEADING_SETS, HEADING_SETS)


def assign_automatically(project, document_keys, category_id):
    pair_keys = make_pair_keys(document_keys, project.snapshot.taxonomy_index.get_key(category_id))
    project.run_transaction("Sort", lambda transaction: transaction.set_label_statuses(pair_keys, LabelStatus.ACCEPTED))


def is_label_field(line):
    return line[:3] in ("600", "630", "650", "651", "883")


@pytest.mark.parametrize("format_name", MARC_SUFFIXES)
@settings(max_examples=12, phases=[Phase.generate])  # shrinking would build hundreds of projects
@given(cases=st.lists(CASES, min_size=1, max_size=4), source_suffix=st.sampled_from(sorted(MARC_SUFFIXES.values())))
def test_written_file_has_the_labels_and_is_stable(format_name, cases, source_suffix):
    records = [
        make_book(index, "008 990101s1999    xx  ", *other_fields, *map(HEADINGS.get, headings))
        for index, (other_fields, headings, *_) in enumerate(cases)
    ]
    records.append(make_book("all", *HEADINGS.values()))
    options, expected_labels = ExportOptions(format_name), []
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        first, repeated, second = (directory / f"{name}{MARC_SUFFIXES[format_name]}" for name in "abc")
        source = write_records(directory / f"source{source_suffix}", *records)
        with Project.create(directory / "a.pressmark") as project:
            importing.import_paths(project, [source])
            source.unlink()
            for index, (_, headings, removed, confirmed, automatic) in enumerate(cases):
                keys, labels = get_keys(project, f"b{index}"), dict.fromkeys(headings, Origin.IMPORTED)
                for heading in removed:
                    filing.remove_label(project, keys, heading)
                    labels.pop(heading, None)
                for heading in confirmed:
                    filing.file_documents(project, keys, heading)
                    labels[heading] = Origin.IMPORTED
                for heading in sorted(set(automatic) - {*headings, *confirmed}):
                    assign_automatically(project, keys, heading)
                    labels[heading] = Origin.ACCEPTED
                expected_labels.append(labels)
            exporting.export_documents(project, first, options)
            assert importing.import_paths(project, [first]).added_count == 0
            exporting.export_documents(project, repeated, options)
        with Project.create(directory / "b.pressmark") as project:
            importing.import_paths(project, [first])
            assert [get_labels(project, f"b{index}") for index in range(len(cases))] == expected_labels
            exporting.export_documents(project, second, options)
        assert first.read_bytes() == repeated.read_bytes() == second.read_bytes()
        written_records = read_records(first)
    assert written_records[-1] == records[-1]
    for written, record, labels in zip(written_records, records, expected_labels, strict=False):
        assert [line for line in written if not is_label_field(line)] == [
            line for line in record if not is_label_field(line)
        ]
        assert [line[:3] for line in written] == sorted(line[:3] for line in written)
        assert sum(line.startswith("883") for line in written) == list(labels.values()).count(Origin.ACCEPTED)
        assert {HEADINGS[heading] for heading in labels if labels[heading] is Origin.IMPORTED} <= set(written)
