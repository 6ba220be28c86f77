import pytest
from tests.support import synthetic_data
from tests.support.project_helpers import (
    TAXONOMY,
    add_documents,
    capture_state,
    get_keys,
    get_row,
    get_suggested_ids,
    list_ids,
    list_rows,
    load_taxonomy,
    make_record,
)

from pressmark.errors import Cancelled, PressmarkError
from pressmark.model.model import Model
from pressmark.progress import Progress
from pressmark.project import Project, auditing, automatic, browsing, editing, explaining, filing, learning
from pressmark.project.learning import ModelStatus
from pressmark.settings import Choice, Settings
from pressmark.training import trainer


@pytest.fixture
def forbid_training(trained_project, monkeypatch):
    monkeypatch.setattr(trainer, "train", lambda *arguments: pytest.fail("it trained"))


def get_training_labels(project):
    examples = learning.build_examples(project.snapshot)[1]
    return {example.document.id: (example.categories, example.rejected, example.undecided) for example in examples}


def test_two_labelled_categories_are_not_assigned_to_whole_collection(project):
    examples = synthetic_data.make_examples(600, category_count=12, second_label_probability=0)
    load_taxonomy(project, synthetic_data.make_taxonomy(12))
    add_documents(project, *synthetic_data.get_documents(examples))
    keys_by_id = {row.id: row.document_key for row in list_rows(project)}
    for index, category in enumerate(("c0", "c1")):
        keys = [keys_by_id[example.document.id] for example in examples[index::12][:20]]
        filing.file_documents(project, keys, category)
        filing.complete_review(project, keys)
    learning.refresh(project)
    targets = {example.document.id: example.categories for example in examples}
    proposed = (
        (suggestion, targets[row.id]) for row in list_rows(project, list="review") for suggestion in row.suggestions
    )
    hits = [
        (suggestion.category.id,) == expected
        for suggestion, expected in proposed
        if suggestion.assigned and suggestion.category.id in ("c0", "c1")
    ]
    assert sum(hits) >= 55 and len(hits) <= 75  # 60 documents belong to these categories
    assert automatic.preview_sorting(project, 0.8).threshold is None


@pytest.fixture
def full_training_sizes(project, monkeypatch):
    """Train `project` on enough examples to allow refitting; return the example counts of later full trainings."""
    load_taxonomy(project, synthetic_data.make_taxonomy(7))
    for seed, is_labelled in ((0, True), (1, False)):
        examples = synthetic_data.make_examples(600 if is_labelled else 60, seed=seed)
        add_documents(
            project,
            *(
                make_record(
                    example.document.id, example.document.title, example.document.text, example.categories * is_labelled
                )
                for example in examples
            ),
        )
    add_documents(project, *(make_record(f"zither-{n}", "zither", f"zither strings {n}") for n in range(5)))
    learning.refresh(project)
    sizes, train = [], trainer.train
    monkeypatch.setattr(trainer, "train", lambda *args: sizes.append(len(args[0])) or train(*args))
    return sizes


def test_few_corrections_refit_without_cross_validation(project, full_training_sizes):
    for category in ("c2", "c3"):
        filing.move_documents(project, get_keys(project, "zither-0", "zither-1", "zither-2"), category)
        learning.refresh(project)
        assert (get_suggested_ids(project, "zither-4")[0], learning.get_status(project)) == (
            category,
            ModelStatus.CURRENT,
        )
    explanation = explaining.explain_document(project, get_row(project, "zither-4").document_key)
    assert set(get_keys(project, "zither-0", "zither-1", "zither-2")) <= set(explanation.neighbour_keys.values())
    assert (full_training_sizes, auditing.count_unchecked_examples(project)) == ([], 3)
    learning.refresh(project, retrain=True)
    assert (full_training_sizes, auditing.count_unchecked_examples(project)) == ([603], 0)


def test_accumulated_corrections_trigger_full_training(project, full_training_sizes):
    for _ in range(3):
        filing.accept(
            project, get_keys(project, *[name for name in list_ids(project, list="review") if name[0] == "1"][:5])
        )
        learning.refresh(project)
    assert full_training_sizes == [615]


@pytest.mark.parametrize(
    "action",
    [
        lambda project: filing.file_documents(project, get_keys(project, "zither-0"), "c6"),
        lambda project: editing.edit_category(project, "c0", synonyms=["Zither"]),
        lambda project: learning.update_settings(project, Settings(svm_c=2)),
    ],
)
def test_first_example_or_taxonomy_or_settings_change_triggers_full_training(project, full_training_sizes, action):
    action(project)
    learning.refresh(project)
    assert len(full_training_sizes) == 1


