import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pressmark.documents import Document, Example, Origin
from pressmark.label_matching.resolution import match_labels
from pressmark.taxonomy import Category, Taxonomy

SUBJECTS = Taxonomy(
    (
        Category("t", "Transport", notation="380"),
        Category("http://a.example/c1234", "Canals", ("t",), ("Navigations",), "386", aliases=("kanavat",)),
        Category("th", "History", ("t",)),
        Category("l", "Libraries"),
        Category("lh", "History", ("l",)),
        Category("old", "Waterways", deprecated=True, successor="older"),
        Category("older", "Cuts", deprecated=True, successor="http://a.example/c1234"),
        Category("gone", "Turnpikes", deprecated=True),
        Category("e", "Cafés"),
        Category("corn", "Maize"),
        Category("AC", "Collections"),
        Category("h", "HIV", synonyms=("AIDS",)),
        Category("a", "Aids"),
        Category("Top/Arts/Music", "Music"),
    )
)
CANALS = "http://a.example/c1234"


def make_documents(*labels):
    return [
        Document(str(index), labels={"subject": (label,)}, default_scheme="subject")
        for index, label in enumerate(labels)
    ]


def match_category_id(label, taxonomy):
    return "".join(match_labels(make_documents(label), taxonomy).categories[0])


@pytest.mark.parametrize(
    "label",
    [
        *(CANALS, f"<{CANALS}>", "https://a.example/c1234/", "c1234", "subj:c1234", "386", "386 Canals"),
        *("Canals", " canals.", "NAVIGATIONS", "kanavat", "*Canals", "Transport > Canals", "Transport/Canals"),
    ],
)
def test_matches_by_id_notation_label_synonym_alias_or_path(label):
    labelling = match_labels(make_documents(label), SUBJECTS)
    assert labelling.categories == [(CANALS,)]
    assert len(labelling.report.format_lines()) == 1


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (unicodedata.normalize("NFD", "Cafés"), "e"),
        ("AIDS", "h"),
        ("Aids", "a"),
        ("Libraries--History", "lh"),
        ("Libraries -- History -- 20th century.", "lh"),
        ("Libraries—Finland", "l"),
        ("Libraries/organization & administration", "l"),
        ("Transport > Canals > Locks", CANALS),
        ("Top/Arts/Music/Jazz", "Top/Arts/Music"),
        ("Top/Society/Libraries/Public", "l"),
        ("Top/Shopping/Music", ""),
        ("France--Libraries", ""),
        ("corn-oil", ""),
        ("AC/DC", ""),
        ("Libraries and society", ""),
        ("http://a.example/c1234/5", ""),
        ("http://b.example/c1234", ""),
    ],
)
def test_heading_matches_nearest_broader_category_without_false_positives(label, expected):
    assert match_category_id(label, SUBJECTS) == expected


def make_classification(*codes):
    """Return a taxonomy of `codes`, each either "code" or "code:parent"."""
    return Taxonomy(tuple(Category(code.split(":")[0], "Caption " + code, (*code.split(":")[1:],)) for code in codes))


DEWEY = make_classification("000", "004", "300", "330", "330.9", "600", "620-629", "8")
LCC = make_classification("E", "E45", "H", "HJ:H", "HJ2005-2216:HJ", "K", "KF:K", "P", "U")


@pytest.mark.parametrize(
    ("taxonomy", "expected"),
    [
        (
            DEWEY,
            {"330.973": "330.9", "330.1": "330", "331.88": "330", "345": "300", "004.67": "004", "621.3": "620-629"},
        ),
        (DEWEY, {"330/.973": "330.9", "330.973 S65": "330.9", "823.8": "8", "ddc:330": "330", "330 Wirtschaft": "330"}),
        (DEWEY, {"4": "", "3300": "", "1984": "", "33": "", "512": "", "3D printing": ""}),
        (
            LCC,
            {"E456": "E", "HJ2051 .A59": "HJ2005-2216", "HJ9.5.B3 1990": "HJ", "HB171": "H", "KFN5": "KF", "PZ": "P"},
        ),
        (LCC, {"EU": "", "USA": "", "H2O": "", "HIV": "", "Economics": "", "U2 concerts": ""}),
        (make_classification("1", "1.1:1", "2"), {"1.10": "1", "1.1.4": "1.1", "12": ""}),
        (make_classification("33.1", "33.10"), {"33.1": "33.1", "33.10": "33.10"}),
        (make_classification("8", "84:8", "84.2:84"), {"84.21": "84.2", "85.1": "8", "84(480)": "84"}),
        (make_classification("C01", "C01.252:C01"), {"C01.252.400": "C01.252", "C01.253": "C01", "C02": ""}),
        (make_classification("CCAT", "C15:CCAT", "C151:C15"), {"C1511": "C151", "C152": "C15"}),
        (make_classification(*map(str, range(1, 40))), {"330": "", "45": "", "3.5": ""}),
    ],
)
def test_class_number_matches_nearest_broader_class(taxonomy, expected):
    assert {label: match_category_id(label, taxonomy) for label in expected} == expected


