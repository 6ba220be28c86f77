"""Loads the public benchmark corpora from the `shared` directory next to the repository."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from pressmark import Example, Taxonomy, match_labels, read_documents, read_taxonomy

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
SHARED_DIRECTORY = REPOSITORY_ROOT.parent / "shared"
CORPUS_NAMES = ("reuters", "ohsumed23", "odp", "gutenberg", "ask-librarian", "finna")


@dataclass(frozen=True)
class Corpus:
    taxonomy: Taxonomy
    examples: list[Example]


def read_corpus(name, part="train", keep_unlabelled=False):
    directory = SHARED_DIRECTORY / "corpora" / name
    documents = read_documents(sorted(directory.glob(f"{part}.*.gz"))).documents
    labelling = match_labels(documents, read_taxonomy(directory / "taxonomy.csv").taxonomy)
    return Corpus(labelling.taxonomy, labelling.examples(documents, keep_unlabelled))


@cache
def import_compare_script():
    """Return the script that compares Pressmark with Annif; the benchmarks reuse its metrics and timing."""
    sys.path.append(str(SHARED_DIRECTORY / "bench"))
    return import_module("compare")
