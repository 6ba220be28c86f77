import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from tests.support import synthetic_data
from tests.support.synthetic_data import ENGLISH, compute_top1_accuracy, get_documents, make_examples, make_taxonomy

from pressmark import (
    Cancelled,
    Category,
    Choice,
    Document,
    Example,
    Model,
    PressmarkError,
    Progress,
    Settings,
    Taxonomy,
    train,
)
from pressmark.features.dataset import LabelEncoder, build_dataset
from pressmark.model.serialization import deserialize, serialize
from pressmark.numeric import parallel
from pressmark.progress import NO_PROGRESS
from pressmark.training.cross_validation import make_fold_masks

TEST_SET = make_examples(60, seed=1)


def make_flat_taxonomy(*labels):
    return Taxonomy(tuple(Category(label, label) for label in labels))


def make_example(words, *categories, **fields):
    return Example(Document(words, "", {"body": words}), categories, **fields)


def predict_probabilities(model, words):
    return {
        suggestion.category.id: suggestion.probability
        for suggestion in model.suggest([make_example(words).document])[0]
    }


@pytest.fixture(scope="module")
def model():
    return train(make_examples(120), make_taxonomy(), ENGLISH)


def test_the_engine_imports_no_qt():
    script = """
import importlib, pkgutil, sys, pressmark
names = [module.name for module in pkgutil.walk_packages(pressmark.__path__, "pressmark.")]
for name in names:
    importlib.import_module(name)
print(len(names), *(name for name in sys.modules if name.startswith(("PySide6", "shiboken", "pyqtgraph"))))
"""
    count, *loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert int(count) > 50
    assert loaded == []


