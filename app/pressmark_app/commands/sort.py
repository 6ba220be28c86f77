"""`pressmark sort`: train on the labelled documents and write suggestions for the others."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pressmark.export.options import RECORD_FORMATS, infer_format
from pressmark.settings import Choice, Settings
from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import PATH, add_scheme_option, marc_tag_option, source_code_option
from pressmark_app.commands.training_options import add_training_options, load_input

if TYPE_CHECKING:
    from pressmark.batch import BatchSources
    from pressmark.label_matching.added_schemes import SchemeRequest


@click.command()
@click.option("--output", "-o", required=True, metavar="FILE", help="A file, a folder, or - for CSV on the screen.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(("csv", *RECORD_FORMATS)),
    help="By default by the ending (.mrc, .xml, .mrk), and else CSV.",
)
@click.option("--train", "split_paths", multiple=True, type=PATH, metavar="PATH", help="Records only to learn from.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="List the K best categories, assigned or not.")
@add_scheme_option
@source_code_option
@marc_tag_option
@add_training_options
def sort(
    sources: BatchSources,
    settings: Settings,
    choice: Choice,
    output: str,
    file_format: str | None,
    top: int | None,
    added_schemes: tuple[SchemeRequest, ...],
    source_code: str | None,
    marc_tag: str,
) -> None:
    """Learn from the labelled records, and sort the rest."""
    from pressmark.batch import sort_documents
    from pressmark.export.records.source_codes import build_encoding

    file_format = file_format or infer_format(Path(output))
    if file_format in RECORD_FORMATS:
        sources = replace(sources, options=replace(sources.options, keep_source_records=True))
    else:
        file_format = "csv"
    encoding = build_encoding(source_code or "", marc_tag)
    batch_input = replace(load_input(replace(sources, added_schemes=added_schemes)), encoding=encoding)
    with show_progress_bar() as progress:
        report_lines = sort_documents(batch_input, settings, choice, output, top, progress, file_format)
    click.echo("\n".join(report_lines), err=True)
