"""Benchmark of reading the public corpora: throughput, peak memory and GIL stalls.

Run as `python -m tests.benchmarks.reading [CASE...]`. The `gigabyte` case writes 1 GB to the temporary directory.
"""

import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.corpora import SHARED_DIRECTORY

from pressmark import match_labels, read_taxonomy
from pressmark.progress import Progress
from pressmark.readers import read_documents
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.registry import read_file
from pressmark.readers.sources.walker import walk_sources

CORPORA = SHARED_DIRECTORY / "corpora"
FINNA = CORPORA / "finna"
TAXONOMIES = (
    "corpora/ask-librarian/taxonomy.csv",
    "formats/scheme_text/uat.csv",
    "formats/mesh/mtrees2019_C.bin",
    "formats/skos_rdfxml/iptc_mediatopics.rdf",
    "formats/skos_jsonld/physh.json.gz",
    "formats/skos_turtle/stw.ttl",
)


def count_uncompressed_megabytes(paths):
    return sum(len(chunk) for source in walk_sources(paths, print) for chunk in source.iter_chunks()) / 1e6


def get_peak_megabytes():
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure_throughput(*paths):
    start = time.perf_counter()
    count = len(read_documents(paths).documents)
    seconds = time.perf_counter() - start
    return f"{count:,} documents in {seconds:.2f} s, {count_uncompressed_megabytes(paths) / seconds:.0f} MB/s"


def measure_gigabyte_file(directory):
    """Stream a 1 GB file and discard its documents, so that the peak memory is the reader's own."""
    source = next(walk_sources([CORPORA / "gutenberg" / "test.xml.gz"], print))
    prefix, start_tag, remainder = source.read().partition(b"<ListRecords>")
    records, *suffix = remainder.partition(b"</ListRecords>")
    with (directory / "large.xml").open("wb") as file:
        file.write(prefix + start_tag)
        while file.tell() < 1e9:
            file.write(records)
        file.writelines(suffix)
    start = time.perf_counter()
    count = sum(1 for source in walk_sources([directory], print) for _ in read_file(ReadContext(source)))
    return f"{count:,} documents streamed in {time.perf_counter() - start:.1f} s"


def measure_responsiveness(task):
    """Run `task` in a thread; report the longest stall of a 1 ms timer and the longest gap between progress reports."""
    report_times, results = [time.perf_counter()], []
    progress = Progress(lambda stage, fraction: report_times.append(time.perf_counter()))
    worker = threading.Thread(target=lambda: results.append(task(progress=progress)))
    ticks = [time.perf_counter()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        ticks.append(time.perf_counter())
    max_stall_ms, max_report_gap_ms = (max(b - a for a, b in pairwise(times)) * 1000 for times in (ticks, report_times))
    seconds = ticks[-1] - ticks[0]
    return f"{seconds:.2f} s, longest stall {max_stall_ms:.0f} ms, longest progress gap {max_report_gap_ms:.0f} ms"


def measure_taxonomies(directory):
    return "".join(
        f"\n  {name}: {measure_responsiveness(partial(read_taxonomy, SHARED_DIRECTORY / name))}" for name in TAXONOMIES
    )


def measure_label_matching(directory):
    documents = read_documents([FINNA / "train.xml.gz", FINNA / "more.xml.gz"]).documents
    taxonomy = read_taxonomy(FINNA / "taxonomy.csv").taxonomy
    return f"{len(documents):,} records in {measure_responsiveness(partial(match_labels, documents, taxonomy))}"


CASES = {
    "reuters": lambda directory: measure_throughput(CORPORA / "reuters" / "distribution"),
    "odp": lambda directory: measure_throughput(*sorted((CORPORA / "odp").glob("*.gz"))),
    "dublin-core-abstracts": lambda directory: measure_throughput(CORPORA / "gutenberg" / "train.xml.gz"),
    "dublin-core-titles": lambda directory: measure_throughput(FINNA / "train.xml.gz"),
    "dublin-core-647k": lambda directory: measure_throughput(FINNA / "train.xml.gz", FINNA / "more.xml.gz"),
    "responsiveness": lambda directory: measure_responsiveness(
        partial(
            read_documents, [FINNA / "more.xml.gz", CORPORA / "reuters" / "distribution", SHARED_DIRECTORY / "formats"]
        )
    ),
    "taxonomies": measure_taxonomies,
    "matching": measure_label_matching,
    "gigabyte": measure_gigabyte_file,
}


def main(names):
    if len(names) != 1:
        # One process per case, so that peak memory is measured separately.
        for name in names or CASES:
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
        return
    with tempfile.TemporaryDirectory() as directory:
        print(f"{names[0]}: {CASES[names[0]](Path(directory))}; peak {get_peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
