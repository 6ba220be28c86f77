"""Tests of the export of a project's labels into its MARC records."""

import pytest
from tests.support.marc_files import make_book, make_record, read_records, write_records
from tests.support.project_helpers import add_documents, get_keys, get_labels, load_taxonomy
from tests.support.project_helpers import make_record as make_document

from pressmark.errors import PressmarkError
from pressmark.export.options import ExportOptions
from pressmark.export.records.record_preview import LineChange
from pressmark.project import Project, editing, exporting, filing, importing, record_exporting, revising, schemes
from pressmark.readers import read_documents
from pressmark.taxonomy import Category, Taxonomy

AUTOMATIC_FIELDS = ("650 _0$81\\p$aCats.", "883 0_$81\\p$aPressmark$c0.900")


@pytest.fixture
def import_books(project, tmp_path):
    """Import one record for each argument, which lists its fields; their ids are b0, b1 and so on."""

    def import_records(*field_lists):
        records = (make_book(index, *lines) for index, lines in enumerate(field_lists))
        importing.import_paths(project, [write_records(tmp_path / "source.mrc", *records)])

    return import_records


@pytest.fixture
def export_fields(project, tmp_path):
    """Export, and return the fields of one record other than its id and title."""

    def export_record(index=0, **options):
        exporting.export_documents(project, tmp_path / "output.mrc", ExportOptions("marc", **options))
        return [line for line in read_records(tmp_path / "output.mrc")[index] if line[:3] not in ("001", "245")]

    return export_record


def file_book(project, category_id, document_id="b0"):
    filing.file_documents(project, get_keys(project, document_id), category_id)


@pytest.mark.parametrize(
    ("example", "category_id", "expected"),
    [
        (
            "651 _0$aParis (France)$xHistory$y1870-1940$vMaps.",
            "Paris (France)--History",
            "651 _0$aParis (France)$xHistory.",
        ),
        ("651 _0$aParis (France)$xHistory.$0(DLC)sh1", "Paris (France)", "651 _0$aParis (France)"),
        ("600 10$6880-01$aWu, Li,$d1632-1718,$edepicted.$9123", "Wu, Li, 1632-1718", "600 10$aWu, Li,$d1632-1718."),
        ("650 _7$aCats.$2fast$0(OCoLC)fst1", "Cats", "650 _7$aCats.$2fast$0(OCoLC)fst1"),
        ("650 _7$aBank$gMöbel$xGeschichte$2gnd", "Bank Möbel", "650 _7$aBank$gMöbel$2gnd"),
        ("650 12$aNeoplasms$xtherapy", "Neoplasms--therapy", "650 12$aNeoplasms$xtherapy"),
    ],
)
def test_heading_is_coded_as_in_the_records(project, import_books, export_fields, example, category_id, expected):
    import_books([], [example])
    file_book(project, category_id)
    assert export_fields() == [expected]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Dogs", "650 _0$aDogs."),
        ("Dogs (Pets)", "650 _0$aDogs (Pets)"),
        ("Italy--Biography--19th century", "651 _0$aItaly$xBiography$y19th century."),
        ("Dogs--Italy--Care--Juvenile literature", "650 _0$aDogs$zItaly$xCare$vJuvenile literature."),
        ("Dogs--Peru", "650 _0$aDogs$zPeru."),
    ],
)
def test_new_heading_reuses_known_parts(project, import_books, export_fields, label, expected):
    import_books([], ["651 _0$aItaly.", "650 _0$aCats$zPeru$xBiography."])
    file_book(project, editing.add_category(project, label))
    assert export_fields() == [expected]


def test_authority_record_codes_its_heading(project, tmp_path, import_books, export_fields):
    record = make_record(["001 n1", "003 DLC", "008 860211i| anannbabn", "100 0_$aHomer$xInfluence"])
    record.leader.type_of_record = "z"
    (tmp_path / "authorities.mrc").write_bytes(record.as_marc())
    revising.apply_revision(project, revising.read_revision(project, tmp_path / "authorities.mrc"))
    import_books([])
    file_book(project, "n1")
    assert export_fields() == ["600 00$aHomer$xInfluence.$0(DLC)n1"]


