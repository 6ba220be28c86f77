"""Parser for plain-text taxonomies with one label per line: flat, indented, numbered or written as paths."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pressmark.readers.parsers.tables import DECLARED_DELIMITER, normalize_column_name
from pressmark.readers.sources.source import ReadError
from pressmark.readers.taxonomies.builder import summarize_names
from pressmark.readers.taxonomies.category_paths import build_path_categories, iter_paths_from_levels, parse_paths
from pressmark.readers.taxonomies.columns import is_exact_taxonomy_column
from pressmark.readers.taxonomies.label_selector import normalize_name
from pressmark.readers.taxonomies.thesaurus import parse_printed_thesaurus
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import ODP_ROOT, split_label_path

MAX_LABEL_LENGTH = 400

_LINE_PREFIX = re.compile(r"[\s│├└─]*(?:(#{1,6}|[-*+•·◦▪–]+|\.(?: ?\.)*)\s+(?=\S)|(-+|\.{2,})(?=[^\W\d]))?")
_CODE_AND_LABEL = re.compile(r"((?=\S*\d)[A-Z\d][A-Z\d.-]{0,19}?|[A-Z]{1,3})[.):]?\s+(?:[-–—:]{1,2}\s+)?(\S.*)")
_ENUMERATED = re.compile(r"\(?(?:[IVXL]+|[ivxl]+|[A-Za-z]|\d{1,3})[.)]\s+(\S.*)")
_MARKED_HEADING = re.compile(r"\[([^\[\]]+)\]|(.*\S) ?:")
_RULE = re.compile(r"[-=_*~]{3,}")
_TITLE = re.compile(
    r"\b(?:subjects|headings|categories|classes|classification|taxonomy|thesaurus|vocabulary|list|outline|scheme"
    r"|topics|terms|keywords|systematik|schlagw\w+|sachgruppen|thésaurus|tesauro)\b|:$",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_EMPTY_ROW_CHARACTERS = ' \t,;"'
_HEADER_KEYS = ("label", "labels", "preflabel", "path")
_HEADER_KEYS_BELOW_TITLE = ("category", "categories", "subject", "subjects", "term", "terms", "topic", "topics", "name")
_HEADING_LEVEL_OFFSET = 7


def parse_outline(lines: Sequence[str], warnings: list[str]) -> list[Category]:
    """Return the categories in `lines`, appending to `warnings` if the first line is omitted as a title.

    Raises ReadError if a line exceeds MAX_LABEL_LENGTH.
    """
    entries = _drop_header(_parse_entries(_drop_sheet_preamble(_number_lines(lines))))
    if _starts_with_title(lines, entries):
        warnings.append(f"The first line was left out as a title: {summarize_names([entries[0][1]])}.")
        entries = entries[1:]
    return _build_categories(entries)


def parse_typed_outline(lines: Sequence[str]) -> list[Category]:
    """Like `parse_outline`, but no line is omitted as a title or header: a user may type "Topics" as a category."""
    return _build_categories(_parse_entries(_number_lines(lines), has_comments=False))


def _build_categories(entries: list[tuple[int, str]]) -> list[Category]:
    return parse_printed_thesaurus(entries) or _parse_coded_entries(entries) or _parse_named_entries(entries)


def _starts_with_title(lines: Sequence[str], entries: list[tuple[int, str]]) -> bool:
    """Return whether the first of `entries` is a title: it has no children, and differs in form from the others."""
    if len(entries) < 3 or entries[1][0] > entries[0][0]:
        return False
    title = entries[0][1]
    if not _has_numeric_code(title) and all(_has_numeric_code(name) for _, name in entries[1:]):
        return True
    stripped_lines = "\n".join(line.strip(_EMPTY_ROW_CHARACTERS) for line in lines).strip().split("\n")
    is_underlined = [bool(_RULE.fullmatch(line)) for line in stripped_lines]
    if not stripped_lines[0].endswith(title) or (stripped_lines[1] and not is_underlined[1]):
        return False
    return bool(_TITLE.search(title)) or (is_underlined[1] and not any(is_underlined[2:]))


def _has_numeric_code(name: str) -> bool:
    match = _CODE_AND_LABEL.fullmatch(name)
    return match is not None and not match[1].isalpha()


def _parse_coded_entries(entries: list[tuple[int, str]]) -> list[Category] | None:
    """Return the categories of `entries` if they start with distinct notations, else None.

    Among numeric notations a third of the entries may have none, as headings such as "Subclass HE" do.
    """
    levels, names = [level for level, _ in entries], [name for _, name in entries]
    matches = [_CODE_AND_LABEL.fullmatch(name) for name in names]
    codes = [match[1] if match else "" for match in matches]
    if all(codes):  # in a short list, leading capitals may be abbreviations, not notations: US history, EU law
        are_notations = len(codes) > 9 or any(len(code) == 1 or not code.isalpha() for code in codes)
    else:
        are_notations = sum(map(_has_numeric_code, names)) >= max(2, 2 * len(names) / 3)
    if len(names) < 2 or not are_notations:
        return None
    # In Dewey's summaries a class shares its number with its first division; the division gets it as its id.
    notations = [
        "" if codes[index + 1 : index + 2] == [code] and levels[index + 1] > levels[index] else code
        for index, code in enumerate(codes)
    ]
    ids = [notation or name for notation, name in zip(notations, names, strict=True)]
    if len(set(ids)) < len(ids):
        return None
    labels = [match[2] if match else name for match, name in zip(matches, names, strict=True)]
    return [
        category if notation else replace(category, notation="")
        for category, notation in zip(_build_coded_categories(levels, ids, labels), notations, strict=True)
    ]


def _parse_named_entries(entries: list[tuple[int, str]]) -> list[Category]:
    levels, names = [level for level, _ in entries], [name for _, name in entries]
    if len(set(levels)) > 1:
        if len(enumerated := [match[1] for name in names if (match := _ENUMERATED.fullmatch(name))]) == len(names):
            entries = list(zip(levels, enumerated, strict=True))  # I., A., 1. restart under each heading
        return _build_nested_categories(entries)
    if _are_paths(names):
        return build_path_categories(*parse_paths(names))
    return [Category(name, name) for name in names]


def _build_nested_categories(entries: list[tuple[int, str]]) -> list[Category]:
    """Return the categories of indented names, without the markup of YAML keys and of Lightroom's keyword lists."""
    category_entries: list[tuple[int, str]] = []
    synonyms: dict[str, list[str]] = {}
    for (level, name), (next_level, _) in zip(entries, [*entries[1:], entries[-1]], strict=True):
        if name[0] + name[-1] == "{}" and category_entries and level > category_entries[-1][0]:
            synonyms.setdefault(category_entries[-1][1], []).append(name[1:-1])
        elif next_level > level and (heading := _MARKED_HEADING.fullmatch(name)):
            category_entries.append((level, heading[1] or heading[2]))
        else:
            category_entries.append((level, name))
    return [
        replace(category, synonyms=tuple(synonyms[category.label])) if category.label in synonyms else category
        for category in build_path_categories(iter_paths_from_levels(category_entries))
    ]


