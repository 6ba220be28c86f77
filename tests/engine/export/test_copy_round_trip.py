"""Property-based tests: reading a copy gives the labels and otherwise the same records."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.record_copies import SAMPLES, check_round_trip, make_update, read_sample

WORDS = [
    "Ships",
    "R&D",
    "<b>x</b>",
    "a]]>b",
    'say "no"',
    "l'été",
    "船",
    "🚢",
    "=1+1",
    "@x",
    "Art, Modern",
    "{uri}",
    "\\1",
]
TERMS = st.lists(st.sampled_from([*WORDS, "004", "_x0020_"]), min_size=1, max_size=2).map(" ".join)
HEADINGS = st.lists(TERMS, min_size=1, max_size=3).map("--".join)
# The samples whose format has a fixed set of schemes.
SCHEMES = {
    "reuters.sgm": ["TOPICS", "PLACES", "ORGS"],
    "trec.sgm": ["subject", "category"],
    "rcv1.xml": ["bip:topics:1.0", "bip:countries:1.0"],
    "rss.xml": ["category", "tags"],
    "atom.xml": ["category", "LCSH"],
    **{name: ["Subject", "LCSH", "FAST", "LCC"] for name in ("books.csv", "rows.tsv", "books.xlsx")},
    "inferred.xml": ["subject"],
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=10)
@given(data=st.data())
def test_copy_has_the_labels_and_writing_twice_changes_nothing(name, data):
    file, updates = read_sample(name), {}
    for index, document in enumerate(file.documents):
        schemes = dict.fromkeys([*document.labels, *SCHEMES.get(name, ["subject", "LCSH", "FAST", "LCC"])])
        updates[index] = []
        for scheme in data.draw(st.lists(st.sampled_from(list(schemes)), min_size=1, max_size=3, unique=True)):
            labels = document.labels.get(scheme, ())
            removed = [label for label in labels if data.draw(st.booleans())]
            added = data.draw(st.lists(HEADINGS.filter(lambda text: text not in labels), max_size=3, unique=True))  # noqa: B023
            updates[index].append(make_update(scheme, added, removed))
    check_round_trip(file, updates)
