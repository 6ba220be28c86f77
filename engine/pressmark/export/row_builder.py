"""Builds table rows from documents and their labels, for `pressmark export` and `pressmark sort`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from pressmark.documents import Document
from pressmark.export.options import NAME_KINDS, ExportOptions
from pressmark.numeric.array_types import BoolArray, IntArray
from pressmark.progress import Progress
from pressmark.suggestions import Explanation, Suggestions
from pressmark.taxonomy import Taxonomy
from pressmark.utils.cell_escaping import escape_formula, join_values

type Cell = str | float

SCHEME_COLUMN = "scheme"
_NAME_COLUMNS = {"id": "category_id", "label": "category", "path": "path", "notation": "notation"}
_PLURALS = {"category": "categories", "probability": "probabilities"}
_COMPONENT_MEASURES = ("score", "weight", "contribution")
_CONTEXT_MEASURES = ("contribution",)
_BROADER_COLUMNS = ("broader_id", "broader", "broader_probability")
_PROGRESS_INTERVAL = 1000  # documents


class LabelEntry(NamedTuple):
    """One label or suggestion of a document."""

    category_id: str
    origin: str
    assigned: bool
    probability: float | None
    broader: bool  # `probability` is that of the category's whole subtree, which has no explanation
    explanation: Explanation | None = None


class ExportedDocument(NamedTuple):
    id: str
    title: str
    source: str
    details: Mapping[str, Cell]  # column -> value, repeated in each of the document's rows
    entries: Sequence[LabelEntry]


class RowBuilder:
    """Converts ExportedDocuments to rows with the columns of `header`.

    The columns are id, title and source; the entry's category names, probability, assigned and, if `include_origin`,
    origin; `detail_columns`; and the measures of `parts`. `parts` maps the name of an explanation's part to whether
    it is a component. A component has a score, a weight and a contribution; any other part only a contribution.
    A `scheme_name` is added as the last column.
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        options: ExportOptions,
        detail_columns: Sequence[str],
        parts: Mapping[str, bool],
        *,
        include_origin: bool = True,
        scheme_name: str = "",
    ) -> None:
        self._scheme_cells = (scheme_name,) if scheme_name else ()
        self._taxonomy, self._options = taxonomy, options
        self._detail_columns, self._include_origin = detail_columns, include_origin
        self._name_kinds = [kind for kind in NAME_KINDS if kind in options.names]
        self.get_name_cells = cache(self._build_name_cells)

        measure_columns: list[str] = []
        self._measures_by_part: dict[str, list[tuple[int, str]]] = {}  # (index in measure_columns, measure)
        for name, is_component in parts.items():
            measures = _COMPONENT_MEASURES if is_component else _CONTEXT_MEASURES
            self._measures_by_part[name] = list(enumerate(measures, len(measure_columns)))
            measure_columns += [f"{name}_{measure}" for measure in measures]
        self._measure_count = len(measure_columns)

        entry_columns = [*(_NAME_COLUMNS[kind] for kind in self._name_kinds), "probability", "assigned"]
        if include_origin:
            entry_columns.append("origin")
        self._assigned_index = entry_columns.index("assigned")
        self._empty_entry_cells: tuple[Cell, ...] = tuple(
            "no" if column == "assigned" else "" for column in (*entry_columns, *measure_columns)
        )
        if options.row_per == "document":
            entry_columns = [_PLURALS.get(column, f"{column}s") for column in entry_columns if column != "assigned"]
        self._entry_column_count = len(entry_columns)
        self.header: tuple[str, ...] = ("id", "title", "source", *entry_columns, *detail_columns, *measure_columns)
        self.header += (SCHEME_COLUMN,) if scheme_name else ()

    def build_rows(self, document: ExportedDocument) -> list[tuple[Cell, ...]]:
        """Return one row per entry of `document`, or a single row if it has none or `row_per` is "document"."""
        entry_rows = [self._build_entry_cells(entry) for entry in document.entries] or [self._empty_entry_cells]
        if self._options.row_per == "document":
            columns = list(zip(*entry_rows, strict=True))
            del columns[self._assigned_index]
            entry_rows = [tuple(map(self._join_column, columns))]
        details = [document.details.get(column, "") for column in self._detail_columns]
        split = self._entry_column_count
        return [
            (
                document.id,
                document.title,
                document.source,
                *cells[:split],
                *details,
                *cells[split:],
                *self._scheme_cells,
            )
            for cells in entry_rows
        ]

    def format_cell(self, cell: Cell) -> str:
        """Return text unchanged, and a number with four decimals."""
        if isinstance(cell, str):
            return cell
        return f"{cell:.4f}".replace(".", ",") if self._options.decimal_comma else f"{cell:.4f}"

    def format_csv_rows(self, rows: Iterable[Sequence[Cell]]) -> Iterator[list[str]]:
        """Yield `rows` as text for a CSV file, with formula-like text escaped."""
        for row in rows:
            yield [cell and escape_formula(cell) if isinstance(cell, str) else self.format_cell(cell) for cell in row]

    def _build_name_cells(self, category_id: str) -> tuple[str, ...]:
        category = self._taxonomy[category_id]
        names = {
            "id": category.id,
            "label": category.label,
            "path": self._taxonomy.format_path(category_id),
            # If the notation is the only name column, a category without one would be blank.
            "notation": category.notation or (category.id if self._name_kinds == ["notation"] else ""),
        }
        return tuple(names[kind] for kind in self._name_kinds)

    def _build_entry_cells(self, entry: LabelEntry) -> tuple[Cell, ...]:
        probability = "" if entry.probability is None else entry.probability
        cells = (*self.get_name_cells(entry.category_id), probability, "yes" if entry.assigned else "no")
        if self._include_origin:
            cells += (entry.origin,)
        if not self._measure_count:
            return cells
        measure_cells: list[Cell] = [""] * self._measure_count
        for part in entry.explanation.parts if entry.explanation else ():
            for index, measure in self._measures_by_part.get(part.name, ()):
                if (value := getattr(part, measure)) is not None:
                    measure_cells[index] = value
        return *cells, *measure_cells

    def _join_column(self, column: Sequence[Cell]) -> Cell:
        """Return one cell for all of a document's values in a column; a single number stays a number."""
        if len(column) == 1 and not isinstance(column[0], str):
            return column[0]
        return join_values(map(self.format_cell, column)) if column.count("") < len(column) else ""


