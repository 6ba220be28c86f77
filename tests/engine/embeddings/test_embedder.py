"""Tests of sentence embeddings. Those that need the default model are skipped unless it has been downloaded."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.support import synthetic_data

import pressmark_resources
from pressmark import Category, Document, Model, PressmarkError, Settings, Taxonomy, train
from pressmark.embeddings import embedder, model_files
from pressmark.embeddings.label_adaptation import adapt_label_embeddings
from pressmark.embeddings.onnx_encoder import OnnxEncoder
from pressmark.model.serialization import deserialize, serialize
from pressmark.project import Project, explaining, importing, learning, revising

EMBEDDING_SETTINGS = Settings(language="en", meaning=True)
TOPICS = ("Astronomy", "Cooking", "Football", "Medicine")
TEXTS = (
    "Telescopes reveal a distant galaxy",
    "Simmer the onions in butter",
    "The striker scored a penalty",
    "Surgeons treat a tumour",
)


@pytest.fixture
def files():
    try:
        return model_files.find_model()
    except PressmarkError as error:
        pytest.skip(str(error))


@pytest.fixture
def encoded_texts(files, monkeypatch):
    texts, encode = [], OnnxEncoder.encode
    monkeypatch.setattr(OnnxEncoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


@pytest.mark.parametrize("distractor_count", [0, 300])
def test_zero_shot_classification_needs_no_shared_words(files, distractor_count):
    taxonomy = Taxonomy(
        (*(Category(topic, topic) for topic in TOPICS), *synthetic_data.make_taxonomy(distractor_count, 0))
    )
    model = deserialize(serialize(train([], taxonomy, EMBEDDING_SETTINGS)), Model)
    documents = [*(Document("", text) for text in TEXTS), Document("empty")]
    suggestions = model.suggest(documents)
    assert tuple(suggestions[row][0].category.id for row in range(4)) == TOPICS
    assert suggestions[4] == []
    assert model.explain(documents[0])[0].parts[0].name == "meaning"


def test_an_embedding_is_independent_of_its_batch(files):
    documents = [Document("", text) for text in TEXTS]
    batched, single = (
        embedder.Embedder.from_settings(EMBEDDING_SETTINGS, None).embed_documents(batch, synthetic_data.NO_PROGRESS)
        for batch in (documents, documents[2:3])
    )
    np.testing.assert_array_equal(batched[2], single[0])
    np.testing.assert_allclose(np.linalg.norm(batched.astype(float), axis=1), 1, atol=1e-2)


def test_a_project_embeds_each_text_once_and_explains_without_the_model(encoded_texts, tmp_path, monkeypatch):
    with Project.create(tmp_path / "a.pressmark") as project:
        revising.apply_revision(project, revising.read_revision(project, pressmark_resources.SAMPLE_TAXONOMY))
        document_key = int(
            importing.import_paths(project, [pressmark_resources.SAMPLE_DOCUMENTS / "manuscripts.rdf"]).document_keys[0]
        )
        learning.update_settings(project, EMBEDDING_SETTINGS)
        learning.refresh(project)
    assert len(encoded_texts) == len(set(encoded_texts)) > 68
    encoded_texts.clear()
    with Project(tmp_path / "a.pressmark") as project:
        learning.refresh(project, retrain=True)
    assert encoded_texts == []
    monkeypatch.setattr(embedder, "find_model", None)
    with Project(tmp_path / "a.pressmark") as project:
        parts = {
            part.name: part
            for part in explaining.explain_document(project, document_key).categories[0].explanation.parts
        }
    assert parts["meaning"].neighbours


def test_a_model_is_loaded_from_a_directory(files, tmp_path):
    settings = replace(EMBEDDING_SETTINGS, meaning_model=str(tmp_path))
    with pytest.raises(PressmarkError, match="holds no sentence model"):
        embedder.Embedder.from_settings(settings, None)
    shutil.copy(files.tokenizer, tmp_path)
    (tmp_path / "other.onnx").write_text("not a network")
    with pytest.raises(PressmarkError, match="cannot be used as a sentence model"):
        embedder.Embedder.from_settings(settings, None)
    shutil.copy(files.onnx_model, tmp_path / "model.onnx")
    assert (
        embedder.Embedder.from_settings(settings, None).model_digest
        == embedder.Embedder.from_settings(EMBEDDING_SETTINGS, None).model_digest
    )


def test_a_model_with_a_different_digest_is_rejected(files):
    with pytest.raises(PressmarkError, match="has changed"):
        embedder.Embedder(EMBEDDING_SETTINGS, "another", 384).embed_documents(
            [Document("", "text")], synthetic_data.NO_PROGRESS
        )


def test_errors_for_missing_libraries_or_model_name_the_command(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_files, "find_spec", lambda name: None)
        with pytest.raises(PressmarkError, match="pip install huggingface_hub onnxruntime tokenizers"):
            train([], synthetic_data.make_taxonomy(), EMBEDDING_SETTINGS)
    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "try_to_load_from_cache", lambda *args, **kwargs: None)
    with pytest.raises(PressmarkError, match="pressmark download-model"):
        train([], synthetic_data.make_taxonomy(), EMBEDDING_SETTINGS)


def test_label_embeddings_move_towards_their_documents():
    labels = np.eye(2, 5)
    documents = np.array([[0.3, 0, 0.7, 0, 0.6], [0, 0.3, 0, 0.7, 0.6]] * 30)
    queries = np.array([[0, 0, 0.7, 0, 0.6], [0, 0, 0, 0.7, 0.6]])
    similarities = queries @ adapt_label_embeddings(labels, documents).T
    assert (similarities.diagonal() > 0.15).all()
    assert (np.fliplr(similarities).diagonal() < 0).all()
    np.testing.assert_array_equal(adapt_label_embeddings(labels, np.zeros((3, 5))), labels)
