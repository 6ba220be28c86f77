"""The options and input loading that `sort` and `evaluate` share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pressmark_resources
from pressmark.errors import PressmarkError
from pressmark.method_catalog import METHODS, OPT_IN_SETTINGS
from pressmark.settings import OPTIONS, THRESHOLD_RULES, Choice, Settings
from pressmark.utils.gc_control import freeze_objects
from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import (
    PATH,
    add_read_options,
    label_language_option,
    lock_option,
    single_label_option,
)

if TYPE_CHECKING:
    from pressmark.batch import BatchInput, BatchSources
    from pressmark.readers import ReadOptions

_METAVARS = {"language": "CODE", "meaning_model": "FOLDER"}


def _parse_names(context: click.Context, option: click.Parameter, value: str) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in value.split(",") if name.strip())


def _parse_weights(context: click.Context, option: click.Parameter, value: str) -> dict[str, float]:
    try:
        pairs = (entry.split("=") for entry in _parse_names(context, option, value))
        return {name.strip(): float(weight) for name, weight in pairs}
    except ValueError:
        raise click.BadParameter("write it as in svm=2,knn=1") from None


def _make_setting_option(name: str, default: Any) -> Callable[[Any], Any]:
    """Return the click option for the field `name` of Settings."""
    option, flag = OPTIONS[name], f"--{name.replace('_', '-')}"
    if isinstance(default, bool):
        return click.option(
            f"{flag}/--no-{flag[2:]}" if default else flag, is_flag=True, default=default, help=option.help
        )
    if isinstance(default, tuple):
        choices = ", ".join(option.choices or ())
        return click.option(
            flag, default="", callback=_parse_names, metavar="A,B,...", help=f"{option.help} From: {choices}."
        )
    option_type = click.Choice(list(option.choices), case_sensitive=False) if option.choices else type(default)
    metavar = _METAVARS.get(name, None if option.choices else "N")
    return click.option(
        flag, type=option_type, default=default, show_default=bool(default), metavar=metavar, help=option.help
    )


_OPTIONS = [
    click.argument("paths", nargs=-1, type=PATH, metavar="PATH..."),
    click.option("--sample", is_flag=True, help="Use the sample collection and its taxonomy."),
    click.option("--taxonomy", type=PATH, metavar="FILE", help="The categories; without it, the labels make them."),
    label_language_option,
    click.option("--scheme", default="", metavar="NAME", help="The label scheme; by default the best match."),
    click.option("--method", metavar="NAME", help=f"One of {', '.join(METHODS)}.  [default: blend]"),
    click.option(
        "--weights", default="", callback=_parse_weights, metavar="A=N,...", help="Weigh the components by hand."
    ),
    click.option("--threshold", default="scut", show_default=True, metavar="RULE", help=f"{THRESHOLD_RULES}."),
    click.option("--min-precision", type=float, metavar="P", help="Assign only what is at least this often right."),
    single_label_option,
    lock_option,
    *(_make_setting_option(setting.name, setting.default) for setting in fields(Settings)),
]


def add_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate `command` with the shared options, which it receives as `sources`, `settings` and `choice`.

    `command` must declare its own option named `split_paths` (--train or --test), which goes into `sources`.
    """

    @wraps(command)
    def wrapper(
        *,
        paths: tuple[Path, ...],
        sample: bool,
        taxonomy: Path | None,
        label_language: str | None,
        scheme: str,
        read_options: ReadOptions,
        split_paths: tuple[Path, ...],
        method: str | None,
        threshold: str,
        min_precision: float | None,
        weights: dict[str, float],
        single_label: bool | None,
        locked: bool | None,
        **kwargs: Any,
    ) -> None:
        from pressmark.batch import BatchSources

        if sample:
            paths = (*paths, pressmark_resources.SAMPLE_DOCUMENTS)
            taxonomy = taxonomy or pressmark_resources.SAMPLE_TAXONOMY
        if not paths:
            raise click.UsageError("give files or folders, or --sample")
        try:
            method = (method or ("hand" if weights else "blend")).lower()
            if method in OPT_IN_SETTINGS:
                kwargs[OPT_IN_SETTINGS[method]] = True
            settings = Settings(**{name: kwargs.pop(name) for name in OPTIONS})
            choice = Choice(method, threshold.lower(), min_precision, weights, single_label)
        except PressmarkError as error:
            raise click.UsageError(str(error)) from error
        sources = BatchSources(
            paths, split_paths, taxonomy, scheme, label_language or settings.language, read_options, locked=bool(locked)
        )
        command(sources=sources, settings=settings, choice=choice, **kwargs)

    decorated = add_read_options(wrapper)
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def load_input(sources: BatchSources) -> BatchInput:
    """Return the loaded `sources`, and print the import report on standard error."""
    from pressmark.batch import load_batch_input

    with show_progress_bar() as progress:
        batch_input = load_batch_input(sources, progress)
    freeze_objects()  # the documents last to the end, so the collector need not walk them again
    click.echo("\n".join(batch_input.report_lines), err=True)
    return batch_input
