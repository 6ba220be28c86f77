"""Scaling benchmark for reading, label matching, exporting and the commands.

python -m tests.benchmarks.growth_files [PART | PART:WORD]... [--times N] [--api]

Each output line has the base size; the milliseconds at size 10, the base size and ten times the base size, and the
ratio of the last two, through the API and through a command-line process; and that process's peak memory at the
largest size. A ratio well above 10 indicates superlinear growth. WORD selects the cases whose name contains it.
"""

import argparse
import gc
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import document_generators, taxonomy_generators
from tests.benchmarks.document_generators import make_record, make_words
from tests.support.sample_files import DC

from pressmark import match_labels, read_documents, read_taxonomy, train
from pressmark.batch import BatchSources, load_batch_input, write_suggestions
from pressmark.export.options import LABEL_KINDS, ExportOptions
from pressmark.export.taxonomy_writer import write_taxonomy
from pressmark.project import Project, exporting
from pressmark.readers import ReadOptions
from pressmark.readers.preview import preview_files, scan_files
from pressmark.readers.profiles.profile import load_profile

MIN_SIZE = 10
PRESSMARK_COMMAND = (sys.executable, "-m", "pressmark_app")
# A child process inherits its parent's peak RSS, so a minimal intermediate process runs the command.
MEASURE_SCRIPT = """
import subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
seconds, peak = time.perf_counter() - start, "nan"
if sys.platform != "win32":
    import resource
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(seconds, peak)
"""


class Trial(NamedTuple):
    """One case at one size: an API call, command-line arguments, or both."""

    call: Callable[[], object] | None = None
    command: tuple[object, ...] = ()


def write_files(files, directory):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def make_read_trial(generate, size, directory):
    write_files(generate(size), directory)
    if (profile := directory / document_generators.PROFILE_FILE_NAME).exists():
        options = ReadOptions(load_profile(profile))
        return Trial(partial(read_documents, [directory], options), ("inspect", directory, "--profile", profile))
    return Trial(partial(read_documents, [directory]), ("inspect", directory))


def make_preview_trial(generate, size, directory):
    """Return a trial of the import dialog's preview."""
    write_files(generate(size), directory)
    return Trial(lambda: preview_files(scan_files([directory]), ReadOptions()))


def make_taxonomy_read_trial(generate, size, directory):
    content = generate(size)
    path = (
        write_files(content, directory)
        if isinstance(content, dict)
        else write_files({"subjects": content}, directory) / "subjects"
    )
    return Trial(partial(read_taxonomy, path), ("inspect", "--taxonomy", path))


def make_matching_trial(generate, size, directory):
    documents, taxonomy = generate(size)
    return Trial(lambda: match_labels(documents, taxonomy).examples(documents))


def make_taxonomy_write_trial(suffix, size, directory):
    taxonomy = read_taxonomy(write_files({"a.csv": taxonomy_generators.make_csv(size)}, directory) / "a.csv").taxonomy
    return Trial(partial(write_taxonomy, taxonomy, directory / f"saved{suffix}"))


