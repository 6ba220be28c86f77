import pytest
from tests.support.project_helpers import get_keys, list_ids
from tests.support.sample_files import make_marc_record

from pressmark import PressmarkError, read_documents
from pressmark.batch import BatchSources, load_batch_input
from pressmark.project import filing, importing, learning
from pressmark.readers import ReadOptions, parse_marc_tags

TOPIC = ("650", " 0", "$aCanals")
GEOGRAPHIC = ("651", " 0", "$aWales$xHistory")
NAME = ("600", "10", "$aOwen, Robert")


@pytest.fixture
def write_marc(tmp_path):
    def write_file(name, **fields_by_id):
        records = (
            make_marc_record(("245", "00", f"$aBook {record_id}"), *fields, record_id=record_id)
            for record_id, fields in fields_by_id.items()
        )
        path = tmp_path / f"{name}.mrc"
        path.write_bytes(b"".join(record.as_marc() for record in records))
        return path

    return write_file


def get_example_ids(project):
    return [example.document.id for example in learning.build_examples(project.snapshot)[1]]


def test_record_with_only_names_is_reviewed_and_is_no_example(project, write_marc):
    importing.import_paths(project, [write_marc("old", a=[TOPIC], b=[TOPIC, GEOGRAPHIC])])
    importing.import_paths(project, [write_marc("new", c=[GEOGRAPHIC], d=[NAME, GEOGRAPHIC], e=[NAME])])
    assert (list_ids(project, list="review"), get_example_ids(project)) == (["c", "d", "e"], ["a", "b"])
    filing.complete_review(project, get_keys(project, "c"))
    importing.import_paths(project, [write_marc("returned", d=[NAME, GEOGRAPHIC, TOPIC])])
    assert (list_ids(project, list="review"), get_example_ids(project)) == (["e"], ["a", "b", "c", "d"])


def test_collection_of_name_headings_is_sorted(project, write_marc):
    importing.import_paths(project, [write_marc("names", a=[NAME], b=[GEOGRAPHIC], c=[TOPIC])])
    assert list_ids(project, list="review") == []


def test_batch_to_be_catalogued_enters_review_with_its_labels(project, write_marc):
    request = importing.ImportRequest([write_marc("new", a=[TOPIC], b=[])], review=True)
    importing.apply_import(project, importing.plan_import(project, request))
    assert (list_ids(project, list="review"), len(project.snapshot.labels)) == (["a", "b"], 1)


def test_sort_treats_record_with_only_names_as_unsorted(write_marc):
    batch_input = load_batch_input(BatchSources([write_marc("all", a=[TOPIC], b=[TOPIC], c=[GEOGRAPHIC], d=[])]))
    assert [document.id for document in batch_input.get_unlabelled_documents()] == ["c", "d"]
    assert [example.document.id for example in batch_input.get_examples()] == ["a", "b"]


def test_omitted_marc_fields_are_not_read_but_stay_in_the_source_record(write_marc):
    notes = [("500", "  ", "$aGift"), ("520", "  ", "$aAbout locks"), ("880", "  ", "$6520-01$aО шлюзах")]
    options = ReadOptions(omitted_marc_tags=parse_marc_tags("52x, 651"), keep_source_records=True)
    [document] = read_documents([write_marc("one", a=[*notes, TOPIC, GEOGRAPHIC])], options).documents
    assert (document.fields, document.labels) == ({"notes": "Gift"}, {"LCSH": ("Canals",)})
    assert b"About locks" in document.source_reference.read_record()[1]
    with pytest.raises(PressmarkError, match="'50'"):
        parse_marc_tags("500 50")
