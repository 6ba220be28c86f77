"""Benchmark of writing labels back into MARC records, in CPU time.

Run as `python -m tests.benchmarks.marc_export [COUNT [FORMAT...]]`. It repeats the records of the catalogue corpus
under new ids, strips every second one of its headings, and gives those two headings each, one of them unconfirmed.
"""

import gzip
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from tests.benchmarks.corpora import SHARED_DIRECTORY

from pressmark.export.options import MARC_SUFFIXES, ExportOptions
from pressmark.export.records.marc_formats import FORMATS_BY_NAME
from pressmark.export.records.marc_record import MarcRecord, parse_marc_source
from pressmark.project import Project, exporting, importing
from pressmark.project.types.int_map import make_pair_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus

MAX_SECONDS_PER_100_000 = 30


def write_catalogue(path, record_count):
    content = gzip.decompress((SHARED_DIRECTORY / "corpora/catalogue/train.mrc.gz").read_bytes())
    records = [parse_marc_source((".mrc", data + b"\x1d")) for data in content.split(b"\x1d")[:-1]]
    with path.open("wb") as stream:
        for index, record in enumerate(islice(cycle(records), record_count)):
            fields = [field for field in record.fields if field[0] != "001" and not (index % 2 and field[0][0] == "6")]
            copy = MarcRecord(record.leader, [("001", b"%09d" % index), *fields])
            stream.write(FORMATS_BY_NAME["marc"].serialize_record(copy))


def assign_headings(project):
    snapshot, rng = project.snapshot, np.random.default_rng(0)
    document_keys, category_keys = snapshot.documents.keys[1::2], snapshot.taxonomy_index.category_keys
    for status in (LabelStatus.CONFIRMED, LabelStatus.ACCEPTED):
        pair_keys = sort_unique(make_pair_keys(document_keys, rng.choice(category_keys, len(document_keys))))
        project.run_transaction(
            "Assign", lambda item, keys=pair_keys, value=status: item.set_label_statuses(keys, value)
        )


def main(record_count="100000", *format_names):
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        write_catalogue(directory / "source.mrc", int(record_count))
        with Project.create(directory / "catalogue.pressmark") as project:
            start = time.process_time()
            importing.import_paths(project, [directory / "source.mrc"])
            print(f"import: {time.process_time() - start:.1f} s, {len(project.taxonomy):,} categories", flush=True)
            assign_headings(project)
            for format_name in format_names or MARC_SUFFIXES:
                start = time.process_time()
                output = directory / f"output{MARC_SUFFIXES[format_name]}"
                lines = exporting.export_documents(project, output, ExportOptions(format_name)).format_lines()
                seconds = time.process_time() - start
                print(f"{format_name}: {seconds:.1f} s. {' '.join(lines)}", flush=True)
                assert seconds < MAX_SECONDS_PER_100_000 * max(int(record_count) / 100_000, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
