import random
from dataclasses import replace

import pytest
from tests.engine.label_matching.test_class_hierarchy import LCC_OUTLINE
from tests.support.project_helpers import add_documents, get_keys, get_row, list_ids, load_taxonomy, make_record

from pressmark import Category, Choice, Document, PressmarkError, Taxonomy, match_labels, train
from pressmark.project import Project, category_lists, editing, filing, learning, mending, scheme_options
from pressmark.project.storage import codecs, migrations
from pressmark.project.types.config import ProjectConfig

VOCABULARY = Taxonomy((Category("https://example.org/1", "Grain"), Category("https://example.org/2", "Oil")))


def make_classed(document_id, text, *numbers):
    return Document(document_id, text, labels={"LCC": numbers} if numbers else {}, default_scheme="LCC")


def get_label_ids(project, document_id):
    return [label.category.id for label in get_row(project, document_id).labels]


def test_filing_replaces_the_class_unless_the_scheme_is_multi_label(project):
    add_documents(project, make_classed("a", "Radio waves", "QC661"), make_classed("b", "Algebra", "QA150"))
    filing.file_documents(project, get_keys(project, "a"), "QA150")
    assert get_label_ids(project, "a") == ["QA150"]
    scheme_options.set_single_label(project, False)
    filing.file_documents(project, get_keys(project, "a"), "QC661")
    assert sorted(get_label_ids(project, "a")) == ["QA150", "QC661"]


def test_single_label_scheme_proposes_one_category_and_none_beside_a_label(project):
    topics = [("wheat barley", ["grain", "crops"]), ("crude barrel", ["oil"])]
    add_documents(
        project,
        *(
            make_record(f"{text} {index}", f"{text} {index}", "", labels)
            for index in range(20)
            for text, labels in topics
        ),
        make_record("new", "wheat barley", ""),
    )
    learning.refresh(project)

    def count_proposed():
        return sum(suggestion.assigned for suggestion in get_row(project, "new").suggestions)

    assert count_proposed() == 2
    scheme_options.set_single_label(project, True)
    assert count_proposed() == 1
    filing.file_documents(project, get_keys(project, "new"), "oil")
    filing.accept(project, get_keys(project, "new"))
    assert get_label_ids(project, "new") == ["oil"]


def test_subclass_is_suggested_where_the_number_is_uncertain():
    rng = random.Random(0)
    words = {"QC": "waves field magnet charge current", "QA": "algebra ring group proof lemma"}
    documents = [
        make_classed(f"{letters}{index}", " ".join(rng.sample(text.split(), 3)), f"{letters}{rng.randint(1, 12)}")
        for letters, text in words.items()
        for index in range(80)
    ]
    labelling = match_labels(documents, None)
    model = train(labelling.examples(documents), labelling.taxonomy)
    suggestions = model.suggest([Document("new", "magnet waves")], Choice().resolve_cardinality("LCC"))
    assert not suggestions.assigned.any()
    assert suggestions.broader_for(0).category.id == "QC"


def test_classes_and_decisions_outlast_loading_the_outline(project):
    add_documents(project, make_classed("a", "Radio waves", "QC661"), make_classed("b", "Antennas"))
    filing.file_documents(project, get_keys(project, "b"), editing.add_category(project, "QC662 .A5"))
    assert project.taxonomy.get_id_path("QC662") == ["Q", "QC", "QC662"]
    load_taxonomy(project, LCC_OUTLINE)
    add_documents(project, make_classed("c", "Magnets", "QC757"))
    load_taxonomy(project, LCC_OUTLINE)
    assert [get_label_ids(project, name) for name in "abc"] == [["QC661"], ["QC662"], ["QC757"]]
    assert [project.taxonomy[code].label for code in ("QC662", "QC757")] == ["Electric waves", "Electricity"]


def test_vocabulary_with_uris_is_locked_until_unlocked(project):
    load_taxonomy(project, VOCABULARY)
    add_documents(project, make_record("a"))
    for add_typo in (
        lambda: editing.add_category(project, "Grian"),
        lambda: category_lists.add_category_list(project, "Grian"),
        lambda: mending.make_categories(project, [("Grian", get_keys(project, "a"))]),
    ):
        with pytest.raises(PressmarkError, match="locked"):
            add_typo()
    scheme_options.set_locked(project, False)
    project.close()
    with Project(project.path) as reopened:
        assert editing.add_category(reopened, "Coal") in reopened.taxonomy


def test_locked_derived_taxonomy_gains_no_category_from_records(project):
    add_documents(project, make_record("a", labels=["grain"]))
    scheme_options.set_locked(project, True)
    add_documents(
        project, make_record("b", text="other", labels=["grian"]), make_record("c", text="more", labels=["grain"])
    )
    assert ([category.id for category in project.taxonomy], list_ids(project, list="review")) == (["grain"], ["b"])


def test_migration_keeps_a_class_scheme_as_it_was(project):
    config = ProjectConfig(scheme="LCC")
    new_keys = ("single_label", "locked", "nests_classes")
    stored = {key: value for key, value in codecs.encode_config(config).items() if key not in new_keys}
    with project.database.begin_transaction() as connection:
        migrations.set_metadata(connection, "preferences", stored)
    migrations._disable_new_defaults(project.database)
    migrated = codecs.decode_config(project.database.get_metadata("preferences"))
    assert migrated == replace(config, single_label=False, locked=False, nests_classes=False)
    assert config.is_single_label and not migrated.is_single_label