def test_default_training_does_not_import_scikit_learn_or_nltk():
    script = """
import sys, pressmark
from tests.support.synthetic_data import *
pressmark.train(make_examples(30), make_taxonomy(), ENGLISH).quality()
print(*sorted({"sklearn", "nltk"} & sys.modules.keys()))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == []


def test_training_is_independent_of_example_order_and_core_count(model, monkeypatch):
    monkeypatch.setattr(parallel, "CPU_COUNT", 5)
    shuffled_model = train(random.Random(0).sample(make_examples(120), 120), make_taxonomy(), ENGLISH)
    first, second = (trained_model.suggest(get_documents(TEST_SET)) for trained_model in (model, shuffled_model))
    np.testing.assert_allclose(first.probabilities, second.probabilities, atol=1e-3)
    np.testing.assert_array_equal(first.assigned, second.assigned)


def test_scores_are_independent_of_the_batch(model):
    batched, single = model.score(get_documents(TEST_SET)).take_rows([7]), model.score(get_documents(TEST_SET[7:8]))
    np.testing.assert_allclose(batched.blend, single.blend, atol=1e-4)


def test_progress_increases_to_one_and_every_report_can_cancel():
    fractions = []
    train(make_examples(30), make_taxonomy(), ENGLISH, Progress(lambda stage, fraction: fractions.append(fraction)))
    assert fractions[-1] == 1
    assert min(np.diff(fractions)) > -0.03
    for cancel_index in range(0, len(fractions), len(fractions) // 8):
        calls = iter(range(cancel_index, -(10**6), -1))
        with pytest.raises(Cancelled):
            train(make_examples(30), make_taxonomy(), ENGLISH, Progress(cancelled=lambda calls=calls: next(calls) <= 0))


@pytest.mark.parametrize(
    "training_set",
    [
        [],
        [make_example("wheat harvest", "grain")],
        [make_example("wheat harvest", "grain"), make_example("oil wells", "crude")],
    ],
)
def test_few_or_no_examples_suggest_with_modest_probabilities(training_set):
    by_category = predict_probabilities(
        train(training_set, make_flat_taxonomy("grain", "crude", "ships", "gold"), ENGLISH),
        "news of the grain trade at harvest",
    )
    assert max(by_category, key=by_category.get) == "grain"
    assert 0.1 < by_category["grain"] < 0.9
    assert by_category["gold"] < 0.2


def test_without_examples_synonyms_and_scope_notes_count():
    categories = Taxonomy(
        (
            Category("rail", "Railways", synonyms=("trains",)),
            Category("health", "Health", scope_note="Doctors, hospitals and epidemics"),
            Category("farms", "Farming"),
        )
    )
    model = train([], categories, ENGLISH)
    for words, expected in (("the last train", "rail"), ("a doctor at the hospital", "health")):
        by_category = predict_probabilities(model, words)
        assert by_category.pop(expected) > 1.5 * max(by_category.values())


def test_category_of_every_example_is_always_assigned():
    training_set = [replace(example, categories=("all",)) for example in make_examples(20)]
    assert train(training_set, make_flat_taxonomy("all"), ENGLISH).suggest(get_documents(TEST_SET)).assigned.all()
    training_set = [replace(example, categories=(*example.categories, "all")) for example in make_examples(60)]
    suggestions = train(training_set, Taxonomy((*make_taxonomy(), Category("all", "all"))), ENGLISH).suggest(
        get_documents(TEST_SET)
    )
    assert all(
        {suggestion.category.id for suggestion in suggestions[row] if suggestion.assigned} >= {"all"}
        for row in range(60)
    )


def test_categories_with_one_example_each_are_suggested():
    model = train(make_examples(30, 30, second_label_probability=0), make_taxonomy(30, 0), ENGLISH)
    inputs = make_examples(30, 30, seed=1, second_label_probability=0)
    assert compute_top1_accuracy(model.suggest(get_documents(inputs)), inputs) > 0.7


def test_invalid_training_input_raises():
    with pytest.raises(PressmarkError, match="give a taxonomy"):
        train([], Taxonomy())
    with pytest.raises(PressmarkError, match="need examples"):
        train([], make_taxonomy(), Settings(components=("svm",)))
    with pytest.raises(PressmarkError, match="'tin', which the taxonomy lacks"):
        train([make_example("ore", "tin")], make_taxonomy())


def test_empty_text_and_unseen_words_get_no_suggestion_and_the_reason(model):
    inputs = [Document("a"), Document("b", "xylophone quartz"), TEST_SET[0].document]
    suggestions = model.suggest(inputs)
    assert [bool(suggestions[row]) for row in range(3)] == [False, False, True]
    assert model.explain(inputs[0]) == []
    assert ["no text" in line for line in suggestions.format_report(inputs)] == [True, False, False]
    assert len(model.suggest([])) == 0


@pytest.mark.parametrize("categories", [6, 300])
def test_examples_without_words_do_not_break_name_matching(categories):
    model = train([make_example("", "c0"), make_example("the", "c1")], make_taxonomy(categories), ENGLISH)
    by_category = predict_probabilities(model, synthetic_data.get_category_words(2)[0])
    assert max(by_category, key=by_category.get) == "c2"


@pytest.mark.parametrize("categories", [6, 300])
def test_closed_categories_are_never_suggested(categories):
    closed = {"c0": {"deprecated": True}, "c1": {"never_suggest": True}}
    changed = Taxonomy(
        tuple(replace(category, **closed.get(category.id, {})) for category in make_taxonomy(categories))
    )
    suggestions = train(make_examples(600, categories), changed, ENGLISH).suggest(get_documents(TEST_SET))
    assert suggestions.categories.min() == 2


def test_duplicates_share_a_fold_and_do_not_leak():
    rng = random.Random(0)
    noise = [replace(example, categories=(f"c{rng.randrange(6)}",)) for example in make_examples(60)] * 4
    _, dataset = build_dataset(noise, LabelEncoder(make_taxonomy(), 0), ENGLISH, NO_PROGRESS)
    for validation_mask in (*make_fold_masks(dataset, 0), *make_fold_masks(dataset, 10)):
        assert not set(dataset.positions[validation_mask] % 60) & set(dataset.positions[~validation_mask] % 60)
    assert train(noise, make_taxonomy(), ENGLISH).quality().methods["blend"].measures["p_at_1"] < 0.4


def test_tuning_setting_holds_out_the_last_examples():
    model = train(make_examples(100), make_taxonomy(), replace(ENGLISH, tuning=30))
    assert sorted(model.held_out.example_indices) == list(range(70, 100))
    with pytest.raises(PressmarkError, match="leaves none to train on"):
        train(make_examples(10), make_taxonomy(), replace(ENGLISH, tuning=10))


def test_rejected_labels_are_negatives_and_undecided_labels_are_not():
    base, words = make_examples(60), " ".join(synthetic_data.get_category_words(0)[1:5])
    bodies = [f"{words} {synthetic_data.get_category_words(20 + index)[0]}" for index in range(15)]
    rejected, undecided, plain = (
        train([*base, *added], make_taxonomy(), ENGLISH).score([make_example(words).document]).components[0, 0]
        for added in (
            [make_example(body, rejected=("c0",)) for body in bodies],
            [make_example(body, "c1", undecided=("c0",)) for body in bodies],
            [],
        )
    )
    assert rejected < min(plain, undecided) - 2


def test_depth_sorts_into_the_top_level_with_deeper_examples():
    training_set = [
        replace(example, undecided=(f"c{(index + 2) % 6}",)) for index, example in enumerate(make_examples(120))
    ]
    model = train(training_set, make_taxonomy(), replace(ENGLISH, depth=1))
    assert model.held_out.targets.sum() == model.held_out.labels.nnz
    lifted = [
        replace(example, categories=tuple(f"p{int(category_id[1:]) % 2}" for category_id in example.categories))
        for example in TEST_SET
    ]
    assert [category.id for category in model.taxonomy] == ["p0", "p1"]
    assert compute_top1_accuracy(model.suggest(get_documents(TEST_SET)), lifted) > 0.9


def test_parent_is_suggested_if_its_children_are_indistinguishable():
    rng = random.Random(0)
    training_set = [
        replace(example, categories=(f"c{2 * rng.randrange(5) + index % 2}",))
        for index, example in enumerate(make_examples(400, 2, second_label_probability=0))
    ]
    inputs = make_examples(20, 2, seed=1, second_label_probability=0)
    suggestions = train(training_set, make_taxonomy(10), ENGLISH).suggest(
        get_documents(inputs), Choice(threshold="scut:0.6")
    )
    assert [suggestions.broader_for(row).category.id for row in range(20)] == ["p0", "p1"] * 10
    assert suggestions.broader_probabilities.min() > 0.8


@pytest.mark.parametrize("selection", ["df", "ig", "chi2", "mi", "ts"])
def test_feature_selection_limits_the_vocabulary(selection):
    model = train(make_examples(120), make_taxonomy(), replace(ENGLISH, max_words=60, selection=selection))
    assert len(np.unique(model.ensemble.components["svm"].weights.sparse.indices)) <= 60
    assert model.suggest(get_documents(TEST_SET)).assigned.sum() > (40 if selection != "mi" else 0)


def test_parameter_search_improves_a_poor_value():
    poor = replace(ENGLISH, components=("wh", "knn", "gisr"), knn_k=1, search=True)
    assert train(make_examples(400, words_per_label=2), make_taxonomy(), poor).settings.knn_k > 1


def test_an_explanation_names_the_words_and_neighbours(model):
    keywords = synthetic_data.get_category_words(2)
    explanation = model.explain(Document("", f"{keywords[1].upper()} of the {keywords[0]}"))[0]
    parts = {part.name: part for part in explanation.parts}
    assert explanation.category.id == "c2"
    assert {word.text for word in parts["rocchio"].words} == set(keywords[:2])
    assert parts["terms"].words[0].text == keywords[0]
    for neighbour in parts["knn"].neighbours:
        assert "c2" in make_examples(120)[neighbour.example_index].categories
        assert neighbour.title == make_examples(120)[neighbour.example_index].document.title
    assert parts["knn"].neighbours


@pytest.mark.parametrize(
    ("first", "second", "query"),
    [
        (["图书馆的藏书很多", "图书馆开放借书"], ["铁路运输货物", "铁路车站的列车"], "新图书馆"),
        (["図書館で本を借りる", "図書館の蔵書"], ["鉄道の駅と列車", "鉄道で貨物を運ぶ"], "市立図書館"),
        (["Книги в библиотеке", "Читатели библиотек"], ["Поезда на станции", "Новая станция"], "Городская библиотека"),
        (
            ["Kirjasto on avoinna ja siellä on kirjoja", "Kirjaston lainat"],
            ["Juna on asemalla", "Junan aikataulu"],
            "Kaupunginkirjastossa on uusi kirjasto",
        ),
        (
            ["Books in the library", "Bücher in der Bibliothek"],
            ["Trains at the station", "Züge im Bahnhof"],
            "Die Bibliothek",
        ),
    ],
)
def test_any_language_is_sorted(first, second, query):
    training_set = [*(make_example(body, "one") for body in first), *(make_example(body, "two") for body in second)]
    by_category = predict_probabilities(train(training_set, make_flat_taxonomy("one", "two")), query)
    assert by_category["one"] > 2 * by_category["two"]


def test_untrained_method_raises():
    model = train(make_examples(20), make_taxonomy(), replace(ENGLISH, components=("svm",)))
    for choice in (Choice("knn"), Choice("hand", weights={"knn": 1})):
        with pytest.raises(PressmarkError, match="these were: svm"):
            model.suggest(get_documents(TEST_SET), choice)


@pytest.mark.parametrize(
    "corruption", [b'"pressmark.model", "Model"|"subprocess", "Popen"', b'"array": "|"array": "x', b"[{|[["]
)
def test_corrupt_or_foreign_model_raises(model, corruption):
    arrays = serialize(model)
    arrays["outline"] = np.frombuffer(arrays["outline"].tobytes().replace(*corruption.split(b"|")), np.uint8)
    with pytest.raises(PressmarkError, match="cannot be read"):
        deserialize(arrays, Model)


def test_precompile_covers_every_kernel_signature():
    script = """
import gc, numba, pressmark, pressmark.precompile
from tests.support.synthetic_data import *
def get_signatures():
    kernels = [item for item in gc.get_objects() if isinstance(item, numba.core.registry.CPUDispatcher)]
    return {(id(kernel), signature) for kernel in kernels for signature in kernel.signatures}
pressmark.precompile._call_all_kernels()
before = get_signatures()
for size in (6, 300):
    model = pressmark.train(make_examples(400, size), make_taxonomy(size), ENGLISH)
    model.suggest(get_documents(make_examples(9))), model.explain(make_examples(1)[0].document), model.quality()
print(len(before), get_signatures() - before)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    count, new_signatures = output.strip().split(" ", 1)
    assert (int(count) > 10, new_signatures) == (True, "set()")


def test_new_empty_category_is_suggested_by_its_name():
    model = train(
        make_examples(900, words_per_label=2, second_label_probability=0),
        Taxonomy((*make_taxonomy(6, 0), Category("new", "Astronomy"))),
        ENGLISH,
    )
    by_category = predict_probabilities(
        model, f"Astronomy for beginners: {make_examples(1, words_per_label=0)[0].document.title}"
    )
    assert by_category["new"] > 0.05
    assert sorted(by_category.values())[-3] <= by_category["new"]
