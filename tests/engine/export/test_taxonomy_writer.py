import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pressmark.errors import PressmarkError
from pressmark.export.taxonomy_writer import write_taxonomy
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.loader import read_taxonomy
from pressmark.taxonomy import Category, Taxonomy
from pressmark_resources import SAMPLE_TAXONOMY

SUFFIXES = [".ttl", ".csv", ".TSV"]
FRAGMENTS = [*"ab0 ,;|\\\"'=-@<>#%/.é漢😀", "http://a.example/", "urn:pressmark:id:", "null", "../"]
text_strategy = (
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=5).map("".join).map(normalize_name).filter(bool)
)


@st.composite
def draw_taxonomy(draw):
    ids = draw(
        st.lists(
            text_strategy.filter(lambda category_id: not category_id.startswith("<")),
            min_size=1,
            max_size=6,
            unique=True,
        )
    )
    categories = []
    for index, category_id in enumerate(ids):
        label, *names = draw(st.lists(text_strategy, min_size=1, max_size=5, unique=True))
        parents = draw(st.lists(st.sampled_from(ids[:index]), max_size=2, unique=True)) if index else []
        notation, note = (draw(st.just("") | text_strategy) for _ in range(2))
        status_fields = draw(st.tuples(st.booleans(), st.sampled_from(["", *ids[:index]]), st.booleans()))
        categories.append(
            Category(category_id, label, (*parents,), (*names[:2],), notation, note, *status_fields, (*names[2:],))
        )
    return Taxonomy(tuple(categories))


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(draw_taxonomy())
def test_taxonomy_round_trips(tmp_path, suffix, taxonomy):
    write_taxonomy(taxonomy, tmp_path / f"subjects{suffix}")
    result = read_taxonomy(tmp_path / f"subjects{suffix}")
    assert (result.taxonomy.categories, result.warnings) == (taxonomy.categories, [])


def test_concept_uris_are_preserved(tmp_path):
    write_taxonomy(read_taxonomy(SAMPLE_TAXONOMY).taxonomy, tmp_path / "subjects.ttl")
    assert "<https://example.org/lennmouth/subjects/canal> a skos:Concept" in (tmp_path / "subjects.ttl").read_text()


def test_a_label_that_looks_like_a_formula_stays_text(tmp_path):
    write_taxonomy(Taxonomy((Category("004", "=SUM(A1)"),)), tmp_path / "subjects.csv")
    with (tmp_path / "subjects.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1][:2] == ["004", "'=SUM(A1)"]


def test_unsupported_suffix_raises(tmp_path):
    with pytest.raises(PressmarkError, match=r"\.ttl"):
        write_taxonomy(Taxonomy(), tmp_path / "subjects.doc")
    assert not list(tmp_path.iterdir())
