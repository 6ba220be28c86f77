import re
import subprocess
import sys
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.feature_selection import mutual_info_classif
from tests.support import synthetic_data

from pressmark import Document, Settings
from pressmark.features import vectorizer
from pressmark.features.feature_selection import score_words, select_words
from pressmark.features.term_counts import extract_terms
from pressmark.features.tokenizer import tokenize_texts
from pressmark.features.vectorizer import count_name_terms, fit_vectorizer
from pressmark.numeric.sparse import make_indicator_matrix
from pressmark.progress import NO_PROGRESS

UNIFORM_SETTINGS = Settings(language="en", opening_weight=1)


def get_words(text):
    tokens = tokenize_texts([text])
    return [tokens.surface_forms[term_id] for term_id in tokens.ids]


def get_stems(text, **settings):
    terms = extract_terms([text], [1], replace(UNIFORM_SETTINGS, **settings))
    return [terms.stems[term_id] for term_id in terms.ids]


def vectorize_documents(documents, settings=UNIFORM_SETTINGS):
    return fit_vectorizer(documents, count_name_terms([], settings), settings, NO_PROGRESS)[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Müller's café", ["müller", "s", "café"]),
        (unicodedata.normalize("NFD", "Müller café"), ["müller", "café"]),
        ("C++ and C#, a+b, C++11", ["c++", "and", "c#", "a", "b", "c++", "11"]),
        ("Библиотека ΒΙΒΛΙΟ", ["библиотека", "βιβλιο"]),
        ("图书馆 abc図書", ["图", "书", "馆", "abc", "図", "書"]),
        ("पुस्तकालय", ["पुस्तकालय"]),
        ("lib\u00adrary ﬁle \ud800 x\0y", ["library", "file", "x", "y"]),
        ("İSTANBUL Istanbul", ["istanbul", "istanbul"]),
        ("", []),
    ],
)
def test_words_are_split_in_every_script(text, expected):
    assert get_words(text) == expected


@given(st.lists(st.text("abcÄé12 .,-\n", max_size=30), max_size=5))
def test_splitting_agrees_with_a_regular_expression(texts):
    tokens = tokenize_texts(texts)
    for index, text in enumerate(texts):
        ids = tokens.ids[tokens.indptr[index] : tokens.indptr[index + 1]]
        assert [tokens.surface_forms[term_id] for term_id in ids] == re.findall(r"\w+", text.lower())


@given(st.text(max_size=40))
def test_any_text_has_a_finite_vector(text):
    assert np.isfinite(vectorize_documents([Document("", text)] * 2).stack_terms().data).all()


def test_porter_is_the_original_algorithm_without_nltk_extensions():
    assert get_stems("dying skies news", stemmer="porter") == ["dy", "ski", "new"]


def test_default_training_imports_neither_nltk_nor_scikit_learn(pytestconfig):
    script = (
        "import sys; from pressmark import train; from tests.support import synthetic_data as data;"
        "train(data.make_examples(30), data.make_taxonomy()); print({'nltk', 'sklearn'} & sys.modules.keys())"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath, text=True).strip() == "set()"
    )


def test_stemming_and_stop_words_follow_the_settings():
    text = "The generously running 1918 12"
    assert get_stems(text) == ["generous", "run", "1918", "0"]
    assert get_stems(text, stemmer="porter") == ["gener", "run", "1918", "0"]
    assert get_stems(text, stemmer="none", stop_words=False) == ["the", "generously", "running", "1918", "0"]
    assert get_stems("kirjastoissa ja taloissa", language="fi") == get_stems("kirjastoissa taloissa", language="fi")


@pytest.mark.parametrize(
    ("weighting", "title", "body"),
    [
        ("binary", 1, 1),
        ("tf", 1 + np.log(3), 1 + np.log(2)),
        ("tfidf", (1 + np.log(3)) ** 2, (1 + np.log(2)) * (1 + np.log(1.5))),
    ],
)
def test_term_weights_match_the_formula(weighting, title, body):
    documents = [Document("", "wheat", {"body": "ship ship"}), Document("", "", {"body": "ship"})]
    row = vectorize_documents(documents, replace(UNIFORM_SETTINGS, weighting=weighting)).words.toarray()[0]
    np.testing.assert_allclose(row, np.array([body, title]) / np.hypot(title, body), rtol=1e-5)


def test_zero_weight_fields_and_details_are_ignored():
    document = Document("secret", "wheat", {"notes": "ship"}, {"subject": ("grain",)}, details={"author": "someone"})
    assert vectorize_documents([document]).words.nnz == 2
    assert vectorize_documents([document], replace(UNIFORM_SETTINGS, title_weight=0)).words.nnz == 1


def test_opening_weight_decays_with_position():
    counts = vectorize_documents(
        [Document("", "", {"body": "wheat ship"})], replace(UNIFORM_SETTINGS, opening_weight=4)
    ).counts
    assert counts.data.tolist() == pytest.approx([4, 1 + 3 * 8 / 9])


def test_bigrams_do_not_span_punctuation_fields_or_documents():
    documents = [Document("", "grain ships", {"body": "load, wheat"})] * 2
    assert vectorize_documents(documents).bigrams.shape[1] == 1


def test_vectors_are_invariant_to_batch_size(monkeypatch):
    documents = synthetic_data.get_documents(synthetic_data.make_examples(50))
    expected = vectorize_documents(documents).stack_terms().toarray()
    monkeypatch.setattr(vectorizer, "_CHARACTER_BATCH_SIZE", 1000)
    np.testing.assert_allclose(vectorize_documents(documents).stack_terms().toarray(), expected, atol=1e-6)


def test_a_very_large_collection_takes_its_vocabulary_from_a_sample(monkeypatch):
    monkeypatch.setattr(vectorizer, "_MAX_VOCABULARY_CHARACTERS", 300)
    document_vectors = vectorize_documents([Document("", title) for title in ("wheat", "wheat ship", "gold", "ship")])
    assert np.diff(document_vectors.words.indptr).tolist() == [1, 1, 1, 0]


@pytest.fixture
def words_and_labels():
    """Word 0 is in every document, 1 predicts the category, 2 is in one positive, and 3 is independent of it."""
    rows = [[0, 1, 2], [0, 1, 3], [0, 1], [0, 1, 3], [0, 3], [0], [0, 3], [0, 1]]
    return make_indicator_matrix(rows, 4), make_indicator_matrix([[0]] * 4 + [[]] * 4, 1)


def test_selection_measures_agree_with_scipy_and_scikit_learn(words_and_labels):
    present, targets = words_and_labels[0].toarray(), words_and_labels[1].toarray()[:, 0]
    gain = mutual_info_classif(present, targets, discrete_features=True)
    np.testing.assert_allclose(score_words(*words_and_labels, "ig", NO_PROGRESS), gain, atol=1e-6)
    assert score_words(*words_and_labels, "chi2", NO_PROGRESS)[1] == pytest.approx(
        chi2_contingency([[4, 0], [1, 3]], False).statistic
    )
    np.testing.assert_allclose(score_words(*words_and_labels, "mi", NO_PROGRESS), np.log([1, 1.6, 2, 1]), atol=1e-6)


@pytest.mark.parametrize(("measure", "expected"), [("df", 0), ("ts", 0), ("ig", 1), ("chi2", 1), ("mi", 2)])
def test_each_measure_selects_the_expected_word(words_and_labels, measure, expected):
    assert np.flatnonzero(select_words(*words_and_labels, measure, 1, NO_PROGRESS)).tolist() == [expected]
