import csv

import pytest
from PIL.PngImagePlugin import PngInfo
from tests.support.project_helpers import TAXONOMY, load_taxonomy
from tests.support.scan_files import encode_images, make_fake_scan, make_photograph, make_xmp

from pressmark import Cancelled, PressmarkError, Progress
from pressmark.export.options import ExportOptions
from pressmark.project import Project, browsing, describing, exporting, filing, importing, learning, scanning
from pressmark.readers import OcrMode, ReadOptions
from pressmark.readers.scans import ocr

DEFERRED, NO_OCR = ReadOptions(ocr=OcrMode.DEFERRED), ReadOptions(ocr=OcrMode.OFF)


@pytest.fixture
def box(write_file, tmp_path):
    write_file("box/a.tif", make_fake_scan(1, 3))
    write_file("box/b.tif", make_fake_scan(2, 2))
    return tmp_path / "box"


def search_documents(project, query):
    return browsing.listed(project, browsing.View(search=query)).tolist()


def export_rows(project, path):
    exporting.export_documents(project, path, ExportOptions())
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def test_first_pages_come_first_and_each_file_is_read_once(project, box, write_file, fake_ocr):
    write_file("box/copy.tif", make_fake_scan(1, 3))
    first, _, copy = importing.import_paths(project, [box]).document_keys.tolist()
    assert fake_ocr == ["barge1 leaf0", "barge2 leaf0", "barge1 leaf1", "barge1 leaf2", "barge2 leaf1"]
    assert search_documents(project, "leaf2") == [first, copy]
    assert importing.import_paths(project, [box]).unchanged_count == 3
    project.close()
    with Project(project.path) as reopened:
        (box / "a.tif").rename(box / "renamed.tif")
        write_file("box/another copy.tif", make_fake_scan(2, 2))
        assert importing.import_paths(reopened, [box]).added_count == 1
        assert (len(search_documents(reopened, "leaf1")), len(fake_ocr)) == (4, 5)
        assert browsing.read_document(reopened, first).title == "barge1 leaf0"


def test_ocr_is_no_undo_step_and_keeps_decisions_and_edits(project, box, fake_ocr):
    load_taxonomy(project, TAXONOMY)
    key = int(importing.import_paths(project, [box], DEFERRED).document_keys[0])
    filing.file_documents(project, [key], "ship")
    describing.set_description(project, key, "Log book", "")
    scanning.recognize_scans(project)
    row = browsing.get_row(project, key)
    assert (row.title, [label.category.id for label in row.labels]) == ("Log book", ["ship"])
    assert project.undo().name == "Edit title and note"
    scanning.recognize_scans(project)
    assert (browsing.get_row(project, key).title, len(fake_ocr)) == ("barge1 leaf0", 5)


def test_cancelling_keeps_the_pages_read(project, box, fake_ocr):
    importing.import_paths(project, [box], DEFERRED)
    with pytest.raises(Cancelled):
        scanning.recognize_scans(project, Progress(cancelled=lambda: len(fake_ocr) == 3))
    project.close()
    with Project(project.path) as reopened:
        assert scanning.count_pending_pages(reopened) == 2
        scanning.recognize_scans(reopened)
        assert (scanning.count_pending_pages(reopened), len(fake_ocr)) == (0, 5)


def test_a_removed_scan_leaves_the_file_and_stays_removed(project, box, fake_ocr):
    keys = importing.import_paths(project, [box]).document_keys
    filing.remove_documents(project, keys[:1])
    assert importing.import_paths(project, [box]).removed_count == 1
    project.close()
    content = project.path.read_bytes()
    assert (b"barge1" in content, b"barge2" in content) == (False, True)


def test_changed_and_missing_files_are_reported_and_stay_pending(project, box, write_file, fake_ocr):
    importing.import_paths(project, [box], DEFERRED)
    write_file("box/a.tif", make_fake_scan(9))
    (box / "b.tif").unlink()
    changed, missing = scanning.recognize_scans(project)
    assert "has changed" in changed.reason and "moved" in missing.reason
    assert (fake_ocr, scanning.count_pending_pages(project)) == ([], 5)


def test_without_the_library_scans_are_imported_and_reported(project, box, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    result = importing.import_paths(project, [box])
    assert result.added_count == 2
    assert ["not installed" in problem.reason for problem in result.read_report.problems] == [True, True]
    with pytest.raises(PressmarkError, match="not installed"):
        scanning.recognize_scans(project)


@pytest.mark.parametrize("title", ["", "Regatta"])
def test_another_picture_is_another_document(project, write_file, title):
    def import_picture(name, seed):
        path = write_file(name, encode_images([make_photograph(seed)], "JPEG", xmp=make_xmp(title, "", ["Ships"])))
        result = importing.import_paths(project, [path], NO_OCR)
        path.unlink()
        return result.added_count

    assert [import_picture("a.jpg", 0), import_picture("b.jpg", 1), import_picture("c.jpg", 0)] == [1, 1, 0]


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "TIFF"])
def test_a_picture_keeps_its_identity_when_captioned_but_not_when_replaced(project, write_file, image_format):
    def import_picture(seed, title):
        png_info = PngInfo()
        png_info.add_text("Title", title)
        options = {"xmp": make_xmp(title), "tiffinfo": {700: make_xmp(title)}, "pnginfo": png_info}
        path = write_file("picture", encode_images([make_photograph(seed)], image_format, **options))
        result = importing.import_paths(project, [path], NO_OCR)
        return result.added_count, result.updated_count

    assert [import_picture(0, ""), import_picture(0, "Regatta"), import_picture(1, "")] == [(1, 0), (0, 1), (1, 0)]


def test_edits_are_searched_exported_and_survive_imports(project, write_file, tmp_path):
    path = write_file("list.csv", "id,title,description\n7,Recepts,Bills from the grocer\n8,Plans,Of the new pier\n")
    key = int(importing.import_paths(project, [path]).document_keys[0])
    describing.set_description(project, key, "Household accounts", "=Given by the widow")
    assert importing.import_paths(project, [path]).unchanged_count == 2
    path.write_text("id,title,description\n7,Recepts,Some other words entirely\n8,Plans,Of the new pier\n")
    assert importing.import_paths(project, [path]).updated_count == 1
    project.close()
    with Project(project.path) as reopened:
        assert search_documents(reopened, "household widow entirely") == [key]
        rows = export_rows(reopened, tmp_path / "out.csv")
        assert [(row["title"], row["Note"]) for row in rows] == [
            ("Household accounts", "'=Given by the widow"),
            ("Plans", ""),
        ]
        result = exporting.export_documents(reopened, tmp_path / "copies", ExportOptions("folders"))
        assert (result.row_count, result.missing_source_count) == (2, 0)
        assert importing.import_paths(reopened, [tmp_path / "out.csv"]).added_count == 0
        describing.set_description(reopened, key, "", "")
        assert describing.get_description(reopened, key) == ("Recepts", "", "Recepts")
        assert search_documents(reopened, "widow") == []


def test_a_note_gives_a_bare_picture_suggestions(trained_project, write_file):
    path = write_file("a.png", encode_images([make_photograph()], "PNG"))
    (key,) = importing.import_paths(trained_project, [path], NO_OCR).document_keys.tolist()
    describing.set_description(trained_project, key, "", "A vessel with cargo at its berth in the harbour")
    learning.refresh(trained_project)
    assert browsing.get_row(trained_project, key).suggestions[0].category.id == "ship"


def test_editing_an_unknown_document_raises(project):
    with pytest.raises(PressmarkError, match="no document with the key 5"):
        describing.set_description(project, 5, "Title", "")
