import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.synthetic_data import ENGLISH, get_category_words, get_documents, make_examples

from pressmark import Cancelled, Document, Progress
from pressmark.audit.groups import find_groups

EXAMPLES = make_examples(240, second_label_probability=0, words_per_label=10)


def get_category_index(group, pool):
    [(category,)] = {pool[index].categories for index in group.documents}
    return int(category[1:])


def test_each_category_forms_one_cluster_with_its_keywords():
    groups = find_groups(get_documents(EXAMPLES), ENGLISH)
    assert sorted(get_category_index(group, EXAMPLES) for group in groups) == list(range(6))
    assert all(set(group.words) <= set(get_category_words(get_category_index(group, EXAMPLES))) for group in groups)
    assert sum(len(group.documents) for group in groups) > 220


def test_single_missing_category_forms_one_cluster():
    uncovered, covered = (
        [example for example in EXAMPLES if (example.categories == ("c2",)) == gap] for gap in (True, False)
    )
    [gap] = find_groups(get_documents(uncovered), ENGLISH, others=get_documents(covered))
    assert len(gap.documents) > 35
    assert set(gap.words) <= set(get_category_words(2))


def test_keywords_are_surface_forms():
    titles = ["Libraries lending books", "Lending libraries", "Libraries lending more", "A library lending"]
    titles += ["Volcanoes erupting", "Erupting volcanoes", "Volcanoes erupting again"]
    groups = find_groups([Document("", title) for title in titles], ENGLISH)
    assert [set(group.words) for group in groups] == [{"libraries", "lending"}, {"volcanoes", "erupting"}]


@given(
    st.lists(st.lists(st.sampled_from(["oak", "elm", "1", "the", "図", "x"]), max_size=4).map(" ".join), max_size=12)
)
def test_clusters_are_disjoint_and_have_keywords(titles):
    groups = find_groups([Document("", title) for title in titles], ENGLISH)
    members = [index for group in groups for index in group.documents]
    assert len(members) == len(set(members))
    assert all(group.words and len(group.documents) >= 3 for group in groups)


def test_clustering_can_be_cancelled():
    with pytest.raises(Cancelled):
        find_groups(get_documents(EXAMPLES), ENGLISH, Progress(cancelled=lambda: True))
