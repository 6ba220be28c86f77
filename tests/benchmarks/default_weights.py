"""Fits the prior weights, one set for all collections, on small samples of the corpora's training splits.

Run it after changing a component or a meta-feature: python -m tests.benchmarks.default_weights
"""

import json
import random
from dataclasses import replace

import numpy as np
from tests.benchmarks.corpora import CORPUS_NAMES, read_corpus

from pressmark import Settings, Taxonomy
from pressmark.components.ensemble import fit_ensemble, get_meta_feature_names
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.embeddings.embedder import Embedder
from pressmark.features.dataset import LabelEncoder, build_dataset
from pressmark.meta.blend import fit_layers, get_context_feature_names
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fold_result import FoldResult
from pressmark.meta.prior_weights import get_prior_weights_path
from pressmark.meta.spline_logistic import KNOTS, SplineLogistic
from pressmark.numeric.logistic import Calibration
from pressmark.progress import NO_PROGRESS
from pressmark.training.trainer import resolve_language

TRAINING_SIZES = (0, 0, 3, 10, 30, 100, 300, 1000, 2000)
# (categories, examples)
SMALL_TAXONOMY_SHAPES = ((2, 6), (3, 0), (3, 3), (3, 30), (4, 12), (5, 60), (6, 0), (6, 20), (8, 200))
HELD_OUT_LABEL_COUNT = 400
POOL_SIZE = 3000  # documents per corpus; limits the embedding time


def build_fold_result(examples, taxonomy, size, components, embedder, rng):
    examples = rng.sample(examples, len(examples))
    held_out_count = HELD_OUT_LABEL_COUNT * len(examples) // sum(len(example.categories) for example in examples)
    held_out = examples[size:][:held_out_count]
    documents = [example.document for example in held_out]
    settings, label_encoder = resolve_language(Settings(), examples, taxonomy), LabelEncoder(taxonomy, 0)
    vectorizer, dataset = build_dataset(
        examples[:size],
        label_encoder,
        settings,
        NO_PROGRESS,
        embedder,
        [example.document for example in examples[size:]],
    )
    ensemble = fit_ensemble(dataset, components, settings, NO_PROGRESS)
    vectors = vectorizer.transform(documents, NO_PROGRESS)
    query = ensemble.make_query(
        replace(vectors, embeddings=embedder.embed_documents(documents, NO_PROGRESS)) if embedder else vectors,
        NO_PROGRESS,
    )
    targets = query.pairs.take_values(label_encoder.encode_labels(example.categories for example in held_out)) > 0
    flat_context = LabelContext(dataset.labels, np.full(len(taxonomy), -1), dataset.category_sizes)
    return FoldResult(
        None,
        query.pairs,
        ensemble.compute_meta_features(query, NO_PROGRESS),
        targets,
        np.ones(len(targets), "f"),
        flat_context,
        None,
        None,
    )


def sample_categories(examples, taxonomy, count, rng):
    ids = set()
    while len(ids) < count:
        ids.add(rng.choice(examples).categories[0])
    subtaxonomy = Taxonomy(tuple(replace(category, parents=()) for category in taxonomy if category.id in ids))
    return [example for example in examples if ids.issuperset(example.categories)], subtaxonomy


def make_zero_prior(names):
    weights = np.array([[group == "evidence" for group, _ in names]] * len(KNOTS), np.float32)
    return SplineLogistic(tuple(names), weights, np.zeros(len(names)), np.ones(len(names)))


def fit_prior_weights(with_embedding, store=None):
    # Without a hierarchy hnb equals nb; with one, its weight is learned from the held-out scores.
    components = [name for name in COMPONENT_CLASSES if name != "hnb" and (with_embedding or name != "meaning")]
    rng, folds = random.Random(0), []
    shared_arguments = components, Embedder.from_settings(Settings(), store) if with_embedding else None, rng
    for name in CORPUS_NAMES:
        corpus = read_corpus(name)
        examples = rng.sample(corpus.examples, min(POOL_SIZE, len(corpus.examples)))
        if with_embedding and resolve_language(Settings(), examples, corpus.taxonomy).language != "en":
            continue
        folds += [build_fold_result(examples, corpus.taxonomy, size, *shared_arguments) for size in TRAINING_SIZES]
        for count, size in SMALL_TAXONOMY_SHAPES if len(corpus.taxonomy) < 1000 else ():
            folds.append(
                build_fold_result(*sample_categories(examples, corpus.taxonomy, count, rng), size, *shared_arguments)
            )
    names, table = get_meta_feature_names(components), {}
    for layer in fit_layers(
        folds, make_zero_prior(names), make_zero_prior(get_context_feature_names(folds[0].context)), NO_PROGRESS
    )[:2]:
        for name, *values in zip(layer.feature_names, *layer.weights, layer.baselines, layer.scales, strict=True):
            table[".".join(name)] = values
    for name in ["meaning"] if with_embedding else [*components, "hnb"]:
        usable = np.concatenate(
            [(fold.category_sizes > 0) | (not COMPONENT_CLASSES[name].NEEDS_EXAMPLES) for fold in folds]
        )
        scores = np.concatenate(
            [fold.meta_features[names.index((name.replace("hnb", "nb"), "score"))] for fold in folds]
        )
        fitted = Calibration().fit(scores[usable], np.concatenate([fold.targets for fold in folds])[usable])
        table[f"calibration.{name}"] = [fitted.slope, fitted.intercept]
    lines = (f' "{name}": {json.dumps([round(float(value), 3) for value in row])}' for name, row in table.items())
    get_prior_weights_path(components).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    fit_prior_weights(with_embedding=False)
    fit_prior_weights(with_embedding=True)
