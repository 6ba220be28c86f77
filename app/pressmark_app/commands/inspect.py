"""`pressmark inspect`: print the documents or taxonomy that would be read, and the import report."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pressmark_app.commands.progress_bar import show_progress_bar
from pressmark_app.commands.read_options import PATH, add_read_options, print_report

if TYPE_CHECKING:
    from pressmark.documents import Document
    from pressmark.readers import ReadOptions, ReadResult
    from pressmark.taxonomy import Category, Taxonomy

MAX_LISTED_DOCUMENTS = 10
MAX_LINE_WIDTH = 100


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--taxonomy", type=click.Path(path_type=Path), metavar="FILE", help="Show a taxonomy instead.")
@click.option("--language", default="", metavar="CODE", help="The language of the taxonomy's names.")
@click.option("--json", "as_json", is_flag=True, help="Write every document or category, one JSON object a line.")
@add_read_options
def inspect(
    paths: tuple[Path, ...], taxonomy: Path | None, language: str, as_json: bool, read_options: ReadOptions
) -> None:
    """Show what would be read, and what is skipped and why."""
    if bool(paths) == bool(taxonomy):
        raise click.UsageError("give either files and folders, or --taxonomy FILE")
    if taxonomy:
        from pressmark import read_taxonomy

        with show_progress_bar() as progress:
            taxonomy_result = read_taxonomy(taxonomy, language, progress)
        _write_lines(
            map(_serialize_category, taxonomy_result.taxonomy)
            if as_json
            else _format_taxonomy_tree(taxonomy_result.taxonomy)
        )
        click.echo("\n".join([*taxonomy_result.warnings, f"Categories: {len(taxonomy_result.taxonomy):,}"]), err=True)
    else:
        from pressmark.readers import read_documents

        with show_progress_bar() as progress:
            read_result = read_documents(paths, read_options, progress)
        _write_lines(map(_serialize_document, read_result.documents) if as_json else _format_overview(read_result))
        print_report(read_result.report)


def _write_lines(lines: Iterable[str]) -> None:
    """Write `lines` to standard output as UTF-8, regardless of the console's encoding."""
    sys.stdout.buffer.writelines(f"{line}\n".encode("utf-8", "replace") for line in lines)
    sys.stdout.buffer.flush()


def _to_json_line(content: dict[str, object]) -> str:
    line = json.dumps(content, ensure_ascii=False, default=dict)
    # JSON allows these characters in a string, but many programs treat them as line terminators.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _serialize_document(document: Document) -> str:
    names = ("id", "title", "text", "labels", "source", "details", *(["origins"] if document.origins else []))
    return _to_json_line({name: getattr(document, name) for name in names})


def _serialize_category(category: Category) -> str:
    return _to_json_line(
        {name: getattr(category, name) for name in ("id", "label", "synonyms", "notation", "parents", "deprecated")}
    )


def _format_overview(read_result: ReadResult) -> Iterator[str]:
    documents = read_result.documents
    yield "Files"
    yield from (f"  {file.document_count:>9,}  {file.path} ({file.format})" for file in read_result.report.files)
    label_sets: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for document in documents:
        for scheme, names in document.labels.items():
            label_sets[scheme].append(names)
    document_counts = Counter({scheme: len(records) for scheme, records in label_sets.items()})
    label_counts = {scheme: Counter(chain.from_iterable(records)) for scheme, records in label_sets.items()}
    yield "\nLabel schemes" if document_counts else "\nNo document has a label."
    for scheme, count in document_counts.most_common():
        top_labels = _truncate_line("; ".join(label for label, _ in label_counts[scheme].most_common(5)))
        yield f"  {scheme}: {len(label_counts[scheme]):,} in use, on {count:,} of {len(documents):,} ({top_labels})"
    yield "\nDocuments"
    for document in documents[:MAX_LISTED_DOCUMENTS]:
        yield f"  {_truncate_line(document.id)}\n    Title: {document.title}\n    Text: {_truncate_line(document.text)}"
        yield from (f"    {scheme}: {_truncate_line('; '.join(names))}" for scheme, names in document.labels.items())
    if len(documents) > MAX_LISTED_DOCUMENTS:
        yield f"  and {len(documents) - MAX_LISTED_DOCUMENTS:,} more; --json lists all"


def _format_taxonomy_tree(taxonomy: Taxonomy) -> Iterator[str]:
    """Yield one indented line per node. A category appears under each parent, but is expanded only once."""
    stack = [(0, root) for root in reversed(taxonomy.roots)]
    expanded = set()
    while stack:
        depth, category_id = stack.pop()
        category = taxonomy[category_id]
        name = category.label if category.label == category.id else f"{category.label} [{category.id}]"
        yield "  " * min(depth, MAX_LINE_WIDTH) + name + (" (deprecated)" if category.deprecated else "")
        if category_id not in expanded:
            expanded.add(category_id)
            stack += [(depth + 1, child) for child in reversed(taxonomy.get_children(category_id))]


def _truncate_line(text: str) -> str:
    line = " ".join(text[: 10 * MAX_LINE_WIDTH].split())
    return line if len(line) <= MAX_LINE_WIDTH else line[: MAX_LINE_WIDTH - 1] + "…"
