"""Kills a worker process at random times and checks that the project contains every action that had returned.

python -m tests.benchmarks.kills [KILLS_IN_EACH_PHASE [SEED]]
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

from tests.support.project_helpers import TAXONOMY, add_documents, load_taxonomy, make_stories

from pressmark.export.options import ExportOptions
from pressmark.project import Project, browsing, explaining, exporting, filing, learning

PHASES = {"import": 0.3, "file": 0.1, "train": 0.8, "export": 0.2, "close": 0.3}  # maximum kill delay, in seconds
REPOSITORY_ROOT = Path(__file__).resolve().parents[2]


def make_batch(name):
    return [
        replace(document, id=f"{name}-{document.id}", title=f"{document.title} {name}", source=f"/archive/{name}.xml")
        for document in make_stories(30, 200)
    ]


def run_worker(path, phase, seed):
    """Run actions until killed, printing a JSON event before and after each."""
    rng, project = random.Random(seed), Project(path)

    def run_logged(kind, action, *details):
        print(json.dumps(["start", kind, *details]), flush=True)
        action()
        print(json.dumps(["done", kind, *details]), flush=True)

    def reopen_project():
        nonlocal project
        project.close()
        project = Project(path)

    if phase == "train":  # warm up, so that the kill does not occur during library imports
        run_logged("first training", partial(learning.refresh, project), project.snapshot.training_fingerprint)
    for iteration in count():
        unsorted = browsing.listed(project, browsing.View("unsorted")).tolist()
        selected_keys, category = rng.sample(unsorted, min(len(unsorted), 3)), rng.choice(list(TAXONOMY.index))
        document_ids = [browsing.get_row(project, document_key).id for document_key in selected_keys]
        run_logged("file", partial(filing.file_documents, project, selected_keys, category), document_ids, category)
        if selected_keys and iteration % 2:
            run_logged("undo", project.undo, document_ids)
        if phase == "import":
            run_logged(
                phase, partial(add_documents, project, *make_batch(f"{seed}x{iteration}")), f"{seed}x{iteration}"
            )
        elif phase == "train":
            run_logged(phase, partial(learning.refresh, project, retrain=True), project.snapshot.training_fingerprint)
        elif phase == "export":
            run_logged(phase, partial(exporting.export_documents, project, path.with_suffix(".csv"), ExportOptions()))
        elif phase == "close":
            run_logged(phase, reopen_project)


@dataclass(frozen=True)
class ExpectedState:
    labels: dict = field(default_factory=dict)  # document id -> its category, or ""
    exported: dict | None = None
    training_fingerprint: int | None = None

    def apply_action(self, kind, *details):
        if kind == "import":
            added = {document.id: "".join(document.labels.get("subject", ())) for document in make_batch(*details)}
            return replace(self, labels=self.labels | added)
        if kind in ("file", "undo"):
            return replace(self, labels=self.labels | dict.fromkeys(details[0], "".join(details[1:])))
        if kind in ("train", "first training"):
            return replace(self, training_fingerprint=details[0])
        return replace(self, exported=self.labels) if kind == "export" else self


def read_state(path):
    with Project(path) as project:
        assert project.database.fetch_rows("PRAGMA integrity_check") == [("ok",)]
        document_keys = browsing.listed(project, browsing.View())
        assert len(browsing.listed(project, browsing.View(search="report"))) == len(document_keys)
        rows = [browsing.get_row(project, document_key) for document_key in document_keys]
        labels = {row.id: "".join(label.category.id for label in row.labels) for row in rows}
        assert len(labels) == len(rows)
        model = project.snapshot.active_model
        assert not model or explaining.explain_document(project, document_keys[0]).categories[0].explanation
    exported = None
    if path.with_suffix(".csv").exists():
        with path.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as stream:
            exported = {row["id"]: row["category_id"] for row in csv.DictReader(stream)}
    return ExpectedState(labels, exported, model and model.summary.training_fingerprint)


def create_project(path):
    with Project.create(path) as project:
        load_taxonomy(project, TAXONOMY)
        add_documents(project, *make_batch("first"))
    return ExpectedState().apply_action("import", "first")


def kill_once(path, expected, phase, seed):
    """Kill one worker during `phase`, check the project, and return (its state, the interrupted action)."""
    command = [sys.executable, "-m", "tests.benchmarks.kills", "work", str(path), phase, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=REPOSITORY_ROOT) as process:
        lines = []
        while not lines or json.loads(lines[-1])[:2] != ["start", phase]:
            lines.append(process.stdout.readline())
        time.sleep(random.Random(seed).uniform(0, PHASES[phase]))
        assert process.poll() is None
        process.kill()
        lines += process.stdout
    events = [json.loads(line) for line in lines if line.endswith("\n")]
    for stage, *action in events:
        if stage == "done":
            expected = expected.apply_action(*action)
    stage, *action = events[-1]
    actual = read_state(path)
    # The interrupted action is atomic: either fully applied or absent.
    assert actual == expected or (stage == "start" and actual == expected.apply_action(*action)), (phase, seed)
    return actual, action[0] if stage == "start" else "between actions"


def main(round_count=25, seed=0):
    interrupted = Counter()
    for round_index in range(seed, seed + round_count):
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "library.pressmark"
            expected = create_project(path)
            for phase_index, phase in enumerate(PHASES):
                expected, action = kill_once(path, expected, phase, round_index * len(PHASES) + phase_index)
                interrupted[action] += 1
    print(f"{interrupted.total()} kills: the project opened each time, and nothing was lost.")
    print(f"Interrupted actions: {dict(interrupted)}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["work"]:
        run_worker(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
    else:
        main(*map(int, sys.argv[1:]))