def test_mads_components_code_a_heading(project, tmp_path, import_books, export_fields):
    uri = "http://id.loc.gov/authorities/subjects/sh1"
    (tmp_path / "mads.ttl").write_text(
        f"""@prefix m: <http://www.loc.gov/mads/rdf/v1#> .
        <{uri}> a m:Authority, m:ComplexSubject; m:authoritativeLabel "Peru--Songs"; m:componentList (
            [a m:Authority, m:Geographic; m:authoritativeLabel "Peru"]
            [a m:Authority, m:GenreForm; m:authoritativeLabel "Songs"]) ."""
    )
    revising.apply_revision(project, revising.read_revision(project, tmp_path / "mads.ttl"))
    import_books([])
    file_book(project, uri)
    assert export_fields() == [f"651 _0$aPeru$vSongs.$0{uri}"]


def test_local_taxonomy_is_not_written_as_a_published_vocabulary(project, import_books, export_fields):
    load_taxonomy(project, Taxonomy((Category("1", "Parish life"),)))
    import_books([])
    file_book(project, "1")
    assert export_fields() == ["650 _4$aParish life."]


@pytest.mark.parametrize(
    ("scheme", "example", "category_id", "expected"),
    [
        ("LCC", "050 00$aQC661$b.B3 1999", "QC661", "050 _4$aQC661"),
        ("DDC", "082 00$a641.5/9$223", "641.59", "082 04$a641.59"),
        ("rvk", "084 __$aST 250$2rvk", "ST 250", "084 __$aST 250$2rvk"),
    ],
)
def test_each_scheme_goes_into_its_field(project, import_books, export_fields, scheme, example, category_id, expected):
    import_books([], [example, "650 _0$aCats."])
    file_book(project, "Cats")
    file_book(schemes.add_scheme(project, scheme), category_id)
    assert export_fields() == [expected, "650 _0$aCats."]
    assert export_fields(all_schemes=False) == ["650 _0$aCats."]


def test_heading_is_not_written_into_a_record_s_other_scheme(project, import_books, export_fields):
    import_books(["060 _4$aWB 100"], ["650 _0$aCats$xCare."])
    file_book(project, "Cats")
    file_book(project, editing.add_category(project, "Dogs"))
    assert export_fields() == ["060 _4$aWB 100", "650 _0$aCats.", "650 _0$aDogs."]


def test_name_with_an_open_date_comes_back_as_the_same_category(project, tmp_path, import_books, export_fields):
    import_books([], ["600 10$aWu, Li,$d1953-$vExhibitions."])
    file_book(project, "Wu, Li, 1953")
    assert export_fields() == ["600 10$aWu, Li,$d1953-"]
    importing.import_paths(project, [tmp_path / "output.mrc"])
    assert list(get_labels(project, "b0")) == ["Wu, Li, 1953"]


def test_removal_takes_out_linked_fields_and_keeps_other_schemes(project, import_books, export_fields):
    kept_fields = ["650 _7$aCats.$2fast", "880 00$6245-01$a猫"]
    import_books([*AUTOMATIC_FIELDS, "650 _0$6880-02$aCats$xCare.", "880 _4$6650-02/{dollar}1$a猫", *kept_fields])
    filing.remove_label(project, get_keys(project, "b0"))
    assert export_fields() == kept_fields


def test_removal_keeps_the_other_numbers_of_a_field(project, import_books, export_fields):
    import_books(["050 00$aQC661$b.B3$aTK5"])
    filing.remove_label(project, get_keys(project, "b0"), "QC661")
    assert export_fields() == ["050 00$aTK5"]


def test_merged_heading_is_replaced_in_its_position(project, import_books, export_fields):
    import_books(["650 _0$aFelines.", "650 _0$aDogs."], ["650 _0$aCats.$0http://example.org/cats"])
    editing.merge_category(project, "Felines", "Cats")
    assert export_fields() == ["650 _0$aCats.$0http://example.org/cats", "650 _0$aDogs."]


def test_renamed_geographic_heading_keeps_its_tag(project, import_books, export_fields):
    import_books(["651 _0$aSwaziland.$0http://example.org/1"])
    editing.edit_category(project, "Swaziland", label="Eswatini")
    assert export_fields() == ["651 _0$aEswatini."]


