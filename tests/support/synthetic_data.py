"""Synthetic corpora in which each category has its own indicative words among common noise words."""

import random
from itertools import product

import numpy as np

from pressmark import Category, Document, Example, Settings, Taxonomy
from pressmark.components.ensemble import prepare_training
from pressmark.features.dataset import LabelEncoder, build_dataset
from pressmark.progress import NO_PROGRESS

ENGLISH = Settings(language="en")
_WORDS = ["".join(letters) + "k" for letters in product("bdfgklmnprtvz", "aiou", "bdgmnprtvz", "aiou", "lmr")]
random.Random(0).shuffle(_WORDS)
_COMMON_WORD_COUNT, _WORDS_PER_CATEGORY = 200, 8


def get_category_words(category):
    """Return the indicative words of the category index `category`; the first is its label."""
    return _WORDS[_COMMON_WORD_COUNT + _WORDS_PER_CATEGORY * category :][:_WORDS_PER_CATEGORY]


def make_taxonomy(category_count=6, parent_count=2):
    """Return a taxonomy with leaves c0, c1, … assigned round-robin to the parents p0, p1, …"""
    leaves = (
        Category(f"c{index}", get_category_words(index)[0], (f"p{index % parent_count}",) if parent_count else ())
        for index in range(category_count)
    )
    return Taxonomy((*leaves, *(Category(f"p{index}", f"group {'abcdefgh'[index]}x") for index in range(parent_count))))


def make_examples(count, category_count=6, seed=0, words_per_label=5, second_label_probability=0.15):
    """Return `count` examples; example i has the category i % `category_count` and sometimes a second one."""
    generator, examples = random.Random(seed), []
    for index in range(count):
        labels = {index % category_count} | (
            {generator.randrange(category_count)} if generator.random() < second_label_probability else set()
        )
        words = [
            word for label in sorted(labels) for word in generator.choices(get_category_words(label), k=words_per_label)
        ]
        words += (
            generator.choices(_WORDS[:_COMMON_WORD_COUNT], k=12)
            + get_category_words(generator.randrange(category_count))[1:][:1]
        )
        generator.shuffle(words)
        document = Document(f"{seed}-{index}", " ".join(words[:3]), {"body": " ".join(words[3:])})
        examples.append(Example(document, tuple(f"c{label}" for label in sorted(labels))))
    return examples


def get_documents(examples):
    return [example.document for example in examples]


def make_component_inputs(training_examples, taxonomy, query_examples, settings=ENGLISH):
    """Return a training set, a query for `query_examples`, and the query's per-pair targets."""
    label_encoder = LabelEncoder(taxonomy, 0)
    vectorizer, dataset = build_dataset(training_examples, label_encoder, settings, NO_PROGRESS)
    training_set, ensemble = prepare_training(dataset, settings, NO_PROGRESS)
    query = ensemble.make_query(vectorizer.transform(get_documents(query_examples), NO_PROGRESS), NO_PROGRESS)
    return (
        training_set,
        query,
        query.pairs.take_values(label_encoder.encode_labels(example.categories for example in query_examples)) > 0,
    )


def to_dense(query, values):
    return query.pairs.to_matrix(np.asarray(values, np.float32)).toarray()


def compute_top1_accuracy(suggestions, examples):
    """Return the fraction of `examples` whose top suggestion is one of their categories."""
    return np.mean([suggestions[row][0].category.id in example.categories for row, example in enumerate(examples)])
