"""Directories that hold a taxonomy, sidecar files and documents together."""

import pytest
from tests.support.scan_files import encode_images, make_photograph, make_xmp

from pressmark.batch import BatchSources, load_batch_input
from pressmark.export.options import ExportOptions
from pressmark.project import describing, exporting, importing
from pressmark.readers import OcrMode, ReadOptions, read_documents
from pressmark.readers.taxonomies.loader import find_taxonomy_path

NO_OCR = ReadOptions(ocr=OcrMode.OFF)
RECORDS = "title,subject\nLock gates,Canals\n"
OUTLINE = "Waterways\n  Canals\n  Locks\nShips\n"


@pytest.fixture
def box(tmp_path):
    (directory := tmp_path / "box").mkdir()
    return directory


def write_captioned_image(directory, sidecar_name):
    (directory / sidecar_name).write_bytes(make_xmp("The lock", "A barge enters.", ["Canals"]))
    (path := directory / "a.jpg").write_bytes(encode_images([make_photograph()], "JPEG", xmp=make_xmp("Old title")))
    return path


@pytest.mark.parametrize("sidecar_name", ["a.xmp", "a.jpg.xmp"])
def test_a_sidecar_captions_its_image(box, sidecar_name):
    image_path = write_captioned_image(box, sidecar_name)
    for paths in ([box], [image_path], [image_path, box / sidecar_name]):
        (document,) = read_documents(paths, NO_OCR).documents
        assert (document.source, document.title, document.text) == (str(image_path), "The lock", "A barge enters.")
        assert document.labels == {"keywords": ("Canals",)} and document.scan.has_own_title


def test_a_directory_export_has_the_note_and_the_sidecar(project, box, tmp_path):
    (key,) = importing.import_paths(project, [write_captioned_image(box, "a.xmp")], NO_OCR).document_keys.tolist()
    describing.set_description(project, key, "", "Taken in spring")
    exporting.export_documents(project, tmp_path / "output", ExportOptions(format="folders"))
    files = {path.name: path for path in (tmp_path / "output").glob("*/*")}
    assert sorted(files) == ["a.jpg", "a.jpg.note.txt", "a.jpg.xmp"]
    assert files["a.jpg.note.txt"].read_text() == "Taken in spring\n"
    assert importing.import_paths(project, [tmp_path / "output"], NO_OCR).added_count == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [("subjects.txt", OUTLINE), ("b.csv", "label,parent\nWaterways,\nCanals,Waterways\nLocks,Waterways\nShips,\n")],
)
def test_a_taxonomy_inside_a_directory_is_the_taxonomy(project, box, name, content):
    (box / "a.csv").write_text(RECORDS)
    (box / name).write_text(content)
    assert importing.import_paths(project, [box]).added_count == 1
    assert len(project.taxonomy) == 4
    batch_input = load_batch_input(BatchSources([box]))
    assert len(batch_input.documents) == 1
    (box / name).write_text(content + "Ferries\n")
    importing.import_paths(project, [box])
    assert len(project.taxonomy) == 4


@pytest.mark.parametrize(
    ("content", "is_taxonomy"),
    [
        (OUTLINE, True),
        ("Canals\nLocal history\nShips and shipping\n", True),
        ("1 History of the inland waterways\n1.1 Canals\n2 Ships\n", True),
        ("The tide comes in\nover grey stones\nand goes again\n", False),
        ("cold water\nunder ice\n\nthe barge\nat rest\n", False),
        ("Dear Anna\nWe arrived safely\nLove\nImre\n", False),
    ],
)
def test_verse_and_letters_are_not_taxonomies(box, content, is_taxonomy):
    (records_path := box / "a.csv").write_text(RECORDS)
    (text_path := box / "b.txt").write_text(content)
    assert find_taxonomy_path([records_path, text_path]) == (text_path if is_taxonomy else None)
