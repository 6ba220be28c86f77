"""Tests of what the writers of copied files put where, and of what they refuse."""

import io
import json
import zipfile

import openpyxl
import pytest
from tests.support.record_copies import (
    DC,
    ROWS,
    SAMPLES,
    check_round_trip,
    make_label,
    make_update,
    make_workbook,
    read_sample,
)

from pressmark.errors import PressmarkError
from pressmark.export.copies.file_update import update_file
from pressmark.export.copies.patch import UnwritableError
from pressmark.readers.profiles.profile import Profile, from_json, validate_profile

URI = "http://id.loc.gov/authorities/subjects/sh1"


def write_text(name, updates, content=None, profile=None):
    file = read_sample(name, content and content.encode(), profile)
    return check_round_trip(file, updates).decode()


def test_mods_heading_is_coded_and_all_other_bytes_stay():
    heading = make_label("Wales--Canals--1900--Maps", URI, "651", "xyv")
    text = write_text("mods.xml", {1: [make_update("LCC", ["TC745"]), make_update("LCSH", [heading])]})
    inserted = f"""
    <m:subject authority="lcsh" valueURI="{URI}">
      <m:geographic>Wales</m:geographic>
      <m:topic>Canals</m:topic>
      <m:temporal>1900</m:temporal>
      <m:genre>Maps</m:genre>
    </m:subject>
    <m:classification authority="lcc">TC745</m:classification>"""
    anchor = "Canals</m:title></m:titleInfo>"
    assert text == SAMPLES["mods.xml"].decode().replace(anchor, anchor + inserted)


def test_removed_element_takes_its_line_and_leaves_the_comment():
    text = write_text("mods.xml", {0: [make_update("subject", removed=["Leisure"])]})
    assert text == SAMPLES["mods.xml"].decode().replace("    <m:subject><m:topic>Leisure</m:topic></m:subject>\n", "")


def test_legacy_encoding_is_kept_with_character_references():
    content = check_round_trip(read_sample("mods-latin1.xml"), {0: [make_update("subject", ["船"])]})
    assert b"Caf\xe9" in content
    assert b"<m:topic>&#33337;</m:topic>" in content


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ead2002.xml", f'<subject source="lcsh" authfilenumber="{URI}">Canals--Maps</subject>'),
        ("ead3.xml", f'<subject source="lcsh" identifier="{URI}"><part>Canals</part><part>Maps</part></subject>'),
    ],
)
def test_finding_aid_gets_a_public_controlaccess_before_its_components(name, expected):
    text = write_text(name, {0: [make_update("LCSH", [make_label("Canals--Maps", URI)])]})
    assert f"<controlaccess>{expected}</controlaccess><dsc>" in "".join(map(str.strip, text.splitlines()))


def test_component_label_precedes_nested_components_and_empty_controlaccess_is_removed():
    text = write_text(
        "components3.xml", {0: [make_update("subject", ["Mail"])], 1: [make_update("LCSH", [], ["Locks"])]}
    )
    assert text.index("<part>Mail</part>") < text.index("<c02")
    assert "Terms" not in text


def test_dublin_core_scheme_declares_its_namespaces():
    text = write_text("oai.xml", {0: [make_update("subject", [], ["Water"]), make_update("LCSH", ["Canals"])]})
    assert "<dc:subject>Trade &amp; tolls; Boats</dc:subject><dc:subject xmlns:xsi=" in text
    assert 'xmlns:dcterms="http://purl.org/dc/terms/" xsi:type="dcterms:LCSH">Canals</dc:subject>' in text


def test_reuters_keeps_its_control_characters_and_empty_topics():
    updates = {0: [make_update("TOPICS", [], ["grain", "wheat"])], 1: [make_update("TOPICS", ["crude"])]}
    source = SAMPLES["reuters.sgm"].decode()
    expected = source.replace("<TOPICS></", "<TOPICS><D>crude</D></").replace("<D>grain</D><D>wheat</D>", "")
    assert write_text("reuters.sgm", updates) == expected


def test_format_without_scheme_names_takes_headings_but_no_class_numbers():
    patch = update_file(read_sample("reuters.sgm"), {1: [make_update("LCSH", ["Oil"]), make_update("LCC", ["TN870"])]})
    assert b"<TOPICS><D>Oil</D></TOPICS>" in patch.content
    assert patch.problems == {1: ["the profile Reuters-21578 has no element for the scheme LCC"]}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("index/term", "<index><term>Oil</term></index></doc>"),
        ("meta[@name=topic]/@content", '<meta name="topic" content="Oil"/></doc>'),
        ({"path": "@tags", "split": ";"}, '<doc n="1" tags="Oil">'),
        ({"path": "field[name=Topic]/value"}, "<field><name>Topic</name><value>Oil</value></field>"),
        ({"path": "//term", "write_in": "a/b", "write": {".": "<term by='x'>{label}</term>"}}, '<b><term by="x">Oil'),
    ],
)
def test_label_goes_where_the_profile_reads_it(rule, expected):
    profile = from_json(Profile, {"name": "own", "record": "doc", "title": "head", "labels": rule})
    content = '<docs><doc n="1"><head>Wells</head></doc></docs>'
    assert expected in write_text("own.xml", {0: [make_update("subject", ["Oil"])]}, content, profile)


def test_malformed_template_is_refused():
    rule = {"path": "term", "write": {".": "<term>{label}"}}
    with pytest.raises(PressmarkError, match="well-formed"):
        validate_profile(from_json(Profile, {"name": "own", "record": "doc", "title": "head", "labels": rule}))


