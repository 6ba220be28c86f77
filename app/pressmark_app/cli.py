"""The `pressmark` command. Qt is loaded only to open the window."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from pressmark.errors import PressmarkError

# Command name -> "module.function" in `commands`. Modules are imported on demand, to keep start-up fast.
_COMMANDS = {
    "open": "open_window.open_window",
    "sort": "sort.sort",
    "evaluate": "evaluate.evaluate",
    "inspect": "inspect.inspect",
    "import": "import_project.import_project",
    "export": "export_project.export_project",
    "download-model": "download_model.download_model",
}


class _LazyGroup(click.Group):
    """A command group that imports commands lazily, defaults to `open` and reports errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module, function = _COMMANDS[cmd_name].split(".")
        command: click.Command = getattr(import_module(f"pressmark_app.commands.{module}"), function)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_command = args and args[0] in (*_COMMANDS, "-h", "--help", "--version")
        return super().parse_args(ctx, args if has_command else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PressmarkError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("There is not enough memory for this job.") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pressmark", message="Pressmark %(version)s")
def pressmark() -> None:
    """Sort documents into a taxonomy, and see why.

    Without a command, the window opens: on a project, on files and folders, or with --sample on the sample collection.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A character outside the console's encoding must not raise UnicodeEncodeError.
        sys.stdout.reconfigure(errors="replace")
    pressmark(prog_name="pressmark")
