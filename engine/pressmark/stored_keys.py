"""The stored form of the settings and of a category, which both a model and a project contain."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from pressmark.settings import Settings
from pressmark.taxonomy import Category
from pressmark.utils.stored_fields import StoredFields

SETTINGS_FIELDS = StoredFields(
    Settings,
    "language stemmer stop_words weighting title_weight abstract_weight body_weight notes_weight "
    "opening_weight max_words selection depth components meaning meaning_model tuning search svm_c knn_k "
    "rocchio_eta wh_eta gis_k gisr_eta gisw_eta",
)
# A category is stored as a JSON array in this order; a new field goes at the end of SOURCE_COLUMNS.
CATEGORY_COLUMNS = (
    "id",
    "label",
    "parents",
    "synonyms",
    "notation",
    "scope_note",
    "deprecated",
    "successor",
    "never_suggest",
    "aliases",
)

# A project stores these after CATEGORY_COLUMNS. A model does not use them.
SOURCE_COLUMNS = ("language", "statements", "marc_heading")

encode_category = attrgetter(*CATEGORY_COLUMNS)
encode_full_category = attrgetter(*CATEGORY_COLUMNS, *SOURCE_COLUMNS)


def decode_category(row: Sequence[Any]) -> Category:
    """Return the category of a JSON array in the order of CATEGORY_COLUMNS; absent trailing values take defaults."""
    values: list[Any] = [tuple(value) if type(value) is list else value for value in row]
    return Category(*values)