def test_marked_label_is_automatic_until_it_is_confirmed(project, tmp_path, import_books, export_fields):
    foreign_fields = ["650 _0$82\\p$aDogs.", "883 0_$82\\p$aclassify"]
    import_books([*AUTOMATIC_FIELDS, *foreign_fields], AUTOMATIC_FIELDS)
    assert get_labels(project, "b0") == {"Cats": "accepted", "Dogs": "imported"}
    file_book(project, "Cats")
    assert export_fields() == ["650 _0$aCats.", *foreign_fields]
    assert export_fields(1) == list(AUTOMATIC_FIELDS)


def test_label_from_a_table_is_written(project, tmp_path, import_books, export_fields):
    import_books([], ["650 _0$aCats."])
    (tmp_path / "labels.csv").write_text("id,category\nb0,Cats\n")
    importing.import_paths(project, [tmp_path / "labels.csv"])
    assert export_fields() == ["650 _0$aCats."]


def test_label_that_a_later_version_lacks_is_written(project, tmp_path, import_books, export_fields):
    import_books(["650 _0$aCats."])
    importing.import_paths(project, [write_records(tmp_path / "brief.mrc", make_book(0))])
    assert export_fields() == ["650 _0$aCats."]


def test_new_field_goes_between_its_neighbours_in_an_unordered_record(project, tmp_path, export_fields):
    lines = ["001 b0", "906 __$a7", "010 __$a1", "245 00$aTitle", "500 __$aNote", "700 1_$aName", "035 __$a2"]
    importing.import_paths(project, [write_records(tmp_path / "a.mrc", lines, make_book(1, "650 _0$aCats."))])
    file_book(project, "Cats")
    assert [line[:3] for line in export_fields()] == ["906", "010", "500", "650", "700", "035"]


def test_unchanged_record_is_written_byte_for_byte(project, tmp_path, import_books, export_fields):
    import_books(["500 __$a  Cafe\u0301 &#x41; $b ", "650 _0$aCats."])
    export_fields()
    assert (tmp_path / "output.mrc").read_bytes() == (tmp_path / "source.mrc").read_bytes()


def test_marc8_becomes_utf8(project, tmp_path, export_fields):
    content = make_record(make_book(0, "500 __$aCaf^e &#x2019;")).as_marc().replace(b"^", b"\xe2")
    (tmp_path / "a.mrc").write_bytes(content[:9] + b" " + content[10:])
    importing.import_paths(project, [tmp_path / "a.mrc"])
    assert export_fields() == ["500 __$aCafé ’"]
    assert (tmp_path / "output.mrc").read_bytes()[9:10] == b"a"


def test_oversized_records_and_other_formats_are_named(project, tmp_path):
    records = make_book(0), make_book(1, *["500 __$a" + "x" * 9000] * 12), make_book(2, "500 __$a" + "x" * 10_000)
    (tmp_path / "note.txt").write_text("A plain text about cats.")
    importing.import_paths(project, [write_records(tmp_path / "a.xml", *records), tmp_path / "note.txt"])
    result = exporting.export_documents(project, tmp_path / "output.mrc", ExportOptions("marc"))
    assert read_records(tmp_path / "output.mrc") == [records[0]]
    message = " ".join(result.format_lines())
    assert "99,999 bytes of binary MARC; use MARCXML.   b1 (" in message
    assert "9,999 bytes of binary MARC; use MARCXML.   b2 (" in message
    assert f"not a MARC 21 record.   {tmp_path / 'note.txt'}" in message
    exporting.export_documents(project, tmp_path / "output.xml", ExportOptions("marcxml"))
    assert read_records(tmp_path / "output.xml") == list(records)


def test_export_without_any_record_keeps_the_earlier_file(project, tmp_path):
    add_documents(project, make_document("a", "Title"))
    (tmp_path / "output.mrc").write_bytes(b"earlier")
    with pytest.raises(PressmarkError, match="No record could be written"):
        exporting.export_documents(project, tmp_path / "output.mrc", ExportOptions("marc"))
    assert (tmp_path / "output.mrc").read_bytes() == b"earlier"