def _number_lines(lines: Sequence[str]) -> list[tuple[int, str]]:
    """Return (line number, line) for the lines that are neither blank nor a horizontal rule."""
    return [
        (line_number, line.expandtabs(8).rstrip())
        for line_number, line in enumerate(lines, 1)
        if line.strip(_EMPTY_ROW_CHARACTERS) and not _RULE.fullmatch(line.strip())
    ]


def _parse_entries(numbered_lines: list[tuple[int, str]], has_comments: bool = True) -> list[tuple[int, str]]:
    """Return (level, label) per line. Bullets and Markdown headings count as indentation if used throughout."""
    for line_number, line in numbered_lines:
        if len(line.strip()) > MAX_LABEL_LENGTH:
            raise ReadError(
                f"this is running text, not a taxonomy: a label has at most {MAX_LABEL_LENGTH} letters", line_number
            )
    prefixes = [_LINE_PREFIX.match(line) for _, line in numbered_lines]
    markers = [prefix[1] or prefix[2] or "" if prefix else "" for prefix in prefixes]
    heading_markers = {marker for marker in markers if marker.startswith("#")}
    other_markers = [marker for marker in markers if marker not in heading_markers]
    is_bulleted = sum(map(bool, other_markers)) > len(other_markers) / 3
    entries = []
    for (_, line), prefix, marker in zip(numbered_lines, prefixes, markers, strict=True):
        if marker in heading_markers:
            if is_bulleted or len(heading_markers) > 1:
                entries.append((len(marker) - _HEADING_LEVEL_OFFSET, line.strip().lstrip("#")))
            elif not has_comments:
                entries.append((len(line) - len(line.lstrip()), line))
        else:
            indent = prefix.end() if prefix and (is_bulleted or not marker) else len(line) - len(line.lstrip())
            entries.append((indent, line[indent:]))
    return [(level, name) for level, text in entries if (name := _strip_quotes(normalize_name(text)))]


