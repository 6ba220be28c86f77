import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.project_helpers import TAXONOMY, make_record

from pressmark.batch import write_suggestions
from pressmark.errors import PressmarkError
from pressmark.suggestions import Suggestions
from pressmark.utils.cell_escaping import escape_formula, join_values, split_values, unescape_formula

DOCUMENTS = [make_record("sure", "=Café"), make_record("empty"), make_record("unsure")]
SUGGESTIONS = Suggestions(
    TAXONOMY,
    indptr=np.array([0, 3, 3, 5]),
    categories=np.array([1, 3, 2, 2, 1]),
    probabilities=np.array([0.9, 0.8, 0.1, 0.45, 0.4]),
    assigned=np.array([True, True, False, False, False]),
    broader=np.array([-1, -1, 0]),
    broader_probabilities=np.array([0, 0, 0.85]),
)


def write_and_read(path, top=None):
    write_suggestions(DOCUMENTS, SUGGESTIONS, path, top)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_default_lists_assigned_or_top_suggestion(tmp_path):
    rows = write_and_read(tmp_path / "sorted.csv")
    assert [(row["id"], row["path"], row["probability"], row["assigned"], row["broader"]) for row in rows] == [
        ("sure", "Goods > Grain", "0.9000", "yes", ""),
        ("sure", "Shipping", "0.8000", "yes", ""),
        ("empty", "", "", "no", ""),
        ("unsure", "Goods > Oil", "0.4500", "no", "Goods"),
    ]
    assert rows[0]["title"] == "'=Café"


@pytest.mark.parametrize(("top", "expected"), [(1, "grain,,oil"), (3, "grain,ship,oil,,oil,grain")])
def test_top_lists_the_best_whether_assigned_or_not(tmp_path, top, expected):
    assert ",".join(row["category_id"] for row in write_and_read(tmp_path / "sorted.csv", top)) == expected


def test_standard_output_gets_the_same_bytes(tmp_path, capsysbinary):
    write_and_read(tmp_path / "sorted.csv")
    write_suggestions(DOCUMENTS, SUGGESTIONS, "-")
    assert capsysbinary.readouterr().out == (tmp_path / "sorted.csv").read_bytes()


def test_a_source_is_not_overwritten(tmp_path):
    (source := tmp_path / "records.csv").write_text("records")
    with pytest.raises(PressmarkError, match="Choose another name"):
        write_suggestions([make_record("1", source=str(source))] * 3, SUGGESTIONS, source)


@given(st.text("'=+-@ \ta"))
def test_escaped_text_is_not_a_formula_and_round_trips(text):
    assert not escape_formula(text).lstrip().startswith(("=", "+", "-", "@"))
    assert unescape_formula(escape_formula(text)) == text


@given(st.lists(st.text("|\\ a").map(str.strip), min_size=2))
def test_joined_values_round_trip(values):
    assert split_values(join_values(values).strip()) == values
