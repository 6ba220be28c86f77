"""Removes base64 data, such as an embedded file, from the text of documents in any format."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pressmark.documents import Document

# Searching every text would slow all readers, so a text is only probed at intervals. A shorter run may be missed.
PROBE_INTERVAL = 400
_PROBE = re.compile(r"[A-Za-z0-9+/]*+\s*+[A-Za-z0-9+/]{40}|[A-Za-z0-9+/]{40}")
# Lines of at least 60 characters, and a last line that is padded or ends its paragraph.
_RUN = re.compile(
    r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60,}+(?:\s++[A-Za-z0-9+/]{60,}+)*+(?:\s(?:[A-Za-z0-9+/]++(?==)|"
    r"(?:[A-Za-z0-9+/]{4})++$))?={0,2}",
    re.M,
)
_MIN_RUN_LENGTH = 200
_MIN_ALPHABET_SIZE = 24  # gene sequences, protein sequences and hexadecimal digests have fewer distinct characters


def remove_base64(documents: Iterable[Document], on_repair: Callable[[str], None]) -> Iterator[Document]:
    """Yield `documents` without the base64 runs in their text fields, and report each removal to `on_repair`."""
    for document in documents:
        for name, text in document.fields.items():
            if (
                len(text) > PROBE_INTERVAL
                and _may_contain_base64(text)
                and (cleaned := _RUN.sub(_blank_run, text)) != text
            ):
                on_repair(f"base64 data was left out of the text of record {document.position + 1}")
                fields = {**document.fields, name: cleaned.strip()}
                document = replace(document, fields={key: value for key, value in fields.items() if value})
        yield document


def _may_contain_base64(text: str) -> bool:
    for offset in range(PROBE_INTERVAL // 2, len(text), PROBE_INTERVAL):
        if _PROBE.match(text, offset, offset + 120):
            return True
    return False


def _blank_run(run: re.Match[str]) -> str:
    return "" if len(run[0]) >= _MIN_RUN_LENGTH and len(set(run[0])) >= _MIN_ALPHABET_SIZE else run[0]