def build_sort_rows(
    documents: Sequence[Document], suggestions: Suggestions, top: int | None, progress: Progress, scheme_name: str = ""
) -> tuple[Sequence[str], Iterator[list[tuple[str, ...]]]]:
    """Return the header of `pressmark sort`, and the CSV rows of each of `documents`, the rows of `suggestions`.

    Each document lists its `top` best categories; if `top` is None, the assigned ones, or else the best one.
    """
    taxonomy = suggestions.taxonomy
    options = ExportOptions(row_per="label", names=("id", "label", "path"))
    builder = RowBuilder(taxonomy, options, _BROADER_COLUMNS, {}, include_origin=False, scheme_name=scheme_name)
    scheme_cells = (escape_formula(scheme_name),) if scheme_name else ()

    # The rows bypass `build_rows`, so that each text is escaped once and not once per row.
    @cache
    def get_names(category_index: int) -> tuple[str, ...]:
        return tuple(map(escape_formula, builder.get_name_cells(taxonomy.categories[category_index].id)))

    mask = _select_entries(suggestions, top)
    indptr = np.concatenate([[0], np.cumsum(mask)])[suggestions.indptr].tolist()
    category_indices, probabilities, is_assigned = (
        values[mask].tolist() for values in (suggestions.categories, suggestions.probabilities, suggestions.assigned)
    )
    broader_indices, broader_probabilities = suggestions.broader.tolist(), suggestions.broader_probabilities.tolist()

    def build_document_rows(row: int, item: tuple[Document, tuple[int, int]]) -> list[tuple[str, ...]]:
        if row % _PROGRESS_INTERVAL == 0:
            progress.report(row / len(documents), "Writing")
        document, bounds = item
        prefix = escape_formula(document.id), escape_formula(document.title), escape_formula(document.source)
        suffix = ("", "", "", *scheme_cells)
        if broader_indices[row] >= 0:
            suffix = (*get_names(broader_indices[row])[:2], f"{broader_probabilities[row]:.4f}", *scheme_cells)
        return [
            (
                *prefix,
                *get_names(category_indices[i]),
                f"{probabilities[i]:.4f}",
                "yes" if is_assigned[i] else "no",
                *suffix,
            )
            for i in range(*bounds)
        ] or [(*prefix, "", "", "", "", "no", *suffix)]

    return builder.header, starmap(build_document_rows, enumerate(zip(documents, pairwise(indptr), strict=True)))


def _select_entries(suggestions: Suggestions, top: int | None) -> BoolArray:
    """Return a mask over the entries of `suggestions`; see `build_sort_rows` for `top`."""
    row_indices = np.repeat(np.arange(len(suggestions)), np.diff(suggestions.indptr))
    ranks: IntArray = np.arange(len(row_indices)) - suggestions.indptr[row_indices]
    if top is not None:
        return ranks < top
    is_unassigned: BoolArray = np.bincount(row_indices[suggestions.assigned], minlength=len(suggestions)) == 0
    mask: BoolArray = suggestions.assigned | (is_unassigned[row_indices] & (ranks == 0))
    return mask
