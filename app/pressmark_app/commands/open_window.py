"""`pressmark [PROJECT | PATH...]`: the window."""

import sys
from pathlib import Path

import click


@click.command("open")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path), metavar="[PROJECT | PATH...]")
@click.option("--sample", is_flag=True, help="Open the sample collection.")
def open_window(paths: tuple[Path, ...], sample: bool) -> None:
    """Open the window. The word `open` can be left out."""
    from pressmark_app.gui.launch import run_application

    sys.exit(run_application(list(paths), sample))
