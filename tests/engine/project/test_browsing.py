import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tests.support.project_helpers import add_documents, get_keys, list_ids, list_rows, load_taxonomy, make_record

from pressmark.project import browsing, filing
from pressmark.taxonomy import Category, Taxonomy

TEXTS = {
    "accents": ("Müller's cafe\u0301", "Straße in Łódź"),
    "cjk": ("国立国会図書館の歴史", "도서관은 크다"),
    "code": ("C++ (a primer)", "AC/DC and NOT much else"),
    "plain": ("Cataloguing in C", "Библиотека and grain ships"),
}


@pytest.fixture
def text_project(project):
    add_documents(project, *(make_record(name, *parts) for name, parts in TEXTS.items()))
    add_documents(project, make_record("shelved", author="Ørsted, H.", shelfmark="HJ2051 .A59"))
    return project


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("muller café", ["accents"]),
        ("STRASSE lodz", ["accents"]),
        ("catalog", ["plain"]),
        ("catalog*", ["plain"]),
        ("図書館", ["cjk"]),
        ("館図", []),
        ("도서관", ["cjk"]),
        ("библио", ["plain"]),
        ("c++", ["code"]),
        ("ac/dc", ["code"]),
        ("NOT", ["code"]),
        ("(", ["code"]),
        ("grain OR much", []),
        ('"grain ships"', ["plain"]),
        ('"ships grain"', []),
        ('"grain', ["plain"]),
        ("orsted hj2051", ["shelved"]),
    ],
)
def test_search_returns_matching_documents(text_project, query, expected):
    assert list_ids(text_project, search=query) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1, max_size=20))
def test_search_by_title_returns_its_document(project, title):
    [document_key] = add_documents(project, make_record("1", title)).document_keys
    assert document_key in browsing.listed(project, browsing.View(search=title))


def test_columns_use_natural_order_with_blanks_last(project):
    titles = ["vol. 10", "", "Émile", "Vol. 2", "apple", "330.9", "330.15", "Zoo"]
    add_documents(project, *(make_record(str(index), title) for index, title in enumerate(titles)))
    expected = ["330.15", "330.9", "apple", "Émile", "Vol. 2", "vol. 10", "Zoo"]
    assert [row.title for row in list_rows(project, column="title")] == [*expected, ""]
    assert [row.title for row in list_rows(project, column="title", descending=True)] == [*reversed(expected), ""]


def test_sorts_by_suggestion_and_label_columns(trained_project):
    best = [
        row.suggestions[0] for row in list_rows(trained_project, list="review", column="probability", descending=True)
    ]
    assert [suggestion.probability for suggestion in best] == sorted(
        (suggestion.probability for suggestion in best), reverse=True
    )
    names = [row.suggestions[0].category.label for row in list_rows(trained_project, list="review", column="suggested")]
    assert names == ["Grain"] * 4 + ["Oil"] * 4 + ["Shipping"] * 4
    by_label = list_ids(trained_project, column="categories", descending=True)
    assert (by_label[0], by_label[-1]) == ("ship-0", "new-ship-3")


def test_only_populated_detail_fields_are_listed(text_project):
    assert browsing.get_detail_fields(text_project) == ["author", "shelfmark"]
    filing.remove_documents(text_project, get_keys(text_project, "shelved"))
    assert browsing.get_detail_fields(text_project) == []


def test_category_view_includes_descendants(trained_project):
    assert browsing.get_category_counts(trained_project, "goods") == (50, 8)
    assert len(list_ids(trained_project, category="goods")) == 58
    assert list_ids(trained_project, category="oil", filed=False, search="new-oil-2") == ["new-oil-2"]
    filing.accept(trained_project, get_keys(trained_project, "new-oil-2"))
    assert browsing.get_category_counts(trained_project, "goods") == (51, 7)


def test_type_ahead_ranks_closest_match_first(project):
    names = ["Party games", "Modern art", "Artillery", "Art", "C++", "C", "*"]
    extra_categories = (Category("s", "Painting", synonyms=("Art",)), Category("n", "Économie", notation="330.9"))
    load_taxonomy(project, Taxonomy((*(Category(name, name) for name in names), *extra_categories)))

    def search_labels(query):
        return [category.label for category in browsing.find_categories(project, query)]

    assert search_labels("art") == ["Art", "Painting", "Artillery", "Modern art", "Party games"]
    assert (search_labels("330.9"), search_labels("econ"), search_labels("c++"), search_labels("*")) == (
        ["Économie"],
        ["Économie"],
        ["C++"],
        ["*"],
    )
    assert (search_labels("art mod"), search_labels(" ")) == (["Modern art"], [])


def test_type_ahead_matches_category_id(project):
    load_taxonomy(project, Taxonomy((Category("NE", "Print media"), Category("PR", "English literature"))))
    for query, expected in (("PR", ["PR", "NE"]), ("pr ", ["PR", "NE"]), ("pri", ["NE"])):
        assert [category.id for category in browsing.find_categories(project, query)] == expected


def test_dates_sort_chronologically_in_any_format(project):
    dates = ["1986-12", "26-FEB-1987", "March 3, 1987", "4.3.1987", "1987-03-05", "1987 Apr 1", "[c1988]", "n.d."]
    add_documents(project, *(make_record(date, date=date) for date in sorted(dates)))
    assert list_ids(project, column="date") == dates
