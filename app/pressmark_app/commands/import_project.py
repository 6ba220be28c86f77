"""`pressmark import`: create or extend a project file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pressmark.errors import PressmarkError
from pressmark.utils.plurals import format_count
from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import (
    PATH,
    add_read_options,
    add_scheme_option,
    label_language_option,
    lock_option,
    marc_tag_option,
    print_report,
    single_label_option,
    source_code_option,
)

if TYPE_CHECKING:
    from pressmark.project.importing import ImportOutcome, ImportPlan, SchemeRequest
    from pressmark.project.revising import TaxonomyRevision
    from pressmark.readers import ReadOptions


@click.command("import")
@click.argument("project_path", metavar="PROJECT", type=PATH)
@click.argument("paths", metavar="[PATH]...", type=PATH, nargs=-1)
@click.option("--taxonomy", type=PATH, metavar="FILE", help="Load this taxonomy, or this new version of it.")
@click.option("--drop-labels", is_flag=True, help="Load a new version even if labels lose their category.")
@click.option("--scheme", metavar="NAME", help="Take the records' labels from this scheme.")
@add_scheme_option
@click.option("--language", metavar="CODE", help="The documents' language. Recognised if not given.")
@label_language_option
@click.option("--restore-removed", is_flag=True, help="Import also the records whose documents you have removed.")
@click.option("--restore-withdrawn", is_flag=True, help="Restore the documents that their source has deleted.")
@click.option("--review", is_flag=True, help="Put the records in the review, even those that have labels.")
@single_label_option
@lock_option
@source_code_option
@marc_tag_option
@add_read_options
def import_project(
    project_path: Path,
    paths: tuple[Path, ...],
    taxonomy: Path | None,
    drop_labels: bool,
    scheme: str | None,
    added_schemes: tuple[SchemeRequest, ...],
    language: str | None,
    label_language: str | None,
    restore_removed: bool,
    restore_withdrawn: bool,
    review: bool,
    single_label: bool | None,
    locked: bool | None,
    source_code: str | None,
    marc_tag: str,
    read_options: ReadOptions,
) -> None:
    """Create or extend a project file."""
    from pressmark.project import SUFFIX, Project, importing, is_project

    has_option = (label_language, single_label, locked, source_code, marc_tag) != (None, None, None, None, "")
    if not (paths or taxonomy or added_schemes or restore_withdrawn or has_option):
        raise click.UsageError("give files and folders to import, or --taxonomy FILE")
    is_new = not project_path.exists()
    if is_new and not is_project(project_path):
        raise click.UsageError(f"the first name is the project's, and a new one must end in {SUFFIX}")
    request = importing.ImportRequest(
        paths,
        taxonomy,
        options=read_options,
        scheme=scheme,
        added_schemes=added_schemes,
        language=language or "",
        label_language=label_language,
        restore_removed=restore_removed,
        restore_withdrawn=restore_withdrawn,
        review=review,
        single_label=single_label,
        locked=locked,
        source_code=source_code,
        marc_tag=marc_tag,
    )
    project = Project.create(project_path) if is_new else Project(project_path)
    try:
        with project, show_progress_bar() as progress:
            plan = importing.plan_import(project, request, progress.make_subrange(0, 0.45))
            if not drop_labels:
                _require_no_lost_labels(plan)
            outcome = importing.apply_import(project, plan, progress.make_subrange(0.45, 1))
    except BaseException:
        if is_new:
            project.path.unlink()
        raise
    if plan.request.taxonomy_path != taxonomy:
        click.echo(f"Read {plan.request.taxonomy_path} as the taxonomy.", err=True)
    if plan.read_result:
        print_report(plan.read_result.report)
    click.echo("\n".join(_format_outcome(plan, outcome)), err=True)
    if plan.has_scans:
        # After the import is saved, so that an interruption loses neither it nor the pages read so far.
        with Project(project_path) as project, show_progress_bar() as progress:
            problems = importing.recognize_imported_scans(project, request, progress)
        for problem in problems:
            click.echo(f"Skipped {problem}", err=True)


def _list_revisions(plan: ImportPlan) -> list[tuple[str, TaxonomyRevision]]:
    """Return the taxonomies of `plan`, each with a prefix for its messages that names an added scheme."""
    prefixes = ["", *(f"{scheme.name}: " for scheme in plan.request.added_schemes)]
    pairs = zip(prefixes, [plan.revision, *plan.scheme_revisions], strict=True)
    return [(prefix, revision) for prefix, revision in pairs if revision]


def _require_no_lost_labels(plan: ImportPlan) -> None:
    losses = [prefix + item.format_lines()[1] for prefix, item in _list_revisions(plan) if item.loses_decisions]
    if losses:
        raise PressmarkError(f"{' '.join(losses)} Add --drop-labels to load the taxonomy all the same.")


def _format_outcome(plan: ImportPlan, outcome: ImportOutcome) -> list[str]:
    lines = [f"Added the scheme {name}." for name in outcome.added_scheme_names]
    lines += [prefix + line for prefix, revision in _list_revisions(plan) for line in revision.format_lines()]
    imported = outcome.imported
    if imported:
        lines += imported.format_lines()
    if not (imported and imported.label_reports):
        lines += [line for report in outcome.label_reports for line in report.format_lines()]
    if imported and imported.removed_count:
        lines.append("Add --restore-removed to import the removed documents again.")
    if imported and len(imported.withdrawn_keys):
        lines.append("Use --restore-withdrawn to bring back the withdrawn documents with your decisions.")
    if outcome.request.restore_withdrawn:
        lines.append(f"{format_count(outcome.restored_count, 'withdrawn document')} restored.")
    return lines
