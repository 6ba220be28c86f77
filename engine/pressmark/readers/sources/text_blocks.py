"""Decodes line-based files block by block, so that memory use does not depend on the file size."""

from collections.abc import Iterable, Iterator

from pressmark.readers.sources import limits
from pressmark.readers.sources.encoding import DEFAULT_LEGACY_ENCODING, decode_bytes, iter_utf8_chunks
from pressmark.readers.sources.report import ProblemCallback
from pressmark.readers.sources.source import ReadError, Source
from pressmark.utils.normalization import normalize_newlines, strip_code_fence

BLOCK_SIZE = 4 * limits.MB


def iter_text_blocks(source: Source, on_repair: ProblemCallback) -> Iterator[str]:
    """Yield the text of `source` in blocks of whole lines, with LF line endings and without Markdown code fences.

    Mixed encodings are reported to `on_repair` once. Raises ReadError if a line exceeds MAX_IN_MEMORY_BYTES.
    """
    encoding, line_count, is_reported = DEFAULT_LEGACY_ENCODING, 0, False
    for block in _iter_byte_blocks(source):
        decoded = decode_bytes(block, encoding)
        if decoded.first_invalid_line:
            encoding = decoded.encoding
            if decoded.is_mixed and not is_reported:
                on_repair(decoded.repair_reason, line_count + decoded.first_invalid_line)
                is_reported = True
        text = normalize_newlines(decoded.text)
        yield text if line_count else strip_code_fence(text)
        line_count += text.count("\n")


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the lines in the `blocks` of `iter_text_blocks`, without line endings."""
    for block in blocks:
        yield from block.removesuffix("\n").split("\n")


def _iter_byte_blocks(source: Source) -> Iterator[bytes]:
    # UTF-16 without a byte order mark is detected from the content, and cannot be split at the byte LF.
    if source.fits_in_head or b"\0" in next(iter_utf8_chunks(Source.from_bytes(source.head[:4096]))):
        yield source.read()
        return
    buffer = bytearray()
    for chunk in iter_utf8_chunks(source):
        lines, newline, partial_line = chunk.rpartition(b"\n")
        if newline and len(buffer) >= BLOCK_SIZE:
            yield bytes(buffer) + lines + newline
            buffer = bytearray(partial_line)
        else:
            buffer += chunk
        if len(buffer) > limits.MAX_IN_MEMORY_BYTES:
            raise ReadError(f"a line longer than the limit of {limits.format_size(limits.MAX_IN_MEMORY_BYTES)}")
    if buffer:
        yield bytes(buffer)
