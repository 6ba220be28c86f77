import codecs
import csv
import math
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    list_ids,
    list_rows,
    load_taxonomy,
    make_record,
)

from pressmark.errors import Cancelled, PressmarkError
from pressmark.export import xlsx_writer
from pressmark.export.options import DELIMITERS, LABEL_KINDS, LAYOUTS, ExportOptions
from pressmark.progress import Progress
from pressmark.project import Project, automatic, browsing, exporting, filing, importing, revising
from pressmark.readers import read_documents
from pressmark.taxonomy import Category, Taxonomy

SPECIAL_CHARACTERS = 'Müller, "café"; one\ntwo'


def export_csv(project, documents=None, **options):
    path, options = project.path.with_suffix(".csv"), ExportOptions(**options)
    result = exporting.export_documents(project, path, options, documents)
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        table = list(csv.DictReader(stream, delimiter=options.delimiter))
    assert result.row_count == len(table)
    return table


@pytest.fixture
def mixed_keys(trained_project):
    """The keys of four documents whose labels are imported, confirmed, accepted and suggested."""
    filing.defer_review(trained_project, get_keys(trained_project, "new-ship-0"))
    filing.file_documents(trained_project, get_keys(trained_project, "new-grain-0"), "grain")
    automatic.sort_automatically(trained_project, 0.8)
    return get_keys(trained_project, "oil-0", "new-grain-0", "new-oil-0", "new-ship-0")


@pytest.mark.parametrize(
    ("options", "origins"),
    [
        ({}, ["imported", "confirmed", "accepted", ""]),
        ({"labels": ("confirmed",)}, ["imported", "confirmed", "", ""]),
        ({"labels": ("accepted", "suggested")}, ["", "", "accepted", "suggested"]),
    ],
)
def test_every_document_is_listed_with_requested_label_kinds(trained_project, mixed_keys, options, origins):
    table = export_csv(trained_project, mixed_keys, **options)
    assert [row["origin"] for row in table] == origins
    assert ",".join(table[0]) == "id,title,source,category_id,category,path,probability,assigned,origin"


def test_top_lists_suggestions_by_descending_probability(trained_project, mixed_keys):
    first, second = export_csv(trained_project, mixed_keys[3:], labels=("suggested",), top=2)
    assert (first["category"], first["assigned"], second["assigned"]) == ("Shipping", "yes", "no")
    assert float(first["probability"]) > float(second["probability"])


def test_row_per_document_contains_parallel_lists(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("1", "A", labels=["grain"], author="Ørsted"), make_record("2", "B"))
    filing.file_documents(project, [1], "ship")
    first, second = export_csv(project, row_per="document", names=("notation", "path"))
    assert list(first.values())[3:] == ["Goods > Grain | Shipping", "33.10 | ", "", "imported | confirmed", "Ørsted"]
    assert list(second)[3:] == ["paths", "notations", "probabilities", "origins", "author"]
    assert not any(list(second.values())[3:])


def test_contributions_sum_to_log_odds(trained_project, mixed_keys):
    for row in export_csv(trained_project, mixed_keys, labels=LABEL_KINDS, components=True):
        log_odds = sum(float(value) for name, value in row.items() if name.endswith("_contribution") and value)
        assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(float(row["probability"]), abs=0.002)
        assert 0 <= float(row["svm_score"]) <= 1


def test_components_need_a_model(project):
    add_documents(project, make_record("1"))
    with pytest.raises(PressmarkError, match="Train first"):
        export_csv(project, components=True)


@pytest.mark.parametrize("row_per", LAYOUTS)
def test_the_preview_shows_the_first_rows_with_their_breakdown(trained_project, mixed_keys, row_per):
    options = {"labels": LABEL_KINDS, "top": 2, "components": True, "row_per": row_per, "decimal_comma": True}
    table = export_csv(trained_project, mixed_keys[::-1], **options)
    preview = exporting.preview_export(trained_project, ExportOptions(**options), mixed_keys[::-1], limit=1)
    assert (preview.header, preview.document_count, preview.row_count) == (tuple(table[0]), 4, len(table))
    assert [row.cells[:8] for row in preview.rows] == [tuple(row.values())[:8] for row in table[: len(preview.rows)]]
    explanations = [explanation for row in preview.rows for explanation in row.explanations]
    assert (explanations[0].category.id, len(explanations)) == ("ship", 2)
    assert preview.rows[0].cells[6].startswith("0,")


