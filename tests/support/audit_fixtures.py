"""Builds a project with one label error, one duplicate set and one topic that is missing from the taxonomy."""

from dataclasses import replace

from tests.support.project_helpers import add_documents, load_taxonomy, make_record
from tests.support.synthetic_data import make_examples, make_taxonomy

from pressmark.project import auditing, learning


def make_topic_documents(count, seed, is_labelled, category_count=4):
    return [
        make_record(
            f"{seed}-{example.categories[0]}-{index}",
            example.document.title,
            example.document.text,
            example.categories[:is_labelled],
        )
        for index, example in enumerate(
            make_examples(count, category_count, seed, words_per_label=10, second_label_probability=0)
        )
    ]


def populate_audit_project(project):
    labelled = make_topic_documents(240, 0, is_labelled=True)
    labelled[0] = replace(labelled[0], id="wrong", labels={"subject": ("c1",)})
    labelled[2] = replace(labelled[2], id="original")
    duplicates = [replace(labelled[2], id=f"copy-{index}", labels={}) for index in range(2)]
    load_taxonomy(project, make_taxonomy(4))
    add_documents(project, *labelled, *duplicates, *make_topic_documents(100, 1, is_labelled=False, category_count=5))
    learning.refresh(project)
    auditing.refresh(project)
