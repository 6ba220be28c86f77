"""Measures the time and memory of `pressmark sort` on large collections and on 10% of each.

python -m tests.benchmarks.scale [finna] [stories]
"""

import gzip
import re
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from tests.benchmarks.corpora import SHARED_DIRECTORY, import_compare_script

STORY_COUNT, CATEGORY_COUNT, VOCABULARY_SIZE, STORY_LENGTH = 800_000, 100, 300_000, 135


def write_finna_corpus(directory, fraction):
    corpus = import_compare_script().read_corpus("finna", None)
    more = gzip.decompress((SHARED_DIRECTORY / "corpora/finna/more.xml.gz").read_bytes()).decode()
    records = [record.markup for record in corpus.train.records] + re.findall(r"<record>.*?</record>\n", more, re.S)
    sample = records[:: round(1 / fraction)]
    (directory / "train.xml").write_text(corpus.train.head + "".join(sample) + corpus.train.tail, encoding="utf-8")
    unsorted = corpus.test.write(directory / "unsorted", labelled=False)
    return len(sample), [unsorted, "--train", directory / "train.xml", "--taxonomy", corpus.folder / "taxonomy.csv"]


def write_synthetic_stories(directory, fraction):
    """Write a corpus for timing: Zipf-distributed words and categories, three labels per story, 20% topical words."""
    rng, count = np.random.default_rng(0), round(STORY_COUNT * fraction)
    syllables = ["".join(letters) for letters in product("bdfgklmnprtvz", "aiou")]
    words = np.array(
        ["".join(rng.choice(syllables, 2 + (rank > 500) + (rank > 9000))) for rank in range(VOCABULARY_SIZE)], object
    )
    topical = rng.integers(200, 30_000, (CATEGORY_COUNT, 2000))

    def sample_zipf(size, shape):
        return np.exp(rng.random(shape) * np.log(size + 1)).astype(int) - 1

    for start in range(0, count, 10_000):
        labels = sample_zipf(CATEGORY_COUNT, (10_000, 3))
        drawn = sample_zipf(VOCABULARY_SIZE, (10_000, STORY_LENGTH))
        topical_words = topical[
            np.take_along_axis(labels, rng.integers(0, 3, drawn.shape), 1), sample_zipf(2000, drawn.shape)
        ]
        rows = words[np.where(rng.random(drawn.shape) < 0.2, topical_words, drawn)].tolist()
        with (directory / f"{start:06}.sgm").open("w") as file:
            for story_id, (row, topics) in enumerate(zip(rows, labels.tolist(), strict=True), start):
                topic_markup = "".join(f"<D>t{topic}</D>" for topic in set(topics)) if story_id % 5 else ""
                file.write(
                    f'<REUTERS NEWID="{story_id}"><TOPICS>{topic_markup}</TOPICS>'
                    f"<TEXT><TITLE>{' '.join(row[:7])}</TITLE><BODY>{' '.join(row[7:])}</BODY></TEXT></REUTERS>\n"
                )
    return count, [directory]


def main():
    writers = {"finna": write_finna_corpus, "stories": write_synthetic_stories}
    for name in sys.argv[1:] or writers:
        for fraction in (0.1, 1):
            with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryDirectory() as output:
                count, arguments = writers[name](Path(directory), fraction)
                command = [sys.executable, "-m", "pressmark_app", "sort", *arguments, "--language", "en"]
                cost = import_compare_script().run([[*command, "--output", Path(output, "sorted.csv")]])
                print(f"{name:8} {count:9,} records {cost['seconds']:7.1f} s {cost['MB']:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
