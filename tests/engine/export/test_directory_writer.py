import pytest
from tests.support.project_helpers import TAXONOMY, add_documents, get_keys, load_taxonomy, make_record

from pressmark.errors import Cancelled, PressmarkError
from pressmark.export.directory_writer import to_extended_length_path
from pressmark.export.options import ExportOptions
from pressmark.progress import Progress
from pressmark.project import exporting, filing, importing
from pressmark.readers import ReadOptions, read_documents
from pressmark.readers.profiles.profile import Profile, Rule
from pressmark.taxonomy import Category, Taxonomy

DIRECTORY_OPTIONS = ExportOptions("folders")
RECORDS = """<records xmlns:dc="http://purl.org/dc/elements/1.1/">
<record><dc:identifier>1</dc:identifier><dc:title>Harvest</dc:title><dc:subject>Grain</dc:subject></record>
<record><dc:identifier>2</dc:identifier><dc:title>Wells</dc:title><dc:subject>Oil</dc:subject></record>
</records>"""


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


@pytest.fixture
def source_directory(project, tmp_path):
    (directory := tmp_path / "archive").mkdir()
    (directory / "records.xml").write_text(RECORDS)
    (directory / "letter.txt").write_text("Dear colleague, the books have arrived.")
    load_taxonomy(project, TAXONOMY)
    importing.import_paths(project, [directory])
    return directory


def test_files_and_single_records_are_copied_into_each_of_their_categories(project, source_directory, tmp_path):
    filing.file_documents(project, get_keys(project, "2"), "ship")
    result = exporting.export_documents(project, output_directory := tmp_path / "copies", DIRECTORY_OPTIONS)
    expected = ["Goods/Grain/Harvest.xml", "Goods/Oil/Wells.xml", "Shipping/Wells.xml", "Unsorted/letter.txt"]
    assert (list_files(output_directory), result.row_count, result.missing_source_count) == (expected, 4, 0)
    assert (output_directory / "Unsorted/letter.txt").read_bytes() == (source_directory / "letter.txt").read_bytes()
    assert [document.title for document in read_documents([output_directory / "Shipping"]).documents] == ["Wells"]


def test_stored_text_is_exported_if_source_is_missing(project, source_directory, tmp_path):
    (source_directory / "records.xml").unlink()
    assert exporting.export_documents(project, tmp_path / "copies", DIRECTORY_OPTIONS).missing_source_count == 2
    assert (tmp_path / "copies/Goods/Oil/Wells.txt").read_text().strip() == "Wells"


def test_directory_names_are_sanitized_and_unique(project, tmp_path):
    names = ["..", "CON", "a/b", "A\\B", "/etc", "nul.txt", "Unsorted", "end.", "図" * 200]
    load_taxonomy(project, Taxonomy(tuple(Category(f"c{index}", name) for index, name in enumerate(names))))
    add_documents(project, *(make_record(name, "../x", name, [f"c{index}"]) for index, name in enumerate(names)))
    add_documents(project, make_record("twin", "../X", labels=["c0"]))
    (output_directory := tmp_path / "copies").mkdir()
    exporting.export_documents(project, output_directory, DIRECTORY_OPTIONS)
    expected_names = ["_", "_CON", "a_b", "A_B (2)", "_etc", "_nul.txt", "Unsorted (2)", "end", "図" * 60]
    assert list_files(output_directory) == sorted(
        ["_/_X (2).txt", *(f"{directory}/_x.txt" for directory in expected_names)]
    )


def test_non_empty_directory_is_rejected(project, source_directory):
    with pytest.raises(PressmarkError, match="not an empty folder"):
        exporting.export_documents(project, source_directory, DIRECTORY_OPTIONS)
    assert list_files(source_directory) == ["letter.txt", "records.xml"]


def test_cancellation_leaves_no_partial_output(project, source_directory, tmp_path):
    before, fractions = list_files(tmp_path), [0.0]
    progress = Progress(lambda stage, fraction: fractions.append(fraction), lambda: fractions[-1] > 0)
    with pytest.raises(Cancelled):
        exporting.export_documents(project, tmp_path / "copies", DIRECTORY_OPTIONS, progress=progress)
    assert (list_files(tmp_path), (tmp_path / "copies").exists()) == (before, False)


def test_records_read_with_custom_profile_are_exported(project, tmp_path):
    (source := tmp_path / "own.xml").write_text("<a><b><c>Harvest</c><title>x</title></b><b><c>Wells</c></b></a>")
    importing.import_paths(project, [source], ReadOptions(Profile("own", ("b",), title=(Rule("c"),))))
    assert exporting.export_documents(project, tmp_path / "copies", DIRECTORY_OPTIONS).missing_source_count == 0
    assert "<c>Wells</c>" in (tmp_path / "copies/Unsorted/Wells.xml").read_text()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"C:\copies", r"\\?\C:\copies"),
        (r"\\shelf\all\copies", r"\\?\UNC\shelf\all\copies"),
        (r"\\?\C:\a", r"\\?\C:\a"),
    ],
)
def test_windows_path_gets_extended_length_prefix(path, expected):
    assert to_extended_length_path(path) == expected