def _drop_header(entries: list[tuple[int, str]]) -> list[tuple[int, str]]:
    keys = [normalize_column_name(name) for _, name in entries[:5]]
    header_index = next((index for index, key in enumerate(keys) if key in _HEADER_KEYS), None)
    if header_index is None and keys[1:] and is_exact_taxonomy_column(keys[0]) and entries[1][0] <= entries[0][0]:
        header_index = 0
    return entries if header_index is None else entries[header_index + 1 :]


def _drop_sheet_preamble(numbered_lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Drop the title of a single-column sheet: a title, a blank row, a header, then labels without blank rows."""
    if numbered_lines and DECLARED_DELIMITER.match(numbered_lines[0][1]):
        numbered_lines = numbered_lines[1:]
    if len(numbered_lines) < 4 or normalize_column_name(numbered_lines[1][1]) not in _HEADER_KEYS_BELOW_TITLE:
        return numbered_lines
    title_line, header_line, last_line = numbered_lines[0][0], numbered_lines[1][0], numbered_lines[-1][0]
    is_title = (
        header_line > title_line + 1
        and last_line - header_line == len(numbered_lines) - 2
        and not numbered_lines[1][1][0].isspace()
    )
    return numbered_lines[1:] if is_title else numbered_lines


def _strip_quotes(text: str) -> str:
    """Remove the CSV quoting and trailing empty cells that a spreadsheet adds to a label."""
    text = text.rstrip(",; ")
    return quoted[1].replace('""', '"').strip() if (quoted := _QUOTED.fullmatch(text)) else text


def _build_coded_categories(levels: list[int], codes: list[str], labels: list[str]) -> list[Category]:
    """Return the categories of lines such as `330 Economics`, `2.1 Canals` or `17 - Transport > Canals`."""
    if len(set(levels)) > 1:
        parents = [path[-2:-1] for path in iter_paths_from_levels(zip(levels, codes, strict=True))]
    elif _are_paths(labels):
        paths = [tuple(parsed_path.names if (parsed_path := split_label_path(label)) else [label]) for label in labels]
        codes_by_path = dict(zip(paths, codes, strict=True))
        parents = [(codes_by_path[path[:-1]],) if path[:-1] in codes_by_path else () for path in paths]
        labels = [path[-1] if parent else label for path, parent, label in zip(paths, parents, labels, strict=True)]
    else:
        known_codes = set(codes)
        parents = [(parent,) if (parent := code.rpartition(".")[0]) in known_codes else () for code in codes]
    return [
        Category(code, label, parent, notation=code) for code, label, parent in zip(codes, labels, parents, strict=True)
    ]


def _are_paths(names: list[str]) -> bool:
    """Return whether `names` are paths. A slash can also occur in a label, so path roots must recur or be listed."""
    paths = [parsed_path for parsed_path in map(split_label_path, names) if parsed_path]
    if any(parsed_path.kind == "arrow" or parsed_path.prefixes[-1].startswith(ODP_ROOT) for parsed_path in paths):
        return True
    slash_roots = [parsed_path.names[0] for parsed_path in paths if parsed_path.kind == "slash"]
    return len(slash_roots) >= len(names) / 2 and len(set(slash_roots) - set(names)) <= len(slash_roots) / 2
