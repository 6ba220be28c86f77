import click
import pytest
from click.testing import CliRunner

from pressmark_app.commands.training_options import add_training_options


@pytest.mark.parametrize("method", ["meaning", "Meaning"])
def test_meaning_method_enables_embeddings_case_insensitively(method):
    @click.command()
    @click.option("--train", "split_paths", multiple=True)
    @add_training_options
    def print_options(sources, settings, choice):
        click.echo(f"{choice.method} {settings.meaning}")

    assert CliRunner().invoke(print_options, ["--sample", "--method", method]).output == "meaning True\n"
