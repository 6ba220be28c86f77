"""Misuse of the public API raises PressmarkError and changes nothing."""

import pytest
from tests.support.project_helpers import TAXONOMY, capture_state, make_stories

import pressmark
from pressmark import Category, Choice, Document, Example, PressmarkError, Settings, Taxonomy
from pressmark.export.options import ExportOptions
from pressmark.project import Project, auditing, browsing, editing, exporting, filing, importing, mending, revising

DOCUMENT = Document("a", "Title", {"body": "crude barrel"})


def make_taxonomy(**parents_by_id):
    return Taxonomy([Category(name, name, list(parents)) for name, parents in parents_by_id.items()])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Document("a", "", {"text": "words"}), "'text' is not one of abstract, body"),
        (lambda: Document("a", "", "words"), "Document.fields"),
        (lambda: Document("a", "", {"body": None}), r"Document.fields\['body'\]"),
        (lambda: Document(12), "Document.id"),
        (lambda: Document("a", labels={"subject": "oil"}), "Document.labels"),
        (lambda: Example(DOCUMENT, "12"), "Example.categories"),
        (lambda: Example("text", ["oil"]), "Example.document"),
        (lambda: Category("a", "A", "parent"), "Category.parents"),
        (lambda: Category("a", "A", synonyms="boats"), "Category.synonyms"),
        (lambda: Category(1, "A"), "Category.id"),
        (lambda: Taxonomy(["a"]), "type Category"),
        (lambda: Taxonomy((*TAXONOMY, TAXONOMY["oil"])), "'oil' occurs more than once"),
        (lambda: make_taxonomy(a="x"), "unknown parent 'x'"),
        (lambda: make_taxonomy(a="a"), "cycle"),
        (lambda: make_taxonomy(r="", a="rc", b="a", c="b"), "cycle"),
        (lambda: Settings(components="svm"), "Settings.components"),
        (lambda: Settings(depth="2"), "Settings.depth"),
        (lambda: Settings(stop_words="no"), "Settings.stop_words"),
        (lambda: Choice(threshold=0.5), "Threshold"),
        (lambda: Choice(min_precision="0.9"), "min_precision"),
        (lambda: ExportOptions(labels="suggested"), "ExportOptions.labels"),
        (lambda: browsing.View("reviews"), "View.list"),
        (lambda: browsing.View(column="score"), "View.column"),
        (lambda: pressmark.read_documents("records"), "list or tuple of paths"),
        (lambda: pressmark.read_taxonomy(None), "must be a path"),
        (lambda: pressmark.train([DOCUMENT], TAXONOMY), "type Example"),
        (lambda: pressmark.train([Example(DOCUMENT, ["gas"])], TAXONOMY), "'gas'"),
        (lambda: pressmark.evaluate([], list(TAXONOMY)), "type Taxonomy"),
        (lambda: pressmark.match_labels([DOCUMENT], TAXONOMY).examples([]), "passed to match_labels"),
    ],
)
def test_invalid_argument_is_refused(call, message):
    with pytest.raises(PressmarkError, match=message):
        call()


def test_lists_and_parents_after_children_are_accepted():
    taxonomy = make_taxonomy(c="ab", b="a", a="")
    assert taxonomy.categories[0] == Category("c", "c", ("a", "b"))
    assert Example(DOCUMENT, ["c"]).categories == ("c",)


def test_model_refuses_scores_of_another_model_and_non_documents():
    documents = make_stories(4, 0)
    examples = pressmark.match_labels(documents, TAXONOMY).examples(documents)
    model, other = (pressmark.train(examples, Taxonomy(TAXONOMY.categories[::step])) for step in (1, -1))
    scores = model.score([DOCUMENT]).take_rows([0])
    assert model.facing(scores).decide(scores)[0][0].category.id == "oil"
    for method in (other.decide, other.facing):
        with pytest.raises(PressmarkError, match="another model"):
            method(scores)
    for argument in ("crude barrel", ["crude barrel"], DOCUMENT):
        with pytest.raises(PressmarkError, match="documents must be"):
            model.suggest(argument)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda project: editing.edit_category(project, "oil", synonyms="boats"), "synonyms"),
        (lambda project: editing.delete_categories(project, "oil"), "category_ids"),
        (lambda project: editing.move_categories(project, "oil", None), "category_ids"),
        (lambda project: filing.file_documents(project, ["12"], "oil"), "document keys"),
        (lambda project: filing.file_documents(project, [12], ["oil"]), "category_id"),
        (lambda project: filing.remove_documents(project, [True, False]), "document keys"),
        (lambda project: filing.file_documents(project, [1, 4711], "ship"), "4711"),
        (lambda project: filing.remove_documents(project, [-1]), "-1"),
        (lambda project: mending.make_categories(project, [("New", [0])]), "no document key"),
        (lambda project: filing.accept(project, [1.5]), "document keys"),
        (lambda project: browsing.get_row(project, "12"), "document keys"),
        (lambda project: mending.correct(project, ["12"]), "document keys"),
        (lambda project: mending.dismiss(project, "mistake", [1]), "not one of"),
        (lambda project: auditing.findings(project, "group"), "not one of"),
        (lambda project: importing.import_paths(project, "records"), "list or tuple of paths"),
        (lambda project: exporting.export_documents(project, "out.xlsx", ExportOptions("csv")), "contradicts"),
        (lambda project: exporting.export_documents(project, "out.CSV", ExportOptions("xlsx")), "contradicts"),
    ],
)
def test_invalid_argument_leaves_project_unchanged(trained_project, tmp_path, monkeypatch, call, message):
    monkeypatch.chdir(tmp_path)
    before = capture_state(trained_project)
    with pytest.raises(PressmarkError, match=message):
        call(trained_project)
    assert capture_state(trained_project) == before
    assert not list(tmp_path.glob("out.*"))


def test_paths_can_be_strings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "records.csv").write_text("id,title,subject\n1,Crude prices,Oil\n2,Wheat harvest,Grain\n")
    with Project.create("library.pressmark") as project:
        importing.import_paths(project, ["records.csv"])
        revising.save_taxonomy(project, "taxonomy.csv")
        revising.apply_revision(project, revising.read_revision(project, "taxonomy.csv"))
        assert exporting.export_documents(project, "out.csv", ExportOptions()).document_count == 2
        project.save_copy("copy.pressmark")
    with Project("copy.pressmark") as copy:
        assert {category.label for category in copy.taxonomy} == {"Oil", "Grain"}


def test_public_names_are_listed_and_importable():
    assert dir(pressmark) == sorted(pressmark.__all__)
    assert {"train", "Document", "PressmarkError"} <= set(pressmark.__all__)
    assert all(getattr(pressmark, name).__name__ == name for name in pressmark.__all__)