@pytest.mark.parametrize("delimiter", DELIMITERS.values())
def test_csv_preserves_special_characters_and_leading_zeros(project, delimiter):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("007", SPECIAL_CHARACTERS, labels=["goods"], isbn="0306406152"))
    [row] = export_csv(project, delimiter=delimiter, names=("notation",))
    assert (row["id"], row["title"], row["notation"], row["isbn"]) == ("007", SPECIAL_CHARACTERS, "004", "0306406152")


@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-isms", "@home", "#N/A"])
def test_text_never_becomes_a_formula(project, tmp_path, text):
    load_taxonomy(project, Taxonomy((Category("c", text, notation="004"),)))
    add_documents(
        project, make_record("007", text, labels=["c"], isbn="9780306406157", author=f"{SPECIAL_CHARACTERS}\x02")
    )
    [row] = export_csv(project)
    assert row["title"] == row["category"] == "'" * (text[0] != "#") + text
    exporting.export_documents(project, tmp_path / "export.xlsx", ExportOptions("xlsx", names=("label", "notation")))
    header, cells = openpyxl.load_workbook(tmp_path / "export.xlsx").active.rows
    values = {name.value: cell.value for name, cell in zip(header, cells, strict=True) if cell.data_type == "s"}
    assert [values[name] for name in ("id", "title", "category", "notation")] == ["007", text, text, "004"]
    assert (values["isbn"], values["author"]) == ("9780306406157", f"{SPECIAL_CHARACTERS} ")