def test_only_user_decisions_become_training_labels(trained_project):
    filing.accept(trained_project, get_keys(trained_project, "new-oil-0"))
    filing.file_documents(trained_project, get_keys(trained_project, "new-oil-1"), "ship")
    filing.file_documents(trained_project, get_keys(trained_project, "new-oil-2"), "ship")
    filing.complete_review(trained_project, get_keys(trained_project, "new-oil-2"))
    filing.reject_suggestions(trained_project, get_keys(trained_project, "new-oil-3"))
    filing.mark_no_category(trained_project, get_keys(trained_project, "new-ship-0"))
    filing.defer_review(trained_project, get_keys(trained_project, "new-ship-1"))
    filing.complete_review(trained_project, get_keys(trained_project, "new-ship-2"))
    assert automatic.sort_automatically(trained_project, 0.8)
    filing.file_documents(trained_project, get_keys(trained_project, "new-grain-0"), "ship")
    training_labels = get_training_labels(trained_project)
    assert training_labels["oil-0"] == (("oil",), (), ())
    assert training_labels.pop("new-oil-3")[:2] == ((), ("oil",))
    assert {name: label_sets for name, label_sets in training_labels.items() if name.startswith("new")} == {
        "new-oil-0": (("oil",), (), ()),
        "new-oil-1": (("ship",), (), ("oil",)),
        "new-oil-2": (("ship",), (), ()),
        "new-ship-0": ((), (), ()),
        "new-grain-0": (("ship",), (), ("grain",)),
    }


@pytest.mark.parametrize(
    ("action", "status"),
    [
        (lambda project, keys: filing.accept(project, keys), ModelStatus.STALE),
        (lambda project, keys: filing.reject_suggestions(project, keys), ModelStatus.STALE),
        (lambda project, keys: filing.mark_no_category(project, keys), ModelStatus.STALE),
        (lambda project, keys: add_documents(project, make_record("fresh")), ModelStatus.STALE),
        (
            lambda project, keys: add_documents(project, make_record("oil-0", "Corrected", labels=["oil"])),
            ModelStatus.STALE,
        ),
        (lambda project, keys: editing.edit_category(project, "oil", synonyms=["Petrol"]), ModelStatus.STALE),
        (lambda project, keys: learning.update_settings(project, Settings(svm_c=2)), ModelStatus.STALE),
        (lambda project, keys: filing.defer_review(project, keys), ModelStatus.CURRENT),
        (lambda project, keys: filing.remove_documents(project, keys), ModelStatus.CURRENT),
        (lambda project, keys: automatic.sort_automatically(project, 0.8), ModelStatus.CURRENT),
        (lambda project, keys: learning.update_settings(project, choice=Choice("lc1")), ModelStatus.CURRENT),
    ],
)
def test_model_is_stale_only_if_its_inputs_change(trained_project, action, status):
    assert action(trained_project, get_keys(trained_project, "new-oil-0"))
    assert learning.get_status(trained_project) is status
    trained_project.undo()
    assert learning.get_status(trained_project) is ModelStatus.CURRENT


def test_training_requires_taxonomy_but_no_examples(project):
    add_documents(project, make_record("1", "Cereals in store", "Grain prices rose"))
    with pytest.raises(PressmarkError, match="a taxonomy or documents with labels"):
        learning.refresh(project)
    load_taxonomy(project, TAXONOMY)
    assert learning.get_status(project) is ModelStatus.UNTRAINED
    learning.refresh(project)
    assert (learning.get_status(project), get_suggested_ids(project, "1")[0]) == (ModelStatus.CURRENT, "grain")


def test_new_documents_are_scored_without_training(trained_project, forbid_training):
    add_documents(trained_project, make_record("fresh", "Harbour", "vessel cargo dock"), make_record("blank", text=""))
    learning.refresh(trained_project)
    assert (get_suggested_ids(trained_project, "fresh")[0], learning.get_status(trained_project)) == (
        "ship",
        ModelStatus.CURRENT,
    )
    assert (
        explaining.explain_document(trained_project, get_row(trained_project, "blank").document_key).note
        == "It has no text."
    )
    trained_project.close()
    with Project(trained_project.path) as reopened:
        assert (
            explaining.explain_document(reopened, get_row(reopened, "fresh").document_key)
            .categories[0]
            .explanation.parts
        )


def test_only_new_documents_are_scored(trained_project, forbid_training, monkeypatch):
    filing.remove_documents(trained_project, get_keys(trained_project, "new-grain-1"))
    before, scored, score = [row for row in list_rows(trained_project) if row.suggestions], [], Model.score
    monkeypatch.setattr(
        Model,
        "score",
        lambda model, documents, *args, **kwargs: scored.extend(documents) or score(model, documents, **kwargs),
    )
    add_documents(trained_project, make_record("fresh", "Harbour", "vessel cargo dock"))
    learning.refresh(trained_project)
    assert [document.id for document in scored] == ["fresh"]
    assert [get_row(trained_project, row.id).suggestions for row in before] == [row.suggestions for row in before]


