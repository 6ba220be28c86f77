"""`pressmark export`: write a project's documents with their labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from pressmark.export.csv_writer import STANDARD_OUTPUT
from pressmark.export.options import (
    DELIMITERS,
    DIRECTORY_FORMATS,
    FORMATS,
    LABEL_KINDS,
    LAYOUTS,
    NAME_KINDS,
    SUGGESTED,
    ExportOptions,
    infer_format,
)
from pressmark.utils.atomic_write import check_destination
from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import PATH

_DEFAULTS = ExportOptions()


def _make_multi_choice_arguments(choices: tuple[str, ...], default: tuple[str, ...]) -> dict[str, Any]:
    """Return the `click.option` arguments for a comma-separated subset of `choices`."""

    def parse_choices(context: click.Context, parameter: click.Parameter, value: str) -> tuple[str, ...]:
        return tuple(click.Choice(choices).convert(name.strip(), parameter, context) for name in value.split(","))

    return {"default": ",".join(default), "show_default": True, "callback": parse_choices, "metavar": ",".join(choices)}


@click.command("export")
@click.argument("project_path", metavar="PROJECT", type=PATH)
@click.option("--output", "-o", required=True, metavar="FILE", help="A file, a folder, or - for CSV on the screen.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    help="By default by the ending (.xlsx, .mrc, .xml, .mrk), and else CSV.",
)
@click.option("--scheme", "scheme_name", metavar="NAME", help="Only this scheme; by default all.")
@click.option(
    "--documents", "list_name", default="all", metavar="LIST", help="all, unsorted, review, later, sorted or automatic."
)
@click.option(
    "--category", metavar="NAME", help="Only documents in or below this category (its id, notation or label)."
)
@click.option("--search", default="", metavar="WORDS", help="Only documents that hold these words.")
@click.option("--labels", help="Which labels to list.", **_make_multi_choice_arguments(LABEL_KINDS, _DEFAULTS.labels))
@click.option("--top", type=click.IntRange(1), metavar="K", help="List each document's K best suggestions.")
@click.option("--row-per", type=click.Choice(LAYOUTS), default=_DEFAULTS.row_per, show_default=True)
@click.option(
    "--names", help="The columns that name a category.", **_make_multi_choice_arguments(NAME_KINDS, _DEFAULTS.names)
)
@click.option(
    "--details/--no-details",
    default=_DEFAULTS.details,
    help="Author, date, shelfmark, ISBN and a spreadsheet's other columns.",
)
@click.option("--components", is_flag=True, help="Add each component's score, weight and contribution.")
@click.option("--delimiter", type=click.Choice(list(DELIMITERS)), help="By default a comma, and a tab for .tsv.")
@click.option("--decimal-comma", is_flag=True, help="Write 0,95 for 0.95.")
def export_project(
    project_path: Path,
    output: str,
    file_format: str | None,
    scheme_name: str | None,
    list_name: str,
    category: str | None,
    search: str,
    delimiter: str | None,
    **export_options: Any,
) -> None:
    """Write a project's documents with their labels. Suggestions and components bring the model up to date first."""
    from pressmark.project import Project, browsing, exporting, schemes

    if list_name not in browsing.LISTS:
        raise click.BadParameter(f"{list_name!r} is not one of {', '.join(browsing.LISTS)}", param_hint="--documents")
    delimiter = delimiter or ("tab" if output.lower().endswith(".tsv") else "comma")
    options = ExportOptions(
        file_format or infer_format(Path(output)),
        delimiter=DELIMITERS[delimiter],
        all_schemes=not scheme_name,
        **export_options,
    )
    if options.top and SUGGESTED not in options.labels:
        options = replace(options, labels=(*options.labels, SUGGESTED))
    with Project(project_path) as opened_project, show_progress_bar() as progress:
        project = schemes.get_scheme(opened_project, scheme_name) if scheme_name else opened_project
        project.require_safe_output(Path(output))
        if output != STANDARD_OUTPUT and options.format not in DIRECTORY_FORMATS:
            check_destination(Path(output), ())
        view = browsing.View(list_name, category or None, suggested=SUGGESTED in options.labels, search=search)
        if category:  # to report an unknown category before training
            exporting.select_documents(project, options, view)
        if view.suggested or options.components:
            exporting.refresh_models(project, options, progress.make_subrange(0, 0.8))
            progress = progress.make_subrange(0.8, 1)
        document_keys = exporting.select_documents(project, options, view)
        result = exporting.export_documents(project, output, options, document_keys, progress)
    click.echo("\n".join(result.format_lines()), err=True)
