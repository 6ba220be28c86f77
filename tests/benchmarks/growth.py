"""Shared code of growth_project and growth_window: seeded synthetic collections and the result table."""

import argparse
import csv
import shutil
import statistics
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from pressmark.project import Project, auditing, browsing, importing, learning, revising

_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aiou")]
VOCABULARY_SIZE, TOPIC_WORD_COUNT = 120_000, 12


@dataclass(frozen=True)
class Shape:
    """The dimensions of a synthetic collection."""

    document_count: int
    category_count: int
    example_count: int
    words_per_document: int = 80
    labels_per_example: int = 2
    children_per_category: int = 10  # 0 makes a flat list
    root_count: int = 10
    parents_per_category: int = 1
    file_count: int = 10


SHAPES = {
    "small": Shape(1_000, 100, 300),
    "usual": Shape(10_000, 1_000, 3_000),
    "tenfold": Shape(100_000, 10_000, 5_000),
    "long": Shape(100, 100, 50, words_per_document=100_000),
    "labels": Shape(4_000, 2_000, 2_000, labels_per_example=300),
    "flat": Shape(10_000, 50_000, 3_000, children_per_category=0),
    "wide": Shape(10_000, 50_000, 3_000, children_per_category=50_000, root_count=1),
    "deep": Shape(10_000, 3_000, 3_000, children_per_category=1, root_count=100, parents_per_category=2),
    "sources": Shape(20_000, 1_000, 3_000, file_count=20_000),
}
DEFAULT_SHAPES = ("small", "usual", "tenfold")


@dataclass(frozen=True)
class Collection:
    """The paths of a generated collection."""

    directory: Path

    @property
    def records(self):
        return self.directory / "records"

    @property
    def extra_records(self):
        """A file with ten additional records."""
        return self.directory / "more.xml"

    @property
    def taxonomy(self):
        return self.directory / "taxonomy.csv"

    @property
    def revised_taxonomy(self):
        """The taxonomy without its last 1% of categories and with every tenth category renamed."""
        return self.directory / "revised.csv"

    @property
    def project(self):
        return self.directory / "trained.pressmark"


def _sample_zipf(rng, size, shape):
    return np.exp(rng.random(shape) * np.log(size + 1)).astype(int) - 1


def _write_taxonomy(path, shape, names):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "label", "parent"])
        for index, name in enumerate(names):
            first_parent = (
                (index - shape.root_count) // shape.children_per_category if shape.children_per_category else -1
            )
            # additional parents are on the level of the first
            level_start = first_parent - first_parent % shape.root_count
            parents = (
                [
                    level_start + (first_parent + 7 * step) % shape.root_count
                    for step in range(shape.parents_per_category)
                ]
                if first_parent >= 0
                else [""]
            )
            writer.writerows([f"c{index}", name, parent if parent == "" else f"c{parent}"] for parent in parents)


def _format_record(index, words, labels):
    subjects = "".join(f"<dc:subject>c{label}</dc:subject>" for label in sorted(set(labels)))
    return (
        f"<oai_dc:dc><dc:identifier>r{index}</dc:identifier><dc:title>{' '.join(words[:7])}</dc:title>"
        f"<dc:creator>{words[-1].title()}</dc:creator><dc:date>{1900 + index % 125}</dc:date>{subjects}"
        f"<dc:description>{' '.join(words[7:])}</dc:description></oai_dc:dc>\n"
    )


def _write_records(path, records):
    namespaces = (
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"'
    )
    path.write_text(f"<records {namespaces}>\n{''.join(records)}</records>\n", encoding="utf-8")


