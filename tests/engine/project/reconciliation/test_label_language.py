"""The language of the categories' labels, and what saving as SKOS keeps of a multilingual vocabulary."""

from dataclasses import replace

import pyoxigraph
import pytest
from tests.support.project_helpers import add_documents, get_labels, make_record

from pressmark.model.serialization import serialize
from pressmark.project import Project, editing, learning, revising

PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .\n"
VOCABULARY = """
:all a skos:ConceptScheme; skos:prefLabel "Subjects"@en .
:canal a skos:Concept; skos:topConceptOf :all; skos:prefLabel "Canals"@en, "Kanäle"@de;
    skos:altLabel "Cuts"@en, "Wasserstraßen"@de; skos:hiddenLabel "Cannals"@en; skos:notation "386", "K1";
    skos:related :lock; skos:exactMatch <http://example.com/9>; skos:closeMatch <http://example.com/10>;
    skos:definition "Artificial\\nwaterways."@en; skos:scopeNote "Not drains."@en, "Keine Gräben."@de .
:lock a skos:Concept; skos:inScheme :all; skos:broader :canal; skos:prefLabel "Locks"@en, "Schleusen"@de .
:weir a skos:Concept; skos:topConceptOf :all; skos:prefLabel "Weirs"@en; skos:definition "Low dams."@en;
    skos:example "Mill weirs"@en .
"""
TABLE = "id,label_en,label_de\ncanal,Canals,Kanäle\nlock,Locks,Schleusen\nweir,Weirs,\n"
CANAL = "http://example.org/canal"
GERMAN_TEXT = "Die Schiffe fahren auf dem Kanal, und sie werden von den Pferden durch die Schleuse gezogen."
ENGLISH_LABELS, GERMAN_LABELS = ["Canals", "Locks", "Weirs"], ["Kanäle", "Schleusen", "Weirs"]


def load_and_delete_file(project, text=PREFIXES + VOCABULARY):
    path = project.path.with_name("source.txt")
    path.write_text(text, encoding="utf-8")
    revising.apply_revision(project, revising.read_revision(project, path))
    path.unlink()


def list_labels(project):
    return [category.label for category in project.taxonomy]


def parse_triples(text):
    return set(pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE))


def save_triples(project):
    path = project.path.with_name("saved.ttl")
    revising.save_taxonomy(project, path)
    return parse_triples(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", [PREFIXES + VOCABULARY, TABLE], ids=["skos", "table"])
def test_labels_follow_documents_that_are_imported_later(project, text):
    load_and_delete_file(project, text)
    project.close()
    with Project(project.path) as reopened:
        add_documents(reopened, make_record("1", text=GERMAN_TEXT, labels=["Canals", "Schleusen"]))
        assert (list_labels(reopened), len(get_labels(reopened, "1"))) == (GERMAN_LABELS, 2)
        reopened.undo()
        assert list_labels(reopened) == ENGLISH_LABELS


def test_relabelling_equals_reading_in_that_language(project):
    load_and_delete_file(project)
    learning.update_settings(project, replace(project.settings, language="de"))
    relabelled = project.taxonomy
    load_and_delete_file(project)
    assert (project.taxonomy, relabelled[CANAL].scope_note) == (relabelled, "Keine Gräben.")


def test_chosen_language_overrides_the_collection_and_keeps_edits(project):
    load_and_delete_file(project)
    editing.edit_category(project, CANAL, synonyms=["Navigations"])
    revising.set_label_language(project, "English")
    add_documents(project, make_record("1", text=GERMAN_TEXT))
    assert (list_labels(project), revising.list_label_languages(project)) == (ENGLISH_LABELS, ["en", "de"])
    revising.set_label_language(project, "")
    assert (list_labels(project), project.taxonomy[CANAL].synonyms) == (GERMAN_LABELS, ("Wasserstraßen", "Navigations"))
    revising.set_label_language(project, "en")
    assert project.taxonomy[CANAL].synonyms == ("Navigations",)


@pytest.mark.parametrize("language", ["en", "de"])
def test_saved_skos_has_the_statements_of_the_source(project, language):
    load_and_delete_file(project)
    revising.set_label_language(project, language)
    assert save_triples(project) == parse_triples(PREFIXES + VOCABULARY)


def test_saved_skos_has_local_edits_in_the_label_language(project):
    load_and_delete_file(project)
    editing.edit_category(project, CANAL, label="Waterways", synonyms=["Navigations"], scope_note="Local.")
    expected = VOCABULARY.replace('"Canals"@en', '"Waterways"@en').replace("Cuts", "Navigations")
    expected = expected.replace("Not drains.", "Local.") + ':canal skos:hiddenLabel "Canals" .'
    assert save_triples(project) == parse_triples(PREFIXES + expected)


def test_serialized_taxonomy_of_a_model_has_no_statements(project):
    load_and_delete_file(project)
    assert not any(b"closeMatch" in array.tobytes() for array in serialize(project.taxonomy).values())
