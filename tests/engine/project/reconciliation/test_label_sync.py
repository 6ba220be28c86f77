from dataclasses import replace

import pytest
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    get_keys,
    get_labels,
    list_rows,
    load_taxonomy,
    make_record,
)

from pressmark.documents import Document
from pressmark.project import NO_SCHEME, Project, filing, learning, revising
from pressmark.taxonomy import Category, Taxonomy


def test_ambiguous_label_leaves_its_candidates_undecided(project):
    load_taxonomy(
        project, Taxonomy((Category("planet", "Mercury"), Category("metal", "Mercury"), Category("sky", "Sky")))
    )
    add_documents(project, make_record("1", labels=["Sky", "Mercury"]), make_record("2", labels=["Sky"]))
    _, examples = learning.build_examples(project.snapshot)
    assert [(example.categories, example.undecided) for example in examples] == [
        (("sky",), ("metal", "planet")),
        (("sky",), ()),
    ]


def test_partial_scheme_name_applies_to_later_imports(project):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, Document("0", "Unlabelled", default_scheme="bip:topics"))
    revising.set_scheme(project, "industr")
    schemes = {"bip:topics": ("Grain",), "bip:industries": ("Oil",)}
    add_documents(project, Document("1", "Wire", labels=schemes, default_scheme="bip:topics"))
    assert get_labels(project, "1") == {"oil": "imported"}


@pytest.mark.parametrize("other_scheme", ["genre", NO_SCHEME])
@pytest.mark.parametrize("action", [filing.mark_no_category, filing.reopen_review])
def test_review_status_survives_a_change_of_scheme_and_back(project, other_scheme, action):
    labels = {"subject": ("Oil",), "genre": ("Report",)}
    add_documents(project, *(replace(make_record(name, name), labels=labels) for name in ("a", "b")))
    action(project, get_keys(project, "a"))
    expected_rows = list_rows(project)
    revising.set_scheme(project, other_scheme)
    project.close()
    with Project(project.path) as reopened:
        revising.set_scheme(reopened, "subject")
        assert list_rows(reopened) == expected_rows