def test_changing_method_needs_no_training(trained_project, forbid_training):
    before = get_row(trained_project, "new-oil-0").suggestions
    assert learning.update_settings(trained_project, choice=Choice("knn", "rcut:2")).suggestions_changed
    assert [suggestion.assigned for suggestion in get_row(trained_project, "new-oil-0").suggestions][:3] == [
        True,
        True,
        False,
    ][: len(before)]
    trained_project.undo()
    assert get_row(trained_project, "new-oil-0").suggestions == before


def test_untrained_method_falls_back(trained_project):
    learning.update_settings(trained_project, Settings(components=("knn", "rocchio")), Choice("svm"))
    learning.refresh(trained_project)
    assert "svm" not in learning.get_methods(trained_project)
    assert get_suggested_ids(trained_project, "new-oil-0")[0] == "oil"


def test_without_any_label_the_old_model_stops_suggesting(trained_project):
    filing.remove_label(trained_project, browsing.listed(trained_project, browsing.View()))
    assert (get_suggested_ids(trained_project, "new-oil-0"), learning.get_status(trained_project)) == (
        [],
        ModelStatus.UNTRAINED,
    )
    assert automatic.preview_sorting(trained_project, 0.8).document_count == 0
    trained_project.undo()
    assert get_suggested_ids(trained_project, "new-oil-0")[0] == "oil"


@pytest.mark.parametrize(
    "action",
    [
        lambda project: filing.reject_suggestions(project, get_keys(project, "new-oil-0"), "oil"),
        lambda project: editing.delete_categories(project, ["oil"]),
        lambda project: editing.merge_category(project, "oil", "ship"),
        lambda project: editing.edit_category(project, "oil", never_suggest=True),
    ],
)
def test_category_excluded_during_training_is_not_suggested(trained_project, action):
    pending = [action]
    learning.refresh(
        trained_project,
        Progress(lambda stage, fraction: fraction > 0.3 and pending and pending.pop()(trained_project)),
        True,
    )
    assert (pending, learning.get_status(trained_project)) == ([], ModelStatus.STALE)
    assert "oil" not in get_suggested_ids(trained_project, "new-oil-0")
    reasons = explaining.explain_document(
        trained_project, get_row(trained_project, "new-oil-0").document_key
    ).categories
    assert "oil" not in [reason.category.id for reason in reasons]
    trained_project.undo()
    assert (get_suggested_ids(trained_project, "new-oil-0")[0], learning.get_status(trained_project)) == (
        "oil",
        ModelStatus.CURRENT,
    )


@pytest.mark.parametrize("cancel_fraction", [0.1, 0.9])
def test_cancelled_training_keeps_previous_model(trained_project, cancel_fraction):
    filing.file_documents(trained_project, get_keys(trained_project, "new-oil-0"), "ship")
    before, fractions = capture_state(trained_project), [0.0]
    with pytest.raises(Cancelled):
        learning.refresh(
            trained_project,
            Progress(lambda stage, fraction: fractions.append(fraction), lambda: fractions[-1] > cancel_fraction),
        )
    trained_project.close()
    with Project(trained_project.path) as reopened:
        assert capture_state(reopened) == before
        assert len(reopened.database.fetch_rows("SELECT DISTINCT bundle FROM arrays")) == 4


def test_explanations_reference_current_documents_and_names(trained_project):
    editing.edit_category(trained_project, "oil", label="Petroleum")
    explanation = explaining.explain_document(trained_project, get_row(trained_project, "new-oil-0").document_key)
    best = explanation.categories[0]
    assert (best.path, best.explanation.category.label, best.is_proposed) == ("Goods > Petroleum", "Petroleum", True)
    nearest = next(neighbour for part in best.explanation.parts for neighbour in part.neighbours)
    assert browsing.get_row(trained_project, explanation.neighbour_keys[nearest.example_index]).title == nearest.title
    filing.remove_documents(trained_project, [explanation.neighbour_keys[nearest.example_index]])
    assert (
        nearest.example_index
        not in explaining.explain_document(
            trained_project, get_row(trained_project, "new-oil-0").document_key
        ).neighbour_keys
    )


def test_quality_comes_from_the_stored_model(trained_project, project, forbid_training):
    assert learning.evaluate_model(trained_project) is not None
    assert learning.evaluate_model(project) is None