@cache
def write_collection(size, temporary_directory):
    """Write `size` records, half of them labelled, and their taxonomy; return both paths."""

    def make_record_xml(index):
        _, title, text, _ = make_record(index)
        categories = {index // 2 % 40, index // 2 % 7}
        keywords = " ".join(make_words(3, f"{category} {index % 5}") for category in categories)
        subjects = "".join(f"<dc:subject>c{category}</dc:subject>" for category in categories) * (index % 2)
        description = f"<dc:description>{text[:300]} {keywords}</dc:description>"
        return f"<one><dc:title>{title}</dc:title>{description}{subjects}</one>\n"

    records = f"<all {DC}>{''.join(map(make_record_xml, range(size)))}</all>"
    directory = write_files(
        {"a.xml": records, "a.csv": taxonomy_generators.make_csv(40)}, temporary_directory / f"collection-{size}"
    )
    return directory / "a.xml", directory / "a.csv"


@cache
def create_trained_project(size, temporary_directory):
    records, taxonomy = write_collection(size, temporary_directory)
    path = records.with_suffix(".pressmark")
    run_pressmark("import", path, records, "--taxonomy", taxonomy)
    run_pressmark("export", path, "--top", 1, "--output", "-")
    return path


def make_imported_export_trial(generate, options, size, directory):
    run_pressmark("import", directory / "a.pressmark", write_files(generate(size), directory / "sources"))
    return make_export_trial(options, size, directory, directory / "a.pressmark")


def make_export_trial(options, size, directory, path=None):
    path = path or create_trained_project(size, directory.parent)
    outputs = (directory / f"{index}.{options.format}" for index in range(9))

    def run_export():
        with Project(path) as project:
            exporting.export_documents(project, next(outputs), options)

    flags = ["--format", options.format, "--row-per", options.row_per, "--labels", ",".join(options.labels)]
    flags += ["--top", options.top] * bool(options.top) + ["--components"] * options.components
    return Trial(run_export, ("export", path, "--output", next(outputs), *flags))


def make_sort_trial(top, size, directory):
    """Return a trial of `sort`; the API call measures only writing the CSV."""
    records, taxonomy = write_collection(size, directory.parent)
    batch_input = load_batch_input(BatchSources([records], taxonomy=taxonomy))
    unsorted, output = batch_input.get_unlabelled_documents(), directory / "sorted.csv"
    suggestions = train(batch_input.get_examples(), batch_input.taxonomy).suggest(unsorted)
    command = ("sort", records, "--taxonomy", taxonomy, "--output", output, *["--top", top] * bool(top))
    return Trial(partial(write_suggestions, unsorted, suggestions, output, top), command)


def make_command_trial(command_line, size, directory):
    records, taxonomy = write_collection(size, directory.parent)
    placeholders = {"RECORDS": records, "TAXONOMY": taxonomy, "NEW": directory / "a.pressmark"}
    if "OLD" in command_line:
        placeholders["OLD"] = shutil.copy(create_trained_project(size, directory.parent), directory)
    return Trial(command=tuple(placeholders.get(word, word) for word in command_line.split()))


WITH_SUGGESTIONS = ExportOptions(labels=LABEL_KINDS, top=3)
EXPORT_OPTIONS = {
    "csv, labels": ExportOptions(),
    **{
        f"{kind}, by {layout}{', components' * parts}": replace(
            WITH_SUGGESTIONS, format=kind, row_per=layout, components=parts
        )
        for kind in ("csv", "xlsx")
        for layout in ("label", "document")
        for parts in (False, True)
    },
    "folders": ExportOptions("folders"),
}
IMPORTED_EXPORTS = (
    ("files", "text", ExportOptions("folders")),
    ("containers", "zip members", ExportOptions("folders")),
    ("widths", "RDF links back", ExportOptions("folders")),
    ("widths", "labels, RIS", ExportOptions()),
    ("widths", "labels, RIS", ExportOptions(row_per="document")),
)
COMMANDS = (
    "--version",
    "--help",
    "inspect RECORDS --json",
    "import NEW RECORDS --taxonomy TAXONOMY",
    "import OLD RECORDS",
    "evaluate RECORDS --taxonomy TAXONOMY",
)
# part -> case -> (base size, function of (size, directory) that returns a Trial)
PARTS = {
    **{
        part: {
            name: (base_size, partial(make_read_trial, generate)) for name, (base_size, generate) in features.items()
        }
        for part, features in document_generators.GENERATORS.items()
    },
    "previews": {
        name: (2000, partial(make_preview_trial, document_generators.GENERATORS[part][name][1]))
        for part, name in (("records", "guess"), ("records", "csv"), ("records", "xlsx"), ("containers", "zip members"))
    },
    "taxonomies": {
        **{
            name: (1000, partial(make_taxonomy_read_trial, generate))
            for name, generate in taxonomy_generators.FORMAT_GENERATORS.items()
        },
        "folders": (200, partial(make_taxonomy_read_trial, taxonomy_generators.make_directory_tree)),
    },
    "shapes": {
        name: (1000, partial(make_taxonomy_read_trial, generate))
        for name, generate in taxonomy_generators.SHAPE_GENERATORS.items()
    },
    "matching": {
        name: (1000, partial(make_matching_trial, generate))
        for name, generate in taxonomy_generators.LABEL_GENERATORS.items()
    },
    "exports": {
        **{name: (500, partial(make_export_trial, options)) for name, options in EXPORT_OPTIONS.items()},
        **{
            f"{options.format}, by {options.row_per}, of {name}": (
                base_size,
                partial(make_imported_export_trial, generate, options),
            )
            for part, name, options in IMPORTED_EXPORTS
            for base_size, generate in [document_generators.GENERATORS[part][name]]
        },
        "sort": (500, partial(make_sort_trial, None)),
        "sort --top 5": (500, partial(make_sort_trial, 5)),
        **{f"taxonomy as {suffix}": (1000, partial(make_taxonomy_write_trial, suffix)) for suffix in (".csv", ".ttl")},
    },
    "commands": {line: (500, partial(make_command_trial, line)) for line in COMMANDS},
}


def run_pressmark(*arguments):
    """Run the command line with `arguments`; return (seconds, peak megabytes)."""
    command_line = [sys.executable, "-S", "-c", MEASURE_SCRIPT, *PRESSMARK_COMMAND, *map(str, arguments)]
    process = subprocess.run(command_line, capture_output=True, text=True, errors="replace")
    if process.returncode:
        sys.exit(process.stderr)
    return tuple(map(float, process.stdout.split()))


def time_call(call):
    gc.collect()
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def format_timings(seconds):
    if not seconds:
        return " " * 28
    return "".join(f"{duration * 1000:7.0f}" for duration in seconds) + f"{seconds[2] / seconds[1]:6.1f}×"


def measure_growth(make_trial, base_size, temporary_directory, api_only):
    api_seconds, command_results = [], []
    for size in (MIN_SIZE, base_size, 10 * base_size):
        with tempfile.TemporaryDirectory(dir=temporary_directory) as directory:
            trial = make_trial(size, Path(directory))
            if trial.call:
                # Repeat small sizes: the first call imports libraries, and short timings are noisy.
                api_seconds.append(min(time_call(trial.call) for _ in range(1 if size > base_size else 2)))
            if trial.command and not api_only:
                command_results.append(run_pressmark(*trial.command))
    peak = f"{command_results[-1][1]:7.0f} MB" if command_results else ""
    command_seconds = [seconds for seconds, _ in command_results]
    return f"{base_size:7,}{format_timings(api_seconds)} {format_timings(command_seconds)}{peak}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--times", type=int, default=1, help="multiply the base sizes")
    parser.add_argument("--api", action="store_true", help="skip the command-line runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for part, _, name_filter in (name.partition(":") for name in arguments.parts):
            if part not in PARTS:
                parser.error(f"unknown part {part!r}; expected one of {', '.join(PARTS)}")
            print(f"{part.upper():40}{'base':>7}{'API, ms':>21}{'command line, ms':>29}{'peak':>17}")
            for name, (base_size, make_trial) in PARTS[part].items():
                if name_filter in name:
                    timings = measure_growth(
                        make_trial, base_size * arguments.times, temporary_directory, arguments.api
                    )
                    print(f"{name:40}{timings}", flush=True)


if __name__ == "__main__":
    main()
