from collections import Counter

import pytest

from pressmark.label_matching.resolution import match_labels
from pressmark.readers import OcrMode, ReadOptions, read_documents
from pressmark.readers.taxonomies.loader import read_taxonomy
from pressmark_resources import SAMPLE_ACCESSION, SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY


@pytest.fixture(scope="module")
def documents():
    result = read_documents([SAMPLE_DOCUMENTS])
    assert not result.report.problems
    return result.documents


def test_the_taxonomy_has_three_levels_and_describes_every_category():
    result = read_taxonomy(SAMPLE_TAXONOMY)
    taxonomy = result.taxonomy
    assert (len(taxonomy), result.warnings) == (25, [])
    assert max(len(taxonomy.get_id_path(category.id)) for category in taxonomy) == 3
    assert all(category.notation and category.synonyms and category.scope_note for category in taxonomy)


def test_every_record_is_distinct_and_has_a_date_and_a_shelfmark(documents):
    for key in (lambda d: d.id, lambda d: d.title, lambda d: d.text, lambda d: d.details["shelfmark"]):
        assert len(set(map(key, documents))) == 204
    assert all(document.details["date"] for document in documents)


@pytest.mark.parametrize("with_taxonomy", [True, False])
def test_every_format_has_examples_and_a_quarter_is_unsorted(documents, with_taxonomy):
    labelling = match_labels(documents, read_taxonomy(SAMPLE_TAXONOMY).taxonomy if with_taxonomy else None)
    assert list(Counter(example.document.source for example in labelling.examples(documents)).values()) == [51] * 3
    assert len(labelling.unsorted(documents)) == 51
    assert len(labelling.report.format_lines()) == 1


def test_the_accession_has_unsorted_records_scans_and_pictures():
    documents = read_documents([SAMPLE_ACCESSION], ReadOptions(ocr=OcrMode.DEFERRED)).documents
    kinds = Counter((bool(document.scan), bool(document.title)) for document in documents)
    assert kinds == {(False, True): 8, (True, True): 2, (True, False): 5}
    assert not any(document.labels for document in documents)


def test_every_file_states_its_provenance():
    for path in [SAMPLE_TAXONOMY, *SAMPLE_DOCUMENTS.iterdir()]:
        assert "model-written and model-labelled" in path.read_text(encoding="utf-8")[:400]