def test_label_that_would_be_split_is_named_and_the_others_are_written():
    patch = update_file(read_sample("oai.xml"), {1: [make_update("subject", ["Mills; old", "Flour"])]})
    assert patch.problems == {1: ['"Mills; old" would not be read back as written']}
    assert read_sample("oai.xml", patch.content).documents[1].labels == {"subject": ("Flour",)}


def test_label_from_an_entity_is_named_and_nothing_changes():
    content = f'<!DOCTYPE dc [<!ENTITY s "<dc:subject>Oil</dc:subject>">]><dc {DC}><dc:title>A</dc:title>&s;</dc>'
    patch = update_file(read_sample("a.xml", content.encode()), {0: [make_update("subject", ["Tin"], ["Oil"])]})
    assert patch.content == content.encode()
    assert "not written out" in patch.problems[0][0]


def test_broken_record_between_good_ones_keeps_its_bytes():
    broken = "<dc><title>B & \x01 <i>b</title></subject></dc>"
    content = f"\n<all><dc><title>A</title></dc>{broken}<dc><title>C&eacute;</title></dc></all>"
    text = write_text("a.xml", {index: [make_update("subject", ["Oil"])] for index in (0, 2)}, content)
    assert text.replace("<subject>Oil</subject>", "") == content


def test_turtle_with_a_syntax_error_is_refused():
    file = read_sample("books.ttl", SAMPLES["books.ttl"] + b'<#c> dct:title "C" "D" .\n')
    with pytest.raises(UnwritableError, match="syntax error in line 7"):
        update_file(file, {0: [make_update("subject", ["Oil"])]})


def test_turtle_addition_is_appended_and_links_to_a_concept():
    patch = update_file(read_sample("books.ttl"), {0: [make_update("subject", [make_label("Oil", URI)])]})
    assert patch.content == SAMPLES["books.ttl"] + f"<#a> <http://purl.org/dc/terms/subject> <{URI}> .\n".encode()


def test_turtle_removal_keeps_prefixes_and_drops_the_blank_node():
    text = write_text("books.ttl", {0: [make_update("LCSH", [], ["Locks"])]})
    assert text.startswith("# A catalogue\n@prefix")
    assert "memberOf" not in text


def test_json_ld_keeps_its_context_and_nesting():
    root = json.loads(write_text("books.jsonld", {1: [make_update("keywords", ["flour"])]}))
    assert root["@context"] == "https://schema.org"
    assert root["@graph"][1] == {"@type": "Book", "name": "Mills", "keywords": ["flour"]}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Oil|Tin", "Tin|=Gas"),
        ("Oil||Tin", "Tin||=Gas"),
        ("Oil", "'=Gas"),
        ("\"['Oil', 'Tin']\"", '"[""Tin"", ""=Gas""]"'),
    ],
)
def test_csv_cell_keeps_its_notation_and_is_no_formula(cell, expected):
    content = 'id,title,category\r\n004,"A",{}\r\n'
    text = write_text("a.csv", {0: [make_update("category", ["=Gas"], ["Oil"])]}, content.format(cell))
    assert text == content.format(expected)


def test_new_scheme_gets_a_column_in_every_row():
    text = write_text("a.csv", {1: [make_update("LCC", ["TC745"])]}, "id;title\n1;A\n2;B")
    assert text == "id;title;LCC\n1;A;\n2;B;TC745"


@pytest.mark.parametrize("header", ["id,title,Subjects", "id,title,Category", "id,box,Category"])
def test_unnamed_scheme_fills_the_column_that_is_meant_for_it(header):
    patch = update_file(read_sample("a.csv", f"{header}\n1,A,\n".encode()), {0: [make_update("subject", ["Oil"])]})
    assert patch.content.decode() == f"{header}\n1,A,Oil\n"


def test_annif_corpus_gets_uris():
    file = read_sample("a.tsv", b'Canals, "old"\t<http://example.org/1>\nMills\t\n')
    patch = update_file(file, {index: [make_update("subject", [make_label("Oil", URI)])] for index in (0, 1)})
    assert patch.content.decode() == f'Canals, "old"\t<http://example.org/1> <{URI}>\nMills\t<{URI}>\n'


def test_workbook_changes_only_its_sheet_and_stores_text():
    content = check_round_trip(read_sample("books.xlsx"), {1: [make_update("Subject", ["=1+1"])]})
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (SAMPLES["books.xlsx"], content))
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet1.xml"]
    cell = openpyxl.load_workbook(io.BytesIO(content)).active["C3"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_formula_in_a_label_cell_is_not_overwritten():
    content = make_workbook([*ROWS, ["006", "Roads", "=C2", "3"]])
    patch = update_file(read_sample("a.xlsx", content), {2: [make_update("Subject", ["Tar"])]})
    assert (patch.content, patch.problems) == (content, {2: ["the cell C4 has a formula"]})


def test_label_cell_that_records_share_is_not_overwritten():
    workbook, buffer = openpyxl.load_workbook(io.BytesIO(SAMPLES["books.xlsx"])), io.BytesIO()
    workbook.active.merge_cells("C2:C3")
    workbook.save(buffer)
    patch = update_file(read_sample("a.xlsx", buffer.getvalue()), {0: [make_update("Subject", [], ["Water"])]})
    assert patch.problems == {0: ["the cell C2 is merged across rows"]}
