"""The options of an export: content, columns and file format."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from pressmark.errors import PressmarkError
from pressmark.export.csv_writer import STANDARD_OUTPUT
from pressmark.utils.validation import convert_string_tuples, require_choice

SUGGESTED = "suggested"
LABEL_KINDS = ("confirmed", "accepted", SUGGESTED)  # "confirmed" includes imported labels
NAME_KINDS = ("id", "label", "path", "notation")
LAYOUTS = ("label", "document")
MARC_SUFFIXES = {"marc": ".mrc", "marcxml": ".xml", "mrk": ".mrk"}  # by format
MARC_FORMATS = tuple(MARC_SUFFIXES)
RECORD_FORMATS = (*MARC_FORMATS, "records")  # these write the labels into the documents' records
DIRECTORY_FORMATS = ("folders", "records")
FORMATS = ("csv", "xlsx", "folders", *RECORD_FORMATS)
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
_FORMATS_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **{f".{name}": name for name in ("xlsx", "xls", "ods", "pressmark", *MARC_FORMATS)},
    **{suffix: name for name, suffix in MARC_SUFFIXES.items()},
}


@dataclass(frozen=True)
class ExportOptions:
    """Export options. Construction raises PressmarkError for an invalid value."""

    format: str = "csv"
    labels: tuple[str, ...] = ("confirmed", "accepted")
    top: int | None = None  # suggestions per document; None lists the assigned ones, or else the best
    row_per: str = "label"
    names: tuple[str, ...] = ("id", "label", "path")  # one column per entry
    details: bool = True  # author, date, shelfmark, ISBN and extra details, where documents have them
    components: bool = False  # add each component's score, weight and contribution
    delimiter: str = ","
    decimal_comma: bool = False  # for CSV files that go to a spreadsheet which expects one
    all_schemes: bool = True  # false exports only the scheme that the Project object stands for

    def __post_init__(self) -> None:
        convert_string_tuples(self, "labels", "names")
        _check_choices([self.format], FORMATS, "Format")
        _check_choices(self.labels, LABEL_KINDS, "Labels")
        _check_choices([self.row_per], LAYOUTS, "One row for each")
        _check_choices(self.names, NAME_KINDS, "Names")
        if self.delimiter not in DELIMITERS.values():
            raise PressmarkError(f"The delimiter must be a {' or '.join(DELIMITERS)}, not {self.delimiter!r}.")
        if not self.labels:
            raise PressmarkError("Choose at least one kind of label to export.")
        if not self.names:
            raise PressmarkError("Choose at least one way to name the categories.")
        if self.top is not None and self.top < 1:
            raise PressmarkError("The number of suggestions must be 1 or more.")


def infer_format(path: Path, default: str = "csv") -> str:
    """Return the format that the suffix of `path` denotes, or `default` if it denotes none of FORMATS."""
    format_name = _FORMATS_BY_SUFFIX.get(path.suffix.lower(), default)
    return format_name if format_name in FORMATS else default


def require_matching_suffix(format_name: str, path: Path) -> None:
    """Raise PressmarkError if the suffix of `path` denotes a different format than `format_name`."""
    suffix = path.suffix.lower()
    if _FORMATS_BY_SUFFIX.get(suffix, format_name) != format_name:
        raise PressmarkError(f"The format {format_name!r} contradicts the suffix {suffix} of {path.name}.")


def require_file_output(format_name: str, output: Path | str) -> None:
    if str(output) == STANDARD_OUTPUT and format_name != "csv":
        raise PressmarkError("Only CSV can go to standard output.")


def _check_choices(values: Iterable[str], choices: Collection[str], option_name: str) -> None:
    for value in values:
        require_choice(value, choices, option_name)
