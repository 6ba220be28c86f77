import pytest

from pressmark.documents import Document
from pressmark.readers.document_resolver import DocumentResolver

PATHS = ("/mine/2019/minutes.txt", "/mine/2020/minutes.txt", "/mine/2020/letter.txt")


@pytest.fixture
def resolver():
    files = {index: Document(path, "Title", source=path) for index, path in enumerate(PATHS)}
    records = {3: Document("12", "First", source="/mine/a.xml"), 4: Document("/mine/a.xml#2", source="/mine/a.xml")}
    return DocumentResolver(files | records)


@pytest.mark.parametrize(
    ("row_id", "expected_keys"),
    [
        ("12.0", [3]),
        ("letter", [2]),
        ("minutes.txt", [0, 1]),
        ("2020\\minutes.txt", [1]),
        ("2018/letter.txt", []),
        ("D:\\theirs\\2019\\minutes.txt", [0]),
        ("/theirs/a.xml#2", [4]),
        ("a.xml", []),
    ],
)
def test_row_resolves_by_id_or_path_suffix(resolver, row_id, expected_keys):
    assert resolver.resolve_rows([Document(row_id)]) == [expected_keys]


def test_longest_path_match_wins(resolver):
    rows = [Document("/theirs/2018/letter.txt"), Document("/theirs/2020/letter.txt")]
    assert resolver.resolve_rows(rows) == [[], [2]]


def test_resolve_path_requires_the_complete_path(resolver):
    assert (resolver.resolve_path("/mine/2020/letter"), resolver.resolve_path("/mine/2019/letter")) == ([2], [])
