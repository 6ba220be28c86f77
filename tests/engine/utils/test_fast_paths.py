"""The readers' fast paths give the same results as the general code."""

from dataclasses import FrozenInstanceError

import pytest

from pressmark.documents import Document, make_unchecked_document
from pressmark.utils.normalization import normalize_whitespace


def test_unchecked_document_is_an_ordinary_frozen_document():
    document = make_unchecked_document("a", "Lock gates", position=2)
    assert type(document) is Document
    assert document == Document("a", "Lock gates", position=2)
    assert document.fields is not make_unchecked_document("b").fields
    with pytest.raises(FrozenInstanceError):
        document.title = "Pilots"


@pytest.mark.parametrize("word", ["gates", "Häfen", "Мосты"])
@pytest.mark.parametrize("separator", [" ", "\t", "\x02", "\xa0", "\u2028", "\ud800"])
def test_long_text_is_normalized_like_short_text(word, separator):
    assert normalize_whitespace(f"{word} " * 50 + f"a{separator}b") == f"{word} " * 50 + "a b"
