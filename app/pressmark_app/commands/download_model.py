"""`pressmark download-model`."""

import click

from pressmark_app.commands.progress_bar import show_progress_bar


@click.command("download-model")
def download_model() -> None:
    """Fetch the model for --meaning (23 MB) from huggingface.co, once."""
    from pressmark.embeddings import model_files

    with show_progress_bar() as progress:
        model_directory = model_files.download_model(progress)
    click.echo(f"The model is in {model_directory}", err=True)
