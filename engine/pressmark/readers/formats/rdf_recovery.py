"""Parses Turtle, N-Quads and JSON-LD with recovery from syntax errors."""

import re
from contextlib import suppress

from pressmark.readers.formats.context import ReadContext
from pressmark.readers.parsers.rdf_graph import Graph, GraphSyntaxError, merge_graph, read_graph
from pressmark.readers.parsers.rdf_spool import LiteralSpool
from pressmark.readers.sources.text_blocks import iter_text_blocks

_STATEMENT_END = re.compile(rb"\.(?:[ \t]+#.*|[ \t]*)\n")
_PREFIX = rb"prefix\s+(?:[a-z\x80-\xff][\w.\x80-\xff-]*)?:"
_DIRECTIVE = re.compile(rb"(?:^|(?<=>) ?\.)[ \t]*@?((?:%b|base)\s*<[^<>\s]*>)" % _PREFIX, re.M | re.I)
_TURTLE_LINE = re.compile(r"\n[^<_#\n]|\{\n")
_MISSING_DOT_ERROR = re.compile(r"dot is expected|followed by a dot")  # matches pyoxigraph's messages


def read_statements(context: ReadContext, syntax: str) -> Graph:
    """Return the graph of all valid statements, reporting syntax errors to `context`.

    N-Triples and N-Quads are parsed block by block, and their long literals spooled unless an observer compares them.
    """
    blocks = iter_text_blocks(context.source, context.report_repair)
    graph: Graph = {}
    line_offset, text, spool = 0, next(blocks, ""), LiteralSpool()
    while syntax != "jsonld" and _is_line_based(text) and (next_text := next(blocks, "")):
        subgraph: Graph = {}
        _add_statements(context, syntax, text, line_offset, subgraph)
        if not context.observer:
            spool.store_literals(subgraph)
        merge_graph(graph, subgraph)
        line_offset, text = line_offset + text.count("\n"), next_text
    _add_statements(context, syntax, "".join([text, *blocks]), line_offset, graph)
    return graph


def _is_line_based(text: str) -> bool:
    """Return whether `text` ends with a complete statement, and has no directive, long string or graph block."""
    return text.rstrip().endswith(".") and not (_TURTLE_LINE.search("\n" + text) or '"""' in text or "'''" in text)


def _add_statements(context: ReadContext, syntax: str, text: str, line_offset: int, graph: Graph) -> None:
    """Add the statements of `text`, which follows `line_offset` lines of the file, to `graph`.

    After an error, parsing resumes at the next statement with the prefixes declared so far.
    """
    data = text.encode() + b"\n"
    directives: dict[bytes, None] = {}
    start = 0
    while start < len(data):
        prologue = b" ".join([*directives, b""])
        try:
            subgraph, end = read_graph(data, syntax, context.progress, resume_from=(prologue, start)), len(data)
        except GraphSyntaxError as error:
            subgraph, end = _recover_from_error(context, syntax, data, (prologue, start), line_offset, error)
        merge_graph(graph, subgraph)
        if end < len(data):
            for directive in _DIRECTIVE.findall(data, start, end):
                directives.pop(directive, None)  # concatenated files repeat their prefix declarations
                directives[directive] = None
            line_offset += data.count(b"\n", start, end)
        context.source.report_progress()
        start = end


def _recover_from_error(
    context: ReadContext,
    syntax: str,
    data: bytes,
    resume_state: tuple[bytes, int],
    line_offset: int,
    error: GraphSyntaxError,
) -> tuple[Graph, int]:
    """Return the statements before `error`, and the offset in `data` at which to resume.

    `resume_state` is the (prologue, start offset) of the failed parse; `line_offset` counts the lines before it.
    """
    (prologue, start), line = resume_state, error.line or 1
    line_start = start
    for _ in range(line - 1):
        line_start = data.find(b"\n", line_start) + 1 or len(data)
    is_at_line_start = line > 1 and not data[line_start : line_start + (error.column or 1) - 1].strip()
    if is_at_line_start and _MISSING_DOT_ERROR.search(error.reason):
        with suppress(GraphSyntaxError):
            graph = read_graph(prologue + data[start:line_start] + b".", syntax, context.progress)
            context.report_repair(
                "a statement lacks its final dot", line_offset + data[start:line_start].rstrip().count(b"\n") + 1
            )
            return graph, line_start
    context.report_skip(error.reason, line_offset + line)
    statement_end = _STATEMENT_END.search(data, line_start) if syntax != "jsonld" else None
    return error.graph, statement_end.end() if statement_end else len(data)
