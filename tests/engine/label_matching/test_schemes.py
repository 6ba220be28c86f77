import pytest

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.label_matching.resolution import match_labels
from pressmark.taxonomy import Category, Taxonomy

POULTRY = Taxonomy(tuple(Category(name, name) for name in ("turkey", "duck", "goose", "hen", "quail")))


def make_document(default_scheme, source="", **labels):
    return Document(
        "",
        labels={scheme: (*text.split(),) for scheme, text in labels.items()},
        source=source,
        default_scheme=default_scheme,
    )


def make_newswire(topics=""):
    countries = ["turkey", *(f"land{number}" for number in range(19))]
    return [
        make_document("TOPICS", "wire", PLACES=country, **{"TOPICS": topics} if topics else {}) for country in countries
    ]


def test_best_matching_scheme_overrides_default():
    documents = [
        make_document("LCSH", LCSH="birds hen farms", shelf="duck"),
        make_document("LCSH", LCSH="eggs", shelf="goose"),
    ]
    labelling = match_labels(documents, POULTRY)
    assert (labelling.scheme, labelling.categories) == ("shelf", [("duck",), ("goose",)])


@pytest.mark.parametrize("taxonomy", [POULTRY, None])
def test_mixed_collection_uses_one_scheme_per_format(taxonomy):
    documents = [
        *make_newswire("duck"),
        make_document("subject", "harvest", subject="goose"),
        make_document("LCSH", "marc", LCSH="hen"),
    ]
    labelling = match_labels(documents, taxonomy)
    assert labelling.categories == [("duck",)] * 20 + [("goose",), ("hen",)]
    assert match_labels(documents, taxonomy, labelling.scheme).categories == labelling.categories


@pytest.mark.parametrize("extra_documents", [[], [make_document("subject", subject="goose")]])
@pytest.mark.parametrize("taxonomy", [POULTRY, None])
def test_scheme_with_coincidental_matches_is_not_selected(extra_documents, taxonomy):
    documents = make_newswire() + extra_documents
    if taxonomy or extra_documents:
        assert match_labels(documents, taxonomy).unsorted(documents) == make_newswire()
    else:  # with no taxonomy and no other labels, the only scheme is selected
        assert match_labels(documents, taxonomy).scheme == "PLACES"


def test_records_with_only_free_keywords_are_unsorted():
    keyworded = [make_document("subject", subject=words) for words in ("feathers", "eggs barns", "duck rivers", "corn")]
    documents = [make_document("LCSH", LCSH="hen"), make_document("LCSH", LCSH="quail"), *keyworded]
    assert match_labels(documents, POULTRY).unsorted(documents) == keyworded


@pytest.mark.parametrize("taxonomy", [POULTRY, None])
def test_label_table_overrides_scheme_of_referenced_records(taxonomy):
    documents = [*make_newswire("duck"), make_document("category", "wire", category="hen", TOPICS="duck")]
    assert match_labels(documents, taxonomy).categories[-2:] == [("duck",), ("hen",)]


def test_cooccurring_schemes_are_not_combined():
    documents = [
        make_document("LCSH", "marc", LCSH="hen", FAST="hens", subject="fowl"),
        make_document("LCSH", "marc", LCSH="duck"),
    ]
    documents += [make_document("FAST", "more marc", FAST="geese"), make_document("subject", "marc", subject="quail")]
    assert match_labels(documents, None).categories == [("hen",), ("duck",), (), ()]
    classed = [
        make_document("LCC", LCC="SF481"),
        make_document("LCC", LCC="SF505"),
        make_document("LCSH", LCSH="hen", LCC="SF487"),
    ]
    assert match_labels(classed, None).categories == [("SF481",), ("SF505",), ("SF487",)]


def test_scheme_with_wide_coverage_outranks_repeated_single_match():
    documents = [make_document("FAST", FAST="turkey", shelf=name) for name in ("duck", "goose", "hen", "quail")]
    documents += [make_document("FAST", FAST="turkey trade")] * 6
    assert match_labels(documents, POULTRY).scheme == "shelf"


@pytest.mark.parametrize(
    ("requested", "expected"),
    [("BIP:topics:1.0", ("C15",)), ("countries", ("UK",)), ("topics, countries", ("C15", "UK"))],
)
def test_one_or_several_schemes_can_be_requested(requested, expected):
    documents = [make_document("bip:topics:1.0", **{"bip:topics:1.0": "C15", "bip:countries:1.0": "UK"})]
    assert match_labels(documents, None, requested).categories == [expected]


def test_unknown_scheme_error_lists_available_schemes():
    with pytest.raises(PressmarkError, match=r"'DDC'. The records have: PLACES, TOPICS"):
        match_labels(make_newswire("duck"), POULTRY, "DDC")


def test_empty_input_is_accepted():
    assert match_labels([], POULTRY).taxonomy == POULTRY
    assert match_labels([Document("1")], None, "DDC").categories == [()]