def test_report_counts_inexact_matches():
    documents = make_documents("History", "History", "Zoos", "386.4", "Waterways", "Turnpikes")
    labelling = match_labels(documents, SUBJECTS)
    assert labelling.categories == [(), (), (), (CANALS,), (CANALS,), ("gone",)]
    assert labelling.report.format_lines() == [
        "3 of 6 records have a category from the scheme subject.",
        "The taxonomy lacks 1 label, used 1 time: Zoos (1).",
        "Left out as ambiguous, since several categories have the name: 1 label, used 2 times: "
        "History (2, to Transport > History or Libraries > History).",
        "Filed under the nearest broader category: 1 label, used 1 time: 386.4 (1, to Transport > Canals).",
        "Moved from a deprecated category to its successor: 1 label, used 1 time: "
        "Waterways (1, to Transport > Canals).",
    ]


def test_examples_exclude_accepted_and_ambiguous_labels():
    def make_document(*labels, **origins):
        return Document("", labels={"s": labels}, default_scheme="s", origins=origins or None)

    documents = [
        make_document("Canals", "386", "Libraries", Canals=Origin.ACCEPTED, Libraries=Origin.ACCEPTED),
        make_document("Libraries", Libraries=Origin.ACCEPTED),
        make_document("Maize", "History"),
        make_document("Zoos"),
        Document("bare"),
    ]
    labelling = match_labels(documents, SUBJECTS)
    expected = [Example(documents[0], (CANALS,), (), ("l",)), Example(documents[2], ("corn",), (), ("th", "lh"))]
    assert labelling.examples(documents) == expected
    assert labelling.examples(documents, keep_unlabelled=True) == [
        *expected,
        *(Example(document, ()) for document in documents[3:]),
    ]
    assert labelling.unsorted(documents) == documents[4:]


@pytest.mark.parametrize(
    ("labels", "paths"),
    [
        (["Canals", "canals.", "Canals", "AC/DC", "Input/Output"], ["AC/DC", "Canals", "Input/Output"]),
        (["Top/Arts/Art_History", "Top/Arts"], ["Arts", "Arts > Art History"]),
        (["Asia > History", "Europe > History"], ["Asia", "Asia > History", "Europe", "Europe > History"]),
        (["Ships/Tugs", "Ships/Ferries"], ["Ships", "Ships > Ferries", "Ships > Tugs"]),
        (["Libraries -- History", "Libraries--History"], ["Libraries", "Libraries > Libraries -- History"]),
        (["http://a.example/x/1", "http://a.example/x/2"], ["http://a.example/x/1", "http://a.example/x/2"]),
    ],
)
def test_taxonomy_is_derived_from_labels(labels, paths):
    taxonomy = match_labels(make_documents(*labels), None).taxonomy
    assert [taxonomy.format_path(category.id) for category in taxonomy] == paths


label_strategy = st.lists(st.sampled_from([*"aAé/ .*:30E", "--", " > ", "Top/", "History", "http://"]), min_size=1).map(
    "".join
)


@given(st.lists(label_strategy.map(str.strip).filter(bool), min_size=1))
def test_arbitrary_labels_derive_valid_taxonomy_and_match_only_existing_ids(labels):
    derived = match_labels(make_documents(*labels), None)
    assert all(
        len(ids) == 1 and derived.taxonomy.get_id_path(ids[0])[0] in derived.taxonomy.roots
        for ids in derived.categories
    )
    assert derived.taxonomy == match_labels(make_documents(*reversed(labels)), None).taxonomy
    for taxonomy in (SUBJECTS, DEWEY, LCC):
        labelling = match_labels(make_documents(*labels), taxonomy)
        excluded_count = sum(labelling.report.unmatched.values()) + sum(labelling.report.ambiguous.values())
        assert sum(ids[0] in taxonomy for ids in labelling.categories if ids) == len(labels) - excluded_count


@given(st.sets(st.tuples(st.integers(1, 3000), st.integers(0, 3000)), min_size=1), st.integers(1, 4000), st.booleans())
def test_call_number_matches_narrowest_containing_range(ranges, number, has_fraction):
    codes = {f"HJ{low}-{low + width}": (low, width) for low, width in ranges}
    containing = sorted((width, code) for code, (low, width) in codes.items() if low <= number <= low + width)
    taxonomy = Taxonomy(tuple(Category(code, "A class", notation=code) for code in codes))
    label = f"HJ{number}{'.5' * has_fraction} .A59"
    assert match_category_id(label, taxonomy) == (containing[0][1] if containing else "")


def test_subdivision_with_duplicate_name_is_resolved_by_parent_heading():
    pairs = ((Category(f"c{n}", f"Land {n}"), Category(f"h{n}", "History", (f"c{n}",))) for n in range(50))
    taxonomy = Taxonomy((*(category for pair in pairs for category in pair), Category("s", "Sources", ("h7", "h8"))))
    labels = ("Land 3--History--Maps", "land 8 > history > sources", "History--Sources", "History--Maps")
    labelling = match_labels(make_documents(*labels), taxonomy)
    assert labelling.categories == [("h3",), ("s",), ("s",), ()]
    assert list(labelling.report.ambiguous) == ["History--Maps"]
