"""Exports of several schemes, and importing them again."""

import csv

import pytest
from tests.support.marc_files import make_book, read_records, write_records
from tests.support.project_helpers import add_documents, get_keys, get_labels, get_row, load_taxonomy

from pressmark import Category, Document, Taxonomy
from pressmark.export.options import ExportOptions
from pressmark.export.records.record_preview import LineChange
from pressmark.project import Project, exporting, filing, importing, learning, record_exporting, schemes
from pressmark.project.types.int_map import make_pair_keys
from pressmark.project.types.statuses import LabelStatus

TOPICS = {"Canals": ("TC744", "locks barges"), "Roses": ("SB411", "blooms pruning")}


def make_document(record_id, text, labels):
    return Document(record_id, f"Study {record_id}", {"body": text}, labels, "a.mrc", default_scheme="LCSH")


DOCUMENTS = [
    *(
        make_document(f"{heading}-{index}", "a report" if index % 2 else words, {"LCSH": (heading,), "LCC": (number,)})
        for heading, (number, words) in TOPICS.items()
        for index in range(20)
    ),
    make_document("indexed", "a report", {"LCSH": ("Roses",)}),
    make_document("bare", "locks", {}),
]


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "library.pressmark") as project:
        add_documents(project, *DOCUMENTS)
        schemes.add_scheme(project, "LCC")
        yield project


def get_scheme_labels(project, record_id):
    return {scheme.scheme_name: get_labels(scheme, record_id) for scheme in project.schemes}


def test_an_export_trains_each_scheme_and_explains_with_the_others_as_evidence(project, tmp_path):
    options, path = ExportOptions(labels=("confirmed", "suggested"), components=True), tmp_path / "out.csv"
    result = exporting.export_documents(project, path, options, get_keys(project, "indexed"))
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert [(row[3], row[-1]) for row in (header, *rows)] == [
        ("category_id", "scheme"),
        ("Roses", "LCSH"),
        ("SB411", "LCC"),
    ]
    assert (result.document_count, result.row_count) == (1, 2)
    probability = get_row(project.schemes[1], "indexed").suggestions[0].probability
    assert float(rows[1][header.index("probability")]) == pytest.approx(probability, abs=0.01) and probability > 0.8
    preview = exporting.preview_export(project, options, get_keys(project, "indexed"))
    assert [list(row.cells) for row in preview.rows] == rows


def test_an_export_of_labels_trains_nothing(project, tmp_path):
    exporting.export_documents(project, tmp_path / "out.csv", ExportOptions())
    assert set(map(learning.get_status, project.schemes)) == {learning.ModelStatus.UNTRAINED}


@pytest.mark.parametrize(("all_schemes", "expected"), [(True, ["LCC/Unsorted", "LCSH/Roses"]), (False, ["Roses"])])
def test_the_directory_tree_has_a_root_for_each_of_several_schemes(project, tmp_path, all_schemes, expected):
    options, root = ExportOptions("folders", all_schemes=all_schemes), tmp_path / "out"
    exporting.export_documents(project, root, options, get_keys(project, "indexed"))
    assert sorted(path.parent.relative_to(root).as_posix() for path in root.rglob("*.txt")) == expected


@pytest.mark.parametrize(("file_format", "row_per"), [("csv", "label"), ("xlsx", "document")])
@pytest.mark.parametrize("target", ["same", "colleague", "new"])
def test_an_imported_export_puts_each_label_into_its_scheme(project, tmp_path, target, file_format, row_per):
    local = schemes.add_scheme(project, "Rooms", is_local=True)
    load_taxonomy(local, Taxonomy((Category("Canals", "Canal room"),)))
    [key] = get_keys(project, "bare")
    filing.file_documents(project, [key], "Canals")
    filing.file_documents(project.schemes[1], [key], "TC744")
    pair_keys = make_pair_keys([key], local.snapshot.taxonomy_index.get_key("Canals"))
    local.run_transaction("Sort", lambda transaction: transaction.set_label_statuses(pair_keys, LabelStatus.ACCEPTED))
    path = tmp_path / f"out.{file_format}"
    exporting.export_documents(project, path, ExportOptions(file_format, row_per=row_per))
    with Project.create(tmp_path / "other.pressmark") as other:
        if target == "same":
            other = project
            for _ in range(3):
                project.undo()
        elif target == "colleague":
            add_documents(other, *DOCUMENTS)
        importing.import_paths(other, [path])
        assert get_scheme_labels(other, "bare") == {
            "LCSH": {"Canals": "confirmed"},
            "LCC": {"TC744": "confirmed"},
            "Rooms": {"Canals": "accepted"},
        }
        assert get_scheme_labels(other, "indexed") == {"LCSH": {"Roses": "imported"}, "LCC": {}, "Rooms": {}}
        assert len(other.snapshot.documents) == len(DOCUMENTS)


def test_the_export_of_one_scheme_names_it(project, tmp_path):
    classes, path = project.schemes[1], tmp_path / "out.csv"
    filing.file_documents(classes, get_keys(project, "bare"), "TC744")
    exporting.export_documents(classes, path, ExportOptions(all_schemes=False))
    project.undo()
    importing.import_paths(project, [path])
    assert get_scheme_labels(project, "bare") == {"LCSH": {}, "LCC": {"TC744": "confirmed"}}


def test_the_only_remaining_scheme_takes_a_table_without_a_scheme_column(project, tmp_path):
    classes, path = project.schemes[1], tmp_path / "out.csv"
    schemes.remove_scheme(project)
    filing.file_documents(classes, get_keys(classes, "bare"), "TC744")
    exporting.export_documents(classes, path, ExportOptions())
    classes.undo()
    importing.import_paths(classes, [path])
    assert "scheme" not in path.read_text().splitlines()[0]
    assert get_scheme_labels(classes, "bare") == {"LCC": {"TC744": "confirmed"}}


def test_an_unnamed_scheme_takes_the_labels_that_match_its_taxonomy(project, tmp_path):
    exporting.export_documents(project, tmp_path / "out.csv", ExportOptions())
    with Project.create(tmp_path / "other.pressmark") as other:
        load_taxonomy(other, Taxonomy((Category("TC744", "Waterways"), Category("SB411", "Flowers"))))
        importing.import_paths(other, [tmp_path / "out.csv"])
        assert list(get_scheme_labels(other, "Roses-0").items()) == [
            ("LCC", {"SB411": "imported"}),
            ("LCSH", {"Roses": "imported"}),
        ]


def test_a_record_and_its_preview_have_the_labels_of_every_scheme(tmp_path):
    source = write_records(tmp_path / "in.mrc", make_book(1, "050 _4$aSB411", "650 _0$aRoses."), make_book(2))
    with Project.create(tmp_path / "marc.pressmark") as project:
        importing.import_paths(project, [source])
        document_keys = get_keys(project, "b2")
        filing.file_documents(project, document_keys, "Roses")
        filing.file_documents(schemes.add_scheme(project, "LCC"), document_keys, "SB411")
        [preview] = record_exporting.preview_records(project, document_keys=document_keys).records
        exporting.export_documents(project, tmp_path / "out.mrc", ExportOptions("marc"), document_keys)
    assert [line.text[:3] for line in preview.lines if line.change is LineChange.ADDED] == ["050", "650"]
    assert read_records(tmp_path / "out.mrc") == [make_book(2, "050 _4$aSB411", "650 _0$aRoses.")]
