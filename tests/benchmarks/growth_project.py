"""Times each feature of a project, in milliseconds, on generated collections of growing size.

python -m tests.benchmarks.growth_project [PART...] [SHAPE...] [--keep FOLDER]

By default all parts run on 1,000, 10,000 and 100,000 documents, with a tenth as many categories. The other shapes
grow along one axis each; see SHAPES in growth.py.
"""

import gc
import time
from functools import partial

from tests.benchmarks import growth
from tests.benchmarks.growth import bind_arguments

from pressmark.export.options import LABEL_KINDS, ExportOptions
from pressmark.project import (
    Project,
    auditing,
    automatic,
    browsing,
    editing,
    explaining,
    exporting,
    filing,
    importing,
    learning,
    mending,
    revising,
)
from pressmark.project.browsing import View
from pressmark.settings import Choice

RESULTS = growth.ResultTable()


def measure_time(feature, *actions):
    """Record the median time of `actions` and return the result of the last one."""
    seconds = []
    for action in actions:
        start_time = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start_time)
    RESULTS.record_timing(feature, seconds)
    return result


def measure_undoable(project, feature, action):
    """Time `action`, its undo and its redo, then undo it again."""
    assert measure_time(feature, action), f"{feature} changed nothing"
    measure_time(f"{feature}: undo", project.undo)
    measure_time(f"{feature}: redo", project.redo)
    project.undo()


