"""A small synthetic collection, and helpers that populate and query a project in tests."""

import random

from pressmark.documents import Document
from pressmark.project import browsing, importing, revising
from pressmark.taxonomy import Category, Taxonomy

TOPIC_WORDS = {
    "grain": "wheat barley harvest maize silo bushel acre crop",
    "oil": "crude barrel refinery pipeline drilling petrol well tanker",
    "ship": "port vessel cargo harbour dock crew freight berth",
}
TAXONOMY = Taxonomy(
    (
        Category("goods", "Goods", notation="004"),
        Category("grain", "Grain", ("goods",), ("Cereals",), "33.10"),
        Category("oil", "Oil", ("goods",), notation="33.1"),
        Category("ship", "Shipping"),
    )
)


def make_record(
    document_id, title="", text="some words", labels=(), source="/archive/records.xml", position=0, **details
):
    schemes = {"subject": tuple(labels)} if labels else {}
    fields = {"body": text} if text else {}
    return Document(document_id, title, fields, schemes, source, position, details, default_scheme="subject")


def make_stories(labelled_count=25, unlabelled_count=4):
    """Return documents on each topic: `grain-0` and so on are labelled, `new-grain-0` and so on are not."""
    rng = random.Random(1)
    return [
        make_record(
            f"{topic}-{index}" if index < labelled_count else f"new-{topic}-{index - labelled_count}",
            f"{rng.choice(words.split())} report {index}",
            " ".join(rng.sample(words.split(), 5)),
            [topic] * (index < labelled_count),
        )
        for index in range(labelled_count + unlabelled_count)
        for topic, words in TOPIC_WORDS.items()
    ]


def load_taxonomy(project, taxonomy):
    return revising.apply_revision(project, revising.compare_taxonomy(project, taxonomy))


def add_documents(project, *documents, **options):
    return importing.import_documents(project, documents, **options)


def list_rows(project, **view):
    return [browsing.get_row(project, document_key) for document_key in browsing.listed(project, browsing.View(**view))]


def list_ids(project, **view):
    return [row.id for row in list_rows(project, **view)]


def get_row(project, document_id):
    [match] = [row for row in list_rows(project) if row.id == document_id]
    return match


def get_keys(project, *document_ids):
    return [get_row(project, document_id).document_key for document_id in document_ids]


def get_labels(project, document_id):
    """Return category id -> origin for the labels of the document."""
    return {label.category.id: label.origin.value for label in get_row(project, document_id).labels}


def get_suggested_ids(project, document_id):
    return [suggestion.category.id for suggestion in get_row(project, document_id).suggestions]


def capture_state(project):
    """Return the user-visible state of `project`, for comparison before and after an action."""
    return list_rows(project), project.taxonomy, project.settings, project.choice