def test_xlsx_row_limit_raises(trained_project, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_ROW_COUNT", 10)
    with pytest.raises(PressmarkError, match=r"has 87\. Save it as CSV"):
        exporting.export_documents(trained_project, tmp_path / "export.xlsx", ExportOptions("xlsx"))


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_cancellation_preserves_existing_file(trained_project, tmp_path, file_format):
    (path := tmp_path / f"export.{file_format}").write_text("earlier")
    with pytest.raises(Cancelled):
        exporting.export_documents(
            trained_project, path, ExportOptions(file_format), progress=Progress(cancelled=lambda: True)
        )
    assert (path.read_text(), list(tmp_path.glob("*.part"))) == ("earlier", [])


def test_neither_the_project_nor_a_source_is_overwritten(project, tmp_path):
    (source := tmp_path / "records.csv").write_text("id,title\n1,A\n2,B\n")
    (table := tmp_path / "labels.csv").write_text("id,category\n1,Grain\n")
    (subjects := tmp_path / "subjects.csv").write_text("id,label,parent\ng,Grain,\n")
    importing.import_paths(project, [source, table])
    revising.apply_revision(project, revising.read_revision(project, subjects))
    for path in (project.path, source, table, subjects):
        with pytest.raises(PressmarkError, match="Choose another name"):
            exporting.export_documents(project, path, ExportOptions(), get_keys(project, "2"))


@pytest.mark.parametrize("row_per", LAYOUTS)
def test_exported_suggestions_are_not_imported_as_labels(trained_project, mixed_keys, project, row_per):
    export_csv(trained_project, labels=LABEL_KINDS, top=3, row_per=row_per, components=True)
    load_taxonomy(project, TAXONOMY)
    importing.import_paths(project, [trained_project.path.with_suffix(".csv")])
    assert {name: get_labels(project, name) for name in list_ids(project)} == {
        name: get_labels(trained_project, name) for name in list_ids(trained_project)
    }
    assert "new-oil-0" in list_ids(project, list="automatic")


def test_reimporting_export_is_idempotent(trained_project, mixed_keys):
    export_csv(trained_project, labels=LABEL_KINDS)
    before = capture_state(trained_project)
    assert importing.import_paths(trained_project, [trained_project.path.with_suffix(".csv")]).added_count == 0
    assert capture_state(trained_project) == before
    assert browsing.read_document(trained_project, mixed_keys[0]).text
    export_csv(trained_project)


text_strategy = st.text("aZé図 ,;|\\\"'=+-@\n\t0", min_size=1, max_size=8).filter(lambda text: text == text.strip())
name_strategy = text_strategy.filter(lambda text: text.split() == text.split(" "))


@settings(max_examples=30)
@given(
    titles=st.lists(text_strategy, min_size=1, max_size=4),
    categories=st.lists(name_strategy, min_size=1, max_size=3, unique=True),
    rng=st.randoms(use_true_random=False),
    options=st.builds(
        ExportOptions,
        format=st.sampled_from(["csv", "xlsx"]),
        row_per=st.sampled_from(LAYOUTS),
        delimiter=st.sampled_from(list(DELIMITERS.values())),
    ),
)
def test_export_round_trips(titles, categories, rng, options):
    def get_content(project):
        return [(row.id, row.title.split(), set(row.labels), row.details) for row in list_rows(project)]

    with (
        tempfile.TemporaryDirectory() as directory,
        Project.create(Path(directory, "first.pressmark")) as first,
        Project.create(Path(directory, "second.pressmark")) as second,
    ):
        for project in (first, second):
            load_taxonomy(project, Taxonomy(tuple(Category(name, f"Name {name}") for name in categories)))
        for index, title in enumerate(titles):
            document_labels = rng.sample(categories, rng.randint(0, len(categories)))
            document = make_record(f"{rng.choice(categories)}{index}", title, labels=document_labels, isbn=f"00{index}")
            add_documents(first, document, category_id=rng.choice([None, *categories]))
        exporting.export_documents(first, Path(directory, f"export.{options.format}"), options)
        importing.import_paths(second, [Path(directory, f"export.{options.format}")])
        assert get_content(second) == get_content(first)


def test_edited_export_updates_labels(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, make_record("1", "Harvst"), make_record("2", "Wells"), make_record("3", "Ports"))
    export_csv(project, names=("label",))
    path = project.path.with_suffix(".csv")
    assert importing.import_paths(project, [path]).added_count == 0
    path.write_bytes(path.read_bytes().replace(b"Harvst", b"Harvest").replace(b",,,no,", b",Grain,,yes,confirmed", 1))
    importing.import_paths(project, [path])
    assert (list_ids(project), get_labels(project, "1")) == (["1", "2", "3"], {"grain": "confirmed"})


def test_other_columns_are_searched_exported_and_updated_without_changing_identity(project, tmp_path):
    source, output = tmp_path / "inventory.csv", tmp_path / "sorted.csv"
    source.write_text("title,abstract\nNets,On mending\nOars,On rowing\n")
    first_import = importing.import_paths(project, [source])
    content_hashes = project.snapshot.records.get_column("content_hash", project.snapshot.documents.values)
    source.write_text("title,abstract,Box,Source\nNets,On mending,Tin 4,Bequest\nOars,On rowing,,\n")
    second_import = importing.import_paths(project, [source])
    records, record_keys = project.snapshot.records, project.snapshot.documents.values
    assert second_import.document_keys.tolist() == first_import.document_keys.tolist()
    assert records.get_column("content_hash", record_keys) == content_hashes
    assert records.search_text("bequest", record_keys).tolist() == [True, False]

    exporting.export_documents(project, output, ExportOptions())
    with output.open(encoding="utf-8-sig") as stream:
        actual = [(row["source"], row["Box"], row["Source (2)"]) for row in csv.DictReader(stream)]
    assert actual == [(str(source), "Tin 4", "Bequest"), (str(source), "", "")]
    assert read_documents([output]).documents[0].details == {"Box": "Tin 4", "Source (2)": "Bequest"}
