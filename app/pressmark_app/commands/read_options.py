"""The options and the import report that all commands that read documents share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pressmark.errors import PressmarkError

if TYPE_CHECKING:
    from pressmark.label_matching.added_schemes import SchemeRequest
    from pressmark.readers import Report

PATH = click.Path(path_type=Path, readable=False)
label_language_option = click.option(
    "--label-language",
    metavar="CODE",
    callback=lambda _context, _option, code: "" if code == "auto" else code,
    help="The language of the categories' labels. By default, or with auto, that of the documents.",
)
single_label_option = click.option(
    "--single-label/--multi-label", default=None, help="Assign one category, as for a class scheme, or several."
)
lock_option = click.option(
    "--lock/--unlock", "locked", default=None, help="Add no categories to the taxonomy; the default if it has URIs."
)
source_code_option = click.option(
    "--source-code", metavar="CODE", help="The code of the vocabulary in written records, such as MARC $2."
)
marc_tag_option = click.option(
    "--marc-tag",
    default="",
    metavar="TAG",
    help="The MARC field for --source-code, such as 655 or 084; by default 650.",
)


def _parse_scheme_requests(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> tuple[SchemeRequest, ...]:
    from pressmark.label_matching.added_schemes import SchemeRequest

    requests = []
    for value in values:
        name, separator, path = value.partition("=")
        if not name.strip() or (separator and not path):
            raise click.BadParameter(f"{value!r} is neither NAME nor NAME=TAXONOMY")
        # A shell does not expand ~ after the equals sign.
        requests.append(SchemeRequest(name.strip(), Path(os.path.expanduser(path)) if path else None))  # noqa: PTH111
    return tuple(requests)


add_scheme_option = click.option(
    "--add-scheme",
    "added_schemes",
    multiple=True,
    callback=_parse_scheme_requests,
    metavar="NAME[=TAXONOMY]",
    help="A further scheme, such as LCC beside LCSH, optionally with its taxonomy. May be repeated.",
)


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate `command` with the options for reading documents, which it receives as `read_options`."""

    @click.option(
        "--profile",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Your own mapping of XML or SGML elements or JSON keys, as the import dialog saves it.",
    )
    @click.option("--folders-as-labels", is_flag=True, help="Take the names of subfolders as categories.")
    @click.option("--ead-components", is_flag=True, help="Read a finding aid as one document for each component.")
    @click.option("--no-ocr", is_flag=True, help="Do not read the text of scans and images.")
    @click.option(
        "--omit-marc",
        "omitted_tags",
        multiple=True,
        metavar="TAGS",
        help="Leave out these MARC fields, such as 500,59X.",
    )
    @wraps(command)
    def wrapper(
        *,
        profile: Path | None,
        folders_as_labels: bool,
        ead_components: bool,
        no_ocr: bool,
        omitted_tags: tuple[str, ...],
        **kwargs: Any,
    ) -> None:
        from pressmark.readers import OcrMode, ReadOptions, load_profile, parse_marc_tags

        try:
            omitted_marc_tags = parse_marc_tags(",".join(omitted_tags))
        except PressmarkError as error:
            raise click.BadParameter(str(error), param_hint="--omit-marc") from error
        read_options = ReadOptions(
            profile=load_profile(profile) if profile else None,
            directories_as_labels=folders_as_labels,
            ead_components=ead_components,
            omitted_marc_tags=omitted_marc_tags,
            ocr=OcrMode.OFF if no_ocr else OcrMode.IMMEDIATE,
        )
        command(read_options=read_options, **kwargs)

    return wrapper


def print_report(report: Report) -> None:
    """Print `report` on standard error: skipped and repaired input first, then the totals."""
    click.echo("\n".join(report.format_lines()), err=True)
