"""Reader for BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import cache, partial

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry, ParsingFailedBlock, String
from pylatexenc import latex2text, latexwalker

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.parsers.file_metadata import split_keywords
from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import SourceRecord
from pressmark.utils.normalization import normalize_newlines

_ROLES = {"title": "title", "subtitle": "notes", "abstract": "abstract", "annotation": "notes", "annote": "notes"}
_ROLES |= {"author": "author", "year": "date", "date": "date", "isbn": "isbn"}
# Field -> scheme, in order of preference.
_SCHEMES = {"keywords": "keywords", "keyword": "keywords", "author_keywords": "author keywords"}
_SCHEMES |= {"subject": "subject", "groups": "groups", "mendeley-tags": "tags"}
_LATEX_SYNTAX = re.compile(r"[\\$~]|--|``|''")
_UNESCAPED_SPECIAL = re.compile(r"(?<!\\)[%&#]")  # literal in exported text, but LaTeX would drop it
_VALUE_DELIMITER = re.compile(r'\\.|[{}"#]')
_AUTHOR_SEPARATOR = re.compile(r"\s+and\s+")

# The import report names invalid entries; without a handler the libraries would also print warnings.
for _library_name in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library_name).addHandler(logging.NullHandler())


def read_bibtex(context: ReadContext) -> Iterator[Document]:
    """Yield one document per entry, with the citation key as its id. Invalid entries are skipped and reported."""
    context.format = "BibTeX"
    text = normalize_newlines(decode_text(context.source.read(), context.report_repair))
    position = 0
    macros: dict[str, str] = {}
    for block in parse_string(text, parse_stack=[]).blocks:
        context.source.report_progress()
        if isinstance(block, ParsingFailedBlock):
            if block.ignore_error_block is None:
                context.report_skip("an invalid BibTeX entry", (block.start_line or 0) + 1)
                continue
            block = block.ignore_error_block  # it has a repeated key or field name
        if isinstance(block, String):
            macros[block.key.lower()] = _expand_value(block.value, macros)
        elif isinstance(block, Entry):
            for field in block.fields:
                field.value = _expand_value(field.value, macros)
            document = _map_entry(context, block, position)
            if context.on_record:
                context.on_record(document, partial(_serialize_entry, block.raw or ""))
            position += 1
            yield document


def _expand_value(value: str, macros: dict[str, str]) -> str:
    """Return the text of a field `value`: its operands of `#` joined, without delimiters and with `macros` expanded."""
    operands, start, depth, is_quoted = [], 0, 0, False
    for token in _VALUE_DELIMITER.finditer(value) if "#" in value else ():
        depth += (token[0] == "{") - (token[0] == "}")
        is_quoted ^= token[0] == '"' and not depth
        if token[0] == "#" and not depth and not is_quoted:
            operands.append(value[start : token.start()])
            start = token.end()
    return "".join(
        text[1:-1] if text[:1] + text[-1:] in ("{}", '""') else macros.get(text.lower(), text)
        for text in map(str.strip, (*operands, value[start:]))
    )


def _map_entry(context: ReadContext, entry: Entry, position: int) -> Document:
    values: dict[str, list[str]] = {"id": [entry.key]}
    labels: dict[str, list[str]] = {}
    for field in entry.fields:
        *stray_words, name = field.key.lower().split() or [""]
        if stray_words:
            context.report_repair(f"stray text before the field {name} was left out", (field.start_line or 0) + 1)
        if role := _ROLES.get(name):
            texts = _AUTHOR_SEPARATOR.split(str(field.value)) if role == "author" else [str(field.value)]
            values.setdefault(role, []).extend(map(_decode_latex, texts))
        elif scheme := _SCHEMES.get(name):
            labels.setdefault(scheme, []).extend(split_keywords(_decode_latex(str(field.value))))
    return context.build_document(position, values, labels, _SCHEMES.values())


def _decode_latex(text: str) -> str:
    """Return `text` with characters in place of LaTeX commands; invalid LaTeX only loses its braces."""
    if _LATEX_SYNTAX.search(text):
        escaped = _UNESCAPED_SPECIAL.sub(r"\\\g<0>", text)
        try:
            return str(_get_latex_decoder().latex_to_text(escaped))
        except latexwalker.LatexWalkerError, AttributeError, LookupError, RecursionError, TypeError, ValueError:
            pass
    return text.replace("{", "").replace("}", "")


@cache
def _get_latex_decoder() -> latex2text.LatexNodes2Text:
    return latex2text.LatexNodes2Text()


def _serialize_entry(raw_entry: str) -> SourceRecord:
    return ".bib", f"{raw_entry}\n".encode()
