"""Parser for taxonomy tables: flat, with a parent, level or path column, or with one column per level."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from pressmark.progress import Progress
from pressmark.readers.parsers.tables import Table, normalize_column_name
from pressmark.readers.sources.source import ReadError
from pressmark.readers.taxonomies.builder import PROGRESS_INTERVAL, deduplicate_names, summarize_names
from pressmark.readers.taxonomies.category_paths import (
    CategoryPath,
    assign_path_ids,
    include_ancestors,
    iter_paths_from_levels,
    parse_paths,
)
from pressmark.readers.taxonomies.columns import DOCUMENT_COLUMNS, NULL_PARENT_VALUES, ColumnLayout
from pressmark.readers.taxonomies.label_selector import (
    CategoryLabels,
    LabelSelector,
    TaggedText,
    build_text_statements,
    normalize_name,
)
from pressmark.readers.taxonomies.statements import SCOPE_NOTE, Statement, encode_statements
from pressmark.taxonomy import PATH_SEPARATOR, Category
from pressmark.utils.cell_escaping import split_values
from pressmark.utils.label_normalization import is_uri, normalize_integer, normalize_label

_FALSE_VALUES = {"", "no", "n", "false", "0", "-"}
_CATCH_ALL = re.compile(r"(?i)general(?: works)?|others?|misc(?:\.|ellaneous|ellany)?|various")


def parse_category_table(
    table: Table, columns: ColumnLayout, language: str, warnings: list[str], progress: Progress
) -> Iterator[Category]:
    """Yield the categories of `table`, labelled in `language`.

    Raises ReadError for a table of documents, a non-numeric level or an ambiguous parent.
    """
    if (
        DOCUMENT_COLUMNS & set(map(normalize_column_name, table.header))
        and not {"parent", "level", "path"} & columns.roles.keys()
    ):
        raise ReadError("this is a table of documents, not of categories")
    parser = _CategoryTableParser(table, columns, language, warnings)
    yield from parser.implicit_categories
    parents, notes, aliases = parser.get_parents(), parser.get_scope_notes(), parser.get_cells("alias")
    deprecated, never_suggest, successors = (
        parser.get_deprecated_flags(),
        parser.get_cells("never"),
        parser.get_cells("successor"),
    )
    if unnamed_lines := [
        str(line) for line, category_id in zip(table.lines, parser.ids, strict=True) if not category_id
    ]:
        warnings.append(f"Rows with neither an id nor a label were left out, at line {summarize_names(unnamed_lines)}.")
    for row, (category_id, names) in enumerate(zip(parser.ids, parser.names, strict=True)):
        if not row % PROGRESS_INTERVAL:
            progress.report(row / len(table.rows))
        if category_id:
            yield Category(
                category_id,
                names.label or parser.notations[row] or category_id,
                parents[row],
                names.synonyms,
                parser.notations[row],
                notes[row],
                deprecated[row],
                parser.resolve_reference(successors[row], row) if successors[row] else "",
                never_suggest[row].lower() not in _FALSE_VALUES,
                deduplicate_names((*names.aliases, *_split_cell(aliases[row]))) if aliases[row] else names.aliases,
                names.language,
                parser.build_statements(row),
            )


class _CategoryTableParser:
    """Derives ids, labels and parents from a table. `ids`, `names` and `notations` have one entry per row."""

    def __init__(self, table: Table, columns: ColumnLayout, language: str, warnings: list[str]) -> None:
        self._table, self._columns, self._warnings = table, columns, warnings
        tags = (tag for column, tag in columns.roles.get("label", ()) for row in table.rows[:2000] if row[column])
        self._selector = LabelSelector(language, tags, warnings)
        self._has_language_tags = any(tag for role in columns.roles.values() for _, tag in role)
        self.notations = self.get_cells("notation")
        self.names = self._select_labels()
        self.ids = [
            _strip_uri_brackets(cell) or notation
            for cell, notation in zip(self.get_cells("id"), self.notations, strict=True)
        ]
        self.implicit_categories: list[Category] = []  # ancestors that have no row
        self._parent_ids: list[str] = []
        self._codes_by_path: dict[CategoryPath, str] = {}  # filled if the level columns have code columns
        if "parent" not in columns.roles and (columns.levels or "path" in columns.roles):
            self._link_by_path()
        elif "parent" not in columns.roles and "level" in columns.roles:
            self._link_by_level()
        else:
            self._derive_ids_from_labels()

    def get_cells(self, role: str) -> list[str]:
        column = self._columns.get_index(role)
        return [""] * len(self._table.rows) if column is None else [row[column] for row in self._table.rows]

    def _get_tagged_cells(self, row: list[str], role: str) -> list[TaggedText]:
        return [(row[column], tag) for column, tag in self._columns.roles.get(role, ()) if row[column]]

    def _get_labels(self, row: list[str]) -> list[TaggedText]:
        return [(normalize_name(cell), tag) for cell, tag in self._get_tagged_cells(row, "label")]

    def _select_labels(self) -> list[CategoryLabels]:
        if len(self._columns.roles.get("label", ())) < 2 and "synonym" not in self._columns.roles:
            tag = next((tag for _, tag in self._columns.roles.get("label", ())), "")
            return [CategoryLabels(normalize_name(label), (), (), tag) for label in self.get_cells("label")]
        names = []
        for row in self._table.rows:
            synonyms = self._get_synonyms(row)
            preferred = self._get_labels(row)
            labels = self._selector.select_labels("", preferred, synonyms)
            if not preferred and "label" not in self._columns.roles:  # the label comes from the path
                labels = CategoryLabels("", deduplicate_names((labels.label, *labels.synonyms)), labels.aliases)
            names.append(labels)
        return names

    def _get_synonyms(self, row: list[str]) -> list[TaggedText]:
        return [
            (normalize_name(text), tag)
            for cell, tag in self._get_tagged_cells(row, "synonym")
            for text in _split_cell(cell)
        ]

    def build_statements(self, row_index: int) -> str:
        """Return the encoded labels and notes of a row in all languages; "" if no column has a language tag."""
        row = self._table.rows[row_index]
        if not self._has_language_tags or not (preferred := self._get_labels(row)):
            return ""
        notes = [Statement(SCOPE_NOTE, *note) for note in self._get_tagged_cells(row, "note")]
        return encode_statements(build_text_statements(preferred, self._get_synonyms(row), notes))

    def get_deprecated_flags(self) -> list[bool]:
        if "deprecated" in self._columns.roles:
            return [cell.lower() not in _FALSE_VALUES for cell in self.get_cells("deprecated")]
        if any(name.startswith("label_") for name in self._table.header) and "uri" in self._table.header:
            return [not names.label for names in self.names]  # Annif marks deprecation by an empty label
        return list(map(bool, self.get_cells("successor")))

    def get_scope_notes(self) -> list[str]:
        if "note" not in self._columns.roles:
            return self.get_cells("note")
        return [self._selector.select_text(self._get_tagged_cells(row, "note")) for row in self._table.rows]

    def _derive_ids_from_labels(self) -> None:
        """Use the label as the id of rows without one; a catch-all such as "General" is qualified by its parent."""
        if not all(self.ids):
            for row, (names, parent) in enumerate(zip(self.names, self.get_cells("parent"), strict=True)):
                is_catch_all = parent and _CATCH_ALL.fullmatch(names.label)
                self.ids[row] = self.ids[row] or (parent + PATH_SEPARATOR if is_catch_all else "") + names.label

    def _link_by_level(self) -> None:
        """Derive parents from the level column.

        An empty level means 0 only if the first row's is empty; otherwise that row would adopt all following rows.
        """
        names = [category_id or names.label for category_id, names in zip(self.ids, self.names, strict=True)]
        named_rows = [row for row in zip(names, self.get_cells("level"), self._table.lines, strict=True) if row[0]]
        entries = []
        for name, cell, line in named_rows:
            if not (level_match := re.search(r"\d{1,9}", cell if named_rows[0][1] else cell or "0")):
                raise ReadError(f"the level must be a number, not {repr(cell[:40]) if cell else 'empty'}", line)
            entries.append((int(level_match[0]), name))
        path_iterator = iter_paths_from_levels(entries)
        paths = [next(path_iterator) if name else () for name in names]
        self._apply_paths(paths, assign_path_ids(include_ancestors(paths)))

    def _link_by_path(self) -> None:
        """Derive parents from the path column or the level columns."""
        paths, path_ids = (
            (list(self._iter_level_paths()), {}) if self._columns.levels else parse_paths(self.get_cells("path"))
        )
        for row, (path, names) in enumerate(zip(paths, self.names, strict=True)):
            self.names[row] = names._replace(label=names.label or "".join(path[-1:]))
        # If paths exclude the row's own label, siblings share a path: append the label.
        labels_by_path: dict[CategoryPath, set[str]] = {}
        for path, names in zip(paths, self.names, strict=True):
            labels_by_path.setdefault(path, set()).add(names.label)
        if any(len(path_labels) > 1 for path_labels in labels_by_path.values()) or any(labels_by_path.get((), ())):
            for row, (path, names) in enumerate(zip(paths, self.names, strict=True)):
                paths[row] += (names.label,) * (path[-1:] != (names.label,))
        all_paths = include_ancestors(paths)
        if len(set(self._codes_by_path.values())) < len(self._codes_by_path):  # codes restart under each parent
            self._codes_by_path = {}
        self.notations = [
            notation or self._codes_by_path.get(path, "") for notation, path in zip(self.notations, paths, strict=True)
        ]
        if self._columns.levels:
            self._apply_paths(
                paths,
                self._assign_ids_by_name([path for path in all_paths if path not in self._codes_by_path])
                | self._codes_by_path,
            )
        else:
            self._apply_paths(paths, assign_path_ids(all_paths) | path_ids)

    def _apply_paths(self, paths: list[CategoryPath], ids: dict[CategoryPath, str]) -> None:
        """Set each row's id and parent from its path, and create the ancestors that have no row."""
        ids |= {path: category_id for path, category_id in zip(paths, self.ids, strict=True) if category_id and path}
        self.ids = [category_id or ids.get(path, "") for category_id, path in zip(self.ids, paths, strict=True)]
        self._parent_ids = [ids.get(path[:-1], "") for path in paths]
        explicit_paths = set(paths)
        for path in include_ancestors(paths):
            if path not in explicit_paths:
                parents = deduplicate_names([ids.get(path[:-1], "")])
                self.implicit_categories.append(
                    Category(ids[path], path[-1], parents, notation=self._codes_by_path.get(path, ""))
                )

    def _iter_level_paths(self) -> Iterator[CategoryPath]:
        """Yield each row's path from the level columns; leading empty cells inherit from the previous row."""
        level_names: list[str] = []
        spellings: dict[tuple[CategoryPath, str], str] = {}  # first spelling of each parent, which every row repeats
        for row in self._table.rows:
            cells = [normalize_name(row[column]) for column in self._columns.levels]
            blank_count = next((column for column, cell in enumerate(cells) if cell), 0)
            level_names = level_names[:blank_count] + [""] * (blank_count - len(level_names)) + cells[blank_count:]
            path: CategoryPath = ()
            for level, name in zip(self._columns.levels, level_names, strict=True):
                if name:
                    path += (spellings.setdefault((path, normalize_label(name)), name),)
                    if level in self._columns.level_codes and (code := row[self._columns.level_codes[level]]):
                        self._codes_by_path.setdefault(path, code)
            yield path

    def _assign_ids_by_name(self, paths: list[CategoryPath]) -> dict[CategoryPath, str]:
        """Return an id per path, merging a term that occurs under several parents into one category.

        A term is not merged if it is a catch-all, is its own ancestor, or has different children in each position.
        """
        child_names: dict[CategoryPath, set[str]] = {path: set() for path in [(), *paths]}
        for path in paths:
            child_names.setdefault(path[:-1], set()).add(path[-1])
        paths_by_name: dict[str, list[CategoryPath]] = {}
        for path in paths:
            paths_by_name.setdefault(path[-1], []).append(path)
        ids, merged_names = assign_path_ids(paths), []
        for name, name_paths in paths_by_name.items():
            has_same_children = len({frozenset(child_names[path]) for path in name_paths if child_names[path]}) < 2
            if (
                name_paths[1:]
                and has_same_children
                and not _CATCH_ALL.fullmatch(name)
                and all(name not in path[:-1] for path in name_paths)
            ):
                ids |= dict.fromkeys(name_paths, name)
                merged_names.append(name)
        if merged_names and not all(self.ids):
            self._warnings.append(
                f"A term that stands under several parents is one category: {summarize_names(merged_names)}."
            )
        return ids

    def get_parents(self) -> list[tuple[str, ...]]:
        if self._parent_ids:
            return [(parent,) if parent else () for parent in self._parent_ids]
        parents = [
            self._resolve_references(cell, row) if cell else () for row, cell in enumerate(self.get_cells("parent"))
        ]
        if "narrower" in self._columns.roles:
            parents_by_child: dict[str, list[str]] = {}
            for row, cell in enumerate(self.get_cells("narrower")):
                for child in self._resolve_references(cell, row) if cell else ():
                    parents_by_child.setdefault(child, []).append(self.ids[row])
            for row, category_id in enumerate(self.ids):
                if category_id in parents_by_child:
                    parents[row] = deduplicate_names((*parents[row], *parents_by_child.pop(category_id)))
            if parents_by_child:
                undefined = summarize_names([*parents_by_child])
                self._warnings.append(f"Narrower terms that the file does not define were left out: {undefined}.")
        return parents

    def _resolve_references(self, cell: str, row: int) -> tuple[str, ...]:
        """Return the ids that `cell` references by id, notation or label, separated by bars, semicolons or commas."""
        if cell in self._id_set or ("|" not in cell and self._is_known(cell)):
            return (self.resolve_reference(cell, row),)
        if (number := normalize_integer(cell)) != cell and (self._is_known(number) or number in NULL_PARENT_VALUES):
            return self._resolve_references(number, row)
        if cell.lower() in NULL_PARENT_VALUES:
            return ()
        for parts in () if "|" in cell else (cell.split(","), cell.split()):
            if all(self._is_known(part.strip()) for part in parts if part.strip()):
                return deduplicate_names(self.resolve_reference(part.strip(), row) for part in parts if part.strip())
        return deduplicate_names(self.resolve_reference(part, row) for part in _split_cell(cell))

    def _is_known(self, name: str) -> bool:
        return name in self._id_set or normalize_label(name) in self._rows_by_name

    def resolve_reference(self, name: str, row: int) -> str:
        """Return the id that `name` refers to from row index `row`. Raises ReadError if it is ambiguous."""
        if name in self._id_set:
            return name
        rows = [other for other in self._rows_by_name.get(normalize_label(name), ()) if other != row]
        if len({self.ids[other] for other in rows}) > 1:
            line = self._table.lines[row]
            raise ReadError(f"{name!r} is the name of several categories; give the id of the one that is meant", line)
        if rows:
            return self.ids[rows[0]]
        return (
            number if (number := normalize_integer(name)) in self._id_set else normalize_name(_strip_uri_brackets(name))
        )

    @cached_property
    def _id_set(self) -> set[str]:
        return set(self.ids)

    @cached_property
    def _rows_by_name(self) -> Mapping[str, list[int]]:
        rows_by_name: dict[str, list[int]] = {}
        for names in ([names.label for names in self.names], self.notations, self.ids):
            column_rows: dict[str, list[int]] = {}
            for row, name in enumerate(names):
                if name:
                    column_rows.setdefault(normalize_label(name), []).append(row)
            rows_by_name |= column_rows
        return rows_by_name


def _split_cell(cell: str) -> list[str]:
    values = split_values(cell)
    if len(values) == 1:
        values = re.split(r"[;\n]", values[0])
    return [value.strip() for value in values if value.strip()]


def _strip_uri_brackets(identifier: str) -> str:
    is_bracketed = identifier.startswith("<") and identifier.endswith(">") and is_uri(identifier)
    return identifier[1:-1] if is_bracketed else identifier