def write_files(collection, shape):
    """Generate the files of `collection`.

    Words and categories follow Zipf's law, a third of the words are topical, and 2% of the records are duplicates.
    """
    rng = np.random.default_rng(0)
    syllables = rng.integers(0, len(_SYLLABLES), (VOCABULARY_SIZE, 4)).tolist()
    words = np.array(
        [
            "".join(_SYLLABLES[index] for index in word_syllables[: 2 + (n > 300) + (n > 6000)])
            for n, word_syllables in enumerate(syllables)
        ],
        object,
    )
    topical = rng.integers(300, VOCABULARY_SIZE, (shape.category_count, TOPIC_WORD_COUNT))
    names = [" ".join(name_words).capitalize() for name_words in words[topical[:, :2]]]
    collection.records.mkdir(parents=True, exist_ok=True)
    _write_taxonomy(collection.taxonomy, shape, names)
    kept_names = names[: len(names) - len(names) // 100]
    _write_taxonomy(
        collection.revised_taxonomy,
        shape,
        [name + " anew" * (index % 10 == 0) for index, name in enumerate(kept_names)],
    )

    size = (shape.document_count + 10, shape.words_per_document)
    ranks = _sample_zipf(rng, shape.category_count, (size[0], shape.labels_per_example))
    labels = rng.permutation(shape.category_count)[ranks]
    word_topics = np.take_along_axis(labels, rng.integers(0, shape.labels_per_example, size), 1)
    topic_words = topical[word_topics, _sample_zipf(rng, TOPIC_WORD_COUNT, size)]
    word_indices = np.where(rng.random(size) < 1 / 3, topic_words, _sample_zipf(rng, VOCABULARY_SIZE, size))
    word_indices[1::50] = word_indices[::50][: len(word_indices[1::50])]
    records = [
        _format_record(index, words[row].tolist(), labels[index].tolist() if index < shape.example_count else ())
        for index, row in enumerate(word_indices)
    ]
    records_per_file = shape.document_count // shape.file_count
    for start in range(0, shape.document_count, records_per_file):
        _write_records(collection.records / f"{start:06}.xml", records[start : start + records_per_file])
    _write_records(collection.extra_records, records[shape.document_count :])


def _prepare_collection(directory, shape):
    collection = Collection(directory)
    if not collection.extra_records.exists():
        write_files(collection, shape)
    if not collection.project.exists():
        temporary_path = directory / "incomplete.pressmark"
        with Project.create(temporary_path, overwrite=True) as project:
            revising.apply_revision(project, revising.read_revision(project, collection.taxonomy))
            importing.import_paths(project, [collection.records])
            learning.refresh(project)
            auditing.refresh(project)
        temporary_path.rename(collection.project)
    return collection


def bind_arguments(action, values):
    """Return one callable per element of `values`, which calls `action` with it."""
    return [partial(action, value) for value in values]


def make_search_queries(project, document_key):
    """Return query type -> a search query derived from the text of the document."""
    words = browsing.read_document(project, document_key).text.split()[:200]
    most_frequent = max(words, key=words.count)
    return {"a letter": "b", "two words": " ".join(words[:2]), "a phrase": f'"{most_frequent} {most_frequent}"'}


def select_categories_to_edit(project):
    """Return (all category ids, the id with the most documents in their second half, their last tenth)."""
    ids, category_keys = list(project.taxonomy.index), project.snapshot.taxonomy_index.category_keys
    largest = ids[len(ids) // 2 + project.snapshot.derived.filed_counts[category_keys[len(ids) // 2 :]].argmax()]
    return ids, largest, ids[-len(ids) // 10 :]


class ResultTable:
    def __init__(self):
        self.shape = ""
        self._cells = {}

    def record_timing(self, feature, seconds, pauses=()):
        """Record the median of `seconds` and the maximum of `pauses`, in milliseconds."""
        cell = f"{statistics.median(seconds) * 1000:,.0f}" + (f" ({max(pauses) * 1000:.0f})" if pauses else "")
        self.record_value(feature, cell)

    def record_value(self, feature, cell):
        self._cells.setdefault(feature, {})[self.shape] = cell

    def print_table(self, heading, shapes):
        for feature, cells in {heading: {name: name for name in shapes}, **self._cells}.items():
            print(f"{feature:40}" + "".join(f"{cells.get(name, ''):>15}" for name in shapes))


def parse_arguments(description, parts, shapes=SHAPES):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"parts ({', '.join(parts)}) and shapes ({', '.join(shapes)})")
    parser.add_argument(
        "--keep", type=Path, help="a directory that keeps the collections and projects for the next run"
    )
    args = parser.parse_args()
    if unknown := set(args.names) - {*parts, *shapes}:
        parser.error(f"neither a part nor a shape: {', '.join(sorted(unknown))}")
    args.parts = [name for name in parts if name in args.names] or list(parts)
    args.shapes = [name for name in shapes if name in args.names] or DEFAULT_SHAPES
    return args


@contextmanager
def prepare_workspace(name, cache_directory):
    """Yield the collection of shape `name` and the path of a temporary copy of its trained project."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        collection = _prepare_collection((cache_directory or Path(temporary_directory)).absolute() / name, SHAPES[name])
        yield collection, Path(shutil.copyfile(collection.project, Path(temporary_directory, "work.pressmark")))
