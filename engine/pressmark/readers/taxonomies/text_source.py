"""Decodes a text-based taxonomy file."""

from pressmark.readers.sources.encoding import decode_text
from pressmark.readers.sources.source import Source
from pressmark.utils.normalization import strip_code_fence


def read_taxonomy_text(source: Source, warnings: list[str]) -> str:
    """Return the text of `source` without a Markdown code fence, appending encoding repairs to `warnings`."""
    text = decode_text(source.read(), lambda reason, line: warnings.append(f"From line {line} on, {reason}."))
    return strip_code_fence(text)
