from hypothesis import given
from hypothesis import strategies as st
from tests.support.synthetic_data import get_documents, make_examples

from pressmark import Document
from pressmark.audit.duplicates import find_duplicates

WORDS = [f"word{index}" for index in range(400)]


def make_document(words, title="", **details):
    return Document("", title, {"body": " ".join(words)}, details=details)


def find_duplicate_indices(*inputs):
    return [sorted(duplicate_set.documents) for duplicate_set in find_duplicates(inputs)]


def test_similarity_ignores_case_and_punctuation_but_not_changed_words():
    changed = make_document([*WORDS[:50], "other", *WORDS[51:100]], "A title")
    copies = [
        make_document(WORDS[:100], "A title"),
        changed,
        make_document([f"{word}," for word in WORDS[:100]], "A TITLE!"),
    ]
    [duplicate_set] = find_duplicates([*copies, *get_documents(make_examples(300))])
    similarity = dict(zip(duplicate_set.documents, duplicate_set.similarities, strict=True))
    assert set(similarity) == {0, 1, 2}
    assert similarity[0] == similarity[2] != similarity[1] > 0.85


def test_documents_without_words_are_not_duplicates():
    assert (
        find_duplicate_indices(
            Document("a"), Document("b"), Document("c", "…"), Document("d", details={"author": "Anon"})
        )
        == []
    )
    assert find_duplicate_indices() == []


def test_short_titles_differ_by_their_author_or_number():
    poems = [make_document([], "Poems", author=name) for name in ("Keats, John", "Emily Dickinson", "John Keats")]
    assert find_duplicate_indices(
        *poems, make_document([], "Annual report 1987"), make_document([], "Annual report 1988")
    ) == [[0, 2]]


def test_similarity_is_not_transitive():
    duplicate_sets = find_duplicate_indices(*(make_document(WORDS[start : start + 100]) for start in range(0, 300, 4)))
    assert duplicate_sets
    assert max(indices[-1] - indices[0] for indices in duplicate_sets) <= 12


def test_thousands_of_copies_are_one_set():
    assert find_duplicate_indices(*(make_document([*WORDS[:60], f"copy{index}"]) for index in range(3000))) == [
        list(range(3000))
    ]


@given(st.lists(st.text(max_size=20), max_size=12))
def test_equal_texts_with_words_always_share_a_set(titles):
    duplicate_sets = find_duplicate_indices(*(Document("", f"{title} word") for title in titles * 2))
    assert sorted(index for indices in duplicate_sets for index in indices) == list(range(2 * len(titles)))
    assert all(
        {(index + len(titles)) % (2 * len(titles)) for index in indices} == set(indices) for indices in duplicate_sets
    )
