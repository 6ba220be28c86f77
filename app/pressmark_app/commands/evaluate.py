"""`pressmark evaluate`: compare every method."""

import json
from typing import TYPE_CHECKING

import click

from pressmark.settings import Choice, Settings
from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import PATH
from pressmark_app.commands.training_options import add_training_options, load_input

if TYPE_CHECKING:
    from pressmark.batch import BatchSources


@click.command()
@click.option("--test", "split_paths", multiple=True, type=PATH, metavar="PATH", help="Records only to measure on.")
@click.option("--keep-unlabelled", is_flag=True, help="Count a record without labels as being in no category.")
@click.option("--json", "as_json", is_flag=True, help="Write every figure as JSON.")
@add_training_options
def evaluate(sources: BatchSources, settings: Settings, choice: Choice, keep_unlabelled: bool, as_json: bool) -> None:
    """Compare every method; by cross-validation without --test."""
    import pressmark
    from pressmark.evaluation import report

    batch_input = load_input(sources)
    choice = choice.resolve_cardinality(batch_input.labelling.scheme)
    examples, test_examples = batch_input.split_examples(keep_unlabelled)
    with show_progress_bar() as progress:
        evaluation = pressmark.evaluate(
            examples, batch_input.taxonomy, test_examples if sources.split_paths else None, settings, choice, progress
        )
    if as_json:
        click.echo(json.dumps(report.build_json_report(evaluation)))
    else:
        click.echo("\n".join(report.format_text_report(evaluation, choice.method)))