def test_records_stored_without_a_source_are_read_again_or_named(project, tmp_path):
    paths = [write_records(tmp_path / f"{index}.mrc", make_book(index, "651 _0$aPeru.")) for index in (1, 2)]
    paths.append(write_records(tmp_path / "0.mrc", make_book(0)))
    add_documents(project, *read_documents(paths).documents)
    paths[1].unlink()
    file_book(project, "Peru")
    result = exporting.export_documents(project, tmp_path / "output.mrc", ExportOptions("marc"))
    assert read_records(tmp_path / "output.mrc") == [make_book(index, "651 _0$aPeru.") for index in (1, 0)]
    assert "gone or changed; import the file again.   b2 (" in " ".join(result.format_lines())


def test_preview_marks_the_changed_fields(project, import_books):
    import_books(["650 _0$aDogs.", "700 1_$aName"], ["651 _0$aPeru."])
    filing.move_documents(project, get_keys(project, "b0"), "Peru")
    preview = record_exporting.preview_records(project, limit=1)
    assert preview.document_count == 2
    assert list(preview.records[0].lines[3:]) == [
        ("650 _0 $a Dogs.", LineChange.REMOVED),
        ("651 _0 $a Peru.", LineChange.ADDED),
        ("700 1_ $a Name", LineChange.NONE),
    ]


@pytest.mark.parametrize(
    ("scheme", "outline", "example", "expected"),
    [
        ("LCC", "G1-922,Geography,\nG65-69,Theory,G1-922\nG1000-3122,Atlases,", "050 00$aG70", "050 _4$aG"),
        ("DDC", "200,Religion,\n220,Bible,200\n225,Gospels,220\n221-224,Prophets,220", "082 04$a225", "082 04$a220"),
    ],
)
def test_range_is_written_as_its_enclosing_class_and_survives_the_import(
    project, import_books, tmp_path, scheme, outline, example, expected
):
    range_id, output_path = outline.splitlines()[-1].partition(",")[0], tmp_path / "output.mrc"
    (outline_path := tmp_path / "outline.csv").write_text(f"id,label,parent\n{outline}\n")
    import_books([], [example])
    revising.apply_revision(project, revising.read_revision(project, outline_path))
    assert project.snapshot.config.active_scheme == scheme

    def export_class_fields(path):
        result = exporting.export_documents(project, path, ExportOptions("marc"))
        return [line for line in read_records(path)[0] if line[:3] == example[:3]], "\n".join(result.format_lines())

    file_book(project, range_id)
    labels = get_labels(project, "b0")
    fields, report = export_class_fields(output_path)
    assert fields == [expected]
    assert "Check 1 document: the class is a range" in report
    importing.import_paths(project, [output_path])
    assert get_labels(project, "b0") == labels
    export_class_fields(tmp_path / "second.mrc")
    assert (tmp_path / "second.mrc").read_bytes() == output_path.read_bytes()
    file_book(project, example.partition("$a")[2])
    assert export_class_fields(tmp_path / "third.mrc")[0] == [expected[:8] + example.partition("$a")[2]]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("Wu, Li, 1946-", "650 _0$aWu, Li, 1946-"), ("Wu, Li, 1946---Exhibitions", "650 _0$aWu, Li, 1946-$vExhibitions.")],
)
def test_new_heading_keeps_its_open_date(project, import_books, export_fields, label, expected):
    import_books([], ["650 _0$aCats."])
    load_taxonomy(project, Taxonomy([Category("Cats", "Cats"), Category("wu", label)]))
    file_book(project, "wu")
    assert export_fields() == [expected]


def test_open_date_is_read_into_a_new_project(project, tmp_path, import_books, export_fields):
    import_books([], ["600 10$aWu, Li,$d1946-"])
    file_book(project, "Wu, Li, 1946-")
    assert export_fields() == ["600 10$aWu, Li,$d1946-"]
    with Project.create(tmp_path / "new.pressmark") as new_project:
        importing.import_paths(new_project, [tmp_path / "output.mrc"])
        assert list(get_labels(new_project, "b0")) == ["Wu, Li, 1946-"]