def benchmark_browsing(project, collection):
    review_keys = browsing.listed(project, View("review"))
    sample_keys, root_id = review_keys[:: len(review_keys) // 9].tolist(), project.taxonomy.roots[0]
    measure_time("a row", *bind_arguments(partial(browsing.get_row, project), [*sample_keys, 1]))
    measure_time("a document's text", *bind_arguments(partial(browsing.read_document, project), sample_keys))
    measure_time("explain", *bind_arguments(partial(explaining.explain_document, project), sample_keys[:5]))
    for kind, query in growth.make_search_queries(project, sample_keys[0]).items():
        measure_time(f"search {kind}", *[partial(browsing.listed, project, View(search=query))] * 3)
    for column in browsing.COLUMNS:
        measure_time(f"sort by {column}", partial(browsing.listed, project, View(column=column)))
    measure_time("list a category", partial(browsing.listed, project, View(category=root_id)))
    measure_time("type-ahead, one letter", *bind_arguments(partial(browsing.find_categories, project), "bkt"))
    measure_time(
        "type-ahead, four letters",
        *bind_arguments(partial(browsing.find_categories, project), ("baki", "tuno", "zimu")),
    )


def benchmark_filing(project, collection):
    review_keys, leaf = browsing.listed(project, View("review")), project.taxonomy.categories[-1].id

    def run_and_count(action, *extra):
        return action(project, *extra), browsing.get_list_counts(project), learning.get_status(project)

    measure_time(
        "file one",
        *bind_arguments(
            lambda document_key: run_and_count(filing.file_documents, [document_key], leaf), review_keys[:9]
        ),
    )
    measure_time(
        "accept one",
        *bind_arguments(lambda document_key: run_and_count(filing.accept, [document_key]), review_keys[9:18]),
    )
    measure_time("undo one", *[partial(run_and_count, Project.undo)] * 18)
    measure_undoable(project, "file all", partial(filing.file_documents, project, review_keys, leaf))
    measure_undoable(project, "accept all", partial(filing.accept, project, review_keys))
    measure_undoable(project, "remove all", partial(filing.remove_documents, project, review_keys))


def benchmark_history(project, collection):
    review_keys, ids = browsing.listed(project, View("review")), list(project.taxonomy.index)
    filings = [
        partial(filing.file_documents, project, [review_keys[n % len(review_keys)]], ids[n // len(review_keys)])
        for n in range(2000)
    ]
    measure_time("file: the first 100 of 2,000", *filings[:100])
    measure_time("file: the next 1,800", *filings[100:-100])
    measure_time("file: the last 100", *filings[-100:])
    measure_time("undo one of 2,000", *[project.undo] * 2000)


def benchmark_editing(project, collection):
    ids, largest, tenth = growth.select_categories_to_edit(project)
    measure_undoable(project, "add a category", partial(editing.add_category, project, "Added", ids[0]))
    measure_undoable(project, "rename", partial(editing.edit_category, project, largest, label="Renamed"))
    measure_undoable(project, "move a category", partial(editing.move_categories, project, [largest], ids[1]))
    measure_undoable(project, "merge", partial(editing.merge_category, project, largest, ids[1]))
    measure_undoable(project, "delete a category", partial(editing.delete_categories, project, [largest]))
    measure_undoable(project, "move a tenth", partial(editing.move_categories, project, tenth, ids[1]))
    measure_undoable(project, "delete a tenth", partial(editing.delete_categories, project, tenth))
    revision = measure_time("read a new version", partial(revising.read_revision, project, collection.revised_taxonomy))
    measure_undoable(project, "load a new version", partial(revising.apply_revision, project, revision))


def benchmark_decisions(project, collection):
    configure = partial(learning.update_settings, project, None)
    measure_time("another method", *bind_arguments(configure, (Choice("lc2"), Choice("svm"), Choice("mudof"))))
    measure_time(
        "another threshold", *bind_arguments(configure, (Choice(threshold="scut:0.3"), Choice(threshold="rcut:2")))
    )
    measure_time("undo that", project.undo)
    configure(Choice())
    measure_time("quality", partial(learning.evaluate_model, project))
    measure_time(
        "count what a precision would file",
        *bind_arguments(partial(automatic.preview_sorting, project), (0.5, 0.7, 0.9)),
    )
    measure_undoable(project, "sort automatically", partial(automatic.sort_automatically, project, 0.5))


def benchmark_audit(project, collection):
    for name in browsing.AUDIT_LISTS:
        measure_time(
            f"list {name}", lambda name=name: (browsing.listed(project, View(name)), auditing.findings(project, name))
        )
    duplicate_keys = browsing.listed(project, View("duplicates"))
    measure_undoable(project, "file all duplicates alike", partial(mending.file_alike, project, duplicate_keys))


def benchmark_export(project, collection):
    options, output = ExportOptions(labels=LABEL_KINDS), project.path.with_name("export")
    tenth = browsing.listed(project, View("review"))[: len(project.snapshot.documents) // 10]
    measure_time("export preview", partial(exporting.preview_export, project, options))
    measure_time("export as CSV", partial(exporting.export_documents, project, output.with_suffix(".csv"), options))
    for feature, path, extra in (
        ("export a tenth as xlsx", output.with_suffix(".xlsx"), {"format": "xlsx"}),
        ("export a tenth with components", output.with_suffix(".csv"), {"components": True}),
        ("export a tenth as folders", output, {"format": "folders"}),
    ):
        measure_time(
            feature,
            partial(exporting.export_documents, project, path, ExportOptions(labels=LABEL_KINDS, **extra), tenth),
        )


def benchmark_import(project, collection):
    with Project.create(project.path.with_name("new.pressmark")) as new_project:
        revision = revising.read_revision(new_project, collection.taxonomy)
        measure_time("load the taxonomy", partial(revising.apply_revision, new_project, revision))
        measure_time("import", partial(importing.import_paths, new_project, [collection.records]))
        measure_time("import again", partial(importing.import_paths, new_project, [collection.records]))
        measure_time("import ten more", partial(importing.import_paths, new_project, [collection.extra_records]))
        measure_time("look for duplicates and groups", partial(auditing.refresh, new_project))


def benchmark_saving(project, collection):
    RESULTS.record_value("the file, in MB", f"{collection.project.stat().st_size / 1e6:.0f}")
    path = project.path.with_name("copy.pressmark")
    measure_time("save a copy", partial(project.save_copy, path))
    for feature, action in (("one filed", filing.complete_review), ("one removed", filing.remove_documents)):
        with measure_time("open", partial(Project, path)) as copy:
            action(copy, copy.snapshot.reviewable_keys[:1])
            measure_time(f"close, {feature}", copy.close)
    with Project(path) as copy:
        filing.remove_documents(copy, copy.snapshot.reviewable_keys)
        measure_time("close, most removed", copy.close)


PARTS = {
    "browse": benchmark_browsing,
    "file": benchmark_filing,
    "history": benchmark_history,
    "edit": benchmark_editing,
    "decide": benchmark_decisions,
    "audit": benchmark_audit,
    "export": benchmark_export,
    "import": benchmark_import,
    "save": benchmark_saving,
}


def main():
    args = growth.parse_arguments(__doc__, PARTS)
    gc.disable()  # collection pauses would be attributed to arbitrary features
    for index, RESULTS.shape in enumerate(args.shapes):
        with growth.prepare_workspace(RESULTS.shape, args.keep) as (collection, path):
            if not index:  # exclude library imports from the timings of the first shape
                with Project(path) as project:
                    learning.warm_caches(project)
            with Project(path) as project:
                measure_time("read the model", partial(learning.warm_caches, project))
                for part in args.parts:
                    PARTS[part](project, collection)
                    gc.collect()
    RESULTS.print_table("ms", args.shapes)


if __name__ == "__main__":
    main()
